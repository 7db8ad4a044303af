"""Copies of some slots along a line, in a grid or around a circle."""

from collections.abc import Iterator, Sequence

import numpy as np

from tangency.geometry.transforms import (
    Floats,
    affine,
    floats,
    from_rotation_vector,
    lengths,
    rotation_matrices,
    transform_points,
)
from tangency.scene.edits import Edit, SetField
from tangency.scene.errors import SceneError
from tangency.scene.joint_fields import enabled_joints
from tangency.scene.placement import world_matrices_of
from tangency_editor.document.document import Document
from tangency_editor.operations.fragments import duplicate
from tangency_editor.operations.transforming import transform_edits

MOST_SLOTS = 10_000
"""One array adds no more than this, so that a slip of the keys cannot freeze the editor."""
_SAME_PLACE = 0.01
"""Metres."""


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
        document.apply("", *_chain_edits(document, roots, made[len(roots) :], placements))
    document.selection.set(made)


def _chain_edits(
    document: Document, roots: Sequence[str], copies: Sequence[str], placements: Floats
) -> Iterator[Edit]:
    """Continues a chain: if a joint's other body is one step back, each copy holds the last."""
    scene = document.scene
    jointed = [
        (number, index, joint.other)
        for number, root in enumerate(roots)
        for index, joint in enabled_joints(scene.slot(root))
        if joint.other in scene.slots and joint.other not in roots
    ]
    if not jointed:
        return
    made = [*roots, *copies]
    places = world_matrices_of(scene, made)[:, :3, 3]
    for number, index, other in jointed:
        start = document.world_matrix(other)[:3, 3]
        for copy, placement in zip(copies[number :: len(roots)], placements, strict=True):
            away = lengths(places - transform_points(placement, start))
            if away.min() < _SAME_PLACE and (nearest := made[int(away.argmin())]) != copy:
                yield SetField(copy, ("components", index, "other"), nearest)


def _shifts(offsets: Floats) -> Floats:
    return affine(np.tile(np.eye(3), (len(offsets), 1, 1)), offsets)
