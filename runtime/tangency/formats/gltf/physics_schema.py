"""The physics extensions. One set of types reads both families, in all of their revisions."""

from tangency.formats.gltf_core.schema import Count, Property, Triple

KHR_BODIES, KHR_SHAPES = "KHR_physics_rigid_bodies", "KHR_implicit_shapes"
OMI_BODIES, OMI_SHAPES, OMI_COLLIDER = "OMI_physics_body", "OMI_physics_shape", "OMI_collider"
OMI_JOINT = "OMI_physics_joint"
SHAPES_OF_BODIES = {
    KHR_BODIES: (KHR_SHAPES, "KHR_collision_shapes"),
    "KHR_rigid_bodies": ("KHR_collision_shapes", KHR_SHAPES),
    OMI_BODIES: (OMI_SHAPES,),
}
"""Each extension that nodes use, and those that may hold its shapes."""
PHYSICS_EXTENSIONS = {OMI_COLLIDER, OMI_JOINT, *SHAPES_OF_BODIES}.union(*SHAPES_OF_BODIES.values())


class Dimensions(Property):
    size: Triple | None = None
    extents: Triple | None = None
    radius: float | None = None
    radius_top: float | None = None
    radius_bottom: float | None = None
    height: float | None = None
    size_x: float | None = None
    size_z: float | None = None
    mesh: Count | None = None


class ImplicitShape(Dimensions):
    """Its dimensions are under its type's name, or beside the type in OMI_collider."""

    type: str = ""
    box: Dimensions | None = None
    sphere: Dimensions | None = None
    capsule: Dimensions | None = None
    cylinder: Dimensions | None = None
    plane: Dimensions | None = None
    convex: Dimensions | None = None
    trimesh: Dimensions | None = None


class OldCollider(ImplicitShape):
    collider: Count | None = None
    is_trigger: bool = False


class Geometry(Property):
    shape: int = -1
    mesh: Count | None = None
    node: Count | None = None
    convex_hull: bool = False


class Volume(Geometry):
    """A collider or a trigger. Only later KHR revisions put its shape under `geometry`."""

    geometry: Geometry | None = None
    nodes: tuple[Count, ...] = ()
    physics_material: int = -1
    collision_filter: int = -1


class MotionProperties(Property):
    type: str = ""
    is_kinematic: bool = False
    mass: float | None = None
    center_of_mass: Triple | None = None
    inertia_diagonal: Triple | None = None
    inertia_orientation: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)
    inertia_tensor: tuple[float, ...] = ()
    linear_velocity: Triple = (0.0, 0.0, 0.0)
    angular_velocity: Triple = (0.0, 0.0, 0.0)
    gravity_factor: float = 1.0


class NodePhysics(MotionProperties):
    """The first OMI revision has the motion's properties here, with a `type`."""

    motion: MotionProperties | None = None
    collider: Volume | None = None
    trigger: Volume | None = None


class PhysicsMaterial(Property):
    static_friction: float | None = None
    dynamic_friction: float | None = None
    restitution: float = 0.0
    friction_combine: str = ""
    restitution_combine: str = ""


class CollisionFilter(Property):
    collision_systems: frozenset[str] = frozenset()
    collide_with_systems: frozenset[str] | None = None
    not_collide_with_systems: frozenset[str] = frozenset()


class Resources(Property):
    """What any of the extensions lists at the root."""

    shapes: tuple[ImplicitShape, ...] = ()
    colliders: tuple[OldCollider, ...] = ()
    physics_materials: tuple[PhysicsMaterial, ...] = ()
    collision_filters: tuple[CollisionFilter, ...] = ()
