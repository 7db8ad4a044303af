"""The solids round one character in one step, and the questions that it can ask of them."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import mypyc_attr

from tangency.character.parts import Part, parts_of, refresh_parts
from tangency.kernel.cast import TOLERANCE, ShapeHit, cast, no_hit
from tangency.kernel.distance import distance, to_triangle
from tangency.kernel.gjk import Closest
from tangency.kernel.rays import RayHit, is_inside, raycast
from tangency.kernel.shapes import MESH, BakedShape, half_bounds
from tangency.kernel.vectors import (
    FAR,
    Quat,
    Vec,
    add,
    around,
    dot,
    is_zero,
    overlap,
    padded,
    relative,
    rotate,
    sub,
    to_local,
    to_world,
    union,
    unrotate,
    zero,
)
from tangency.physics.contact_settings import END_GAP
from tangency.physics.obstacle import Obstacle

SKIN: Final = 0.002
"""Metres. The gap that a character keeps. Sweeps stop at half of it, so flush seams never catch."""


@final
@mypyc_attr(acyclic=True)
class CharacterContact:
    """The normal points toward the character, and the point is on the obstacle."""

    def __init__(self, obstacle: Obstacle, gap: float, normal: Vec, point: Vec) -> None:
        self.obstacle = obstacle
        self.gap = gap
        self.normal = normal
        self.point = point


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Surroundings:
    """Places are those of the centre of the character's shape. Obstacles are as the step ends."""

    def __init__(self, shape: BakedShape, rotation: Quat, obstacles: list[Obstacle]) -> None:
        self.obstacles = obstacles
        self.half = half_bounds(shape, rotation)
        self._shape = shape
        self._rotation = rotation
        self._measured_at: Vec = (FAR, FAR, FAR)
        self._measured = vec[CharacterContact]()
        for obstacle in obstacles:
            refresh_parts(obstacle, shape, rotation)

    def among(self, obstacles: list[Obstacle]) -> "Surroundings":
        return Surroundings(self._shape, self._rotation, obstacles)

    def find(self, number: int) -> Obstacle | None:
        for obstacle in self.obstacles:
            if obstacle.number == number:
                return obstacle
        return None

    def near(self, at: Vec, reach: float) -> vec[CharacterContact]:
        """`reach` is at most END_GAP. The result may be shared, so must not be appended to."""
        if not is_zero(sub(at, self._measured_at)):
            self._measured_at, self._measured = at, self._measure(at)
        for contact in self._measured:
            if contact.gap > reach:
                return vec[CharacterContact]([each for each in self._measured if each.gap <= reach])
        return self._measured

    def sweep(self, at: Vec, move: Vec) -> tuple[float, CharacterContact | None]:
        """The share of `move` that is free, and what stops it."""
        end, half = add(at, move), padded(self.half, SKIN)
        box = union(around(at, half), around(end, half))
        best = no_hit()
        stopper: Obstacle | None = None
        for obstacle in self.obstacles:
            if _is_within(obstacle, at):
                continue
            for part in parts_of(obstacle).covering(box):
                is_clear = min(part.least_gap(at), part.least_gap(end)) > SKIN / 2.0 + TOLERANCE
                if not is_clear and overlap(part.bounds, box):
                    hit = self._cast(obstacle, part, at, move, min(best[0], 1.0))
                    if hit[0] < best[0]:
                        best, stopper = hit, obstacle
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

    def _measure(self, at: Vec) -> vec[CharacterContact]:
        box = around(at, padded(self.half, END_GAP))
        found = vec[CharacterContact]()
        for obstacle in self.obstacles:
            if _is_within(obstacle, at):
                pose, other = (at, self._rotation), obstacle.shape
                gap, normal, point = distance(
                    self._shape, pose, other, obstacle.pose, END_GAP, True, zero()
                )
                found = append(found, CharacterContact(obstacle, gap, normal, point))
                continue
            cache = parts_of(obstacle)
            for part in cache.covering(box):
                if part.least_gap(at) <= END_GAP and overlap(part.bounds, box):
                    gap, normal, point = self._distance(obstacle, part, at)
                    cache.separate(part, normal)
                    if gap <= END_GAP:
                        found = append(found, CharacterContact(obstacle, gap, normal, point))
        return found

    def _distance(self, other: Obstacle, part: Part, at: Vec) -> Closest:
        pose = at, self._rotation
        if other.shape.kind == MESH:
            return to_triangle(self._shape, pose, other.shape, part.triangle, END_GAP, True)
        return distance(self._shape, pose, other.shape, other.pose, END_GAP, True, zero())

    def _cast(self, other: Obstacle, part: Part, at: Vec, move: Vec, latest: float) -> ShapeHit:
        pose = at, self._rotation
        if other.shape.kind == MESH:
            return cast(self._shape, pose, move, other.shape, part.triangle, SKIN / 2.0, latest)
        pose, move = relative(other.pose, pose), unrotate(other.pose[1], move)
        hit = cast(self._shape, pose, move, other.shape, part.triangle, SKIN / 2.0, latest)
        return hit[0], hit[1], rotate(other.pose[1], hit[2]), to_world(other.pose, hit[3])


def _is_within(obstacle: Obstacle, at: Vec) -> bool:
    """Inside a filled mesh, its triangles would hold the character in. It is pushed out instead."""
    return obstacle.shape.is_filled and is_inside(obstacle.shape, to_local(obstacle.pose, at))
