"""The key to the overlay's colours. Clicking an entry hides or shows its colliders."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QApplication, QListWidget, QListWidgetItem

from tangency_editor.document import style
from tangency_editor.document.plain_text import tooltip
from tangency_editor.render.palette import LegendEntry, Rgb
from tangency_editor.viewport.hud import CARD

_ROW_PIXELS = 19
_WIDEST = 230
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
        self.setIconSize(QSize(12, 12))
        self._entries: list[LegendEntry] = []
        self._left_out: frozenset[str] = frozenset()
        self._tallest = 0
        self.itemPressed.connect(self._toggle)
        self.hide()

    def present(self, entries: list[LegendEntry], left_out: frozenset[str], tallest: int) -> None:
        if (entries, left_out, tallest) == (self._entries, self._left_out, self._tallest):
            return
        self._entries, self._left_out, self._tallest = entries, left_out, tallest
        while self.count() > len(entries):
            self.takeItem(len(entries))
        widest = 0
        for row, (name, color, colliders) in enumerate(entries):
            if row == self.count():
                self.addItem(QListWidgetItem())
            item, shown = self.item(row), name not in left_out
            item.setText(f"{name}  ({colliders:,})")
            item.setIcon(_swatch(color, shown))
            item.setForeground(QColor(style.TEXT if shown else style.DISABLED))
            item.setToolTip(tooltip(f"{name}\n{_HELP}"))
            item.setSizeHint(QSize(0, _ROW_PIXELS))
            widest = max(widest, self.fontMetrics().horizontalAdvance(item.text()))
        height = len(entries) * _ROW_PIXELS + 8
        scroll_bar = 14 if height > tallest else 0
        self.resize(min(widest + 40, _WIDEST) + scroll_bar, min(height, tallest))
        self.setVisible(bool(entries))

    def _toggle(self, item: QListWidgetItem) -> None:
        name = self._entries[self.row(item)].name
        left_out = self._left_out ^ {name}
        if QApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier:
            others = frozenset(entry.name for entry in self._entries) - {name}
            left_out = frozenset() if self._left_out == others else others
        self.filtered.emit(left_out)


def _swatch(color: Rgb, filled: bool) -> QIcon:
    pixmap = QPixmap(36, 36)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor.fromRgbF(*color), 4))
        if filled:
            painter.setBrush(QColor.fromRgbF(*color))
        painter.drawRoundedRect(2, 2, 32, 32, 6, 6)
    return QIcon(pixmap)
