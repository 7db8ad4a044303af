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
    made, wanted = list(roots), len(roots) * (len(placements) + 1)
    with document.transaction("Array"):
        # Each edit costs every panel a pass over the scene, so the copies double each time.
        while len(made) < wanted:
            duplicate(document, "", made[: wanted - len(made)])
            made += document.selection.ids
        moves = zip(made[len(roots) :], np.repeat(placements, len(roots), axis=0), strict=True)
        document.apply("", *(edit for move in moves for edit in transform_edits(document, *move)))
    document.selection.set(made)


def _shifts(offsets: Floats) -> Floats:
    return affine(np.tile(np.eye(3), (len(offsets), 1, 1)), offsets)
