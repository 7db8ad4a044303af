"""Moving or renaming a project's file or folder, and mending all that refers to it."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tangency.formats.mesh_files import files_of_model, split_reference
from tangency.scene.errors import SceneError
from tangency.scene.fields import Role
from tangency.scene.file_io import file_stamp, read_bytes
from tangency.scene.paths import (
    folder_of,
    is_remote,
    relative_path,
    resolve_path,
    without_parent_steps,
)
from tangency.scene.rebasing import with_files_moved
from tangency.scene.references import names_used
from tangency.scene.scene import Scene
from tangency.scene.scene_file import load, scene_bytes
from tangency.scene.text_files import decode_text, has_comments, parse_json
from tangency.testing.scene_test import load_test
from tangency_editor.locations import is_installed
from tangency_editor.operations.file_changes import FileChanges
from tangency_editor.operations.project import (
    MOST_ENTRIES,
    PREFABS_FOLDER,
    AssetKind,
    Project,
    is_model_file,
    is_scene_file,
)

_JSON_STRING = re.compile(r'("scene"\s*:\s*)?("(?:[^"\\\n]|\\.)*")')
Report = Callable[[str, int, int], object]


class Move(NamedTuple):
    old: Path
    new: Path

    def applied_to(self, path: Path) -> Path:
        return self.new / path.relative_to(self.old) if path.is_relative_to(self.old) else path

    def followed_by(self, scene: Scene) -> Scene:
        """A copy of a scene that was opened before the move. Raises SceneError."""
        return with_files_moved(scene, {self.old: self.new})


class Moved(NamedTuple):
    """The files that were rewritten, and those that could not be read to see if they need be."""

    mended: list[Path]
    unreadable: list[Path]


class _Rewrite(NamedTuple):
    before: bytes
    after: Scene
    nested: int


def move_asset(project: Project, move: Move, report: Report = lambda *_: None) -> Moved:
    """Raises SceneError, and then leaves every file as it was."""
    _check(project, move)
    scenes, moved = project.paths(AssetKind.SCENE, AssetKind.PREFAB), Moved([], [])
    rewrites: dict[Path, _Rewrite] = {}
    tests: dict[Path, bytes] = {}
    for done, file in enumerate([*scenes, *project.tests]):
        report(f"Reading {file.name}", done, len(scenes) + len(project.tests))
        try:
            if is_scene_file(file):
                scene = load(file)
                rewrites[file] = _Rewrite(
                    scene_bytes(scene), move.followed_by(scene), _nested(scene)
                )
            elif mended := _mended_test(file, move):
                tests[move.applied_to(file)] = mended
        except SceneError:
            if _may_need_mending(file, move):
                moved.unreadable.append(move.applied_to(file))
            continue
        if project.assets.get(file) and project.assets[file].kind is AssetKind.SCENE:
            _check_scripts(scene, rewrites[file].after)
    companions, shared = _companions(project, move)

    with FileChanges() as changes:
        changes.move(*move)
        _bring_companions(changes, move, companions, shared)
        # A scene is saved as its differences from its prefabs, so they are mended first.
        for done, (before, after, _) in enumerate(
            sorted(rewrites.values(), key=lambda x: x.nested)
        ):
            assert after.file
            report(f"Mending {after.file.name}", done, len(rewrites))
            if (data := scene_bytes(after)) != before:
                if has_comments(after.file):
                    cause = "its comments would be lost: open it and save it, then try again"
                    raise SceneError(cause, file=after.file.name)
                changes.write(after.file, data)
                moved.mended.append(after.file)
        for file, data in tests.items():
            changes.write(file, data)
            moved.mended.append(file)
    return moved


def _check_scripts(before: Scene, after: Scene) -> None:
    """Refuses to take a level away from its scripts, since it may run only those in its folder."""

    def strays(scene: Scene) -> list[str]:
        return [each for each in names_used(scene, Role.SCRIPT) if each.startswith("../")]

    if after.folder.name != PREFABS_FOLDER and len(lost := strays(after)) > len(strays(before)):
        cause = f"it could no longer run {Path(lost[0]).name}, which would be outside its folder"
        raise SceneError(cause, file=before.file.name if before.file else "")


def _check(project: Project, move: Move) -> None:
    old, new = move
    if is_installed(old):
        cause = "it is part of an example: save your own copy of the scene first"
    elif not project.complete:
        cause = f"the project has over {MOST_ENTRIES:,} files, too many to search for its uses"
    elif old not in project.assets:
        cause = "it is no longer in the project"
    elif old.is_symlink():
        cause = "it is a link: move what it leads to"
    elif new.is_relative_to(old):
        cause = "a folder cannot go into itself"
    elif os.path.lexists(new) and (
        new.is_symlink() or not new.samefile(old) or not _differ_in_case(move)
    ):
        cause = f"there is already a {new.name} there"
    else:
        return
    raise SceneError(cause, file=old.name)


def _differ_in_case(move: Move) -> bool:
    return str(move.old).casefold() == str(move.new).casefold()


def _nested(scene: Scene) -> int:
    """How many prefab files it holds, which is more than any of those does."""
    paths = {slot.prefab for slot in scene.slots.values() if slot.prefab}
    return len({x for each in paths for x in scene.prefabs.file(scene.folder, each).files})


def _may_need_mending(file: Path, move: Move) -> bool:
    with suppress(SceneError):
        return file == move.old or move.old.name in decode_text(read_bytes(file)).text
    return True


def _mended_test(file: Path, move: Move) -> bytes | None:
    """Only the paths in its text change. Those in its edits start at its scene's folder."""
    text, scene = decode_text(read_bytes(file)).text, load_test(file).scene

    def mended(match: re.Match[str]) -> str:
        holder = file if match[1] else without_parent_steps(scene)
        with suppress(SceneError):
            old = parse_json(match[2])
            if (new := _mended_path(old, holder, move)) != old:
                return (match[1] or "") + json.dumps(new, ensure_ascii=False)
        return match[0]

    new_text = _JSON_STRING.sub(mended, text)
    return None if new_text == text else new_text.encode(errors="backslashreplace")


