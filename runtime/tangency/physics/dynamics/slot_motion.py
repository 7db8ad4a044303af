"""Where the slots of a running scene are, and how they move. Poses are in world space."""

from collections.abc import Iterable
from typing import Any, Final, Protocol, final

import numpy as np
from librt.vecs import vec
from msgspec.structs import replace

from tangency.kernel.vectors import (
    Pose,
    Quat,
    Vec,
    add,
    cross,
    is_zero,
    length,
    matrix_of,
    product,
    scale,
    sub,
    turn_between,
    unit_quat,
    zero,
)
from tangency.physics.dynamics.kinematic_motion import KinematicMotion
from tangency.physics.dynamics.step import Dynamics
from tangency.physics.state.objects import Body, Transform
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.physics.state.transforms import local_pose, world_pose
from tangency.rules.traits import SlotContext
from tangency.scene.errors import SceneError, unknown
from tangency.scene.slot import Slot
from tangency.scene.validation import place_of

LINEAR: Final = 0
ANGULAR: Final = 1
_ROUNDING: Final = 1e-7
"""Metres or radians. A pose this near the authored one is the authored one."""


class CharacterDriver(Protocol):
    """Moves the characters, whose velocities it keeps."""

    def __contains__(self, slot_id: str) -> bool: ...
    def before_solve(self, dt: float) -> None: ...
    def step(self, dt: float) -> None: ...
    def velocity(self, slot_id: str) -> Vec: ...
    def launch(self, slot_id: str, velocity: Vec) -> None: ...
    def apply_impulse(self, slot_id: str, impulse: Vec) -> None: ...
    def steer(self, slot_id: str, velocity: Vec, angular_velocity: Vec) -> None: ...
    def teleported(self, slot_id: str) -> None: ...


