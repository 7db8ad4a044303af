"""Dragging a file out of the Assets panel, and the widgets that take one."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget

ASSET_PATH = "application/x-tangency-asset"


def asset_mime(path: Path) -> QMimeData:
    mime = QMimeData()
    mime.setData(ASSET_PATH, os.fsencode(path))
    return mime


def dragged_asset(mime: QMimeData) -> Path | None:
    data = bytes(mime.data(ASSET_PATH).data())
    return Path(os.fsdecode(data)) if data else None


class AssetTarget(QObject):
    """Lets a widget take the assets that `fits` there. Other drags reach it as before."""

    def __init__(
        self,
        widget: QWidget,
        fits: Callable[[Path, QPoint], bool],
        take: Callable[[Path, QPoint], object],
    ) -> None:
        super().__init__(widget)
        self._fits, self._take = fits, take
        widget.setAcceptDrops(True)
        widget.installEventFilter(self)

    def eventFilter(self, widget: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent) or not (path := dragged_asset(event.mimeData())):
            return False
        at = event.position().toPoint()
        fits = self._fits(path, at)
        event.setDropAction(Qt.DropAction.CopyAction)
        # A widget that refuses a drag as it enters hears nothing more of it.
        event.setAccepted(fits or event.type() == QEvent.Type.DragEnter)
        if fits and event.type() == QEvent.Type.Drop:
            # Deferred, so that the drag is over before any dialog opens.
            QTimer.singleShot(0, self, partial(self._take, path, at))
        return True
