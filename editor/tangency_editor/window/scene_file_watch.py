"""Notices when another program changes the open scene's file."""

from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from tangency.scene.file_io import file_stamp

_POLL_MILLISECONDS = 1000


class SceneFileWatch(QObject):
    """Polls, because file watchers lose a file that is replaced, and miss network drives."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._path: Path | None = None
        self._known = self._reported = file_stamp(None)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._poll)
        self._timer.start(_POLL_MILLISECONDS)

    @property
    def overwritten(self) -> bool:
        """Whether the file has changed since it was loaded, saved, or the change was dismissed."""
        return file_stamp(self._path) not in (self._known, None)

    def watch(self, path: Path | None, seen_at: datetime | None = None) -> None:
        """Takes the file as it is now to be the known one, unless it is newer than `seen_at`."""
        self._path, stamp = path, file_stamp(path)
        is_newer = stamp and seen_at and stamp[0] / 1e9 > seen_at.timestamp()
        self._known = self._reported = None if is_newer else stamp

    def _poll(self) -> None:
        if (stamp := file_stamp(self._path)) != self._reported:
            self._reported = stamp
            self.changed.emit()
