"""The prefabs that a scene's graphs may spawn."""

from contextlib import suppress

from tangency.scene.edits import AddSlots
from tangency.scene.errors import SceneError
from tangency.scene.fields import Role
from tangency.scene.names import unique_name
from tangency.scene.references import graph_roles, is_prefab_path, references
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot


def paths_in_graphs(scene: Scene, *wanted: Role) -> list[str]:
    """The files that its graphs and their variables name."""
    settings, roles = scene.settings, graph_roles(scene.settings.graphs)
    behaviours = (each for slot in scene.slots.values() for each in slot.components)
    holders = [settings, *(each for each in behaviours if getattr(each, "variables", None))]
    found = (it.name for each in holders for it in references(each, *wanted, entries=roles))
    return list(dict.fromkeys(found))


def spawned_paths(scene: Scene, *also: Role) -> list[str]:
    """A scene variable has no role, so any that names a scene file counts."""
    named = [str(each) for each in scene.settings.variables.values() if is_prefab_path(each)]
    return list(dict.fromkeys([*paths_in_graphs(scene, Role.PREFAB, *also), *named]))


def with_spawned(scene: Scene, *also: Role) -> Scene:
    """The scene, with an inactive instance of each prefab that it may spawn, or that those may."""
    done: set[str] = set()
    while paths := [each for each in spawned_paths(scene, *also) if each not in done]:
        scene = scene if done else scene.copy()
        scene.file = None  # A scene may spawn itself.
        for path in paths:
            done.add(path)
            with suppress(SceneError):  # The Spawn node reports it.
                slot_id = unique_name(f"{path}#", scene.slots)
                scene.apply(AddSlots((Slot(slot_id, active=False, prefab=path),)))
    return scene
