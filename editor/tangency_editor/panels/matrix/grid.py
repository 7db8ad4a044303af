"""A grid of coloured cells. It asks for a cell only when it draws it, so 200 by 200 is quick."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from tangency.scene.choices import Response
from tangency_editor.widgets import style
from tangency_editor.widgets.item_views import NO_PARENT, Index
from tangency_editor.widgets.plain_text import tooltip

_WIDEST_NAME = 200
_FILLS = {Response.Block: "#2c5a87", Response.Overlap: "#7d5d1c", Response.Ignore: "#2b2f37"}


class Cell(NamedTuple):
    text: str
    response: Response
    help: str
    faint: bool = False
    marked: bool = False


class Grid(QTableView):
    pressed_cell = Signal(int, int)
    """A cell was clicked, or given Space or Enter."""

    def __init__(self, cell: Callable[[int, int], Cell]) -> None:
        super().__init__(showGrid=False, cornerButtonEnabled=False)
        self.cell = cell
        self._model = _Model(cell)
        self.setModel(self._model)
        self.setItemDelegate(_CellDelegate(self))
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        widest = self.fontMetrics().size(0, "Overlap → Ignore") + QSize(10, 9)
        sizes = (self.horizontalHeader(), widest.width()), (self.verticalHeader(), widest.height())
        for header, size in sizes:
            header.setDefaultSectionSize(size)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.verticalHeader().setMaximumWidth(_WIDEST_NAME)
        self.verticalHeader().sectionPressed.connect(self._go_to_row)
        self.clicked.connect(self._press)
        self.doubleClicked.connect(self._press)

    @property
    def current(self) -> tuple[int, int] | None:
        index = self.currentIndex()
        return (index.row(), index.column()) if index.isValid() else None

    def go_to(self, row: int, column: int) -> None:
        self.setCurrentIndex(self._model.index(row, column))

    def show_names(self, rows: Sequence[str], columns: Sequence[str]) -> None:
        names = {Qt.Orientation.Vertical: rows, Qt.Orientation.Horizontal: columns}
        if names != self._model.names:
            self._model.beginResetModel()
            self._model.names = names
            self._model.endResetModel()
            self._widen_for_names()
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return) and self.current:
            self._press(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _widen_for_names(self) -> None:
        header = self.horizontalHeader()
        for column in range(header.count()):
            needed = min(header.sectionSizeHint(column), _WIDEST_NAME)
            header.resizeSection(column, max(needed, header.defaultSectionSize()))

    def _go_to_row(self, row: int) -> None:
        self.go_to(row, 0)

    def _press(self, index: QModelIndex) -> None:
        self.pressed_cell.emit(index.row(), index.column())


class _Model(QAbstractTableModel):
    def __init__(self, cell: Callable[[int, int], Cell]) -> None:
        super().__init__()
        self._cell = cell
        self.names: dict[Qt.Orientation, Sequence[str]] = dict.fromkeys(Qt.Orientation, ())

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return len(self.names[Qt.Orientation.Vertical])

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return len(self.names[Qt.Orientation.Horizontal])

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            name = self.names[orientation][section]
            return (
                name.removeprefix("Engine.") if orientation == Qt.Orientation.Horizontal else name
            )
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self.names[orientation][section])
        return None

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self._cell(index.row(), index.column()).text
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self._cell(index.row(), index.column()).help)
        return None


class _CellDelegate(QStyledItemDelegate):
    def __init__(self, grid: Grid) -> None:
        super().__init__(grid)
        self._grid = grid

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell = self._grid.cell(index.row(), index.column())
        area = option.rect.adjusted(1, 1, -1, -1)
        is_current = option.state & QStyle.StateFlag.State_Selected
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setOpacity(0.5 if cell.faint and not is_current else 1)
        painter.setPen(QPen(QColor(style.TEXT), 1.5) if is_current else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(QColor(_FILLS[cell.response]))
        painter.drawRoundedRect(area, 3, 3)
        painter.setPen(QColor(style.TEXT))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, cell.text)
        if cell.marked:
            corner = area.topRight()
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(style.ERROR))
            painter.drawPolygon([corner, corner - QPoint(10, 0), corner + QPoint(0, 10)])
        painter.restore()
