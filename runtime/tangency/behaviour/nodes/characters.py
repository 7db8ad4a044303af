"""Characters, the user and haptics. `slot` is the slot that has the CharacterController."""

from typing import NamedTuple

from tangency.behaviour.declaration import action, value
from tangency.behaviour.instance import Instance, required_slot
from tangency.behaviour.kinds import SlotId
from tangency.behaviour.nodes.slots import slot_property
from tangency.behaviour.nodes.vectors import add_vectors
from tangency.geometry.transforms import Vector
from tangency.scene.choices import LaunchResponse, Locomotion, Sensation


class CharacterOutputs(NamedTuple):
    on_ground: bool
    on_wall: bool
    velocity: Vector


class CarriedOutputs(NamedTuple):
    is_carrying: bool
    body: SlotId


class HapticOutputs(NamedTuple):
    force: float
    temperature: float
    pain: float
    vibration: float


@action("Characters")
def move_character(it: Instance, slot: SlotId, direction: Vector) -> None:
    """Sets the way that a character walks, until it is set again. Length 1 is full speed."""
    it.world.character(required_slot(slot)).move(direction)


@action("Characters")
def jump(it: Instance, slot: SlotId) -> None:
    """Makes a character jump, if it can."""
    it.world.character(required_slot(slot)).jump()


@action("Characters", changes=slot_property("position"))
def teleport(it: Instance, slot: SlotId, destination: SlotId, offset: Vector) -> None:
    """Puts a slot where another is, such as a checkpoint. A character's velocity becomes zero."""
    it.slot(slot).position = add_vectors(it.slot(destination).position, offset)


@value("Characters")
def character_state(it: Instance, slot: SlotId) -> CharacterOutputs:
    """Whether a character is on the ground or against a wall, and its velocity."""
    character = it.world.character(required_slot(slot))
    return CharacterOutputs(character.on_ground, character.on_wall, character.velocity)


@action("Characters")
def set_launch_response(
    it: Instance, slot: SlotId, surface: SlotId, response: LaunchResponse = LaunchResponse.Bounce
) -> None:
    """Says what hitting one slot does to one character, whatever that slot's Surface says."""
    it.world.character(required_slot(slot)).set_launch_response(required_slot(surface), response)


@action("Characters")
def clear_launch_response(it: Instance, slot: SlotId, surface: SlotId) -> None:
    """Takes back a Set Launch Response."""
    it.world.character(required_slot(slot)).clear_launch_response(required_slot(surface))


@action("Characters")
def set_slope_response(
    it: Instance, slot: SlotId, surface: SlotId, max_slope: float = 45, friction: float = 1
) -> None:
    """Says how one slot feels under one character. A friction of 0 is ice."""
    character = it.world.character(required_slot(slot))
    character.set_slope_response(required_slot(surface), max_slope=max_slope, friction=friction)


@action("Characters")
def clear_slope_response(it: Instance, slot: SlotId, surface: SlotId) -> None:
    """Takes back a Set Slope Response."""
    it.world.character(required_slot(slot)).clear_slope_response(required_slot(surface))


@action("Characters")
def set_locomotion(it: Instance, slot: SlotId, locomotion: Locomotion) -> None:
    """Makes a user walk, fly or pass through everything."""
    it.world.character(required_slot(slot)).locomotion = Locomotion(locomotion)


@action("Characters")
def anchor_user(it: Instance, slot: SlotId, anchor: SlotId) -> None:
    """Seats a user in a slot that has an Anchor."""
    it.world.character(required_slot(slot)).anchor(required_slot(anchor))


@action("Characters")
def release_user(it: Instance, slot: SlotId) -> None:
    """Lets a user out of an anchor."""
    it.world.character(required_slot(slot)).release()


@value("Characters")
def carried_body(it: Instance, slot: SlotId) -> CarriedOutputs:
    """Whether a user is carrying a body, and which."""
    body = it.world.character(required_slot(slot)).carrying
    return CarriedOutputs(body is not None, body)


@action("Characters")
def drop_carried(it: Instance, slot: SlotId) -> None:
    """Makes a user let go of what it carries, if anything."""
    it.world.character(required_slot(slot)).drop()


@value("Characters")
def read_haptics(it: Instance, slot: SlotId) -> HapticOutputs:
    """What a slot's HapticPointSampler feels, each from 0 to 1."""
    strengths = it.world.haptics(required_slot(slot))
    return HapticOutputs(*(strengths[sensation] for sensation in Sensation))
