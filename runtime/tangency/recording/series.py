"""Numbers over the steps of a recording, for plots."""

from collections import defaultdict
from collections.abc import Collection
from math import dist, isfinite, nan

import numpy as np

from tangency.recording.packing import PlotData, float32s, indices, read_plot_data
from tangency.recording.recording import Recording

_MAX_VARIABLES = 8


class Series:
    """Each list has a value for each step from `first_step` that `catch_up` has reached.

    `speed` is the slot's, over the step, in m/s. `impulse` is the sum over `colliders`.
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

    def catch_up(self, max_steps: int) -> bool:
        """Reads up to that many more steps, and says whether it has reached the end."""
        recording = self._recording
        if (dropped := recording.first_step - self.first_step) > 0:
            columns = (*self.variables.values(), *self.milliseconds.values())
            for column in (self.speed, self.impulse, *columns):
                del column[:dropped]
            self.first_step = recording.first_step
        numbers = recording.packer.numbers
        own = np.zeros(len(recording.packer.names), np.bool_)
        own[[numbers[each] for each in self._colliders if each in numbers]] = True
        done = len(self.speed)
        for data in recording.steps[done : done + max_steps]:
            plot_data = read_plot_data(data)
            self._read_timings_and_variables(plot_data)
            involved = own[indices(plot_data.first)] | own[indices(plot_data.second)]
            self.impulse.append(float(float32s(plot_data.impulses, -1)[involved].sum()))
            self.speed.append(self._speed(plot_data, numbers.get(self._slot or "", -1)))
        return len(self.speed) == len(recording.steps)

    def _speed(self, plot_data: PlotData, number: int) -> float:
        rows = np.flatnonzero(indices(plot_data.moved) == number)
        position = (
            float32s(plot_data.poses, -1, 3, 4)[rows[0], :, 3].tolist() if len(rows) else None
        )
        (then, before), self._last = self._last, (plot_data.time, position)
        if position is None or before is None or plot_data.time <= then:
            return 0.0 if position is None else nan
        return dist(position, before) / (plot_data.time - then)

    def _read_timings_and_variables(self, plot_data: PlotData) -> None:
        for phase in {*self.milliseconds, *plot_data.seconds}:
            self.milliseconds[phase].append(plot_data.seconds.get(phase, 0.0) * 1000)
        numbers = {
            name: float(value)
            for name, value in plot_data.variables.items()
            if isinstance(value, int | float) and isfinite(value)
        }
        for name in numbers:
            if name not in self.variables and len(self.variables) < _MAX_VARIABLES:
                self.variables[name] = [nan] * len(self.speed)
        for name, column in self.variables.items():
            column.append(numbers.get(name, nan))
