"""Covers a flat region that has only square corners with overlapping rectangles."""

import numpy as np

from tangency.geometry.transforms import Floats, floats

_SAME = 1e-4
_MOST_LINES = 64


def covering_rectangles(triangles: Floats, area: float) -> list[Floats]:
    """Each rectangle is its low and its high corner. There are none if the outline slants.

    `triangles` is (n, 3, 2), all wound one way, and `area` is theirs. The rectangles are as large
    as they can be, so that few of their edges cross the region.
    """
    starts, ends = triangles.reshape(-1, 2), np.roll(triangles, -1, axis=1).reshape(-1, 2)
    upright = np.abs(starts[:, 0] - ends[:, 0]) < _SAME
    starts, ends = starts[upright], ends[upright]
    xs, ys = _lines(starts[:, 0]), _lines(np.append(starts[:, 1], ends[:, 1]))
    if len(xs) < 2 or len(xs) * len(ys) > 2**22:
        return []
    # An edge that two triangles share runs once each way, so only the outline is left in the sum.
    winding = np.zeros((len(xs), len(ys)), np.int64)
    for points, sign in ((starts, 1), (ends, -1)):
        cells = np.searchsorted(xs, starts[:, 0] - _SAME), np.searchsorted(ys, points[:, 1] - _SAME)
        np.add.at(
            winding, (np.minimum(cells[0], len(xs) - 1), np.minimum(cells[1], len(ys) - 1)), sign
        )
    kept_x, kept_y = winding.any(axis=1), winding.any(axis=0)
    if not 2 <= kept_x.sum() <= _MOST_LINES or kept_y.sum() > _MOST_LINES:
        return []
    xs, ys, winding = (
        xs[kept_x],
        ys[kept_y],
        winding[kept_x][:, kept_y].cumsum(axis=1).cumsum(axis=0),
    )
    inside = winding[:-1, :-1] != 0
    if winding[-1].any() or abs(np.diff(xs) @ inside @ np.diff(ys) - area) > 1e-4 * area:
        return []
    found = set()
    for column, cells in enumerate(inside):
        for low, high in np.flatnonzero(np.diff(cells, prepend=False, append=False)).reshape(-1, 2):
            gaps = np.flatnonzero(~inside[:, low:high].all(axis=1))
            first, last = (
                gaps[gaps < column].max(initial=-1) + 1,
                gaps[gaps > column].min(initial=len(inside)),
            )
            found.add((xs[first], ys[low], xs[last], ys[high]))
    return [floats(corners).reshape(2, 2) for corners in sorted(found)]


def _lines(values: Floats) -> Floats:
    """The distinct values, in order."""
    ordered = np.sort(values)
    return ordered.compress(np.diff(ordered, prepend=-np.inf) > _SAME)
