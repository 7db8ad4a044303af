"""Which colliders are near each other, from bounds with room to move in."""

import numpy as np

from tangency.geometry.box_tree import BoxTree
from tangency.geometry.transforms import Floats, Ints, lengths
from tangency.physics.state.colliders import ColliderTable
from tangency.physics.state.columns import Columns, flags, numbers, rows_of

NEAR = 0.02
"""Colliders within twice this of each other are always found."""
_ROOM = 0.1
_LOOK_AHEAD_STEPS = 24
_LONGEST_LOOK_AHEAD = 2.5


class _Boxes(Columns):
    def __init__(self) -> None:
        self.low = numbers(3)
        self.high = numbers(3)
        # Where the centre may go, and how much more the collider may turn, within the box.
        self.least = numbers(3)
        self.most = numbers(3)
        self.swing_left = numbers()
        self.is_loose = flags()
        self.is_refitted = flags()


class _Group:
    def __init__(self, rows: Ints, boxes: _Boxes) -> None:
        self.rows = rows
        self.tree = BoxTree(boxes.low.take(rows, axis=0), boxes.high.take(rows, axis=0))


class BroadPhase:
    """Colliders that stay still are in one tree, built rarely. The loose ones are in another."""

    def __init__(self, colliders: ColliderTable) -> None:
        self._colliders = colliders
        self._boxes = _Boxes()
        self._settled = _Group(rows_of(()), self._boxes)
        self._loose: _Group | None = None
        self._any_refitted = False

    def cover(self, rows: Ints) -> None:
        """Makes sure that the boxes of moving colliders hold all of this step's motion."""
        self._catch_up()
        colliders, boxes = self._colliders, self._boxes
        ends = colliders.start_position.take(rows, axis=0) + colliders.shift.take(rows, axis=0)
        room = np.minimum(
            ends - boxes.least.take(rows, axis=0), boxes.most.take(rows, axis=0) - ends
        )
        swing_room = boxes.swing_left[rows] - colliders.angular_bound[rows]
        if len(rows) and min(room.min(), swing_room.min()) < 0:
            # Those about to need it go along, so that refits come in a few large batches.
            soon = (room < 4 * np.abs(colliders.shift[rows]) * (room < _ROOM / 2)).any(axis=1)
            self._refit(rows[soon | (room < 0).any(axis=1) | (swing_room < 0)])

    def spend_swing(self, rows: Ints) -> None:
        self._boxes.swing_left[rows] -= self._colliders.angular_bound[rows]

    def new_neighbours(self) -> tuple[Ints, Ints, Ints]:
        """The colliders refitted since the last call, and every overlap that one of them is in."""
        self._catch_up()
        colliders, boxes = self._colliders, self._boxes
        if not self._any_refitted:
            return rows_of(()), rows_of(()), rows_of(())
        refitted = np.flatnonzero(boxes.is_refitted)
        boxes.is_refitted[refitted] = self._any_refitted = False
        asking = refitted[colliders.present[refitted]]
        if len(asking) > 64 and not colliders.seeks[asking].all():
            seekers = np.flatnonzero(colliders.seeks)
            asking = seekers if len(seekers) < len(asking) else asking
        queries, others = self.overlapping(boxes.low[asking], boxes.high[asking])
        return refitted, asking[queries], others

    def overlapping(self, low: Floats, high: Floats) -> tuple[Ints, Ints]:
        """Every (query, collider) whose boxes overlap."""
        return self._merge([group.tree.overlapping(low, high) for group in self._groups()])

    def crossed(
        self, origins: Floats, directions: Floats, limits: Floats, radius: float = 0.0
    ) -> tuple[Ints, Ints]:
        """Every (ray, collider) where the ray crosses the collider's box."""
        trees = [group.tree for group in self._groups()]
        return self._merge([tree.crossed(origins, directions, limits, radius) for tree in trees])

    def _groups(self) -> tuple[_Group, _Group]:
        self._catch_up()
        if self._loose is None:
            boxes, present = self._boxes, self._colliders.present
            moving = self._colliders.moving
            if np.count_nonzero(boxes.is_loose & ~moving) > 256 + len(self._settled.rows) // 16:
                boxes.is_loose &= moving
                self._settled = _Group(np.flatnonzero(present & ~boxes.is_loose), boxes)
            self._loose = _Group(np.flatnonzero(present & boxes.is_loose), boxes)
        return self._settled, self._loose

    def _merge(self, found: list[tuple[Ints, Ints]]) -> tuple[Ints, Ints]:
        (queries, leaves), (loose_queries, loose_leaves) = found
        assert self._loose is not None
        rows = self._settled.rows[leaves]
        current = ~self._boxes.is_loose[rows]
        return (
            np.concatenate([queries[current], loose_queries]),
            np.concatenate([rows[current], self._loose.rows[loose_leaves]]),
        )

    def _catch_up(self) -> None:
        if missing := len(self._colliders.in_use) - len(self._boxes.low):
            self._boxes.append_zeros(missing)
        if misplaced := self._colliders.misplaced:
            self._refit(rows_of(misplaced))
            misplaced.clear()

    def _refit(self, rows: Ints) -> None:
        colliders, boxes = self._colliders, self._boxes
        start, shift, angular_bound = (
            colliders.start_position[rows],
            colliders.shift[rows],
            colliders.angular_bound[rows],
        )
        steps = _LONGEST_LOOK_AHEAD / np.maximum(lengths(shift), 1e-9)
        ahead = shift * np.clip(steps, 1, _LOOK_AHEAD_STEPS)[:, None]
        room = np.where(colliders.moving[rows], _ROOM, 0)[:, None]
        boxes.least[rows] = least = start + np.minimum(ahead, 0) - room
        boxes.most[rows] = most = start + np.maximum(ahead, 0) + room
        allowance = (angular_bound * _LOOK_AHEAD_STEPS)[:, None] + room
        half = colliders.half_bounds(rows, colliders.start_rotation[rows]) + allowance
        any_turn = (colliders.reach[rows] + colliders.convex_radius[rows])[:, None]
        boxes.swing_left[rows] = np.where((half >= any_turn).all(axis=1), np.inf, allowance[:, 0])
        half = np.minimum(half, any_turn) + colliders.detour[rows, None] + NEAR
        boxes.low[rows], boxes.high[rows] = least - half, most + half
        boxes.is_loose[rows] = boxes.is_refitted[rows] = self._any_refitted = True
        self._loose = None
