"""Steers a user through one move, as a player would."""

import math
from typing import Final, final

from tangency.character.state import CharacterSettings
from tangency.character.step import CharacterStep
from tangency.kernel.vectors import (
    Vec,
    add,
    is_zero,
    length,
    level,
    scale,
    sub,
    unit,
    zero,
)
from tangency.search.moves import CREEP, JUMP, LEAP, WAIT, WALK, Move, UserState

_AIR_BRAKING: Final = 4.0
_ICE_BRAKING: Final = 0.35
"""In full speeds a second: rather less than the character can do."""
_SLOW: Final = 0.1
"""A share of full speed, below which the user counts as stopped."""
_SLIP: Final = 0.3
"""Seconds in the air. A creep that lands sooner has only slipped down the rim of its hole."""
_SLIDE_FOR: Final = 0.8
"""Metres. Far enough along a wall to be through the mouth of a narrow gap."""
_LONGEST_RUN: Final = 0.75
"""Seconds of a run-up, or of a slide along a wall."""


@final
class Pilot:
    def __init__(self, move: Move, user: UserState, settings: CharacterSettings) -> None:
        self.is_running_up = move.kind == LEAP and user.character.on_ground
        self.must_jump = move.kind in (JUMP, LEAP) and user.is_resting() and not self.is_running_up
        self._move = move
        self._settings = settings
        self._steps = self._steps_in_air = self._steps_slid = self._steps_stopped = 0
        self._heading = zero()
        """Once it slides along a wall."""
        self._slid = 0.0
        self._stop_at: Vec | None = None
        """Where it would like to stop, once it has landed on ice."""

    def wish(self, user: UserState) -> Vec:
        move, me, settings = self._move, user.character, self._settings
        if move.kind == WAIT:
            return zero()
        is_aloft = not me.on_ground or self.must_jump
        if is_aloft and self._steps_in_air < move.steps:
            return move.detour
        if not (is_aloft or is_zero(self._heading)):
            return self._heading
        aim, stop_at = move.aim_at(user.step), self._stop_at
        drift = sub(scale(sub(move.aim_at(user.step + 1), aim), 1.0 / settings.dt), me.carried)
        offset = level(sub(aim if stop_at is None else stop_at, user.centre()))
        if is_aloft or me.launched or move.kind == CREEP:
            is_gentle = move.kind == CREEP or not is_aloft
            braking = (_ICE_BRAKING if is_gentle else _AIR_BRAKING) * settings.speed
            speed = math.sqrt(2.0 * braking * length(offset))
        else:
            speed = length(offset) / settings.dt
        speed = min(speed, length(offset) / settings.dt, settings.speed)
        wish = scale(add(scale(unit(offset), speed), level(drift)), 1.0 / max(settings.speed, 1e-9))
        return wish if length(wish) <= 1.0 else unit(wish)

    def is_done(self, user: UserState, step: CharacterStep) -> bool:
        """Takes note of a step that has been made."""
        me, settings = user.character, self._settings
        self._steps += 1
        self.must_jump = False
        if not user.is_resting():
            self._steps_in_air += 1
            return False
        if self._move.kind == WAIT:
            return self._steps >= self._move.steps
        speed = length(level(me.velocity))
        is_on_ice = me.launched and not user.is_stuck()
        if self._move.kind == CREEP and self._steps_in_air * settings.dt < _SLIP:
            self._steps_in_air = 0
        if self._steps_in_air > 0 or user.is_stuck():
            if is_on_ice and self._stop_at is None:
                self._stop_at, self._heading = user.centre(), zero()
            return not is_on_ice or speed < _SLOW * settings.speed
        is_blocked = len(step.walls) > 0 and speed < _SLOW * settings.speed
        self._steps_stopped = self._steps_stopped + 1 if is_blocked else 0
        left = length(level(sub(self._move.aim_at(user.step), user.centre())))
        if self.is_running_up:
            is_long = self._steps * settings.dt > _LONGEST_RUN
            if is_blocked or is_long or left < settings.speed * settings.dt:
                self.jump()
            return False
        if self._steps_stopped > 1 or self._move.kind in (JUMP, LEAP):
            return True
        if is_on_ice:
            return left < 0.1 and speed < _SLOW * settings.speed
        if self._move.kind == CREEP:
            return left < 0.003 and speed < _SLOW * settings.speed
        return self._has_walked(user, step, left)

    def jump(self) -> None:
        self.is_running_up, self.must_jump = False, True

    def _has_walked(self, user: UserState, step: CharacterStep, left: float) -> bool:
        settings = self._settings
        if self._move.kind == WALK and len(step.walls) > 0 and is_zero(self._heading):
            self._heading = unit(user.wish)
        if is_zero(self._heading):
            return left < settings.speed * settings.dt
        self._steps_slid += 1
        self._slid += length(level(user.character.velocity)) * settings.dt
        return self._slid >= _SLIDE_FOR or self._steps_slid * settings.dt > _LONGEST_RUN
