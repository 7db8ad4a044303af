"""Runs a world at the editor's command. It lives in the simulation process, and uses no Qt."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from time import monotonic

from tangency.player.user_input import UserInput
from tangency.playtesting.report import Witness
from tangency.recording.inputs import InputRecord, add_input, tidied
from tangency.scene.edits import Edit
from tangency.scene.errors import SceneError
from tangency.world.frame import Frame
from tangency.world.world import World
from tangency_editor.play import messages
from tangency_editor.play.pacing import Pacer

FRAME_SECONDS = 1 / 75
"""The least time between batches: a little under a 60 Hz step, so each step gets its own."""
MAX_UNSEEN_SECONDS = 0.25
"""How far play may run ahead of the editor. Then it waits, so that no event has to be dropped."""


class SimulationLoop:
    """Steps a world in real time, handles commands, and queues frames until the editor is ready."""

    def __init__(
        self,
        world: World,
        commands: SimpleQueue[messages.Command],
        report: Callable[[messages.Report], None],
        witness: Witness | None = None,
    ) -> None:
        self._witness_input = deque(witness.input if witness else ())
        self._witness_steps = witness.steps if witness else 0
        self._world = world
        self._commands = commands
        self._report = report
        self._pacer = Pacer(monotonic(), 1.0)
        self._paused = True
        self._at_breakpoint = False
        self._edits_seen = 0
        self._notices_sent = 0
        self._editor_ready = True
        self._has_update = True
        self._unseen_seconds = 0.0
        self._frame_due = 0.0
        self._frames: list[Frame] = [world.frame()]
        self._inputs: list[InputRecord] = []
        self._changed_since_frame = False

    def run(self) -> None:
        while True:
            if self._may_send and monotonic() >= self._frame_due:
                self._send_frames()
            with suppress(Empty):
                self._handle(self._commands.get(timeout=self._seconds_to_wait()))
                while True:
                    self._handle(self._commands.get_nowait())
            if self._may_step and monotonic() >= self._pacer.due:
                self._step()
                self._pacer.stepped(self._world.dt, monotonic())

    @property
    def _may_send(self) -> bool:
        return self._has_update and self._editor_ready

    @property
    def _may_step(self) -> bool:
        running = not self._paused and not self._at_breakpoint
        return running and self._unseen_seconds < MAX_UNSEEN_SECONDS

    def _seconds_to_wait(self) -> float | None:
        times = []
        if self._may_send:
            times.append(self._frame_due)
        if self._may_step:
            times.append(self._pacer.due)
        return max(min(times) - monotonic(), 0) if times else None

    def _handle(self, command: messages.Command) -> None:
        match command:
            case messages.Ready():
                self._editor_ready = True
            case messages.SetPace(paused, speed):
                self._paused, self._pacer = paused, Pacer(monotonic(), speed)
            case messages.StepOnce():
                self._step()
            case messages.ApplyEdits(edits):
                self._apply(edits)
            case messages.SetDebugging(settings):
                self._world.behaviours.debug(settings)
                self._has_update = self._changed_since_frame = True
            case UserInput() if self._world.step_count >= self._witness_steps:
                self._apply_input(InputRecord(self._world.step_count + 1, tidied(command)))

    def _apply(self, edits: list[Edit]) -> None:
        self._edits_seen += len(edits)
        self._has_update = self._changed_since_frame = True
        try:
            for edit in edits:
                self._apply_input(InputRecord(self._world.step_count + 1, edits=(edit,)))
        except SceneError as error:
            self._report(messages.Notice(f"The running scene refused a change: {error}"))

    def _apply_input(self, record: InputRecord) -> None:
        record.give(self._world)
        add_input(self._inputs, record)

    def _take_frame(self) -> None:
        self._frames.append(self._world.frame())
        self._changed_since_frame = False

    def _step(self) -> None:
        step = self._world.step_count + 1
        while self._witness_input and self._witness_input[0].step <= step:
            self._apply_input(self._witness_input.popleft())
        self._world.step()
        if step == self._witness_steps:
            self._at_breakpoint = True
            self._apply_input(InputRecord(step + 1, UserInput()))  # Or it would walk on for ever.
        self._take_frame()
        self._unseen_seconds += self._world.dt / self._pacer.speed
        self._has_update = True
        self._at_breakpoint |= self._frames[-1].activity.paused_at is not None

    def _send_frames(self) -> None:
        for text in self._world.notices[self._notices_sent :]:
            self._report(messages.Notice(text))
        self._notices_sent = len(self._world.notices)
        if self._changed_since_frame:
            self._take_frame()
        state = self._edits_seen, self._at_breakpoint, self._pacer.lagging_speed
        self._report(messages.FrameBatch(self._frames, self._inputs, *state))
        self._frames, self._inputs = [], []
        self._paused |= self._at_breakpoint
        self._editor_ready = self._has_update = self._at_breakpoint = False
        self._unseen_seconds, self._frame_due = 0.0, monotonic() + FRAME_SECONDS
