"""Fragments: small self-contained scenes that are copied, duplicated or added from a template."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from tangency.behaviour.references import GraphRoles
from tangency.scene.copying import copies, fresh_ids
from tangency.scene.edits import AddSlots, Edit, SetField
from tangency.scene.fields import Role
from tangency.scene.graphs import Graph
from tangency.scene.names import unique_name
from tangency.scene.rebasing import rebased
from tangency.scene.references import references, renamed
from tangency.scene.scene import Scene
from tangency.scene.settings import Settings
from tangency.scene.slot import Slot
from tangency_editor.document.document import Document
from tangency_editor.document.poses import posed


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
        slots = [posed(slot, document.matrix_within(slot.id, slot.parent)) for slot in slots]
    _insert(document, label, slots, _settings_used(scene.settings, slots), roots)


def _insert(
    document: Document, label: str, slots: list[Slot], settings: Settings, roots: Sequence[str]
) -> None:
    own, roles = document.scene.settings, GraphRoles(settings.graphs)
    names = fresh_ids(document.scene, slots)
    ids = names[Role.SLOT]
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
        graph = renamed(graph, names, roles)
        graph_names[name] = name if graphs.get(name) == graph else unique_name(name, graphs)
        if graph_names[name] not in graphs:
            graphs[graph_names[name]] = graph
            edits.append(SetField(None, ("graphs", graph_names[name]), graph))
    numbered = {ids[root] for root in roots if ids[root] != root}
    made = copies(slots, names | {Role.GRAPH: graph_names}, roles)
    added = tuple(_numbered(slot) if slot.id in numbered else slot for slot in made)
    document.apply(label, *edits, AddSlots(added))
    document.selection.set(ids[root] for root in roots)


def _settings_used(settings: Settings, slots: Iterable[Slot]) -> Settings:
    roles = GraphRoles(settings.graphs)

    def used_by(records: Iterable[Slot | Graph]) -> set[tuple[Role, str]]:
        wanted = Role.GRAPH, Role.PROFILE, Role.VARIABLE
        return {it[1:] for each in records for it in references(each, *wanted, entries=roles)}

    used = used_by(slots)
    graphs = {k: v for k, v in settings.graphs.items() if (Role.GRAPH, k) in used}
    used |= used_by(graphs.values())
    return Settings(
        variables={k: v for k, v in settings.variables.items() if (Role.VARIABLE, k) in used},
        profiles={k: v for k, v in settings.profiles.items() if (Role.PROFILE, k) in used},
        graphs=graphs,
    )


def _numbered(slot: Slot) -> Slot:
    """Gives a copy's name the number in its id: as box3, "Box" and "Box 2" become "Box 3"."""
    number = slot.id[len(slot.id.rstrip("0123456789")) :]
    stem = re.sub(r"\s*[0-9]+$", "", slot.name)
    return replace(slot, name=f"{stem} {number}") if stem and number else slot
