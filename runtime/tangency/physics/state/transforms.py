"""The world poses of a running scene's slots."""

import numpy as np

from tangency.geometry.transforms import (
    Floats,
    Ints,
    affine,
    conjugate,
    floats,
    multiply,
    normalised,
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
from tangency.scene.slot import Slot

Pose = tuple[Floats, Floats]


class TransformTable(Table):
    """A slot's world matrix is its position, its rotation and its `stretch`, a 3x3 matrix.

    Splitting it so leaves a rigid pose to simulate, while scale, shear and mirroring stay put.
    """

    def __init__(self) -> None:
        super().__init__()
        self.rows: dict[str, int] = {}
        self.id = objects()
        self.setting = objects()
        self.rank = integers()
        self.parent = integers()
        self.children = objects()
        self.has_children = flags()
        self.colliders = objects()
        self.position = numbers(3)
        self.rotation = numbers(4)
        self.scale = numbers(3)
        self.stretch = numbers(3, 3)
        # The rigid pose within the parent's rigid pose. It is not kept for a free slot.
        self.held_position = numbers(3)
        self.held_rotation = numbers(4)
        # A dynamic body or a character, which follows its parent only in a teleport.
        self.free = flags()
        self.has_moved = flags()
        self._next_rank = 0
        self._last_found: tuple[list[str], Ints] = ([], rows_of(()))

    def find(self, slot_ids: list[str]) -> Ints:
        """Their rows. The last answer is kept, since a game asks for the same slots every step."""
        if slot_ids != self._last_found[0]:
            self._last_found = slot_ids, rows_of(map(self.rows.__getitem__, slot_ids))
        return self._last_found[1]

    def add(self, slots: list[Slot]) -> Ints:
        """Adds slots given in scene order, and returns their rows with parents first."""
        rows = self.allocate(len(slots))
        ids = [slot.id for slot in slots]
        self.rows.update(zip(ids, rows.tolist(), strict=True))
        self.id[rows] = boxed(ids)
        self.rank[rows] = np.arange(len(slots)) + self._next_rank
        self._next_rank += len(slots)
        self.children[rows] = boxed([] for _ in slots)
        self.colliders[rows] = boxed([()] * len(slots))
        self.parent[rows] = NONE
        for row, slot in zip(rows.tolist(), slots, strict=True):
            if slot.parent is not None:
                self._attach(row, self.rows[slot.parent])
        self.scale[rows] = floats([slot.scale for slot in slots]).reshape(-1, 3)
        self.position[rows] = floats([slot.position for slot in slots]).reshape(-1, 3)
        self.rotation[rows] = normalised(floats([slot.rotation for slot in slots]).reshape(-1, 4))
        levels = self.levels(rows[~np.isin(self.parent[rows], rows)])
        for level in levels:
            self.set_local(level, self.position[level], self.rotation[level])
        return np.concatenate(levels)

    def remove(self, rows: Ints) -> None:
        for row in rows[~np.isin(self.parent[rows], rows)].tolist():
            self._detach(row)
        for slot_id in self.id[rows]:
            del self.rows[slot_id]
        self.find([])
        self.release(rows)

    def reparent(self, row: int, parent: int) -> None:
        """Keeps the world position and rotation. The caller restretches."""
        self._detach(row)
        if parent != NONE:
            self._attach(row, parent)

    def levels(self, rows: Ints) -> list[Ints]:
        """The rows, then their children, and so on."""
        levels = [rows]
        while len(children := self._children_of(levels[-1])):
            levels.append(children)
        return levels

    def depth(self, row: int) -> int:
        depth = 0
        while (row := self.parent[row]) != NONE:
            depth += 1
        return depth

    def matrices(self, rows: Ints) -> Floats:
        linear = rotation_matrices(self.rotation[rows]) @ self.stretch[rows]
        return affine(linear, self.position[rows])

    def local_pose(self, rows: Ints) -> Pose:
        """Positions and rotations as a scene would give them."""
        position, rotation, stretch = self._parent_frames(rows)
        held = rotate(conjugate(rotation), self.position[rows] - position)
        turn = multiply(conjugate(rotation), self.rotation[rows])
        return turned(floats(np.linalg.inv(stretch)), held), _mirrored(turn, stretch)

    def world_pose(self, rows: Ints, local_position: Floats, local_rotation: Floats) -> Pose:
        position, rotation, stretch = self._parent_frames(rows)
        return (
            position + rotate(rotation, turned(stretch, local_position)),
            multiply(rotation, _mirrored(local_rotation, stretch)),
        )

    def set_local(self, rows: Ints, position: Floats, rotation: Floats) -> None:
        """Sets the pose and the stretch of these rows alone."""
        stretch = self._parent_frames(rows)[2]
        self.held_position[rows] = turned(stretch, position)
        self.held_rotation[rows] = held = _mirrored(rotation, stretch)
        inherited = rotation_matrices(conjugate(held)) @ stretch @ rotation_matrices(rotation)
        self.stretch[rows] = np.round(inherited, 12) * self.scale[rows][:, None, :]
        self.position[rows], self.rotation[rows] = self.world_pose(rows, position, rotation)

    def restretch(self, row: int) -> Ints:
        """Brings a slot and all below it up to date with its scale and its parent."""
        levels = self.levels(rows_of([row]))
        for level, pose in [(level, self.local_pose(level)) for level in levels]:
            self.set_local(level, *pose)
        return np.concatenate(levels)

    def move(self, rows: Ints, position: Floats, rotation: Floats, *, teleport: bool) -> Ints:
        """Moves slots, none of which follows another, and returns them with all that followed."""
        if teleport:
            for level in self.levels(rows)[1:]:
                self.hold(level[self.free[level]])
        put(self.position, rows, position)
        put(self.rotation, rows, rotation)
        self.hold(rows[~self.free[rows]])
        moved = [rows]
        while len(level := self._children_of(moved[-1])):
            level = level if teleport else level[~self.free[level]]
            parents = self.parent[level]
            turn = self.rotation[parents]
            self.position[level] = self.position[parents] + rotate(turn, self.held_position[level])
            self.rotation[level] = multiply(turn, self.held_rotation[level])
            moved.append(level)
        return np.concatenate(moved) if len(moved) > 1 else rows

    def hold(self, rows: Ints) -> None:
        """Records where slots are within their parents, so that they can follow them."""
        if len(rows := rows[self.parent[rows] != NONE]):
            back = conjugate(self.rotation[self.parent[rows]])
            offsets = self.position[rows] - self.position[self.parent[rows]]
            self.held_position[rows] = rotate(back, offsets)
            self.held_rotation[rows] = normalised(multiply(back, self.rotation[rows]))

    def _children_of(self, rows: Ints) -> Ints:
        parents = rows[self.has_children[rows]]
        return joined(self.children[parents]) if len(parents) else parents

    def _parent_frames(self, rows: Ints) -> tuple[Floats, Floats, Floats]:
        parents = self.parent[rows]
        position, rotation = self.position[parents], self.rotation[parents]
        stretch, roots = self.stretch[parents], parents == NONE
        position[roots], rotation[roots], stretch[roots] = 0, (0, 0, 0, 1), np.eye(3)
        return position, rotation, stretch

    def _attach(self, row: int, parent: int) -> None:
        self.parent[row] = parent
        self.children[parent].append(row)
        self.has_children[parent] = True

    def _detach(self, row: int) -> None:
        if (parent := self.parent[row]) != NONE:
            self.children[parent].remove(row)
            self.parent[row] = NONE


def _mirrored(rotations: Floats, stretch: Floats) -> Floats:
    """Each rotation as it looks through the mirroring of `stretch`."""
    signs = np.copysign(1.0, np.diagonal(stretch, axis1=1, axis2=2))
    seen = rotations.copy()
    seen[:, :3] *= signs * signs.prod(axis=1, keepdims=True)
    return seen
