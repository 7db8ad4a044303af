"""One move of a user, tried against a forecast with the real character mover."""

import math
from typing import Final, final

from tangency.character.state import NOTHING, CharacterInput
from tangency.character.step import CharacterStep, move, search_margin
from tangency.kernel.distance import distance
from tangency.kernel.shapes import bounds_of, half_bounds
from tangency.kernel.vectors import (
    FAR,
    Bounds,
    Pose,
    Vec,
    add,
    add_scaled,
    compose,
    is_zero,
    length,
    rotate,
    sub,
    to_local,
    to_world,
    turned,
    zero,
)
from tangency.physics.contact_settings import END_GAP, START_GAP
from tangency.search.controls import Controls, controls_for, facing, wish_of
from tangency.search.forecast import Forecast
from tangency.search.moves import CREEP, WAIT, Move, UserState
from tangency.search.pilot import Pilot
from tangency.search.trajectory import NEVER, Trajectory

RESTS: Final = 0
LAUNCHED: Final = 1
FELL: Final = 2
STOPPED: Final = 3
"""By one of the move's `stops`, or at the step `until`."""
LOST: Final = 4
"""It was crushed, or never came to rest."""

_LONGEST_SECONDS: Final = 10.0
_STEADY_WITHIN: Final = 0.07
"""The controls stay as they are while the wish is this near to them, so a witness is short."""
_LAUNCH_GAIN: Final = 1.0
"""Metres a second of upward speed, gained with no jump."""

Touch = tuple[int, str, bool]
"""A step, a collider, and whether the contact starts or ends."""


