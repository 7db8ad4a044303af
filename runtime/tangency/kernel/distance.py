"""The gap between any two shapes. It is negative where they overlap.

Each function takes a `reach`: a gap beyond it may be given as any lesser gap that is still beyond.
Without `deep`, an overlap may be given as shallower than it is, which is much quicker.
"""

import math
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from tangency.kernel.closest import between_segments, is_over_triangle, on_segment
from tangency.kernel.epa import core_penetration
from tangency.kernel.gjk import TOUCHING, Closest, core_distance, vertex_toward
from tangency.kernel.rays import is_inside
from tangency.kernel.shapes import (
    BOX,
    CAPSULE,
    MESH,
    SPHERE,
    BakedShape,
    Triangle,
    bounds_of,
    no_triangle,
    placed_support,
    point_within,
    sphere,
    triangle_support,
)
from tangency.kernel.vectors import (
    FAR,
    Bounds,
    Pose,
    Vec,
    add,
    add_scaled,
    cross,
    dot,
    highest,
    identity,
    is_zero,
    length,
    lerp,
    lowest,
    neg,
    perpendicular,
    relative,
    rotate,
    scale,
    sub,
    to_world,
    unit,
    unrotate,
    up,
    zero,
)

_SHALLOW: Final = 0.005
"""Metres. What has sunk less than this into a triangle leaves by its face, and not by an edge."""
_JUST_CLEAR: Final = 1e-4


def distance(
    a: BakedShape,
    pose_a: Pose,
    b: BakedShape,
    pose_b: Pose,
    reach: float,
    deep: bool,
    guess: Vec,
    slack: float = TOUCHING,
) -> Closest:
    """`guess` is the normal that they had before, or zero.

    Once a triangle is found within `slack`, others count only if they are nearer by that much.
    """
    if comes_second(a, b):
        return flipped(distance(b, pose_b, a, pose_a, reach, deep, neg(guess), slack))
    pose = relative(pose_b, pose_a)
    guess = unrotate(pose_b[1], guess)
    if a.kind == MESH:
        gap, normal, point = _between_meshes(a, pose, b, reach, guess)
    elif b.is_filled and is_inside(b, point_within(a, pose)):
        gap, normal, point = _out_of_mesh(a, pose, b)
    elif b.kind == MESH:
        gap, normal, point = _to_mesh(a, pose, b, reach, deep, guess, slack)
    else:
        gap, normal, point = to_convex(a, pose, b, reach, deep, guess)
    return gap, rotate(pose_b[1], normal), to_world(pose_b, point)


def comes_second(a: BakedShape, b: BakedShape) -> bool:
    """Whether the work is best done in the space of `a`: a mesh's, or else the larger box's."""
    if a.kind == MESH and b.kind == MESH:
        return len(a.points) > len(b.points)
    if a.kind == MESH or b.kind == MESH:
        return b.kind != MESH
    return a.kind == BOX and (b.kind != BOX or a.bounding_radius > b.bounding_radius)


def flipped(found: Closest) -> Closest:
    """The same, with the two shapes the other way round."""
    gap, normal, point = found
    return gap, neg(normal), add_scaled(point, normal, gap)


def to_convex(
    a: BakedShape, pose: Pose, b: BakedShape, reach: float, deep: bool, guess: Vec
) -> Closest:
    """`pose` and the result are in the space of `b`."""
    radii = a.convex_radius + b.convex_radius
    if a.kind <= CAPSULE and b.kind <= CAPSULE:
        gap, normal, point = _between_segments(a, pose, b)
    elif a.kind == SPHERE and b.kind == BOX:
        gap, normal, point = point_to_box(pose[0], b.half_extents)
    else:
        gap, normal, point = _over_box_face(a, pose, b) if b.kind == BOX else (FAR, zero(), zero())
        if gap == FAR:
            if is_zero(guess):
                guess = unit(pose[0]) if is_zero(normal) else normal
            gap, normal, point = _general(a, pose, b, no_triangle(), guess, reach + radii, deep)
    return gap - radii, normal, add_scaled(point, normal, b.convex_radius)


