"""What runs because time passes. Whatever is only waiting costs nothing a step."""

import heapq
from collections.abc import Callable
from itertools import count
from typing import NamedTuple, Protocol

Call = Callable[[], object]
Rank = tuple[int, int]
"""A component's update order, then its place in the scene."""
_MOST_GENERATIONS = 16


class Cancellable(Protocol):
    def cancel(self) -> object: ...


class Subscription(NamedTuple):
    cancel: Call


def together(*parts: Cancellable) -> Subscription:
    return Subscription(lambda: [part.cancel() for part in parts])


class CallList:
    """Calls, made in order of rank. They may join and leave while it is being called."""

    def __init__(self) -> None:
        self._calls: dict[tuple[Rank, int], Call] = {}
        self._order: list[tuple[Rank, int]] | None = []
        self._numbers = count()

    def add(self, rank: Rank, call: Call) -> Subscription:
        key = (rank, next(self._numbers))
        self._calls[key] = call
        self._order = None
        return Subscription(lambda: self._remove(key))

    def call_all(self, *, once: bool = False) -> None:
        if self._order is None:
            self._order = sorted(self._calls)
        for key in self._order:
            if call := self._remove(key) if once else self._calls.get(key):
                call()

    def __bool__(self) -> bool:
        return bool(self._calls)

    def _remove(self, key: tuple[Rank, int]) -> Call | None:
        self._order = None
        return self._calls.pop(key, None)


class Clock:
    """`step` is the step under way. `now` counts the steps that the solver has been given."""

    def __init__(self) -> None:
        self.step = 0
        self.now = 0
        self.starting = CallList()
        self.stepping = CallList()
        self._alarms: list[tuple[int, Rank, int, Call]] = []
        self._numbers = count()

    def after(self, steps: int, rank: Rank, call: Call) -> None:
        heapq.heappush(self._alarms, (self.now + max(steps, 1), rank, next(self._numbers), call))

    def begin_step(self) -> None:
        self.step += 1
        self.start_newcomers()
        self.stepping.call_all()
        self.start_newcomers()
        self.now += 1

    def start_newcomers(self) -> None:
        """On Start comes before all else, also for what another On Start has just spawned."""
        for _ in range(_MOST_GENERATIONS):
            if not self.starting:
                return
            self.starting.call_all(once=True)

    def end_step(self) -> None:
        while self._alarms and self._alarms[0][0] <= self.now:
            heapq.heappop(self._alarms)[-1]()
