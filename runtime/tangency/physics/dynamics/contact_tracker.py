"""Decides, after the motion of a step, which pairs have begun to touch and which have parted."""

from typing import Final, final

from tangency.kernel.cast import is_hit
from tangency.kernel.vectors import FAR, dot, sub
from tangency.physics.collision.pair_cache import PairCache, measure
from tangency.physics.collision.sweeps import first_hit
from tangency.physics.contact_changes import ContactChanges, EndedPair, touching_pair
from tangency.physics.contact_settings import END_GAP, START_GAP
from tangency.physics.state.contact_points import describe_as_hit, describe_at
from tangency.physics.state.objects import NONE, Pair
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.scene.choices import EndReason

_RISING: Final = 1e-5
"""Metres a step. The solver must know of a gap that opens under something, however small."""


@final
class ContactTracker:
    def __init__(self, state: PhysicsScene, pairs: PairCache) -> None:
        self._state = state
        self._pairs = pairs

    def update(self, changes: ContactChanges) -> None:
        pairs = self._pairs
        moving = pairs.begin_visits()
        stale, pairs.stale = pairs.stale, []
        for collider in moving:
            for pair in collider.pairs:
                if pair.meets and pairs.visit(pair):
                    self._track(pair, changes)
        for pair in stale:
            if pair.index_in_a != NONE and pair.meets and pairs.visit(pair):
                self._track(pair, changes)

    def _track(self, pair: Pair, changes: ContactChanges) -> None:
        if pair.pressed_at == self._state.step_count:
            self._hold(pair, changes)
            return
        if pair.passing:
            self._end(pair, changes)
        if self._is_in_doubt(pair):
            self._decide(pair, changes)
        else:
            pair.lower = pair.end_gap()
            pair.upper += pair.distance + pair.angular_bound
        pair.is_frozen = False

    def _is_in_doubt(self, pair: Pair) -> bool:
        if pair.measured_version == pair.version():
            return True
        if not pair.touching:
            is_struck = pair.struck_at == self._state.step_count
            return is_struck or min(pair.lower, pair.end_gap()) <= START_GAP
        widest = pair.upper + pair.distance + pair.angular_bound
        is_rising = pair.solved and pair.approach < -_RISING and widest > START_GAP
        return is_rising or widest > END_GAP

    def _decide(self, pair: Pair, changes: ContactChanges) -> None:
        measure(pair)
        if pair.touching:
            if pair.gap > END_GAP:
                if not pair.is_frozen and pair.pressed_at != self._state.step_count - 1:
                    describe_at(pair, pair.a.start, pair.b.start)
                self._end(pair, changes)
        elif pair.gap <= START_GAP:
            self._start(pair, changes)
        elif pair.struck_at == self._state.step_count or self._has_crossed(pair):
            describe_as_hit(pair)
            self._start(pair, changes)
            if pair.gap > END_GAP:
                pair.passing = True
                self._pairs.stale.append(pair)
        pair.lower = pair.upper = pair.gap
        pair.bound_normal = pair.normal

    def _hold(self, pair: Pair, changes: ContactChanges) -> None:
        """What a character presses on stays in touch, though that may move off in each step."""
        describe_as_hit(pair)
        if not pair.touching:
            self._start(pair, changes)
        pair.gap = pair.lower = pair.hit[1]
        pair.normal = pair.bound_normal = pair.hit[2]
        pair.upper, pair.passing, pair.is_frozen = FAR, False, False
        self._pairs.stale.append(pair)

    def _has_crossed(self, pair: Pair) -> bool:
        """Whether a pair that is apart at both ends of the step touched in between."""
        a, b = pair.a, pair.b
        if pair.lower + pair.gap - 2.0 * START_GAP > pair.distance + 2.0 * pair.angular_bound:
            return False
        receded = dot(sub(a.displacement, b.displacement), pair.normal) + pair.angular_bound
        if not pair.has_mesh and pair.gap - receded > START_GAP:
            return False
        # A slow body that the solver keeps out cannot have crossed, and a bounce is an impact.
        if pair.solved and pair.lower > START_GAP and not pair.is_fast():
            return False
        # A character's path bends round what blocks it, so its straight line says nothing.
        if pair.blocks and (a.walks or b.walks) and self._state.solving:
            return False
        pair.hit = first_hit(pair, START_GAP / 2.0, False)
        return is_hit(pair.hit)

    def _start(self, pair: Pair, changes: ContactChanges) -> None:
        pair.touching = True
        if pair.a is not self._state.ground and pair.a.present and pair.b.present:
            changes.started.append(touching_pair(self._state.scene, pair))

    def _end(self, pair: Pair, changes: ContactChanges) -> None:
        pair.touching = pair.passing = pair.is_frozen = False
        if pair.a is not self._state.ground:
            changes.separated.append(EndedPair(pair, EndReason.separated))
