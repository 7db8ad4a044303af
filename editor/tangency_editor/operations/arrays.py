"""Copies of some slots along a line, in a grid or around a circle."""

from collections.abc import Sequence

import numpy as np

from tangency.geometry.transforms import (
    Floats,
    affine,
    floats,
    from_rotation_vector,
    rotation_matrices,
)
from tangency.scene.errors import SceneError
from tangency_editor.document.document import Document
from tangency_editor.operations.fragments import duplicate
from tangency_editor.operations.transforming import transform_edits

MOST_SLOTS = 10_000
"""One array adds no more than this, so that a slip of the keys cannot freeze the editor."""


def along_line(count: int, step: Sequence[float]) -> Floats:
    """A matrix in the world for each copy. As below, `count` includes the original."""
    return _shifts(np.outer(np.arange(1, count), step))


def in_grid(counts: Sequence[int], spacing: Sequence[float]) -> Floats:
    return _shifts(np.indices(counts[::-1]).reshape(3, -1).T[1:, ::-1] * floats(spacing))


def around_circle(start: Floats, count: int, radius: float, degrees: float, turn: bool) -> Floats:
    """The circle is level, and goes through `start`. Its centre is toward -Z from there."""
    gaps = count if abs(degrees) == 360 else max(count - 1, 1)
    angles = np.radians(degrees) / gaps * np.arange(1, count)
    turns = rotation_matrices(from_rotation_vector(np.outer(angles, (0, 1, 0))))
    centre = start - (0, 0, radius)
    if turn:
        return affine(turns, centre - turns @ centre)
    return _shifts(centre + turns @ (start - centre) - start)


def make_array(document: Document, roots: Sequence[str], placements: Floats) -> None:
    """Adds a copy of `roots` for each matrix, and selects them all. Raises SceneError."""
    slots = len(placements) * sum(len(document.scene.subtree(each)) for each in roots)
    if slots > MOST_SLOTS:
        raise SceneError(f"that would add {slots:,} slots, and the limit is {MOST_SLOTS:,}")
    copies: list[Sequence[str]] = []
    with document.transaction("Array"):
        for _ in placements:
            duplicate(document, "", roots)
            copies.append(document.selection.ids)
        edits = (
            edit
            for copy, matrix in zip(copies, placements, strict=True)
            for slot_id in copy
            for edit in transform_edits(document, slot_id, matrix)
        )
        document.apply("", *edits)
    document.selection.set([*roots, *(each for copy in copies for each in copy)])


def _shifts(offsets: Floats) -> Floats:
    return affine(np.tile(np.eye(3), (len(offsets), 1, 1)), offsets)
