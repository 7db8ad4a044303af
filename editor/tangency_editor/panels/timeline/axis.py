"""Maps between recorded steps and the timeline's pixels."""

from dataclasses import dataclass

_FEWEST_STEPS = 20
"""The range at the greatest zoom."""
_TICK_PIXELS = 70
"""The least distance between ticks, which leaves room for a label."""


@dataclass(frozen=True)
class StepAxis:
    first: float
    last: float
    left: float
    width: float

    def x(self, step: float) -> float:
        return self.left + (step - self.first) / (self.last - self.first) * self.width

    def step(self, x: float) -> float:
        return self.first + (x - self.left) / self.width * (self.last - self.first)

    def ticks(self) -> range:
        """Round numbers of steps, far enough apart for their labels."""
        least = (self.last - self.first) / self.width * _TICK_PIXELS
        sizes = (digit * 10**power for power in range(12) for digit in (1, 2, 5))
        apart = next(size for size in sizes if size >= least)
        return range(-(-int(self.first) // apart) * apart, int(self.last) + 1, apart)

    def zoomed(self, x: float, factor: float) -> tuple[float, float]:
        """The range after zooming in by `factor`, with the step at `x` staying where it is."""
        length = max((self.last - self.first) / factor, _FEWEST_STEPS)
        first = self.step(x) - (x - self.left) / self.width * length
        return first, first + length


def within(wanted: tuple[float, float], first: int, last: int) -> tuple[float, float]:
    """The range, moved or cut down to lie in the recording."""
    last = max(last, first + _FEWEST_STEPS)
    length = min(wanted[1] - wanted[0], last - first)
    start = min(max(wanted[0], first), last - length)
    return start, start + length
