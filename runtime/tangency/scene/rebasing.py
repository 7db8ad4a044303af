"""Rewrites a scene's relative paths when it, or a file that it names, moves."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from tangency.scene.fields import FILE_ROLES, Role
from tangency.scene.paths import (
    is_remote,
    moved_path,
    real_path,
    relative_path,
    resolve_path,
    without_parent_steps,
)
from tangency.scene.prefabs.library import PrefabLibrary
from tangency.scene.references import graph_roles, renamed, rewritten
from tangency.scene.scene import Scene
from tangency.scene.scene_format import SUFFIX


def rebase(scene: Scene, folder: Path, of: Sequence[Role] = FILE_ROLES) -> None:
    """Makes the scene's paths start at `folder`."""
    if real_path(folder) != scene.folder:
        moved = partial(moved_path, scene.folder, folder)
        rewrite_paths(scene, moved, of)
        scene.schema, scene.folder = moved(scene.schema), folder


def rebased(scene: Scene, folder: Path) -> Scene:
    """A copy of the scene whose paths start at `folder`."""
    moved = scene.copy()
    rebase(moved, folder)
    return moved


def rewrite_paths(
    scene: Scene, new_path: Callable[[str], str], of: Sequence[Role] = FILE_ROLES
) -> None:
    """Gives each file that the scene names the path that `new_path` makes of its old one."""
    new_path, roles = cache(new_path), graph_roles(scene.settings.graphs)
    for slot in list(scene.slots.values()):
        if (new := rewritten(slot, of, lambda x: new_path(x.name), roles)) is not slot:
            scene.set_slot(new)
    scene.set_settings(rewritten(scene.settings, of, lambda x: new_path(x.name), roles))


def with_files_moved(scene: Scene, moves: Mapping[Path, Path]) -> Scene:
    """A copy that follows files or folders, its own too, to where `moves` says that they now are.

    The scene must have been opened before they moved. The copy reads its prefabs anew, so save it
    only after those that it holds: a prefab's `files` are fewer than those of any that holds it.
    """

    def moved(file: Path) -> Path:
        old = next((each for each in (file, *file.parents) if each in moves), None)
        return moves[old] / file.relative_to(old) if old else file

    result = scene.copy()
    result.file = scene.file and moved(scene.file)
    has_moved = result.file is not None and result.file != scene.file
    result.folder = result.file.parent if result.file and has_moved else scene.folder

    def new_path(reference: str) -> str:
        if not reference or is_remote(reference):
            return reference
        path, mark, fragment = reference.partition("#")
        file = without_parent_steps(resolve_path(scene.folder, path))
        if moved(file) == file:
            return moved_path(scene.folder, result.folder, reference) if has_moved else reference
        return relative_path(result.folder, moved(file)) + mark + fragment

    rewrite_paths(result, new_path)
    result.schema, result.prefabs = new_path(scene.schema), PrefabLibrary()
    for path in {each.prefab for each in scene.slots.values() if each.prefab}:
        file = scene.prefabs.file(scene.folder, path)
        if file.label and moved(file.path).name != file.path.name:
            _relabel_graphs(result, file.label, moved(file.path).name.removesuffix(SUFFIX))
    return result


def _relabel_graphs(scene: Scene, old: str, new: str) -> None:
    """A prefab's shared graphs are named after its file."""
    settings = scene.settings
    names = {x: new + x.removeprefix(old) for x in settings.graphs if x.startswith(f"{old}: ")}
    graphs = {names.get(name, name): graph for name, graph in settings.graphs.items()}
    linked = ((k, names.get(v, v) if k == "graphs" else v) for k, v in settings.from_prefabs)
    scene.set_settings(replace(settings, graphs=graphs, from_prefabs=tuple(sorted(linked))))
    for slot in list(scene.slots.values()):
        scene.set_slot(renamed(slot, {Role.GRAPH: names}))