@final
class Trial:
    """Set what is wanted, call `run`, and read what happened. The forecast is left as it was."""

    def __init__(self, forecast: Forecast, user: UserState, planned: Move) -> None:
        self.until = NEVER
        self.goal: Trajectory | None = None
        """What to measure the closest approach to."""
        self.records = False

        self.user = user.copy()
        self.ending = LOST
        self.touches: list[Touch] = []
        self.take_off = user.centre()
        """The last place where it rested."""
        self.has_flown = False
        self.wall = ""
        """The first that it walked into, at `wall_point` in `wall_step`."""
        self.wall_step = 0
        self.wall_point = self.wall_normal = zero()
        self.disturbed = ""
        """A body or a character that it touched, after which a world may differ."""
        self.closest = FAR
        self.closest_points = zero(), zero()
        self.inputs: list[tuple[int, Controls, bool]] = []
        """With `records`: a step, its controls, and whether to jump."""
        self.path: list[Vec] = []
        """With `records`: the centre after each step."""

        self._forecast = forecast
        self._move = planned
        self._is_stopped = False
        self._settings = forecast.settings_at(user.step + 1)
        self._pilot = Pilot(planned, user, self._settings)

    def run(self) -> "Trial":
        self.ending = self._ending()
        return self

    def _ending(self) -> int:
        user, forecast, pilot = self.user, self._forecast, self._pilot
        last = user.step + self._move.steps + int(_LONGEST_SECONDS / self._settings.dt)
        top = half_bounds(self._settings.shape, user.character.pose[1])[1]
        waits_until = user.step + self._move.steps
        while user.step < last:
            before, has_jumped = user.character, pilot.must_jump
            if user.step >= self.until:
                return STOPPED
            step = self._take_step()
            me = user.character
            if self._is_stopped:
                return STOPPED
            if user.pose[0][1] < forecast.kill_y or me.pose[0][1] + top < forecast.lowest:
                return FELL
            if me.crushed_by != NOTHING:
                return LOST
            if pilot.is_done(user, step):
                return RESTS
            if user.is_resting():
                self.take_off = me.pose[0]
                is_idle = self._move.kind == WAIT and is_zero(sub(me.pose[0], before.pose[0]))
                if is_idle and self._is_left_alone(waits_until):
                    user.step = min(waits_until, self.until)
                    return RESTS
                continue
            self.has_flown = True
            gain = me.velocity[1] - max(before.velocity[1], 0.0)
            is_bounce = gain > _LAUNCH_GAIN or (before.velocity[1] < 0.0 < gain)
            if me.launched and is_bounce and len(step.contacts()) > 0 and not has_jumped:
                return LAUNCHED
        return LOST

    def _take_step(self) -> CharacterStep:
        user, pilot = self.user, self._pilot
        self._forecast.extend_to(user.step + 2)
        wish = pilot.wish(user)
        steady = 0.0 if self._move.kind == CREEP or is_zero(wish) else _STEADY_WITHIN
        is_fresh = pilot.must_jump or length(sub(wish, user.wish)) > steady
        pose, controls = user.pose, (0.0, 0.0, 0.0)
        if is_fresh:
            controls = controls_for(wish, self._yaw(), self._forecast.turns)
        given = CharacterInput(wish_of(controls) if is_fresh else user.wish, pilot.must_jump)
        centre = compose(pose, self._forecast.offset)
        step = self._step(centre, given)
        turn = facing(controls[0]) if is_fresh else turned(pose[1], (0.0, step.turn, 0.0))
        pose = add(pose[0], sub(step.state.pose[0], centre[0])), turn
        touching = self._touching(compose(pose, self._forecast.offset), step)
        self._is_stopped = self._enters_a_stop(touching)
        if pilot.is_running_up and (self._is_stopped or not step.state.on_ground):
            pilot.jump()
            return self._take_step()
        user.character, user.pose, user.wish = step.state, pose, given.wish
        user.step += 1
        self._note(step, touching)
        if self.records:
            self.path.append(user.centre())
            if is_fresh:
                self.inputs.append((user.step, controls, given.jump))
        return step

    def _yaw(self) -> float:
        x, _y, z = rotate(self.user.pose[1], (0.0, 0.0, -1.0))
        return float(math.floor(math.degrees(math.atan2(-x, -z)) * 10.0 + 0.5)) / 10.0

    def _step(self, centre: Pose, given: CharacterInput) -> CharacterStep:
        state, settings = self.user.character.copy(), self._settings
        state.pose = centre
        reach = bounds_of(settings.shape, centre, search_margin(state, given, settings))
        return move(state, given, settings, self._forecast.obstacles(reach, self.user.step + 1))

    def _touching(self, pose: Pose, step: CharacterStep) -> list[str]:
        forecast, now, shape = self._forecast, self.user.step + 1, self._settings.shape
        found: list[str] = []
        if not forecast.watched:
            return found
        for contact in step.contacts():
            name = contact.obstacle.collider_id
            if name is not None and name in forecast.watched and name not in found:
                found.append(name)
        for each in forecast.near(bounds_of(shape, pose, END_GAP)):
            if not each.blocks and each.is_there(now):
                within = END_GAP if each.id in self.user.touching else START_GAP
                other, there = each.obstacle.shape, each.pose_at(now)
                if distance(shape, pose, other, there, END_GAP, False, zero())[0] <= within:
                    found.append(each.id)
        return found

    def _enters_a_stop(self, touching: list[str]) -> bool:
        stops = self._move.stops
        return any(name in stops and name not in self.user.touching for name in touching)

    def _note(self, step: CharacterStep, touching: list[str]) -> None:
        user, goal = self.user, self.goal
        if touching or user.touching:
            self.touches += [(user.step, x, False) for x in user.touching if x not in touching]
            self.touches += [(user.step, x, True) for x in touching if x not in user.touching]
            user.touching = touching
        for contact in step.contacts():
            if contact.obstacle.mass > 0.0 or contact.obstacle.is_character:
                self.disturbed = contact.obstacle.owner_id or ""
        if len(step.walls) > 0 and is_zero(self.wall_normal) and not self.has_flown:
            wall = step.walls[0]
            self.wall = wall.obstacle.collider_id or ""
            self.wall_point, self.wall_normal = wall.point, wall.normal
            self.wall_step = self.user.step
        if goal is not None and goal.is_there(user.step):
            shape, other, there = self._settings.shape, goal.obstacle.shape, goal.pose_at(user.step)
            reach = min(self.closest, 1e3)
            gap, normal, point = distance(
                shape, user.character.pose, other, there, reach, False, zero()
            )
            if gap < reach:
                self.closest, self.closest_points = gap, (add_scaled(point, normal, gap), point)

    def _is_left_alone(self, until: int) -> bool:
        """Whether nothing that changes comes near, so that a wait need not be stepped."""
        user, forecast = self.user, self._forecast
        forecast.extend_to(until)
        box: Bounds = bounds_of(self._settings.shape, user.character.pose, 0.1)
        return not any(each.changes_after(user.step) for each in forecast.near(box))


def carrier_of(forecast: Forecast, user: UserState) -> Trajectory | None:
    """What the user rests on, if that will move."""
    support = user.character.support()
    for each in forecast.changing:
        is_support = each.obstacle.number == support and each.is_there(user.step)
        if is_support and each.changes_after(user.step) and not each.is_loose:
            return each
    return None


def at_home(carrier: Trajectory | None, point: Vec, step: int) -> Vec:
    """Where a point that rides on a carrier is, when that is at home."""
    if carrier is None:
        return point
    return to_world(carrier.home, to_local(carrier.pose_at(step), point))
