"""The user's jumps from a point, flown by the real character mover. No widgets."""

import math
from enum import Enum
from typing import NamedTuple

from tangency.character.level import Level
from tangency.character.state import NOTHING, CharacterInput, CharacterState
from tangency.geometry.transforms import Vector
from tangency.kernel.shapes import half_bounds
from tangency.kernel.vectors import add, scale, sub, zero
from tangency.scene.components import CharacterController, User
from tangency.scene.scene import Scene

FLIGHT_SECONDS = 4.0
"""A flight is followed for this long at most."""
_DEEPEST = 12.0
"""Metres below the take-off. A fall is followed no further."""
_SETTLE_SECONDS = 0.5


class Jump(Enum):
    """Each has a name, and the shares of full speed before take-off and wished for in the air."""

    RUNNING = "Running", 1.0, 1.0
    STANDING = "Standing", 0.0, 1.0
    UP = "Straight up", 0.0, 0.0

    def __init__(self, label: str, run_up: float, steering: float) -> None:
        self.label, self.run_up, self.steering = label, run_up, steering


class Arc(NamedTuple):
    """Where the feet go. Unless it `lands`, it ends where the flight was given up."""

    points: list[Vector]
    lands: bool

    @property
    def top(self) -> Vector:
        return max(self.points, key=lambda point: point[1])

    @property
    def height(self) -> float:
        return self.top[1] - self.points[0][1]

    @property
    def end(self) -> Vector:
        """Where it lands, or else where it falls past the height of its take-off."""
        if self.lands:
            return self.points[-1]
        return next(each for each in reversed(self.points) if each[1] >= self.points[0][1])

    @property
    def length(self) -> float:
        return math.dist(self.points[0][::2], self.end[::2])

    @property
    def rise(self) -> float:
        return self.end[1] - self.points[0][1]


def user_of(scene: Scene) -> str | None:
    """The slot of the first active user."""
    users = (s for s in scene.slots.values() if s.enabled(User) and s.enabled(CharacterController))
    return next((each.id for each in users if scene.is_active(each.id)), None)


class Jumper:
    """Owns the Level that one user jumps in. Making one raises SceneError if it has no shape."""

    def __init__(self, scene: Scene, user: str) -> None:
        self._level = level = Level(scene, user)
        self._half = half_bounds(level.settings.shape, level.start.pose[1])
        self._kill_y = scene.settings.physics.kill_y

    def stand_at(self, point: Vector) -> CharacterState | None:
        """The user at rest on a surface, or None if it finds no footing there."""
        level, (width, height, _) = self._level, self._half
        # It is dropped from a little above, since on a slope it is wider than its feet.
        centre = add(point, (0.0, height + width / 2, 0.0))
        state = CharacterState((centre, level.start.pose[1]))
        for _ in range(math.ceil(_SETTLE_SECONDS / level.settings.dt)):
            before, state = state, level.move(state, CharacterInput(zero(), False)).state
            if state.on_ground and math.dist(before.pose[0], state.pose[0]) < 1e-4:
                break
        return state if state.on_ground else None

    def fly(self, standing: CharacterState, heading: Vector, jump: Jump) -> Arc:
        level, state = self._level, standing.copy()
        state.velocity = scale(heading, level.settings.speed * jump.run_up)
        points = [self._feet(state)]
        lowest = max(points[0][1] - _DEEPEST, self._kill_y)
        # The wish begins after take-off, or on the ground it would give full speed at once.
        given = CharacterInput(scale(heading, jump.run_up), True)
        for _ in range(math.ceil(FLIGHT_SECONDS / level.settings.dt)):
            state = level.move(state, given).state
            given = CharacterInput(scale(heading, jump.steering), False)
            points.append(self._feet(state))
            if state.on_ground or state.stuck_to != NOTHING:
                return Arc(points, True)
            if points[-1][1] < lowest:
                break
        return Arc(points, False)

    def _feet(self, state: CharacterState) -> Vector:
        return sub(state.pose[0], (0.0, self._half[1], 0.0))
