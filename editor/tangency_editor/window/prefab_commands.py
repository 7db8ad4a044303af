"""The Prefab menu, and the banner that is shown while one is edited in place."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QMenu

from tangency.geometry.transforms import as_vector
from tangency.scene.errors import SceneError
from tangency.scene.file_io import make_folder
from tangency.scene.scene_format import SUFFIX
from tangency_editor.locations import is_installed
from tangency_editor.operations import prefabs
from tangency_editor.operations.kits import prefabs_folder
from tangency_editor.operations.prefab_edit import PrefabEdit
from tangency_editor.operations.prefab_files import make_prefab
from tangency_editor.viewport.extents import bounds_of
from tangency_editor.widgets import style
from tangency_editor.widgets.component_icons import PREFAB_ICON
from tangency_editor.widgets.dialogs import ask_name, format_error, show_message
from tangency_editor.window.add_commands import AddCommands
from tangency_editor.window.commands import command, finish_typing
from tangency_editor.window.file_commands import FileCommands
from tangency_editor.window.prefab_watch import watch_prefabs
from tangency_editor.window.workspace import Workspace


class PrefabCommands(QObject):
    def __init__(self, workspace: Workspace, files: FileCommands, adding: AddCommands) -> None:
        super().__init__(workspace)
        self._workspace, self._files, self._adding = workspace, files, adding
        self._document = document = workspace.document
        self._edit: PrefabEdit | None = None
        self.watch = watch_prefabs(self, document)
        self.menu = menu = QMenu("Pre&fab", workspace, toolTipsVisible=True)
        menu.setIcon(style.icon(PREFAB_ICON))
        help = "Save the selection as a prefab, and leave an instance in its place."
        self._make = command(menu, "&Make Prefab…", self.make, "Ctrl+Shift+M", PREFAB_ICON, help)
        self._for_instances = [
            command(menu, "&Edit in Place", self.edit_in_place, "", "pencil-outline"),
            command(menu, "&Open Prefab", self.open, "", "open-in-app"),
            command(menu, "&Unpack", self._unpack, "", "link-off"),
        ]
        section = workspace.inspector.prefab_section
        section.edit_wanted.connect(self.edit_in_place)
        section.open_wanted.connect(self.open)
        document.selection.changed.connect(self._refresh)
        document.state_changed.connect(self._refresh)
        document.closing.connect(self.end_edit)
        self._refresh()

    def choose_and_place(self) -> None:
        folder = prefabs_folder(self._files.usual_folder())
        start, kinds = str(folder if folder.is_dir() else folder.parent), f"Scenes (*{SUFFIX})"
        if chosen := QFileDialog.getOpenFileName(self._workspace, "Place a prefab", start, kinds)[
            0
        ]:
            try:
                file = Path(chosen)
                self._adding.place(prefabs.title_of_prefab(file), prefabs.instance_fragment(file))
            except SceneError as error:
                show_message(self._workspace, "The prefab was not placed", format_error(error))

    def make(self) -> None:
        """It goes in the project's `prefabs` folder, so the scene must have been saved."""
        finish_typing()
        document = self._document
        if not self._has_project():
            return
        scene, folder = document.scene, prefabs_folder(document.scene.folder)
        roots = document.selection.roots(scene)
        taken = {each.name.removesuffix(SUFFIX) for each in folder.glob(f"*{SUFFIX}")}
        offered = "_".join(scene.slot(roots[-1]).label.lower().replace("/", " ").split())
        if not (name := ask_name(self._workspace, "Make Prefab", offered, taken)):
            return
        # Its origin is below the middle, so that it stands on what it is dropped on.
        low, high = bounds_of(self._workspace.viewport.presenter.render_scene, roots)
        pivot = as_vector(((low + high) / 2).round(3))
        with document.reporting("Make Prefab"):
            make_folder(folder)
            file = folder / (name.removesuffix(SUFFIX) + SUFFIX)
            base = pivot[0], round(float(low[1]), 3), pivot[2]
            document.selection.set([make_prefab(document, roots, file, base)])
            document.notice.emit(f"Saved {file}")

    def open(self) -> None:
        """A nested instance opens its own prefab."""
        scene = self._document.scene
        slot = next(x for x in scene.lineage(self._document.selection.primary) if x.prefab)
        self._files.open(scene.prefabs.file(scene.folder, slot.prefab).path)

    def edit_in_place(self) -> None:
        finish_typing()
        document = self._document
        if self._edit or not self._has_project():
            return
        with document.reporting("Edit in Place"):
            self._edit = PrefabEdit(document, prefabs.selected_instances(document)[-1])
            self._show_banner(self._edit)

    def end_edit(self) -> None:
        """What has not been saved in the prefab stays, as overrides."""
        if self._edit:
            edit, self._edit = self._edit, None
            edit.close()
            self._workspace.prefab_banner.hide()

    def _has_project(self) -> bool:
        path = self._document.path
        return (path is not None and not is_installed(path)) or self._files.save_as()

    def _show_banner(self, edit: PrefabEdit) -> None:
        name = Path(self._document.scene.slot(edit.instance).prefab).name
        text = f"Editing {name}. What you change or add goes to every instance."
        choices = {"Save Prefab": lambda: self._save(edit), "Cancel": lambda: self._cancel(edit)}
        self._workspace.prefab_banner.show_text(text, choices)

    def _save(self, edit: PrefabEdit) -> None:
        finish_typing()
        try:
            edit.save()
            self.end_edit()
        except SceneError as error:
            self._show_banner(edit)
            show_message(self._workspace, "The prefab was not saved", format_error(error))

    def _cancel(self, edit: PrefabEdit) -> None:
        self.end_edit()
        edit.cancel()

    def _unpack(self) -> None:
        with self._document.reporting("Unpack"):
            prefabs.unpack(self._document, prefabs.selected_instances(self._document))

    def _refresh(self) -> None:
        document = self._document
        if self._edit and not self._edit.is_possible:
            self.end_edit()
        primary = document.selection.primary
        is_there = primary is not None and primary in document.scene.slots
        self._make.setEnabled(is_there and not document.playing)
        in_instance = is_there and prefabs.instance_around(document.scene, str(primary))
        for action in self._for_instances:
            action.setEnabled(bool(in_instance) and not document.playing)
