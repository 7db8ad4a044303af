"""All the characters of a world."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from tangency.character.character import Character
from tangency.character.state import NOTHING
from tangency.character.surroundings import CharacterContact
from tangency.events.bus import EventBus
from tangency.events.types import NamedEvent
from tangency.kernel.vectors import Vec, scale
from tangency.physics.character_access import CharacterAccess
from tangency.physics.system import PhysicsSystem
from tangency.scene.components import CharacterController
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot


@final
class CharacterSystem:
    """Owns each character, and moves it when the physics step asks."""

    def __init__(self, physics: PhysicsSystem, bus: EventBus) -> None:
        self.by_id: dict[str, Character] = {}
        self.step_count = 0
        self._physics = physics
        self._access: CharacterAccess = physics.character_access
        self._scene: Scene = physics.scene
        self._bus = bus
        self._active: list[Character] = []
        self._read_at = -1
        physics.drive_characters_with(self)

    def __contains__(self, slot_id: str) -> bool:
        return slot_id in self.by_id

    def follow(self, slot: Slot) -> None:
        """Catches up with a slot's components."""
        controller = slot.enabled(CharacterController)
        if controller is not None:
            if slot.id not in self.by_id:
                self.by_id[slot.id] = Character(slot.id, controller, self._access.body_of(slot.id))
            self.by_id[slot.id].controller, self._read_at = controller, -1
        elif slot.id in self.by_id and self.by_id.pop(slot.id).anchor is not None:
            self._physics.set_anchored(slot.id, False)

    def active(self) -> list[Character]:
        """In update order, then scene order."""
        if self._read_at != self._physics.edit_count:
            self._read_at, slots = self._physics.edit_count, self._physics.slots
            found = [each for each in self.by_id.values() if slots.context(each.id).active]
            self._active = sorted(found, key=self._order)
            for character in found:
                character.read_scene(self._scene)
        return self._active

    def velocity(self, slot_id: str) -> Vec:
        return self.by_id[slot_id].velocity()

    def launch(self, slot_id: str, velocity: Vec) -> None:
        self.by_id[slot_id].launch(velocity)

    def apply_impulse(self, slot_id: str, impulse: Vec) -> None:
        character = self.by_id[slot_id]
        character.speed_up(scale(impulse, 1.0 / character.controller.mass))

    def steer(self, slot_id: str, velocity: Vec, angular_velocity: Vec) -> None:
        character = self.by_id[slot_id]
        character.given.scripted, character.given.scripted_velocity = True, velocity
        character.scripted_spin = angular_velocity

    def teleported(self, slot_id: str) -> None:
        self.by_id[slot_id].reset()
        self.by_id[slot_id].teleports += 1

    def before_solve(self, dt: float) -> None:
        riders = _riders(self.active())
        for character in self.active():
            if character.anchor is None and character.body.is_blocked_by_things():
                burden = _burden(character, riders) if riders else 0.0
                character.before_solve(self._scene, burden, dt)

    def step(self, dt: float) -> None:
        """One that stands on another moves after it, and is no obstacle to it."""
        free = [each for each in self.active() if each.anchor is None]
        riders = _riders(free)
        in_order = _supports_first(free, riders) if riders else free
        for character in in_order:
            if character.body.is_blocked_by_things():
                character.expect_carry(dt)
        for character in in_order:
            own = vec[i64]()
            if character in riders:
                own = vec[i64]([each.body.number() for each in riders[character]])
            crusher = character.step(self._scene, own, dt)
            if crusher is not None:
                self._send_crushed(character, crusher)
        for character in self._active:
            character.forget_orders()

    def _order(self, character: Character) -> tuple[int, int]:
        return character.controller.update_order, self._physics.slots.rank(character.id)

    def _send_crushed(self, me: Character, crusher: CharacterContact) -> None:
        shape, other = self._physics.slots.context(me.id).character_shape, crusher.obstacle
        event = NamedEvent(
            "Crushed", self.step_count, me.id, collider=shape, other=other.collider_id
        )
        event.other_slot, event.point, event.normal = other.owner_id, crusher.point, crusher.normal
        self._bus.enqueue(event, me.id, None)


def _riders(characters: list[Character]) -> dict[Character, list[Character]]:
    riders: dict[Character, list[Character]] = {}
    if any(each.stands_on_a_character() for each in characters):
        by_number = {each.body.number(): each for each in characters}
        for character in characters:
            support = by_number.get(character.state.ground)
            if support is not None and character.state.ground != NOTHING:
                riders.setdefault(support, []).append(character)
    return riders


def _burden(character: Character, riders: dict[Character, list[Character]]) -> float:
    """The mass of all who stand on it, however high they are stacked."""
    stack = [character]
    for below in stack:
        stack += [each for each in riders.get(below, []) if each is not character]
    return sum([each.controller.mass for each in stack[1:]], 0.0)


def _supports_first(
    characters: list[Character], riders: dict[Character, list[Character]]
) -> list[Character]:
    carried = {rider for each in riders.values() for rider in each}
    in_order = [each for each in characters if each not in carried]
    for character in in_order:
        in_order += riders.get(character, [])
    return in_order + [each for each in characters if each not in in_order]
