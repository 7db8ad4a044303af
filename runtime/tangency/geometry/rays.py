"""Rays against solids, in the solid's own space.

Each function takes unit directions, and gives distances (infinite for a miss) and normals. A ray
that starts inside a convex solid misses it.
"""

from weakref import WeakKeyDictionary

import numpy as np

from tangency.geometry.box_tree import BoxTree
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import Floats, Ints, cross, dots, normalised

Rays = tuple[Floats, Floats]
_TINY = 1e-30
_ON_SURFACE = -1e-9
_ACROSS = np.array([1.0, 0.0, 1.0])
_trees: WeakKeyDictionary[TriangleMesh, BoxTree] = WeakKeyDictionary()


def hit_boxes(origins: Floats, directions: Floats, half: Floats) -> Rays:
    enter, leave = _slabs(origins, directions, half)
    rows, axis = np.arange(len(origins)), enter.argmax(axis=1)
    normals = np.zeros_like(origins)
    normals[rows, axis] = -np.sign(directions[rows, axis])
    return _entry(enter[rows, axis], leave.min(axis=1)), normals


def hit_spheres(origins: Floats, directions: Floats, radius: Floats) -> Rays:
    distances = _entry(*_round(origins, directions, radius))
    return distances, normalised(_reached(origins, directions, distances))


def hit_cylinders(origins: Floats, directions: Floats, radius: Floats, half: Floats) -> Rays:
    side_in, side_out = _round(origins * _ACROSS, directions * _ACROSS, radius)
    cap_in, cap_out = _slabs(origins[:, 1], directions[:, 1], half)
    distances = _entry(np.maximum(side_in, cap_in), np.minimum(side_out, cap_out))
    sideways = _reached(origins, directions, distances) * _ACROSS
    normals = np.where((cap_in > side_in)[:, None], directions * (_ACROSS - 1), sideways)
    return distances, normalised(normals)


def hit_capsules(origins: Floats, directions: Floats, radius: Floats, half: Floats) -> Rays:
    """`half` is half the distance between the centres of the ends."""
    axis = half[:, None] * (1 - _ACROSS)
    ends = [hit_spheres(origins + end, directions, radius)[0] for end in (axis, -axis)]
    distances = np.minimum.reduce([*ends, hit_cylinders(origins, directions, radius, half)[0]])
    outside = origins - np.clip(origins, -axis, axis)
    distances[dots(outside, outside) < (radius + _ON_SURFACE) ** 2] = np.inf
    points = _reached(origins, directions, distances)
    return distances, normalised(points - np.clip(points, -axis, axis))


def hit_hull(origins: Floats, directions: Floats, hull: TriangleMesh) -> Rays:
    heights = origins @ hull.normals.T - dots(hull.normals, hull.corners[:, 0])
    rates = directions @ hull.normals.T
    parallel = np.abs(rates) < 1e-14
    rates[parallel] = _TINY
    times = -(heights - 1e-12 * parallel) / rates
    enter = np.where(rates < 0, times, -np.inf)
    leave = np.where((rates > 0) & hull.normals.any(axis=1), times, np.inf)
    return _entry(enter.max(axis=1), leave.min(axis=1)), hull.normals[enter.argmax(axis=1)]


def hit_mesh(origins: Floats, directions: Floats, limits: Floats, mesh: TriangleMesh) -> Rays:
    """Both sides of a triangle are hit, and the normal faces the ray."""
    if mesh not in _trees:
        _trees[mesh] = BoxTree(mesh.corners.min(axis=1), mesh.corners.max(axis=1))
    rays, triangles = _trees[mesh].crossed(origins, directions, limits)
    times = _triangles(origins[rays], directions[rays], mesh.corners[triangles])
    best = nearest_of_each(rays, times)
    distances, normals = np.full(len(origins), np.inf), np.zeros_like(origins)
    distances[rays[best]], normals[rays[best]] = times[best], mesh.normals[triangles[best]]
    return distances, normals * -np.sign(dots(normals, directions))[:, None]


def nearest_of_each(rays: Ints, distances: Floats, ties: Ints | None = None) -> Ints:
    """For each ray that has a finite distance, the index of its smallest."""
    hits = np.flatnonzero(np.isfinite(distances))
    order = hits[np.lexsort((hits if ties is None else ties[hits], distances[hits], rays[hits]))]
    return order.compress(np.diff(rays[order], prepend=-1) != 0)


def _entry(enter: Floats, leave: Floats) -> Floats:
    return np.where((enter <= leave) & (enter >= _ON_SURFACE), np.maximum(enter, 0), np.inf)


def _reached(origins: Floats, directions: Floats, distances: Floats) -> Floats:
    return origins + directions * np.where(np.isinf(distances), 0, distances)[:, None]


def _slabs(origins: Floats, directions: Floats, half: Floats) -> Rays:
    parallel = np.abs(directions) < _TINY
    inverse = 1 / np.where(parallel, _TINY, directions)
    middle, reach = -origins * inverse, np.abs((half + 1e-12 * parallel) * inverse)
    return middle - reach, middle + reach


def _round(origins: Floats, directions: Floats, radius: Floats) -> Rays:
    """When each ray enters and leaves the ball of `radius`; never, if it passes by."""
    speed = np.maximum(dots(directions, directions), _TINY)
    middle = -dots(origins, directions) / speed
    nearest = origins + directions * middle[:, None]
    room = radius**2 - dots(nearest, nearest)
    reach = np.where(room >= 0, np.sqrt(np.abs(room) / speed), -np.inf)
    return middle - reach, middle + reach


def _triangles(origins: Floats, directions: Floats, corners: Floats) -> Floats:
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    normals, offsets = cross(first, second), origins - corners[:, 0]
    facing = dots(directions, normals)
    parallel = facing**2 <= 1e-24 * dots(normals, normals)
    scale = 1 / np.where(parallel, 1, facing)
    moments = cross(directions, offsets)
    u, v = dots(second, moments) * scale, -dots(first, moments) * scale
    times = -dots(offsets, normals) * scale
    inside = np.minimum(np.minimum(u, v), np.minimum(1 - u - v, times)) >= _ON_SURFACE
    return np.where(inside & ~parallel, np.maximum(times, 0), np.inf)
