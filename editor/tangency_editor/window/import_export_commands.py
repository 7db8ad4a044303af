"""File > Import and File > Export."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from tangency.formats.imported import Imported
from tangency.formats.mesh_files import GLTF_SUFFIXES, MESH_SUFFIXES
from tangency.formats.opening import read_any
from tangency.formats.plain_models import with_model_options
from tangency.formats.saving import MOST_NAMES_REPORTED, write_any
from tangency.formats.script_copies import project_scripts, unpacked
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.scene.scene_format import SUFFIX
from tangency_editor.document.document import Document
from tangency_editor.operations.merge_scene import merge
from tangency_editor.panels.parts_dialog import report_meshes
from tangency_editor.preferences.trust import set_trusted
from tangency_editor.widgets import style
from tangency_editor.widgets.dialogs import confirm_replace, format_error, show_message
from tangency_editor.widgets.progress import busy_cursor, run_to_end, run_with_progress
from tangency_editor.window.commands import command, finish_typing
from tangency_editor.window.file_commands import FileCommands
from tangency_editor.window.import_export_dialogs import ImportDialog, show_report
from tangency_editor.window.mesh_watch import watch_meshes

_IMPORTED = f"Models and scenes (*{' *'.join((*MESH_SUFFIXES, SUFFIX))});;All files (*)"
_GLTF = {"Binary glTF (*.glb)": ".glb", "Text glTF (*.gltf)": ".gltf"}
_EXPORTS = (
    ("glTF with &KHR Physics…", "khr", _GLTF, "For Blender, Babylon.js and others."),
    ("glTF for &Godot 4…", "godot", _GLTF, "With OMI physics, as Godot reads it."),
    ("Project as a &Zip…", "", {"Zip (*.zip)": ".zip"}, "The scene, and all that it needs."),
    ("Project as a &Folder…", "", {"A new folder (*)": ""}, "The scene, and all that it needs."),
)


class ImportExportCommands(QObject):
    """`has_scene` says whether a scene is on show, and not the start page."""

    def __init__(
        self,
        window: QWidget,
        document: Document,
        file_commands: FileCommands,
        has_scene: Callable[[], bool],
    ) -> None:
        super().__init__(window)
        self._window, self._document, self._file_commands = window, document, file_commands
        self._has_scene = has_scene
        self.mesh_watch = watch_meshes(window, document)
        file_commands.model_chosen.connect(partial(self.import_file, as_new_scene=True))

    def fill(self, menu: QMenu) -> None:
        menu.addSeparator()
        help = "A glTF level with its physics, a glTF, OBJ or STL model, or another scene."
        command(menu, "&Import…", self._choose_import, "Ctrl+I", "import", help)
        exports = menu.addMenu(style.icon("export"), "&Export")
        for text, dialect, kinds, help in _EXPORTS:
            command(exports, text, partial(self._choose_export, dialect, kinds), help=help)
        self._document.opened.connect(lambda: exports.setEnabled(True))
        menu.aboutToShow.connect(lambda: exports.setEnabled(self._has_scene()))

    def import_file(self, path: Path, *, as_new_scene: bool = False) -> None:
        if imported := self._read(path):
            self._ask_and_import(path, imported, may_merge=self._has_scene() and not as_new_scene)

    def take_dropped(self, path: Path, add_mesh: Callable[[], None]) -> None:
        """A plain model is added as one mesh. A file with physics would lose it that way."""
        if path.suffix.lower() not in GLTF_SUFFIXES:
            add_mesh()
        elif imported := self._read(path):
            if imported.is_plain:
                add_mesh()
            else:
                self._ask_and_import(path, imported, may_merge=True)

    def _choose_import(self) -> None:
        folder = str(self._file_commands.usual_folder())
        if file := QFileDialog.getOpenFileName(self._window, "Import", folder, _IMPORTED)[0]:
            self.import_file(Path(file))

    def _read(self, path: Path) -> Imported | None:
        try:
            return run_with_progress(
                self._window, f"Reading {path.name}", lambda _: _read_with_scripts(path)
            )
        except SceneError as error:
            show_message(self._window, "The file was not imported", format_error(error))
            return None

    def _ask_and_import(self, path: Path, imported: Imported, *, may_merge: bool) -> None:
        finish_typing()
        document = self._document
        may_merge = may_merge and not document.playing
        dialog = ImportDialog(self._window, path, imported, document if may_merge else None)
        accepted = not dialog.is_needed or dialog.exec()
        dialog.deleteLater()
        options, as_new_scene, parent = dialog.options, dialog.as_new_scene, dialog.parent_slot
        if not accepted:
            return
        name = path.stem.removesuffix(".scene")
        try:
            ready = run_with_progress(
                self._window,
                f"Importing {path.name}",
                lambda progress: with_model_options(
                    imported, options, partial(report_meshes, progress)
                ),
            )
            if ready is None or (as_new_scene and not self._file_commands.may_close()):
                return
            with busy_cursor():
                if as_new_scene:
                    scene = _with_scripts(ready, ready.scene.folder, name)
                    self._file_commands.show(scene, None, ready.meshes, modified=True)
                else:
                    scene = _with_scripts(ready, document.scene.folder, name)
                    merge(document, name, scene, parent)
        except SceneError as error:
            show_message(self._window, "The file was not imported", format_error(error))
        else:
            document.notice.emit(f"Imported {path}")

    def _choose_export(self, dialect: str, kinds: dict[str, str]) -> None:
        finish_typing()
        start = self._file_commands.usual_folder() / (
            self._document.title + next(iter(kinds.values()))
        )
        file, kind = QFileDialog.getSaveFileName(
            self._window, "Export", str(start), ";;".join(kinds)
        )
        if not file:
            return
        path = Path(file)
        if path.suffix.lower() not in kinds.values():
            path = Path(file + kinds.get(kind, start.suffix))
            if path.is_file() and not confirm_replace(self._window, path):
                return
        self._export(path, dialect, as_folder="" in kinds.values())

    def _export(self, path: Path, dialect: str, *, as_folder: bool) -> None:
        write = partial(
            write_any, self._document.authored.copy(), path, dialect, as_folder=as_folder
        )
        try:
            notes = run_to_end(self._window, f"Exporting {path.name}", lambda _: write())
        except SceneError as error:
            show_message(self._window, "The scene was not exported", format_error(error))
            return
        self._document.notice.emit(f"Exported {path}")
        if lines := notes.lines(MOST_NAMES_REPORTED):
            unseen = "In other programs, these are lost or different:" if dialect else "It lacks:"
            show_report(self._window, "Exported", f"Wrote {path.name}. {unseen}", lines)


def _read_with_scripts(path: Path) -> Imported:
    """A scene file's scripts are copied along, as a glTF file's are."""
    imported = read_any(path)
    scripts = imported.scripts or project_scripts(imported.scene, imported.notes)
    return replace(imported, scripts=scripts)


def _with_scripts(imported: Imported, folder: Path, name: str) -> Scene:
    if not imported.scripts:
        return imported.scene
    set_trusted(folder, False)  # Any trust was given before it held these scripts.
    return unpacked(imported.scene, imported.scripts, folder, name)
