"""Writing prefabs: making one from a selection, and applying an instance's changes to its own."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from tangency.geometry.transforms import Vector, as_vector, floats, transform_points
from tangency.scene.contents import Contents
from tangency.scene.copying import copies, following_instance, fresh_ids
from tangency.scene.edits import ABSENT, AddSlots
from tangency.scene.errors import SceneError
from tangency.scene.fields import Role
from tangency.scene.names import unique_name
from tangency.scene.paths import real_path, relative_path
from tangency.scene.placement import reparent_edits, world_matrix
from tangency.scene.prefabs.collapsing import collapsed
from tangency.scene.prefabs.expanding import expanded
from tangency.scene.prefabs.prefab import inner_id, member_id
from tangency.scene.rebasing import rebased
from tangency.scene.references import Names, entries_used, graph_roles, renamed
from tangency.scene.scene import Scene
from tangency.scene.scene_file import load
from tangency.scene.scene_format import SUFFIX
from tangency.scene.settings import Settings
from tangency.scene.slot import Slot
from tangency.scene.text_files import has_comments
from tangency_editor.document.document import Document
from tangency_editor.locations import is_installed
from tangency_editor.operations.prefabs import Changes, refuse_in_play, title_of_prefab, without


def make_prefab(document: Document, roots: Sequence[str], file: Path, pivot: Vector) -> str:
    """Saves slots as a prefab whose origin is at `pivot`, and gives the instance in their place.

    A single slot with no components of its own becomes the instance. Raises SceneError.
    """
    refuse_in_play(document)
    scene = document.scene.copy()
    if members := [each for each in map(scene.member, roots) if each]:
        raise SceneError(f'unpack "{scene.slot(members[0].instance).label}" first')
    first = scene.slot(roots[0])
    if len(roots) == 1 and scene.children(first.id) and not (first.components or first.prefab):
        instance, roots = first.id, scene.children(first.id)
    else:
        instance = unique_name(file.name.removesuffix(SUFFIX) or "prefab", scene.slots)
        parent = first.parent if all(scene.slot(x).parent == first.parent for x in roots) else None
        within = transform_points(floats(np.linalg.inv(world_matrix(scene, parent))), [pivot])[0]
        holder = Slot(instance, title_of_prefab(file), parent, as_vector(within.round(9)))
        scene.apply(AddSlots((holder,), (list(scene.slots).index(first.id),)))
        for root in roots:
            scene.apply(*reparent_edits(scene, root, instance))
    changes = Changes(instance, added=tuple(roots))
    _save(document, "Make Prefab", scene, changes, file, Scene(folder=scene.folder))
    return instance


def apply_to_prefab(document: Document, changes: Changes, scene: Scene | None = None) -> None:
    """Writes changes into the prefab, which all of its instances follow. Raises SceneError.

    They are those of `scene`, if that is given, which then takes the place of the document's.
    """
    refuse_in_play(document)
    scene = scene or document.scene
    file = scene.prefabs.file(scene.folder, scene.slot(changes.instance).prefab).path
    if is_installed(file):
        raise SceneError(
            "save the scene first, which gives the project its own copy of this prefab"
        )
    if file in scene.prefabs.changed_files():
        raise SceneError("another program has just changed it: try again", file=file.name)
    if has_comments(file):
        raise SceneError("its comments would be lost: open it, and save it there", file=file.name)
    _save(document, "Apply to Prefab", scene, changes, file, rebased(load(file), scene.folder))


def _save(
    document: Document, label: str, scene: Scene, changes: Changes, file: Path, old: Scene
) -> None:
    """`old` is the prefab so far, with paths that start where the scene's do."""
    instance = scene.slot(changes.instance)
    below = {each for root in changes.added for each in scene.subtree(root)}
    own = [x for x in scene.slots.values() if x.id in below and not _is_member(scene, x, instance)]
    link = Slot(instance.id, prefab=instance.prefab, overrides=changes.overrides)
    slots = expanded(Contents(Settings(), [link, *own]), scene.find_prefab, {}).slots[1:]
    names = _names_in_prefab(scene, instance, slots, old)
    new = _changed_prefab(scene, changes, slots, names, old)

    # The slots that have moved into the prefab come back as members, with other ids.
    future = {
        role: {id: member_id(instance.id, inner) for id, inner in names[role].items()}
        for role in (Role.SLOT, Role.COLLIDER)
    }
    settings, kept = without(
        collapsed(_with_ids(scene, future)), changes, {future[Role.SLOT][each.id] for each in own}
    )
    path = instance.prefab or relative_path(scene.folder, real_path(file))
    kept = [replace(each, prefab=path) if each.id == instance.id else each for each in kept]
    others = [x for x in scene.slots.values() if x.id not in names[Role.SLOT]]
    unused = entries_used(scene.settings, own) - entries_used(scene.settings, others)
    settings = settings.without(each for each in unused if each[0] == "graphs")
    document.save_prefab(label, new, file, Contents(settings, kept))


