"""Drop to floor: how far a slot can sink before it rests on what is drawn below it."""

import numpy as np

from tangency.geometry.transforms import Floats, Ints, floats
from tangency.kernel.box_tree import tree_of
from tangency_editor.render.palette import Palette
from tangency_editor.render.picking import drawn, opaque, rows_in_column

_PAIRS_AT_ONCE = 4_000
"""Pairs of triangles tested together. They are sorted, so the first batches usually suffice."""


def drop_distance(palette: Palette, slot_id: str, ignored: Ints) -> float:
    """How far a slot can move down, or a negative distance if it has sunk in.

    Only surfaces below the slot's middle count, and not those of the rows `ignored`. With none, the
    floor is at y = 0.
    """
    render_scene, table = palette.render_scene, palette.render_scene.table
    own = drawn(palette, render_scene.rows(render_scene.subtrees([slot_id])))
    own = own_opaque if len(own_opaque := opaque(palette, own)) else own
    if len(own):
        corners = np.concatenate([render_scene.mesh(row).corners for row in own.tolist()])
    else:
        corners = np.tile(render_scene.world_matrix(slot_id)[:3, 3], (1, 3, 1))
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    middle_y = (low[1] + high[1]) / 2 + 1e-6
    on_ground = render_scene.scene.settings.physics.ground and middle_y >= 0
    best = low[1] if on_ground else np.inf

    footprints = tree_of(*_footprints(corners))
    rows = np.setdiff1d(opaque(palette, drawn(palette, rows_in_column(table, low, high))), ignored)
    centres, half_sizes = table.boxes(rows)
    under = _under(centres - half_sizes, centres + half_sizes, low, high, middle_y)
    for top, row in sorted(zip((centres + half_sizes)[under, 1], rows[under], strict=True))[::-1]:
        if low[1] - top >= best:
            break
        floor = render_scene.mesh(int(row)).corners
        floor = floor[_under(floor.min(axis=1), floor.max(axis=1), low, high, middle_y)]
        if len(floor):
            below, above = footprints.overlapping_each(*_footprints(floor))
            best = _least_gap(corners, floor, above, below, middle_y, best)
    return float(low[1] if best == np.inf else best)


def _under(lows: Floats, highs: Floats, low: Floats, high: Floats, middle_y: float) -> Ints:
    """The boxes that reach below `middle_y`, and overlap `low` to `high` as seen from above."""
    overlap = (lows[:, ::2] < high[::2] - 1e-9) & (highs[:, ::2] > low[::2] + 1e-9)
    return np.flatnonzero(overlap.all(axis=1) & (lows[:, 1] <= middle_y))


def _footprints(triangles: Floats) -> tuple[Floats, Floats]:
    """The triangles' bounds as seen from above."""
    return triangles.min(axis=1) * (1, 0, 1) - 1e-6, triangles.max(axis=1) * (1, 0, 1) + 1e-6


def _least_gap(
    own: Floats, floor: Floats, above: Ints, below: Ints, middle_y: float, best: float
) -> float:
    """The least vertical gap over some pairs of triangles, or `best` if that is less.

    Two triangles first meet at a corner of one, or where their edges cross.
    """
    bounds = own[:, :, 1].min(axis=1)[above] - floor[:, :, 1].max(axis=1)[below]
    order = np.argsort(bounds)
    for start in range(0, len(order), _PAIRS_AT_ONCE):
        if bounds[order[start]] >= best:
            break
        part = order[start : start + _PAIRS_AT_ONCE]
        first, second = own[above[part]], floor[below[part]]
        for upper, lower in (
            _corners_over_faces(first, second),
            _corners_over_faces(second, first)[::-1],
            _crossing_edges(first, second),
        ):
            best = float((upper - lower)[lower <= middle_y].min(initial=best))
    return best


def _corners_over_faces(corners: Floats, faces: Floats) -> tuple[Floats, Floats]:
    """For each corner directly above or below its pair's face: its height, and the face's there."""
    first, one, other = faces[:, :1], faces[:, 1:2] - faces[:, :1], faces[:, 2:] - faces[:, :1]
    u, v = _solve_from_above(one, other, corners - first)
    over = (u >= -1e-9) & (v >= -1e-9) & (u + v <= 1 + 1e-9)
    return corners[..., 1][over], (first[..., 1] + u * one[..., 1] + v * other[..., 1])[over]


def _crossing_edges(above: Floats, below: Floats) -> tuple[Floats, Floats]:
    """The heights of both edges wherever a pair's edges cross, as seen from above."""
    starts, others = above[:, :, None], below[:, None]
    runs, other_runs = np.roll(starts, 1, axis=1) - starts, np.roll(others, 1, axis=2) - others
    u, v = _solve_from_above(runs, -other_runs, others - starts)
    cross = (u >= 0) & (u <= 1) & (v >= 0) & (v <= 1)
    upper, lower = starts[..., 1] + u * runs[..., 1], others[..., 1] + v * other_runs[..., 1]
    return upper[cross], lower[cross]


def _solve_from_above(a: Floats, b: Floats, sum_: Floats) -> tuple[Floats, Floats]:
    """The u and v for which u a + v b is `sum_` in X and Z, or NaN where a and b are in line."""

    def cross(p: Floats, q: Floats) -> Floats:
        return floats(p[..., 0] * q[..., 2] - p[..., 2] * q[..., 0])

    area = cross(a, b)
    area = np.where(abs(area) > 1e-12, area, np.nan)
    return cross(sum_, b) / area, cross(a, sum_) / area
