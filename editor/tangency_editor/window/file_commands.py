"""The File menu: opening and saving, and never losing work on the way."""

import re
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from tangency.formats.mesh_files import MESH_SUFFIXES
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.unbundling import ZIP_SUFFIX, is_zip, unpack_beside
from tangency.recording import recording_file
from tangency.scene.errors import SceneError
from tangency.scene.fields import Role, kind_of
from tangency.scene.references import names_used
from tangency.scene.scene import Scene
from tangency.scene.scene_file import load, write_scene
from tangency.scene.scene_format import SUFFIX
from tangency.scene.text_files import has_comments
from tangency_editor.document.autosave import Autosave, recovery_files
from tangency_editor.document.document import Document
from tangency_editor.locations import is_installed
from tangency_editor.operations.save_as import save_with_scripts
from tangency_editor.preferences.storage import remember_paths, remembered_paths
from tangency_editor.preferences.trust import set_trusted
from tangency_editor.widgets.banner import Banner
from tangency_editor.widgets.dialogs import (
    ask,
    ask_where_to_save,
    confirm,
    format_error,
    show_message,
)
from tangency_editor.widgets.plain_text import first_few, menu_text
from tangency_editor.widgets.progress import Progress, run_to_end, run_with_progress
from tangency_editor.window.commands import command, finish_typing
from tangency_editor.window.scene_file_watch import SceneFileWatch

_KINDS = f"Scenes (*{SUFFIX});;All files (*)"
_OPENED = f"Scenes and bundles (*{SUFFIX} *{ZIP_SUFFIX});;All files (*)"
_RECENT = "recent_files"
_MOST_RECENT = 10
_MOST_LISTED = 8


class _Unsaved(StrEnum):
    SAVE = "Save"
    DISCARD = "Don't Save"
    CANCEL = "Cancel"


class _Recovery(StrEnum):
    RECOVER = "Recover"
    DISCARD = "Discard"
    LATER = "Later"


def recent_files() -> list[Path]:
    return [path for path in remembered_paths(_RECENT) if path.is_file()]


