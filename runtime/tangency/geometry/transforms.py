"""Quaternions (x, y, z, w) and 4x4 matrices. Most functions take one value or an array of them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
_ONES = np.ones(4)


def floats(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=np.float64)


def as_vector(values: ArrayLike) -> Vector:
    x, y, z = floats(values).tolist()
    return x, y, z


def as_quaternion(values: ArrayLike) -> Quaternion:
    x, y, z, w = floats(values).tolist()
    return x, y, z, w


def dots(a: Floats, b: Floats) -> Floats:
    if b.ndim == 1:
        return floats(a @ b)
    # A product with ones adds along a short axis three times faster than `sum` or `einsum`.
    products = a * b
    return floats(products @ _ONES[: products.shape[-1]])


def lengths(vectors: Floats) -> Floats:
    return np.sqrt(dots(vectors, vectors))


def normalised(vectors: ArrayLike) -> Floats:
    """Unit vectors. A zero vector stays zero."""
    array = floats(vectors)
    return array / np.maximum(lengths(array), 1e-300)[..., None]


def turned(matrices: Floats, vectors: Floats) -> Floats:
    """Each vector multiplied by its 3x3 matrix."""
    return floats(np.einsum("...ij,...j->...i", matrices, vectors))


def _product_table() -> Floats:
    """`table[i, j]` is the product of the i-th and j-th unit quaternions."""
    table = np.zeros((4, 4, 4))
    table[3] = table[:, 3] = np.eye(4)
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        table[i, i, 3], table[i, j, k], table[j, i, k] = -1, 1, -1
    return table


# Both a product and a rotation matrix are linear in the 16 products of two quaternions' parts,
# which makes each of them one matrix multiplication for a whole array.
_CONJUGATE = np.array([-1.0, -1.0, -1.0, 1.0])
_PRODUCT = _product_table()
_MATRIX = np.einsum("avm,mbr,b->abrv", _PRODUCT, _PRODUCT, _CONJUGATE)[:, :, :3, :3].reshape(16, 9)


def _part_products(a: Floats, b: Floats) -> Floats:
    if a.ndim == 2 and a.shape == b.shape and len(a) > 64:
        # numpy is slow over a short last axis, so the long one is put last.
        return floats((a.T.copy()[:, None] * b.T.copy()).reshape(16, -1).T)
    products = a[..., :, None] * b[..., None, :]
    return floats(products.reshape(*products.shape[:-2], 16))


def multiply(a: ArrayLike, b: ArrayLike) -> Floats:
    """The rotation `b` followed by `a`."""
    return floats(_part_products(floats(a), floats(b)) @ _PRODUCT.reshape(16, 4))


def conjugate(rotations: ArrayLike) -> Floats:
    return floats(floats(rotations) * _CONJUGATE)


def rotation_matrices(rotations: ArrayLike) -> Floats:
    """3x3 matrices from unit quaternions."""
    q = floats(rotations)
    return floats(_part_products(q, q) @ _MATRIX).reshape(*q.shape[:-1], 3, 3)


def rotate(rotations: ArrayLike, vectors: ArrayLike) -> Floats:
    return turned(rotation_matrices(rotations), floats(vectors))


def from_rotation_vector(vectors: ArrayLike) -> Floats:
    """Turns about each vector by its length in radians."""
    array = floats(vectors)
    half = lengths(array)[..., None] / 2
    return np.concatenate([array * np.sinc(half / np.pi) / 2, np.cos(half)], axis=-1)


def to_rotation_vector(rotations: ArrayLike) -> Floats:
    """The axis times the angle in radians, the short way round."""
    q = floats(rotations)
    q = np.where(q[..., 3:] < 0, -q, q)
    angles = 2 * np.arctan2(lengths(q[..., :3]), q[..., 3])
    return floats(normalised(q[..., :3]) * angles[..., None])


def from_matrix(matrix: Floats) -> Floats:
    """The quaternion nearest to one 3x3 matrix."""
    fit = (_MATRIX @ matrix.reshape(9)).reshape(4, 4)
    q = np.linalg.eigh(fit + fit.T)[1][:, -1]
    return floats(-q if q[3] < 0 else q) + 0.0


def from_euler(degrees: ArrayLike) -> Floats:
    """One rotation from angles about X, Y and Z, applied as roll (Z), pitch (X), then yaw (Y)."""
    halves = np.radians(floats(degrees)) / 2
    (sx, sy, sz), (cx, cy, cz) = np.sin(halves).tolist(), np.cos(halves).tolist()
    x, y = sx * cy * cz + cx * sy * sz, cx * sy * cz - sx * cy * sz
    return floats((x, y, cx * cy * sz - sx * sy * cz, cx * cy * cz + sx * sy * sz))


def to_euler(rotation: ArrayLike) -> Floats:
    """The inverse of `from_euler`."""
    m = rotation_matrices(normalised(rotation))
    pitch = np.arctan2(-m[1, 2], np.hypot(m[1, 0], m[1, 1]))
    if abs(m[1, 2]) > 1 - 1e-12:
        return floats(np.degrees([pitch, np.arctan2(-m[2, 0], m[0, 0]), 0.0]))
    return floats(np.degrees([pitch, np.arctan2(m[0, 2], m[2, 2]), np.arctan2(m[1, 0], m[1, 1])]))


def affine(linear: Floats, position: ArrayLike) -> Floats:
    """4x4 matrices from 3x3 ones and positions."""
    matrices = np.zeros((*linear.shape[:-2], 4, 4))
    matrices[..., :3, :3] = linear
    matrices[..., :3, 3] = position
    matrices[..., 3, 3] = 1
    return matrices


def compose(position: ArrayLike, rotation: ArrayLike, scale: ArrayLike) -> Floats:
    """4x4 matrices that scale, then rotate, then move."""
    return affine(rotation_matrices(normalised(rotation)) * floats(scale)[..., None, :], position)


def decompose(matrix: Floats, signs: ArrayLike = (1, 1, 1)) -> tuple[Vector, Quaternion, Vector]:
    """One matrix as position, rotation and scale. Shear is lost.

    The scale keeps the `signs` given, except that X changes sign if the mirroring needs it.
    """
    linear = floats(matrix)[:3, :3]
    scale = np.copysign(lengths(linear.T), floats(signs))
    if np.linalg.det(linear) * scale.prod() < 0:
        scale[0] = -scale[0]
    return as_vector(matrix[:3, 3]), as_quaternion(from_matrix(linear / scale)), as_vector(scale)


def transform_points(matrix: Floats, points: ArrayLike) -> Floats:
    return floats(points) @ matrix[:3, :3].T + matrix[:3, 3]
