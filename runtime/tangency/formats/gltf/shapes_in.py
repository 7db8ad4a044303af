"""The shapes of either family, as a scene's shapes."""

import numpy as np

from tangency.formats.gltf.physics_schema import Dimensions, ImplicitShape
from tangency.formats.gltf.references import References
from tangency.formats.notes import Notes
from tangency.formats.shape_meshes import inline
from tangency.geometry.mesh import convex_hull
from tangency.geometry.primitives import cylinder_mesh, sphere_mesh
from tangency.geometry.transforms import as_vector, floats
from tangency.scene.conform import conform
from tangency.scene.errors import SceneError, suggestion
from tangency.scene.fields import LARGEST, ONE, ZERO, Vec3, folded
from tangency.scene.shapes import Box, Capsule, Cone, ConvexHull, Cylinder, Shape, Sphere

_TYPES = ("box", "sphere", "capsule", "cylinder", "plane", "convex", "trimesh")
_ENDLESS = 2000.0
_SEGMENTS = 24
_HEIGHT_AND_RADIUS = {
    ("capsule", False): (0.5, 0.25),
    ("cylinder", False): (0.5, 0.25),
    ("capsule", True): (1.0, 0.5),
    ("cylinder", True): (2.0, 0.5),
}
"""The defaults, by type and by whether the family is OMI."""


def scene_shape(
    given: ImplicitShape, is_omi: bool, references: References, notes: Notes, label: str
) -> tuple[Shape, Vec3] | None:
    """The shape and its offset, or None for a type that is not known."""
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
        return references.mesh_shape(size.mesh, as_hull=kind == "convex"), ZERO
    if kind == "plane":
        notes.add(f"Planes became boxes, {_ENDLESS:g} m wide where they were endless", label)
        depth = 0.05 if size.size_x and size.size_z else 1.0
        slab = Box((size.size_x or _ENDLESS, depth, size.size_z or _ENDLESS))
        return conform(slab, Box), (0.0, -depth / 2, 0.0)
    if kind == "box":
        whole = as_vector(floats(size.extents) * 2) if size.extents else ONE
        return conform(Box(size.size or whole), Box), ZERO
    if kind == "sphere":
        return conform(Sphere(_first(size.radius, 0.5)), Sphere), ZERO
    return _upright(kind, size, is_omi), ZERO


def _upright(kind: str, size: Dimensions, is_omi: bool) -> Shape:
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
