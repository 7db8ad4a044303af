"""The files that a scene refers to."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from tangency.scene.components import Collider, Script, Visual
from tangency.scene.edits import FieldPath, SetField, apply_edits
from tangency.scene.scene import Scene
from tangency.scene.shapes import ConvexHull, Mesh

_REMOTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://|[/\\]{2}")


def is_remote(reference: str) -> bool:
    """Whether it is a URL or names a network share. Neither is ever opened."""
    return bool(_REMOTE.match(reference))


def resolve_path(folder: Path, reference: str) -> Path:
    """The file that a path in a scene means. Backslashes count as slashes."""
    return folder / reference.replace("\\", "/")


def relative_path(folder: Path, file: Path) -> str:
    """How a scene in `folder` refers to `file`."""
    try:
        return Path(os.path.relpath(file, folder)).as_posix()
    except ValueError:  # On Windows, a file on another drive has no relative path.
        return file.as_posix()


def file_references(scene: Scene) -> Iterator[tuple[str, FieldPath, str]]:
    """The slot, field and path of every mesh file and script."""
    for slot in scene.slots.values():
        for index, component in enumerate(slot.components):
            match component:
                case Collider(shape=Mesh(mesh=str(path)) | ConvexHull(mesh=str(path))):
                    yield slot.id, ("components", index, "shape", "mesh"), path
                case Visual(mesh=str(path)):
                    yield slot.id, ("components", index, "mesh"), path
                case Script(path=path) if path:
                    yield slot.id, ("components", index, "path"), path


def rebase_edits(scene: Scene, folder: Path) -> list[SetField]:
    """The edits that keep every path true when the scene moves to `folder`."""
    if folder.resolve() == scene.folder.resolve():
        return []
    moved = cache(lambda path: relative_path(folder, resolve_path(scene.folder, path)))
    return [
        SetField(slot, field, moved(path))
        for slot, field, path in file_references(scene)
        if not Path(path).is_absolute() and not is_remote(path)
    ]


def rebased(scene: Scene, folder: Path) -> Scene:
    """A copy of the scene whose paths start at `folder`."""
    moved = scene.copy()
    apply_edits(moved, rebase_edits(scene, folder))
    moved.folder = folder
    return moved
