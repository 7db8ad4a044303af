"""Filtering a list by typed words: the test, the text box and the pop-up."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QFrame, QLineEdit, QWidget

from tangency_editor.widgets.focus import share_keys
from tangency_editor.widgets.layouts import column

T = TypeVar("T")
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


def search_words(query: str) -> list[str]:
    return query.casefold().split()


def has_words(text: str, words: Sequence[str]) -> bool:
    """Whether the text contains each of a query's `search_words`, in any case."""
    folded = text.casefold()
    return all(word in folded for word in words)


def filter_box(width: int | None = None, prompt: str = "Filter") -> QLineEdit:
    box = QLineEdit(placeholderText=prompt, clearButtonEnabled=True)
    share_keys(box)
    if width is not None:
        box.setFixedWidth(width)
    return box


class SearchPopup(QFrame, Generic[T]):
    """A search box over a list of options. Enter or a click takes the current one.

    It owns the keys, the placement and `shown`. A subclass matches, draws and uses the options.
    """

    def __init__(self, parent: QWidget, view: QAbstractItemView) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.shown: list[T] = []
        self.search = QLineEdit()
        self._view = view
        view.setFocusProxy(self.search)
        self.column = column(self.search, view, on=self, margin=6, spacing=6)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._choose)
        view.clicked.connect(self._choose)

    def matching(self, query: str) -> list[T]:
        """The options to show, best first."""
        raise NotImplementedError

    def fill(self) -> None:
        """Gives the view a row for each of `shown`, in place of those that it has."""
        raise NotImplementedError

    def take(self, option: T) -> None:
        raise NotImplementedError

    def pop_up(self, corner: QPoint, prompt: str) -> None:
        """Opens with an empty query, at a global position that is clamped to the screen."""
        self.search.setPlaceholderText(prompt)
        self.search.clear()
        self._filter()
        screen = (QApplication.screenAt(corner) or self.screen()).availableGeometry()
        self.move(
            max(screen.left(), min(corner.x(), screen.right() - self.width())),
            max(screen.top(), min(corner.y(), screen.bottom() - self.height())),
        )
        self.show()
        self.search.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in _LIST_KEYS:
            super().keyPressEvent(event)
        elif self.shown:
            self._view.keyPressEvent(event)

    def _filter(self) -> None:
        self.shown = self.matching(self.search.text())
        self.fill()
        self._view.setCurrentIndex(self._view.model().index(0, 0))

    def _choose(self) -> None:
        if self.shown:
            option = self.shown[max(self._view.currentIndex().row(), 0)]
            self.close()
            self.take(option)
