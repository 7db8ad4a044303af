"""Copies of slots, with new ids and with the references among them remapped."""

from collections.abc import Mapping, Sequence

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

    instances: dict[str, str] = {}
    for slot in sorted(slots, key=lambda each: each.id.count("/")):
        own = slot.id
        if not suffix and own in scene.slots and scene.member(own):
            own = own.rpartition("/")[2]  # Or a slot that the prefab gains could have the same id.
        in_use = not suffix and own in scene.slots
        wanted = (own.rstrip("0123456789") or own) if in_use else own + suffix
        reserve(slot.id, following_instance(slot.id, instances) or wanted)
        if slot.prefab:
            instances[slot.id] = fresh[slot.id]
        for collider in filter(lambda each: each.id, slot.colliders):
            own = collider.id.removeprefix(f"{slot.id}.")
            wanted = f"{fresh[slot.id]}.{own}" if own != collider.id else own + suffix
            reserve(collider.id, following_instance(collider.id, instances) or wanted)
    colliders = (each.id for slot in slots for each in slot.colliders if each.id)
    return {
        Role.SLOT: {slot.id: fresh[slot.id] for slot in slots},
        Role.COLLIDER: {each: fresh[each] for each in colliders},
    }


def following_instance(name: str, instances: Mapping[str, str]) -> str | None:
    """The new name of an instance's member or graph, given the new ids of some instances."""
    owner = name
    while owner := owner.rpartition("/")[0]:
        if owner in instances:
            return instances[owner] + name[len(owner) :]
    return None


def copies(slots: Sequence[Slot], names: Names, entries: EntryRoles | None = None) -> list[Slot]:
    """The slots under new ids, with their references to each other remapped."""
    return [replace(renamed(slot, names, entries), id=names[Role.SLOT][slot.id]) for slot in slots]
