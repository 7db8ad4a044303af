"""One step of one character: riding, walking, jumping, falling and what it hits."""

from functools import cache

import numpy as np

from tangency.character.character import Character
from tangency.character.mover import TOUCHING, CharacterMover
from tangency.character.steering import steer_in_air, steer_on_ground
from tangency.character.surfaces import SurfaceResponse, surface_response
from tangency.geometry.planes import solve_planes
from tangency.geometry.transforms import (
    Floats,
    conjugate,
    floats,
    lengths,
    multiply,
    normalised,
    rotate,
    to_rotation_vector,
)
from tangency.physics.character_access import (
    LEVEL,
    UP,
    CharacterContact,
    CharacterQueries,
    Pushing,
)
from tangency.physics.contacts import END_GAP
from tangency.scene.choices import LaunchResponse
from tangency.scene.scene import Scene

_EASE_OUT_SPEED = 1.5
_SLOWEST_BOUNCE = 0.5
_REEL_SECONDS = 0.25


class CharacterStep:
    """After `take`, `walker.at` is where the shape ends, and `turn` how far its platform turned."""

    def __init__(
        self, scene: Scene, character: Character, around: CharacterQueries, pushing: Pushing
    ) -> None:
        self.turn = 0.0
        self.crusher: CharacterContact | None = None
        self._scene, self._me, self._around, self._pushing = scene, character, around, pushing
        self._dt = 1 / scene.settings.physics.step_rate
        self._surface = cache(self._look_up)
        self.mover = CharacterMover(
            around, around.centre, self._surface, character.controller.step_height
        )

    def take(self, *, flying: bool) -> None:
        me, mover = self._me, self.mover
        start = mover.at
        self._ride()
        self.crusher = self._still_pinned() or mover.get_clear(self._allowance)
        if self.crusher:
            mover.at, me.velocity = start, np.zeros(3)
            return
        if me.scripted_velocity:
            mover.slide(me.scripted_velocity[0] * self._dt)
        elif flying:
            self._fly()
        elif not self._stays_stuck():
            # One that was just put down is at rest, and may be standing already.
            if me.ground or me.velocity[1] == 0:
                me.ground = mover.find_ground(END_GAP)
            self._jump()
            if me.ground:
                self._walk(me.ground)
            else:
                self._fall()
        self._note_contacts()

    def _look_up(self, row: int) -> SurfaceResponse:
        return surface_response(self._scene, self._me.controller, self._around.slot_of(row))

    def _ride(self) -> None:
        """Follows what it stands on or sticks to. A platform that teleports leaves it behind."""
        me = self._me
        support, me.carried = me.stuck_to or me.ground, np.zeros(3)
        if support is None or support.row not in self.mover.around or me.ground_pose is None:
            return
        row = support.row
        before, now = me.ground_pose, self._around.pose(row)
        if not self._around.is_dynamic(row) or lengths(before[0] - now[0]) > 1:
            before = self._around.pose(row, at_start=True)
        if np.array_equal(before[0], now[0]) and np.array_equal(before[1], now[1]):
            return
        turn = multiply(now[1], conjugate(before[1]))
        feet = self.mover.at - UP * self.mover.around.half[1]
        move = now[0] + rotate(turn, feet - before[0]) - feet
        self.mover.slide(move, without=row)
        me.carried, self.turn = move / self._dt, float(to_rotation_vector(turn)[1])

    def _still_pinned(self) -> CharacterContact | None:
        """What crushed it holds it until that leaves, or until it tries to walk out."""
        crusher, mover = self._me.crusher, self.mover
        if crusher is None or self._me.wish.any():
            return None
        inside = (each for each in mover.around.near(mover.at, 0) if each.row == crusher.row)
        return next(inside, None)

    def _allowance(self, contact: CharacterContact) -> float | None:
        """A travelling solid pushes as fast as it comes. A dynamic body is the one to give way."""
        if self._around.is_dynamic(contact.row) and contact.normal[1] < 0.7:
            return None
        return _EASE_OUT_SPEED * self._dt + self._around.advance(contact)

    def _stays_stuck(self) -> bool:
        me = self._me
        if me.stuck_to is None:
            return False
        row = me.stuck_to.row
        holds = any(
            contact.row == row for contact in self.mover.around.near(self.mover.at, END_GAP)
        )
        if holds and self._surface(row).launch is LaunchResponse.Stop and not me.wants_free():
            self.mover.met.append(me.stuck_to)
            return True
        if me.wants_jump:
            me.velocity, me.ground, me.wants_jump = UP * me.controller.jump_speed, None, False
        me.stuck_to = None
        return False

    def _jump(self) -> None:
        me = self._me
        if me.ground and me.wants_jump:
            steer_on_ground(me, self._surface(me.ground.row).friction, self._dt)
        if me.wants_jump and (me.ground or me.on_ground):
            me.velocity = me.velocity * LEVEL + UP * me.controller.jump_speed
            me.ground = None
        if me.ground is None and me.on_ground:
            self._leave_ground()

    def _leave_ground(self) -> None:
        me = self._me
        me.launched |= bool(lengths(me.carried * LEVEL) > 0.01)
        me.velocity = me.velocity + me.carried * LEVEL + UP * max(me.carried[1], 0)
        me.carried, me.on_ground = np.zeros(3), False

    def _walk(self, ground: CharacterContact) -> None:
        me, mover = self._me, self.mover
        steer_on_ground(me, self._surface(ground.row).friction, self._dt)
        start, seen = mover.at, len(mover.met)
        if lengths(me.velocity) > 1e-6:
            me.ground = mover.walk(me.velocity * self._dt, ground, self._pushing.is_too_heavy)
        walls = [contact for contact in mover.met[seen:] if not mover.is_gentle(contact)]
        met = [*walls, me.ground] if me.ground else walls
        if special := next(filter(self._is_special, met), None):
            self._respond(special)
        else:
            self._push(walls)
            level = [
                contact._replace(normal=normalised(contact.normal * LEVEL)) for contact in walls
            ]
            self._clip(level, self._ground_gained(level, start))
        if me.ground is None:
            self._leave_ground()

    def _fall(self) -> None:
        me, mover, dt = self._me, self.mover, self._dt
        gravity, start, seen = (
            floats(self._scene.settings.physics.gravity),
            mover.at,
            len(mover.met),
        )
        steer_in_air(me, dt)
        before = me.velocity
        move, me.velocity = before * dt + gravity * dt * dt / 2, before + gravity * dt
        hit = self._soar(move)
        if hit and self._is_special(hit):
            # The speed that the height gives, so that a bounce neither gains nor loses.
            speed = np.sqrt(max(before[1] ** 2 + 2 * gravity[1] * (mover.at[1] - start[1]), 0))
            me.velocity[1] = np.copysign(speed, move[1])
            self._respond(hit)
        elif hit:
            me.ground, me.velocity = hit, me.velocity * LEVEL
        else:
            self._clip(mover.met[seen:], self._push(mover.met[seen:]))
            me.velocity[1] = min(me.velocity[1], max(before[1], 0) + max(gravity[1] * dt, 0))
            # Wedged between steep slopes, it has no ground, yet must be able to jump out.
            me.on_ground = bool(
                move[1] < 0 and len(mover.met) > seen + 1 and abs(mover.at[1] - start[1]) < 1e-6
            )

    def _soar(self, move: Floats) -> CharacterContact | None:
        """Moves through the air, up before across or across before down, to clear ledges."""
        mover, special = self.mover, self._is_special
        if move[1] > 0:
            hit = mover.slide(UP * move[1], stops_at=special)
            return hit or mover.slide(move * LEVEL, climbs=False, stops_at=special)
        hit = mover.slide(move * LEVEL, climbs=False, stops_at=special)
        return hit or mover.slide(
            UP * move[1], stops_at=lambda each: special(each) or mover.can_stand(each)
        )

    def _fly(self) -> None:
        me, mover = self._me, self.mover
        me.velocity, me.stuck_to, seen = me.wish * me.controller.speed, None, len(mover.met)
        start = mover.at
        mover.slide(me.velocity * self._dt)
        self._push(mover.met[seen:])
        self._clip(mover.met[seen:], self._ground_gained(mover.met[seen:], start))
        me.ground = next(filter(mover.is_gentle, mover.around.near(mover.at, TOUCHING)), None)
        me.on_ground = False

    def _is_special(self, contact: CharacterContact) -> bool:
        surface = self._surface(contact.row)
        if surface.launch is LaunchResponse.Bounce:
            leaving = self._bounce_normal(contact) @ self._me.velocity
            return bool(leaving < (surface.launch_speed / 2 or -_SLOWEST_BOUNCE))
        return surface.launch is LaunchResponse.Stop and contact.row not in self._me.touched

    def _bounce_normal(self, contact: CharacterContact) -> Floats:
        """The rim of a pad launches as its top does, not back the way that the character came."""
        top = self.mover.around.top_face(contact) if self.mover.can_stand(contact) else None
        return contact.normal if top is None else top

    def _respond(self, contact: CharacterContact) -> None:
        me, surface = self._me, self._surface(contact.row)
        self.mover.met.append(contact)
        if surface.launch is LaunchResponse.Stop:
            me.stick(contact)
            me.ground = contact if self.mover.is_gentle(contact) else me.ground
            return
        normal = self._bounce_normal(contact)
        into = float(normal @ me.velocity)
        me.velocity = me.velocity + normal * (max(abs(into), surface.launch_speed) - into)
        me.launched, me.reeling_for = True, _REEL_SECONDS * (normal[1] < 0.95)
        if me.velocity[1] > 1e-3:
            me.ground = None

    def _push(self, contacts: list[CharacterContact]) -> dict[int, float]:
        me = self._me

        def speed_along(way: Floats) -> float:
            return max(float(way @ me.velocity), float(way @ me.wish) * me.controller.speed)

        return self._pushing.push(
            [contact for contact in contacts if not self.mover.is_gentle(contact)], speed_along
        )

    def _ground_gained(self, walls: list[CharacterContact], start: Floats) -> dict[int, float]:
        """By collider, the speed at which it has followed each wall that can move."""
        velocity = (self.mover.at - start) / self._dt
        return {
            row: float(-normal @ velocity)
            for row, _, normal, _ in walls
            if self._around.can_move(row)
        }

    def _clip(self, walls: list[CharacterContact], giving_way: dict[int, float]) -> None:
        planes = [
            (contact.normal, -max(giving_way.get(contact.row, 0.0), 0.0)) for contact in walls
        ]
        kept = solve_planes(self._me.velocity, planes)
        self._me.velocity = np.zeros(3) if kept is None else kept.copy()

    def _note_contacts(self) -> None:
        me, mover = self._me, self.mover
        near = mover.around.near(mover.at, END_GAP)
        # As for any pair, a contact lasts until the gap is wide, but here it is judged before
        # the other side has moved off.
        lasting = me.touched - {contact.row for contact in mover.met}
        mover.met += [contact for contact in near if contact.row in lasting]
        me.touched = {contact.row for contact in mover.met}
        me.on_wall = any(
            contact.gap <= TOUCHING and contact.normal[1] > -0.7 and not mover.can_stand(contact)
            for contact in near
        )
        me.on_ground |= me.ground is not None
        steep = [
            contact.normal for contact in near if contact.normal[1] > 0.02 and not me.on_ground
        ]
        me.downhill = normalised(steep[0] * LEVEL) if steep else None
        me.reeling_for = max(me.reeling_for - self._dt, 0)
        if support := me.stuck_to or me.ground:
            mover.met.append(support)
            me.touched.add(support.row)
            me.ground_pose = self._around.pose(support.row)
