"""Gathers what happens in a watched world into frames."""

import numpy as np
from msgspec.structs import replace

from tangency.behaviour.activity import Activity
from tangency.behaviour.tracing import plain
from tangency.events.subscribers import Subscriber
from tangency.events.types import ContactEvent
from tangency.player.haptics import sensations_at
from tangency.scene.choices import Phase
from tangency.simulation.simulation import Simulation
from tangency.simulation.step_log import StepLog
from tangency.world.frame import ContactArrays, Frame


class FrameBuilder:
    def __init__(self, simulation: Simulation, log: StepLog) -> None:
        self._simulation, self._log = simulation, log
        self._events: list[ContactEvent] = []
        simulation.bus.journal = []
        everything = Subscriber(self._note, 0, None)
        everything.phases = [Phase.Start, Phase.End]
        simulation.events.active.subscribe(everything)

    def frame(self, activity: Activity) -> Frame:
        simulation, log, physics = self._simulation, self._log, self._simulation.physics
        moved, matrices = physics.slots.moved()
        named = simulation.bus.journal or []
        first, second, table = physics.contacts.all()
        measures = (each.copy() for each in (table[:, :3], table[:, 3:6], table[:, 6]))
        frame = Frame(
            step=simulation.step_count,
            time=simulation.time,
            edits=tuple(log.edits),
            moved=moved,
            matrices=matrices.astype(np.float32),
            touches=ContactArrays(first, second, table[:, 7] > 0, *measures),
            events=tuple(self._events),
            # A script can send any object with an event, even one that cannot leave its process.
            named_events=tuple(replace(each, value=plain(each.value)) for each in named),
            queries=tuple(log.queries),
            logs=tuple(log.logs),
            faults=tuple(log.faults),
            variables={name: plain(value) for name, value in simulation.variables.items()},
            activity=activity,
            user=simulation.player.view(),
            haptics={each: sensations_at(physics, each) for each in simulation.samplers},
            seconds_by_phase=dict(log.seconds),
            message=simulation.message,
            loaded_scene=simulation.start.name,
        )
        for gathered in (log, self._events, named):
            gathered.clear()
        return frame

    def _note(self, event: ContactEvent) -> None:
        self._events.append(event)
