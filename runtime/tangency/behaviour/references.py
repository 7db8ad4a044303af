"""Which of a graph's inputs and variables name something in the scene."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from functools import cached_property

from tangency.behaviour.kinds import ANY, COLLIDER, PROFILE, SCENE, SLOT, TEMPLATE, VARIABLE
from tangency.behaviour.library import NODE_TYPES
from tangency.scene.components import Behaviour
from tangency.scene.fields import Role
from tangency.scene.graphs import Graph, Node
from tangency.scene.references import set_graph_roles

_ROLES = {
    SLOT: Role.SLOT,
    TEMPLATE: Role.SLOT,
    COLLIDER: Role.COLLIDER,
    PROFILE: Role.PROFILE,
    VARIABLE: Role.VARIABLE,
    SCENE: Role.SCENE,
}
_PASS_THROUGH_NODES = ("Compare", "Select")
"""The untyped ports of each of these nodes all carry the same kind of value."""
_EVENT_NODES = ("SendEvent", "Broadcast", "OnEvent")


class GraphRoles:
    """The `EntryRoles` of some graphs.

    A node's input has the role of its port. A variable has no declared type, so it takes the role
    of the ports that its value can reach or come from: one that is only shown is plain text.
    """

    def __init__(self, graphs: Mapping[str, Graph]) -> None:
        self.graphs = graphs

    def __call__(self, holder: Node | Graph | Behaviour) -> Mapping[str, Role]:
        if isinstance(holder, Node):
            ports = NODE_TYPES[holder.type].inputs if holder.type in NODE_TYPES else {}
            return {name: _ROLES[port.kind] for name, port in ports.items() if port.kind in _ROLES}
        name = holder.graph if isinstance(holder, Behaviour) else self._names.get(id(holder), "")
        found = self._variable_roles
        return found.get(None, {}) | found.get(name, {})

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Object ids mean nothing in another process."""
        return GraphRoles, (self.graphs,)

    @cached_property
    def _names(self) -> dict[int, str]:
        return {id(graph): name for name, graph in self.graphs.items()}

    @cached_property
    def _variable_roles(self) -> dict[str | None, dict[str, Role]]:
        """By graph. Under None are the variables that a graph reaches on another slot."""
        flow = _ValueFlow()
        for name, graph in self.graphs.items():
            flow.add(name, graph)
        roles: dict[str | None, dict[str, Role]] = defaultdict(dict)
        for vertex, role in flow.roles().items():
            match vertex:
                case ("variable", str() | None as owner, str(variable)):
                    roles[owner][variable] = role
        return roles


set_graph_roles(GraphRoles)


class _ValueFlow:
    """An undirected graph of the ports, variables and events between which a value passes."""

    def __init__(self) -> None:
        self._links: dict[Hashable, list[Hashable]] = defaultdict(list)
        self._typed: dict[Hashable, Role] = {}

    def add(self, name: str, graph: Graph) -> None:
        for start, end in graph.wires:
            self._link((name, start), (name, end))
        wired = {end for _, end in graph.wires}
        for node in graph.nodes:
            if node_type := NODE_TYPES.get(node.type):
                shared = self._vertex_of_untyped_ports(name, node, f"{node.id}.slot" in wired)
                for port in (*node_type.inputs.values(), *node_type.outputs.values()):
                    vertex = name, f"{node.id}.{port.name}"
                    if port.kind in _ROLES:
                        self._typed[vertex] = _ROLES[port.kind]
                    elif port.kind is ANY and shared:
                        self._link(vertex, shared)

    def roles(self) -> dict[Hashable, Role]:
        """Floods each typed port's role to all that is linked to it."""
        roles, waiting = dict(self._typed), list(self._typed)
        for vertex in waiting:
            for linked in self._links[vertex]:
                if linked not in roles:
                    roles[linked] = roles[vertex]
                    waiting.append(linked)
        return roles

    def _vertex_of_untyped_ports(self, graph: str, node: Node, slot_is_wired: bool) -> Hashable:
        """The variable, event or node whose value all of a node's untyped ports carry, if any."""
        ports = NODE_TYPES[node.type].inputs
        given = {name: port.default for name, port in ports.items()} | node.inputs
        if "variable" in ports:
            elsewhere = slot_is_wired or given.get("slot")
            return "variable", None if elsewhere else graph, given["variable"]
        if node.type in _EVENT_NODES:
            return "event", None, given["name"]
        return ("node", graph, node.id) if node.type in _PASS_THROUGH_NODES else None

    def _link(self, one: Hashable, other: Hashable) -> None:
        self._links[one].append(other)
        self._links[other].append(one)
