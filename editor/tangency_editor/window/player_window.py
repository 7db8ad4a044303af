"""`tangency play`: a scene in a window of its own, with no editor around it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from tangency.scene.scene import Scene
from tangency.world.frame import Frame
from tangency_editor.document.document import Document
from tangency_editor.play.session import PlaySession
from tangency_editor.viewport.panel import ViewportPanel
from tangency_editor.widgets import style
from tangency_editor.widgets.labels import plain_label, set_text_or_hide
from tangency_editor.widgets.layouts import column

_STALLED = "The simulation is not answering. F5 starts it again."
_KEYS = "[F5] restart    [F7] pause    [F11] full screen    [Ctrl+Q] quit"


class PlayerWindow(QWidget):
    def __init__(self, scene: Scene, path: Path | None = None, allow_scripts: bool = False) -> None:
        super().__init__()
        self._allow_scripts = allow_scripts
        self._showing_state = False
        self.document = Document(scene, path)
        self.session = PlaySession(self.document)
        self.viewport = ViewportPanel(self.document, editable=False)
        self.message = plain_label(wrap=True)
        self.message.setStyleSheet(f"color: {style.WARNING}; padding: 6px;")
        keys = plain_label(_KEYS)
        keys.setStyleSheet(f"color: {style.MUTED}; padding: 3px;")
        layout = column(self.viewport, self.message, on=self, spacing=0)
        layout.setStretch(0, 1)
        layout.addWidget(keys, alignment=Qt.AlignmentFlag.AlignHCenter)
        self.setWindowTitle(f"{self.document.title} - Tangency")
        self.resize(1200, 700)

        self.viewport.user_input.connect(self.session.send_input)
        self.session.state_changed.connect(self._follow_session)
        self.session.failed.connect(self._show_message)
        self.session.noticed.connect(self._show_message)
        self.document.frame_shown.connect(self._report_faults)
        commands: dict[str, Callable[[], object]] = {
            "F5": self.restart,
            "F7": lambda: self.session.set_paused(not self.session.paused),
            "F11": lambda: self.showNormal() if self.isFullScreen() else self.showFullScreen(),
            "Ctrl+Q": self.close,
        }
        for key, command in commands.items():
            QShortcut(QKeySequence(key), self).activated.connect(command)
        self.restart()

    def restart(self) -> None:
        self._show_message("")
        self.session.start(allow_scripts=self._allow_scripts)
        self.viewport.take_control(True)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.stop()

    def _follow_session(self) -> None:
        self.viewport.set_paused(self.session.paused)
        percent = self.session.preparing
        if self.session.stalled or percent is not None:
            self._show_message(
                _STALLED if self.session.stalled else f"Preparing meshes: {percent}%"
            )
            self._showing_state = True
        elif self._showing_state:
            self._show_message("")

    def _report_faults(self, frame: Frame) -> None:
        if frame.faults:
            self._show_message(frame.faults[-1].message)

    def _show_message(self, text: str) -> None:
        self._showing_state = False
        set_text_or_hide(self.message, text)
