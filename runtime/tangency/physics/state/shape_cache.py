"""From a declared shape and a slot's stretch to the shape that collides."""

from functools import lru_cache
from math import isclose

import numpy as np

from tangency.formats.cut_meshes import cut_mesh, solid_mesh
from tangency.formats.mesh_library import MeshLibrary
from tangency.geometry.mesh import TriangleMesh, baked
from tangency.geometry.transforms import floats
from tangency.kernel import shapes
from tangency.kernel.shapes import BakedShape
from tangency.kernel.vectors import Matrix, Vec
from tangency.scene.cutouts import Cuts
from tangency.scene.errors import SceneError
from tangency.scene.shapes import Box, Capsule, Cylinder, Mesh, Shape, Sphere, Stairs


class ShapeCache:
    """Equal shapes under equal stretches give one BakedShape, so Bullet needs one for them too."""

    def __init__(self, meshes: MeshLibrary) -> None:
        self._meshes = meshes
        self.baked = lru_cache(maxsize=4096)(self._bake)
        self._baked_cut = lru_cache(maxsize=256)(_bake_mesh)

    def cut(
        self, shape: Shape, offset: Vec, cuts: Cuts, stretch: Matrix, as_hull: bool
    ) -> BakedShape | None:
        """With the cuts taken out. It is None if they leave nothing."""
        mesh = cut_mesh(shape, offset, cuts, self._meshes)
        if mesh is None:
            return self.baked(shape, stretch, as_hull)
        if not len(mesh.triangles):
            return None
        return self._baked_cut(mesh, stretch, as_hull, not isinstance(shape, Mesh))

    def _bake(self, shape: Shape, stretch: Matrix, as_hull: bool) -> BakedShape:
        if exact := _still_primitive(shape, stretch):
            return exact
        mesh = solid_mesh(shape, self._meshes)
        if isinstance(shape, Mesh | Stairs):
            return _bake_mesh(mesh, stretch, as_hull, isinstance(shape, Stairs))
        return baked(_stretched(mesh, stretch), convex=True)


def _bake_mesh(mesh: TriangleMesh, stretch: Matrix, as_hull: bool, filled: bool) -> BakedShape:
    return baked(_stretched(mesh.hull if as_hull else mesh, stretch), convex=as_hull, filled=filled)


def _stretched(mesh: TriangleMesh, stretch: Matrix) -> TriangleMesh:
    linear = floats(stretch)
    if not np.abs(np.linalg.det(linear)) > 1e-30 or np.abs(linear).max() > 1e12:
        raise SceneError("the slot's scale in the world is too small or too large")
    return mesh.transformed(linear)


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
