"""Copies of slots, with fresh ids and with the references among them following."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from tangency.scene.components import Behaviour, CharacterController, Collider, Component
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot


def fresh_ids(scene: Scene, slots: Sequence[Slot], suffix: str = "") -> dict[str, str]:
    """For each slot and collider id in `slots`, one that is free in `scene`."""
    taken: set[str] = set()
    fresh: dict[str, str] = {}
    counts: dict[str, int] = {}

    def claim(old: str, wanted: str) -> None:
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
        claim(slot.id, (slot.id.rstrip("0123456789") or slot.id) if in_use else slot.id + suffix)
        for collider in filter(lambda each: each.id, slot.colliders):
            own = collider.id.removeprefix(f"{slot.id}.")
            named_after_slot = own != collider.id
            claim(collider.id, f"{fresh[slot.id]}.{own}" if named_after_slot else own + suffix)
    return fresh


def with_ids(slots: Sequence[Slot], ids: Mapping[str, str]) -> list[Slot]:
    """The slots under new ids. Parents, overrides and instance variables follow."""
    slot_ids = {slot.id: ids[slot.id] for slot in slots}
    return [
        replace(
            slot,
            id=ids[slot.id],
            parent=slot_ids.get(slot.parent or "", slot.parent),
            components=tuple(_with_ids(component, ids) for component in slot.components),
        )
        for slot in slots
    ]


def _with_ids(component: Component, ids: Mapping[str, str]) -> Component:
    def keys(entries: dict[str, Any]) -> dict[str, Any]:
        return {ids.get(key, key): value for key, value in entries.items()}

    match component:
        case Collider():
            return replace(component, id=ids.get(component.id, ""))
        case CharacterController(launch_responses=launch, slope_responses=slope):
            return replace(component, launch_responses=keys(launch), slope_responses=keys(slope))
        case Behaviour(variables=variables):
            renamed = {
                name: ids.get(value, value) if isinstance(value, str) else value
                for name, value in variables.items()
            }
            return replace(component, variables=renamed)
    return component
