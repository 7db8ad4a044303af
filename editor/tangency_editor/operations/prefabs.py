"""Placing prefabs, and finding and reverting what an instance has changed."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tangency.scene.component_keys import key_of
from tangency.scene.contents import Contents
from tangency.scene.edits import FieldPath, SetField
from tangency.scene.errors import SceneError
from tangency.scene.fields import same_value
from tangency.scene.override import Override, OverrideAction
from tangency.scene.prefabs.collapsing import collapsed, overrides_of
from tangency.scene.prefabs.expanding import entries_of
from tangency.scene.prefabs.linking import edits_to_hold
from tangency.scene.prefabs.prefab import Prefab
from tangency.scene.scene import Scene
from tangency.scene.scene_format import SUFFIX
from tangency.scene.slot import Slot
from tangency_editor.document.document import Document


class Changes(NamedTuple):
    """How an instance differs from its prefab. `added` has the topmost of its own slots."""

    instance: str
    overrides: tuple[Override, ...] = ()
    added: tuple[str, ...] = ()
    graphs: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.overrides or self.added or self.graphs)


def title_of_prefab(file: Path) -> str:
    return file.name.removesuffix(SUFFIX).replace("_", " ").title().replace(" With ", " with ")


def instance_fragment(file: Path) -> Scene:
    """One instance, for `insert_fragment`. Raises SceneError if the file cannot be read."""
    instance = Slot(
        file.name.removesuffix(SUFFIX) or "prefab", title_of_prefab(file), prefab=file.name
    )
    fragment = Scene([instance], folder=file.absolute().parent)
    if error := fragment.why_missing(file.name):
        raise error
    return fragment


def instance_around(scene: Scene, slot_id: str) -> str | None:
    """The instance that a slot is or is a member of."""
    if member := scene.member(slot_id):
        return member.instance
    return slot_id if scene.slot(slot_id).prefab else None


def selected_instances(document: Document) -> list[str]:
    around = (instance_around(document.scene, each) for each in document.selection)
    return list(dict.fromkeys(each for each in around if each))


def picked(document: Document, slot_ids: Iterable[str], *, enters: bool) -> list[str]:
    """What a click or a box selects: a member stands for its instance, until one is selected.

    With `enters`, it is enough that the instance alone is.
    """
    scene = document.scene
    members = (scene.member(each) for each in document.selection)
    entered = {document.entered_instance, *(each.instance for each in members if each)}
    entered.update(document.selection if enters and len(document.selection) == 1 else ())
    found = ((each, scene.member(each)) for each in slot_ids)
    ids = (m.instance if m and m.instance not in entered else id for id, m in found)
    return list(dict.fromkeys(ids))


def changes_of(scene: Scene, instance: str) -> Changes:
    prefab = scene.prefab_of(scene.slot(instance))
    if prefab is None:
        return Changes(instance)
    inside = {instance, *(each.id for each in prefab.members(instance))}
    below = (scene.slots[each] for each in scene.subtree(instance))
    added = tuple(each.id for each in below if each.id not in inside and each.parent in inside)
    graphs = changed_graphs(scene, instance, prefab)
    return Changes(instance, tuple(overrides_of(scene, instance)), added, graphs)


def changed_graphs(scene: Scene, instance: str, prefab: Prefab) -> tuple[str, ...]:
    return tuple(
        name
        for (part, name), graph in entries_of([(instance, prefab)]).items()
        if part == "graphs" and not same_value(scene.settings.graphs.get(name, graph), graph)
    )


def changes_at(scene: Scene, slot_id: str, path: FieldPath) -> Changes | None:
    """The overrides of one field, or None if it does not come from a prefab."""
    if (member := scene.member(slot_id)) is None:
        return None
    slot = scene.slot(slot_id)
    if path[:1] == ("components",) and path[1:]:
        path = ("components", key_of(slot, path[1]), *path[2:])
    others = (x for x in member.overrides(slot) if x.action is not OverrideAction.Order)
    found = tuple(x for x in others if x.path[: len(path)] == path[: len(x.path)])
    is_added = any(each.action is OverrideAction.Add for each in found)
    return None if is_added else Changes(member.instance, found)


def revert(document: Document, *every: Changes) -> None:
    """Raises SceneError."""
    refuse_in_play(document)
    scene = document.scene
    contents = collapsed(scene)
    for changes in every:
        added = {each for root in changes.added for each in scene.subtree(root)}
        contents = without(contents, changes, added)
    document.apply("Revert", *edits_to_hold(scene, contents, scene.prefabs))


def unpack(document: Document, instances: Iterable[str]) -> None:
    """Raises SceneError."""
    refuse_in_play(document)
    edits = [SetField(each, ("prefab",), "") for each in instances]
    document.apply("Unpack", *edits)


def without(contents: Contents, changes: Changes, slot_ids: Collection[str]) -> Contents:
    """A file's contents, less some of an instance's overrides and graphs, and some slots."""
    gone = {(each.slot, each.path, each.action) for each in changes.overrides}

    def less_overrides(slot: Slot) -> Slot:
        kept = (x for x in slot.overrides if (x.slot, x.path, x.action) not in gone)
        return replace(slot, overrides=tuple(kept)) if slot.id == changes.instance else slot

    slots = [less_overrides(slot) for slot in contents.slots if slot.id not in slot_ids]
    return Contents(contents.settings.without(("graphs", x) for x in changes.graphs), slots)


def refuse_in_play(document: Document) -> None:
    if document.playing:
        raise SceneError("stop playing first")
