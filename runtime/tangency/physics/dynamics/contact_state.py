"""The pairs that touch, as the rest of the runtime sees them."""

from typing import Any, final

import numpy as np
from librt.vecs import append, vec

from tangency.kernel.vectors import Vec
from tangency.physics.collision.pair_cache import PairCache, pair_key
from tangency.physics.contact_changes import (
    ColliderInfo,
    ContactChanges,
    EndedPair,
    TouchingPair,
    info_of,
    touching_pair,
)
from tangency.physics.dynamics.contact_tracker import ContactTracker
from tangency.physics.dynamics.impulses import find_impulses, impulse_due
from tangency.physics.dynamics.step import Dynamics
from tangency.physics.state.contact_points import describe
from tangency.physics.state.objects import Pair
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.rules.traits import Absence
from tangency.scene.choices import EndReason

Measure = tuple[Vec, Vec, float]
"""A contact's point, normal and impulse."""


@final
class ContactState:
    def __init__(self, state: PhysicsScene, pairs: PairCache, dynamics: Dynamics | None) -> None:
        self._state = state
        self._pairs = pairs
        self._dynamics = dynamics
        self._tracker = ContactTracker(state, pairs)
        self._changes = ContactChanges()

    def info(self, collider_id: str) -> ColliderInfo:
        return info_of(self._state.scene, self._state.colliders[collider_id])

    def pair_of(self, a: str, b: str) -> TouchingPair:
        """Two colliders as a pair, whether or not they touch."""
        first, second = self._state.colliders[a], self._state.colliders[b]
        pairing = self._pairs.pairing(first, second)
        return TouchingPair(pair_key(first, second), self.info(a), self.info(b), pairing)

    def pair(self, key: int) -> TouchingPair:
        return touching_pair(self._state.scene, self._pairs.by_key[key])

    def keys_near(self, slot: str | None, collider: str | None) -> list[int]:
        """The keys of all that a collider touches, or else a slot and those below it."""
        state = self._state
        own = state.colliders_below(slot or "") if collider is None else [state.colliders[collider]]
        return [pair_key(pair.a, pair.b) for pair in self._pairs.involving(own) if pair.touching]

    def touching(self, collider_id: str) -> list[str]:
        own = self._state.colliders.get(collider_id)
        if own is None:
            return []
        return [pair.other(own).id for pair in own.pairs if self._is_live(pair)]

    def all(self) -> tuple[list[str], list[str], Any]:
        """Both ids of each contact, and rows of point, normal, impulse and whether it blocks."""
        live = [pair for pair in self._pairs.by_key.values() if self._is_live(pair)]
        self._describe(live)
        rows = vec[float](capacity=8 * len(live))
        for pair in live:
            rows = _with(_with(rows, pair.point), pair.facing)
            rows = append(append(rows, pair.impulse), 1.0 if pair.blocks else 0.0)
        table = np.array(rows, np.float32).reshape(-1, 8)
        return [pair.a.id for pair in live], [pair.b.id for pair in live], table

    def prepare_measures(self, keys: list[int]) -> None:
        """Works out these contacts' points, normals and impulses, which is quicker all at once."""
        by_key = self._pairs.by_key
        self._describe([by_key[key] for key in keys])

    def measure(self, key: int) -> Measure:
        pair = self._pairs.by_key[key]
        return pair.point, pair.facing, pair.impulse

    def impulse_due(self, key: int) -> float:
        """For a pair that met too late in the step for the solver, what it is about to get."""
        dynamics = self._dynamics
        return 0.0 if dynamics is None else impulse_due(self._pairs.by_key[key], dynamics.solver)

    # The rest is for the physics package.

    def absorb_edits(self) -> None:
        """Brings the pairs up to date with all that was changed since the last step."""
        state, pairs, dynamics = self._state, self._pairs, self._dynamics
        poses, joints = state.poses, state.joints
        state.refresh_joints()
        is_moved = poses.jumped or poses.jumped_bodies or joints.disturbed
        if not (state.changed or state.changed_bodies or is_moved or joints.tuned):
            return
        if dynamics is not None:
            dynamics.jointed.absorb_edits()
        edited = list(state.changed | poses.jumped)
        if dynamics is not None:
            dynamics.absorb_changes()
            dynamics.sleep.wake_sides(pairs.involving(edited))
        for pair in pairs.involving(list(state.changed)):
            self._judge_again(pair)
        for pair in pairs.involving(edited):
            pairs.reset_bounds(pair)
        pairs.refresh()
        if dynamics is not None:
            dynamics.sleep.wake_sides(pairs.involving(edited))
        state.forget_changes()

    def update_one_way(self) -> None:
        """Opens and closes the one-way pairs for the coming step."""
        pairs = self._pairs
        for pair in list(pairs.one_way):
            if _may_have_moved(pair) and pairs.should_be_open(pair) != pair.is_open:
                if pair.touching:
                    describe(pair)
                    self._changes.cut.append(EndedPair(pair, EndReason.separated))
                    if self._dynamics is not None:
                        self._dynamics.sleep.wake_sides([pair])
                    pair.touching = pair.passing = pair.is_frozen = False
                pairs.set_open(pair, not pair.is_open)

    def update(self) -> ContactChanges:
        changes, self._changes = self._changes, ContactChanges()
        self._tracker.update(changes)
        return changes

    def _is_live(self, pair: Pair) -> bool:
        return pair.touching and pair.a.present and pair.b.present and pair.a.number != 0

    def _describe(self, pairs: list[Pair]) -> None:
        for pair in pairs:
            describe(pair)
        if self._dynamics is not None:
            find_impulses(pairs, self._dynamics.solver, self._state.step_count)

    def _judge_again(self, pair: Pair) -> None:
        """Ends a contact whose response, or whose right to hear of it, has changed."""
        was = pair.pairing
        self._pairs.judge(pair)
        if not pair.touching:
            return
        if pair.a is self._state.ground:
            pair.touching = pair.meets
        elif pair.meets and pair.pairing.tells_like(was):
            self._changes.renewed.append(touching_pair(self._state.scene, pair))
        else:
            describe(pair)
            self._changes.cut.append(EndedPair(pair, self._why_ended(pair)))
            pair.touching = pair.passing = pair.is_frozen = False

    def _why_ended(self, pair: Pair) -> EndReason:
        if pair.a.removed or pair.b.removed:
            return EndReason.destroyed
        traits = self._state.classes.traits
        absences = {traits[pair.a.filter_class].absence, traits[pair.b.filter_class].absence}
        is_off = absences & {Absence.DISABLED, Absence.INACTIVE}
        return EndReason.disabled if is_off else EndReason.changed


def _may_have_moved(pair: Pair) -> bool:
    for side in (pair.a, pair.b):
        if side.moving or side.walks or (side.body is not None and side.body.awake):
            return True
    return False


def _with(numbers: vec[float], more: Vec) -> vec[float]:
    return append(append(append(numbers, more[0]), more[1]), more[2])
