"""Gives a model with no physics its colliders, its unit and its up axis."""

from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from tangency.formats.convex_parts import USUAL_BUDGET, collider_edits, find_parts
from tangency.formats.decomposition_process import Report
from tangency.formats.imported import Imported
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.shape_meshes import sized
from tangency.geometry.transforms import as_quaternion, as_vector, conjugate, floats, multiply
from tangency.scene.components import Collider, Visual
from tangency.scene.fields import Quat
from tangency.scene.scene import Scene
from tangency.scene.shapes import Box, Capsule, ConvexHull, Cylinder, Mesh, Sphere
from tangency.scene.slot import Slot

COLLIDERS: dict[str, type | None] = {
    "mesh": Mesh,
    "hull": ConvexHull,
    "parts": ConvexHull,
    "box": Box,
    "sphere": Sphere,
    "capsule": Capsule,
    "cylinder": Cylinder,
    "none": None,
}
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
UP_AXES = ("y", "z")
_Z_TO_Y: Quat = (-(0.5**0.5), 0.0, 0.0, 0.5**0.5)


@dataclass(frozen=True)
class ModelOptions:
    colliders: str = "mesh"
    unit: str = "m"
    up: str = "y"
    parts: int = USUAL_BUDGET
    """The most for each mesh, if `colliders` is "parts"."""


def with_model_options(
    model: Imported, options: ModelOptions, report: Report | None = None
) -> Imported:
    """A file that is not plain is returned as it is."""
    if not model.is_plain:
        return model
    slots = []
    for slot in model.scene.slots.values():
        placed = slot if slot.parent else _in_metres_and_upright(slot, options)
        slots += _with_collider(placed, options, model.meshes)
    scene = Scene(slots, folder=model.scene.folder)
    if options.colliders == "parts":
        parts = find_parts(scene, list(scene.collider_slots), model.meshes, options.parts, report)
        scene.apply(*collider_edits(scene, parts, model.meshes))
    return replace(model, scene=scene, is_plain=False)


def _in_metres_and_upright(root: Slot, options: ModelOptions) -> Slot:
    metres = METRES[options.unit]
    x, y, z = position = as_vector(floats(root.position) * metres)
    root = structs.replace(root, position=position, scale=as_vector(floats(root.scale) * metres))
    if options.up == "y":
        return root
    rotation = as_quaternion(multiply(_Z_TO_Y, root.rotation))
    return structs.replace(root, position=(x, z, 0.0 - y), rotation=rotation)


def _with_collider(slot: Slot, options: ModelOptions, meshes: MeshLibrary) -> list[Slot]:
    visual, kind = slot.enabled(Visual), COLLIDERS[options.colliders]
    if kind is None or visual is None or visual.mesh is None:
        return [slot]
    if kind in (Mesh, ConvexHull):
        collider = Collider(shape=kind(visual.mesh), character_collider=True)
        return [structs.replace(slot, components=(visual, collider))]
    low, high = meshes.mesh(visual.mesh).bounds
    centre, size = as_vector(((low + high) / 2).round(6) + 0.0), high - low
    if options.up == "y" or kind in (Box, Sphere):
        collider = Collider(shape=sized(kind, size), offset=centre, character_collider=True)
        return [structs.replace(slot, components=(visual, collider))]
    # These shapes lie along Y, so they need a slot of their own to stand along the model's Z.
    collider = Collider(shape=sized(kind, np.take(size, (0, 2, 1))), character_collider=True)
    turn = as_quaternion(conjugate(_Z_TO_Y) + 0.0)
    return [slot, Slot(f"{slot.id}_shape", "Shape", slot.id, centre, turn, components=(collider,))]
