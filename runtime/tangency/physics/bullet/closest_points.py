"""The narrow phase, with Bullet's distance query."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tangency.geometry.box_faces import balls_against
from tangency.geometry.solid import ShapeKind
from tangency.geometry.transforms import (
    Floats,
    Ints,
    floats,
)
from tangency.physics.bullet.client import Client
from tangency.physics.collision.face_shortcut import WORTH_A_BATCH, FacePairs
from tangency.physics.collision.narrow_phase import Closest, Gaps, Placed
from tangency.physics.state.colliders import ColliderTable
from tangency.physics.state.columns import put

_ROOT_HALF = 0.5**0.5
# An array compares with a plain number several times faster than with an enum.
_SPHERE, _BOX = int(ShapeKind.SPHERE), int(ShapeKind.BOX)
_PRECEDENCE = {ShapeKind.HULL: -1, ShapeKind.MESH: 1}


class ExactShapes:
    """A sphere against a sphere, capsule or box is worked out in bulk. The rest go to Bullet."""

    def __init__(self, colliders: ColliderTable, client: Client) -> None:
        self._colliders = colliders
        self._client = client

    def measure(self, a: Ints, b: Ints, reach: Floats, *, at_start: bool = False) -> Gaps:
        return self._gaps(a, b, reach, at_start=at_start, by_faces=False)

    def track(self, a: Ints, b: Ints, reach: Floats) -> Gaps:
        return self._gaps(a, b, reach, at_start=False, by_faces=True)

    def closest(self, a: Placed, b: Placed, reach: float) -> list[Closest]:
        # Bullet answers as if a mesh came second and a hull first, whatever their order.
        if _PRECEDENCE.get(a.solid.kind, 0) > _PRECEDENCE.get(b.solid.kind, 0):
            return [
                (gap, (-x, -y, -z), (px + x * gap, py + y * gap, pz + z * gap))
                for gap, (x, y, z), (px, py, pz) in self.closest(b, a, reach)
            ]
        client = self._client
        first = client.shapes(a.solid)[0]
        turn_a, turn_b = bullet_rotation(a), bullet_rotation(b)
        return [
            (point[8], point[7], point[6])
            for second in client.shapes(b.solid)
            for point in client.api.getClosestPoints(
                -1,
                -1,
                reach,
                -2,
                -2,
                first,
                second,
                a.position,
                b.position,
                turn_a,
                turn_b,
                client.id,
            )
        ]

    def _gaps(self, a: Ints, b: Ints, reach: Floats, *, at_start: bool, by_faces: bool) -> Gaps:
        kind_a, kind_b = self._colliders.kind[a], self._colliders.kind[b]
        simple = (kind_a * kind_b == _SPHERE) & (kind_a + kind_b <= _BOX)
        poses = self._colliders.poses(at_start=at_start)
        if len(a) and simple.all():
            return self._with_spheres(a, b, kind_a != _SPHERE, *poses)
        gaps = Gaps(np.empty(len(a)), np.empty((len(a), 3)), np.empty((len(a), 3)))

        def fill(rows: Ints, gap: Floats, normal: Floats, point: Floats) -> None:
            gaps.gap[rows], simple[rows] = gap, True
            put(gaps.normal, rows, normal)
            put(gaps.point, rows, point)

        if len(rows := simple.nonzero()[0]):
            fill(rows, *self._with_spheres(a[rows], b[rows], kind_a[rows] != _SPHERE, *poses))
        if by_faces and len(rows := (~simple).nonzero()[0]) >= WORTH_A_BATCH:
            index, *found = FacePairs(self._colliders, a[rows], b[rows]).settled()
            fill(rows[index], *found)
        if len(rows := (~simple).nonzero()[0]):
            fill(rows, *self._one_by_one(a[rows], b[rows], reach[rows], *poses))
        return gaps

    def _with_spheres(
        self, a: Ints, b: Ints, swapped: Any, position: Floats, rotation: Floats
    ) -> Gaps:
        colliders = self._colliders
        ball, other = np.where(swapped, b, a), np.where(swapped, a, b)
        centre, radius = position.take(ball, axis=0), colliders.convex_radius[ball]
        box = (part.take(other, axis=0) for part in (colliders.half_extents, position, rotation))
        gap, normal = balls_against(centre, *box)
        gap -= radius + colliders.convex_radius[other]
        # Deep inside a trigger, the point stays within the ball.
        point = centre - normal * np.maximum(radius + gap / 2, 0)[:, None]
        return Gaps(gap, normal * np.where(swapped, -1.0, 1.0)[:, None], point)

    def _one_by_one(
        self, a: Ints, b: Ints, reach: Floats, position: Floats, rotation: Floats
    ) -> Gaps:
        colliders = self._colliders
        has_mesh = np.maximum(colliders.kind[a], colliders.kind[b]) == ShapeKind.MESH
        reach = np.where(has_mesh, reach, 1e4)
        placed = (
            map(Placed, colliders.solid[rows], position[rows].tolist(), rotation[rows].tolist())
            for rows in (a, b)
        )
        found = []
        for first, second, limit in zip(*placed, reach.tolist(), strict=True):
            points = self.closest(first, second, limit)
            gap, normal, point = min(points) if points else (limit, (0, 1, 0), first.position)
            found.append((gap, *normal, *point))
        table = floats(found).reshape(-1, 7)
        return Gaps(table[:, 0], table[:, 1:4], table[:, 4:] + table[:, 1:4] * table[:, :1] / 2)


def bullet_rotation(placed: Placed) -> Sequence[float]:
    """The rotation times `Y_TO_Z` where that is needed, in plain floats because this is hot."""
    if placed.solid.kind is not ShapeKind.CAPSULE and placed.solid.kind is not ShapeKind.CYLINDER:
        return placed.rotation
    x, y, z, w = placed.rotation
    return (x - w) * _ROOT_HALF, (y - z) * _ROOT_HALF, (z + y) * _ROOT_HALF, (w + x) * _ROOT_HALF
