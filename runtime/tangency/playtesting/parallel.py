"""Runs work on every core. Each process is forked, so it has all that the search has built."""

import multiprocessing
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_work: list[tuple[Callable[[Any], Any], Sequence[Any]]] = []


def cores() -> int:
    """Only Linux forks safely once libraries have started threads."""
    may_fork = sys.platform == "linux" and not multiprocessing.current_process().daemon
    return len(os.sched_getaffinity(0)) if may_fork and not _work else 1


def parallel_map(
    function: Callable[[Item], Result], items: Sequence[Item], least_share: int
) -> list[Result]:
    """The results are in order, and must pickle. A process is worth `least_share` items."""
    count = min(cores(), len(items) // least_share)
    if count < 2:
        return [function(each) for each in items]
    _work.append((function, items))
    try:
        with ProcessPoolExecutor(count - 1, multiprocessing.get_context("fork")) as pool:
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                others = [pool.submit(_share, first, count) for first in range(1, count)]
            shares = [_share(0, count), *(each.result() for each in others)]
    finally:
        _work.pop()
    return [shares[index % count][index // count] for index in range(len(items))]


def _share(first: int, every: int) -> list[Any]:
    function, items = _work[-1]
    return [function(each) for each in items[first::every]]
