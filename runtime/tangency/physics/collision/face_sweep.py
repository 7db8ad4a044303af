"""`time_of_impact` for many closing pairs at once, where a shape lands on the face of a box."""

import numpy as np

from tangency.geometry.transforms import Floats, Ints, angles_between, blend, dots, lengths
from tangency.physics.collision.face_shortcut import WORTH_A_BATCH, FacePairs
from tangency.physics.collision.time_of_impact import LEAST_ADVANCE, TOLERANCE, ShapeHit
from tangency.physics.state.colliders import ColliderTable
from tangency.physics.state.transforms import Pose

_MOST_ADVANCES = 32


class _Motion:
    def __init__(self, colliders: ColliderTable, rows: Ints, end: Pose) -> None:
        self.end = end
        self._position = colliders.start_position[rows]
        self._rotations = colliders.start_rotation[rows], end[1]
        self.shift = end[0] - self._position
        self.angular_bound = angles_between(*self._rotations) * colliders.reach[rows]

    def at(self, times: Floats) -> Pose:
        return self._position + self.shift * times[:, None], blend(*self._rotations, times)


def touches_on_faces(
    colliders: ColliderTable, a: Ints, b: Ints, ends: tuple[Pose, Pose], gap: float
) -> tuple[dict[int, ShapeHit | None], Floats]:
    """By index: the first touches that it can settle, and the least gap that each pair ends with.

    `ends` are where the two sides end the step.
    """
    faces = FacePairs(colliders, a, b)
    first = faces.box_first[:, None]
    (pos_a, rot_a), (pos_b, rot_b) = ([part[faces.index] for part in end] for end in ends)
    box, other = (
        _Motion(colliders, rows, (np.where(is_a, pos_a, pos_b), np.where(is_a, rot_a, rot_b)))
        for rows, is_a in ((faces.box, first), (faces.other, ~first))
    )
    end_gaps = np.full(len(a), -np.inf)
    end_gaps[faces.index] = faces.at(*box.end, *other.end).least
    depths, shift = colliders.depth[[faces.box, faces.other]], box.shift - other.shift
    angular_bound = box.angular_bound + other.angular_bound
    longest_leap = np.minimum(
        LEAST_ADVANCE, depths.sum(axis=0) / (2 * (lengths(shift) + angular_bound) + 1e-12)
    )
    angular_bound *= angular_bound >= depths.min(axis=0)
    pending, times = np.ones(len(angular_bound), np.bool_), np.zeros(len(angular_bound))
    advance, last_left = np.zeros((2, len(angular_bound)))
    touches: dict[int, ShapeHit | None] = {}
    for _ in range(_MOST_ADVANCES):
        if np.count_nonzero(pending) < WORTH_A_BATCH // 2:
            break
        found = faces.at(*box.at(times), *other.at(times))
        left, closing = found.least - gap, dots(shift, found.normal) + angular_bound
        pending &= found.exact
        met = pending & (left <= TOLERANCE) & (closing > 1e-9)
        normals = np.where(first, -found.normal, found.normal)
        points = found.point - ~first * found.normal * found.least[:, None]
        parts = (part[met].tolist() for part in (times, found.least, normals, points))
        touches.update(zip(faces.index[met].tolist(), map(ShapeHit, *parts), strict=True))
        pending &= ~met
        # A corner that turns away as it falls closes far slower than the bound allows for,
        # so a short leap is made at the pace that was last seen.
        leap = np.minimum(left * advance / np.maximum(last_left - left, 1e-12), longest_leap)
        advance, last_left = np.maximum(left / np.maximum(closing, 1e-9), leap), left
        missed = pending & ((closing <= 1e-9) | (times + advance > 1))
        touches.update(dict.fromkeys(faces.index[missed].tolist()))
        pending &= ~missed
        times = np.where(pending, times + advance, times)
    return touches, end_gaps
