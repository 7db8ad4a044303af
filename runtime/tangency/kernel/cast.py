"""When two moving shapes first come within a gap, by conservative advancement."""

from typing import Final

from tangency.kernel.distance import bring_forward, comes_second, to_convex, to_triangle
from tangency.kernel.gjk import Closest
from tangency.kernel.shapes import (
    MESH,
    BakedShape,
    Triangle,
    bounds_of,
    half_bounds,
    no_triangle,
    placed_support,
    triangle_support,
)
from tangency.kernel.vectors import (
    FAR,
    Pose,
    Vec,
    add_scaled,
    blend,
    cross,
    dot,
    is_zero,
    length,
    neg,
    padded,
    relative,
    rotate,
    sub,
    to_world,
    turn_between,
    union,
    unit,
    unrotate,
    zero,
)

ShapeHit = tuple[float, float, Vec, Vec]
"""A time from 0 to 1, the gap then, the normal from `b` toward `a`, and the point on `b`."""
Sweep = tuple[Pose, Pose]
"""A straight move and an even turn, from one pose to another."""

_Descent = tuple[Vec, float, float]
"""A normal, and how low a shape's core reaches along it at the start and the end of a sweep."""

TOLERANCE: Final = 1e-4
"""Metres. A hit may be this much short of the gap that was asked for."""
_MOST_ADVANCES: Final = 96
_LEAST_ADVANCE: Final = 1.0 / 24.0
_NOT_CLOSING: Final = 1e-9


def no_hit() -> ShapeHit:
    return FAR, FAR, (0.0, 1.0, 0.0), zero()


def is_hit(hit: ShapeHit) -> bool:
    return hit[0] < FAR


def cast(
    a: BakedShape,
    pose: Pose,
    motion: Vec,
    b: BakedShape,
    triangle: Triangle,
    target: float,
    latest: float,
) -> ShapeHit:
    """For `a` moving without a turn, in the space of a convex `b` or of one triangle.

    What is within `target` at the start counts only if it gets nearer.
    """
    time, normal = 0.0, zero()
    for _ in range(_MOST_ADVANCES):
        moved = add_scaled(pose[0], motion, time), pose[1]
        gap, normal, point = _measure(a, moved, b, triangle, FAR, normal)
        closing = -dot(motion, normal)
        if closing <= _NOT_CLOSING:
            break
        if gap <= target + TOLERANCE:
            return time, gap, normal, point
        time += (gap - target) / closing
        if time > latest:
            break
    return no_hit()


def time_of_impact(
    a: BakedShape, sweep_a: Sweep, b: BakedShape, sweep_b: Sweep, target: float, blocking: bool
) -> ShapeHit:
    """The first time at which the shapes are within `target`, which may be negative.

    With `blocking`, what is already that near counts only if it gets nearer, and a slight turn
    may be noticed a little late.
    """
    if comes_second(a, b):
        time, gap, normal, point = time_of_impact(b, sweep_b, a, sweep_a, target, blocking)
        return (time, gap, neg(normal), add_scaled(point, normal, gap)) if time < FAR else no_hit()
    if a.kind == MESH:
        return _between_meshes(a, sweep_a, b, sweep_b, target, blocking)
    turn_a = length(turn_between(sweep_a[0][1], sweep_a[1][1]))
    turn_b = length(turn_between(sweep_b[0][1], sweep_b[1][1]))
    start, end = relative(sweep_b[0], sweep_a[0]), relative(sweep_b[1], sweep_a[1])
    # Only the part of `b` that `a` can reach matters, however large `b` is.
    arm = max(length(start[0]), length(end[0])) + a.bounding_radius + a.convex_radius
    angular = turn_a * a.bounding_radius + turn_b * min(b.bounding_radius, arm)
    if b.kind != MESH:
        return _advance(a, sweep_a, b, sweep_b, no_triangle(), angular, target, blocking, 1.0)
    best = no_hit()
    half = padded(half_bounds(a, start[1]), angular + max(target, 0.0) + TOLERANCE)
    indices = b.triangles_along(start[0], sub(end[0], start[0]), half)
    bring_forward(indices, b, end[0])
    # A point of a turning shape keeps within this of its chord. Past a turning mesh it may not.
    arc = FAR if turn_b > 0.0 else turn_a * turn_a * a.bounding_radius / 4.0
    margin, first = a.convex_radius + target + TOLERANCE + arc, (zero(), 0.0, 0.0)
    for index in indices:
        triangle, latest = b.triangle(index), min(best[0], 1.0)
        if _clear_until(first, triangle, margin) > latest:
            continue
        own = _descent(a, start, end, triangle)
        if is_zero(first[0]):
            first = own
        if _clear_until(own, triangle, margin) <= latest:
            hit = _advance(a, sweep_a, b, sweep_b, triangle, angular, target, blocking, latest)
            if hit[0] < best[0] or (hit[0] == best[0] and hit[1] < best[1]):
                best = hit
    return best


def _between_meshes(
    a: BakedShape, sweep_a: Sweep, b: BakedShape, sweep_b: Sweep, target: float, blocking: bool
) -> ShapeHit:
    start, end = sweep_a
    reach = union(
        bounds_of(b, relative(start, sweep_b[0]), max(target, 0.0) + TOLERANCE),
        bounds_of(b, relative(end, sweep_b[1]), max(target, 0.0) + TOLERANCE),
    )
    best = no_hit()
    for index in a.triangles_in(reach):
        face = a.face(index)
        path = (to_world(start, face.centre), start[1]), (to_world(end, face.centre), end[1])
        hit = time_of_impact(face, path, b, sweep_b, target, blocking)
        if hit[0] < best[0]:
            best = hit
    return best


