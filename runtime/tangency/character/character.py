"""What a character wants, and the state that it keeps from step to step."""

from math import cos, radians

import numpy as np

from tangency.geometry.transforms import Floats, lengths, normalised
from tangency.physics.character_access import LEVEL, CharacterContact
from tangency.scene.components import CharacterController

Pose = tuple[Floats, Floats]
_TURN_TO_UNSTICK = cos(radians(45))


class Character:
    def __init__(self, slot_id: str, controller: CharacterController, home: Pose) -> None:
        self.id = slot_id
        self.controller = controller
        self.home = home
        self.wish = np.zeros(3)
        self.wants_jump = False
        self.facing: Floats | None = None
        # A velocity and a spin for one step, from `move_to` or a Mover.
        self.scripted_velocity: tuple[Floats, Floats] | None = None
        self.anchor: str | None = None
        self.reset()

    def reset(self) -> None:
        # Its own velocity, and that of what it stands on.
        self.velocity = np.zeros(3)
        self.carried = np.zeros(3)
        self.ground: CharacterContact | None = None
        self.ground_pose: Pose | None = None
        self.on_ground = False
        self.on_wall = False
        self.downhill: Floats | None = None
        self.crusher: CharacterContact | None = None
        self.stuck_to: CharacterContact | None = None
        self.touched: set[int] = set()
        # Whether its flight is one that it did not choose, and so cannot brake.
        self.launched = False
        self.reeling_for = 0.0
        self._stuck_wish = np.zeros(3)

    def launch(self, velocity: Floats) -> None:
        self.velocity, self.carried, self.launched, self.stuck_to = (
            velocity.copy(),
            np.zeros(3),
            True,
            None,
        )
        if self.ground and velocity @ self.ground.normal > 1e-3 and velocity[1] > 0:
            self.ground, self.on_ground = None, False

    def stick(self, to: CharacterContact) -> None:
        self.velocity, self.stuck_to, self._stuck_wish = np.zeros(3), to, self.wish * LEVEL

    def wants_free(self) -> bool:
        """A jump, a fresh move or a sharp turn frees a character that is stuck."""
        wish = self.wish * LEVEL
        if lengths(wish) < 1e-6:
            self._stuck_wish = wish
            return self.wants_jump
        return self.wants_jump or bool(
            normalised(wish) @ normalised(self._stuck_wish) < _TURN_TO_UNSTICK
        )
