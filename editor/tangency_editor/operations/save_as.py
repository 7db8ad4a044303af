"""Saving into another folder. A scene may run only scripts in its own, so they are copied along."""

from collections.abc import Callable
from pathlib import Path

from tangency.formats.notes import Notes
from tangency.formats.script_copies import project_scripts, unpacked
from tangency.scene.edits import Edit, SetField
from tangency.scene.errors import SceneError
from tangency.scene.fields import Role
from tangency.scene.paths import folder_of, relative_path, resolve_path
from tangency.scene.references import slot_references
from tangency.scene.scene import Scene
from tangency.scene.scene_file import write_scene
from tangency.scene.scene_format import SUFFIX
from tangency_editor.document.document import Document
from tangency_editor.operations.kits import edits_to_own_copies
from tangency_editor.preferences.trust import is_trusted, set_trusted


def save_with_scripts(
    document: Document, path: Path, write: Callable[[Scene, Path], None] = write_scene
) -> None:
    """As `Document.save`, but the kits and scripts that the project lacks are copied into it."""
    scene = document.authored
    scripts = _edits_to_copied_scripts(scene, path)
    kits = edits_to_own_copies(scene, folder_of(path))
    if not (scripts or kits):
        document.save(path, write)
        return
    document.end_play()
    document.end_review()
    before = document.history.state
    document.apply("Copy Scripts" if scripts else "Copy Kits", *scripts, *kits)
    try:
        document.save(path, write)
    except SceneError:
        if document.history.state is not before:
            document.undo()
        raise


def _edits_to_copied_scripts(scene: Scene, path: Path) -> list[Edit]:
    folder = folder_of(path)
    scripts = {} if scene.folder.is_relative_to(folder) else project_scripts(scene, Notes())
    if not scripts:
        return []
    if not is_trusted(scene.folder):
        set_trusted(folder, False)  # Any trust was given before it held these scripts.
    moved = unpacked(scene, scripts, folder, path.name.removesuffix(SUFFIX))
    return [
        SetField(slot, field, relative_path(scene.folder, resolve_path(folder, copy)))
        for slot, (field, _, copy) in slot_references(moved, Role.SCRIPT)
    ]
