"""What holds the user up, so that it cannot lift itself with what it carries."""

from collections.abc import Callable, Iterable

from tangency.character.character import Character
from tangency.kernel.vectors import length
from tangency.physics.system import PhysicsSystem
from tangency.scene.components import Joint

_TOUCHING = 0.02
"""Metres."""
_UNDERFOOT, _BENEATH = 0.7, 0.2
"""The least upward part of a contact's normal, for it to hold up the user or a body."""
_STEADY_SECONDS = 0.1


class Footing:
    def __init__(self, physics: PhysicsSystem) -> None:
        self._physics = physics
        self._joined: dict[str, list[str | None]] = {}
        self._read_at = -1
        self._rise = self._steady_for = 0.0

    def is_jointed(self, body: str) -> bool:
        return body in self._joints()

    def supports(self, user: Character) -> set[str]:
        """The bodies and characters that bear it, through any stack or chain of joints."""
        return self._reached(user, _BENEATH)

    def island(self, user: Character, held: str) -> set[str]:
        """The user, its supports, and all that touches those, short of the held body."""
        return self._reached(user, -2.0, held) | {user.id}

    def forget_steadiness(self) -> None:
        self._steady_for = 0.0

    def is_firm(self, user: Character, dt: float) -> bool:
        """Whether it stands on something that is not falling with it. Call it once a step."""
        if user.given.flying or user.anchor is not None:
            return True
        rise, before = user.velocity()[1], self._rise
        gravity = length(self._physics.scene.settings.physics.gravity)
        is_standing = user.state.on_ground
        is_steady = is_standing and abs(rise - before) <= gravity * dt / 2
        self._rise, self._steady_for = rise, self._steady_for + dt if is_steady else 0.0
        return is_standing and (self._steady_for >= _STEADY_SECONDS or not self.supports(user))

    def _reached(self, user: Character, least_rise: float, stop: str | None = None) -> set[str]:
        physics, support = self._physics, user.state.support()

        def next_to(slot: str) -> list[str | None]:
            near = physics.bodies.neighbours(slot, _TOUCHING)
            touched = [each.owner for each in near if each.normal[1] > least_rise]
            return [*touched, *self._joints().get(slot, ())]

        first = [user.anchor] + [
            each.owner
            for each in physics.bodies.neighbours(user.id, _TOUCHING)
            if each.number == support or each.normal[1] > _UNDERFOOT
        ]
        return self._spread(first, next_to, {user.id, stop})

    def _spread(
        self,
        first: Iterable[str | None],
        next_to: Callable[[str], list[str | None]],
        left_out: set[str | None],
    ) -> set[str]:
        found: set[str] = set()
        waiting = list(first)
        for slot in waiting:
            mover = self._free_owner(slot)
            if mover is not None and mover not in found and mover not in left_out:
                found.add(mover)
                waiting += next_to(mover)
        return found

    def _free_owner(self, slot_id: str | None) -> str | None:
        """The dynamic body or the character that a slot moves with."""
        physics = self._physics
        characters = physics.slots.characters
        for slot in physics.scene.lineage(slot_id if slot_id in physics.scene.slots else None):
            if physics.bodies.is_dynamic(slot.id) or (characters and slot.id in characters):
                return slot.id
        return None

    def _joints(self) -> dict[str, list[str | None]]:
        """For each jointed slot, the owners at its joints' other ends. None is the world."""
        physics = self._physics
        if self._read_at != physics.edit_count:
            self._read_at, self._joined = physics.edit_count, {}
            for slot in physics.scene.slots.values():
                for joint in slot.components:
                    if type(joint) is Joint and joint.enabled:
                        other = self._free_owner(joint.other)
                        self._joined.setdefault(slot.id, []).append(other)
                        if other is not None:
                            self._joined.setdefault(other, []).append(slot.id)
        return self._joined
