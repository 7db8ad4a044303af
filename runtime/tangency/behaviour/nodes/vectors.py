"""Vectors, rotations and colours."""

import math
from typing import NamedTuple

from tangency.behaviour.declaration import value
from tangency.behaviour.kinds import COLOR, Color, Rotation, as_number
from tangency.geometry import transforms
from tangency.geometry.transforms import Vector, as_quaternion, as_vector
from tangency.scene.fields import ONE

UP: Vector = (0.0, 1.0, 0.0)
FORWARD: Vector = (0.0, 0.0, -1.0)


class Parts(NamedTuple):
    x: float
    y: float
    z: float


@value("Vectors", "vector")
def make_vector(x: float, y: float, z: float) -> Vector:
    """A vector from three numbers."""
    return float(as_number(x)), float(as_number(y)), float(as_number(z))


@value("Vectors")
def split_vector(vector: Vector) -> Parts:
    """The three numbers of a vector."""
    return Parts(*vector)


@value("Vectors")
def add_vectors(a: Vector, b: Vector) -> Vector:
    """`a` plus `b`."""
    return make_vector(a[0] + b[0], a[1] + b[1], a[2] + b[2])


@value("Vectors")
def subtract_vectors(a: Vector, b: Vector) -> Vector:
    """`a` minus `b`: the way from `b` to `a`."""
    return make_vector(a[0] - b[0], a[1] - b[1], a[2] - b[2])


@value("Vectors")
def scale_vector(vector: Vector = ONE, by: float = 1) -> Vector:
    """A vector times a number."""
    return make_vector(vector[0] * by, vector[1] * by, vector[2] * by)


@value("Vectors")
def mix_vectors(a: Vector, b: Vector, share: float = 0.5) -> Vector:
    """From `a` at a share of 0 to `b` at 1."""
    return add_vectors(scale_vector(a, 1 - share), scale_vector(b, share))


@value("Vectors")
def vector_length(vector: Vector) -> float:
    """How long a vector is."""
    return math.hypot(*vector)


@value("Vectors")
def distance(a: Vector, b: Vector) -> float:
    """How far two points are apart."""
    return math.dist(a, b)


@value("Vectors")
def normalize(vector: Vector) -> Vector:
    """The same direction with length 1. A zero vector stays zero."""
    length = math.hypot(*vector) or 1.0
    return vector[0] / length, vector[1] / length, vector[2] / length


@value("Vectors")
def dot(a: Vector, b: Vector) -> float:
    """The dot product. For two directions it is 1 if they agree and -1 if they are opposite."""
    return as_number(a[0] * b[0] + a[1] * b[1] + a[2] * b[2])


@value("Vectors")
def cross(a: Vector, b: Vector) -> Vector:
    """The cross product, which is square to both."""
    (ax, ay, az), (bx, by, bz) = a, b
    return make_vector(ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)


@value("Vectors", "rotation")
def make_rotation(degrees: Vector) -> Rotation:
    """A rotation from angles about X, Y and Z, as the inspector shows them."""
    return as_quaternion(transforms.from_euler(degrees))


@value("Vectors", "degrees")
def split_rotation(rotation: Rotation) -> Vector:
    """A rotation's angles about X, Y and Z."""
    return as_vector(transforms.to_euler(rotation))


@value("Vectors", "rotation")
def axis_angle(axis: Vector = UP, degrees: float = 90) -> Rotation:
    """A turn about an axis, anticlockwise when the axis points at you."""
    turn = scale_vector(normalize(axis), math.radians(degrees % 720))
    return as_quaternion(transforms.from_rotation_vector(turn))


@value("Vectors", "rotation")
def look_rotation(direction: Vector = FORWARD) -> Rotation:
    """The upright rotation that points forward, which is -Z, along a direction."""
    x, y, z = direction
    pitch, yaw = math.atan2(y, math.hypot(x, z)), math.atan2(-x, -z) if x or z else 0.0
    return make_rotation((math.degrees(pitch), math.degrees(yaw), 0.0))


@value("Vectors", "rotation")
def combine_rotations(first: Rotation, second: Rotation) -> Rotation:
    """One rotation, and then another, both about the world's axes."""
    return as_quaternion(transforms.multiply(second, first))


@value("Vectors", "rotation")
def mix_rotations(a: Rotation, b: Rotation, share: float = 0.5) -> Rotation:
    """From `a` at a share of 0 to `b` at 1, the short way round."""
    way = transforms.to_rotation_vector(transforms.multiply(b, transforms.conjugate(a)))
    part = scale_vector(as_vector(way), share)
    return as_quaternion(transforms.multiply(transforms.from_rotation_vector(part), a))


@value("Vectors")
def rotate_vector(rotation: Rotation, vector: Vector = FORWARD) -> Vector:
    """A vector, turned. With a slot's rotation and the default vector, it is the slot's forward."""
    return as_vector(transforms.rotate(rotation, vector))


@value("Vectors", "color")
def make_color(red: float = 1, green: float = 1, blue: float = 1) -> Color:
    """A colour from three numbers, each kept from 0 to 1."""
    color: Color = COLOR.convert([min(max(each, 0), 1) for each in (red, green, blue)])
    return color
