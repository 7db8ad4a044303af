"""The pairs of colliders that are near enough to matter, with bounds on their gaps.

A pair's gap cannot have shrunk by more than its sides have moved along its last normal, nor grown
by more than they have moved at all. So most pairs cost some array arithmetic a step, and only
those whose bounds allow a change are measured.
"""

import numpy as np

from tangency.geometry.box_faces import room_on_faces
from tangency.geometry.solid import ShapeKind
from tangency.geometry.transforms import Bools, Floats, Ints, dots, lengths
from tangency.physics.collision.broad_phase import NEAR, BroadPhase
from tangency.physics.collision.narrow_phase import Gaps, NarrowPhase, bound_gaps
from tangency.physics.contacts import END_GAP, START_GAP
from tangency.physics.state.colliders import ColliderTable
from tangency.physics.state.columns import (
    Columns,
    boxed,
    flags,
    integers,
    numbers,
    objects,
    put,
    rows_of,
)
from tangency.rules.filter_classes import FilterClasses
from tangency.scene.choices import Response

SEEN_GAP = 5e-5
"""The solver is sure to see a contact with a gap of no more than this."""
MASKED_CLASSES = 29
"""Classes past this many share one bit of Bullet's masks, and need a rule for each pair."""


class RelativeMotion:
    """How some pairs' sides move against each other in this step."""

    def __init__(self, pairs: "PairCache", colliders: ColliderTable, rows: Ints) -> None:
        self.rows = rows
        self.a, self.b = a, b = pairs.a[rows], pairs.b[rows]
        self.shift = colliders.shift.take(a, axis=0) - colliders.shift.take(b, axis=0)
        self.angular_bound = colliders.angular_bound[a] + colliders.angular_bound[b]
        self.distance = lengths(self.shift)
        self.travel = self.distance + self.angular_bound
        # A mesh has no one normal, so all motion counts as approach.
        along = -dots(self.shift, pairs.normal.take(rows, axis=0))
        self.approach: Floats = np.where(pairs.has_mesh[rows], self.distance, along)
        self.start_gap = pairs.lower[rows]
        self.end_gap: Floats = self.start_gap - self.approach - self.angular_bound


