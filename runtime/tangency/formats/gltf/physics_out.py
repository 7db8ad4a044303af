"""Bodies and colliders in the words of KHR physics, or of the OMI dialect that Godot 4 reads."""

import numpy as np

from tangency.formats.gltf.export_report import ExportReport
from tangency.formats.gltf.filters_out import FilterExporter, SystemRules
from tangency.formats.gltf.materials_out import SolidCollider, write_materials
from tangency.formats.gltf.meshes_out import MeshExporter
from tangency.formats.gltf.physics_schema import (
    KHR_BODIES,
    KHR_SHAPES,
    OMI_BODIES,
    OMI_JOINT,
    OMI_SHAPES,
)
from tangency.formats.gltf.poses_out import Baked
from tangency.formats.gltf_core.json_lists import Json, UniqueList, without_empties
from tangency.formats.gltf_core.nodes import scale_and_shear, world_rotation
from tangency.geometry.transforms import Floats, conjugate, normalised, rotate
from tangency.rules.traits import SlotContext, is_built_as_hull
from tangency.scene.choices import SOLID_TYPES, Motion
from tangency.scene.components import Body, BodyPart, CharacterController, Collider
from tangency.scene.cutouts import Cuts
from tangency.scene.settings import Settings
from tangency.scene.shapes import Box, Capsule, Cone, Cylinder, Mesh, Shape, Sphere, Stairs
from tangency.scene.slot import Slot


