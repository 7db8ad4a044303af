"""How an imported scene refers to the meshes in its glTF file."""

from tangency.formats.gltf_core.container import GltfFile
from tangency.formats.gltf_core.instances import is_instanced
from tangency.formats.gltf_core.meshes import (
    check_size,
    has_surface,
    mesh_fragment,
    meshes_named,
    read_points,
)
from tangency.formats.gltf_core.schema import entry
from tangency.formats.limits import MAX_TRIANGLES
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.shape_meshes import inline
from tangency.geometry.mesh import convex_hull
from tangency.scene.limits import check_limit
from tangency.scene.shapes import ConvexHull, Mesh, Shape


class MeshReferences:
    """Makes paths such as "level.glb#mesh=3", and reads each at once to find any damage."""

    def __init__(self, name: str, file: GltfFile, meshes: MeshLibrary) -> None:
        self.meshes = meshes
        self._name, self._file = name, file
        self._read: set[str] = set()
        self._indices: dict[str, int] = {}
        self._groups: dict[tuple[tuple[int, bytes], ...], str] = {}
        self._triangles = 0
        check_size(file.document, range(len(file.document.meshes)))

    def whole_file(self) -> str:
        return self._checked(self._name)

    def mesh(self, index: int) -> str:
        reference = f"{self._name}#{mesh_fragment(self._file, index)}"
        self._indices[reference] = index
        return self._checked(reference)

    def below(self, index: int) -> str | None:
        """All the meshes at and below a node, if it has any. Equal groups share one path."""
        document = self._file.document
        placed = meshes_named(self._file, f"node={index}")
        if not any(has_surface(document, mesh) for mesh, _ in placed):
            return None
        key = tuple((mesh, (matrix.round(9) + 0.0).tobytes()) for mesh, matrix in placed)
        return self._checked(self._groups.setdefault(key, f"{self._name}#node={index}"))

    def index_of(self, reference: object) -> int | None:
        """The inverse of `mesh`."""
        return self._indices.get(reference) if isinstance(reference, str) else None

    def mesh_shape(self, index: int, *, as_hull: bool) -> Shape:
        if as_hull and not has_surface(self._file.document, index):
            return ConvexHull(inline(convex_hull(read_points(self._file, index))))
        return ConvexHull(self.mesh(index)) if as_hull else Mesh(self.mesh(index))

    def node_shape(self, index: int, *, as_hull: bool) -> Shape:
        node = entry(self._file.document.nodes, index, "nodes")
        if node.mesh is not None and not node.children and not is_instanced(node):
            return self.mesh_shape(node.mesh, as_hull=as_hull)
        source = self._checked(f"{self._name}#node={index}")
        return ConvexHull(source) if as_hull else Mesh(source)

    def _checked(self, reference: str) -> str:
        if reference not in self._read:
            self._read.add(reference)
            self._triangles += len(self.meshes.mesh(reference).triangles)
            check_limit(self._triangles, MAX_TRIANGLES, "triangles")
        return reference
