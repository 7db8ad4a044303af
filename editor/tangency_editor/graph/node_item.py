"""A node on the canvas. It only draws: the canvas handles the mouse."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from tangency.behaviour.kinds import BOOL, COLOR, IMPULSE
from tangency.behaviour.library import NODE_TYPES
from tangency.scene.graphs import Node
from tangency_editor.graph.appearance import NODE_BODY, category_color, faded, font, kind_color
from tangency_editor.graph.node_geometry import HEADER, MARGIN, ROW, Socket, geometry_of
from tangency_editor.widgets import style

SOCKET_GRAB_RADIUS = 10
_RADIUS = 6
_NOTE_WIDTH = 240
_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
_RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight
_WRAPPED = Qt.TextFlag.TextWordWrap
_ARROW = QPolygonF([QPointF(*xy) for xy in ((-4, -5), (1, -5), (6, 0), (1, 5), (-4, 5))])
_TICK = QPolygonF([QPointF(-4, 0), QPointF(-1, 3), QPointF(4, -3)])
_CHEVRON = QPolygonF([QPointF(-3, -1.5), QPointF(0, 1.5), QPointF(3, -1.5)])


class InlineValue(NamedTuple):
    """An unwired input as it is shown. A hint is placeholder text for an input with no value."""

    text: str
    is_hint: bool = False
    is_ticked: bool = False


@dataclass(frozen=True)
class NodeState:
    """All that a node's item draws. `fields` has the inline value of each unwired input."""

    node: Node
    fields: dict[str, InlineValue] = field(default_factory=dict)
    wired: frozenset[tuple[str, bool]] = frozenset()
    note: str = ""
    note_color: str = style.ERROR
    breakpoint: bool = False


def draw_text(painter: QPainter, rect: QRectF, text: str, color: QColor | str, flags: Any) -> None:
    """One line, shortened to fit."""
    line = text[:200].replace("\n", " ")
    shown = QFontMetricsF(painter.font()).elidedText(
        line, Qt.TextElideMode.ElideRight, rect.width()
    )
    painter.setPen(QColor(color))
    painter.drawText(rect, flags, shown)


