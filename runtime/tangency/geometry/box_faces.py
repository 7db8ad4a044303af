"""Gaps between many convex solids and boxes at once, where a face of the box decides the gap."""

from typing import NamedTuple

import numpy as np

from tangency.geometry.solid import gaps_to_cores
from tangency.geometry.transforms import Bools, Floats, Ints

_LEVEL_WITHIN = 5e-5
"""A side that leans by less than this is flat on the face, and its middle is the contact."""


class FaceGaps(NamedTuple):
    """In the box's space. `least` and `most` bound the gap along `normal`, out of the box."""

    least: Floats
    most: Floats
    normal: Floats
    point: Floats

    @property
    def exact(self) -> Bools:
        return self.most <= self.least + 4 * _LEVEL_WITHIN


def rounded_boxes_against(
    half: Floats, centres: Floats, axes: Floats, core: Floats, rounding: Floats
) -> FaceGaps:
    """For boxes and capsules. `centres` and `axes` place them in the space of the boxes `half`."""
    arms = axes * core[:, None, :]
    extent = np.abs(arms).sum(axis=2) + rounding[:, None]
    rows, axis, sign, least = _best_face(half, centres - extent, centres + extent)
    leaning = arms[rows, axis] * sign[:, None]
    corner = -np.sign(leaning) * (np.abs(leaning) > _LEVEL_WITHIN)
    points = centres + np.einsum("nij,nj->ni", arms, corner)
    points[rows, axis] -= sign * rounding
    return _bounded(half, points, axis, sign, least)


def hulls_against(half: Floats, centres: Floats, axes: Floats, vertices: Floats) -> FaceGaps:
    """For copies of one hull."""
    corners = (vertices @ axes.reshape(-1, 3).T).reshape(len(vertices), -1, 3) + centres
    rows, axis, sign, least = _best_face(half, corners.min(axis=0), corners.max(axis=0))
    heights = corners[:, rows, axis] * sign
    lowest = heights <= heights.min(axis=0) + _LEVEL_WITHIN
    points = np.einsum("vn,vni->ni", lowest / lowest.sum(axis=0), corners)
    return _bounded(half, points, axis, sign, least)


def _best_face(half: Floats, low: Floats, high: Floats) -> tuple[Ints, Ints, Floats, Floats]:
    separations = np.concatenate([low - half, -half - high], axis=1)
    rows, face = np.arange(len(half)), separations.argmax(axis=1)
    return rows, face % 3, np.where(face < 3, 1.0, -1.0), separations[rows, face]


def _bounded(half: Floats, points: Floats, axis: Ints, sign: Floats, least: Floats) -> FaceGaps:
    normals = np.eye(3)[axis] * sign[:, None]
    return FaceGaps(least, gaps_to_cores(points, half)[0], normals, points)
