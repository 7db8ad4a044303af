"""Finds the matrix that takes one mesh to another, in whatever order their triangles come.

Meshes are compared by signature: the triangles' corners, projected on four directions and sorted.
"""

import numpy as np

from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import Floats, affine, floats, normalised, transform_points

IDENTITY = np.eye(4)
# The three axes alone cannot tell some meshes from their mirror images.
_DIRECTIONS = normalised([(1, 0, 0), (0, 1, 0), (0, 0, 1), (0.37, 0.59, 0.72)]).T
_SHORT_ROWS = 5


def signature(mesh: TriangleMesh) -> Floats:
    return _signature(mesh.corners.reshape(-1, 3))


def short_signature(mesh: TriangleMesh) -> list[float]:
    """Five rows of the signature, flattened: enough to recognise a mesh whose file has gone."""
    return [float(f"{each:.7g}") for each in _rows(signature(mesh), _SHORT_ROWS).ravel()]


def has_signature(mesh: TriangleMesh, wanted: Floats, matrix: Floats = IDENTITY) -> bool:
    """Whether the mesh is the one with the whole or short signature `wanted`, under the matrix."""
    wanted = wanted.reshape(-1, _DIRECTIONS.shape[1])
    if len(wanted) not in (_SHORT_ROWS, mesh.triangles.size) or not is_invertible(matrix):
        return False
    back = floats(np.linalg.inv(matrix))
    found = _rows(_signature(transform_points(back, mesh.corners.reshape(-1, 3))), len(wanted))
    # The second term is the rounding of 32-bit vertices, which grows away from the origin.
    rounding = (np.abs(back[:3, :3]) @ np.abs(mesh.vertices).max(axis=0)).max()
    return bool(np.abs(found - wanted).max() <= 2e-5 * np.abs(wanted).max() + 1e-6 * rounding)


def fit_signature(mesh: TriangleMesh, wanted: Floats, guess: Floats) -> Floats | None:
    """Tries IDENTITY and `guess`, and then each with any scale and shift along the axes."""
    for matrix in (IDENTITY, guess):
        if has_signature(mesh, wanted, matrix):
            return matrix
    for matrix in filter(is_invertible, (IDENTITY, guess)):
        if has_signature(mesh, wanted, aligned := _with_same_bounds(mesh, wanted, matrix)):
            return aligned
    return None


def fit_mesh(mesh: TriangleMesh, original: TriangleMesh, guess: Floats) -> Floats | None:
    """Also finds any other matrix, if the triangles have kept their order."""
    wanted = signature(original)
    found = fit_signature(mesh, wanted, guess)
    if len(mesh.triangles) != len(original.triangles):
        return found
    before, after = original.corners.mean(axis=1), mesh.corners.mean(axis=1)
    solved, _, rank, _ = np.linalg.lstsq(np.column_stack([before, np.ones(len(before))]), after)
    exact = affine(floats(solved[:3].T), solved[3])
    if rank < 4 or not has_signature(mesh, wanted, exact):
        return found
    # A symmetric mesh has one signature under several matrices, and the order tells them apart.
    for matrix in (found, guess):
        is_near = matrix is not None and np.abs(matrix - exact).max() < 1e-3 * np.abs(exact).max()
        if matrix is not None and is_near and has_signature(mesh, wanted, matrix):
            return matrix
    error = np.abs(transform_points(exact, original.corners) - mesh.corners).max()
    return exact if found is None or error < 1e-3 * np.ptp(mesh.vertices, axis=0).max() else found


def is_invertible(matrix: Floats) -> bool:
    return bool(1e-30 < abs(np.linalg.det(matrix)) < 1e60)


def _signature(points: Floats) -> Floats:
    return np.sort(points @ _DIRECTIONS, axis=0)


def _rows(whole: Floats, count: int) -> Floats:
    return floats(whole[np.linspace(0, len(whole) - 1, count).round().astype(int)])


def _with_same_bounds(mesh: TriangleMesh, wanted: Floats, matrix: Floats) -> Floats:
    low, high = wanted.reshape(-1, _DIRECTIONS.shape[1])[[0, -1], :3]
    points = transform_points(floats(np.linalg.inv(matrix)), mesh.vertices)
    is_flat = high - low <= 1e-6 * (high - low).max()
    scale = np.where(is_flat, 1.0, np.ptp(points, axis=0) / np.where(is_flat, 1.0, high - low))
    return matrix @ affine(np.diag(scale), points.min(axis=0) - scale * low)
