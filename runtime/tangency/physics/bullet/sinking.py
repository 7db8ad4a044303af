"""Lifting flat-sided bodies out of the solids that they sink into.

Except between two boxes, Bullet finds one point of a contact in a step, and forgets those that
slide. So a face that lands or slides is held up by one corner while the others sink.
"""

from typing import Final

from tangency.kernel.distance import distance
from tangency.kernel.vectors import Pose, add, add_scaled, cross, dot, scale, sub, turned
from tangency.physics.state.objects import Body, Collider, Pair

SLOP: Final = 0.001
"""Metres. A body may rest this deep, where Bullet is sure to keep its contact."""
_EASE_OUT_SPEED: Final = 1.5
"""Metres a second, for an overlap that was there before the step."""


def lift(pair: Pair, part: Collider, body: Body, dt: float) -> Pose:
    """The body's pose after the least push that takes its deepest point out of a solid.

    In a lasting contact, that point also stops sinking. The body's velocity must be exact.
    """
    solid, pose = pair.other(part), body.pose()
    guess = pair.normal_toward(part, pair.normal)
    gap, normal, point = distance(part.shape, part.pose, solid.shape, solid.pose, 0.0, True, guess)
    point = add_scaled(point, normal, gap)
    depth = min(-gap - SLOP / 2.0, max(pair.lower - gap, 0.0) + _EASE_OUT_SPEED * dt)
    give = body.inverse_mass_at(point, normal)
    if depth <= 0.0 or give * body.mass < 0.1:  # Locks may leave it no good way out.
        return pose
    arm = sub(point, pose[0])
    own = add(body.velocity, cross(body.spin, arm))
    closing = dot(normal, sub(scale(solid.displacement_at(point, 1.0), 1.0 / dt), own))
    if pair.touching and closing > 0.0:
        impulse = scale(normal, closing / give)
        body.velocity = add(body.velocity, body.velocity_from(impulse))
        body.spin = add(body.spin, body.spin_from(cross(arm, impulse)))
    push = scale(normal, depth / give)
    turn = body.spin_from(cross(arm, push))
    return add(pose[0], body.velocity_from(push)), turned(pose[1], turn)
