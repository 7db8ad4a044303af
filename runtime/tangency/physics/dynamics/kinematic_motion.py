"""Slots that travel: by `move_to`, a Mover, or a kinematic body's velocity."""

from collections.abc import Callable
from typing import Final, final

from tangency.kernel.vectors import (
    Pose,
    Quat,
    Vec,
    add,
    add_scaled,
    from_rotation_vector,
    identity,
    is_zero,
    length,
    level,
    multiply,
    rotate,
    same_rotation,
    scale,
    sub,
    times,
    transform,
    turn_between,
    turned,
    unit_quat,
    zero,
)
from tangency.physics.dynamics.mover_path import MoverPath
from tangency.physics.state.objects import Transform
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.physics.state.transforms import depth, local_pose, mirrored
from tangency.scene.components import Mover

_NO_MOTION: Final = 1e-10

Steer = Callable[[Transform, Vec, Vec], bool]
"""Given a free slot, a velocity and a spin, says whether it will move the slot by other means."""


@final
class Drive:
    """All that asks one slot to travel in the next step, and how it travelled in the last."""

    def __init__(self, slot: Transform) -> None:
        self.slot = slot
        self.path: MoverPath | None = None
        self.paused_at: Vec | None = None
        """Where its Mover was paused, in the parent's space, until the slot is back there."""
        self.position: Vec | None = None
        self.rotation: Quat | None = None
        # To add on top of all else that moves the slot.
        self.shift = zero()
        self.turn = identity()
        self.has_travelled = False
        self.velocity = zero()
        self.spin = zero()

    def call_off(self) -> None:
        self.position, self.rotation, self.shift, self.turn = None, None, zero(), identity()


@final
class KinematicMotion:
    """Owns a drive for each slot that has a Mover or has lately travelled."""

    def __init__(self, state: PhysicsScene) -> None:
        self.drives: dict[Transform, Drive] = {}
        self._state = state
        self._in_order: list[Drive] | None = None

    def aim(self, slot: Transform, position: Vec | None, rotation: Quat | None) -> None:
        drive = self._drive(slot)
        if position is not None:
            drive.position, drive.shift = position, zero()
        if rotation is not None:
            drive.rotation, drive.turn = rotation, identity()

    def nudge(self, slot: Transform, shift: Vec | None, turn: Quat | None) -> None:
        drive = self._drive(slot)
        if shift is not None:
            drive.shift = add(drive.shift, shift)
        if turn is not None:
            drive.turn = multiply(turn, drive.turn)

    def call_off(self, slot: Transform) -> None:
        if slot in self.drives:
            self.drives[slot].call_off()

    def set_mover(self, slot: Transform, mover: Mover | None) -> None:
        """A Mover that is paused keeps its place on its path, and later returns to it."""
        if mover is not None:
            drive = self._drive(slot)
            drive.path = drive.path or MoverPath(mover)
            drive.path.set_mover(mover)
            if not mover.waypoints:
                drive.paused_at = None
            elif drive.paused_at is None and not (mover.enabled and mover.speed > 0.0):
                drive.paused_at = local_pose(slot)[0]
        elif slot in self.drives:
            self.drives[slot].path = self.drives[slot].paused_at = None

    def move_path_along(self, slot: Transform) -> None:
        """For a slot that has been given another authored position."""
        drive = self.drives.get(slot)
        if drive is not None and drive.paused_at is not None:
            drive.paused_at = local_pose(slot)[0]

    def mover_offset(self, slot: Transform) -> Vec:
        """How far its Mover has taken a slot, in its parent's axes."""
        drive = self.drives.get(slot)
        return zero() if drive is None or drive.path is None else drive.path.offset

    def forget(self, slot: Transform) -> None:
        if self.drives.pop(slot, None) is not None:
            self.reorder()

    def reorder(self) -> None:
        self._in_order = None

    def step(self, dt: float, steer: Steer) -> None:
        """Parents go first."""
        for body in self._state.kinematic_bodies:
            if not (is_zero(body.velocity) and is_zero(body.spin)):
                self._drive(body.slot)
        if self._in_order is None:
            self._in_order = sorted(self.drives.values(), key=_turn_to_move)
        for drive in self._in_order:
            slot, pose = drive.slot, _destination(drive, dt)
            drive.call_off()
            drive.velocity = scale(sub(pose[0], slot.pose[0]), 1.0 / dt)
            drive.spin = scale(turn_between(slot.pose[1], pose[1]), 1.0 / dt)
            is_going = length(drive.velocity) + length(drive.spin) > _NO_MOTION
            is_steered = slot.free and is_going and steer(slot, drive.velocity, drive.spin)
            drive.has_travelled = is_going and not is_steered
            if drive.has_travelled:
                self._state.poses.travel(slot, pose, pose[0])
            elif drive.path is None:
                self.forget(slot)
        self._state.rebuild_strained()

    def _drive(self, slot: Transform) -> Drive:
        drive = self.drives.get(slot)
        if drive is None:
            drive = self.drives[slot] = Drive(slot)
            self.reorder()
        return drive


def _turn_to_move(drive: Drive) -> tuple[int, int]:
    return depth(drive.slot), drive.slot.rank


def _path_shift(drive: Drive, path: MoverPath, dt: float) -> Vec:
    """A step along the path, or straight back to it if the slot has strayed while paused."""
    slot, paused_at, travel = drive.slot, drive.paused_at, path.speed * dt
    if paused_at is None or travel == 0.0:
        return path.advance(dt)
    way = sub(paused_at, local_pose(slot)[0])
    if slot.free and slot.body is None:  # A character's height is that of its ground.
        way = level(way)
    if length(way) > travel:
        return scale(way, travel / length(way))
    drive.paused_at = None
    return add(way, path.advance(dt - length(way) / path.speed))


def _destination(drive: Drive, dt: float) -> Pose:
    slot, path = drive.slot, drive.path
    (position, rotation), body, parent = slot.pose, slot.body, slot.parent
    if path is not None and path.enabled and slot.context.active:
        shift, turn = _path_shift(drive, path, dt), from_rotation_vector(scale(path.spin, dt))
        if parent is not None:
            shift = rotate(parent.pose[1], transform(parent.stretch, shift))
            turn = mirrored(turn, parent.stretch)
        position, rotation = add(position, shift), multiply(rotation, turn)
    if body is not None and body.active and not body.dynamic:
        position = add_scaled(position, times(body.velocity, body.free_position), dt)
        rotation = turned(rotation, scale(times(body.spin, body.free_rotation), dt))
    position = add(position if drive.position is None else drive.position, drive.shift)
    rotation = multiply(drive.turn, rotation if drive.rotation is None else drive.rotation)
    return position, rotation if same_rotation(rotation, slot.pose[1]) else unit_quat(rotation)
