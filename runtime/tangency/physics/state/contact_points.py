"""The point and the normal that events give for a contact.

They are worked out only when asked for, and asking changes nothing that the step reads.
"""

from typing import Final

from tangency.kernel.distance import distance
from tangency.kernel.gjk import Closest
from tangency.kernel.vectors import Pose, Vec, add, add_scaled, zero
from tangency.physics.state.objects import Collider, Pair

_REACH: Final = 0.05
"""Metres. A pair that is in contact is nearer than this."""


def contact_point(a: Collider, b: Collider, found: Closest) -> Vec:
    """Midway between the two surfaces, but deep inside a trigger it stays in the smaller shape."""
    gap, normal, on_b = found
    first, second = a.shape, b.shape
    size_a = first.bounding_radius + first.convex_radius
    if b.is_mesh() or (not a.is_mesh() and size_a <= second.bounding_radius + second.convex_radius):
        return add_scaled(on_b, normal, gap - max(gap / 2.0, -first.inner_radius))
    return add_scaled(on_b, normal, max(gap / 2.0, -second.inner_radius))


def describe(pair: Pair) -> None:
    if pair.described_version != pair.version() and not pair.is_frozen:
        describe_at(pair, pair.a.pose, pair.b.pose)


def describe_at(pair: Pair, pose_a: Pose, pose_b: Pose) -> None:
    found = distance(pair.a.shape, pose_a, pair.b.shape, pose_b, _REACH, True, pair.normal)
    pair.point, pair.facing = contact_point(pair.a, pair.b, found), add(found[1], zero())
    pair.described_version = pair.version()


def describe_as_hit(pair: Pair) -> None:
    pair.point, pair.facing = pair.hit[3], add(pair.hit[2], zero())
    pair.described_version = pair.version()


def describe_contacts(collider: Collider) -> None:
    """Before a collider jumps or changes, notes its contacts as they are, for their Ends."""
    for pair in collider.pairs:
        if pair.touching:
            describe(pair)
            pair.is_frozen = True
