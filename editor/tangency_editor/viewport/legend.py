"""The key to the overlay's colours. Clicking an entry hides or shows its colliders."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QApplication, QListWidget, QListWidgetItem

from tangency_editor.render.palette import LegendEntry, Rgb
from tangency_editor.viewport.caption import CARD
from tangency_editor.widgets import style
from tangency_editor.widgets.plain_text import tooltip

_LINE_PIXELS, _MOST_LINES = 19, 3
_WIDEST_ENTRY, _FRAME, _SCROLL_BAR = 240, 6, 16
_HELP = "Click to hide or show these. Ctrl+click shows them alone."


class Legend(QListWidget):
    filtered = Signal(object)
    """The names that are now left out."""

    def __init__(self) -> None:
        super().__init__()
        self.setStyleSheet(
            f"Legend {{ {CARD} border: none; padding: 3px; }} Legend::item {{ padding: 0; }}"
        )
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setIconSize(QSize(12, 12))
        self._entries: list[LegendEntry] = []
        self._left_out: frozenset[str] = frozenset()
        self._widest = 0
        self.itemPressed.connect(self._toggle)
        self.hide()

    def present(self, entries: list[LegendEntry], left_out: frozenset[str], widest: int) -> None:
        """Lays the entries out in lines, and scrolls if those are too many."""
        if (entries, left_out, widest) == (self._entries, self._left_out, self._widest):
            return
        self._entries, self._left_out, self._widest = entries, left_out, widest
        while self.count() > len(entries):
            self.takeItem(len(entries))
        lines = [0]
        for row, entry in enumerate(entries):
            if row == self.count():
                self.addItem(QListWidgetItem())
            width = self._fill_item(self.item(row), entry, entry.name not in left_out)
            if lines[-1] + width > widest - _FRAME - _SCROLL_BAR:
                lines.append(0)
            lines[-1] += width
        scrolls = len(lines) > _MOST_LINES
        policies = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            policies.ScrollBarAlwaysOn if scrolls else policies.ScrollBarAlwaysOff
        )
        height = min(len(lines), _MOST_LINES) * _LINE_PIXELS + _FRAME
        self.resize(max(lines) + _FRAME + 2 + (_SCROLL_BAR if scrolls else 0), height)
        self.setVisible(bool(entries))

    def _fill_item(self, item: QListWidgetItem, entry: LegendEntry, shown: bool) -> int:
        """Returns the item's width."""
        item.setText(f"{entry.name} ({entry.colliders:,})")
        item.setIcon(swatch(entry.color, shown))
        item.setForeground(QColor(style.TEXT if shown else style.DISABLED))
        item.setToolTip(tooltip(f"{entry.name}\n{_HELP}"))
        width = min(self.fontMetrics().horizontalAdvance(item.text()) + 30, _WIDEST_ENTRY)
        item.setSizeHint(QSize(width, _LINE_PIXELS))
        return width

    def _toggle(self, item: QListWidgetItem) -> None:
        name = self._entries[self.row(item)].name
        left_out = self._left_out ^ {name}
        if QApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier:
            others = frozenset(entry.name for entry in self._entries) - {name}
            left_out = frozenset() if self._left_out == others else others
        self.filtered.emit(left_out)


def swatch(color: Rgb, filled: bool) -> QIcon:
    pixmap = QPixmap(36, 36)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor.fromRgbF(*color), 4))
        if filled:
            painter.setBrush(QColor.fromRgbF(*color))
        painter.drawRoundedRect(2, 2, 32, 32, 6, 6)
    return QIcon(pixmap)
