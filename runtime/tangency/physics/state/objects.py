"""The five kinds of object that physics works on. They refer to each other, so share a module."""

import math
from typing import Final, final

from tangency.kernel import shapes
from tangency.kernel.cast import ShapeHit, no_hit
from tangency.kernel.shapes import MESH, BakedShape
from tangency.kernel.vectors import (
    FAR,
    Bounds,
    Matrix,
    Pose,
    Quat,
    Vec,
    add,
    add_scaled,
    blend,
    compose,
    cross,
    diagonal,
    dot,
    identity,
    is_zero,
    length,
    lerp,
    relative,
    rotate,
    same_rotation,
    scale,
    sub,
    times,
    to_local,
    to_world,
    turn_between,
    unrotate,
    up,
    zero,
)
from tangency.physics.obstacle import Obstacle
from tangency.rules.filter_classes import Pairing
from tangency.rules.traits import ROOT, SlotContext
from tangency.scene import components

NONE: Final = -1
"""In place of an index, a handle or a step's number."""
HINGE: Final = 0
SLIDER: Final = 1
BALL: Final = 2
FIXED: Final = 3
ROPE: Final = 4
_MOST_SLACK: Final = 0.005


@final
class Transform:
    """A slot's world matrix, as a rigid `pose` to simulate and a `stretch` that stays put."""

    def __init__(self, slot_id: str, rank: int, scale: Vec) -> None:
        self.id = slot_id
        self.rank = rank
        """Its place in scene order."""
        self.context: SlotContext = ROOT
        self.parent: Transform | None = None
        self.children: list[Transform] = []
        self.colliders: list[Collider] = []
        self.body: Body | None = None
        self.scale = scale
        self.stretch: Matrix = diagonal(scale)
        self.pose: Pose = (zero(), identity())
        self.held: Pose = (zero(), identity())
        """The pose within the parent's pose. It is not kept for a free slot."""
        self.free = False
        """A dynamic body or a character, which follows its parent only in a teleport."""
        self.has_moved = False
        self.joined: list[Transform] | None = None
        """The owners that its joints keep its colliders from meeting."""
        self.is_cutout = False


