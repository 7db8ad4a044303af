"""Closest points among points, segments and triangles."""

from tangency.kernel.shapes import Triangle
from tangency.kernel.vectors import Vec, add_scaled, cross, dot, scale, sub


def share_on_segment(point: Vec, start: Vec, end: Vec) -> float:
    """How far along a segment, from 0 to 1, it comes closest to a point."""
    along = sub(end, start)
    reach, span = dot(sub(point, start), along), dot(along, along)
    if reach <= 0.0:
        return 0.0
    return 1.0 if reach >= span else reach / span


def on_segment(point: Vec, start: Vec, end: Vec) -> Vec:
    return add_scaled(start, sub(end, start), share_on_segment(point, start, end))


def between_segments(a0: Vec, a1: Vec, b0: Vec, b1: Vec) -> tuple[Vec, Vec]:
    """The point on each that is closest to the other."""
    u, v, offset = sub(a1, a0), sub(b1, b0), sub(a0, b0)
    uu, uv, vv = dot(u, u), dot(u, v), dot(v, v)
    skew = uu * vv - uv * uv
    share = 0.5  # For parallel segments.
    if skew > 1e-14 * uu * vv:
        share = min(max((uv * dot(v, offset) - vv * dot(u, offset)) / skew, 0.0), 1.0)
    on_b = on_segment(add_scaled(a0, u, share), b0, b1)
    return on_segment(on_b, a0, a1), on_b


def weights_on_triangle(point: Vec, triangle: Triangle) -> Vec:
    """The barycentric weights of a triangle's closest point. A corner with no part in it gets 0."""
    a, b, c = sub(triangle[0], point), sub(triangle[1], point), sub(triangle[2], point)
    normal = cross(sub(b, a), sub(c, a))
    u, v, w = dot(cross(b, c), normal), dot(cross(c, a), normal), dot(cross(a, b), normal)
    if u > 0.0 and v > 0.0 and w > 0.0:
        return scale((u, v, w), 1.0 / (u + v + w))
    best, nearest = (1.0, 0.0, 0.0), dot(a, a)
    if w <= 0.0:
        share, apart = _toward_origin(a, b)
        if apart < nearest:
            best, nearest = (1.0 - share, share, 0.0), apart
    if u <= 0.0:
        share, apart = _toward_origin(b, c)
        if apart < nearest:
            best, nearest = (0.0, 1.0 - share, share), apart
    if v <= 0.0:
        share, apart = _toward_origin(c, a)
        if apart < nearest:
            best = share, 0.0, 1.0 - share
    return best


def weighted(triangle: Triangle, weights: Vec) -> Vec:
    some = add_scaled(scale(triangle[0], weights[0]), triangle[1], weights[1])
    return add_scaled(some, triangle[2], weights[2])


def is_over_triangle(point: Vec, triangle: Triangle, normal: Vec) -> bool:
    """`normal` is the triangle's own, by its winding, of any length."""
    a, b, c = triangle
    return (
        dot(cross(sub(b, a), sub(point, a)), normal) >= 0.0
        and dot(cross(sub(c, b), sub(point, b)), normal) >= 0.0
        and dot(cross(sub(a, c), sub(point, c)), normal) >= 0.0
    )


def _toward_origin(start: Vec, end: Vec) -> tuple[float, float]:
    """The share along a segment that is closest to the origin, and the squared distance there."""
    share = share_on_segment((0.0, 0.0, 0.0), start, end)
    point = add_scaled(start, sub(end, start), share)
    return share, dot(point, point)
