"""Places to aim at, found from the geometry: where a user might stand, and holes in a floor."""

import math
from typing import Final

from tangency.character.response import response_of
from tangency.character.surroundings import Surroundings
from tangency.kernel.distance import distance
from tangency.kernel.rays import raycast
from tangency.kernel.shapes import MESH, BakedShape, bounds_of, half_bounds, turned_half_extents
from tangency.kernel.vectors import (
    FAR,
    Bounds,
    Pose,
    Vec,
    add,
    around,
    cross,
    highest,
    inverse,
    is_zero,
    lerp,
    lowest,
    padded,
    rotate,
    scale,
    sub,
    to_local,
    to_world,
    unit,
    zero,
)
from tangency.search.forecast import Forecast
from tangency.search.moves import UserState

_HOLE_GRID: Final = 0.05
_MOST_FLOORS: Final = 32


def tops(shape: BakedShape, pose: Pose, region: Bounds, cell: float, least_up: float) -> list[Vec]:
    """Points on what faces up: one in each cell's column, and some on what is too thin for that."""
    own = bounds_of(shape, pose, 0.0)
    low, high = highest(own[0], region[0]), lowest(own[1], region[1])
    found: list[Vec] = []
    for i in range(math.ceil(low[0] / cell - 0.5), math.floor(high[0] / cell - 0.5) + 1):
        for k in range(math.ceil(low[2] / cell - 0.5), math.floor(high[2] / cell - 0.5) + 1):
            found += _below(shape, pose, ((i + 0.5) * cell, own[1][1], (k + 0.5) * cell), least_up)
    for x, y, z in _middles(shape, pose, (low, high), cell, least_up):
        if low[0] <= x <= high[0] and low[2] <= z <= high[2]:
            top = y if shape.kind == MESH else own[1][1]
            found += _below(shape, pose, (x, top, z), least_up)[:1]
    return found


def _below(shape: BakedShape, pose: Pose, start: Vec, least_up: float) -> list[Vec]:
    found: list[Vec] = []
    x, y, z = start[0], start[1] + 0.01, start[2]
    for _ in range(_MOST_FLOORS if shape.kind == MESH else 1):
        drop, normal = raycast(shape, pose, (x, y, z), (0.0, -1.0, 0.0), 1e4)
        if drop == FAR:
            break
        if normal[1] >= least_up:
            found.append((x, y - drop, z))
        y -= drop + 0.01
    return found


def _middles(shape: BakedShape, pose: Pose, box: Bounds, cell: float, least_up: float) -> list[Vec]:
    """Of a mesh's level triangles, or along the length of a narrow convex shape."""
    if shape.kind == MESH:
        centre = lerp(box[0], box[1], 0.5)
        half = turned_half_extents(sub(box[1], centre), inverse(pose[1]))
        by_cell: dict[tuple[int, int, int], Vec] = {}
        for index in shape.triangles_in(around(to_local(pose, centre), half)):
            a, b, c = shape.triangle(index)
            if abs(rotate(pose[1], unit(cross(sub(b, a), sub(c, a))))[1]) >= least_up:
                x, y, z = to_world(pose, scale(add(add(a, b), c), 1.0 / 3.0))
                by_cell[math.floor(x / cell), math.floor(y / cell), math.floor(z / cell)] = x, y, z
        return list(by_cell.values())
    x, y, z = padded(shape.half_extents, shape.convex_radius)
    if min(x, y, z) > cell:
        return []
    axes = [rotate(pose[1], each) for each in [(x, 0.0, 0.0), (0.0, y, 0.0), (0.0, 0.0, z)]]
    axis = max(axes, key=_level_length)
    count = min(math.ceil(2.0 * _level_length(axis) / cell), 1000)
    return [add(pose[0], scale(axis, (2.0 * n + 1.0) / count - 1.0)) for n in range(count)]


def _level_length(axis: Vec) -> float:
    return math.hypot(axis[0], axis[2])


def has_room(forecast: Forecast, user: UserState, feet: Vec) -> bool:
    """Whether the user would fit there, give or take a slope."""
    shape, rotation = forecast.settings_at(user.step).shape, user.character.pose[1]
    half = half_bounds(shape, rotation)
    pose = add(feet, (0.0, half[1] + half[0] / 4.0, 0.0)), rotation
    for each in forecast.near(bounds_of(shape, pose, 0.0)):
        is_solid = each.blocks and is_zero(each.obstacle.solid_side)
        if is_solid and each.is_there(user.step) and not each.changes_after(user.step):
            other, there = each.obstacle.shape, each.pose_at(user.step)
            if distance(shape, pose, other, there, 0.0, True, zero())[0] < -half[0] / 2.0:
                return False
    return True


def hole_near(forecast: Forecast, user: UserState, column: Vec) -> Vec | None:
    """If a column by the user has no floor: a place close by where the user would drop through."""
    settings, centre = forecast.settings_at(user.step), user.centre()
    half = half_bounds(settings.shape, user.character.pose[1])
    width, drop = max(half[0], half[2]), settings.step_height + half[0]
    box = around(centre, add(half, (3.0 * width, 2.0 * drop, 3.0 * width)))
    obstacles = forecast.obstacles(box, user.step)
    nearby = Surroundings(settings.shape, user.character.pose[1], obstacles)
    start = column[0], centre[1], column[2]
    if nearby.ray(start, (0.0, -1.0, 0.0), half[1] + drop)[0] < FAR:
        return None
    count, total, free = math.ceil(width / _HOLE_GRID) + 2, zero(), 0
    for i in range(-count, count + 1):
        for k in range(-count, count + 1):
            above = add(start, (i * _HOLE_GRID, width, k * _HOLE_GRID))
            drops = nearby.sweep(above, (0.0, -width - drop, 0.0))[1] is None
            if drops and len(nearby.near(above, 0.0)) == 0:
                total, free = add(total, above), free + 1
    return scale(total, 1.0 / free) if free else None


def floor_below(forecast: Forecast, point: Vec, step: int, depth: float) -> bool:
    """Whether something to stand on is within `depth` below a point."""
    for each in forecast.obstacles((sub(point, (0.0, depth, 0.0)), point), step):
        drop, normal = raycast(each.shape, each.pose, point, (0.0, -1.0, 0.0), depth)
        if drop < FAR and normal[1] >= response_of(each).least_up:
            return True
    return False
