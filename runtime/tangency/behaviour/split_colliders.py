"""What becomes of the graphs and scripts that name a collider, when it is split into several."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from tangency.behaviour.contact_listeners import CONTACT_NODES
from tangency.behaviour.instance import own_collider
from tangency.behaviour.library import NODE_TYPES
from tangency.behaviour.references import GraphRoles
from tangency.scene.components import Behaviour, Script
from tangency.scene.edits import Edit, SetField
from tangency.scene.fields import Role
from tangency.scene.graphs import Graph
from tangency.scene.references import Reference, references, slot_references
from tangency.scene.scene import Scene


class Follow(NamedTuple):
    edits: list[Edit]
    """They make contact nodes listen to the whole object, where that is the same thing."""
    warnings: list[str]
    """Of what is left naming only the first part."""


def follow_split(scene: Scene, collider_ids: Collection[str]) -> Follow:
    roles, edits, users = GraphRoles(scene.settings.graphs), list[Edit](), list[str]()
    split_slots = {scene.collider_slots[each] for each in collider_ids}
    for name, hosts in _hosts(scene).items():
        graph = scene.settings.graphs[name]
        for reference in references(graph, Role.COLLIDER, entries=roles):
            named = {host: own_collider(host, reference.name) for host in hosts}
            if not any(each in collider_ids for each in named.values()):
                continue
            is_whole = all(_colliders_below(scene, host) == [named[host]] for host in hosts)
            if is_whole and _is_contact_filter(graph, reference):
                edits.append(SetField(None, ("graphs", name, *reference.path)))
            else:
                users.append(f'The graph "{name}" names the collider')
        if not split_slots.isdisjoint(hosts) and "Collider" in _components(graph):
            users.append(f'The graph "{name}" reads or sets a field of a Collider')
    for slot_id, reference in slot_references(scene, Role.COLLIDER, entries=roles):
        if reference.path[-1] != "id" and own_collider(slot_id, reference.name) in collider_ids:
            users.append(f"A variable of {scene.slot(slot_id).label} names the collider")
    for slot_id in sorted(split_slots):
        scripts = (each for each in scene.slot(slot_id).components if isinstance(each, Script))
        users += (f"The script {each.path} may name the collider" for each in scripts)
    return Follow(
        edits, [f"{each}, which is then only the first part." for each in dict.fromkeys(users)]
    )


def _hosts(scene: Scene) -> dict[str, list[str]]:
    """The slots that run each graph."""
    hosts: dict[str, list[str]] = {}
    for slot in scene.slots.values():
        for each in slot.components:
            if isinstance(each, Behaviour) and each.graph in scene.settings.graphs:
                hosts.setdefault(each.graph, []).append(slot.id)
    return hosts


def _colliders_below(scene: Scene, slot_id: str) -> list[str]:
    return [each.id for below in scene.subtree(slot_id) for each in scene.slots[below].colliders]


def _is_contact_filter(graph: Graph, reference: Reference) -> bool:
    part, index, *_ = reference.path
    return part == "nodes" and graph.nodes[int(index)].type in CONTACT_NODES


def _components(graph: Graph) -> Iterator[object]:
    """The kinds of component whose fields its nodes read or set."""
    for node in graph.nodes:
        node_type = NODE_TYPES.get(node.type)
        if node_type and "component" in node_type.inputs:
            yield node.inputs.get("component", node_type.inputs["component"].default)
