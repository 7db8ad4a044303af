"""Finding, before the solver runs, when each new contact will begin.

Bullet sees only what touches at the start of a step. So a body that is about to hit something is
moved up to the moment of impact first, and afterwards keeps only the rest of the step's motion.
That gives a true bounce, an impulse on the first step of a contact, and no tunnelling.
"""

from typing import Final

from tangency.kernel.cast import ShapeHit, is_hit, no_hit
from tangency.kernel.distance import distance
from tangency.kernel.vectors import dot, length, scale, sub
from tangency.physics.collision.pair_cache import is_seen_by_solver
from tangency.physics.collision.sweeps import first_hit
from tangency.physics.contact_settings import END_GAP, START_GAP
from tangency.physics.state.objects import Collider, Pair

SLOWEST_BOUNCE: Final = 0.2
_IMPACT_DEPTH: Final = 2e-4
"""Metres. Two boxes or two spheres are in contact for Bullet only once they overlap."""
_SETTLING: Final = 0.004
"""Metres a step. What closes more slowly is left to the solver."""
_SAME_MOMENT: Final = 5e-4
"""Metres. Two impacts are at one moment if the body goes no farther than this between them."""


def may_collide(pair: Pair) -> bool:
    """Whether a pair may come into a contact that the solver does not yet see."""
    if not _may_reach(pair) or (is_seen_by_solver(pair) and not pair.has_mesh):
        return False
    if pair.a.is_bouncy or pair.b.is_bouncy or pair.is_fast():
        return True
    # A flat side that rocks on its support lands again and again, and the solver copes.
    approach = pair.approach
    if pair.touching:  # Even a mesh then has a normal.
        approach = dot(sub(pair.b.displacement, pair.a.displacement), pair.bound_normal)
    is_settling = pair.touching and pair.angular_bound > 0.0 and approach < _SETTLING
    is_head_on = pair.lower - approach < _reached_at(pair)
    return is_head_on and not is_settling and not is_seen_by_solver(pair)


def may_bounce(pair: Pair, dt: float) -> bool:
    """Whether a pair that is in contact already closes fast enough to bounce."""
    if not (pair.a.is_bouncy or pair.b.is_bouncy):
        return False
    is_quick = pair.approach + pair.angular_bound > SLOWEST_BOUNCE * dt
    return is_quick and is_seen_by_solver(pair) and _may_reach(pair)


def hit_at_start(pair: Pair) -> ShapeHit:
    a, b = pair.a, pair.b
    gap, normal, point = distance(a.shape, a.start, b.shape, b.start, END_GAP, True, pair.normal)
    return 0.0, gap, normal, point


def next_impact(pair: Pair) -> ShapeHit:
    return impact_within(pair, -_IMPACT_DEPTH)


def impact_within(pair: Pair, gap: float) -> ShapeHit:
    """Where the predicted motion first brings a pair within a gap."""
    hit = first_hit(pair, gap, True)
    if not (is_hit(hit) or pair.touching):
        hit = _just_short(pair)
    time, depth, normal, point = hit
    if pair.a.is_round() != pair.b.is_round() and is_hit(hit) and time > 0.0 and depth < 0.0:
        # A round shape lands with no overlap, since even a slight one would trip it at a seam.
        closing = _closing(pair, hit)
        if closing >= _IMPACT_DEPTH:
            return max(time + depth / closing, 0.0), 0.0, normal, point
    return hit


def schedule(pair: Pair) -> bool:
    """Sets the time to which each side is moved ahead, unless one has an earlier impact."""
    time = pair.hit[0]
    if time > 0.0:
        if _misses(pair.a, time) or _misses(pair.b, time):
            return False
        _move_ahead(pair.a, pair.b, time)
        _move_ahead(pair.b, pair.a, time)
    return True


def _reached_at(pair: Pair) -> float:
    return -_IMPACT_DEPTH if pair.touching else START_GAP


def _may_reach(pair: Pair) -> bool:
    return pair.end_gap() < _reached_at(pair) and pair.distance + pair.angular_bound > 0.0


def _just_short(pair: Pair) -> ShapeHit:
    """A pair that ends the step a hair apart starts now, so its impact is brought forward."""
    a, b = pair.a, pair.b
    gap, normal, point = distance(a.shape, a.end, b.shape, b.end, START_GAP, True, pair.normal)
    closing = _closing(pair, (1.0, gap, normal, point))
    if gap > START_GAP or closing < _SETTLING:
        return no_hit()
    return 1.0 + (gap + _IMPACT_DEPTH) / closing, -_IMPACT_DEPTH, normal, point


def _closing(pair: Pair, hit: ShapeHit) -> float:
    """How far the two sides close along the normal in a step, at the point where they touch."""
    time, _, normal, point = hit
    return dot(
        sub(pair.b.displacement_at(point, time), pair.a.displacement_at(point, time)), normal
    )


def _misses(side: Collider, time: float) -> bool:
    body = side.body
    if body is None or body.toi < 0.0:
        return False
    return abs(body.toi - time) * length(side.displacement) > _SAME_MOMENT


def _move_ahead(side: Collider, other: Collider, time: float) -> None:
    """A kinematic solid has one pose for the solver. A body that meets it at another time is
    also moved by a `lead`, which puts the two where they would be relative to each other.
    """
    body = side.body
    if body is not None and body.toi < 0.0:
        body.toi = time
        for each in body.group:
            each.toi = time
        if other.body is None and other.moving:
            other.toi = time if other.toi < 0.0 else other.toi
            body.lead = scale(other.displacement, 0.0 if body.group else other.toi - time)
