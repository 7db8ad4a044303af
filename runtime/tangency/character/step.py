"""One step of one character: riding, walking, jumping, falling and what it hits."""

import math
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from tangency.character import riding
from tangency.character.clearing import get_clear
from tangency.character.mover import TOUCHING, CharacterMover, StopRule, is_gentle, top_face
from tangency.character.response import response_of
from tangency.character.state import NOTHING, CharacterInput, CharacterSettings, CharacterState
from tangency.character.steering import steer_in_air, steer_on_ground
from tangency.character.surroundings import CharacterContact, Surroundings
from tangency.kernel.planes import Plane, solve_planes
from tangency.kernel.shapes import BakedShape
from tangency.kernel.vectors import (
    FAR,
    Vec,
    add,
    add_scaled,
    dot,
    is_zero,
    length,
    level,
    rotate,
    scale,
    sub,
    turn_between,
    unit,
    zero,
)
from tangency.physics import one_way
from tangency.physics.contact_settings import END_GAP
from tangency.physics.obstacle import Obstacle

_SLOWEST_BOUNCE: Final = 0.5
_REEL_SECONDS: Final = 0.25
_TURN_TO_UNSTICK: Final = 0.7071
"""The cosine of 45 degrees."""
_GIVING_WAY: Final = 0.1
_PATIENCE: Final = 0.15
"""A prop that gives way at less than `_GIVING_WAY` m/s for this many seconds is climbed."""


def move(
    state: CharacterState,
    given: CharacterInput,
    settings: CharacterSettings,
    obstacles: list[Obstacle],
) -> "CharacterStep":
    """Takes a character through one step. It changes none of its arguments."""
    step = CharacterStep(state.copy(), given, settings, obstacles)
    step.take()
    return step


def blocking(obstacles: list[Obstacle], state: CharacterState, shape: BakedShape) -> list[Obstacle]:
    """Without the one-way obstacles that let the character through in this step."""
    for each in obstacles:
        if not is_zero(each.solid_side):
            return [other for other in obstacles if _blocks(other, state, shape)]
    return obstacles


def _blocks(obstacle: Obstacle, state: CharacterState, shape: BakedShape) -> bool:
    side = obstacle.solid_side
    if is_zero(side):
        return True
    contact = one_way.NEW
    if obstacle.number in state.touched:
        contact = one_way.RESTING
    elif state.on_ground:
        contact = one_way.WALKING
    elif dot(state.velocity, rotate(obstacle.start[1], side)) > 0.0 and not obstacle.moves:
        contact = one_way.RISING
    return one_way.blocks(shape, state.pose, obstacle.shape, obstacle.start, side, contact)


def travel_bound(
    state: CharacterState, given: CharacterInput, settings: CharacterSettings
) -> float:
    """How far a character can go by itself in a step."""
    speed = length(state.velocity) + length(state.carried) + length(given.scripted_velocity)
    speed += settings.speed + length(settings.gravity) * settings.dt
    return (speed + settings.jump_speed if given.jump else speed) * settings.dt


def search_margin(
    state: CharacterState, given: CharacterInput, settings: CharacterSettings
) -> float:
    """`move` needs the obstacles this near: it may travel, climb, and look for ground."""
    return 2.0 * travel_bound(state, given, settings) + settings.step_height + 2.0 * END_GAP


