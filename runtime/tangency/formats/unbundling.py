"""Reads a bundle's zip, and finds the scene that it starts with."""

import os
from collections.abc import Mapping
from itertools import count
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tangency.formats.zip_files import members, open_zip
from tangency.scene.errors import SceneError
from tangency.scene.file_io import holds, make_folder, write_into
from tangency.scene.scene_format import SUFFIX

ZIP_SUFFIX = ".zip"


class Bundle(NamedTuple):
    """`files` are by their paths, and `scene` is the path of the one that starts."""

    files: dict[str, bytes]
    scene: str


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ZIP_SUFFIX


def read_bundle(path: Path) -> Bundle:
    """The zip's comment names the first scene. One that was zipped by hand has no comment."""
    with open_zip(path, "zip") as archive:
        files = {
            name: data
            for name, data in members(archive).items()
            if not PurePosixPath(name).name.startswith("._")  # macOS adds one for each file.
        }
        named = archive.comment.decode(errors="replace")
        return Bundle(files, named if named in files else _first_scene(files, path.stem))


class Unpacked(NamedTuple):
    folder: Path
    scene: Path
    is_new: bool


def unpack_beside(path: Path) -> Unpacked:
    """Into a new folder that is named after the zip, unless one holds those very files."""
    bundle, name = read_bundle(path), path.stem.strip(". ") or "bundle"
    folders = (path.with_name(f"{name} {n}" if n > 1 else name) for n in count(1))
    folder = next(x for x in folders if not os.path.lexists(x) or holds(x, bundle.files))
    if is_new := not folder.exists():
        make_folder(folder)
        write_into(folder, bundle.files)
    return Unpacked(folder, folder / bundle.scene, is_new)


def _first_scene(files: Mapping[str, bytes], name: str) -> str:
    """Of those nearest the top, the only one or the one that is named like the zip."""
    scenes = [each for each in files if each.lower().endswith(SUFFIX)]
    if not scenes:
        raise SceneError(f"it holds no {SUFFIX} file")
    depth = min(each.count("/") for each in scenes)
    top = sorted(each for each in scenes if each.count("/") == depth)
    wanted = name.removesuffix(".scene") + SUFFIX
    for each in top:
        if len(top) == 1 or PurePosixPath(each).name == wanted:
            return each
    listed = ", ".join(top[:5])
    raise SceneError(f"name the zip after the scene that starts, which is one of {listed}")
