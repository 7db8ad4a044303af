"""Speed, impulse, variables and step time over the recording, with the timeline's cursor."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import cycle
from math import isfinite
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from tangency.explaining.pairs import selection_of_slot
from tangency.recording.recording import Recording
from tangency.recording.series import Series
from tangency.scene.components import Body, CharacterController
from tangency_editor.panels.timeline.transport import Transport
from tangency_editor.play.recording_player import RecordingPlayer
from tangency_editor.widgets import style
from tangency_editor.widgets.labels import styled_label
from tangency_editor.widgets.layouts import column, row
from tangency_editor.widgets.lazy_panel import LazyPanel

_COLORS = ("#56b4e9", "#e69f00", "#2fd0a0", "#cc79a7", "#f0e442", "#d55e00", "#a0a0ff", "#dfe3ea")
# Each title, and the percentile that the Y range reaches: one slow step must not flatten the rest.
_PLOTS = {"Speed (m/s)": 100, "Impulse (N·s)": 100, "Variables": 100, "Step time (ms)": 99.5}
_STEPS_AT_A_TIME = 1500
"""Steps read from the recording in one refresh, so that a long one does not block the window."""
_EMPTY = "Press Play to plot a slot's speed and impulse, the variables, and the time a step takes."


class Plot:
    """One chart. Its caption gives each curve's value at the cursor, in the curve's colour."""

    def __init__(self, title: str, percentile: float) -> None:
        import pyqtgraph  # Slow to import, so not before it is looked at.

        self.title = title
        self._percentile = percentile
        self.curves: dict[str, Any] = {}
        self.caption = styled_label()
        self.caption.setTextFormat(Qt.TextFormat.RichText)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.caption.setFixedHeight(self.caption.fontMetrics().lineSpacing() * 2 + 8)
        self.caption.setMinimumWidth(60)
        self.caption.setIndent(8)
        self.widget = pyqtgraph.PlotWidget(background=style.BASE, enableMenu=False)
        self.widget.setMouseEnabled(False, False)
        self.widget.hideButtons()
        self.widget.setDownsampling(auto=True, mode="peak")
        self.widget.getAxis("left").setWidth(38)
        self.cursor = self.widget.addLine(x=0, pen=pyqtgraph.mkPen(style.ACCENT, width=2))

    def draw(self, first_step: int, columns: Mapping[str, Sequence[float]]) -> None:
        if list(columns) != list(self.curves):
            for curve in self.curves.values():
                self.widget.removeItem(curve)
            pens = zip(columns, cycle(_COLORS), strict=False)
            self.curves = {name: self.widget.plot(pen=pen, connect="finite") for name, pen in pens}
        for name, values in columns.items():
            self.curves[name].setData(np.arange(len(values)) + first_step, np.array(values))
        every = np.concatenate([[0.0], *columns.values()])
        low, high = np.nanmin(every), np.nanpercentile(every, self._percentile)
        self.widget.setYRange(low, high if high > low else low + 1, padding=0.08)

    def point_at(self, step: int, index: int, columns: Mapping[str, Sequence[float]]) -> None:
        self.cursor.setValue(step)
        parts = [self.title]
        for (name, values), color in zip(columns.items(), cycle(_COLORS), strict=False):
            value = values[index] if 0 <= index < len(values) else float("nan")
            shown = f"{value:,.{0 if value.is_integer() else 2}f}" if isfinite(value) else "-"
            parts.append(f'<span style="color:{color}">{escape(name[:24])}&nbsp;{shown}</span>')
        self.caption.setText("&nbsp; ".join(parts))
        self.caption.setToolTip("<br>".join(parts))


class PlotsPanel(LazyPanel):
    def __init__(self, recording_player: RecordingPlayer) -> None:
        super().__init__(80)
        self.plots: list[Plot] = []
        self.series: Series | None = None
        self._recording_player, self._document = recording_player, recording_player.document
        self._slot: str | None = None
        self._drawn: object = None
        self.transport, self.subject, self.hint = (
            Transport(recording_player),
            styled_label(wrap=False),
            styled_label(_EMPTY),
        )
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._charts = QWidget()
        tools = row(self.transport, self.subject, None, margin=4, spacing=8)
        layout = column(tools, self._charts, self.hint, on=self, spacing=0)
        layout.setStretch(1, 1)
        layout.setStretch(2, 1)
        recording_player.changed.connect(self.refresh_soon)
        recording_player.loaded.connect(self._reset)
        self._document.selection.changed.connect(self._follow_selection)

    def refresh(self) -> None:
        recording = self._recording_player.recording
        self.transport.refresh()
        self._charts.setVisible(recording is not None)
        self.hint.setVisible(recording is None)
        if recording is None:
            self.subject.setText("")
            return
        if not self.plots:
            self._lay_out()
        if self.series is None:
            self.series = self._make_series(recording)
        series, name = self.series, recording.slot_label(self._slot) if self._slot else ""
        self.subject.setText("" if name else "Select a slot to plot its speed and impulse.")
        if not series.catch_up(_STEPS_AT_A_TIME):
            self.refresh_soon()
        own = ({name: each} if name else {} for each in (series.speed, series.impulse))
        charts = (*own, series.variables, dict(sorted(series.milliseconds.items())))
        drawn, self._drawn = self._drawn, (series, series.first_step, len(series.speed))
        for plot, columns in zip(self.plots, charts, strict=True):
            if drawn != self._drawn:
                plot.draw(series.first_step, columns)
                plot.widget.setXRange(
                    recording.first_step, max(recording.last_step, 1), padding=0.02
                )
            plot.point_at(
                self._recording_player.step,
                self._recording_player.step - series.first_step,
                columns,
            )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A click or a drag in any plot scrubs."""
        if isinstance(event, QMouseEvent) and event.buttons() & Qt.MouseButton.LeftButton:
            widget = next(x.widget for x in self.plots if x.widget.viewport() is watched)
            place = widget.getViewBox().mapSceneToView(
                widget.mapToScene(event.position().toPoint())
            )
            self._recording_player.go_to(round(place.x()))
            return True
        return False

    def _make_series(self, recording: Recording) -> Series:
        scene = self._document.scene
        if self._slot not in scene.slots:
            scene = recording.scene
        if self._slot and self._slot in scene.slots:
            return Series(recording, self._slot, selection_of_slot(scene, self._slot).colliders)
        return Series(recording, self._slot, ())

    def _lay_out(self) -> None:
        self.plots = [Plot(*each) for each in _PLOTS.items()]
        layout = row(on=self._charts, spacing=4)
        for plot in self.plots:
            plot.widget.viewport().installEventFilter(self)
            layout.addLayout(column(plot.caption, plot.widget, spacing=0), 1)

    def _reset(self) -> None:
        self._slot = self.series = None
        self._follow_selection()

    def _follow_selection(self) -> None:
        """Plots the selected slot, or the moving one of a pair. With no selection it stays."""
        selection, scene = self._document.selection, self._document.scene
        chosen = [
            scene.slots[x] for x in (selection if len(selection) == 2 else ()) if x in scene.slots
        ]
        moving = (x.id for x in chosen if x.enabled(Body) or x.enabled(CharacterController))
        if (slot := next(moving, selection.primary)) and slot != self._slot:
            self._slot, self.series = slot, None
            self.refresh_soon()
