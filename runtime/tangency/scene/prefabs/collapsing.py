"""Turns each instance's slots back into a link and its overrides."""

from collections.abc import Mapping

from msgspec.structs import replace

from tangency.scene.component_keys import persistent_part
from tangency.scene.contents import Contents
from tangency.scene.fields import same_value
from tangency.scene.override import Override, OverrideAction
from tangency.scene.prefabs.expanding import Instances, entries_of, stand_in
from tangency.scene.prefabs.linked_tree import LinkedTree
from tangency.scene.prefabs.overrides import overrides_between
from tangency.scene.prefabs.prefab import Prefab
from tangency.scene.settings import Settings
from tangency.scene.slot import Slot


def collapsed(scene: LinkedTree, *, keep_transient: bool = True) -> Contents:
    """What the scene's file holds."""
    slots = dict(scene.slots)
    if not keep_transient:
        slots = {slot_id: persistent_part(slot) for slot_id, slot in slots.items()}
    instances = list(scene.instances())
    for instance, prefab in instances:
        below = {each: slots[each] for each in scene.subtree(instance) if each in slots}
        found, members = _compared(instance, prefab, below)
        slots[instance] = replace(slots[instance], overrides=(*slots[instance].overrides, *found))
        for each in members:
            del slots[each]
    kept = [
        replace(slot, expanded=False) if slot.expanded else slot
        for slot in slots.values()
        if not (slot.expanded and is_untouched_stand_in(scene, slot))
    ]
    return Contents(_own_settings(scene.settings, instances), kept)


def overrides_of(scene: LinkedTree, instance: str) -> list[Override]:
    """How an instance differs from its prefab now."""
    prefab = scene.prefab_of(scene.slot(instance))
    below = {each: scene.slots[each] for each in scene.subtree(instance)}
    return _compared(instance, prefab, below)[0] if prefab else []


def is_untouched_stand_in(scene: LinkedTree, slot: Slot) -> bool:
    if slot.parent is None or not scene.slots[slot.parent].prefab:
        return False
    return slot == stand_in(slot.id, slot.parent)


def _compared(
    instance: str, prefab: Prefab, below: Mapping[str, Slot]
) -> tuple[list[Override], list[str]]:
    """The overrides, and the ids of the members that are among the slots `below` the instance."""
    overrides: list[Override] = []
    members: list[str] = []
    for inner, base in zip(prefab.slots, prefab.members(instance), strict=True):
        if base.id in below:
            members.append(base.id)
            overrides += overrides_between(instance, base, below[base.id])
        elif base.parent in below:
            overrides.append(Override(inner, action=OverrideAction.Remove))
    return overrides, members


def _own_settings(settings: Settings, instances: Instances) -> Settings:
    """Without the entries that the instances will bring again just as they are."""
    entries = entries_of(instances)
    return settings.without(
        each
        for each in settings.from_prefabs
        if each in entries and same_value(settings.entry(each), entries[each])
    )
