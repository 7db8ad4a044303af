"""A running scene's colliders: their solids, poses and motion within the step."""

from typing import NamedTuple

import numpy as np

from tangency.geometry.solid import BakedShape, half_bounds
from tangency.geometry.transforms import (
    Floats,
    Ints,
    angles_between,
    floats,
    lengths,
    rotate,
    rotation_matrices,
    turned,
)
from tangency.physics.state.columns import (
    NONE,
    Table,
    boxed,
    flags,
    integers,
    joined,
    numbers,
    objects,
    put,
    rows_of,
)
from tangency.physics.state.transforms import TransformTable
from tangency.rules.filter_classes import FilterClasses, is_solid, seeks
from tangency.scene.choices import MOVED_TYPES
from tangency.scene.components import Collider


class Description(NamedTuple):
    """All that makes one collider what it is, apart from its pose."""

    record: Collider
    slot: int
    owner: int
    number: int
    solid: BakedShape
    stretch: tuple[float, ...]
    rank: int


class ColliderTable(Table):
    def __init__(self, slots: TransformTable, classes: FilterClasses) -> None:
        super().__init__()
        self.rows: dict[str, int] = {}
        self.description = objects()
        self.id = objects()
        self.slot = integers()
        self.owner = integers()
        self.body = integers()
        self.number = integers()
        self.present = flags()
        self.is_solid = flags()
        self.seeks = flags()
        self.walks = flags()
        self.promotable = flags()
        self.ignores_rays = flags()
        # Its place in scene order: its slot's, then its own among that slot's colliders.
        self.rank = integers()
        self.restitution = numbers()
        self.chooses_friction = flags()
        self.solid = objects()
        # The same number for colliders that share a solid.
        self.shape_id = integers()
        self.kind = integers()
        self.half_extents = numbers(3)
        self.convex_radius = numbers()
        self.depth = numbers()
        self.reach = numbers()
        self.offset = numbers(3)
        self.position = numbers(3)
        self.rotation = numbers(4)
        self.start_position = numbers(3)
        self.start_rotation = numbers(4)
        # Within this step: whether it moves, how far its centre goes, and how far its turn goes.
        self.moving = flags()
        self.shift = numbers(3)
        self.angular_bound = numbers()
        # How far an impact takes it off the straight line. `angular_bound` includes this.
        self.detour = numbers()
        self.in_bullet = flags()
        # Since the last step: those described anew or removed, and those teleported.
        self.changed: set[int] = set()
        self.jumped: set[int] = set()
        self.removed: list[int] = []
        # Those of them that the broad phase has yet to refit.
        self.misplaced: set[int] = set()
        self.to_promote: dict[str, None] = {}
        self._slots = slots
        self._classes = classes

    def record(self, row: int) -> Collider:
        description: Description = self.description[row]
        return description.record

    def describe(self, rows: Ints, descriptions: list[Description]) -> None:
        records, slots, owners, numbers_, solids, stretches, ranks = zip(*descriptions, strict=True)
        self.description[rows] = boxed(descriptions)
        self.id[rows] = boxed(record.id for record in records)
        self.slot[rows], self.owner[rows], self.number[rows] = slots, owners, numbers_
        self.body[rows] = NONE
        classes, members = np.unique(self.number[rows], return_inverse=True)
        facts = [
            (
                not traits.absence,
                is_solid(traits),
                seeks(traits),
                traits.is_character,
                traits.type in MOVED_TYPES,
            )
            for traits in map(self._classes.traits.__getitem__, classes)
        ]
        for column, values in zip(
            (self.present, self.is_solid, self.seeks, self.walks, self.promotable),
            np.array(facts)[members].T,
            strict=True,
        ):
            column[rows] = values
        self.restitution[rows] = [record.restitution for record in records]
        self.chooses_friction[rows] = [record.friction_combine is not None for record in records]
        self.ignores_rays[rows] = [record.ignore_raycasts for record in records]
        self.rank[rows] = ranks
        kinds, cores, roundings, depths, reaches, _, centres = zip(*solids, strict=True)
        self.solid[rows], self.shape_id[rows] = boxed(solids), rows_of(map(id, solids))
        self.kind[rows], self.half_extents[rows] = kinds, cores
        self.convex_radius[rows], self.depth[rows], self.reach[rows] = roundings, depths, reaches
        offsets = floats([record.offset for record in records])
        self.offset[rows] = turned(floats(stretches).reshape(-1, 3, 3), offsets) + centres
        self.mark_changed(rows)

    def mark_changed(self, rows: Ints) -> None:
        self.changed.update(rows.tolist())
        self.misplaced.update(rows.tolist())

    def remove(self, rows: Ints) -> None:
        """The rows stay readable until `release_removed`, so that their contacts can end."""
        for row in rows.tolist():
            if self.rows.get(self.id[row]) == row:
                del self.rows[self.id[row]]
        self.present[rows] = self.is_solid[rows] = self.seeks[rows] = False
        self.mark_changed(rows)
        self.removed += rows.tolist()

    def release_removed(self) -> None:
        self.release(np.array(self.removed, np.int64))
        self.removed = []

    def of_slots(self, slot_rows: Ints) -> Ints:
        return joined(self._slots.colliders[slot_rows])

    def follow(self, rows: Ints) -> None:
        """Takes the poses from the slots."""
        slots = self.slot[rows]
        position = self._slots.position.take(slots, axis=0)
        rotation = self._slots.rotation.take(slots, axis=0)
        if (offsets := self.offset.take(rows, axis=0)).any():
            position += rotate(rotation, offsets)
        put(self.position, rows, position)
        put(self.rotation, rows, rotation)

    def jump(self, rows: Ints) -> None:
        """Follows the slots with no sweep."""
        self.follow(rows)
        self._promote(rows)
        self.settle(rows)
        self.jumped.update(rows.tolist())
        self.misplaced.update(rows.tolist())

    def travel(self, rows: Ints) -> None:
        """Follows the slots, as motion within this step."""
        self.follow(rows)
        self._promote(rows)
        self.moving[rows] = True
        put(
            self.shift,
            rows,
            self.position.take(rows, axis=0) - self.start_position.take(rows, axis=0),
        )
        self.angular_bound[rows] = self.detour[rows]
        if len(rows := rows[self.reach[rows] > 0]):
            turn = angles_between(
                self.rotation.take(rows, axis=0), self.start_rotation.take(rows, axis=0)
            )
            self.angular_bound[rows] += turn * self.reach[rows]

    def settle(self, rows: Ints) -> None:
        """Makes the present poses the ones that the next motion starts from."""
        put(self.start_position, rows, self.position.take(rows, axis=0))
        put(self.start_rotation, rows, self.rotation.take(rows, axis=0))
        put(self.shift, rows, np.zeros((len(rows), 3)))
        self.moving[rows] = self.angular_bound[rows] = self.detour[rows] = 0

    def poses(self, *, at_start: bool) -> tuple[Floats, Floats]:
        if at_start:
            return self.start_position, self.start_rotation
        return self.position, self.rotation

    def half_bounds(self, rows: Ints, rotations: Floats) -> Floats:
        axes = rotation_matrices(rotations)
        return half_bounds(axes, self.half_extents.take(rows, axis=0), self.convex_radius[rows])

    def _promote(self, rows: Ints) -> None:
        if len(rows := rows[self.promotable[rows]]):
            shifted = lengths(self.position[rows] - self.start_position[rows]) > 1e-9
            shifted |= angles_between(self.rotation[rows], self.start_rotation[rows]) > 1e-9
            self.to_promote |= dict.fromkeys(self.id[rows[shifted]])
