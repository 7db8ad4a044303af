"""Rows and columns of widgets, with the editor's spacing."""

from collections.abc import Iterable

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

Part = QWidget | QLayout | None
"""None is a stretch."""


def row(*parts: Part, on: QWidget | None = None, margin: int = 0, spacing: int = 3) -> QBoxLayout:
    """A horizontal layout of the parts, which is set `on` a widget if one is given."""
    return _filled(QHBoxLayout(), parts, on, margin, spacing)


def column(
    *parts: Part, on: QWidget | None = None, margin: int = 0, spacing: int = 3
) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, on, margin, spacing)


def scroll_area(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


def in_reading_order(widgets: Iterable[QWidget]) -> list[QWidget]:
    def place(widget: QWidget) -> tuple[int, int]:
        # Widgets in one row differ in height, but they share the parent that holds the row.
        parent = widget.parentWidget() or widget
        return parent.mapToGlobal(QPoint()).y(), widget.mapToGlobal(QPoint()).x()

    return sorted(widgets, key=place)


def clear_layout(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def _filled(
    layout: QBoxLayout, parts: tuple[Part, ...], on: QWidget | None, margin: int, spacing: int
) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    if on:
        on.setLayout(layout)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout
