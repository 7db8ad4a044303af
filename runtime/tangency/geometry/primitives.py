"""Triangle meshes of the primitive shapes, standing along Y.

Each is centred on the origin, except that a ramp and stairs have the middle of their base there.
"""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from tangency.geometry.mesh import TriangleMesh, triangle_mesh
from tangency.geometry.transforms import floats

SEGMENTS = 32
"""Sides of a round shape that has to be a hull: a cone, or anything under uneven scale."""

_BOX_CORNERS = floats(list(product((-0.5, 0.5), repeat=3)))
_BOX_FACES = np.array(
    [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
)


def box_mesh(size: ArrayLike) -> TriangleMesh:
    return triangle_mesh(_BOX_CORNERS * floats(size), _BOX_FACES[:, [0, 1, 2, 0, 2, 3]])


def sphere_mesh(radius: float, segments: int = SEGMENTS) -> TriangleMesh:
    return capsule_mesh(0, radius, segments)


def capsule_mesh(height: float, radius: float, segments: int = SEGMENTS) -> TriangleMesh:
    half = max(height / 2 - radius, 0)
    angles = np.linspace(0, np.pi / 2, max(segments // 4, 1) + 1)[:-1]
    upper = [(radius * np.cos(angle), half + radius * np.sin(angle)) for angle in angles]
    lower = [(ring, -y) for ring, y in reversed(upper if half else upper[1:])]
    return _lathe(-half - radius, lower + upper, half + radius, segments)


def cylinder_mesh(height: float, radius: float, segments: int = SEGMENTS) -> TriangleMesh:
    return _lathe(-height / 2, [(radius, -height / 2), (radius, height / 2)], height / 2, segments)


def cone_mesh(height: float, radius: float, segments: int = SEGMENTS) -> TriangleMesh:
    return _lathe(-height / 2, [(radius, -height / 2)], height / 2, segments)


def ramp_mesh(width: float, rise: float, run: float) -> TriangleMesh:
    return _extruded([(0, -run / 2), (0, run / 2), (rise, -run / 2)], width)


def stairs_mesh(width: float, rise: float, run: float, steps: int) -> TriangleMesh:
    ys, zs = np.linspace(0, rise, steps + 1), np.linspace(run / 2, -run / 2, steps + 1)
    zigzag = [(ys[(corner + 1) // 2], zs[corner // 2]) for corner in range(2 * steps + 1)]
    return _extruded([(0, -run / 2), *zigzag], width)


def _extruded(outline: list[tuple[float, float]], width: float) -> TriangleMesh:
    """A prism along X, from an outline of (y, z) whose first corner can see all the others."""
    count = len(outline)
    vertices = [(x, y, z) for x in (-width / 2, width / 2) for y, z in outline]
    here = np.arange(count)
    beside = np.roll(here, -1)
    fan = np.stack([np.zeros(count - 2, np.int64), here[1:-1], here[2:]], axis=-1)
    triangles = [
        fan,
        fan[:, ::-1] + count,
        np.stack([here, here + count, beside], axis=-1),
        np.stack([beside, here + count, beside + count], axis=-1),
    ]
    return triangle_mesh(vertices, np.concatenate(triangles))


def _lathe(
    bottom: float, rings: list[tuple[float, float]], top: float, segments: int
) -> TriangleMesh:
    """A closed surface through `rings` of (radius, y), between two points on the axis."""
    angles = np.arange(segments) * 2 * np.pi / segments
    circle = np.stack([np.cos(angles), np.zeros(segments), -np.sin(angles)], axis=1)
    vertices = [circle * radius + (0, y, 0) for radius, y in rings]
    here = np.arange(len(rings) * segments).reshape(-1, segments)
    beside = np.roll(here, -1, axis=1)
    poles = np.full(segments, here.size)
    triangles = [
        np.stack([poles, beside[0], here[0]], axis=-1),
        np.stack([here[:-1], beside[:-1], beside[1:]], axis=-1).reshape(-1, 3),
        np.stack([here[:-1], beside[1:], here[1:]], axis=-1).reshape(-1, 3),
        np.stack([poles + 1, here[-1], beside[-1]], axis=-1),
    ]
    ends = floats([(0, bottom, 0), (0, top, 0)])
    return triangle_mesh(np.concatenate([*vertices, ends]), np.concatenate(triangles))
