"""What runs because time passes. Whatever is only waiting costs nothing a step."""

import heapq
from collections.abc import Callable
from itertools import count
from typing import NamedTuple, Protocol

Call = Callable[[], object]
Rank = tuple[int, int]
"""A component's update order, then its scene order."""
_MAX_START_ROUNDS = 16
"""On Start may spawn slots that have their own. Past this many rounds, the rest run later."""


class Cancellable(Protocol):
    def cancel(self) -> object: ...


class Subscription(NamedTuple):
    cancel: Call


def combined(*parts: Cancellable) -> Subscription:
    """One subscription that cancels all of these."""
    return Subscription(lambda: [part.cancel() for part in parts])


class CallList:
    """Calls, made in order of rank. Any may be added or cancelled while they are being made."""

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
    """Owns the calls that time sets off: On Start, On Step and timers.

    `step` is the step under way. `now` counts the steps that the solver has been given.
    """

    def __init__(self) -> None:
        self.step = 0
        self.now = 0
        self.start_calls = CallList()
        self.step_calls = CallList()
        self._timers: list[tuple[int, Rank, int, Call]] = []
        self._numbers = count()

    def after(self, steps: int, rank: Rank, call: Call) -> None:
        heapq.heappush(self._timers, (self.now + max(steps, 1), rank, next(self._numbers), call))

    def begin_step(self) -> None:
        self.step += 1
        self.run_pending_starts()
        self.step_calls.call_all()
        self.run_pending_starts()
        self.now += 1

    def run_pending_starts(self) -> None:
        """Runs each On Start that is due, including those of slots that it spawns."""
        for _ in range(_MAX_START_ROUNDS):
            if not self.start_calls:
                return
            self.start_calls.call_all(once=True)

    def end_step(self) -> None:
        while self._timers and self._timers[0][0] <= self.now:
            heapq.heappop(self._timers)[-1]()
