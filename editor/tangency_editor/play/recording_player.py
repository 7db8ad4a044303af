"""Records each play, and shows any recorded step in the document."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from tangency.recording.inputs import InputRecord
from tangency.recording.playhead import Playhead
from tangency.recording.recording import Recording
from tangency.world.frame import Frame
from tangency_editor.document.document import Document


class RecordingPlayer(QObject):
    """Owns the recording of the current or last play, and the playhead while it is reviewed."""

    loaded = Signal()
    """It holds another recording, or none."""
    changed = Signal()
    """The recording has grown, or the cursor has moved."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self._recording: Recording | None = None
        self._playhead: Playhead | None = None
        document.opened.connect(self.load)
        document.reviewing_changed.connect(self._follow_review)

    @property
    def recording(self) -> Recording | None:
        """None until there is a step to look at."""
        return self._recording if self._recording and self._recording.steps else None

    @property
    def step(self) -> int:
        """The step under review, or else the latest."""
        if self._playhead:
            return self._playhead.step
        return self.recording.last_step if self.recording else 0

    def load(self, recording: Recording | None = None) -> None:
        self.document.end_review()
        self._recording = recording
        self.loaded.emit()
        self.changed.emit()

    def record(self, frames: Iterable[Frame], inputs: Iterable[InputRecord]) -> None:
        assert self._recording
        for record in inputs:
            self._recording.add_input(record)
        for frame in frames:
            self._recording.add(frame)
        if self._playhead and self._playhead.step < self._recording.first_step:
            self.document.end_review()
        self.changed.emit()

    def go_to(self, step: int) -> None:
        """Shows a recorded step in the document. A play that is running pauses."""
        if (recording := self.recording) is None:
            return
        step = min(max(step, recording.first_step), recording.last_step)
        if self._playhead is None:
            playhead = Playhead(recording)
            playhead.go_to(step)
            self._playhead = playhead
            self.document.begin_review(playhead.scene)
        elif step == self._playhead.step:
            return
        self.document.show_recorded(recording.frame(step), self._playhead.go_to(step))
        self.changed.emit()

    def move_by(self, steps: int) -> None:
        self.go_to(self.step + steps)

    def _follow_review(self, reviewing: bool) -> None:
        if not reviewing:
            self._playhead = None
            self.changed.emit()