class PairCache(Columns):
    """Sorted by `key`, with `a` < `b`. The normal points from `b` toward `a`."""

    def __init__(
        self,
        colliders: ColliderTable,
        classes: FilterClasses,
        broad: BroadPhase,
        narrow: NarrowPhase,
    ) -> None:
        self.key = integers()
        self.a = integers()
        self.b = integers()
        self.pairing = objects()
        self.meets = flags()
        self.blocks = flags()
        self.solved = flags()
        self.has_presolve = flags()
        self.has_mesh = flags()
        self.gap = numbers()
        self.lower = numbers()
        self.upper = numbers()
        self.normal = numbers(3)
        # The smaller side, which the point of contact goes along with.
        self.rider = integers()
        # A ball that lies on a box has an exact `lower` bound until it has used up its `room`.
        self.glides = flags()
        self.room = numbers()
        # What events tell of the contact. `facing` is `normal`, unless they only met in passing.
        self.point = numbers(3)
        self.facing = numbers(3)
        self.touching = flags()
        self.passing = flags()
        # To be looked at after this step whether or not it moves.
        self.stale = flags()
        self.version = 0
        self._colliders = colliders
        self._classes = classes
        self._broad = broad
        self._narrow = narrow

    def find(self, keys: Ints) -> Ints:
        return np.searchsorted(self.key, keys)

    def involving(self, colliders: Ints) -> Ints:
        marked = np.zeros(len(self._colliders.in_use), np.bool_)
        marked[colliders] = True
        return np.flatnonzero(marked[self.a] | marked[self.b])

    def in_motion(self) -> Bools:
        moving = self._colliders.moving
        return moving[self.a] | moving[self.b]

    def seen_by_solver(self, rows: Ints | slice) -> Bools:
        return np.maximum(self.lower[rows], self.gap[rows]) <= SEEN_GAP

    def rejudge(self, rows: Ints) -> None:
        colliders, a, b = self._colliders, self.a[rows], self.b[rows]
        both = colliders.number[a] << 32 | colliders.number[b]
        distinct, members = np.unique(both, return_inverse=True)
        found = [self._classes.pairing(key >> 32, key & 0xFFFFFFFF) for key in distinct.tolist()]
        facts = [
            (
                p.response is not Response.Ignore,
                p.response is Response.Block,
                p.solved,
                p.has_presolve,
            )
            for p in found
        ]
        apart = (
            colliders.present[a] & colliders.present[b] & (colliders.owner[a] != colliders.owner[b])
        )
        table = np.array(facts, np.bool_).reshape(-1, 4)[members] & apart[:, None]
        self.meets[rows], self.blocks[rows], self.solved[rows], self.has_presolve[rows] = table.T
        self.pairing[rows] = boxed(found)[members]
        least, most = np.sort([colliders.kind[a], colliders.kind[b]], axis=0)
        self.has_mesh[rows] = most == ShapeKind.MESH
        self.glides[rows] = (
            self.solved[rows] & (least == ShapeKind.SPHERE) & (most == ShapeKind.BOX)
        )
        self.rider[rows] = np.where(colliders.reach[a] <= colliders.reach[b], a, b)
        self.version += 1

    def remeasure(self, rows: Ints) -> None:
        """Starts these pairs' bounds afresh, from the poses at the start of the step."""
        rows = rows[self.meets[rows]]
        gap, normal, _ = bound_gaps(self._colliders, self.a[rows], self.b[rows], at_start=True)
        self.gap[rows] = self.lower[rows] = gap
        self.normal[rows], self.upper[rows], self.stale[rows] = normal, np.inf, True
        self.room[rows] = 0
        if len(near := rows[gap < NEAR]):
            reach = np.full(len(near), NEAR)
            found = self._narrow.measure(self.a[near], self.b[near], reach, at_start=True)
            self.gap[near] = self.lower[near] = found.gap
            self.normal[near] = found.normal

    def advance(self, closing: RelativeMotion) -> Bools:
        """Loosens the bounds by a step's motion, and says which pairs must now be measured."""
        rows, touching = closing.rows, self.touching[closing.rows]
        self.room[rows] = room = (self.room[rows] - closing.distance) * (closing.angular_bound == 0)
        self.lower[rows], upper = closing.end_gap, self.upper[rows] + closing.travel
        if len(gliding := (room > 0).nonzero()[0]):
            self.gap[rows[gliding]] = upper[gliding] = closing.end_gap[gliding]
        self.upper[rows] = upper
        # The solver must know of a gap that has opened under something, however small.
        rising = self.solved[rows] & (closing.approach < -1e-5)
        least = np.minimum(closing.start_gap, closing.end_gap)
        doubtful = np.where(touching, (upper > END_GAP) | rising, least <= START_GAP)
        if len(riding := rows[touching & ~doubtful]):
            shifts = self._colliders.shift.take(self.rider[riding], axis=0)
            put(self.point, riding, self.point.take(riding, axis=0) + shifts)
        return doubtful

    def store(self, rows: Ints, found: Gaps) -> None:
        self.gap[rows] = self.lower[rows] = self.upper[rows] = found.gap
        put(self.normal, rows, found.normal)
        put(self.facing, rows, found.normal)
        put(self.point, rows, found.point)
        self.room[rows] = 0
        if len(rows := rows[self.glides[rows] & (found.gap <= START_GAP)]):
            colliders, ball = self._colliders, self.rider[rows]
            box = self.a[rows] + self.b[rows] - ball
            pose = colliders.position[box], colliders.rotation[box]
            self.room[rows] = room_on_faces(
                colliders.position[ball], colliders.half_extents[box], *pose
            )

    def refresh(self) -> None:
        """Adds and drops pairs to match the broad phase. A pair that touches is never dropped."""
        refitted, first, second = self._broad.new_neighbours()
        if not len(refitted):
            return
        found = self._candidates(first, second)
        doubtful = self.involving(refitted)
        keep = np.ones(len(self.key), np.bool_)
        keep[doubtful] = self.touching[doubtful] | among(self.key[doubtful], found)
        keep &= self.meets | self.needs_rule(self.a, self.b)
        self._rebuild(np.flatnonzero(keep), found[~among(found, self.key[keep])])

    def needs_rule(self, a: Ints, b: Ints) -> Bools:
        """Whether Bullet's masks cannot tell if these pairs collide."""
        colliders = self._colliders
        if len(self._classes.traits) <= MASKED_CLASSES:
            return np.zeros(len(a), np.bool_)
        unmasked = colliders.is_solid & (colliders.number >= MASKED_CLASSES)
        return np.asarray(unmasked[a] & unmasked[b] & (colliders.owner[a] != colliders.owner[b]))

    def _candidates(self, first: Ints, second: Ints) -> Ints:
        colliders = self._colliders
        possible = (colliders.seeks[first] | colliders.seeks[second]) & colliders.present[second]
        possible &= colliders.owner[first] != colliders.owner[second]
        first, second = first[possible], second[possible]
        keys = np.sort(np.minimum(first, second) << 32 | np.maximum(first, second))
        keys = keys[np.diff(keys, prepend=-1) != 0]
        a, b = keys >> 32, keys & 0xFFFFFFFF
        distinct, members = np.unique(
            colliders.number[a] << 32 | colliders.number[b], return_inverse=True
        )
        pairings = (self._classes.pairing(key >> 32, key & 0xFFFFFFFF) for key in distinct.tolist())
        meets = np.fromiter((each.response is not Response.Ignore for each in pairings), np.bool_)
        return np.asarray(keys[meets[members] | self.needs_rule(a, b)])

    def _rebuild(self, kept: Ints, new_keys: Ints) -> None:
        if len(kept) == len(self.key) and not len(new_keys):
            return
        size = len(self.key)
        self.append_zeros(len(new_keys))
        self.key[size:], self.a[size:], self.b[size:] = (
            new_keys,
            new_keys >> 32,
            new_keys & 0xFFFFFFFF,
        )
        new = rows_of(range(size, len(self.key)))
        self.rejudge(new)
        self.remeasure(new)
        rows = np.concatenate([kept, new])
        rows = rows[np.argsort(self.key[rows], kind="stable")]
        for name, column in self.columns().items():
            setattr(self, name, column.take(rows, axis=0))


def pair_key(a: int, b: int) -> int:
    return min(a, b) << 32 | max(a, b)


def among(keys: Ints, sorted_keys: Ints) -> Bools:
    if not len(sorted_keys):
        return np.zeros(len(keys), np.bool_)
    return np.asarray(sorted_keys.take(np.searchsorted(sorted_keys, keys), mode="clip") == keys)
