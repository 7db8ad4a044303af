"""The frame that a character moves in: that of what it stands on, or of what it left."""

from typing import Final

from tangency.character.response import PROP_GRIP, response_of
from tangency.character.state import CharacterState
from tangency.character.steering import toward
from tangency.kernel.vectors import (
    FAR,
    Vec,
    add,
    is_zero,
    length,
    level,
    scale,
    sub,
    turn_between,
    zero,
)
from tangency.physics.obstacle import Obstacle

_ROCKING_SPEED: Final = 0.1
"""Metres a second. A prop whose rim rolls or rocks faster than this slips under the feet."""


def carried_by(support: Obstacle, feet: Vec, before: Vec, dt: float) -> Vec:
    """The frame's velocity on a support. A prop can change it only gently, or not at all."""
    own, grip = scale(support.displacement_of(feet), 1.0 / dt), response_of(support).grip
    if grip == FAR:
        return own
    tilt = length(level(turn_between(support.start[1], support.pose[1])))
    if tilt * support.radius > _ROCKING_SPEED * dt:
        grip = 0.0
    kept = toward(level(before), level(own), grip * dt)
    return kept[0], min(own[1], before[1] + PROP_GRIP * dt), kept[2]


def frame_on_meeting(me: CharacterState, obstacle: Obstacle, point: Vec, dt: float) -> Vec:
    """The velocity of the frame that a character takes on, if it lands on or bounces off this."""
    own = scale(obstacle.displacement_of(point), 1.0 / dt)
    if response_of(obstacle).grip == FAR:
        return own
    return me.carried[0], min(own[1], max(me.carried[1], 0.0)), me.carried[2]


def change_frame(me: CharacterState, carried: Vec) -> None:
    """It keeps its velocity in the world."""
    me.velocity, me.carried = add(me.velocity, sub(me.carried, carried)), carried


def leave_frame(me: CharacterState) -> None:
    me.launched = me.launched or not is_zero(level(me.carried))
    change_frame(me, zero())
