"""What the frames of a play say about the open graph, and the breakpoints."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QObject, Signal

from tangency.behaviour.activity import Debugging, Pause
from tangency.behaviour.program import same_logic
from tangency.behaviour.wiring import End, Wire
from tangency.scene.graphs import Graph
from tangency.simulation.messages import Fault
from tangency.world.frame import Frame
from tangency_editor.graph.open_graph import OpenGraph

_INSTANCES_KEPT = 2_000
"""Only the instances that ran most recently keep a trace, since a play can spawn any number."""
NO_VALUE: Any = object()


@dataclass
class _InstanceTrace:
    """One instance's last inputs for each node, and its count of impulses along each wire."""

    inputs: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    passes: Counter[Wire] = field(default_factory=Counter)


class Debugger(QObject):
    """Owns the breakpoints, the pause, the faults and each instance's trace.

    `slot` is the instance that is shown. Faults stay after Stop, until their graph is edited.
    """

    changed = Signal()
    """Breakpoints, faults, the pause or the chosen instance have changed."""
    ran = Signal(object)
    """The shown instance ran. It gives the wires along which impulses passed."""
    debugging_changed = Signal(object)
    """The Debugging settings that the simulation must be sent."""

    def __init__(self, open_graph: OpenGraph) -> None:
        super().__init__(open_graph)
        self.slot: str | None = None
        self.pause: Pause | None = None
        self.debugging = Debugging()
        self._paused_step = -1
        self._open_graph = open_graph
        self._breakpoints: set[tuple[str, str]] = set()
        self._traces: dict[tuple[str | None, str | None], _InstanceTrace] = {}
        self._faults: dict[str, tuple[Graph, dict[str, Fault]]] = {}
        open_graph.changed.connect(self._follow_graph)
        open_graph.document.frame_shown.connect(self._take_frame)
        open_graph.document.playing_changed.connect(self._reset)
        open_graph.document.opened.connect(self._forget_scene)
        self._follow_graph()

    @property
    def faults(self) -> dict[str, Fault]:
        """The open graph's latest fault for each node that has had one."""
        found = self._faults.get(self._open_graph.name or "")
        return found[1] if found else {}

    @property
    def paused_node(self) -> str | None:
        return self.pause.node if self.pause and self.pause.graph == self._open_graph.name else None

    def has_breakpoint(self, node: str) -> bool:
        return (self._open_graph.name, node) in self._breakpoints

    def toggle_breakpoints(self, nodes: list[str]) -> None:
        marks = {(self._open_graph.name or "", node) for node in nodes}
        self._breakpoints = (
            self._breakpoints - marks if marks <= self._breakpoints else self._breakpoints | marks
        )
        self._announce()

    def carry_breakpoints(self, old_graph: str, new_graph: str) -> None:
        self._breakpoints |= {
            (new_graph, n) for graph, n in self._breakpoints if graph == old_graph
        }
        self._announce()

    def follow(self, slot_id: str | None) -> None:
        if slot_id in self._open_graph.users and slot_id != self.slot:
            self.slot = slot_id
            self._announce()

    def passes(self, wire: Wire) -> int:
        trace = self._traces.get((self._open_graph.name, self.slot))
        return trace.passes[wire] if trace else 0

    def last_value(self, end: End) -> Any:
        """What an input was last given in the shown instance, or UNSEEN."""
        trace = self._traces.get((self._open_graph.name, self.slot))
        node_type = self._open_graph.wiring.types.get(end.node)
        if trace is None or node_type is None:
            return NO_VALUE
        seen = zip(node_type.inputs, trace.inputs.get(end.node, ()), strict=False)
        return dict(seen).get(end.port, NO_VALUE)

    def _follow_graph(self) -> None:
        open_graph = self._open_graph
        graphs = open_graph.document.scene.settings.graphs
        self._faults = {
            name: (graphs[name], faults)
            for name, (graph, faults) in self._faults.items()
            if name in graphs and same_logic(graph, graphs[name])
        }
        # An instance that destroyed itself stays on show, since its last run is the one to see.
        gone = self.slot not in open_graph.document.scene.slots
        if self.slot not in open_graph.users and not (
            gone and (open_graph.name, self.slot) in self._traces
        ):
            selected = open_graph.document.selection.primary
            self.slot = (
                selected if selected in open_graph.users else next(iter(open_graph.users), None)
            )
        self._announce()

    def _announce(self) -> None:
        debugging = Debugging(frozenset(self._breakpoints), self._open_graph.name, self.slot)
        if debugging != self.debugging:
            self.debugging = debugging
            self.debugging_changed.emit(debugging)
        self.changed.emit()

    def _reset(self, playing: bool) -> None:
        self._traces, self.pause = {}, None
        if playing:
            self._faults = {}
            self.debugging_changed.emit(self.debugging)
        self._follow_graph()

    def _forget_scene(self) -> None:
        self._breakpoints, self._faults = set(), {}
        self._announce()

    def _take_frame(self, frame: Frame) -> None:
        if self._open_graph.document.reviewing:
            self._flash_runs(frame)
            return
        pause, was_paused = frame.activity.paused_at, self.pause
        news = self._note_faults(frame.faults)
        if pause or frame.step != self._paused_step:
            self.pause, self._paused_step = pause, frame.step
        self._note_runs(frame)
        if pause:
            self._open_graph.show(pause.graph)
            self.slot = pause.slot
        if news or self.pause is not was_paused:
            self._announce()
        self._flash_runs(frame)

    def _flash_runs(self, frame: Frame) -> None:
        shown = (self._open_graph.name, self.slot)
        if runs := [run for run in frame.activity.runs if (run.graph, run.slot) == shown]:
            self.ran.emit({wire for run in runs for wire in run.wires})

    def _note_runs(self, frame: Frame) -> None:
        for run in frame.activity.runs:
            trace = self._traces.pop((run.graph, run.slot), None) or _InstanceTrace()
            self._traces[run.graph, run.slot] = trace
            trace.inputs.update((each.node, each.inputs) for each in run.nodes)
            trace.passes.update(run.wires)
        while len(self._traces) > _INSTANCES_KEPT:
            del self._traces[next(iter(self._traces))]

    def _note_faults(self, faults: tuple[Fault, ...]) -> bool:
        graphs, noted = self._open_graph.document.scene.settings.graphs, False
        for fault in faults:
            if fault.graph in graphs and fault.node:
                _, by_node = self._faults.setdefault(fault.graph, (graphs[fault.graph], {}))
                by_node[fault.node] = fault
                noted = True
        return noted
