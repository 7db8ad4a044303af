"""Puts questions about colliders and rays to a world."""

from collections.abc import Iterable
from math import inf

from tangency.events.contact import Contact
from tangency.events.subscribers import Subscriber
from tangency.explaining.explanation import Explanation
from tangency.explaining.pairs import ExplainContext, explain_pair, selection_named
from tangency.explaining.rays import RayInquiry
from tangency.rules.query_filter import QUERY_PROFILE
from tangency.simulation.arguments import Numbers, ray
from tangency.simulation.queries import Profile, WorldQueries
from tangency.simulation.simulation import Simulation


class ExplainingQueries(WorldQueries):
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
        query = self._query(profile, include_blocks, include_overlaps, exclude)
        inquiry = RayInquiry(self._physics, ray(origin, direction, max_distance), query)
        return inquiry.explain(selection_named(self._physics.scene, target))


def explain(simulation: Simulation, a: str, b: str) -> Explanation:
    scene, physics = simulation.scene, simulation.physics

    def handlers(own: str, other: str) -> Iterable[Subscriber]:
        contact = Contact(physics.contacts.pair_of(own, other))
        return simulation.bus.registry.candidates(contact.first)

    first, second = selection_named(scene, a), selection_named(scene, b)
    sides = simulation.events.active.sides(first.slot, None)
    touching = frozenset(frozenset((side.own.collider, side.other.collider)) for side in sides)
    characters = simulation.characters.by_id.values()
    anchored = frozenset(each.id for each in characters if each.anchor is not None)
    return explain_pair(scene, first, second, ExplainContext(physics, anchored, handlers, touching))
