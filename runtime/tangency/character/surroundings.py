"""The solids round one character in one step, and the questions that it can ask of them."""

from typing import Final, final

from tangency.kernel.cast import TOLERANCE, ShapeHit, cast, no_hit
from tangency.kernel.distance import distance, to_triangle
from tangency.kernel.rays import RayHit, raycast
from tangency.kernel.shapes import (
    HULL,
    MESH,
    BakedShape,
    Triangle,
    bounds_of,
    half_bounds,
    no_triangle,
    placed_support,
    triangle_bounds,
    turned_half_extents,
)
from tangency.kernel.vectors import (
    FAR,
    Bounds,
    Quat,
    Vec,
    add,
    around,
    contains,
    cross,
    dot,
    inverse,
    neg,
    overlap,
    padded,
    relative,
    rotate,
    scale,
    sub,
    to_local,
    to_world,
    union,
    unit,
    unrotate,
    zero,
)
from tangency.physics.obstacle import Obstacle

SKIN: Final = 0.002
"""Metres. The gap that a character keeps. Sweeps stop at half of it, so flush seams never catch."""


@final
class CharacterContact:
    """The normal points toward the character, and the point is on the obstacle."""

    def __init__(self, obstacle: Obstacle, gap: float, normal: Vec, point: Vec) -> None:
        self.obstacle = obstacle
        self.gap = gap
        self.normal = normal
        self.point = point


@final
class _Part:
    """A convex obstacle, or one triangle of a mesh, in the world."""

    def __init__(self, obstacle: Obstacle, triangle: Triangle, bounds: Bounds) -> None:
        self.obstacle = obstacle
        self.triangle = triangle
        self.bounds = bounds
        # The character is clear of a triangle while its centre is outside this slab.
        self.normal = zero()
        self.low = -FAR
        self.high = FAR

    def clearance(self, centre: Vec, other_centre: Vec) -> float:
        """The least that the gap can be, anywhere between two places."""
        first, second = dot(self.normal, centre), dot(self.normal, other_centre)
        return max(min(first, second) - self.high, self.low - max(first, second))


@final
class Surroundings:
    """Places are those of the centre of the character's shape. Obstacles are as the step ends."""

    def __init__(self, shape: BakedShape, rotation: Quat, obstacles: list[Obstacle]) -> None:
        self.obstacles = obstacles
        self.half = half_bounds(shape, rotation)
        self.ignored: list[Obstacle] | None = None
        self._shape = shape
        self._rotation = rotation
        self._region: Bounds = ((FAR, FAR, FAR), (-FAR, -FAR, -FAR))
        self._parts: list[_Part] = []

    def find(self, number: int) -> Obstacle | None:
        for obstacle in self.obstacles:
            if obstacle.number == number:
                return obstacle
        return None

    def gather(self, needed: Bounds) -> None:
        """Collects the parts in a region. Each question does so, if it reaches beyond the last."""
        if contains(self._region, needed):
            return
        region = self._region = union(self._region, needed)
        self._parts = []
        for obstacle in self.obstacles:
            if obstacle.shape.kind == MESH:
                self._gather_triangles(obstacle, region)
            else:
                bounds = bounds_of(obstacle.shape, obstacle.pose, 0.0)
                if overlap(bounds, region):
                    self._parts.append(_Part(obstacle, no_triangle(), bounds))

    def near(self, at: Vec, reach: float) -> list[CharacterContact]:
        box, pose = around(at, padded(self.half, reach)), (at, self._rotation)
        self.gather(box)
        found: list[CharacterContact] = []
        for part in self._parts:
            if part.clearance(at, at) > reach or not self._counts(part, box):
                continue
            other = part.obstacle
            if other.shape.kind == MESH:
                closest = to_triangle(self._shape, pose, other.shape, part.triangle, reach, True)
            else:
                closest = distance(self._shape, pose, other.shape, other.pose, reach, True, zero())
            if closest[0] <= reach:
                found.append(CharacterContact(other, closest[0], closest[1], closest[2]))
        return found

    def sweep(self, at: Vec, move: Vec) -> tuple[float, CharacterContact | None]:
        """The share of `move` that is free, and what stops it."""
        end, half = add(at, move), padded(self.half, SKIN)
        box = union(around(at, half), around(end, half))
        self.gather(box)
        best = no_hit()
        stopper: Obstacle | None = None
        for part in self._parts:
            if part.clearance(at, end) <= SKIN / 2.0 + TOLERANCE and self._counts(part, box):
                hit = self._cast(part, at, move, min(best[0], 1.0))
                if hit[0] < best[0]:
                    best, stopper = hit, part.obstacle
        if stopper is None:
            return 1.0, None
        time, gap, normal, point = best
        share = max(time + (SKIN - gap) / dot(normal, move), 0.0)
        return share, CharacterContact(stopper, SKIN, normal, point)

    def ray(self, origin: Vec, direction: Vec, limit: float) -> RayHit:
        best = FAR, zero()
        for obstacle in self.obstacles:
            hit = raycast(obstacle.shape, obstacle.pose, origin, direction, limit)
            if hit[0] < best[0]:
                best = hit
        return best

    def _counts(self, part: _Part, box: Bounds) -> bool:
        if not overlap(part.bounds, box):
            return False
        return self.ignored is None or part.obstacle not in self.ignored

    def _cast(self, part: _Part, at: Vec, move: Vec, latest: float) -> ShapeHit:
        other, pose = part.obstacle, (at, self._rotation)
        if other.shape.kind == MESH:
            return cast(self._shape, pose, move, other.shape, part.triangle, SKIN / 2.0, latest)
        pose, move = relative(other.pose, pose), unrotate(other.pose[1], move)
        hit = cast(self._shape, pose, move, other.shape, part.triangle, SKIN / 2.0, latest)
        return hit[0], hit[1], rotate(other.pose[1], hit[2]), to_world(other.pose, hit[3])

    def _gather_triangles(self, obstacle: Obstacle, region: Bounds) -> None:
        pose, half = obstacle.pose, scale(sub(region[1], region[0]), 0.5)
        centre = to_local(pose, add(region[0], half))
        for index in obstacle.shape.triangles_in(
            around(centre, turned_half_extents(half, inverse(pose[1])))
        ):
            a, b, c = obstacle.shape.triangle(index)
            a, b, c = to_world(pose, a), to_world(pose, b), to_world(pose, c)
            part = _Part(obstacle, (a, b, c), triangle_bounds((a, b, c)))
            normal = part.normal = unit(cross(sub(b, a), sub(c, a)))
            behind = self._extent(neg(normal))
            part.high = dot(normal, a) + behind
            part.low = dot(normal, a) - (
                self._extent(normal) if self._shape.kind == HULL else behind
            )
            self._parts.append(part)

    def _extent(self, direction: Vec) -> float:
        farthest = placed_support(self._shape, (zero(), self._rotation), direction)
        return dot(farthest, direction) + self._shape.convex_radius
