"""Triangle meshes and their convex hulls."""

from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike

from tangency.geometry.transforms import Floats, Ints, dots, floats, normalised
from tangency.kernel import shapes
from tangency.kernel.shapes import BakedShape

FLAT_HULL_THICKNESS = 0.002


@dataclass(frozen=True, eq=False)
class TriangleMesh:
    """`vertices` is (n, 3) and `triangles` (m, 3), anticlockwise from outside."""

    vertices: Floats
    triangles: Ints

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        return self.vertices.min(axis=0), self.vertices.max(axis=0)

    @cached_property
    def corners(self) -> Floats:
        """(m, 3, 3): each triangle's three points."""
        return self.vertices[self.triangles]

    @cached_property
    def normals(self) -> Floats:
        """Each triangle's unit normal, or zero if it has no area."""
        a, b, c = self.corners.transpose(1, 0, 2)
        return normalised(np.cross(b - a, c - a))

    @cached_property
    def hull(self) -> "TriangleMesh":
        return convex_hull(self.vertices)

    @cached_property
    def checksum(self) -> int:
        return crc32(self.corners.tobytes())

    def transformed(self, linear: Floats, offset: ArrayLike = (0, 0, 0)) -> "TriangleMesh":
        """A copy under a 3x3 matrix, still facing outward if that mirrors."""
        triangles = self.triangles[:, ::-1] if np.linalg.det(linear) < 0 else self.triangles
        return TriangleMesh(self.vertices @ linear.T + floats(offset), triangles)


def triangle_mesh(vertices: ArrayLike, triangles: ArrayLike) -> TriangleMesh:
    indices = np.asarray(triangles, dtype=np.int64).reshape(-1, 3)
    return TriangleMesh(floats(vertices).reshape(-1, 3), indices)


def baked(mesh: TriangleMesh, *, convex: bool, filled: bool = False) -> BakedShape:
    """The shape that collides. A mesh that is convex or `filled` must be closed."""
    shape = (shapes.hull if convex else shapes.triangle_mesh)(mesh.vertices, mesh.triangles)
    shape.is_filled = filled and not convex
    shape.mesh = TriangleMesh(mesh.vertices - shape.centre, mesh.triangles)
    return shape


def weld(points: Floats) -> tuple[Ints, Ints]:
    """Finds equal rows: the first index of each distinct one, and each row's number among those.

    This is `np.unique` along axis 0, but faster.
    """
    order = np.lexsort(points.T[::-1])
    ordered = points[order]
    is_new = np.ones(len(points), dtype=bool)
    is_new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    labels = np.empty_like(order)
    labels[order] = np.cumsum(is_new) - 1
    return order[is_new], labels


def _flat_directions(points: Floats) -> Floats:
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1].T
    spans = np.ptp(centred @ axes.T, axis=0)
    return floats(axes[spans <= max(spans.max() * 1e-7, 1e-9)])


def spans_a_volume(vertices: ArrayLike) -> bool:
    points = floats(vertices).reshape(-1, 3)
    return len(points) >= 4 and not len(_flat_directions(points))


def convex_hull(points: Floats) -> TriangleMesh:
    """The hull of at least one point. A flat set is given FLAT_HULL_THICKNESS."""
    from scipy.spatial import ConvexHull  # Slow to import, and many scenes have no hull.

    for direction in _flat_directions(points):
        offset = direction * FLAT_HULL_THICKNESS / 2
        points = np.concatenate([points + offset, points - offset])
    # Qhull's tolerances suit a cloud of about unit size in every direction.
    centred = points - points.mean(axis=0)
    spread = centred @ np.linalg.eigh(centred.T @ centred)[1]
    faces = ConvexHull(spread / np.ptp(spread, axis=0)).simplices
    used, indices = np.unique(faces, return_inverse=True)
    wrap = triangle_mesh(points[used], indices)
    inward = dots(wrap.normals, wrap.corners[:, 0] - wrap.vertices.mean(axis=0)) < 0
    outward = np.where(inward[:, None], wrap.triangles[:, ::-1], wrap.triangles)
    return TriangleMesh(wrap.vertices, outward)
