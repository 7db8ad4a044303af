"""A shape with its scale baked in, so that only a position and a rotation remain."""

from enum import IntEnum
from math import hypot
from typing import NamedTuple

import numpy as np

from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import Floats, Vector, as_vector, dots, floats, lengths, turned


class ShapeKind(IntEnum):
    SPHERE = 0
    CAPSULE = 1
    BOX = 2
    CYLINDER = 3
    HULL = 4
    MESH = 5


class BakedShape(NamedTuple):
    """A solid fits in the box of half extents `half_extents`, grown all round by `convex_radius`.

    Spheres, capsules and boxes are exactly that. A `mesh` is centred on its bounds, and `centre`
    says how far it was moved to get there. `depth` is about the radius of the largest ball inside.
    `reach` is how far a turn of one radian can move its surface: nothing, for a sphere.
    """

    kind: ShapeKind
    half_extents: Vector
    convex_radius: float
    depth: float
    reach: float
    mesh: TriangleMesh | None = None
    centre: Vector = (0.0, 0.0, 0.0)


def sphere(radius: float) -> BakedShape:
    return BakedShape(ShapeKind.SPHERE, (0.0, 0.0, 0.0), radius, radius, 0.0)


def capsule(height: float, radius: float) -> BakedShape:
    if height <= 2 * radius:
        return sphere(radius)
    half = height / 2 - radius
    return BakedShape(ShapeKind.CAPSULE, (0.0, half, 0.0), radius, radius, half)


def box(x: float, y: float, z: float) -> BakedShape:
    return BakedShape(
        ShapeKind.BOX, (x / 2, y / 2, z / 2), 0.0, min(x, y, z) / 2, hypot(x, y, z) / 2
    )


def cylinder(height: float, radius: float) -> BakedShape:
    half = height / 2
    return BakedShape(
        ShapeKind.CYLINDER, (radius, half, radius), 0.0, min(radius, half), hypot(radius, half)
    )


def from_mesh(mesh: TriangleMesh, kind: ShapeKind) -> BakedShape:
    """A HULL from a closed convex mesh, or a MESH from any."""
    low, high = mesh.bounds
    centred = mesh.transformed(np.eye(3), -(low + high) / 2)
    depth = 0.0
    if kind is ShapeKind.HULL:
        a, b, c = centred.corners.transpose(1, 0, 2)
        doubled_areas = np.cross(b - a, c - a)
        depth = float(dots(a, doubled_areas).sum() / lengths(doubled_areas).sum()) / 2
    half_extents, centre = as_vector((high - low) / 2), as_vector((low + high) / 2)
    return BakedShape(
        kind, half_extents, 0.0, depth, float(lengths(centred.vertices).max()), centred, centre
    )


def half_bounds(axes: Floats, half_extents: Floats, convex_radius: Floats) -> Floats:
    """Half extents of the world-aligned boxes round solids turned by the matrices `axes`."""
    return turned(np.abs(axes), half_extents) + floats(convex_radius)[..., None]


def gaps_to_cores(points: Floats, half_extents: Floats) -> tuple[Floats, Floats]:
    """Each point's signed distance from a box, and the way out of it."""
    outward = points - np.minimum(np.maximum(points, -half_extents), half_extents)
    gaps = lengths(outward)
    normals = outward / np.maximum(gaps, 1e-300)[:, None]
    inside = np.flatnonzero(gaps == 0)
    if len(inside):
        beyond = np.abs(points[inside]) - half_extents[inside]
        axis = beyond.argmax(axis=1)
        gaps[inside] = beyond.max(axis=1)
        normals[inside, axis] = np.copysign(1.0, points[inside, axis])
    return gaps, normals
