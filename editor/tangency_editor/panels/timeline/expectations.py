"""The Save as Test dialog: picks which of a play's outcomes the test should expect."""

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
    QWidget,
)

from tangency.recording.recording import Recording
from tangency.testing.scene_test import Expectation, Touches
from tangency.testing.suggestions import suggestions
from tangency.testing.wording import in_words
from tangency_editor.widgets.labels import styled_label
from tangency_editor.widgets.layouts import column, row
from tangency_editor.widgets.plain_text import counted
from tangency_editor.widgets.search import filter_box, has_words, search_words

_Button = QDialogButtonBox.StandardButton
_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class ExpectationsDialog(QDialog):
    def __init__(self, parent: QWidget, recording: Recording, step: int) -> None:
        super().__init__(parent)
        self.setWindowTitle("Save as Test")
        self._recording = recording
        self._offered: list[Expectation] = []
        self.steps = QSpinBox()
        self.steps.setKeyboardTracking(False)
        self.steps.setRange(max(recording.first_step, 1), recording.last_step)
        self.steps.setValue(step)
        self.filter = filter_box()
        self.rows = QListWidget()
        self.earliest, self.latest, self._window = QSpinBox(), QSpinBox(), QWidget()
        words = styled_label("It starts between steps", wrap=False), styled_label("and", wrap=False)
        row(words[0], self.earliest, words[1], self.latest, None, on=self._window, spacing=6)
        self._count = styled_label(wrap=False)
        self._buttons = QDialogButtonBox(_Button.Save | _Button.Cancel)
        column(
            styled_label(
                "The test replays this play's input. Tick what must happen each time.", role=""
            ),
            row(
                styled_label("Run until step", wrap=False), self.steps, None, self.filter, spacing=6
            ),
            *(self.rows, self._window, row(self._count, None, self._buttons)),
            on=self,
            margin=12,
            spacing=8,
        )
        self.resize(640, 480)
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)
        self.steps.valueChanged.connect(self._list_suggestions)
        self.filter.textChanged.connect(self._filter_rows)
        self.rows.itemChanged.connect(self._count_ticks)
        self.rows.currentRowChanged.connect(self._show_window)
        for box in (self.earliest, self.latest):
            box.valueChanged.connect(self._change_window)
        self._list_suggestions()

    @property
    def ticked(self) -> tuple[Expectation, ...]:
        rows = enumerate(self._offered)
        return tuple(each for at, each in rows if self.rows.item(at).checkState() is _TICKED)

    def _list_suggestions(self) -> None:
        """Lists the suggestions again, and keeps the user's ticks on those that remain."""
        before, ticked = set(self._offered), set(self.ticked)
        self._offered = []
        self.rows.clear()
        offered = suggestions(self._recording, self.steps.value())
        for expectation, likely in offered:
            item = QListWidgetItem(in_words(expectation, self._label))
            on = expectation in ticked if expectation in before else likely
            item.setCheckState(_TICKED if on else _UNTICKED)
            self.rows.addItem(item)
        self._offered = [each.expectation for each in offered]
        self._filter_rows()
        self._count_ticks()
        self._show_window()

    def _label(self, name: str) -> str:
        as_slot = self._recording.slot_label(name)
        return self._recording.collider_label(name) if as_slot == name else as_slot

    def _filter_rows(self) -> None:
        words = search_words(self.filter.text())
        for item in map(self.rows.item, range(self.rows.count())):
            item.setHidden(not has_words(item.text(), words))

    def _count_ticks(self) -> None:
        count = len(self.ticked)
        nothing = "This play has no contacts or variables to expect."
        self._count.setText(counted(count, "expectation") if self._offered else nothing)
        self._buttons.button(_Button.Save).setEnabled(bool(count))

    def _current_touch(self) -> Touches | None:
        at = self.rows.currentRow()
        found = self._offered[at] if 0 <= at < len(self._offered) else None
        return found if isinstance(found, Touches) else None

    def _show_window(self) -> None:
        touch = self._current_touch()
        self._window.setEnabled(touch is not None)
        between = touch.between if touch and touch.between else (1, self.steps.value())
        for box, step in zip((self.earliest, self.latest), between, strict=True):
            box.blockSignals(True)
            box.setRange(1, self.steps.value())
            box.setValue(step)
            box.blockSignals(False)

    def _change_window(self) -> None:
        if touch := self._current_touch():
            first, last = sorted((self.earliest.value(), self.latest.value()))
            self._offered[self.rows.currentRow()] = touch = replace(touch, between=(first, last))
            self.rows.currentItem().setText(in_words(touch, self._label))
