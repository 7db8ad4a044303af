"""A handler that is listening."""

import math
from collections.abc import Callable
from itertools import count
from typing import Any

from tangency.events.ordered_handler import OrderedHandler

Report = Callable[[Exception, str | None], None]
"""Is told of a handler that raised, and the slot that it listened to."""

_numbers = count()


class Listener:
    """`cancel()` stops it."""

    def __init__(self, handler: Callable[[Any], object], order: int, slot: str | None) -> None:
        self.handler = handler
        self.slot = slot
        tie_break = handler.tie_break if isinstance(handler, OrderedHandler) else math.inf
        self.place: tuple[int, float, int] = (order, tie_break, next(_numbers))
        self.cancelled = False
        self.on_cancel: Callable[[], None] | None = None

    def cancel(self) -> None:
        if not self.cancelled:
            self.cancelled = True
            if self.on_cancel is not None:
                self.on_cancel()

    def call(self, event: Any, report: Report) -> None:
        if not self.cancelled:
            try:
                self.handler(event)
            except Exception as error:
                report(error, self.slot or getattr(event, "slot", None))


def place_of(listener: Listener) -> tuple[int, float, int]:
    return listener.place
