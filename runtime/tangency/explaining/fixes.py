"""Edits that would give a pair a stronger verdict. Each is tried on a copy first."""

from collections.abc import Iterator

from tangency.explaining.excerpt import excerpt
from tangency.explaining.explanation import Fix, setting_collider
from tangency.rules.rulebook import STRENGTH, Rulebook
from tangency.rules.traits import Absence, Subject, context_of, joints_that_part, subject_of
from tangency.rules.verdict import Verdict, VerdictStep, judge
from tangency.scene.choices import (
    HAPTIC_TRIGGER_TYPES,
    HAPTIC_TYPES,
    SOLID_TYPES,
    TRIGGER_TYPES,
    ColliderType,
    FilterMode,
    Locomotion,
    Motion,
    Response,
)
from tangency.scene.component_keys import key_of
from tangency.scene.components import DEFAULT_PROFILE, Body, CharacterController, Collider, User
from tangency.scene.edits import AddComponent, SetField, read_field
from tangency.scene.scene import Scene
from tangency.scene.settings import BUILT_IN_PROFILES
from tangency.scene.shapes import ConvexHull, Mesh
from tangency.scene.slot import Slot

_MAX_FIXES = 3


def verified_fixes(scene: Scene, a: Subject, b: Subject, verdict: Verdict) -> tuple[Fix, ...]:
    """The fixes that get past the deciding line, those that achieve the most first."""
    if verdict.response is Response.Block or Absence.CUT_AWAY in (
        a.traits.absence,
        b.traits.absence,
    ):
        return ()
    joints = [*_joints_between(scene, a, b), *_joints_between(scene, b, a)]
    held = (str(read_field(scene, each.slot, (*each.path[:2], "other"))) for each in joints)
    part = excerpt(scene, (*(scene.collider_slots[each.id] for each in (a, b)), *held))
    colliding = [Fix("Turn Collide on for the Joint", tuple(joints))] if joints else []
    users = ((context_of(part, part.collider_slots[each.id]).user, each) for each in (a, b))
    anchored = frozenset(user for user, each in users if user and each.traits.anchored)
    tried = []
    for fix in (*_candidates(part, a, b, verdict), *colliding):
        trial = part.copy()
        fix.apply(trial)
        pair = (subject_of(trial, each.id, anchored) for each in (a, b))
        after = judge(next(pair), next(pair), Rulebook(trial.settings))
        # If both are absent, or one is for two reasons, a fix only uncovers the next reason.
        is_partial_fix = (
            verdict.deciding.stage is VerdictStep.PRESENT and after.deciding != verdict.deciding
        )
        if progress(after) > progress(verdict) or is_partial_fix:
            tried.append((after.response is Response.Ignore, fix))
    return tuple(fix for _, fix in sorted(tried, key=lambda each: each[0]))[:_MAX_FIXES]


def progress(verdict: Verdict) -> tuple[int, int]:
    """Ranks a verdict: by its response, and then by how late its deciding line comes."""
    return STRENGTH[verdict.response], verdict.lines.index(verdict.deciding)


def component_fix(slot: Slot, label: str, component: Collider | Body | CharacterController) -> Fix:
    return Fix(label, (AddComponent(slot.id, component),))


def presence_fixes(scene: Scene, one: Subject) -> Iterator[Fix]:
    """The fix for the first thing that keeps a collider out of everything."""
    slot, collider = scene.locate(one.id)[0], scene.collider(one.id)
    context = context_of(scene, slot.id)
    if not collider.enabled:
        yield setting_collider(scene, one.id, f"Enable {one.label}", enabled=True)
    elif inactive := [each for each in scene.lineage(slot.id) if not each.active]:
        edits = tuple(SetField(each.id, ("active",), True) for each in inactive)
        yield Fix(f"Activate {' and '.join(each.label for each in inactive)}", edits)
    elif context.no_clip and context.user and collider.type is not ColliderType.NoCollision:
        user = scene.slot(context.user)
        path = ("components", key_of(user, user.index_of(User) or 0), "locomotion")
        yield Fix(f"Make {user.label} Walk", (SetField(user.id, path, Locomotion.Walk),))
    elif one.traits.absence:
        yield type_fix(scene, one, ColliderType.Static)
        yield type_fix(scene, one, ColliderType.Trigger)


def profile_fixes(scene: Scene, one: Subject, other: str, wanted: Response) -> Iterator[Fix]:
    """What would make a collider's profile say `wanted` to the profile `other`."""
    rules = Rulebook(scene.settings)
    name, other = rules.known(one.traits.profile), rules.known(other)
    if STRENGTH[rules.says(name, other)] >= STRENGTH[wanted]:
        return
    if name in BUILT_IN_PROFILES:
        label = f"Give {one.label} the profile {DEFAULT_PROFILE}"
        yield setting_collider(scene, one.id, label, profile=DEFAULT_PROFILE)
    else:
        yield response_fix(name, other, wanted)


def response_fix(profile: str, other: str, response: Response) -> Fix:
    edit = SetField(None, ("profiles", profile, "responses", other), response)
    return Fix(f"Make {profile} say {response} to {other}", (edit,))


