"""Which places are worth a jump from, for a given point to land on."""

from collections.abc import Iterator, Sequence
from math import sqrt, tau

import numpy as np
from numpy.typing import NDArray

from tangency.kernel.vectors import Vec, length, level
from tangency.playtesting.graph import Visit
from tangency.playtesting.outcomes import feet_of
from tangency.search.moves import JUMP, LEAP

_LEDGE = 0.4
"""Metres above the top of a jump, on which a round foot may still catch."""
_SLACK = 2.0
"""Metres beyond a jump's length: for the run-up, the user's width, and a point inside its floor."""
_BACK_OFF = (0.0, 0.7, 1.5)
"""An overhang is climbed from farther away than the nearest place."""
_SECTORS = 6
_RUN_UP = 1.5


class TakeOffs:
    """The arithmetic here only chooses what to try. It errs toward too much."""

    def __init__(self, visits: Sequence[Visit]) -> None:
        from scipy.spatial import KDTree  # Slow to import.

        self.visits = visits
        self.feet = np.array([feet_of(each.state, each.branch) for each in visits])
        self._rise, self._speed, self._gravity = np.array(list(map(_launch, visits))).T
        self._is_at_edge = np.array(
            [each.node.is_at_edge or each.node.place.kind is not None for each in visits]
        )
        self._tree = KDTree(self.feet[:, ::2])
        self.top = float((self.feet[:, 1] + self._rise**2 / (2 * self._gravity)).max()) + _LEDGE
        self._best = float(self._rise.max()), float(self._speed.max()), float(self._gravity.min())

    def farthest(self, height: float) -> float:
        """No jump lands at that height from farther away."""
        rise, speed, gravity = self._best
        return speed * (rise + sqrt(2 * gravity * max(self.top - height, 0))) / gravity + _SLACK

    def toward(self, point: Vec) -> Iterator[tuple[float, int, Visit, int]]:
        """A distance, a sector round the point, a visit, and the kind of jump."""
        if point[1] > self.top:
            return
        near = self._tree.query_ball_point(point[::2], self.farthest(point[1]), return_sorted=True)
        rows = np.array(near, np.int64)
        gaps, spare = self._measure(rows, point)
        order = np.argsort(gaps[spare >= 0], kind="stable")
        rows, gaps = rows[spare >= 0][order], gaps[spare >= 0][order]
        if len(rows) == 0:
            return
        is_above = point[1] > self.feet[rows[0], 1] + _LEDGE
        for number, back in enumerate(_BACK_OFF if is_above else _BACK_OFF[:1]):
            if (index := np.searchsorted(gaps, gaps[0] + back)) < len(rows):
                yield float(gaps[index]), -1 - number, self.visits[rows[index]], JUMP
        rows, gaps = rows[self._is_at_edge[rows]], gaps[self._is_at_edge[rows]]
        x, _, z = (self.feet[rows] - point).T
        sectors = (np.arctan2(z, x) / tau * _SECTORS).round().astype(int) % _SECTORS
        for sector, index in zip(*np.unique(sectors, return_index=True), strict=True):
            kind = LEAP if gaps[index] > _RUN_UP else JUMP
            yield float(gaps[index]), int(sector), self.visits[rows[index]], kind

    def nearest(self, points: Sequence[Vec], count: int) -> list[Vec]:
        """The points that are nearest to a take-off, among those that are not too high."""
        low = [each for each in points if each[1] <= self.top]
        gaps = self._tree.query(np.reshape(low, (-1, 3))[:, ::2])[0]
        return [low[row] for row in np.argsort(gaps, kind="stable")[:count]]

    def most_hopeful(self, point: Vec, count: int) -> list[Visit]:
        """Those whose jumps should come nearest, whether or not they reach."""
        rows = np.arange(len(self.visits))
        gaps, spare = self._measure(rows, point)
        by_spare, by_gap = np.argsort(-spare, kind="stable"), np.argsort(gaps, kind="stable")
        at_edge = by_spare[self._is_at_edge[by_spare]]
        chosen = (*by_spare[: count * 2 : 4], *at_edge[:count], *by_gap[:2])
        return [self.visits[row] for row in dict.fromkeys(chosen)]

    def _measure(
        self, rows: NDArray[np.int64], point: Vec
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The level distances, and the jump to spare, which is negative if it falls short."""
        x, up, z = (point - self.feet[rows]).T
        rise, gravity, gaps = self._rise[rows], self._gravity[rows], np.hypot(x, z)
        below_top = rise**2 / (2 * gravity) + _LEDGE - up
        seconds = rise / gravity + np.sqrt(2 * below_top.clip(0) / gravity)
        spare = self._speed[rows] * seconds + _SLACK - gaps
        return gaps, np.where(below_top < 0, below_top + spare.clip(max=0) - gaps / 100, spare)


def _launch(visit: Visit) -> tuple[float, float, float]:
    """The upward speed, the level speed, and gravity."""
    settings, me = visit.branch.forecast.settings_at(visit.state.step), visit.state.character
    rise = settings.jump_speed if visit.state.is_resting() else me.velocity[1]
    speed = max(settings.speed, length(level(me.velocity))) + length(level(me.carried))
    return max(rise + me.carried[1], 0.0), speed, -settings.gravity[1]
