"""Runs a playtest of a document's scene in another process, and holds what it finds."""

import os
import signal
import sys
from contextlib import suppress
from time import monotonic

import numpy as np
from PySide6.QtCore import QObject, QProcess, Signal

from tangency.geometry.transforms import Floats, Vector
from tangency.playtesting.report import PlaytestReport
from tangency.scene.scene import Scene
from tangency_editor.document.document import Document
from tangency_editor.play import messages
from tangency_editor.play.playtest_messages import Route, Search, Searched, Searching
from tangency_editor.play.session import start_module

_LAST_WORDS = 1500
"""How many bytes of what the process last printed are kept, to explain a crash."""


class PlaytestSession(QObject):
    """Owns the playtest process, the cells and the report, and knows whether they are stale."""

    changed = Signal()
    """It began, got further, ended, or became stale or fresh."""
    outdated = Signal()
    """The scene was edited, and is not the one that was tested."""
    routed = Signal(object)
    """The Route that was last asked for."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.process: QProcess | None = None
        self._pid = 0
        self._received = bytearray()
        self._printed = b""
        self._began = 0.0
        self.seconds = 1.0
        """The time limit of the latest search."""
        self._forget()
        document.edited.connect(self._compare)
        document.replaced.connect(self._compare)
        document.rewritten.connect(self._compare)
        document.opened.connect(self.clear)

    def _forget(self) -> None:
        self.scene: Scene | None = None
        """As it was tested."""
        self.report: PlaytestReport | None = None
        self.cells: Floats = np.zeros((0, 4))
        """Rows of a position and a Paint. The array is replaced, never changed."""
        self.cell_size = 1.0
        self.activity = self.failure = ""
        self.stale = False
        self._meshes: object = None
        self._asked: Vector | None = None

    @property
    def searching(self) -> bool:
        return self.process is not None and self.report is None

    @property
    def elapsed(self) -> float:
        return monotonic() - self._began

    @property
    def can_route(self) -> bool:
        return bool(self.process and self.report and not self.stale)

    def start(self, seconds: float, allow_scripts: bool) -> None:
        self._end_process()
        self._forget()
        self.scene, self._meshes = self.document.authored.copy(), self.document.meshes
        self._began, self._printed, self.activity = monotonic(), b"", "Starting"
        self.seconds = seconds
        self._received.clear()
        self.process = process = QProcess(self)
        process.readyReadStandardOutput.connect(self._receive)
        process.readyReadStandardError.connect(self._read_printed)
        process.finished.connect(self._report_death)
        if start_module(process, "tangency_editor.play.playtest_process"):
            self._pid = process.processId()
            process.write(messages.packed(Search(self.scene, seconds, allow_scripts)))
            self.changed.emit()
        else:
            self._fail(f"its process could not be started: {process.errorString()}")

    def cancel(self) -> None:
        """Ends the search, and keeps what it has painted."""
        self._end_process()
        self.changed.emit()

    def clear(self) -> None:
        self._forget()
        self.cancel()

    def ask_route(self, position: Vector) -> None:
        if self.process:
            self._asked = position
            self.process.write(messages.packed(Route(position)))

    def _compare(self) -> None:
        """Compares the scenes themselves, so that undoing an edit makes the result fresh again."""
        document, was_stale = self.document, self.stale
        if self.scene is None or document.playing:
            return
        self.stale = document.meshes is not self._meshes or document.authored != self.scene
        if self.stale != was_stale:
            self.changed.emit()
        if self.stale:
            self.outdated.emit()

    def _receive(self) -> None:
        if self.process is None:
            return
        self._received += self.process.readAllStandardOutput().data()
        for message in messages.unpacked(self._received):
            match message:
                case Searching(text, cell_size, cells) if self.searching:
                    self.activity, self.cell_size = text, cell_size
                    if len(cells):
                        self.cells = np.vstack([self.cells, cells])
                    self.changed.emit()
                case Searched(report, cells):
                    self.report, self.cells, self.cell_size = report, cells, report.cell_size
                    self.changed.emit()
                case Route(position) if position == self._asked:
                    self.routed.emit(message)
                case messages.Failure(text):
                    self._fail(text)

    def _read_printed(self) -> None:
        if self.process:
            printed = bytes(self.process.readAllStandardError().data())
            self._printed = (self._printed + printed)[-_LAST_WORDS:]

    def _report_death(self) -> None:
        self._read_printed()
        self._receive()
        if self.process:
            self._fail(f"its process ended.\n{self._printed.decode(errors='replace')}".strip())

    def _fail(self, text: str) -> None:
        self.failure = text
        self.cancel()

    def _end_process(self) -> None:
        process, pid, self.process, self._pid = self.process, self._pid, None, 0
        if process is None:
            return
        process.blockSignals(True)
        process.kill()
        if pid and sys.platform != "win32":
            # Its workers. There is no group yet if it had only just begun.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, signal.SIGKILL)
        process.waitForFinished()
        process.deleteLater()
