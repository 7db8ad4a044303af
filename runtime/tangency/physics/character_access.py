"""What moving a character needs of the physics system."""

from typing import Final, cast, final

from tangency.kernel.distance import distance, flipped
from tangency.kernel.shapes import BakedShape, bounds_of
from tangency.kernel.vectors import (
    FAR,
    Pose,
    Vec,
    add,
    around,
    identity,
    is_zero,
    length,
    overlap,
    relative,
    zero,
)
from tangency.physics.collision.broad_phase import BroadPhase
from tangency.physics.collision.pair_cache import PairCache
from tangency.physics.dynamics import pushing
from tangency.physics.dynamics.presolve import PreSolving
from tangency.physics.dynamics.step import Dynamics
from tangency.physics.obstacle import Obstacle
from tangency.physics.state.objects import NONE, Collider, Pair, Transform
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.scene.choices import Response

SHOVING_RATIO: Final = pushing.SHOVING_RATIO


@final
class CharacterAccess:
    def __init__(
        self,
        state: PhysicsScene,
        broad: BroadPhase,
        pairs: PairCache,
        presolving: PreSolving,
        dynamics: Dynamics | None,
    ) -> None:
        self.state = state
        self.broad = broad
        self.pairs = pairs
        self.presolving = presolving
        self.dynamics = dynamics

    def body_of(self, slot_id: str) -> "CharacterBody":
        return CharacterBody(self, self.state.slots[slot_id])


