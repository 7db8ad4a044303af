"""The scenes that a scene's graphs may load."""

from pathlib import Path

from tangency.scene.errors import SceneError
from tangency.scene.fields import Role
from tangency.scene.paths import is_remote, resolve_path
from tangency.scene.scene import Scene
from tangency.scene.spawned_prefabs import paths_in_graphs, with_spawned


def scene_file(folder: Path, path: str) -> Path:
    """The file that a Load Scene names. Raises SceneError if there is none."""
    if not path:
        raise SceneError("it needs the path of a scene file", "scene")
    if is_remote(path):
        raise SceneError("a URL or a network share is never opened", file=path)
    if not (file := resolve_path(folder, path)).is_file():
        raise SceneError("there is no such file", file=path)
    return file


def loaded_paths(scene: Scene) -> list[str]:
    return paths_in_graphs(scene, Role.SCENE)


def with_all_it_can_run(scene: Scene) -> Scene:
    """As `with_spawned`, with the scenes that it can go on to as well."""
    return with_spawned(scene, Role.SCENE)
