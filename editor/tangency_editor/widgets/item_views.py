"""Helpers for lists, tables and combo boxes."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex
from PySide6.QtWidgets import QTreeWidget

Index = QModelIndex | QPersistentModelIndex
NO_PARENT = QModelIndex()


def plain_list(*headings: str) -> QTreeWidget:
    """A flat list in columns. It has a header unless the headings are empty."""
    rows = QTreeWidget()
    rows.setHeaderLabels(headings)
    rows.setHeaderHidden(not any(headings))
    rows.setRootIsDecorated(False)
    return rows
