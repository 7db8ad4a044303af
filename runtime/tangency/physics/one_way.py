"""When a one-way collider blocks: the one rule for bodies, characters and playtests."""

from typing import Final

from tangency.kernel.distance import distance
from tangency.kernel.shapes import MESH, BakedShape, placed_support
from tangency.kernel.vectors import Pose, Vec, dot, neg, rotate, sub, unrotate, zero
from tangency.physics.contact_settings import END_GAP, START_GAP

NEW: Final = 0
RISING: Final = 1
"""A character on its way up, which would be jolted if it were caught before it is quite clear."""
WALKING: Final = 2
"""A character on its feet, which may step up onto an edge."""
RESTING: Final = 3
"""In contact already. However deep it is pressed, it is held until it leaves by the side."""

_FROM_ABOVE: Final = 0.5
"""The cosine of the widest angle from which something can land."""
_NOT_BESIDE: Final = 0.02
_REACH: Final = 2.0
"""Metres. From farther than this, only what is wholly above counts."""


def blocks(
    shape: BakedShape, pose: Pose, platform: BakedShape, at: Pose, solid_side: Vec, contact: int
) -> bool:
    """Whether `platform` stops a shape in a step that the two begin at these poses.

    What is part of the way through goes on through, so nothing is ever pushed out.
    """
    up = rotate(at[1], solid_side)
    clearance = dot(sub(pose[0], at[0]), up) - _extent(shape, pose, neg(up))
    least_gap = START_GAP if contact == RISING else -END_GAP
    if clearance - _extent(platform, at, up) > least_gap:
        return True
    gap, normal, _ = distance(shape, pose, platform, at, _REACH, True, zero())
    if gap > _REACH or (gap < least_gap and contact != RESTING):
        return False
    return dot(normal, up) > (_NOT_BESIDE if contact >= WALKING else _FROM_ABOVE)


def _extent(shape: BakedShape, pose: Pose, direction: Vec) -> float:
    """How far it reaches from its centre. For a mesh, its bounds are taken."""
    if shape.kind == MESH:
        (x, y, z), half = unrotate(pose[1], direction), shape.half_extents
        return abs(x) * half[0] + abs(y) * half[1] + abs(z) * half[2]
    farthest = placed_support(shape, pose, direction)
    return dot(sub(farthest, pose[0]), direction) + shape.convex_radius
