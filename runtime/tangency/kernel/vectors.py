"""Vectors, quaternions (x, y, z, w) and poses as tuples, which mypyc keeps unboxed.

Constant tuples are functions here and in all compiled code: mypyc 2.5 cannot read a Final one.
"""

import math
from typing import Final

Vec = tuple[float, float, float]
Quat = tuple[float, float, float, float]
Pose = tuple[Vec, Quat]
Matrix = tuple[Vec, Vec, Vec]
"""Three rows."""
Bounds = tuple[Vec, Vec]
"""The lowest and the highest corner of an axis-aligned box."""

FAR: Final = 1e30
"""Stands for infinity where arithmetic must stay finite."""


def zero() -> Vec:
    return 0.0, 0.0, 0.0


def up() -> Vec:
    return 0.0, 1.0, 0.0


def identity() -> Quat:
    return 0.0, 0.0, 0.0, 1.0


def add(a: Vec, b: Vec) -> Vec:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def sub(a: Vec, b: Vec) -> Vec:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def neg(a: Vec) -> Vec:
    """Never gives -0.0, which would show in logs."""
    return 0.0 - a[0], 0.0 - a[1], 0.0 - a[2]


def scale(a: Vec, by: float) -> Vec:
    return a[0] * by, a[1] * by, a[2] * by


def add_scaled(a: Vec, b: Vec, by: float) -> Vec:
    return a[0] + b[0] * by, a[1] + b[1] * by, a[2] + b[2] * by


def times(a: Vec, b: Vec) -> Vec:
    """Axis by axis."""
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


def lerp(a: Vec, b: Vec, share: float) -> Vec:
    return add_scaled(a, sub(b, a), share)


def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vec, b: Vec) -> Vec:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def length(a: Vec) -> float:
    return math.sqrt(dot(a, a))


def is_zero(a: Vec) -> bool:
    return a[0] == 0.0 and a[1] == 0.0 and a[2] == 0.0


def unit(a: Vec) -> Vec:
    """A zero vector stays zero."""
    size = length(a)
    return (a[0] / size, a[1] / size, a[2] / size) if size > 1e-150 else (0.0, 0.0, 0.0)


def level(a: Vec) -> Vec:
    """The horizontal part."""
    return a[0], 0.0, a[2]


def perpendicular(a: Vec) -> Vec:
    """Some unit vector at right angles to `a`."""
    if is_zero(a):
        return 0.0, 1.0, 0.0
    return unit((-a[1], a[0], 0.0) if abs(a[0]) > abs(a[2]) else (0.0, -a[2], a[1]))


def lowest(a: Vec, b: Vec) -> Vec:
    return min(a[0], b[0]), min(a[1], b[1]), min(a[2], b[2])


def highest(a: Vec, b: Vec) -> Vec:
    return max(a[0], b[0]), max(a[1], b[1]), max(a[2], b[2])


def padded(a: Vec, by: float) -> Vec:
    return a[0] + by, a[1] + by, a[2] + by


def around(centre: Vec, half: Vec) -> Bounds:
    return sub(centre, half), add(centre, half)


def union(a: Bounds, b: Bounds) -> Bounds:
    return lowest(a[0], b[0]), highest(a[1], b[1])


def is_at_most(a: Vec, b: Vec) -> bool:
    return a[0] <= b[0] and a[1] <= b[1] and a[2] <= b[2]


def overlap(a: Bounds, b: Bounds) -> bool:
    return is_at_most(a[0], b[1]) and is_at_most(b[0], a[1])


def contains(outer: Bounds, inner: Bounds) -> bool:
    return is_at_most(outer[0], inner[0]) and is_at_most(inner[1], outer[1])


def diagonal(a: Vec) -> Matrix:
    return (a[0], 0.0, 0.0), (0.0, a[1], 0.0), (0.0, 0.0, a[2])


def transform(matrix: Matrix, a: Vec) -> Vec:
    return dot(matrix[0], a), dot(matrix[1], a), dot(matrix[2], a)


def transposed(m: Matrix) -> Matrix:
    return (m[0][0], m[1][0], m[2][0]), (m[0][1], m[1][1], m[2][1]), (m[0][2], m[1][2], m[2][2])


def product(a: Matrix, b: Matrix) -> Matrix:
    columns = transposed(b)
    return transform(columns, a[0]), transform(columns, a[1]), transform(columns, a[2])


