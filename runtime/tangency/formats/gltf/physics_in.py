"""A node's physics, as a Body and Colliders."""

from collections.abc import Container
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from tangency.formats.gltf.filters_in import FilterProfiles
from tangency.formats.gltf.materials_in import MaterialReader
from tangency.formats.gltf.mesh_references import MeshReferences
from tangency.formats.gltf.physics_schema import (
    OMI_BODIES,
    OMI_COLLIDER,
    SHAPES_OF_BODIES,
    CollisionFilter,
    Geometry,
    ImplicitShape,
    MotionProperties,
    NodePhysics,
    OldCollider,
    Resources,
    Volume,
)
from tangency.formats.gltf.shapes_in import Plane, plane_as_box, scene_shape
from tangency.formats.gltf_core.nodes import PlacedNode, scale_and_shear, world_rotation
from tangency.formats.gltf_core.schema import Document, entry, typed
from tangency.formats.notes import Notes
from tangency.geometry.transforms import (
    as_quaternion,
    as_vector,
    floats,
    from_matrix,
    rotate,
)
from tangency.scene.choices import ColliderType, Motion
from tangency.scene.components import DEFAULT_PROFILE, Body, Collider
from tangency.scene.conform import conform_quickly
from tangency.scene.errors import SceneError
from tangency.scene.fields import ZERO, folded
from tangency.scene.shapes import Cone, Shape

_MOTIONS = {
    **{each.value: each for each in Motion},
    "character": Motion.kinematic,
    "rigid": Motion.dynamic,
    "vehicle": Motion.dynamic,
}


class ImportedCollider(NamedTuple):
    collider: Collider
    filter: CollisionFilter | None = None
    has_material: bool = False


class ImportedPhysics(NamedTuple):
    """What the extensions say of one node. `motion` is what `body` was made from."""

    body: Body | None = None
    colliders: tuple[ImportedCollider, ...] = ()
    motion: MotionProperties | None = None
    is_omi: bool = False

    @property
    def needs_mass(self) -> bool:
        """KHR leaves a missing mass to be computed. OMI says that it is 1 kg."""
        is_dynamic = self.body is not None and self.body.motion is Motion.dynamic
        return is_dynamic and not self.is_omi and getattr(self.motion, "mass", None) is None


class PhysicsReader:
    """Owns a file's shapes, materials and filters as they are read. Read parents first."""

    def __init__(
        self, document: Document, references: MeshReferences, notes: Notes, profiles: Container[str]
    ) -> None:
        self.filters = FilterProfiles(profiles)
        self.materials = MaterialReader(notes)
        self.found_any = False
        self._document, self._references, self._notes = document, references, notes
        self._resources: dict[str, Resources] = {}
        self._shapes: dict[tuple[str, int], Shape | Plane | None] = {}
        self._moving: dict[int | None, bool] = {None: False}
        self._in_old_trigger: set[int | None] = set()
        self._compound_filters: dict[int, int] = {}

    def read(self, placed: PlacedNode, label: str) -> ImportedPhysics | None:
        """None is a node with no physics extension."""
        extensions = placed.node.extensions
        family = next((name for name in SHAPES_OF_BODIES if name in extensions), "")
        self._moving[placed.number] = self._moving[placed.parent]
        if not family and OMI_COLLIDER not in extensions:
            return None
        self.found_any = True
        physics = typed(extensions.get(family, {}), NodePhysics, family)
        motion = physics.motion or (physics if physics.type else None)
        body = None
        if motion and folded(motion.type) == "trigger":
            self._in_old_trigger.add(placed.number)
        elif motion:
            body = _body(motion, placed, family == OMI_BODIES)
            self._moving[placed.number] = body.effective_motion is not Motion.static
        volumes = ((physics.collider, False), (physics.trigger, True))
        colliders = [self._collider(v, t, family, placed, label) for v, t in volumes if v]
        if OMI_COLLIDER in extensions:
            colliders.append(self._old_collider(extensions[OMI_COLLIDER], placed, label))
        return ImportedPhysics(body, tuple(filter(None, colliders)), motion, family == OMI_BODIES)

    def _resources_of(self, extension: str) -> Resources:
        if extension not in self._resources:
            plain = self._document.extensions.get(extension, {})
            self._resources[extension] = typed(plain, Resources, extension)
        return self._resources[extension]

    def _collider(
        self, volume: Volume, is_trigger: bool, family: str, placed: PlacedNode, label: str
    ) -> ImportedCollider | None:
        filter_index = volume.collision_filter
        if is_trigger and filter_index < 0:
            filter_index = self._compound_filters.get(placed.number, -1)
        self._compound_filters |= dict.fromkeys(volume.nodes, filter_index)
        shape = self._geometry(volume.geometry or volume, family, label)
        if shape is None:
            return None
        if isinstance(shape, Cone | Plane) and family != OMI_BODIES and placed.node.scale[1] < 0:
            self._notes.add("A negative scale flips these shapes, though KHR ignores it", label)
        collider = self._new(shape, is_trigger, placed)
        resources, given = self._resources_of(family), None
        if filter_index >= 0:
            given = entry(resources.collision_filters, filter_index, "collisionFilters")
            collider = replace(collider, profile=self.filters.name_of(given))
            if not given.collision_systems:
                self._notes.add("Filters with no collisionSystems pass every other filter", label)
        if (index := volume.physics_material) >= 0:
            material = entry(resources.physics_materials, index, "physicsMaterials")
            try:
                collider = self.materials.applied(collider, material, family == OMI_BODIES, label)
            except SceneError as error:
                raise error.under(f"physicsMaterials[{index}]") from None
        return ImportedCollider(collider, given, index >= 0)

    def _old_collider(self, plain: Any, placed: PlacedNode, label: str) -> ImportedCollider | None:
        given = typed(plain, OldCollider, OMI_COLLIDER)
        if given.collider is not None:
            given = entry(self._resources_of(OMI_COLLIDER).colliders, given.collider, "colliders")
        if given.type == "capsule" and given.radius is None:
            given = replace(given, radius=0.5)
        in_trigger = not self._in_old_trigger.isdisjoint((placed.number, placed.parent))
        shape = scene_shape(given, True, self._references, self._notes, label)
        if shape is None:
            return None
        return ImportedCollider(self._new(shape, given.is_trigger or in_trigger, placed))

    def _new(self, shape: Shape | Plane, is_trigger: bool, placed: PlacedNode) -> Collider:
        offset = ZERO
        if isinstance(shape, Plane):
            shape, offset = plane_as_box(shape, placed.world_matrix)
        moving = self._moving[placed.number]
        solid_type = ColliderType.Active if moving else ColliderType.Static
        return Collider(
            shape=shape,
            offset=offset,
            type=ColliderType.Trigger if is_trigger else solid_type,
            character_collider=not is_trigger,
            profile="Engine.WorldDynamic" if moving else DEFAULT_PROFILE,
        )

    def _geometry(self, given: Geometry, family: str, label: str) -> Shape | Plane | None:
        """None is a node that only groups others, or a shape that is not supported."""
        if given.mesh is not None:
            return self._references.mesh_shape(given.mesh, as_hull=given.convex_hull)
        if given.node is not None:
            return self._references.node_shape(given.node, as_hull=given.convex_hull)
        if given.shape < 0:
            return None
        if self._shapes.get((family, given.shape)) is None:
            listed = (self._resources_of(each).shapes for each in SHAPES_OF_BODIES[family])
            shapes: tuple[ImplicitShape, ...] = next(filter(None, listed), ())
            implicit, is_omi = entry(shapes, given.shape, "shapes"), family == OMI_BODIES
            try:
                shape = scene_shape(implicit, is_omi, self._references, self._notes, label)
            except SceneError as error:
                raise error.under(f"shapes[{given.shape}]") from None
            self._shapes[family, given.shape] = shape
        return self._shapes[family, given.shape]


