"""Polls files that the open scene uses, and reloads them at a good moment."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication

from tangency.scene.file_io import Stamp
from tangency_editor.document.document import Document

_POLL_MILLISECONDS = 700
Changed = Mapping[Path, Stamp]


class FilePoll(QObject):
    """A running world keeps what it has read, so a reload waits for Stop."""

    def __init__(
        self,
        parent: QObject,
        document: Document,
        changed: Callable[[], Changed],
        reload: Callable[[Changed], bool],
    ) -> None:
        """A `reload` that gives False is not tried again until the files change again."""
        super().__init__(parent)
        self._document, self._changed, self._reload = document, changed, reload
        self._last_seen = self._last_tried = changed()
        self.timer = QTimer(self)
        self.timer.timeout.connect(self._poll)
        self.timer.start(_POLL_MILLISECONDS)

    def _poll(self) -> None:
        dragging = QApplication.mouseButtons() != Qt.MouseButton.NoButton
        if self._document.playing or dragging or QApplication.activeModalWidget():
            return
        changed = self._changed()
        # A file that has changed since the last poll may still be half written.
        settled, self._last_seen = changed == self._last_seen, changed
        if changed and settled and changed != self._last_tried:
            self._last_tried = changed
            if self._reload(changed):
                self._last_tried = {}
