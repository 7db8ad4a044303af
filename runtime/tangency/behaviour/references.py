"""The inline inputs of a graph that name something in the scene."""

from collections.abc import Iterator

from tangency.behaviour.kinds import COLLIDER, PROFILE, SLOT, TEMPLATE, VARIABLE
from tangency.behaviour.library import NODE_TYPES
from tangency.scene.graphs import Graph

_NAMED = {
    SLOT: "slot",
    TEMPLATE: "slot",
    COLLIDER: "collider",
    PROFILE: "profile",
    VARIABLE: "variable",
}


def references(graph: Graph) -> Iterator[tuple[int, str, str]]:
    """Each one's node (by its index), input, and what it names: "slot", "collider" and so on.

    A collider that is named from the behaviour's own slot, such as ".zone", is left out.
    """
    for index, node in enumerate(graph.nodes):
        ports = NODE_TYPES[node.type].inputs if node.type in NODE_TYPES else {}
        for name, value in node.inputs.items():
            named = _NAMED.get(ports[name].kind) if name in ports else None
            own = named == "collider" and str(value).startswith(".")
            if named and value and isinstance(value, str) and not own:
                yield index, name, named
