"""Work that may take a while: it runs on a thread, behind a progress bar with Cancel."""

from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QProgressDialog, QWidget

from tangency_editor.background import in_background
from tangency_editor.widgets.labels import plain_label

T = TypeVar("T")
_SECONDS_BEFORE_DIALOG = 0.3
"""Work that ends sooner shows no dialog, which would only flash."""


class CancelledError(Exception):
    pass


class Progress:
    """How the work reports its progress. A total of 0 means that it is unknown."""

    def __init__(self, text: str) -> None:
        self.state = text, 0, 0
        self.cancelled = False

    def report(self, text: str, done: int = 0, total: int = 0) -> None:
        """Raises CancelledError once the user has given up."""
        if self.cancelled:
            raise CancelledError
        self.state = text, done, total


@contextmanager
def busy_cursor() -> Iterator[None]:
    QApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
    try:
        yield
    finally:
        QApplication.restoreOverrideCursor()


def run_with_progress(parent: QWidget, title: str, work: Callable[[Progress], T]) -> T | None:
    """Gives what `work` returns, raises what it raises, or gives None if it is cancelled.

    The work must change nothing that the editor uses, since it may outlive a cancel.
    """
    progress = Progress(title)
    outcome = in_background(lambda: work(progress))
    if not wait([outcome], _SECONDS_BEFORE_DIALOG).done:
        progress.cancelled = not _wait_in_dialog(
            QProgressDialog(parent), title, progress, outcome.done
        )
    return None if progress.cancelled else outcome.result()


def run_to_end(parent: QWidget, title: str, work: Callable[[Progress], T]) -> T:
    """As `run_with_progress` with no Cancel, for work that writes files."""
    progress = Progress(title)
    outcome = in_background(lambda: work(progress))
    if not wait([outcome], _SECONDS_BEFORE_DIALOG).done:
        _wait_in_dialog(_UnstoppableDialog(parent), title, progress, outcome.done)
    return outcome.result()


class _UnstoppableDialog(QProgressDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setCancelButton(None)

    def reject(self) -> None:
        pass

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()


def _wait_in_dialog(
    dialog: QProgressDialog, title: str, progress: Progress, is_done: Callable[[], bool]
) -> bool:
    dialog.setAutoReset(False)
    dialog.setMaximum(0)
    dialog.setWindowTitle(title)
    dialog.setLabel(plain_label(title))
    dialog.setMinimumWidth(380)

    def poll() -> None:
        text, done, total = progress.state
        dialog.setLabelText(text)
        dialog.setMaximum(total)
        dialog.setValue(done)
        if is_done():
            dialog.accept()

    timer = QTimer(dialog)
    timer.timeout.connect(poll)
    timer.start(30)
    finished = bool(dialog.exec()) and not dialog.wasCanceled()
    timer.stop()
    dialog.reset()  # Or its own timer may show it again.
    dialog.deleteLater()
    return finished
