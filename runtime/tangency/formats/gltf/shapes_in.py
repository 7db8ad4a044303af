"""The shapes of either family, as a scene's shapes."""

from typing import NamedTuple

import numpy as np

from tangency.formats.gltf.mesh_references import MeshReferences
from tangency.formats.gltf.physics_schema import Dimensions, ImplicitShape
from tangency.formats.notes import Notes
from tangency.formats.shape_meshes import inline
from tangency.geometry.mesh import convex_hull
from tangency.geometry.primitives import cylinder_mesh, sphere_mesh
from tangency.geometry.transforms import Floats, as_vector, floats, lengths
from tangency.scene.conform import conform
from tangency.scene.errors import SceneError, suggestion
from tangency.scene.fields import LARGEST, ONE, Vec3, folded
from tangency.scene.shapes import Box, Capsule, Cone, ConvexHull, Cylinder, Shape, Sphere

_TYPES = ("box", "sphere", "capsule", "cylinder", "plane", "convex", "trimesh")
_ENDLESS_WIDTH = 2000.0
"""Metres: the side of the box that replaces an endless plane."""
_SEGMENTS = 24
_HEIGHT_AND_RADIUS = {
    ("capsule", False): (0.5, 0.25),
    ("cylinder", False): (0.5, 0.25),
    ("capsule", True): (1.0, 0.5),
    ("cylinder", True): (2.0, 0.5),
}
"""The defaults, by type and by whether the family is OMI."""


class Plane(NamedTuple):
    """A size of None is endless."""

    size_x: float | None
    size_z: float | None


def scene_shape(
    given: ImplicitShape, is_omi: bool, references: MeshReferences, notes: Notes, label: str
) -> Shape | Plane | None:
    """None if the type is not supported."""
    kind = "convex" if folded(given.type) == "hull" else folded(given.type)
    if kind not in _TYPES:
        if hint := suggestion(kind, _TYPES):
            raise SceneError(f'there is no shape "{kind[:40]}"{hint}', "type")
        notes.add(f'Shapes of the type "{kind[:40]}" are not supported', label)
        return None
    size: Dimensions = getattr(given, kind) or given
    if kind in ("convex", "trimesh"):
        if size.mesh is None:
            raise SceneError(f'a {kind} shape needs a "mesh"')
        return references.mesh_shape(size.mesh, as_hull=kind == "convex")
    if kind == "plane":
        notes.add(f"Planes became boxes, {_ENDLESS_WIDTH:g} m wide where they were endless", label)
        return Plane(size.size_x, size.size_z)
    if kind == "box":
        from_extents = as_vector(floats(size.extents) * 2) if size.extents else ONE
        return conform(Box(size.size or from_extents), Box)
    if kind == "sphere":
        return conform(Sphere(_first(size.radius, 0.5)), Sphere)
    return _capsule_or_cylinder(kind, size, is_omi)


def plane_as_box(plane: Plane, world_matrix: Floats) -> tuple[Box, Vec3]:
    """The box and its offset. Its depth and an endless side are the same under any scale."""
    x, y, z = world_matrix[:3, :3].T
    normal = np.cross(x, z)
    scale = floats((lengths(x), abs(y @ normal) / lengths(normal), lengths(z)))
    wanted = floats(
        (_ENDLESS_WIDTH, 0.05 if plane.size_x and plane.size_z else 1.0, _ENDLESS_WIDTH)
    )
    scale = np.where(np.isfinite(scale) & (scale > 0), scale, 1.0)
    width, depth, length = as_vector(np.minimum(wanted / scale, LARGEST))
    box = Box((plane.size_x or width, depth, plane.size_z or length))
    return conform(box, Box), (0.0, -depth / 2, 0.0)


def _capsule_or_cylinder(kind: str, size: Dimensions, is_omi: bool) -> Shape:
    height, radius = _HEIGHT_AND_RADIUS[kind, is_omi]
    top = _first(size.radius_top, size.radius, radius)
    bottom = _first(size.radius_bottom, size.radius, radius)
    in_godots_dialect = is_omi and size.radius is not None and size.radius_top is None
    height = _first(size.height, 2.0 if in_godots_dialect else height)
    if not all(0 <= each <= LARGEST for each in (height, top, bottom)):
        raise SceneError(f"a {kind}'s height and radii must be from 0 to {LARGEST:g}")
    if kind == "capsule" and top == bottom:
        return conform(Capsule(height if in_godots_dialect else height + 2 * top, top), Capsule)
    if kind == "cylinder" and top == bottom:
        return conform(Cylinder(height, top), Cylinder)
    if kind == "cylinder" and top == 0:
        return conform(Cone(height, bottom), Cone)
    end = sphere_mesh(1, _SEGMENTS) if kind == "capsule" else cylinder_mesh(0, 1, _SEGMENTS)
    lift = floats((0, height / 2, 0))
    points = np.concatenate([end.vertices * top + lift, end.vertices * bottom - lift])
    return ConvexHull(inline(convex_hull(points)))


def _first(*numbers: float | None) -> float:
    return next(each for each in numbers if each is not None)
