"""Labels that show their text as it is, never as markup."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget


def plain_label(text: str = "", parent: QWidget | None = None, *, wrap: bool = False) -> QLabel:
    label = QLabel(parent)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(wrap)
    label.setText(text)
    return label


def styled_label(text: str = "", role: str = "muted", *, wrap: bool = True) -> QLabel:
    """A label in one of the theme's roles."""
    label = plain_label(text, wrap=wrap)
    label.setProperty("role", role)
    return label


def set_role(label: QLabel, role: str) -> None:
    label.setProperty("role", role)
    label.style().unpolish(label)
    label.style().polish(label)


def set_text_or_hide(label: QLabel, text: str) -> None:
    """Sets a label's text, and hides it when there is none."""
    label.setText(text)
    label.setVisible(bool(text))
