"""A step of a recording, with the scene as it was then."""

from contextlib import suppress

from tangency.recording.recording import Recording
from tangency.scene.edits import Edit, apply_edit
from tangency.scene.errors import SceneError


class Playhead:
    """Owns one scene, which it moves in time by applying and undoing the recorded edits."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.scene = recording.base.copy()
        self.step = recording.first_step - 1
        self._undo: list[tuple[int, Edit]] = []

    def go_to(self, step: int) -> list[tuple[Edit, Edit]]:
        """Gives the edits that took the scene there, each with its inverse."""
        made: list[tuple[Edit, Edit]] = []
        while self._undo and self._undo[-1][0] > step:
            edit = self._undo.pop()[1]
            made.append((edit, apply_edit(self.scene, edit)))
        for passed in range(self.step + 1, step + 1):
            for edit in self.recording.edits_of(passed):
                with suppress(SceneError):  # Only a damaged file has an edit that cannot be made.
                    made.append((edit, apply_edit(self.scene, edit)))
                    self._undo.append((passed, made[-1][1]))
        self.step = step
        return made
