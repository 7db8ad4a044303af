"""Holding a body's locked axes, which pybullet leaves free."""

from typing import Final

from tangency.kernel.vectors import (
    Vec,
    add_scaled,
    dot,
    is_zero,
    length,
    scale,
    sub,
    times,
    turn_between,
    turned,
    unit,
    zero,
)
from tangency.physics.bullet.solver import Solver
from tangency.physics.state.objects import Body, Pair

_STEADY_SLIP: Final = 0.5
"""Metres a second along a locked axis. More is from a blow, and not from a load."""
_MOST_LOAD: Final = 200.0
"""Newtons for each kilogram of the body. The solver cannot hold a light body between more."""
_ALONG_THE_AXIS: Final = 0.7


def hold_locks(solver: Solver, body: Body, step: int) -> None:
    """Takes back the motion along locked axes, and learns the force that would have stopped it.

    What lies on the body went along with it, so is taken back too.
    """
    proxies, start, free = solver.proxies, body.solved_from, body.free_position
    velocity, spin = proxies.velocity(body)
    slip, mass = sub(velocity, times(velocity, free)), body.mass
    if not is_zero(slip):
        for load in _loads(body, unit(slip), step):
            mass += load.mass
            own = proxies.velocity(load)
            proxies.write_velocity(load, sub(own[0], slip), own[1])
            load.end = add_scaled(load.end[0], slip, -solver.dt), load.end[1]
            load.is_corrected = True
    force = add_scaled(body.lock_force, slip, -mass / solver.dt)
    force = scale(unit(force), min(length(force), _MOST_LOAD * body.mass))
    body.lock_force = force if length(slip) < _STEADY_SLIP else zero()
    x, y, z = body.end[0]
    centre = (
        x if free[0] else start[0][0],
        y if free[1] else start[0][1],
        z if free[2] else start[0][2],
    )
    turn = times(turn_between(start[1], body.end[1]), body.free_rotation)
    body.end = centre, turned(start[1], turn)
    proxies.write_velocity(body, times(velocity, free), times(spin, body.free_rotation))


def _loads(held: Body, axis: Vec, step: int) -> list[Body]:
    """The bodies that bear on one along an axis, directly or not, with no solid to hold them."""
    found = [held]
    for body in found:
        for other in _neighbours(body, axis, step):
            if other is None or not other.awake or other in found:
                continue
            is_free = is_zero(sub(axis, times(axis, other.free_position)))
            if is_free and None not in _neighbours(other, axis, step):
                found.append(other)
    return found[1:]


def _neighbours(body: Body, axis: Vec, step: int) -> list[Body | None]:
    """None stands for a solid."""
    return [
        pair.other(part).body
        for part in body.parts
        for pair in part.pairs
        if _bears_along(pair, axis, step)
    ]


def _bears_along(pair: Pair, axis: Vec, step: int) -> bool:
    is_met = pair.solved and not pair.skip and (pair.touching or pair.struck_at == step)
    return is_met and abs(dot(pair.normal, axis)) > _ALONG_THE_AXIS
