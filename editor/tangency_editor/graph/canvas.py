"""The canvas's mouse, keys and drops."""

from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import (
    QAction,
    QContextMenuEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip

from tangency.behaviour import kinds
from tangency.behaviour.library import NODE_TYPES
from tangency.behaviour.wiring import End
from tangency.scene.paths import relative_path
from tangency_editor.graph import drags
from tangency_editor.graph.canvas_view import CanvasView
from tangency_editor.graph.commands import GraphCommands
from tangency_editor.graph.comment_item import CommentItem
from tangency_editor.graph.debugger import NO_VALUE
from tangency_editor.graph.graph_scene import GraphScene
from tangency_editor.graph.inline_editor import InlineEditor
from tangency_editor.graph.node_item import NodeItem
from tangency_editor.graph.wire_item import WireItem
from tangency_editor.operations.asset_drag import AssetTarget
from tangency_editor.operations.graph_attachments import collider_reference
from tangency_editor.operations.project import is_scene_file
from tangency_editor.operations.slot_drag import dragged_slots
from tangency_editor.widgets.menus import context_menu
from tangency_editor.widgets.plain_text import tooltip

_ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_MOST_SLOTS_DROPPED = 20


class GraphCanvas(CanvasView):
    """Owns the drag in progress, the commands and the inline editor, and routes input to them."""

    slots_dragged_in = Signal()

    def __init__(self, graph_scene: GraphScene) -> None:
        self._drag: drags.Drag | None = None
        super().__init__(graph_scene)
        self._pressed_at: QPoint | None = None
        """Where the button went down, until the mouse has moved far enough to be a drag."""
        self._graph_seen = self.open_graph.graph
        self.inline = InlineEditor(self)
        self.commands = GraphCommands(self, self.inline)
        self.setAcceptDrops(True)
        AssetTarget(self.viewport(), self._takes_prefab, self._take_prefab)
        self.open_graph.changed.connect(self._follow_graph)
        self.open_graph.switched.connect(self.frame_all)

    def _follow_graph(self) -> None:
        """Cancels any drag or inline edit when the graph changes, as by an undo, under it."""
        if self.open_graph.graph is not self._graph_seen:
            self._graph_seen = self.open_graph.graph
            self._end_drag()
            self.inline.editor.dismiss()

    def _end_drag(self) -> drags.Drag | None:
        drag, self._drag = self._drag, None
        if drag:
            drag.clean_up()
            self.viewport().unsetCursor()
        return drag

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.inline.editor.finish(force=True)
        self.setFocus()
        if self._end_drag():
            return
        self._auto_framed = False
        self._pressed_at = event.position().toPoint()
        point = self.mapToScene(self._pressed_at)
        with_alt = event.modifiers() & Qt.KeyboardModifier.AltModifier
        if event.button() != Qt.MouseButton.LeftButton or with_alt:
            self._drag = drags.Pan(self, point)
        else:
            self._drag = self._start_drag(point, adding=bool(event.modifiers() & _ADDING))

    def _start_drag(self, point: QPointF, *, adding: bool) -> drags.Drag | None:
        item = self.graph_scene.item_under(point)
        if isinstance(item, NodeItem) and (socket := item.socket_at(point)):
            return drags.Connect(self, self.commands, point, item.id, socket)
        if not adding and not (item and item.isSelected()):
            self.graph_scene.clearSelection()
        if item is None:
            return drags.BoxSelect(self, point)
        item.setSelected(not (adding and item.isSelected()))
        if isinstance(item, CommentItem) and item.resize_rect.contains(item.mapFromScene(point)):
            return drags.Resize(self, point, item)
        return None if isinstance(item, WireItem) else drags.Move(self, self.commands, point)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        if self._drag is None:
            return
        if self._pressed_at is not None:
            if (at - self._pressed_at).manhattanLength() < QApplication.startDragDistance() / 2:
                return
            self._pressed_at = None
            if isinstance(self._drag, drags.Pan):
                self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
        self._drag.update(self.mapToScene(at))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        at, drag = event.position().toPoint(), self._end_drag()
        point, clicked = self.mapToScene(at), self._pressed_at is not None
        if drag is None:
            return
        drag.finish(None if clicked else point)
        if clicked and event.button() == Qt.MouseButton.RightButton:
            self._show_menu(point)
        elif clicked and isinstance(drag, drags.Move) and not event.modifiers() & _ADDING:
            self._click(point)

    def _click(self, point: QPointF) -> None:
        item = self.graph_scene.item_under(point)
        if not isinstance(item, NodeItem):
            return
        self.graph_scene.select([item.id])
        if socket := item.field_at(point):
            self.inline.click(item, socket, point)
        elif item.is_breakpoint_at(point):
            self.graph_scene.debugger.toggle_breakpoints([item.id])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = self.mapToScene(event.position().toPoint())
        item = self.graph_scene.item_under(point)
        if event.button() != Qt.MouseButton.LeftButton or isinstance(item, NodeItem | WireItem):
            self.mousePressEvent(event)
        elif item is None:
            self.commands.search(point)
        else:
            self.inline.retitle(item)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """The right button also pans, so its menu waits for the release."""
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            self._show_menu(self.free_point())

    def _show_menu(self, point: QPointF) -> None:
        item, commands = self.graph_scene.item_under(point), self.commands
        if item is None:
            commands.search(point)
            return
        if not item.isSelected():
            self.graph_scene.clearSelection()
            item.setSelected(True)
        menu = context_menu(self)
        menu.addActions(
            commands.on_selection[-1:] if isinstance(item, WireItem) else commands.on_selection
        )
        if isinstance(item, NodeItem):
            menu.addSeparator()
            menu.addActions([commands.breakpoint, commands.comment, commands.arrange])
        menu.popup(self.mapToGlobal(self.mapFromScene(point)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.inline.editor.finish(force=True)
        super().wheelEvent(event)

    def _action_for(self, event: QKeyEvent) -> QAction | None:
        keys = QKeySequence(event.keyCombination())
        found = (action for action in self.actions() if keys in action.shortcuts())
        return None if self.inline.editor.isVisible() else next(found, None)

    def event(self, event: QEvent) -> bool:
        """Claims its own keys, which would otherwise be the window's."""
        is_override = event.type() == QEvent.Type.ShortcutOverride
        if is_override and isinstance(event, QKeyEvent) and self._action_for(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            if not self._end_drag():
                self.graph_scene.clearSelection()
        elif action := self._action_for(event):
            self._end_drag()
            action.trigger()
        else:
            event.ignore()

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent) or event.type() != QEvent.Type.ToolTip:
            return super().viewportEvent(event)
        QToolTip.showText(
            event.globalPos(), tooltip(self.help_at(self.mapToScene(event.pos()))), self
        )
        return True

    def help_at(self, point: QPointF) -> str:
        item = self.graph_scene.item_under(point)
        if not isinstance(item, NodeItem) or item.state.node.type not in NODE_TYPES:
            return ""
        if item.is_breakpoint_at(point):
            return "Breakpoint (F9): pauses play after a step in which this node runs."
        if socket := item.socket_at(point) or item.field_at(point):
            lines = [f"{socket.port.title}: {socket.port.kind.noun}"]
            if not socket.is_output:
                last = self.graph_scene.debugger.last_value(End(item.id, socket.port.name))
                if inline_value := item.state.fields.get(socket.port.name):
                    lines.append(inline_value.text)
                if last is not NO_VALUE:
                    lines.append(f"Last value: {kinds.as_text(last)[:500]}")
            return "\n".join(filter(None, lines))
        paragraphs = NODE_TYPES[item.state.node.type].help.replace("`", "").split("\n\n")
        return "\n\n".join(each.replace("\n", " ") for each in paragraphs)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self.dragMoveEvent(event)
        if event.isAccepted():
            self.slots_dragged_in.emit()

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.setAccepted(bool(dragged_slots(event.mimeData())))

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        """A slot fills the input that it is dropped on, or else becomes a Slot Reference."""
        document, point = self.open_graph.document, self.mapToScene(event.position().toPoint())
        slots = [each for each in dragged_slots(event.mimeData()) if each in document.scene.slots]
        item = self.graph_scene.item_under(point)
        socket = item.field_at(point) if isinstance(item, NodeItem) else None
        if not slots:
            self.refuse("that slot is not in this scene")
        elif isinstance(item, NodeItem) and socket:
            self._fill(End(item.id, socket.port.name), socket.port.kind, slots[0])
        else:
            with document.transaction("Add Slot Reference"):
                for row, slot_id in enumerate(slots[:_MOST_SLOTS_DROPPED]):
                    corner = point + QPointF(0, 60 * row)
                    self.commands.add_node("SlotReference", corner, {"slot": slot_id})
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def _file_input_of(self, item: object) -> End | None:
        """The input by which a node is told what to spawn or load, unless it is wired."""
        wiring = self.open_graph.wiring
        if not isinstance(item, NodeItem) or item.id not in wiring.types:
            return None
        inputs = wiring.types[item.id].inputs.values()
        ports = (x for x in inputs if x.kind in (kinds.TEMPLATE, kinds.SCENE))
        return next(
            (End(item.id, x.name) for x in ports if not wiring.is_wired(item.id, x.name)), None
        )

    def _takes_prefab(self, file: Path, at: QPoint) -> bool:
        item = self.graph_scene.item_under(self.mapToScene(at))
        return is_scene_file(file) and (item is None or self._file_input_of(item) is not None)

    def _take_prefab(self, file: Path, at: QPoint) -> None:
        """It fills the Spawn or Load Scene node that it is dropped on, or else makes a Spawn."""
        point, path = (
            self.mapToScene(at),
            relative_path(self.open_graph.document.scene.folder, file),
        )
        if end := self._file_input_of(self.graph_scene.item_under(point)):
            self.inline.store(end, path)
        else:
            self.commands.add_node("Spawn", point, {"template": path})

    def _fill(self, end: End, kind: kinds.Kind, slot_id: str) -> None:
        slot = self.open_graph.document.scene.slot(slot_id)
        if kind in (kinds.SLOT, kinds.TEMPLATE, kinds.ANY):
            self.inline.store(end, slot_id)
        elif kind is not kinds.COLLIDER:
            self.refuse(f"this input takes {kind.noun}, not a slot")
        elif slot.colliders:
            own = slot_id if slot_id in self.open_graph.users else None
            self.inline.store(end, collider_reference(own, slot.colliders[0].id))
        else:
            self.refuse(f'"{slot.label}" has no collider')
