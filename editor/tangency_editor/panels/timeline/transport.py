"""The buttons that move the cursor, shared by the timeline and the plots."""

from time import monotonic

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QAbstractSpinBox, QSpinBox, QWidget

from tangency_editor.play.recording_player import RecordingPlayer
from tangency_editor.widgets import style
from tangency_editor.widgets.buttons import icon_button, text_button
from tangency_editor.widgets.focus import share_keys
from tangency_editor.widgets.layouts import row


class Transport(QWidget):
    def __init__(self, recording_player: RecordingPlayer) -> None:
        super().__init__()
        self._recording_player, document = recording_player, recording_player.document
        self._began = 0.0, 0
        self._reached = 0
        self._playback = QTimer(self, interval=16)
        self._playback.timeout.connect(self._advance)
        self.back = icon_button(
            "chevron-left", "One step back (Left)", lambda: recording_player.move_by(-1)
        )
        self.play = icon_button("play", "Play the recording, or pause it", self._toggle)
        self.forward = icon_button(
            "chevron-right", "One step on (Right)", lambda: recording_player.move_by(1)
        )
        self.step = QSpinBox(prefix="Step ")
        share_keys(self.step)
        self.step.setKeyboardTracking(False)
        self.step.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.step.setFixedWidth(88)
        self.step.valueChanged.connect(recording_player.go_to)
        help = "Go back to the paused play, or to editing."
        self.leave = text_button("exit-to-app", "Leave", help, document.end_review)
        for button in (self.back, self.forward):
            button.setAutoRepeat(True)
        row(self.back, self.play, self.forward, self.step, self.leave, on=self)
        document.reviewing_changed.connect(self._follow_review)

    def refresh(self) -> None:
        recording = self._recording_player.recording
        self.setEnabled(recording is not None)
        self.leave.setEnabled(self._recording_player.document.reviewing)
        self.play.setIcon(style.icon("pause" if self._playback.isActive() else "play", style.MUTED))
        self.step.blockSignals(True)
        self.step.setRange(*((recording.first_step, recording.last_step) if recording else (0, 0)))
        if self.step.value() != self._recording_player.step:
            self.step.setValue(self._recording_player.step)
        self.step.blockSignals(False)

    def hideEvent(self, event: object) -> None:
        self._playback.stop()

    def _toggle(self) -> None:
        recording_player = self._recording_player
        if self._playback.isActive():
            self._playback.stop()
        elif recording := recording_player.recording:
            recording_player.go_to(
                recording.first_step
                if recording_player.step == recording.last_step
                else recording_player.step
            )
            self._began, self._reached = (monotonic(), recording_player.step), recording_player.step
            self._playback.start()
        self.refresh()

    def _advance(self) -> None:
        """Plays the recording on in real time, until its end or until the user moves the cursor."""
        recording_player, (time, step) = self._recording_player, self._began
        if (
            not recording_player.recording
            or recording_player.step == recording_player.recording.last_step
            or recording_player.step != self._reached
        ):
            self._toggle()
            return
        recording_player.go_to(
            step
            + int(
                (monotonic() - time) * recording_player.recording.scene.settings.physics.step_rate
            )
        )
        self._reached = recording_player.step

    def _follow_review(self, reviewing: bool) -> None:
        if not reviewing:
            self._playback.stop()
