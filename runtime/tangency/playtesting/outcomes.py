"""Runs attempts, and turns a chain of them into the input that a player would give."""

from typing import NamedTuple

from tangency.kernel.shapes import half_bounds
from tangency.kernel.vectors import Vec, is_zero
from tangency.player.user_input import UserInput
from tangency.playtesting.branch import Branch
from tangency.playtesting.graph import Attempt, Moment, Place, Visit
from tangency.recording.inputs import InputRecord
from tangency.search.moves import UserState
from tangency.search.trajectory import NEVER
from tangency.search.trial import Touch, Trial, at_home, carrier_of

_SPEED_BUCKET = 2.0
"""Metres a second. Flights from one cell that differ by this much upward are both explored."""


class Wall(NamedTuple):
    collider: str
    point: Vec
    normal: Vec
    step: int


class Outcome(NamedTuple):
    """What a trial gave, as plain data that can leave a process."""

    ending: int
    step: int
    place: Place
    touches: list[Touch]
    take_off: Vec
    has_flown: bool
    disturbed: str
    closest: float
    wall: Wall | None


class Route(NamedTuple):
    """`path` has steps and the feet. `touched` has the step of each collider's first Start."""

    steps: int
    inputs: list[InputRecord]
    path: list[tuple[int, Vec]]
    touched: dict[str, int]


def trial_of(attempt: Attempt, *, until: int = NEVER, records: bool = False) -> Trial:
    visit = attempt.visit
    trial = Trial(visit.branch.forecast, visit.state, attempt.move)
    trial.until, trial.records = until, records
    if attempt.goal:
        trial.goal = visit.branch.trajectory(attempt.goal, visit.state.step)
    return trial.run()


def outcome_of(attempt: Attempt, trial: Trial | None = None) -> Outcome:
    it, branch = trial or trial_of(attempt), attempt.visit.branch
    wall = Wall(it.wall, it.wall_point, it.wall_normal, it.wall_step)
    return Outcome(
        *(it.ending, it.user.step, place_of(it.user, branch), it.touches),
        *(it.take_off, it.has_flown, it.disturbed, it.closest),
        None if is_zero(wall.normal) else wall,
    )


def half_height(state: UserState, branch: Branch) -> float:
    return half_bounds(branch.forecast.settings_at(state.step).shape, state.character.pose[1])[1]


def feet_of(state: UserState, branch: Branch) -> Vec:
    x, y, z = state.centre()
    return x, y - half_height(state, branch), z


def place_of(state: UserState, branch: Branch) -> Place:
    feet = feet_of(state, branch)
    if not state.is_resting():
        return Place(feet, "", round(state.character.velocity[1] / _SPEED_BUCKET))
    carrier, kind = carrier_of(branch.forecast, state), "stuck" if state.is_stuck() else None
    return Place(at_home(carrier, feet, state.step), carrier.id if carrier else "", kind)


def route_to(visit: Visit) -> Route:
    if visit.parent is None:
        step = visit.state.step
        path = [(step, feet_of(visit.state, visit.branch))]
        return Route(
            step, list(visit.inputs or ()), path, dict.fromkeys(visit.state.touching, step)
        )
    chain = [visit]
    while chain[-1].parent:
        chain.append(chain[-1].parent)
    route = route_to(chain.pop())
    for each in reversed(chain):
        if each.parent and each.move:
            route = _extended(route, Attempt(each.parent, each.move), each.state.step)
        if each.inputs is not None:
            route.path.append((each.state.step, feet_of(each.state, each.branch)))
            route = route._replace(steps=each.state.step, inputs=list(each.inputs))
    return route


def route_through(moment: Moment) -> Route:
    return _extended(route_to(moment.attempt.visit), *moment)


def _extended(route: Route, attempt: Attempt, until: int) -> Route:
    trial, visit = trial_of(attempt, until=until, records=True), attempt.visit
    for step, (yaw, right, forward), jumps in trial.inputs:
        # A jump acts when it turns on, so it is let go at once.
        for jump in (True, False) if jumps else (False,):
            route.inputs.append(InputRecord(step, UserInput((right, 0.0, forward), yaw, jump=jump)))
    drop = half_height(visit.state, visit.branch)
    feet = ((x, y - drop, z) for x, y, z in trial.path)
    route.path.extend(enumerate(feet, visit.state.step + 1))
    for step, name, starts in trial.touches:
        if starts:
            route.touched.setdefault(name, step)
    return route._replace(steps=trial.user.step)
