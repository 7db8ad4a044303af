"""What the Assets panel asks for: opening, placing and moving a project's files."""

from pathlib import Path

from PySide6.QtCore import QObject, QPoint

from tangency.formats.mesh_library import MeshLibrary
from tangency.scene.errors import SceneError
from tangency.scene.paths import real_path
from tangency_editor.operations.asset_drag import AssetTarget
from tangency_editor.operations.moving_assets import Move, Moved, move_asset
from tangency_editor.operations.prefabs import instance_fragment
from tangency_editor.operations.project import (
    is_model_file,
    is_scene_file,
    list_project,
    remember_root,
)
from tangency_editor.widgets.dialogs import format_error, show_message
from tangency_editor.widgets.plain_text import counted, first_few
from tangency_editor.widgets.progress import Progress, run_to_end
from tangency_editor.window.add_commands import AddCommands
from tangency_editor.window.commands import finish_typing
from tangency_editor.window.file_commands import FileCommands, read_meshes
from tangency_editor.window.workspace import Workspace

_MOST_LISTED = 8


class AssetCommands(QObject):
    def __init__(
        self, workspace: Workspace, file_commands: FileCommands, add_commands: AddCommands
    ) -> None:
        super().__init__(workspace)
        self._document, self._panel = workspace.document, workspace.assets
        self._file_commands, self._add_commands = file_commands, add_commands
        self._panel.open_wanted.connect(file_commands.open)
        self._panel.place_wanted.connect(self.place)
        self._panel.move_wanted.connect(self.move)
        AssetTarget(workspace.viewport, _is_placeable, self.place)

    def place(self, file: Path, at: QPoint | None = None) -> None:
        """Adds a model or an instance at a place in the viewport, or in its middle."""
        if is_model_file(file):
            self._add_commands.add_mesh(file, at)
            return
        try:
            fragment = instance_fragment(file)
            self._add_commands.place(next(iter(fragment.slots.values())).label, fragment, at)
        except SceneError as error:
            show_message(self._panel, "The prefab was not placed", format_error(error))

    def move(self, old: Path, new: Path) -> None:
        if not (project := self._panel.watch.project):
            return
        try:
            moved = self._move(project.root, Move(old, new))
        except SceneError as error:
            show_message(self._panel, f"{old.name} was not moved", format_error(error))
            return
        self._panel.reveal(new)
        mended = f", and mended {counted(len(moved.mended), 'file')}" if moved.mended else ""
        self._document.notice.emit(f"Moved {old.name} to {new.relative_to(project.root)}{mended}")
        if names := [str(each.relative_to(project.root)) for each in moved.unreadable]:
            lines = "\n".join(f"    {each}" for each in first_few(names, _MOST_LISTED))
            text = f"These could not be read, so their paths are as they were:\n\n{lines}"
            show_message(self._panel, "Some files were not mended", text)

    def _move(self, root: Path, move: Move) -> Moved:
        document = self._document
        finish_typing()
        if document.playing:
            raise SceneError("stop playing first")
        if self._file_commands.is_overwritten:
            raise SceneError("another program has changed the open scene: reload or save it first")
        scene = move.followed_by(document.authored)

        def work(progress: Progress) -> tuple[Moved, MeshLibrary]:
            moved = move_asset(list_project(root), move, progress.report)
            list(scene.instances())  # Reads its prefabs now, while they are as it shows them.
            return moved, read_meshes(scene, progress)

        moved, meshes = run_to_end(self._panel, f"Moving {move.old.name}", work)
        if move.old.parent != move.new.parent and not is_model_file(move.new):
            remember_root(root)
        assert document.path
        has_moved = real_path(document.path).is_relative_to(move.old)
        path = move.applied_to(real_path(document.path)) if has_moved else document.path
        document.follow_move(scene, path, meshes, move.old)
        self._file_commands.follow_move(move.applied_to)
        return moved


def _is_placeable(path: Path, at: QPoint) -> bool:
    return is_scene_file(path) or is_model_file(path)
