"""Calls handlers, and delivers the events that go by name."""

from collections import deque
from collections.abc import Callable
from typing import Any

from tangency.events.listeners import Listener, ListenerRegistry
from tangency.events.types import NamedEvent

MOST_EVENTS_A_STEP = 200_000


class EventBus:
    """`report` is told of a handler that raised, and the slot that it listened to."""

    def __init__(self, report: Callable[[Exception, str | None], None]) -> None:
        self.registry = ListenerRegistry()
        self.journal: list[NamedEvent] | None = None
        self._report = report
        self._queue: deque[tuple[NamedEvent, tuple[str | None, ...]]] = deque()

    def call(self, listener: Listener, event: Any) -> None:
        if not listener.cancelled:
            try:
                listener.handler(event)
            except Exception as error:
                self._report(error, listener.slot or getattr(event, "slot", None))

    def send(self, event: NamedEvent, *to: str | None) -> None:
        """Delivers now, to the listeners on these slots. None is the space."""
        if self.journal is not None and event.phase not in ("Stay", "PreSolve"):
            self.journal.append(event)
        for listener in self.registry.named(event, tuple(dict.fromkeys(to))):
            self.call(listener, event)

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
        self._report(RuntimeError(cause), event.slot)

    def clear(self) -> None:
        self._queue.clear()
