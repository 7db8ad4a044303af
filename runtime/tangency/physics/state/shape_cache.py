"""From a declared shape and a slot's stretch to the shape that collides."""

from functools import lru_cache
from math import isclose

import numpy as np

from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.shape_meshes import mesh_of
from tangency.geometry.mesh import baked
from tangency.geometry.transforms import floats
from tangency.kernel import shapes
from tangency.kernel.shapes import BakedShape
from tangency.kernel.vectors import Matrix
from tangency.scene.errors import SceneError
from tangency.scene.shapes import Box, Capsule, ConvexHull, Cylinder, Mesh, Shape, Sphere, Stairs


class ShapeCache:
    """Equal shapes under equal stretches give one BakedShape, so Bullet needs one for them too."""

    def __init__(self, meshes: MeshLibrary) -> None:
        self._meshes = meshes
        self.baked = lru_cache(maxsize=4096)(self._bake)

    def _bake(self, shape: Shape, stretch: Matrix, as_hull: bool) -> BakedShape:
        if exact := _still_primitive(shape, stretch):
            return exact
        linear = floats(stretch)
        if not np.abs(np.linalg.det(linear)) > 1e-30 or np.abs(linear).max() > 1e12:
            raise SceneError("the slot's scale in the world is too small or too large")
        mesh = mesh_of(shape, self._meshes)
        if isinstance(shape, Mesh | Stairs) and not as_hull:
            return baked(mesh.transformed(linear), convex=False)
        convex = mesh.hull if isinstance(shape, Mesh | ConvexHull | Stairs) else mesh
        return baked(convex.transformed(linear), convex=True)


def _still_primitive(shape: Shape, stretch: Matrix) -> BakedShape | None:
    """The baked shape, if the stretch leaves it a primitive."""
    x, xy, xz, yx, y, yz, zx, zy, z = (abs(value) for row in stretch for value in row)
    if xy + xz + yx + yz + zx + zy > 1e-6 * min(x, y, z):
        return None
    if type(shape) is Box:
        return shapes.box(shape.size[0] * x, shape.size[1] * y, shape.size[2] * z)
    if not isclose(x, z, rel_tol=1e-6):
        return None
    if type(shape) is Cylinder:
        return shapes.cylinder(shape.height * y, shape.radius * x)
    if not isclose(x, y, rel_tol=1e-6):
        return None
    if type(shape) is Sphere:
        return shapes.sphere(shape.radius * x)
    return shapes.capsule(shape.height * x, shape.radius * x) if type(shape) is Capsule else None
