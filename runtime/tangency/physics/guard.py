"""The last defence against tunnelling: a fast body that went too deep is taken back.

Impacts are found from the velocities before the solver runs. This catches what the solver itself
sets flying, and what a body meets after its first impact of the step.
"""

import numpy as np

from tangency.geometry.transforms import lengths
from tangency.physics.columns import NONE
from tangency.physics.impacts import thinnest
from tangency.physics.narrow_phase import NarrowPhase
from tangency.physics.pairs import Closing, PairTable
from tangency.physics.stage import Stage
from tangency.physics.sweep import Knot, first_touch, path_of

_ALLOWED_DEPTH = 0.25
"""As a share of the depth of the thinner dynamic side."""


def too_deep(
    stage: Stage,
    pairs: PairTable,
    narrow: NarrowPhase,
    closing: Closing,
    vias: dict[int, Knot],
    skipped: set[int],
) -> dict[int, float]:
    """For each body that must be taken back, the share of the step at which it stops."""
    colliders = stage.colliders
    if not (pairs.solved[closing.rows] & (closing.end_gap < -0.002)).any():
        return {}
    depth = thinnest(stage, closing)
    deepest = np.minimum(closing.start_gap, 0) - _ALLOWED_DEPTH * depth
    suspect = (
        pairs.solved[closing.rows] & (closing.travel > depth / 2) & (closing.end_gap < deepest)
    )
    stops: dict[int, float] = {}
    for index in np.flatnonzero(suspect).tolist():
        sides = int(closing.a[index]), int(closing.b[index])
        dynamic = [side for side in sides if colliders.body[side] != NONE]
        fastest = max(
            sides, key=lambda side: lengths(colliders.shift[side]) + colliders.swing[side]
        )
        # Taking a body back does not help when it is the other side that ran into it.
        if fastest not in dynamic or pairs.key[closing.rows[index]] in skipped:
            continue
        first, second = (path_of(colliders, side, vias.get(side)) for side in sides)
        if touch := first_touch(narrow, first, second, deepest[index], closing_only=True):
            for body in colliders.body[
                [side for side in dynamic if colliders.moving[side]]
            ].tolist():
                stops[body] = min(stops.get(body, 1.0), touch.time)
    return stops
