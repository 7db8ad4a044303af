"""Rewrites a scene's relative paths when it moves to another folder."""

from pathlib import Path

from tangency.scene.fields import Role
from tangency.scene.paths import is_remote, real_path, relative_path, resolve_path
from tangency.scene.references import names_used, rename_edits
from tangency.scene.scene import Scene

FILE_ROLES = (Role.MESH, Role.SCRIPT)


def rebase(scene: Scene, folder: Path) -> None:
    """Makes the scene's paths start at `folder`."""
    if real_path(folder) == scene.folder:
        return

    def moved(path: str) -> str:
        if not path or Path(path).is_absolute() or is_remote(path):
            return path
        return relative_path(folder, resolve_path(scene.folder, path))

    names = {role: {each: moved(each) for each in names_used(scene, role)} for role in FILE_ROLES}
    scene.apply(*rename_edits(scene, names))
    scene.schema, scene.folder = moved(scene.schema), folder


def rebased(scene: Scene, folder: Path) -> Scene:
    """A copy of the scene whose paths start at `folder`."""
    moved = scene.copy()
    rebase(moved, folder)
    return moved
