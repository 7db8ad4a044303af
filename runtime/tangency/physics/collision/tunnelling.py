"""The last defence against tunnelling: a fast body that went too deep is taken back.

Impacts are found from the velocities before the solver runs. This catches what the solver itself
sets flying, and what a body meets after its first impact of the step.
"""

from typing import Final, final

from tangency.kernel.cast import ShapeHit, is_hit, no_hit
from tangency.kernel.shapes import sphere
from tangency.kernel.vectors import Vec, dot, length, zero
from tangency.physics.collision.impacts import hit_at_start
from tangency.physics.collision.sweeps import first_hit, first_hit_of
from tangency.physics.state.objects import Body, Collider, Pair

_ALLOWED_DEPTH: Final = 0.25
"""As a share of the inner radius of the thinner dynamic side."""
_CORE: Final = 0.4
"""The same, for the ball at a body's centre that no mesh may reach."""


@final
class Stop:
    """The share of the step at which a body stops. It loses its speed against `wall`, if any.

    `sweep` is how far that wall advances in a whole step, taking the body along.
    """

    def __init__(self, time: float, wall: Vec, sweep: float) -> None:
        self.time = time
        self.wall = wall
        self.sweep = sweep


def too_deep(pairs: list[Pair], step: int, carrying: bool) -> dict[Body, Stop]:
    """With `carrying`, the bodies that a kinematic solid ran into are taken along by it."""
    stops: dict[Body, Stop] = {}
    for pair in pairs:
        if not pair.solved or pair.skip or pair.end_gap() >= -_ALLOWED_DEPTH * pair.thinnest():
            continue
        a, b = pair.a, pair.b
        is_one_sided = a.body is None or b.body is None
        is_swept = carrying and is_one_sided and not (a.walks or b.walks)
        is_overrun = (a if _travel(a) >= _travel(b) else b).body is None
        # Taking a body back does not help when it is the other side that ran into it.
        hit = no_hit() if is_overrun and not is_swept else _first_too_deep(pair)
        if is_hit(hit):
            # Bullet caps spin, so a body that hits off centre at speed would keep boring in.
            bores = is_overrun or (is_one_sided and (pair.lower <= 0.0 or pair.struck_at == step))
            for side in (a, b):
                wall = pair.normal_toward(side, hit[2]) if bores else zero()
                sweep = dot(wall, pair.other(side).displacement_at(hit[3], hit[0]))
                _note(stops, side, Stop(hit[0], wall, max(sweep, 0.0) if is_swept else 0.0))
    return stops


def _travel(collider: Collider) -> float:
    return length(collider.displacement) + collider.angular_bound


def _first_too_deep(pair: Pair) -> ShapeHit:
    a, b = pair.a, pair.b
    allowed = _ALLOWED_DEPTH * pair.thinnest()
    if not (pair.is_fast() and pair.end_gap() < min(pair.lower, 0.0) - allowed):
        return no_hit()
    if pair.has_mesh and pair.lower <= 0.0:
        # What is already in a mesh has no one depth, so a small ball at its centre is swept.
        core = sphere(_CORE * pair.thinnest())
        shape_a, shape_b = (a.shape, core) if a.is_mesh() else (core, b.shape)
        return first_hit_of(a, shape_a, b, shape_b, 0.0, True)
    start_gap = hit_at_start(pair)[1] if pair.lower <= 0.0 else 0.0
    return first_hit(pair, min(start_gap, 0.0) - allowed, True)


def _note(stops: dict[Body, Stop], side: Collider, stop: Stop) -> None:
    body = side.body
    if body is not None and body.awake and (body not in stops or stop.time < stops[body].time):
        stops[body] = stop
