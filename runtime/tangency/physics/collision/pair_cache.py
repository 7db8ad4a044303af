"""The pairs of colliders that are near enough to matter, with bounds on their gaps.

A pair's gap cannot have shrunk by more than its sides have moved along its last normal, nor grown
by more than they have moved at all. So most pairs cost a little arithmetic a step, and only those
whose bounds allow a change are measured.
"""

from typing import Final, final

from tangency.kernel.distance import distance
from tangency.kernel.gjk import TOUCHING
from tangency.kernel.shapes import BOX, SPHERE
from tangency.kernel.vectors import FAR, dot, is_zero, length, overlap, sub, zero
from tangency.physics import one_way
from tangency.physics.collision.broad_phase import NEAR, BroadPhase
from tangency.physics.contact_settings import END_GAP, START_GAP
from tangency.physics.state.objects import NONE, Collider, Pair
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.rules.filter_classes import Pairing
from tangency.scene.choices import Response

SEEN_GAP: Final = 5e-5
"""Metres. The solver is sure to see a contact with a gap of no more than this."""
MASKED_CLASSES: Final = 29
"""Classes past this many share one bit of Bullet's masks, and need a rule for each pair."""
WITHIN_REACH: Final = 0.01
"""Metres. A pair that is sure to stay farther apart than this is nothing to the solver."""
_MEASURED_STEPS: Final = 2.0
"""A gap is measured as far as this many steps' motion. One that is wider is only bounded."""


def pair_key(a: Collider, b: Collider) -> int:
    return min(a.number, b.number) << 31 | max(a.number, b.number)


def is_seen_by_solver(pair: Pair) -> bool:
    return max(pair.lower, pair.gap) <= (START_GAP if pair.is_padded else SEEN_GAP)


def _needs_rule(a: Collider, b: Collider) -> bool:
    """Whether Bullet's masks cannot tell if these two collide."""
    is_unmasked = min(a.filter_class, b.filter_class) >= MASKED_CLASSES
    return is_unmasked and a.is_solid and b.is_solid and a.owner is not b.owner


def _is_joined(side: Collider, other: Collider) -> bool:
    joined = side.owner.joined
    return joined is not None and other.owner in joined


def _is_gate(side: Collider, other: Collider) -> bool:
    """Whether a side is one-way to the other. A one-way plank still rests on a floor."""
    return not is_zero(side.solid_side) and (other.body is not None or other.walks)


def _is_for_the_mover(pair: Pair) -> bool:
    """A character's mover decides for itself, and the pair is closed while that presses on it."""
    return pair.a.walks or pair.b.walks


def _holds(side: Collider, other: Collider, contact: int) -> bool:
    return _is_gate(side, other) and one_way.blocks(
        other.shape, other.start, side.shape, side.start, side.solid_side, contact
    )


def measure(pair: Pair) -> None:
    """Sets the pair's gap and normal as its sides stand. An overlap may be given as too shallow."""
    if pair.measured_version != pair.version():
        a, b = pair.a, pair.b
        reach = 2.0 * END_GAP + _MEASURED_STEPS * (pair.distance + pair.angular_bound)
        slack = pair.slack() if pair.touching else 0.0
        found = distance(
            a.shape, a.pose, b.shape, b.pose, reach, pair.may_sink, pair.normal, slack + TOUCHING
        )
        pair.gap, pair.normal, pair.measured_version = found[0], found[1], pair.version()


@final
class _Rule:
    def __init__(self, pairing: Pairing) -> None:
        self.pairing = pairing
        self.meets = pairing.response is not Response.Ignore
        self.blocks = pairing.response is Response.Block
        self.solved = pairing.solved
        self.has_presolve = pairing.has_presolve


