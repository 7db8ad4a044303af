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
from tangency_editor.graph import graph_changes
from tangency_editor.graph.appearance import GRID
from tangency_editor.graph.canvas_view import CanvasView
from tangency_editor.graph.inline_editor import InlineEditor
from tangency_editor.graph.layout import (
    arranged,
    bounds,
    comment_rect,
    framing,
    node_rect,
    snapped,
    with_positions,
)
from tangency_editor.graph.node_geometry import Socket, geometry_of
from tangency_editor.graph.node_picker import NodeOption, NodePicker, fitting_ports, node_options
from tangency_editor.widgets.plain_text import counted
from tangency_editor.widgets.style import icon

GRAPH_MIME = "application/x-tangency-graph"
WireStart = tuple[End, Socket]
"""The port that a wire is being dragged from."""


class GraphCommands:
    """Owns the canvas's actions and the node picker."""

    def __init__(self, canvas: CanvasView, inline: InlineEditor) -> None:
        self._canvas = canvas
        self._inline = inline
        self._graph_scene = canvas.graph_scene
        self._open_graph = canvas.open_graph
        self.node_picker = NodePicker(canvas)
        self.add = self._action("Add node", "Space", "plus-box-outline", self._search_here)
        self.comment = self._action("Add comment", "C", "comment-text-outline", self._comment)
        self.arrange = self._action("Arrange nodes", "L", "sitemap-outline", self._arrange)
        self.frame = self._action(
            "Frame nodes", "F", "fit-to-screen-outline", canvas.frame_selection
        )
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

    def search(self, point: QPointF, wire_start: WireStart | None = None) -> None:
        """Opens the node picker at a point. With a `wire_start`, it offers only nodes that fit."""
        variables = (
            self._open_graph.graph.variables | self._open_graph.document.scene.settings.variables
        )
        candidates, prompt = node_options(variables), "Search for a node"
        if wire_start:
            kind, from_output = wire_start[1].port.kind, wire_start[1].is_output
            ports = [(o, fitting_ports(o.type, kind, from_output=from_output)) for o in candidates]
            fits = sorted((p for p in ports if p[1]), key=lambda pair: pair[1][0].kind != kind)
            candidates = [option for option, _ in fits]
            prompt = f"Nodes that {'take' if from_output else 'give'} {kind.noun}"
        at = self._canvas.mapToGlobal(self._canvas.mapFromScene(point))
        self.node_picker.ask(at, prompt, candidates, partial(self._add_option, point, wire_start))

    def _add_option(self, point: QPointF, wire_start: WireStart | None, option: NodeOption) -> None:
        if wire_start is None or wire_start[0].node not in self._graph_scene.nodes:
            self.add_node(option.type.name, point, option.inputs)
            return
        end, socket = wire_start
        port = fitting_ports(option.type, socket.port.kind, from_output=socket.is_output)[0].name
        geometry = geometry_of(option.type.name)
        corner = point - (geometry.inputs if socket.is_output else geometry.outputs)[port].at
        node = graph_changes.new_node(
            self._open_graph.graph, option.type.name, snapped(corner), option.inputs
        )
        ends = (end, End(node.id, port)) if socket.is_output else (End(node.id, port), end)
        graph = graph_changes.connected(
            graph_changes.with_node(self._open_graph.graph, node), *ends
        )
        if self._open_graph.change(f"Add {option.type.title}", graph):
            self._reveal(node.id)

    def add_node(self, type_name: str, corner: QPointF, inputs: dict[str, Any]) -> None:
        node = graph_changes.new_node(self._open_graph.graph, type_name, snapped(corner), inputs)
        label = f"Add {geometry_of(type_name).title}"
        if self._open_graph.change(label, graph_changes.with_node(self._open_graph.graph, node)):
            self._reveal(node.id)

    def _reveal(self, node: str) -> None:
        self._graph_scene.select([node])
        self._canvas.reveal(node)
        self._canvas.setFocus()

    def selected_part(self) -> Graph:
        """The selected nodes and comments, and the nodes inside those comments."""
        graph, selected = self._open_graph.graph, self._graph_scene.selection()
        frames = [comment_rect(graph.comments[index]) for index in selected.comments]
        inside = [n.id for n in graph.nodes if any(f.contains(node_rect(n)) for f in frames)]
        return graph_changes.excerpt(graph, {*selected.nodes, *inside}, selected.comments)

    def move_by(self, offset: Point, merge_key: str | None = None) -> None:
        part, comments = self.selected_part(), self._graph_scene.selection().comments
        if not part.nodes and not comments:
            return
        moved = graph_changes.merged(Graph(), part, offset)
        graph = graph_changes.placed(
            self._open_graph.graph, {n.id: n.position or offset for n in moved.nodes}
        )
        graph = graph_changes.with_comments(graph, dict(zip(comments, moved.comments, strict=True)))
        label = "Move comment" if comments else f"Move {counted(len(part.nodes), 'node')}"
        self._open_graph.change(
            label, graph, merge_key=merge_key and (merge_key, self._graph_scene.selection())
        )

    def _search_here(self) -> None:
        self.search(self._canvas.free_point())

    def _select_all(self) -> None:
        self._graph_scene.select(self._graph_scene.nodes, range(len(self._graph_scene.comments)))

    def _delete(self) -> None:
        if any(selected := self._graph_scene.selection()):
            self._graph_scene.clearSelection()
            self._open_graph.change(
                "Delete from graph", graph_changes.without(self._open_graph.graph, *selected)
            )

    def _disconnect(self) -> None:
        graph, selected = self._open_graph.graph, self._graph_scene.selection()
        if any(selected):
            kept = graph_changes.without(graph, selected.nodes, selected.wires).wires
            self._open_graph.change(
                "Disconnect", graph_changes.without(graph, wires={*graph.wires} - {*kept})
            )

    def _copy(self) -> None:
        part = self.selected_part()
        if part.nodes or part.comments:
            mime = QMimeData()
            mime.setData(GRAPH_MIME, msgspec.json.encode(part))
            QApplication.clipboard().setMimeData(mime)

    def _cut(self) -> None:
        self._copy()
        self._graph_scene.select(
            [n.id for n in self.selected_part().nodes], self._graph_scene.selection().comments
        )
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
        before = self._open_graph.graph
        graph = graph_changes.merged(before, part, offset)
        if (part.nodes or part.comments) and self._open_graph.change(label, graph):
            nodes = [node.id for node in graph.nodes[len(before.nodes) :]]
            self._graph_scene.select(nodes, range(len(before.comments), len(graph.comments)))

    def _comment(self) -> None:
        graph, selected = self._open_graph.graph, self._graph_scene.selection().nodes
        comment = Comment("Comment", snapped(self._canvas.free_point()))
        if selected:
            comment = framing(comment, (node for node in graph.nodes if node.id in selected))
        index = len(graph.comments)
        if self._open_graph.change(
            "Add comment", graph_changes.with_comments(graph, {index: comment})
        ):
            self._graph_scene.select([], [index])
            self._inline.retitle(self._graph_scene.comments[index])

    def _arrange(self) -> None:
        selected = self._graph_scene.selection().nodes
        if self._open_graph.graph.nodes:
            only = selected if len(selected) > 1 else ()
            self._open_graph.change("Arrange nodes", arranged(self._open_graph.graph, only))
            if not only:
                self._canvas.frame_all()

    def _breakpoint(self) -> None:
        self._graph_scene.debugger.toggle_breakpoints(self._graph_scene.selection().nodes)
