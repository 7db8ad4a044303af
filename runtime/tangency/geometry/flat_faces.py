"""Boxes that stand in for the flat faces of a mesh.

Bullet finds four contact points at once only between two boxes. Anything else gets one new point
a step, so it rocks and sinks as it slides, and it catches on the seams between triangles.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.rectangles import covering_rectangles
from tangency.geometry.transforms import Floats, Ints, dots, floats, lengths, normalised

SLAB_THICKNESS = 0.004
_MOST_SLABS = 96
_SMALLEST_SOLE = 0.06
"""As a share of the hull's whole surface. Smaller faces are not ones that it slides on."""
_NEARLY_AS_WIDE = 0.7


class Plate(NamedTuple):
    """A box whose local Z is the face's normal."""

    centre: Floats
    axes: Floats
    half: Floats


def slabs_of(mesh: TriangleMesh) -> tuple[list[Plate], Ints]:
    """Thin boxes for a mesh's largest square-cornered flat faces, and the triangles that remain."""
    remaining = np.ones(len(mesh.triangles), np.bool_)
    slabs: list[Plate] = []
    for face, area in islice(_faces(mesh), 2 * _MOST_SLABS):
        axes, low, high = _tightest_rectangle(mesh, face)
        if (high - low)[:2].min() < 0.05 or high[2] - low[2] > 1e-4:
            continue
        rectangles = covering_rectangles((mesh.corners[face] @ axes)[..., :2], area)
        if 0 < len(rectangles) <= _MOST_SLABS - len(slabs):
            for rectangle in rectangles:
                ends = np.column_stack([rectangle, (high[2] - SLAB_THICKNESS, high[2])])
                slabs.append(Plate(axes @ ends.mean(axis=0), axes, (ends[1] - ends[0]) / 2))
            remaining[face] = False
    return slabs, mesh.triangles[remaining]


def soles_of(hull: TriangleMesh) -> list[Plate]:
    """Boxes that lie inside a hull, so that one is flush with each of its large faces."""
    all_areas, soles = _areas(hull), list[Plate]()
    for face, area in _faces(hull):
        if area < _SMALLEST_SOLE * all_areas.sum():
            break
        axes, low, high = _tightest_rectangle(hull, face)
        middle = all_areas[face] @ hull.corners[face].mean(axis=1) / area
        if any(_has_face_at(sole, middle, axes[:, 2]) for sole in soles):
            continue
        thin, through = (
            _fitted(hull, middle, axes, np.append((high - low)[:2], depth) / 2)
            for depth in (SLAB_THICKNESS, np.ptp(hull.vertices @ axes[:, 2]))
        )
        # Each box costs Bullet time, and one that reaches the far side serves that side too.
        sole = through if through.half[0] >= _NEARLY_AS_WIDE * thin.half[0] else thin
        if sole.half.min() >= SLAB_THICKNESS / 2:
            soles.append(sole)
    return soles


def _fitted(hull: TriangleMesh, middle: Floats, axes: Floats, half: Floats) -> Plate:
    """A box under the middle of a face, made as much narrower as it takes to be inside the hull."""
    centre, sides = middle - axes[:, 2] * half[2], np.abs(hull.normals @ axes)
    room = dots(hull.normals, hull.corners[:, 0] - centre) - sides[:, 2] * half[2]
    needed = sides[:, :2] @ half[:2]
    slanted = needed > 1e-6 * half[:2].max()
    share = min(1.0, (room[slanted] / needed[slanted]).min())
    return Plate(centre, axes, half * (share, share, 1))


def _has_face_at(sole: Plate, middle: Floats, normal: Floats) -> bool:
    facing = normal @ sole.axes
    own_middle = sole.centre + sole.axes @ (np.round(facing) * sole.half)
    return bool(np.abs(facing).max() > 1 - 1e-9 and lengths(own_middle - middle) < 1e-5)


def _areas(mesh: TriangleMesh) -> Floats:
    a, b, c = mesh.corners.transpose(1, 0, 2)
    return lengths(np.cross(b - a, c - a)) / 2


def _faces(mesh: TriangleMesh) -> Iterator[tuple[Ints, float]]:
    """Connected sets of triangles in one plane, with their areas, from the largest down."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count = len(mesh.triangles)
    welded = _labels(np.round(mesh.vertices, 6))[mesh.triangles]
    facing = _labels(np.round(mesh.normals, 4))
    # Triangles that share a corner and a direction share a plane.
    joints = np.unique(welded * count + facing[:, None], return_inverse=True)[1].ravel() + count
    size = int(joints.max()) + 1
    links = coo_array((np.ones(3 * count), (np.arange(3 * count) // 3, joints)), (size, size))
    faces = connected_components(links, directed=False)[1][:count]
    areas = np.bincount(faces, _areas(mesh))
    for face in np.argsort(-areas, kind="stable"):
        if areas[face] > 0:
            yield np.flatnonzero(faces == face), float(areas[face])


def _labels(points: Floats) -> Ints:
    """The same number for equal rows."""
    order = np.lexsort(points.T)
    labels = np.empty(len(points), np.int64)
    labels[order] = np.append(0, np.cumsum(np.diff(points[order], axis=0).any(axis=1)))
    return labels


def _tightest_rectangle(mesh: TriangleMesh, face: Ints) -> tuple[Floats, Floats, Floats]:
    """Axes for a flat face, and its bounds along them."""
    corners = mesh.corners[face]
    points = mesh.vertices[np.unique(mesh.triangles[face])]
    normal = normalised(mesh.normals[face].sum(axis=0))
    # The triangles farthest out are the likeliest to have an edge on the outline.
    outer = corners[np.argsort(-lengths(corners - points.mean(axis=0)).max(axis=1))[:8]]
    across = normalised(np.cross(normal, (outer - np.roll(outer, 1, axis=1)).reshape(-1, 3)))
    along = np.cross(across, normal)
    best = (np.ptp(points @ along.T, axis=0) * np.ptp(points @ across.T, axis=0)).argmin()
    axes = floats([along[best], across[best], normal]).T
    return axes, (points @ axes).min(axis=0), (points @ axes).max(axis=0)
