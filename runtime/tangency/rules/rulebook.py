"""A scene's profiles and active table, ready to be looked up."""

from collections.abc import Iterable

from tangency.scene.choices import SOLID_TYPES, FilterMode, Response
from tangency.scene.components import DEFAULT_PROFILE, Collider
from tangency.scene.settings import BUILT_IN_PROFILES, Filter, Settings

STRENGTH = {response: strength for strength, response in enumerate(Response)}
MODE_RESPONSES = {
    FilterMode.Resolve: Response.Block,
    FilterMode.SkipResolution: Response.Overlap,
    FilterMode.SkipDetection: Response.Ignore,
}


def weakest(*responses: Response) -> Response:
    return min(responses, key=STRENGTH.__getitem__)


class Rulebook:
    def __init__(self, settings: Settings) -> None:
        self.profiles = BUILT_IN_PROFILES | settings.profiles
        self.table_name = settings.physics.collision_table
        table = settings.collision_tables.get(self.table_name or "")
        self.filters = table.filters if table else ()
        self._filters = {frozenset((each.group_a, each.group_b)): each for each in self.filters}

    def known(self, profile: str) -> str:
        """The profile itself, or the fallback for one that is missing or unknown."""
        return profile if profile in self.profiles else DEFAULT_PROFILE

    def says(self, profile: str, other: str) -> Response:
        """What one profile says of another."""
        return self.profiles[self.known(profile)].says_to(self.known(other))

    def between(self, profile: str, other: str) -> Response:
        """The response that two profiles allow together."""
        return weakest(self.says(profile, other), self.says(other, profile))

    def filter_for(self, group: str, other: str) -> Filter | None:
        return self._filters.get(frozenset((group, other)))

    def asymmetric_pairs(self) -> list[tuple[str, str]]:
        """Pairs of the project's own profiles where only the first says Ignore."""
        own = [name for name in self.profiles if name not in BUILT_IN_PROFILES]
        return [
            (name, other)
            for name in own
            for other in own
            if self.says(name, other) is Response.Ignore
            and self.says(other, name) is not Response.Ignore
        ]

    def is_pure_sensor(self, colliders: Iterable[Collider]) -> bool:
        """Whether an owner has solid colliders, and their profiles rule out every Block."""
        profiles = {each.profile for each in colliders if each.enabled and each.type in SOLID_TYPES}
        return bool(profiles) and not any(
            self.between(profile, other) is Response.Block
            for profile in profiles
            for other in self.profiles
        )