def to_triangle(
    a: BakedShape, pose: Pose, mesh: BakedShape, triangle: Triangle, reach: float, deep: bool
) -> Closest:
    """`pose`, `triangle` and the result are in one space. Both sides of the triangle count."""
    winding = unit(cross(sub(triangle[1], triangle[0]), sub(triangle[2], triangle[0])))
    normal = winding if dot(winding, sub(pose[0], triangle[0])) >= 0.0 else neg(winding)
    nearest = placed_support(a, pose, neg(normal))
    height, radius = dot(normal, sub(nearest, triangle[0])), a.convex_radius
    is_over = height > -_SHALLOW and is_over_triangle(nearest, triangle, winding)
    if (is_over or height - radius > reach) and not is_zero(normal):
        return height - radius, normal, add_scaled(nearest, normal, -height)
    if a.kind <= CAPSULE:
        gap, normal, point = _segment_to_triangle(a, pose, triangle, winding, normal)
    else:
        gap, normal, point = _general(a, pose, mesh, triangle, normal, reach, deep)
    return gap - radius, normal, point


def point_to_box(point: Vec, half: Vec) -> Closest:
    inside = lowest(highest(point, neg(half)), half)
    outward = sub(point, inside)
    gap = length(outward)
    if gap > 0.0:
        return gap, scale(outward, 1.0 / gap), inside
    gap, normal = _nearest_face(point, half)
    return gap, normal, add_scaled(point, normal, -gap)


def gap_between_bounds(a: Bounds, b: Bounds) -> float:
    """It is 0 if they overlap."""
    return length(highest(highest(sub(a[0], b[1]), sub(b[0], a[1])), (0.0, 0.0, 0.0)))


def _general(
    a: BakedShape,
    pose: Pose,
    b: BakedShape,
    triangle: Triangle,
    guess: Vec,
    reach: float,
    deep: bool,
) -> Closest:
    if is_zero(guess):
        guess = up()
    found = core_distance(a, pose, b, triangle, guess, max(reach, 0.0))
    if found[0] > 0.0:
        return found
    if not deep:
        return 0.0, guess, found[2]
    if b.kind == MESH:
        found = _slight_overlap(a, pose, b, triangle, guess)
        if found[0] > -_SHALLOW:
            return found
    return core_penetration(a, pose, b, triangle, guess)


def _slight_overlap(
    a: BakedShape, pose: Pose, mesh: BakedShape, triangle: Triangle, normal: Vec
) -> Closest:
    """Lifts `a` just clear and measures there, twice. It finds the way out nearest to `normal`."""
    gap, point = dot(vertex_toward(a, pose, mesh, triangle, neg(normal))[0], normal), zero()
    for _ in range(2):
        lift = scale(normal, _JUST_CLEAR - gap)
        lifted = add(pose[0], lift), pose[1]
        gap, normal, point = core_distance(a, lifted, mesh, triangle, normal, FAR)
        gap -= dot(lift, normal)
    return min(gap, 0.0), normal, point


def _to_mesh(
    a: BakedShape, pose: Pose, mesh: BakedShape, reach: float, deep: bool, guess: Vec, slack: float
) -> Closest:
    """With no triangle in reach, the gap is a little more than `reach`."""
    best: Closest = (reach + TOUCHING, up() if is_zero(guess) else guess, pose[0])
    indices = mesh.triangles_in(bounds_of(a, pose, max(reach, 0.0)))
    bottom = placed_support(a, pose, neg(best[1]))
    bring_forward(indices, mesh, bottom)
    for index in indices:
        triangle = mesh.triangle(index)
        # The plane of the best so far parts `a` from most of the other triangles.
        clearance = dot(best[1], sub(bottom, triangle_support(triangle, best[1])))
        to_beat = best[0] - (slack if best[0] < slack else TOUCHING)
        if clearance - a.convex_radius < to_beat:
            found = to_triangle(a, pose, mesh, triangle, to_beat, deep)
            if found[0] < best[0]:
                best, bottom = found, placed_support(a, pose, neg(found[1]))
            if best[0] <= 0.0 and not deep:
                break
    return best


def _out_of_mesh(a: BakedShape, pose: Pose, mesh: BakedShape) -> Closest:
    """For a shape whose middle is inside a filled mesh: the way out by the nearest face."""
    middle = point_within(a, pose), pose[1]
    reach = min(mesh.half_extents[0], min(mesh.half_extents[1], mesh.half_extents[2]))
    _, inward, point = _to_mesh(sphere(0.0), middle, mesh, reach + TOUCHING, True, zero(), 0.0)
    last = placed_support(a, pose, inward)
    return -dot(inward, sub(last, point)) - a.convex_radius, neg(inward), point