@final
class Collider:
    """A shape, with its motion in this step: from `start`, perhaps by `via`, to `end`."""

    def __init__(
        self, number: int, record: components.Collider, slot: Transform, shape: BakedShape
    ) -> None:
        self.number = number
        """It is never given to another collider."""
        self.id = record.id
        self.record = record
        self.slot = slot
        self.owner = slot
        self.body: Body | None = None
        """Only a dynamic one."""
        self.rank = 0
        self.filter_class = 0
        self.true_shape = shape
        self.shape = shape
        """With physics off, this is the box round the true shape."""
        self.offset = zero()
        self.present = False
        self.removed = False
        self.is_solid = False
        self.seeks = False
        self.walks = False
        self.promotable = False
        self.ignores_rays = False
        self.is_bouncy = False
        self.chooses_friction = False
        self.solid_side = zero()
        """If it is one-way, the direction in its own axes from which it blocks."""
        self.info: object = None

        self.pose: Pose = (zero(), identity())
        self.version = 0
        """Counts the changes of its pose and its shape."""
        self.moving = False
        self.is_covered = False
        """Whether its bounds hold the motion below."""
        self.start: Pose = (zero(), identity())
        self.end: Pose = (zero(), identity())
        """Until the collider has made its move, this is a prediction."""
        self.via: Pose = (zero(), identity())
        self.via_time = 0.0
        self.pivot = zero()
        """The point that it turns about, in its own axes."""
        self.displacement = zero()
        self.turn = zero()
        self.sagitta = 0.0
        """How far its turn about the pivot takes it off the straight line."""
        self.detour = 0.0
        """The same, with what an impact adds."""
        self.angular_bound = 0.0
        """How far any of its points strays from moving by `displacement`."""

        self.fat_bounds: Bounds = (zero(), zero())
        self.covers_left = 0
        """Until its bounds are next trimmed."""
        self.tree_item = NONE
        self.in_seeker_tree = False
        self.is_refitted = False
        self.pairs: list[Pair] = []

        self.links: list[tuple[int, int]] | None = None
        """Its bodies and links in Bullet, while it is there."""
        self.is_driven = False
        """Whether Bullet has it as a kinematic solid."""
        self.needed_at = NONE
        self.toi = -1.0
        """The share of the step by which a kinematic solid is moved ahead for the solver."""

    def set_end(self, end: Pose, pivot: Vec) -> None:
        """`pivot` is in the world, at the end of the step."""
        self.moving, self.is_covered, self.end = True, False, end
        self.displacement = sub(end[0], self.start[0])
        arm, radius = sub(pivot, end[0]), self.shape.bounding_radius
        turn = zero() if radius == 0.0 and is_zero(arm) else turn_between(self.start[1], end[1])
        angle = length(turn)
        self.turn, self.pivot, self.sagitta = turn, zero(), 0.0
        if angle > 0.0 and not is_zero(arm):
            self.pivot, self.sagitta = to_local(end, pivot), length(cross(arm, turn)) * angle / 8.0
        self.detour = self.sagitta
        if self.via_time > 0.0:
            straight = lerp(self.start[0], end[0], self.via_time)
            self.detour += length(sub(self.via[0], straight))
            self.detour += 2.0 * radius * length(turn_between(self.start[1], self.via[1]))
        self.angular_bound = angle * radius + self.detour

    def settle(self) -> None:
        """Makes the present pose the one that the next motion starts from."""
        self.start = self.end = self.pose
        self.displacement = self.turn = self.pivot = zero()
        self.sagitta = self.detour = self.angular_bound = self.via_time = 0.0
        self.moving = False

    def pose_at(self, time: float) -> Pose:
        first, last = self.start, self.end
        if time <= 0.0 or not self.moving:
            return first
        if time >= 1.0:
            return last
        if time < self.via_time:
            last, time = self.via, time / self.via_time
        elif self.via_time > 0.0:
            first, time = self.via, (time - self.via_time) / (1.0 - self.via_time)
        pose = blend(first, last, time)
        if is_zero(self.pivot):
            return pose
        pivot = lerp(to_world(first, self.pivot), to_world(last, self.pivot), time)
        return sub(pivot, rotate(pose[1], self.pivot)), pose[1]

    def displacement_at(self, point: Vec, time: float) -> Vec:
        """How far its point moves in a step, at the rate that it has at that time."""
        centre = add_scaled(self.start[0], self.displacement, time)
        return add(self.displacement, cross(self.turn, sub(point, centre)))

    def slip_on(self, other: "Collider") -> float:
        """How far its points may move in this step, as seen from another collider."""
        shift = sub(self.displacement, other.displacement_at(self.start[0], 0.0))
        return length(shift) + length(sub(self.turn, other.turn)) * self.shape.bounding_radius

    def is_mesh(self) -> bool:
        return self.shape.kind == MESH

    def is_round(self) -> bool:
        return self.shape.kind <= shapes.CAPSULE


