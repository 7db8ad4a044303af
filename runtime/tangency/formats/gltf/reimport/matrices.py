"""4x4 matrices compared to within what survives 32-bit numbers. None stands for the identity.

Most nodes come back untouched, and None lets them through with no arithmetic.
"""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tangency.formats.gltf.mesh_fit import IDENTITY
from tangency.geometry.transforms import (
    Floats,
    affine,
    as_vector,
    floats,
    lengths,
    transform_points,
)
from tangency.scene.fields import Vec3

Matrix = Floats | None
TOLERANCE = 1e-4
"""The relative error of a size or a direction that has been through several matrices."""


def product(*matrices: Matrix) -> Matrix:
    given = [each for each in matrices if each is not None]
    return reduce(np.matmul, given) if given else None


def inverse(matrix: Matrix) -> Matrix:
    """A singular matrix gets its pseudo-inverse."""
    if matrix is None:
        return None
    linear = floats(np.linalg.pinv(matrix[:3, :3]))
    return affine(linear, -linear @ matrix[:3, 3])


def or_identity(matrix: Matrix) -> Floats:
    return IDENTITY if matrix is None else matrix


def transformed_point(matrix: Matrix, point: Vec3) -> Vec3:
    """Rounded to micrometres."""
    return point if matrix is None else as_vector(transform_points(matrix, point).round(6) + 0.0)


def same_position(a: ArrayLike, b: ArrayLike) -> bool:
    """To within 0.05 mm, plus the rounding of 32 bits far from the origin."""
    return bool(np.abs(floats(a) - floats(b)).max() <= 5e-5 + 2e-6 * np.abs(b).max())


def same_linear(a: Floats, b: Floats) -> bool:
    return bool((np.abs(a[:3, :3] - b[:3, :3]) <= TOLERANCE * lengths(b[:3, :3].T)).all())


def same_matrix(a: Matrix, b: Matrix) -> bool:
    if a is b:
        return True
    a, b = or_identity(a), or_identity(b)
    return same_linear(a, b) and same_position(a[:3, 3], b[:3, 3])


def unless_identity(matrix: Matrix) -> Matrix:
    return None if same_matrix(matrix, None) else matrix


def same_numbers(a: Any, b: Any, tolerance: float = 1e-5) -> bool:
    """Numbers, tuples of them, or None."""
    if a is None or b is None or a == b:
        return bool(a == b)
    return bool(np.abs(floats(a) - b).max() <= 1e-7 + tolerance * np.abs(b).max())


def rounded(values: ArrayLike) -> Any:
    """A tuple, rounded to seven digits of the largest value, which is all that 32 bits hold."""
    array = floats(values)
    largest = np.abs(array).max()
    places = 6 - int(np.floor(np.log10(largest))) if 1e-30 < largest < 1e30 else 0
    return tuple((array.round(places) + 0.0).tolist())
