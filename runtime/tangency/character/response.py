"""How an obstacle treats a character."""

from typing import Final, cast, final

from tangency.kernel.vectors import FAR
from tangency.physics.obstacle import Obstacle

PROP_GRIP: Final = 15.0
"""Metres a second squared: more than friction gives a prop, and less than a kick does."""


@final
class SurfaceResponse:
    def __init__(self, least_up: float, friction: float) -> None:
        self.least_up = least_up
        """The smallest upward part of a normal that can be stood on."""
        self.friction = friction
        self.sticks = False
        self.bounces = False
        self.launch_speed = 0.0
        self.grip = FAR
        """The greatest acceleration, in m/s², with which it takes a character along."""
        self.is_pushed = False
        """Whether the character pushes it aside, and climbs it only if it does not give way."""
        self.yield_speed = 0.0
        """The speed that one step of pushing gives it."""
        self.pushes = True
        """Whether it pushes the character aside."""


def response_of(obstacle: Obstacle) -> SurfaceResponse:
    return cast(SurfaceResponse, obstacle.response)
