"""Takes closed meshes out of a closed mesh. This is the only user of manifold3d."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tangency.geometry.mesh import TriangleMesh, triangle_mesh, weld
from tangency.geometry.transforms import Floats, Ints

if TYPE_CHECKING:
    from manifold3d import Manifold

FLUSH = 2e-4
"""Faces this near to each other count as flush, so that rounding leaves no film over a hole."""
_NO_VOLUME = 1e-12
"""A share of the whole."""


def is_closed(mesh: TriangleMesh) -> bool:
    """Whether it has an inside, and so can cut or be cut."""
    return _solid(mesh) is not None


def difference(mesh: TriangleMesh, cutters: Sequence[TriangleMesh]) -> TriangleMesh | None:
    """What is left of a mesh, which may be empty. None if it is open, or if nothing is taken out.

    A cutter that is open takes nothing out.
    """
    made = _difference(mesh, cutters, traced=False)
    return made and made[0]


def traced_difference(
    mesh: TriangleMesh, cutters: Sequence[TriangleMesh]
) -> tuple[TriangleMesh, Ints] | None:
    """Also gives the row of `mesh` that each triangle is part of, or -1 on the side of a hole."""
    return _difference(mesh, cutters, traced=True)


def _difference(
    mesh: TriangleMesh, cutters: Sequence[TriangleMesh], traced: bool
) -> tuple[TriangleMesh, Ints] | None:
    cutters = [each for each in cutters if _bounds_overlap(mesh, each)]
    count = len(mesh.triangles)
    if not cutters or (whole := _solid(mesh, np.arange(count) if traced else None)) is None:
        return None
    left, before = whole, [mesh]
    for cutter in cutters:
        before.append(_snapped(cutter, before))
        sides = np.full(len(cutter.triangles), count) if traced else None
        if (solid := _solid(before[-1], sides)) is not None:
            left -= solid
    if whole.volume() - left.volume() <= _NO_VOLUME * whole.volume():
        return None
    made = left.to_mesh64()
    faces = np.array(made.face_id, np.int64)
    result = triangle_mesh(np.array(made.vert_properties)[:, :3], made.tri_verts)
    return result, np.where(faces < count, faces, -1)


def _bounds_overlap(a: TriangleMesh, b: TriangleMesh) -> bool:
    if not (len(a.triangles) and len(b.triangles)):
        return False
    return bool((a.bounds[0] < b.bounds[1]).all() and (b.bounds[0] < a.bounds[1]).all())


def _solid(mesh: TriangleMesh, faces: Ints | None = None) -> "Manifold | None":
    """`faces` gives each triangle a number, which the triangles cut from it keep."""
    from manifold3d import Manifold, ManifoldError, Mesh64  # Most scenes have no cutout.

    first, labels = weld(mesh.vertices)
    triangles = labels[mesh.triangles]
    volume = np.linalg.det(mesh.corners - mesh.vertices[0]).sum() if len(triangles) else 0.0
    if not abs(volume) > 0:
        return None
    outward = np.ascontiguousarray(triangles if volume > 0 else triangles[:, ::-1], np.uint64)
    numbers = None if faces is None else faces.astype(np.uint64)
    try:
        solid = Manifold(Mesh64(mesh.vertices[first], outward, face_id=numbers))
    except ManifoldError:
        return None
    return None if solid.is_empty() else solid


def _snapped(cutter: TriangleMesh, others: Sequence[TriangleMesh]) -> TriangleMesh:
    """With the corners that nearly lie in an axis-aligned face of the others put exactly there."""
    vertices = cutter.vertices.round(10)  # So that a face turned by a right angle is aligned.
    for axis in range(3):
        levels = np.unique(np.concatenate([_face_levels(each, axis) for each in others]))
        if len(levels):
            own = vertices[:, axis]
            nearest = levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, own)]
            vertices[:, axis] = np.where(abs(nearest - own) <= FLUSH, nearest, own)
    return TriangleMesh(vertices, cutter.triangles)


def _face_levels(mesh: TriangleMesh, axis: int) -> Floats:
    a, b, c = mesh.corners[:, :, axis].T
    levels: Floats = a[(a == b) & (a == c)]
    return levels
