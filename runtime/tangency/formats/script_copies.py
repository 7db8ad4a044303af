"""Copies scripts along with a scene, since they run only from the scene's own folder."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath

from tangency.formats.notes import Notes
from tangency.scene.edits import SetField
from tangency.scene.fields import Role
from tangency.scene.file_io import holds, read_bytes, write_into
from tangency.scene.loaded_scenes import with_all_it_can_run
from tangency.scene.paths import resolve_path, stays_inside
from tangency.scene.rebasing import rebased
from tangency.scene.references import names_used, slot_references
from tangency.scene.scene import Scene


def is_script_name(name: str) -> bool:
    """Whether it names a Python file that stays inside any folder, on any system."""
    return PurePosixPath(name).suffix == ".py" and stays_inside(name)


def project_scripts(scene: Scene, notes: Notes) -> dict[str, bytes]:
    """The scene's scripts, and the project's modules that they import."""
    root, found = scene.folder.resolve(), dict[str, bytes]()
    named = set(map(_script_name, names_used(with_all_it_can_run(scene), Role.SCRIPT)))
    waiting = [(name, PurePosixPath(name).parent) for name in sorted(named)]
    for name, base in waiting:
        with suppress(OSError, ValueError, RuntimeError):
            inside = is_script_name(name) and (root / name).resolve().is_relative_to(root)
            if inside and name not in found:
                found[name] = read_bytes(root / name)
                waiting += [(each, base) for each in _modules_imported(name, found[name], base)]
    not_copied = sorted(named - found.keys())
    notes.add_each("Scripts that are missing or outside the project were not copied", not_copied)
    return found


def unpacked(scene: Scene, scripts: Mapping[str, bytes], folder: Path, name: str) -> Scene:
    """The scene as seen from `folder`, with its scripts there. No file is overwritten."""
    if holds(folder, scripts):
        return with_scripts_at(scene, scripts, folder)
    # In a folder of their own, they cannot shadow a module that something else imports.
    names = (f"{name}_scripts{number if number > 1 else ''}" for number in count(1))
    subfolder = next(
        each for each in names if not (folder / each).exists() or holds(folder / each, scripts)
    )
    write_into(folder, {f"{subfolder}/{path}": code for path, code in scripts.items()})
    return with_scripts_at(scene, scripts, folder, f"{subfolder}/")


def with_scripts_at(
    scene: Scene, scripts: Mapping[str, bytes], folder: Path, prefix: str = ""
) -> Scene:
    """The scene as seen from `folder`, where `scripts` are to lie under `prefix`."""
    moved = rebased(scene, folder)
    edits = [
        SetField(slot, field, prefix + _script_name(path))
        for slot, (field, _, path) in slot_references(scene, Role.SCRIPT)
        if _script_name(path) in scripts
    ]
    moved.apply(*edits)
    return moved


def _script_name(reference: str) -> str:
    return resolve_path(Path(), reference).as_posix()


def _modules_imported(name: str, code: bytes, base: PurePosixPath) -> Iterator[str]:
    """The files that a module's imports could mean. Absolute ones start at `base`."""
    try:
        statements = list(ast.walk(ast.parse(code)))
    except (SyntaxError, MemoryError):
        return
    for statement in statements:
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            continue
        start, package = base, ""
        if isinstance(statement, ast.ImportFrom):
            package = statement.module or ""
            start = PurePosixPath(*PurePosixPath(name).parts[: -statement.level or None])
            start = start if statement.level else base
        for alias in statement.names:
            path = start
            for part in filter(None, f"{package}.{alias.name}".split(".")):
                path /= part
                yield from (f"{path}.py", f"{path}/__init__.py")