class FileCommands(QObject):
    """Owns the autosave, the watch on the scene's file, and the list of recent files."""

    recording_chosen = Signal(Path)
    model_chosen = Signal(Path)

    def __init__(self, window: QWidget, document: Document, banner: Banner) -> None:
        super().__init__(window)
        self._window, self._document, self._banner = window, document, banner
        self.autosave = Autosave(document)
        self.autosave.failed.connect(self._warn)
        self._watch = SceneFileWatch()
        self._watch.changed.connect(self._offer_reload)
        self._agreed_to_leave_out: list[str] = []

    def fill(self, menu: QMenu) -> QAction:
        """Adds the commands to the menu, and gives the one that saves."""
        command(menu, "&New Scene", self.new, "Ctrl+N", "file-outline")
        command(menu, "&Open…", self.choose_and_open, "Ctrl+O", "folder-open-outline")
        recent = menu.addMenu("Open &Recent")
        menu.aboutToShow.connect(partial(self._list_recent, recent))
        menu.addSeparator()
        save = command(menu, "&Save", self.save, "Ctrl+S", "content-save-outline")
        command(menu, "Save &As…", self.save_as, "Ctrl+Shift+S")
        return save

    def begin(self, file: Path | None) -> None:
        """Offers to recover from a crash, and otherwise opens the file that was asked for."""
        if not self._recover() and file:
            self.open(file)

    def new(self) -> bool:
        if agreed := self.may_close():
            self.show(Scene(), None)
        return agreed

    def choose_and_open(self) -> None:
        folder = str(self.usual_folder())
        if file := QFileDialog.getOpenFileName(self._window, "Open a scene", folder, _OPENED)[0]:
            self.open(Path(file))

    def open(self, path: Path) -> None:
        if path.suffix.lower() == recording_file.SUFFIX:
            self.recording_chosen.emit(path.absolute())
        elif path.suffix.lower() in MESH_SUFFIXES:
            self.model_chosen.emit(path.absolute())
        elif self.may_close():
            (self._open_bundle if is_zip(path) else self._load)(path.absolute())

    def save(self) -> bool:
        path = self._document.path
        if path is None or is_installed(path):
            return self.save_as()
        if self._watch.overwritten:
            text = f"Another program has changed {path.name} since it was opened."
            if not confirm(self._window, "Overwrite it?", text, "Overwrite", cautious=True):
                return False
        return self._write(path)

    def save_as(self) -> bool:
        path = self.ask_where("Save the scene", _KINDS, SUFFIX)
        return path is not None and self._write(path)

    def ask_where(self, title: str, kinds: str, suffix: str, detail: str = "") -> Path | None:
        """Asks for a file to write, and offers the scene's name and then any `detail`."""
        name = self._document.title + (re.sub(r"[^\w-]+", "_", f"-{detail}") if detail else "")
        suggestion = self.usual_folder() / (name + suffix)
        return ask_where_to_save(self._window, title, suggestion, kinds, suffix)

    def may_close(self) -> bool:
        """Asks about unsaved changes, and returns whether the scene may be closed."""
        finish_typing()
        if not self._document.modified:
            return True
        text = f'"{self._document.title}" has changes that are not saved.'
        answer = ask(self._window, "Save changes?", text, *_Unsaved)
        return self.save() if answer is _Unsaved.SAVE else answer is _Unsaved.DISCARD

    @property
    def is_overwritten(self) -> bool:
        return self._watch.overwritten

    def follow_move(self, moved: Callable[[Path], Path]) -> None:
        """Takes the scene's file as it now is, and gives recent files their new paths."""
        remember_paths(_RECENT, list(map(moved, remembered_paths(_RECENT))))
        self._set_current_path(self._document.path)

    def usual_folder(self) -> Path:
        paths = (self._document.path, *recent_files())
        return next((path.parent for path in paths if path and not is_installed(path)), Path.home())

    def _open_bundle(self, path: Path) -> None:
        """It is unpacked beside the zip, so that it can be edited and saved like any project."""
        try:
            unpacked = run_with_progress(
                self._window, f"Unpacking {path.name}", lambda _: unpack_beside(path)
            )
        except SceneError as error:
            show_message(self._window, "The zip was not opened", format_error(error))
            return
        if unpacked:
            if unpacked.is_new:  # A folder of that name may once have been trusted.
                set_trusted(unpacked.scene.parent, False)
            self._load(unpacked.scene)
            self._document.notice.emit(f"{path.name} is unpacked in {unpacked.folder}")

    def _load(self, path: Path) -> None:
        try:
            loaded = run_with_progress(self._window, f"Opening {path.name}", partial(_read, path))
        except SceneError as error:
            show_message(self._window, "The scene was not opened", format_error(error))
            return
        if loaded:
            self.show(loaded[0], path, loaded[1])

    def show(
        self,
        scene: Scene,
        path: Path | None,
        meshes: MeshLibrary | None = None,
        *,
        modified: bool = False,
    ) -> None:
        self._agreed_to_leave_out = []
        self._document.open(scene, path, meshes, modified=modified)
        self._set_current_path(path)
        if scene.warnings:
            self._banner.show_text("\n".join(scene.warnings), {"Dismiss": self._banner.hide})

    def _set_current_path(self, path: Path | None) -> None:
        self._banner.hide()
        self._watch.watch(path)
        if path and not is_installed(path):
            others = [each for each in recent_files() if each != path]
            remember_paths(_RECENT, [path, *others][:_MOST_RECENT])

    def _write(self, path: Path) -> bool:
        finish_typing()
        left_out = _non_persistent(self._document.authored)
        if not set(left_out) <= set(self._agreed_to_leave_out):
            lines = "\n".join(f"    {each}" for each in first_few(left_out, _MOST_LISTED))
            text = f"These have Persistent off, so the file will leave them out:\n\n{lines}"
            if not confirm(self._window, "Save without them?", text, "Save"):
                return False
            self._agreed_to_leave_out = left_out
        if has_comments(path):
            text = f"{path.name} has comments, and a save cannot keep them."
            if not confirm(self._window, "Save without the comments?", text, "Save", cautious=True):
                return False
        try:
            save_with_scripts(self._document, path, self._write_with_progress)
        except SceneError as error:
            text = (
                f"{format_error(error)}\n\nThe file is as it was, and your changes are still open."
            )
            show_message(self._window, "The scene was not saved", text)
            return False
        self._set_current_path(self._document.path)
        without = f", without {len(left_out):,} not persistent" if left_out else ""
        self._document.notice.emit(f"Saved {path}{without}")
        return True

    def _write_with_progress(self, scene: Scene, path: Path) -> None:
        copy = scene.copy()
        run_to_end(self._window, f"Saving {path.name}", lambda _: write_scene(copy, path))

    def _recover(self) -> bool:
        for recovery in recovery_files():
            name = recovery.path or "a scene that was never saved"
            text = (
                f"Tangency did not close properly, and has unsaved changes to {name}, "
                f"from {recovery.time:%d %B at %H:%M}."
            )
            answer = ask(self._window, "Recover your work?", text, *_Recovery)
            if answer is _Recovery.RECOVER:
                try:
                    self.show(recovery.recover(), recovery.path, modified=True)
                except SceneError as error:
                    show_message(self._window, "The work was not recovered", format_error(error))
                    continue
                self._watch.watch(recovery.path, recovery.time)
                if self.autosave.flush():
                    recovery.discard()
                return True
            if answer is _Recovery.DISCARD:
                recovery.discard()
        return False

    def _offer_reload(self) -> None:
        if (path := self._document.path) is None:
            return
        if not path.exists():
            self._banner.show_text(f"{path.name} is no longer on disk.", {"Save": self.save})
            return
        loss = " Reloading loses your unsaved changes." if self._document.modified else ""
        choices = {
            "Reload": partial(self._load, path),
            "Keep Mine": partial(self._watch.watch, path),
        }
        self._banner.show_text(f"Another program has changed {path.name}.{loss}", choices)

    def _warn(self, text: str) -> None:
        self._banner.show_text(text, {"Save": self.save, "Dismiss": self._banner.hide})

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in recent_files():
            command(menu, menu_text(str(path)), partial(self.open, path))
        menu.setEnabled(not menu.isEmpty())


def _read(path: Path, progress: Progress) -> tuple[Scene, MeshLibrary]:
    scene = load(path)
    return scene, read_meshes(scene, progress)


def read_meshes(scene: Scene, progress: Progress) -> MeshLibrary:
    meshes = MeshLibrary(scene.folder)
    files = sorted(names_used(scene, Role.MESH))
    for done, file in enumerate(files):
        progress.report(f"Reading {Path(file).name}", done, len(files))
        with suppress(SceneError):  # The scene opens anyway, and the viewport says what is missing.
            meshes.mesh(file)
    meshes.read_art(scene)
    return meshes


def _non_persistent(scene: Scene) -> list[str]:
    return [
        f"{kind_of(component)} on {slot.label}"
        for slot in scene.slots.values()
        for component in slot.components
        if not component.persistent
    ]
