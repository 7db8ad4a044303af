"""Keeping what rides on a turntable from creeping outward.

Friction gives a rider the velocity of the point under it, and a step along that tangent ends a
little outside the circle.
"""

from typing import Final

from tangency.kernel.vectors import Vec, add, add_scaled, cross, dot, length, sub, unit
from tangency.physics.state.objects import Body, Collider

_ALONG_THE_AXIS: Final = 0.9


def keep_riders_round(table: Collider) -> None:
    """Bends the step of each body that rides on a turning solid."""
    turn = table.turn
    if length(turn) <= 1e-6:
        return
    for body in _riders(table, unit(turn)):
        tangent = cross(turn, sub(body.solved_from[0], table.start[0]))
        carried = add(table.displacement, tangent)
        # One that slips is bent only as far as it goes along.
        share = dot(sub(body.end[0], body.solved_from[0]), carried) / (
            dot(carried, carried) + 1e-30
        )
        bent = add_scaled(body.end[0], cross(turn, tangent), min(max(share, 0.0), 1.0) / 2.0)
        body.end, body.is_corrected = (bent, body.end[1]), True


def _riders(table: Collider, axis: Vec) -> dict[Body, None]:
    """The bodies that lie on a solid, and all that lie on those."""
    riders: dict[Body, None] = {}
    supports = [table]
    for support in supports:
        for pair in support.pairs:
            body = pair.other(support).body
            is_lying = (
                pair.touching and pair.solved and abs(dot(pair.normal, axis)) > _ALONG_THE_AXIS
            )
            if is_lying and body is not None and body.awake and body not in riders:
                riders[body] = None
                supports += body.parts
    return riders
