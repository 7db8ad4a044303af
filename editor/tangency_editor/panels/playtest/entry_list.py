"""The list of a playtest's findings, targets and notes."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from tangency_editor.panels.playtest.entries import STATUS_WORDS, Entry
from tangency_editor.widgets import style
from tangency_editor.widgets.plain_text import tooltip

_INDEX = Qt.ItemDataRole.UserRole


class EntryList(QTreeWidget):
    def __init__(self) -> None:
        super().__init__(columnCount=2)
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self._entries: list[Entry] = []
        self._route: QTreeWidgetItem | None = None
        header = self.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(1, self.fontMetrics().horizontalAdvance("not found") + 16)

    @property
    def current(self) -> Entry | None:
        item = self.currentItem()
        return self._entries[item.data(0, _INDEX)] if item else None

    @property
    def is_on_route(self) -> bool:
        return self._route is not None and self._route is self.currentItem()

    def present(self, groups: Sequence[tuple[Entry, Sequence[Entry]]]) -> None:
        """Only the first group is open, so that every heading is in view."""
        self._route = None
        self.clear()
        self._entries = []
        for index, (heading, entries) in enumerate(groups):
            self.addTopLevelItem(group := self._fill(QTreeWidgetItem(), heading))
            group.addChildren([self._fill(QTreeWidgetItem(), each) for each in entries])
            group.setExpanded(index == 0)
            if index == 0:
                self.setCurrentItem(group.child(0) or group)
        self.scrollToTop()

    def show_route(self, entry: Entry) -> None:
        """Puts a route in the first row, in place of any other."""
        if self._route is None:
            self._route = self._fill(QTreeWidgetItem(), entry)
            self.insertTopLevelItem(0, self._route)
        self._fill(self._route, entry)

    def choose_route(self) -> None:
        if self._route:
            self.setCurrentItem(self._route)

    def _fill(self, item: QTreeWidgetItem, entry: Entry) -> QTreeWidgetItem:
        item.setData(0, _INDEX, len(self._entries))
        self._entries.append(entry)
        item.setText(0, entry.title.replace("\n", " "))
        item.setIcon(0, style.row_icon(*entry.icon))
        item.setToolTip(0, tooltip(entry.text))
        item.setText(1, STATUS_WORDS[entry.status] if entry.status else "")
        item.setForeground(1, QColor(style.MUTED))
        return item
