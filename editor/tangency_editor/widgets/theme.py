"""Applies the dark theme: Qt's palette and `resources/theme.qss`."""

from string import Template

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from tangency_editor.locations import RESOURCES
from tangency_editor.widgets import style

_Role = QPalette.ColorRole
_TEXT_ROLES = (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText)
_COLORS = dict.fromkeys(_TEXT_ROLES, style.TEXT) | {
    _Role.Base: style.BASE,
    _Role.AlternateBase: style.WINDOW,
    _Role.ToolTipBase: style.DEEP,
    _Role.Highlight: style.SELECTED,
    _Role.HighlightedText: "white",
    _Role.PlaceholderText: style.DISABLED,
    _Role.Link: style.ACCENT,
    _Role.Accent: style.ACCENT,
}


def apply_theme(application: QApplication) -> None:
    application.setStyle("Fusion")
    palette = QPalette(QColor(style.RAISED), QColor(style.WINDOW))
    for role, color in _COLORS.items():
        palette.setColor(role, QColor(color))
    for role in _TEXT_ROLES:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(style.DISABLED))
    application.setPalette(palette)
    sheet = Template((RESOURCES / "theme.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(vars(style), ICONS=(RESOURCES / "icons").as_posix()))
