"""Finding, before the solver runs, when each new contact will begin.

Bullet sees only what touches at the start of a step. So a body that is about to hit something is
moved up to the moment of impact first, and afterwards keeps only the rest of the step's motion.
That gives a true bounce, an impulse on the first step of a contact, and no tunnelling.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tangency.geometry.solid import ShapeKind
from tangency.geometry.transforms import (
    Bools,
    Floats,
    Ints,
    from_rotation_vector,
    multiply,
    small_turns,
)
from tangency.physics.collision.face_shortcut import WORTH_A_BATCH
from tangency.physics.collision.face_sweep import touches_on_faces
from tangency.physics.collision.narrow_phase import NarrowPhase, Triple
from tangency.physics.collision.pair_cache import PairCache, RelativeMotion
from tangency.physics.collision.time_of_impact import ShapeHit, Sweep, time_of_impact
from tangency.physics.contacts import END_GAP, START_GAP
from tangency.physics.state.columns import NONE
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.physics.state.transforms import Pose

SLOWEST_BOUNCE = 0.2
_IMPACT_DEPTH = 2e-4
"""Two boxes or two spheres are in contact for Bullet only once they overlap."""
_SETTLING = 0.004


class Impact(NamedTuple):
    a: int
    b: int
    touch: ShapeHit


class _Motion(NamedTuple):
    """A solid's motion in one step. `turn` is a rotation vector."""

    start: Triple
    shift: Triple
    turn: Triple

    def advance(self, touch: ShapeHit) -> float:
        """How far its point at a touch goes along the normal, in plain floats as this is hot."""
        (sx, sy, sz), (tx, ty, tz), (nx, ny, nz) = self.shift, self.turn, touch.normal
        x, y, z = (
            point - start - shift * touch.time
            for point, start, shift in zip(touch.point, self.start, self.shift, strict=True)
        )
        return (
            nx * (sx + ty * z - tz * y) + ny * (sy + tz * x - tx * z) + nz * (sz + tx * y - ty * x)
        )


_Motions = tuple[_Motion, ...]


def thinnest(stage: PhysicsScene, closing: RelativeMotion) -> Floats:
    """The depth of each pair's thinner dynamic side."""
    colliders = stage.colliders
    depth_a, depth_b = (
        np.where(colliders.body[side] == NONE, np.inf, colliders.depth[side])
        for side in (closing.a, closing.b)
    )
    return np.minimum(depth_a, depth_b)


def is_fast(closing: RelativeMotion, depth: Floats) -> Bools:
    """Whether a pair closes so fast that the solver alone might let one side through."""
    return (closing.approach > depth / 2) | (closing.angular_bound > depth)


