"""The queries that a program can put to a world."""

from collections.abc import Iterable
from enum import Enum
from math import inf

import numpy as np

from tangency.explaining.explanation import Explanation
from tangency.explaining.pairs import selection_named
from tangency.explaining.rays import RayInquiry
from tangency.geometry.transforms import Floats, as_vector
from tangency.physics.collision.queries import Hits, Queries, Sight
from tangency.physics.hit import Hit
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.rules.query_filter import QUERY_PROFILE, QueryFilter
from tangency.simulation import arguments
from tangency.simulation.handles import Numbers
from tangency.world.frame import QueryTrace, RayArguments
from tangency.world.frame_builder import MOST_QUERIES

_LONGEST_TRACE = 1000.0
Profile = str | Enum


class WorldQueries:
    """Each query sees the colliders that answer `profile` with a response that it includes.

    It passes through those that a slot in `exclude` owns or holds. A direction may have any length.
    """

    def __init__(
        self, stage: PhysicsScene, queries: Queries, traces: list[QueryTrace] | None
    ) -> None:
        self._stage = stage
        self._queries = queries
        self._traces = traces

    def raycast(
        self,
        origin: Numbers,
        direction: Numbers,
        max_distance: float = inf,
        *,
        profile: Profile = QUERY_PROFILE,
        include_blocks: bool = True,
        include_overlaps: bool = False,
        exclude: Iterable[str] = (),
    ) -> Hit | None:
        """The nearest hit. A ray skips any convex shape that it starts inside."""
        sight = self._sight(profile, include_blocks, include_overlaps, exclude)
        start, way, limit = _ray(origin, direction, max_distance)
        hit = self._queries.rays(start[None], way[None], np.full(1, limit), sight)[0]
        self._trace(start, way, limit, 0, hit, sight)
        return hit

    def explain_ray(
        self,
        target: str,
        origin: Numbers,
        direction: Numbers,
        max_distance: float = inf,
        *,
        profile: Profile = QUERY_PROFILE,
        include_blocks: bool = True,
        include_overlaps: bool = False,
        exclude: Iterable[str] = (),
    ) -> Explanation:
        """Why `raycast`, given the other arguments, would hit or miss a collider or a slot."""
        sight = self._sight(profile, include_blocks, include_overlaps, exclude)
        ray = _ray(origin, direction, max_distance)
        selection = selection_named(self._stage.scene, target)
        return RayInquiry(self._stage, self._queries, ray, sight).explain(selection)

    def raycast_many(
        self,
        origins: Iterable[Numbers],
        directions: Iterable[Numbers] | Numbers,
        max_distance: float | Numbers = inf,
        *,
        profile: Profile = QUERY_PROFILE,
        include_blocks: bool = True,
        include_overlaps: bool = False,
        exclude: Iterable[str] = (),
    ) -> Hits:
        """Many rays at once. One direction, or one distance, serves for all of them."""
        sight = self._sight(profile, include_blocks, include_overlaps, exclude)
        starts = arguments.numbers(origins, "origins", -1, 3)
        ways = arguments.unit(
            arguments.each(directions, "directions", len(starts), 3), "directions"
        )
        limits = arguments.distances(max_distance, "max_distance", len(starts))
        hits = self._queries.rays(starts, ways, limits, sight)
        for index in range(min(len(starts), MOST_QUERIES) if self._traces is not None else 0):
            self._trace(starts[index], ways[index], limits[index], 0, hits[index], sight)
        return hits

    def sweep_sphere(
        self,
        origin: Numbers,
        radius: float,
        direction: Numbers,
        max_distance: float = inf,
        *,
        profile: Profile = QUERY_PROFILE,
        include_blocks: bool = True,
        include_overlaps: bool = False,
        exclude: Iterable[str] = (),
    ) -> Hit | None:
        """The first thing that a moving sphere touches. `distance` is how far its centre went."""
        sight = self._sight(profile, include_blocks, include_overlaps, exclude)
        start, way, limit = _ray(origin, direction, max_distance)
        hit = self._queries.sweep(start, arguments.distance(radius, "radius"), way, limit, sight)
        self._trace(start, way, limit, radius, hit)
        return hit

    def overlap_sphere(
        self,
        center: Numbers,
        radius: float,
        *,
        profile: Profile = QUERY_PROFILE,
        include_blocks: bool = True,
        include_overlaps: bool = False,
        exclude: Iterable[str] = (),
    ) -> list[str]:
        """The ids of the colliders that a sphere touches, in scene order."""
        sight = self._sight(profile, include_blocks, include_overlaps, exclude)
        centre = arguments.vector(center, "center")
        found = self._queries.overlap(centre, arguments.distance(radius, "radius"), sight)
        self._trace(centre, centre, 0, radius, None)
        return found

    def _sight(
        self, profile: Profile, blocks: bool, overlaps: bool, exclude: Iterable[str]
    ) -> Sight:
        """An excluded slot that is gone is harmless."""
        rows = self._stage.slots.rows
        ids = (
            [exclude]
            if isinstance(exclude, str)
            else [getattr(each, "id", each) for each in exclude or ()]
        )
        query = QueryFilter(self._stage.scene.profile_name(profile), blocks, overlaps)
        return Sight(query, tuple(rows[each] for each in ids if each in rows))

    def _trace(
        self,
        start: Floats,
        way: Floats,
        limit: float,
        radius: float,
        hit: Hit | None,
        ray: Sight | None = None,
    ) -> None:
        if self._traces is not None and len(self._traces) < MOST_QUERIES:
            end = start + way * (hit.distance if hit else min(limit, _LONGEST_TRACE))
            excluded = tuple(self._stage.slots.id[row] for row in ray.excluded) if ray else ()
            aim = RayArguments(as_vector(way), float(limit), *ray.filter, excluded) if ray else None
            trace = QueryTrace(as_vector(start), as_vector(end), float(radius), hit, aim)
            self._traces.append(trace)


def _ray(origin: Numbers, direction: Numbers, max_distance: float) -> tuple[Floats, Floats, float]:
    way = arguments.unit(arguments.vector(direction, "direction"), "direction")
    return arguments.vector(origin, "origin"), way, arguments.distance(max_distance, "max_distance")
