"""The player's character: its view, its head and hands, and its laser."""

from math import atan2, degrees, dist, hypot, radians, remainder

from tangency.character.character import Character
from tangency.kernel.vectors import (
    Quat,
    Vec,
    add,
    add_scaled,
    from_rotation_vector,
    length,
    lerp,
    level,
    multiply,
    neg,
    rotate,
    sub,
    turn_between,
    unit,
    unit_quat,
)
from tangency.physics.hit import Hit
from tangency.physics.system import PhysicsSystem
from tangency.player.controls import Controls
from tangency.player.user_input import SpringArm, UserView
from tangency.rules.query_filter import QueryFilter
from tangency.scene.choices import Locomotion, Part, Viewpoint
from tangency.scene.components import BodyPart, User

_FORWARD = (0.0, 0.0, -1.0)
_HAND_SPEED = 6.0
_EYE_BELOW_TOP = 0.15
_LEAST_WISH = 1e-3
_CAMERA_RADIUS = 0.2
"""Metres. It holds the corners of the near plane."""
_CAMERA_SKIN = 0.002


def looking(yaw: float, pitch: float) -> Quat:
    """From degrees to the left and upward."""
    turn = from_rotation_vector((0.0, radians(yaw), 0.0))
    return multiply(turn, from_rotation_vector((radians(pitch), 0.0, 0.0))) if pitch else turn


def yaw_along(direction: Vec) -> float:
    return degrees(atan2(-direction[0], -direction[2]))


def yaw_facing(rotation: Quat) -> float:
    return yaw_along(rotate(rotation, _FORWARD))


class Player:
    """A view of one user, which holds until the scene is edited."""

    def __init__(
        self, physics: PhysicsSystem, character: Character, user: User, controls: Controls
    ) -> None:
        self.character = character
        self._physics, self._slots = physics, physics.slots
        self.user = user
        self._controls = controls
        below = [physics.scene.slots[each] for each in physics.scene.subtree(character.id)[:0:-1]]
        self._parts = {part.part: slot for slot in below if (part := slot.enabled(BodyPart))}

    @property
    def yaw(self) -> float:
        """Of the view."""
        for yaw in (self._controls.held.yaw, self._controls.last_yaw):
            if yaw is not None:
                return yaw
        return yaw_facing(self._slots.rotation(self.character.id))

    @property
    def look(self) -> Quat:
        return looking(self.yaw, self._controls.held.pitch)

    @property
    def forward(self) -> Vec:
        return rotate(self.look, _FORWARD)

    @property
    def radius(self) -> float:
        """How far its shape reaches to the side."""
        shape, queries = (
            self._slots.context(self.character.id).character_shape,
            self._physics.queries,
        )
        if shape is None or not queries.has(shape):
            return 0.0
        baked = queries.placed(shape)[0]
        return hypot(baked.half_extents[0], baked.half_extents[2]) + baked.convex_radius

    @property
    def eye(self) -> Vec:
        own, queries = self.character.id, self._physics.queries
        shape = self._slots.context(own).character_shape
        if head := self._parts.get(Part.Head):
            return self._slots.position(head.id)
        if shape is None or not queries.has(shape):
            return self._slots.position(own)
        baked, centre, _ = queries.placed(shape)
        top = baked.half_extents[1] + baked.convex_radius
        return add(centre, (0.0, max(top - _EYE_BELOW_TOP, 0.0), 0.0))

    def steer(self) -> None:
        right, up, forward = self._controls.held.move
        if self.user.locomotion is Locomotion.Walk:
            wish = rotate(looking(self.yaw, 0.0), (right, 0.0, -forward))
        else:
            wish = add(rotate(self.look, (right, 0.0, -forward)), (0.0, up, 0.0))
        self.character.given.wish = wish if length(wish) <= 1 else unit(wish)

    def turn(self, dt: float, *, is_carrying: bool) -> None:
        """In third person it faces its movement, unless its hands are in use."""
        me, controls = self.character, self._controls
        if self.user.view is Viewpoint.FirstPerson:
            controls.last_yaw = None
            if controls.is_fresh and controls.held.yaw is not None:
                me.facing = looking(controls.held.yaw, 0.0)
            return
        wanted = controls.last_yaw = self.yaw
        if not (is_carrying or controls.held.reach):
            if length(level(me.given.wish)) < _LEAST_WISH:
                return
            wanted = yaw_along(me.given.wish)
        now, most = yaw_facing(self._slots.rotation(me.id)), self.user.turn_speed * dt
        me.facing = looking(now + min(max(remainder(wanted - now, 360), -most), most), 0.0)

    def laser(self) -> Hit | None:
        query = QueryFilter(excluded=(self.character.id,))
        return self._physics.queries.ray(self.eye, self.forward, self.user.laser_length, query)

    def turn_head(self) -> None:
        head, slots, held = self._parts.get(Part.Head), self._slots, self._controls.held
        if head and (held.yaw is not None or held.pitch or self._controls.last_yaw is not None):
            wanted = multiply(self.look, unit_quat(head.rotation))
            if length(turn_between(slots.rotation(head.id), wanted)) > 1e-9:
                slots.travel_now(head.id, slots.position(head.id), wanted)

    def move_hand(self, dt: float, *, was_out: bool) -> bool:
        """Moves the right hand out along the laser or back, and says whether it is out."""
        slots, reach = self._slots, self._controls.held.reach
        if not (reach or was_out) or (hand := self._parts.get(Part.RightHand)) is None:
            return False
        target, place = slots.authored_position(hand), slots.position(hand.id)
        if reach:
            hit = self.laser()
            target = self._ahead(min(hit.distance, self.user.reach) if hit else self.user.reach)
        gap = dist(target, place)
        if gap <= 1e-9:
            return reach
        place = lerp(place, target, min(_HAND_SPEED * dt / gap, 1.0))
        slots.travel_now(hand.id, place, slots.rotation(hand.id))
        return True

    def view(self) -> UserView:
        hit, me, user = self.laser(), self.character, self.user
        end = hit.point if hit else self._ahead(user.laser_length)
        pitch = self._controls.held.pitch
        return UserView(me.id, self.eye, self.yaw, pitch, user.locomotion, me.anchor, end, hit)

    def spring_arm(self, carried: str | None) -> SpringArm:
        """A sphere goes from within the user to the pivot, and then back from the view."""
        own, queries = self.character.id, self._physics.queries
        query = QueryFilter(excluded=(own, carried) if carried else (own,))
        radius = min(_CAMERA_RADIUS, 0.9 * self.radius)

        def clear_length(start: Vec, direction: Vec, most: float) -> float:
            hit = queries.sweep(start, radius, direction, most, query) if most > 0 else None
            return max(hit.distance - _CAMERA_SKIN, 0.0) if hit else most

        body, feet = self.character.body, self._slots.position(own)
        centre = body.shape_pose()[0] if body.has_shape() else feet
        up = sub(add(feet, (0.0, self.user.camera_height, 0.0)), centre)
        pivot = add_scaled(centre, unit(up), clear_length(centre, unit(up), length(up)))
        pitch = min(max(self._controls.held.pitch + self.user.camera_pitch, -89.0), 89.0)
        back = neg(rotate(looking(self.yaw, pitch), _FORWARD))
        return SpringArm(pivot, pitch, clear_length(pivot, back, self.user.camera_distance))

    def _ahead(self, distance: float) -> Vec:
        return add_scaled(self.eye, self.forward, distance)
