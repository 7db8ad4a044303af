"""The widgets that float over the viewport, and their layout."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from tangency_editor.viewport.axis_widget import AxisWidget
from tangency_editor.viewport.caption import Caption
from tangency_editor.viewport.legend import Legend
from tangency_editor.viewport.message_screen import MessageScreen
from tangency_editor.viewport.navigation import Navigation
from tangency_editor.viewport.option_bars import ArrayBar, RoomBar
from tangency_editor.viewport.probe_bar import ProbeBar
from tangency_editor.viewport.world_labels import WorldLabels
from tangency_editor.widgets import style

MARGIN = 8


class Hud:
    def __init__(self, canvas: QWidget, navigation: Navigation) -> None:
        self.axes = AxisWidget(navigation)
        self.legend = Legend()
        self.probe_bar = ProbeBar()
        self.room_bar = RoomBar()
        self.array_bar = ArrayBar()
        self.badge = Caption(f"background: {style.GOOD}; color: {style.DEEP}; font-weight: bold;")
        self.screen_text = Caption("color: white; padding: 4px 14px;", True)
        self.warning = Caption(f"color: {style.WARNING};")
        self.report = Caption("font-size: 11px;")
        self.keys = Caption("font-size: 11px;", centred=True)
        self.hint = Caption("color: white; font-size: 14px;", centred=True)
        for widget in vars(self).values():
            widget.setParent(canvas)
        self.labels = WorldLabels(canvas)
        self.message = MessageScreen(canvas)
        self._canvas = canvas

    def show_screen_text(self, lines: Sequence[str]) -> None:
        """Shows the game's text, in a size that follows the canvas's height."""
        self.screen_text.set_text_size(min(max(self._canvas.height() // 32, 12), 24))
        self.screen_text.show_text("\n".join(lines), (self._canvas.width() - 2 * MARGIN) * 2 // 3)

    def arrange(self) -> None:
        width, height = self._canvas.width(), self._canvas.height()
        self.axes.move(width - MARGIN - self.axes.width(), MARGIN)
        bars = self.probe_bar, self.room_bar, self.array_bar
        for bar in bars:
            bar.adjustSize()
        top = MARGIN
        for each in (self.badge, *bars, self.warning):
            each.move(MARGIN, top)
            top += 0 if each.isHidden() else each.height() + 4
        left = (width - self.screen_text.width()) // 2
        self.screen_text.move(left, MARGIN if left > self.badge.width() + 2 * MARGIN else top)
        self.keys.move((width - self.keys.width()) // 2, height - MARGIN - self.keys.height())
        bottom = height - MARGIN if self.keys.isHidden() else self.keys.y() - 4
        self.hint.move((width - self.hint.width()) // 2, bottom - MARGIN - self.hint.height())
        self.legend.move(MARGIN, bottom - self.legend.height())
        bottom -= 0 if self.legend.isHidden() else self.legend.height() + 4
        self.report.move(MARGIN, bottom - self.report.height())
