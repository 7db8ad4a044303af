"""Checks that something in the scene could set off each listener and each trigger.

Only the rules are asked, not whether the two can reach each other. Whatever behaviour could change
is assumed to change, so that there are few false alarms.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from tangency.behaviour.contact_listeners import ContactListener, ListenerIndex
from tangency.behaviour.script_syntax import sets_tags
from tangency.checks.problem import Problem, Severity
from tangency.checks.scene_index import IndexedCollider, SceneIndex
from tangency.explaining.explanation import Fix
from tangency.explaining.fixes import component_fix, type_fix, verified_fixes
from tangency.explaining.listeners import any_response, listener_name, tag_fix
from tangency.rules.traits import Absence, Subject, Traits, traits_of
from tangency.rules.verdict import judge
from tangency.scene.choices import HAPTIC_TYPES, TRIGGER_TYPES, ColliderType, Motion, Response
from tangency.scene.components import Collider, Script
from tangency.scene.errors import SceneError
from tangency.scene.graphs import Node

_RULE_FIELDS = {"type", "is_trigger", "profile", "group", "character_collider", "motion", "mass"}


class _Candidate(NamedTuple):
    """Something that might touch a listener. It stands for all with its traits and tags."""

    traits: Traits
    tags: frozenset[str]
    member: IndexedCollider


class _Filter(NamedTuple):
    tag: str | None = None
    response: Response | None = None


class _PossibleContacts:
    """Which colliders could ever touch which, allowing for what graphs and scripts may change."""

    def __init__(self, scene_index: SceneIndex) -> None:
        self._index = scene_index
        graphs = scene_index.scene.settings.graphs.values()
        nodes = [node for graph in graphs for node in graph.nodes]
        set_fields = [node for node in nodes if node.type == "SetField"]
        self.rules_may_change = any(map(_changes_rules, set_fields))
        self._tags_set_by_graphs = {
            node.inputs.get("tag") for node in nodes if node.type == "SetTag"
        }
        scripts = {script.path: script for _, script in scene_index.scripts}.values()
        scripted = bool(scripts)
        self._may_set_any_tag = any(_may_set_tags(scene_index, script) for script in scripts)
        self._may_activate = scripted or any(node.type in ("Spawn", "SetActive") for node in nodes)
        self._enables = scripted or bool(set_fields)
        self.candidates = self._gather_candidates()
        self._heard_by = cache(self._find_heard_by)

    def traits(self, member: IndexedCollider) -> Traits:
        """The collider's traits once behaviour, or the player, has brought it into play."""
        collider, slot, context = member
        context = context._replace(active=context.active or self._may_activate, no_clip=False)
        traits = traits_of(collider, slot, context)
        if traits.absence is Absence.DISABLED and self._enables:
            is_off = collider.type is ColliderType.NoCollision
            absence = traits.absence if is_off else None if context.active else Absence.INACTIVE
            return traits._replace(absence=absence)
        return traits

    def touched_by(self, traits: Traits, owner: str, wanted: _Filter) -> Iterator[_Candidate]:
        return (each for each in self._heard_by(traits, wanted) if each.member.owner != owner)

    def has_tag(self, candidate: _Candidate, tag: str | None) -> bool:
        return (
            tag is None
            or tag in candidate.tags
            or tag in self._tags_set_by_graphs
            or self._may_set_any_tag
        )

    def _find_heard_by(self, traits: Traits, wanted: _Filter) -> list[_Candidate]:
        @cache
        def is_heard(other: Traits) -> bool:
            pair = Subject("", "", "a", traits), Subject("", "", "b", other)
            verdict = judge(*pair, self._index.rules)
            return verdict.a_hears and wanted.response in (None, verdict.response)

        return [v for v in self.candidates if self.has_tag(v, wanted.tag) and is_heard(v.traits)]

    def _gather_candidates(self) -> list[_Candidate]:
        """Keeps two owners of each kind, since one of them may be the listener's own."""
        slots, candidates = self._index.scene.slots, []
        for traits, members in self._index.classes.items():
            owners: dict[tuple[object, ...], list[str]] = {}
            for member in members:
                slot, owner = member.slot, member.context.owner
                tags = slot.tags + slots[owner].tags if owner else slot.tags
                kind = (
                    (tags, member.context.active, member.collider.enabled)
                    if traits.absence
                    else tags
                )
                seen = owners.setdefault(kind, [])
                if len(seen) < 2 and member.owner not in seen:
                    seen.append(member.owner)
                    candidates.append(_Candidate(self.traits(member), frozenset(tags), member))
        return candidates


def listeners_that_never_fire(scene_index: SceneIndex) -> Iterator[Problem]:
    index = ListenerIndex(scene_index.scene, scene_index.parsed)
    listeners = [each for slot in scene_index.with_other_components for each in index.of_slot(slot)]
    has_hands = any(traits.is_body_part for traits in scene_index.classes)
    if (
        not (listeners or has_hands)
        or (possible := _PossibleContacts(scene_index)).rules_may_change
    ):
        return
    reported: set[tuple[object, ...]] = set()
    listened_to: set[str] = set()
    for listener in listeners:
        own = _listened_to(scene_index, listener)
        wanted = _Filter(listener.other_tag, listener.response)
        listened_to.update(member.collider.id for member in own or ())
        key = listener.slot, listener.collider, wanted
        if own is None or not listener.certain or key in reported:
            continue
        if not own or not any(_is_touched(possible, member, wanted) for member in own):
            reported.add(key)
            for_hands = (
                _hand_only_problem(scene_index, possible, member, wanted) for member in own
            )
            problem = next(filter(None, for_hands), None)
            yield problem or _never_fires(scene_index, possible, listener, own)
    if has_hands:
        yield from _hand_only_triggers(scene_index, possible, listened_to)


