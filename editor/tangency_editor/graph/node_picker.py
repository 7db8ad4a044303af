"""The pop-up from which nodes are added."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from tangency.behaviour.declaration import NodeType, Port
from tangency.behaviour.kinds import ANY, Kind, mismatch
from tangency.behaviour.library import NODE_TYPES
from tangency_editor.graph.appearance import category_color
from tangency_editor.graph.node_item import draw_text
from tangency_editor.widgets import style
from tangency_editor.widgets.labels import plain_label
from tangency_editor.widgets.search import SearchPopup, has_words, search_words


class NodeOption(NamedTuple):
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


def node_options(variables: Iterable[str]) -> list[NodeOption]:
    found = [NodeOption(each.title, each, {}) for each in NODE_TYPES.values()]
    for name in variables:
        for verb in ("Get", "Set"):
            found.append(
                NodeOption(f"{verb} {name}", NODE_TYPES[f"{verb}Variable"], {"variable": name})
            )
    return found


def _ranked(candidates: list[NodeOption], query: str) -> list[NodeOption]:
    """Those whose title, category or help has every word: titles first, and short ones first."""
    words = search_words(query)
    joined = "".join(words)

    def rank(option: NodeOption) -> tuple[int, int]:
        title = option.title.casefold().replace(" ", "")
        described = f" {option.title} {option.type.category} {option.type.summary}".casefold()
        tests = (
            title.startswith(joined),
            has_words(title, words),
            all(f" {word}" in described for word in words),
            True,
        )
        closeness = tests.index(True)
        return closeness, len(title) if words and closeness < 2 else 0

    return sorted((option for option in candidates if rank(option)[0] < 3), key=rank)


class _RowDelegate(QStyledItemDelegate):
    def __init__(self, node_picker: SearchPopup[NodeOption]) -> None:
        super().__init__(node_picker)
        self._picker = node_picker

    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        return QSize(100, self._picker.fontMetrics().height() + 8)

    def paint(
        self, painter: QPainter, option: Any, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        node, rect = self._picker.shown[index.row()], option.rect.toRectF()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, QColor(style.SELECTED))
        color = category_color(node.type.category).lighter(130)
        painter.fillRect(rect.adjusted(4, 4, 8 - rect.width(), -4), color)
        middle, right = Qt.AlignmentFlag.AlignVCenter, Qt.AlignmentFlag.AlignRight
        draw_text(painter, rect.adjusted(14, 0, -84, 0), node.title, style.TEXT, middle)
        draw_text(
            painter, rect.adjusted(0, 0, -6, 0), node.type.category, style.MUTED, middle | right
        )


class NodePicker(SearchPopup[NodeOption]):
    """Lists node types in their categories' colours, with the current one's help below."""

    def __init__(self, parent: QWidget) -> None:
        self._rows = rows = QListWidget()
        super().__init__(parent, rows)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.resize(330, 380)
        self._options: list[NodeOption] = []
        self._take: Callable[[NodeOption], object] | None = None
        rows.setItemDelegate(_RowDelegate(self))
        rows.setMouseTracking(True)
        rows.itemEntered.connect(rows.setCurrentItem)
        rows.currentRowChanged.connect(self._describe)
        self._help = plain_label(wrap=True)
        self._help.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 4)
        self._help.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._help.setStyleSheet(f"color: {style.MUTED}")
        self.column.addWidget(self._help)

    def ask(
        self,
        at: QPoint,
        prompt: str,
        candidates: list[NodeOption],
        take: Callable[[NodeOption], object],
    ) -> None:
        self._options, self._take = candidates, take
        self.pop_up(at, prompt)

    def matching(self, query: str) -> list[NodeOption]:
        return _ranked(self._options, query)

    def fill(self) -> None:
        self._rows.clear()
        self._rows.addItems([option.title for option in self.shown])
        self._describe(0)

    def take(self, option: NodeOption) -> None:
        if self._take:
            self._take(option)

    def _describe(self, row: int) -> None:
        if 0 <= row < len(self.shown):
            self._help.setText(self.shown[row].type.summary.replace("`", ""))
        else:
            self._help.setText("No node matches.")
