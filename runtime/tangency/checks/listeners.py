"""Checks that something in the scene could set off each listener and each trigger.

Only the rules are asked, not whether the two can reach each other. What behaviour could change
counts in the listener's favour, so that a finding is nearly always true.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from tangency.behaviour.contact_listeners import ContactListener, ListenerIndex
from tangency.behaviour.runner import scripts_in
from tangency.behaviour.script_outline import outline, sets_tags
from tangency.checks.problem import Problem, Severity
from tangency.checks.scene_index import IndexedCollider, SceneIndex
from tangency.explaining.explanation import Fix
from tangency.explaining.fixes import adding, remedies, retyping
from tangency.explaining.listeners import any_response, listener_name, tagging
from tangency.rules.traits import Absence, Subject, Traits, traits_of
from tangency.rules.verdict import judge
from tangency.scene.choices import HAPTIC_TYPES, TRIGGER_TYPES, ColliderType, Motion, Response
from tangency.scene.components import Collider, Script
from tangency.scene.errors import SceneError
from tangency.scene.graphs import Node

_RULE_FIELDS = {"type", "is_trigger", "profile", "group", "character_collider", "motion", "mass"}


class _Visitor(NamedTuple):
    """Stands for all of the colliders that have these traits and tags."""

    traits: Traits
    tags: frozenset[str]
    member: IndexedCollider


class _Filter(NamedTuple):
    tag: str | None = None
    response: Response | None = None


class _Prospects:
    """Who could ever touch whom."""

    def __init__(self, scene_index: SceneIndex) -> None:
        self._survey = scene_index
        graphs = scene_index.scene.settings.graphs.values()
        nodes = [node for graph in graphs for node in graph.nodes]
        set_fields = [node for node in nodes if node.type == "SetField"]
        self.rules_change = any(map(_changes_rules, set_fields))
        self._given_tags = {node.inputs.get("tag") for node in nodes if node.type == "SetTag"}
        scripts = {script.path: script for _, script in scripts_in(scene_index.scene)}.values()
        scripted = bool(scripts)
        self._any_tag = any(_may_set_tags(scene_index, script) for script in scripts)
        self._wakes = scripted or any(node.type in ("Spawn", "SetActive") for node in nodes)
        self._enables = scripted or bool(set_fields)
        self.visitors = self._gather_visitors()
        self._meeting = cache(self._find_meeting)

    def traits(self, member: IndexedCollider) -> Traits:
        """The collider's traits once behaviour, or the player, has brought it into play."""
        collider, slot, setting = member
        setting = setting._replace(active=setting.active or self._wakes, no_clip=False)
        traits = traits_of(collider, slot, setting)
        if traits.absence is Absence.DISABLED and self._enables:
            is_off = collider.type is ColliderType.NoCollision
            absence = traits.absence if is_off else None if setting.active else Absence.INACTIVE
            return traits._replace(absence=absence)
        return traits

    def touched_by(self, traits: Traits, owner: str, wanted: _Filter) -> Iterator[_Visitor]:
        return (each for each in self._meeting(traits, wanted) if each.member.owner != owner)

    def has_tag(self, visitor: _Visitor, tag: str | None) -> bool:
        return tag is None or tag in visitor.tags or tag in self._given_tags or self._any_tag

    def _find_meeting(self, traits: Traits, wanted: _Filter) -> list[_Visitor]:
        @cache
        def is_heard(other: Traits) -> bool:
            pair = Subject("", "", "a", traits), Subject("", "", "b", other)
            verdict = judge(*pair, self._survey.rules)
            return verdict.a_hears and wanted.response in (None, verdict.response)

        return [v for v in self.visitors if self.has_tag(v, wanted.tag) and is_heard(v.traits)]

    def _gather_visitors(self) -> list[_Visitor]:
        """Two of each kind are kept, of different owners, since one may be the listener's own."""
        slots, visitors = self._survey.scene.slots, []
        for traits, members in self._survey.classes.items():
            owners: dict[tuple[object, ...], list[str]] = {}
            for member in members:
                slot, owner = member.slot, member.setting.owner
                tags = slot.tags + slots[owner].tags if owner else slot.tags
                kind = (
                    (tags, member.setting.active, member.collider.enabled)
                    if traits.absence
                    else tags
                )
                seen = owners.setdefault(kind, [])
                if len(seen) < 2 and member.owner not in seen:
                    seen.append(member.owner)
                    visitors.append(_Visitor(self.traits(member), frozenset(tags), member))
        return visitors


def deaf_listeners(scene_index: SceneIndex) -> Iterator[Problem]:
    index = ListenerIndex(scene_index.scene)
    listeners = [each for slot in scene_index.with_other_components for each in index.of_slot(slot)]
    has_hands = any(traits.is_body_part for traits in scene_index.classes)
    if not (listeners or has_hands) or (prospects := _Prospects(scene_index)).rules_change:
        return
    told: set[tuple[object, ...]] = set()
    listened_to: set[str] = set()
    for listener in listeners:
        own, wanted = (
            _listened_to(scene_index, listener),
            _Filter(listener.other_tag, listener.response),
        )
        listened_to.update(member.collider.id for member in own or ())
        key = listener.slot, listener.collider, wanted
        if own is None or not listener.certain or key in told:
            continue
        if not own or not any(_is_touched(prospects, member, wanted) for member in own):
            told.add(key)
            for_hands = (_only_for_hands(scene_index, prospects, member, wanted) for member in own)
            yield next(filter(None, for_hands), None) or _deaf(
                scene_index, prospects, listener, own
            )
    if has_hands:
        yield from _silent_triggers(scene_index, prospects, listened_to)


