"""Profiles and the active table, as collision filters: a yes or a no for each pair of systems."""

from typing import NamedTuple

from tangency.formats.gltf.writer import Json, without_empties
from tangency.formats.notes import Notes
from tangency.rules.rulebook import MODE_RESPONSES, Rulebook, weakest
from tangency.scene.choices import Response
from tangency.scene.components import Collider
from tangency.scene.names import unique_name
from tangency.scene.settings import Settings


class _System(NamedTuple):
    """Triggers are apart because Overlap means yes for them, and no for solids."""

    profile: str
    group: str
    is_trigger: bool


class FilterExporter:
    def __init__(self, settings: Settings, notes: Notes) -> None:
        self._rules, self._notes = Rulebook(settings), notes
        self._filtered = {name for f in self._rules.filters for name in (f.group_a, f.group_b)}
        self._systems: dict[_System, int] = {}

    def index(self, collider: Collider, is_trigger: bool) -> int:
        group = collider.group if collider.group in self._filtered else ""
        system = _System(self._rules.known(collider.profile), group, is_trigger)
        return self._systems.setdefault(system, len(self._systems))

    def filters(self) -> list[Json]:
        names: dict[str, _System] = {}
        for system in self._systems:
            words = system.profile, system.group, "trigger" * system.is_trigger
            names[unique_name(" ".join(filter(None, words)), names)] = system
        return [
            without_empties(
                {
                    "collisionSystems": [name],
                    "notCollideWithSystems": [n for n in names if not self._meet(one, names[n])],
                }
            )
            for name, one in names.items()
        ]

    def _meet(self, a: _System, b: _System) -> bool:
        response = self._rules.between(a.profile, b.profile)
        if found := self._rules.filter_for(a.group, b.group):
            response = weakest(response, MODE_RESPONSES[found.mode])
        if a.is_trigger or b.is_trigger:
            return response is not Response.Ignore
        if response is Response.Overlap:
            pair = " with ".join(sorted(f"{each.profile} {each.group}".strip() for each in (a, b)))
            self._notes.add("Solids that only overlap will pass with no contact", pair)
        return response is Response.Block
