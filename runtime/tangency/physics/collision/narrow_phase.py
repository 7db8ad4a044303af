"""The gap between two colliders: by their exact shapes, or by their bounds with physics off."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from tangency.geometry.solid import BakedShape, gaps_to_cores, half_bounds
from tangency.geometry.transforms import (
    Floats,
    Ints,
    as_vector,
    floats,
    rotation_matrices,
)
from tangency.physics.state.colliders import ColliderTable

Triple = Sequence[float]


class Placed(NamedTuple):
    solid: BakedShape
    position: Triple
    rotation: Sequence[float]


Closest = tuple[float, Triple, Triple]
"""A gap, the normal from the second solid toward the first, and the point on the second."""


class Gaps(NamedTuple):
    """Normals point from the second collider toward the first. A point is midway between them."""

    gap: Floats
    normal: Floats
    point: Floats


class NarrowPhase(Protocol):
    def measure(self, a: Ints, b: Ints, reach: Floats, *, at_start: bool = False) -> Gaps:
        """For a mesh, a gap beyond `reach` is given as `reach`."""

    def track(self, a: Ints, b: Ints, reach: Floats) -> Gaps:
        """Like `measure`, but a gap of over 2 cm either way may be given as nearer to zero."""

    def closest(self, a: Placed, b: Placed, reach: float) -> list[Closest]:
        """The closest points within `reach`: one for convex solids, one a triangle for a mesh."""


def bound_gaps(colliders: ColliderTable, a: Ints, b: Ints, *, at_start: bool) -> Gaps:
    """The gaps between bounding boxes, which the true gaps are never less than."""
    position, rotation = colliders.poses(at_start=at_start)
    half_a, half_b = colliders.half_bounds(a, rotation[a]), colliders.half_bounds(b, rotation[b])
    return _box_gaps(position[a], half_a, position[b], half_b)


def _box_gaps(a: Floats, half_a: Floats, b: Floats, half_b: Floats) -> Gaps:
    middle = (np.maximum(a - half_a, b - half_b) + np.minimum(a + half_a, b + half_b)) / 2
    return Gaps(*gaps_to_cores(a - b, half_a + half_b), middle)


class BoundingBoxes:
    def __init__(self, colliders: ColliderTable) -> None:
        self._colliders = colliders

    def measure(self, a: Ints, b: Ints, reach: Floats, *, at_start: bool = False) -> Gaps:
        return bound_gaps(self._colliders, a, b, at_start=at_start)

    track = measure

    def closest(self, a: Placed, b: Placed, reach: float) -> list[Closest]:
        gap, normal, point = _box_gaps(*self._box(a), *self._box(b))
        return [(float(gap[0]), as_vector(normal[0]), as_vector(point[0]))] * int(gap[0] <= reach)

    @staticmethod
    def _box(placed: Placed) -> tuple[Floats, Floats]:
        axes, solid = rotation_matrices([placed.rotation]), placed.solid
        return floats([placed.position]), half_bounds(
            axes, floats([solid.half_extents]), floats([solid.convex_radius])
        )
