"""What a drag on the canvas does. Each shows its effect as it goes, and is one undo step."""

from msgspec.structs import replace
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen

from tangency.behaviour.kinds import IMPULSE
from tangency.behaviour.wiring import End, Wire
from tangency_editor.graph import changes
from tangency_editor.graph.board import wire_look
from tangency_editor.graph.canvas_view import CanvasView
from tangency_editor.graph.commands import Commands
from tangency_editor.graph.comment_item import CommentItem
from tangency_editor.graph.layout import comment_rect, node_rect, snapped
from tangency_editor.graph.look import faded
from tangency_editor.graph.node_item import NodeItem
from tangency_editor.graph.node_shape import Socket
from tangency_editor.graph.palette import fitting_ports
from tangency_editor.graph.wire_item import WireItem
from tangency_editor.widgets import style


class Drag:
    """Points are in the scene. `finish` gets one only if the mouse really moved."""

    def __init__(self, canvas: CanvasView, start: QPointF) -> None:
        self.canvas = canvas
        self.board = canvas.board
        self.opened = canvas.opened
        self.start = start

    def update(self, point: QPointF) -> None:
        raise NotImplementedError

    def finish(self, point: QPointF | None) -> None:
        """Makes the change. `clean_up` has been called."""

    def clean_up(self) -> None:
        """Takes away what only the drag showed."""


class Pan(Drag):
    def update(self, point: QPointF) -> None:
        self.canvas.pan_by(self.start - point)


class BoxSelect(Drag):
    def __init__(self, canvas: CanvasView, start: QPointF) -> None:
        super().__init__(canvas, start)
        self._before = self.board.picked()
        pen = QPen(QColor(style.ACCENT), 0)
        self._box = self.board.addRect(QRectF(), pen, faded(style.ACCENT, 0.12))
        self._box.setZValue(10)

    def update(self, point: QPointF) -> None:
        box, graph = QRectF(self.start, point).normalized(), self.opened.graph
        self._box.setRect(box)
        nodes = [node.id for node in graph.nodes if box.intersects(node_rect(node))]
        comments = [i for i, each in enumerate(graph.comments) if box.contains(comment_rect(each))]
        self.board.pick([*self._before.nodes, *nodes], [*self._before.comments, *comments])

    def clean_up(self) -> None:
        self.board.removeItem(self._box)


class Move(Drag):
    """Moves the selection. A comment takes along the nodes inside it."""

    def __init__(self, canvas: CanvasView, commands: Commands, start: QPointF) -> None:
        super().__init__(canvas, start)
        self._commands = commands
        self._part = commands.selected_part()
        self._comments = self.board.picked().comments

    def update(self, point: QPointF) -> None:
        offset = QPointF(*snapped(point - self.start))
        for node in self._part.nodes:
            self.board.nodes[node.id].setPos(node_rect(node).topLeft() + offset)
        for index, comment in zip(self._comments, self._part.comments, strict=True):
            self.board.comments[index].setPos(QPointF(*comment.position) + offset)
        self.board.stretch_wires({node.id for node in self._part.nodes})

    def finish(self, point: QPointF | None) -> None:
        if point is not None:
            self._commands.move_by(snapped(point - self.start))

    def clean_up(self) -> None:
        self.board.restore()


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
        changed = changes.with_comments(self.opened.graph, {self._item.index: self._resized})
        self.opened.change("Resize comment", changed)

    def clean_up(self) -> None:
        self.board.restore()


class Connect(Drag):
    """Draws a wire from a port. From a data input that has one, it picks that wire up instead."""

    def __init__(
        self, canvas: CanvasView, commands: Commands, start: QPointF, node: str, socket: Socket
    ) -> None:
        super().__init__(canvas, start)
        self._commands = commands
        self._held, self._socket = End(node, socket.port.name), socket
        self._lifted: list[Wire] = []
        source = None if socket.is_output else self.opened.wiring.sources.get(self._held)
        if source and (output := self.board.socket(source, is_output=True)):
            self._lifted = [(str(source), str(self._held))]
            self._held, self._socket = source, output
        self._line = WireItem(*wire_look(self._socket))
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
        loose = self.board.anchor(target, is_output=not from_output) if target and fits else point
        held = self.board.anchor(self._held, is_output=from_output)
        self._line.color = QColor(style.ERROR) if reason else wire_look(self._socket)[0]
        self._line.stretch(*((held, loose) if from_output else (loose, held)))
        self.canvas.tell(reason or "")

    def finish(self, point: QPointF | None) -> None:
        if point is None:
            return
        target, reason = self._target(point)
        graph = changes.without(self.opened.graph, wires=self._lifted)
        if reason:
            self.canvas.refuse(reason)
        elif target:
            start, end = self._ends(target)
            if (str(start), str(end)) not in self._lifted:
                self.opened.change("Connect", changes.connected(graph, start, end))
        elif self._lifted:
            self.opened.change("Disconnect", graph)
        elif not isinstance(self.board.item_under(point), NodeItem):
            self._commands.search(point, (self._held, self._socket))

    def clean_up(self) -> None:
        if self._shown:
            self.board.removeItem(self._line)
            for item in self.board.nodes.values():
                item.highlight(None)
            self.board.restore()
            self.canvas.tell("")

    def _show(self) -> None:
        self._shown = True
        self.board.addItem(self._line)
        for wire in self._lifted:
            self.board.wires[wire].hide()
        side = not self._socket.is_output
        for node, item in self.board.nodes.items():
            fitting = {(port, side) for port in self._fitting(node)}
            item.highlight(
                fitting | {(self._held.port, not side)} if node == self._held.node else fitting
            )

    def _fitting(self, node: str) -> list[str]:
        node_type = self.opened.wiring.types.get(node)
        kind, from_output = self._socket.port.kind, self._socket.is_output
        if node_type is None or (node == self._held.node and kind is not IMPULSE):
            return []
        return [port.name for port in fitting_ports(node_type, kind, from_output=from_output)]

    def _ends(self, target: End) -> tuple[End, End]:
        return (self._held, target) if self._socket.is_output else (target, self._held)

    def _target(self, point: QPointF) -> tuple[End | None, str | None]:
        """The port that a drop here means, and why it would be refused."""
        item = self.board.item_under(point)
        if not isinstance(item, NodeItem):
            return None, None
        socket = item.socket_at(point) or item.field_at(point)
        if item.id == self._held.node and socket in (None, self._socket):
            return None, None
        if socket is None:
            taken = self.opened.wiring.sources if self._socket.is_output else {}
            ends = sorted((End(item.id, p) for p in self._fitting(item.id)), key=taken.__contains__)
            if not ends:
                return None, f"{item.form.title} has no port for {self._socket.port.kind.noun}"
            target = ends[0]
        elif socket.is_output == self._socket.is_output:
            sides = "outputs" if socket.is_output else "inputs"
            return None, f"both are {sides}; a wire goes from an output to an input"
        else:
            target = End(item.id, socket.port.name)
        return target, self.opened.wiring.refusal(*self._ends(target))
