"""The glTF meshes that stand for a scene's shapes and visuals."""

from pathlib import PurePosixPath

from tangency.formats.gltf import extras
from tangency.formats.gltf.writer import GltfWriter, Json
from tangency.formats.mesh_files import split_reference
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.notes import Notes
from tangency.formats.shape_meshes import mesh_of
from tangency.geometry.transforms import Floats
from tangency.scene.errors import SceneError
from tangency.scene.fields import kind_of
from tangency.scene.names import unique_name
from tangency.scene.shapes import ConvexHull, Mesh, Shape

Color = tuple[float, ...] | None


class MeshExporter:
    def __init__(self, writer: GltfWriter, library: MeshLibrary, notes: Notes) -> None:
        self._writer, self._library, self._notes = writer, library, notes
        self._indices: dict[tuple[Shape, Color], int | None] = {}
        self._names: set[str] = set()

    def index(self, shape: Shape, color: Color = None) -> int | None:
        """Where the shape is among the file's meshes, or None if its file cannot be read."""
        if (shape, color) not in self._indices:
            self._indices[shape, color] = self._add(shape, color)
        return self._indices[shape, color]

    def stretched(self, shape: Shape, linear: Floats, *, as_hull: bool) -> int | None:
        """A new mesh of the shape under a 3x3 matrix."""
        if isinstance(shape, Mesh | ConvexHull) and self.index(shape) is None:
            return None
        mesh = mesh_of(shape, self._library)
        return self._writer.add_mesh((mesh.hull if as_hull else mesh).transformed(linear), None)

    def _add(self, shape: Shape, color: Color) -> int | None:
        try:
            mesh = mesh_of(shape, self._library)
        except SceneError:
            assert isinstance(shape, Mesh | ConvexHull)
            self._notes.add("Meshes that cannot be read are left out", str(shape.mesh))
            return None
        fields: Json = {}
        if isinstance(shape, Mesh | ConvexHull) and isinstance(shape.mesh, str):
            file, part = split_reference(shape.mesh)
            wanted = part.partition("=")[2] or PurePosixPath(file).stem
            fields["name"] = unique_name(wanted, self._names)
            self._names.add(fields["name"])
            if isinstance(shape, Mesh) and color is None:
                fields["extras"] = {extras.KEY: {extras.SOURCE: shape.mesh}}
        else:
            fields["name"] = kind_of(shape)
        wrapped = mesh.hull if isinstance(shape, ConvexHull) else mesh
        return self._writer.add_mesh(wrapped, color, **fields)