@final
class PairCache:
    """Owns the pairs. Each is in `by_key`, and in the `pairs` of both its colliders."""

    def __init__(self, state: PhysicsScene, broad: BroadPhase) -> None:
        self.by_key: dict[int, Pair] = {}
        self.with_presolve: dict[Pair, None] = {}
        self.one_way: dict[Pair, None] = {}
        self.stale: list[Pair] = []
        """Those to be looked at after this step, whether or not they move."""
        self._state = state
        self._broad = broad
        self._rules: dict[int, _Rule] = {}
        self._visits = 0

    def forget_rules(self) -> None:
        self._rules = {}

    def pairing(self, a: Collider, b: Collider) -> Pairing:
        return self._rule(a, b).pairing

    def for_solver(self) -> list[Pair]:
        """The pairs with a moving side that the solver may meet, or must be told to leave alone."""
        found: list[Pair] = []
        for collider in self.begin_visits():
            for pair in collider.pairs:
                if (pair.solved or pair.needs_rule) and self.visit(pair):
                    is_near = pair.touching or min(pair.lower, pair.end_gap()) < WITHIN_REACH
                    if is_near or pair.needs_rule:
                        found.append(pair)
        return found

    def begin_visits(self) -> list[Collider]:
        """Returns the colliders that move, with their pairs brought up to date."""
        self._broad.cover_motion()
        self.refresh()
        self._visits += 1
        return self._state.poses.moving

    def visit(self, pair: Pair) -> bool:
        """Works out a pair's relative motion. False if that was done since `begin_visits`."""
        if pair.visited_at == self._visits:
            return False
        pair.visited_at = self._visits
        motion = sub(pair.a.displacement, pair.b.displacement)
        pair.distance = length(motion)
        pair.angular_bound = pair.a.angular_bound + pair.b.angular_bound
        # A mesh has no one normal, so all motion counts as approach.
        pair.approach = pair.distance if pair.has_mesh else -dot(motion, pair.bound_normal)
        return True

    def involving(self, colliders: list[Collider]) -> list[Pair]:
        return list({pair: None for collider in colliders for pair in collider.pairs})

    def judge(self, pair: Pair) -> None:
        a, b = pair.a, pair.b
        rule, can_meet = self._rule(a, b), a.present and b.present and a.owner is not b.owner
        is_joined = _is_joined(a, b) or _is_joined(b, a)
        can_meet = can_meet and not is_joined
        pair.pairing, pair.has_mesh = rule.pairing, a.is_mesh() or b.is_mesh()
        pair.meets, pair.blocks = can_meet and rule.meets, can_meet and rule.blocks
        pair.solved, pair.has_presolve = can_meet and rule.solved, can_meet and rule.has_presolve
        pair.needs_rule = not pair.solved and (_needs_rule(a, b) or (is_joined and rule.solved))
        pair.is_one_way = pair.blocks and self._state.solving and (_is_gate(a, b) or _is_gate(b, a))
        if pair.is_one_way:
            self.one_way[pair] = None
            if pair.is_open:
                pair.needs_rule = pair.needs_rule or pair.solved
                pair.meets = pair.solved = False
                pair.blocks = _is_for_the_mover(pair)
        elif self.one_way:
            self.one_way.pop(pair, None)
            pair.is_open = False
        part, solid = (a, b) if b.body is None else (b, a)
        is_exact = part.shape.kind == SPHERE or part.shape.kind == solid.shape.kind == BOX
        is_exact = is_exact or (part.body is not None and len(part.body.group) > 0)
        pair.may_sink = pair.solved and solid.body is None and not (solid.walks or is_exact)
        if pair.has_presolve and pair.solved:
            self.with_presolve[pair] = None
        elif self.with_presolve:
            self.with_presolve.pop(pair, None)

    def should_be_open(self, pair: Pair) -> bool:
        """For a one-way pair, as a step begins."""
        a, b = pair.a, pair.b
        if _is_for_the_mover(pair):
            return pair.pressed_at < self._state.step_count - 1 or not pair.touching
        contact = one_way.RESTING if pair.touching and not pair.is_frozen else one_way.NEW
        return not (_holds(a, b, contact) or _holds(b, a, contact))

    def set_open(self, pair: Pair, is_open: bool) -> None:
        pair.is_open = is_open
        self.judge(pair)
        self.reset_bounds(pair)

    def reset_bounds(self, pair: Pair) -> None:
        """Starts a pair's bounds afresh, from the poses at the start of the step."""
        if pair.meets:
            a, b = pair.a, pair.b
            gap, normal, _ = distance(
                a.shape, a.start, b.shape, b.start, 2.0 * NEAR, pair.may_sink, zero()
            )
            pair.gap, pair.lower, pair.upper = gap, gap, FAR
            pair.normal = pair.bound_normal = normal
            pair.measured_version = NONE
            self.stale.append(pair)

    def refresh(self) -> None:
        """Adds and drops pairs to match the broad phase. A pair that touches is never dropped."""
        for collider in self._broad.take_refitted():
            for index in range(len(collider.pairs) - 1, -1, -1):
                pair = collider.pairs[index]
                is_near = pair.touching or overlap(pair.a.fat_bounds, pair.b.fat_bounds)
                if not (is_near and (pair.meets or pair.needs_rule or pair.is_one_way)):
                    self._drop(pair)
            if collider.present:
                for other in self._broad.neighbours(collider):
                    if other.owner is not collider.owner:
                        self._add(collider, other)

    def _rule(self, a: Collider, b: Collider) -> _Rule:
        key = a.filter_class << 31 | b.filter_class
        rule = self._rules.get(key)
        if rule is None:
            pairing = self._state.classes.pairing(a.filter_class, b.filter_class)
            rule = self._rules[key] = _Rule(pairing)
        return rule

    def _add(self, a: Collider, b: Collider) -> None:
        if a.number > b.number:
            a, b = b, a
        key = pair_key(a, b)
        if key in self.by_key:
            return
        rule = self._rule(a, b)
        if rule.meets or _needs_rule(a, b):
            pair = self.by_key[key] = Pair(a, b, rule.pairing)
            pair.index_in_a, pair.index_in_b = len(a.pairs), len(b.pairs)
            a.pairs.append(pair)
            b.pairs.append(pair)
            self.judge(pair)
            if pair.is_one_way and self.should_be_open(pair):
                self.set_open(pair, True)
            self.reset_bounds(pair)

    def _drop(self, pair: Pair) -> None:
        del self.by_key[pair_key(pair.a, pair.b)]
        if self.with_presolve:
            self.with_presolve.pop(pair, None)
        if pair.is_one_way:
            del self.one_way[pair]
        _unlink(pair.a, pair.index_in_a)
        _unlink(pair.b, pair.index_in_b)
        pair.index_in_a = pair.index_in_b = NONE


def _unlink(collider: Collider, index: int) -> None:
    """Moves the collider's last pair into the place of the one that goes."""
    last = collider.pairs.pop()
    if index < len(collider.pairs):
        collider.pairs[index] = last
        if last.a is collider:
            last.index_in_a = index
        else:
            last.index_in_b = index
