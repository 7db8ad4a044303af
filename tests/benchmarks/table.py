"""Timing side by side, and the rows of the table."""

import sys
from statistics import median
from time import process_time
from typing import NamedTuple

HEADING = f"{'Work':<58}{'Figure':>8}{'Target':>8}"


class Row(NamedTuple):
    """A figure that must be at most `target`. With no target, it is only for reference.

    It is a ratio, unless `work` names a unit or a thing to count.
    """

    work: str
    ratio: float
    target: float | None
    detail: str

    @property
    def missed(self):
        return self.target is not None and self.ratio > self.target

    def __str__(self):
        target = "" if self.target is None else _figure(self.target)
        verdict = "MISSED " * self.missed
        return f"{self.work:<58}{_figure(self.ratio):>8}{target:>8}  {verdict}{self.detail}"


def _figure(number):
    if isinstance(number, int):
        return str(number)
    return f"{number:.4f}" if 0 < number < 0.1 else f"{number:.2f}"


def print_rows(benchmark):
    """Runs a benchmark, and exits with status 1 if it missed a target."""
    missed = False
    for row in benchmark():
        print(row, flush=True)
        missed |= row.missed
    sys.exit(int(missed))


def seconds(work):
    """Processor time, which other programs on the machine disturb less than they do the clock."""
    start = process_time()
    work()
    return process_time() - start


def timer(step):
    """A function that runs `step` as often as it is told, and gives the seconds."""
    return lambda count: seconds(lambda: [step() for _ in range(count)])


def alternate(*timers, count=300, turn=10):
    """Has each timer run `count` steps, a few at a go, and gives the mean seconds of each."""
    turns = [[run(turn) for run in timers] for _ in range(count // turn)]
    return [sum(each) / count for each in zip(*turns, strict=True)]


def take_turns(*steps, count=300, turn=10):
    return alternate(*map(timer, steps), count=count, turn=turn)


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


def tenfold(work, large, small):
    return against(work, large, small, 12.0, "a tenth of the size")
