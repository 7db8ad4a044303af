"""What a ray, a sweep or an overlap test can see."""

from typing import NamedTuple

from tangency.rules.rulebook import Rulebook, weakest
from tangency.rules.traits import Traits
from tangency.scene.choices import HAPTIC_TYPES, TRIGGER_TYPES, Response

QUERY_PROFILE = "Engine.BlockAll"


class QueryFilter(NamedTuple):
    profile: str = QUERY_PROFILE
    include_blocks: bool = True
    include_overlaps: bool = False
    excluded: tuple[str, ...] = ()
    """Slots whose colliders it passes through."""

    def includes(self, response: Response) -> bool:
        if response is Response.Block:
            return self.include_blocks
        return response is Response.Overlap and self.include_overlaps


def query_response(query: QueryFilter, traits: Traits, rules: Rulebook) -> Response:
    if traits.absence or traits.type in HAPTIC_TYPES:
        return Response.Ignore
    soft = traits.type in TRIGGER_TYPES or traits.is_body_part
    return weakest(
        rules.between(query.profile, traits.profile), Response.Overlap if soft else Response.Block
    )
