"""Undo steps. Repeats merge, and a step that changed nothing disappears."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any

from tangency.scene.edits import Edit, FieldPath, SetField, read_field
from tangency.scene.fields import same_value
from tangency.scene.prefabs.library import PrefabLibrary
from tangency.scene.prefabs.linking import relink
from tangency.scene.rebasing import rebase
from tangency.scene.scene import Scene
from tangency_editor.document.play_edits import PlayEdit
from tangency_editor.document.prefab_save import PrefabSave

Target = tuple[str | None, FieldPath]
"""A slot, or None for the settings, and the path of a field in it."""


@dataclass(eq=False)
class UndoStep:
    """One action of the user's, stored as the edits that revert it.

    File paths in those edits are relative to `folder`, and instances are as `prefabs` make them.
    `state` is a token that identifies the scene after the step.
    """

    label: str
    selection: tuple[str, ...]
    folder: Path
    prefabs: PrefabLibrary
    merge_key: Hashable = None
    batches: list[list[Edit]] = field(default_factory=list)
    state: object = field(default_factory=object)
    play_edits: list[PlayEdit] = field(default_factory=list)
    prefab_save: PrefabSave | None = None

    @property
    def inverses(self) -> list[Edit]:
        return [edit for batch in reversed(self.batches) for edit in batch]

    def record(self, inverses: list[Edit]) -> None:
        # Repeated edits of the same fields, as in a drag, need only the first inverses.
        targets = _targets(inverses)
        if not (self.batches and targets and targets == _targets(self.batches[-1])):
            self.batches.append(inverses)

    def absorb(self, later: "UndoStep") -> None:
        for batch in later.batches:
            self.record(batch)
        self.play_edits += later.play_edits
        self.state = later.state

    def changed_nothing(self, scene: Scene) -> bool:
        if self.prefab_save:
            return False
        originals: dict[Target, Any] = {}
        for edit in self.inverses:
            if not isinstance(edit, SetField):
                return False
            originals[edit.slot, edit.path] = edit.value
        return all(same_value(read_field(scene, *target), old) for target, old in originals.items())


class History:
    """The undo and redo stacks."""

    def __init__(self) -> None:
        self.done: list[UndoStep] = []
        self.undone: list[UndoStep] = []
        self._first_state = object()

    @property
    def state(self) -> object:
        """A token that is equal at two moments only if the scene is the same at both."""
        return self.done[-1].state if self.done else self._first_state

    def push(self, step: UndoStep, scene: Scene) -> None:
        if step.changed_nothing(scene):
            return
        self.undone.clear()
        if step.merge_key is None or not self.done or self.done[-1].merge_key != step.merge_key:
            self.done.append(step)
            return
        self.done[-1].absorb(step)
        if self.done[-1].changed_nothing(scene):
            self.done.pop()
            self.seal()

    def keep_while(self, holds: Callable[[UndoStep], bool]) -> None:
        """Going out from the present, forgets the first step that fails and all beyond it."""
        for steps in (self.done, self.undone):
            lost = len(steps) - len(list(takewhile(holds, reversed(steps))))
            if lost and steps is self.done:
                self._first_state = steps[lost - 1].state
            del steps[:lost]

    def seal(self) -> None:
        """Lets nothing more merge into the last step."""
        if self.done:
            self.done[-1].merge_key = None


@contextmanager
def as_it_was(scene: Scene, step: UndoStep) -> Iterator[None]:
    """Gives the scene the folder and the prefabs of a step, while that is undone or redone."""
    folder, prefabs = scene.folder, scene.prefabs
    relink(scene, step.prefabs)
    rebase(scene, step.folder)
    try:
        if save := step.prefab_save:
            save.swap()
        yield
        if save:
            step.prefabs, save.prefabs = save.prefabs, step.prefabs
            scene.prefabs, prefabs = step.prefabs, PrefabLibrary()
    finally:
        rebase(scene, folder)
        relink(scene, prefabs)


def _targets(edits: list[Edit]) -> list[Target] | None:
    targets = [(edit.slot, edit.path) for edit in edits if isinstance(edit, SetField)]
    return targets if len(targets) == len(edits) else None
