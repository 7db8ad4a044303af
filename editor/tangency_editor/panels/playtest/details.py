"""The chosen entry in full, with Watch and Keep for its witness."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from tangency_editor.panels.playtest.entries import Entry
from tangency_editor.widgets.buttons import text_button
from tangency_editor.widgets.labels import plain_label, set_text_or_hide, styled_label
from tangency_editor.widgets.layouts import column, row, scroll_area

_STALE = "The scene has changed since, so the same input may end differently."


class EntryDetails(QWidget):
    watch_wanted = Signal()
    keep_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.text, self.note = plain_label(wrap=True), styled_label()
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        help = "Play its input on the timeline."
        self.watch = text_button("play", "Watch", help, self.watch_wanted.emit)
        help = "Save its input and outcome as a scene test."
        self.keep = text_button("test-tube", "Keep", help, self.keep_wanted.emit)
        words, self._buttons = QWidget(), QWidget()
        column(self.text, self.note, None, on=words, margin=8, spacing=4)
        row(self.watch, self.keep, None, on=self._buttons, margin=6, spacing=6)
        column(scroll_area(words), self._buttons, on=self, spacing=0)

    def present(self, entry: Entry | None, stale: bool) -> None:
        has_witness = bool(entry and entry.witness)
        self.text.setText(entry.text if entry else "")
        note = entry.note if entry else ""
        set_text_or_hide(self.note, _STALE if stale and has_witness else note)
        self._buttons.setVisible(has_witness)
