"""A balanced tree of axis-aligned boxes, each of which has a whole number as its item."""

from typing import Any, Final, final

import numpy as np
from librt.vecs import append, vec
from mypy_extensions import i64

from tangency.kernel.vectors import Bounds, Vec, add, overlap, sub, union

_NONE: Final = -1
_PARENT: Final = 0
_LEFT: Final = 1
_RIGHT: Final = 2
"""A leaf has no left child, and keeps its item here."""
_HEIGHT: Final = 3


@final
class BoxTree:
    """Nodes are rows of two flat arrays, so a large tree is no work for the garbage collector."""

    def __init__(self) -> None:
        self._bounds = vec[float]()
        self._links = vec[i64]()
        self._root: i64 = _NONE
        self._spare: i64 = _NONE

    def is_empty(self) -> bool:
        return self._root == _NONE

    def build(self, boxes: Any, items: Any) -> None:
        """Fills a new tree from (n, 6) bounds and n items. Item k gets the leaf k."""
        count = len(items)
        if count == 0:
            return
        bounds, links = np.zeros((2 * count - 1, 6)), np.full((2 * count - 1, 4), _NONE, np.int64)
        bounds[:count], links[:count, _RIGHT], links[:count, _HEIGHT] = boxes, items, 0
        self._bounds, self._links = vec[float](bounds.ravel()), vec[i64](links.ravel())
        codes = _morton_codes(bounds[:count, :3] + bounds[:count, 3:])
        order = np.argsort(codes, kind="stable")
        self._spare = count
        self._root = self._split(vec[i64](order), vec[i64](codes[order]), 0, count)
        self._spare = _NONE

    def insert(self, box: Bounds, item: i64) -> i64:
        """Returns the leaf, by which it can be removed."""
        leaf = self._allocate()
        self._set_box(leaf, box)
        self._set_links(leaf, _NONE, item, 0)
        if self._root == _NONE:
            self._root, self._links[4 * leaf] = leaf, _NONE
            return leaf
        sibling, joint = self._best_sibling(box), self._allocate()
        self._replace_child(self._links[4 * sibling], sibling, joint)
        self._join(joint, sibling, leaf)
        self._refit_from(self._links[4 * joint])
        return leaf

    def remove(self, leaf: i64) -> None:
        links = self._links
        parent = links[4 * leaf]
        self._release(leaf)
        if parent == _NONE:
            self._root = _NONE
            return
        above = links[4 * parent]
        sibling = links[4 * parent + _LEFT] + links[4 * parent + _RIGHT] - leaf
        self._replace_child(above, parent, sibling)
        self._release(parent)
        self._refit_from(above)

    def overlapping(self, box: Bounds) -> vec[i64]:
        """The items whose boxes overlap `box`."""
        found = vec[i64](capacity=32)
        node = self._root
        while node != _NONE:
            if overlap(self._box(node), box):
                left = self._links[4 * node + _LEFT]
                if left != _NONE:
                    node = left
                    continue
                found = append(found, self._links[4 * node + _RIGHT])
            node = self._after(node)
        return found

    def overlapping_each(self, lows: Any, highs: Any) -> tuple[Any, Any]:
        """For (n, 3) corners, two arrays: the box and the item of every overlap."""
        b = vec[float](np.hstack([lows, highs]).ravel())
        found = vec[i64]()
        for at in range(0, len(b), 6):
            box = (b[at], b[at + 1], b[at + 2]), (b[at + 3], b[at + 4], b[at + 5])
            for item in self.overlapping(box):
                found = append(append(found, at // 6), item)
        table = np.array(found, np.int64).reshape(-1, 2)
        return table[:, 0], table[:, 1]

    def crossed(self, origin: Vec, motion: Vec, half: Vec) -> vec[i64]:
        """The items whose boxes are met by a box of half extents `half` that moves by `motion`."""
        found = vec[i64](capacity=32)
        rates = _inverse(motion[0]), _inverse(motion[1]), _inverse(motion[2])
        near, far = add(origin, half), sub(origin, half)
        node = self._root
        while node != _NONE:
            box = self._box(node)
            if _is_crossed(sub(box[0], near), sub(box[1], far), rates):
                left = self._links[4 * node + _LEFT]
                if left != _NONE:
                    node = left
                    continue
                found = append(found, self._links[4 * node + _RIGHT])
            node = self._after(node)
        return found

    def _after(self, node: i64) -> i64:
        """The next node of a walk that skips all below this one."""
        links = self._links
        while True:
            parent = links[4 * node]
            if parent == _NONE:
                return _NONE
            if links[4 * parent + _LEFT] == node:
                return links[4 * parent + _RIGHT]
            node = parent

    def _split(self, order: vec[i64], codes: vec[i64], start: i64, end: i64) -> i64:
        """Parts a run of leaves at the highest bit in which their Morton codes differ."""
        if end - start == 1:
            return order[start]
        differing = codes[start] ^ codes[end - 1]
        low, high = start, end - 1
        while differing != 0 and high - low > 1:
            middle = (low + high) // 2
            bits = codes[middle] ^ codes[start]
            if bits ^ differing < bits and bits ^ differing < differing:
                high = middle
            else:
                low = middle
        if differing == 0:
            high = (start + end) // 2
        node = self._spare
        self._spare += 1
        self._join(
            node, self._split(order, codes, start, high), self._split(order, codes, high, end)
        )
        return node

    def _best_sibling(self, box: Bounds) -> i64:
        """Goes down toward the least growth in surface area."""
        node = self._root
        while self._links[4 * node + _LEFT] != _NONE:
            left, right = self._links[4 * node + _LEFT], self._links[4 * node + _RIGHT]
            to_left, to_right = self._cost_below(left, box), self._cost_below(right, box)
            if _area(self._box(node)) < min(to_left, to_right):
                break
            node = left if to_left <= to_right else right
        return node

    def _cost_below(self, node: i64, box: Bounds) -> float:
        own = self._box(node)
        grown = _area(union(own, box))
        return grown if self._links[4 * node + _LEFT] == _NONE else grown - _area(own) + _area(box)

    def _refit_from(self, node: i64) -> None:
        links = self._links
        while node != _NONE:
            left, right = links[4 * node + _LEFT], links[4 * node + _RIGHT]
            lean = links[4 * left + _HEIGHT] - links[4 * right + _HEIGHT]
            if lean > 1:
                self._rotate(node, left, right)
            elif lean < -1:
                self._rotate(node, right, left)
            else:
                self._join(node, left, right)
            node = links[4 * node]

    def _rotate(self, node: i64, tall: i64, short: i64) -> None:
        """Swaps the short child with the taller child of the tall one."""
        links = self._links
        rising, staying = links[4 * tall + _LEFT], links[4 * tall + _RIGHT]
        if links[4 * rising + _HEIGHT] < links[4 * staying + _HEIGHT]:
            rising, staying = staying, rising
        self._join(tall, staying, short)
        self._join(node, rising, tall)

    def _join(self, node: i64, left: i64, right: i64) -> None:
        links = self._links
        height = max(links[4 * left + _HEIGHT], links[4 * right + _HEIGHT]) + 1
        self._set_links(node, left, right, height)
        self._set_box(node, union(self._box(left), self._box(right)))
        links[4 * left], links[4 * right] = node, node

    def _replace_child(self, parent: i64, old: i64, new: i64) -> None:
        links = self._links
        links[4 * new] = parent
        if parent == _NONE:
            self._root = new
        elif links[4 * parent + _LEFT] == old:
            links[4 * parent + _LEFT] = new
        else:
            links[4 * parent + _RIGHT] = new

    def _allocate(self) -> i64:
        node = self._spare
        if node != _NONE:
            self._spare = self._links[4 * node + _PARENT]
            return node
        for _ in range(6):
            self._bounds = append(self._bounds, 0.0)
        for _ in range(4):
            self._links = append(self._links, _NONE)
        return len(self._links) // 4 - 1

    def _release(self, node: i64) -> None:
        self._links[4 * node + _PARENT], self._spare = self._spare, node

    def _box(self, node: i64) -> Bounds:
        b, at = self._bounds, 6 * node
        return (b[at], b[at + 1], b[at + 2]), (b[at + 3], b[at + 4], b[at + 5])

    def _set_box(self, node: i64, box: Bounds) -> None:
        b, at = self._bounds, 6 * node
        b[at], b[at + 1], b[at + 2] = box[0]
        b[at + 3], b[at + 4], b[at + 5] = box[1]

    def _set_links(self, node: i64, left: i64, right: i64, height: i64) -> None:
        links, at = self._links, 4 * node
        links[at + _LEFT], links[at + _RIGHT], links[at + _HEIGHT] = left, right, height


def tree_of(lows: Any, highs: Any) -> BoxTree:
    """From (n, 3) corners. Each box's item is its index."""
    tree = BoxTree()
    tree.build(np.hstack([lows, highs]), np.arange(len(lows)))
    return tree


def _area(box: Bounds) -> float:
    x, y, z = sub(box[1], box[0])
    return x * y + y * z + z * x


def _inverse(value: float) -> float:
    return 1.0 / value if abs(value) > 1e-30 else 1e30


def _is_crossed(low: Vec, high: Vec, rates: Vec) -> bool:
    """The slab test, for a segment from the origin. The box is grown a little against rounding."""
    x0, x1 = (low[0] - 1e-9) * rates[0], (high[0] + 1e-9) * rates[0]
    y0, y1 = (low[1] - 1e-9) * rates[1], (high[1] + 1e-9) * rates[1]
    z0, z1 = (low[2] - 1e-9) * rates[2], (high[2] + 1e-9) * rates[2]
    enter = max(max(min(x0, x1), min(y0, y1)), max(min(z0, z1), 0.0))
    return enter <= min(min(max(x0, x1), max(y0, y1)), min(max(z0, z1), 1.0))


def _morton_codes(points: Any) -> Any:
    """Numbers in whose order neighbours in space stay near each other."""
    offsets = points - points.min(axis=0)
    cells = (offsets * ((2**20 - 1) / max(float(offsets.max()), 1e-30))).astype(np.int64)
    for shift, mask in (
        (32, 0x1F00000000FFFF),
        (16, 0x1F0000FF0000FF),
        (8, 0x100F00F00F00F00F),
        (4, 0x10C30C30C30C30C3),
        (2, 0x1249249249249249),
    ):
        cells = (cells | cells << shift) & mask
    return cells @ np.array([1, 2, 4])
