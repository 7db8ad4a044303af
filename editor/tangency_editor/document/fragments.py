"""Pieces of a scene that stand alone: what is copied, duplicated, or added from a template."""

import re
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from tangency.behaviour.references import references
from tangency.scene.components import Behaviour
from tangency.scene.copying import fresh_ids, with_ids
from tangency.scene.edits import AddSlots, Edit, SetField
from tangency.scene.graphs import Graph
from tangency.scene.paths import rebased
from tangency.scene.scene import Scene, unique_name
from tangency.scene.settings import Settings
from tangency.scene.slot import Slot
from tangency_editor.document.document import Document
from tangency_editor.document.poses import matrix_within, posed
from tangency_editor.document.renaming import graph_renaming


def fragment_of(document: Document, roots: Sequence[str]) -> Scene:
    """The slots at and below `roots`, in world space, with the settings that they use."""
    scene = document.scene
    slots = [
        replace(posed(scene.slot(each), document.world_matrix(each)), parent=None)
        if each == root
        else scene.slot(each)
        for root in roots
        for each in scene.subtree(root)
    ]
    return Scene(slots, _settings_used(scene.settings, slots), scene.folder)


def insert_fragment(
    document: Document, label: str, fragment: Scene, position: Sequence[float] = (0, 0, 0)
) -> None:
    """Adds a fragment, moved by `position`, and selects it. Raises SceneError."""
    fragment = rebased(fragment, document.scene.folder)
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
    slots = [scene.slot(each) for root in roots for each in scene.subtree(root)]
    if document.playing:
        slots = [posed(slot, matrix_within(document, slot.id, slot.parent)) for slot in slots]
    _insert(document, label, slots, _settings_used(scene.settings, slots), roots)


def _insert(
    document: Document, label: str, slots: list[Slot], settings: Settings, roots: Sequence[str]
) -> None:
    own = document.scene.settings
    ids = fresh_ids(document.scene, slots)
    edits: list[Edit] = [
        SetField(None, (part, name), value)
        for part in ("variables", "profiles")
        for name, value in getattr(settings, part).items()
        if name not in getattr(own, part)
    ]
    graph_names: dict[str, str] = {}
    graphs = dict(own.graphs)
    for name, graph in settings.graphs.items():
        # A graph that names one of the copied slots needs a copy that names the new slot.
        graph = _with_ids(graph, ids)
        graph_names[name] = name if graphs.get(name) == graph else unique_name(name, graphs)
        if graph_names[name] not in graphs:
            graphs[graph_names[name]] = graph
            edits.append(SetField(None, ("graphs", graph_names[name]), graph))
    numbered = {ids[root] for root in roots if ids[root] != root}
    copies = (_with_graphs(slot, graph_names) for slot in with_ids(slots, ids))
    added = tuple(_numbered(slot) if slot.id in numbered else slot for slot in copies)
    document.apply(label, *edits, AddSlots(added))
    document.selection.set(ids[root] for root in roots)


def _settings_used(settings: Settings, slots: Iterable[Slot]) -> Settings:
    graphs: dict[str, Graph] = {}
    used: set[tuple[str, object]] = set()
    for slot in slots:
        used.update(("profile", collider.profile) for collider in slot.colliders)
        for component in slot.components:
            if isinstance(component, Behaviour) and component.graph in settings.graphs:
                graphs[component.graph] = settings.graphs[component.graph]
    for graph in graphs.values():
        used.update((kind, graph.nodes[i].inputs[port]) for i, port, kind in references(graph))
    return Settings(
        variables={k: v for k, v in settings.variables.items() if ("variable", k) in used},
        profiles={k: v for k, v in settings.profiles.items() if ("profile", k) in used},
        graphs=graphs,
    )


def _with_ids(graph: Graph, ids: Mapping[str, str]) -> Graph:
    return graph_renaming(graph, ("slot", "collider"), ids)


def _with_graphs(slot: Slot, names: Mapping[str, str]) -> Slot:
    components = tuple(
        replace(each, graph=names.get(each.graph, each.graph))
        if isinstance(each, Behaviour)
        else each
        for each in slot.components
    )
    return replace(slot, components=components)


def _numbered(slot: Slot) -> Slot:
    """Tells a copy from its original: with the id box3, "Box" and "Box 2" become "Box 3"."""
    number = slot.id[len(slot.id.rstrip("0123456789")) :]
    stem = re.sub(r"\s*[0-9]+$", "", slot.name)
    return replace(slot, name=f"{stem} {number}") if stem and number else slot