def _silent_triggers(
    scene_index: SceneIndex, prospects: _Prospects, skipped: set[str]
) -> Iterator[Problem]:
    for traits, members in scene_index.classes.items():
        if traits.type not in TRIGGER_TYPES or traits.absence:
            continue
        for member in members:
            if member.collider.id in skipped or any(
                prospects.touched_by(traits, member.owner, _Filter())
            ):
                continue
            if problem := _only_for_hands(scene_index, prospects, member, _Filter()):
                yield problem


def _may_set_tags(scene_index: SceneIndex, script: Script) -> bool:
    try:
        return sets_tags(outline(scene_index.scene.folder, script))
    except SceneError:
        return False


def _changes_rules(node: Node) -> bool:
    on_rules = node.inputs.get("component", "Collider") in ("Collider", "Body")
    return on_rules and node.inputs.get("field") in _RULE_FIELDS


def _listened_to(
    scene_index: SceneIndex, listener: ContactListener
) -> list[IndexedCollider] | None:
    """None if it names a collider that is not there, which another check reports."""
    scene, settings = scene_index.scene, scene_index.settings
    if listener.collider:
        if listener.collider not in scene.collider_slots:
            return None
        slot = scene.locate(listener.collider)[0]
        return [IndexedCollider(scene.collider(listener.collider), slot, settings[slot.id])]
    owner = settings[listener.slot].owner
    return [
        IndexedCollider(collider, scene.slots[below], settings[below])
        for below in (scene.subtree(listener.slot) if owner else [listener.slot])
        if settings[below].owner == owner
        for collider in scene.slots[below].colliders
    ]


def _is_touched(prospects: _Prospects, member: IndexedCollider, wanted: _Filter) -> bool:
    # The copies of an inactive template are owners of their own, and can touch each other.
    owner = member.owner if member.setting.active else ""
    return any(prospects.touched_by(prospects.traits(member), owner, wanted))


def _only_for_hands(
    scene_index: SceneIndex, prospects: _Prospects, member: IndexedCollider, wanted: _Filter
) -> Problem | None:
    traits = prospects.traits(member)
    if traits.type not in TRIGGER_TYPES:
        return None
    as_active = traits._replace(type=ColliderType.Active)
    visitors = prospects.touched_by(as_active, member.owner, wanted)
    if (hand := next((each for each in visitors if each.traits.is_body_part), None)) is None:
        return None
    one = scene_index.subject(member)
    text = (
        f"Only a body part such as {hand.member.slot.label} could set off {one.label}, "
        f"but body parts meet only Active colliders, and it is a {traits.type}."
    )
    fixes = (retyping(scene_index.scene, one, ColliderType.Active),)
    return Problem(
        "hand-only-trigger", Severity.warning, text, member.slot.id, fixes, hand.member.slot.id
    )


def _deaf(
    scene_index: SceneIndex,
    prospects: _Prospects,
    listener: ContactListener,
    own: list[IndexedCollider],
) -> Problem:
    why, fixes, other = _why_deaf(scene_index, prospects, listener, own)
    text = f"{listener_name(scene_index.scene, listener)} can never fire. {why}"
    return Problem(
        *("listener-never-fires", Severity.warning, text, listener.slot, fixes, other),
        graph=listener.graph,
        node=listener.node,
    )


def _why_deaf(
    scene_index: SceneIndex,
    prospects: _Prospects,
    listener: ContactListener,
    own: list[IndexedCollider],
) -> tuple[str, tuple[Fix, ...], str | None]:
    """The reason and the fixes for the likeliest visitor, and that visitor's slot."""
    scene, tag, slot = scene_index.scene, listener.other_tag, scene_index.scene.slot(listener.slot)
    if not own:
        fix = adding(slot, "Add a trigger", Collider(type=ColliderType.Trigger))
        return f"{slot.label} has no collider.", (fix,), None
    member = min(own, key=lambda each: bool(prospects.traits(each).absence))
    others = [each for each in prospects.visitors if each.member.owner != member.owner]
    tagged = [each for each in others if prospects.has_tag(each, tag)]
    if not others:
        return "The scene has nothing else with a collider.", (), None
    likeliest = max(tagged or others, key=_likelihood).member
    if not tagged:
        fixes = (tagging(scene, likeliest.owner, tag or ""),)
        return f'Nothing else with a collider has the tag "{tag}".', fixes, likeliest.slot.id
    one, other = scene_index.subject(member), scene_index.subject(likeliest)
    verdict = judge(one, other, scene_index.rules)
    if verdict.a_hears:
        why = f"It wants {listener.response}, and {other.label} gives {verdict.response}."
        return why, (any_response(scene, listener),), likeliest.slot.id
    if verdict.response is not Response.Ignore:
        return f"{one.label} is an Active mesh, which gets no events.", (), likeliest.slot.id
    return verdict.deciding.text, remedies(scene, one, other, verdict), likeliest.slot.id


def _likelihood(visitor: _Visitor) -> tuple[bool, ...]:
    traits, slot = visitor.traits, visitor.member.slot
    return (
        traits.is_character,
        traits.motion is not Motion.static,
        traits.type not in HAPTIC_TYPES and traits.type not in TRIGGER_TYPES,
        not traits.absence,
        len(slot.components) > len(slot.colliders),
    )
