"""All the characters of a world."""

import numpy as np

from tangency.character.character import Character
from tangency.character.step import CharacterStep
from tangency.events.bus import EventBus
from tangency.events.types import NamedEvent
from tangency.geometry.transforms import (
    Floats,
    as_vector,
    floats,
    from_rotation_vector,
    lengths,
    multiply,
    normalised,
)
from tangency.physics.character_access import LEVEL, UP, CharacterContact
from tangency.physics.system import PhysicsSystem
from tangency.scene.choices import Locomotion
from tangency.scene.components import CharacterController, User
from tangency.scene.slot import Slot


class CharacterSystem:
    """Owns each character's state, and moves it when the physics step asks."""

    def __init__(self, physics: PhysicsSystem, bus: EventBus) -> None:
        self.by_id: dict[str, Character] = {}
        self.step_count = 0
        self._physics, self._bus = physics, bus
        physics.drive_characters_with(self)

    def __contains__(self, slot_id: str) -> bool:
        return slot_id in self.by_id

    def follow(self, slot: Slot) -> None:
        """Catches up with a slot's components."""
        slots = self._physics.slots
        if controller := slot.enabled(CharacterController):
            home = floats(slots.position(slot.id)), floats(slots.rotation(slot.id))
            self.by_id.setdefault(slot.id, Character(slot.id, controller, home))
            self.by_id[slot.id].controller = controller
        elif (gone := self.by_id.pop(slot.id, None)) and gone.anchor is not None:
            self._physics.set_anchored(slot.id, False)

    def active(self) -> list[Character]:
        """In update order, then scene order."""
        slots = self._physics.slots
        found = [each for each in self.by_id.values() if slots.context(each.id).active]
        return sorted(found, key=lambda each: (each.controller.update_order, slots.rank(each.id)))

    def velocity(self, slot_id: str, *, with_carried: bool) -> Floats:
        character = self.by_id[slot_id]
        return character.velocity + character.carried if with_carried else character.velocity

    def launch(self, slot_id: str, velocity: Floats) -> None:
        self.by_id[slot_id].launch(velocity)

    def steer(self, slot_id: str, velocity: Floats, angular_velocity: Floats) -> None:
        self.by_id[slot_id].scripted_velocity = velocity, angular_velocity

    def teleported(self, slot_id: str) -> None:
        self.by_id[slot_id].reset()

    def step(self, dt: float) -> None:
        for character in self.active():
            if character.anchor is None:
                self._move(character, dt)
            character.wants_jump, character.scripted_velocity, character.facing = False, None, None

    def travel(self, character: Character, position: Floats, rotation: Floats) -> None:
        slots = self._physics.slots
        pose = slots.position(character.id), slots.rotation(character.id)
        if not (np.array_equal(position, pose[0]) and np.array_equal(rotation, pose[1])):
            slots.travel_now(character.id, position, normalised([rotation])[0])

    def _move(self, me: Character, dt: float) -> None:
        physics, scripted = self._physics, me.scripted_velocity
        user = physics.scene.slots[me.id].enabled(User)
        walking = user is None or user.locomotion is Locomotion.Walk
        turn = scripted[1] * dt if scripted else np.zeros(3)
        speed = (
            lengths(me.velocity) + lengths(me.carried) + (lengths(scripted[0]) if scripted else 0)
        )
        speed += (
            me.controller.speed
            + me.controller.jump_speed * me.wants_jump
            + lengths(floats(physics.scene.settings.physics.gravity)) * dt
        )
        around = physics.character_access.around(
            me.id, float(speed * dt), me.controller.step_height
        )
        if around is None:
            me.reset()
            wanted = me.wish * me.controller.speed * (LEVEL if walking else 1)
            me.velocity = scripted[0] if scripted else wanted
            shift = me.velocity * dt
        else:
            step = CharacterStep(
                physics.scene,
                me,
                around,
                physics.character_access.pushing(me.controller.push_force),
            )
            step.take(flying=not walking)
            shift, turn = step.mover.at - around.centre, turn + UP * step.turn
            physics.character_access.report(around, step.mover.met)
            if step.crusher and not me.crusher:
                self._send_crushed(me, step.crusher, *around.ids_of(step.crusher.row))
            me.crusher = step.crusher
        rotation = floats(physics.slots.rotation(me.id))
        if turn.any():
            rotation = multiply(from_rotation_vector(turn), rotation)
        position = physics.slots.position(me.id) + shift
        self.travel(me, position, rotation if me.facing is None else me.facing)

    def _send_crushed(
        self, me: Character, crusher: CharacterContact, other: str | None, owner: str | None
    ) -> None:
        shape = self._physics.slots.context(me.id).character_shape
        event = NamedEvent("Crushed", self.step_count, me.id, collider=shape, other=other)
        event.other_slot = owner
        event.point, event.normal = as_vector(crusher.point), as_vector(crusher.normal)
        self._bus.enqueue(event, me.id, None)