@final
class Body:
    """A kinematic or dynamic body. Its poses are those of its centre of mass and principal axes."""

    def __init__(self, slot: Transform, record: components.Body) -> None:
        self.slot = slot
        self.record = record
        self.dynamic = False
        self.active = False
        self.awake = False
        self.handle = NONE
        """Its number in Bullet, which holds only the bodies that are awake."""
        self.colliders: list[Collider] = []
        self.parts: list[Collider] = []
        """The solid ones among its colliders."""
        self.joints: list[Joint] = []
        self.group: list[Body] = []
        """Its articulation's bodies, if it has any joint but a rope. It then has no `handle`."""
        self.borne_mass = 0.0
        self.borne_inertia = 0.0
        """What Bullet adds to a body in an articulation for this step, for what bears on it."""
        self.mass = 1.0
        self.inertia = zero()
        self.frame: Pose = (zero(), identity())
        """Its pose within the slot's."""
        self.is_centred = True
        """Whether `frame` changes nothing."""
        self.radius = 0.0
        self.gravity_scale = 1.0
        self.free_position: Vec = (1.0, 1.0, 1.0)
        self.free_rotation: Vec = (1.0, 1.0, 1.0)
        self.locked = False
        self.is_damped = False
        self.is_anchored = False
        self.lock_force = zero()
        """What its locked axes have been holding up."""

        self.velocity = zero()
        self.spin = zero()
        """While Bullet holds the body, these two are estimates from its last step's motion."""
        self.force = zero()
        self.torque = zero()

        self.start: Pose = (zero(), identity())
        self.solved_from: Pose = (zero(), identity())
        """The pose that Bullet starts from, which is ahead of `start` before an impact."""
        self.end: Pose = (zero(), identity())
        self.start_velocity = zero()
        self.solved_velocity = zero()
        self.is_exact = False
        """Whether its velocity has been read from Bullet for this step."""
        self.is_falling = False
        self.toi = -1.0
        """The share of the step after which it meets something, or else less than 0."""
        self.via: Pose = (zero(), identity())
        self.lead = zero()
        self.pull = zero()
        self.is_corrected = False
        """Whether more than gravity and contacts moved it in this step."""

        self.still_pose: Pose = (zero(), identity())
        self.watched_for = 0.0
        """Seconds since it had that pose."""
        self.is_still = False
        self.visited_at = NONE

    def pose(self) -> Pose:
        return self.slot.pose if self.is_centred else compose(self.slot.pose, self.frame)

    def slot_pose_at(self, pose: Pose) -> Pose:
        return (
            pose if self.is_centred else compose(pose, relative(self.frame, (zero(), identity())))
        )

    def bear(self, mass: float, point: Vec) -> None:
        arm = sub(point, self.pose()[0])
        self.borne_mass += mass
        self.borne_inertia += mass * dot(arm, arm)

    def spin_from(self, angular_impulse: Vec) -> Vec:
        axes = self.pose()[1]
        x, y, z = unrotate(axes, times(angular_impulse, self.free_rotation))
        a, b, c = self.inertia
        local = x / a if a > 0.0 else 0.0, y / b if b > 0.0 else 0.0, z / c if c > 0.0 else 0.0
        return times(rotate(axes, local), self.free_rotation)

    def velocity_from(self, impulse: Vec) -> Vec:
        return times(scale(impulse, 1.0 / self.mass), self.free_position)

    def inverse_mass_at(self, point: Vec, direction: Vec) -> float:
        """The speed that a unit impulse at a point gives that point, along the impulse."""
        lever = cross(sub(point, self.pose()[0]), direction)
        return dot(direction, self.velocity_from(direction)) + dot(lever, self.spin_from(lever))


@final
class Joint:
    """Joins its `own` side to its `far` one. A side that is no dynamic body is its support."""

    def __init__(self, slot: Transform, key: str, record: components.Joint, kind: int) -> None:
        self.slot = slot
        self.key = key
        self.record = record
        self.kind = kind
        self.other: Transform | None = None
        self.is_tied = False
        self.rest: Pose = (zero(), identity())
        """The slot's pose within the other's, where the joint has not moved."""
        self.is_live = False
        self.own: Body | None = None
        self.far: Body | None = None
        self.far_owner: Transform | None = None
        self.collides = False
        self.anchor = zero()
        self.axis = zero()
        self.rope_end = zero()
        self.unit = 1.0
        """One of the record's degrees or metres, in the radians or metres that the rest are in."""
        self.low = -math.inf
        self.high = math.inf

        self.position = 0.0
        self.rate = 0.0
        self.turn: Quat = identity()
        """A Ball's. Its `position` is the tilt of its axis."""
        self.force = 0.0
        self.tension = 0.0
        """What a rope's length took of its force."""
        self._support_before: Pose = (zero(), identity())
        self._support_now: Pose = (zero(), identity())

    def bodies(self) -> list[Body]:
        return [body for body in (self.own, self.far) if body is not None]

    def other_pose(self) -> Pose:
        return (zero(), identity()) if self.other is None else self.other.pose

    def frame_on(self, is_own: bool) -> Pose:
        """Where one side has the joint, in the world."""
        if is_own:
            return compose(self.slot.pose, (self.anchor, identity()))
        point = self.rope_end if self.kind == ROPE else self.anchor
        return compose(self.other_pose(), compose(self.rest, (point, identity())))

    def set_position(self, position: float) -> None:
        self.position = min(max(position, self.low), self.high)

    def support(self) -> Transform | None:
        return self.slot if self.own is None else self.other if self.far is None else None

    def follow_support(self) -> bool:
        """Once a step. Says whether it has moved since the last."""
        support, before = self.support(), self._support_now
        now: Pose = (zero(), identity()) if support is None else support.pose
        self._support_before, self._support_now = before, now
        return not (is_zero(sub(now[0], before[0])) and same_rotation(now[1], before[1]))

    def support_at(self, time: float) -> Pose:
        return (
            self._support_now
            if time >= 1.0
            else blend(self._support_before, self._support_now, time)
        )