def _between_meshes(a: BakedShape, pose: Pose, b: BakedShape, reach: float, guess: Vec) -> Closest:
    """Two meshes that overlap have no one depth, so their gap is given as 0."""
    best: Closest = (reach + TOUCHING, up() if is_zero(guess) else guess, pose[0])
    back = relative(pose, (zero(), identity()))
    if b.is_filled and is_inside(b, point_within(a, pose)):
        return 0.0, best[1], point_within(a, pose)
    if a.is_filled and is_inside(a, point_within(b, back)):
        return 0.0, best[1], point_within(b, (zero(), identity()))
    for index in a.triangles_in(bounds_of(b, back, max(reach, 0.0))):
        face, within = a.face(index), min(best[0], reach)
        placed = to_world(pose, face.centre), pose[1]
        found = _to_mesh(face, placed, b, within, False, best[1], TOUCHING)
        if found[0] <= TOUCHING / 2.0:
            return 0.0, found[1], found[2]
        if found[0] < within:
            best = found
    return best


def bring_forward(indices: vec[i64], mesh: BakedShape, point: Vec) -> None:
    """Puts first a triangle that the point is over, since that is likely to be the nearest."""
    for at in range(i64(0), len(indices)):
        a, b, c = mesh.triangle(indices[at])
        if is_over_triangle(point, (a, b, c), cross(sub(b, a), sub(c, a))):
            indices[0], indices[at] = indices[at], indices[0]
            return


def _nearest_face(point: Vec, half: Vec) -> tuple[float, Vec]:
    """The face of a box that a point is farthest outside, with its height above that face."""
    x, y, z = abs(point[0]) - half[0], abs(point[1]) - half[1], abs(point[2]) - half[2]
    if y >= x and y >= z:
        return y, (0.0, math.copysign(1.0, point[1]), 0.0)
    if x >= z:
        return x, (math.copysign(1.0, point[0]), 0.0, 0.0)
    return z, (0.0, 0.0, math.copysign(1.0, point[2]))


def _over_box_face(a: BakedShape, pose: Pose, b: BakedShape) -> Closest:
    """Exact if the nearest point of `a` is nearer to one face than to any other. Else FAR.

    Most contacts in a level are with the face of a floor or a wall.
    """
    normal = _nearest_face(pose[0], b.half_extents)[1]
    nearest = placed_support(a, pose, neg(normal))
    gap, face, point = point_to_box(nearest, b.half_extents)
    return gap if dot(face, normal) >= 1.0 - 1e-15 else FAR, normal, point


def _segment(a: BakedShape, pose: Pose) -> tuple[Vec, Vec]:
    half = rotate(pose[1], a.half_extents)
    return sub(pose[0], half), add(pose[0], half)


def _between_segments(a: BakedShape, pose: Pose, b: BakedShape) -> Closest:
    start, end = _segment(a, pose)
    on_a, on_b = between_segments(start, end, neg(b.half_extents), b.half_extents)
    gap = length(sub(on_a, on_b))
    if gap > TOUCHING:
        return gap, scale(sub(on_a, on_b), 1.0 / gap), on_b
    across = unit(cross(sub(end, start), b.half_extents))
    if is_zero(across):
        across = perpendicular(b.half_extents if b.kind == CAPSULE else sub(end, start))
    return 0.0, across, on_b


def _segment_to_triangle(
    a: BakedShape, pose: Pose, triangle: Triangle, winding: Vec, normal: Vec
) -> Closest:
    """`normal` is the face's, on the side of the segment's middle."""
    start, end = _segment(a, pose)
    low, high = dot(normal, sub(start, triangle[0])), dot(normal, sub(end, triangle[0]))
    if low > high:
        start, end, low, high = end, start, high, low
    if not is_zero(winding):
        crossing = lerp(start, end, low / (low - high)) if low < 0.0 < high else start
        if is_over_triangle(crossing, triangle, winding):
            return low, normal, add_scaled(crossing, normal, -max(low, 0.0))
    best, apart, point = FAR, zero(), zero()
    if not is_zero(winding):
        if is_over_triangle(end, triangle, winding):
            best, apart, point = high * high, scale(normal, high), add_scaled(end, normal, -high)
        if low * low < best and is_over_triangle(start, triangle, winding):
            best, apart, point = low * low, scale(normal, low), add_scaled(start, normal, -low)
    for _ in range(3):
        if a.kind == SPHERE:
            on_a, on_edge = start, on_segment(start, triangle[0], triangle[1])
        else:
            on_a, on_edge = between_segments(start, end, triangle[0], triangle[1])
        offset = sub(on_a, on_edge)
        if dot(offset, offset) < best:
            best, apart, point = dot(offset, offset), offset, on_edge
        triangle = triangle[1], triangle[2], triangle[0]
    gap = math.sqrt(best)
    if gap > TOUCHING:
        return gap, scale(apart, 1.0 / gap), point
    return 0.0, up() if is_zero(normal) else normal, point
