"""The player's character: its view, its head and hands, and its laser."""

import numpy as np

from tangency.character.character import Character
from tangency.character.surroundings import UP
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
from tangency.physics.collision.queries import Queries, Sight
from tangency.physics.hit import Hit
from tangency.physics.state.columns import rows_of
from tangency.physics.state.physics_scene import PhysicsScene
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
        self,
        stage: PhysicsScene,
        queries: Queries,
        character: Character,
        user: User,
        held: UserInput,
    ) -> None:
        self.character = character
        self._stage = stage
        self._queries = queries
        self._user = user
        self._held = held
        self._parts = {
            part.part: stage.slots.rows[slot_id]
            for slot_id in reversed(stage.scene.subtree(character.id)[1:])
            if (part := stage.scene.slots[slot_id].enabled(BodyPart))
        }

    @property
    def yaw(self) -> float:
        if self._held.yaw is not None:
            return self._held.yaw
        x, _, z = rotate(self._stage.slots.rotation[self.character.row], _FORWARD)
        return float(np.degrees(np.arctan2(-x, -z)))

    @property
    def look(self) -> Floats:
        return from_euler((self._held.pitch, self.yaw, 0))

    @property
    def eye(self) -> Floats:
        slots, colliders = self._stage.slots, self._stage.colliders
        shape = colliders.rows.get(slots.setting[self.character.row].character_shape)
        if Part.Head in self._parts or shape is None:
            return floats(slots.position[self._parts.get(Part.Head, self.character.row)])
        top = colliders.half_extents[shape, 1] + colliders.convex_radius[shape]
        return floats(colliders.position[shape] + UP * max(top - _EYE_BELOW_TOP, 0))

    def steer(self) -> None:
        right, up, forward = self._held.move
        if self._user.locomotion is Locomotion.Walk:
            wish = rotate(from_euler((0, self.yaw, 0)), (right, 0, -forward))
        else:
            wish = rotate(self.look, (right, 0, -forward)) + UP * up
        self.character.wish = wish / max(float(lengths(wish)), 1)

    def laser(self) -> Hit | None:
        sight = Sight(QueryFilter(), (self.character.row,))
        way = rotate(self.look, _FORWARD)
        return self._queries.rays(
            self.eye[None], way[None], floats([self._user.laser_length]), sight
        )[0]

    def pose_parts(self, dt: float) -> None:
        """Turns the head with the view, and moves the right hand out along the laser or back."""
        stage, slots = self._stage, self._stage.slots
        if (head := self._parts.get(Part.Head)) is not None and (
            self._held.yaw is not None or self._held.pitch
        ):
            wanted = multiply(self.look, normalised(stage.scene.slots[slots.id[head]].rotation))
            if not np.allclose(wanted, slots.rotation[head], rtol=0, atol=1e-9):
                stage.travel(rows_of([head]), slots.position[[head]], wanted[None])
        if (hand := self._parts.get(Part.RightHand)) is None:
            return
        rest = stage.scene.slots[slots.id[hand]]
        target = slots.world_pose(
            rows_of([hand]), floats([rest.position]), floats([rest.rotation])
        )[0][0]
        self.character.reaching |= self._held.reach
        if self._held.reach:
            hit = self.laser()
            target = self.eye + rotate(self.look, _FORWARD) * min(
                hit.distance if hit else np.inf, self._user.reach
            )
        gap = float(lengths(target - slots.position[hand]))
        if self.character.reaching and gap > 1e-9:
            moved = slots.position[hand] + (target - slots.position[hand]) * min(
                _HAND_SPEED * dt / gap, 1
            )
            stage.travel(rows_of([hand]), moved[None], slots.rotation[[hand]])
        else:
            self.character.reaching = self._held.reach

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
