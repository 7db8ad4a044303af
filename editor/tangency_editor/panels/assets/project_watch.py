"""Keeps a listing of the open scene's project in step with the disk."""

import time
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from tangency.scene.paths import folder_of, real_path
from tangency_editor.background import in_background
from tangency_editor.document.document import Document
from tangency_editor.operations.project import Project, list_project, project_root

_POLL_SECONDS = 1.0
_REST_PER_SECOND_LISTING = 10
"""A large project is listed less often, so that it never takes much of the editor's time."""


class ProjectWatch(QObject):
    """Polls, since file watchers miss network drives. A scene with no file has no project."""

    changed = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self.project: Project | None = None
        self._path: Path | None = None
        self._listing: Future[Project] | None = None
        self._began = self._due = 0.0
        self.timer = QTimer(self, interval=40)
        """It runs only while the panel can be seen."""
        self.timer.timeout.connect(self._poll)
        document.state_changed.connect(self._follow_document)
        self._follow_document()

    def refresh(self) -> None:
        """Lists it again at once."""
        self._listing, self._due = None, 0.0

    def _follow_document(self) -> None:
        if self._document.path == self._path:
            return
        self._path = path = self._document.path
        # Going from one of a project's scenes to another never changes the project.
        if not (path and self.project and real_path(path) in self.project.assets):
            root = path and project_root(folder_of(path))
            if root != (self.project and self.project.root):
                self.project = Project(root) if root else None
        self.refresh()
        self.changed.emit()

    def _poll(self) -> None:
        now = time.monotonic()
        if self._listing and self._listing.done():
            listing, self._listing = self._listing, None
            self._due = now + max(_POLL_SECONDS, (now - self._began) * _REST_PER_SECOND_LISTING)
            if listing.result() != self.project:
                self.project = listing.result()
                self.changed.emit()
        elif self.project and not self._listing and now >= self._due:
            self._began = now
            self._listing = in_background(partial(list_project, self.project.root))
