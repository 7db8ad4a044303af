"""Drop to floor: how far a slot can sink before it rests on what is drawn below it."""

import numpy as np

from tangency.geometry.transforms import Floats, Ints, floats
from tangency_editor.render.palette import Palette
from tangency_editor.render.picking import drawn, piece_mesh, rows_in_column, solid

_PAIRS_AT_ONCE = 200_000


def drop_distance(palette: Palette, slot_id: str, left_out: Ints) -> float:
    """Negative for a slot that has sunk in. With nothing below it, the floor is at y = 0.

    The pieces `left_out` do not count as floor.
    """
    stage, table = palette.stage, palette.stage.table
    own = drawn(palette, stage.rows(stage.family([slot_id])))
    own = firm if len(firm := solid(palette, own)) else own
    if len(own):
        corners = np.concatenate([piece_mesh(palette, row).corners for row in own.tolist()])
    else:
        corners = np.tile(stage.world_matrix(slot_id)[:3, 3], (1, 3, 1))
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    waist = (low[1] + high[1]) / 2 + 1e-6
    on_ground = stage.scene.settings.physics.ground and waist >= 0
    best = low[1] if on_ground else np.inf

    rows = np.setdiff1d(solid(palette, drawn(palette, rows_in_column(table, low, high))), left_out)
    centres, reach = table.boxes(rows)
    under = _under(centres - reach, centres + reach, low, high, waist)
    for top, row in sorted(zip((centres + reach)[under, 1], rows[under], strict=True))[::-1]:
        if low[1] - top >= best:
            break
        floor = piece_mesh(palette, int(row)).corners
        floor = floor[_under(floor.min(axis=1), floor.max(axis=1), low, high, waist)]
        parts = -(-len(floor) * len(corners) // _PAIRS_AT_ONCE)
        for part in np.array_split(floor, min(parts, len(floor))) if parts else ():
            best = min(best, _least_gap(corners, part, waist))
    return float(low[1] if best == np.inf else best)


def _under(lows: Floats, highs: Floats, low: Floats, high: Floats, waist: float) -> Ints:
    """Which boxes are below the waist, and overlap another when seen from above."""
    overlap = (lows[:, ::2] < high[::2] - 1e-9) & (highs[:, ::2] > low[::2] + 1e-9)
    return np.flatnonzero(overlap.all(axis=1) & (lows[:, 1] <= waist))


def _least_gap(above: Floats, below: Floats, waist: float) -> float:
    """Two sets of triangles first meet at a corner of one, or where two edges cross."""
    meetings = (
        _corners_over_faces(above, below),
        _corners_over_faces(below, above)[::-1],
        _crossing_edges(above, below),
    )
    return min(
        float((upper - lower)[lower <= waist].min(initial=np.inf)) for upper, lower in meetings
    )


def _corners_over_faces(corners: Floats, faces: Floats) -> tuple[Floats, Floats]:
    """The heights of the corners that are in line with a face, and of the face there."""
    points = np.unique(corners.reshape(-1, 3), axis=0)[:, None]
    first, one, other = faces[:, 0], faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0]
    u, v = _solve_from_above(one, other, points - first)
    point, face = np.nonzero((u >= -1e-9) & (v >= -1e-9) & (u + v <= 1 + 1e-9))
    rise = u[point, face] * one[face, 1] + v[point, face] * other[face, 1]
    return points[point, 0, 1], first[face, 1] + rise


def _crossing_edges(above: Floats, below: Floats) -> tuple[Floats, Floats]:
    (starts, runs), (others, other_runs) = (
        (each.reshape(-1, 3), (np.roll(each, 1, axis=1) - each).reshape(-1, 3))
        for each in (above, below)
    )
    u, v = _solve_from_above(runs[:, None], -other_runs, others - starts[:, None])
    one, other = np.nonzero((u >= 0) & (u <= 1) & (v >= 0) & (v <= 1))
    return (
        starts[one, 1] + u[one, other] * runs[one, 1],
        others[other, 1] + v[one, other] * other_runs[other, 1],
    )


def _solve_from_above(a: Floats, b: Floats, sum_: Floats) -> tuple[Floats, Floats]:
    """The u and v for which u a + v b is `sum_` in X and Z, or NaN where a and b are in line."""

    def cross(p: Floats, q: Floats) -> Floats:
        return floats(p[..., 0] * q[..., 2] - p[..., 2] * q[..., 0])

    area = cross(a, b)
    area = np.where(abs(area) > 1e-12, area, np.nan)
    return cross(sum_, b) / area, cross(a, sum_) / area
