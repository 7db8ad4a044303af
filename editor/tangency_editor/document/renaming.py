"""Edits that rename or delete a profile, group, table or collider, with every use following."""

from collections.abc import Container, Iterator, Mapping
from typing import TypeVar

from msgspec.structs import replace

from tangency.behaviour.references import references
from tangency.scene.components import DEFAULT_GROUP, DEFAULT_PROFILE, Behaviour, Collider
from tangency.scene.edits import Edit, SetField
from tangency.scene.errors import SceneError
from tangency.scene.graphs import Graph
from tangency.scene.scene import Scene
from tangency.scene.settings import CollisionTable, Settings
from tangency.scene.slot import Slot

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
        *_follow(scene, "profile", old, new or DEFAULT_PROFILE),
    ]


def rename_group(scene: Scene, old: str, new: str | None) -> list[Edit]:
    """With no new name the group and its filters are deleted, and its users join the default."""
    names = {old: new or DEFAULT_GROUP}
    tables = {
        name: CollisionTable(
            tuple(
                replace(
                    each,
                    group_a=names.get(each.group_a, each.group_a),
                    group_b=names.get(each.group_b, each.group_b),
                )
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
        *_follow(scene, "group", old, names[old]),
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
    slot, index = scene.locate(old)
    edit = SetField(slot.id, ("components", index, "id"), new)
    edits = [edit, *_follow_in_graphs(scene, "collider", old, new)]
    # The slot's own graphs may name it from the slot: ".zone" for "coin.zone".
    short, new_short = (_from_slot(slot.id, each) for each in (old, new))
    for name in _graphs_of(slot) & scene.settings.graphs.keys() if short != old else ():
        for place, node in enumerate(scene.settings.graphs[name].nodes):
            if node.inputs.get("collider") == short:
                if sum(name in _graphs_of(each) for each in scene.slots.values()) > 1:
                    raise SceneError(
                        f'the graph "{name}", which other slots run too, needs "{short}"'
                    )
                path = ("graphs", name, "nodes", place, "inputs", "collider")
                edits.append(SetField(None, path, new_short))
    return edits


def graph_renaming(graph: Graph, kinds: Container[str], names: Mapping[str, str]) -> Graph:
    """The graph, with new names in the inputs that refer to those kinds of thing."""
    nodes = list(graph.nodes)
    for index, port, kind in references(graph):
        inputs = nodes[index].inputs
        if kind in kinds and inputs[port] in names:
            nodes[index] = replace(nodes[index], inputs=inputs | {port: names[str(inputs[port])]})
    return replace(graph, nodes=tuple(nodes))


def _from_slot(slot_id: str, collider_id: str) -> str:
    return (
        collider_id.removeprefix(slot_id) if collider_id.startswith(f"{slot_id}.") else collider_id
    )


def _graphs_of(slot: Slot) -> set[str]:
    return {each.graph for each in slot.components if type(each) is Behaviour}


def _follow(scene: Scene, field: str, old: str, new: str) -> Iterator[Edit]:
    for slot in scene.slots.values():
        for index, component in enumerate(slot.components):
            if type(component) is Collider and getattr(component, field) == old:
                yield SetField(slot.id, ("components", index, field), new)
    yield from _follow_in_graphs(scene, field, old, new)


def _follow_in_graphs(scene: Scene, kind: str, old: str, new: str) -> Iterator[Edit]:
    for name, graph in scene.settings.graphs.items():
        if (renamed := graph_renaming(graph, (kind,), {old: new})) != graph:
            yield SetField(None, ("graphs", name), renamed)


def _rekeyed(entries: Mapping[str, T], old: str, new: str | None) -> dict[str, T]:
    kept = {key: value for key, value in entries.items() if key != old}
    return kept | {new: entries[old]} if new and old in entries else kept