def type_fix(scene: Scene, one: Subject, to: ColliderType) -> Fix:
    name = to if to in SOLID_TYPES else f"a {to}"
    return setting_collider(scene, one.id, f"Make {one.label} {name}", type=to)


def as_hull(scene: Scene, one: Subject) -> Iterator[Fix]:
    if isinstance(shape := scene.collider(one.id).shape, Mesh):
        label = f"Make {one.label} a ConvexHull"
        yield setting_collider(scene, one.id, label, shape=ConvexHull(shape.mesh))


def _candidates(scene: Scene, a: Subject, b: Subject, verdict: Verdict) -> Iterator[Fix]:
    step = verdict.deciding.stage
    wanted = next(
        (line.allows for line in verdict.lines if line.stage is VerdictStep.TYPES), Response.Block
    )
    if step is VerdictStep.TABLE:
        yield from _table_fixes(scene, a, b, wanted)
        return
    # Fixes to the side that is not a trigger come first: they change the level less.
    for one, other in sorted(
        ((a, b), (b, a)), key=lambda pair: pair[0].traits.type in TRIGGER_TYPES
    ):
        if step is VerdictStep.PRESENT:
            yield from presence_fixes(scene, one)
            yield from _own_body(scene, one, other)
        elif step is VerdictStep.PROFILES:
            yield from profile_fixes(scene, one, other.traits.profile, wanted)
        elif (
            not (one.traits.is_character or one.traits.is_body_part)
            or one.traits.is_character == other.traits.is_character
        ):
            yield from _type_fixes(scene, one, other, step)


def _joints_between(scene: Scene, one: Subject, other: Subject) -> Iterator[SetField]:
    """The edits that turn Collide on for those of one owner's joints that hold the other."""
    slot = scene.slot(one.owner)
    for index, held in joints_that_part(scene, slot.id):
        if held == other.owner:
            yield SetField(slot.id, ("components", key_of(slot, index), "collide"), True)


def _own_body(scene: Scene, one: Subject, other: Subject) -> Iterator[Fix]:
    slot = scene.locate(one.id)[0]
    if one.owner == other.owner != slot.id and slot.index_of(Body) is None:
        yield component_fix(slot, f"Give {slot.label} its own Body", Body(motion=Motion.kinematic))


def _type_fixes(scene: Scene, one: Subject, other: Subject, step: VerdictStep) -> Iterator[Fix]:
    own, theirs = one.traits, other.traits
    if theirs.is_character and (own.type in SOLID_TYPES or own.is_character):
        label = f"Turn CharacterCollider on for {one.label}"
        yield setting_collider(scene, one.id, label, character_collider=True)
    if own.is_character or own.is_body_part:
        return
    if step is VerdictStep.MEET:
        yield from _meeting_fixes(scene, one, other)
    elif own.type in TRIGGER_TYPES:
        label = f"Make {one.label} solid"
        for to in (ColliderType.Static, ColliderType.Active):
            yield setting_collider(
                scene, one.id, f"{label} ({to})", type=to, character_collider=True
            )


def _meeting_fixes(scene: Scene, one: Subject, other: Subject) -> Iterator[Fix]:
    own, theirs = one.traits, other.traits
    if theirs.type in HAPTIC_TRIGGER_TYPES:
        yield type_fix(scene, one, ColliderType.HapticSampler)
    if theirs.type is ColliderType.HapticSampler and own.type in TRIGGER_TYPES:
        yield type_fix(scene, one, ColliderType.HapticTrigger)
    if own.type in HAPTIC_TRIGGER_TYPES:
        yield type_fix(scene, one, ColliderType.Trigger)
    if own.type in HAPTIC_TYPES:
        return
    # A trigger stays one, unless nothing else can help.
    other_cannot_help = theirs.type in TRIGGER_TYPES or theirs.is_body_part or theirs.anchored
    if own.type in SOLID_TYPES or other_cannot_help:
        yield type_fix(scene, one, ColliderType.Active)
    owner = scene.slot(one.owner)
    if own.type in SOLID_TYPES and owner.index_of(Body) is None:
        yield component_fix(owner, f"Give {owner.label} a dynamic Body", Body())
    if own.type is ColliderType.Active:
        yield type_fix(scene, one, ColliderType.Static)
    if own.is_mesh:
        yield from as_hull(scene, one)


def _table_fixes(scene: Scene, a: Subject, b: Subject, wanted: Response) -> Iterator[Fix]:
    rules = Rulebook(scene.settings)
    if found := rules.filter_for(a.traits.group, b.traits.group):
        index = rules.filters.index(found)
        path = ("collision_tables", rules.table_name or "", "filters", index, "mode")
        modes = [FilterMode.SkipResolution]
        if wanted is Response.Block:
            modes.insert(0, FilterMode.Resolve)
        for mode in modes:
            label = f"Set {found.group_a} with {found.group_b} to {mode}"
            yield Fix(label, (SetField(None, path, mode),))
