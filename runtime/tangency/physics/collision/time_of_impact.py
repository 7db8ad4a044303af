"""When two moving solids first reach a gap, by advancing to the next possible touch."""

from collections.abc import Sequence
from itertools import pairwise
from math import asin, copysign, dist, hypot, inf
from typing import NamedTuple

from tangency.geometry.solid import BakedShape, sphere
from tangency.physics.collision.narrow_phase import NarrowPhase, Placed, Triple
from tangency.physics.state.colliders import ColliderTable

PROBE = sphere(0.01)
"""A ball of any radius is this one and a gap, because Bullet never frees a shape."""
_MOST_ADVANCES = 96
TOLERANCE = 1e-4
LEAST_ADVANCE = 1 / 24

Knot = tuple[float, Triple, Sequence[float]]
"""A time from 0 to 1, with the position and rotation at that time."""


class ShapeHit(NamedTuple):
    """The normal points from the second solid toward the first. The point is on the second."""

    time: float
    gap: float
    normal: Triple
    point: Triple


class Sweep(NamedTuple):
    """A solid that goes straight from knot to knot."""

    solid: BakedShape
    knots: Sequence[Knot]

    def at(self, time: float) -> Placed:
        (t0, p0, q0), (t1, p1, q1) = self.knots[:2] if time < self.knots[1][0] else self.knots[-2:]
        share = (time - t0) / (t1 - t0) if t1 > t0 else 1.0
        rest = 1 - share
        (ax, ay, az), (bx, by, bz) = p0, p1
        position = (ax + (bx - ax) * share, ay + (by - ay) * share, az + (bz - az) * share)
        if q0 == q1:
            return Placed(self.solid, position, q0)
        (ax, ay, az, aw), (bx, by, bz, bw) = q0, q1
        share = copysign(share, ax * bx + ay * by + az * bz + aw * bw)
        x, y = ax * rest + bx * share, ay * rest + by * share
        z, w = az * rest + bz * share, aw * rest + bw * share
        size = hypot(x, y, z, w)
        return Placed(self.solid, position, (x / size, y / size, z / size, w / size))


def path_of(colliders: ColliderTable, row: int, via: Knot | None = None) -> Sweep:
    """A collider's motion in this step."""
    start = (0.0, colliders.start_position[row].tolist(), colliders.start_rotation[row].tolist())
    end = (1.0, colliders.position[row].tolist(), colliders.rotation[row].tolist())
    return Sweep(colliders.solid[row], (start, end) if via is None else (start, via, end))


def time_of_impact(
    narrow: NarrowPhase, a: Sweep, b: Sweep, gap: float, *, closing_only: bool = False
) -> ShapeHit | None:
    """The first time at which the solids are within `gap`.

    With `closing_only`, what is already that near but is not getting nearer does not count.
    """
    times = sorted({knot[0] for path in (a, b) for knot in path.knots})
    for start, end in pairwise(times):
        if touch := _first_touch_between(narrow, a, b, gap, closing_only, start, end):
            return touch
    return None


def _swing(start: Placed, end: Placed) -> float:
    q0, q1 = start.rotation, end.rotation
    if q0 == q1:
        return 0.0
    chord = min(dist(q0, q1), dist(q0, [-part for part in q1]))
    return 4 * asin(min(chord / 2, 1)) * start.solid.reach


def _first_touch_between(
    narrow: NarrowPhase,
    a: Sweep,
    b: Sweep,
    target: float,
    closing_only: bool,
    start: float,
    end: float,
) -> ShapeHit | None:
    first, second, last_a, last_b = a.at(start), b.at(start), a.at(end), b.at(end)
    x, y, z = (
        (a1 - a0) - (b1 - b0)
        for a0, a1, b0, b1 in zip(
            first.position, last_a.position, second.position, last_b.position, strict=True
        )
    )
    angular_bound = _swing(first, last_a) + _swing(second, last_b)
    travel = hypot(x, y, z) + angular_bound
    if closing_only and angular_bound < min(a.solid.depth, b.solid.depth):
        # Blocking pairs can afford to be found a little late, and that saves many advances.
        angular_bound = 0.0
    # A turn makes the bound so cautious that progress could stall, so some advance is assured.
    least = (
        min(LEAST_ADVANCE, (a.solid.depth + b.solid.depth) / (2 * travel))
        if angular_bound > TOLERANCE
        else 0.0
    )
    # A mesh gives a point for every triangle in reach, so it is looked at a stretch at a time.
    longest = max(travel / 32, 0.25) if a.solid.depth * b.solid.depth == 0 else inf
    done = 0.0
    for _ in range(_MOST_ADVANCES):
        reach = min(travel * (1 - done), longest)
        advance = longest / travel if reach == longest else inf
        for gap, normal, point in narrow.closest(first, second, reach + max(target, 0) + TOLERANCE):
            closing = angular_bound - x * normal[0] - y * normal[1] - z * normal[2]
            if gap <= target + TOLERANCE and (closing > 1e-9 or not closing_only):
                return ShapeHit(start + done * (end - start), gap, normal, point)
            if closing > 0:
                advance = min(advance, max((gap - target) / closing, least))
        if done + advance > 1:
            return None
        done += advance
        time = start + done * (end - start)
        first, second = a.at(time), b.at(time)
    return None
