"""Where the slots of a running scene are, and how they move. Poses are in world space."""

from collections.abc import Iterable
from typing import Protocol

import numpy as np
from msgspec.structs import replace

from tangency.geometry.transforms import (
    Floats,
    Quaternion,
    Vector,
    angles_between,
    as_quaternion,
    as_vector,
    cross,
    floats,
    normalised,
)
from tangency.physics.dynamics.kinematic_motion import KinematicMotion
from tangency.physics.dynamics.step import Dynamics
from tangency.physics.state.columns import NONE, rows_of
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.rules.traits import SlotContext
from tangency.scene.errors import SceneError, unknown
from tangency.scene.slot import Slot
from tangency.scene.validation import place_of

LINEAR, ANGULAR = 0, 1
_CHARACTER_MASS = 70.0
_ROUNDING = 1e-7
"""Metres or radians. A pose this near the authored one is the authored one."""


class CharacterDriver(Protocol):
    """Moves the characters, whose velocities it keeps."""

    def __contains__(self, slot_id: str) -> bool: ...
    def step(self, dt: float) -> None: ...
    def velocity(self, slot_id: str, *, with_carried: bool) -> Floats: ...
    def launch(self, slot_id: str, velocity: Floats) -> None: ...
    def steer(self, slot_id: str, velocity: Floats, angular_velocity: Floats) -> None: ...
    def teleported(self, slot_id: str) -> None: ...


