"""How deep two convex cores overlap, by the expanding polytope algorithm."""

from typing import Final, final

from tangency.kernel.closest import weighted, weights_on_triangle
from tangency.kernel.gjk import Closest, Vertex, vertex_toward
from tangency.kernel.shapes import BakedShape, Triangle
from tangency.kernel.vectors import (
    FAR,
    Pose,
    Vec,
    cross,
    dot,
    is_zero,
    length,
    neg,
    perpendicular,
    scale,
    sub,
    unit,
)

_TOLERANCE: Final = 1e-6
_MOST_STEPS: Final = 96


@final
class _Corner:
    def __init__(self, vertex: Vertex) -> None:
        self.point = vertex[0]
        self.on_b = vertex[1]


@final
class _Face:
    """Its corners run anticlockwise from outside. `depth` is negative if the origin is outside."""

    def __init__(self, a: _Corner, b: _Corner, c: _Corner) -> None:
        self.a = a
        self.b = b
        self.c = c
        normal = unit(cross(sub(b.point, a.point), sub(c.point, a.point)))
        self.normal = normal
        self.depth = FAR if is_zero(normal) else dot(normal, a.point)

    def has_edge(self, start: _Corner, end: _Corner) -> bool:
        a, b, c = self.a, self.b, self.c
        return (a is start and b is end) or (b is start and c is end) or (c is start and a is end)


def core_penetration(
    a: BakedShape, pose: Pose, b: BakedShape, triangle: Triangle, guess: Vec
) -> Closest:
    """The gap is minus the shortest move that parts the cores. `guess` is any unit vector."""
    faces = _tetrahedron(a, pose, b, triangle, guess)
    best, depth = faces[0], FAR
    for _ in range(_MOST_STEPS):
        nearest = faces[0]
        for face in faces:
            if face.depth < nearest.depth:
                nearest = face
        if nearest.depth == FAR:  # The difference has no volume, so any move parts them.
            return 0.0, guess, nearest.a.on_b
        corner = _Corner(vertex_toward(a, pose, b, triangle, nearest.normal))
        reach = dot(corner.point, nearest.normal)
        if reach < depth + _TOLERANCE:
            best, depth = nearest, reach
        if depth - nearest.depth <= _TOLERANCE:
            break
        grown = _expanded(faces, nearest, corner)
        if not 0 < len(grown) <= len(faces) + 2:  # Rounding has torn the surface.
            break
        faces = grown
    return -depth, neg(best.normal), _witness(faces, scale(best.normal, depth))


def _tetrahedron(
    a: BakedShape, pose: Pose, b: BakedShape, triangle: Triangle, guess: Vec
) -> list[_Face]:
    """It need not hold the origin: a face that leaves the origin outside is expanded first."""
    p = _Corner(vertex_toward(a, pose, b, triangle, neg(guess)))
    q = _Corner(vertex_toward(a, pose, b, triangle, guess))
    r = _farthest_from(a, pose, b, triangle, p, perpendicular(sub(q.point, p.point)))
    s = _farthest_from(a, pose, b, triangle, p, _Face(p, q, r).normal)
    if dot(_Face(p, q, r).normal, sub(s.point, p.point)) > 0.0:
        p, q = q, p
    return [_Face(p, q, r), _Face(q, p, s), _Face(r, q, s), _Face(p, r, s)]


def _farthest_from(
    a: BakedShape, pose: Pose, b: BakedShape, triangle: Triangle, start: _Corner, axis: Vec
) -> _Corner:
    ahead = vertex_toward(a, pose, b, triangle, axis)
    behind = vertex_toward(a, pose, b, triangle, neg(axis))
    is_ahead = dot(sub(ahead[0], start.point), axis) >= dot(sub(start.point, behind[0]), axis)
    return _Corner(ahead if is_ahead else behind)


def _expanded(faces: list[_Face], first: _Face, corner: _Corner) -> list[_Face]:
    """The faces round `first` that a new corner sees give way to a fan from it to their outline."""
    kept: list[_Face] = []
    visible: list[_Face] = []
    for face in faces:
        if face is not first:
            is_visible = dot(face.normal, sub(corner.point, face.a.point)) > -1e-10
            (visible if is_visible else kept).append(face)
    seen = [first]
    for face in seen:  # It grows as it is walked.
        for other in visible.copy():
            if (
                other.has_edge(face.b, face.a)
                or other.has_edge(face.c, face.b)
                or other.has_edge(face.a, face.c)
            ):
                visible.remove(other)
                seen.append(other)
    kept += visible
    for face in seen:
        if not _has_edge(seen, face.b, face.a):
            kept.append(_Face(face.a, face.b, corner))
        if not _has_edge(seen, face.c, face.b):
            kept.append(_Face(face.b, face.c, corner))
        if not _has_edge(seen, face.a, face.c):
            kept.append(_Face(face.c, face.a, corner))
    return kept


def _has_edge(faces: list[_Face], start: _Corner, end: _Corner) -> bool:
    return any(face.has_edge(start, end) for face in faces)


def _witness(faces: list[_Face], deepest: Vec) -> Vec:
    """The point of `b` at the deepest point. Several faces may lie in that point's plane."""
    point, nearest = faces[0].a.on_b, FAR
    for face in faces:
        corners = face.a.point, face.b.point, face.c.point
        if abs(dot(face.normal, deepest) - face.depth) < nearest:
            weights = weights_on_triangle(deepest, corners)
            apart = length(sub(weighted(corners, weights), deepest))
            if apart < nearest:
                point, nearest = weighted((face.a.on_b, face.b.on_b, face.c.on_b), weights), apart
    return point
