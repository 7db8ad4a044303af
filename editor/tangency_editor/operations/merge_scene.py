"""Puts a whole imported scene into the open one."""

from msgspec.structs import replace

from tangency.scene.edits import SetField, apply_edits
from tangency.scene.names import unique_name
from tangency.scene.scene import Scene
from tangency.scene.settings import Physics, Settings
from tangency.scene.slot import Slot
from tangency_editor.document.document import Document
from tangency_editor.operations.fragments import insert_fragment
from tangency_editor.operations.renaming import rename_profile


def merge(document: Document, name: str, scene: Scene, parent: str | None) -> None:
    """Adds the scene under one root slot, in one undo step, and selects it. Raises SceneError."""
    own, label = document.scene.settings, f"Import {name}"
    scene = _under_one_root(_with_free_profiles(scene, own), name)
    tables = [
        SetField(None, ("collision_tables", table_name), table)
        for table_name, table in scene.settings.collision_tables.items()
        if table_name not in own.collision_tables
    ]
    with document.transaction(label):
        insert_fragment(document, label, scene)
        # If the root's id was taken, `insert_fragment` numbered its name. Restore it.
        fields = {"parent": parent, "name": scene.slot(*scene.children(None)).name}
        root = document.selection.primary
        document.apply(label, *tables, *(SetField(root, (k,), v) for k, v in fields.items()))


def conflicting_settings(scene: Scene, own: Settings) -> list[str]:
    """The settings of `scene` that a merge does not bring, because the open scene has its own."""
    theirs = scene.settings
    return [
        *(["physics settings"] if theirs.physics not in (own.physics, Physics()) else []),
        *(
            f'{kind} "{name}"'
            for kind, part in (("variable", "variables"), ("table", "collision_tables"))
            for name, value in getattr(theirs, part).items()
            if getattr(own, part).get(name, value) != value
        ),
    ]


def _with_free_profiles(scene: Scene, own: Settings) -> Scene:
    """Renames the profiles whose names `own` also has, unless all of those are identical.

    Profiles refer to each other by name, so one difference changes the meaning of them all.
    """
    shared = [name for name in scene.settings.profiles if name in own.profiles]
    renamed = scene.copy()
    if any(scene.settings.profiles[name] != own.profiles[name] for name in shared):
        for name in shared:
            free = unique_name(name, own.profiles, renamed.settings.profiles)
            apply_edits(renamed, rename_profile(renamed, name, free))
    return renamed


def _under_one_root(scene: Scene, name: str) -> Scene:
    if len(scene.children(None)) == 1:
        return scene
    root = Slot(unique_name(name, scene.slots, scene.collider_slots), name)
    below = (replace(slot, parent=slot.parent or root.id) for slot in scene.slots.values())
    return Scene([root, *below], scene.settings, scene.folder)
