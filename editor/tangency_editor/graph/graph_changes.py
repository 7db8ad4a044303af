"""Changes to one graph. Each takes a graph and returns another."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from msgspec.structs import replace

from tangency.behaviour.library import NODE_TYPES
from tangency.behaviour.nodes.text import TEMPLATE_INPUTS
from tangency.behaviour.wiring import End, Wire
from tangency.scene.graphs import Comment, Graph, Node, Point
from tangency.scene.names import unique_name


def new_node(graph: Graph, type_name: str, position: Point, inputs: Mapping[str, Any]) -> Node:
    wanted = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", type_name).lower()
    node_id = unique_name(wanted, {node.id for node in graph.nodes})
    return Node(node_id, type_name, dict(inputs), position)


def with_node(graph: Graph, node: Node) -> Graph:
    return replace(graph, nodes=(*graph.nodes, node))


def with_input(graph: Graph, end: End, value: Any) -> Graph:
    """None, or the port's default, leaves the input out."""

    def changed(node: Node) -> Node:
        port = NODE_TYPES[node.type].inputs.get(end.port)
        if value is None or (port and repr(value) == repr(port.default)):
            return replace(node, inputs={k: v for k, v in node.inputs.items() if k != end.port})
        return replace(node, inputs=node.inputs | {end.port: value})

    return replace(graph, nodes=tuple(changed(n) if n.id == end.node else n for n in graph.nodes))


def connected(graph: Graph, start: End, end: End) -> Graph:
    """A data input has one wire, so a new one takes the place of the old."""
    target = next(node for node in graph.nodes if node.id == end.node)
    only_one, wire = end.port in NODE_TYPES[target.type].inputs, (str(start), str(end))
    if wire in graph.wires:
        return graph
    kept = (each for each in graph.wires if not (only_one and each[1] == wire[1]))
    return replace(graph, wires=(*kept, wire))


def without(
    graph: Graph,
    nodes: Collection[str] = (),
    wires: Collection[Wire] = (),
    comments: Collection[int] = (),
) -> Graph:
    return replace(
        graph,
        nodes=tuple(node for node in graph.nodes if node.id not in nodes),
        wires=tuple(
            wire
            for wire in graph.wires
            if wire not in wires and not any(End.parse(end).node in nodes for end in wire)
        ),
        comments=tuple(each for index, each in enumerate(graph.comments) if index not in comments),
    )


def placed(graph: Graph, positions: Mapping[str, Point]) -> Graph:
    nodes = (replace(n, position=positions[n.id]) if n.id in positions else n for n in graph.nodes)
    return replace(graph, nodes=tuple(nodes))


def with_comments(graph: Graph, changed: Mapping[int, Comment]) -> Graph:
    """An index just past the end adds a comment."""
    return replace(
        graph, comments=tuple((dict(enumerate(graph.comments)) | dict(changed)).values())
    )


def excerpt(graph: Graph, nodes: Collection[str], comments: Collection[int]) -> Graph:
    """Some nodes and comments, with the wires among them and the variables that they name."""
    others = {node.id for node in graph.nodes} - set(nodes)
    part = without(graph, others, comments=set(range(len(graph.comments))) - set(comments))
    named = {variable_of(node) for node in part.nodes}
    return replace(part, variables={k: v for k, v in graph.variables.items() if k in named})


def merged(graph: Graph, part: Graph, offset: Point) -> Graph:
    """`part`, whose nodes have positions, added at the end under free ids."""
    taken, ids = {node.id for node in graph.nodes}, {}
    for node in part.nodes:
        stem = node.id.rstrip("0123456789") if node.id in taken else node.id
        ids[node.id] = unique_name(stem or node.id, taken)
        taken.add(ids[node.id])

    def moved(point: Point | None) -> Point:
        x, y = point or (0.0, 0.0)
        return x + offset[0], y + offset[1]

    def renamed(text: str) -> str:
        end = End.parse(text)
        return str(End(ids[end.node], end.port))

    return Graph(
        part.variables | graph.variables,
        graph.nodes
        + tuple(replace(n, id=ids[n.id], position=moved(n.position)) for n in part.nodes),
        graph.wires + tuple((renamed(start), renamed(end)) for start, end in part.wires),
        graph.comments + tuple(replace(c, position=moved(c.position)) for c in part.comments),
    )


def variable_of(node: Node) -> Any:
    """The variable that a node names inline, if it is a node that takes one."""
    port = NODE_TYPES[node.type].inputs.get("variable") if node.type in NODE_TYPES else None
    return node.inputs.get("variable", port.default) if port else None


def with_variable_renamed(graph: Graph, old: str, new: str) -> Graph:
    """The nodes and text templates follow. The declaration is the caller's to rename."""

    def renamed(node: Node) -> Node:
        if filled := {
            port: template.replace(f"{{{old}}}", f"{{{new}}}")
            for port in TEMPLATE_INPUTS.get(node.type, ())
            if isinstance(template := node.inputs.get(port), str)
        }:
            return replace(node, inputs=node.inputs | filled)
        named = variable_of(node) == old
        return replace(node, inputs=node.inputs | {"variable": new}) if named else node

    return replace(graph, nodes=tuple(map(renamed, graph.nodes)))
