"""Records what graphs do, for the debugger and the timeline. Only a watched world has a tracer."""

from collections.abc import Callable
from typing import Any

from tangency.behaviour.activity import Change, Debugging, NodeRun, Pause, Run
from tangency.behaviour.declaration import NodeType, Probe
from tangency.behaviour.program import Event, RunningGraph, Step, as_step
from tangency.events.types import ContactEvent, NamedEvent
from tangency.scene.errors import SceneError

MAX_RUNS = 500
"""In one frame. Runs that no world event caused, such as those of On Step, get half of it."""
MAX_NODES_IN_RUN = 200
"""A loop can run 100,000 nodes, and a frame must stay small enough to send."""
_MAX_ITEMS_SHOWN = 20


class Tracer:
    """Owns the runs recorded since the last frame, and the breakpoint that was reached."""

    def __init__(self) -> None:
        self.debugging = Debugging()
        self._runs: list[Run] = []
        self._left_out = 0
        self._followed_runs = 0
        self.pause: Pause | None = None
        self._run: Run | None = None

    def take(self) -> tuple[tuple[Run, ...], int, Pause | None]:
        """The runs since the last call, how many were left out, and the breakpoint reached."""
        taken = tuple(run for run in self._runs if run.nodes or run.wires)
        left_out, pause = self._left_out, self.pause
        self._runs, self._left_out, self._followed_runs = [], 0, 0
        self.pause = self._run = None
        return taken, left_out, pause

    def begin(
        self, it: RunningGraph, step: int, node: str, cause: ContactEvent | NamedEvent | None
    ) -> None:
        """Starts a run at a node. `step` is the world's step count."""
        graph = it.program.name
        followed = (graph, it.slot_id) == (self.debugging.graph, self.debugging.slot)
        self._followed_runs += followed
        has_room = len(self._runs) < (MAX_RUNS if cause else MAX_RUNS // 2)
        if has_room or (followed and self._followed_runs <= MAX_RUNS):
            self._run = Run(step, graph, it.slot_id, node, cause, [], [])
            self._runs.append(self._run)
        else:
            self._run = None
            self._left_out += 1

    def begin_event(
        self, it: RunningGraph, step: int, event: Event, outputs: Any, cause: Any
    ) -> None:
        cause = outputs if isinstance(outputs, ContactEvent) else cause
        self.begin(it, step, event.node, cause)
        if self._stops_at(it, event.node):
            shown = {name: plain(getattr(outputs, name)) for name in event.type.outputs}
            self.pause = Pause(it.program.name, event.node, it.slot_id, shown)

    def wire(self, wire: tuple[str, str], step: Step) -> Step:
        """`step`, noting that the impulse came along `wire`."""

        def traced(it: RunningGraph) -> Step | None:
            if self._run and len(self._run.wires) < MAX_NODES_IN_RUN:
                self._run.wires.append(wire)
            return step(it)

        return as_step(step.node, traced)

    def node(self, node: str, node_type: NodeType) -> Callable[..., Any]:
        """The node's function, recorded. It takes the instance as one more first argument."""
        function, first_input = node_type.function, len(node_type.context)

        def traced(it: RunningGraph, *arguments: Any) -> Any:
            run, inputs = self._run, arguments[first_input:]
            if self._stops_at(it, node):
                shown = dict(zip(node_type.inputs, map(plain, inputs), strict=True))
                self.pause = Pause(it.program.name, node, it.slot_id, shown)
            if run is None or len(run.nodes) >= MAX_NODES_IN_RUN or run.slot != it.slot_id:
                return function(*arguments)
            record = NodeRun(node, tuple(map(plain, inputs)))
            run.nodes.append(record)
            if node_type.changes is None:
                return function(*arguments)
            named = dict(zip(node_type.inputs, inputs, strict=True))
            before = _probe(node_type.changes, it, named)
            result = function(*arguments)
            after = _probe(node_type.changes, it, named)
            if before and after and before != after:
                record.change = Change(*before, after[2])
            return result

        return traced

    def _stops_at(self, it: RunningGraph, node: str) -> bool:
        breakpoints = self.debugging.breakpoints
        return bool(breakpoints) and self.pause is None and (it.program.name, node) in breakpoints


def _probe(
    probe: Probe, it: RunningGraph, inputs: dict[str, Any]
) -> tuple[str | None, str, Any] | None:
    try:
        slot, what, value = probe(it, inputs)
    except SceneError:  # The node itself will say what is wrong.
        return None
    return slot, what, plain(value)


def plain(value: Any) -> Any:
    """A small copy that can be sent to another process, whatever a script has stored."""
    if value is None or type(value) in (float, int, bool, str):
        return value
    if isinstance(value, tuple | list):
        items = tuple(
            "…" if isinstance(each, tuple | list) else plain(each)
            for each in value[:_MAX_ITEMS_SHOWN]
        )
        return (*items, "…") if len(value) > _MAX_ITEMS_SHOWN else items
    return str(value)[:200]
