"""Rays, sphere sweeps and overlap tests against the colliders as they are now."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, overload

import numpy as np

from tangency.geometry import rays
from tangency.geometry.rays import Rays
from tangency.geometry.solid import ShapeKind
from tangency.geometry.transforms import (
    Bools,
    Floats,
    Ints,
    as_vector,
    floats,
    rotation_matrices,
    turned,
    turned_back,
)
from tangency.physics.collision.narrow_phase import Placed
from tangency.physics.collision.time_of_impact import PROBE, Sweep, path_of, time_of_impact
from tangency.physics.hit import Hit
from tangency.physics.state.columns import NONE, Objects, grouped
from tangency.physics.state.filter_classes import GROUND
from tangency.physics.system import PhysicsSystem
from tangency.rules.query_filter import QueryFilter, query_response
from tangency.scene.choices import Response

_UNTURNED = (0.0, 0.0, 0.0, 1.0)


@dataclass(frozen=True, eq=False)
class Hits(Sequence[Hit | None]):
    """A hit or None for each ray, and the same as arrays. A miss has an infinite distance."""

    hit: Bools
    points: Floats
    normals: Floats
    distances: Floats
    colliders: Objects
    slots: Objects

    def __len__(self) -> int:
        return len(self.hit)

    @overload
    def __getitem__(self, index: int) -> Hit | None: ...
    @overload
    def __getitem__(self, index: slice) -> list[Hit | None]: ...
    def __getitem__(self, index: int | slice) -> Hit | list[Hit | None] | None:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        if not self.hit[index]:
            return None
        place = as_vector(self.points[index]), as_vector(self.normals[index])
        return Hit(*place, float(self.distances[index]), self.colliders[index], self.slots[index])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


class Sight(NamedTuple):
    """What a query may find. `excluded` are rows of slots whose colliders it passes."""

    filter: QueryFilter
    excluded: tuple[int, ...] = ()


class Queries:
    def __init__(self, engine: PhysicsSystem) -> None:
        self._engine = engine
        self._stage = engine.stage
        self._colliders = engine.stage.colliders

    def rays(self, origins: Floats, directions: Floats, limits: Floats, sight: Sight) -> Hits:
        """Directions are unit vectors."""
        colliders, count = self._colliders, len(origins)
        asking, rows = self._engine.broad.crossed(origins, directions, limits)
        seen = self.visible(rows, sight) & ~colliders.ignores_rays[rows]
        asking, rows = asking[seen], rows[seen]
        times, normals = self.against(origins[asking], directions[asking], limits[asking], rows)
        best = rays.nearest_of_each(asking, times, colliders.rank[rows])
        found, rows = asking[best], rows[best]
        hits = Hits(
            np.zeros(count, np.bool_),
            np.zeros((count, 3)),
            np.zeros((count, 3)),
            np.full(count, np.inf),
            np.full(count, None),
            np.full(count, None),
        )
        hits.hit[found], hits.distances[found], hits.normals[found] = (
            True,
            times[best],
            normals[best] + 0.0,
        )
        hits.points[found] = origins[found] + directions[found] * times[best, None]
        hits.colliders[found], hits.slots[found] = colliders.id[rows], self._owner_ids(rows)
        return hits

    def against(self, origins: Floats, directions: Floats, limits: Floats, rows: Ints) -> Rays:
        """Each ray against its own collider."""
        colliders = self._colliders
        axes = rotation_matrices(colliders.rotation[rows])
        starts, ways = (
            turned_back(axes, origins - colliders.position[rows]),
            turned_back(axes, directions),
        )
        times, normals = np.empty(len(rows)), np.empty((len(rows), 3))
        for part in self._alike(rows):
            times[part], normals[part] = self._local(
                starts[part], ways[part], limits[part], rows[part]
            )
        times[times > limits] = np.inf
        return times, turned(axes, normals)

    def sweep(
        self, origin: Floats, radius: float, direction: Floats, limit: float, sight: Sight
    ) -> Hit | None:
        """A sphere that starts in touch with something hits it only if it heads into it."""
        colliders, best = self._colliders, None
        rows = self._engine.broad.crossed(origin[None], direction[None], floats([limit]), radius)[1]
        rows = rows[self.visible(rows, sight)]
        middles = (colliders.position[rows] - origin) @ direction
        sizes = colliders.reach[rows] + colliders.convex_radius[rows] + radius + 0.01
        for index in np.lexsort((colliders.rank[rows], middles - sizes)).tolist():
            near, far = (
                max(middles[index] - sizes[index], 0),
                min(middles[index] + sizes[index], limit),
            )
            ends = [
                (t, (origin + direction * at).tolist(), _UNTURNED)
                for t, at in ((0, near), (1, far))
            ]
            row, gap = int(rows[index]), radius - PROBE.convex_radius
            ball, other = Sweep(PROBE, ends), path_of(colliders, row)
            if near < far and (
                touch := time_of_impact(self._engine.narrow, ball, other, gap, closing_only=True)
            ):
                limit = float(near + touch.time * (far - near))
                place = as_vector(touch.point), as_vector(touch.normal)
                best = Hit(*place, limit, colliders.id[row], self._owner_ids(rows[[index]])[0])
        return best

    def overlap(self, centre: Floats, radius: float, sight: Sight) -> list[str]:
        colliders, gap = self._colliders, radius - PROBE.convex_radius
        rows = self._engine.broad.overlapping(centre[None] - radius, centre[None] + radius)[1]
        rows = rows[self.visible(rows, sight) & (colliders.number[rows] != GROUND)]
        ball = Placed(PROBE, centre.tolist(), _UNTURNED)
        return [
            colliders.id[row]
            for row in rows[np.argsort(colliders.rank[rows])].tolist()
            if any(
                closest[0] <= gap + 1e-9
                for closest in self._engine.narrow.closest(
                    ball, path_of(colliders, row).at(1), max(gap, 0) + 1e-6
                )
            )
        ]

    def visible(self, rows: Ints, sight: Sight) -> Bools:
        colliders, classes = self._colliders, self._stage.classes
        numbers = colliders.number[rows]
        allowed = np.zeros(len(classes.traits), np.bool_)
        for number in np.flatnonzero(np.bincount(numbers)).tolist():
            response = query_response(sight.filter, classes.traits[number], classes.rules)
            allowed[number] = sight.filter.includes(
                Response.Block if number == GROUND else response
            )
        seen = allowed[numbers] & colliders.present[rows] & (self._engine.dynamics is not None)
        if sight.excluded:
            excluded = np.array(sight.excluded)
            for column in (colliders.owner, colliders.slot):
                seen &= (column[rows, None] != excluded).all(axis=1)
        return np.asarray(seen)

    def _owner_ids(self, rows: Ints) -> Objects:
        owners = self._colliders.owner[rows]
        ids = np.full(len(rows), None)
        ids[owners != NONE] = self._stage.slots.id[owners[owners != NONE]]
        return ids

    def _alike(self, rows: Ints) -> Iterator[Ints]:
        """Indices into `rows`, grouped by kind of primitive or by mesh."""
        kinds = self._colliders.kind[rows]
        for kind in np.flatnonzero(np.bincount(kinds)).tolist():
            part = np.flatnonzero(kinds == kind)
            if kind < ShapeKind.HULL:
                yield part
            else:
                yield from grouped(self._colliders.shape_id[rows], part)

    def _local(self, origins: Floats, directions: Floats, limits: Floats, rows: Ints) -> Rays:
        half_extents, convex_radius = (
            self._colliders.half_extents[rows],
            self._colliders.convex_radius[rows],
        )
        first = self._colliders.solid[rows[0]]
        match first.kind:
            case ShapeKind.SPHERE:
                return rays.hit_spheres(origins, directions, convex_radius)
            case ShapeKind.CAPSULE:
                return rays.hit_capsules(origins, directions, convex_radius, half_extents[:, 1])
            case ShapeKind.BOX:
                return rays.hit_boxes(origins, directions, half_extents)
            case ShapeKind.CYLINDER:
                return rays.hit_cylinders(
                    origins, directions, half_extents[:, 0], half_extents[:, 1]
                )
            case ShapeKind.HULL:
                return rays.hit_hull(origins, directions, first.mesh)
        return rays.hit_mesh(origins, directions, limits, first.mesh)
