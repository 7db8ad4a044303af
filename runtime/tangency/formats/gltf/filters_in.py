"""Collision filters, as profiles."""

from collections.abc import Container

from tangency.formats.gltf.physics_schema import CollisionFilter
from tangency.formats.limits import MAX_FILTERS
from tangency.scene.choices import Response
from tangency.scene.limits import check_limit
from tangency.scene.names import unique_name
from tangency.scene.settings import Profile

_DOMAIN = "Imported"


class FilterProfiles:
    """One profile for each filter that differs. A collider with no filter meets them all."""

    def __init__(self, taken: Container[str]) -> None:
        self._taken = taken
        self._names: dict[object, str] = {}
        self._filters: dict[str, CollisionFilter] = {}

    def name_of(self, given: CollisionFilter) -> str:
        key = filter_key(given)
        if key not in self._names:
            check_limit(len(self._names) + 1, MAX_FILTERS, "collision filters")
            wanted = given.name or "+".join(sorted(given.collision_systems)) or "Filter"
            self._names[key] = unique_name(f"{_DOMAIN}.{wanted}", self._filters, self._taken)
            self._filters[self._names[key]] = given
        return self._names[key]

    def profiles(self, used: Container[str]) -> dict[str, Profile]:
        filters = {name: each for name, each in self._filters.items() if name in used}
        return {
            name: Profile(
                responses={
                    other_name: Response.Ignore
                    for other_name, other in filters.items()
                    if not filters_meet(one, other)
                }
            )
            for name, one in filters.items()
        }


def filter_key(given: CollisionFilter) -> object:
    """Equal for filters that say the same."""
    return given.collision_systems, given.collide_with_systems, given.not_collide_with_systems


def filters_meet(a: CollisionFilter | None, b: CollisionFilter | None) -> bool:
    return a is None or b is None or (_accepts(a, b) and _accepts(b, a))


def _accepts(one: CollisionFilter, other: CollisionFilter) -> bool:
    wanted, systems = one.collide_with_systems, other.collision_systems
    # KHR asks for the systems to be a subset of those wanted, which the empty set always is.
    listed = wanted is None or not systems or not wanted.isdisjoint(systems)
    return listed and one.not_collide_with_systems.isdisjoint(systems)
