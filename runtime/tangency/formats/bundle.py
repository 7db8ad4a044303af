"""A scene with copies of the scenes, prefabs, models and scripts that it needs."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tangency.formats.images import IMAGE_SUFFIXES
from tangency.formats.mesh_files import files_of_model, split_reference
from tangency.formats.notes import Notes
from tangency.formats.script_copies import with_scripts_at
from tangency.formats.unbundling import Bundle
from tangency.scene.errors import SceneError
from tangency.scene.fields import Role
from tangency.scene.file_io import read_bytes, write_into
from tangency.scene.names import unique_name
from tangency.scene.paths import (
    is_remote,
    resolve_path,
    without_parent_steps,
)
from tangency.scene.prefabs.library import PrefabLibrary
from tangency.scene.rebasing import rewrite_paths
from tangency.scene.references import names_used
from tangency.scene.scene import Scene
from tangency.scene.scene_file import load, scene_bytes
from tangency.scene.scene_format import SUFFIX
from tangency.scene.spawned_prefabs import spawned_paths

_DEPENDENCY_SUFFIXES = (".bin", ".glbin", ".glbuf", ".mtl", *IMAGE_SUFFIXES)
"""Only these are copied: a model can name any file, even a private one."""


def make_bundle(scene: Scene, scripts: Mapping[str, bytes], name: str, notes: Notes) -> Bundle:
    """Files of the scene's own folder keep their paths."""
    scene = with_scripts_at(scene, scripts, scene.folder)
    layout = _Layout(scene.folder, notes)
    scenes = [(layout.add_scene(file), each) for file, each in _other_scenes(scene, notes).items()]
    # A level that is loaded again keeps its name, so that a tester's play names it as ours does.
    if scene.file and any(_loads(each, scene.file) for each in (scene, *(x for _, x in scenes))):
        name = scene.file.name.removesuffix(".json")
    first = layout.add_first_scene(scene.file, name.removesuffix(".scene"))
    scenes.append((first, scene))
    for _, each in scenes:
        for source in names_used(each, Role.MESH):
            layout.add_model(each.folder, split_reference(source)[0])
    files = dict(scripts) | layout.files
    # An instance is saved as its differences from a prefab, so that must be on disk first.
    with TemporaryDirectory() as folder:
        for place, each in scenes:
            rewrite_paths(each, partial(layout.reference, place.parent, each.folder))
            each.folder, each.prefabs = Path(folder, place.parent), PrefabLibrary()
            files[place.as_posix()] = scene_bytes(each)
            write_into(Path(folder), {place.as_posix(): files[place.as_posix()]})
    return Bundle(files, first.as_posix())


def model_copies(
    folder: Path, references: Iterable[str]
) -> tuple[dict[str, bytes], dict[str, str]]:
    """Some models' files by their paths in a new folder, and each reference as it is there."""
    layout, moved = _Layout(folder, Notes()), {}
    for reference in references:
        if layout.add_model(folder, split_reference(reference)[0]):
            moved[reference] = layout.reference(Path(), folder, reference)
    return layout.files, moved


class _Layout:
    """Where each file goes in the bundle, and what the models' files hold."""

    def __init__(self, root: Path, notes: Notes) -> None:
        self.files: dict[str, bytes] = {}
        self._root, self._notes = root, notes
        self._places: dict[Path, Path] = {}
        self._folders: set[Path] = set()

    def add_scene(self, file: Path) -> Path:
        self._places[file] = self._place([file], "prefabs")[file]
        return self._places[file]

    def add_first_scene(self, file: Path | None, name: str) -> Path:
        taken = {each.as_posix().removesuffix(SUFFIX) for each in self._places.values()}
        place = Path(unique_name(name, taken) + SUFFIX)
        if file:
            self._places[file] = place
        return place

    def add_model(self, folder: Path, reference: str) -> bool:
        """Says whether it is in the bundle."""
        if _file_of(folder, reference) in self._places:
            return True
        contents = {} if is_remote(reference) else _read_model(folder, reference, self._notes)
        if not contents:
            self._notes.add("Meshes that cannot be read were not copied", reference)
            return False
        places = self._place(list(contents), "meshes")
        self.files |= {places[file].as_posix(): data for file, data in contents.items()}
        self._places[_file_of(folder, reference)] = places[next(iter(contents))]
        return True

    def reference(self, new_folder: Path, old_folder: Path, old: str) -> str:
        """How a scene in the bundle names a file. One that was not copied keeps its name."""
        path = old if old.endswith(SUFFIX) else split_reference(old)[0]
        if (place := self._places.get(_file_of(old_folder, path))) is None:
            return old
        return Path(os.path.relpath(place, new_folder)).as_posix() + old.removeprefix(path)

    def _place(self, files: list[Path], kind: str) -> dict[Path, Path]:
        """Files from outside go together into a new folder that is named after the first."""
        if all(each.is_relative_to(self._root) for each in files):
            return {each: each.relative_to(self._root) for each in files}
        start = Path(os.path.commonpath([each.parent for each in files]))
        taken = [*(self._root / kind).glob("*"), *self._folders]
        names = {each.name.casefold() for each in taken}
        folder = Path(kind, unique_name(files[0].stem.removesuffix(".scene").casefold(), names))
        self._folders.add(folder)
        return {each: folder / each.relative_to(start) for each in files}


def _other_scenes(scene: Scene, notes: Notes) -> dict[Path, Scene]:
    """Each that the scene holds, spawns or loads, at any depth, after those that it holds."""
    found: dict[Path, Scene] = {}
    sizes: dict[Path, int] = {}
    waiting = [scene]
    for holder in waiting:
        named = [*names_used(holder, Role.PREFAB), *spawned_paths(holder, Role.SCENE)]
        for path in dict.fromkeys(named):
            file = _file_of(holder.folder, path)
            if holder.why_missing(path):
                notes.add("Prefabs and scenes that cannot be read were not copied", path)
            elif file not in found and file != scene.file:
                found[file] = load(file)
                sizes[file] = len(holder.prefabs.file(holder.folder, path).files)
                waiting.append(found[file])
    return {file: found[file] for file in sorted(found, key=sizes.__getitem__)}


def _loads(scene: Scene, file: Path) -> bool:
    return any(_file_of(scene.folder, x) == file for x in spawned_paths(scene, Role.SCENE))


def _file_of(folder: Path, reference: str) -> Path:
    return without_parent_steps(resolve_path(folder, reference))


def write_folder(files: Mapping[str, bytes], folder: Path) -> None:
    """Refuses to overwrite a file that differs, since the user named only the folder."""
    for name, data in files.items():
        if os.path.lexists(folder / name) and read_bytes(folder / name) != data:
            cause = f'it already holds a different "{name}": choose a new or an empty folder'
            raise SceneError(cause, file=str(folder))
    write_into(folder.parent, {f"{folder.name or '.'}/{n}": data for n, data in files.items()})


def _read_model(root: Path, reference: str, notes: Notes) -> dict[Path, bytes]:
    """The model first, then what is there of the files that it names; or nothing."""
    contents: dict[Path, bytes] = {}
    with suppress(SceneError):
        model, *dependencies = map(
            without_parent_steps, files_of_model(resolve_path(root, reference))
        )
        contents[model] = read_bytes(model)
        for file in dependencies:
            if file.suffix.lower() in _DEPENDENCY_SUFFIXES:
                with suppress(SceneError):
                    contents[file] = read_bytes(file)
            elif file.is_file():
                notes.add("Files of an unusual kind that a model names were not copied", file.name)
    return contents
