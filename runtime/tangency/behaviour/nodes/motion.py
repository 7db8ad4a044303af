"""Poses, travel and forces. Positions and rotations are in world space."""

from collections.abc import Callable, Iterator
from math import atan2, degrees, radians
from typing import Literal, NamedTuple

from tangency.behaviour.declaration import Wait, action, flow, value
from tangency.behaviour.instance import Instance
from tangency.behaviour.kinds import Rotation, SlotId
from tangency.behaviour.nodes.slots import slot_property
from tangency.behaviour.nodes.vectors import (
    UP,
    mix_rotations,
    mix_vectors,
)
from tangency.geometry.transforms import Vector
from tangency.kernel.vectors import length, level, scale, sub, turn_between, turned
from tangency.player.view import looking, yaw_along
from tangency.scene.fields import NO_ROTATION, ZERO

Easing = Literal["Smooth", "Linear", "In", "Out"]
TweenExit = Literal["next", "done"]
_EASINGS: dict[str, Callable[[float], float]] = {
    "Smooth": lambda t: t * t * (3 - 2 * t),
    "Linear": lambda t: t,
    "In": lambda t: t * t,
    "Out": lambda t: t * (2 - t),
}


class Pose(NamedTuple):
    position: Vector
    rotation: Rotation
    scale: Vector


class Velocities(NamedTuple):
    velocity: Vector
    angular_velocity: Vector


@value("Motion")
def get_pose(it: Instance, slot: SlotId) -> Pose:
    """A slot's position and rotation in the world, and its own scale."""
    found = it.slot(slot)
    return Pose(found.position, found.rotation, found.scale)


@value("Motion")
def get_velocity(it: Instance, slot: SlotId) -> Velocities:
    """How fast a slot moves, in m/s, and spins, in rad/s."""
    found = it.slot(slot)
    return Velocities(found.velocity, found.angular_velocity)


@action("Motion", changes=slot_property("position"))
def set_position(it: Instance, slot: SlotId, position: Vector) -> None:
    """Teleports a slot. Nothing on the way is touched, and a body keeps its velocity."""
    it.slot(slot).position = position


@action("Motion", changes=slot_property("rotation"))
def set_rotation(it: Instance, slot: SlotId, rotation: Rotation) -> None:
    """Turns a slot at once, as a teleport does."""
    it.slot(slot).rotation = rotation


@action("Motion")
def move(it: Instance, slot: SlotId, position: Vector, relative: bool = True) -> None:
    """Travels by an offset, or to a position, during the next step: it pushes and carries."""
    target = it.slot(slot)
    (target.move_by if relative else target.move_to)(position)


@action("Motion")
def turn(it: Instance, slot: SlotId, rotation: Rotation, relative: bool = True) -> None:
    """Turns by a rotation, or to one, during the next step: it pushes and carries."""
    target = it.slot(slot)
    (target.move_by if relative else target.move_to)(rotation=rotation)


@action("Motion")
def look_at(
    it: Instance, slot: SlotId, position: Vector, upright: bool = True, speed: float = 0
) -> None:
    """Turns a slot's front, which is -Z, toward a position during the next step.

    With `upright` it turns only about the vertical. It turns by at most `speed` degrees a second,
    so run it each step, or all the way if that is 0.
    """
    target = it.slot(slot)
    way = sub(position, target.position)
    if length(level(way) if upright else way) < 1e-9:
        return
    pitch = 0.0 if upright else degrees(atan2(way[1], length(level(way))))
    rest = turn_between(target.rotation, looking(yaw_along(way), pitch))
    most = radians(speed) * it.world.dt
    share = most / length(rest) if 0 < most < length(rest) else 1.0
    target.move_to(rotation=turned(target.rotation, scale(rest, share)))


@flow("Motion")
def tween(
    it: Instance,
    slot: SlotId,
    position: Vector,
    relative: bool = False,
    seconds: float = 1,
    easing: Easing = "Smooth",
) -> Iterator[TweenExit | Wait]:
    """Travels to a position, or by an offset, over some seconds.

    `next` is taken at once and `done` on arrival. A later Tween of the same slot takes over, and
    the earlier one is then never done.
    """
    target = it.slot(slot)
    start = target.position

    def advance(before: float, share: float) -> None:
        if relative:
            target.move_by(mix_vectors(ZERO, position, share - before))
        else:
            target.move_to(mix_vectors(start, position, share))

    yield from _tween(it, (target.id, "position"), seconds, easing, advance)


@flow("Motion")
def tween_rotation(
    it: Instance,
    slot: SlotId,
    rotation: Rotation,
    relative: bool = False,
    seconds: float = 1,
    easing: Easing = "Smooth",
) -> Iterator[TweenExit | Wait]:
    """Turns to a rotation, or by one, over some seconds and the short way round. See Tween."""
    target = it.slot(slot)
    start = target.rotation

    def advance(before: float, share: float) -> None:
        if relative:
            target.move_by(rotation=mix_rotations(NO_ROTATION, rotation, share - before))
        else:
            target.move_to(rotation=mix_rotations(start, rotation, share))

    yield from _tween(it, (target.id, "rotation"), seconds, easing, advance)


def _tween(
    it: Instance,
    key: tuple[str, str],
    seconds: float,
    easing: Easing,
    advance: Callable[[float, float], None],
) -> Iterator[TweenExit | Wait]:
    """`advance` is given the eased progress, from 0 to 1, before and after each step."""
    tweens, steps = it.context.tweens, max(it.context.steps_in(seconds), 1)
    token = tweens[key] = object()
    try:
        yield "next"
        for step in range(1, steps + 1):
            if tweens.get(key) is not token or not it.world.has_slot(key[0]):
                return
            advance(_EASINGS[easing]((step - 1) / steps), _EASINGS[easing](step / steps))
            yield Wait(1)
        if tweens.get(key) is token:
            yield "done"
    finally:
        if tweens.get(key) is token:
            del tweens[key]


@action("Motion", changes=slot_property("velocity"))
def set_velocity(it: Instance, slot: SlotId, velocity: Vector) -> None:
    """Sets the velocity of a body or a character, in m/s."""
    it.slot(slot).velocity = velocity


@action("Motion", changes=slot_property("angular_velocity"))
def set_angular_velocity(it: Instance, slot: SlotId, angular_velocity: Vector) -> None:
    """Sets a body's spin about the world's axes, in rad/s."""
    it.slot(slot).angular_velocity = angular_velocity


@action("Motion", changes=slot_property("velocity"))
def apply_impulse(it: Instance, slot: SlotId, impulse: Vector = UP) -> None:
    """Kicks a dynamic body at its centre of mass, in N s."""
    it.slot(slot).apply_impulse(impulse)


@action("Motion", changes=slot_property("velocity"))
def apply_impulse_at(it: Instance, slot: SlotId, impulse: Vector, point: Vector) -> None:
    """Kicks a dynamic body at a point in the world, which also spins it."""
    it.slot(slot).apply_impulse(impulse, point)


@action("Motion")
def apply_force(it: Instance, slot: SlotId, force: Vector = UP) -> None:
    """Pushes a dynamic body during the next step, in newtons. Run it each step to keep pushing."""
    it.slot(slot).apply_force(force)


@action("Motion")
def apply_torque(it: Instance, slot: SlotId, torque: Vector = UP) -> None:
    """Twists a dynamic body during the next step, in N m."""
    it.slot(slot).apply_torque(torque)
