"""Asks the PreSolve handlers how each contact is to behave, once in a step."""

from collections.abc import Callable
from typing import final

from tangency.kernel.cast import ShapeHit, is_hit, no_hit
from tangency.kernel.vectors import Vec
from tangency.physics.collision.impacts import hit_at_start, impact_within
from tangency.physics.collision.pair_cache import PairCache, pair_key
from tangency.physics.contact_changes import TouchingPair, touching_pair
from tangency.physics.contact_settings import START_GAP, ContactSettings
from tangency.physics.state.objects import Pair
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.rules.materials import pair_friction, pair_restitution

PreSolve = Callable[[TouchingPair, Vec, Vec, ContactSettings], ContactSettings]
"""Given a pair, its point, its normal and its usual settings, the settings for this step."""


def use_materials(pair: Pair) -> None:
    first, second = pair.a.record, pair.b.record
    pair.friction, pair.restitution = pair_friction(first, second), pair_restitution(first, second)


@final
class PreSolving:
    def __init__(self, state: PhysicsScene) -> None:
        self._state = state
        self._handler: PreSolve | None = None
        self._skipped: list[Pair] = []

    def begin_step(self, handler: PreSolve) -> None:
        for pair in self._skipped:
            pair.skip = False
        self._handler, self._skipped = handler, []

    def ask_all(self, pairs: PairCache) -> list[Pair]:
        """Asks about the solver's pairs that touch, or will within this step."""
        asked: list[Pair] = []
        for pair in sorted(pairs.with_presolve, key=_key):
            hit, is_moving = no_hit(), pair.a.moving or pair.b.moving
            if pair.touching or pair.gap <= START_GAP:
                hit = hit_at_start(pair)
            elif is_moving and pair.end_gap() <= START_GAP:
                hit = impact_within(pair, START_GAP)
            if is_hit(hit):
                pair.hit = hit
                self.ask(pair, hit)
                asked.append(pair)
        return asked

    def ask(self, pair: Pair, hit: ShapeHit) -> None:
        state, handler = self._state, self._handler
        assert handler is not None
        if pair.asked_at != state.step_count:
            pair.asked_at = state.step_count
            use_materials(pair)
            usual = ContactSettings(pair.friction, pair.restitution)
            said = handler(touching_pair(state.scene, pair), hit[3], hit[2], usual)
            pair.friction, pair.restitution, pair.skip = said.friction, said.restitution, said.skip
            if pair.skip:
                self.skip(pair)

    def skip(self, pair: Pair) -> None:
        """Lets a pair's sides pass through each other in this step."""
        pair.skip = True
        self._skipped.append(pair)


def _key(pair: Pair) -> int:
    return pair_key(pair.a, pair.b)
