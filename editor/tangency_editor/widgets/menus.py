"""Menus that are built for one use."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget


def context_menu(parent: QWidget) -> QMenu:
    """An empty menu that deletes itself when it closes."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu
