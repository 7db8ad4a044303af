"""Which slots run which graph, and the edits that create, attach, rename and delete graphs."""

from collections.abc import Iterable, Iterator

from tangency.scene.component_keys import keyed_components
from tangency.scene.components import Behaviour
from tangency.scene.edits import (
    ABSENT,
    AddComponent,
    AddSlots,
    Edit,
    RemoveComponent,
    RemoveSlots,
    SetField,
)
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency_editor.document.document import Document


def graphs_of(slot: Slot) -> list[str]:
    return [each.graph for each in slot.components if type(each) is Behaviour]


def collider_reference(slot_id: str | None, collider_id: str) -> str:
    """How a graph names a collider: ".zone" for the slot's own "coin.zone", else by its id.

    The short form lets the graph serve copies of the slot too.
    """
    own = slot_id is not None and collider_id.startswith(f"{slot_id}.")
    return collider_id[len(slot_id or "") :] if own else collider_id


class AttachmentIndex:
    """Maps each graph to the slots that run it. It is built on first use, then follows edits."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._users: dict[str, dict[str, None]] | None = None

    def users(self, graph: str) -> dict[str, None]:
        """The ids of the slots that have the graph, as an ordered set."""
        if self._users is None:
            self._users = {}
            for slot in self._document.scene.slots.values():
                for name in graphs_of(slot):
                    self._users.setdefault(name, {})[slot.id] = None
        return self._users.get(graph, {})

    def invalidate(self) -> None:
        self._users = None

    def follow(self, edits: Iterable[Edit]) -> None:
        if self._users is None:
            return
        slots = self._document.scene.slots
        for slot_id in (each for edit in edits for each in _touched(edit)):
            names = graphs_of(slots[slot_id]) if slot_id in slots else []
            for name in self._users.keys() - names:
                self._users[name].pop(slot_id, None)
            for name in names:
                self._users.setdefault(name, {})[slot_id] = None


def _touched(edit: Edit) -> Iterable[str]:
    match edit:
        case AddSlots():
            return (slot.id for slot in edit.slots)
        case RemoveSlots():
            return edit.ids
    return [edit.slot] if edit.slot and edit.path[0] == "components" else []


def attach_edits(scene: Scene, graph: str, slot_ids: Iterable[str]) -> list[Edit]:
    """Fills a Behaviour that names no graph, or else adds one."""
    edits: list[Edit] = []
    for slot in map(scene.slot, slot_ids):
        vacant = [i for i, c in enumerate(slot.components) if type(c) is Behaviour and not c.graph]
        if graph in graphs_of(slot):
            continue
        if vacant:
            edits.append(SetField(slot.id, ("components", vacant[0], "graph"), graph))
        else:
            edits.append(AddComponent(slot.id, Behaviour(graph=graph)))
    return edits


def behaviours(
    scene: Scene, graph: str, users: Iterable[str]
) -> Iterator[tuple[str, str, Behaviour]]:
    """The slot id, component key and component of each Behaviour in `users` that runs `graph`."""
    for slot in map(scene.slot, users):
        for key, each in keyed_components(slot).items():
            if type(each) is Behaviour and each.graph == graph:
                yield slot.id, key, each


def detach_edits(scene: Scene, graph: str, users: Iterable[str]) -> list[Edit]:
    return [RemoveComponent(slot_id, key) for slot_id, key, _ in behaviours(scene, graph, users)]


def rename_edits(scene: Scene, old: str, new: str, users: Iterable[str]) -> list[Edit]:
    return [
        SetField(None, ("graphs", new), scene.settings.graphs[old]),
        *(
            SetField(slot_id, ("components", key, "graph"), new)
            for slot_id, key, _ in behaviours(scene, old, users)
        ),
        SetField(None, ("graphs", old), ABSENT),
    ]
