"""Copies of slots, with new ids and with the references among them remapped."""

from collections.abc import Sequence

from msgspec.structs import replace

from tangency.scene.fields import Role
from tangency.scene.references import EntryRoles, Names, renamed
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot


def fresh_ids(scene: Scene, slots: Sequence[Slot], suffix: str = "") -> dict[Role, dict[str, str]]:
    """For each slot and collider id in `slots`, one that is free in `scene`."""
    taken: set[str] = set()
    fresh: dict[str, str] = {}
    counts: dict[str, int] = {}

    def reserve(old: str, wanted: str) -> None:
        if old not in fresh:
            # Each stem counts on from where it left off, so that many copies stay quick.
            name, count = wanted, counts.get(wanted, 1)
            while name in taken or name in scene.slots or name in scene.collider_slots:
                count += 1
                name = f"{wanted}{count}"
            fresh[old], counts[wanted] = name, count
            taken.add(name)

    for slot in slots:
        in_use = not suffix and slot.id in scene.slots
        reserve(slot.id, (slot.id.rstrip("0123456789") or slot.id) if in_use else slot.id + suffix)
        for collider in filter(lambda each: each.id, slot.colliders):
            own = collider.id.removeprefix(f"{slot.id}.")
            named_after_slot = own != collider.id
            reserve(collider.id, f"{fresh[slot.id]}.{own}" if named_after_slot else own + suffix)
    colliders = (each.id for slot in slots for each in slot.colliders if each.id)
    return {
        Role.SLOT: {slot.id: fresh[slot.id] for slot in slots},
        Role.COLLIDER: {each: fresh[each] for each in colliders},
    }


def copies(slots: Sequence[Slot], names: Names, entries: EntryRoles | None = None) -> list[Slot]:
    """The slots under new ids, with their references to each other remapped."""
    return [replace(renamed(slot, names, entries), id=names[Role.SLOT][slot.id]) for slot in slots]
