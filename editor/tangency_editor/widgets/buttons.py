"""Tool buttons with an icon and a tooltip."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton

from tangency_editor.widgets import style
from tangency_editor.widgets.plain_text import tooltip


def icon_button(icon: str, help: str, act: Callable[[], object]) -> QToolButton:
    button = QToolButton()
    button.setIcon(style.icon(icon, style.MUTED))
    button.setToolTip(tooltip(help))
    button.setAccessibleName(help)
    button.setAutoRaise(True)
    button.setFixedSize(20, 20)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    button.clicked.connect(lambda: act())
    return button


def text_button(icon: str, text: str, help: str, act: Callable[[], object]) -> QToolButton:
    button = QToolButton()
    button.setIcon(style.icon(icon))
    button.setText(text)
    button.setProperty("role", "button")
    button.setToolTip(tooltip(help))
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.clicked.connect(lambda: act())
    return button