@final
class Pair:
    """Two colliders that are near. `a` has the lower number, and normals point toward it."""

    def __init__(self, a: Collider, b: Collider, pairing: Pairing) -> None:
        self.a = a
        self.b = b
        # What every step reads comes first, since it is laid out in this order when compiled.
        self.meets = False
        self.blocks = False
        self.solved = False
        self.needs_rule = False
        """Whether Bullet must be told not to solve it."""
        self.has_presolve = False
        self.has_mesh = False
        self.is_one_way = False
        self.is_open = False
        """Whether a one-way side is letting the other through, so that they do not meet."""
        self.may_sink = False
        """Whether Bullet would let its dynamic side sink into its solid one."""
        self.skip = False
        self.is_padded = False
        self.touching = False
        self.passing = False
        """It met within the last step, and was apart again by its end."""
        self.is_frozen = False
        """Whether its description is from before an edit that no step has followed."""
        self.visited_at = NONE
        # Bounds on the gap at the start of this step. `lower` holds along `bound_normal`.
        self.bound_normal = up()
        self.lower = FAR
        self.upper = FAR
        # The motion of `a` relative to `b` in this step.
        self.distance = 0.0
        self.approach = 0.0
        self.angular_bound = 0.0
        self.struck_at = NONE
        """The last step in which the solver or a character met it, at `hit`."""
        self.pressed_at = NONE
        """The same, for a character alone."""
        # As last measured. A wide gap may be given as less than it is.
        self.measured_version = NONE
        self.gap = FAR
        self.normal = up()

        self.hit: ShapeHit = no_hit()
        self.pairing = pairing
        self.index_in_a = NONE
        self.index_in_b = NONE
        # What events tell of the contact. It is worked out only when someone asks.
        self.point = zero()
        self.facing = up()
        self.described_version = NONE
        self.impulse = 0.0
        self.impulse_at = NONE
        # How the contact behaves in this step.
        self.friction = 0.0
        self.restitution = 0.0
        self.asked_at = NONE
        self.special_at = NONE
        self.slid_at = -1000
        # How the other side looks, to a side that is a character.
        self.seen_from_a: Obstacle | None = None
        self.seen_from_b: Obstacle | None = None

    def other(self, side: Collider) -> Collider:
        return self.b if side is self.a else self.a

    def normal_toward(self, side: Collider, normal: Vec) -> Vec:
        return normal if side is self.a else sub(zero(), normal)

    def version(self) -> int:
        return self.a.version + self.b.version

    def end_gap(self) -> float:
        """The least that the gap can be at the end of the step."""
        return self.lower - self.approach - self.angular_bound

    def thinnest(self) -> float:
        """The inner radius of the thinner dynamic side."""
        first = math.inf if self.a.body is None else self.a.shape.inner_radius
        return first if self.b.body is None else min(first, self.b.shape.inner_radius)

    def slack(self) -> float:
        """An error in its gap that nobody could see at the speed it has."""
        return min(min(self.distance + self.angular_bound, self.thinnest()) / 4.0, _MOST_SLACK)

    def is_fast(self) -> bool:
        """Whether it closes so fast that the solver alone might let one side through."""
        return self.approach > self.thinnest() / 2.0 or self.angular_bound > self.thinnest()
