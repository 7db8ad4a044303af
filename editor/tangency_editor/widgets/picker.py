"""A pop-up list that narrows as the user types."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon
from PySide6.QtWidgets import (
    QHeaderView,
    QTreeWidgetItem,
    QWidget,
)

from tangency_editor.widgets import style
from tangency_editor.widgets.item_views import plain_list
from tangency_editor.widgets.search import SearchPopup, has_words, search_words

_MOST_SHOWN = 200
"""A scene may have 100,000 slots, so only the first matches get rows."""


class Option(NamedTuple):
    text: str
    detail: str
    choose: Callable[[], object]
    icon: QIcon | None = None


class Picker(SearchPopup[Option]):
    """Keeps the options whose text and detail hold every word typed. It is used once."""

    def __init__(
        self, parent: QWidget, options: Callable[[], Iterable[Option]], width: int = 320
    ) -> None:
        self._rows = rows = plain_list("", "")
        super().__init__(parent, rows)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setObjectName("picker")
        self.resize(width, 340)
        self._options = options
        rows.header().setStretchLastSection(False)
        rows.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        rows.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)

    def fit_rows(self) -> None:
        """Once open, shrinks to the height of a short list."""
        spare = self._rows.height() - len(self.shown) * self._rows.sizeHintForRow(0) - 4
        self.setFixedHeight(self.height() - max(spare, 0))

    def highlight(self, text: str) -> None:
        for item in self._rows.findItems(text, Qt.MatchFlag.MatchExactly):
            self._rows.setCurrentItem(item)

    def matching(self, query: str) -> list[Option]:
        words = search_words(query)
        matches = (
            each for each in self._options() if has_words(f"{each.text} {each.detail}", words)
        )
        return sorted(
            islice(matches, _MOST_SHOWN),
            key=lambda option: not option.text.casefold().startswith(query.casefold()),
        )

    def fill(self) -> None:
        self._rows.clear()
        for option in self.shown:
            item = QTreeWidgetItem(self._rows, [option.text, option.detail])
            if option.icon is not None:
                item.setIcon(0, option.icon)
            item.setForeground(1, QColor(style.MUTED))
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def take(self, option: Option) -> None:
        option.choose()
