"""The project: the folder that a scene belongs to, and the scenes, prefabs and models in it."""

import os
import re
import tempfile
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QStandardPaths

from tangency.formats.mesh_files import MESH_SUFFIXES
from tangency.scene.errors import SceneError
from tangency.scene.file_io import Stamp, file_stamp
from tangency.scene.paths import folder_of, is_remote, resolve_path
from tangency.scene.scene_format import SUFFIX
from tangency.scene.text_files import parse_json
from tangency.testing import scene_test
from tangency_editor.locations import is_installed
from tangency_editor.preferences.storage import remember_paths, remembered_paths

PREFABS_FOLDER = "prefabs"
MOST_ENTRIES = 20_000
"""A listing stops after it has seen this many files and folders."""
_REMEMBERED = "projects"
_LEVELS_UP = 2
"""How far above a scene a prefabs folder is looked for."""
OWN_FOLDERS = (PREFABS_FOLDER, "models")
"""All that is looked into in a general folder."""
_PASSED_OVER = ("__pycache__", "node_modules", "site-packages", "venv")
_MOST_BYTES_SEARCHED = 32 * 2**20
_ENDINGS = "|".join(re.escape(each[1:]) for each in (SUFFIX, *MESH_SUFFIXES))
_END_OF_PATH = re.compile(rf'(\.(?:{_ENDINGS}))(?:#[^"\n]*)?"'.encode(), re.IGNORECASE)
_PLACING_KEY = re.compile(rb'"(?:prefab|template)"\s*:\s*$')
_MOST_KEY_BYTES = 80
_Place = QStandardPaths.StandardLocation


class AssetKind(StrEnum):
    FOLDER = "Folder"
    SCENE = "Scene"
    PREFAB = "Prefab"
    MODEL = "Model"


class Asset(NamedTuple):
    """`version` changes when its file does, or any scene or model that it shows."""

    path: Path
    kind: AssetKind
    version: tuple[Stamp, ...] = ()

    @property
    def title(self) -> str:
        return self.path.name.removesuffix(SUFFIX)


class _Named(NamedTuple):
    """The files that a scene names. `placed` are the prefabs, and not the levels that it loads."""

    every: frozenset[Path] = frozenset()
    placed: frozenset[Path] = frozenset()


@dataclass
class Project:
    """A listing. It is not `complete` if the folder held too much to go through."""

    root: Path
    assets: dict[Path, Asset] = field(default_factory=dict)
    tests: list[Path] = field(default_factory=list)
    complete: bool = True

    def paths(self, *kinds: AssetKind) -> list[Path]:
        return [each.path for each in self.assets.values() if each.kind in kinds]


def is_scene_file(path: Path) -> bool:
    return path.name.endswith(SUFFIX)


def is_model_file(path: Path) -> bool:
    return path.suffix.lower() in MESH_SUFFIXES


def is_general_folder(folder: Path) -> bool:
    """Whether it holds all sorts of things, as a home folder does, and so must not be crawled."""
    places = _Place.DesktopLocation, _Place.DocumentsLocation, _Place.DownloadLocation
    general = [
        str(Path.home()),
        tempfile.gettempdir(),
        *map(QStandardPaths.writableLocation, places),
    ]
    return any(Path(each).resolve().is_relative_to(folder) for each in general if each)


def project_root(folder: Path) -> Path:
    """The project of the scenes in a folder: one remembered, or the nearest that has prefabs."""
    if is_installed(folder):
        return folder
    upward, remembered = [folder, *folder.parents], remembered_paths(_REMEMBERED)
    if known := [each for each in upward if each in remembered]:
        return known[-1]
    for each in upward[: _LEVELS_UP + 1]:
        if each.name == PREFABS_FOLDER:
            return each.parent
        if not is_general_folder(each) and file_stamp(each / PREFABS_FOLDER):
            return each
    return folder


def remember_root(root: Path) -> None:
    """Makes it the project of every scene below it."""
    known = remembered_paths(_REMEMBERED)
    if root not in known and not is_general_folder(root):
        remember_paths(_REMEMBERED, [*known, root])


def list_project(root: Path) -> Project:
    """It reads the disk, so call it on a thread. Links to folders are not followed."""
    project, files = Project(root), []
    waiting, room = deque([root]), MOST_ENTRIES
    while waiting and room:
        folder = waiting.popleft()
        is_general = folder == root and is_general_folder(root)
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in islice(entries, room):
                room -= 1
                if entry.name.startswith("."):
                    continue
                if not entry.is_dir(follow_symlinks=False):
                    if entry.name.lower().endswith((".json", *MESH_SUFFIXES)) and entry.is_file():
                        files.append(Path(entry.path))
                elif entry.name in OWN_FOLDERS if is_general else entry.name not in _PASSED_OVER:
                    waiting.append(path := Path(entry.path))
                    project.assets[path] = Asset(path, AssetKind.FOLDER)
    project.complete = room > 0
    project.tests = sorted(each for each in files if each.name.endswith(scene_test.SUFFIX))
    project.assets |= _assets(root, files)
    return project


def _assets(root: Path, files: list[Path]) -> dict[Path, Asset]:
    stamps = {x: file_stamp(x) for x in files if is_scene_file(x) or is_model_file(x)}
    named = {x: _files_named(x, stamp) for x, stamp in stamps.items() if is_scene_file(x)}
    placed = {each for paths in named.values() for each in paths.placed}
    assets = {}
    for path in stamps:
        if path not in named:
            kind = AssetKind.MODEL
        elif path in placed or PREFABS_FOLDER in path.relative_to(root).parts[:-1]:
            kind = AssetKind.PREFAB
        else:
            kind = AssetKind.SCENE
        shown, seen = [path], {path}
        for each in shown:
            shown += (fresh := sorted(named.get(each, _Named()).every - seen))
            seen.update(fresh)
        assets[path] = Asset(path, kind, tuple(stamps.get(x) or file_stamp(x) for x in shown))
    return assets


@lru_cache(4096)
def _files_named(scene: Path, stamp: Stamp) -> _Named:
    """The scenes and models that its text names. To parse it would hold up the window."""
    try:
        with scene.open("rb") as file:
            data = file.read(_MOST_BYTES_SEARCHED)
    except OSError:
        return _Named()
    is_placed: dict[bytes, bool] = {}
    for end in _END_OF_PATH.finditer(data):
        start = data.rfind(b'"', 0, end.start())
        if not is_placed.get(quoted := data[start : end.end(1)]):
            key = _PLACING_KEY.search(data, max(start - _MOST_KEY_BYTES, 0), start)
            is_placed[quoted] = key is not None
    found, folder = {}, folder_of(scene)
    for quoted in is_placed:
        with suppress(SceneError):
            path = parse_json(quoted.decode(errors="replace") + '"')
            if not is_remote(path):
                found[quoted] = Path(os.path.normpath(resolve_path(folder, path)))
    return _Named(frozenset(found.values()), frozenset(found[x] for x in found if is_placed[x]))
