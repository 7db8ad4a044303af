"""Floors that were not reached, joined into islands, so that targets on one are reported once."""

from collections.abc import Iterator
from math import hypot

from tangency.kernel.rays import raycast
from tangency.kernel.vectors import FAR, Vec, add, highest, length, lowest, sub, unit
from tangency.playtesting.aiming import SPACING
from tangency.playtesting.explorer import Explorer
from tangency.playtesting.graph import Place

_NEXT_TO = 1.6 * SPACING
_LEVEL = 0.6
_BELOW = 3.0
"""Metres. A target this far over a floor is taken to be reached from it."""
_LARGEST = 2000
"""Spots."""


class Islands:
    """An island is named by its first spot."""

    def __init__(self, explorer: Explorer) -> None:
        self._found, self._aimer = explorer.found, explorer.aimer(explorer.found.base)
        self._island_of: dict[Vec, Vec] = {}

    def at(self, point: Vec) -> Vec | None:
        below = [x for x in self._spots_by(point) if -_LEVEL < point[1] - x[1] < _BELOW]
        first = min(below, key=lambda each: length(sub(each, point)), default=None)
        if first is None or first in self._island_of:
            return first and self._island_of[first]
        self._island_of[first], spots = first, [first]
        for spot in spots:
            for each in self._spots_by(spot) if len(spots) < _LARGEST else ():
                is_new = each not in self._island_of and abs(each[1] - spot[1]) < _LEVEL
                if is_new and self._is_open_between(spot, each):
                    self._island_of[each] = first
                    spots.append(each)
        return first

    def _spots_by(self, point: Vec) -> Iterator[Vec]:
        for each in self._aimer.spots_near(point, _NEXT_TO):
            is_next = hypot(each[0] - point[0], each[2] - point[2]) < _NEXT_TO
            if is_next and not self._found.is_painted(Place(each)):
                yield each

    def _is_open_between(self, a: Vec, b: Vec) -> bool:
        waist, branch = (0.0, self._found.half[1], 0.0), self._found.base.branch
        a, b = add(a, waist), add(b, waist)
        return all(
            raycast(each.shape, each.pose, a, unit(sub(b, a)), length(sub(b, a)))[0] == FAR
            for each in branch.forecast.obstacles((lowest(a, b), highest(a, b)), branch.settles_at)
        )
