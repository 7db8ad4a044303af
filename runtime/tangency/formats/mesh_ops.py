"""Welds, splits and joins triangle meshes."""

from collections.abc import Sequence

import numpy as np

from tangency.geometry.mesh import TriangleMesh, triangle_mesh
from tangency.geometry.transforms import Floats, Ints


def welded(points: Floats) -> TriangleMesh:
    """A mesh from three points a triangle, with equal ones merged. It beats `np.unique`."""
    order = np.lexsort(points.T)
    ordered = points[order]
    is_new = np.ones(len(points), dtype=bool)
    is_new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    corners = np.empty_like(order)
    corners[order] = np.cumsum(is_new) - 1
    return triangle_mesh(ordered[is_new], corners)


def submesh(mesh: TriangleMesh, rows: Ints | slice) -> TriangleMesh:
    """These triangles, with only the vertices that they use, in the same order."""
    used, corners = np.unique(mesh.triangles[rows], return_inverse=True)
    return TriangleMesh(mesh.vertices[used], corners.reshape(-1, 3))


def joined(parts: Sequence[TriangleMesh]) -> TriangleMesh:
    if not parts:
        return triangle_mesh([], [])
    starts = np.cumsum([0, *(len(part.vertices) for part in parts[:-1])])
    triangles = [part.triangles + start for part, start in zip(parts, starts, strict=True)]
    vertices = np.concatenate([part.vertices for part in parts])
    return TriangleMesh(vertices, np.concatenate(triangles))
