"""Thumbnails: drawn on demand in another process, and kept in the user's folder."""

import json
from concurrent.futures import Future
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from PySide6.QtCore import QObject, QProcess, QTimer, Signal
from PySide6.QtGui import QImage, QPixmap, QPixmapCache

from tangency_editor.background import in_background
from tangency_editor.operations.project import Asset
from tangency_editor.panels.assets.thumbnail_sources import is_current, sources_file
from tangency_editor.play.session import start_module
from tangency_editor.preferences.storage import user_folder

_IDLE_MILLISECONDS = 5000
_MOST_MILLISECONDS_EACH = 120_000
_MOST_KEPT = 2000
_CHECK_MILLISECONDS = 500


class Thumbnails(QObject):
    """Owns the process, which runs only while there is something to draw."""

    finished = Signal()
    """A picture has been drawn, has failed, or is out of date."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.process: QProcess | None = None
        self.problems: dict[Asset, str] = {}
        self._folder = user_folder() / "thumbnails"
        self._waiting: dict[Path, Asset] = {}
        self._drawing: Asset | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._end_process)
        self._shown: dict[Path, Path] = {}
        """Each asset's picture, while it is taken to be current."""
        self._outdated: Future[list[Path]] | None = None
        self._checks = QTimer(self, interval=_CHECK_MILLISECONDS)
        self._checks.timeout.connect(self._check)

    def picture(self, asset: Asset) -> QPixmap | None:
        """None until it has been drawn, which this asks for."""
        if asset in self.problems:
            return None
        file, picture = self._file_of(asset), QPixmap()
        if self._shown.get(asset.path) == file and QPixmapCache.find(str(file), picture):
            return picture
        # QPixmap.load has a cache of its own, which misses a change within one second.
        if is_current(file) and picture.convertFromImage(QImage(str(file))):
            QPixmapCache.insert(str(file), picture)
            self._shown[asset.path] = file
            if not self._checks.isActive():
                self._checks.start()
            return picture
        if asset != self._drawing:
            self._waiting[asset.path] = asset
            QTimer.singleShot(0, self, self._draw_next)
        return None

    def stop(self) -> None:
        """Drops what has been asked for."""
        self._waiting.clear()
        self._shown.clear()
        self._checks.stop()
        self._drawing = None
        self._end_process()

    def _file_of(self, asset: Asset) -> Path:
        key = ascii((str(asset.path), asset.version)).encode()
        return self._folder / f"{sha256(key).hexdigest()[:32]}.png"

    def _check(self) -> None:
        """Looks for pictures whose textures have changed, on a thread, since it reads the disk."""
        if self._outdated is None:
            shown = dict(self._shown)
            self._outdated = in_background(lambda: [x for x in shown if not is_current(shown[x])])
        elif self._outdated.done():
            outdated, self._outdated = self._outdated.result(), None
            for path in outdated:
                self._shown.pop(path, None)
            if outdated:
                self.finished.emit()

    def _draw_next(self) -> None:
        if self._drawing or not self._waiting:
            return
        self._drawing = asset = self._waiting.pop(next(iter(self._waiting)))
        self._timer.start(_MOST_MILLISECONDS_EACH)
        if self.process is None:
            self._prune()
            self.process = QProcess(self)
            self.process.setStandardErrorFile(QProcess.nullDevice())
            self.process.readyReadStandardOutput.connect(self._receive)
            self.process.finished.connect(self._end_process)
            if not start_module(self.process, "tangency_editor.panels.assets.thumbnail_process"):
                self._end_process()
                return
        job = json.dumps([str(asset.path), str(self._file_of(asset))])
        self.process.write(f"{job}\n".encode())

    def _receive(self) -> None:
        while self.process and self.process.canReadLine():
            with suppress(ValueError):  # A graphics driver may print here too.
                self._finish(str(json.loads(bytes(self.process.readLine().data()))))

    def _finish(self, problem: str) -> None:
        asset, self._drawing = self._drawing, None
        if asset and (problem or not self._file_of(asset).is_file()):
            self.problems[asset] = problem or "its thumbnail was not kept"
        self._timer.start(_IDLE_MILLISECONDS)
        self.finished.emit()
        QTimer.singleShot(0, self, self._draw_next)

    def _end_process(self) -> None:
        process, self.process = self.process, None
        self._timer.stop()
        if process:
            process.blockSignals(True)
            process.kill()
            process.waitForFinished()
            process.deleteLater()
        if self._drawing:
            self._finish("it could not be drawn")

    def _prune(self) -> None:
        with suppress(OSError):
            files = sorted(self._folder.glob("*.png"), key=lambda each: each.stat().st_mtime)
            for file in files[:-_MOST_KEPT]:
                file.unlink()
                sources_file(file).unlink(missing_ok=True)
