"""Gaps between many convex solids and boxes at once, where a face of the box decides the gap.

numpy is slow over a short last axis, so inside this module the last axis runs over the pairs.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tangency.geometry.transforms import Bools, Floats, Ints, rotation_matrices_last

_LEVEL_WITHIN = 5e-5
"""A side that leans by less than this is flat on the face, and its middle is the contact."""


class FaceGaps(NamedTuple):
    """`least` and `most` bound the gap along `normal`, out of the box. `point` is on the solid."""

    least: Floats
    most: Floats
    normal: Floats
    point: Floats

    @property
    def exact(self) -> Bools:
        return self.most <= self.least + 4 * _LEVEL_WITHIN


class AgainstBoxes:
    """Each shape is a box grown by `convex_radius`, or is one of the `hulls` within that box.

    A hull comes as the indices of its copies, and its vertices.
    """

    def __init__(
        self,
        half: Floats,
        half_extents: Floats,
        convex_radius: Floats,
        hulls: Sequence[tuple[Ints, Floats]],
    ) -> None:
        self._half, self._core, self._rounding = half.T.copy(), half_extents.T.copy(), convex_radius
        self._hulls = hulls

    def gaps(
        self, box_position: Floats, box_rotation: Floats, position: Floats, rotation: Floats
    ) -> FaceGaps:
        half, axes = self._half, rotation_matrices_last(box_rotation)
        centre = _turned_back(axes, (position - box_position).T.copy())
        turn = np.einsum("kin,kjn->ijn", axes, rotation_matrices_last(rotation))
        height = np.abs(centre) - half
        face = _largest(height - _turned(np.abs(turn), self._core))
        normal = np.copysign(face, centre)
        drop, lowest = self._lowest(_turned_back(turn, normal))
        point = centre + _turned(turn, lowest) - normal * self._rounding
        return FaceGaps(
            (height * face).sum(axis=0) - drop - self._rounding,
            _signed_distance(np.abs(point) - half),
            _turned(axes, normal).T,
            _turned(axes, point).T + box_position,
        )

    def _lowest(self, up: Floats) -> tuple[Floats, Floats]:
        """How far each core reaches against `up`, and with which point, in its own space."""
        leaning = up * self._core
        drops = np.abs(leaning)
        drop, point = drops.sum(axis=0), np.copysign(self._core, -leaning) * (drops > _LEVEL_WITHIN)
        for index, vertices in self._hulls:
            heights = vertices @ up.take(index, axis=1)
            bottom = heights.min(axis=0)
            level = heights <= bottom + _LEVEL_WITHIN
            drop[index], point[:, index] = -bottom, vertices.T @ (level / level.sum(axis=0))
        return drop, point


def balls_against(
    centres: Floats, half_extents: Floats, position: Floats, rotation: Floats
) -> tuple[Floats, Floats]:
    """Each centre's signed distance from a box, and the way out of it. Edges count too."""
    axes = rotation_matrices_last(rotation)
    centre = _turned_back(axes, (centres - position).T.copy())
    beyond = np.abs(centre) - half_extents.T
    gaps = _signed_distance(beyond)
    outward = np.maximum(beyond, 0) / np.maximum(gaps, 1e-300)
    if (inside := gaps <= 0).any():
        outward += _largest(beyond) & inside
    return gaps, _turned(axes, np.copysign(outward, centre)).T


def room_on_faces(
    centres: Floats, half_extents: Floats, position: Floats, rotation: Floats
) -> Floats:
    """How far each centre can move and still be over the same face of a box. It may be negative."""
    centre = _turned_back(rotation_matrices_last(rotation), (centres - position).T.copy())
    _, middle, most = np.sort(np.abs(centre) - half_extents.T, axis=0)
    return np.asarray(-middle * (most > 0))


def _turned(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("ijn,jn->in", matrices, vectors))


def _turned_back(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("jin,jn->in", matrices, vectors))


def _largest(values: Floats) -> Bools:
    """Marks the largest of each three, or the first of equals."""
    marks: Bools = values == values.max(axis=0)
    marks[1] &= ~marks[0]
    marks[2] &= ~(marks[0] | marks[1])
    return marks


def _signed_distance(beyond: Floats) -> Floats:
    """From a box, for points that are this far beyond each of its pairs of faces."""
    outside = np.maximum(beyond, 0)
    return np.asarray(np.sqrt((outside * outside).sum(axis=0)) + np.minimum(beyond.max(axis=0), 0))