@final
class CharacterBody:
    """One character's place in the physics system."""

    def __init__(self, access: CharacterAccess, slot: Transform) -> None:
        self._access = access
        self._slot = slot
        self._collider: Collider | None = None
        self._found_at = NONE
        self._pressed: Obstacle | None = None
        self._load = 0.0
        self._sinking_speed = 0.0

    def pose(self) -> Pose:
        return self._slot.pose

    def has_shape(self) -> bool:
        """False with no collider, or in NoClip. What follows needs it to be true."""
        state = self._access.state
        if self._found_at != state.edit_count:
            self._found_at = state.edit_count
            self._collider = state.colliders.get(self._slot.context.character_shape or "")
        collider = self._collider
        return collider is not None and collider.present

    def is_blocked_by_things(self) -> bool:
        return self.has_shape() and self._access.dynamics is not None

    def number(self) -> int:
        """The `number` of the obstacle that it is to others."""
        return NONE if self._collider is None else self._collider.number

    def shape(self) -> BakedShape:
        return self._own().shape

    def shape_pose(self) -> Pose:
        return self._own().pose

    def expect(self, displacement: Vec) -> None:
        """Says where it will be carried in this step, for those that move before it does."""
        own = self._own()
        if own.moving or not is_zero(displacement):
            centre = add(own.pose[0], displacement)
            self._access.state.poses.expect(own, (centre, own.pose[1]), centre)

    def displacement_under(self, number: int, point: Vec) -> Vec:
        """How far an obstacle that it touches carries a point in this step."""
        own = self._own()
        for pair in own.pairs:
            if pair.other(own).number == number:
                return self._obstacle(pair).displacement_of(point)
        return zero()

    def obstacles(self, travel: float, margin: float) -> list[Obstacle]:
        """What could stop or push it within `margin`, in scene order. It may go by `travel`."""
        access, own, pushed = self._access, self._own(), 0.0
        for pair in own.pairs:
            other = pair.other(own)
            if pair.blocks and other.moving:
                pushed = max(pushed, length(other.displacement) + min(other.angular_bound, 1.0))
        reach = bounds_of(own.shape, own.pose, pushed + margin)
        access.broad.cover(own, reach, zero())
        access.pairs.refresh()
        found: list[Obstacle] = []
        for pair in own.pairs:
            is_near = pair.blocks and overlap(reach, pair.other(own).fat_bounds)
            if is_near and not (pair.has_presolve and self._is_skipped(pair, travel + pushed)):
                self._obstacle(pair).insert_into(found)
        return found

    def all_that(self, response: Response) -> list[Obstacle]:
        """All that blocks or overlaps it, however far away, held still and in scene order."""
        access, own = self._access, self._own()
        found: list[Obstacle] = []
        for other in sorted(access.broad.overlapping(around(zero(), (FAR, FAR, FAR))), key=_rank):
            is_met = access.pairs.pairing(own, other).response is response
            if is_met and other.owner is not own.owner:
                found.append(_described(other, other is access.state.ground))
                found[-1].start = found[-1].pose = other.pose
        return found

    def follow(self, obstacle: Obstacle) -> None:
        """Gives an obstacle the motion that its collider has in this step."""
        other = self._other(obstacle)
        obstacle.start, obstacle.pose = other.start, other.end
        obstacle.moves = other.moving and other.start != other.end

    def shape_offset(self) -> Pose:
        """Its shape's pose within its slot's."""
        own = self._own()
        if own.slot is self._slot:
            return own.offset, identity()
        return relative(self._slot.pose, own.pose)

    def travel(self, pose: Pose) -> None:
        access, own = self._access, self._collider
        if pose != self._slot.pose:
            access.state.poses.travel(self._slot, pose, pose[0])
            if own is not None and access.dynamics is not None:
                access.dynamics.sleep.wake_sides(own.pairs)
        elif own is not None and own.moving:
            self.expect(zero())

    def report(self, obstacle: Obstacle, gap: float, normal: Vec, point: Vec) -> None:
        """Notes that an obstacle stopped or holds the character, so that the two touch."""
        pair = cast(Pair, obstacle.source)
        if pair.is_open:
            self._access.pairs.set_open(pair, False)
        pair.hit = 1.0, gap, pair.normal_toward(self._own(), normal), point
        pair.pressed_at = self._access.state.step_count
        self._access.pairs.stale.append(pair)

    def push(self, obstacle: Obstacle, point: Vec, way: Vec, speed: float, impulse: float) -> None:
        body, dynamics = self._other(obstacle).body, self._access.dynamics
        if body is not None and dynamics is not None:
            pushing.push(dynamics, body, point, way, speed, impulse)

    def stand_on(self, obstacle: Obstacle, point: Vec, mass: float, is_prop: bool) -> None:
        """Before the solver runs: its weight, in place of a contact that nothing could lift."""
        body, dynamics = self._other(obstacle).body, self._access.dynamics
        if body is None or dynamics is None:
            return
        self._access.presolving.skip(cast(Pair, obstacle.source))
        if is_prop:
            point = pushing.toward_centre(body, point)
        speed = -pushing.velocity_at(body, point)[1]
        if self._pressed is None or self._other(self._pressed).body is not body:
            self._load, self._sinking_speed = 0.0, speed
        sinking = (speed - self._sinking_speed) / dynamics.solver.dt
        self._load = pushing.press(dynamics, body, point, mass, self._load, sinking)
        self._pressed, self._sinking_speed = obstacle, speed

    def stand_on_nothing(self) -> None:
        self._pressed = None

    def shove(self, mass: float, frame: Vec, yielding: Vec, dt: float) -> Vec:
        return pushing.shove(self._own(), mass, frame, yielding, dt)

    def _own(self) -> Collider:
        assert self._collider is not None
        return self._collider

    def _other(self, obstacle: Obstacle) -> Collider:
        return cast(Collider, obstacle.collider)

    def _obstacle(self, pair: Pair) -> Obstacle:
        """The same object from step to step, until the scene is edited."""
        state, own = self._access.state, self._own()
        other = pair.other(own)
        obstacle = pair.seen_from_a if own is pair.a else pair.seen_from_b
        if obstacle is None or obstacle.made_at != state.edit_count:
            obstacle = _described(other, other is state.ground)
            obstacle.source, obstacle.made_at = pair, state.edit_count
            if own is pair.a:
                pair.seen_from_a = obstacle
            else:
                pair.seen_from_b = obstacle
        self.follow(obstacle)
        return obstacle

    def _is_skipped(self, pair: Pair, reach: float) -> bool:
        own = self._own()
        other = pair.other(own)
        found = distance(own.shape, own.pose, other.shape, other.end, reach, True, zero())
        if found[0] > reach:
            return False
        gap, normal, point = found if own is pair.a else flipped(found)
        self._access.presolving.ask(pair, (0.0, gap, normal, point))
        return pair.skip


def _described(collider: Collider, is_ground: bool) -> Obstacle:
    obstacle, body = Obstacle(collider.number, collider.shape), collider.body
    obstacle.rank, obstacle.is_character, obstacle.collider = (
        collider.rank,
        collider.walks,
        collider,
    )
    obstacle.solid_side = collider.solid_side
    if not is_ground:
        obstacle.collider_id, obstacle.slot_id = collider.id, collider.slot.id
        obstacle.owner_id = collider.owner.id
    if body is not None:
        obstacle.mass = body.mass
        obstacle.radius = 0.0 if any(body.record.lock_position) or body.joints else body.radius
    return obstacle


def _rank(collider: Collider) -> int:
    return collider.rank
