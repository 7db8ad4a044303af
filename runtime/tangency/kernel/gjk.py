"""The distance between two convex cores, by the method of Gilbert, Johnson and Keerthi.

Here and in `epa`, `a` is at `pose` in the space of `b`. If `b` is a mesh, `triangle` stands for it.
"""

from typing import Final

from tangency.kernel.closest import share_on_segment, weighted, weights_on_triangle
from tangency.kernel.shapes import (
    MESH,
    BakedShape,
    Triangle,
    placed_support,
    support,
    triangle_support,
)
from tangency.kernel.vectors import FAR, Pose, Vec, cross, dot, length, neg, scale, sub

Closest = tuple[float, Vec, Vec]
"""A gap, the normal from `b` toward `a`, and the point on `b`."""
Vertex = tuple[Vec, Vec]
"""A point of the Minkowski difference `a - b`, and the point of `b` that gave it."""
_Simplex = tuple[Vertex, Vertex, Vertex]

TOUCHING: Final = 1e-9
"""Metres. Cores that are nearer than this have no normal between them."""
_TOLERANCE: Final = 1e-7
_MOST_STEPS: Final = 64


def vertex_toward(
    a: BakedShape, pose: Pose, b: BakedShape, triangle: Triangle, direction: Vec
) -> Vertex:
    back = neg(direction)
    on_b = triangle_support(triangle, back) if b.kind == MESH else support(b, back)
    return sub(placed_support(a, pose, direction), on_b), on_b


def core_distance(
    a: BakedShape, pose: Pose, b: BakedShape, triangle: Triangle, guess: Vec, reach: float
) -> Closest:
    """The gap is 0 if the cores overlap. One beyond `reach` may be given as less, but still beyond.

    `guess` is a unit vector, and the nearer it is to the normal the sooner this ends.
    """
    normal, gap = guess, FAR
    latest = vertex_toward(a, pose, b, triangle, neg(normal))
    simplex, count, point = (latest, latest, latest), 0, latest[1]
    for _ in range(_MOST_STEPS):
        least = dot(latest[0], normal)
        if least > reach:
            return least, normal, latest[1]
        if gap - least <= _TOLERANCE:
            break
        simplex, weights = _nearest_face(simplex, count, latest)
        if weights[0] < 0.0:
            return 0.0, normal, point
        offset = _offset(simplex, weights)
        nearer = length(offset)
        if nearer >= gap:
            break
        point = weighted((simplex[0][1], simplex[1][1], simplex[2][1]), weights)
        if nearer < TOUCHING:
            return 0.0, normal, point
        gap, normal = nearer, scale(offset, 1.0 / nearer)
        simplex, count = _reduced(simplex, weights)
        latest = vertex_toward(a, pose, b, triangle, neg(normal))
    return gap, normal, point


def _nearest_face(old: _Simplex, count: int, new: Vertex) -> tuple[_Simplex, Vec]:
    """With one more vertex, the part nearest to the origin. A weight of -1 means inside."""
    if count == 0:
        return (new, new, new), (1.0, 0.0, 0.0)
    if count == 1:
        share = share_on_segment((0.0, 0.0, 0.0), new[0], old[0][0])
        return (new, old[0], old[0]), (1.0 - share, share, 0.0)
    best, weights, nearest = old, (-1.0, 0.0, 0.0), FAR
    for _ in range(1 if count == 2 else 3):
        corners = new[0], old[0][0], old[1][0]
        if count == 2 or _faces_origin(corners, old[2][0]):
            found = weights_on_triangle((0.0, 0.0, 0.0), corners)
            offset = weighted(corners, found)
            if dot(offset, offset) < nearest:
                best, weights, nearest = (new, old[0], old[1]), found, dot(offset, offset)
        old = old[1], old[2], old[0]
    return best, weights


def _faces_origin(face: Triangle, opposite: Vec) -> bool:
    """Whether the origin is outside this face of a tetrahedron. A flat one has no inside."""
    normal = cross(sub(face[1], face[0]), sub(face[2], face[0]))
    arm = sub(opposite, face[0])
    inward = dot(normal, arm)
    is_flat = inward * inward <= 1e-24 * dot(normal, normal) * dot(arm, arm)
    return is_flat or inward * dot(normal, face[0]) >= 0.0


def _offset(simplex: _Simplex, weights: Vec) -> Vec:
    """The nearest point. Its direction comes from the face or edge, since a sum loses digits."""
    a, b, c = simplex[0][0], simplex[1][0], simplex[2][0]
    if weights[0] > 0.0 and weights[1] > 0.0 and weights[2] > 0.0:
        normal = cross(sub(b, a), sub(c, a))
        return scale(normal, dot(normal, a) / dot(normal, normal))
    point = weighted((a, b, c), weights)
    edge = sub(b, a) if weights[2] == 0.0 else sub(c, a) if weights[1] == 0.0 else sub(c, b)
    span = dot(edge, edge)
    if max(weights[0], max(weights[1], weights[2])) < 1.0 and span > 0.0:
        return sub(point, scale(edge, dot(point, edge) / span))
    return point


def _reduced(simplex: _Simplex, weights: Vec) -> tuple[_Simplex, int]:
    """Only the vertices that have weight, and how many they are."""
    a, b, c = simplex
    count = 3
    if weights[2] == 0.0:
        count -= 1
    if weights[1] == 0.0:
        b, count = c, count - 1
    if weights[0] == 0.0:
        a, b, count = b, c, count - 1
    return (a, b, c), count
