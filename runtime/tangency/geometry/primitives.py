"""Triangle meshes of the primitive shapes, centred on the origin and standing along Y."""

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
