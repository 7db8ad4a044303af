"""The last defence against tunnelling: a fast body that went too deep is taken back.

Impacts are found from the velocities before the solver runs. This catches what the solver itself
sets flying, and what a body meets after its first impact of the step.
"""

from typing import NamedTuple

import numpy as np

from tangency.geometry.solid import ShapeKind
from tangency.geometry.transforms import Floats, cross, floats, lengths, small_turns
from tangency.physics.collision.impacts import is_fast, thinnest
from tangency.physics.collision.narrow_phase import NarrowPhase
from tangency.physics.collision.pair_cache import PairCache, RelativeMotion, pair_key
from tangency.physics.collision.time_of_impact import (
    PROBE,
    Knot,
    ShapeHit,
    Sweep,
    path_of,
    time_of_impact,
)
from tangency.physics.state.colliders import ColliderTable
from tangency.physics.state.columns import NONE
from tangency.physics.state.physics_scene import PhysicsScene

_ALLOWED_DEPTH = 0.25
"""As a share of the depth of the thinner dynamic side."""
_SUNK = 0.1
_HEART = 0.4


class Stop(NamedTuple):
    """The share of the step at which a body stops. It loses its speed against `wall`, if any.

    `sweep` is how far that wall advances in a whole step, taking the body along.
    """

    time: float
    wall: Floats
    sweep: float


def too_deep(
    stage: PhysicsScene,
    pairs: PairCache,
    narrow: NarrowPhase,
    closing: RelativeMotion,
    vias: dict[int, Knot],
    skipped: set[int],
    solved: set[int],
    *,
    carrying: bool,
) -> dict[int, Stop]:
    """The bodies that must be taken back. `solved` are the pairs that the solver has just seen.

    With `carrying`, those that a travelling solid ran into are taken along by it.
    """
    colliders = stage.colliders
    if not (pairs.solved[closing.rows] & (closing.end_gap < -0.002)).any():
        return {}
    depth = thinnest(stage, closing)
    deepest = np.minimum(closing.start_gap, 0) - _ALLOWED_DEPTH * depth
    diving = is_fast(closing, depth) & (closing.end_gap < deepest)
    sinking = pairs.has_mesh[closing.rows] & (pairs.gap[closing.rows] < -_SUNK * depth)
    suspect = pairs.solved[closing.rows] & (diving | sinking)
    stops: dict[int, Stop] = {}
    for index in np.flatnonzero(suspect).tolist():
        sides = int(closing.a[index]), int(closing.b[index])
        dynamic = [side for side in sides if colliders.body[side] != NONE]
        fastest = max(
            sides, key=lambda side: lengths(colliders.shift[side]) + colliders.angular_bound[side]
        )
        swept = carrying and len(dynamic) == 1 and not colliders.walks[list(sides)].any()
        # Taking a body back does not help when it is the other side that ran into it.
        if not (fastest in dynamic or swept) or pairs.key[closing.rows[index]] in skipped:
            continue
        first, second = (path_of(colliders, side, vias.get(side)) for side in sides)
        touch = _heart_touch(narrow, first, second) if sinking[index] else None
        if touch is None and diving[index]:
            touch = time_of_impact(narrow, first, second, deepest[index], closing_only=True)
        # Bullet caps spin, so a body that hits off centre at speed keeps boring in unless stopped.
        bores = len(dynamic) == 1 and (closing.start_gap[index] < 0 or pair_key(*sides) in solved)
        bores |= fastest not in dynamic
        for side in dynamic:
            body = int(colliders.body[side])
            if (
                touch
                and colliders.moving[side]
                and (body not in stops or touch.time < stops[body].time)
            ):
                outward = floats(touch.normal) * (1 if side == sides[0] else -1) * bores
                sweep = outward @ _shift_at(colliders, sum(sides) - side, touch) * swept
                stops[body] = Stop(touch.time, outward, max(float(sweep), 0.0))
    return stops


def _shift_at(colliders: ColliderTable, row: int, touch: ShapeHit) -> Floats:
    """How far a collider's point at a touch moves in the step."""
    centre = colliders.start_position[row] + colliders.shift[row] * touch.time
    turn = small_turns(colliders.start_rotation[[row]], colliders.rotation[[row]])[0]
    return floats(colliders.shift[row] + cross(turn, floats(touch.point) - centre))


def _heart_touch(narrow: NarrowPhase, a: Sweep, b: Sweep) -> ShapeHit | None:
    """A flat side can sink between triangles little by little. A ball at its heart must not."""
    gap = _HEART * max(a.solid.depth, b.solid.depth) - PROBE.convex_radius
    a, b = (
        path if path.solid.kind is ShapeKind.MESH else Sweep(PROBE, path.knots) for path in (a, b)
    )
    return time_of_impact(narrow, a, b, gap, closing_only=True)
