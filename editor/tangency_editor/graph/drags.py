"""What a drag on the canvas does. Each shows its effect as it goes, and is one undo step."""

from msgspec.structs import replace
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen

from tangency.behaviour.kinds import IMPULSE
from tangency.behaviour.wiring import End, Wire
from tangency_editor.graph import graph_changes
from tangency_editor.graph.appearance import faded
from tangency_editor.graph.canvas_view import CanvasView
from tangency_editor.graph.commands import GraphCommands
from tangency_editor.graph.comment_item import CommentItem
from tangency_editor.graph.graph_scene import wire_style
from tangency_editor.graph.layout import comment_rect, node_rect, snapped
from tangency_editor.graph.node_geometry import Socket
from tangency_editor.graph.node_item import NodeItem
from tangency_editor.graph.node_picker import fitting_ports
from tangency_editor.graph.wire_item import WireItem
from tangency_editor.widgets import style


class Drag:
    """One drag. Points are in the GraphScene, and `finish` gets None if the mouse did not move."""

    def __init__(self, canvas: CanvasView, start: QPointF) -> None:
        self.canvas = canvas
        self.graph_scene = canvas.graph_scene
        self.open_graph = canvas.open_graph
        self.start = start

    def update(self, point: QPointF) -> None:
        raise NotImplementedError

    def finish(self, point: QPointF | None) -> None:
        """Makes the change. `clean_up` has been called."""

    def clean_up(self) -> None:
        """Removes the drag's preview."""


class Pan(Drag):
    def update(self, point: QPointF) -> None:
        self.canvas.pan_by(self.start - point)


class BoxSelect(Drag):
    def __init__(self, canvas: CanvasView, start: QPointF) -> None:
        super().__init__(canvas, start)
        self._before = self.graph_scene.selection()
        pen = QPen(QColor(style.ACCENT), 0)
        self._box = self.graph_scene.addRect(QRectF(), pen, faded(style.ACCENT, 0.12))
        self._box.setZValue(10)

    def update(self, point: QPointF) -> None:
        box, graph = QRectF(self.start, point).normalized(), self.open_graph.graph
        self._box.setRect(box)
        nodes = [node.id for node in graph.nodes if box.intersects(node_rect(node))]
        comments = [i for i, each in enumerate(graph.comments) if box.contains(comment_rect(each))]
        self.graph_scene.select([*self._before.nodes, *nodes], [*self._before.comments, *comments])

    def clean_up(self) -> None:
        self.graph_scene.removeItem(self._box)


class Move(Drag):
    """Moves the selection. A comment takes along the nodes inside it."""

    def __init__(self, canvas: CanvasView, commands: GraphCommands, start: QPointF) -> None:
        super().__init__(canvas, start)
        self._commands = commands
        self._part = commands.selected_part()
        self._comments = self.graph_scene.selection().comments

    def update(self, point: QPointF) -> None:
        offset = QPointF(*snapped(point - self.start))
        for node in self._part.nodes:
            self.graph_scene.nodes[node.id].setPos(node_rect(node).topLeft() + offset)
        for index, comment in zip(self._comments, self._part.comments, strict=True):
            self.graph_scene.comments[index].setPos(QPointF(*comment.position) + offset)
        self.graph_scene.route_wires({node.id for node in self._part.nodes})

    def finish(self, point: QPointF | None) -> None:
        if point is not None:
            self._commands.move_by(snapped(point - self.start))

    def clean_up(self) -> None:
        self.graph_scene.restore()


class Resize(Drag):
    def __init__(self, canvas: CanvasView, start: QPointF, item: CommentItem) -> None:
        super().__init__(canvas, start)
        self._item = item
        self._resized = self._original = item.comment

    def update(self, point: QPointF) -> None:
        width, height = snapped(QPointF(*self._original.size) + point - self.start)
        self._resized = replace(self._original, size=(max(width, 100.0), max(height, 60.0)))
        self._item.show_comment(self._resized)

    def finish(self, point: QPointF | None) -> None:
        changed = graph_changes.with_comments(
            self.open_graph.graph, {self._item.index: self._resized}
        )
        self.open_graph.change("Resize comment", changed)

    def clean_up(self) -> None:
        self.graph_scene.restore()


