"""Bodies and colliders in the words of KHR physics, or of the OMI dialect that Godot 4 reads."""

import numpy as np

from tangency.formats.gltf.filters_out import FilterExporter
from tangency.formats.gltf.meshes_out import MeshExporter
from tangency.formats.gltf.physics_schema import KHR_BODIES, KHR_SHAPES, OMI_BODIES, OMI_SHAPES
from tangency.formats.gltf.writer import Json, Listing, without_empties
from tangency.geometry.transforms import Floats, conjugate, decompose, normalised, rotate
from tangency.scene.choices import Motion
from tangency.scene.components import Body, CharacterController, Collider
from tangency.scene.shapes import Box, Capsule, Cone, Cylinder, Mesh, Shape, Sphere
from tangency.scene.slot import Slot


class PhysicsExporter:
    def __init__(self, meshes: MeshExporter, filters: FilterExporter, for_godot: bool) -> None:
        self.extension = OMI_BODIES if for_godot else KHR_BODIES
        self._meshes, self._filters, self._for_godot = meshes, filters, for_godot
        self._shapes, self._materials = Listing(), Listing()

    def root_extensions(self) -> Json:
        lists = {
            "physicsMaterials": self._materials.items,
            "collisionFilters": self._filters.filters(),
        }
        shapes = {"shapes": self._shapes.items} if self._shapes.items else None
        holder = OMI_SHAPES if self._for_godot else KHR_SHAPES
        return without_empties({holder: shapes, self.extension: without_empties(lists)})

    def motion(self, slot: Slot, world_matrix: Floats) -> Json | None:
        body = slot.enabled(Body)
        if slot.enabled(CharacterController):
            body = Body(motion=Motion.kinematic)
        if body is None or (body.effective_motion is Motion.static and not self._for_godot):
            return None
        velocities = np.array([body.velocity, body.angular_velocity])
        inertia = body.inertia
        if self._for_godot:
            kind: Json = {"type": body.effective_motion}
            inertia = inertia if inertia and all(inertia) else None
        else:
            kind = {"isKinematic": True} if body.motion is Motion.kinematic else {}
            if velocities.any():
                back = conjugate(decompose(world_matrix, slot.scale)[1])
                velocities = rotate(back, velocities).round(12) + 0.0
        linear, angular = (each.tolist() if each.any() else None for each in velocities)
        return kind | without_empties(
            {
                "mass": body.mass,
                "linearVelocity": linear,
                "angularVelocity": angular,
                "gravityFactor": None if body.gravity_scale == 1 else body.gravity_scale,
                "centerOfMass": body.center_of_mass,
                "inertiaDiagonal": inertia,
                "inertiaOrientation": inertia and normalised(body.inertia_rotation).tolist(),
            }
        )

    def volume(
        self, collider: Collider, is_trigger: bool, as_hull: bool, shear: Floats | None = None
    ) -> Json | None:
        """What a node says of the collider. A `shear` is a 3x3 matrix that no node can hold."""
        shape = collider.shape
        as_hull = as_hull or not isinstance(shape, Mesh)
        if shear is None and (implicit := self._implicit(shape)):
            geometry: Json = {"shape": self._shapes.index(implicit)}
        else:
            if shear is None:
                mesh = self._meshes.index(shape)
            else:
                mesh = self._meshes.stretched(shape, shear, as_hull=as_hull)
            if mesh is None:
                return None
            geometry = {"mesh": mesh, "convexHull": as_hull}
            if self._for_godot:
                typed = _typed("convex" if as_hull else "trimesh", mesh=mesh)
                geometry = {"shape": self._shapes.index(typed)}
        volume: Json = geometry if self._for_godot else {"geometry": geometry}
        volume["collisionFilter"] = self._filters.index(collider, is_trigger)
        if is_trigger:
            return {"trigger": volume}
        material = {
            "staticFriction": collider.friction,
            "dynamicFriction": collider.friction,
            "restitution": collider.restitution,
            "restitutionCombine": "maximum",
        }
        return {"collider": volume | {"physicsMaterial": self._materials.index(material)}}

    def _implicit(self, shape: Shape) -> Json | None:
        match shape:
            case Box(size):
                return _typed("box", size=size)
            case Sphere(radius):
                return _typed("sphere", radius=radius)
            case Capsule(height, radius) if height <= 2 * radius:
                return _typed("sphere", radius=radius)
            case Capsule(height, radius) | Cylinder(height, radius) if self._for_godot:
                return _typed(type(shape).__name__.lower(), height=height, radius=radius)
            case Capsule(height, radius):
                between = height - 2 * radius
                return _typed("capsule", height=between, radiusTop=radius, radiusBottom=radius)
            case Cylinder(height, radius):
                return _typed("cylinder", height=height, radiusTop=radius, radiusBottom=radius)
            case Cone(height, radius) if not self._for_godot:
                return _typed("cylinder", height=height, radiusTop=0, radiusBottom=radius)
        return None


def _typed(kind: str, **dimensions: object) -> Json:
    return {"type": kind, kind: dimensions}
