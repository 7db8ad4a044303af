"""`tangency play`: a scene in a window of its own, with no editor around it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from tangency.recording.recording_file import SUFFIX, save_recording
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.scene.scene_format import SUFFIX as SCENE_SUFFIX
from tangency.world.frame import Frame
from tangency_editor.document.document import Document
from tangency_editor.play.recording_player import RecordingPlayer
from tangency_editor.play.session import PlaySession
from tangency_editor.viewport.panel import ViewportPanel
from tangency_editor.widgets import style
from tangency_editor.widgets.dialogs import ask_where_to_save, format_error, show_message
from tangency_editor.widgets.labels import plain_label, set_text_or_hide
from tangency_editor.widgets.layouts import column

_SAVED_MILLISECONDS = 5000
_STALLED = "The simulation is not answering. F5 starts it again."


class PlayerWindow(QWidget):
    def __init__(self, scene: Scene, path: Path | None = None, allow_scripts: bool = False) -> None:
        super().__init__()
        self._allow_scripts = allow_scripts
        self._showing_state = False
        self.document = Document(scene, path)
        self._recorded = RecordingPlayer(self.document)
        self.session = PlaySession(self.document, self._recorded)
        self.viewport = ViewportPanel(self.document, editable=False)
        self.message = plain_label(wrap=True)
        self.message.setStyleSheet(f"color: {style.WARNING}; padding: 6px;")
        column(self.viewport, self.message, on=self, spacing=0).setStretch(0, 1)
        self.setWindowTitle(f"{self.document.title} - Tangency")
        self.resize(1200, 700)

        self.viewport.user_input.connect(self.session.send_input)
        self.session.state_changed.connect(self._follow_session)
        self.session.failed.connect(self._show_message)
        self.session.noticed.connect(self._show_message)
        self.document.frame_shown.connect(self._report_faults)
        commands: dict[tuple[str, str], Callable[[], object]] = {
            ("F5", "restart"): self.restart,
            ("F7", "pause"): lambda: self.session.set_paused(not self.session.paused),
            ("F9", "save recording"): self._save_recording,
            ("F11", "full screen"): self._switch_full_screen,
            ("Ctrl+Q", "quit"): self.close,
        }
        for (key, _), command in commands.items():
            QShortcut(QKeySequence(key), self).activated.connect(command)
        self.viewport.window_keys = list(commands)
        self.restart()

    def restart(self) -> None:
        self._show_message("")
        self.session.start(allow_scripts=self._allow_scripts)
        self.viewport.take_control(True)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.stop()

    def _switch_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _save_recording(self) -> None:
        """Play waits meanwhile. The recording opens at its last step, where the trouble was."""
        if (recording := self._recorded.recording) is None:
            return
        was_paused, played = self.session.paused, self.document.path or Path.home() / "play"
        self.session.set_paused(True)
        name = played.name.removesuffix(SCENE_SUFFIX).removesuffix(played.suffix)
        suggestion, kinds = played.with_name(name + SUFFIX), f"Recordings (*{SUFFIX})"
        if path := ask_where_to_save(self, "Save the recording", suggestion, kinds, SUFFIX):
            recording.opens_at = recording.last_step
            try:
                save_recording(recording, path)
            except SceneError as error:
                show_message(self, "The recording was not saved", format_error(error))
            else:
                self._show_message(f"Saved {path}")
                QTimer.singleShot(_SAVED_MILLISECONDS, self, self.message.hide)
        self.session.set_paused(was_paused)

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
