"""A compiled graph. All the instances of that graph share it."""

from collections.abc import Callable
from traceback import walk_tb
from typing import Any, NamedTuple, Protocol, cast

from tangency.behaviour.declaration import NodeType
from tangency.scene.graphs import Graph

SOURCE_NAME = "<compiled graph>"
"""The file name that compiled steps have in a traceback."""


class RunningGraph(Protocol):
    """What steps and the tracer need of an `Instance`."""

    slot_id: str
    program: "Program"
    pending: list["Step"]
    """The steps that are left to run once the present branch ends, the next one last."""


class Step(Protocol):
    """Does one node's work, and returns the step that follows."""

    node: str

    def __call__(self, it: RunningGraph, /) -> "Step | None": ...


def as_step(node: str, function: Callable[[RunningGraph], Step | None]) -> Step:
    step = cast(Step, function)
    step.node = node
    return step


def fan_out(steps: list[Step]) -> Step | None:
    """One step that leads to each of `steps` in turn."""
    if len(steps) < 2:
        return next(iter(steps), None)
    first, later = steps[0], steps[:0:-1]

    def run_all(it: RunningGraph) -> Step:
        it.pending.extend(later)
        return first

    return as_step(first.node, run_all)


def node_key(node: str, node_type: NodeType) -> str:
    """Names a node's state in an instance. It outlasts every edit but a change of type."""
    return f"{node_type.name}:{node}"


class Event(NamedTuple):
    """A compiled event node. `first` is the step that it starts."""

    node: str
    type: NodeType
    read_inputs: Callable[[RunningGraph], list[Any]]
    first: Step


class Program:
    """Owns a graph's steps and the links between them. State lives in each `Instance`.

    Its dictionaries are by `node_key`. `events` holds only the event nodes that are wired, and
    `blanks` what each node's outputs hold before it has run.
    """

    def __init__(self, name: str, graph: Graph) -> None:
        self.name = name
        self.graph = graph
        self.events: dict[str, Event] = {}
        self.exits: dict[str, dict[str | None, Step | None]] = {}
        self.blanks: dict[str, Any] = {}
        self.entered_from: dict[str, list[str]] = {}
        self.node_of_line: dict[int, str] = {}
        self.overran_in_step = -1
        self._upstream: dict[str, list[str]] = {}

    def upstream(self, key: str) -> list[str]:
        """A node, and every node from which an impulse can reach it."""
        if key not in self._upstream:
            found, seen = [key], {key}
            for each in found:
                fresh = [before for before in self.entered_from.get(each, ()) if before not in seen]
                seen.update(fresh)
                found.extend(dict.fromkeys(fresh))
            self._upstream[key] = found
        return self._upstream[key]

    def node_that_raised(self, error: Exception) -> str | None:
        for frame, line in walk_tb(error.__traceback__):
            if frame.f_code.co_filename == SOURCE_NAME:
                return self.node_of_line.get(line)
        return None


def same_logic(a: Graph, b: Graph) -> bool:
    """Whether two graphs differ only in how they are drawn."""
    return a is b or _logic(a) == _logic(b)


def _logic(graph: Graph) -> str:
    # As text, because 1, 1.0 and True are equal to Python and not to a graph.
    nodes = [(node.id, node.type, node.inputs) for node in graph.nodes]
    return repr((graph.variables, nodes, graph.wires))
