"""The meshes that a scene's shapes and visuals refer to, each read once."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from tangency.formats.gltf_core.container import GltfFile
from tangency.formats.images import ImageFiles
from tangency.formats.mesh_files import open_model, read_mesh, read_render_mesh, split_reference
from tangency.formats.model_file import ModelFile
from tangency.formats.notes import Notes
from tangency.formats.render_mesh import RenderMesh, RenderPrimitive
from tangency.geometry.mesh import TriangleMesh, triangle_mesh
from tangency.scene.errors import SceneError, as_scene_error
from tangency.scene.file_io import Stamp, file_stamp
from tangency.scene.paths import is_remote, resolve_path
from tangency.scene.scene import Scene
from tangency.scene.shapes import InlineMesh, MeshSource
from tangency.scene.visuals import drawn_files

_FILES_KEPT_OPEN = 8


class MeshLibrary:
    """Owns the meshes that have been read, and their files' stamps, by which changes are seen."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._meshes: dict[MeshSource, TriangleMesh | SceneError] = {}
        self._render_meshes: dict[MeshSource, RenderMesh] = {}
        self._images = ImageFiles()
        self._stamps: dict[Path, Stamp] = {}
        self._open = lru_cache(_FILES_KEPT_OPEN)(open_model)
        self._notes: dict[Path, Notes] = {}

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

    def render_mesh(self, source: MeshSource) -> RenderMesh:
        """Raises SceneError as `mesh` does. Art that cannot be read is left out, with a note."""
        if source not in self._render_meshes:
            self._render_meshes[source] = self._read_art(source)
        return self._render_meshes[source]

    def read_art(self, scene: Scene) -> None:
        """Reads what the scene's Visuals draw, so that `notes` says what is wrong with that."""
        for source in drawn_files(scene):
            with suppress(SceneError):
                self.render_mesh(source)

    def file(self, path: Path) -> GltfFile | ModelFile:
        """The opened file. The last few stay open, since a level names many meshes of one."""
        self._stamp(path)
        file = self._open(path)
        if (earlier := self._notes.get(path, file.notes)) is not file.notes:
            file.notes.include(earlier)
        self._notes[path] = file.notes
        for dependency in file.dependencies:
            self._stamp(dependency)
        return file

    def file_of(self, source: str) -> GltfFile | ModelFile:
        """The opened file of a mesh that was read."""
        return self.file(resolve_path(self.folder, split_reference(source)[0]))

    def gltf(self, path: Path) -> GltfFile:
        file = self.file(path)
        assert isinstance(file, GltfFile)
        return file

    def notes(self, source: str) -> Notes:
        """What was passed over, or may have been misread, in the file of a mesh that was read."""
        return self._notes.get(resolve_path(self.folder, split_reference(source)[0]), Notes())

    @property
    def stamps(self) -> dict[Path, Stamp]:
        """Each model, buffer, material file and image, as it was when it was read."""
        return dict(self._stamps)

    def changed_files(self) -> dict[Path, Stamp]:
        """The files that have changed, come or gone since they were read, as they are now."""
        now = {path: file_stamp(path) for path in list(self._stamps)}
        return {path: stamp for path, stamp in now.items() if stamp != self._stamps[path]}

    def _stamp(self, path: Path) -> None:
        if path not in self._stamps:
            self._stamps[path] = file_stamp(path)

    def _read(self, source: MeshSource) -> TriangleMesh:
        if isinstance(source, InlineMesh):
            return triangle_mesh(source.vertices, source.triangles)
        if is_remote(source):
            raise SceneError("no URL or network share is ever opened", file=source)
        file, fragment = split_reference(source)
        return read_mesh(resolve_path(self.folder, file), fragment, self.file)

    def _read_art(self, source: MeshSource) -> RenderMesh:
        mesh = self.mesh(source)
        if isinstance(source, InlineMesh):
            return RenderMesh((RenderPrimitive(mesh.vertices, mesh.triangles),))
        file, fragment = split_reference(source)
        path = resolve_path(self.folder, file)
        try:
            return read_render_mesh(self.file(path), fragment, self._images)
        except (SceneError, MemoryError) as error:
            raise as_scene_error(error).in_file(path) from None
