"""What all the instances in one world share."""

from tangency.behaviour.clock import Clock
from tangency.behaviour.tracing import Tracer
from tangency.behaviour.variable_watcher import Store, VariableWatcher
from tangency.events.types import NamedEvent
from tangency.simulation.api import WorldApi
from tangency.simulation.messages import Fault

_FAULTS_REMEMBERED = 200_000
"""Bounds the memory that hiding repeats takes. Past it, each fault is reported once more."""


class BehaviourContext:
    """Owns the clock, the variable watcher, the screen text and the faults already reported."""

    def __init__(self, world: WorldApi, tracer: Tracer | None) -> None:
        self.world = world
        self.tracer = tracer
        self.clock = Clock()
        self.watcher = VariableWatcher(world.variables)
        self.slot_variables: dict[str, list[Store]] = {}
        """By slot: the own variables of each graph instance on it."""
        self.screen: dict[float, tuple[str, float]] = {}
        """By line: its text, and the value of `clock.now` at which it expires."""
        self.tweens: dict[tuple[str, str], object] = {}
        """By slot and property: a token of the tween that controls it."""
        self.message: object = None
        """A token of the Show Message that ran last."""
        self.pre_solve: NamedEvent | None = None
        self.spawned_this_step = 0
        self.waiting = 0
        """How many impulses wait in a Delay or a Tween."""
        self._reported: set[tuple[str | None, ...]] = set()

    def steps_in(self, seconds: float) -> int:
        return round(seconds / self.world.dt)

    def report(
        self, message: str, slot: str | None, graph: str | None = None, node: str | None = None
    ) -> None:
        """Reports a fault, but not again each time that it recurs."""
        fault = (message, slot, graph, node)
        if fault not in self._reported:
            if len(self._reported) >= _FAULTS_REMEMBERED:
                self._reported.clear()
            self._reported.add(fault)
            self.world.report(Fault(self.world.step_count, message, slot, graph, node))

    def forget_faults(self, graph: str) -> None:
        self._reported = {fault for fault in self._reported if fault[2] != graph}
