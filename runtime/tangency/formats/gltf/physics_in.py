"""A node's physics, as a Body and Colliders."""

from collections.abc import Container
from typing import Any

import numpy as np
from msgspec.structs import replace

from tangency.formats.gltf.filters_in import FilterProfiles
from tangency.formats.gltf.nodes import PlacedNode
from tangency.formats.gltf.physics_schema import (
    OMI_BODIES,
    OMI_COLLIDER,
    SHAPES_OF_BODIES,
    Geometry,
    ImplicitShape,
    MotionProperties,
    NodePhysics,
    OldCollider,
    PhysicsMaterial,
    Resources,
    Volume,
)
from tangency.formats.gltf.references import References
from tangency.formats.gltf.schema import Document, entry, typed
from tangency.formats.gltf.shapes_in import scene_shape
from tangency.formats.notes import Notes
from tangency.geometry.transforms import (
    as_quaternion,
    as_vector,
    decompose,
    floats,
    from_matrix,
    rotate,
)
from tangency.scene.choices import ColliderType, Motion
from tangency.scene.components import DEFAULT_PROFILE, Body, Collider
from tangency.scene.conform import conform_quickly
from tangency.scene.errors import SceneError
from tangency.scene.fields import ZERO, Vec3, folded
from tangency.scene.shapes import Shape

_MOTIONS = {
    **{each.value: each for each in Motion},
    "character": Motion.kinematic,
    "rigid": Motion.dynamic,
    "vehicle": Motion.dynamic,
}
_DEFAULT_FRICTION = 0.6


class PhysicsReader:
    """Give it the nodes parents first."""

    def __init__(
        self, document: Document, references: References, notes: Notes, profiles: Container[str]
    ) -> None:
        self.filters = FilterProfiles(profiles)
        self.found_any = False
        self._document, self._references, self._notes = document, references, notes
        self._resources: dict[str, Resources] = {}
        self._shapes: dict[tuple[str, int], tuple[Shape, Vec3] | None] = {}
        self._moving: dict[int | None, bool] = {None: False}
        self._in_old_trigger: set[int | None] = set()
        self._compound_filters: dict[int, int] = {}

    def read(self, placed: PlacedNode, label: str) -> tuple[Body | None, list[Collider]]:
        extensions = placed.node.extensions
        family = next((name for name in SHAPES_OF_BODIES if name in extensions), "")
        self._moving[placed.number] = self._moving[placed.parent]
        if not family and OMI_COLLIDER not in extensions:
            return None, []
        self.found_any = True
        physics = typed(extensions.get(family, {}), NodePhysics, family)
        if physics.joint is not None:
            self._notes.add("Joints are not supported", label)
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
        return body, [each for each in colliders if each]

    def _root(self, extension: str) -> Resources:
        if extension not in self._resources:
            plain = self._document.extensions.get(extension, {})
            self._resources[extension] = typed(plain, Resources, extension)
        return self._resources[extension]

    def _collider(
        self, volume: Volume, is_trigger: bool, family: str, placed: PlacedNode, label: str
    ) -> Collider | None:
        filter_index = volume.collision_filter
        if is_trigger and filter_index < 0:
            filter_index = self._compound_filters.get(placed.number, -1)
        self._compound_filters |= dict.fromkeys(volume.nodes, filter_index)
        placed_shape = self._geometry(volume.geometry or volume, family, label)
        if placed_shape is None:
            return None
        collider, root = self._new(placed_shape, is_trigger, placed), self._root(family)
        if filter_index >= 0:
            given = entry(root.collision_filters, filter_index, "collisionFilters")
            collider = replace(collider, profile=self.filters.name_of(given))
        if volume.physics_material >= 0:
            material = entry(root.physics_materials, volume.physics_material, "physicsMaterials")
            collider = self._with_material(collider, material, label)
        return collider

    def _old_collider(self, plain: Any, placed: PlacedNode, label: str) -> Collider | None:
        given = typed(plain, OldCollider, OMI_COLLIDER)
        if given.collider is not None:
            given = entry(self._root(OMI_COLLIDER).colliders, given.collider, "colliders")
        if given.type == "capsule" and given.radius is None:
            given = replace(given, radius=0.5)
        in_trigger = not self._in_old_trigger.isdisjoint((placed.number, placed.parent))
        shape = scene_shape(given, True, self._references, self._notes, label)
        return self._new(shape, given.is_trigger or in_trigger, placed) if shape else None

    def _new(self, shape: tuple[Shape, Vec3], is_trigger: bool, placed: PlacedNode) -> Collider:
        moving = self._moving[placed.number]
        solid_type = ColliderType.Active if moving else ColliderType.Static
        return Collider(
            shape=shape[0],
            offset=shape[1],
            type=ColliderType.Trigger if is_trigger else solid_type,
            character_collider=not is_trigger,
            profile="Engine.WorldDynamic" if moving else DEFAULT_PROFILE,
        )

    def _geometry(self, given: Geometry, family: str, label: str) -> tuple[Shape, Vec3] | None:
        """None is a node that only groups others, or a shape that is not supported."""
        if given.mesh is not None:
            return self._references.mesh_shape(given.mesh, as_hull=given.convex_hull), ZERO
        if given.node is not None:
            return self._references.node_shape(given.node, as_hull=given.convex_hull), ZERO
        if given.shape < 0:
            return None
        if self._shapes.get((family, given.shape)) is None:
            listed = (self._root(each).shapes for each in SHAPES_OF_BODIES[family])
            shapes: tuple[ImplicitShape, ...] = next(filter(None, listed), ())
            implicit, is_omi = entry(shapes, given.shape, "shapes"), family == OMI_BODIES
            try:
                shape = scene_shape(implicit, is_omi, self._references, self._notes, label)
            except SceneError as error:
                raise error.under(f"shapes[{given.shape}]") from None
            self._shapes[family, given.shape] = shape
        return self._shapes[family, given.shape]

    def _with_material(self, collider: Collider, given: PhysicsMaterial, label: str) -> Collider:
        frictions = [f for f in (given.dynamic_friction, given.static_friction) if f is not None]
        friction = next(iter(frictions), _DEFAULT_FRICTION)
        if len(set(frictions)) > 1:
            self._notes.add("Static friction is not supported, so dynamic friction is used", label)
        if given.friction_combine or given.restitution_combine not in ("", "maximum"):
            self._notes.add("The combine modes of materials are not supported", label)
        if friction > 10 or given.restitution > 2:
            self._notes.add("Friction is held to 10, and restitution to 2", label)
        return replace(collider, friction=min(friction, 10), restitution=min(given.restitution, 2))


