"""Fragments: small self-contained scenes that are copied, duplicated or added from a template."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from tangency.behaviour.references import GraphRoles
from tangency.scene.copying import copies, following_instance, fresh_ids
from tangency.scene.differences import settings_edits
from tangency.scene.edits import ABSENT, AddSlots
from tangency.scene.fields import Role
from tangency.scene.names import unique_name
from tangency.scene.prefabs.linking import relink
from tangency.scene.rebasing import rebased
from tangency.scene.references import entries_used, renamed
from tangency.scene.scene import Scene
from tangency.scene.settings import Settings
from tangency.scene.slot import Slot
from tangency_editor.document.document import Document
from tangency_editor.document.poses import posed


def fragment_of(document: Document, roots: Sequence[str]) -> Scene:
    """The slots at and below `roots`, in world space, with the settings that they use."""
    scene, top = document.scene, set(roots)
    slots = [
        replace(posed(slot, document.world_matrix(slot.id)), parent=None)
        if slot.id in top
        else slot
        for slot in _slots_below(scene, roots)
    ]
    return Scene(slots, _settings_used(scene.settings, slots), scene.folder)


def insert_fragment(
    document: Document, label: str, fragment: Scene, position: Sequence[float] = (0, 0, 0)
) -> None:
    """Adds a fragment, moved by `position`, and selects it. Raises SceneError."""
    fragment = rebased(fragment, document.scene.folder)
    relink(fragment, document.scene.prefabs)
    slots = [
        slot
        if slot.parent
        else replace(
            slot,
            position=tuple(round(a + b, 9) for a, b in zip(slot.position, position, strict=True)),
        )
        for slot in fragment.slots.values()
    ]
    _insert(document, label, slots, fragment.settings, fragment.children(None))


def duplicate(document: Document, label: str, roots: Sequence[str]) -> None:
    """Adds and selects a copy of each of `roots`, beside it. Raises SceneError."""
    scene = document.scene
    slots = _slots_below(scene, roots)
    if document.playing:
        slots = [posed(slot, document.matrix_within(slot.id, slot.parent)) for slot in slots]
    _insert(document, label, slots, _settings_used(scene.settings, slots), roots)


def _slots_below(scene: Scene, roots: Sequence[str]) -> list[Slot]:
    """In scene order, which keeps an instance's members as its prefab has them."""
    ids = {each for root in roots for each in scene.subtree(root)}
    return [slot for slot in scene.slots.values() if slot.id in ids]


def _insert(
    document: Document, label: str, slots: list[Slot], settings: Settings, roots: Sequence[str]
) -> None:
    own, roles = document.scene.settings, GraphRoles(settings.graphs)
    names = fresh_ids(document.scene, slots)
    ids = names[Role.SLOT]
    instances = {slot.id: ids[slot.id] for slot in slots if slot.prefab}
    linked = set(settings.from_prefabs) if instances else set()
    brought = {each for each in linked if each[0] != "graphs" and own.entry(each) is ABSENT}
    graph_names: dict[str, str] = {}
    graphs = dict(own.graphs)
    for name, graph in settings.graphs.items():
        # A graph that names one of the copied slots needs a copy that names the new slot.
        copy, wanted = renamed(graph, names, roles), following_instance(name, instances) or name
        is_shared = graphs.get(wanted) == copy or (copy is graph and ("graphs", name) in linked)
        graph_names[name] = wanted if is_shared else unique_name(wanted, graphs)
        if graph_names[name] not in graphs:
            graphs[graph_names[name]] = copy
            brought |= {("graphs", graph_names[name])} if ("graphs", name) in linked else set()
    merged = replace(
        own,
        variables=settings.variables | own.variables,
        profiles=settings.profiles | own.profiles,
        graphs=graphs,
        from_prefabs=tuple(sorted({*own.from_prefabs, *brought})),
    )
    numbered = {ids[root] for root in roots if ids[root] != root}
    made = copies(slots, names | {Role.GRAPH: graph_names}, roles)
    added = tuple(_numbered(slot) if slot.id in numbered else slot for slot in made)
    document.apply(label, *settings_edits(own, merged), AddSlots(added))
    document.selection.set(ids[root] for root in roots)


def _settings_used(settings: Settings, slots: Iterable[Slot]) -> Settings:
    used = entries_used(settings, slots)
    parts = {
        part: {k: v for k, v in getattr(settings, part).items() if (part, k) in used}
        for part in ("variables", "profiles", "graphs")
    }
    linked = tuple(each for each in settings.from_prefabs if each in used)
    return replace(Settings(from_prefabs=linked), **parts)


def _numbered(slot: Slot) -> Slot:
    """Gives a copy's name the number in its id: as box3, "Box" and "Box 2" become "Box 3"."""
    number = slot.id[len(slot.id.rstrip("0123456789")) :]
    stem = re.sub(r"\s*[0-9]+$", "", slot.name)
    return replace(slot, name=f"{stem} {number}") if stem and number else slot
