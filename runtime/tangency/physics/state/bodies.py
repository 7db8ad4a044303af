"""A running scene's kinematic and dynamic bodies."""

import numpy as np

from tangency.geometry.mass import combined, mass_properties
from tangency.geometry.solid import ShapeKind, sphere
from tangency.geometry.transforms import (
    Floats,
    Ints,
    conjugate,
    floats,
    from_matrix,
    lengths,
    multiply,
    normalised,
    rotate,
    rotation_matrices,
)
from tangency.physics.state.colliders import ColliderTable
from tangency.physics.state.columns import NONE, Table, flags, integers, numbers, objects, rows_of
from tangency.physics.state.transforms import Pose, TransformTable
from tangency.scene.choices import Motion
from tangency.scene.components import Body
from tangency.scene.errors import SceneError
from tangency.scene.validation import place_of

MOST_PARTS = 127
"""Bullet silently drops the links of a compound after this many."""
_UPRIGHT = floats((0, 0, 0, 1))
Y_TO_Z = floats((-np.sqrt(0.5), 0, 0, np.sqrt(0.5)))
"""Bullet's capsules and cylinders lie along Z. This stands them up."""


def bullet_turn(kind: int) -> Floats:
    return Y_TO_Z if kind in (ShapeKind.CAPSULE, ShapeKind.CYLINDER) else _UPRIGHT


