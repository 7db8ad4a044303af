"""The open scene. Every change goes through it, and every panel listens to it."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import tee
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from tangency.formats.mesh_library import MeshLibrary
from tangency.geometry.transforms import Floats, Vector, as_vector
from tangency.scene.choices import ColliderType
from tangency.scene.contents import Contents
from tangency.scene.edits import Edit, RemoveSlots, SetField, apply_edits, by_key
from tangency.scene.errors import SceneError
from tangency.scene.paths import folder_of, real_path
from tangency.scene.placement import world_matrix
from tangency.scene.prefabs.library import PrefabLibrary
from tangency.scene.prefabs.linking import edits_to_hold, plain_edits, relink
from tangency.scene.rebasing import rebase
from tangency.scene.scene import Scene
from tangency.scene.scene_file import write_scene
from tangency.scene.scene_format import SUFFIX
from tangency.world.frame import Frame
from tangency_editor.document.history import History, UndoStep, as_it_was
from tangency_editor.document.live_scene import LiveScene, explicit_edit
from tangency_editor.document.play_edits import KeptEdits, kept_edits, play_edits
from tangency_editor.document.prefab_save import PrefabSave, contents_of
from tangency_editor.document.selection import SlotSet


class Document(QObject):
    """Owns the scene, its undo history, the selection, and the hidden and locked slots.

    During play `scene` is the running copy: edits go to it, and `authored` is left alone. While
    `reviewing`, it is the scene at a recorded step. That counts as playing, and is read-only.
    """

    edited = Signal(object)
    """The list of edits just made. A removal lists every slot that went, descendants included."""
    replaced = Signal()
    """Anything may have changed: a file was opened or moved, or play began or ended."""
    opened = Signal()
    """Follows `replaced` when this is another scene altogether."""
    closing = Signal()
    """Another scene is about to be opened."""
    rewritten = Signal()
    """The authored scene has changed in a way that `edited` did not report."""
    state_changed = Signal()
    """The history, the path or `modified` has changed."""
    playing_changed = Signal(bool)
    reviewing_changed = Signal(bool)
    frame_shown = Signal(object)
    """The Frame that `scene` now reflects, live or recorded."""
    edited_live = Signal(object)
    """The list of edits that the simulation must be sent."""
    notice = Signal(str)
    """A message for the status bar, such as why an edit was refused."""

    def __init__(self, scene: Scene | None = None, path: Path | None = None) -> None:
        super().__init__()
        self.selection = SlotSet()
        self.hidden = SlotSet()
        self.locked = SlotSet()
        self.entered_instance: str | None = None
        """The instance whose prefab is being edited in place."""
        self.outside_instance = SlotSet()
        """The slots beside that one, which are locked meanwhile."""
        self._live: LiveScene | None = None
        self._suspended_play: LiveScene | None = None
        self.reviewing = False
        self.links_partners = True
        """Whether a change to a Collider goes to the Visual that matches it, and back."""
        self._open_steps: list[UndoStep] = []
        """The steps of unfinished transactions and gestures, innermost last."""
        self._gesture: Gesture | None = None
        self.open(scene or Scene(), path)
        self.selection.changed.connect(self._seal)

    @property
    def scene(self) -> Scene:
        return self._live.scene if self._live else self.authored

    @property
    def history(self) -> History:
        return self._live.history if self._live else self._history

    @property
    def playing(self) -> bool:
        return self._live is not None

    @property
    def frame(self) -> Frame | None:
        return self._live.frame if self._live else None

    @property
    def modified(self) -> bool:
        in_mid_edit = not self._live and any(open_step.batches for open_step in self._open_steps)
        return in_mid_edit or self._history.state is not self._saved_state

    @property
    def title(self) -> str:
        return self.path.name.removesuffix(SUFFIX) if self.path else "Untitled"

    def is_locked(self, slot_id: str) -> bool:
        return any(
            each.covers(self.scene, slot_id) for each in (self.locked, self.outside_instance)
        )

    def world_matrix(self, slot_id: str | None) -> Floats:
        """A slot's world matrix, with its simulated pose during play. None is the world."""
        moved = self._live.moved_matrix(slot_id) if self._live and slot_id else None
        return world_matrix(self.scene, slot_id) if moved is None else moved

    def matrix_within(self, slot_id: str, parent: str | None) -> Floats:
        """A slot's current world matrix, in the space of any other slot."""
        return np.linalg.inv(self.world_matrix(parent)) @ self.world_matrix(slot_id)

    def open(
        self,
        scene: Scene,
        path: Path | None = None,
        meshes: MeshLibrary | None = None,
        *,
        modified: bool = False,
    ) -> None:
        self.end_play()
        self.closing.emit()
        self._open_steps, self._gesture = [], None
        self.authored = scene
        self.path, scene.file = path, path and real_path(path)
        self.meshes = meshes or MeshLibrary(scene.folder)
        self.solid_types: dict[str, ColliderType] = {}
        """The solid Type that each collider last had, for unticking Trigger to bring back."""
        self._history = History()
        self._saved_state = None if modified else self._history.state
        for each in (self.selection, self.hidden, self.locked):
            each.clear()
        self._emit_rewritten()
        self.opened.emit()

    def save(self, path: Path, write: Callable[[Scene, Path], None] = write_scene) -> None:
        """Writes the authored scene. Raises SceneError, leaving the old file whole."""
        self._end_gesture()
        folder = folder_of(path)
        if folder != self.authored.folder:
            self.end_review()
        write(self.authored, path)
        self.authored.warnings, self.authored.file = (), real_path(path)
        self._history.seal()
        self.path, self._saved_state = path.absolute(), self._history.state
        if folder != self.authored.folder:
            for scene in (self.authored, self.scene):
                rebase(scene, folder)
            self.meshes = MeshLibrary(folder)
            self._emit_replaced()
        self.state_changed.emit()

    def save_prefab(self, label: str, prefab: Scene, file: Path, contents: Contents) -> None:
        """Writes a prefab and gives the scene new contents, in one undo step. Raises SceneError."""
        self._end_gesture()
        scene, held = self.authored, contents_of(file)
        if real_path(file) == scene.file:
            raise SceneError("a scene that held itself would be a cycle", file=file.name)
        write_scene(prefab, file)
        save, prefabs = PrefabSave(file, contents_of(file), held, scene.prefabs), PrefabLibrary()
        try:
            inverses = apply_edits(scene, edits_to_hold(scene, contents, prefabs))
        except SceneError:
            save.swap()
            raise
        scene.prefabs = prefabs
        step = self._new_step(label)
        step.batches, step.prefab_save = [inverses], save
        self.history.push(step, scene)
        self._emit_rewritten()

    def follow_move(self, scene: Scene, path: Path, meshes: MeshLibrary, old: Path) -> None:
        """Takes the authored scene as it is now that the file or folder `old` has moved.

        An undo step that would bring back the old path is forgotten, with all beyond it.
        """
        self._end_gesture()
        before, names = self.authored, (old.name, f"{old.name.removesuffix(SUFFIX)}: ")

        def still_holds(step: UndoStep) -> bool:
            is_current = step.folder == scene.folder and step.prefabs is before.prefabs
            written = repr(step.inverses)
            is_affected = step.prefab_save or any(repr(each)[1:-1] in written for each in names)
            return is_current and not is_affected

        self._history.keep_while(still_holds)
        for step in (*self._history.done, *self._history.undone):
            step.prefabs = scene.prefabs
        self.authored, self.path, self.meshes = scene, path, meshes
        self._emit_rewritten()

    def reload_prefabs(self) -> None:
        """Makes each instance follow its file as it is now. Raises SceneError."""
        self._end_gesture()
        relink(self.authored, PrefabLibrary())
        self._emit_rewritten()

    def apply(self, label: str, *edits: Edit, merge_key: Hashable = None) -> None:
        """Makes all of the edits as one undo step, or raises SceneError and makes none.

        Steps in a row with the same `merge_key` become one.
        """
        self._end_gesture()
        self._record(self._new_step(label, merge_key), edits)

    def attempt(self, label: str, *edits: Edit, merge_key: Hashable = None) -> bool:
        """Like `apply`, but a refusal is shown to the user and gives False."""
        with self.reporting(label):
            self.apply(label, *edits, merge_key=merge_key)
            return True
        return False

    @contextmanager
    def reporting(self, label: str) -> Iterator[None]:
        """Shows the user a SceneError that is raised inside, in place of raising it."""
        try:
            yield
        except SceneError as error:
            self.notice.emit(f"{label}: {error}")

    @contextmanager
    def transaction(self, label: str) -> Iterator[None]:
        """Makes what is applied inside one undo step. An exception takes it all back."""
        open_step = self._begin(label)
        try:
            yield
        except BaseException:
            self._finish(open_step, keep=False)
            raise
        self._finish(open_step, keep=True)

    def gesture(self, label: str) -> "Gesture":
        """Starts a drag, and ends any other."""
        self._gesture = Gesture(self, self._begin(label))
        return self._gesture

    def undo(self) -> None:
        if self._gesture and self._gesture.active:
            self._gesture.cancel()
        else:
            self._undo_or_redo(self.history.done, self.history.undone)

    def redo(self) -> None:
        self._end_gesture()
        self._undo_or_redo(self.history.undone, self.history.done)

    def begin_play(self, scene: Scene | None = None) -> None:
        """Switches to a running scene, which is the authored one unless another is given."""
        self.end_review()
        self._end_gesture()
        self._live = LiveScene((scene or self.authored).copy())
        self._emit_replaced()
        self.playing_changed.emit(True)

    def show_frame(self, frame: Frame, edits_seen: int = 0) -> None:
        """`edits_seen` counts the edits from `edited_live` that the simulation has had."""
        assert self._live
        if edits := self._live.follow(frame, edits_seen):
            self._emit_edited(edits)
        self.frame_shown.emit(frame)

    def end_play(self) -> KeptEdits:
        """Brings back the authored scene, and returns what the user's edits in play mean for it."""
        self.end_review()
        if not self._live:
            return KeptEdits()
        self._end_gesture()
        live, self._live = self._live, None
        self._emit_replaced()
        self.playing_changed.emit(False)
        return kept_edits(self.authored, [step.play_edits for step in live.authored_steps])

    def begin_review(self, scene: Scene) -> None:
        """Switches to a recording's scene, and suspends any play until `end_review`."""
        self.end_review()
        self._end_gesture()
        self._suspended_play, self._live, self.reviewing = self._live, LiveScene(scene), True
        self._emit_replaced()
        self.reviewing_changed.emit(True)

    def show_recorded(self, frame: Frame, made: list[tuple[Edit, Edit]]) -> None:
        """Shows a recorded frame. `made` has the edits that led `scene` to it, with inverses."""
        assert self._live and self.reviewing
        self._live.set_frame(frame)
        if made:
            self._emit_edited([explicit_edit(*each) for each in made])
        self.frame_shown.emit(frame)

    def end_review(self) -> None:
        if self.reviewing:
            self._end_gesture()
            self._live, self._suspended_play, self.reviewing = self._suspended_play, None, False
            self._emit_replaced()
            self.reviewing_changed.emit(False)

    def _new_step(self, label: str, merge_key: Hashable = None) -> UndoStep:
        return UndoStep(label, self.selection.ids, self.scene.folder, self.scene.prefabs, merge_key)

    def _record(self, step: UndoStep, edits: Sequence[Edit]) -> None:
        positions = self._live_positions(edits)
        self._refuse_in_review(edits)
        to_make, made = tee(plain_edits(self.scene, edits, tidy=not self._live))
        inverses = apply_edits(self.scene, to_make)
        edits = list(made)
        self._announce(edits, inverses)
        step.record(inverses)
        if self._live:
            step.play_edits = play_edits(edits, reversed(inverses), positions)
        self._commit(step)

    def _live_positions(self, edits: Sequence[Edit]) -> dict[str, Vector]:
        """The simulated local position of each slot whose position these edits set."""
        if not self._live:
            return {}
        placed = (e.slot for e in edits if isinstance(e, SetField) and e.path == ("position",))
        slots = [self.scene.slots[each] for each in placed if each and each in self.scene.slots]
        return {s.id: as_vector(self.matrix_within(s.id, s.parent)[:3, 3]) for s in slots}

    def _begin(self, label: str) -> UndoStep:
        self._end_gesture()
        self._open_steps.append(self._new_step(label))
        return self._open_steps[-1]

    def _finish(self, open_step: UndoStep, *, keep: bool) -> None:
        self._open_steps.remove(open_step)
        if keep:
            self._commit(open_step)
        else:
            self._apply_edits(open_step.inverses)
            self.state_changed.emit()

    def _commit(self, step: UndoStep) -> None:
        if self._open_steps:
            self._open_steps[-1].absorb(step)
        else:
            self.history.push(step, self.scene)
        self.state_changed.emit()

    def _apply_edits(self, edits: Sequence[Edit], *, quietly: bool = False) -> list[Edit]:
        """Changes `scene`, tells the simulation and the listeners, and returns the inverses."""
        self._refuse_in_review(edits)
        inverses = apply_edits(self.scene, edits)
        self._announce(edits, inverses, quietly=quietly)
        return inverses

    def _refuse_in_review(self, edits: Sequence[Edit]) -> None:
        if self.reviewing and edits:
            raise SceneError("this is a recorded step. Leave the recording to edit")

    def _announce(
        self, edits: Sequence[Edit], inverses: list[Edit], *, quietly: bool = False
    ) -> None:
        if self._live and edits:
            # The simulation is ahead of this scene, and may have added components meanwhile.
            edits = list(map(by_key, edits, reversed(inverses)))
            self._live.add_pending(edits, reversed(inverses))
            self.edited_live.emit(edits)
        if edits and not quietly:
            self._emit_edited(list(map(explicit_edit, edits, reversed(inverses))))

    def _undo_or_redo(self, source: list[UndoStep], target: list[UndoStep]) -> None:
        """Reverts the last step of `source`, and moves it to `target`."""
        if not source:
            return
        step, scene = source.pop(), self.scene
        selection, step.selection, step.merge_key = step.selection, self.selection.ids, None
        is_plain = step.folder == scene.folder and step.prefabs is scene.prefabs
        is_plain = is_plain and not step.prefab_save
        try:
            with nullcontext() if is_plain else as_it_was(scene, step):
                step.batches = [self._apply_edits(step.inverses, quietly=not is_plain)]
            target.append(step)
        except SceneError as error:  # Behaviour, or another program, has changed something since.
            self.notice.emit(f"{step.label} cannot be taken back: {error}")
        if not is_plain:
            self._emit_rewritten()
        self.selection.set(each for each in selection if each in self.scene.slots)
        self._seal()
        self.state_changed.emit()

    def _emit_edited(self, edits: list[Edit]) -> None:
        removed = any(isinstance(edit, RemoveSlots) for edit in edits)
        pruned = removed and self.selection.prune(self.scene)
        self.edited.emit(edits)
        if pruned:
            self.selection.changed.emit()

    def _emit_rewritten(self) -> None:
        self.rewritten.emit()
        self._emit_replaced()

    def _emit_replaced(self) -> None:
        pruned = self.selection.prune(self.scene)
        self.replaced.emit()
        if pruned:
            self.selection.changed.emit()
        self.state_changed.emit()

    def _seal(self) -> None:
        """Stops later edits from merging into the last undo step."""
        self.history.seal()

    def _end_gesture(self) -> None:
        if self._gesture:
            self._gesture.end()


class Gesture:
    """A drag: any number of updates that end as one undo step, or as none."""

    def __init__(self, document: Document, open_step: UndoStep) -> None:
        self._document = document
        self._step = open_step

    @property
    def active(self) -> bool:
        """False once it is over. Any other change ends it too, and updates are then ignored."""
        return self._step in self._document._open_steps

    def update(self, edits: Iterable[Edit]) -> bool:
        """Applies edits on top of the earlier ones. A refusal is shown, and gives False."""
        document, label = self._document, self._step.label
        if self.active:
            with document.reporting(label):
                document._record(document._new_step(label), list(edits))
                return True
        return False

    def end(self) -> None:
        if self.active:
            self._document._finish(self._step, keep=True)

    def cancel(self) -> None:
        if self.active:
            self._document._finish(self._step, keep=False)
