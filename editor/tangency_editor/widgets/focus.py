"""Keeps the boxes that only change what a panel shows from taking the window's keys."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QComboBox, QDialog, QLineEdit, QWidget

LEAVING_KEYS = (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter)


def is_undo_or_redo(event: QKeyEvent) -> bool:
    control = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
    return control and event.key() in (Qt.Key.Key_Z, Qt.Key.Key_Y)


def share_keys(box: QLineEdit | QAbstractSpinBox) -> None:
    """Undo and Redo stay the document's. Enter and Esc leave the box, and Esc clears its text."""
    box.installEventFilter(_KeySharer(box))


def drop_typing_focus(within: QWidget) -> None:
    """For a page that has just been shown: Qt gives its first box the focus, unasked."""
    focused = QApplication.focusWidget()
    if isinstance(focused, QLineEdit | QAbstractSpinBox | QComboBox) and within.isAncestorOf(
        focused
    ):
        focused.clearFocus()


class _KeySharer(QObject):
    def eventFilter(self, box: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or not isinstance(box, QWidget):
            return False
        if is_undo_or_redo(event):
            return True
        if event.key() not in LEAVING_KEYS or isinstance(box.window(), QDialog):
            return False
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
        elif event.type() == QEvent.Type.KeyPress:
            if event.key() == Qt.Key.Key_Escape and isinstance(box, QLineEdit):
                box.clear()
            box.keyPressEvent(event)
            box.clearFocus()
        return True
