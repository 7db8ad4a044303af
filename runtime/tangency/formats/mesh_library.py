"""The meshes that a scene's shapes and visuals refer to, each read once."""

from pathlib import Path

from tangency.geometry.mesh import TriangleMesh, triangle_mesh
from tangency.scene.errors import SceneError
from tangency.scene.paths import resolve_path
from tangency.scene.shapes import InlineMesh, MeshSource


class MeshLibrary:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._meshes: dict[MeshSource, TriangleMesh | SceneError] = {}

    def mesh(self, source: MeshSource) -> TriangleMesh:
        """Raises SceneError if the file is missing or unreadable."""
        if source not in self._meshes:
            try:
                self._meshes[source] = self._read(source)
            except SceneError as error:
                self._meshes[source] = error
        found = self._meshes[source]
        if isinstance(found, SceneError):
            raise SceneError(*found.args)
        return found

    def _read(self, source: MeshSource) -> TriangleMesh:
        if isinstance(source, InlineMesh):
            return triangle_mesh(source.vertices, source.triangles)
        from tangency.formats.mesh_files import read_mesh

        return read_mesh(resolve_path(self.folder, source))
