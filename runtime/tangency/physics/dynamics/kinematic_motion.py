"""Slots that travel: by `move_to`, a Mover, or a kinematic body's velocity."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from tangency.geometry.transforms import (
    Floats,
    Ints,
    conjugate,
    floats,
    from_rotation_vector,
    multiply,
    normalised,
    to_rotation_vector,
)
from tangency.physics.dynamics.mover_path import MoverPath
from tangency.physics.state.columns import rows_of
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.physics.state.transforms import Pose
from tangency.scene.components import Mover

Target = tuple[Floats | None, Floats | None]
"""A position and a rotation in the world. None leaves that part as it is."""
_STILL = floats((0, 0, 0)), floats((0, 0, 0, 1))


class KinematicMotion:
    def __init__(self, stage: PhysicsScene) -> None:
        self._targets: dict[int, Target] = {}
        # A shift and a turn to add, on top of all else that moves the slot.
        self._nudges: dict[int, tuple[Floats, Floats]] = {}
        # For each slot that travelled in the last step: its velocity and spin, as two rows.
        self.motion: dict[int, Floats] = {}
        self._stage = stage
        self._movers: dict[int, MoverPath] = {}

    def aim(self, row: int, position: Floats | None, rotation: Floats | None) -> None:
        earlier = self._targets.get(row, (None, None))
        self._targets[row] = (
            earlier[0] if position is None else position,
            earlier[1] if rotation is None else rotation,
        )
        if nudge := self._nudges.get(row):
            self._nudges[row] = (
                nudge[0] if position is None else _STILL[0],
                nudge[1] if rotation is None else _STILL[1],
            )

    def nudge(self, row: int, shift: Floats | None, turn: Floats | None) -> None:
        so_far = self._nudges.get(row, _STILL)
        self._nudges[row] = (
            so_far[0] if shift is None else so_far[0] + shift,
            so_far[1] if turn is None else multiply(turn, so_far[1]),
        )

    def call_off(self, row: int) -> None:
        self._targets.pop(row, None)
        self._nudges.pop(row, None)

    def set_mover(self, row: int, mover: Mover | None) -> None:
        """A Mover that is disabled keeps its place on its path."""
        if mover is None:
            self._movers.pop(row, None)
        else:
            self._movers.setdefault(row, MoverPath(mover)).set_mover(mover)

    def mover_offset(self, row: int) -> Floats:
        """How far its Mover has taken a slot, in its parent's axes."""
        return self._movers[row].offset if row in self._movers else np.zeros(3)

    def forget(self, row: int) -> None:
        for noted in (self._targets, self._nudges, self.motion, self._movers):
            noted.pop(row, None)

    def step(self, dt: float, steer: Callable[[int, Floats, Floats], bool]) -> None:
        """Parents go first. `steer` may take over a slot that is moved by other means."""
        slots, bodies = self._stage.slots, self._stage.bodies
        kinematic = np.flatnonzero(bodies.kinematic)
        self.motion = {}
        if not (len(kinematic) or self._targets or self._nudges or self._movers):
            return
        kinematic = kinematic[
            bodies.velocity[kinematic].any(axis=1) | bodies.spin[kinematic].any(axis=1)
        ]
        movers = (
            row
            for row, path in self._movers.items()
            if path.mover.enabled and slots.setting[row].active
        )
        by_depth: dict[int, list[int]] = defaultdict(list)
        for row in sorted(
            {*self._targets, *self._nudges, *movers, *bodies.slot[kinematic].tolist()}
        ):
            by_depth[slots.depth(row)].append(row)
        for depth in sorted(by_depth):
            rows = rows_of(by_depth[depth])
            position, rotation = self._destinations(rows, dt)
            turn = to_rotation_vector(multiply(rotation, conjugate(slots.rotation[rows])))
            motion = np.stack([position - slots.position[rows], turn], axis=1) / dt
            going = np.abs(motion).max(axis=(1, 2)) > 1e-10
            for index in np.flatnonzero(slots.free[rows]).tolist():
                going[index] &= not steer(int(rows[index]), *motion[index])
            self.motion.update(zip(rows[going].tolist(), motion[going], strict=True))
            if going.any():
                moved = self._stage.travel(rows[going], position[going], rotation[going])
                self._stage.reshape_bodies(rows[going], moved)
        self._targets, self._nudges = {}, {}

    def _destinations(self, rows: Ints, dt: float) -> Pose:
        slots, bodies = self._stage.slots, self._stage.bodies
        position, rotation = slots.position[rows], slots.rotation[rows]
        driven = [index for index, row in enumerate(rows.tolist()) if row in self._movers]
        if driven:
            steps = floats([self._movers[row].advance(dt) for row in rows[driven].tolist()])
            place, turn = slots.local_pose(rows[driven])
            turn = multiply(turn, from_rotation_vector(steps[:, 1]))
            position[driven], rotation[driven] = slots.world_pose(
                rows[driven], place + steps[:, 0], turn
            )
        for index, row in enumerate(rows.tolist()):
            if (body := bodies.rows.get(row)) is not None and bodies.kinematic[body]:
                position[index] += bodies.velocity[body] * bodies.free_position[body] * dt
                if (spin := bodies.spin[body] * bodies.free_rotation[body]).any():
                    rotation[index] = multiply(from_rotation_vector(spin * dt), rotation[index])
            for column, wanted in zip(
                (position, rotation), self._targets.get(row, ()), strict=False
            ):
                if wanted is not None:
                    column[index] = wanted
            if nudge := self._nudges.get(row):
                position[index] += nudge[0]
                rotation[index] = multiply(nudge[1], rotation[index])
        return position, normalised(rotation)