class PhysicsExporter:
    def __init__(
        self, meshes: MeshExporter, settings: Settings, for_godot: bool, report: ExportReport
    ) -> None:
        self.extension = OMI_BODIES if for_godot else KHR_BODIES
        self._meshes, self._for_godot, self._report = meshes, for_godot, report
        self._rules = SystemRules(settings)
        self._filters = FilterExporter(self._rules, report.physics)
        self._shapes = UniqueList()
        self._joints = UniqueList()
        self._solids: list[SolidCollider] = []

    def root_extensions(self) -> Json:
        """Call it once, after the last `add_volume`."""
        lists = {
            "physicsMaterials": write_materials(self._solids, self._rules, self._report.physics),
            "collisionFilters": (filters := self._filters.filters()),
        }
        if self._for_godot and any("notCollideWithSystems" in each for each in filters):
            self._report.gameplay.add("Godot does not read collision filters, so everything meets")
        shapes = {"shapes": self._shapes.items} if self._shapes.items else None
        holder = OMI_SHAPES if self._for_godot else KHR_SHAPES
        joints = without_empties({"physicsJoints": self._joints.items})
        own = without_empties(lists) | ({} if self._for_godot else joints)
        apart = joints if self._for_godot else None
        return without_empties({holder: shapes, self.extension: own, OMI_JOINT: apart})

    def joint(self, description: Json, connected: int, collide: bool) -> Json:
        """The extensions of a joint's node."""
        index = self._joints.index(description)
        joint = {"connectedNode": connected, "joint": index, "enableCollision": collide}
        return {OMI_JOINT: joint} if self._for_godot else {KHR_BODIES: {"joint": joint}}

    def motion(
        self, slot: Slot, is_driven: bool, world_matrix: Floats, centroid: Floats | None
    ) -> Json | None:
        """`centroid` is that of the body's solid colliders, in the world. Only Godot needs it."""
        body = slot.enabled(Body)
        if is_driven or slot.enabled(CharacterController):
            body = Body(motion=Motion.kinematic)
        if body is None or (body.effective_motion is Motion.static and not self._for_godot):
            return None
        velocities = np.array([body.velocity, body.angular_velocity])
        inertia = body.inertia
        centre: object = body.center_of_mass
        if self._for_godot:
            kind: Json = {"type": body.effective_motion}
            inertia = inertia if inertia and all(inertia) else None
            centre = _omi_centre(body, slot, world_matrix, centroid)
        else:
            kind = {"isKinematic": True} if body.motion is Motion.kinematic else {}
            if velocities.any():
                back = conjugate(world_rotation(world_matrix, slot.scale))
                velocities = rotate(back, velocities).round(12) + 0.0
        linear, angular = (each.tolist() if each.any() else None for each in velocities)
        return kind | without_empties(
            {
                "mass": body.mass,
                "linearVelocity": linear,
                "angularVelocity": angular,
                "gravityFactor": None if body.gravity_scale == 1 else body.gravity_scale,
                "centerOfMass": centre,
                "inertiaDiagonal": inertia,
                "inertiaOrientation": inertia and normalised(body.inertia_rotation).tolist(),
            }
        )

    def geometry(
        self, collider: Collider, context: SlotContext, as_mesh: bool, baked: Baked, cuts: Cuts
    ) -> tuple[Json, Json] | None:
        """What a node says of the shape, and its record. None if there is no mesh to write."""
        shape, cut = collider.shape, self._meshes.cut(collider, cuts)
        record: Json = {}
        if not (as_mesh or baked or cut) and (implicit := self._implicit(shape)):
            geometry: Json = {"shape": self._shapes.index(implicit)}
        else:
            if (mesh := self._meshes.collision(shape, baked, cut)) is None:
                return None
            is_concave = cut is not None or isinstance(shape, Mesh | Stairs)
            as_hull = is_built_as_hull(collider, context) or not is_concave
            record = without_empties({"convex_hull": as_hull, "baked": baked})
            geometry = {"mesh": mesh, "convexHull": as_hull}
            if self._for_godot:
                mesh_shape = _shape_json("convex" if as_hull else "trimesh", mesh=mesh)
                geometry = {"shape": self._shapes.index(mesh_shape)}
        return geometry if self._for_godot else {"geometry": geometry}, record

    def add_volume(
        self,
        node: Json,
        record: Json,
        volume: Json,
        collider: Collider,
        slot: Slot,
        context: SlotContext,
    ) -> None:
        """Puts a `geometry` on a node as a collider or a trigger, with its filter."""
        is_trigger = is_written_as_trigger(collider, slot)
        system = self._rules.system_of(collider, is_trigger)
        volume["collisionFilter"] = self._filters.index(system)
        physics = node.setdefault("extensions", {}).setdefault(self.extension, {})
        physics["trigger" if is_trigger else "collider"] = volume
        if not is_trigger:
            owner, is_dynamic = context.owner or slot.id, context.motion is Motion.dynamic
            label = collider.name or slot.label
            self._solids.append(
                SolidCollider(collider, label, owner, system, is_dynamic, volume, record)
            )

    def _implicit(self, shape: Shape) -> Json | None:
        match shape:
            case Box(size):
                return _shape_json("box", size=size)
            case Sphere(radius):
                return _shape_json("sphere", radius=radius)
            case Capsule(height, radius) if height <= 2 * radius:
                return _shape_json("sphere", radius=radius)
            case Capsule(height, radius) | Cylinder(height, radius) if self._for_godot:
                return _shape_json(type(shape).__name__.lower(), height=height, radius=radius)
            case Capsule(height, radius):
                between = height - 2 * radius
                return _shape_json("capsule", height=between, radiusTop=radius, radiusBottom=radius)
            case Cylinder(height, radius):
                return _shape_json("cylinder", height=height, radiusTop=radius, radiusBottom=radius)
            case Cone(height, radius) if not self._for_godot:
                return _shape_json("cylinder", height=height, radiusTop=0, radiusBottom=radius)
        return None


def is_written_as_trigger(collider: Collider, slot: Slot) -> bool:
    """A user's head or hand overlaps and never blocks, so it is one too."""
    is_body_part = collider.type in SOLID_TYPES and slot.enabled(BodyPart) is not None
    return collider.is_trigger or is_body_part


def _omi_centre(
    body: Body, slot: Slot, world_matrix: Floats, centroid: Floats | None
) -> list[float] | None:
    """OMI's is in metres, and is the node's origin unless it is written."""
    if body.center_of_mass is not None:
        centre = scale_and_shear(world_matrix, slot.scale) @ body.center_of_mass
    elif centroid is not None and np.abs(centroid - world_matrix[:3, 3]).max() > 1e-9:
        back = conjugate(world_rotation(world_matrix, slot.scale))
        centre = rotate(back, centroid - world_matrix[:3, 3])
    else:
        return None
    centre = centre.round(9) + 0.0
    return centre.tolist() if centre.any() else None


def _shape_json(kind: str, **dimensions: object) -> Json:
    return {"type": kind, kind: dimensions}
