"""Every draw instance as a row of arrays, with a list of the rows that have changed."""

from enum import IntFlag

import numpy as np

from tangency.geometry.primitives import box_mesh
from tangency.geometry.transforms import (
    Floats,
    Ints,
    lengths,
    normalised,
    rotation_matrices,
    turned,
)
from tangency_editor.render import instance_builder
from tangency_editor.render.models import PRIMITIVE_COUNT, ModelLibrary

NO_ROWS: Ints = np.zeros(0, np.int64)

RECORD = np.dtype(
    [
        ("matrix", np.float32, (3, 4)),
        ("color", np.float32, 4),
        ("stretch", np.float32),
        ("material", np.uint32),
        ("flags", np.uint32),
        ("revision", np.uint32),
    ]
)
"""An instance as `shape.vert` reads it."""


class InstanceFlag(IntFlag):
    """OCCUPIED lights a trigger up, and SUBJECT marks what the response overlay compares with."""

    OCCUPIED = 1
    SUBJECT = 2
    HIDDEN = 4
    OUTLINED = 8
    """Translucent faces are left out."""


class InstanceTable:
    """Owns the instances' arrays. A slot has consecutive rows, and freed rows are reused.

    `records` is what the GPU gets. `worlds` holds the world matrix of each instance's slot, and
    `spheres` the centre and radius of its bounding sphere. Material 0 marks an unused row.
    """

    def __init__(self, models: ModelLibrary) -> None:
        self._library = models
        self.count = 0
        self.revision = 0
        self.records = np.zeros(0, RECORD)
        self.worlds = np.zeros((0, 4, 4))
        self.spheres = np.zeros((0, 4), np.float32)
        self.models = np.zeros(0, np.int64)
        self.materials = np.zeros(0, np.int64)
        self.hidden = np.zeros(0, np.bool_)
        self.slot_ids = np.zeros(0, object)
        self._sizes = np.zeros((0, 3))
        self._offsets = np.zeros((0, 3))
        self._rotations = np.zeros((0, 4))
        self._is_turned = np.zeros(0, np.bool_)
        self.material_uses = np.zeros(1, np.int64)
        self._free: dict[int, list[int]] = {}
        self._changed: list[Ints] = []

    def claim(self, count: int) -> int:
        """Allocates `count` rows and returns the first. `fill` must be called for them next."""
        if free := self._free.get(count):
            return free.pop()
        self.count += count
        return self.count - count

    def release(self, spans: list[tuple[int, int]]) -> None:
        for first, count in spans:
            self._free.setdefault(count, []).append(first)
        rows = span_rows(spans)
        self._set_materials(rows, np.zeros_like(rows))
        self._touch(rows)

    def fill(self, rows: Ints, values: Floats, slot_ids: list[str]) -> None:
        """Sets rows from an InstanceBuilder's values, and clears their flags. Call `place` next."""
        self._grow()
        self.models[rows] = values[:, instance_builder.MODEL]
        self._sizes[rows] = values[:, instance_builder.SIZE]
        self._offsets[rows] = values[:, instance_builder.OFFSET]
        self._rotations[rows] = rotations = values[:, instance_builder.ROTATION]
        self._is_turned[rows] = rotations[:, :3].any(axis=1)
        self.slot_ids[rows] = slot_ids
        self.records["color"][rows] = values[:, instance_builder.COLOR]
        self.records["stretch"][rows] = values[:, instance_builder.STRETCH]
        self.records["flags"][rows] = self.hidden[rows] = 0
        self._set_materials(rows, values[:, instance_builder.MATERIAL].astype(np.int64))

    def place(self, rows: Ints, worlds: Floats) -> None:
        self.worlds[rows] = worlds
        matrices = self.matrices(rows)
        x, y, z = matrices[:, :, :3].transpose(2, 0, 1)
        # A primitive is its own mirror image, so this keeps its faces wound the usual way.
        mirrored = np.einsum("ij,ij->i", np.cross(x, y), z) < 0
        matrices[mirrored & (self.models[rows] < PRIMITIVE_COUNT), :, 0] *= -1
        self.records["matrix"][rows] = matrices
        centres, half_sizes = self._boxes(rows, matrices)
        self.spheres[rows, :3], self.spheres[rows, 3] = centres, lengths(half_sizes)
        self._touch(rows)

    def set_flag(self, rows: Ints, flag: InstanceFlag, on: bool) -> None:
        flags = self.records["flags"]
        flags[rows] = flags[rows] | int(flag) if on else flags[rows] & int(~flag)
        if flag is InstanceFlag.HIDDEN:
            self.hidden[rows] = on
        self._touch(rows)

    def matrices(self, rows: Ints) -> Floats:
        """(n, 3, 4): from each instance's model to the world."""
        matrices = self.worlds[rows, :3]
        matrices[:, :, 3] += turned(matrices[:, :, :3], self._offsets[rows])
        if (is_turned := self._is_turned[rows]).any():
            turns = rotation_matrices(normalised(self._rotations[rows[is_turned]]))
            matrices[is_turned, :, :3] @= turns
        matrices[:, :, :3] *= self._sizes[rows, None, :]
        return matrices

    def boxes(self, rows: Ints) -> tuple[Floats, Floats]:
        """The centre and half size of a box around each row, along the world's axes."""
        return self._boxes(rows, self.matrices(rows))

    def corners(self, rows: Ints) -> Floats:
        """Eight points for each row: the corners of a box around it, along its own axes."""
        centres, halves = self._model_boxes(rows)
        points = centres[:, None] + halves[:, None] * box_mesh((2, 2, 2)).vertices
        matrices = self.matrices(rows)[:, None]
        return (turned(matrices[..., :3], points) + matrices[..., 3]).reshape(-1, 3)

    def bounds(self, rows: Ints) -> tuple[Floats, Floats]:
        """The lowest and highest corner of a box around the rows."""
        centres, half_sizes = self.boxes(rows)
        return (centres - half_sizes).min(axis=0), (centres + half_sizes).max(axis=0)

    def bounds_corners(self, rows: Ints) -> Floats:
        """The eight corners of `bounds`."""
        low, high = self.bounds(rows)
        return (low + high) / 2 + box_mesh(high - low).vertices

    def take_changes(self) -> Ints:
        """The rows that have changed since the last call, in rising order."""
        changed, self._changed = self._changed, []
        return _distinct(np.concatenate(changed)) if changed else NO_ROWS

    def _model_boxes(self, rows: Ints) -> tuple[Floats, Floats]:
        centres, halves = self._library.boxes(self.models[rows])
        halves[:, 1] += self.records["stretch"][rows]
        return centres, halves

    def _boxes(self, rows: Ints, matrices: Floats) -> tuple[Floats, Floats]:
        centres, halves = self._model_boxes(rows)
        linear = matrices[:, :, :3]
        return matrices[:, :, 3] + turned(linear, centres), turned(abs(linear), halves)

    def _set_materials(self, rows: Ints, materials: Ints) -> None:
        size = max(len(self.material_uses), materials.max(initial=0) + 1)
        uses = np.bincount(materials, minlength=size) - np.bincount(
            self.materials[rows], minlength=size
        )
        uses[: len(self.material_uses)] += self.material_uses
        self.material_uses = uses
        self.records["material"][rows] = self.materials[rows] = materials

    def _touch(self, rows: Ints) -> None:
        if len(rows):
            self.revision += 1
            self.records["revision"][rows] = self.revision
            self._changed.append(rows)
        if len(self._changed) > 64:  # Nothing is taking the changes, so keep the list short.
            self._changed = [self.take_changes()]

    def _grow(self) -> None:
        if self.count <= len(self.records):
            return
        for name, column in list(vars(self).items()):
            if isinstance(column, np.ndarray) and column is not self.material_uses:
                grown = np.zeros((self.count * 5 // 4 + 64, *column.shape[1:]), column.dtype)
                grown[: len(column)] = column
                setattr(self, name, grown)


def span_rows(spans: list[tuple[int, int]]) -> Ints:
    """Every row of some spans, each given as its first row and its length."""
    if not spans:
        return NO_ROWS
    firsts, counts = np.array(spans).T
    return np.asarray(
        np.arange(counts.sum()) + np.repeat(firsts - counts.cumsum() + counts, counts)
    )


def _distinct(rows: Ints) -> Ints:
    rows = np.sort(rows)
    return np.asarray(rows[np.diff(rows, prepend=-1) > 0])
