"""The volume and centroid of bodies, for formats whose defaults differ from a scene's."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from math import pi
from typing import NamedTuple

import numpy as np

from tangency.formats.cut_meshes import cut_mesh
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.shape_meshes import mesh_of
from tangency.geometry.mass import mass_properties
from tangency.geometry.mesh import TriangleMesh, baked
from tangency.geometry.transforms import Floats, floats, transform_points
from tangency.kernel import shapes
from tangency.rules.traits import ROOT, SlotContext, context_below, traits_of
from tangency.scene.choices import SOLID_TYPES
from tangency.scene.cutouts import cuts_of
from tangency.scene.errors import SceneError
from tangency.scene.placement import world_matrices
from tangency.scene.scene import Scene
from tangency.scene.shapes import Box, Capsule, Cone, Cylinder, Shape, Sphere
from tangency.scene.slot import Slot


class BodyVolume(NamedTuple):
    volume: float
    centroid: Floats
    """In the world."""


def slot_contexts(scene: Scene) -> Iterator[tuple[Slot, SlotContext]]:
    """Each slot with what it inherits, parents first."""
    contexts: dict[str | None, SlotContext] = {None: ROOT}
    for slot_id in (each for root in scene.children(None) for each in scene.subtree(root)):
        slot = scene.slots[slot_id]
        contexts[slot_id] = context_below(contexts[slot.parent], slot)
        yield slot, contexts[slot_id]


def body_volumes(
    scene: Scene, bodies: Collection[str], meshes: MeshLibrary
) -> dict[str, BodyVolume]:
    """Sums the solid colliders of the bodies on these slots. One with none is left out."""
    if not bodies:
        return {}
    matrices = dict(zip(scene.slots, world_matrices(scene), strict=True))
    known: dict[Shape | TriangleMesh, tuple[float, Floats]] = {}
    sums: dict[str, tuple[float, Floats]] = {}
    for slot, context in slot_contexts(scene):
        if context.owner is None or context.owner not in bodies:
            continue
        for collider in slot.colliders:
            traits = traits_of(collider, slot, context)
            if traits.absence or traits.is_body_part or collider.type not in SOLID_TYPES:
                continue
            with suppress(SceneError):  # A mesh that cannot be read weighs nothing.
                cut = cut_mesh(collider.shape, collider.offset, cuts_of(scene, slot.id), meshes)
                if (shape := cut or collider.shape) not in known:
                    known[shape] = _volume_and_centroid(shape, meshes)
                (volume, centroid), matrix = known[shape], matrices[slot.id]
                volume *= abs(float(np.linalg.det(matrix)))
                centroid = transform_points(matrix, centroid + collider.offset)
                total, moment = sums.get(context.owner, (0.0, np.zeros(3)))
                sums[context.owner] = total + volume, moment + volume * centroid
    return {
        owner: BodyVolume(total, moment / total)
        for owner, (total, moment) in sums.items()
        if total > 0 and np.isfinite(moment / total).all()
    }


def _volume_and_centroid(shape: Shape | TriangleMesh, meshes: MeshLibrary) -> tuple[float, Floats]:
    match shape:
        case Box(size):
            made = shapes.box(*size)
        case Sphere(radius):
            made = shapes.sphere(radius)
        case Capsule(height, radius):
            made = shapes.capsule(height, radius)
        case Cylinder(height, radius):
            made = shapes.cylinder(height, radius)
        case Cone(height, radius):
            return pi * radius * radius * height / 3, floats((0, -height / 4, 0))
        case TriangleMesh():
            if not len(shape.triangles):
                return 0.0, np.zeros(3)
            made = baked(shape.hull, convex=True)
        case _:
            made = baked(mesh_of(shape, meshes).hull, convex=True)
    try:
        properties = mass_properties(made)
    except ZeroDivisionError:  # So small that its volume rounds to nothing.
        return 0.0, np.zeros(3)
    return properties.volume, properties.centre + made.centre
