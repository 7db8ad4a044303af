"""Normals for the meshes that are made here, which some programs would not light without."""

import numpy as np

from tangency.formats.render_mesh import RenderPrimitive
from tangency.geometry.mesh import TriangleMesh, weld
from tangency.geometry.transforms import floats, lengths, normalised
from tangency.scene.shapes import Capsule, Cone, Cylinder, Shape, Sphere

_LEVEL, _UP = floats((1, 0, 1)), floats((0, 1, 0))


def with_normals(mesh: TriangleMesh, shape: Shape | None = None) -> RenderPrimitive:
    """Smooth where `shape`, of which it is the mesh, is round. Otherwise flat."""
    points, normals = mesh.corners.reshape(-1, 3), np.repeat(mesh.normals, 3, axis=0)
    if isinstance(shape, Sphere | Capsule):
        half = max(getattr(shape, "height", 0) / 2 - shape.radius, 0)
        normals = normalised(points - (points * _UP).clip(-half, half))
    elif isinstance(shape, Cylinder | Cone):
        is_off_axis = (points * _LEVEL).any(axis=1, keepdims=True)
        outward = normalised(np.where(is_off_axis, points, normals) * _LEVEL)
        normals = outward * lengths(normals * _LEVEL)[:, None] + normals * _UP
    normals = normals.round(6) + 0.0
    first, labels = weld(np.hstack([points, normals]))
    return RenderPrimitive(points[first], labels.reshape(-1, 3), normals[first])
