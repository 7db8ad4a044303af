"""The move that takes one collider out of another."""

from typing import Final

from tangency.kernel.distance import distance
from tangency.kernel.vectors import FAR, Vec, add_scaled, neg, scale, up, zero
from tangency.physics.state.objects import Collider

_HALVINGS: Final = 12
_FAVOUR_FOR_UP: Final = 2.0


def way_out(own: Collider, other: Collider) -> Vec | None:
    """A mesh has no inside, and its deepest triangle may point anywhere. So ways are tried."""
    gap, normal = distance(own.shape, own.pose, other.shape, other.pose, 0.0, True, zero())[:2]
    if not other.is_mesh():
        return scale(normal, -gap)
    best, least = zero(), FAR
    for way, favour in [(up(), _FAVOUR_FOR_UP), (normal, 1.0), (neg(up()), 1.0)]:
        near, far = 0.0, 2.0 * (own.shape.bounding_radius + own.shape.convex_radius) + 0.01
        if _is_clear(own, other, way, far):
            for _ in range(_HALVINGS):
                middle = (near + far) / 2.0
                near, far = (near, middle) if _is_clear(own, other, way, middle) else (middle, far)
            if far / favour < least:
                best, least = scale(way, far), far / favour
    return best if least < FAR else None


def _is_clear(own: Collider, other: Collider, way: Vec, reach: float) -> bool:
    moved = add_scaled(own.pose[0], way, reach), own.pose[1]
    return distance(own.shape, moved, other.shape, other.pose, 0.0, False, zero())[0] > 0.0
