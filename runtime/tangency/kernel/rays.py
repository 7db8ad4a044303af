"""Rays against shapes. A ray that starts inside a convex shape or a filled mesh misses it."""

import math
from typing import Final

from tangency.kernel.closest import on_segment
from tangency.kernel.shapes import BOX, CAPSULE, CYLINDER, HULL, SPHERE, BakedShape, Triangle
from tangency.kernel.vectors import (
    FAR,
    Pose,
    Vec,
    add_scaled,
    cross,
    dot,
    length,
    level,
    neg,
    rotate,
    scale,
    sub,
    to_local,
    unit,
    unrotate,
    zero,
)

RayHit = tuple[float, Vec]
"""A distance, which is FAR for a miss, and the normal there."""
_Span = tuple[float, float, Vec]
"""Where a ray enters and leaves a convex region, and the normal where it enters."""

_ON_SURFACE: Final = -1e-9


def raycast(shape: BakedShape, pose: Pose, origin: Vec, direction: Vec, limit: float) -> RayHit:
    """`direction` has length 1. A hollow mesh is hit on both sides. The normal faces the ray."""
    start, way = to_local(pose, origin), unrotate(pose[1], direction)
    if shape.kind == SPHERE:
        found = _entry(_round(start, way, shape.convex_radius))
    elif shape.kind == CAPSULE:
        found = _on_capsule(start, way, shape.convex_radius, shape.half_extents)
    elif shape.kind == BOX:
        found = _entry(_in_box(start, way, shape.half_extents))
    elif shape.kind == CYLINDER:
        found = _entry(_in_cylinder(start, way, shape.half_extents[0], shape.half_extents[1]))
    elif shape.kind == HULL:
        found = _entry(_in_hull(start, way, shape))
    else:
        found = _on_mesh(start, way, limit, shape)
    return (found[0], rotate(pose[1], found[1])) if found[0] <= limit else _miss()


def is_inside(mesh: BakedShape, point: Vec) -> bool:
    """Whether a filled mesh holds a point of its own space: a ray from there leaves it first."""
    half = mesh.half_extents
    if abs(point[0]) >= half[0] or abs(point[1]) >= half[1] or abs(point[2]) >= half[2]:
        return False
    askew = unit((0.2673, 0.8415, 0.4696))  # It is unlikely to meet an edge.
    nearest, leaves = FAR, False
    for index in mesh.triangles_along(point, scale(askew, 2.0 * mesh.bounding_radius), zero()):
        triangle = mesh.triangle(index)
        reach = on_triangle(point, askew, triangle)[0]
        if reach < nearest:
            nearest, leaves = reach, _leaves_by(triangle, askew)
    return leaves and nearest > 0.0


def on_triangle(origin: Vec, direction: Vec, triangle: Triangle) -> RayHit:
    first, second = sub(triangle[1], triangle[0]), sub(triangle[2], triangle[0])
    normal, offset = cross(first, second), sub(origin, triangle[0])
    facing = dot(direction, normal)
    if facing * facing <= 1e-24 * dot(normal, normal):
        return _miss()
    moment = cross(direction, offset)
    u, v, time = (
        dot(second, moment) / facing,
        -dot(first, moment) / facing,
        -dot(offset, normal) / facing,
    )
    if min(min(u, v), min(1.0 - u - v, time)) < _ON_SURFACE:
        return _miss()
    return max(time, 0.0), unit(normal if facing < 0.0 else neg(normal))


def _miss() -> RayHit:
    return FAR, zero()


def _entry(span: _Span) -> RayHit:
    enter, leave, normal = span
    return (max(enter, 0.0), normal) if _ON_SURFACE <= enter <= leave else _miss()


def _clipped(span: _Span, normal: Vec, height: float, rate: float) -> _Span:
    """The part of a span behind a plane. The ray starts `height` above it, and rises at `rate`."""
    enter, leave, entered_by = span
    if abs(rate) < 1e-14:
        return (FAR, -FAR, entered_by) if height > 1e-12 else span
    time = -height / rate
    if rate > 0.0:
        return enter, min(leave, time), entered_by
    return (time, leave, normal) if time > enter else span


def _in_slab(span: _Span, axis: Vec, origin: Vec, direction: Vec, half: float) -> _Span:
    height, rate = dot(origin, axis), dot(direction, axis)
    return _clipped(_clipped(span, axis, height - half, rate), neg(axis), -height - half, -rate)


def _in_box(origin: Vec, direction: Vec, half: Vec) -> _Span:
    span = _in_slab((-FAR, FAR, zero()), (1.0, 0.0, 0.0), origin, direction, half[0])
    span = _in_slab(span, (0.0, 1.0, 0.0), origin, direction, half[1])
    return _in_slab(span, (0.0, 0.0, 1.0), origin, direction, half[2])


def _round(origin: Vec, direction: Vec, radius: float) -> _Span:
    """Within `radius` of the centre. The direction may have any length."""
    speed = dot(direction, direction)
    if speed < 1e-30:
        return (-FAR, FAR, zero()) if length(origin) <= radius else (FAR, -FAR, zero())
    middle = -dot(origin, direction) / speed
    nearest = add_scaled(origin, direction, middle)
    room = radius * radius - dot(nearest, nearest)
    if room < 0.0:
        return FAR, -FAR, zero()
    half = math.sqrt(room / speed)
    return middle - half, middle + half, unit(add_scaled(nearest, direction, -half))


def _in_cylinder(origin: Vec, direction: Vec, radius: float, half: float) -> _Span:
    side = _round(level(origin), level(direction), radius)
    return _in_slab(side, (0.0, 1.0, 0.0), origin, direction, half)


def _on_capsule(origin: Vec, direction: Vec, radius: float, end: Vec) -> RayHit:
    if length(sub(origin, on_segment(origin, neg(end), end))) < radius + _ON_SURFACE:
        return _miss()
    time = _entry(_in_cylinder(origin, direction, radius, end[1]))[0]
    time = min(time, _entry(_round(sub(origin, end), direction, radius))[0])
    time = min(time, _entry(_round(sub(origin, neg(end)), direction, radius))[0])
    if time == FAR:
        return _miss()
    point = add_scaled(origin, direction, time)
    return time, unit(sub(point, on_segment(point, neg(end), end)))


def _in_hull(origin: Vec, direction: Vec, shape: BakedShape) -> _Span:
    span, planes = (-FAR, FAR, zero()), shape.planes
    for at in range(0, len(planes), 4):
        normal = planes[at], planes[at + 1], planes[at + 2]
        span = _clipped(span, normal, dot(origin, normal) - planes[at + 3], dot(direction, normal))
        if span[0] > span[1]:
            break
    return span


def _on_mesh(origin: Vec, direction: Vec, limit: float, shape: BakedShape) -> RayHit:
    best = _miss()
    farthest = min(limit, length(origin) + shape.bounding_radius)
    for index in shape.triangles_along(origin, scale(direction, farthest), zero()):
        triangle = shape.triangle(index)
        found = on_triangle(origin, direction, triangle)
        if found[0] < best[0] and not (shape.is_filled and _leaves_by(triangle, direction)):
            best = found
    return best


def _leaves_by(triangle: Triangle, direction: Vec) -> bool:
    a, b, c = triangle
    return dot(cross(sub(b, a), sub(c, a)), direction) > 0.0
