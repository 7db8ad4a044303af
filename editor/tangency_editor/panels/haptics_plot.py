"""Plots each haptic sampler's readings over the last seconds of play."""

from collections import deque
from html import escape
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QWidget

from tangency.scene.choices import Sensation
from tangency.world.frame import Frame
from tangency_editor.document.document import Document
from tangency_editor.widgets import style
from tangency_editor.widgets.labels import styled_label
from tangency_editor.widgets.layouts import column, row

SECONDS_SHOWN = 10.0
MOST_SAMPLERS = 8
_COLUMNS = 4
_REDRAW_MILLISECONDS = 80
_COLORS = {
    Sensation.Force: "#56b4e9",
    Sensation.Temperature: "#e69f00",
    Sensation.Pain: "#cc79a7",
    Sensation.Vibration: "#2fd0a0",
}
_EMPTY = (
    "Play a scene that has a HapticPointSampler, such as the Player's head and hands,\n"
    "to see what each one feels."
)


class HapticsPlot(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._samples: deque[tuple[float, dict[str, dict[str, float]]]] = deque()
        self.curves: dict[str, dict[Sensation, Any]] = {}
        self._plots: Any = None
        self._empty = styled_label(_EMPTY)
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._scope = styled_label(wrap=False)
        legend = row(*map(_legend_entry, Sensation), None, self._scope, margin=6, spacing=14)
        self._column = column(legend, on=self, spacing=0)
        self._column.addWidget(self._empty, 1)
        self._timer = QTimer(self, singleShot=True, interval=_REDRAW_MILLISECONDS)
        self._timer.timeout.connect(self._redraw)
        document.frame_shown.connect(self._record)
        document.playing_changed.connect(self._follow_play)
        document.opened.connect(self._clear)

    def showEvent(self, event: QShowEvent) -> None:
        self._redraw()

    def _follow_play(self, playing: bool) -> None:
        if playing:
            self._clear()

    def _clear(self) -> None:
        self._samples.clear()
        self._redraw()

    def _record(self, frame: Frame) -> None:
        if self._document.reviewing:
            return
        samples = self._samples
        if samples and frame.time < samples[-1][0]:  # The world has restarted.
            samples.clear()
        scene = self._document.scene  # It may have lost a slot while the frame was on its way.
        felt = {k: v for k, v in frame.haptics.items() if k in scene.slots and scene.is_active(k)}
        samples.append((frame.time, felt))
        while samples[0][0] < frame.time - SECONDS_SHOWN:
            samples.popleft()
        if self.isVisible() and not self._timer.isActive():
            self._timer.start()

    def _redraw(self) -> None:
        now, latest = self._samples[-1] if self._samples else (0.0, {})
        selection = self._document.selection
        samplers = sorted(latest, key=lambda each: each not in selection)[:MOST_SAMPLERS]
        if set(samplers) != self.curves.keys():
            self._lay_out(samplers)
        some = f"{len(samplers)} of {len(latest)} samplers, selected ones first"
        self._scope.setText(some if len(latest) > len(samplers) else "")
        times = [time - now for time, _ in self._samples]
        for sampler, curves in self.curves.items():
            readings = [haptics.get(sampler, {}) for _, haptics in self._samples]
            for sensation, curve in curves.items():
                curve.setData(times, [each.get(sensation, 0.0) for each in readings])

    def _lay_out(self, samplers: list[str]) -> None:
        import pyqtgraph  # Slow to import, and most scenes have no sampler.

        if self._plots is None:
            self._plots = pyqtgraph.GraphicsLayoutWidget()
            self._plots.setBackground(style.BASE)
            self._column.addWidget(self._plots, 1)
        self._plots.clear()
        self._plots.setVisible(bool(samplers))
        self._empty.setVisible(not samplers)
        self.curves = {}
        for index, sampler in enumerate(samplers):
            slot = self._document.scene.slots.get(sampler)
            plot = self._plots.addPlot(*divmod(index, _COLUMNS), enableMenu=False)
            plot.setTitle(escape(slot.label if slot else sampler), color=style.TEXT, size="9pt")
            plot.setRange(xRange=(-SECONDS_SHOWN, 0), yRange=(0, 1), padding=0.04)
            plot.getAxis("bottom").setTicks([[(-each, f"{each} s ago") for each in (8, 5, 2)]])
            plot.getAxis("left").setTicks([[(each, f"{each:g}") for each in (0, 0.5, 1)]])
            plot.setPreferredWidth(self.width())  # The same for each, so that they share equally.
            plot.setMouseEnabled(False, False)
            plot.hideButtons()
            self.curves[sampler] = {
                sensation: plot.plot(pen=pyqtgraph.mkPen(color, width=2))
                for sensation, color in _COLORS.items()
            }


def _legend_entry(sensation: Sensation) -> QLabel:
    label = styled_label(f"━ {sensation}", wrap=False)
    label.setStyleSheet(f"color: {_COLORS[sensation]}")
    return label
