"""Shapes under matrices, and the shapes that Blender fits to meshes."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import astuple

from tangency.formats.gltf.reimport.matrices import (
    TOLERANCE,
    Matrix,
    rounded,
    same_linear,
    same_numbers,
    same_position,
    transformed_point,
)
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.shape_meshes import inline, mesh_of
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import Floats, lengths
from tangency.scene.fields import Vec3
from tangency.scene.shapes import (
    Box,
    Capsule,
    Cone,
    ConvexHull,
    Mesh,
    Primitive,
    Ramp,
    Shape,
    Sphere,
    Stairs,
)


class PlacedShape(NamedTuple):
    shape: Shape
    offset: Vec3

    def matches(self, other: "PlacedShape") -> bool:
        if self == other:
            return True
        return same_shape(self.shape, other.shape) and same_position(self.offset, other.offset)

    def transformed(self, matrix: Matrix, meshes: MeshLibrary) -> "PlacedShape":
        """A collider has no rotation, so a primitive that is turned off its axes becomes a hull."""
        if matrix is None:
            return self
        offset = transformed_point(matrix, self.offset)
        shape, linear = self.shape, matrix[:3, :3]
        if same_linear(linear, np.eye(3)):
            return PlacedShape(shape, offset)
        if isinstance(shape, Primitive) and (resized := _resized(shape, linear)):
            return PlacedShape(resized, offset)
        mesh = mesh_of(shape, meshes).transformed(linear)
        is_concave = isinstance(shape, Mesh | Stairs)
        shape = Mesh(inline(mesh)) if is_concave else ConvexHull(inline(mesh.hull))
        return PlacedShape(shape, offset)


def same_shape(a: Shape, b: Shape) -> bool:
    a, b = _simplest(a), _simplest(b)
    if a == b or type(a) is not type(b) or not isinstance(a, Primitive):
        return a == b
    sizes = zip(np.ravel(astuple(a)), np.ravel(astuple(b)), strict=True)
    return all(same_numbers(size_a, size_b, TOLERANCE) for size_a, size_b in sizes)


def same_kind(a: Shape, b: Shape) -> bool:
    return type(a) is type(b) or type(_simplest(a)) is type(_simplest(b))


def largest_side(shape: Primitive) -> float:
    if isinstance(shape, Box):
        return max(shape.size)
    if isinstance(shape, Ramp | Stairs):
        return max(shape.width, shape.rise, shape.run)
    return max(2 * shape.radius, getattr(shape, "height", 0.0))


def is_fitted_to(shape: Primitive, mesh: TriangleMesh) -> bool:
    """Whether it is the smallest of its kind round the mesh, with its centre at the origin."""
    if isinstance(shape, Ramp | Stairs):
        return False  # No other program has these kinds.
    half_extents = np.abs(mesh.vertices).max(axis=0)
    if isinstance(shape, Box):
        return same_numbers(shape.size, tuple(2 * half_extents), 1e-3)
    if isinstance(shape, Sphere):
        return same_numbers(shape.radius, lengths(mesh.vertices).max(), 1e-3)
    radii = lengths(mesh.vertices[:, ::2]).max(), half_extents[::2].max()
    heights = 2 * half_extents[1], np.ptp(mesh.vertices[:, 1])
    # A capsule's ends may stand out beyond the mesh.
    is_as_high = isinstance(shape, Capsule) or any(
        same_numbers(shape.height, each, 1e-3) for each in heights
    )
    return is_as_high and any(same_numbers(shape.radius, each, 1e-3) for each in radii)


def is_convex(mesh: TriangleMesh) -> bool:
    """Whether it encloses the same volume as its hull."""
    middle = mesh.vertices.mean(axis=0)
    of_mesh, of_hull = (
        abs(np.linalg.det(each.corners - middle).sum()) for each in (mesh, mesh.hull)
    )
    return bool(abs(of_mesh - of_hull) <= 1e-5 * of_hull)


def _simplest(shape: Shape) -> Shape:
    if isinstance(shape, Capsule) and shape.height <= 2 * shape.radius:
        return Sphere(shape.radius)
    return shape


def _resized(shape: Primitive, linear: Floats) -> Primitive | None:
    """The primitive under a 3x3 matrix, or None if no primitive has that shape."""
    scale = lengths(linear.T)
    axes = linear / scale
    if not same_linear(axes.T @ axes, np.eye(3)):
        return None
    if isinstance(shape, Box):
        if not same_linear(axes, axes.round()):
            return None
        x, y, z = (rounded([each])[0] for each in np.abs(axes.round()) @ (scale * shape.size))
        return Box((x, y, z))
    if isinstance(shape, Ramp | Stairs):
        if not same_linear(axes, np.eye(3)):
            return None
        width, rise, run = rounded(scale * (shape.width, shape.rise, shape.run))
        if isinstance(shape, Ramp):
            return Ramp(width, rise, run)
        return Stairs(width, rise, run, shape.step_height * rise / shape.rise)
    is_even = same_numbers(scale[0], scale[1], TOLERANCE)
    if not same_numbers(scale[0], scale[2], TOLERANCE):
        return None
    (radius,) = rounded([shape.radius * scale[0]])
    if isinstance(shape, Sphere):
        return Sphere(radius) if is_even else None
    is_upright = np.abs(axes[::2, 1]).max() < TOLERANCE
    if not is_upright or (isinstance(shape, Cone) and axes[1, 1] < 0):
        return None
    if isinstance(shape, Capsule) and not is_even:
        return None
    return type(shape)(rounded([shape.height * scale[1]])[0], radius)
