"""From a declared shape and a slot's stretch to the solid that collides."""

from functools import lru_cache
from math import isclose

import numpy as np

from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.shape_meshes import mesh_of
from tangency.geometry import solid
from tangency.geometry.solid import BakedShape, ShapeKind
from tangency.geometry.transforms import floats
from tangency.scene.errors import SceneError
from tangency.scene.shapes import Box, Capsule, ConvexHull, Cylinder, Mesh, Shape, Sphere

Stretch = tuple[float, ...]
"""A 3x3 matrix, row by row."""


class ShapeCache:
    """Equal shapes under equal stretches give one Solid, so Bullet needs one shape for them."""

    def __init__(self, meshes: MeshLibrary) -> None:
        self._meshes = meshes
        self.solid = lru_cache(maxsize=4096)(self._make)

    def _make(self, shape: Shape, stretch: Stretch, as_hull: bool) -> BakedShape:
        if exact := _still_primitive(shape, stretch):
            return exact
        linear = floats(stretch).reshape(3, 3)
        if not np.abs(np.linalg.det(linear)) > 1e-30 or np.abs(linear).max() > 1e12:
            raise SceneError("the slot's scale in the world is too small or too large")
        mesh = mesh_of(shape, self._meshes)
        if isinstance(shape, Mesh) and not as_hull:
            return solid.from_mesh(mesh.transformed(linear), ShapeKind.MESH)
        convex = mesh.hull if isinstance(shape, Mesh | ConvexHull) else mesh
        return solid.from_mesh(convex.transformed(linear), ShapeKind.HULL)


def _still_primitive(shape: Shape, stretch: Stretch) -> BakedShape | None:
    """The solid, if the stretch leaves the shape a primitive."""
    x, xy, xz, yx, y, yz, zx, zy, z = map(abs, stretch)
    if xy + xz + yx + yz + zx + zy > 1e-6 * min(x, y, z):
        return None
    if type(shape) is Box:
        return solid.box(shape.size[0] * x, shape.size[1] * y, shape.size[2] * z)
    if not isclose(x, z, rel_tol=1e-6):
        return None
    if type(shape) is Cylinder:
        return solid.cylinder(shape.height * y, shape.radius * x)
    if not isclose(x, y, rel_tol=1e-6):
        return None
    if type(shape) is Sphere:
        return solid.sphere(shape.radius * x)
    return solid.capsule(shape.height * x, shape.radius * x) if type(shape) is Capsule else None
