"""The editor's copy of a running scene."""

from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from tangency.geometry.transforms import Floats, floats
from tangency.scene.edits import AddSlots, Edit, RemoveSlots, apply_edit
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.world.frame import Frame
from tangency_editor.document.history import History, UndoStep


class _PendingEdit(NamedTuple):
    """A user's edit that the simulation has not yet confirmed. `number` counts from 1."""

    number: int
    edit: Edit
    inverse: Edit


class LiveScene:
    """Owns the running copy of the scene, its undo history and the latest frame.

    The user's edits are predicted, as in a game client: they apply at once and stay pending. When a
    frame comes, they are rolled back, the frame's edits are applied, and those that the simulation
    has not yet seen are applied again.
    """

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.history = History()
        self.frame: Frame | None = None
        self._edit_count = 0
        self._pending: deque[_PendingEdit] = deque()
        self._rows: dict[str, int] | None = None
        self._first_history = self.history

    @property
    def authored_steps(self) -> list[UndoStep]:
        """The user's edits of the scene that play began with, and not of any loaded since."""
        return self._first_history.done

    def add_pending(self, edits: Iterable[Edit], inverses: Iterable[Edit]) -> None:
        """Records edits that the user has already applied to `scene`."""
        for edit, inverse in zip(edits, inverses, strict=True):
            self._edit_count += 1
            self._pending.append(_PendingEdit(self._edit_count, edit, inverse))

    def set_frame(self, frame: Frame) -> None:
        """Takes a frame's poses without applying its edits."""
        self.frame, self._rows = frame, None

    def follow(self, frame: Frame, edits_seen: int) -> list[Edit]:
        """Catches up with a frame made after that many user edits, and returns what changed."""
        if frame.loaded_scene != (self.frame.loaded_scene if self.frame else ""):
            self.history = History()
        self.set_frame(frame)
        edits, pending = deque(frame.edits), self._pending
        while edits and pending and pending[0].number <= edits_seen and pending[0].edit == edits[0]:
            edits.popleft()
            pending.popleft()
        if not edits and not (pending and pending[0].number <= edits_seen):
            return []
        made: list[Edit] = []
        for edit in [*(each.inverse for each in reversed(pending)), *edits]:
            self._try_apply(edit, made)
        self._pending = deque(
            each._replace(inverse=inverse)
            for each in pending
            if each.number > edits_seen and (inverse := self._try_apply(each.edit, made))
        )
        return made

    def moved_matrix(self, slot_id: str) -> Floats | None:
        """The world matrix of a slot that has moved since the start."""
        if self.frame is None:
            return None
        if self._rows is None:
            self._rows = dict(zip(self.frame.moved, range(len(self.frame.moved)), strict=True))
        row = self._rows.get(slot_id)
        return None if row is None else floats(self.frame.matrices[row])

    def _try_apply(self, edit: Edit, made: list[Edit]) -> Edit | None:
        with suppress(SceneError):  # A pending edit's slot may have been destroyed.
            inverse = apply_edit(self.scene, edit)
            made.append(explicit_edit(edit, inverse))
            return inverse
        return None


def explicit_edit(edit: Edit, inverse: Edit) -> Edit:
    """The edit, with a removal listing its descendants too, which listeners can no longer find."""
    if isinstance(inverse, AddSlots):
        return RemoveSlots(tuple(slot.id for slot in inverse.slots))
    return edit
