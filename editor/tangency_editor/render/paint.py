"""A playtest's cells, as the tiles that are drawn on the level."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tangency.geometry.transforms import Floats, Ints, Vector, as_vector
from tangency.playtesting.report import Paint
from tangency_editor.render.camera import Ray
from tangency_editor.render.palette import Rgb, rgb


class PaintStyle(NamedTuple):
    name: str
    color: Rgb
    opacity: float


PAINT_STYLES = {
    Paint.STANDS: PaintStyle("Can stand", rgb(0x1FD6C1), 0.55),
    Paint.NO_WAY_BACK: PaintStyle("No way back", rgb(0x8A3FFC), 0.85),
    Paint.FALLS_OUT: PaintStyle("Falls out", rgb(0xFF4D2E), 0.8),
}
_SAME_FLOOR = 0.3
"""Metres. Cells of one column that are nearer than this in height share a tile."""
_STEEPEST = 1.5
"""A neighbour that rises more than this for each metre is on another floor."""


@dataclass(frozen=True, eq=False)
class Tiles:
    """Each row is a centre, its slope along X and Z, and its Paint. `size` is in metres."""

    rows: Floats
    size: float
    faded: bool = False

    def under(self, ray: Ray, farthest: float) -> Vector | None:
        """The centre of the nearest tile that a ray crosses within a distance."""
        slopes, offsets = self.rows[:, 3:5], self.rows[:, :3] - ray.origin
        rises = offsets[:, 1] - (slopes * offsets[:, ::2]).sum(axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            distances = rises / (ray.direction[1] - slopes @ ray.direction[::2])
            aside = abs(np.outer(distances, ray.direction[::2]) - offsets[:, ::2]).max(axis=1)
        crossed = np.flatnonzero(
            (aside <= self.size / 2) & (distances > 0) & (distances < farthest)
        )
        if not len(crossed):
            return None
        return as_vector(self.rows[crossed[np.argmin(distances[crossed])], :3])


def tiles_of(cells: Floats, size: float) -> Tiles:
    """Lays cells, which are rows of a position and a Paint, on the grid and tilts them to fit."""
    if not len(cells):
        return Tiles(np.zeros((0, 6)), size)
    keys, strides = _sort_keys(cells, size)
    order = np.argsort(keys)
    keys, cells = keys[order], cells[order]
    firsts = np.flatnonzero(np.diff(keys, prepend=-np.inf) > _SAME_FLOOR * 100)
    paints = np.maximum.reduceat(cells[:, 3], firsts)
    keys, points = keys[firsts], cells[firsts, :3]
    slopes = np.column_stack(
        [
            _slopes(points, keys, stride, axis, size)
            for stride, axis in zip(strides, (0, 2), strict=True)
        ]
    )
    middles = (np.floor(points[:, ::2] / size) + 0.5) * size
    heights = points[:, 1] + ((middles - points[:, ::2]) * slopes).sum(axis=1)
    return Tiles(np.column_stack([middles[:, 0], heights, middles[:, 1], slopes, paints]), size)


def _sort_keys(cells: Floats, size: float) -> tuple[Ints, tuple[int, int]]:
    """Numbers that order cells by column and then by centimetre, and their steps along X and Z."""
    grid = np.floor(cells[:, :3] / (size, 0.01, size)).astype(np.int64)
    grid -= grid.min(axis=0)
    along_z = 2 * int(grid[:, 1].max()) + 1000  # So that no height is nearer to the next column.
    along_x = along_z * (int(grid[:, 2].max()) + 2)
    return grid @ np.array((along_x, 1, along_z)), (along_x, along_z)


def _slopes(points: Floats, keys: Ints, stride: int, axis: int, size: float) -> Floats:
    """The gentler of the slopes to the two neighbours, so that a tile beside a step stays flat."""
    sides = []
    for wanted in (keys - stride, keys + stride):
        above = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        below = np.maximum(above - 1, 0)
        nearest = np.where(abs(keys[above] - wanted) < abs(keys[below] - wanted), above, below)
        run = points[nearest, axis] - points[:, axis]
        usable = (abs(keys[nearest] - wanted) <= _STEEPEST * 100 * abs(run)) & (abs(run) > size / 4)
        usable &= abs(run) < 2 * size
        rise = points[nearest, 1] - points[:, 1]
        sides.append(np.divide(rise, run, out=np.full(len(keys), np.inf), where=usable))
    gentler = np.where(abs(sides[0]) < abs(sides[1]), *sides)
    return np.where(np.isfinite(gentler), gentler, 0.0)
