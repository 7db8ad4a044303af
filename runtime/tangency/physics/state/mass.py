"""How a dynamic body's mass lies."""

from functools import lru_cache
from math import sqrt

import numpy as np

from tangency.geometry.mass import combined, mass_properties
from tangency.geometry.transforms import (
    Floats,
    as_quaternion,
    as_vector,
    from_matrix,
    multiply,
    normalised,
    rotation_matrices,
)
from tangency.kernel import shapes
from tangency.kernel.shapes import BakedShape
from tangency.kernel.vectors import Pose, Quat, Vec, identity, inverse, relative, transform
from tangency.physics.state.objects import Body

Y_TO_Z = (-sqrt(0.5), 0.0, 0.0, sqrt(0.5))
"""Bullet's capsules and cylinders lie along Z. This stands them up."""

_Parts = tuple[tuple[BakedShape, Pose], ...]


def bullet_turn(shape: BakedShape) -> Quat:
    return Y_TO_Z if shape.kind in (shapes.CAPSULE, shapes.CYLINDER) else identity()


def rounded(pose: Pose) -> Pose:
    """To 12 decimals, so that a part at its body's centre is exactly there."""
    (x, y, z), (a, b, c, d) = ([round(value, 12) for value in part] for part in pose)
    return (x, y, z), (a, b, c, d)


def weigh(body: Body) -> tuple[Pose, Vec]:
    """Its centre of mass and principal axes within its slot's pose, and its principal moments."""
    record, slot = body.record, body.slot
    parts = tuple((each.true_shape, rounded(relative(slot.pose, each.pose))) for each in body.parts)
    # With one free axis at most, the axes are the world's, and the others get infinite inertia.
    fixed_axes = inverse(slot.pose[1]) if sum(record.lock_rotation) >= 2 else None
    centre, axes, (x, y, z) = _of_unit_mass(parts, fixed_axes)
    if record.center_of_mass is not None:
        centre = transform(slot.stretch, record.center_of_mass)
    if record.inertia is not None:
        return (centre, as_quaternion(normalised(record.inertia_rotation))), record.inertia
    free = body.free_rotation if fixed_axes else (1, 1, 1)
    mass = record.mass
    return (centre, axes), (x * mass * free[0], y * mass * free[1], z * mass * free[2])


@lru_cache(maxsize=256)
def _of_unit_mass(parts: _Parts, fixed_axes: Quat | None) -> tuple[Vec, Quat, Vec]:
    parts = parts or ((shapes.sphere(1.0), ((0.0, 0.0, 0.0), identity())),)
    whole = combined(
        [
            mass_properties(shape).placed(np.array(position), rotation_matrices(rotation))
            for shape, (position, rotation) in parts
        ]
    )
    tensor = whole.inertia(1.0, whole.centre)
    # Axes that match the first shape's let Bullet use that shape with no wrapper.
    axes = np.array(fixed_axes or multiply(parts[0][1][1], bullet_turn(parts[0][0])))
    if not (fixed_axes or _is_diagonal(_seen_from(axes, tensor))):
        principal = np.linalg.eigh(_seen_from(axes, tensor))[1]
        axes = multiply(axes, from_matrix(principal * np.linalg.det(principal)))
    moments = as_vector(np.diagonal(_seen_from(axes, tensor)))
    return as_vector(whole.centre.round(12)), as_quaternion(normalised(axes.round(14))), moments


def _seen_from(axes: Floats, tensor: Floats) -> Floats:
    matrix = rotation_matrices(axes)
    return matrix.T @ tensor @ matrix


def _is_diagonal(tensor: Floats) -> bool:
    return bool(np.abs(tensor).sum() <= np.trace(tensor) * (1 + 1e-9))