def _body(given: MotionProperties, placed: PlacedNode, is_omi: bool) -> Body:
    if is_omi and folded(given.type) not in (*_MOTIONS, ""):
        raise SceneError(f'"{given.type[:40]}" is not one of {", ".join(Motion)}', "motion.type")
    has_infinite_mass = given.is_kinematic or (not is_omi and given.mass == 0)
    usual = Motion.kinematic if has_infinite_mass else Motion.dynamic
    body = Body(
        motion=_MOTIONS.get(folded(given.type), usual),
        mass=1.0 if given.mass is None else given.mass,
        velocity=given.linear_velocity,
        angular_velocity=given.angular_velocity,
        gravity_scale=given.gravity_factor,
        center_of_mass=given.center_of_mass,
        inertia=given.inertia_diagonal,
        inertia_rotation=given.inertia_orientation,
    )
    body = conform_quickly(body, Body, "motion")
    if is_omi:
        return _with_omi_centre(_with_omi_inertia(body, given), placed)
    if any(body.velocity + body.angular_velocity) and abs(np.linalg.det(placed.world_matrix)) > 0:
        rotation = world_rotation(placed.world_matrix, placed.node.scale)
        linear, angular = rotate(rotation, [body.velocity, body.angular_velocity]).round(12) + 0.0
        return replace(body, velocity=as_vector(linear), angular_velocity=as_vector(angular))
    return body


def _with_omi_centre(body: Body, placed: PlacedNode) -> Body:
    """It is in metres whatever the node's scale, and is the node's origin unless given."""
    if body.center_of_mass is None:
        return replace(body, center_of_mass=ZERO) if body.motion is Motion.dynamic else body
    if not 0 < abs(np.linalg.det(placed.world_matrix)) < np.inf:
        return body
    stretch = scale_and_shear(placed.world_matrix, placed.node.scale)
    centre = np.linalg.lstsq(stretch, floats(body.center_of_mass))[0].round(12) + 0.0
    return replace(body, center_of_mass=as_vector(centre))


def _with_omi_inertia(body: Body, given: MotionProperties) -> Body:
    """Zero asks for a computed inertia here. An early revision gives a whole tensor."""
    tensor = floats(given.inertia_tensor)
    if body.inertia is None and len(tensor) == 9 and np.isfinite(tensor).all():
        moments, axes = np.linalg.eigh(tensor.reshape(3, 3))
        rotation = as_quaternion(from_matrix(axes * np.linalg.det(axes)))
        body = replace(body, inertia=as_vector(moments), inertia_rotation=rotation)
    if body.inertia and min(body.inertia) <= 0:
        return replace(body, inertia=None, inertia_rotation=Body().inertia_rotation)
    return body
