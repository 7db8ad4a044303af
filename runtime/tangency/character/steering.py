"""How a character's wish changes its velocity, on the ground and in the air."""

from tangency.character.character import Character
from tangency.geometry.transforms import Floats, lengths, normalised
from tangency.physics.character_access import LEVEL, UP

_AIR_CONTROL = 6.0
"""In the air, full speed is gained or lost this many times a second."""
_ICE_CONTROL = 0.5
_GRIP_RATE = 10.0


def steer_on_ground(me: Character, friction: float, dt: float) -> None:
    wanted, level = me.wish * LEVEL * me.controller.speed, me.velocity * LEVEL
    me.launched = friction < 1
    if me.reeling_for > 0:
        me.velocity = level
        return
    gripped = level + (wanted - level) * (1 - (1 - friction) ** (_GRIP_RATE * dt))
    skated = _ICE_CONTROL * me.controller.speed * dt if wanted.any() else 0.0
    me.velocity = _toward(gripped, wanted, skated)


def steer_in_air(me: Character, dt: float) -> None:
    wanted, level = me.wish * LEVEL * me.controller.speed, me.velocity * LEVEL
    if me.downhill is not None:
        # On a slope too steep to stand on it can steer across, but neither climb nor brake.
        sliding = max(float(me.downhill @ level), 0)
        wanted = wanted + me.downhill * (sliding - me.downhill @ wanted)
    if me.reeling_for > 0 or (me.launched and not wanted.any()):
        return
    way = normalised(wanted)
    target = way * max(lengths(wanted), way @ level if me.launched else 0)
    steered = _toward(level, target, _AIR_CONTROL * me.controller.speed * dt)
    me.velocity = steered + UP * me.velocity[1]


def _toward(value: Floats, target: Floats, most: float) -> Floats:
    gap = float(lengths(target - value))
    return target if gap <= most else value + (target - value) * most / gap
