"""Which colliders are near each other, from bounds with room to move in."""

from typing import Final, final

import numpy as np
from librt.vecs import extend, vec

from tangency.kernel.box_tree import BoxTree
from tangency.kernel.shapes import bounds_of, half_bounds
from tangency.kernel.vectors import (
    Bounds,
    Vec,
    add,
    contains,
    highest,
    length,
    lowest,
    padded,
    scale,
    sub,
    union,
    zero,
)
from tangency.physics.state.objects import NONE, Collider
from tangency.physics.state.poses import Poses

NEAR: Final = 0.02
"""Metres. Colliders within twice this of each other are always found."""
_ROOM: Final = 0.04
_ROOM_TO_TURN: Final = 0.12
_COVERS_BETWEEN_TRIMS: Final = 48
_LOOK_AHEAD_STEPS: Final = 24.0
_LONGEST_LOOK_AHEAD: Final = 2.0


@final
class _Tree:
    def __init__(self) -> None:
        self.boxes = BoxTree()
        self.colliders: list[Collider | None] = []
        self._leaves: list[int] = []
        self._spare: list[int] = []

    def insert_all(self, colliders: list[Collider]) -> None:
        if self.colliders or len(colliders) < 2:
            for collider in colliders:
                self.insert(collider)
            return
        corners = vec[float](capacity=6 * len(colliders))
        for item, collider in enumerate(colliders):
            low, high = collider.fat_bounds
            corners = extend(corners, (low[0], low[1], low[2], high[0], high[1], high[2]))
            collider.tree_item = item
        self.boxes.build(np.asarray(corners).reshape(-1, 6), np.arange(len(colliders)))
        self.colliders += colliders
        self._leaves += range(len(colliders))

    def insert(self, collider: Collider) -> None:
        if not self._spare:
            self._spare.append(len(self.colliders))
            self.colliders.append(None)
            self._leaves.append(NONE)
        item = collider.tree_item = self._spare.pop()
        self.colliders[item] = collider
        self._leaves[item] = self.boxes.insert(collider.fat_bounds, item)

    def remove(self, collider: Collider) -> None:
        item, collider.tree_item = collider.tree_item, NONE
        self.boxes.remove(self._leaves[item])
        self.colliders[item] = None
        self._spare.append(item)

    def add_overlapping(self, box: Bounds, found: list[Collider]) -> None:
        for item in self.boxes.overlapping(box):
            collider = self.colliders[item]
            assert collider is not None
            found.append(collider)

    def add_crossed(self, origin: Vec, motion: Vec, half: Vec, found: list[Collider]) -> None:
        for item in self.boxes.crossed(origin, motion, half):
            collider = self.colliders[item]
            assert collider is not None
            found.append(collider)


@final
class BroadPhase:
    """Owns two trees. Every pair has a side that seeks, so the rest never search each other."""

    def __init__(self, poses: Poses) -> None:
        self._poses = poses
        self._seekers = _Tree()
        self._others = _Tree()
        self._refitted: list[Collider] = []

    def cover_motion(self) -> None:
        """Makes sure that the bounds of the moving colliders hold all of this step's motion."""
        self._catch_up()
        for collider in self._poses.moving:
            if collider.present and not collider.is_covered:
                collider.is_covered = True
                self.cover(collider, _swept_bounds(collider), collider.displacement)

    def cover(self, collider: Collider, needed: Bounds, displacement: Vec) -> None:
        """Makes a collider's bounds hold `needed`, and now and then trims what they do not need."""
        collider.covers_left -= 1
        fits = contains(collider.fat_bounds, needed)
        if fits and collider.covers_left > 0:
            return
        collider.covers_left = _COVERS_BETWEEN_TRIMS
        steps = min(_LONGEST_LOOK_AHEAD / max(length(displacement), 1e-9), _LOOK_AHEAD_STEPS)
        ahead = scale(displacement, steps)
        room = _ROOM + min(collider.angular_bound * steps, _ROOM_TO_TURN)
        low, high = add(needed[0], lowest(ahead, zero())), add(needed[1], highest(ahead, zero()))
        slack = 2.0 * room + length(ahead)
        loosest = padded(needed[0], -slack), padded(needed[1], slack)
        if not (fits and contains(loosest, collider.fat_bounds)):
            tree = self._tree_of(collider)
            tree.remove(collider)
            collider.fat_bounds = padded(low, -room), padded(high, room)
            tree.insert(collider)
            self._note_refitted(collider)

    def take_refitted(self) -> list[Collider]:
        """The colliders whose bounds have changed since the last call."""
        self._catch_up()
        refitted, self._refitted = self._refitted, []
        for collider in refitted:
            collider.is_refitted = False
        return refitted

    def neighbours(self, collider: Collider) -> list[Collider]:
        found: list[Collider] = []
        self._seekers.add_overlapping(collider.fat_bounds, found)
        if collider.seeks:
            self._others.add_overlapping(collider.fat_bounds, found)
        return found

    def overlapping(self, box: Bounds) -> list[Collider]:
        self._catch_up()
        found: list[Collider] = []
        self._seekers.add_overlapping(box, found)
        self._others.add_overlapping(box, found)
        return found

    def crossed(self, origin: Vec, motion: Vec, radius: float) -> list[Collider]:
        self._catch_up()
        found: list[Collider] = []
        self._seekers.add_crossed(origin, motion, (radius, radius, radius), found)
        self._others.add_crossed(origin, motion, (radius, radius, radius), found)
        return found

    def _catch_up(self) -> None:
        if not self._poses.misplaced:
            return
        misplaced, self._poses.misplaced = self._poses.misplaced, {}
        for collider in misplaced:
            if collider.tree_item != NONE:
                self._tree_of(collider).remove(collider)
            collider.in_seeker_tree, collider.is_covered = collider.seeks, False
            collider.fat_bounds = bounds_of(collider.shape, collider.pose, NEAR)
            self._note_refitted(collider)
        self._seekers.insert_all([each for each in misplaced if each.present and each.seeks])
        self._others.insert_all([each for each in misplaced if each.present and not each.seeks])

    def _tree_of(self, collider: Collider) -> _Tree:
        return self._seekers if collider.in_seeker_tree else self._others

    def _note_refitted(self, collider: Collider) -> None:
        if not collider.is_refitted:
            collider.is_refitted = True
            self._refitted.append(collider)


def _swept_bounds(collider: Collider) -> Bounds:
    shape = collider.shape
    radius = shape.bounding_radius + shape.convex_radius
    half = padded(half_bounds(shape, collider.end[1]), collider.angular_bound)
    half = padded(lowest(half, (radius, radius, radius)), collider.detour + NEAR)
    start, end = collider.start[0], collider.end[0]
    return union((sub(start, half), add(start, half)), (sub(end, half), add(end, half)))
