"""When two colliders first come within a gap, along their paths in this step."""

import math
from typing import Final

from tangency.kernel.cast import ShapeHit, is_hit, no_hit, time_of_impact
from tangency.kernel.shapes import BakedShape
from tangency.physics.state.objects import Collider, Pair

_ARC_TOLERANCE: Final = 0.001
"""Metres. An arc is swept as chords that stay this near to it."""
_MOST_CHORDS: Final = 64.0


def first_hit(pair: Pair, target: float, blocking: bool) -> ShapeHit:
    return first_hit_of(pair.a, pair.a.shape, pair.b, pair.b.shape, target, blocking)


def first_hit_of(
    a: Collider,
    shape_a: BakedShape,
    b: Collider,
    shape_b: BakedShape,
    target: float,
    blocking: bool,
) -> ShapeHit:
    """Any two shapes may take the colliders' paths."""
    chords = min(math.sqrt(max(a.sagitta, b.sagitta) / _ARC_TOLERANCE), _MOST_CHORDS)
    since = 0.0
    while since < 1.0:
        until = min(since + 1.0 / max(chords, 1.0), 1.0)
        until = a.via_time if since < a.via_time < until else until
        until = b.via_time if since < b.via_time < until else until
        sweep_a, sweep_b = (
            (a.pose_at(since), a.pose_at(until)),
            (b.pose_at(since), b.pose_at(until)),
        )
        hit = time_of_impact(shape_a, sweep_a, shape_b, sweep_b, target, blocking)
        if is_hit(hit):
            return since + hit[0] * (until - since), hit[1], hit[2], hit[3]
        since = until
    return no_hit()
