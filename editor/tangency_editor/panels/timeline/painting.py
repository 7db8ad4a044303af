"""Draws the timeline's ruler, rows and cursor."""

from bisect import bisect_left
from math import inf

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from tangency.recording.tracks import Bar, Track, TrackKind
from tangency.scene.choices import Response
from tangency_editor.panels.timeline.axis import StepAxis
from tangency_editor.widgets import style

RULER = 22
ROW = 20
_LEAST_BAR_PIXELS = 3
_CENTRED = Qt.AlignmentFlag.AlignVCenter
_MARK_COLORS = {TrackKind.EVENT: style.TEXT, TrackKind.ERROR: style.ERROR}
BAR_COLORS = {Response.Block.value: "#56b4e9", Response.Overlap.value: "#e69f00"}


def ends_at(bar: Bar) -> float:
    return inf if bar.end is None else bar.end


def paint_ruler(painter: QPainter, axis: StepAxis, area: QRectF) -> None:
    painter.fillRect(QRectF(0, 0, area.width(), RULER), QColor(style.WINDOW))
    for step in axis.ticks():
        x = round(axis.x(step))
        painter.setPen(QColor(style.RAISED))
        painter.drawLine(QPointF(x, RULER - 6), QPointF(x, area.height()))
        painter.setPen(QColor(style.MUTED))
        if x + 3 + painter.fontMetrics().horizontalAdvance(label := f"{step:,}") < area.width():
            painter.drawText(QRectF(x + 3, 0, 80, RULER), _CENTRED, label)
    x = 8
    for name, color in BAR_COLORS.items():
        painter.fillRect(QRectF(x, RULER / 2 - 4, 12, 8), QColor(color))
        painter.drawText(QRectF(x + 16, 0, 80, RULER), _CENTRED, name)
        x += 28 + painter.fontMetrics().horizontalAdvance(name)


def paint_label(painter: QPainter, text: str, area: QRectF) -> None:
    painter.setPen(QColor(style.TEXT))
    room = area.adjusted(8, 0, -10, 0)
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(room.width()))
    painter.drawText(room, _CENTRED | Qt.TextFlag.TextSingleLine, shown)


def paint_bars(painter: QPainter, track: Track, axis: StepAxis, top: float, last_step: int) -> None:
    """Bars that would fall on pixels already painted are skipped, so any number costs the same."""
    bars, index = track.bars, bisect_left(track.bars, axis.first, key=ends_at)
    while index < len(bars) and bars[index].start <= axis.last:
        bar = bars[index]
        left = axis.x(max(bar.start, axis.first))
        right = max(axis.x(min(ends_at(bar), last_step, axis.last)), left + _LEAST_BAR_PIXELS)
        color = _MARK_COLORS.get(track.kind) or BAR_COLORS.get(bar.detail, style.MUTED)
        painter.fillRect(QRectF(left, top + 4, right - left, ROW - 8), QColor(color))
        index = bisect_left(bars, axis.step(right), index + 1, key=ends_at)


def paint_cursor(painter: QPainter, x: float, height: float) -> None:
    painter.fillRect(QRectF(x - 1, 0, 2, height), QColor(style.ACCENT))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(style.ACCENT))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.drawPolygon([QPointF(x - 6, 0), QPointF(x + 6, 0), QPointF(x, 9)])
