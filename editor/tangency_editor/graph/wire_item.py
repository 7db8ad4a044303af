"""A wire on the canvas, with its last value and its flash during play."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPainterPathStroker, QPen
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from tangency_editor.graph.appearance import faded, font, text_width
from tangency_editor.graph.node_item import draw_text
from tangency_editor.widgets import style

FLASH = "#ffb020"
_LEAST_FIELD = 36


class WireItem(QGraphicsItem):
    def __init__(self, color: QColor, thickness: float) -> None:
        super().__init__()
        self.color = color
        self.thickness = thickness
        self.glow = 0.0
        self.path = QPainterPath()
        self.label = WireLabel(color)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIsSelectable)

    def route(self, start: QPointF, end: QPointF, field: QRectF | None = None) -> None:
        """Curves from an output to an input. The label goes on the input's `field`, or midway."""
        self.prepareGeometryChange()
        across, down = end.x() - start.x(), abs(end.y() - start.y())
        tangent = QPointF(min(max(abs(across) / 2, min(down / 2, 50), 20), 160), 0)
        self.path = QPainterPath(start)
        self.path.cubicTo(start + tangent, end - tangent, end)
        self.label.place(field, self.path.pointAtPercent(0.5))

    def set_glow(self, glow: float) -> None:
        self.glow = glow
        self.update()

    def boundingRect(self) -> QRectF:
        return self.path.controlPointRect().adjusted(-8, -8, 8, 8)

    def shape(self) -> QPainterPath:
        stroker = QPainterPathStroker()
        stroker.setWidth(10)
        return stroker.createStroke(self.path)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        if self.isSelected():
            painter.strokePath(self.path, QPen(faded(style.ACCENT, 0.7), self.thickness + 4))
        painter.strokePath(self.path, QPen(self.color, self.thickness))
        if self.glow:
            painter.strokePath(self.path, QPen(faded(FLASH, self.glow * 0.3), 12))
            painter.strokePath(self.path, QPen(faded(FLASH, self.glow), 4))


class WireLabel(QGraphicsItem):
    """A wire's last value or impulse count. It is a separate item, to be drawn above nodes."""

    def __init__(self, color: QColor) -> None:
        super().__init__()
        self.text = ""
        self._color = color
        self._field: QRectF | None = None
        self._rect = QRectF()
        self.setZValue(3)

    def place(self, field: QRectF | None, middle: QPointF) -> None:
        self._field = field
        self.setPos(QPointF(field.left(), field.center().y()) if field else middle)
        self._fit()

    def set_text(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self._fit()

    def _fit(self) -> None:
        self.prepareGeometryChange()
        width = text_width(self.text[:60], 10) + 12
        if self._field:
            width = min(width, max(self._field.width() + 6, _LEAST_FIELD))
        self._rect = QRectF(0 if self._field else -width / 2, -8, width, 16)
        self.setVisible(bool(self.text))
        self.update()

    def boundingRect(self) -> QRectF:
        return self._rect.adjusted(-1, -1, 1, 1)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        painter.setPen(QPen(faded(self._color, 0.7), 1))
        painter.setBrush(QColor(style.DEEP))
        painter.drawRoundedRect(self._rect, 8, 8)
        painter.setFont(font(10))
        inner = self._rect.adjusted(3, 0, -3, 0)
        draw_text(painter, inner, self.text, "#ffffff", Qt.AlignmentFlag.AlignCenter)
