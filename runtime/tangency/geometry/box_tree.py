"""A tree of axis-aligned boxes that answers many queries at once."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tangency.geometry.transforms import Bools, Floats, Ints

_WIDTH = 8
_FLAT_TESTS = 4096
"""A search starts at the deepest level whose nodes can all be tested in about this many tests."""
_BATCH = 2048
_EIGHT_TRUES = np.ones(8, dtype=np.bool_).view(np.uint64)[0]


class BoxTree:
    def __init__(self, low: Floats, high: Floats) -> None:
        self._order = _curve_order((low + high) / 2)
        self._levels: list[Floats] = []
        boxes = np.concatenate([low, -high], axis=1)[self._order]
        while len(boxes) > 1 or (len(boxes) and not self._levels):
            padding = np.full((-len(boxes) % _WIDTH, 6), np.nan)
            nodes = np.concatenate([boxes, padding]).reshape(-1, _WIDTH, 6)
            self._levels.insert(0, nodes)
            boxes = np.fmin.reduce(nodes, axis=1)
        self._lanes = [_in_lanes(nodes) for nodes in self._levels]
        self._slabs: list[Floats] = []

    def overlapping(self, low: Floats, high: Floats) -> tuple[Ints, Ints]:
        """Every (query, box) that overlaps, as two arrays of indices."""
        queries = _in_lanes(np.concatenate([high, -low], axis=1))[:, None, :]

        def test(level: int, asking: Ints, nodes: Ints) -> Bools:
            within = self._lanes[level].take(nodes, axis=0) <= queries.take(asking, axis=0)
            return np.asarray(within.view(np.uint64)[..., 0] == _EIGHT_TRUES)

        return self._search(len(low), test)

    def crossed(
        self, origins: Floats, directions: Floats, limits: Floats, radius: float = 0.0
    ) -> tuple[Ints, Ints]:
        """Every (ray, box) where the ray, `radius` thick, meets the box within its limit."""
        if not self._slabs:
            signs = np.repeat([1.0, -1.0], 3)
            self._slabs = [(nodes * signs).transpose(2, 0, 1).copy() for nodes in self._levels]
        inverse = (1 / np.where(np.abs(directions) < 1e-30, 1e-30, directions)).T.copy()
        starts = origins.T.copy()
        grow = np.repeat([-1.0, 1.0], 3)[:, None, None] * (radius + 1e-9)

        def test(level: int, asking: Ints, nodes: Ints) -> Bools:
            times = self._slabs[level].take(nodes, axis=1)
            times += grow
            sides = times.reshape(2, 3, -1, _WIDTH)
            sides -= starts.take(asking, axis=1)[..., None]
            sides *= inverse.take(asking, axis=1)[..., None]
            enter = np.minimum(*sides).max(axis=0, initial=0)
            leave = np.minimum(np.maximum(*sides).min(axis=0), limits[asking, None])
            return np.asarray(enter <= leave)

        return self._search(len(origins), test)

    def _search(self, count: int, test: Callable[[int, Ints, Ints], Bools]) -> tuple[Ints, Ints]:
        if not count or not self._levels:
            return np.empty(0, np.int64), np.empty(0, np.int64)
        flat = (i for i, nodes in enumerate(self._levels) if count * nodes.size <= 6 * _FLAT_TESTS)
        top = max(flat, default=0)
        found = []
        for start in range(0, count, _BATCH):
            width = len(self._levels[top])
            asking, nodes = np.divmod(
                np.arange(start * width, min(start + _BATCH, count) * width), width
            )
            for level in range(top, len(self._levels)):
                passed = np.flatnonzero(test(level, asking, nodes))
                parents = passed >> 3
                asking, nodes = asking[parents], nodes[parents] * _WIDTH + (passed & 7)
            found.append((asking, self._order[nodes]))
        queries, boxes = zip(*found, strict=True)
        return np.concatenate(queries), np.concatenate(boxes)


def _in_lanes(boxes: Floats) -> NDArray[np.float32]:
    """Six bounds padded to eight, so that eight comparisons can be read as one integer."""
    lanes = np.zeros((*boxes.shape[:-1], 8), np.float32)
    lanes[..., :6] = boxes
    return lanes


def _curve_order(centres: Floats) -> Ints:
    """An order along a Morton curve, in which neighbours in space stay near each other."""
    if len(centres) <= _WIDTH:
        return np.arange(len(centres))
    offsets = centres - centres.min(axis=0)
    cells = (offsets * ((2**21 - 1) / max(offsets.max(), 1e-30))).astype(np.uint64)
    for shift, mask in (
        (32, 0x1F00000000FFFF),
        (16, 0x1F0000FF0000FF),
        (8, 0x100F00F00F00F00F),
        (4, 0x10C30C30C30C30C3),
        (2, 0x1249249249249249),
    ):
        cells = (cells | cells << np.uint64(shift)) & np.uint64(mask)
    return np.argsort(cells @ np.array([1, 2, 4], np.uint64), kind="stable")