def _body(given: MotionProperties, placed: PlacedNode, is_omi: bool) -> Body:
    if is_omi and folded(given.type) not in (*_MOTIONS, ""):
        raise SceneError(f'"{given.type[:40]}" is not one of {", ".join(Motion)}', "motion.type")
    has_infinite_mass = given.is_kinematic or (not is_omi and given.mass == 0)
    usual = Motion.kinematic if has_infinite_mass else Motion.dynamic
    body = Body(
        motion=_MOTIONS.get(folded(given.type), usual),
        mass=given.mass,
        velocity=given.linear_velocity,
        angular_velocity=given.angular_velocity,
        gravity_scale=given.gravity_factor,
        center_of_mass=given.center_of_mass,
        inertia=given.inertia_diagonal,
        inertia_rotation=given.inertia_orientation,
    )
    body = conform_quickly(body, Body, "motion")
    if is_omi:
        return _with_omi_inertia(body, given)
    if any(body.velocity + body.angular_velocity) and abs(np.linalg.det(placed.world_matrix)) > 0:
        turn = decompose(placed.world_matrix, placed.node.scale)[1]
        linear, angular = rotate(turn, [body.velocity, body.angular_velocity]).round(12) + 0.0
        return replace(body, velocity=as_vector(linear), angular_velocity=as_vector(angular))
    return body


def _with_omi_inertia(body: Body, given: MotionProperties) -> Body:
    """Zero asks for a computed inertia here. An early revision gives a whole tensor."""
    tensor = floats(given.inertia_tensor)
    if body.inertia is None and len(tensor) == 9 and np.isfinite(tensor).all():
        moments, axes = np.linalg.eigh(tensor.reshape(3, 3))
        turn = as_quaternion(from_matrix(axes * np.linalg.det(axes)))
        body = replace(body, inertia=as_vector(moments), inertia_rotation=turn)
    if body.inertia and min(body.inertia) <= 0:
        return replace(body, inertia=None, inertia_rotation=Body().inertia_rotation)
    return body
