"""Holding a user at a slot's pose, as a seat does."""

from tangency.character.character import Character
from tangency.character.system import CharacterSystem
from tangency.kernel.vectors import Quat, scale, sub, to_world, unit_quat, zero
from tangency.physics.system import PhysicsSystem
from tangency.scene.components import Anchor


class Anchors:
    def __init__(self, physics: PhysicsSystem, characters: CharacterSystem) -> None:
        self._physics, self._characters = physics, characters

    def set(self, character: Character, anchor: str | None) -> None:
        """None releases it, upright and at the exit of its anchor."""
        slots = self._physics.slots
        if slot := self._physics.scene.slots.get(anchor or character.anchor or ""):
            component = slot.enabled(Anchor)
            offset = component.exit_offset if component and anchor is None else zero()
            turn = slots.rotation(slot.id)
            place = to_world((slots.position(slot.id), turn), offset)
            slots.teleport(character.id, place, turn if anchor else _upright(turn))
        character.reset()
        character.anchor = anchor
        self._physics.set_anchored(character.id, anchor is not None)

    def release_the_lost(self) -> None:
        """Releases those whose anchors were disabled or destroyed."""
        for character in self._characters.active():
            if character.anchor is not None and not self._holds(character.anchor):
                self.set(character, None)

    def follow(self, dt: float) -> None:
        slots = self._physics.slots
        for character in self._characters.by_id.values():
            if character.anchor is not None and character.anchor in self._physics.scene.slots:
                place = slots.position(character.anchor)
                character.state.carried = scale(sub(place, slots.position(character.id)), 1 / dt)
                slots.travel_now(character.id, place, slots.rotation(character.anchor))

    def _holds(self, anchor: str) -> bool:
        slot = self._physics.scene.slots.get(anchor)
        if slot is None or not self._physics.slots.context(anchor).active:
            return False
        return slot.index_of(Anchor) is None or slot.enabled(Anchor) is not None


def _upright(rotation: Quat) -> Quat:
    """The part of a rotation that is about the vertical."""
    return unit_quat((0.0, rotation[1], 0.0, rotation[3]))
