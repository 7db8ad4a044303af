"""Rays, sphere sweeps and overlap tests against the colliders as they are now."""

import math
from collections.abc import Iterable
from typing import Any, Final, final

import numpy as np
from librt.vecs import vec

from tangency.kernel.cast import no_hit, shape_cast
from tangency.kernel.distance import distance, gap_between_bounds
from tangency.kernel.gjk import Closest
from tangency.kernel.rays import RayHit, raycast
from tangency.kernel.shapes import BakedShape, bounds_of, sphere
from tangency.kernel.vectors import FAR, Quat, Vec, add, add_scaled, identity, scale, zero
from tangency.physics import one_way
from tangency.physics.collision.broad_phase import BroadPhase
from tangency.physics.collision.way_out import way_out
from tangency.physics.contact_settings import END_GAP, START_GAP
from tangency.physics.hit import Hit, Hits
from tangency.physics.state.contact_points import contact_point
from tangency.physics.state.objects import Collider
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.rules.filter_classes import GROUND
from tangency.rules.query_filter import QueryFilter, query_response
from tangency.rules.traits import Absence
from tangency.scene.choices import Response

_FARTHEST: Final = 5000.0


@final
class _Filter:
    """A query's filter, which judges each class of collider once."""

    def __init__(self, state: PhysicsScene, query: QueryFilter) -> None:
        self._state = state
        self._query = query
        self._excluded = [state.slots[each] for each in query.excluded]
        self._seen: dict[int, bool] = {}

    def sees(self, collider: Collider) -> bool:
        for slot in self._excluded:
            if collider.owner is slot or collider.slot is slot:
                return False
        number = collider.filter_class
        is_seen = self._seen.get(number)
        if is_seen is None:
            classes = self._state.classes
            response = query_response(self._query, classes.traits[number], classes.rules)
            is_included = self._query.includes(Response.Block if number == GROUND else response)
            is_seen = self._seen[number] = is_included and self._state.solving
        return is_seen


