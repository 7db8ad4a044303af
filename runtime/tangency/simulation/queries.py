"""The queries that a program can put to a world."""

from collections.abc import Iterable
from enum import Enum
from math import inf

from tangency.geometry.transforms import Vector, as_vector
from tangency.kernel.vectors import add_scaled
from tangency.physics.hit import Hit, Hits
from tangency.physics.system import PhysicsSystem
from tangency.rules.query_filter import QUERY_PROFILE, QueryFilter
from tangency.simulation import arguments
from tangency.simulation.arguments import Numbers
from tangency.simulation.step_log import MOST_QUERIES, QueryTrace, RayArguments

_LONGEST_TRACE = 1000.0
Profile = str | Enum


class WorldQueries:
    """Each query sees the colliders that answer `profile` with a response that it includes.

    It passes through those that a slot in `exclude` owns or holds. A direction may have any length.
    """

    def __init__(self, physics: PhysicsSystem, traces: list[QueryTrace] | None) -> None:
        self._physics = physics
        self._queries = physics.queries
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
        query = self._query(profile, include_blocks, include_overlaps, exclude)
        start, way, limit = arguments.ray(origin, direction, max_distance)
        hit = self._queries.ray(start, way, limit, query)
        self._trace(start, way, limit, 0, hit, query)
        return hit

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
        query = self._query(profile, include_blocks, include_overlaps, exclude)
        starts = arguments.numbers(origins, "origins", -1, 3)
        ways = arguments.unit(
            arguments.each(directions, "directions", len(starts), 3), "directions"
        )
        limits = arguments.distances(max_distance, "max_distance", len(starts))
        hits = self._queries.rays(starts, ways, limits, query)
        for index in range(min(len(starts), MOST_QUERIES) if self._traces is not None else 0):
            ray = as_vector(starts[index]), as_vector(ways[index]), limits[index]
            self._trace(*ray, 0, hits[index], query)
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
        query = self._query(profile, include_blocks, include_overlaps, exclude)
        start, way, limit = arguments.ray(origin, direction, max_distance)
        hit = self._queries.sweep(start, arguments.distance(radius, "radius"), way, limit, query)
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
        query = self._query(profile, include_blocks, include_overlaps, exclude)
        centre = arguments.vector(center, "center")
        found = self._queries.overlap(centre, arguments.distance(radius, "radius"), query)
        self._trace(centre, centre, 0, radius, None)
        return found

    def _query(
        self, profile: Profile, blocks: bool, overlaps: bool, exclude: Iterable[str]
    ) -> QueryFilter:
        """An excluded slot that is gone is harmless."""
        scene = self._physics.scene
        given = [exclude] if isinstance(exclude, str) else exclude or ()
        ids = (getattr(each, "id", each) for each in given)
        excluded = tuple(each for each in ids if each in scene.slots)
        return QueryFilter(scene.profile_name(profile), blocks, overlaps, excluded)

    def _trace(
        self,
        start: Vector,
        way: Vector,
        limit: float,
        radius: float,
        hit: Hit | None,
        ray: QueryFilter | None = None,
    ) -> None:
        if self._traces is not None and len(self._traces) < MOST_QUERIES:
            end = add_scaled(start, way, hit.distance if hit else min(float(limit), _LONGEST_TRACE))
            aim = RayArguments(way, float(limit), *ray) if ray else None
            self._traces.append(QueryTrace(start, end, float(radius), hit, aim))
