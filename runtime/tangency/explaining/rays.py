"""Why a ray did or did not hit a collider."""

from collections.abc import Iterator
from math import dist, inf

from msgspec.structs import replace

from tangency.explaining.explanation import (
    Explanation,
    Fix,
    Mark,
    Reason,
    length_in_words,
    setting_collider,
)
from tangency.explaining.fixes import presence_fixes, profile_fixes, response_fix, type_fix
from tangency.explaining.pairs import Selection, without_collider
from tangency.explaining.shapes import as_built, cutout_reasons
from tangency.geometry.transforms import Vector
from tangency.kernel.rays import is_inside
from tangency.kernel.shapes import MESH
from tangency.kernel.vectors import add_scaled, neg, to_local
from tangency.physics.hit import Hit
from tangency.physics.system import PhysicsSystem
from tangency.rules.query_filter import QueryFilter, query_response
from tangency.rules.rulebook import Rulebook
from tangency.rules.traits import Subject, subject_of
from tangency.scene.choices import HAPTIC_TYPES, TRIGGER_TYPES, ColliderType, Response
from tangency.scene.settings import BUILT_IN_PROFILES


class RayInquiry:
    """One ray, with a unit direction, in a world as it stands."""

    def __init__(
        self, physics: PhysicsSystem, ray: tuple[Vector, Vector, float], query: QueryFilter
    ) -> None:
        self._physics, self._scene, self._queries = physics, physics.scene, physics.queries
        self._rules = Rulebook(physics.scene.settings)
        self._origin, self._way, self._limit = ray
        self._query = query
        self._hit = physics.queries.ray(*ray, query)

    def explain(self, selection: Selection) -> Explanation:
        """Of a slot's colliders, it speaks of the one that the ray comes closest to hitting."""
        if not selection.colliders:
            return without_collider(self._scene, selection.slot)
        return min(map(self._explain, selection.colliders), key=_obstacles)

    def _explain(self, collider_id: str) -> Explanation:
        one = as_built(subject_of(self._scene, collider_id), self._physics)
        response = query_response(self._query, one.traits, self._rules)
        lines = [self._presence(one)]
        if lines[0].mark is Mark.PASSES:
            lines += [self._flags(one), self._filter(one, response)]
            lines += [*cutout_reasons(self._scene, one), *self._path(one)]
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
        if not self._queries.has(one.id):
            return Reason("Present", f"The mesh of {one.label} cannot be read.", Mark.STOPS)
        if not self._physics.solving:
            return Reason("Present", "Physics is off, so queries find nothing.", Mark.STOPS)
        return Reason("Present", f"{one.label} is enabled and active.", Mark.PASSES)

    def _flags(self, one: Subject) -> Reason:
        if self._scene.collider(one.id).ignore_raycasts:
            label = f"Turn IgnoreRaycasts off for {one.label}"
            fix = setting_collider(self._scene, one.id, label, ignore_raycasts=False)
            return Reason("Flags", f"{one.label} has IgnoreRaycasts on.", Mark.STOPS, (fix,))
        if {one.owner, self._scene.collider_slots[one.id]} & set(self._query.excluded):
            return Reason("Flags", f"The ray is told to exclude {one.label}.", Mark.STOPS)
        return Reason("Flags", "IgnoreRaycasts is off, and it is not excluded.", Mark.PASSES)

    def _filter(self, one: Subject, response: Response) -> Reason:
        query, rules = self._query, self._rules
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
        rules = self._rules
        if rules.says(profile, one.traits.profile) is not Response.Block:
            if profile not in BUILT_IN_PROFILES:
                yield response_fix(profile, rules.known(one.traits.profile), Response.Block)
        elif rules.says(one.traits.profile, profile) is not Response.Block:
            yield from profile_fixes(self._scene, one, profile, Response.Block)
        elif one.traits.type in TRIGGER_TYPES:
            yield type_fix(self._scene, one, ColliderType.Static)

    def _path(self, one: Subject) -> Iterator[Reason]:
        ahead = self._queries.ray_distance(one.id, self._origin, self._way)
        if ahead == inf:
            yield Reason("Path", self._why_not_ahead(one.id, one.label), Mark.STOPS)
            return
        reached = f"The ray reaches {one.label} after {length_in_words(ahead)}"
        if ahead > self._limit:
            text = f"{one.label} is {length_in_words(ahead)} away, and the ray ends after"
            yield Reason("Path", f"{text} {length_in_words(self._limit)}.", Mark.STOPS)
            return
        yield Reason("Path", f"{reached}.", Mark.PASSES)
        if (hit := self._hit) and hit.collider != one.id and hit.distance <= ahead + 1e-9:
            yield self._in_the_way(hit)

    def _why_not_ahead(self, collider_id: str, label: str) -> str:
        shape, centre, rotation = self._queries.placed(collider_id)
        origin, way = self._origin, self._way
        back = 2 * (shape.bounding_radius + shape.convex_radius) + 1 + dist(centre, origin)
        enters = self._queries.ray_distance(collider_id, add_scaled(origin, way, -back), way)
        if enters == inf:
            where = ", or through an opening in it" if shape.is_filled else ""
            return f"The ray passes beside {label}{where}."
        leaves = self._queries.ray_distance(collider_id, add_scaled(origin, way, back), neg(way))
        if shape.is_filled and is_inside(shape, to_local((centre, rotation), origin)):
            return f"The ray starts inside {label}, and skips a solid that it starts in."
        if leaves <= back and shape.kind != MESH:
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


def _obstacles(explanation: Explanation) -> tuple[int, int]:
    misses = explanation.deciding.mark is Mark.STOPS
    return misses, -sum(line.mark is Mark.PASSES for line in explanation.lines)
