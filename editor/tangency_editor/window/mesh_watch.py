"""Reloads the scene's meshes when another program changes one of their files."""

from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from tangency_editor.document.document import Document
from tangency_editor.widgets.progress import run_with_progress
from tangency_editor.window.file_commands import read_meshes

_POLL_MILLISECONDS = 700


class MeshWatch(QObject):
    """Polls the mesh files. A running world keeps its meshes, so a reload waits for Stop."""

    def __init__(self, window: QWidget, document: Document) -> None:
        super().__init__(window)
        self._window, self._document = window, document
        self._last_seen = self._last_tried = document.meshes.changed_files()
        self.timer = QTimer(self)
        self.timer.timeout.connect(self._poll)
        self.timer.start(_POLL_MILLISECONDS)

    def _poll(self) -> None:
        document = self._document
        dragging = QApplication.mouseButtons() != Qt.MouseButton.NoButton
        if document.playing or dragging or QApplication.activeModalWidget():
            return
        changed = document.meshes.changed_files()
        # A file that has changed since the last poll may still be half written.
        settled, self._last_seen = changed == self._last_seen, changed
        if not changed or not settled or changed == self._last_tried:
            return
        self._last_tried = changed
        names = ", ".join(sorted(path.name for path in changed))
        work = partial(read_meshes, document.scene.copy())
        if meshes := run_with_progress(self._window, f"Reloading {names}", work):
            self._last_tried = {}
            document.meshes = meshes
            document.replaced.emit()
            document.notice.emit(f"Reloaded {names}")
