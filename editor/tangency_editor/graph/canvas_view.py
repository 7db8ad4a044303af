"""The view of the canvas: its grid, pan, zoom and transient messages."""

from math import floor

from PySide6.QtCore import QPointF, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QCursor, QPainter, QPen, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QFrame, QGraphicsView

from tangency_editor.graph.appearance import GRID, faded
from tangency_editor.graph.graph_scene import GraphScene
from tangency_editor.graph.layout import bounds, comment_rect, node_rect
from tangency_editor.widgets import style
from tangency_editor.widgets.labels import plain_label

MIN_ZOOM, MAX_ZOOM = 0.1, 2.5
_READABLE_ZOOM = 0.6
"""Framing a whole graph zooms out no further, so that its text stays legible."""
_MESSAGE_MILLISECONDS = 6000
_EMPTY = "Right-click or press Space to add a node.\nBegin with an event, such as On Contact Start."


class CanvasView(QGraphicsView):
    """Owns the pan and zoom. This is all that commands, drags and inline editing depend on."""

    def __init__(self, graph_scene: GraphScene) -> None:
        super().__init__(graph_scene)
        self.graph_scene = graph_scene
        self.open_graph = graph_scene.open_graph
        self._auto_framed = True
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.NoAnchor)
        self.setResizeAnchor(QGraphicsView.ViewportAnchor.AnchorViewCenter)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.BoundingRectViewportUpdate)
        self.message = plain_label(parent=self, wrap=True)
        self.message.setStyleSheet(
            f"background: #40201f; border: 1px solid {style.ERROR}; border-radius: 4px;"
            "padding: 4px 8px; color: white"
        )
        self.message.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.message.hide()
        self._expiry = QTimer(self, singleShot=True, interval=_MESSAGE_MILLISECONDS)
        self._expiry.timeout.connect(self.message.hide)
        self._was_empty = True
        self.open_graph.changed.connect(self._follow_emptiness)

    @property
    def zoom(self) -> float:
        return self.transform().m11()

    @property
    def visible_rect(self) -> QRectF:
        return self.mapToScene(self.viewport().rect()).boundingRect()

    def show_message(self, text: str) -> None:
        """Shows a message over the canvas for a few seconds. An empty one hides it."""
        sentence = text[:1].upper() + text[1:300]
        self.message.setText(sentence)
        self.message.setVisible(bool(text))
        width = min(self.fontMetrics().horizontalAdvance(sentence) + 32, self.width() - 16)
        height = self.message.heightForWidth(width)
        self.message.setGeometry(
            (self.width() - width) // 2, self.height() - height - 8, width, height
        )
        self._expiry.start()

    def refuse(self, reason: str) -> None:
        self.show_message(reason)
        self.open_graph.document.notice.emit(self.message.text())

    def pan_by(self, offset: QPointF) -> None:
        self._auto_framed = False
        across, down = self.horizontalScrollBar(), self.verticalScrollBar()
        across.setValue(across.value() + round(offset.x() * self.zoom))
        down.setValue(down.value() + round(offset.y() * self.zoom))

    def frame_selection(self) -> None:
        selected = [each.sceneBoundingRect() for each in self.graph_scene.selectedItems()]
        self._fit(bounds(selected) if selected else self._whole(), MIN_ZOOM)

    def frame_all(self) -> None:
        """Shows all of the graph that fits while it can still be read, from its top left."""
        self._fit(self._whole(), _READABLE_ZOOM)
        self._auto_framed = True

    def reveal(self, node: str) -> None:
        self._auto_framed = False
        self.ensureVisible(self.graph_scene.nodes[node].sceneBoundingRect(), 12, 12)

    def free_point(self) -> QPointF:
        """Where something new goes: at the mouse, or else in view and clear of the nodes."""
        mouse = self.viewport().mapFromGlobal(QCursor.pos())
        if self.viewport().rect().contains(mouse):
            return self.mapToScene(mouse)
        spot = QRectF(
            self.visible_rect.topLeft() + QPointF(GRID, GRID), QRectF(0, 0, 220, 120).size()
        )
        for rect in sorted(map(node_rect, self.open_graph.graph.nodes), key=QRectF.left):
            if rect.intersects(spot):
                spot.moveLeft(rect.right() + 3 * GRID)
        return spot.topLeft()

    def _whole(self) -> QRectF:
        graph = self.open_graph.graph
        return bounds([*map(node_rect, graph.nodes), *map(comment_rect, graph.comments)])

    def _fit(self, rect: QRectF, least_zoom: float) -> None:
        self._auto_framed = False
        rect, room = rect.adjusted(-GRID, -GRID, GRID, GRID), self.viewport().size()
        fits = min(room.width() / rect.width(), room.height() / rect.height(), 1.0)
        zoom = max(fits, least_zoom)
        self.setTransform(QTransform.fromScale(zoom, zoom))
        half_width, half_height = room.width() / zoom / 2, room.height() / zoom / 2
        self.centerOn(rect.left() + half_width, min(rect.center().y(), rect.top() + half_height))

    def _follow_emptiness(self) -> None:
        if self._was_empty != self._is_empty():
            self._was_empty = self._is_empty()
            self.viewport().update()

    def _is_empty(self) -> bool:
        return not self.open_graph.graph.nodes and not self.open_graph.graph.comments

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._auto_framed:
            self.frame_all()

    def wheelEvent(self, event: QWheelEvent) -> None:
        at = event.position().toPoint()
        before = self.mapToScene(at)
        zoom = min(max(self.zoom * 1.15 ** (event.angleDelta().y() / 120), MIN_ZOOM), MAX_ZOOM)
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.pan_by(before - self.mapToScene(at) - QPointF(event.angleDelta().x() / 2 / zoom, 0))

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        painter.fillRect(rect, QColor(style.DEEP))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for spacing, strength in ((GRID, 0.025), (5 * GRID, 0.04)):
            if spacing * self.zoom >= 9:
                painter.setPen(QPen(faded("#ffffff", strength), 0))
                for x in _multiples(spacing, rect.left(), rect.right()):
                    painter.drawLine(QPointF(x, rect.top() - 1), QPointF(x, rect.bottom() + 1))
                for y in _multiples(spacing, rect.top(), rect.bottom()):
                    painter.drawLine(QPointF(rect.left() - 1, y), QPointF(rect.right() + 1, y))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self._is_empty():
            painter.save()
            painter.resetTransform()
            painter.setPen(QColor(style.MUTED))
            painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, _EMPTY)
            painter.restore()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        # Qt would slide the old pixels along: the hint's, and those of items that have just gone.
        self.viewport().update()


def _multiples(spacing: int, low: float, high: float) -> range:
    return range(floor(low / spacing) * spacing, floor(high) + 2, spacing)
