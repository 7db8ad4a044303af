"""Shapes with their cutouts taken out. Physics, drawing, checks and export all get them here."""

from contextlib import suppress
from functools import lru_cache

from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.shape_meshes import mesh_of, primitive_mesh
from tangency.geometry.booleans import difference
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import compose
from tangency.scene.cutouts import Cuts
from tangency.scene.errors import SceneError
from tangency.scene.fields import Quat, Vec3
from tangency.scene.shapes import ConvexHull, Primitive, Shape

_Source = Primitive | TriangleMesh
"""A key for a cache. A mesh counts by identity, so a file that is read again is cut again."""
_Cutters = tuple[tuple[_Source, Vec3, Quat, Vec3], ...]
_LARGE = 2000
"""Triangles. Few results are kept for a mesh with more, since a drag makes one for each frame."""


def cut_mesh(shape: Shape, offset: Vec3, cuts: Cuts, meshes: MeshLibrary) -> TriangleMesh | None:
    """What is left of a shape that is at `offset` in its slot, in the shape's own space.

    It is None if nothing is taken out, and has no triangles if all is. A cutout whose mesh is open
    or cannot be read takes nothing out. Raises SceneError if the shape's own cannot be read.
    """
    if not cuts:
        return None
    source, cutters = _source(shape, meshes), []
    for cut in cuts:
        with suppress(SceneError):
            cutters.append((_source(cut.shape, meshes), cut.position, cut.rotation, cut.scale))
    sources = source, *(each[0] for each in cutters)
    is_large = any(isinstance(x, TriangleMesh) and len(x.triangles) > _LARGE for x in sources)
    return (_cut_large if is_large else _cut_small)(source, offset, tuple(cutters))


def solid_mesh(shape: Shape, meshes: MeshLibrary) -> TriangleMesh:
    """The triangles that cut or are cut. Raises SceneError if they cannot be read."""
    mesh = mesh_of(shape, meshes)
    return mesh.hull if isinstance(shape, ConvexHull) else mesh


def _source(shape: Shape, meshes: MeshLibrary) -> _Source:
    return shape if isinstance(shape, Primitive) else solid_mesh(shape, meshes)


def _cut(source: _Source, offset: Vec3, cutters: _Cutters) -> TriangleMesh | None:
    placed = []
    for cutter, position, rotation, scale in cutters:
        matrix = compose(position, rotation, scale)
        placed.append(_mesh(cutter).transformed(matrix[:3, :3], matrix[:3, 3] - offset))
    return difference(_mesh(source), placed)


def _mesh(source: _Source) -> TriangleMesh:
    return source if isinstance(source, TriangleMesh) else primitive_mesh(source)


_cut_small = lru_cache(maxsize=1024)(_cut)
_cut_large = lru_cache(maxsize=8)(_cut)