class BodyTable(Table):
    def __init__(self, slots: TransformTable, colliders: ColliderTable) -> None:
        super().__init__()
        self.rows: dict[int, int] = {}
        self.slot = integers()
        self.record = objects()
        self.dynamic = flags()
        self.kinematic = flags()
        self.active = flags()
        self.awake = flags()
        # Its number in Bullet, which holds only the bodies that are awake.
        self.handle = integers()
        # Every collider that it owns, and the solid ones among them.
        self.colliders = objects()
        self.parts = objects()
        # The centre of mass and the principal axes, within the slot's rigid pose.
        self.centre = numbers(3)
        self.axes = numbers(4)
        self.off_centre = flags()
        self.off_axis = flags()
        self.inertia = numbers(3)
        self.reach = numbers()
        self.gravity_scale = numbers()
        self.free_position = numbers(3)
        self.free_rotation = numbers(3)
        self.locked = flags()
        # Whether it is all spheres about its centre, so that no turn changes what it touches.
        self.is_ball = flags()
        # Whether it is one such sphere with no friction, so that no contact can make it turn.
        self.skids = flags()
        # Whether some collider is away from the centre, and whether Bullet needs help with it.
        self.sprawling = flags()
        self.unusual = flags()
        # While Bullet holds a body, these are estimates from its last step's motion.
        self.velocity = numbers(3)
        self.spin = numbers(3)
        # The pose near which it has stayed, and for how long.
        self.still_centre = numbers(3)
        self.still_axes = numbers(4)
        self.still_for = numbers()
        self.changed: set[int] = set()
        self.jumped: set[int] = set()
        self.removed: list[int] = []
        self._slots = slots
        self._colliders = colliders

    def describe(self, slot: int, record: Body, active: bool) -> None:
        if (row := self.rows.get(slot)) is None:
            row = self.rows[slot] = int(self.allocate(1)[0])
            self.velocity[row], self.spin[row] = record.velocity, record.angular_velocity
            self.handle[row] = NONE
            self.colliders[row] = self.parts[row] = rows_of(())
        elif self.record[row] == record and self.active[row] == active:
            return
        self.slot[row], self.record[row], self.active[row] = slot, record, active
        self.dynamic[row] = record.effective_motion is Motion.dynamic
        self.kinematic[row] = active and record.effective_motion is Motion.kinematic
        self.gravity_scale[row] = record.gravity_scale
        self.free_position[row] = np.logical_not(record.lock_position)
        self.free_rotation[row] = np.logical_not(record.lock_rotation)
        self.locked[row] = any(record.lock_position + record.lock_rotation)
        self.changed.add(row)

    def remove(self, slot: int) -> None:
        if (row := self.rows.pop(slot, None)) is not None:
            self.active[row] = self.awake[row] = self.dynamic[row] = self.kinematic[row] = False
            self.changed.add(row)
            self.removed.append(row)

    def release_removed(self) -> None:
        self.release(rows_of(self.removed))
        self.removed = []

    def gather(self, row: int) -> None:
        """Finds a body's colliders, and works out how its mass lies."""
        slot, colliders = self.slot[row], self._colliders
        below = colliders.of_slots(np.concatenate(self._slots.levels(rows_of([slot]))))
        self.colliders[row] = owned = below[colliders.owner[below] == slot]
        self.parts[row] = parts = owned[colliders.is_solid[owned]]
        colliders.body[owned] = row if self.dynamic[row] else NONE
        if not self.dynamic[row]:
            return
        if len(parts) > MOST_PARTS:
            cause = f"a dynamic body can have {MOST_PARTS} solid colliders, but has {len(parts)}"
            raise SceneError(cause, place_of(self._slots.id[slot]))
        self._weigh(row, parts)
        self.off_centre[row], self.off_axis[row] = self.centre[row].any(), self.axes[row, 3] != 1
        arms = lengths(colliders.position[owned] - self.pose(rows_of([row]))[0])
        self.sprawling[row] = (arms > 1e-9).any()
        self.is_ball[row] = not (self.sprawling[row] or colliders.reach[owned].any())
        self.skids[row] = (
            self.is_ball[row] and len(parts) == 1 and colliders.record(parts[0]).friction == 0
        )
        self.unusual[row] = len(parts) > 1 or self.locked[row] or self.gravity_scale[row] != 1
        self.reach[row] = (arms + colliders.reach[owned] + colliders.convex_radius[owned]).max(
            initial=0.1
        )

    def pose(self, rows: Ints) -> Pose:
        """The centres of mass and the principal axes, in the world."""
        slots = self.slot[rows]
        position = self._slots.position.take(slots, axis=0)
        rotation = self._slots.rotation.take(slots, axis=0)
        if self.off_centre[rows].any():
            position += rotate(rotation, self.centre.take(rows, axis=0))
        if self.off_axis[rows].any():
            rotation = multiply(rotation, self.axes.take(rows, axis=0))
        return position, rotation

    def slot_pose(self, rows: Ints, centre: Floats, axes: Floats) -> Pose:
        """The inverse of `pose`."""
        if self.off_axis[rows].any():
            axes = multiply(axes, conjugate(self.axes.take(rows, axis=0)))
        if self.off_centre[rows].any():
            centre = centre - rotate(axes, self.centre.take(rows, axis=0))
        return centre, axes

    def response(self, row: int, impulse: Floats, twist: Floats) -> tuple[Floats, Floats]:
        """The changes of velocity and spin that a linear and an angular impulse make."""
        axes = rotation_matrices(self.pose(rows_of([row]))[1][0])
        inverse = np.divide(1, self.inertia[row], out=np.zeros(3), where=self.inertia[row] > 0)
        free = self.free_rotation[row]
        spin = axes @ (inverse * (axes.T @ (twist * free))) * free
        return impulse / self.record[row].mass * self.free_position[row], spin

    def _weigh(self, row: int, parts: Ints) -> None:
        record: Body = self.record[row]
        slot, colliders = self.slot[row], self._colliders
        back = conjugate(self._slots.rotation[slot])
        places = np.round(rotate(back, colliders.position[parts] - self._slots.position[slot]), 12)
        turns = multiply(back, colliders.rotation[parts])
        placed = zip(colliders.solid[parts], places, rotation_matrices(turns), strict=True)
        bulk = combined(
            [mass_properties(each).placed(*pose) for each, *pose in placed]
            or [mass_properties(sphere(1))]
        )
        given = record.center_of_mass
        centre = bulk.centre if given is None else self._slots.stretch[slot] @ given
        self.centre[row] = np.round(centre, 12)
        if record.inertia is not None:
            self.axes[row], self.inertia[row] = normalised(record.inertia_rotation), record.inertia
            return
        tensor = bulk.inertia(record.mass, bulk.centre)
        # Axes that match the first shape's let Bullet use that shape with no wrapper.
        axes = multiply(turns[0], bullet_turn(colliders.kind[parts[0]])) if len(parts) else _UPRIGHT
        if sum(record.lock_rotation) >= 2:
            # Spin is about one world axis at most, and the others can be given infinite inertia.
            axes = back
        elif not _is_diagonal(seen := _seen_from(axes, tensor)):
            principal = np.linalg.eigh(seen)[1]
            axes = multiply(axes, from_matrix(principal * np.linalg.det(principal)))
        self.axes[row] = normalised(np.round(axes, 14))
        self.inertia[row] = np.diagonal(_seen_from(axes, tensor))
        if sum(record.lock_rotation) >= 2:
            self.inertia[row] *= self.free_rotation[row]


def _seen_from(axes: Floats, tensor: Floats) -> Floats:
    matrix = rotation_matrices(axes)
    return matrix.T @ tensor @ matrix


def _is_diagonal(tensor: Floats) -> bool:
    return bool(np.abs(tensor).sum() <= np.trace(tensor) * (1 + 1e-9))
