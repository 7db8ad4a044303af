"""Why two colliders or slots do or do not interact."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from tangency.explaining.excerpt import owner_of
from tangency.explaining.explanation import Explanation, Mark, Reason, Topic, length_in_words
from tangency.explaining.fixes import component_fix, progress, verified_fixes
from tangency.explaining.listeners import Handlers, listener_reasons
from tangency.explaining.shapes import as_built, cutout_reasons, one_way_reason
from tangency.physics.contact_settings import END_GAP, START_GAP
from tangency.physics.system import PhysicsSystem
from tangency.rules.rulebook import Rulebook
from tangency.rules.traits import Subject, subject_of
from tangency.rules.verdict import Verdict, VerdictStep, judge
from tangency.scene.choices import HAPTIC_TYPES, TRIGGER_TYPES, Response
from tangency.scene.components import Collider
from tangency.scene.errors import SceneError, unknown
from tangency.scene.fields import ZERO
from tangency.scene.scene import Scene

MOST_COLLIDERS = 500
"""Of one slot. The rest are not looked at."""
_MOST_PAIRS = 100
_MARKS = {Response.Ignore: Mark.STOPS, Response.Overlap: Mark.LIMITS, Response.Block: Mark.PASSES}


class Selection(NamedTuple):
    """One side of a question: a slot, and those of its colliders that are meant."""

    slot: str
    colliders: Sequence[str]


class ExplainContext(NamedTuple):
    """`physics` places the colliders, and need hold no others. The rest comes from a play."""

    physics: PhysicsSystem
    anchored_users: frozenset[str] = frozenset()
    handlers: Handlers | None = None
    touching: frozenset[frozenset[str]] = frozenset()


class _Pair(NamedTuple):
    a: Subject
    b: Subject
    verdict: Verdict
    gap: float | None
    touches: bool


def selection_named(scene: Scene, name: str) -> Selection:
    """The collider with this id, or else the slot with this id or, failing that, this name."""
    if name in scene.collider_slots:
        return Selection(scene.collider_slots[name], [name])
    if name in scene.slots:
        return selection_of_slot(scene, name)
    named = [slot.id for slot in scene.slots.values() if slot.name == name]
    if len(named) > 1:
        raise SceneError(f'several slots are named "{name}": give an id, such as "{named[0]}"')
    if not named:
        raise unknown("collider or slot", name, [*scene.slots, *scene.collider_slots])
    return selection_of_slot(scene, named[0])


def selection_of_slot(scene: Scene, slot_id: str) -> Selection:
    """The colliders at and below a slot that share its owner, or else any that are below it."""
    holders = (each for each in scene.subtree(slot_id) if scene.slots[each].colliders)
    below, owner = list(islice(holders, MOST_COLLIDERS)), owner_of(scene, slot_id)
    own = [each for each in below if owner_of(scene, each) == owner] or below
    ids = [collider.id for each in own for collider in scene.slots[each].colliders]
    return Selection(slot_id, ids[:MOST_COLLIDERS])


def explain_pair(scene: Scene, a: Selection, b: Selection, at: ExplainContext) -> Explanation:
    """Of several pairs of colliders, it speaks of the one that comes closest to an event."""
    for selection in (a, b):
        if not selection.colliders:
            return without_collider(scene, selection.slot)
    pairs = _judged(scene, a, b, at)
    pair = max(pairs, key=_interest)
    verdict = pair.verdict
    listeners = listener_reasons(scene, pair.a, pair.b, verdict, at.handlers)
    heard = any(line.mark is Mark.PASSES for line in listeners)
    lines = [Reason(each.stage.value, each.text, _MARKS[each.allows]) for each in verdict.lines]
    held = verdict.lines.index(verdict.deciding)
    # A trigger that is listened to is meant to overlap, so nothing offers to make it solid.
    is_sensor = verdict.deciding.stage is VerdictStep.TYPES and any(
        each.traits.type in TRIGGER_TYPES for each in (pair.a, pair.b)
    )
    if not (is_sensor and heard):
        lines[held] = replace(lines[held], fixes=verified_fixes(scene, pair.a, pair.b, verdict))
    deciding = lines[held]
    if len(pairs) > 1:
        lines.insert(0, _choice(pair, pairs))
    lines += [*cutout_reasons(scene, pair.a), *cutout_reasons(scene, pair.b)]
    one_way = None
    if verdict.response is Response.Block:
        in_contact = frozenset((pair.a.id, pair.b.id)) in at.touching
        one_way = one_way_reason(scene, pair.a, pair.b, at.physics, in_contact)
    lines += [one_way] if one_way else []
    lines.append(gap := _gap(pair, at.physics))
    sides = ((pair.a, verdict.a_hears), (pair.b, verdict.b_hears))
    receivers = [each for each, hears in sides if hears]
    lines.append(_receivers(receivers))
    if listeners and receivers and not heard:
        deciding = max(listeners, key=lambda line: bool(line.fixes))
    elif heard and pair.gap is not None and not pair.touches:
        deciding = gap
    lines += listeners or [
        Reason(Topic.LISTENERS.value, "Nothing listens to either of them.", Mark.NOTES)
    ]
    summary = _summary(pair, heard)
    if one_way and one_way.mark is Mark.STOPS:
        names = f"{pair.a.label} and {pair.b.label}"
        deciding, summary = one_way, f"Block, but one-way: from here, {names} pass through."
    return Explanation(
        verdict.response,
        summary,
        tuple(lines),
        deciding,
        (pair.a.id, pair.b.id),
        pair.gap,
        tuple(each.id for each in receivers),
    )


def without_collider(scene: Scene, slot_id: str) -> Explanation:
    slot = scene.slot(slot_id)
    fix = component_fix(
        slot, f"Give {slot.label} a Box collider", Collider(character_collider=True)
    )
    line = Reason(VerdictStep.PRESENT.value, f"{slot.label} has no collider.", Mark.STOPS, (fix,))
    return Explanation(Response.Ignore, f"Ignore: {line.text}", (line,), line)


def _judged(scene: Scene, a: Selection, b: Selection, at: ExplainContext) -> list[_Pair]:
    queries, rules = at.physics.queries, Rulebook(scene.settings)
    first, second = (
        np.array([queries.placed(c)[1] if queries.has(c) else ZERO for c in selection.colliders])
        for selection in (a, b)
    )
    distances = np.linalg.norm(first[:, None] - second[None], axis=2)
    nearest = np.sort(np.argsort(distances, axis=None, kind="stable")[:_MOST_PAIRS])
    pairs = []
    for row, column in zip(*np.unravel_index(nearest, distances.shape), strict=True):
        ids = a.colliders[row], b.colliders[column]
        one, other = (
            as_built(subject_of(scene, each, at.anchored_users), at.physics) for each in ids
        )
        gap = at.physics.queries.gap(*ids)
        # A contact that has begun lasts until the gap is wider than it took to begin it.
        limit = END_GAP if frozenset(ids) in at.touching else START_GAP
        pairs.append(
            _Pair(one, other, judge(one, other, rules), gap, gap is not None and gap <= limit)
        )
    return pairs


def _interest(pair: _Pair) -> tuple[object, ...]:
    meets = pair.verdict.response is not Response.Ignore
    haptic = sum(each.traits.type in HAPTIC_TYPES for each in (pair.a, pair.b))
    parts = sum(each.traits.is_body_part for each in (pair.a, pair.b))
    nearness = -np.inf if pair.gap is None else -pair.gap
    return meets and pair.touches, meets, haptic != 1, -parts, progress(pair.verdict), nearness


def _choice(pair: _Pair, pairs: list[_Pair]) -> Reason:
    counts = Counter(each.verdict.response for each in pairs)
    tally = ", ".join(f"{counts[each]} {each}" for each in reversed(Response) if counts[each])
    which = "the nearest " * (len(pairs) == _MOST_PAIRS)
    text = (
        f"Of {which}{len(pairs)} pairs of colliders ({tally}), "
        f"this is {pair.a.label} with {pair.b.label}."
    )
    return Reason(Topic.PAIR.value, text, Mark.NOTES)


def _gap(pair: _Pair, physics: PhysicsSystem) -> Reason:
    what = "The shapes" if physics.solving else "Physics is off. The bounding boxes"
    if pair.gap is None:
        both = pair.a.traits.is_mesh and pair.b.traits.is_mesh
        why = "both are Meshes" if both else "a mesh cannot be read"
        return Reason(Topic.GAP.value, f"The gap cannot be measured: {why}.", Mark.NOTES)
    if pair.gap < -START_GAP:
        return Reason(
            Topic.GAP.value, f"{what} overlap by {length_in_words(-pair.gap)}.", Mark.PASSES
        )
    if pair.touches:
        return Reason(Topic.GAP.value, f"{what} touch.", Mark.PASSES)
    start = f"A contact starts at {START_GAP * 1000:g} mm."
    return Reason(
        Topic.GAP.value, f"{what} are {length_in_words(pair.gap)} apart. {start}", Mark.LIMITS
    )


def _receivers(receivers: list[Subject]) -> Reason:
    match receivers:
        case [one, other]:
            return Reason(
                Topic.EVENTS.value, f"{one.label} and {other.label} both get events.", Mark.PASSES
            )
        case [one]:
            return Reason(Topic.EVENTS.value, f"Only {one.label} gets events.", Mark.LIMITS)
    return Reason(Topic.EVENTS.value, "Neither gets events.", Mark.STOPS)


def _summary(pair: _Pair, heard: bool) -> str:
    response, names = pair.verdict.response, f"{pair.a.label} and {pair.b.label}"
    if response is Response.Ignore:
        return f"Ignore: {names} pass through each other, with no events."
    apart = "do not touch" if pair.gap is None else f"are {length_in_words(pair.gap)} apart"
    if pair.touches:
        return (
            f"{response}: {names} touch, {'and it is heard' if heard else 'but nothing hears it'}."
        )
    return f"{response}: {names} {apart}. {'A' if heard else 'No'} listener would hear them touch."
