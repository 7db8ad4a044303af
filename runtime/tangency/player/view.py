"""The player's character: its view, its head and hands, and its laser."""

import numpy as np

from tangency.character.character import Character
from tangency.geometry.transforms import (
    Floats,
    as_vector,
    floats,
    from_euler,
    lengths,
    multiply,
    normalised,
    rotate,
)
from tangency.physics.character_access import UP
from tangency.physics.hit import Hit
from tangency.physics.system import PhysicsSystem
from tangency.player.user_input import UserInput, UserView
from tangency.rules.query_filter import QueryFilter
from tangency.scene.choices import Locomotion, Part
from tangency.scene.components import BodyPart, User

_FORWARD = floats((0, 0, -1))
_HAND_SPEED = 6.0
_EYE_BELOW_TOP = 0.15


class Player:
    """A view of one user, made when it is needed."""

    def __init__(
        self, physics: PhysicsSystem, character: Character, user: User, held: UserInput
    ) -> None:
        self.character = character
        self._physics, self._slots = physics, physics.slots
        self._user = user
        self._held = held
        below = map(
            physics.scene.slots.__getitem__, reversed(physics.scene.subtree(character.id)[1:])
        )
        self._parts = {part.part: slot for slot in below if (part := slot.enabled(BodyPart))}

    @property
    def yaw(self) -> float:
        if self._held.yaw is not None:
            return self._held.yaw
        x, _, z = rotate(self._slots.rotation(self.character.id), _FORWARD)
        return float(np.degrees(np.arctan2(-x, -z)))

    @property
    def look(self) -> Floats:
        return from_euler((self._held.pitch, self.yaw, 0))

    @property
    def eye(self) -> Floats:
        own, queries = self.character.id, self._physics.queries
        shape = self._slots.context(own).character_shape
        if head := self._parts.get(Part.Head):
            return floats(self._slots.position(head.id))
        if shape is None or not queries.has(shape):
            return floats(self._slots.position(own))
        baked, centre, _ = queries.placed(shape)
        top = baked.half_extents[1] + baked.convex_radius
        return floats(centre) + UP * max(top - _EYE_BELOW_TOP, 0)

    def steer(self) -> None:
        right, up, forward = self._held.move
        if self._user.locomotion is Locomotion.Walk:
            wish = rotate(from_euler((0, self.yaw, 0)), (right, 0, -forward))
        else:
            wish = rotate(self.look, (right, 0, -forward)) + UP * up
        self.character.wish = wish / max(float(lengths(wish)), 1)

    def laser(self) -> Hit | None:
        query, way = QueryFilter(excluded=(self.character.id,)), rotate(self.look, _FORWARD)
        length = floats([self._user.laser_length])
        return self._physics.queries.rays(self.eye[None], way[None], length, query)[0]

    def turn_head(self) -> None:
        head, slots = self._parts.get(Part.Head), self._slots
        if head and (self._held.yaw is not None or self._held.pitch):
            wanted = multiply(self.look, normalised(head.rotation))
            if not np.allclose(wanted, slots.rotation(head.id), rtol=0, atol=1e-9):
                slots.travel_now(head.id, floats(slots.position(head.id)), wanted)

    def move_hand(self, dt: float, *, was_out: bool) -> bool:
        """Moves the right hand out along the laser or back, and says whether it is out."""
        hand, slots, reach = self._parts.get(Part.RightHand), self._slots, self._held.reach
        if hand is None or not (reach or was_out):
            return False
        target, place = floats(slots.authored_position(hand)), floats(slots.position(hand.id))
        if reach:
            hit = self.laser()
            length = min(hit.distance if hit else np.inf, self._user.reach)
            target = self.eye + rotate(self.look, _FORWARD) * length
        gap = float(lengths(target - place))
        if gap <= 1e-9:
            return reach
        place += (target - place) * min(_HAND_SPEED * dt / gap, 1)
        slots.travel_now(hand.id, place, floats(slots.rotation(hand.id)))
        return True

    def view(self) -> UserView:
        hit, eye, me = self.laser(), self.eye, self.character
        end = (
            hit.point
            if hit
            else as_vector(eye + rotate(self.look, _FORWARD) * self._user.laser_length)
        )
        return UserView(
            me.id,
            as_vector(eye),
            self.yaw,
            self._held.pitch,
            self._user.locomotion,
            me.anchor,
            end,
            hit,
        )
