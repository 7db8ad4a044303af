"""Shapes with their cutouts taken out. Physics, drawing, checks and export all get them here."""

from contextlib import suppress
from functools import lru_cache

import numpy as np

from tangency.formats.cut_art import art_left
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.render_mesh import RenderMesh
from tangency.formats.shape_meshes import mesh_of, primitive_mesh
from tangency.geometry.booleans import difference
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import compose
from tangency.scene.cutouts import Cuts
from tangency.scene.errors import SceneError
from tangency.scene.fields import Quat, Vec3
from tangency.scene.shapes import ConvexHull, Mesh, Primitive, Shape
from tangency.scene.visuals import PlacedShape

_Source = Primitive | TriangleMesh
"""A key for a cache. A mesh counts by identity, so a file that is read again is cut again."""
_Pose = tuple[Vec3, Quat, Vec3]
_Cutters = tuple[tuple[_Source, _Pose], ...]
_LARGE = 2000
"""Triangles. Few results are kept for a mesh with more, since a drag makes one for each frame."""


def cut_mesh(shape: Shape, offset: Vec3, cuts: Cuts, meshes: MeshLibrary) -> TriangleMesh | None:
    """What is left of a shape that is at `offset` in its slot, in the shape's own space.

    It is None if nothing is taken out, and has no triangles if all is. A cutout whose mesh is open
    or cannot be read takes nothing out. Raises SceneError if the shape's own cannot be read.
    """
    return cut_placed(PlacedShape(shape, offset), cuts, meshes) if cuts else None


def cut_placed(placed: PlacedShape, cuts: Cuts, meshes: MeshLibrary) -> TriangleMesh | None:
    """As `cut_mesh`, for a shape that may be turned or scaled."""
    if not cuts:
        return None
    source, cutters = _source(placed.shape, meshes), _cutters(cuts, meshes)
    return (_cut_large if _is_large(source, cutters) else _cut_small)(source, placed[1:], cutters)


def cut_art(placed: PlacedShape, cuts: Cuts, meshes: MeshLibrary) -> RenderMesh | None:
    """As `cut_placed`, for a Mesh, with its normals, UVs and materials."""
    if not (cuts and isinstance(placed.shape, Mesh)):
        return None
    art, cutters = meshes.render_mesh(placed.shape.mesh), _cutters(cuts, meshes)
    cut = _cut_large_art if _is_large(art.joined, cutters) else _cut_small_art
    return cut(art, placed[1:], cutters)


def solid_mesh(shape: Shape, meshes: MeshLibrary) -> TriangleMesh:
    """The triangles that cut or are cut. Raises SceneError if they cannot be read."""
    mesh = mesh_of(shape, meshes)
    return mesh.hull if isinstance(shape, ConvexHull) else mesh


def _source(shape: Shape, meshes: MeshLibrary) -> _Source:
    return shape if isinstance(shape, Primitive) else solid_mesh(shape, meshes)


def _cutters(cuts: Cuts, meshes: MeshLibrary) -> _Cutters:
    cutters = []
    for cut in cuts:
        with suppress(SceneError):
            cutters.append((_source(cut.shape, meshes), (cut.position, cut.rotation, cut.scale)))
    return tuple(cutters)


def _is_large(source: _Source, cutters: _Cutters) -> bool:
    sources = source, *(each for each, _ in cutters)
    return any(isinstance(x, TriangleMesh) and len(x.triangles) > _LARGE for x in sources)


def _cut(source: _Source, pose: _Pose, cutters: _Cutters) -> TriangleMesh | None:
    return difference(_mesh(source), _placed(cutters, pose))


def _cut_art(art: RenderMesh, pose: _Pose, cutters: _Cutters) -> RenderMesh | None:
    return art_left(art, _placed(cutters, pose))


def _placed(cutters: _Cutters, within: _Pose) -> list[TriangleMesh]:
    inverse, placed = np.linalg.inv(compose(*within)), []
    for cutter, pose in cutters:
        matrix = inverse @ compose(*pose)
        placed.append(_mesh(cutter).transformed(matrix[:3, :3], matrix[:3, 3]))
    return placed


def _mesh(source: _Source) -> TriangleMesh:
    return source if isinstance(source, TriangleMesh) else primitive_mesh(source)


_cut_small, _cut_large = (lru_cache(size)(_cut) for size in (1024, 8))
_cut_small_art, _cut_large_art = (lru_cache(size)(_cut_art) for size in (1024, 8))
