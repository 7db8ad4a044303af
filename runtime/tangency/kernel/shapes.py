"""Shapes with their scale baked in, so that only a position and a rotation remain."""

import math
from typing import Any, Final, final

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64

from tangency.kernel.box_tree import BoxTree, tree_of
from tangency.kernel.vectors import (
    FAR,
    Bounds,
    Pose,
    Quat,
    Vec,
    add,
    around,
    dot,
    highest,
    length,
    lowest,
    matrix_of,
    padded,
    rotate,
    scale,
    to_world,
    unrotate,
    zero,
)

SPHERE: Final = 0
CAPSULE: Final = 1
BOX: Final = 2
CYLINDER: Final = 3
HULL: Final = 4
MESH: Final = 5

Triangle = tuple[Vec, Vec, Vec]
_FLAT: Final = 1e-12
"""A direction that leans less than this picks the middle of a side, and not a corner."""


@final
class BakedShape:
    """A core, grown all round by `convex_radius`: a point for a sphere, a segment for a capsule.

    The core fits in `half_extents` and in `bounding_radius`. `inner_radius` is about that of the
    largest ball inside the shape. A hull or a mesh is centred on its bounds, and `centre` says how
    far it was moved to get there.
    """

    def __init__(
        self, kind: i64, half_extents: Vec, convex_radius: float, inner_radius: float
    ) -> None:
        self.kind = kind
        self.half_extents = half_extents
        self.convex_radius = convex_radius
        self.inner_radius = inner_radius
        self.bounding_radius = length(half_extents)
        self.centre: Vec = (0.0, 0.0, 0.0)
        self.points = vec[float]()
        """A hull's vertices, or each corner of each of a mesh's triangles."""
        self.planes = vec[float]()
        """For each face of a hull, its normal and its distance from the centre."""
        self.tree: BoxTree | None = None
        self.is_filled = False
        """Whether a mesh, which is otherwise hollow, is closed and solid throughout."""
        self._faces: dict[int, BakedShape] = {}
        self.mesh: Any = None
        """What a hull or a mesh was made from. The kernel does not read it."""

    def triangle(self, index: i64) -> Triangle:
        p, at = self.points, 9 * index
        first = p[at], p[at + 1], p[at + 2]
        return first, (p[at + 3], p[at + 4], p[at + 5]), (p[at + 6], p[at + 7], p[at + 8])

    def face(self, index: i64) -> "BakedShape":
        """A triangle as a flat hull of its own, which is how one mesh meets another."""
        face = self._faces.get(index)
        if face is None:
            face, corners = _centred(HULL, np.array(self.triangle(index)))
            face.points = vec[float](corners.ravel())
            self._faces[index] = face
        return face

    def triangles_in(self, box: Bounds) -> vec[i64]:
        tree = self.tree
        assert tree is not None
        return tree.overlapping(box)

    def triangles_along(self, origin: Vec, motion: Vec, half: Vec) -> vec[i64]:
        tree = self.tree
        assert tree is not None
        return tree.crossed(origin, motion, half)


def no_triangle() -> Triangle:
    return zero(), zero(), zero()


def sphere(radius: float) -> BakedShape:
    return BakedShape(SPHERE, zero(), radius, radius)


def capsule(height: float, radius: float) -> BakedShape:
    if height <= 2.0 * radius:
        return sphere(radius)
    return BakedShape(CAPSULE, (0.0, height / 2.0 - radius, 0.0), radius, radius)


def box(x: float, y: float, z: float) -> BakedShape:
    return BakedShape(BOX, (x / 2.0, y / 2.0, z / 2.0), 0.0, min(x, min(y, z)) / 2.0)


def cylinder(height: float, radius: float) -> BakedShape:
    shape = BakedShape(CYLINDER, (radius, height / 2.0, radius), 0.0, min(radius, height / 2.0))
    shape.bounding_radius = length((radius, height / 2.0, 0.0))
    return shape


def hull(vertices: Any, triangles: Any) -> BakedShape:
    """From the arrays of a closed convex mesh that faces outward."""
    shape, centred = _centred(HULL, vertices)
    corners = centred[triangles]
    doubled = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas, volumes = np.linalg.norm(doubled, axis=1), (doubled * corners[:, 0]).sum(axis=1)
    shape.inner_radius = float(volumes.sum() / areas.sum()) / 2.0
    real = areas > 1e-12 * areas.max()
    planes = np.column_stack([doubled, volumes])[real] / areas[real, None]
    shape.points, shape.planes = vec[float](centred.ravel()), vec[float](planes.ravel())
    return shape


