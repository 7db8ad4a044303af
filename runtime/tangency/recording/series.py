"""Numbers over the steps of a recording, for plots."""

from collections import defaultdict
from collections.abc import Collection
from math import dist, isfinite, nan

import numpy as np

from tangency.recording.packing import Measures, indices, read_measures, singles
from tangency.recording.recording import Recording

_MOST_VARIABLES = 8


class Series:
    """Each list has a value for each step from `first_step` that `catch_up` has reached.

    `speed` is how far the slot went in the step, in m/s. `impulse` is the sum over `colliders`.
    """

    def __init__(self, recording: Recording, slot: str | None, colliders: Collection[str]) -> None:
        self.first_step = recording.first_step
        self.speed: list[float] = []
        self.impulse: list[float] = []
        self.variables: dict[str, list[float]] = {}
        self.milliseconds: dict[str, list[float]] = defaultdict(lambda: [0.0] * len(self.speed))
        self._recording = recording
        self._slot, self._colliders = slot, colliders
        self._last: tuple[float, list[float] | None] = (0.0, None)

    def catch_up(self, most_steps: int) -> bool:
        """Reads on, and says whether it has reached the end."""
        recording = self._recording
        if (gone := recording.first_step - self.first_step) > 0:
            columns = (*self.variables.values(), *self.milliseconds.values())
            for column in (self.speed, self.impulse, *columns):
                del column[:gone]
            self.first_step = recording.first_step
        numbers = recording.packer.numbers
        own = np.zeros(len(recording.packer.names), np.bool_)
        own[[numbers[each] for each in self._colliders if each in numbers]] = True
        done = len(self.speed)
        for data in recording.steps[done : done + most_steps]:
            measures = read_measures(data)
            self._read_named(measures)
            pressed = own[indices(measures.first)] | own[indices(measures.second)]
            self.impulse.append(float(singles(measures.impulses, -1)[pressed].sum()))
            self.speed.append(self._speed(measures, numbers.get(self._slot or "", -1)))
        return len(self.speed) == len(recording.steps)

    def _speed(self, measures: Measures, number: int) -> float:
        rows = np.flatnonzero(indices(measures.moved) == number)
        place = singles(measures.poses, -1, 3, 4)[rows[0], :, 3].tolist() if len(rows) else None
        (then, before), self._last = self._last, (measures.time, place)
        if place is None or before is None or measures.time <= then:
            return 0.0 if place is None else nan
        return dist(place, before) / (measures.time - then)

    def _read_named(self, measures: Measures) -> None:
        for phase in {*self.milliseconds, *measures.seconds}:
            self.milliseconds[phase].append(measures.seconds.get(phase, 0.0) * 1000)
        numbers = {
            name: float(value)
            for name, value in measures.variables.items()
            if isinstance(value, int | float) and isfinite(value)
        }
        for name in numbers:
            if name not in self.variables and len(self.variables) < _MOST_VARIABLES:
                self.variables[name] = [nan] * len(self.speed)
        for name, column in self.variables.items():
            column.append(numbers.get(name, nan))
