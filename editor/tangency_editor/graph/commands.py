"""What can be done to the canvas's selection, by key, menu or button."""

from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication

from tangency.behaviour.wiring import End
from tangency.scene.errors import SceneError
from tangency.scene.graphs import Comment, Graph, Point
from tangency.scene.settings import Settings
from tangency.scene.validation import validate_settings
from tangency_editor.graph import changes
from tangency_editor.graph.canvas_view import CanvasView
from tangency_editor.graph.inline import InlineEditing
from tangency_editor.graph.layout import (
    arranged,
    bounds,
    comment_rect,
    framing,
    node_rect,
    snapped,
    with_positions,
)
from tangency_editor.graph.look import GRID
from tangency_editor.graph.node_shape import Socket, shape_of
from tangency_editor.graph.palette import Offer, Palette, fitting_ports, offers
from tangency_editor.widgets.plain_text import counted
from tangency_editor.widgets.style import icon

GRAPH_MIME = "application/x-tangency-graph"
Held = tuple[End, Socket]


class Commands:
    def __init__(self, canvas: CanvasView, inline: InlineEditing) -> None:
        self._canvas = canvas
        self._inline = inline
        self._board = canvas.board
        self._opened = canvas.opened
        self.palette = Palette(canvas)
        self.add = self._action("Add node", "Space", "plus-box-outline", self._search_here)
        self.comment = self._action("Add comment", "C", "comment-text-outline", self._comment)
        self.arrange = self._action("Arrange nodes", "L", "sitemap-outline", self._arrange)
        self.frame = self._action("Frame nodes", "F", "fit-to-screen-outline", canvas.frame_picked)
        self.breakpoint = self._action("Toggle breakpoint", "F9", "record", self._breakpoint)
        self.paste = self._action("Paste", "Ctrl+V", "content-paste", self._paste)
        self.on_selection = [
            self._action("Cut", "Ctrl+X", "content-cut", self._cut),
            self._action("Copy", "Ctrl+C", "content-copy", self._copy),
            self._action("Duplicate", "Ctrl+D", "content-duplicate", self._duplicate),
            self._action(
                "Disconnect", "Shift+Delete; Shift+Backspace", "link-off", self._disconnect
            ),
            self._action("Delete", "Delete; Backspace", "delete-outline", self._delete),
        ]
        self._action("Select all", "Ctrl+A", "select-all", self._select_all)
        for key, (x, y) in {
            "Left": (-1, 0),
            "Right": (1, 0),
            "Up": (0, -1),
            "Down": (0, 1),
        }.items():
            nudge = partial(self.move_by, (x * GRID / 2, y * GRID / 2), "nudge")
            self._action(f"Nudge {key}", key, "cursor-move", nudge)

    def _action(self, text: str, keys: str, icon_name: str, run: Callable[[], object]) -> QAction:
        action = QAction(icon(icon_name), text, self._canvas)
        action.setShortcuts(QKeySequence.listFromString(keys))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.setToolTip(f"{text} ({keys})")
        action.triggered.connect(lambda: run())
        self._canvas.addAction(action)
        return action

    def search(self, point: QPointF, held: Held | None = None) -> None:
        """Offers nodes to add at a point: with a wire in hand, only those that it fits."""
        variables = self._opened.graph.variables | self._opened.document.scene.settings.variables
        candidates, prompt = offers(variables), "Search for a node"
        if held:
            kind, from_output = held[1].port.kind, held[1].is_output
            ports = [(o, fitting_ports(o.type, kind, from_output=from_output)) for o in candidates]
            fits = sorted((p for p in ports if p[1]), key=lambda pair: pair[1][0].kind != kind)
            candidates = [offer for offer, _ in fits]
            prompt = f"Nodes that {'take' if from_output else 'give'} {kind.noun}"
        at = self._canvas.mapToGlobal(self._canvas.mapFromScene(point))
        self.palette.ask(at, prompt, candidates, partial(self._add_offer, point, held))

    def _add_offer(self, point: QPointF, held: Held | None, offer: Offer) -> None:
        if held is None or held[0].node not in self._board.nodes:
            self.add_node(offer.type.name, point, offer.inputs)
            return
        end, socket = held
        port = fitting_ports(offer.type, socket.port.kind, from_output=socket.is_output)[0].name
        form = shape_of(offer.type.name)
        corner = point - (form.inputs if socket.is_output else form.outputs)[port].at
        node = changes.new_node(self._opened.graph, offer.type.name, snapped(corner), offer.inputs)
        ends = (end, End(node.id, port)) if socket.is_output else (End(node.id, port), end)
        graph = changes.connected(changes.with_node(self._opened.graph, node), *ends)
        if self._opened.change(f"Add {offer.type.title}", graph):
            self._reveal(node.id)

    def add_node(self, type_name: str, corner: QPointF, inputs: dict[str, Any]) -> None:
        node = changes.new_node(self._opened.graph, type_name, snapped(corner), inputs)
        label = f"Add {shape_of(type_name).title}"
        if self._opened.change(label, changes.with_node(self._opened.graph, node)):
            self._reveal(node.id)

    def _reveal(self, node: str) -> None:
        self._board.pick([node])
        self._canvas.reveal(node)
        self._canvas.setFocus()

    def selected_part(self) -> Graph:
        """The selected nodes and comments, and the nodes inside those comments."""
        graph, picked = self._opened.graph, self._board.picked()
        frames = [comment_rect(graph.comments[index]) for index in picked.comments]
        inside = [n.id for n in graph.nodes if any(f.contains(node_rect(n)) for f in frames)]
        return changes.excerpt(graph, {*picked.nodes, *inside}, picked.comments)

    def move_by(self, offset: Point, merge_key: str | None = None) -> None:
        part, comments = self.selected_part(), self._board.picked().comments
        if not part.nodes and not comments:
            return
        moved = changes.merged(Graph(), part, offset)
        graph = changes.placed(
            self._opened.graph, {n.id: n.position or offset for n in moved.nodes}
        )
        graph = changes.with_comments(graph, dict(zip(comments, moved.comments, strict=True)))
        label = "Move comment" if comments else f"Move {counted(len(part.nodes), 'node')}"
        self._opened.change(label, graph, merge_key=merge_key and (merge_key, self._board.picked()))

    def _search_here(self) -> None:
        self.search(self._canvas.free_point())

    def _select_all(self) -> None:
        self._board.pick(self._board.nodes, range(len(self._board.comments)))

    def _delete(self) -> None:
        if any(picked := self._board.picked()):
            self._board.clearSelection()
            self._opened.change("Delete from graph", changes.without(self._opened.graph, *picked))

    def _disconnect(self) -> None:
        graph, picked = self._opened.graph, self._board.picked()
        if any(picked):
            kept = changes.without(graph, picked.nodes, picked.wires).wires
            self._opened.change(
                "Disconnect", changes.without(graph, wires={*graph.wires} - {*kept})
            )

    def _copy(self) -> None:
        part = self.selected_part()
        if part.nodes or part.comments:
            mime = QMimeData()
            mime.setData(GRAPH_MIME, msgspec.json.encode(part))
            QApplication.clipboard().setMimeData(mime)

    def _cut(self) -> None:
        self._copy()
        self._board.pick([n.id for n in self.selected_part().nodes], self._board.picked().comments)
        self._delete()

    def _paste(self) -> None:
        mime = QApplication.clipboard().mimeData()
        try:
            data = bytes(mime.data(GRAPH_MIME).data()) if mime else b""
            part = msgspec.json.decode(data, type=Graph)
            validate_settings(Settings(graphs={"pasted": part}))
        except (msgspec.DecodeError, SceneError):
            self._canvas.refuse("the clipboard holds no nodes")
            return
        part = with_positions(part)
        whole = bounds([*map(node_rect, part.nodes), *map(comment_rect, part.comments)])
        self._insert("Paste nodes", part, snapped(self._canvas.free_point() - whole.topLeft()))

    def _duplicate(self) -> None:
        self._insert("Duplicate nodes", self.selected_part(), (2.0 * GRID, 2.0 * GRID))

    def _insert(self, label: str, part: Graph, offset: Point) -> None:
        before = self._opened.graph
        graph = changes.merged(before, part, offset)
        if (part.nodes or part.comments) and self._opened.change(label, graph):
            nodes = [node.id for node in graph.nodes[len(before.nodes) :]]
            self._board.pick(nodes, range(len(before.comments), len(graph.comments)))

    def _comment(self) -> None:
        graph, picked = self._opened.graph, self._board.picked().nodes
        comment = Comment("Comment", snapped(self._canvas.free_point()))
        if picked:
            comment = framing(comment, (node for node in graph.nodes if node.id in picked))
        index = len(graph.comments)
        if self._opened.change("Add comment", changes.with_comments(graph, {index: comment})):
            self._board.pick([], [index])
            self._inline.retitle(self._board.comments[index])

    def _arrange(self) -> None:
        picked = self._board.picked().nodes
        if self._opened.graph.nodes:
            only = picked if len(picked) > 1 else ()
            self._opened.change("Arrange nodes", arranged(self._opened.graph, only))
            if not only:
                self._canvas.frame_all()

    def _breakpoint(self) -> None:
        self._board.debugger.toggle_breakpoints(self._board.picked().nodes)
