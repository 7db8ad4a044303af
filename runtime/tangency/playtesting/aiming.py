"""Jumps that are aimed at what a layer has not reached: floors, triggers and special surfaces."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from math import ceil, dist, floor

import numpy as np

from tangency.character.response import response_of
from tangency.kernel.distance import gap_between_bounds
from tangency.kernel.shapes import bounds_of
from tangency.kernel.vectors import FAR, Bounds, Pose, Vec, around, highest, lowest
from tangency.playtesting import planning
from tangency.playtesting.exploration import Exploration
from tangency.playtesting.graph import Attempt, Layer, Place, Visit
from tangency.playtesting.take_offs import TakeOffs
from tangency.search.moves import JUMP, LEAP, WALK, Move
from tangency.search.spots import has_room, tops
from tangency.search.trajectory import Trajectory
from tangency.search.trial import at_home

SPACING = 1.0
"""Metres between the spots on a floor."""
_TILE = 8.0
_MOST_TILES_AWAY = 4
_NEARER = 0.3
"""Metres by which a take-off must beat the last from that side, to be tried."""
_REACH_TO_MOVER = 7.0
_FLIGHT_SECONDS = 0.7
_MOST_CURVES = 6000


class Aimer:
    """For one layer. A spot is a place where the geometry says that the user might stand."""

    def __init__(self, found: Exploration, layer: Layer, avoided: frozenset[str]) -> None:
        self._found, self._layer, self._avoided = found, layer, avoided
        self._forecast = layer.branch.forecast
        self._user = layer.branch.start.copy()
        if not layer.is_passing:
            self._user.step = layer.branch.settles_at + 1
        self._tiles: dict[tuple[int, int], list[Vec]] = {}
        self._curved: set[tuple[Vec, Visit]] = set()
        self._tried: dict[tuple[Vec, int, int], float] = {}

    def attempts(self, visits: Sequence[Visit]) -> list[Attempt]:
        """Short jumps come first. One that lands makes the rest needless."""
        take_offs, ranked = TakeOffs(visits), []
        aims: list[tuple[Place | str, Vec]] = [*self.unreached_spots(take_offs), *self._untouched()]
        for wanted, point in aims:
            for gap, sector, visit, kind in take_offs.toward(point):
                key = point, sector, round(visit.state.centre()[1])
                if gap < self._tried.get(key, FAR) - _NEARER:
                    self._tried[key] = gap
                    ranked.append((gap, Attempt(visit, Move(kind, point), wanted)))
        ranked += [each for visit in visits for each in self.at_movers(visit)]
        return [attempt for _, attempt in sorted(ranked, key=lambda each: each[0])]

    def at_exits(self, take_offs: TakeOffs) -> Iterator[Attempt]:
        """At each trigger and special surface, though it has been reached from elsewhere."""
        for each in self._to_touch:
            for point in () if self._is_moving(each) else self.points_on(each, each.home):
                yield from (
                    Attempt(x, Move(kind, point)) for *_, x, kind in take_offs.toward(point)
                )

    def curves_near(self, points: Sequence[Vec], reach: float) -> list[Attempt]:
        take_offs, found = TakeOffs([node.visit for node in self._layer.nodes]), list[Attempt]()
        near = {x: dist(x, point) for point in points for x in self.spots_near(point, reach)}
        spots = (x for x in sorted(near, key=near.__getitem__) if not self._is_reached(x))
        for spot in spots:
            for _, _, visit, kind in take_offs.toward(spot) if near[spot] < reach else ():
                if (spot, visit) not in self._curved and len(found) < _MOST_CURVES:
                    self._curved.add((spot, visit))
                    found += planning.curves(Attempt(visit, Move(kind, spot), Place(spot)))
        return found

    def spots_near(self, point: Vec, reach: float) -> Iterator[Vec]:
        """Those of the tiles that come within reach."""
        low, high = map(_tile_of, around(point, (reach, 0.0, reach)))
        for tile in product(range(low[0], high[0] + 1), range(low[1], high[1] + 1)):
            yield from self.spots_in(tile)

    def unreached_spots(self, take_offs: TakeOffs) -> Iterator[tuple[Place, Vec]]:
        reach = take_offs.farthest(max(self._forecast.lowest, take_offs.top - 50))
        away = min(ceil(reach / _TILE), _MOST_TILES_AWAY)
        own = np.unique(np.floor(take_offs.feet[:, ::2] / _TILE).astype(int), axis=0).tolist()
        steps = range(-away, away + 1)
        for tile in sorted({(x + i, z + k) for x, z in own for i in steps for k in steps}):
            spots = self._tiles[tile] = [x for x in self.spots_in(tile) if not self._is_reached(x)]
            yield from ((Place(each), each) for each in spots)

    def spots_in(self, tile: tuple[int, int]) -> list[Vec]:
        """On what keeps still. Some that have been reached are left out."""
        if tile not in self._tiles:
            low, high = self._found.region
            x, z = tile[0] * _TILE, tile[1] * _TILE
            box = highest(low, (x, -FAR, z)), lowest(high, (x + _TILE, FAR, z + _TILE))
            box = (box[0][0], -FAR, box[0][2]), (box[1][0], FAR, box[1][2])
            step, near = self._user.step, self._forecast.near(box)
            still = (x for x in near if x.blocks and x.is_there(step) and not self._is_moving(x))
            points = (point for each in still for point in _tops(each, each.pose_at(step), box))
            unreached = {_spot_key(each): each for each in points if not self._is_reached(each)}
            self._tiles[tile] = [
                x for x in unreached.values() if has_room(self._forecast, self._user, x)
            ]
        return self._tiles[tile]

    def points_on(self, collider: Trajectory, pose: Pose) -> list[Vec]:
        """Where the feet might go for the user to touch it."""
        low, high = bounds_of(collider.obstacle.shape, pose, 0.0)
        xs, zs = (_spread(low[axis], high[axis]) for axis in (0, 2))
        return [(x, low[1] - 2 * self._found.half[1], z) for x in xs for z in zs]

    def _is_reached(self, spot: Vec) -> bool:
        return self._layer.node_near(Place(spot)) is not None

    def _is_moving(self, collider: Trajectory) -> bool:
        return collider.changes_after(self._user.step) and not collider.is_loose

    @cached_property
    def _to_touch(self) -> list[Trajectory]:
        """What is watched, and what sticks or bounces."""
        return [
            each
            for each in self._forecast.trajectories
            if each.last >= self._user.step and each.id not in self._avoided
            if each.id in self._forecast.watched or (each.blocks and _is_special(each))
        ]

    def _untouched(self) -> Iterator[tuple[str, Vec]]:
        for each in self._to_touch:
            if each.id not in self._layer.touched and not self._is_moving(each):
                points = self.points_on(each, each.pose_at(self._user.step))
                yield from ((each.id, point) for point in points)

    @cached_property
    def _movers(self) -> list[tuple[Trajectory, list[tuple[Place | str, Vec]]]]:
        """Each with what is wanted of it, and points on it as it is at home."""
        found = []
        for each in self._forecast.changing:
            if self._is_moving(each) and each.last >= self._user.step:
                aims: list[tuple[Place | str, Vec]] = []
                if each.blocks:
                    box = bounds_of(each.obstacle.shape, each.home, 0.0)
                    aims = [(Place(point, each.id), point) for point in _tops(each, each.home, box)]
                if not aims and each in self._to_touch:
                    aims = [(each.id, point) for point in self.points_on(each, each.home)]
                found.append((each, aims))
        return [each for each in found if each[1]]

    def at_movers(self, visit: Visit, *, again: bool = False) -> Iterator[tuple[float, Attempt]]:
        """With `again`, also at those that have been reached."""
        node, centre, settings = visit.node, visit.state.centre(), self._found.settings
        is_ordinary = visit is node.visit and node.place.kind is None and not node.is_at_edge
        if is_ordinary and any(each % 2 for each in self._layer.column(node.place.feet)):
            return
        step = visit.state.step + round(_FLIGHT_SECONDS / settings.dt)
        for mover, aims in self._movers:
            if gap_between_bounds(mover.bounds, (centre, centre)) > _REACH_TO_MOVER:
                continue
            own = visit.branch.trajectory(mover.id, step)
            if own is None or mover.id == node.place.carrier:
                continue
            visit.branch.forecast.extend_to(step)
            seen = at_home(own, centre, step)
            wanted, point = min(aims, key=lambda each: dist(each[1], seen))
            if (gap := dist(point, seen)) < _REACH_TO_MOVER and (
                again or not self._layer.has(wanted)
            ):
                is_aloft = not visit.state.is_resting()
                kind = WALK if is_aloft else LEAP if node.is_at_edge and gap > 2 else JUMP
                yield gap, Attempt(visit, Move(kind, point, own), None if again else wanted)


def _tile_of(point: Vec) -> tuple[int, int]:
    return floor(point[0] / _TILE), floor(point[2] / _TILE)


def _tops(collider: Trajectory, pose: Pose, box: Bounds) -> list[Vec]:
    obstacle = collider.obstacle
    return tops(obstacle.shape, pose, box, SPACING, response_of(obstacle).least_up)


def _spot_key(point: Vec) -> tuple[int, int, int]:
    return floor(point[0] / SPACING), round(point[1] * 2), floor(point[2] / SPACING)


def _is_special(collider: Trajectory) -> bool:
    response = response_of(collider.obstacle)
    return response.sticks or response.bounces


def _spread(low: float, high: float) -> list[float]:
    count = max(min(floor((high - low) / SPACING), 5), 1)
    return [low + (high - low) * (each + 0.5) / count for each in range(count)]
