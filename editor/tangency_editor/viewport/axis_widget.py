"""The world's axes in a corner. Click one to look along it, or drag to orbit."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from tangency_editor.render.camera import Camera
from tangency_editor.render.palette import AXIS_COLORS
from tangency_editor.viewport.navigation import SIDES, Navigation
from tangency_editor.widgets import style

_SIZE, _ARM, _BALL = 84, 30, 9
"""Pixels: the widget's side, an axis's length, and the radius of its end."""
_ENDS = {
    "Right": (0, 1),
    "Left": (0, -1),
    "Top": (1, 1),
    "Bottom": (1, -1),
    "Front": (2, 1),
    "Back": (2, -1),
}


class AxisWidget(QWidget):
    def __init__(self, navigation: Navigation) -> None:
        super().__init__()
        self.setFixedSize(_SIZE, _SIZE + 16)
        self.setToolTip("Click an axis for an orthographic view along it, or drag to orbit")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self._navigation = navigation
        self._camera = Camera()
        self._last = QPointF()
        self._dragged = False

    def follow(self, camera: Camera) -> None:
        if camera != self._camera:
            self._camera = camera
            self.update()

    def ends(self) -> dict[str, QPointF]:
        """Where the ball of each side is, from the farthest to the nearest."""
        seen = {side: self._camera.axes[:, axis] * sign for side, (axis, sign) in _ENDS.items()}
        return {
            side: QPointF(_SIZE / 2 + seen[side][0] * _ARM, _SIZE / 2 - seen[side][1] * _ARM)
            for side in sorted(seen, key=lambda side: seen[side][2])
        }

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(18, 20, 25, 130))
            painter.drawRoundedRect(self.rect(), 5, 5)
            font = painter.font()
            font.setPixelSize(11)
            painter.setFont(font)
            painter.setPen(QColor(style.TEXT))
            name = self._facing() or (
                "Orthographic" if self._camera.orthographic else "Perspective"
            )
            painter.drawText(QRectF(0, _SIZE - 3, _SIZE, 16), Qt.AlignmentFlag.AlignCenter, name)
            font.setBold(True)
            painter.setFont(font)
            for side, end in self.ends().items():
                self._paint_end(painter, end, *_ENDS[side])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last, self._dragged = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        shift = event.position() - self._last
        if event.buttons() and (self._dragged or shift.manhattanLength() > 3):
            self._last, self._dragged = event.position(), True
            self._navigation.orbit(shift.x() * 3, shift.y() * 3)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        offsets = {side: end - event.position() for side, end in self.ends().items()}
        under = [side for side, at in offsets.items() if np.hypot(at.x(), at.y()) <= _BALL + 2]
        if under and not self._dragged:
            # A click on the side already in view turns to the opposite one.
            self._navigation.look_at_side(under[0] if under[-1] == self._facing() else under[-1])

    def _facing(self) -> str | None:
        angles = self._camera.yaw, self._camera.pitch
        sides = (side for side in SIDES if SIDES[side] == angles)
        return next(sides, None) if self._camera.orthographic else None

    def _paint_end(self, painter: QPainter, end: QPointF, axis: int, sign: int) -> None:
        color = QColor.fromRgbF(*AXIS_COLORS[axis])
        painter.setPen(QPen(color, 2 if sign > 0 else 1.2))
        painter.setBrush(color if sign > 0 else color.darker(330))
        radius = _BALL if sign > 0 else _BALL - 2.5
        if sign > 0:
            painter.drawLine(QPointF(_SIZE / 2, _SIZE / 2), end)
        painter.drawEllipse(end, radius - 1, radius - 1)
        if sign > 0:
            painter.setPen(QColor(style.DEEP))
            box = QRectF(end.x() - _BALL, end.y() - _BALL, 2 * _BALL, 2 * _BALL)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "XYZ"[axis])
