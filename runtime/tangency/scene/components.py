"""The components that a slot can hold."""

from typing import Annotated

from msgspec import field

from tangency.scene.choices import (
    TRIGGER_TYPES,
    ColliderType,
    Combine,
    JointType,
    LaunchResponse,
    Locomotion,
    Motion,
    MoverMode,
    ObjectiveRole,
    Part,
    Sensation,
    Viewpoint,
)
from tangency.scene.fields import (
    ADVANCED,
    NO_ROTATION,
    ONE,
    ZERO,
    Color,
    Finite,
    Fraction,
    Name,
    NotNegative,
    Quat,
    Record,
    Role,
    Value,
    Vec3,
    about,
    number,
)
from tangency.scene.shapes import Box, MeshSource, Primitive, Shape

DEFAULT_PROFILE = "Engine.WorldStatic"
DEFAULT_GROUP = "Default"

Axes = tuple[bool, bool, bool]
NO_AXES: Axes = (False, False, False)
_Degrees = Annotated[float, number("", ge=0, le=90)]


class BaseComponent(Record, frozen=True, kw_only=True, tag_field="kind"):
    enabled: Annotated[bool, about("Off: the component does nothing."), ADVANCED] = True
    update_order: Annotated[int, about("Lower runs first. Ties go by scene order."), ADVANCED] = 0
    persistent: Annotated[
        bool, about("Off: it works, but is left out of the saved scene."), ADVANCED
    ] = True
    key: Annotated[
        str, about('Names it on its slot. Unset: by kind and order, as "Visual" and "Visual2".')
    ] = ""


class Collider(BaseComponent, frozen=True):
    """A shape that blocks or detects other shapes."""

    id: Annotated[
        str,
        about("Unique in the scene. Graphs and programs refer to it.", role=Role.COLLIDER),
        ADVANCED,
    ] = ""
    name: Annotated[str, about("Shown in logs in place of the id."), ADVANCED] = ""
    shape: Annotated[Shape, about("What is drawn, what collides and what a ray hits.")] = Box()
    offset: Annotated[Vec3, about("The shape's centre, from the slot.", unit="m")] = ZERO
    type: Annotated[ColliderType, about("What the collider is for.")] = ColliderType.Static
    character_collider: Annotated[bool, about("On: characters are stopped by it.")] = False
    ignore_raycasts: Annotated[bool, about("On: rays and the laser pass through it.")] = False
    profile: Annotated[
        str, about("Says which other profiles it blocks, overlaps or ignores.", role=Role.PROFILE)
    ] = DEFAULT_PROFILE
    group: Annotated[
        Name,
        about("A label for the filters of the active collision table.", role=Role.GROUP),
        ADVANCED,
    ] = DEFAULT_GROUP
    friction: Annotated[float, number("Grip on what slides along it.", ge=0, le=10), ADVANCED] = 0.5
    restitution: Annotated[float, number("Bounciness.", ge=0, le=2), ADVANCED] = 0.0
    friction_combine: Annotated[
        Combine | None,
        about("Unset: the other collider's choice, or else the geometric mean."),
        ADVANCED,
    ] = None
    restitution_combine: Annotated[
        Combine | None, about("Unset: the other collider's choice, or else the larger."), ADVANCED
    ] = None
    one_way: Annotated[
        bool, about("On: it blocks only what lands on it from the slot's +Y side.")
    ] = False

    @property
    def is_trigger(self) -> bool:
        return self.type in TRIGGER_TYPES


class Cutout(BaseComponent, frozen=True):
    """Takes a volume out of the parent slot's solid colliders and Visuals: a door or a window."""

    shape: Annotated[Shape, about("The volume to take out, at this slot's pose.")] = Box()


class Body(BaseComponent, frozen=True):
    """Makes the colliders at and below the slot move as one object."""

    motion: Annotated[Motion, about("What moves the body.")] = Motion.dynamic
    mass: Annotated[float, number("A dynamic body of mass 0 is static.", "kg", ge=0)] = 1.0
    velocity: Annotated[Vec3, about("Velocity at the start, in world axes.", unit="m/s")] = ZERO
    angular_velocity: Annotated[
        Vec3, about("Spin at the start, in world axes.", unit="rad/s"), ADVANCED
    ] = ZERO
    gravity_scale: Annotated[float, number("Multiplies gravity for this body.")] = 1.0
    linear_damping: Annotated[
        float, number("Share of speed lost a second.", ge=0, le=1), ADVANCED
    ] = 0.0
    angular_damping: Annotated[
        float, number("Share of spin lost a second.", ge=0, le=1), ADVANCED
    ] = 0.05
    lock_position: Annotated[Axes, about("World axes along which it cannot move.")] = NO_AXES
    lock_rotation: Annotated[Axes, about("World axes about which it cannot turn.")] = NO_AXES
    center_of_mass: Annotated[
        Vec3 | None,
        about("From the slot. Unset: computed from the solid colliders.", unit="m"),
        ADVANCED,
    ] = None
    inertia: Annotated[
        tuple[NotNegative, NotNegative, NotNegative] | None,
        about("Principal moments; 0 is infinite. Unset: computed.", unit="kg m²"),
        ADVANCED,
    ] = None
    inertia_rotation: Annotated[
        Quat, about("Turns the axes of Inertia, when that is set.", role=Role.ROTATION), ADVANCED
    ] = NO_ROTATION

    @property
    def effective_motion(self) -> Motion:
        return Motion.static if self.motion is Motion.dynamic and self.mass == 0 else self.motion


