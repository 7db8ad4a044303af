"""Reading and changing how the slots of a running world move."""

import numpy as np
from msgspec.structs import replace

from tangency.character.system import CharacterSystem
from tangency.geometry.transforms import (
    Floats,
    angles_between,
    as_quaternion,
    as_vector,
    cross,
    normalised,
)
from tangency.physics.dynamics.kinematic_motion import KinematicMotion
from tangency.physics.state.columns import NONE, rows_of
from tangency.physics.system import PhysicsSystem
from tangency.scene.errors import SceneError
from tangency.scene.slot import Slot
from tangency.scene.validation import place_of

VELOCITY, SPIN = 0, 1
_CHARACTER_MASS = 70.0
_ROUNDING = 1e-7
"""Metres or radians. A pose this near the authored one is the authored one."""


class Motion:
    def __init__(self, engine: PhysicsSystem, cast: CharacterSystem) -> None:
        self.travel = KinematicMotion(engine.stage)
        self._engine = engine
        self._cast = cast
        self._slots = engine.stage.slots
        self._bodies = engine.stage.bodies
        self._steered: list[int] = []

    def teleport(self, row: int, position: Floats | None, rotation: Floats | None) -> None:
        slots = self._slots
        pose = (
            (slots.position[row] if position is None else position).copy(),
            (slots.rotation[row] if rotation is None else rotation).copy(),
        )
        moved = self._engine.stage.teleport(row, *pose)
        self.travel.call_off(row)
        self._cast.teleported(moved[slots.free[moved]].tolist(), row if position is None else NONE)

    def as_they_stand(self, slots: list[Slot]) -> list[Slot]:
        """The slots with their live poses. One with a Mover is at the start of its path."""
        if not slots:
            return slots
        rows = rows_of(self._slots.rows[slot.id] for slot in slots)
        positions, rotations = self._slots.local_pose(rows)
        positions -= [self.travel.mover_offset(row) for row in rows.tolist()]
        posed = []
        for slot, position, rotation in zip(slots, positions, rotations, strict=True):
            if np.abs(position - slot.position).max() > _ROUNDING:
                slot = replace(slot, position=as_vector(position))
            if angles_between(rotation, normalised(slot.rotation)) > _ROUNDING:
                slot = replace(slot, rotation=as_quaternion(rotation))
            posed.append(slot)
        return posed

    def get(self, row: int, part: int) -> Floats:
        """A slot's VELOCITY or SPIN. One that has none of its own moves as its parent does."""
        if character := self._cast.characters.get(row):
            return character.velocity + character.carried if part == VELOCITY else np.zeros(3)
        body = self._bodies.rows.get(row)
        if body is not None and (self._bodies.dynamic[body] or row not in self.travel.motion):
            return np.array(self._exact(body)[part])
        if row in self.travel.motion:
            return np.array(self.travel.motion[row][part])
        if (parent := int(self._slots.parent[row])) == NONE:
            return np.zeros(3)
        arm = self._slots.position[row] - self._slots.position[parent]
        return self.get(parent, part) + cross(self.get(parent, SPIN), arm) * (part == VELOCITY)

    def set(self, row: int, part: int, value: Floats) -> None:
        if character := self._cast.characters.get(row):
            if part == VELOCITY:
                character.launch(value)
        elif (body := self._bodies.rows.get(row)) is not None:
            motion = self._exact(body)
            motion[part] = value
            self._write(body, motion)
        elif value.any():
            cause = (
                "it needs a kinematic or dynamic Body, or a CharacterController, to have a velocity"
            )
            raise SceneError(cause, place_of(self._slots.id[row]))

    def kick(self, row: int, impulse: Floats, point: Floats | None) -> None:
        """Only dynamic bodies and characters respond. The slot may be any that they own."""
        row = self._owner(row)
        if character := self._cast.characters.get(row):
            character.launch(character.velocity + impulse / _CHARACTER_MASS)
        elif (body := self._dynamic(row)) is not None:
            change = self._bodies.response(body, impulse, self._torque(body, impulse, point))
            self._write(body, self._exact(body) + change)

    def push(
        self, row: int, force: Floats, point: Floats | None, torque: Floats, dt: float
    ) -> None:
        """Adds a force and a torque for the next step."""
        row, dynamics = self._owner(row), self._engine.dynamics
        if row in self._cast.characters:
            self.kick(row, force * dt, None)
        elif dynamics and (body := self._dynamic(row)) is not None:
            total = dynamics.forces.setdefault(body, np.zeros((2, 3)))
            total += force, torque + self._torque(body, force, point)
            dynamics.sleep.wake(rows_of([body]))

    def begin_step(self, dt: float) -> None:
        self.travel.step(dt, self._steer)

    def end_step(self) -> None:
        """A dynamic body that was told to travel stops when it has done so."""
        for body in self._steered:
            self._write(body, np.zeros((2, 3)))
        self._steered = []

    def _steer(self, row: int, velocity: Floats, spin: Floats) -> bool:
        if character := self._cast.characters.get(row):
            character.scripted_velocity = velocity, spin
            return True
        dynamics, body = self._engine.dynamics, self._dynamic(row)
        if dynamics is None or body is None:
            return False
        self._write(body, np.array([velocity, spin]))
        weight = (
            dynamics.solver.gravity
            * self._bodies.gravity_scale[body]
            * self._bodies.record[body].mass
        )
        self.push(row, -weight, None, np.zeros(3), 0)
        self._steered.append(body)
        return True

    def _owner(self, row: int) -> int:
        owner = self._slots.setting[row].owner
        return row if owner is None else self._slots.rows[owner]

    def _dynamic(self, row: int) -> int | None:
        body = self._bodies.rows.get(row)
        return body if body is not None and self._bodies.dynamic[body] else None

    def _torque(self, body: int, force: Floats, point: Floats | None) -> Floats:
        if point is None:
            return np.zeros(3)
        return cross(point - self._bodies.pose(rows_of([body]))[0][0], force)

    def _exact(self, body: int) -> Floats:
        if dynamics := self._engine.dynamics:
            return dynamics.velocity(body)
        return np.array([self._bodies.velocity[body], self._bodies.spin[body]])

    def _write(self, body: int, motion: Floats) -> None:
        if dynamics := self._engine.dynamics:
            dynamics.set_velocity(body, motion)
        else:
            self._bodies.velocity[body], self._bodies.spin[body] = motion
