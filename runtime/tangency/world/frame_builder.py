"""Gathers what happens in a watched world into frames."""

from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from tangency.behaviour.activity import Fault, LogLine
from tangency.behaviour.tracing import plain
from tangency.events.listeners import Subscriber
from tangency.events.types import ContactEvent
from tangency.physics.state.filter_classes import GROUND
from tangency.scene.choices import Phase
from tangency.scene.edits import Edit
from tangency.world.frame import ContactArrays, Frame, QueryTrace

if TYPE_CHECKING:
    from tangency.simulation.simulation import Simulation

MOST_QUERIES = 2000
"""In one frame. Any more are run, but not drawn."""


class Journal:
    def __init__(self, simulation: "Simulation") -> None:
        self.edits: list[Edit] = []
        self.queries: list[QueryTrace] = []
        self.logs: list[LogLine] = []
        self.faults: list[Fault] = []
        self.seconds: dict[str, float] = defaultdict(float)
        self._simulation = simulation
        self._events: list[ContactEvent] = []
        self._moved: tuple[str, ...] = ()
        simulation.bus.journal = []
        everything = Subscriber(self._note, 0, None)
        everything.phases = frozenset((Phase.Start, Phase.End))
        simulation.contacts.active.subscribe(everything)

    def frame(self) -> Frame:
        simulation, slots = self._simulation, self._simulation.engine.stage.slots
        rows = np.flatnonzero(slots.has_moved)
        if (moved := tuple(slots.id[rows].tolist())) != self._moved:
            self._moved = moved
        named = simulation.bus.journal or []
        frame = Frame(
            step=simulation.step_count,
            time=simulation.time,
            edits=tuple(self.edits),
            moved=self._moved,
            matrices=slots.matrices(rows).astype(np.float32),
            touches=self._touches(),
            events=tuple(self._events),
            # A script can send any object with an event, even one that cannot leave its process.
            named_events=tuple(replace(each, value=plain(each.value)) for each in named),
            queries=tuple(self.queries),
            logs=tuple(self.logs),
            faults=tuple(self.faults),
            variables={name: plain(value) for name, value in simulation.variables.items()},
            activity=simulation.behaviours.activity(),
            user=simulation.cast.view(),
            haptics=simulation.cast.haptics(),
            seconds_by_phase=dict(self.seconds),
        )
        for gathered in (
            self.edits,
            self._events,
            named,
            self.queries,
            self.logs,
            self.faults,
            self.seconds,
        ):
            gathered.clear()
        return frame

    def _note(self, event: ContactEvent) -> None:
        self._events.append(event)

    def _touches(self) -> ContactArrays:
        pairs, colliders = self._simulation.engine.pairs, self._simulation.engine.stage.colliders
        live = colliders.present[pairs.a] & colliders.present[pairs.b]
        rows = np.flatnonzero(pairs.touching & live & (pairs.a != GROUND))
        return ContactArrays(
            colliders.id[pairs.a[rows]].tolist(),
            colliders.id[pairs.b[rows]].tolist(),
            pairs.blocks[rows],
            pairs.point[rows].astype(np.float32),
            pairs.facing[rows].astype(np.float32),
            np.array(self._simulation.contacts.impulses(rows), np.float32),
        )
