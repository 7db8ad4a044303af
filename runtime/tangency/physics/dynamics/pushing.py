"""What a character does to the dynamic bodies that it walks into."""

from collections.abc import Callable

import numpy as np

from tangency.geometry.transforms import Floats, cross, floats, lengths, normalised
from tangency.physics.dynamics.character_queries import LEVEL, UP, CharacterContact
from tangency.physics.dynamics.step import Dynamics
from tangency.physics.state.columns import NONE, rows_of
from tangency.physics.state.physics_scene import PhysicsScene

_OVERHEAD = -0.5
_HALF_SPAN = 0.25


class Pushing:
    def __init__(self, stage: PhysicsScene, dynamics: Dynamics, push_force: float) -> None:
        self._stage = stage
        self._dynamics = dynamics
        self._force = push_force

    def is_too_heavy(self, contact: CharacterContact) -> bool:
        """Whether the character should climb this, since it could not push it."""
        body = self._stage.colliders.body[contact.row]
        if body == NONE:
            return True
        weight = self._stage.bodies.record[body].mass * lengths(self._dynamics.solver.gravity)
        return bool(weight > 2 * self._force)

    def push(
        self, walls: list[CharacterContact], wanted: Callable[[Floats], float]
    ) -> dict[int, float]:
        """Brings each body up to the character's speed, as far as its force allows.

        Returns, by collider, the speed at which each now gives way.
        """
        pushed = {int(self._stage.colliders.body[contact.row]): contact for contact in walls}
        pushed.pop(NONE, None)
        impulse = self._force * self._dynamics.solver.dt / max(len(pushed), 1)
        return {
            contact.row: self._push(body, contact, impulse, wanted)
            for body, contact in pushed.items()
        }

    def _push(
        self,
        body: int,
        contact: CharacterContact,
        most_impulse: float,
        speed_along: Callable[[Floats], float],
    ) -> float:
        bodies = self._stage.bodies
        way = -normalised(contact.normal * (1 if contact.normal[1] < _OVERHEAD else LEVEL))
        # A push tips nothing over. It is two hands wide, so a crate goes straight and a door turns.
        lever = cross(contact.point - bodies.pose(rows_of([body]))[0][0], way) * UP
        twist = np.copysign(np.maximum(np.abs(lever) - _HALF_SPAN, 0), lever)
        motion, change = self._dynamics.velocity(body), floats(bodies.response(body, way, twist))
        present, gain = (float(way @ each[0] + lever @ each[1]) for each in (motion, change))
        wanted = speed_along(way)
        if wanted <= present or gain < 1e-9:
            return present
        impulse = min((wanted - present) / gain, most_impulse)
        self._dynamics.set_velocity(body, motion + change * impulse)
        return present + gain * impulse
