"""A titled frame behind some nodes. It is dragged by its title, and resized by its corner."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from tangency.scene.graphs import Comment
from tangency_editor.graph.appearance import faded, font
from tangency_editor.graph.node_item import draw_text
from tangency_editor.widgets import style

_TITLE = 28
_RESIZE_CORNER = 18


class CommentItem(QGraphicsItem):
    def __init__(self, index: int, comment: Comment) -> None:
        super().__init__()
        self.index = index
        self.comment = comment
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIsSelectable)
        self.setZValue(-1)
        self.show_comment(comment)

    def show_comment(self, comment: Comment) -> None:
        self.prepareGeometryChange()
        self.comment = comment
        self.setPos(*comment.position)
        self.update()

    @property
    def title_rect(self) -> QRectF:
        return QRectF(0, 0, self.comment.size[0], _TITLE)

    @property
    def resize_rect(self) -> QRectF:
        width, height = self.comment.size
        return QRectF(
            width - _RESIZE_CORNER, height - _RESIZE_CORNER, _RESIZE_CORNER, _RESIZE_CORNER
        )

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, *self.comment.size).adjusted(-2, -2, 2, 2)

    def shape(self) -> QPainterPath:
        path = QPainterPath()
        path.addRect(self.title_rect)
        path.addRect(self.resize_rect)
        return path

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        edge = QColor(style.ACCENT) if self.isSelected() else faded(style.MUTED, 0.4)
        painter.setPen(QPen(edge, 1.5))
        painter.setBrush(faded(style.ACCENT, 0.06))
        painter.drawRoundedRect(QRectF(0, 0, *self.comment.size), 8, 8)
        corner = self.resize_rect.bottomRight() - QPointF(4, 4)
        for reach in (5, 10):
            painter.drawLine(corner - QPointF(reach, 0), corner - QPointF(0, reach))
        painter.setFont(font(14, bold=True))
        title = self.title_rect.adjusted(12, 4, -12, 0)
        draw_text(painter, title, self.comment.text, style.MUTED, Qt.AlignmentFlag.AlignVCenter)
