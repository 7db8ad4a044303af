"""Why a ray did or did not hit a collider."""

from collections.abc import Iterator
from math import inf

import numpy as np
from msgspec.structs import replace

from tangency.explaining.explanation import (
    Explanation,
    Fix,
    Mark,
    Reason,
    length_in_words,
    setting_collider,
)
from tangency.explaining.fixes import presence_fixes, profile_fixes, retyping, saying
from tangency.explaining.pairs import Selection, without_collider
from tangency.geometry.solid import ShapeKind
from tangency.geometry.transforms import Floats, floats
from tangency.physics.collision.queries import Queries, Sight
from tangency.physics.hit import Hit
from tangency.physics.state.columns import rows_of
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.rules.query_filter import QueryFilter, query_response
from tangency.rules.traits import Subject, subject_of
from tangency.scene.choices import HAPTIC_TYPES, TRIGGER_TYPES, ColliderType, Response
from tangency.scene.settings import BUILT_IN_PROFILES

_FAR = 1e6


class RayInquiry:
    """One ray, with a unit direction, in a world as it stands."""

    def __init__(
        self, stage: PhysicsScene, queries: Queries, ray: tuple[Floats, Floats, float], sight: Sight
    ) -> None:
        self._stage, self._scene, self._queries = stage, stage.scene, queries
        self._origin, self._way, self._limit = ray
        self._sight = sight
        limits = floats([self._limit])
        self._hit = queries.rays(self._origin[None], self._way[None], limits, sight)[0]

    def explain(self, selection: Selection) -> Explanation:
        """Of a slot's colliders, it speaks of the one that the ray comes closest to hitting."""
        if not selection.colliders:
            return without_collider(self._scene, selection.slot)
        return min(map(self._explain, selection.colliders), key=_obstacles)

    def _explain(self, collider_id: str) -> Explanation:
        one = subject_of(self._scene, collider_id)
        response = query_response(self._sight.filter, one.traits, self._stage.classes.rules)
        lines = [self._presence(one)]
        if lines[0].mark is Mark.PASSES:
            lines += [self._flags(one), self._filter(one, response), *self._path(one)]
        stops = [line for line in lines if line.mark is Mark.STOPS]
        summary = f"The ray {'misses' if stops else 'hits'} {one.label}."
        deciding = stops[0] if stops else lines[-1]
        return Explanation(response, summary, tuple(lines), deciding, (collider_id,))

    def _presence(self, one: Subject) -> Reason:
        if one.traits.absence:
            fixes = tuple(presence_fixes(self._scene, one))[:1]
            return Reason("Present", f"{one.label} {one.traits.absence}.", Mark.STOPS, fixes)
        if one.traits.type in HAPTIC_TYPES:
            text = f"{one.label} is a {one.traits.type}, and no query sees haptic types."
            return Reason("Present", text, Mark.STOPS)
        if one.id not in self._stage.colliders.rows:
            return Reason("Present", f"The mesh of {one.label} cannot be read.", Mark.STOPS)
        anything = Sight(QueryFilter(include_overlaps=True))
        row = rows_of([self._stage.colliders.rows[one.id]])
        seen = query_response(anything.filter, one.traits, self._stage.classes.rules)
        if seen is not Response.Ignore and not self._queries.visible(row, anything)[0]:
            return Reason("Present", "Physics is off, so queries find nothing.", Mark.STOPS)
        return Reason("Present", f"{one.label} is enabled and active.", Mark.PASSES)

    def _flags(self, one: Subject) -> Reason:
        colliders = self._stage.colliders
        row = colliders.rows[one.id]
        if colliders.ignores_rays[row]:
            label = f"Turn IgnoreRaycasts off for {one.label}"
            fix = setting_collider(self._scene, one.id, label, ignore_raycasts=False)
            return Reason("Flags", f"{one.label} has IgnoreRaycasts on.", Mark.STOPS, (fix,))
        if {colliders.owner[row], colliders.slot[row]} & set(self._sight.excluded):
            return Reason("Flags", f"The ray is told to exclude {one.label}.", Mark.STOPS)
        return Reason("Flags", "IgnoreRaycasts is off, and it is not excluded.", Mark.PASSES)

    def _filter(self, one: Subject, response: Response) -> Reason:
        query, rules = self._sight.filter, self._stage.classes.rules
        own, theirs = rules.known(query.profile), rules.known(one.traits.profile)
        why = f"The profiles {own} and {theirs} give {response}"
        if response is not rules.between(own, theirs):
            kind = "a body part" if one.traits.is_body_part else f"a {one.traits.type}"
            why = f"{one.label} is {kind}, which gives Overlap"
        if query.includes(response):
            return Reason("Filter", f"{why}, which the ray includes.", Mark.PASSES)
        hint = {
            Response.Ignore: "no ray hits that",
            Response.Overlap: "the ray has include_overlaps off",
            Response.Block: "the ray has include_blocks off",
        }[response]
        fixes = tuple(self._filter_fixes(one, own)) if query.include_blocks else ()
        return Reason("Filter", f"{why}, and {hint}.", Mark.STOPS, fixes)

    def _filter_fixes(self, one: Subject, profile: str) -> Iterator[Fix]:
        rules = self._stage.classes.rules
        if rules.says(profile, one.traits.profile) is not Response.Block:
            if profile not in BUILT_IN_PROFILES:
                yield saying(profile, rules.known(one.traits.profile), Response.Block)
        elif rules.says(one.traits.profile, profile) is not Response.Block:
            yield from profile_fixes(self._scene, one, profile, Response.Block)
        elif one.traits.type in TRIGGER_TYPES:
            yield retyping(self._scene, one, ColliderType.Static)

    def _path(self, one: Subject) -> Iterator[Reason]:
        row = self._stage.colliders.rows[one.id]
        ahead = self._distance(row, self._origin, self._way)
        if ahead == inf:
            yield Reason("Path", self._why_not_ahead(row, one.label), Mark.STOPS)
            return
        reached = f"The ray reaches {one.label} after {length_in_words(ahead)}"
        if ahead > self._limit:
            text = f"{one.label} is {length_in_words(ahead)} away, and the ray ends after"
            yield Reason("Path", f"{text} {length_in_words(self._limit)}.", Mark.STOPS)
            return
        yield Reason("Path", f"{reached}.", Mark.PASSES)
        if (hit := self._hit) and hit.collider != one.id and hit.distance <= ahead + 1e-9:
            yield self._in_the_way(hit)

    def _why_not_ahead(self, row: int, label: str) -> str:
        colliders = self._stage.colliders
        size = 2 * float(colliders.reach[row] + colliders.convex_radius[row]) + 1
        back = size + float(np.linalg.norm(colliders.position[row] - self._origin))
        enters = self._distance(row, self._origin - self._way * back, self._way)
        if enters == inf:
            return f"The ray passes beside {label}."
        leaves = self._distance(row, self._origin + self._way * back, -self._way)
        if leaves <= back and colliders.kind[row] != ShapeKind.MESH:
            return f"The ray starts inside {label}, and skips a convex shape that it starts in."
        return f"{label} is behind the start of the ray."

    def _in_the_way(self, hit: Hit) -> Reason:
        label = subject_of(self._scene, hit.collider).label if hit.collider else "The ground"
        text = f"{label} is in the way, after {length_in_words(hit.distance)}."
        line = Reason("Nearest", text, Mark.STOPS)
        if hit.collider is None:
            return line
        label = f"Turn IgnoreRaycasts on for {label}"
        fix = setting_collider(self._scene, hit.collider, label, ignore_raycasts=True)
        return replace(line, fixes=(fix,))

    def _distance(self, row: int, origin: Floats, way: Floats) -> float:
        found = self._queries.against(origin[None], way[None], floats([_FAR]), rows_of([row]))
        return float(found[0][0])


def _obstacles(explanation: Explanation) -> tuple[int, int]:
    misses = explanation.deciding.mark is Mark.STOPS
    return misses, -sum(line.mark is Mark.PASSES for line in explanation.lines)
