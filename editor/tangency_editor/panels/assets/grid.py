"""The tiles of the Assets panel."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QDrag, QHelpEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QAbstractItemView,
    QListWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
)

from tangency_editor.operations.asset_drag import asset_mime
from tangency_editor.operations.project import Asset, AssetKind
from tangency_editor.panels.assets.thumbnails import Thumbnails
from tangency_editor.widgets import style
from tangency_editor.widgets.item_views import Index
from tangency_editor.widgets.plain_text import tooltip

_PICTURE = QSize(108, 58)
_PADDING = 5
_ICONS = {
    AssetKind.FOLDER: ("folder", style.MUTED),
    AssetKind.SCENE: ("map-outline", style.GOOD),
    AssetKind.PREFAB: ("package-variant-closed", style.ACCENT),
    AssetKind.MODEL: ("vector-triangle", style.WARNING),
}
_HINTS = {
    AssetKind.SCENE: "Click to open it.",
    AssetKind.PREFAB: "Drag it into the viewport, or double-click to open it.",
    AssetKind.MODEL: "Drag it into the viewport, or onto a Mesh field.",
}


def start_drag(source: QAbstractItemView, asset: Asset) -> None:
    drag = QDrag(source)
    drag.setMimeData(asset_mime(asset.path))
    drag.setPixmap(style.icon(*_ICONS[asset.kind]).pixmap(24))
    drag.exec(Qt.DropAction.CopyAction)
    source.setState(QAbstractItemView.State.NoState)


class AssetGrid(QListWidget):
    """`open_file` is the scene that is being edited, and `hint` shows when there are no tiles."""

    def __init__(self) -> None:
        super().__init__()
        self.thumbnails = Thumbnails(self)
        self.assets: list[Asset] = []
        self.root = Path()
        self.open_file: Path | None = None
        self.hint = ""
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setSelectionRectVisible(False)
        self.setUniformItemSizes(True)
        self.setDragEnabled(True)
        self.setItemDelegate(_TileDelegate(self))
        self.thumbnails.finished.connect(self.viewport().update)

    @property
    def current(self) -> Asset | None:
        selected = self.selectedIndexes()
        return self.assets[selected[0].row()] if selected else None

    def asset_at(self, point: QPoint) -> Asset | None:
        index = self.indexAt(point)
        return self.assets[index.row()] if index.isValid() else None

    def tile_of(self, path: Path) -> QRect | None:
        row = self._row_of(path)
        return None if row is None else self.visualItemRect(self.item(row))

    def show_assets(self, assets: list[Asset]) -> None:
        """Keeps the selection and the scrolling."""
        current, scrolled = self.current, self.verticalScrollBar().value()
        same_tiles = [each.path for each in assets] == [each.path for each in self.assets]
        if not same_tiles:
            self.clear()
        self.assets = assets
        if not same_tiles:
            self.addItems([each.title for each in assets])
            if current:
                self.select(current.path)
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
        self.viewport().update()

    def select(self, path: Path) -> bool:
        if (row := self._row_of(path)) is not None:
            self.setCurrentRow(row)
        return row is not None

    def startDrag(self, actions: Qt.DropAction) -> None:
        if asset := self.current:
            start_drag(self, asset)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.assets:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(style.MUTED))
                centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(12, 0, -12, 0), centred, self.hint)

    def help_of(self, asset: Asset) -> str:
        problem = self.thumbnails.problems.get(asset)
        detail = f"No thumbnail: {problem}" if problem else _HINTS[asset.kind]
        return f"{asset.kind}: {asset.path.relative_to(self.root).as_posix()}\n{detail}"

    def _row_of(self, path: Path) -> int | None:
        return next((row for row, each in enumerate(self.assets) if each.path == path), None)


class _TileDelegate(QStyledItemDelegate):
    def __init__(self, grid: AssetGrid) -> None:
        super().__init__(grid)
        self._grid = grid

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return _PICTURE + QSize(2 * _PADDING, 2 * _PADDING + self._grid.fontMetrics().height() + 4)

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        text = self._grid.help_of(self._grid.assets[index.row()]) if index.isValid() else ""
        QToolTip.showText(event.globalPos(), tooltip(text), view)
        return True

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        grid, tile = self._grid, QRect(option.rect)
        asset = grid.assets[index.row()]
        painter.save()
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver):
            is_selected = option.state & QStyle.StateFlag.State_Selected
            color = QColor(style.SELECTED if is_selected else style.WINDOW)
            painter.fillPath(_rounded(tile.adjusted(1, 1, -1, -1)), color)
        frame = QRect(tile.topLeft() + QPoint(_PADDING, _PADDING), _PICTURE)
        self._paint_picture(painter, frame, asset)
        if asset.path == grid.open_file:
            painter.strokePath(_rounded(frame.adjusted(-2, -2, 2, 2)), QPen(QColor(style.GOOD), 2))
        caption = QRect(
            frame.left(), frame.bottom() + 3, frame.width(), grid.fontMetrics().height()
        )
        badge = QRect(frame.left() + 2, frame.top() + 2, 18, 18)
        painter.fillPath(_rounded(badge), QColor(style.BASE))
        style.row_icon(*_ICONS[asset.kind]).paint(painter, badge.adjusted(2, 2, -2, -2))
        title = grid.fontMetrics().elidedText(
            asset.title, Qt.TextElideMode.ElideMiddle, caption.width()
        )
        painter.setPen(QColor(style.TEXT))
        painter.drawText(caption, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, title)
        painter.restore()

    def _paint_picture(self, painter: QPainter, frame: QRect, asset: Asset) -> None:
        thumbnails = self._grid.thumbnails
        painter.save()
        painter.setClipPath(_rounded(frame), Qt.ClipOperation.IntersectClip)
        if picture := thumbnails.picture(asset):
            painter.drawPixmap(frame, picture)
        else:
            painter.fillRect(frame, QColor(style.WINDOW))
            name = "image-off-outline" if asset in thumbnails.problems else _ICONS[asset.kind][0]
            style.row_icon(name, style.DISABLED).paint(painter, frame.adjusted(0, 12, 0, -12))
        painter.restore()


def _rounded(rect: QRect) -> QPainterPath:
    path = QPainterPath()
    path.addRoundedRect(QRectF(rect), 4, 4)
    return path