class Joint(BaseComponent, frozen=True):
    """Joins the slot's Body to another slot or to the world. Its authored pose is angle 0."""

    type: Annotated[JointType, about("How it lets the two move.")] = JointType.Hinge
    other: Annotated[
        str | None, about("The slot that it is joined to. Unset: the world.", role=Role.SLOT)
    ] = None
    anchor: Annotated[Vec3, about("Where it is, in this slot's space.", unit="m")] = ZERO
    axis: Annotated[Vec3, about("What it turns about or slides along, in this slot's space.")] = (
        0.0,
        1.0,
        0.0,
    )
    limits: Annotated[
        tuple[Finite, Finite] | None,
        about("Low and high, in ° or m. A Ball's high is its cone, and a Rope's is its length."),
    ] = None
    motor_speed: Annotated[float, number("The speed that the motor aims for, in °/s or m/s.")] = 0.0
    motor_force: Annotated[
        float, number("The most that the motor gives, in N m or N. 0 is no motor.", ge=0)
    ] = 0.0
    stiffness: Annotated[float, number("Of a spring toward Target, in N m/rad or N/m.", ge=0)] = 0.0
    damping: Annotated[float, number("Resists motion, in N m s/rad or N s/m.", ge=0)] = 0.0
    target: Annotated[float, number("Where the spring rests, in ° or m.")] = 0.0
    break_force: Annotated[
        NotNegative | None, about("Past this it is disabled, and sends JointBroke.", unit="N")
    ] = None
    collide: Annotated[bool, about("On: the two that it joins still meet each other.")] = False
    rope_end: Annotated[
        Vec3 | None,
        about("Where a Rope's far end is tied, in this slot's space. Unset: the anchor.", unit="m"),
    ] = None


class SlopeResponse(Record, frozen=True):
    """How one slot feels under a character's feet."""

    max_slope: Annotated[_Degrees | None, about("Steepest slope to stand on.", unit="°")] = None
    friction: Annotated[Fraction | None, about("1 is instant control, 0 is ice.")] = None


class CharacterController(BaseComponent, frozen=True):
    """Walks, jumps and falls. Its shape is the slot's collider of Type CharacterController."""

    speed: Annotated[float, number("Full walking speed.", "m/s", ge=0)] = 4.0
    jump_speed: Annotated[float, number("Upward speed of a jump.", "m/s", ge=0)] = 6.0
    max_slope: Annotated[float, number("Steepest slope to stand on.", "°", ge=0, le=90)] = 45.0
    step_height: Annotated[float, number("Highest step to climb.", "m", ge=0)] = 0.4
    push_force: Annotated[float, number("Hardest push on a dynamic body.", "N", ge=0), ADVANCED] = (
        500.0
    )
    launch_responses: Annotated[
        dict[str, LaunchResponse],
        about("What hitting a slot does to this character.", role=Role.SLOT_KEYS),
        ADVANCED,
    ] = field(default_factory=dict)
    slope_responses: Annotated[
        dict[str, SlopeResponse],
        about("How a slot feels under this character.", role=Role.SLOT_KEYS),
        ADVANCED,
    ] = field(default_factory=dict)
    mass: Annotated[
        float, number("Weighs down bodies, and resists shoves.", "kg", gt=0), ADVANCED
    ] = 70.0


class Surface(BaseComponent, frozen=True):
    """How the colliders at and below the slot treat every character."""

    launch: Annotated[LaunchResponse, about("What hitting it does.")] = LaunchResponse.Slide
    launch_speed: Annotated[float, number("Least speed of a Bounce.", "m/s", ge=0)] = 0.0
    max_slope: Annotated[
        _Degrees | None, about("Steepest slope to stand on. Unset: the character's.", unit="°")
    ] = None
    friction: Annotated[float, number("1 is instant control, 0 is ice.", ge=0, le=1)] = 1.0