class ImpactFinder:
    def __init__(self, stage: PhysicsScene, pairs: PairCache, narrow: NarrowPhase) -> None:
        self._stage = stage
        self._colliders = stage.colliders
        self._pairs = pairs
        self._narrow = narrow

    def suspects(self, closing: RelativeMotion, dt: float) -> tuple[Ints, Ints]:
        """The pairs that may come into contact, and those in contact that may bounce."""
        colliders, pairs, rows = self._colliders, self._pairs, closing.rows
        reached = np.where(pairs.touching[rows], -_IMPACT_DEPTH, START_GAP)
        near = np.flatnonzero((closing.end_gap < reached) & (closing.travel > 0))
        if not len(near):
            return near, near
        rows, a, b = rows[near], closing.a[near], closing.b[near]
        approach, angular_bound = closing.approach[near], closing.angular_bound[near]
        bouncy = colliders.restitution[a] + colliders.restitution[b] > 0
        careful = bouncy | is_fast(closing, thinnest(self._stage, closing))[near]
        seen = pairs.seen_by_solver(rows)
        on_mesh = seen & pairs.has_mesh[rows]
        seen &= ~on_mesh
        head_on = closing.start_gap[near] - approach < reached[near]
        # A flat side that rocks on its support lands again and again, and the solver copes.
        settling = pairs.touching[rows] & (angular_bound > 0) & (approach < _SETTLING)
        coming = ~seen & (careful | (head_on & ~settling & ~on_mesh))
        return rows[coming], rows[
            (seen | on_mesh) & bouncy & (approach + angular_bound > SLOWEST_BOUNCE * dt)
        ]

    def presolve_contacts(self, dt: float) -> list[Impact]:
        """The pairs with a PreSolve block that touch, or will within this step."""
        pairs = self._pairs
        rows = np.flatnonzero(pairs.has_presolve & pairs.solved)
        closing = RelativeMotion(pairs, self._colliders, rows)
        now = pairs.touching[rows] | (pairs.gap[rows] <= START_GAP)
        soon = rows[~now & (closing.end_gap <= START_GAP)]
        return self.as_they_are(rows[now]) + self.sweep(soon, dt, START_GAP)

    def as_they_are(self, rows: Ints) -> list[Impact]:
        pairs = self._pairs
        a, b = pairs.a[rows], pairs.b[rows]
        found = self._narrow.measure(a, b, np.full(len(rows), END_GAP), at_start=True)
        return [
            Impact(first, second, ShapeHit(0.0, *touch))
            for first, second, *touch in zip(
                *(each.tolist() for each in (a, b, *found)), strict=True
            )
        ]

    def sweep(self, rows: Ints, dt: float, gap: float = -_IMPACT_DEPTH) -> list[Impact]:
        """The impacts that these pairs' expected motion leads to, earliest first."""
        if not len(rows):
            return []
        colliders, a, b = self._colliders, self._pairs.a[rows], self._pairs.b[rows]
        ends = self._expected_ends(a, dt), self._expected_ends(b, dt)
        known: dict[int, ShapeHit | None] = {}
        may_stop_short = ~self._pairs.touching[rows]
        if len(rows) >= WORTH_A_BATCH:
            known, end_gaps = touches_on_faces(colliders, a, b, ends, gap)
            may_stop_short &= end_gaps <= START_GAP
        motions = zip(
            *(self._motions(side, end) for side, end in zip((a, b), ends, strict=True)), strict=True
        )
        one_is_round = (colliders.kind[a] <= ShapeKind.CAPSULE) != (
            colliders.kind[b] <= ShapeKind.CAPSULE
        )
        impacts = []
        for i, (*sides, motion) in enumerate(zip(a.tolist(), b.tolist(), motions, strict=True)):
            if (touch := known.get(i)) is None and (i not in known or may_stop_short[i]):
                both = [self._path(row, end, i) for row, end in zip(sides, ends, strict=True)]
                if i not in known:
                    touch = time_of_impact(self._narrow, both[0], both[1], gap, closing_only=True)
                if touch is None and may_stop_short[i]:
                    touch = self._just_short(both[0], both[1], motion)
            if touch:
                touch = _softened(touch, motion) if one_is_round[i] else touch
                impacts.append(Impact(sides[0], sides[1], touch))
        return sorted(impacts, key=lambda impact: impact.touch.time)

    def _just_short(self, a: Sweep, b: Sweep, motions: _Motions) -> ShapeHit | None:
        """A pair that ends the step a hair apart starts now, so its impact is brought forward."""
        if not (found := self._narrow.closest(a.at(1), b.at(1), START_GAP)):
            return None
        gap, normal, point = min(found)
        closing = _closing(motions, ShapeHit(1.0, gap, normal, point))
        if gap > START_GAP or closing < _SETTLING:
            return None
        return ShapeHit(1 + (gap + _IMPACT_DEPTH) / closing, -_IMPACT_DEPTH, normal, point)

    def _expected_ends(self, rows: Ints, dt: float) -> Pose:
        """A travelling solid is at its end already. A dynamic body has only its forecast."""
        colliders = self._colliders
        position, rotation = colliders.position[rows], colliders.rotation[rows]
        if len(index := np.flatnonzero((colliders.body[rows] != NONE) & colliders.moving[rows])):
            own = rows[index]
            turns = from_rotation_vector(self._stage.bodies.spin[colliders.body[own]] * dt)
            position[index] = colliders.start_position[own] + colliders.shift[own]
            rotation[index] = multiply(turns, colliders.start_rotation[own])
        return position, rotation

    def _motions(self, rows: Ints, ends: Pose) -> Iterator[_Motion]:
        position, rotation = (part[rows] for part in self._colliders.poses(at_start=True))
        turns = small_turns(rotation, ends[1]) * (self._colliders.reach[rows, None] > 0)
        return map(_Motion, position.tolist(), (ends[0] - position).tolist(), turns.tolist())

    def _path(self, row: int, ends: Pose, index: int) -> Sweep:
        position, rotation = (part[row].tolist() for part in self._colliders.poses(at_start=True))
        end = (1.0, ends[0][index].tolist(), ends[1][index].tolist())
        return Sweep(self._colliders.solid[row], ((0.0, position, rotation), end))


def _closing(motions: _Motions, touch: ShapeHit) -> float:
    """How far the two sides close along the normal in a step, at the point where they touch."""
    return motions[1].advance(touch) - motions[0].advance(touch)


def _softened(touch: ShapeHit, motions: _Motions) -> ShapeHit:
    """A round shape lands with no overlap, since even a slight one would trip it at a seam."""
    closing = _closing(motions, touch)
    if touch.time == 0 or touch.gap >= 0 or closing < _IMPACT_DEPTH:
        return touch
    return ShapeHit(max(touch.time + touch.gap / closing, 0.0), 0.0, touch.normal, touch.point)
