"""Resolves the paths in scenes, tests and models, and makes them relative again."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from os import PathLike
from pathlib import Path, PurePosixPath

_REMOTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://|[/\\]{2}")


def is_remote(reference: str) -> bool:
    """Whether it is a URL or names a network share. Neither is ever opened."""
    return bool(_REMOTE.match(reference))


def stays_inside(name: str) -> bool:
    """Whether a path with slashes stays inside any folder, on any system."""
    path = PurePosixPath(name)
    return not path.is_absolute() and ".." not in path.parts and set(name).isdisjoint("\\:\0")


def resolve_path(folder: Path, reference: str) -> Path:
    """The file that a path in a scene means. Backslashes count as slashes."""
    return folder / reference.replace("\\", "/")


def folder_of(file: Path) -> Path:
    """The folder that a file is really in, with links followed. Its paths start there."""
    return real_path(file).parent


def real_path(path: str | PathLike[str]) -> Path:
    """Absolute, with links followed. An invalid name is kept, so that opening it reports it."""
    with suppress(ValueError):
        return Path(os.path.realpath(path))
    return Path(path).absolute()


def folder_for(file: Path, references: Iterable[str]) -> Path:
    """Where a file's relative paths start.

    That is its real folder. If the file is a link, and more of `references` exist beside the link,
    it is the link's folder.
    """
    real, link_folder = folder_of(file), real_path(file.parent)
    if real == link_folder:
        return real
    local = [each for each in references if not is_remote(each)]
    return max(
        real, link_folder, key=lambda at: sum(os.path.lexists(resolve_path(at, r)) for r in local)
    )


def relative_path(folder: Path, file: Path) -> str:
    """How a scene in `folder` refers to `file`. Links on the way down to the file are kept."""
    folder, file = real_path(folder), without_parent_steps(file)
    for above in file.parents:
        if folder.is_relative_to(shared := real_path(above)):
            steps_up = [".."] * len(folder.relative_to(shared).parts)
            return Path(*steps_up, file.relative_to(above)).as_posix()
    return file.as_posix()  # On Windows, a file on another drive has no relative path.


def moved_path(old_folder: Path, new_folder: Path, reference: str) -> str:
    """How a scene in `new_folder` names what one in `old_folder` means by `reference`."""
    if not reference or Path(reference).is_absolute() or is_remote(reference):
        return reference
    return relative_path(new_folder, resolve_path(old_folder, reference))


def without_parent_steps(file: Path) -> Path:
    """The same file with no "..". Cutting those out as text goes wrong after a link."""
    file = file.absolute()
    last = next((each for each in (file, *file.parents) if each.name == ".."), None)
    return real_path(last) / file.relative_to(last) if last else file