def _is_member(scene: Scene, slot: Slot, instance: Slot) -> bool:
    member = scene.member(slot.id)
    return member is not None and member.instance == instance.id


def _names_in_prefab(scene: Scene, instance: Slot, slots: Sequence[Slot], old: Scene) -> Names:
    """Members get their own ids back, and all else ids that are free in the prefab."""
    prefab = scene.prefab_of(instance)
    inner = {
        Role.SLOT: {member_id(instance.id, each): each for each in old.slots},
        Role.COLLIDER: {member_id(instance.id, each): each for each in old.collider_slots},
    }
    names = fresh_ids(old, slots)
    taken = {
        *old.slots,
        *old.collider_slots,
        *(x for each in names.values() for x in each.values()),
    }
    for role, ids in names.items():
        for id in ids:
            if bare := inner_id(instance.id, id):
                ids[id] = inner[role].get(id) or unique_name(bare, taken)
                taken.add(ids[id])
    graphs = {v: k for k, v in prefab.graph_names(instance.id).items()} if prefab else {}
    nested = {each.id: names[Role.SLOT][each.id] for each in slots if each.prefab}
    for part, name in sorted(entries_used(scene.settings, slots)):
        if part == "graphs" and name not in graphs:
            is_linked = nested and (part, name) in scene.settings.from_prefabs
            linked = following_instance(name, nested) or name
            graphs[name] = linked if is_linked else unique_name(name, old.settings.graphs)
    return names | {Role.GRAPH: graphs}


def _changed_prefab(
    scene: Scene, changes: Changes, slots: Sequence[Slot], names: Names, old: Scene
) -> Scene:
    roles = graph_roles(scene.settings.graphs)
    changed = {member_id(changes.instance, each.slot) for each in changes.overrides}
    new_slots: list[Slot] = []
    for slot, copy in zip(slots, copies(slots, names, roles), strict=True):
        before = old.slots.get(copy.id)
        if before and slot.id not in changed:
            new_slots.append(before)
        else:
            name = before.name if before and copy.name == before.label else copy.name
            parent = None if slot.parent == changes.instance else copy.parent
            new_slots.append(replace(copy, name=name, parent=parent))
    parts = {
        part: dict(getattr(old.settings, part)) for part in ("variables", "profiles", "graphs")
    }
    linked = set(old.settings.from_prefabs)
    for part, name in entries_used(scene.settings, slots) | {("graphs", x) for x in changes.graphs}:
        inner = names[Role.GRAPH].get(name, name) if part == "graphs" else name
        value, is_new = scene.settings.entry((part, name)), inner not in parts[part]
        if value is not ABSENT and (is_new or (part == "graphs" and name in changes.graphs)):
            parts[part][inner] = renamed(value, names, roles) if part == "graphs" else value
            if is_new and (part, name) in scene.settings.from_prefabs:
                linked.add((part, inner))
    settings = replace(old.settings, **parts, from_prefabs=tuple(sorted(linked)))
    new = Scene(new_slots, settings, scene.folder)
    new.schema = old.schema
    return new


def _with_ids(scene: Scene, ids: Mapping[Role, Mapping[str, str]]) -> Scene:
    """A copy in which some slots and colliders have new ids, and all that names them follows."""
    roles, copy = graph_roles(scene.settings.graphs), Scene(folder=scene.folder)
    copy.prefabs = scene.prefabs
    copy.set_settings(renamed(scene.settings, ids, roles))
    copy.insert(
        [
            replace(renamed(slot, ids, roles), id=ids[Role.SLOT].get(slot.id, slot.id))
            for slot in scene.slots.values()
        ]
    )
    return copy
