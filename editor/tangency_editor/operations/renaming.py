"""Edits that rename or delete a profile, group, table or collider, with every use following."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from msgspec.structs import replace

from tangency.behaviour.references import GraphRoles
from tangency.scene.components import DEFAULT_GROUP, DEFAULT_PROFILE
from tangency.scene.edits import Edit, SetField
from tangency.scene.errors import SceneError
from tangency.scene.fields import Role
from tangency.scene.references import rename_edits, renamed
from tangency.scene.scene import Scene
from tangency.scene.settings import CollisionTable, Settings
from tangency_editor.operations.graph_attachments import collider_reference, graphs_of

T = TypeVar("T")


def declared_groups(settings: Settings) -> set[str]:
    filters = (each for table in settings.collision_tables.values() for each in table.filters)
    in_filters = (group for each in filters for group in (each.group_a, each.group_b))
    return {DEFAULT_GROUP, *settings.groups, *in_filters}


def groups_in_use(scene: Scene) -> set[str]:
    return {collider.group for slot in scene.slots.values() for collider in slot.colliders}


def rename_profile(scene: Scene, old: str, new: str | None) -> list[Edit]:
    """With no new name the profile is deleted, and its users fall back to the default."""
    profiles = {
        name: replace(profile, responses=_rekeyed(profile.responses, old, new))
        for name, profile in _rekeyed(scene.settings.profiles, old, new).items()
    }
    return [
        SetField(None, ("profiles",), profiles),
        *_reference_edits(scene, Role.PROFILE, old, new or DEFAULT_PROFILE),
    ]


def rename_group(scene: Scene, old: str, new: str | None) -> list[Edit]:
    """With no new name the group and its filters are deleted, and its users join the default."""
    names = {old: new or DEFAULT_GROUP}
    tables = {
        name: CollisionTable(
            tuple(
                renamed(each, {Role.GROUP: names})
                for each in table.filters
                if new or old not in (each.group_a, each.group_b)
            )
        )
        for name, table in scene.settings.collision_tables.items()
    }
    groups = tuple(names.get(each, each) for each in scene.settings.groups if new or each != old)
    return [
        SetField(None, ("collision_tables",), tables),
        SetField(None, ("groups",), groups),
        *_reference_edits(scene, Role.GROUP, old, names[old]),
    ]


def rename_table(scene: Scene, old: str, new: str | None) -> list[Edit]:
    """With no new name the table is deleted."""
    settings, edits = scene.settings, list[Edit]()
    if new:
        edits.append(SetField(None, ("collision_tables", new), settings.collision_tables[old]))
    if settings.physics.collision_table == old:
        edits.append(SetField(None, ("physics", "collision_table"), new))
    return [*edits, SetField(None, ("collision_tables", old))]


def rename_collider(scene: Scene, old: str, new: str) -> list[Edit]:
    slot, _ = scene.locate(old)
    edits = list(_reference_edits(scene, Role.COLLIDER, old, new))
    # The slot's own graphs may name it from the slot: ".zone" for "coin.zone".
    short, new_short = (collider_reference(slot.id, each) for each in (old, new))
    if short == old:
        return edits
    for name in scene.settings.graphs.keys() & graphs_of(slot):
        for place, node in enumerate(scene.settings.graphs[name].nodes):
            if node.inputs.get("collider") == short:
                if sum(name in graphs_of(each) for each in scene.slots.values()) > 1:
                    raise SceneError(
                        f'the graph "{name}", which other slots run too, needs "{short}"'
                    )
                path = ("graphs", name, "nodes", place, "inputs", "collider")
                edits.append(SetField(None, path, new_short))
    return edits


def _reference_edits(scene: Scene, role: Role, old: str, new: str) -> Iterator[Edit]:
    names, roles = {role: {old: new}}, GraphRoles(scene.settings.graphs)
    yield from rename_edits(scene, names, roles)
    for name, graph in scene.settings.graphs.items():
        if (followed := renamed(graph, names, roles)) is not graph:
            yield SetField(None, ("graphs", name), followed)


def _rekeyed(entries: Mapping[str, T], old: str, new: str | None) -> dict[str, T]:
    kept = {key: value for key, value in entries.items() if key != old}
    return kept | {new: entries[old]} if new and old in entries else kept