def _mended_path(text: str, holder: Path, move: Move) -> str:
    """What a path in the file `holder` must become. Text that names no file stays as it is."""
    path = split_reference(text)[0]
    file = resolve_path(folder_of(holder), path)
    is_named = is_scene_file(file) or is_model_file(file) or file.suffix == ".py"
    if is_remote(text) or not is_named or not file_stamp(file):
        return text
    file, folder = without_parent_steps(file), move.applied_to(holder).parent
    if move.applied_to(file) == file and (folder == holder.parent or Path(path).is_absolute()):
        return text
    return relative_path(folder, move.applied_to(file)) + text[len(path) :]


def _companions(project: Project, move: Move) -> tuple[list[Move], set[Path]]:
    """Where the buffers, materials and images of moved models must go, and which must also stay.

    A model's own file is never rewritten, so they have to keep their places around it.
    """
    is_folder = project.assets[move.old].kind is AssetKind.FOLDER
    if not is_folder and (not is_model_file(move.old) or move.old.parent == move.new.parent):
        return [], set()
    models = project.paths(AssetKind.MODEL)
    wanted: dict[Path, Path] = {}
    for model in (each for each in models if each.is_relative_to(move.old)):
        for file in _dependencies(model):
            beside = os.path.relpath(file, model.parent)
            new = Path(os.path.normpath(move.applied_to(model).parent / beside))
            if new == move.applied_to(file):
                continue
            if not new.is_relative_to(project.root):
                raise SceneError(f"its {beside} would be outside the project", file=model.name)
            if not new.exists():
                wanted[new] = file
            elif read_bytes(new) != read_bytes(file):
                raise SceneError(f"there is another {beside} there already", file=model.name)
    shared: set[Path] = set()
    for model in models if wanted or is_folder else ():
        if not model.is_relative_to(move.old):
            shared.update(files := _dependencies(model))
            if taken := next((each for each in files if each.is_relative_to(move.old)), None):
                raise SceneError(f"it needs {taken.name} to stay where it is", file=model.name)
    return [Move(old, new) for new, old in wanted.items()], shared


def _bring_companions(
    changes: FileChanges, move: Move, companions: list[Move], shared: set[Path]
) -> None:
    went: dict[Path, Path] = {}
    for old, new in companions:
        if old in shared or not old.exists():
            changes.write(new, read_bytes(went.get(old) or move.applied_to(old)))
        else:
            changes.move(old, new)
            went[old] = new


def _dependencies(model: Path) -> list[Path]:
    with suppress(SceneError):
        if model.suffix.lower() != ".stl":
            return [without_parent_steps(x) for x in files_of_model(model)[1:] if x.is_file()]
    return []
