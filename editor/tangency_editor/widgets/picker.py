"""A pop-up list that narrows as the user types."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QIcon, QKeyEvent
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QLineEdit,
    QTreeWidgetItem,
    QWidget,
)

from tangency_editor.widgets import style
from tangency_editor.widgets.item_views import plain_list
from tangency_editor.widgets.layouts import column

_MOST_SHOWN = 200
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class Option(NamedTuple):
    text: str
    detail: str
    choose: Callable[[], object]
    icon: QIcon | None = None


class Picker(QFrame):
    """Keeps the options whose text and detail hold every word typed."""

    def __init__(self, parent: QWidget, prompt: str, options: Callable[[], Iterable[Option]]):
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setObjectName("picker")
        self._options = options
        self._shown: list[Option] = []
        self.search = QLineEdit(placeholderText=prompt)
        self.list = plain_list("", "")
        self.list.setFocusProxy(self.search)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        column(self.search, self.list, on=self, margin=6, spacing=6)
        self.search.textChanged.connect(self._narrow)
        self.search.returnPressed.connect(self._choose)
        self.list.itemClicked.connect(self._choose)
        self._narrow("")

    def pop_up(self, corner: QPoint, width: int = 320) -> None:
        self.resize(width, 340)
        room = self.screen().availableGeometry()
        x = min(corner.x(), room.right() - self.width())
        self.move(x, min(corner.y(), room.bottom() - self.height()))
        self.show()
        self.search.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in _LIST_KEYS:
            super().keyPressEvent(event)
        elif self._shown:
            self.list.keyPressEvent(event)

    def _narrow(self, text: str) -> None:
        words = text.casefold().split()
        matches = (
            option
            for option in self._options()
            if all(word in f"{option.text} {option.detail}".casefold() for word in words)
        )
        self._shown = list(islice(matches, _MOST_SHOWN))
        self._shown.sort(key=lambda option: not option.text.casefold().startswith(text.casefold()))
        self.list.clear()
        for option in self._shown:
            item = QTreeWidgetItem(self.list, [option.text, option.detail])
            if option.icon is not None:
                item.setIcon(0, option.icon)
            item.setForeground(1, QColor(style.MUTED))
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.list.setCurrentIndex(self.list.model().index(0, 0))

    def _choose(self) -> None:
        if self._shown:
            option = self._shown[self.list.currentIndex().row()]
            self.close()
            option.choose()
