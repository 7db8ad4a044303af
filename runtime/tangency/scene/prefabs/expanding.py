"""Turns each link to a prefab into the instance's slots."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from tangency.scene.components import Collider
from tangency.scene.contents import Contents
from tangency.scene.errors import SceneError
from tangency.scene.override import Override, OverrideAction
from tangency.scene.prefabs.overrides import overridden
from tangency.scene.prefabs.prefab import Prefab, member_id
from tangency.scene.settings import Entry, Settings
from tangency.scene.slot import Slot

Finder = Callable[[str], Prefab | None]
"""Gives the prefab that a path names, or None if that cannot be read."""
Instances = Iterable[tuple[str, Prefab]]


def expanded(contents: Contents, find: Finder, existing: Mapping[str, Slot]) -> Contents:
    """The contents with their instances' members. They are to join the `existing` slots.

    An instance keeps only the overrides that do not fit, or all if its prefab cannot be read.
    """
    if not any(slot.prefab and not slot.expanded for slot in contents.slots):
        return contents
    given = {slot.id for slot in contents.slots}
    slots: list[Slot] = []
    instances: list[tuple[str, Prefab]] = []
    reparented: list[tuple[str, Override]] = []
    for slot in contents.slots:
        prefab = find(slot.prefab) if slot.prefab and not slot.expanded else None
        if prefab is None:
            slots.append(slot)
            continue
        instances.append((slot.id, prefab))
        members, unfit = _with_overrides(slot, prefab.members(slot.id))
        moves = (each for each in slot.overrides if each.path == ("parent",))
        reparented += [(slot.id, each) for each in moves if each not in unfit]
        slots.append(replace(slot, overrides=unfit, expanded=True))
        slots += [each for each in members if each.id not in given and each.id not in existing]
    slots = _with_stand_ins(slots, existing)
    if reparented:
        slots = _with_sound_parents(slots, reparented, existing)
    return Contents(with_entries(contents.settings, entries_of(instances)), slots)


def entries_of(instances: Instances) -> dict[Entry, Any]:
    """The variables, profiles and graphs that come with instances. The first of a name wins."""
    entries: dict[Entry, Any] = {}
    seen: set[Prefab] = set()
    for instance, prefab in instances:
        if prefab not in seen:
            seen.add(prefab)
            entries = dict(prefab.shared_entries()) | entries
        entries.update(prefab.own_entries(instance))
    return entries


def stand_in(slot_id: str, instance: str) -> Slot:
    """Holds the children that a scene has given to a member which is now missing."""
    return Slot(slot_id, parent=instance, expanded=True)


def with_entries(settings: Settings, entries: Mapping[Entry, Any]) -> Settings:
    """The scene's own entry of a name wins."""
    added: dict[str, dict[str, Any]] = {}
    for (part, name), value in entries.items():
        if name not in getattr(settings, part):
            added.setdefault(part, {})[name] = value
    if not added:
        return settings
    brought = {(part, name) for part, names in added.items() for name in names}
    parts = {part: getattr(settings, part) | values for part, values in added.items()}
    return replace(
        settings, **parts, from_prefabs=tuple(sorted({*settings.from_prefabs, *brought}))
    )


def _with_overrides(instance: Slot, base: list[Slot]) -> tuple[list[Slot], tuple[Override, ...]]:
    """The members, and the overrides that do not fit them."""
    if not instance.overrides:
        return base, ()
    members = {slot.id: slot for slot in base}
    unfit: list[Override] = []
    removed: list[str] = []
    for override in instance.overrides:
        slot_id = member_id(instance.id, override.slot)
        if slot_id not in members:
            unfit.append(override)
        elif override.action is OverrideAction.Remove and not override.path:
            removed.append(slot_id)
        else:
            try:
                members[slot_id] = overridden(instance.id, members[slot_id], override)
            except SceneError:
                unfit.append(override)
    for slot_id in removed:
        if members.pop(slot_id, None):
            removed += [each.id for each in members.values() if each.parent == slot_id]
    kept = list(members.values())
    if any(x.action is OverrideAction.Add or x.path[2:] == ("id",) for x in instance.overrides):
        kept = _with_free_collider_ids(kept)
    return kept, tuple(unfit)


def _with_free_collider_ids(members: list[Slot]) -> list[Slot]:
    """The prefab may have gained the id of a collider that was added. The later gets a new one."""
    taken: set[str] = set()

    def freed(component: Any) -> Any:
        if isinstance(component, Collider):
            if component.id in taken:
                return replace(component, id="")
            taken.add(component.id)
        return component

    return [replace(slot, components=tuple(map(freed, slot.components))) for slot in members]


def _with_stand_ins(slots: list[Slot], existing: Mapping[str, Slot]) -> list[Slot]:
    known: set[str | None] = {None, *(slot.id for slot in slots)}
    if all(slot.parent in known or slot.parent in existing for slot in slots):
        return slots
    instances = {slot.id for slot in slots if slot.prefab}
    completed: list[Slot] = []
    for slot in slots:
        if slot.parent and slot.parent not in known and slot.parent not in existing:
            owner = slot.parent
            while owner and owner not in instances:
                owner = owner.rpartition("/")[0]
            if owner:
                known.add(slot.parent)
                completed.append(stand_in(slot.parent, owner))
        completed.append(slot)
    return completed


def _with_sound_parents(
    slots: Sequence[Slot], reparented: list[tuple[str, Override]], existing: Mapping[str, Slot]
) -> list[Slot]:
    """Takes back each new parent that no longer leads up to the instance, as in a cycle."""
    by_id = {slot.id: slot for slot in slots}
    if len(by_id) < len(slots):  # Inserting them reports the duplicate.
        return list(slots)
    for instance, override in reparented:
        member = above = by_id.get(member_id(instance, override.slot))
        passed: set[str] = set()
        while above and above.id != instance and above.id not in passed:
            passed.add(above.id)
            above = by_id.get(above.parent or "") or existing.get(above.parent or "")
        if member and not (above and above.id == instance):
            by_id[member.id] = replace(member, parent=instance)
            kept = (*by_id[instance].overrides, override)
            by_id[instance] = replace(by_id[instance], overrides=kept)
    return list(by_id.values())
