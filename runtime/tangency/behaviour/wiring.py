"""Reads a graph against the node library: what feeds what, and what is wrong. Nothing runs."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from tangency.behaviour.declaration import NodeType, Port, Style
from tangency.behaviour.kinds import IMPULSE, mismatch
from tangency.behaviour.library import NODE_TYPES
from tangency.scene.errors import SceneError, suggestion, suggestion_or_choices
from tangency.scene.graphs import Graph, Node

Wire = tuple[str, str]


class End(NamedTuple):
    """One end of a wire."""

    node: str
    port: str

    @classmethod
    def parse(cls, text: str) -> "End":
        node, _, port = text.rpartition(".")
        return cls(node, port)

    def __str__(self) -> str:
        return f"{self.node}.{self.port}"


class GraphProblem(NamedTuple):
    """`graph` is empty for a problem of a slot's component. `code` is stable."""

    code: str
    message: str
    graph: str
    node: str | None = None
    slot: str | None = None
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        ranks = (("graph", self.graph), ("node", self.node), ("slot", self.slot))
        rank = ", ".join(f'{what} "{name}"' for what, name in ranks if name)
        return f"{rank}: {self.message}"


class Wiring:
    """Owns a graph's resolved node types, inline values and wires, and its problems.

    `types` holds the nodes of known type. `sources` gives the output behind each wired data input,
    and `targets` the inputs after each impulse output. A node in `broken` never runs.
    """

    def __init__(self, graph: Graph, name: str = "") -> None:
        self.graph = graph
        self.name = name
        self.types: dict[str, NodeType] = {}
        self.values: dict[str, dict[str, Any]] = {}
        self.sources: dict[End, End] = {}
        self.targets: dict[End, list[End]] = {}
        self.broken: set[str] = set()
        self.problems: list[GraphProblem] = []
        for node in graph.nodes:
            self._read_node(node)
        for start, end in dict.fromkeys(graph.wires):
            self._read_wire(End.parse(start), End.parse(end))
        self._find_cycles()

    def refusal(self, start: End, end: End) -> str | None:
        """Why a new wire from an output to an input is not allowed, or None if it is."""
        if start.node == end.node and self._output(start).kind is not IMPULSE:
            return "a node cannot feed its own input"
        reason = mismatch(self._output(start).kind, self._input(end).kind)
        if reason is None and end.node in self.pulled_by([start.node]):
            return "this would make a loop of values, each needing the other"
        return reason

    def is_wired(self, node: str, port: str) -> bool:
        """Whether a data input takes its value from a wire."""
        return End(node, port) in self.sources

    def feeders(self, node: str) -> list[str]:
        """The nodes that are wired straight to a node's data inputs."""
        ends = (End(node, port) for port in self.types[node].inputs)
        return [self.sources[end].node for end in ends if end in self.sources]

    def pulled_by(self, nodes: Iterable[str]) -> list[str]:
        """The value nodes among `nodes` and upstream of them, in the order to evaluate them."""
        ordered: list[str] = []
        seen: set[str] = set()
        path: list[tuple[str | None, Iterator[str]]] = [(None, iter(nodes))]
        while path:
            node, remaining = path[-1]
            following = next(remaining, None)
            if following is None:
                path.pop()
                if node is not None:
                    ordered.append(node)
            elif following not in seen and self.types[following].style is Style.VALUE:
                seen.add(following)
                path.append((following, iter(self.feeders(following))))
        return ordered

    def _output(self, end: End) -> Port:
        return _port(self.types[end.node], end.port, "output")

    def _input(self, end: End) -> Port:
        return _port(self.types[end.node], end.port, "input")

    def _add_problem(self, code: str, message: str, node: str, *, breaks: bool = True) -> None:
        self.problems.append(GraphProblem(code, message, self.name, node))
        if breaks:
            self.broken.add(node)

    def _read_node(self, node: Node) -> None:
        node_type = NODE_TYPES.get(node.type)
        if node_type is None:
            cause = f'there is no node type "{node.type}"{suggestion(node.type, NODE_TYPES)}'
            self._add_problem("unknown-node", cause, node.id)
            return
        self.types[node.id] = node_type
        values = self.values[node.id] = {name: p.default for name, p in node_type.inputs.items()}
        for name, given in node.inputs.items():
            try:
                port = _port(node_type, name, "input")
            except SceneError as error:
                self._add_problem("unknown-port", error.cause, node.id)
                continue
            try:
                values[name] = port.default if given is None else port.kind.convert(given)
            except SceneError as error:
                self._add_problem("bad-value", f"{name}: {error.cause}", node.id)

    def _read_wire(self, start: End, end: End) -> None:
        if end.node not in self.types:
            return
        feeds_data = end.port in self.types[end.node].inputs
        if start.node not in self.types:
            if feeds_data:
                self.broken.add(end.node)
            return
        culprit = start.node
        try:
            given = self._output(start).kind
            culprit = end.node
            reason = mismatch(given, self._input(end).kind)
        except SceneError as error:
            self._add_problem("unknown-port", error.cause, culprit, breaks=False)
            if feeds_data:
                self.broken.add(end.node)
            return
        if reason is None and end in self.sources:
            reason = "an input takes only one wire"
        if reason:
            cause = f"{end.port} cannot be wired from {start}: {reason}"
            self._add_problem("bad-wire", cause, end.node, breaks=feeds_data)
        elif feeds_data:
            self.sources[end] = start
        else:
            self.targets.setdefault(start, []).append(end)

    def _find_cycles(self) -> None:
        ranks = {node: rank for rank, node in enumerate(self.pulled_by(self.types))}
        for node, rank in ranks.items():
            if any(ranks.get(feeder, -1) >= rank for feeder in self.feeders(node)):
                self._add_problem("value-cycle", "its value depends on itself", node)


def _port(node_type: NodeType, name: str, side: Literal["input", "output"]) -> Port:
    ports = node_type.ports_in if side == "input" else node_type.ports_out
    if name not in ports:
        hint = suggestion_or_choices(name, ports)
        raise SceneError(f'{node_type.name} has no {side} "{name}"{hint}')
    return ports[name]