class Connect(Drag):
    """Draws a wire from a port. From a data input that has one, it detaches that wire instead."""

    def __init__(
        self, canvas: CanvasView, commands: GraphCommands, start: QPointF, node: str, socket: Socket
    ) -> None:
        super().__init__(canvas, start)
        self._commands = commands
        self._start_end, self._socket = End(node, socket.port.name), socket
        self._detached: list[Wire] = []
        source = None if socket.is_output else self.open_graph.wiring.sources.get(self._start_end)
        if source and (output := self.graph_scene.socket(source, is_output=True)):
            self._detached = [(str(source), str(self._start_end))]
            self._start_end, self._socket = source, output
        self._line = WireItem(*wire_style(self._socket))
        self._line.setZValue(10)
        self._line.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self._shown = False

    def update(self, point: QPointF) -> None:
        if not self._shown:
            self._show()
        self._line.hide()  # Or else it would be what is under the mouse.
        target, reason = self._target(point)
        self._line.show()
        from_output = self._socket.is_output
        fits = target is not None and reason is None
        loose = (
            self.graph_scene.anchor(target, is_output=not from_output) if target and fits else point
        )
        wire_start = self.graph_scene.anchor(self._start_end, is_output=from_output)
        self._line.color = QColor(style.ERROR) if reason else wire_style(self._socket)[0]
        self._line.route(*((wire_start, loose) if from_output else (loose, wire_start)))
        self.canvas.show_message(reason or "")

    def finish(self, point: QPointF | None) -> None:
        if point is None:
            return
        target, reason = self._target(point)
        graph = graph_changes.without(self.open_graph.graph, wires=self._detached)
        if reason:
            self.canvas.refuse(reason)
        elif target:
            start, end = self._ends(target)
            if (str(start), str(end)) not in self._detached:
                self.open_graph.change("Connect", graph_changes.connected(graph, start, end))
        elif self._detached:
            self.open_graph.change("Disconnect", graph)
        elif not isinstance(self.graph_scene.item_under(point), NodeItem):
            self._commands.search(point, (self._start_end, self._socket))

    def clean_up(self) -> None:
        if self._shown:
            self.graph_scene.removeItem(self._line)
            for item in self.graph_scene.nodes.values():
                item.highlight(None)
            self.graph_scene.restore()
            self.canvas.show_message("")

    def _show(self) -> None:
        self._shown = True
        self.graph_scene.addItem(self._line)
        for wire in self._detached:
            self.graph_scene.wires[wire].hide()
        side = not self._socket.is_output
        for node, item in self.graph_scene.nodes.items():
            fitting = {(port, side) for port in self._fitting(node)}
            item.highlight(
                fitting | {(self._start_end.port, not side)}
                if node == self._start_end.node
                else fitting
            )

    def _fitting(self, node: str) -> list[str]:
        node_type = self.open_graph.wiring.types.get(node)
        kind, from_output = self._socket.port.kind, self._socket.is_output
        if node_type is None or (node == self._start_end.node and kind is not IMPULSE):
            return []
        return [port.name for port in fitting_ports(node_type, kind, from_output=from_output)]

    def _ends(self, target: End) -> tuple[End, End]:
        return (self._start_end, target) if self._socket.is_output else (target, self._start_end)

    def _target(self, point: QPointF) -> tuple[End | None, str | None]:
        """The port that a drop here means, and why it would be refused."""
        item = self.graph_scene.item_under(point)
        if not isinstance(item, NodeItem):
            return None, None
        socket = item.socket_at(point) or item.field_at(point)
        if item.id == self._start_end.node and socket in (None, self._socket):
            return None, None
        if socket is None:
            taken = self.open_graph.wiring.sources if self._socket.is_output else {}
            ends = sorted((End(item.id, p) for p in self._fitting(item.id)), key=taken.__contains__)
            if not ends:
                return None, f"{item.geometry.title} has no port for {self._socket.port.kind.noun}"
            target = ends[0]
        elif socket.is_output == self._socket.is_output:
            sides = "outputs" if socket.is_output else "inputs"
            return None, f"both are {sides}; a wire goes from an output to an input"
        else:
            target = End(item.id, socket.port.name)
        return target, self.open_graph.wiring.refusal(*self._ends(target))
