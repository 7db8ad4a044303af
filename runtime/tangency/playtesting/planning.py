"""The moves that are tried from a place, whatever is round it."""

from collections.abc import Iterator
from math import cos, sin, tau

from tangency.kernel.shapes import half_bounds
from tangency.kernel.vectors import (
    Vec,
    add_scaled,
    around,
    from_rotation_vector,
    level,
    neg,
    rotate,
    sub,
    unit,
    zero,
)
from tangency.playtesting.graph import Attempt, Node, Place, Visit
from tangency.search.moves import JUMP, LEAP, WALK, Move, wait
from tangency.search.trial import at_home, carrier_of

HEADINGS: list[Vec] = [(cos(tau * each / 8), 0.0, sin(tau * each / 8)) for each in range(8)]
"""The even ones are along the grid."""
_FAR = 50.0
_OVER_A_WALL = 0.85
"""Metres past a wall's face."""
_PHASE_SECONDS = 0.5
_PHASES_SHARED = 4
"""Neighbouring cells share out a mover's phases, since they reach the same places."""
_BESIDE_MOVER = 1.0
_JUMP_TO_MOVER = 6.0
_CURVES = [(degrees, seconds) for seconds in (0.25, 0.5) for degrees in (35, -35, 70, -70)]
"""How far to one side a jump starts, and for how long."""


def first_moves(visit: Visit) -> Iterator[Attempt]:
    state, node = visit.state, visit.node
    if node.place.kind is None:
        known = node.walked_from if visit is node.visit else 0
        yield from (walk(visit, each) for each in range(0, 8, 2) if not known >> each & 1)
    elif state.is_stuck():
        yield from jumps(visit)
        yield from (_toward(visit, WALK, each, _OVER_A_WALL) for each in HEADINGS)
        # A wall sticks again only once the user has left it.
        for way in HEADINGS:
            back = _toward(visit, JUMP, neg(way), 2.0).move
            for seconds in (0.05, 0.15):
                yield Attempt(visit, back.curved(way, _steps(visit, seconds)))
    else:
        yield Attempt(visit, Move(WALK, state.centre()))
        yield from (_toward(visit, WALK, each, _FAR) for each in HEADINGS)


def walk(visit: Visit, heading: int) -> Attempt:
    """To the centre of the next cell."""
    (x, _, z), (layer, place) = HEADINGS[heading], (visit.node.layer, visit.node.place)
    i, k = layer.column(place.feet)
    aim = layer.centre((i + round(x), k + round(z)), place.feet[1])
    carrier = carrier_of(visit.branch.forecast, visit.state) if place.carrier else None
    wanted = Place(aim, place.carrier) if heading % 2 else None
    return Attempt(visit, Move(WALK, aim, carrier), wanted, heading)


def jumps(visit: Visit) -> Iterator[Attempt]:
    return (_toward(visit, JUMP, each, _FAR) for each in HEADINGS)


def leap(attempt: Attempt) -> Attempt:
    """As far as can be, the way that a walk went."""
    visit = attempt.visit
    way = sub(attempt.move.aim_at(visit.state.step), visit.state.centre())
    return _toward(
        visit,
        LEAP,
        unit(level(way)) if visit.node.place.carrier else HEADINGS[attempt.heading],
        _FAR,
    )


def climb(visit: Visit, normal: Vec) -> Attempt:
    """Onto a wall or over it."""
    shape = visit.branch.forecast.settings_at(visit.state.step).shape
    radius = half_bounds(shape, visit.state.character.pose[1])[0]
    return _toward(visit, JUMP, neg(unit(level(normal))), radius + _OVER_A_WALL)


def curves(attempt: Attempt) -> Iterator[Attempt]:
    """The same jump, round something that is in its way. The last goes straight up at first."""
    visit, move = attempt.visit, attempt.move
    way = unit(level(sub(move.aim_at(visit.state.step), visit.state.centre())))
    for degrees, seconds in _CURVES:
        aside = rotate(from_rotation_vector((0.0, tau * degrees / 360, 0.0)), way)
        yield attempt._replace(move=move.curved(aside, _steps(visit, seconds)))
    yield attempt._replace(move=move.curved(zero(), _steps(visit, 0.3)))


def waits(node: Node) -> list[int]:
    """The steps until which it is worth waiting there."""
    visit, layer = node.visit, node.layer
    if not visit.state.is_resting():
        return []
    step, branch = visit.state.step, visit.branch
    reach = _JUMP_TO_MOVER if node.is_at_edge else _BESIDE_MOVER
    near = branch.forecast.near(around(visit.state.centre(), (reach, _JUMP_TO_MOVER / 2, reach)))
    changing = [each for each in near if each.changes_after(step) and not each.is_loose]
    last = branch.settles_at if changing and layer.is_passing else step
    for each in changing:
        last = max(last, step + _steps(visit, min(branch.periods.get(each.id, 0.0), 60.0)))
    phase, (i, k) = max(_steps(visit, _PHASE_SECONDS), 1), layer.column(node.place.feet)
    first = step + phase * (1 + (i + 2 * k) % _PHASES_SHARED)
    steps = list(range(first, last + 1, phase * _PHASES_SHARED))
    if layer.is_passing:
        end = layer.branch.settles_at
        return [*(each for each in steps if each < end), end]
    return steps


def wait_until(visit: Visit, step: int) -> Attempt:
    return Attempt(visit, wait(max(step - visit.state.step, 1)))


def _toward(visit: Visit, kind: int, way: Vec, metres: float) -> Attempt:
    state = visit.state
    aim = add_scaled(state.centre(), way, metres)
    carrier = carrier_of(visit.branch.forecast, state) if metres < _FAR else None
    return Attempt(visit, Move(kind, at_home(carrier, aim, state.step), carrier))


def _steps(visit: Visit, seconds: float) -> int:
    return round(seconds / visit.branch.forecast.settings_at(visit.state.step).dt)
