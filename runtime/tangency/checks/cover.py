"""Whether points are shut away by solids: inside one, or under a floor with nothing below."""

from collections.abc import Sequence
from functools import cache, cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from tangency.geometry.mesh import TriangleMesh, weld
from tangency.geometry.transforms import Quaternion, Vector, dots
from tangency.kernel.distance import distance
from tangency.kernel.rays import on_triangle, raycast
from tangency.kernel.shapes import MESH, BakedShape, bounds_of, sphere
from tangency.kernel.vectors import FAR, cross, dot, identity, scale, sub, to_local, unrotate, zero
from tangency.physics.contact_settings import START_GAP

_UP, _DOWN = (0.0, 1.0, 0.0), (0.0, -1.0, 0.0)
_DOT = sphere(START_GAP / 2)
"""A point has this much size, so that it does not slip into the seam between two solids."""
_LONGEST_RAY = 1e5
_MOST_LAYERS = 64


class Solid:
    """A placed shape. `slot` is None for the Ground."""

    def __init__(
        self, slot: str | None, shape: BakedShape, position: Vector, rotation: Quaternion
    ) -> None:
        self.slot = slot
        self._shape, self._pose = shape, (position, rotation)
        self._low, self._high = bounds_of(shape, self._pose, START_GAP)
        self.is_convex = shape.kind != MESH
        self.is_hollow = shape.kind == MESH and not shape.is_filled
        self.top = self._high[1]

    def spans(self, point: Vector) -> bool:
        """Whether its bounds are above, round or below a point."""
        low, high = self._low, self._high
        return low[0] <= point[0] <= high[0] and low[2] <= point[2] <= high[2]

    def holds(self, point: Vector) -> bool:
        if not self._low[1] <= point[1] <= self._high[1]:
            return False
        if self.is_hollow:
            is_behind = self._meets_back(point, _UP) and self._meets_back(point, _DOWN)
            return is_behind and self._is_closed
        found = distance(_DOT, (point, identity()), self._shape, self._pose, 0.01, False, zero())
        return found[0] <= 0

    def ray(self, point: Vector, way: Vector) -> float:
        found = raycast(self._shape, self._pose, point, way, _LONGEST_RAY)[0]
        return found if found < FAR else inf

    def top_over(self, point: Vector) -> float:
        """The height at which a point that it holds would come out."""
        if self.is_hollow:
            return point[1] + self.ray(point, _UP)
        above = self.top + 1
        return above - self.ray((point[0], above, point[2]), _DOWN)

    def _meets_back(self, point: Vector, way: Vector) -> bool:
        """Whether a ray first hits a mesh from behind."""
        start, way = to_local(self._pose, point), unrotate(self._pose[1], way)
        nearest, is_back = FAR, False
        for index in self._shape.triangles_along(start, scale(way, _LONGEST_RAY), zero()):
            a, b, c = triangle = self._shape.triangle(index)
            if (found := on_triangle(start, way, triangle)[0]) < nearest:
                nearest, is_back = found, dot(cross(sub(b, a), sub(c, a)), way) > 0
        return is_back

    @cached_property
    def _is_closed(self) -> bool:
        """Whether a mesh has no open edge, and faces outward round a volume."""
        mesh: TriangleMesh = self._shape.mesh
        corners = weld(mesh.vertices)[1][mesh.triangles]
        ends = np.sort(np.stack([corners, np.roll(corners, 1, axis=1)], axis=2), axis=2)
        uses = np.unique(ends[..., 0] * len(mesh.vertices) + ends[..., 1], return_counts=True)[1]
        a, b, c = mesh.corners.transpose(1, 0, 2)
        return not (uses % 2).any() and bool(dots(a, np.cross(b, c)).sum() > 1e-9)


class Lid(NamedTuple):
    """The solid that shuts a point away, by holding it or else by lying over it."""

    solid: Solid
    holds: bool


class Cover:
    """Some solids, and the things that they stop.

    Those start at `starts`, and need a space at least `clearance` high. Unless they `fall`, the
    underside of a floor is as easy to reach as its top.
    """

    def __init__(
        self, solids: Sequence[Solid], starts: Sequence[Vector], clearance: float, fall: bool
    ) -> None:
        self._solids = solids
        self._starts = starts
        self._clearance = clearance
        self._fall = fall
        self._is_entered = cache(self._find_is_entered)
        self._is_floor = cache(self._find_is_floor)

    def lid(self, point: Vector) -> Lid | None:
        """None if the point is in the open."""
        near = [each for each in self._solids if each.spans(point)]
        if holder := next((each for each in near if each.holds(point)), None):
            return None if self._is_entered(holder) else Lid(holder, True)
        above, roof = min(((x.ray(point, _UP), x) for x in near), key=_first, default=(inf, None))
        if roof is None or above == inf:
            return None
        below = min(each.ray(point, _DOWN) for each in near)
        is_over_nothing = below == inf and self._fall and self._is_floor(roof)
        return Lid(roof, False) if is_over_nothing or above + below < self._clearance else None

    def surface_over(self, point: Vector) -> float:
        """The height at which a rising point comes into the open."""
        x, height, z = point
        for _ in range(_MOST_LAYERS):
            point = x, height + START_GAP, z
            if (lid := self.lid(point)) is None:
                break
            solid = lid.solid
            top = solid.top_over(point) if lid.holds else point[1] + solid.ray(point, _UP)
            height = max(top, point[1]) if top < inf else point[1]
        return height

    def _find_is_entered(self, solid: Solid) -> bool:
        """A closed mesh may be a room."""
        return solid.is_hollow and any(solid.spans(x) and solid.holds(x) for x in self._starts)

    def _find_is_floor(self, solid: Solid) -> bool:
        """Whether all start on its upper side, where a ceiling or a bridge has them below it."""
        return all(
            solid.ray(each, _UP) == inf and (each[1] > solid.top or solid.ray(each, _DOWN) < inf)
            for each in self._starts
        )


def _first(pair: tuple[float, object]) -> float:
    return pair[0]