@final
class SlotMotion:
    def __init__(self, state: PhysicsScene, dynamics: Dynamics | None) -> None:
        self.characters: CharacterDriver | None = None
        self.kinematic = KinematicMotion(state)
        self._state = state
        self._dynamics = dynamics
        self._slots = state.slots
        self._steered: list[Body] = []
        self._moved: list[Transform] = []
        self._moved_ids: tuple[str, ...] = ()

    def context(self, slot_id: str) -> SlotContext:
        return self._slots[slot_id].context

    def rank(self, slot_id: str) -> int:
        """Its place in scene order."""
        return self._slots[slot_id].rank

    def position(self, slot_id: str) -> Vec:
        return self._slots[slot_id].pose[0]

    def rotation(self, slot_id: str) -> Quat:
        return self._slots[slot_id].pose[1]

    def scale(self, slot_id: str) -> Vec:
        x, y, z = self._slots[slot_id].stretch
        return x[0], y[1], z[2]

    def positions(self, slot_ids: Iterable[Any]) -> Any:
        """An (n, 3) array."""
        ids = list(slot_ids)
        numbers, at = vec[float](np.empty(3 * len(ids))), 0
        for slot_id in ids:
            slot = self._slots.get(slot_id)
            if slot is None:
                raise unknown("slot", slot_id, self._slots)
            numbers[at], numbers[at + 1], numbers[at + 2] = slot.pose[0]
            at += 3
        return np.array(numbers).reshape(-1, 3)

    def matrix(self, slot_id: str) -> Any:
        return _matrices([self._slots[slot_id]])[0]

    def moved(self) -> tuple[tuple[str, ...], Any]:
        """The slots that have moved since the start, and their matrices.

        The ids are the same tuple for as long as they are the same ids.
        """
        self._note_moved()
        if len(self._moved_ids) != len(self._moved):
            self._moved.sort(key=_rank)
            self._moved_ids = tuple([slot.id for slot in self._moved])
        return self._moved_ids, _matrices(self._moved)

    def authored_position(self, slot: Slot) -> Vec:
        """Where the slot's own position puts it, within its parent as that stands now."""
        return world_pose(self._slots[slot.id], (slot.position, slot.rotation))[0]

    def as_it_stands(self, slot: Slot) -> Slot:
        """The slot with its live pose. One with a Mover is at the start of its path."""
        live = self._slots[slot.id]
        position, rotation = local_pose(live)
        position = sub(position, self.kinematic.mover_offset(live))
        if length(sub(position, slot.position)) > _ROUNDING:
            slot = replace(slot, position=position)
        if length(turn_between(rotation, unit_quat(slot.rotation))) > _ROUNDING:
            slot = replace(slot, rotation=rotation)
        return slot

    def bodies_below(self, height: float) -> list[str]:
        """The moving bodies that are lower than this."""
        bodies = list(self._state.kinematic_bodies)
        if self._dynamics is not None:
            bodies += self._dynamics.sleep.awake
        return [
            body.slot.id for body in bodies if not body.slot.pose[0][1] >= height and body.active
        ]

    def take_first_moves(self) -> list[str]:
        """The colliders of an Auto Type that have moved since the last call."""
        poses = self._state.poses
        ids, poses.to_promote = list(poses.to_promote), {}
        return ids

    def teleport(
        self, slot_id: str, position: Vec | None, rotation: Quat | None, is_authored: bool = False
    ) -> None:
        """A pose that is authored takes the slot's joints along."""
        slot, joints = self._slots[slot_id], self._state.joints
        pose: Pose = (
            slot.pose[0] if position is None else position,
            slot.pose[1] if rotation is None else rotation,
        )
        carried = joints.before_teleport(slot, is_authored)
        moved = self._state.teleport(slot, pose)
        joints.after_teleport(carried)
        self.kinematic.call_off(slot)
        if is_authored and position is not None:
            self.kinematic.move_path_along(slot)
        for each in moved:
            driver = self._driver(each)
            if driver is not None and (each is not slot or position is not None):
                driver.teleported(each.id)

    def place(self, slot_id: str, position: Vec, rotation: Quat) -> None:
        """Gives a new slot its first pose, which does not count as a move."""
        poses = self._state.poses
        noted = poses.to_promote.copy()
        self.teleport(slot_id, position, rotation, True)
        poses.to_promote = noted

    def travel_now(self, slot_id: str, position: Vec, rotation: Quat) -> None:
        """Within a step, sweeps a slot to a pose."""
        slot = self._slots[slot_id]
        if (position, rotation) != slot.pose:
            self._state.poses.travel(slot, (position, unit_quat(rotation)), position)

    def move_to(self, slot_id: str, position: Vec | None, rotation: Quat | None) -> None:
        self.kinematic.aim(self._slots[slot_id], position, rotation)

    def move_by(self, slot_id: str, offset: Vec | None, rotation: Quat | None) -> None:
        self.kinematic.nudge(self._slots[slot_id], offset, rotation)

    def velocity(self, slot_id: str, part: int) -> Vec:
        """LINEAR or ANGULAR. A slot that has none of its own moves as its parent does."""
        velocity, spin = self._motion(self._slots[slot_id])
        return velocity if part == LINEAR else spin

    def set_velocity(self, slot_id: str, part: int, value: Vec) -> None:
        slot = self._slots[slot_id]
        driver, body = self._driver(slot), slot.body
        if driver is not None:
            if part == LINEAR:
                driver.launch(slot_id, value)
        elif body is not None:
            velocity, spin = self._exact(body)
            self._write(
                body, value if part == LINEAR else velocity, spin if part == LINEAR else value
            )
        elif not is_zero(value):
            needs = "a kinematic or dynamic Body, or a CharacterController"
            raise SceneError(f"it needs {needs}, to have a velocity", place_of(slot_id))

    def apply_impulse(self, slot_id: str, impulse: Vec, point: Vec | None) -> None:
        """Only dynamic bodies and characters respond. The slot may be any that they own."""
        slot = self._owner(slot_id)
        driver, body = self._driver(slot), slot.body
        if driver is not None:
            driver.apply_impulse(slot.id, impulse)
        elif body is not None and body.dynamic:
            velocity, spin = self._exact(body)
            twist = body.spin_from(_torque(body, impulse, point))
            self._write(body, add(velocity, body.velocity_from(impulse)), add(spin, twist))

    def apply_force(self, slot_id: str, force: Vec, point: Vec | None, torque: Vec) -> None:
        """Adds a force and a torque for the next step."""
        slot = self._owner(slot_id)
        body = slot.body
        if self._driver(slot) is not None:
            dt = 1.0 / self._state.scene.settings.physics.step_rate
            self.apply_impulse(slot_id, scale(force, dt), None)
        elif self._dynamics is not None and body is not None and body.dynamic and body.active:
            body.force = add(body.force, force)
            body.torque = add(body.torque, add(torque, _torque(body, force, point)))
            self._dynamics.sleep.wake(body)

    def joint_motion(self, slot_id: str, key: str) -> tuple[float, float]:
        """A joint's angle or travel and its speed, in degrees or metres. Zeros if it is off."""
        joint = self._state.joints.by_slot.get(slot_id, {}).get(key)
        return (
            (0.0, 0.0) if joint is None else (joint.position / joint.unit, joint.rate / joint.unit)
        )

    def take_broken_joints(self) -> list[tuple[str, str, float]]:
        """The slot, the key and the force of each that the last step overloaded."""
        if self._dynamics is None or not self._dynamics.jointed.broken:
            return []
        broken, self._dynamics.jointed.broken = self._dynamics.jointed.broken, []
        return [(joint.slot.id, joint.key, joint.force) for joint in broken]

    # The rest is for the physics package.

    def move_kinematic(self, dt: float) -> None:
        self.kinematic.step(dt, self._steer)

    def end_step(self) -> None:
        if self._dynamics is not None:
            self._dynamics.solver.drop_moved_solids()
        self._state.poses.end_step()
        # A dynamic body that was told to travel stops when it has done so.
        for body in self._steered:
            self._write(body, zero(), zero())
        self._steered = []

    def forget(self, slot_ids: list[str]) -> None:
        """For slots that are about to be removed."""
        gone = [self._slots[each] for each in slot_ids]
        any_moved = any(slot.has_moved for slot in gone)
        for slot in gone:
            self.kinematic.forget(slot)
            slot.has_moved = False
        if any_moved:
            self._note_moved()
            self._moved, self._moved_ids = [each for each in self._moved if each.has_moved], ()

    def _note_moved(self) -> None:
        poses = self._state.poses
        self._moved += poses.newly_moved
        poses.newly_moved = []

    def _driver(self, slot: Transform) -> CharacterDriver | None:
        driver = self.characters
        return driver if slot.free and driver is not None and slot.id in driver else None

    def _motion(self, slot: Transform) -> tuple[Vec, Vec]:
        driver, drive = self._driver(slot), self.kinematic.drives.get(slot)
        body, parent = slot.body, slot.parent
        if driver is not None:
            return driver.velocity(slot.id), zero()
        if drive is not None and drive.has_travelled and not (body is not None and body.dynamic):
            return drive.velocity, drive.spin
        if body is not None:
            return self._exact(body)
        if parent is None:
            return zero(), zero()
        velocity, spin = self._motion(parent)
        return add(velocity, cross(spin, sub(slot.pose[0], parent.pose[0]))), spin

    def _steer(self, slot: Transform, velocity: Vec, spin: Vec) -> bool:
        driver, dynamics, body = self._driver(slot), self._dynamics, slot.body
        if driver is not None:
            driver.steer(slot.id, velocity, spin)
            return True
        if dynamics is None or body is None:
            return False
        self._write(body, velocity, spin)
        lift = scale(dynamics.solver.gravity, -body.gravity_scale * body.mass)
        self.apply_force(slot.id, lift, None, zero())
        self._steered.append(body)
        return True

    def _owner(self, slot_id: str) -> Transform:
        return self._slots[self._slots[slot_id].context.owner or slot_id]

    def _exact(self, body: Body) -> tuple[Vec, Vec]:
        if self._dynamics is None:
            return body.velocity, body.spin
        return self._dynamics.solver.proxies.velocity(body)

    def _write(self, body: Body, velocity: Vec, spin: Vec) -> None:
        if self._dynamics is None:
            body.velocity, body.spin = velocity, spin
        else:
            self._dynamics.set_velocity(body, velocity, spin)


def _rank(slot: Transform) -> int:
    return slot.rank


def _torque(body: Body, force: Vec, point: Vec | None) -> Vec:
    return zero() if point is None else cross(sub(point, body.pose()[0]), force)


def _matrices(slots: list[Transform]) -> Any:
    """An (n, 4, 4) array."""
    numbers, at = vec[float](np.zeros(16 * len(slots))), 0
    for slot in slots:
        x, y, z = product(matrix_of(slot.pose[1]), slot.stretch)
        numbers[at], numbers[at + 1], numbers[at + 2] = x
        numbers[at + 4], numbers[at + 5], numbers[at + 6] = y
        numbers[at + 8], numbers[at + 9], numbers[at + 10] = z
        numbers[at + 3], numbers[at + 7], numbers[at + 11] = slot.pose[0]
        numbers[at + 15] = 1.0
        at += 16
    return np.asarray(numbers).reshape(-1, 4, 4)
