"""Cuts polygons, convex or not, into triangles."""

import mapbox_earcut
import numpy as np

from tangency.geometry.transforms import Floats, Ints, dots


def triangulate(vertices: Floats, polygons: Ints) -> tuple[Ints, Ints]:
    """Triangles for (n, k) polygons, wound as they are, and the polygon of each triangle."""
    count, sides = polygons.shape
    if sides == 3:
        return polygons, np.arange(count)
    spokes = vertices[polygons[:, 1:]] - vertices[polygons[:, :1]]
    areas = np.cross(spokes[:, :-1], spokes[:, 1:])
    normals = areas.sum(axis=1)
    # A fan from the first corner is right unless one of its triangles faces backward.
    needs_clipping = (dots(areas, normals[:, None]) < 0).any(axis=1) & np.isfinite(normals).all(
        axis=1
    )
    fan = np.array([(0, corner, corner + 1) for corner in range(1, sides - 1)])
    triangles = [polygons[~needs_clipping][:, fan].reshape(-1, 3)]
    owners = [np.repeat(np.flatnonzero(~needs_clipping), sides - 2)]
    for index in np.flatnonzero(needs_clipping):
        ears = _clip_ears(vertices[polygons[index]], normals[index])
        triangles.append(polygons[index][ears])
        owners.append(np.full(len(ears), index))
    return np.concatenate(triangles), np.concatenate(owners)


def _clip_ears(points: Floats, normal: Floats) -> Ints:
    flat = np.ascontiguousarray(np.delete(points, np.abs(normal).argmax(), axis=1))
    ring_ends = np.array([len(points)], dtype=np.uint32)
    ears = mapbox_earcut.triangulate_float64(flat, ring_ends).astype(np.int64).reshape(-1, 3)
    a, b, c = points[ears].transpose(1, 0, 2)
    backward = np.cross(b - a, c - a) @ normal < 0
    return np.asarray(np.where(backward[:, None], ears[:, ::-1], ears), dtype=np.int64)
