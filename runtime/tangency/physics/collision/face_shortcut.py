"""Picks out the pairs of a convex solid and a box, which seldom need a call to Bullet."""

import numpy as np

from tangency.geometry.box_faces import AgainstBoxes, FaceGaps
from tangency.geometry.solid import ShapeKind
from tangency.geometry.transforms import Floats, Ints
from tangency.physics.state.colliders import ColliderTable
from tangency.physics.state.columns import grouped

WORTH_A_BATCH = 12
_MOST_VERTICES = 64
_CLEAR = 0.02
"""A pair that is this far apart, or this far inside each other, needs no exact gap."""
_BOX, _HULL = int(ShapeKind.BOX), int(ShapeKind.HULL)


class FacePairs:
    """`index` says which of the given pairs these are. Of two boxes, the larger is the `box`."""

    def __init__(self, colliders: ColliderTable, a: Ints, b: Ints) -> None:
        size_a, size_b = (colliders.reach[side] * (colliders.kind[side] == _BOX) for side in (a, b))
        box_first = size_a > size_b
        box, other = np.where(box_first, a, b), np.where(box_first, b, a)
        kinds, on_box = colliders.kind[other], colliders.kind[box] == _BOX
        taken, hulls = on_box & (kinds <= _BOX), []
        for copies in grouped(colliders.shape_id[other], (on_box & (kinds == _HULL)).nonzero()[0]):
            vertices = colliders.solid[other[copies[0]]].mesh.vertices
            if len(copies) >= WORTH_A_BATCH // 4 and len(vertices) <= _MOST_VERTICES:
                taken[copies] = True
                hulls.append((copies, vertices))
        self.index = index = taken.nonzero()[0]
        self.box, self.other, self.box_first = box[index], other[index], box_first[index]
        self._colliders = colliders
        self._solids = AgainstBoxes(
            colliders.half_extents.take(self.box, axis=0),
            colliders.half_extents.take(self.other, axis=0),
            colliders.convex_radius[self.other],
            [(index.searchsorted(copies), vertices) for copies, vertices in hulls],
        )

    def at(self, *poses: Floats) -> FaceGaps:
        """Takes the boxes' positions and rotations, then the others'."""
        return self._solids.gaps(*poses)

    def settled(self) -> tuple[Ints, Floats, Floats, Floats]:
        """Those known well enough as they lie: indices, gaps, normals from `b` to `a`, points."""
        poses = self._colliders.poses(at_start=False)
        found = self.at(*(part.take(s, axis=0) for s in (self.box, self.other) for part in poses))
        exact = found.exact
        inside = ~exact & (found.most < -_CLEAR)
        gaps = np.where(inside, found.most, found.least)
        points = found.point - found.normal * (np.maximum(gaps, -_CLEAR) / 2)[:, None]
        normals = found.normal * np.where(self.box_first, -1.0, 1.0)[:, None]
        known = (exact | inside | (found.least > _CLEAR)).nonzero()[0]
        return self.index[known], gaps[known], normals.take(known, 0), points.take(known, 0)
