"""`first_touch` for many closing pairs at once, where a solid comes down on the face of a box."""

import numpy as np

from tangency.geometry.transforms import Floats, Ints, angles_between, blend, dots, lengths
from tangency.physics.colliders import ColliderTable
from tangency.physics.face_shortcut import WORTH_A_BATCH, FacePairs
from tangency.physics.slots import Pose
from tangency.physics.sweep import LEAST_ADVANCE, TOLERANCE, Touch

_MOST_ADVANCES = 32


class _Motion:
    def __init__(self, colliders: ColliderTable, rows: Ints, end: Pose) -> None:
        self._position = colliders.start_position[rows]
        self._rotations = colliders.start_rotation[rows], end[1]
        self.shift = end[0] - self._position
        self.swing = angles_between(*self._rotations) * colliders.reach[rows]

    def at(self, times: Floats) -> Pose:
        return self._position + self.shift * times[:, None], blend(*self._rotations, times)


def touches_on_faces(
    colliders: ColliderTable, a: Ints, b: Ints, ends: tuple[Pose, Pose], gap: float
) -> dict[int, Touch | None]:
    """By index, for the pairs that it can settle. `ends` are where the two sides end the step."""
    faces = FacePairs(colliders, a, b)
    first = faces.box_first[:, None]
    (pos_a, rot_a), (pos_b, rot_b) = ([part[faces.index] for part in end] for end in ends)
    box, other = (
        _Motion(colliders, rows, (np.where(is_a, pos_a, pos_b), np.where(is_a, rot_a, rot_b)))
        for rows, is_a in ((faces.box, first), (faces.other, ~first))
    )
    depths, shift = colliders.depth[[faces.box, faces.other]], box.shift - other.shift
    swing = box.swing + other.swing
    travel = lengths(shift) + swing
    swing *= swing >= depths.min(axis=0)
    least = np.minimum(LEAST_ADVANCE, depths.sum(axis=0) / (2 * travel + 1e-12)) * (swing > 0)
    pending, times = np.ones(len(swing), np.bool_), np.zeros(len(swing))
    touches: dict[int, Touch | None] = {}
    for _ in range(_MOST_ADVANCES):
        if np.count_nonzero(pending) < WORTH_A_BATCH // 2:
            break
        found = faces.at(*box.at(times), *other.at(times))
        closing = dots(shift, found.normal) + swing
        pending &= found.exact
        met = pending & (found.least <= gap + TOLERANCE) & (closing > 1e-9)
        normals = np.where(first, -found.normal, found.normal)
        points = found.point - ~first * found.normal * found.least[:, None]
        parts = (part[met].tolist() for part in (times, found.least, normals, points))
        touches.update(zip(faces.index[met].tolist(), map(Touch, *parts), strict=True))
        pending &= ~met
        later = times + np.maximum((found.least - gap) / np.maximum(closing, 1e-9), least)
        missed = pending & ((closing <= 1e-9) | (later > 1))
        touches.update(dict.fromkeys(faces.index[missed].tolist()))
        pending &= ~missed
        times = np.where(pending, later, times)
    return touches
