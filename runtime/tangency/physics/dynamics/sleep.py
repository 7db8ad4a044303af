"""Putting still bodies to sleep and waking them. Bodies that touch do both together."""

import numpy as np

from tangency.geometry.transforms import Bools, Ints, angles_between, lengths
from tangency.physics.collision.pair_cache import PairCache, RelativeMotion
from tangency.physics.state.columns import NONE, put
from tangency.physics.state.physics_scene import PhysicsScene

_STILL_WITHIN = 0.004
_STILL_PACE = 0.3
_STILL_SECONDS = 0.8
_LEANING_GAP = 0.002


class Sleep:
    def __init__(self, stage: PhysicsScene, pairs: PairCache) -> None:
        self._bodies = stage.bodies
        self._colliders = stage.colliders
        self._pairs = pairs

    def wake(self, rows: Ints) -> None:
        bodies = self._bodies
        rows = rows[rows != NONE]
        rows = rows[bodies.dynamic[rows] & bodies.active[rows]]
        bodies.still_for[rows] = 0
        if not bodies.awake[rows].all():
            bodies.awake[rows] = True
            self._spread(bodies.awake)

    def wake_sides(self, pairs: Ints) -> None:
        """Wakes both sides of those pairs that lean on each other."""
        pairs = pairs[self._leaning(pairs)]
        self.wake(
            self._colliders.body[np.concatenate([self._pairs.a[pairs], self._pairs.b[pairs]])]
        )

    def wake_struck(self, closing: RelativeMotion, *, any_travel: bool) -> bool:
        """Wakes the sleepers that something is about to reach, and says whether there were any."""
        bodies = self._bodies
        if not any_travel and not (bodies.dynamic & bodies.active & ~bodies.awake).any():
            return False
        near = (closing.end_gap < _LEANING_GAP) | self._pairs.touching[closing.rows]
        sides = self._colliders.body[np.concatenate([closing.a[near], closing.b[near]])]
        # What a travelling solid leans on must not doze off, however slowly it is carried.
        others = np.concatenate([closing.b[near], closing.a[near]])
        carried = self._colliders.moving[others] & (self._colliders.body[others] == NONE)
        asleep = (sides != NONE) & ~self._bodies.awake[sides]
        if (asleep | carried).any():
            self.wake(sides[asleep | carried])
        return bool(asleep.any())

    def drowsy(self, seconds: float) -> Ints:
        """The bodies that can sleep, given the time since the last call."""
        bodies = self._bodies
        rows = np.flatnonzero(bodies.awake)
        centres, axes = bodies.pose(rows)
        was_at, was_turned, velocity, spin = (
            part.take(rows, axis=0)
            for part in (bodies.still_centre, bodies.still_axes, bodies.velocity, bodies.spin)
        )
        turned = angles_between(axes, was_turned) * bodies.reach[rows]
        moved = np.flatnonzero(lengths(centres - was_at) + turned > _STILL_WITHIN)
        put(bodies.still_centre, rows[moved], centres.take(moved, axis=0))
        put(bodies.still_axes, rows[moved], axes.take(moved, axis=0))
        bodies.still_for[rows] += seconds
        bodies.still_for[rows[moved]] = 0
        # A body that swings or circles may be back where it was, and yet not be still.
        pace = lengths(velocity) + lengths(spin) * bodies.reach[rows]
        bodies.still_for[rows[pace > _STILL_PACE]] = 0
        busy = bodies.awake & (bodies.still_for < _STILL_SECONDS)
        if not busy[rows].all():
            self._spread(busy)
        return rows[~busy[rows]]

    def _leaning(self, pairs: Ints) -> Bools:
        table = self._pairs
        return table.solved[pairs] & (table.touching[pairs] | (table.lower[pairs] < _LEANING_GAP))

    def _spread(self, marked: Bools) -> None:
        """Marks every body that leans, through any chain, on a marked one."""
        pairs = np.flatnonzero(self._pairs.solved)
        pairs = pairs[self._leaning(pairs)]
        a, b = (
            self._colliders.body[self._pairs.a[pairs]],
            self._colliders.body[self._pairs.b[pairs]],
        )
        both = (a != NONE) & (b != NONE) & self._bodies.active[a] & self._bodies.active[b]
        a, b = a[both], b[both]
        while (border := marked[a] != marked[b]).any():
            marked[a[border]] = marked[b[border]] = True
