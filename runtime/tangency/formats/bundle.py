"""A scene with copies of its meshes and scripts, as a folder or a zip."""

import io
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from tangency.formats.mesh_files import files_of_model, split_reference
from tangency.formats.notes import Notes
from tangency.formats.script_copies import with_scripts_at
from tangency.scene.errors import SceneError
from tangency.scene.fields import Role
from tangency.scene.file_io import read_bytes, write_atomically, write_into
from tangency.scene.names import unique_name
from tangency.scene.paths import (
    is_remote,
    resolve_path,
    without_parent_steps,
)
from tangency.scene.references import names_used, rename_edits
from tangency.scene.scene import Scene
from tangency.scene.scene_file import SUFFIX, scene_bytes

_EXTERNAL_FOLDER = "meshes"
_DEPENDENCY_SUFFIXES = (".bin", ".glbin", ".glbuf", ".mtl", ".png", ".jpg", ".jpeg", ".webp")
"""Only these are copied: a model can name any file, even a private one."""


def bundle_files(
    scene: Scene, scripts: Mapping[str, bytes], name: str, notes: Notes
) -> dict[str, bytes]:
    """What the bundle holds, by path. Files of the scene's own folder keep their paths."""
    scene = with_scripts_at(scene, scripts, scene.folder)
    root, files = scene.folder, dict(scripts)
    sources = {each: split_reference(each)[0] for each in names_used(scene, Role.MESH)}
    new_paths: dict[str, str] = {}
    folders: set[str] = set()
    for reference in dict.fromkeys(sources.values()):
        contents = {} if is_remote(reference) else _read_model(root, reference, notes)
        if not contents:
            notes.add("Meshes that cannot be read were not copied", reference)
            continue
        model, start, folder = next(iter(contents)), root, Path()
        if not all(each.is_relative_to(root) for each in contents):
            start = Path(os.path.commonpath([each.parent for each in contents]))
            taken = {each.name.casefold() for each in (root / _EXTERNAL_FOLDER).glob("*")}
            folder = Path(_EXTERNAL_FOLDER, unique_name(model.stem.casefold(), folders, taken))
            folders.add(folder.name)
        files |= {(folder / f.relative_to(start)).as_posix(): data for f, data in contents.items()}
        new_paths[reference] = (folder / model.relative_to(start)).as_posix()
    moved = {
        source: new_paths[file] + source.removeprefix(file)
        for source, file in sources.items()
        if file in new_paths
    }
    scene.apply(*rename_edits(scene, {Role.MESH: moved}))
    return files | {name.removesuffix(".scene") + SUFFIX: scene_bytes(scene)}


def write_zip(files: Mapping[str, bytes], path: Path) -> None:
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, data in files.items():
            entry = ZipInfo(name.encode(errors="replace").decode())
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, ZIP_DEFLATED)
    write_atomically(path, packed.getvalue())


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
