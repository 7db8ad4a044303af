"""Settles in bulk the pairs of a convex solid and a box that need no call to Bullet."""

from collections.abc import Iterator

import numpy as np

from tangency.geometry.box_faces import FaceGaps, hulls_against, rounded_boxes_against
from tangency.geometry.solid import Kind
from tangency.geometry.transforms import Floats, Ints, rotation_matrices, turned, turned_back
from tangency.physics.colliders import ColliderTable
from tangency.physics.columns import grouped

WORTH_A_BATCH = 12
_MOST_VERTICES = 64
_CLEAR = 0.02
"""A pair that is this far apart, or this far inside each other, needs no exact gap."""


def settled_by_faces(
    colliders: ColliderTable, a: Ints, b: Ints
) -> Iterator[tuple[Ints, Floats, Floats, Floats]]:
    """Indices into the pairs, with their gaps, their normals from `b` to `a`, and their points."""
    sizes = [
        np.where(colliders.kind[side] == Kind.BOX, colliders.reach[side], 0) for side in (a, b)
    ]
    box_first = sizes[0] > sizes[1]
    box, other = np.where(box_first, a, b), np.where(box_first, b, a)
    kinds = np.where(colliders.kind[box] == Kind.BOX, colliders.kind[other], Kind.MESH)
    hulls = np.flatnonzero(kinds == Kind.HULL)
    groups = [hulls[each] for each in grouped(colliders.solid[other[hulls]])]
    for index in (np.flatnonzero(kinds <= Kind.BOX), *groups):
        solid = colliders.solid[other[index[0]]] if len(index) >= WORTH_A_BATCH else None
        if solid is None or (solid.mesh and len(solid.mesh.vertices) > _MOST_VERTICES):
            continue
        axes = rotation_matrices(colliders.rotation[box[index]])
        found = _in_box_space(colliders, box[index], other[index], axes)
        inside = ~found.exact & (found.most < -_CLEAR)
        gaps = np.where(inside, found.most, found.least)
        normals = turned(axes, found.normal)
        points = colliders.position[box[index]] + turned(axes, found.point)
        points -= normals * (np.maximum(gaps, -_CLEAR) / 2)[:, None]
        normals[box_first[index]] *= -1
        known = found.exact | inside | (found.least > _CLEAR)
        yield index[known], gaps[known], normals[known], points[known]


def _in_box_space(colliders: ColliderTable, box: Ints, other: Ints, axes: Floats) -> FaceGaps:
    centres = turned_back(axes, colliders.position[other] - colliders.position[box])
    turns = axes.transpose(0, 2, 1) @ rotation_matrices(colliders.rotation[other])
    if mesh := colliders.solid[other[0]].mesh:
        return hulls_against(colliders.core[box], centres, turns, mesh.vertices)
    sizes = colliders.core[other], colliders.rounding[other]
    return rounded_boxes_against(colliders.core[box], centres, turns, *sizes)
