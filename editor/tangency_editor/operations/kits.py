"""Prefabs that come with Tangency. A project gets its own copy of each, to change as it likes."""

from pathlib import Path

from tangency.scene.edits import Edit, SetField
from tangency.scene.file_io import make_folder
from tangency.scene.paths import relative_path
from tangency.scene.scene import Scene
from tangency.scene.scene_file import load, write_scene
from tangency_editor.locations import is_installed
from tangency_editor.operations.project import PREFABS_FOLDER, project_root


def prefabs_folder(folder: Path) -> Path:
    """Where the prefabs of a scene in `folder` go. That scene may be a prefab itself."""
    return project_root(folder) / PREFABS_FOLDER


def own_copy(kit: Path, folder: Path) -> Path:
    """The copy for the scenes in `folder`, which is made if there is none. Raises SceneError."""
    copy = prefabs_folder(folder) / kit.name
    if not copy.exists():
        make_folder(copy.parent)
        write_scene(load(kit), copy)
    return copy


def edits_to_own_copies(scene: Scene, folder: Path) -> list[Edit]:
    """Links the instances of kits to their copies, for a scene that is to be saved in `folder`."""
    files = {
        id: scene.prefabs.file(scene.folder, scene.slots[id].prefab).path
        for id, _ in scene.instances()
    }
    return [
        SetField(instance, ("prefab",), relative_path(scene.folder, own_copy(file, folder)))
        for instance, file in files.items()
        if is_installed(file)
    ]