def triangle_mesh(vertices: Any, triangles: Any) -> BakedShape:
    shape, centred = _centred(MESH, vertices)
    corners = centred[triangles]
    shape.points = vec[float](corners.ravel())
    shape.tree = tree_of(corners.min(axis=1), corners.max(axis=1))
    return shape


def _centred(kind: i64, vertices: Any) -> tuple[BakedShape, Any]:
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    centred = np.ascontiguousarray(vertices - (low + high) / 2, np.float64)
    x, y, z = ((high - low) / 2).tolist()
    shape = BakedShape(kind, (x, y, z), 0.0, 0.0)
    x, y, z = ((high + low) / 2).tolist()
    shape.centre, shape.bounding_radius = (x, y, z), float(np.linalg.norm(centred, axis=1).max())
    return shape, centred


def support(shape: BakedShape, direction: Vec) -> Vec:
    """The point of a convex shape's core that is farthest in a direction of length 1."""
    half = shape.half_extents
    if shape.kind == HULL:
        return _farthest_point(shape.points, direction)
    y = _toward(half[1], direction[1])
    if shape.kind != CYLINDER:
        return _toward(half[0], direction[0]), y, _toward(half[2], direction[2])
    across = math.sqrt(direction[0] * direction[0] + direction[2] * direction[2])
    share = half[0] / across if across > _FLAT else 0.0
    return direction[0] * share, y, direction[2] * share


def placed_support(shape: BakedShape, pose: Pose, direction: Vec) -> Vec:
    if shape.kind == SPHERE:
        return pose[0]
    return add(pose[0], rotate(pose[1], support(shape, unrotate(pose[1], direction))))


def triangle_support(triangle: Triangle, direction: Vec) -> Vec:
    a, b, c = triangle
    to_a, to_b, to_c = dot(a, direction), dot(b, direction), dot(c, direction)
    if to_a >= to_b and to_a >= to_c:
        return a
    return b if to_b >= to_c else c


def triangle_bounds(triangle: Triangle) -> Bounds:
    a, b, c = triangle
    return lowest(a, lowest(b, c)), highest(a, highest(b, c))


def half_bounds(shape: BakedShape, rotation: Quat) -> Vec:
    """Half extents of an axis-aligned box round the turned shape."""
    if shape.kind == SPHERE:
        return shape.convex_radius, shape.convex_radius, shape.convex_radius
    rows = matrix_of(rotation)
    half = _reach(shape, rows[0]), _reach(shape, rows[1]), _reach(shape, rows[2])
    return padded(half, shape.convex_radius)


def turned_half_extents(half: Vec, rotation: Quat) -> Vec:
    """Those of the axis-aligned box round a turned box."""
    x, y, z = matrix_of(rotation)
    return _corner_reach(half, x), _corner_reach(half, y), _corner_reach(half, z)


def point_within(shape: BakedShape, pose: Pose) -> Vec:
    """A point of a shape. The centre of a hull's or a mesh's bounds need not be one."""
    if shape.kind < HULL:
        return pose[0]
    points = shape.points
    count = len(points) if shape.kind == HULL else 9
    total = zero()
    for at in range(i64(0), count, 3):
        total = add(total, (points[at], points[at + 1], points[at + 2]))
    return to_world(pose, scale(total, 3.0 / float(count)))


def bounds_of(shape: BakedShape, pose: Pose, margin: float) -> Bounds:
    return around(pose[0], padded(half_bounds(shape, pose[1]), margin))


def _reach(shape: BakedShape, axis: Vec) -> float:
    half = shape.half_extents
    if shape.kind == CYLINDER:
        return abs(axis[1]) * half[1] + math.sqrt(axis[0] * axis[0] + axis[2] * axis[2]) * half[0]
    return min(_corner_reach(half, axis), shape.bounding_radius)


def _corner_reach(half: Vec, axis: Vec) -> float:
    return abs(axis[0]) * half[0] + abs(axis[1]) * half[1] + abs(axis[2]) * half[2]


def _toward(half: float, direction: float) -> float:
    if direction > _FLAT:
        return half
    return -half if direction < -_FLAT else 0.0


def _farthest_point(points: vec[float], direction: Vec) -> Vec:
    x, y, z = direction
    best, farthest = i64(0), -FAR
    for at in range(i64(0), len(points), 3):
        reach = points[at] * x + points[at + 1] * y + points[at + 2] * z
        if reach > farthest:
            best, farthest = at, reach
    return points[best], points[best + 1], points[best + 2]
