"""Input widgets that can show a mixed value: text, number, check and choice boxes."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSizePolicy

from tangency_editor.widgets import style
from tangency_editor.widgets.focus import LEAVING_KEYS, is_undo_or_redo
from tangency_editor.widgets.number_text import format_number
from tangency_editor.widgets.plain_text import tooltip

MIXED: Any = object()
"""Shown in place of a value when the things being edited hold different ones."""
_AXIS_COLORS = {"x": "#f08070", "y": "#8fd460", "z": "#62aaf7"}
_SCRUB_THRESHOLD = 4
"""Pixels that the mouse must move before a click becomes a scrub."""


class TextBox(QLineEdit):
    """Reports text on Enter or on leaving, and is never overwritten while the user types."""

    entered = Signal(str)

    def __init__(self, placeholder: str = "") -> None:
        super().__init__()
        self._placeholder = placeholder
        self._shown = ""
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.editingFinished.connect(self._finish)

    def show_text(self, text: Any) -> None:
        self.setPlaceholderText("mixed" if text is MIXED else self._placeholder)
        self._shown = "" if text is MIXED else text
        if not self.isModified() and self.text() != self._shown:
            self.revert()

    def revert(self) -> None:
        selected = self.hasSelectedText()
        self.setText(self._shown)
        self.setCursorPosition(0)
        if selected:
            self.selectAll()

    def event(self, event: QEvent) -> bool:
        # With nothing typed, Undo and Redo are the document's, not this box's.
        is_override = event.type() == QEvent.Type.ShortcutOverride and not self.isModified()
        if is_override and isinstance(event, QKeyEvent) and is_undo_or_redo(event):
            return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.revert()
        super().keyPressEvent(event)
        if event.key() in LEAVING_KEYS:  # The viewport's one-key commands work again.
            self.clearFocus()

    def _finish(self) -> None:
        if self.isModified():
            text = self.text()
            self.revert()
            self.entered.emit(text)


class NumberBox(TextBox):
    """Click to type, or drag sideways to scrub.

    `scrubbed` and `nudged` give a distance in pixels: a tenth with Shift, and ten for an arrow key.
    `scrub_ended` says whether to keep the result.
    """

    scrubbed = Signal(float)
    scrub_ended = Signal(bool)
    nudged = Signal(float)

    def __init__(self, unit: str = "", axis: str = "") -> None:
        super().__init__()
        self._unit, self._axis = unit, axis
        self._pressed_at: QPointF | None = None
        self._scrubbing = False
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        width = self.fontMetrics().horizontalAdvance
        self.setTextMargins(width(axis), 0, width(unit), 0)

    def show_number(self, value: Any) -> None:
        self.show_text(value if value is MIXED else format_number(value))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.hasFocus() or event.button() != Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
            return
        self._pressed_at = event.position()
        self.setFocus()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None:
            super().mouseMoveEvent(event)
            return
        pixels = event.position().x() - self._pressed_at.x()
        if self._scrubbing or abs(pixels) >= _SCRUB_THRESHOLD:
            self._scrubbing, self._pressed_at = True, event.position()
            fine = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self.scrubbed.emit(pixels / 10 if fine else pixels)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._scrubbing:
            self._end_scrub(keep=True)
        elif self._pressed_at is not None:
            self._pressed_at = None
            self.selectAll()
        else:
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._scrubbing and event.key() == Qt.Key.Key_Escape:
            self._end_scrub(keep=False)
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._finish()
            self.nudged.emit(10 if event.key() == Qt.Key.Key_Up else -10)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        area, middle = self.rect().adjusted(4, 0, -5, -1), Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setPen(QColor(_AXIS_COLORS.get(self._axis, style.MUTED)))
            painter.drawText(area, middle, self._axis)
            painter.drawText(area, middle | Qt.AlignmentFlag.AlignRight, self._unit)

    def _end_scrub(self, *, keep: bool) -> None:
        self._scrubbing, self._pressed_at = False, None
        self.scrub_ended.emit(keep)
        self.clearFocus()


class MixedCheckBox(QCheckBox):
    """Shows a dash for mixed values. A click on that ticks it."""

    def show_state(self, value: Any) -> None:
        states = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}
        self.setCheckState(states.get(value, Qt.CheckState.PartiallyChecked))

    def nextCheckState(self) -> None:
        self.show_state(self.checkState() != Qt.CheckState.Checked)


class ChoiceBox(QComboBox):
    chosen = Signal(object)
    opening = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._options: list[tuple[Any, str, str]] = []
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMaxVisibleItems(20)
        self.setPlaceholderText("mixed")
        self.activated.connect(self._choose)

    def show_options(self, options: Iterable[tuple[Any, str, str]], current: Any) -> None:
        """Each option is a value, its name and its help."""
        if self.view().isVisible():
            return
        if (options := list(options)) != self._options:
            self._options = options
            self.clear()
            for index, (_, name, help) in enumerate(options):
                self.addItem(name)
                self.setItemData(index, tooltip(help), Qt.ItemDataRole.ToolTipRole)
        values = [value for value, _, _ in options]
        self.setCurrentIndex(values.index(current) if current in values else -1)

    def showPopup(self) -> None:
        self.opening.emit()
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling past a field must not change it.

    def _choose(self, index: int) -> None:
        self.chosen.emit(self._options[index][0])