@final
class CharacterStep(StopRule):
    """A step's result: the new `state`, and what the world must be told."""

    def __init__(
        self,
        state: CharacterState,
        given: CharacterInput,
        settings: CharacterSettings,
        obstacles: list[Obstacle],
    ) -> None:
        self.state = state
        self.ground: CharacterContact | None = None
        self.crusher: CharacterContact | None = None
        self.walls = vec[CharacterContact]()
        """What it pushes at, with the velocity `intent` in its frame."""
        self.intent = zero()
        self.shoved = zero()
        """How far obstacles pushed it."""
        self.turn = 0.0
        """Radians about the vertical, by which its platform turned."""
        self._given = given
        self._settings = settings
        self._around = Surroundings(
            settings.shape, state.pose[1], blocking(obstacles, state, settings.shape)
        )
        self._mover = CharacterMover(self._around, state.pose[0], settings.step_height)
        self._lands = False

    def contacts(self) -> vec[CharacterContact]:
        """All that it touches. An obstacle may come more than once."""
        return self._mover.met

    def take(self) -> None:
        me, mover, given, settings = self.state, self._mover, self._given, self._settings
        self._ride()
        carried_to = mover.at
        self.crusher = self._still_pinned() or get_clear(mover, me.pose, settings)
        me.crushed_by = NOTHING if self.crusher is None else self.crusher.obstacle.number
        if self.crusher is not None:
            me.velocity = zero()
            return
        self.shoved = sub(mover.at, carried_to)
        if given.scripted:
            mover.slide(scale(given.scripted_velocity, settings.dt), True, None)
            self.ground = self._contact_with(me.ground)
        elif given.flying:
            self._fly()
        elif not self._stays_stuck():
            self._walk_or_fall()
        self._note_contacts()
        me.pose = mover.at, me.pose[1]

    def stops_at(self, contact: CharacterContact) -> bool:
        return self._is_special(contact) or (self._lands and self._mover.can_stand(contact))

    def _ride(self) -> None:
        """Moves with its frame. A platform that teleports leaves it behind."""
        me, mover, dt = self.state, self._mover, self._settings.dt
        support = self._around.find(me.support())
        if support is not None:
            me.carried = riding.carried_by(support, mover.feet(), me.carried, dt)
            if support.moves and response_of(support).grip == FAR:
                self.turn = turn_between(support.start[1], support.pose[1])[1]
        elif self._given.flying or self._given.scripted:
            me.carried = zero()
        if is_zero(me.carried):
            return
        # What moves meets the character afterwards, by their relative motion.
        mover.around = self._around.among(
            [each for each in self._around.obstacles if not each.moves]
        )
        mover.slide(scale(me.carried, dt), True, None)
        mover.around = self._around
        if support is None and len(mover.met) > 0:
            # In the air it has met something still, and that is the frame from now on.
            mover.at, mover.met = me.pose[0], vec[CharacterContact]()
            riding.leave_frame(me)

    def _contact_with(self, number: int) -> CharacterContact | None:
        for contact in self._around.near(self._mover.at, END_GAP):
            if contact.obstacle.number == number:
                return contact
        return None

    def _still_pinned(self) -> CharacterContact | None:
        """What crushed it holds it until that leaves, or until it tries to walk out."""
        if self.state.crushed_by != NOTHING and is_zero(self._given.wish):
            for contact in self._around.near(self._mover.at, 0.0):
                if contact.obstacle.number == self.state.crushed_by:
                    return contact
        return None

    def _stays_stuck(self) -> bool:
        """A jump, a fresh move or a sharp turn frees it."""
        me, wish = self.state, level(self._given.wish)
        if me.stuck_to == NOTHING:
            return False
        hold, is_idle = self._contact_with(me.stuck_to), length(wish) < 1e-6
        if is_idle:
            me.stuck_wish = zero()
        is_steady = is_idle or dot(unit(wish), unit(me.stuck_wish)) >= _TURN_TO_UNSTICK
        if hold and response_of(hold.obstacle).sticks and is_steady and not self._given.jump:
            self._mover.meet(hold)
            self.ground = self._contact_with(me.ground)
            return True
        if self._given.jump:
            me.velocity = 0.0, self._settings.jump_speed, 0.0
            me.ground, me.on_ground = NOTHING, False
        me.stuck_to = NOTHING
        return False

    def _walk_or_fall(self) -> None:
        me, given = self.state, self._given
        ground: CharacterContact | None = None
        # One that was just put down is at rest, and may be standing already.
        if me.ground != NOTHING or me.velocity[1] == 0.0:
            ground = self._mover.find_ground(END_GAP + self._slack())
        if ground is not None:
            steer_on_ground(me, given.wish, response_of(ground.obstacle).friction, self._settings)
        if given.jump and (ground is not None or me.on_ground):
            me.velocity, ground = (me.velocity[0], self._settings.jump_speed, me.velocity[2]), None
        me.on_ground = False
        if ground is None:
            self._fall()
        else:
            self._walk(ground)

    def _slack(self) -> float:
        """How far a prop underfoot may have dropped or rolled away without the character."""
        support = self._around.find(self.state.ground)
        if support is None or not support.moves or response_of(support).grip == FAR:
            return 0.0
        return END_GAP

    def _walk(self, ground: CharacterContact) -> None:
        me, mover, dt = self.state, self._mover, self._settings.dt
        start, seen, self.ground = mover.at, len(mover.met), ground
        if length(me.velocity) > 1e-6:
            self.ground = mover.walk(scale(me.velocity, dt), ground, me.blocked_for >= _PATIENCE)
        walls = mover.walls_since(seen)
        for wall in walls:
            if self._is_special(wall):
                self._respond(wall)
                return
        if self.ground is not None and self._is_special(self.ground):
            self._respond(self.ground)
            return
        was_blocked_for, me.blocked_for = me.blocked_for, 0.0
        for wall in walls:
            if response_of(wall.obstacle).is_pushed and self._gained(wall, start) < _GIVING_WAY:
                me.blocked_for = was_blocked_for + dt
        self._lean_on(walls, start, True)

    def _fall(self) -> None:
        me, mover, gravity, dt = self.state, self._mover, self._settings.gravity, self._settings.dt
        start, seen = mover.at, len(mover.met)
        steer_in_air(me, self._given.wish, self._settings)
        before = me.velocity
        motion = add_scaled(scale(before, dt), gravity, dt * dt / 2.0)
        me.velocity, me.blocked_for = add_scaled(before, gravity, dt), 0.0
        hit = self._soar(motion)
        if hit is not None and self._is_special(hit):
            # The speed that the height gives, so that a bounce neither gains nor loses.
            squared = before[1] * before[1] + 2.0 * gravity[1] * (mover.at[1] - start[1])
            speed = math.copysign(math.sqrt(max(squared, 0.0)), motion[1])
            me.velocity = me.velocity[0], speed, me.velocity[2]
            self._respond(hit)
        elif hit is not None:
            riding.change_frame(me, riding.frame_on_meeting(me, hit.obstacle, mover.feet(), dt))
            self.ground, me.velocity = hit, level(me.velocity)
        elif len(mover.met) > seen:
            self._lean_on(mover.met[seen:], start, False)
            # A steep slope may slow its fall, but never adds to its rise.
            fastest = max(before[1] + gravity[1] * dt, 0.0)
            me.velocity = me.velocity[0], min(me.velocity[1], fastest), me.velocity[2]
            # Wedged between steep slopes, it has no ground, yet must be able to jump out.
            is_held = abs(mover.at[1] - start[1]) < 1e-6
            me.on_ground = motion[1] < 0.0 and len(mover.met) > seen + 1 and is_held

    def _soar(self, motion: Vec) -> CharacterContact | None:
        """Moves through the air, up before across or across before down, to clear ledges."""
        mover, vertical = self._mover, (0.0, motion[1], 0.0)
        if motion[1] > 0.0:
            return mover.slide(vertical, True, self) or mover.slide(level(motion), False, self)
        hit = mover.slide(level(motion), False, self)
        self._lands = True
        return hit or mover.slide(vertical, True, self)

    def _fly(self) -> None:
        me, mover = self.state, self._mover
        start, seen = mover.at, len(mover.met)
        me.velocity, me.stuck_to = scale(self._given.wish, self._settings.speed), NOTHING
        mover.slide(scale(me.velocity, self._settings.dt), True, None)
        self._lean_on(mover.met[seen:], start, False)
        for contact in self._around.near(mover.at, TOUCHING):
            if self.ground is None and is_gentle(contact):
                self.ground = contact
        me.on_ground = False

    def _is_special(self, contact: CharacterContact) -> bool:
        me, response = self.state, response_of(contact.obstacle)
        if response.bounces:
            frame = riding.frame_on_meeting(me, contact.obstacle, contact.point, self._settings.dt)
            leaving = dot(self._bounce_normal(contact), add(me.velocity, sub(me.carried, frame)))
            return leaving < (response.launch_speed / 2.0 or -_SLOWEST_BOUNCE)
        return response.sticks and contact.obstacle.number not in me.touched

    def _bounce_normal(self, contact: CharacterContact) -> Vec:
        """The rim of a pad launches as its top does, not back the way that the character came."""
        top = top_face(contact) if self._mover.can_stand(contact) else zero()
        return contact.normal if is_zero(top) else top

    def _respond(self, contact: CharacterContact) -> None:
        me, obstacle, response = self.state, contact.obstacle, response_of(contact.obstacle)
        self._mover.meet(contact)
        frame = riding.frame_on_meeting(me, obstacle, contact.point, self._settings.dt)
        riding.change_frame(me, frame)
        if response.sticks:
            me.velocity, me.stuck_to, me.stuck_wish = (
                zero(),
                obstacle.number,
                level(self._given.wish),
            )
            self.ground = contact if is_gentle(contact) else self.ground
            return
        normal = self._bounce_normal(contact)
        into = dot(normal, me.velocity)
        me.velocity = add_scaled(me.velocity, normal, max(abs(into), response.launch_speed) - into)
        me.launched, me.reeling_for = True, _REEL_SECONDS if normal[1] < 0.95 else 0.0
        if me.velocity[1] > 1e-3:
            self.ground = None

    def _gained(self, wall: CharacterContact, start: Vec) -> float:
        """The speed at which it has followed a wall in this step."""
        return dot(wall.normal, sub(start, self._mover.at)) / self._settings.dt

    def _lean_on(self, walls: vec[CharacterContact], start: Vec, upright: bool) -> None:
        """Takes from its velocity what the walls stop. One that gives way leaves it some."""
        me = self.state
        if len(walls) == 0:
            return
        self.walls = vec[CharacterContact]([each for each in walls if not is_gentle(each)])
        self.intent = me.velocity
        planes: list[Plane] = []
        for wall in walls:
            normal, other = unit(level(wall.normal)) if upright else wall.normal, wall.obstacle
            speed = self._gained(wall, start)
            if other.mass == 0.0 and not other.is_character:
                own = scale(other.displacement_of(wall.point), 1.0 / self._settings.dt)
                speed = min(speed, dot(wall.normal, sub(me.carried, own)))
            speed = max(speed, 0.0)
            planes.append(
                Plane(normal, -speed - (0.0 if upright else response_of(other).yield_speed))
            )
        found, kept = solve_planes(me.velocity, planes)
        me.velocity = kept if found else zero()

    def _note_contacts(self) -> None:
        me, mover, ground = self.state, self._mover, self.ground
        me.ground = NOTHING if ground is None else ground.obstacle.number
        me.on_ground = me.on_ground or ground is not None
        me.on_wall, me.downhill = False, zero()
        me.reeling_for = max(me.reeling_for - self._settings.dt, 0.0)
        if ground is not None:
            mover.meet(ground)
        touched = vec[i64]()
        for contact in mover.met:
            if contact.obstacle.number not in touched:
                touched = append(touched, contact.obstacle.number)
        for contact in self._around.near(mover.at, END_GAP):
            # As for any pair, a contact lasts until the gap is wide.
            if contact.obstacle.number in me.touched and contact.obstacle.number not in touched:
                touched = append(touched, contact.obstacle.number)
                mover.meet(contact)
            if contact.gap <= TOUCHING and contact.normal[1] > -0.7 and not me.on_wall:
                me.on_wall = not mover.can_stand(contact)
            if contact.normal[1] > 0.02 and not me.on_ground and is_zero(me.downhill):
                me.downhill = unit(level(contact.normal))
        me.touched = touched
