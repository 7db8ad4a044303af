"""A handler with a fixed turn among those of equal order, however often it listens anew."""

from collections.abc import Callable
from functools import partial
from typing import Any


class OrderedHandler(partial[object]):
    tie_break: float


def with_tie_break(handler: Callable[[Any], object], tie_break: int) -> OrderedHandler:
    placed = OrderedHandler(handler)
    placed.tie_break = tie_break
    return placed
