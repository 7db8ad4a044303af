"""From shapes to triangles, and from triangles to shapes."""

from typing import Any

import numpy as np

from tangency.formats.mesh_library import MeshLibrary
from tangency.geometry import primitives
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import Floats, Vector, as_vector, compose
from tangency.scene.fields import ZERO, Vec3
from tangency.scene.shapes import (
    Box,
    Capsule,
    Cone,
    ConvexHull,
    Cylinder,
    InlineMesh,
    Mesh,
    Primitive,
    Ramp,
    Shape,
    Sphere,
    Stairs,
)
from tangency.scene.visuals import PlacedShape

INLINE_SEGMENTS = 16
"""Segments round a primitive that becomes an inline mesh. Few, since the scene file holds it."""
_THINNEST = 0.01
"""Metres: the thickness given to a flat side, since a shape must have some."""


def mesh_of(shape: Shape, meshes: MeshLibrary, segments: int = primitives.SEGMENTS) -> TriangleMesh:
    """For a ConvexHull, this is the mesh that it wraps."""
    if isinstance(shape, Mesh | ConvexHull):
        return meshes.mesh(shape.mesh)
    return primitive_mesh(shape, segments)


def mesh_in_slot(
    placed: PlacedShape, meshes: MeshLibrary, segments: int = primitives.SEGMENTS
) -> TriangleMesh:
    matrix = compose(placed.offset, placed.rotation, placed.scale)
    return mesh_of(placed.shape, meshes, segments).transformed(matrix[:3, :3], matrix[:3, 3])


def mesh_collider_for(
    placed: PlacedShape, kind: type[Mesh | ConvexHull], meshes: MeshLibrary
) -> tuple[Mesh | ConvexHull, Vec3]:
    """A shape and an offset. A collider cannot turn or scale a model, so it may get a copy."""
    if isinstance(placed.shape, Mesh) and not placed.is_turned_or_scaled:
        return kind(placed.shape.mesh), placed.offset
    mesh = mesh_in_slot(placed._replace(offset=ZERO), meshes, INLINE_SEGMENTS)
    is_wrapped = kind is ConvexHull and isinstance(placed.shape, Mesh)
    return kind(inline(mesh.hull if is_wrapped else mesh)), placed.offset


def primitive_mesh(shape: Primitive, segments: int = primitives.SEGMENTS) -> TriangleMesh:
    match shape:
        case Box(size):
            return primitives.box_mesh(size)
        case Sphere(radius):
            return primitives.sphere_mesh(radius, segments)
        case Capsule(height, radius):
            return primitives.capsule_mesh(height, radius, segments)
        case Cylinder(height, radius):
            return primitives.cylinder_mesh(height, radius, segments)
        case Cone(height, radius):
            return primitives.cone_mesh(height, radius, segments)
        case Ramp(width, rise, run):
            return primitives.ramp_mesh(width, rise, run)
        case Stairs(width, rise, run):
            return primitives.stairs_mesh(width, rise, run, shape.steps)


def sized(kind: Any, size: Floats) -> Shape:
    """The primitive of this kind that is fitted to a bounding box of this size."""
    x, y, z = as_vector(np.where(size > 1e-6, size, _THINNEST).round(6))
    if kind is Box:
        return Box((x, y, z))
    if kind is Sphere:
        return Sphere(max(x, y, z) / 2)
    if kind in (Ramp, Stairs):
        slope: Shape = kind(x, y, z)
        return slope
    upright: Shape = kind(height=y, radius=max(x, z) / 2)
    return upright


def middle_of(shape: Shape) -> Vector:
    """The centre of a primitive's bounds, from its origin."""
    return 0.0, shape.rise / 2 if isinstance(shape, Ramp | Stairs) else 0.0, 0.0


def inline(mesh: TriangleMesh) -> InlineMesh:
    vertices = (mesh.vertices.round(6) + 0.0).tolist()
    return InlineMesh(tuple(map(tuple, vertices)), tuple(map(tuple, mesh.triangles.tolist())))
