"""Rays, sphere sweeps and overlap tests against the colliders as they are now."""

from collections.abc import Iterable, Iterator

import numpy as np

from tangency.geometry import rays
from tangency.geometry.rays import Rays
from tangency.geometry.solid import ShapeKind
from tangency.geometry.transforms import (
    Bools,
    Floats,
    Ints,
    Vector,
    as_vector,
    floats,
    rotation_matrices,
    turned,
    turned_back,
)
from tangency.physics.collision.broad_phase import BroadPhase
from tangency.physics.collision.depenetration import way_out
from tangency.physics.collision.narrow_phase import NarrowPhase, Placed, bound_gaps
from tangency.physics.collision.time_of_impact import PROBE, Sweep, path_of, time_of_impact
from tangency.physics.contacts import END_GAP, START_GAP
from tangency.physics.hit import Hit, Hits
from tangency.physics.state.columns import NONE, Objects, grouped, rows_of
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.rules.filter_classes import GROUND
from tangency.rules.query_filter import QueryFilter, query_response
from tangency.scene.choices import Response

_FARTHEST = 5000.0
_UNTURNED = (0.0, 0.0, 0.0, 1.0)


class Queries:
    def __init__(
        self, state: PhysicsScene, broad: BroadPhase, narrow: NarrowPhase, *, solving: bool
    ) -> None:
        self._stage, self._broad, self._narrow = state, broad, narrow
        self._colliders, self._solving = state.colliders, solving

    def has(self, collider_id: str) -> bool:
        """False for a collider whose mesh could not be read."""
        return collider_id in self._colliders.rows

    def placed(self, collider_id: str) -> Placed:
        colliders, row = self._colliders, self._colliders.rows[collider_id]
        pose = colliders.position[row].tolist(), colliders.rotation[row].tolist()
        return Placed(colliders.solid[row], *pose)

    def ray_distance(self, collider_id: str, origin: Floats, direction: Floats) -> float:
        """To one collider, whatever the filters say. It is infinite for a miss."""
        rows = rows_of([self._colliders.rows[collider_id]])
        return float(self.against(origin[None], direction[None], floats([1e6]), rows)[0][0])

    def gap(self, a: str, b: str) -> float | None:
        """Negative where they overlap. None for two Meshes, or for a mesh that cannot be read."""
        colliders = self._colliders
        if a not in colliders.rows or b not in colliders.rows:
            return None
        first, second = rows_of([colliders.rows[a]]), rows_of([colliders.rows[b]])
        meshes = [colliders.kind[rows[0]] == ShapeKind.MESH for rows in (first, second)]
        if all(meshes) and self._solving:
            return None
        least = float(bound_gaps(colliders, first, second, at_start=False).gap[0])
        if least > _FARTHEST:
            return least
        # A mesh costs a test for each triangle within reach, so the search starts close by.
        beyond = 0.05
        while True:
            reach = max(least, 0) + beyond
            gap = float(self._narrow.measure(first, second, np.full(1, reach)).gap[0])
            if gap < reach or not any(meshes) or beyond > _FARTHEST:
                return gap
            beyond *= 4

    def depth(self, a: str, b: str) -> float:
        """How far two colliders overlap. It is not positive if they do not."""
        first, second = (rows_of([self._colliders.rows[each]]) for each in (a, b))
        return -float(self._narrow.measure(first, second, np.zeros(1)).gap[0])

    def way_out(self, a: str, b: str) -> Floats | None:
        """The move that takes `a` out of `b`, if one is found."""
        row, other = self._colliders.rows[a], self._colliders.rows[b]
        gap, normal, _ = self._narrow.measure(rows_of([row]), rows_of([other]), np.zeros(1))
        return way_out(self._colliders, self._narrow, row, other, normal[0], -float(gap[0]))

    def touching(
        self, slot_ids: Iterable[str], most: int
    ) -> list[tuple[str, str, tuple[Vector, Vector, float]]]:
        """What the colliders at and below some slots touch: ids, then point, normal and gap."""
        slots, colliders = self._stage.slots, self._colliders
        levels = slots.levels(rows_of(slots.rows[each] for each in slot_ids if each in slots.rows))
        own = np.unique(colliders.of_slots(np.concatenate(levels)))[:most]
        centres, half = colliders.position[own], colliders.half_bounds(own, colliders.rotation[own])
        asking, b = self._broad.overlapping(centres - half, centres + half)
        a = own[asking]
        wanted = (colliders.owner[a] != colliders.owner[b]) & (colliders.number[b] != GROUND)
        wanted &= np.minimum(colliders.kind[a], colliders.kind[b]) != ShapeKind.MESH
        wanted &= colliders.present[b] & ((a < b) | ~np.isin(b, own))
        a, b = a[wanted][:most], b[wanted][:most]
        found = self._narrow.measure(a, b, np.full(len(a), END_GAP))
        return [
            (first, second, (as_vector(point), as_vector(normal), float(gap)))
            for first, second, gap, normal, point in zip(
                colliders.id[a], colliders.id[b], *found, strict=True
            )
            if gap <= START_GAP
        ]

    def rays(self, origins: Floats, directions: Floats, limits: Floats, query: QueryFilter) -> Hits:
        """Directions are unit vectors."""
        colliders, count = self._colliders, len(origins)
        asking, rows = self._broad.crossed(origins, directions, limits)
        seen = self.visible(rows, query) & ~colliders.ignores_rays[rows]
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
        self, origin: Floats, radius: float, direction: Floats, limit: float, query: QueryFilter
    ) -> Hit | None:
        """A sphere that starts in touch with something hits it only if it heads into it."""
        colliders, best = self._colliders, None
        rows = self._broad.crossed(origin[None], direction[None], floats([limit]), radius)[1]
        rows = rows[self.visible(rows, query)]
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
                touch := time_of_impact(self._narrow, ball, other, gap, closing_only=True)
            ):
                limit = float(near + touch.time * (far - near))
                place = as_vector(touch.point), as_vector(touch.normal)
                best = Hit(*place, limit, colliders.id[row], self._owner_ids(rows[[index]])[0])
        return best

    def overlap(self, centre: Floats, radius: float, query: QueryFilter) -> list[str]:
        colliders, gap = self._colliders, radius - PROBE.convex_radius
        rows = self._broad.overlapping(centre[None] - radius, centre[None] + radius)[1]
        rows = rows[self.visible(rows, query) & (colliders.number[rows] != GROUND)]
        ball = Placed(PROBE, centre.tolist(), _UNTURNED)
        return [
            colliders.id[row]
            for row in rows[np.argsort(colliders.rank[rows])].tolist()
            if any(
                closest[0] <= gap + 1e-9
                for closest in self._narrow.closest(
                    ball, path_of(colliders, row).at(1), max(gap, 0) + 1e-6
                )
            )
        ]

    def visible(self, rows: Ints, query: QueryFilter) -> Bools:
        colliders, classes = self._colliders, self._stage.classes
        numbers = colliders.number[rows]
        allowed = np.zeros(len(classes.traits), np.bool_)
        for number in np.flatnonzero(np.bincount(numbers)).tolist():
            response = query_response(query, classes.traits[number], classes.rules)
            allowed[number] = query.includes(Response.Block if number == GROUND else response)
        seen = allowed[numbers] & colliders.present[rows] & self._solving
        if query.excluded:
            excluded = rows_of(self._stage.slots.rows[each] for each in query.excluded)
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
