"""The convex parts of an obstacle near a character, each with a plane that separates the two.

They are kept on the obstacle from move to move. They only rule out what cannot be touched, so a
move's result does not depend on what was kept.
"""

from typing import Final, cast, final

from librt.vecs import append, vec
from mypy_extensions import mypyc_attr

from tangency.kernel.shapes import (
    MESH,
    BakedShape,
    Triangle,
    bounds_of,
    no_triangle,
    placed_support,
    triangle_bounds,
    triangle_support,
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
    is_zero,
    lerp,
    neg,
    same_rotation,
    sub,
    to_local,
    to_world,
    unit,
    zero,
)
from tangency.physics.obstacle import Obstacle

_ROOM: Final = 0.3
"""Metres. Triangles are gathered this far past what is needed, which lasts a few steps' walk."""
_HEADROOM: Final = 0.6
"""The same upward and downward, which covers a step up and a search for the ground."""
_ROUNDING: Final = 1e-5


@final
@mypyc_attr(acyclic=True)
class Part:
    """A convex obstacle, or one triangle of a mesh, in the world."""

    def __init__(self, triangle: Triangle, bounds: Bounds) -> None:
        self.triangle = triangle
        self.bounds = bounds
        self.normal = zero()
        self.offset = FAR

    def least_gap(self, centre: Vec) -> float:
        """For the character at that place. It is linear, so the ends of a sweep bound it."""
        return dot(self.normal, centre) - self.offset


@final
@mypyc_attr(acyclic=True)
class PartCache:
    """It holds for one pose of the obstacle, and one shape and rotation of the character."""

    def __init__(self, obstacle: Obstacle, character: BakedShape, rotation: Quat) -> None:
        self._shape = obstacle.shape
        self._pose = obstacle.pose
        self._character = character
        self._rotation = rotation
        self._region: Bounds = ((FAR, FAR, FAR), (-FAR, -FAR, -FAR))
        self._parts = vec[Part]()
        if obstacle.shape.kind != MESH:
            bounds = bounds_of(obstacle.shape, obstacle.pose, 0.0)
            self._parts = append(self._parts, Part(no_triangle(), bounds))

    def holds_for(self, obstacle: Obstacle, character: BakedShape, rotation: Quat) -> bool:
        return (
            self._shape is obstacle.shape
            and self._character is character
            and is_zero(sub(self._pose[0], obstacle.pose[0]))
            and same_rotation(self._pose[1], obstacle.pose[1])
            and same_rotation(self._rotation, rotation)
        )

    def covering(self, box: Bounds) -> vec[Part]:
        """All the parts in a box, and some others."""
        if self._shape.kind == MESH and not contains(self._region, box):
            self._gather(box)
        return self._parts

    def separate(self, part: Part, normal: Vec) -> None:
        """Gives a part the plane with that normal, which points toward the character."""
        shape, character = self._shape, self._character
        if shape.kind == MESH:
            top = triangle_support(part.triangle, normal)
        else:
            top = placed_support(shape, self._pose, normal)
        bottom = placed_support(character, (zero(), self._rotation), neg(normal))
        radii = shape.convex_radius + character.convex_radius
        part.normal, part.offset = normal, dot(normal, sub(top, bottom)) + radii + _ROUNDING

    def _gather(self, box: Bounds) -> None:
        shape, pose, centre = self._shape, self._pose, lerp(box[0], box[1], 0.5)
        half = add(sub(box[1], centre), (_ROOM, _HEADROOM, _ROOM))
        local = around(to_local(pose, centre), turned_half_extents(half, inverse(pose[1])))
        indices = shape.triangles_in(local)
        parts = vec[Part](capacity=len(indices))
        for index in indices:
            a, b, c = shape.triangle(index)
            a, b, c = to_world(pose, a), to_world(pose, b), to_world(pose, c)
            part = Part((a, b, c), triangle_bounds((a, b, c)))
            face = unit(cross(sub(b, a), sub(c, a)))
            self.separate(part, face if dot(face, sub(centre, a)) >= 0.0 else neg(face))
            parts = append(parts, part)
        self._region, self._parts = around(centre, half), parts


def refresh_parts(obstacle: Obstacle, character: BakedShape, rotation: Quat) -> None:
    if obstacle.parts is None or not parts_of(obstacle).holds_for(obstacle, character, rotation):
        obstacle.parts = PartCache(obstacle, character, rotation)


def parts_of(obstacle: Obstacle) -> PartCache:
    return cast(PartCache, obstacle.parts)
