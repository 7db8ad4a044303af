"""Shows an exception that nothing caught, and lets the editor carry on."""

import traceback
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from tangency_editor.widgets.dialogs import show_message


class UncaughtErrorReporter(QObject):
    """A value for `sys.excepthook`."""

    _raised = Signal(str, str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._shown: set[str] = set()
        # Queued, because a dialog cannot open in the middle of painting.
        self._raised.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def __call__(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        # A fault in a frame's handler comes 60 times a second, so each place is shown once.
        place = "".join(traceback.format_tb(trace)[-1:]) + kind.__name__
        if place not in self._shown:
            self._shown.add(place)
            traceback.print_exception(error)
            details = "".join(traceback.format_exception(error))
            self._raised.emit(f"{kind.__name__}: {error}"[:500], details)

    def _show(self, summary: str, details: str) -> None:
        text = "Tangency met a fault of its own. Your scene is still open, and can be saved."
        show_message(self._window, "Unexpected error", f"{text}\n\n{summary}", details)