def _hand_only_triggers(
    scene_index: SceneIndex, possible: _PossibleContacts, skipped: set[str]
) -> Iterator[Problem]:
    for traits, members in scene_index.classes.items():
        if traits.type not in TRIGGER_TYPES or traits.absence:
            continue
        for member in members:
            if member.collider.id in skipped or any(
                possible.touched_by(traits, member.owner, _Filter())
            ):
                continue
            if problem := _hand_only_problem(scene_index, possible, member, _Filter()):
                yield problem


def _may_set_tags(scene_index: SceneIndex, script: Script) -> bool:
    try:
        return sets_tags(scene_index.parsed.module(script))
    except SceneError:
        return False


def _changes_rules(node: Node) -> bool:
    on_rules = node.inputs.get("component", "Collider") in ("Collider", "Body")
    return on_rules and node.inputs.get("field") in _RULE_FIELDS


def _listened_to(
    scene_index: SceneIndex, listener: ContactListener
) -> list[IndexedCollider] | None:
    """None if it names a collider that is not there, which another check reports."""
    scene, contexts = scene_index.scene, scene_index.contexts
    if listener.collider:
        if listener.collider not in scene.collider_slots:
            return None
        slot = scene.locate(listener.collider)[0]
        return [IndexedCollider(scene.collider(listener.collider), slot, contexts[slot.id])]
    owner = contexts[listener.slot].owner
    return [
        IndexedCollider(collider, scene.slots[below], contexts[below])
        for below in (scene.subtree(listener.slot) if owner else [listener.slot])
        if contexts[below].owner == owner
        for collider in scene.slots[below].colliders
    ]


def _is_touched(possible: _PossibleContacts, member: IndexedCollider, wanted: _Filter) -> bool:
    # The copies of an inactive template are owners of their own, and can touch each other.
    owner = member.owner if member.context.active else ""
    return any(possible.touched_by(possible.traits(member), owner, wanted))


def _hand_only_problem(
    scene_index: SceneIndex, possible: _PossibleContacts, member: IndexedCollider, wanted: _Filter
) -> Problem | None:
    traits = possible.traits(member)
    if traits.type not in TRIGGER_TYPES:
        return None
    as_active = traits._replace(type=ColliderType.Active)
    candidates = possible.touched_by(as_active, member.owner, wanted)
    if (hand := next((each for each in candidates if each.traits.is_body_part), None)) is None:
        return None
    subject = scene_index.subject(member)
    text = (
        f"Only a body part such as {hand.member.slot.label} could set off {subject.label}, "
        f"but body parts meet only Active colliders, and it is a {traits.type}."
    )
    fixes = (type_fix(scene_index.scene, subject, ColliderType.Active),)
    return Problem(
        "hand-only-trigger", Severity.warning, text, member.slot.id, fixes, hand.member.slot.id
    )


def _never_fires(
    scene_index: SceneIndex,
    possible: _PossibleContacts,
    listener: ContactListener,
    own: list[IndexedCollider],
) -> Problem:
    why, fixes, other = _why_never_fires(scene_index, possible, listener, own)
    text = f"{listener_name(scene_index.scene, listener)} can never fire. {why}"
    return Problem(
        *("listener-never-fires", Severity.warning, text, listener.slot, fixes, other),
        graph=listener.graph,
        node=listener.node,
    )


def _why_never_fires(
    scene_index: SceneIndex,
    possible: _PossibleContacts,
    listener: ContactListener,
    own: list[IndexedCollider],
) -> tuple[str, tuple[Fix, ...], str | None]:
    """The reason and the fixes for the likeliest candidate, and that candidate's slot."""
    scene, tag, slot = scene_index.scene, listener.other_tag, scene_index.scene.slot(listener.slot)
    if not own:
        fix = component_fix(slot, "Add a trigger", Collider(type=ColliderType.Trigger))
        return f"{slot.label} has no collider.", (fix,), None
    member = min(own, key=lambda each: bool(possible.traits(each).absence))
    others = [each for each in possible.candidates if each.member.owner != member.owner]
    tagged = [each for each in others if possible.has_tag(each, tag)]
    if not others:
        return "The scene has nothing else with a collider.", (), None
    likeliest = max(tagged or others, key=_likelihood).member
    if not tagged:
        fixes = (tag_fix(scene, likeliest.owner, tag or ""),)
        return f'Nothing else with a collider has the tag "{tag}".', fixes, likeliest.slot.id
    subject, other = scene_index.subject(member), scene_index.subject(likeliest)
    verdict = judge(subject, other, scene_index.rules)
    if verdict.a_hears:
        why = f"It wants {listener.response}, and {other.label} gives {verdict.response}."
        return why, (any_response(scene, listener),), likeliest.slot.id
    if verdict.response is not Response.Ignore:
        return f"{subject.label} is an Active mesh, which gets no events.", (), likeliest.slot.id
    return verdict.deciding.text, verified_fixes(scene, subject, other, verdict), likeliest.slot.id


def _likelihood(candidate: _Candidate) -> tuple[bool, ...]:
    """Ranks what the author most likely meant to set a listener off."""
    traits, slot = candidate.traits, candidate.member.slot
    return (
        traits.is_character,
        traits.motion is not Motion.static,
        traits.type not in HAPTIC_TYPES and traits.type not in TRIGGER_TYPES,
        not traits.absence,
        len(slot.components) > len(slot.colliders),
    )
