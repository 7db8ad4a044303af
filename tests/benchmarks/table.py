"""Timing side by side, and the rows of the table."""

from statistics import median
from time import process_time
from typing import NamedTuple


class Row(NamedTuple):
    """A ratio that must be at most `target`. With no target, it is only for reference."""

    work: str
    ratio: float
    target: float | None
    detail: str

    @property
    def missed(self):
        return self.target is not None and self.ratio > self.target

    def __str__(self):
        target = "" if self.target is None else f"{self.target:.2f}"
        return (
            f"{self.work:<58}{self.ratio:7.2f}{target:>8}  {'MISSED ' * self.missed}{self.detail}"
        )


def seconds(work):
    """Processor time, which other programs on the machine disturb less than they do the clock."""
    start = process_time()
    work()
    return process_time() - start


def take_turns(*steps, count=300, turn=10):
    """Runs each of `steps` `count` times, a few at a go, and gives the mean seconds of each."""
    totals = [0.0] * len(steps)
    for _ in range(count // turn):
        for index, step in enumerate(steps):
            totals[index] += seconds(lambda step=step: [step() for _ in range(turn)])
    return [total / count for total in totals]


def typical(*works, rounds=5):
    """The median seconds of each piece of work, taking turns."""
    return [
        median(each)
        for each in zip(*([seconds(work) for work in works] for _ in range(rounds)), strict=True)
    ]


def against(work, ours, theirs, target, name):
    return Row(
        work, ours / theirs, target, f"{ours * 1e3:.2f} ms against {theirs * 1e3:.2f} ms for {name}"
    )
