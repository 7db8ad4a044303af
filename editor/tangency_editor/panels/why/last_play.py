"""The line that says how close a pair came in the recorded play."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from tangency.explaining.explanation import Mark, Reason, Topic, length_in_words
from tangency_editor.play.recording_player import RecordingPlayer

if TYPE_CHECKING:
    from tangency.recording.approach import ClosestApproach

_STEPS_AT_A_TIME = 100


class LastPlay(QObject):
    """Owns the search through the recording, which goes on between other events."""

    finished = Signal()

    def __init__(self, player: RecordingPlayer, parent: QObject) -> None:
        super().__init__(parent)
        self._player = player
        self._search: ClosestApproach | None = None
        self._has_caught_up = False
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._search_on)
        player.loaded.connect(self.release)

    def reason(self, a: str, b: str) -> Reason | None:
        """None with no recording, or if it never had both colliders."""
        # Imported late, because it loads Bullet.
        from tangency.recording.approach import ClosestApproach

        recording, search = self._player.recording, self._search
        if recording is None:
            return None
        if not search or {*search.colliders} != {a, b} or search.first_step != recording.first_step:
            self.release()
            search = self._search = ClosestApproach(recording, a, b)
        self._search_on()
        if not self._has_caught_up:
            return Reason(Topic.CLOSEST.value, "Looking through the play…", Mark.NOTES)
        if search.closest is None:
            return None
        step, gap, is_contact = search.closest
        when = "In this play" if self._player.document.playing else "In the last play"
        if recording.first_step:
            when += f", since step {recording.first_step:,},"
        if is_contact:
            text = f"{when} they first touched at step {step:,}."
        elif gap <= 0:
            text = f"{when} their shapes met at step {step:,}, with no contact."
        else:
            text = f"{when} they came no closer than {length_in_words(gap)}, at step {step:,}."
        return Reason(Topic.CLOSEST.value, text, Mark.PASSES if is_contact else Mark.NOTES)

    @property
    def step(self) -> int | None:
        """The step that the line speaks of."""
        closest = self._search.closest if self._search and self._has_caught_up else None
        return closest.step if closest else None

    def show_step(self) -> None:
        if self.step is not None:
            self._player.go_to(self.step)

    def release(self) -> None:
        if self._search:
            self._search.close()
        self._search, self._has_caught_up = None, False

    def _search_on(self) -> None:
        search = self._search
        if search is None or search.first_step != search.recording.first_step:
            self.release()
        elif not search.catch_up(_STEPS_AT_A_TIME):
            self._timer.start()
        elif not self._has_caught_up:
            self._has_caught_up = True
            self.finished.emit()
