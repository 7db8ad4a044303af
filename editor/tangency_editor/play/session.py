"""Starts the simulation process, and feeds its frames to a document."""

import sys
from collections import deque
from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QObject, QProcess, QTimer, Signal

from tangency.compiled import SLOW_NOTICE
from tangency.player.user_input import UserInput
from tangency.playtesting.report import Witness
from tangency.recording.recording import Recording
from tangency.scene.edits import Edit
from tangency.scene.scene import Scene
from tangency.world.frame import merged
from tangency_editor.document.document import Document
from tangency_editor.play import messages
from tangency_editor.play.recording_player import RecordingPlayer

HANG_MILLISECONDS = 4000
"""With no frame for this long, beyond a step's own length, the simulation counts as stalled."""


def start_module(process: QProcess, module: str) -> bool:
    """Runs one of the editor's modules in a process, and returns whether it started."""
    # -P keeps the working folder, which may be a stranger's project, off the import path.
    process.start(sys.executable, ["-P", "-u", "-X", "utf8", "-m", module])
    return process.waitForStarted()


class PlaySession(QObject):
    """Owns the simulation process, the pause and speed, and the watchdog that notices a hang."""

    state_changed = Signal()
    """`paused`, `stalled`, `preparing` or `lagging_speed` has changed, or play began or ended."""
    failed = Signal(str)
    """The simulation could not start, or died. The authored scene is already back."""
    stopped = Signal(object)
    """Play is over. It carries the edits that the user made meanwhile."""
    noticed = Signal(str)
    printed = Signal(str)
    """A line that a script wrote."""

    def __init__(self, document: Document, recording_player: RecordingPlayer | None = None) -> None:
        """Each play is recorded by the `recording_player`, if there is one."""
        super().__init__()
        self.document = document
        self._recording_player = recording_player
        self._deferred_batch: messages.FrameBatch | None = None
        self.paused = False
        self.stalled = False
        self.preparing: int | None = None
        """The percentage of the meshes that is prepared, while play waits for them."""
        self._has_said_slow = False
        self.speed = 1.0
        self.lagging_speed: float | None = None
        self.process: QProcess | None = None
        self._debug_settings: Any = None
        self._received = bytearray()
        self._last_printed: deque[str] = deque(maxlen=12)
        self._watchdog = QTimer(self, singleShot=True)
        self._watchdog.timeout.connect(self._stall)
        document.edited_live.connect(self._send_edits)
        document.playing_changed.connect(self._follow_document)
        document.reviewing_changed.connect(self._follow_review)

    def start(
        self,
        scene: Scene | None = None,
        allow_scripts: bool = False,
        paused: bool = False,
        setup: Iterable[Edit] = (),
        witness: Witness | None = None,
    ) -> None:
        """Plays `scene`, or else the authored one, with the input of any `witness`.

        `setup` has the edits that made `scene` from the authored one, for the recording.
        """
        self.stop()
        self.document.begin_play(scene)
        if self._recording_player:
            self._recording_player.load(Recording(self.document.scene, self.document.path, setup))
        self._received.clear()
        self._last_printed.clear()
        self.process = process = QProcess(self)
        process.setReadChannel(QProcess.ProcessChannel.StandardError)
        process.readyReadStandardOutput.connect(self._receive)
        process.readyReadStandardError.connect(self._read_printed)
        process.finished.connect(self._report_death)
        if not start_module(process, "tangency_editor.play"):
            self._fail(f"The simulation could not be started: {process.errorString()}")
            return
        self._send(messages.Start(self.document.scene, allow_scripts, witness))
        if self._debug_settings is not None:
            self._send(messages.SetDebugging(self._debug_settings))
        self.set_paused(paused)

    def stop(self) -> None:
        if self.process:
            self._end_process()
            self.stopped.emit(self.document.end_play())
        self.document.end_review()

    def set_paused(self, paused: bool) -> None:
        if not paused:
            self.document.end_review()
        self.paused, self.lagging_speed = paused, None
        self._send(messages.SetPace(paused, self.speed))
        self._await_frame(not paused or self.document.frame is None)
        self.state_changed.emit()

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self.set_paused(self.paused)

    def step(self) -> None:
        self.document.end_review()
        self.set_paused(True)
        self._send(messages.StepOnce())
        self._await_frame(True)

    def send_input(self, user_input: UserInput) -> None:
        self._send(user_input)

    def set_debug(self, settings: Any) -> None:
        """Gives the debugger's settings to this play and to later ones."""
        self._debug_settings = settings
        self._send(messages.SetDebugging(settings))

    def _send(self, message: messages.Start | messages.Command) -> None:
        if self.process:
            self.process.write(messages.packed(message))

    def _send_edits(self, edits: list[Edit]) -> None:
        self._send(messages.ApplyEdits(edits))

    def _receive(self) -> None:
        process = self.process
        if process is None:
            return
        self._received += process.readAllStandardOutput().data()
        for report in messages.unpacked(self._received):
            match report:
                case _ if self.process is not process:
                    return
                case messages.FrameBatch():
                    if self._recording_player:
                        self._recording_player.record(report.frames, report.inputs)
                    self._show(report)
                case messages.Preparing(percent):
                    self._follow_preparing(percent)
                case messages.Notice(text):
                    self._notice(text)
                case messages.Failure(text):
                    self._fail(text)

    def _follow_preparing(self, percent: int) -> None:
        before = self.preparing, self.stalled
        self.preparing, self.stalled = percent if percent < 100 else None, False
        self._await_frame(True)
        if before != (self.preparing, self.stalled):
            self.state_changed.emit()

    def _notice(self, text: str) -> None:
        """Every world says that it is uncompiled, but the user is told only once."""
        if text == SLOW_NOTICE:
            if self._has_said_slow:
                return
            self._has_said_slow = True
        self.noticed.emit(text)

    def _show(self, report: messages.FrameBatch) -> None:
        if self.document.reviewing:  # No more come until Ready is sent for this batch.
            self._deferred_batch = report
            self._await_frame(False)
            return
        before = self.paused, self.stalled, self.lagging_speed
        self.paused |= report.at_breakpoint
        self.stalled, self.lagging_speed = False, None if self.paused else report.lagging_speed
        self._await_frame(not self.paused)
        self.document.show_frame(merged(report.frames), report.edits_seen)
        self._send(messages.Ready())
        if before != (self.paused, self.stalled, self.lagging_speed):
            self.state_changed.emit()

    def _await_frame(self, expected: bool) -> None:
        """Restarts the watchdog if a frame is expected, and otherwise stops it."""
        if not (expected and self.process):
            self._watchdog.stop()
            return
        step_seconds = 1 / (self.document.scene.settings.physics.step_rate * self.speed)
        self._watchdog.start(HANG_MILLISECONDS + int(1000 * step_seconds))

    def _stall(self) -> None:
        self.stalled, self.lagging_speed = True, None
        self.state_changed.emit()

    def _read_printed(self) -> None:
        while self.process and self.process.canReadLine():
            line = bytes(self.process.readLine().data()).decode(errors="replace").rstrip()
            self._last_printed.append(line)
            self.printed.emit(line)

    def _report_death(self, code: int, status: QProcess.ExitStatus) -> None:
        self._read_printed()
        self._receive()
        if self.process:
            crashed = status is QProcess.ExitStatus.CrashExit
            how = "crashed" if crashed else f"ended by itself, with status {code}"
            self._fail("\n".join([f"The simulation {how}.", *self._last_printed]))

    def _fail(self, text: str) -> None:
        self._end_process()
        edits = self.document.end_play()
        self.failed.emit(text)
        self.stopped.emit(edits)

    def _follow_document(self, playing: bool) -> None:
        if not playing:
            self._end_process()
            self.state_changed.emit()

    def _follow_review(self, reviewing: bool) -> None:
        report, self._deferred_batch = self._deferred_batch, None
        if reviewing and self.process:
            self.set_paused(True)
        elif report:
            self._show(report)
        self.state_changed.emit()

    def _end_process(self) -> None:
        process, self.process, self._deferred_batch = self.process, None, None
        self._watchdog.stop()
        self.paused, self.stalled, self.preparing, self.lagging_speed = False, False, None, None
        if process:
            process.blockSignals(True)
            process.kill()  # It holds nothing worth keeping, and may be stuck.
            process.waitForFinished()
            process.deleteLater()
