"""Tables kept as parallel arrays, so that a step can work on all rows at once."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tangency.geometry.transforms import Bools, Floats, Ints

Objects = NDArray[Any]
NONE = -1
"""In a column of row numbers: no row."""


def numbers(*shape: int) -> Floats:
    return np.zeros((0, *shape))


def integers() -> Ints:
    return np.zeros(0, np.int64)


def flags(*shape: int) -> Bools:
    return np.zeros((0, *shape), np.bool_)


def objects() -> Objects:
    return np.zeros(0, object)


def rows_of(rows: Iterable[int]) -> Ints:
    return np.fromiter(rows, np.int64)


def boxed(items: Iterable[Any]) -> Objects:
    """An object column's worth of values. Tuples stay whole, which `np.array` would not allow."""
    return np.fromiter(items, object)


def joined(groups: Objects) -> Ints:
    """The rows of several lists, one list after another."""
    return rows_of(chain.from_iterable(groups.tolist()))


def put(column: Floats, rows: Ints, values: Floats) -> None:
    """`column[rows] = values` for rows of several numbers, at a third of the cost."""
    whole_row = f"V{column.strides[0]}"
    column.view(whole_row).put(rows, np.ascontiguousarray(values).view(whole_row))


def grouped(labels: Ints, index: Ints) -> list[Ints]:
    """Splits `index`, which points into `labels`, into groups of one label."""
    if not len(index):
        return []
    own = labels[index]
    if (own == own[0]).all():
        return [index]
    order = np.argsort(own, kind="stable")
    groups = np.split(index[order], np.flatnonzero(np.diff(own[order])) + 1)
    return sorted(groups, key=lambda group: int(group[0]))


class Columns:
    """Every array attribute is a column."""

    def columns(self) -> dict[str, NDArray[Any]]:
        return {name: each for name, each in vars(self).items() if isinstance(each, np.ndarray)}

    def append_zeros(self, count: int) -> None:
        for name, column in self.columns().items():
            zeros = np.zeros((count, *column.shape[1:]), column.dtype)
            setattr(self, name, np.concatenate([column, zeros]))


class Table(Columns):
    """Columns whose rows keep their numbers, and are reused once they are released."""

    def __init__(self) -> None:
        self.in_use = flags()
        self._spare: list[int] = []

    def allocate(self, count: int) -> Ints:
        if count > len(self._spare):
            size = len(self.in_use)
            growth = max(count - len(self._spare), size // 2)
            self.append_zeros(growth)
            self._spare[:0] = range(size + growth - 1, size - 1, -1)
        rows = rows_of(self._spare.pop() for _ in range(count))
        self.in_use[rows] = True
        return rows

    def release(self, rows: Ints) -> None:
        for column in self.columns().values():
            column[rows] = 0
        self._spare += rows.tolist()
