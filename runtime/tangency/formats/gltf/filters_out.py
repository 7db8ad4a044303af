"""Profiles and the active table as collision filters, where a pair either meets or does not."""

from typing import NamedTuple

from tangency.formats.gltf_core.json_lists import Json, without_empties
from tangency.formats.notes import Notes
from tangency.rules.rulebook import MODE_RESPONSES, Rulebook, weakest
from tangency.scene.choices import Response
from tangency.scene.components import Collider
from tangency.scene.names import unique_name
from tangency.scene.settings import Settings


class CollisionSystem(NamedTuple):
    """A layer of the file's filters. Triggers get their own: only they meet on an Overlap."""

    profile: str
    group: str
    is_trigger: bool

    @property
    def name(self) -> str:
        words = self.profile, self.group, "trigger" if self.is_trigger else ""
        return " ".join(filter(None, words))


class SystemRules:
    def __init__(self, settings: Settings) -> None:
        self._rules = Rulebook(settings)
        self._filtered = {name for f in self._rules.filters for name in (f.group_a, f.group_b)}

    def system_of(self, collider: Collider, is_trigger: bool) -> CollisionSystem:
        group = collider.group if collider.group in self._filtered else ""
        return CollisionSystem(self._rules.known(collider.profile), group, is_trigger)

    def response(self, a: CollisionSystem, b: CollisionSystem) -> Response:
        response = self._rules.between(a.profile, b.profile)
        found = self._rules.filter_for(a.group, b.group)
        return weakest(response, MODE_RESPONSES[found.mode]) if found else response

    def meet(self, a: CollisionSystem, b: CollisionSystem) -> bool:
        if a.is_trigger or b.is_trigger:
            return self.response(a, b) is not Response.Ignore
        return self.response(a, b) is Response.Block


class FilterExporter:
    def __init__(self, rules: SystemRules, notes: Notes) -> None:
        self._rules, self._notes = rules, notes
        self._systems: dict[CollisionSystem, int] = {}

    def index(self, system: CollisionSystem) -> int:
        return self._systems.setdefault(system, len(self._systems))

    def filters(self) -> list[Json]:
        names: dict[str, CollisionSystem] = {}
        for system in self._systems:
            names[unique_name(system.name, names)] = system
        return [
            without_empties(
                {
                    "collisionSystems": [name],
                    "notCollideWithSystems": [n for n in names if not self._meet(one, names[n])],
                }
            )
            for name, one in names.items()
        ]

    def _meet(self, a: CollisionSystem, b: CollisionSystem) -> bool:
        meet = self._rules.meet(a, b)
        if not meet and self._rules.response(a, b) is Response.Overlap:
            pair = " with ".join(sorted((a.name, b.name)))
            self._notes.add("Solids that only overlap will pass with no contact", pair)
        return meet
