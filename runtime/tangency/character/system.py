"""All the characters of a world."""

import numpy as np

from tangency.character.character import Character
from tangency.character.step import CharacterStep
from tangency.character.surroundings import LEVEL, UP, Surroundings
from tangency.events.bus import EventBus
from tangency.events.contact_events import ContactEvents
from tangency.events.types import NamedEvent
from tangency.geometry.transforms import (
    Floats,
    as_vector,
    floats,
    from_euler,
    from_rotation_vector,
    lengths,
    multiply,
    normalised,
    rotate,
)
from tangency.physics.collision.pair_cache import pair_key
from tangency.physics.collision.queries import Queries
from tangency.physics.collision.time_of_impact import ShapeHit
from tangency.physics.state.columns import NONE, rows_of
from tangency.physics.system import PhysicsSystem
from tangency.player.controls import Controls
from tangency.player.haptics import sensations_at
from tangency.player.user_input import UserView
from tangency.player.view import Player
from tangency.scene.choices import Locomotion
from tangency.scene.components import Anchor, CharacterController, HapticPointSampler, User
from tangency.scene.slot import Slot


class CharacterSystem:
    def __init__(
        self, engine: PhysicsSystem, contacts: ContactEvents, queries: Queries, bus: EventBus
    ) -> None:
        self.characters: dict[int, Character] = {}
        self.controls = Controls()
        self._engine = engine
        self._stage = engine.stage
        self._contacts = contacts
        self._queries = queries
        self._bus = bus
        self._samplers: dict[int, None] = {}

    def follow(self, row: int, slot: Slot) -> None:
        """Catches up with a slot's components."""
        controller, slots = slot.enabled(CharacterController), self._stage.slots
        if controller is None:
            self.forget(row)
        else:
            home = slots.position[row].copy(), slots.rotation[row].copy()
            self.characters.setdefault(
                row, Character(slot.id, row, controller, home)
            ).controller = controller
        if slot.enabled(HapticPointSampler):
            self._samplers[row] = None
        else:
            self._samplers.pop(row, None)

    def forget(self, row: int) -> None:
        self._samplers.pop(row, None)
        if character := self.characters.pop(row, None):
            self._stage.anchored_users.discard(character.id)

    def teleported(self, rows: list[int], only_turned: int) -> None:
        for row in rows:
            if row != only_turned and (character := self.characters.get(row)):
                character.reset()

    def active(self) -> list[Character]:
        """In update order, then scene order."""
        slots = self._stage.slots
        found = [each for row, each in self.characters.items() if slots.setting[row].active]
        return sorted(found, key=lambda each: (each.controller.update_order, slots.rank[each.row]))

    def player(self) -> Player | None:
        for character in self.active():
            if user := self._user_of(character):
                return Player(self._stage, self._queries, character, user, self.controls.held)
        return None

    def view(self) -> UserView | None:
        player = self.player()
        return player.view() if player else None

    def haptics(self) -> dict[str, dict[str, float]]:
        return {
            self._stage.slots.id[row]: sensations_at(self._engine, row) for row in self._samplers
        }

    def set_anchor(self, character: Character, anchor: str | None) -> None:
        stage, slots = self._stage, self._stage.slots
        seat = slots.rows.get(anchor or character.anchor or "")
        if seat is not None:
            held = stage.scene.slots[slots.id[seat]].enabled(Anchor)
            offset = held.exit_offset if held and anchor is None else (0, 0, 0)
            turn = slots.rotation[seat].copy()
            stage.teleport(
                character.row,
                slots.position[seat] + rotate(turn, offset),
                turn if anchor else _upright(turn),
            )
        character.reset()
        character.anchor = anchor
        (stage.anchored_users.add if anchor else stage.anchored_users.discard)(character.id)
        stage.refresh(character.id)

    def read_input(self, step: int) -> None:
        controls = self.controls
        for character in self.active():
            if character.anchor is not None and not self._holds(character.anchor):
                self.set_anchor(character, None)
        for name, key in controls.key_events:
            self._bus.enqueue(NamedEvent(name, step, None, key), None)
        if controls.is_fresh and (player := self.player()):
            player.steer()
            player.character.wants_jump |= controls.jumped
            if controls.held.yaw is not None:
                player.character.facing = from_euler((0, controls.held.yaw, 0))
            if controls.pressed:
                self._press(player, step)
        controls.clear()

    def step(self, dt: float) -> dict[int, ShapeHit]:
        """Moves every character, and returns by key the pairs in which one was stopped."""
        struck: dict[int, ShapeHit] = {}
        for character in self.active():
            if character.anchor is None:
                self._move(character, dt, struck)
            character.wants_jump, character.scripted_velocity, character.facing = False, None, None
        return struck

    def follow_anchors(self, dt: float) -> None:
        """Runs after the solver, since a seat may ride on a body."""
        slots = self._stage.slots
        for character in self.characters.values():
            if (seat := slots.rows.get(character.anchor or "")) is not None:
                character.carried = (slots.position[seat] - slots.position[character.row]) / dt
                self._travel(character.row, slots.position[seat], slots.rotation[seat])
        if self.characters and (player := self.player()):
            player.pose_parts(dt)

    def _holds(self, anchor: str) -> bool:
        slots = self._stage.slots
        if anchor not in slots.rows or not slots.setting[slots.rows[anchor]].active:
            return False
        slot = self._stage.scene.slots[anchor]
        return slot.index_of(Anchor) is None or slot.enabled(Anchor) is not None

    def _user_of(self, character: Character) -> User | None:
        return self._stage.scene.slots[character.id].enabled(User)

    def _press(self, player: Player, step: int) -> None:
        if (hit := player.laser()) and hit.collider:
            event = NamedEvent(
                "LaserPressed",
                step,
                hit.slot,
                collider=hit.collider,
                other_slot=player.character.id,
            )
            event.point, event.normal = hit.point, hit.normal
            self._bus.enqueue(
                event,
                *self._contacts.active.collider_info(
                    self._stage.colliders.rows[hit.collider]
                ).slots,
                None,
            )

    def _move(self, me: Character, dt: float, struck: dict[int, ShapeHit]) -> None:
        slots, colliders, dynamics = self._stage.slots, self._stage.colliders, self._engine.dynamics
        user = self._user_of(me)
        walking = user is None or user.locomotion is Locomotion.Walk
        shape = colliders.rows.get(slots.setting[me.row].character_shape)
        turn = me.scripted_velocity[1] * dt if me.scripted_velocity else np.zeros(3)
        if dynamics is None or shape is None or not colliders.present[shape]:
            me.reset()
            me.velocity = (
                me.scripted_velocity[0]
                if me.scripted_velocity
                else me.wish * me.controller.speed * (LEVEL if walking else 1)
            )
            shift = me.velocity * dt
        else:
            self._engine.broad.cover(np.flatnonzero(colliders.moving))
            speed = (
                lengths(me.velocity)
                + lengths(me.carried)
                + (lengths(me.scripted_velocity[0]) if me.scripted_velocity else 0)
            )
            speed += (
                me.controller.speed
                + me.controller.jump_speed * me.wants_jump
                + lengths(dynamics.solver.gravity) * dt
            )
            around = Surroundings(
                self._engine,
                self._queries,
                shape,
                float(speed * dt),
                me.controller.step_height,
                self._contacts.presolve,
            )
            stride = CharacterStep(
                self._engine, dynamics, me, around, colliders.position[shape].copy()
            )
            stride.take(flying=not walking)
            shift, turn = stride.mover.at - colliders.position[shape], turn + UP * stride.turn
            self._report(me, shape, stride, struck)
        rotation = (
            multiply(from_rotation_vector(turn), slots.rotation[me.row])
            if turn.any()
            else slots.rotation[me.row]
        )
        self._travel(
            me.row, slots.position[me.row] + shift, rotation if me.facing is None else me.facing
        )

    def _report(
        self, me: Character, shape: int, stride: CharacterStep, struck: dict[int, ShapeHit]
    ) -> None:
        for contact in stride.mover.met:
            normal = contact.normal if shape < contact.row else -contact.normal
            struck[pair_key(shape, contact.row)] = ShapeHit(
                1.0, contact.gap, as_vector(normal), as_vector(contact.point)
            )
        if stride.crusher and not me.crusher:
            colliders, row = self._stage.colliders, stride.crusher.row
            event = NamedEvent(
                "Crushed",
                self._contacts.step,
                me.id,
                collider=colliders.id[shape],
                other=colliders.id[row],
            )
            event.other_slot = (
                None if colliders.owner[row] == NONE else self._stage.slots.id[colliders.owner[row]]
            )
            event.point, event.normal = (
                as_vector(stride.crusher.point),
                as_vector(stride.crusher.normal),
            )
            self._bus.enqueue(event, me.id, None)
        me.crusher = stride.crusher

    def _travel(self, row: int, position: Floats, rotation: Floats) -> None:
        slots = self._stage.slots
        if not (
            np.array_equal(position, slots.position[row])
            and np.array_equal(rotation, slots.rotation[row])
        ):
            self._stage.travel(rows_of([row]), floats([position]), normalised([rotation]))


def _upright(rotation: Floats) -> Floats:
    """The part of a rotation that is about the vertical."""
    twist = rotation * (0, 1, 0, 1)
    return normalised(twist) if twist.any() else floats((0, 0, 0, 1))
