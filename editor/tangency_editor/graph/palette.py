"""The search box from which nodes are added."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QPoint, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QLineEdit,
    QListWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from tangency.behaviour.declaration import NodeType, Port
from tangency.behaviour.kinds import ANY, Kind, mismatch
from tangency.behaviour.library import NODE_TYPES
from tangency_editor.graph.look import category_color
from tangency_editor.graph.node_item import draw_text
from tangency_editor.widgets import style
from tangency_editor.widgets.labels import plain_label

_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class Offer(NamedTuple):
    title: str
    type: NodeType
    inputs: dict[str, Any]


def fitting_ports(node_type: NodeType, kind: Kind, *, from_output: bool) -> list[Port]:
    """The ports that a wire of that kind could end on, the most natural first."""
    if from_output:
        ports = [p for p in node_type.ports_in.values() if not mismatch(kind, p.kind)]
    else:
        ports = [p for p in node_type.ports_out.values() if not mismatch(p.kind, kind)]
    naming = kind is ANY and from_output
    return sorted(
        ports, key=lambda p: (p.kind != kind, p.kind is not ANY, naming and p.name == "variable")
    )


def offers(variables: Iterable[str]) -> list[Offer]:
    found = [Offer(each.title, each, {}) for each in NODE_TYPES.values()]
    for name in variables:
        for verb in ("Get", "Set"):
            found.append(Offer(f"{verb} {name}", NODE_TYPES[f"{verb}Variable"], {"variable": name}))
    return found


def matching(candidates: list[Offer], search: str) -> list[Offer]:
    """Those whose title, category or help has every word: titles first, and short ones first."""
    words = search.casefold().split()
    joined = "".join(words)

    def rank(offer: Offer) -> tuple[int, int]:
        title = offer.title.casefold().replace(" ", "")
        described = f" {offer.title} {offer.type.category} {offer.type.summary}".casefold()
        tests = (
            title.startswith(joined),
            all(word in title for word in words),
            all(f" {word}" in described for word in words),
            True,
        )
        closeness = tests.index(True)
        return closeness, len(title) if words and closeness < 2 else 0

    return sorted((offer for offer in candidates if rank(offer)[0] < 3), key=rank)


class _Row(QStyledItemDelegate):
    def __init__(self, palette: "Palette") -> None:
        super().__init__(palette)
        self._palette = palette

    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        return QSize(100, self._palette.fontMetrics().height() + 8)

    def paint(
        self, painter: QPainter, option: Any, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        offer, rect = self._palette.shown[index.row()], option.rect.toRectF()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, QColor(style.SELECTED))
        color = category_color(offer.type.category).lighter(130)
        painter.fillRect(rect.adjusted(4, 4, 8 - rect.width(), -4), color)
        middle, right = Qt.AlignmentFlag.AlignVCenter, Qt.AlignmentFlag.AlignRight
        draw_text(painter, rect.adjusted(14, 0, -84, 0), offer.title, style.TEXT, middle)
        draw_text(
            painter, rect.adjusted(0, 0, -6, 0), offer.type.category, style.MUTED, middle | right
        )


class Palette(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.resize(330, 380)
        self.shown: list[Offer] = []
        self._offers: list[Offer] = []
        self._take: Callable[[Offer], object] | None = None
        self.search = QLineEdit()
        self.list = QListWidget()
        self.list.setItemDelegate(_Row(self))
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setMouseTracking(True)
        self._help = plain_label(wrap=True)
        self._help.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 4)
        self._help.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._help.setStyleSheet(f"color: {style.MUTED}")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 6, 6, 6)
        for widget in (self.search, self.list, self._help):
            layout.addWidget(widget)
        self.search.installEventFilter(self)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._choose)
        self.list.itemEntered.connect(self.list.setCurrentItem)
        self.list.itemClicked.connect(self._choose)
        self.list.currentRowChanged.connect(self._describe)

    def ask(
        self, at: QPoint, prompt: str, candidates: list[Offer], take: Callable[[Offer], object]
    ) -> None:
        self._offers, self._take = candidates, take
        self.search.setPlaceholderText(prompt)
        self.search.clear()
        self._filter()
        room = (QApplication.screenAt(at) or self.screen()).availableGeometry()
        self.move(
            max(room.left(), min(at.x(), room.right() - self.width())),
            max(room.top(), min(at.y(), room.bottom() - self.height())),
        )
        self.show()
        self.search.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_press = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if is_press and isinstance(event, QKeyEvent) and event.key() in _LIST_KEYS:
            self.list.keyPressEvent(event)
            return True
        return False

    def _filter(self) -> None:
        self.list.clear()
        self.shown = matching(self._offers, self.search.text())
        self.list.addItems([offer.title for offer in self.shown])
        self.list.setCurrentRow(0)
        self._describe(self.list.currentRow())

    def _describe(self, row: int) -> None:
        self._help.setText(
            self.shown[row].type.summary.replace("`", "") if row >= 0 else "No node matches."
        )

    def _choose(self) -> None:
        if self.shown and self._take:
            self.hide()
            self._take(self.shown[max(self.list.currentRow(), 0)])
