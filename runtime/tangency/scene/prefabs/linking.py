"""Turns edits of links into the plain edits that make them, which know nothing of prefabs."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import TypeGuard

from msgspec.structs import replace

from tangency.scene.conform import conform_quickly
from tangency.scene.contents import Contents
from tangency.scene.differences import edits_between, settings_edits
from tangency.scene.edits import (
    AddSlots,
    Edit,
    FieldPath,
    RemoveSlots,
    SetField,
    apply_edits,
    new_slots,
    with_field,
)
from tangency.scene.errors import SceneError
from tangency.scene.prefabs.collapsing import collapsed
from tangency.scene.prefabs.expanding import entries_of, with_entries
from tangency.scene.prefabs.library import PrefabLibrary
from tangency.scene.prefabs.linked_tree import LinkedTree
from tangency.scene.prefabs.unpacking import unpacked_contents
from tangency.scene.references import entries_used
from tangency.scene.slot import Slot
from tangency.scene.validation import place_of

_LINK_PATHS: tuple[FieldPath, ...] = (("prefab",), ("overrides",))


def plain_edits(scene: LinkedTree, edits: Iterable[Edit], *, tidy: bool = True) -> Iterator[Edit]:
    """The caller must apply each one before it takes the next.

    With `tidy`, what came with an instance goes with the last one, unless something uses it.
    """
    removed = False
    for of_links, group in groupby(edits, _changes_a_link):
        if of_links:
            yield from _relinking(scene, [each for each in group if _changes_a_link(each)])
            continue
        for edit in group:
            removed = removed or (tidy and _removes_an_instance(scene, edit))
            yield from _adding(scene, edit) if isinstance(edit, AddSlots) else [edit]
    if removed:
        yield from _tidying(scene)


def edits_to_hold(scene: LinkedTree, contents: Contents, prefabs: PrefabLibrary) -> list[Edit]:
    """The plain edits after which the scene holds these contents, expanded from `prefabs`."""
    wanted = LinkedTree(scene.folder)
    wanted.file, wanted.prefabs = scene.file, prefabs
    wanted.fill(contents)
    return edits_between(scene, wanted)


def relink(scene: LinkedTree, prefabs: PrefabLibrary) -> None:
    """Makes the instances follow another reading of their files. Raises SceneError."""
    if prefabs is not scene.prefabs:
        apply_edits(scene, edits_to_hold(scene, collapsed(scene), prefabs))
        scene.prefabs = prefabs


def _changes_a_link(edit: Edit) -> TypeGuard[SetField]:
    return isinstance(edit, SetField) and edit.slot is not None and edit.path in _LINK_PATHS


def _removes_an_instance(scene: LinkedTree, edit: Edit) -> bool:
    if not (scene.settings.from_prefabs and isinstance(edit, RemoveSlots)):
        return False
    roots = (each for each in edit.ids if isinstance(each, str) and each in scene.slots)
    return any(scene.slots[each].prefab for root in roots for each in scene.subtree(root))


def _adding(scene: LinkedTree, edit: AddSlots) -> Iterator[Edit]:
    given = edit.slots if isinstance(edit.slots, tuple) else ()
    if not any(
        x.get("prefab") if isinstance(x, Mapping) else getattr(x, "prefab", "") for x in given
    ):
        yield edit
        return
    asked = new_slots(scene, edit)
    settings, slots = scene.expand(Contents(scene.settings, asked))
    places = _widened(conform_quickly(edit.places, tuple[int, ...], "places"), asked, slots)
    yield from settings_edits(scene.settings, settings)
    yield AddSlots(tuple(slots), places)
    # A copy comes with its members, but with only the entries that those use.
    copied = entries_of(scene.instances(each for each in asked if each.expanded))
    yield from settings_edits(scene.settings, with_entries(scene.settings, copied))


def _widened(places: tuple[int, ...], asked: list[Slot], slots: Iterable[Slot]) -> tuple[int, ...]:
    """Places for the members too, each straight after its instance."""
    if len(places) != len(asked):
        return places
    wanted = {slot.id: place for slot, place in zip(asked, places, strict=True)}
    widened: list[int] = []
    extra = 0
    for slot in slots:
        if slot.id in wanted:
            widened.append(wanted[slot.id] + extra)
        else:
            widened.append(widened[-1] + 1 if widened else places[0])
            extra += 1
    return tuple(widened)


def _relinking(scene: LinkedTree, edits: list[SetField]) -> list[Edit]:
    """Another prefab keeps the overrides, and none unpacks the instance."""
    changed: dict[str, Slot] = {}
    for edit in edits:
        slot = changed.get(str(edit.slot)) or scene.slot(str(edit.slot))
        if member := scene.member(slot.id):
            cause = (
                f'it is part of the instance "{member.instance}": change that prefab, or unpack it'
            )
            raise SceneError(cause, place_of(slot.id))
        changed[slot.id] = with_field(scene, slot, edit.path, edit.value)
    unlinked = [id for id, slot in changed.items() if scene.slots[id].prefab and not slot.prefab]
    trial = LinkedTree(scene.folder)
    trial.prefabs = scene.prefabs
    settings, slots = unpacked_contents(scene, unlinked)
    trial.set_settings(settings)
    trial.insert([_with_overrides_of(each, changed) for each in slots])
    settings, slots = collapsed(trial)
    relinked = [replace(x, prefab=changed[x.id].prefab) if x.id in changed else x for x in slots]
    return edits_to_hold(scene, Contents(settings, relinked), scene.prefabs)


def _with_overrides_of(slot: Slot, changed: Mapping[str, Slot]) -> Slot:
    new = changed.get(slot.id)
    return replace(slot, overrides=new.overrides) if new and new.prefab else slot


def _tidying(scene: LinkedTree) -> list[Edit]:
    settings, brought = scene.settings, entries_of(scene.instances())
    orphans = {each for each in settings.from_prefabs if each not in brought}
    if not orphans:
        return []
    others = (graph for name, graph in settings.graphs.items() if ("graphs", name) not in orphans)
    used = entries_used(settings, [*scene.slots.values(), *others])
    linked = tuple(each for each in settings.from_prefabs if each in brought)
    return settings_edits(settings, replace(settings.without(orphans - used), from_prefabs=linked))
