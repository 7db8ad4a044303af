"""How a character's wish changes its velocity, on the ground and in the air."""

import math
from typing import Final

from tangency.character.state import CharacterSettings, CharacterState
from tangency.kernel.vectors import (
    Vec,
    add_scaled,
    dot,
    is_zero,
    length,
    lerp,
    level,
    scale,
    sub,
    unit,
)

_AIR_CONTROL: Final = 6.0
"""In the air, full speed is gained or lost this many times a second."""
_ICE_CONTROL: Final = 0.5
_GRIP_RATE: Final = 10.0


def steer_on_ground(
    me: CharacterState, wish: Vec, friction: float, settings: CharacterSettings
) -> None:
    wanted, present = scale(level(wish), settings.speed), level(me.velocity)
    me.launched = friction < 1.0
    if me.reeling_for > 0.0:
        me.velocity = present
    elif friction >= 1.0:
        me.velocity = wanted
    else:
        gripped = lerp(wanted, present, math.pow(1.0 - friction, _GRIP_RATE * settings.dt))
        skated = 0.0 if is_zero(wanted) else _ICE_CONTROL * settings.speed * settings.dt
        me.velocity = toward(gripped, wanted, skated)


def steer_in_air(me: CharacterState, wish: Vec, settings: CharacterSettings) -> None:
    wanted, present = scale(level(wish), settings.speed), level(me.velocity)
    # On a slope too steep to stand on it can steer across, but neither climb nor brake.
    sliding = max(dot(me.downhill, present), 0.0)
    wanted = add_scaled(wanted, me.downhill, sliding - dot(me.downhill, wanted))
    if me.reeling_for > 0.0 or (me.launched and is_zero(wanted)):
        return
    way = unit(wanted)
    target = scale(way, max(length(wanted), dot(way, present) if me.launched else 0.0))
    x, _, z = toward(present, target, _AIR_CONTROL * settings.speed * settings.dt)
    me.velocity = x, me.velocity[1], z


def toward(value: Vec, target: Vec, most: float) -> Vec:
    gap = length(sub(target, value))
    return target if gap <= most else lerp(value, target, most / gap)
