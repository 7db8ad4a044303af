"""Approximates a mesh by convex parts. This is the only user of vhacdx."""

import numpy as np

from tangency.geometry.mesh import TriangleMesh, spans_a_volume
from tangency.geometry.transforms import Floats

_VOXELS = 100_000
"""About 50 along each side. Four times as many take three times as long, and fit 1% better."""
_MOST_CORNERS = 32
_EXTRA_SPLITS = 2
"""It halves the mesh this many times more than the budget needs, and then merges the pieces."""


def convex_parts(mesh: TriangleMesh, budget: int) -> list[Floats]:
    """The corners of at most `budget` hulls. It takes seconds, and cannot be interrupted."""
    from vhacdx import compute_vhacd

    if budget == 1 or not spans_a_volume(mesh.vertices):
        return [mesh.hull.vertices]
    low, high = mesh.bounds
    size = (high - low).max()
    # It reads each face as a count and then the corners, and misreads plain triples silently.
    faces = np.insert(mesh.triangles, 0, 3, axis=1).astype(np.uint32).ravel()
    hulls = compute_vhacd(
        (mesh.vertices - low) / size,
        faces,
        maxConvexHulls=budget,
        resolution=_VOXELS,
        maxRecursionDepth=max((budget - 1).bit_length(), 4) + _EXTRA_SPLITS,
        maxNumVerticesPerCH=_MOST_CORNERS,
        asyncACD=False,
    )
    return [corners * size + low for corners, _ in hulls if len(corners)] or [mesh.hull.vertices]