class User(BaseComponent, frozen=True):
    """Makes the slot's character the player."""

    locomotion: Annotated[Locomotion, about("How the user gets about.")] = Locomotion.Walk
    laser_length: Annotated[float, number("How far the laser points.", "m", gt=0)] = 20.0
    reach: Annotated[float, number("How far a hand reaches from the eye.", "m", gt=0)] = 1.5
    grab_range: Annotated[float, number("How far away it can pick a body up.", "m", ge=0)] = 3.0
    grab_force: Annotated[
        float, number("Hardest lift, and hardest pull, on what it carries.", "N", gt=0), ADVANCED
    ] = 500.0
    throw_speed: Annotated[
        float, number("Speed of a light body's throw.", "m/s", ge=0), ADVANCED
    ] = 8.0
    view: Annotated[Viewpoint, about("Where the camera is.")] = Viewpoint.FirstPerson
    camera_distance: Annotated[
        float, number("In third person: how far behind the camera is.", "m", gt=0)
    ] = 4.5
    camera_height: Annotated[
        float, number("In third person: the height above the slot that it looks at.", "m")
    ] = 1.6
    camera_pitch: Annotated[
        float,
        number("In third person: its tilt while the user looks level.", "°", ge=-89, le=89),
    ] = -15.0
    turn_speed: Annotated[
        float, number("In third person: how fast the user turns.", "°/s", gt=0), ADVANCED
    ] = 720.0
    show_triggers: Annotated[bool, about("Off: a trigger with no Visual is unseen in play.")] = True
    allow_flying: Annotated[bool, about("Off: the controls cannot change Locomotion.")] = True


class Grabbable(BaseComponent, frozen=True):
    """Lets the user pick up the slot's dynamic Body, by the colliders at and below the slot."""


class BodyPart(BaseComponent, frozen=True):
    """Makes the slot's solid colliders part of the user: they overlap, and never block."""

    part: Annotated[Part, about("Which part it is.")] = Part.Other


class Anchor(BaseComponent, frozen=True):
    """Holds a user at the slot's pose, as a seat does, until released."""

    exit_offset: Annotated[Vec3, about("Where a released user is put.", unit="m")] = ZERO


class HapticVolume(BaseComponent, frozen=True):
    """Gives the slot's haptic triggers a sensation."""

    sensation: Annotated[Sensation, about("What a sampler feels.")] = Sensation.Force
    intensity: Annotated[float, number("Strength at the centre.", ge=0, le=1)] = 1.0
    falloff: Annotated[bool, about("On: fades to nothing from the centre to the edge.")] = False


class HapticPointSampler(BaseComponent, frozen=True):
    """Reads the strongest haptic volumes that the slot's HapticSampler collider touches."""


class Mover(BaseComponent, frozen=True):
    """Moves and spins the slot with no graph: a lift, a door or a turntable."""

    waypoints: Annotated[
        tuple[Vec3, ...], about("Offsets from the start, in the parent's axes.", unit="m")
    ] = ()
    mode: Annotated[MoverMode, about("How it follows the waypoints.")] = MoverMode.PingPong
    speed: Annotated[float, number("Speed along the path.", "m/s", ge=0)] = 1.0
    wait: Annotated[float, number("Pause at each end of the path.", "s", ge=0), ADVANCED] = 0.0
    open: Annotated[bool, about("In OpenClose mode, on opens and off closes."), ADVANCED] = False
    spin: Annotated[Vec3, about("Steady turn about the slot's own axes.", unit="°/s")] = ZERO


class Objective(BaseComponent, frozen=True):
    """Tells a playtest what the slot's colliders are for. It does nothing in play."""

    role: Annotated[ObjectiveRole, about("What a playtest checks.")] = ObjectiveRole.Optional


class Behaviour(BaseComponent, frozen=True):
    """Runs a node graph for the slot."""

    graph: Annotated[str, about("The graph to run.", role=Role.GRAPH)] = ""
    variables: Annotated[
        dict[str, Value], about("This instance's own values.", role=Role.ENTRIES)
    ] = field(default_factory=dict)


class Script(BaseComponent, frozen=True):
    """Runs a Python class for the slot, once the project is trusted."""

    path: Annotated[str, about("A Python file in the project.", role=Role.SCRIPT)] = ""
    class_name: Annotated[str, about("The class in that file.")] = ""


class Visual(BaseComponent, frozen=True):
    """How the slot looks. With no mesh and no shape, it colours the slot's colliders."""

    mesh: Annotated[MeshSource | None, about("A model to draw.", role=Role.MESH)] = None
    shape: Annotated[Primitive | None, about("A primitive to draw, if there is no mesh.")] = None
    color: Annotated[
        Color | None, about("Red, green and blue. Unset: the model's own.", role=Role.COLOR)
    ] = None
    offset: Annotated[Vec3, about("Moves the model or shape, from the slot.", unit="m")] = ZERO
    rotation: Annotated[
        Quat, about("Turns it. A character faces -Z, and most models +Z.", role=Role.ROTATION)
    ] = NO_ROTATION
    scale: Annotated[Vec3, about("Along its own axes, before it turns.", role=Role.SCALE)] = ONE

    @property
    def is_transformed(self) -> bool:
        return (self.offset, self.rotation, self.scale) != (ZERO, NO_ROTATION, ONE)


Component = (
    Collider
    | Body
    | Visual
    | Behaviour
    | Script
    | Mover
    | CharacterController
    | Surface
    | User
    | BodyPart
    | Anchor
    | HapticVolume
    | HapticPointSampler
    | Objective
    | Cutout
    | Joint
    | Grabbable
)
REPEATABLE = (Collider, Visual, Behaviour, Script, HapticVolume, Joint)
"""The kinds of which a slot may hold more than one."""