@final
class Queries:
    """Directions are unit vectors. Of two hits at one distance, the earlier in the scene wins."""

    def __init__(self, state: PhysicsScene, broad: BroadPhase) -> None:
        self._state = state
        self._broad = broad

    def has(self, collider_id: str) -> bool:
        """False for a collider whose mesh could not be read."""
        return collider_id in self._state.colliders

    def is_cut_away(self, collider_id: str) -> bool:
        collider = self._state.colliders.get(collider_id)
        traits = self._state.classes.traits
        return collider is not None and traits[collider.filter_class].absence is Absence.CUT_AWAY

    def is_passing(self, a: str, b: str) -> bool:
        """Whether the one-way collider `b` would let `a` through, from where the two stand."""
        own, other = self._state.colliders[a], self._state.colliders[b]
        side = other.solid_side
        return not one_way.blocks(own.shape, own.pose, other.shape, other.pose, side, one_way.NEW)

    def placed(self, collider_id: str) -> tuple[BakedShape, Vec, Quat]:
        collider = self._state.colliders[collider_id]
        return collider.true_shape, collider.pose[0], collider.slot.pose[1]

    def ray_distance(self, collider_id: str, origin: Vec, direction: Vec) -> float:
        """To one collider, whatever the filters say. It is infinite for a miss."""
        if self.is_cut_away(collider_id):
            return math.inf
        shape, position, rotation = self.placed(collider_id)
        found = raycast(shape, (position, rotation), origin, direction, 1e6)[0]
        return found if found < FAR else math.inf

    def gap(self, a: str, b: str) -> float | None:
        """Negative where they overlap. None for two hollow meshes, or for an unreadable one."""
        first, second = self._state.colliders.get(a), self._state.colliders.get(b)
        if first is None or second is None or _are_both_hollow(first, second):
            return None
        bounds = bounds_of(first.shape, first.pose, 0.0), bounds_of(second.shape, second.pose, 0.0)
        least, beyond = gap_between_bounds(bounds[0], bounds[1]), 0.05
        # A mesh costs a test for each triangle within reach, so the search starts close by.
        while True:
            gap = _closest(first, second, least + beyond)[0]
            if gap <= least + beyond or beyond > _FARTHEST:
                return gap
            beyond *= 4.0

    def depth(self, a: str, b: str) -> float:
        """How far two colliders overlap. It is not positive if they do not."""
        return -_closest(self._state.colliders[a], self._state.colliders[b], 0.0)[0]

    def way_out(self, a: str, b: str) -> Vec | None:
        """The move that takes `a` out of `b`, if one is found."""
        return way_out(self._state.colliders[a], self._state.colliders[b])

    def touching(
        self, slot_ids: Iterable[str], most: int
    ) -> list[tuple[str, str, tuple[Vec, Vec, float]]]:
        """What the colliders at and below some slots touch: ids, then point, normal and gap."""
        state, found = self._state, []
        known = [each for each in slot_ids if each in state.slots]
        own = {collider: None for each in known for collider in state.colliders_below(each)}
        for a in sorted(own, key=_rank)[:most]:
            for b in sorted(self._broad.overlapping(bounds_of(a.shape, a.pose, 0.0)), key=_rank):
                is_repeat = b in own and b.rank < a.rank
                is_apart = a.owner is not b.owner and b is not state.ground
                if is_apart and not is_repeat and not _are_both_hollow(a, b):
                    closest = _closest(a, b, END_GAP)
                    if closest[0] <= START_GAP:
                        place = contact_point(a, b, closest), closest[1], closest[0]
                        found.append((a.id, b.id, place))
                    if len(found) == most:
                        return found
        return found

    def ray(self, origin: Vec, direction: Vec, limit: float, query: QueryFilter) -> Hit | None:
        collider, (reach, normal) = self._ray(origin, direction, limit, _Filter(self._state, query))
        point = add_scaled(origin, direction, reach)
        return None if collider is None else self._hit(collider, point, normal, reach)

    def rays(self, origins: Any, directions: Any, limits: Any, query: QueryFilter) -> Hits:
        count, seen = len(origins), _Filter(self._state, query)
        given = vec[float](np.column_stack([origins, directions, limits]).ravel())
        found = vec[float](np.tile([0, 0, 0, math.inf], count))
        colliders: list[str | None] = [None] * count
        slots: list[str | None] = [None] * count
        for index in range(count):
            at = 7 * index
            origin = given[at], given[at + 1], given[at + 2]
            direction = given[at + 3], given[at + 4], given[at + 5]
            collider, (reach, normal) = self._ray(origin, direction, given[at + 6], seen)
            if collider is not None:
                at = 4 * index
                found[at], found[at + 1], found[at + 2] = normal
                found[at + 3] = reach
                if collider is not self._state.ground:
                    colliders[index], slots[index] = collider.id, collider.owner.id
        table = np.array(found).reshape(-1, 4)
        hit, points = np.isfinite(table[:, 3]), np.zeros((count, 3))
        points[hit] = origins[hit] + directions[hit] * table[hit, 3:]
        ids = np.array(colliders, object), np.array(slots, object)
        return Hits(hit, points, table[:, :3] + 0.0, table[:, 3].copy(), *ids)

    def sweep(
        self, origin: Vec, radius: float, direction: Vec, limit: float, query: QueryFilter
    ) -> Hit | None:
        """A sphere that starts in touch with something hits it only if it heads into it."""
        seen, ball, motion = _Filter(self._state, query), sphere(radius), scale(direction, limit)
        nearest, best = self._state.ground, no_hit()
        for each in sorted(self._broad.crossed(origin, motion, radius), key=_rank):
            if seen.sees(each):
                hit = shape_cast(ball, (origin, identity()), motion, each.shape, each.pose)
                if hit[0] < best[0]:
                    nearest, best = each, hit
        return self._hit(nearest, best[3], best[2], best[0] * limit) if best[0] < FAR else None

    def overlap(self, centre: Vec, radius: float, query: QueryFilter) -> list[str]:
        seen, ball, pose = _Filter(self._state, query), sphere(radius), (centre, identity())
        return [
            each.id
            for each in sorted(self._broad.overlapping(bounds_of(ball, pose, 0.0)), key=_rank)
            if each is not self._state.ground
            and seen.sees(each)
            and distance(ball, pose, each.shape, each.pose, 1e-6, False, zero())[0] <= 1e-9
        ]

    def _ray(
        self, origin: Vec, direction: Vec, limit: float, seen: _Filter
    ) -> tuple[Collider | None, RayHit]:
        nearest: Collider | None = None
        best = limit, zero()
        for each in self._broad.crossed(origin, scale(direction, limit), 0.0):
            if not each.ignores_rays and seen.sees(each):
                hit = raycast(each.shape, each.pose, origin, direction, best[0])
                is_first = nearest is None or each.rank < nearest.rank
                if hit[0] < best[0] or (hit[0] == best[0] and is_first):
                    nearest, best = each, hit
        return nearest, best

    def _hit(self, collider: Collider, point: Vec, normal: Vec, reach: float) -> Hit:
        if collider is self._state.ground:
            return Hit(point, add(normal, zero()), reach, None, None)
        return Hit(point, add(normal, zero()), reach, collider.id, collider.owner.id)


def _are_both_hollow(a: Collider, b: Collider) -> bool:
    """Such a pair never meets, and may be too large to measure."""
    return a.is_mesh() and b.is_mesh() and not (a.shape.is_filled or b.shape.is_filled)


def _rank(collider: Collider) -> int:
    return collider.rank


def _closest(a: Collider, b: Collider, reach: float) -> Closest:
    return distance(a.shape, a.pose, b.shape, b.pose, reach, True, zero())
