"""The nearest move that a set of planes allows."""

from typing import Final, final

from tangency.kernel.vectors import Vec, add, add_scaled, cross, dot, scale, solve

_TOLERANCE: Final = 1e-9
_INDEPENDENT: Final = 1e-10


@final
class Plane:
    """A move must go at least `least` along the unit `normal`."""

    def __init__(self, normal: Vec, least: float) -> None:
        self.normal = normal
        self.least = least

    def shortfall(self, move: Vec) -> float:
        return self.least - dot(self.normal, move)


def solve_planes(move: Vec, planes: list[Plane]) -> tuple[bool, Vec]:
    """Whether any move satisfies every plane, and the one nearest to `move`.

    A plane that the best move so far breaks must be one that the answer lies on.
    """
    best = move
    for count in range(len(planes)):
        if planes[count].shortfall(best) > _TOLERANCE:
            found, best = _on_plane(move, planes, count)
            if not found:
                return False, move
    return True, best


def _on_plane(move: Vec, planes: list[Plane], index: int) -> tuple[bool, Vec]:
    plane = planes[index]
    best = add_scaled(move, plane.normal, plane.shortfall(move))
    for count in range(index):
        if planes[count].shortfall(best) > _TOLERANCE:
            found, best = _on_edge(move, planes, plane, count)
            if not found:
                return False, move
    return True, best


def _on_edge(move: Vec, planes: list[Plane], first: Plane, index: int) -> tuple[bool, Vec]:
    second = planes[index]
    along = cross(first.normal, second.normal)
    if dot(along, along) < _INDEPENDENT:
        # Two that face the same way are one plane, as far as rounding can tell.
        nearest = add_scaled(move, first.normal, max(first.shortfall(move), second.shortfall(move)))
        return dot(first.normal, second.normal) > 0.0, nearest
    wanted = first.shortfall(move), second.shortfall(move), 0.0
    best = add(move, solve((first.normal, second.normal, along), wanted))
    for count in range(index):
        short, rate = planes[count].shortfall(best), dot(planes[count].normal, along)
        if short > _TOLERANCE:
            if rate * rate < _INDEPENDENT * dot(along, along):
                return False, move
            best = add(best, scale(along, short / rate))
            for earlier in range(count):
                if planes[earlier].shortfall(best) > _TOLERANCE:
                    return False, move
    return True, best
