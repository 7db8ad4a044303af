"""Helpers for lists, tables and combo boxes."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex
from PySide6.QtWidgets import QComboBox, QTreeWidget

Index = QModelIndex | QPersistentModelIndex
NO_PARENT = QModelIndex()


def plain_list(*headings: str) -> QTreeWidget:
    """A flat list in columns. It has a header unless the headings are empty."""
    rows = QTreeWidget()
    rows.setHeaderLabels(headings)
    rows.setHeaderHidden(not any(headings))
    rows.setRootIsDecorated(False)
    return rows


def set_items(combo: QComboBox, items: Sequence[tuple[str, str]]) -> bool:
    """Sets each row's text and data, and returns whether any changed.

    An unchanged list is left alone, since it may be open.
    """
    if list(items) == [(combo.itemText(row), combo.itemData(row)) for row in range(combo.count())]:
        return False
    combo.clear()
    for text, data in items:
        combo.addItem(text, data)
    return True
