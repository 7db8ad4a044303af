"""Delivers the events that go by name."""

from collections import deque
from collections.abc import Callable
from typing import Final, final

from tangency.events.listener import Report
from tangency.events.registry import ListenerRegistry
from tangency.events.types import NamedEvent

MOST_EVENTS_A_STEP: Final = 200_000


@final
class EventBus:
    def __init__(self, report: Report) -> None:
        self.registry = ListenerRegistry()
        self.journal: list[NamedEvent] | None = None
        self.report = report
        self._queue: deque[tuple[NamedEvent, tuple[str | None, ...]]] = deque()

    def send(self, event: NamedEvent, *to: str | None) -> None:
        """Delivers now, to the listeners on these slots. None is the space."""
        if self.journal is not None and event.phase not in ("Stay", "PreSolve"):
            self.journal.append(event)
        for listener in self.registry.named(event.name, tuple(dict.fromkeys(to))):
            listener.call(event, self.report)

    def enqueue(self, event: NamedEvent, *to: str | None) -> None:
        self._queue.append((event, to))

    def drain(self, before_each: Callable[[], None]) -> None:
        for _ in range(MOST_EVENTS_A_STEP):
            if not self._queue:
                return
            event, to = self._queue.popleft()
            before_each()
            self.send(event, *to)
        cause = f'over {MOST_EVENTS_A_STEP:,} events in a step: stopped at "{event.name}"'
        self._queue.clear()
        self.report(RuntimeError(cause), event.slot)

    def clear(self) -> None:
        self._queue.clear()