class SlotMotion:
    def __init__(self, state: PhysicsScene, dynamics: Dynamics | None) -> None:
        self.characters: CharacterDriver | None = None
        self.kinematic = KinematicMotion(state)
        self._state, self._dynamics = state, dynamics
        self._slots, self._bodies = state.slots, state.bodies
        self._steered: list[int] = []

    def context(self, slot_id: str) -> SlotContext:
        found: SlotContext = self._slots.setting[self._slots.rows[slot_id]]
        return found

    def rank(self, slot_id: str) -> int:
        """Its place in scene order."""
        return int(self._slots.rank[self._slots.rows[slot_id]])

    def position(self, slot_id: str) -> Vector:
        return as_vector(self._slots.position[self._slots.rows[slot_id]])

    def rotation(self, slot_id: str) -> Quaternion:
        return as_quaternion(self._slots.rotation[self._slots.rows[slot_id]])

    def scale(self, slot_id: str) -> Vector:
        return as_vector(np.diagonal(self._slots.stretch[self._slots.rows[slot_id]]))

    def positions(self, slot_ids: Iterable[str]) -> Floats:
        try:
            return self._slots.position.take(self._slots.find(list(slot_ids)), axis=0)
        except KeyError as error:
            raise unknown("slot", error.args[0], self._slots.rows) from None

    def matrix(self, slot_id: str) -> Floats:
        return floats(self._slots.matrices(rows_of([self._slots.rows[slot_id]]))[0])

    def moved(self) -> tuple[tuple[str, ...], Floats]:
        """The slots that have moved since the start, and their matrices."""
        rows = np.flatnonzero(self._slots.has_moved)
        return tuple(self._slots.id[rows].tolist()), self._slots.matrices(rows)

    def authored_position(self, slot: Slot) -> Vector:
        """Where the slot's own position puts it, within its parent as that stands now."""
        rows = rows_of([self._slots.rows[slot.id]])
        local = floats([slot.position]), floats([slot.rotation])
        return as_vector(self._slots.world_pose(rows, *local)[0][0])

    def as_they_stand(self, slots: list[Slot]) -> list[Slot]:
        """The slots with their live poses. One with a Mover is at the start of its path."""
        if not slots:
            return slots
        rows = rows_of(self._slots.rows[slot.id] for slot in slots)
        positions, rotations = self._slots.local_pose(rows)
        positions -= [self.kinematic.mover_offset(row) for row in rows.tolist()]
        posed = []
        for slot, position, rotation in zip(slots, positions, rotations, strict=True):
            if np.abs(position - slot.position).max() > _ROUNDING:
                slot = replace(slot, position=as_vector(position))
            if angles_between(rotation, normalised(slot.rotation)) > _ROUNDING:
                slot = replace(slot, rotation=as_quaternion(rotation))
            posed.append(slot)
        return posed

    def bodies_below(self, height: float) -> list[str]:
        """The moving bodies that are lower than this."""
        bodies, slots = self._bodies, self._slots
        rows = bodies.slot[bodies.awake | bodies.kinematic]
        return list(slots.id[rows[~(slots.position[:, 1][rows] >= height)]].tolist())

    def take_first_moves(self) -> list[str]:
        """The colliders of an Auto Type that have moved since the last call."""
        colliders = self._state.colliders
        ids, colliders.to_promote = list(colliders.to_promote), {}
        return ids

    def teleport(self, slot_id: str, position: Floats | None, rotation: Floats | None) -> None:
        slots, row = self._slots, self._slots.rows[slot_id]
        pose = (
            (slots.position[row] if position is None else position).copy(),
            (slots.rotation[row] if rotation is None else rotation).copy(),
        )
        moved = self._state.teleport(row, *pose)
        self.kinematic.call_off(row)
        for each in moved[slots.free[moved]].tolist():
            if (each != row or position is not None) and (driver := self._driver(each)):
                driver.teleported(slots.id[each])

    def place(self, slot_id: str, position: Floats, rotation: Floats) -> None:
        """Gives a new slot its first pose, which does not count as a move."""
        colliders = self._state.colliders
        noted = dict(colliders.to_promote)
        self.teleport(slot_id, position, rotation)
        colliders.to_promote = noted

    def travel_now(self, slot_id: str, position: Floats, rotation: Floats) -> None:
        """Within a step, sweeps a slot to a pose."""
        self._state.travel(rows_of([self._slots.rows[slot_id]]), position[None], rotation[None])

    def move_to(self, slot_id: str, position: Floats | None, rotation: Floats | None) -> None:
        self.kinematic.aim(self._slots.rows[slot_id], position, rotation)

    def move_by(self, slot_id: str, offset: Floats | None, rotation: Floats | None) -> None:
        self.kinematic.nudge(self._slots.rows[slot_id], offset, rotation)

    def velocity(self, slot_id: str, part: int) -> Floats:
        """LINEAR or ANGULAR. A slot that has none of its own moves as its parent does."""
        return self._velocity(self._slots.rows[slot_id], part)

    def set_velocity(self, slot_id: str, part: int, value: Floats) -> None:
        row = self._slots.rows[slot_id]
        if driver := self._driver(row):
            if part == LINEAR:
                driver.launch(slot_id, value)
        elif (body := self._bodies.rows.get(row)) is not None:
            motion = self._exact(body)
            motion[part] = value
            self._write(body, motion)
        elif value.any():
            needs = "a kinematic or dynamic Body, or a CharacterController"
            raise SceneError(f"it needs {needs}, to have a velocity", place_of(slot_id))

    def apply_impulse(self, slot_id: str, impulse: Floats, point: Floats | None) -> None:
        """Only dynamic bodies and characters respond. The slot may be any that they own."""
        row = self._owner(slot_id)
        if driver := self._driver(row):
            own = driver.velocity(self._slots.id[row], with_carried=False)
            driver.launch(self._slots.id[row], own + impulse / _CHARACTER_MASS)
        elif (body := self._dynamic(row)) is not None:
            change = self._bodies.response(body, impulse, self._torque(body, impulse, point))
            self._write(body, self._exact(body) + change)

    def apply_force(
        self, slot_id: str, force: Floats, point: Floats | None, torque: Floats
    ) -> None:
        """Adds a force and a torque for the next step."""
        row, dynamics = self._owner(slot_id), self._dynamics
        if self._driver(row):
            dt = 1 / self._state.scene.settings.physics.step_rate
            self.apply_impulse(slot_id, force * dt, None)
        elif dynamics and (body := self._dynamic(row)) is not None:
            total = dynamics.forces.setdefault(body, np.zeros((2, 3)))
            total += force, torque + self._torque(body, force, point)
            dynamics.sleep.wake(rows_of([body]))

    # The rest is for the physics package.

    def move_kinematic(self, dt: float) -> None:
        self.kinematic.step(dt, self._steer)

    def end_step(self) -> None:
        """A dynamic body that was told to travel stops when it has done so."""
        for body in self._steered:
            self._write(body, np.zeros((2, 3)))
        self._steered = []

    def _driver(self, row: int) -> CharacterDriver | None:
        driver = self.characters
        return driver if driver is not None and self._slots.id[row] in driver else None

    def _velocity(self, row: int, part: int) -> Floats:
        if driver := self._driver(row):
            slot_id = self._slots.id[row]
            return driver.velocity(slot_id, with_carried=True) if part == LINEAR else np.zeros(3)
        body, travelled = self._bodies.rows.get(row), self.kinematic.motion
        if body is not None and (self._bodies.dynamic[body] or row not in travelled):
            return np.array(self._exact(body)[part])
        if row in travelled:
            return np.array(travelled[row][part])
        if (parent := int(self._slots.parent[row])) == NONE:
            return np.zeros(3)
        arm = self._slots.position[row] - self._slots.position[parent]
        around = cross(self._velocity(parent, ANGULAR), arm) * (part == LINEAR)
        return self._velocity(parent, part) + around

    def _steer(self, row: int, velocity: Floats, angular_velocity: Floats) -> bool:
        if driver := self._driver(row):
            driver.steer(self._slots.id[row], velocity, angular_velocity)
            return True
        dynamics, body = self._dynamics, self._dynamic(row)
        if dynamics is None or body is None:
            return False
        self._write(body, np.array([velocity, angular_velocity]))
        gravity = dynamics.solver.gravity * self._bodies.gravity_scale[body]
        weight = gravity * self._bodies.record[body].mass
        self.apply_force(self._slots.id[row], -weight, None, np.zeros(3))
        self._steered.append(body)
        return True

    def _owner(self, slot_id: str) -> int:
        return self._slots.rows[self.context(slot_id).owner or slot_id]

    def _dynamic(self, row: int) -> int | None:
        body = self._bodies.rows.get(row)
        return body if body is not None and self._bodies.dynamic[body] else None

    def _torque(self, body: int, force: Floats, point: Floats | None) -> Floats:
        if point is None:
            return np.zeros(3)
        return cross(point - self._bodies.pose(rows_of([body]))[0][0], force)

    def _exact(self, body: int) -> Floats:
        if self._dynamics:
            return self._dynamics.velocity(body)
        return np.array([self._bodies.velocity[body], self._bodies.spin[body]])

    def _write(self, body: int, motion: Floats) -> None:
        if self._dynamics:
            self._dynamics.set_velocity(body, motion)
        else:
            self._bodies.velocity[body], self._bodies.spin[body] = motion