class NodeItem(QGraphicsItem):
    def __init__(self, state: NodeState) -> None:
        super().__init__()
        self.state = state
        self.geometry = geometry_of(state.node.type)
        self._note_rect = QRectF()
        self._fitting: set[tuple[str, bool]] | None = None
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIsSelectable)
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.show_state(state)

    @property
    def id(self) -> str:
        return self.state.node.id

    def show_state(self, state: NodeState) -> None:
        self.prepareGeometryChange()
        self.state, self.geometry = state, geometry_of(state.node.type)
        self.setPos(*(state.node.position or (0.0, 0.0)))
        self.setZValue(2 if state.note else 1)
        self._note_rect = QRectF()
        if state.note:
            width = max(self.geometry.rect.width(), _NOTE_WIDTH)
            room = QRectF(0, 0, width - 12, 1000)
            height = QFontMetricsF(font(11)).boundingRect(room, _WRAPPED, state.note).height()
            self._note_rect = QRectF(0, self.geometry.rect.height() + 4, width, height + 8)
        self.update()

    def highlight(self, fitting: set[tuple[str, bool]] | None) -> None:
        """Dims the ports other than these, each a name and whether it is an output."""
        self._fitting = fitting
        self.update()

    def socket_at(self, point: QPointF) -> Socket | None:
        """`point` is in the scene, here and below."""
        local = self.mapFromScene(point)
        for socket in self.geometry.sockets:
            away = local - socket.at
            if abs(away.x()) <= SOCKET_GRAB_RADIUS and abs(away.y()) <= ROW / 2:
                return socket
        return None

    def field_at(self, point: QPointF) -> Socket | None:
        local = self.mapFromScene(point)
        sockets = (self.geometry.inputs[name] for name in self.state.fields)
        return next((each for each in sockets if each.field and each.field.contains(local)), None)

    def is_breakpoint_at(self, point: QPointF) -> bool:
        return (self.mapFromScene(point) - self.geometry.breakpoint_at).manhattanLength() <= 10

    def boundingRect(self) -> QRectF:
        return self.geometry.rect.adjusted(-SOCKET_GRAB_RADIUS, -3, SOCKET_GRAB_RADIUS, 5).united(
            self._note_rect
        )

    def shape(self) -> QPainterPath:
        path = QPainterPath()
        path.addRect(self.geometry.rect.adjusted(-SOCKET_GRAB_RADIUS, 0, SOCKET_GRAB_RADIUS, 0))
        return path

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        self._paint_body(painter)
        if option.levelOfDetailFromTransform(painter.worldTransform()) < 0.3:
            return
        painter.setFont(font(bold=True))
        title = QRectF(MARGIN - 2, 0, self.geometry.rect.width() - 2.5 * MARGIN, HEADER)
        draw_text(painter, title, self.geometry.title, "#ffffff", _LEFT)
        painter.setPen(
            QPen(QColor("#ffffff") if self.state.breakpoint else faded("#fff", 0.25), 1.2)
        )
        painter.setBrush(QColor("#ff3b30") if self.state.breakpoint else faded("#000", 0.12))
        radius = 5.5 if self.state.breakpoint else 4.0
        painter.drawEllipse(self.geometry.breakpoint_at, radius, radius)
        for socket in self.geometry.sockets:
            self._paint_socket(painter, socket)
        painter.setOpacity(1)
        if self.state.note:
            self._paint_note(painter)

    def _paint_body(self, painter: QPainter) -> None:
        rect, node_type = self.geometry.rect, NODE_TYPES.get(self.state.node.type)
        outline = QPainterPath()
        outline.addRoundedRect(rect, _RADIUS, _RADIUS)
        header = QPainterPath()
        header.addRect(0, 0, rect.width(), HEADER)
        painter.fillPath(outline.translated(0, 3), faded("#000", 0.35))
        painter.fillPath(outline, QColor(NODE_BODY))
        color = category_color(node_type.category if node_type else "")
        painter.fillPath(outline.intersected(header), color)
        edge = style.ACCENT if self.isSelected() else self.state.note and self.state.note_color
        painter.strokePath(outline, QPen(QColor(edge or style.BORDER), 2 if edge else 1))

    def _paint_socket(self, painter: QPainter, socket: Socket) -> None:
        port, key = socket.port, (socket.port.name, socket.is_output)
        painter.setOpacity(1 if self._fitting is None or key in self._fitting else 0.25)
        color = kind_color(port.kind)
        painter.setPen(QPen(color, 1.5))
        painter.setBrush(color if key in self.state.wired else QColor(style.DEEP))
        if port.kind is IMPULSE:
            painter.drawPolygon(_ARROW.translated(socket.at))
        else:
            painter.drawEllipse(socket.at, 4.2, 4.2)
        painter.setFont(font())
        row = QRectF(MARGIN, socket.at.y() - ROW / 2, self.geometry.rect.width() - 2 * MARGIN, ROW)
        draw_text(painter, row, port.title, style.TEXT, _RIGHT if socket.is_output else _LEFT)
        if socket.field and port.name in self.state.fields:
            self._paint_field(painter, socket, socket.field)

    def _paint_field(self, painter: QPainter, socket: Socket, rect: QRectF) -> None:
        kind, (text, is_hint, is_ticked) = socket.port.kind, self.state.fields[socket.port.name]
        painter.setPen(QPen(QColor(style.BORDER), 0.8))
        painter.setBrush(QColor(style.DEEP))
        painter.drawRoundedRect(rect, 3, 3)
        inner = rect.adjusted(4, 0, -3, 0)
        if kind is BOOL:
            painter.setPen(QPen(QColor(style.ACCENT), 2))
            if is_ticked:
                painter.drawPolyline(_TICK.translated(rect.center()))
            return
        if kind.options:
            painter.setPen(QPen(QColor(style.MUTED), 1.2))
            painter.drawPolyline(_CHEVRON.translated(rect.right() - 8, rect.center().y()))
            inner.adjust(0, 0, -10, 0)
        elif kind is COLOR:
            painter.setBrush(QColor(text[:7]))
            painter.drawRoundedRect(swatch_of(rect).adjusted(2, 2, -2, -2), 2, 2)
            inner.adjust(rect.height() - 2, 0, 0, 0)
        painter.setFont(font(11))
        draw_text(painter, inner, text, style.DISABLED if is_hint else style.TEXT, _LEFT)

    def _paint_note(self, painter: QPainter) -> None:
        painter.setPen(QPen(QColor(self.state.note_color), 1))
        painter.setBrush(QColor(self.state.note_color).darker(420))
        painter.drawRoundedRect(self._note_rect.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
        painter.setFont(font(11))
        painter.setPen(QColor("#ffffff"))
        painter.drawText(self._note_rect.adjusted(6, 4, -6, -3), _WRAPPED, self.state.note)


def swatch_of(field_rect: QRectF) -> QRectF:
    return QRectF(field_rect.x(), field_rect.y(), field_rect.height(), field_rect.height())