def solve(m: Matrix, a: Vec) -> Vec:
    """The vector that `m` takes to `a`, or zero if `m` is singular."""
    adjugate = transposed((cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])))
    determinant = dot(m[0], cross(m[1], m[2]))
    return scale(transform(adjugate, a), 1.0 / determinant) if determinant != 0.0 else zero()


def multiply(a: Quat, b: Quat) -> Quat:
    """The rotation `b` followed by `a`."""
    return (
        a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
        a[3] * b[1] + a[1] * b[3] + a[2] * b[0] - a[0] * b[2],
        a[3] * b[2] + a[2] * b[3] + a[0] * b[1] - a[1] * b[0],
        a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
    )


def inverse(q: Quat) -> Quat:
    return -q[0], -q[1], -q[2], q[3]


def unit_quat(q: Quat) -> Quat:
    size = math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3])
    return (q[0] / size, q[1] / size, q[2] / size, q[3] / size) if size > 0.0 else identity()


def same_rotation(a: Quat, b: Quat) -> bool:
    return a[0] == b[0] and a[1] == b[1] and a[2] == b[2] and a[3] == b[3]


def rotate(q: Quat, a: Vec) -> Vec:
    axis = q[0], q[1], q[2]
    twice = scale(cross(axis, a), 2.0)
    return add(add_scaled(a, twice, q[3]), cross(axis, twice))


def unrotate(q: Quat, a: Vec) -> Vec:
    return rotate(inverse(q), a)


def matrix_of(q: Quat) -> Matrix:
    x, y, z, w = q
    return (
        (1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y - z * w), 2.0 * (x * z + y * w)),
        (2.0 * (x * y + z * w), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z - x * w)),
        (2.0 * (x * z - y * w), 2.0 * (y * z + x * w), 1.0 - 2.0 * (x * x + y * y)),
    )


def from_rotation_vector(a: Vec) -> Quat:
    """A turn about the vector, by its length in radians."""
    angle = length(a)
    share = math.sin(angle / 2.0) / angle if angle > 1e-12 else 0.5
    return a[0] * share, a[1] * share, a[2] * share, math.cos(angle / 2.0)


def to_rotation_vector(q: Quat) -> Vec:
    """The axis times the angle in radians, the short way round."""
    axis = q[0], q[1], q[2]
    sine = length(axis)
    if sine < 0.1:
        # The series of asin(s) / s: atan2 is slow to call when compiled, and most turns are small.
        s = sine * sine
        tail = 5.0 / 112.0 + s * (35.0 / 1152.0 + s * 63.0 / 2816.0)
        share = 1.0 + s * (1.0 / 6.0 + s * (3.0 / 40.0 + s * tail))
    else:
        share = math.atan2(sine, abs(q[3])) / sine
    return scale(axis, 2.0 * share if q[3] >= 0.0 else -2.0 * share)


def turn_between(start: Quat, end: Quat) -> Vec:
    """The rotation vector that takes `start` to `end`."""
    if same_rotation(start, end):
        return 0.0, 0.0, 0.0
    return to_rotation_vector(multiply(end, inverse(start)))


def turned(q: Quat, by: Vec) -> Quat:
    """`q`, and then the turn that a rotation vector gives."""
    return q if is_zero(by) else unit_quat(multiply(from_rotation_vector(by), q))


def nlerp(a: Quat, b: Quat, share: float) -> Quat:
    """Part of the way from `a` to `b`, the short way round."""
    if same_rotation(a, b):
        return a
    rest = 1.0 - share
    if a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] < 0.0:
        share = -share
    x, y = a[0] * rest + b[0] * share, a[1] * rest + b[1] * share
    return unit_quat((x, y, a[2] * rest + b[2] * share, a[3] * rest + b[3] * share))


def to_world(pose: Pose, point: Vec) -> Vec:
    return add(pose[0], rotate(pose[1], point))


def to_local(pose: Pose, point: Vec) -> Vec:
    return unrotate(pose[1], sub(point, pose[0]))


def compose(outer: Pose, inner: Pose) -> Pose:
    return to_world(outer, inner[0]), multiply(outer[1], inner[1])


def relative(frame: Pose, pose: Pose) -> Pose:
    """`pose` as seen from `frame`."""
    return to_local(frame, pose[0]), multiply(inverse(frame[1]), pose[1])


def blend(a: Pose, b: Pose, share: float) -> Pose:
    return lerp(a[0], b[0], share), nlerp(a[1], b[1], share)
