"""Decides, after the motion of a step, which pairs have begun to touch and which have parted."""

from typing import NamedTuple

import numpy as np

from tangency.geometry.transforms import Bools, Floats, Ints, dots, floats
from tangency.physics.collision.broad_phase import BroadPhase
from tangency.physics.collision.impacts import is_fast, thinnest
from tangency.physics.collision.narrow_phase import Gaps, NarrowPhase
from tangency.physics.collision.pair_cache import PairCache, RelativeMotion, among
from tangency.physics.collision.time_of_impact import Knot, ShapeHit, path_of, time_of_impact
from tangency.physics.contacts import END_GAP, START_GAP
from tangency.physics.dynamics.step import Dynamics
from tangency.physics.state.columns import rows_of
from tangency.physics.state.physics_scene import PhysicsScene

_MESH_REACH = 0.05
"""How far past this step's motion a mesh is searched, which buys some steps with no search."""


class Changes(NamedTuple):
    """Keys of pairs. Those that ended come with their last points and normals."""

    started: Ints
    ended: Ints
    last_points: Floats
    last_normals: Floats

    def after(self, earlier: "Changes") -> "Changes":
        return Changes._make(map(np.concatenate, zip(earlier, self, strict=True)))


class ContactTracker:
    def __init__(
        self,
        state: PhysicsScene,
        broad: BroadPhase,
        narrow: NarrowPhase,
        pairs: PairCache,
        dynamics: Dynamics | None,
    ) -> None:
        self._state, self._broad, self._narrow = state, broad, narrow
        self._pairs, self._dynamics, self._colliders = pairs, dynamics, state.colliders

    def update(self, impacts: dict[int, ShapeHit], pressed: dict[int, ShapeHit]) -> Changes:
        """Takes, by key, the pairs that the solver and the characters met within the step.

        What a character presses on stays in touch, though it moves off later in each step.
        """
        pairs, struck = self._pairs, impacts | pressed
        keys, held = rows_of(struck), rows_of(pressed)
        passed = self._end_passing(held)
        if struck:
            pairs.stale[self._rows_with(keys)] = True
        closing = self._guarded()
        rows, was, doubtful = closing.rows, pairs.touching[closing.rows], pairs.advance(closing)
        if struck:
            doubtful |= ~was & np.isin(pairs.key[rows], keys)
        index = doubtful.nonzero()[0]
        found = self._narrow.track(
            closing.a[index], closing.b[index], closing.travel[index] + _MESH_REACH
        )
        measured, was = rows[index], was[index]
        ended = measured[was & (found.gap > END_GAP)]
        if len(held) and len(ended):
            pairs.passing[ended] = kept = np.isin(pairs.key[ended], held)
            ended = ended[~kept]
        last = pairs.point[ended], pairs.facing[ended]
        started = measured[~was & (found.gap <= START_GAP)]
        missed = ~was & (found.gap > START_GAP)
        crossings = self._crossings(closing, index, found, missed) if missed.any() else {}
        pairs.store(measured, found)
        pairs.touching[started], pairs.touching[ended] = True, False
        pairs.stale[:] = False
        changes = Changes(pairs.key[started], pairs.key[ended], *last)
        if struck or crossings:
            changes = self._add_fleeting(changes, crossings | struck)
        return changes if passed is None else changes.after(passed)

    def finish(self) -> None:
        """Makes the poses of this step those that the next starts from."""
        moving = self._colliders.moving.nonzero()[0]
        self._broad.spend_swing(moving)
        self._colliders.settle(moving)

    def _guarded(self) -> RelativeMotion:
        closing, dynamics = self._closing(), self._dynamics
        if dynamics and (stops := dynamics.clamp_tunnelling(closing, carrying=True)):
            closing = self._closing()
            # A body that a travelling solid took along may now be too deep in something else.
            if any(stop.sweep for stop in stops) and dynamics.clamp_tunnelling(
                closing, carrying=False
            ):
                closing = self._closing()
        return closing

    def _closing(self) -> RelativeMotion:
        pairs = self._pairs
        self._broad.cover(self._colliders.moving.nonzero()[0])
        pairs.refresh()
        return RelativeMotion(
            pairs, self._colliders, np.flatnonzero((pairs.in_motion() | pairs.stale) & pairs.meets)
        )

    def _rows_with(self, keys: Ints) -> Ints:
        return self._pairs.find(keys[among(keys, self._pairs.key)])

    def _end_passing(self, held: Ints) -> Changes | None:
        """Ends the pairs that met within the last step and were apart again by its end."""
        pairs = self._pairs
        if not len(rows := np.flatnonzero(pairs.passing)):
            return None
        rows = rows[pairs.touching[rows] & ~np.isin(pairs.key[rows], held)]
        pairs.passing[:] = pairs.touching[rows] = False
        pairs.stale[rows] = True
        return Changes(rows[:0], pairs.key[rows], pairs.point[rows], pairs.facing[rows])

    def _crossings(
        self, closing: RelativeMotion, index: Ints, found: Gaps, apart: Bools
    ) -> dict[int, ShapeHit]:
        """Of pairs that are apart at both ends of the step, those that touched in between."""
        index, found = index[apart], Gaps(*(part[apart] for part in found))
        pairs, colliders, rows = self._pairs, self._colliders, closing.rows[index]
        possible = (
            closing.start_gap[index] + found.gap - 2 * START_GAP
            <= closing.travel[index] + closing.angular_bound[index]
        )
        receded = dots(closing.shift[index], found.normal) + closing.angular_bound[index]
        possible &= pairs.has_mesh[rows] | (found.gap - receded <= START_GAP)
        if not possible.any():
            return {}
        # A slow body that the solver keeps out cannot have crossed, and a bounce is an impact.
        slow = ~is_fast(closing, thinnest(self._state, closing))[index]
        possible &= ~(pairs.solved[rows] & slow & (closing.start_gap[index] > START_GAP))
        possible &= ~self._stops_character(rows)
        dynamics = self._dynamics
        vias: dict[int, Knot] = dynamics.vias if dynamics else {}
        crossings = {}
        for row in rows[possible].tolist():
            sides = int(pairs.a[row]), int(pairs.b[row])
            first, second = (path_of(colliders, side, vias.get(side)) for side in sides)
            if touch := time_of_impact(self._narrow, first, second, START_GAP / 2):
                crossings[int(pairs.key[row])] = touch
        return crossings

    def _stops_character(self, rows: Ints) -> Bools:
        """A character's path bends round these, so its straight line says nothing about them."""
        pairs, walks = self._pairs, self._colliders.walks
        has_character = walks[pairs.a[rows]] | walks[pairs.b[rows]]
        return has_character & pairs.blocks[rows] & (self._dynamics is not None)

    def _add_fleeting(self, changes: Changes, touches: dict[int, ShapeHit]) -> Changes:
        """Starts the pairs that met within the step, however it left them."""
        pairs, keys = self._pairs, rows_of(touches)
        rows = self._rows_with(keys[~np.isin(keys, changes.ended)])
        rows = rows[pairs.meets[rows] & ~pairs.touching[rows]]
        met = [touches[key] for key in pairs.key[rows].tolist()]
        pairs.point[rows] = floats([touch.point for touch in met]).reshape(-1, 3)
        pairs.facing[rows] = floats([touch.normal for touch in met]).reshape(-1, 3)
        pairs.touching[rows], pairs.passing[rows] = True, pairs.gap[rows] > END_GAP
        return changes._replace(started=np.concatenate([changes.started, pairs.key[rows]]))
