"""The prefabs that a scene's graphs may spawn."""

from contextlib import suppress

from tangency.scene.edits import AddSlots
from tangency.scene.errors import SceneError
from tangency.scene.fields import Role
from tangency.scene.names import unique_name
from tangency.scene.references import graph_roles, is_prefab_path, references
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot


def spawned_paths(scene: Scene) -> list[str]:
    """The prefabs that its graphs and their variables name."""
    settings, roles = scene.settings, graph_roles(scene.settings.graphs)
    behaviours = (each for slot in scene.slots.values() for each in slot.components)
    holders = [settings, *(each for each in behaviours if getattr(each, "variables", None))]
    found = [it.name for each in holders for it in references(each, Role.PREFAB, entries=roles)]
    found += [str(each) for each in settings.variables.values() if is_prefab_path(each)]
    return list(dict.fromkeys(found))


def with_spawned(scene: Scene) -> Scene:
    """The scene, with an inactive instance of each prefab that it may spawn, or that those may."""
    done: set[str] = set()
    while paths := [each for each in spawned_paths(scene) if each not in done]:
        scene = scene if done else scene.copy()
        scene.file = None  # A scene may spawn itself.
        for path in paths:
            done.add(path)
            with suppress(SceneError):  # The Spawn node reports it.
                slot_id = unique_name(f"{path}#", scene.slots)
                scene.apply(AddSlots((Slot(slot_id, active=False, prefab=path),)))
    return scene
