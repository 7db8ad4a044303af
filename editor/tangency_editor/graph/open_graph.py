"""The graph that the panel shows, and the way that changes to it reach the document."""

from collections.abc import Iterable
from itertools import islice

from PySide6.QtCore import QObject, Signal

from tangency.behaviour.problems import graph_problems
from tangency.behaviour.wiring import GraphProblem, Wiring
from tangency.scene.edits import Edit, SetField
from tangency.scene.graphs import Graph
from tangency.scene.names import unique_name
from tangency_editor.document.document import Document
from tangency_editor.graph.declarations import storing_edits
from tangency_editor.graph.layout import with_positions
from tangency_editor.operations.graph_attachments import AttachmentIndex, attach_edits, graphs_of

_USERS_CHECKED = 200
"""Problems are looked for on only this many of the slots that run the graph, at each edit."""
_NO_GRAPH = Graph()


class OpenGraph(QObject):
    """Owns which graph is shown, with its wiring and problems, and writes changes to it.

    `graph` has a position for every node. With no `name` it is empty, and the first change creates
    a graph.
    """

    changed = Signal()
    """The graph, its problems, its users or the scene's settings may have changed."""
    switched = Signal()
    """Follows `changed` when it is another graph."""

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.document = document
        self.attachments = AttachmentIndex(document)
        self.name: str | None = None
        self.graph = self._stored = _NO_GRAPH
        self.wiring = Wiring(self.graph)
        self.problems: list[GraphProblem] = []
        self._names: set[str] = set()
        self._was_own = False
        """Whether the selected slot ran this graph at the last refresh."""
        document.edited.connect(self._follow_edits)
        document.replaced.connect(self._follow_scene)
        document.opened.connect(self.switched)
        self._refresh()

    @property
    def users(self) -> dict[str, None]:
        return self.attachments.users(self.name) if self.name else {}

    def show(self, name: str | None) -> None:
        if name != self.name and (name is None or name in self.document.scene.settings.graphs):
            self.name, self._was_own = name, False
            self._refresh()
            self.switched.emit()

    def show_graph_of(self, slot_id: str | None) -> None:
        """A slot that has no graph closes the open one. No slot at all leaves it."""
        if slot_id and self.name not in (known := self._graphs_of(slot_id)):
            self.show(next(iter(known), None))

    def _graphs_of(self, slot_id: str | None) -> list[str]:
        scene = self.document.scene
        names = graphs_of(scene.slots[slot_id]) if slot_id and slot_id in scene.slots else []
        return [name for name in names if name in scene.settings.graphs]

    def create(self, slot_ids: Iterable[str]) -> None:
        """Makes an empty graph, attaches it to those slots and shows it."""
        scene, ids = self.document.scene, list(slot_ids)
        name = unique_name(scene.slot(ids[-1]).label if ids else "Graph", scene.settings.graphs)
        edits = [SetField(None, ("graphs", name), Graph()), *attach_edits(scene, name, ids)]
        if self.document.attempt("New graph", *edits):
            self.show(name)

    def change(self, label: str, graph: Graph, *, merge_key: object = None) -> bool:
        """Stores a changed graph as one undo step, and declares any variable that it newly uses."""
        if self.name is None:
            with self.document.transaction(label):
                self.create(self.document.selection.ids)
                return self.name is not None and self.change(label, graph)
        if repr(graph) == repr(self.graph):
            return True
        edits = storing_edits(self.document.scene.settings, self.name, graph)
        return self.document.attempt(label, *edits, merge_key=merge_key)

    def _follow_scene(self) -> None:
        self.attachments.invalidate()
        self._follow_edits([])

    def _follow_edits(self, edits: list[Edit]) -> None:
        self.attachments.follow(edits)
        if edits and all(map(_cannot_affect_graphs, edits)):
            return
        before = self.name
        self._refresh()
        if self.name != before:
            self.switched.emit()

    def _refresh(self) -> None:
        scene = self.document.scene
        graphs = scene.settings.graphs
        if self.name not in graphs:
            # A name that has just appeared is this graph renamed, or a rename undone.
            renamed = sorted(graphs.keys() - self._names) if self.name else []
            selected = self.document.selection.primary
            others = self._graphs_of(selected) if selected else sorted(graphs)
            self.name = next(iter(renamed or others), None)
        elif (own := self._graphs_of(self.document.selection.primary)) and self._was_own:
            self.name = self.name if self.name in own else own[0]  # Its Behaviour was changed.
        self._was_own = self.name in self._graphs_of(self.document.selection.primary)
        self._names = set(graphs)
        stored = _NO_GRAPH if self.name is None else graphs[self.name]
        if stored is not self._stored or self.wiring.name != (self.name or ""):
            self._stored, self.graph = stored, with_positions(stored)
            self.wiring = Wiring(stored, self.name or "")
        users = [scene.slot(each) for each in islice(self.users, _USERS_CHECKED)]
        self.problems = graph_problems(scene, self.name, users, self.wiring) if self.name else []
        self.changed.emit()


def _cannot_affect_graphs(edit: Edit) -> bool:
    """True of poses, colours and the like, which come many times a second in a drag or in play."""
    if not isinstance(edit, SetField) or edit.slot is None:
        return False
    if edit.path[0] == "components":
        return len(edit.path) > 2 and edit.path[2] not in ("id", "graph", "variables")
    return edit.path[0] != "name"