def _descent(a: BakedShape, start: Pose, end: Pose, triangle: Triangle) -> _Descent:
    normal = unit(cross(sub(triangle[1], triangle[0]), sub(triangle[2], triangle[0])))
    normal = normal if dot(normal, sub(start[0], triangle[0])) >= 0.0 else neg(normal)
    before, after = placed_support(a, start, neg(normal)), placed_support(a, end, neg(normal))
    return normal, dot(normal, before), dot(normal, after)


def _clear_until(descent: _Descent, triangle: Triangle, margin: float) -> float:
    """A time before which the shape is sure to be more than `margin` above the triangle."""
    normal, before, after = descent
    top = dot(normal, triangle_support(triangle, normal)) + margin
    if before <= top or is_zero(normal):
        return 0.0
    return FAR if after > top else (before - top) / (before - after)


def _advance(
    a: BakedShape,
    sweep_a: Sweep,
    b: BakedShape,
    sweep_b: Sweep,
    triangle: Triangle,
    angular: float,
    target: float,
    blocking: bool,
    latest: float,
) -> ShapeHit:
    """`angular` bounds how far turning moves the surfaces in the whole sweep."""
    motion = sub(sub(sweep_a[1][0], sweep_a[0][0]), sub(sweep_b[1][0], sweep_b[0][0]))
    travel = length(motion) + angular
    if blocking and angular < min(a.inner_radius, b.inner_radius):
        angular = 0.0
    # A turn makes the bound so cautious that progress could stall, so some advance is assured.
    least = 0.0
    if angular > TOLERANCE:
        least = min(_LEAST_ADVANCE, (a.inner_radius + b.inner_radius) / (2.0 * travel))
    time, normal = 0.0, zero()
    for _ in range(_MOST_ADVANCES):
        frame = blend(sweep_b[0], sweep_b[1], time)
        pose = relative(frame, blend(sweep_a[0], sweep_a[1], time))
        reach = travel * (latest - time) + max(target, 0.0) + TOLERANCE
        gap, normal, point = _measure(a, pose, b, triangle, reach, normal)
        approach = -dot(unrotate(frame[1], motion), normal)
        closing = approach + angular
        if gap <= target + TOLERANCE and (closing > _NOT_CLOSING or not blocking):
            return time, gap, rotate(frame[1], normal), to_world(frame, point)
        if closing <= _NOT_CLOSING or gap > reach:
            break
        assured = min(least, (gap - target) / approach) if approach > 0.0 else least
        time += max((gap - target) / closing, assured)
        if time > latest:
            break
    return no_hit()


def _measure(
    a: BakedShape, pose: Pose, b: BakedShape, triangle: Triangle, reach: float, guess: Vec
) -> Closest:
    if b.kind == MESH:
        return to_triangle(a, pose, b, triangle, reach, True)
    return to_convex(a, pose, b, reach, True, guess)


def shape_cast(a: BakedShape, pose_a: Pose, motion: Vec, b: BakedShape, pose_b: Pose) -> ShapeHit:
    """Where `a` first touches a still `b`. If it starts in touch, only heading in is a hit."""
    pose, motion = relative(pose_b, pose_a), unrotate(pose_b[1], motion)
    if b.kind == MESH:
        time, gap, normal, point = _cast_on_mesh(a, pose, motion, b)
    else:
        time, gap, normal, point = cast(a, pose, motion, b, no_triangle(), 0.0, 1.0)
    return time, gap, rotate(pose_b[1], normal), to_world(pose_b, point)


def _cast_on_mesh(a: BakedShape, pose: Pose, motion: Vec, mesh: BakedShape) -> ShapeHit:
    """A triangle behind a surface that `a` starts on is part of that surface, and no obstacle."""
    half = padded(half_bounds(a, pose[1]), TOLERANCE)
    touched: list[tuple[Closest, Triangle]] = []
    for index in mesh.triangles_along(pose[0], zero(), half):
        found = to_triangle(a, pose, mesh, mesh.triangle(index), TOLERANCE, True)
        if found[0] <= TOLERANCE:
            touched.append((found, mesh.triangle(index)))
    surfaces: list[Closest] = []
    for found, triangle in sorted(touched):
        if not _is_behind(triangle, surfaces):
            if dot(motion, found[1]) < -_NOT_CLOSING:
                return 0.0, found[0], found[1], found[2]
            surfaces.append(found)
    best = no_hit()
    for index in mesh.triangles_along(pose[0], motion, half):
        triangle = mesh.triangle(index)
        if not _is_behind(triangle, surfaces):
            hit = cast(a, pose, motion, mesh, triangle, 0.0, min(best[0], 1.0))
            if hit[0] < best[0]:
                best = hit
    return best


def _is_behind(triangle: Triangle, surfaces: list[Closest]) -> bool:
    for _, normal, point in surfaces:
        highest = max(
            dot(triangle[0], normal), max(dot(triangle[1], normal), dot(triangle[2], normal))
        )
        if highest <= dot(point, normal) + 1e-6:
            return True
    return False
