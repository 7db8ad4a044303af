"""A row for each pair, with a bar for each contact. Drag to scrub, and click a bar to go to it."""

from bisect import bisect_left

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame, QToolTip

from tangency.recording.csv_export import track_labels
from tangency.recording.tracks import Bar, Track, TrackKind
from tangency_editor.panels.timeline import painting
from tangency_editor.panels.timeline.axis import StepAxis, within
from tangency_editor.panels.timeline.painting import ROW, RULER, ends_at
from tangency_editor.play.recording_player import RecordingPlayer
from tangency_editor.widgets import style
from tangency_editor.widgets.plain_text import tooltip

_SNAP_PIXELS = 5
_RIGHT_MARGIN = 12
_HELP = "Drag to scrub. Ctrl+wheel zooms, and Shift+wheel pans."


class TrackView(QAbstractScrollArea):
    chosen = Signal()
    """The user has picked a row, or an event in one."""

    def __init__(self, recording_player: RecordingPlayer) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.tracks: list[Track] = []
        self.current: Track | None = None
        self._recording_player = recording_player
        self._zoom: tuple[float, float] | None = None
        self._pressed_at: float | None = None
        self._scrubbing = False
        self._last_cursor = 0
        recording_player.loaded.connect(self._reset)

    @property
    def axis(self) -> StepAxis:
        recording, width = self._recording_player.recording, self.viewport().width()
        kept = (recording.first_step, recording.last_step) if recording else (0, 0)
        labels = min(230, width // 3)
        shown = within(self._zoom or (kept[0], kept[1] + 10**9), *kept)
        return StepAxis(*shown, labels, max(width - labels - _RIGHT_MARGIN, 1))

    def present(self, tracks: list[Track]) -> None:
        self.tracks = tracks
        rows_seen = max((self.viewport().height() - RULER) // ROW, 1)
        self.verticalScrollBar().setRange(0, max(len(tracks) - rows_seen, 0))
        self.verticalScrollBar().setPageStep(rows_seen)
        axis, step = self.axis, self._recording_player.step
        if self._zoom and step != self._last_cursor and not axis.first <= step <= axis.last:
            shift = step - (axis.first if step < axis.first else axis.last)
            self._zoom = axis.first + shift, axis.last + shift
        self._last_cursor = step
        self.viewport().update()

    def label(self, track: Track) -> str:
        assert self._recording_player.recording
        joint = "  ↔  " if track.kind is TrackKind.CONTACT else "  →  "
        return joint.join(track_labels(self._recording_player.recording, track))

    def choose(self, track: Track) -> None:
        self.current, bar = track, self.verticalScrollBar()
        index = self.tracks.index(track)
        bar.setValue(min(max(bar.value(), index - bar.pageStep() + 1), index))
        self.chosen.emit()
        self.viewport().update()

    def jump(self, direction: int) -> None:
        """Goes to the next or previous Start or End: of the chosen row, or else of any."""
        now = self._recording_player.step
        tracks = [self.current] if self.current in self.tracks else self.tracks
        near = []
        for track in filter(None, tracks):
            at = bisect_left(track.bars, float(now), key=ends_at)
            steps = (
                step for bar in track.bars[max(at - 1, 0) : at + 3] for step in (bar.start, bar.end)
            )
            near += [step for step in steps if step is not None and (step - now) * direction > 0]
        if near:
            self._recording_player.go_to(min(near, key=lambda step: abs(step - now)))

    def paintEvent(self, event: QPaintEvent) -> None:
        area, axis = QRectF(self.viewport().rect()), self.axis
        recording = self._recording_player.recording
        with QPainter(self.viewport()) as painter:
            painter.fillRect(area, QColor(style.BASE))
            if recording is None:
                return
            painting.paint_ruler(painter, axis, area)
            first = self.verticalScrollBar().value()
            for place, track in enumerate(self.tracks[first : first + int(area.height()) // ROW]):
                top = RULER + place * ROW
                if track is self.current:
                    painter.fillRect(QRectF(0, top, area.width(), ROW), QColor(style.SELECTED))
                painting.paint_label(painter, self.label(track), QRectF(0, top, axis.left, ROW))
                painting.paint_bars(painter, track, axis, top, recording.last_step)
            if axis.first <= self._recording_player.step <= axis.last:
                painting.paint_cursor(painter, axis.x(self._recording_player.step), area.height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        point, axis = event.position(), self.axis
        track, on_bars = self._track_at(point), point.x() >= axis.left - _SNAP_PIXELS
        bar = self._bar_at(point)
        self._pressed_at, self._scrubbing = point.x() if on_bars else None, bar is None
        if bar:
            near_end = abs(axis.x(ends_at(bar)) - point.x()) < min(
                _SNAP_PIXELS, point.x() - axis.x(bar.start)
            )
            self._recording_player.go_to(bar.end if near_end and bar.end else bar.start)
        elif on_bars:
            self._recording_player.go_to(round(axis.step(point.x())))
        if track and (bar or not on_bars):
            self.choose(track)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is not None:
            x = event.position().x()
            self._scrubbing |= abs(x - self._pressed_at) > QApplication.startDragDistance()
            if self._scrubbing:
                self._recording_player.go_to(round(self.axis.step(x)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = None

    def wheelEvent(self, event: QWheelEvent) -> None:
        axis, delta, held = self.axis, event.angleDelta(), event.modifiers()
        notches = (delta.y() or delta.x()) / 120
        if held & Qt.KeyboardModifier.ControlModifier:
            zoom = axis.zoomed(max(event.position().x(), axis.left), 1.4**notches)
            recording = self._recording_player.recording
            self._zoom = zoom if recording and zoom[1] - zoom[0] < len(recording.steps) else None
        elif self._zoom and (held & Qt.KeyboardModifier.ShiftModifier or not delta.y()):
            shift = -notches * (axis.last - axis.first) / 8
            self._zoom = axis.first + shift, axis.last + shift
        else:
            super().wheelEvent(event)
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, keys = Qt.Key(event.key()), Qt.Key
        direction = -1 if key in (keys.Key_Left, keys.Key_Up, keys.Key_Home) else 1
        if key in (keys.Key_Left, keys.Key_Right):
            if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
                self.jump(direction)
            else:
                far = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
                self._recording_player.move_by(direction * (10 if far else 1))
        elif key in (keys.Key_Home, keys.Key_End):
            self._recording_player.move_by(direction * 10**12)
        elif key in (keys.Key_Up, keys.Key_Down) and self.tracks:
            at = self.tracks.index(self.current) + direction if self.current in self.tracks else 0
            self.choose(self.tracks[min(max(at, 0), len(self.tracks) - 1)])
        elif key == keys.Key_Escape:
            self.current = None
            self.chosen.emit()
            self.viewport().update()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.present(self.tracks)

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        point = QPointF(event.pos())
        track, bar = self._track_at(point), self._bar_at(point)
        lines = [self.label(track) if track else _HELP, *([bar_in_words(bar)] if bar else [])]
        QToolTip.showText(event.globalPos(), tooltip("\n".join(lines)), self)
        return True

    def _track_at(self, point: QPointF) -> Track | None:
        index = int((point.y() - RULER) // ROW) + self.verticalScrollBar().value()
        return self.tracks[index] if point.y() >= RULER and index < len(self.tracks) else None

    def _bar_at(self, point: QPointF) -> Bar | None:
        axis, track = self.axis, self._track_at(point)
        if track is None or point.x() < axis.left - _SNAP_PIXELS:
            return None
        low, here, high = (axis.step(point.x() + side * _SNAP_PIXELS) for side in (-1, 0, 1))
        at = bisect_left(track.bars, here, key=ends_at)
        near = [
            x for x in track.bars[max(at - 1, 0) : at + 1] if x.start <= high and ends_at(x) >= low
        ]
        return min(near, key=lambda bar: max(bar.start - here, here - ends_at(bar)), default=None)

    def _reset(self) -> None:
        self.tracks, self.current, self._zoom = [], None, None


def bar_in_words(bar: Bar) -> str:
    if bar.end == bar.start:
        return f"Step {bar.start:,}: {bar.detail}" if bar.detail else f"Step {bar.start:,}"
    until = "on" if bar.end is None else f"to {bar.end:,} ({bar.reason})"
    impulse = f", impulse {bar.impulse:.3g} N·s" if bar.impulse else ""
    return f"{bar.detail} from step {bar.start:,} {until}{impulse}"
