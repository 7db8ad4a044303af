"""What the rules need to know about a collider, gathered from the slots above it."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from tangency.scene.choices import (
    HAPTIC_TYPES,
    SOLID_TYPES,
    TRIGGER_TYPES,
    ColliderType,
    Locomotion,
    Motion,
)
from tangency.scene.components import Body, BodyPart, CharacterController, Collider, Joint, User
from tangency.scene.scene import Scene
from tangency.scene.shapes import Mesh
from tangency.scene.slot import Slot


class Absence(StrEnum):
    """Why a collider takes part in nothing. Each value ends a sentence about it."""

    DISABLED = "is disabled"
    INACTIVE = "is on an inactive slot"
    NO_COLLISION = "has the Type NoCollision"
    CUT_AWAY = "is wholly cut away by cutouts"
    NO_CLIP = "belongs to a user in NoClip"
    SPARE_SHAPE = (
        "has the Type CharacterController, but is not the first such collider of a character"
    )


class Traits(NamedTuple):
    """Colliders with equal traits get equal verdicts, so verdicts can be cached by them."""

    type: ColliderType
    profile: str
    group: str
    character_collider: bool = False
    motion: Motion = Motion.static
    is_mesh: bool = False
    is_character: bool = False
    is_body_part: bool = False
    anchored: bool = False
    absence: Absence | None = None


class Subject(NamedTuple):
    """A collider as a verdict speaks of it."""

    id: str
    label: str
    owner: str
    traits: Traits
    joined: frozenset[str] = frozenset()
    """The owners that its owner's joints keep it from meeting."""


class SlotContext(NamedTuple):
    """What a slot inherits from those above it. `owner` is None with no Body or character."""

    active: bool = True
    owner: str | None = None
    motion: Motion = Motion.static
    character_shape: str | None = None
    user: str | None = None
    no_clip: bool = False


ROOT = SlotContext()


def context_below(above: SlotContext, slot: Slot) -> SlotContext:
    """The context of `slot`, given that of its parent."""
    context = above if slot.active else above._replace(active=False)
    if slot.enabled(CharacterController):
        shapes = (
            each.id
            for each in slot.colliders
            if each.enabled and each.type is ColliderType.CharacterController
        )
        context = context._replace(
            owner=slot.id, motion=Motion.static, character_shape=next(shapes, None)
        )
        if user := slot.enabled(User):
            context = context._replace(user=slot.id, no_clip=user.locomotion is Locomotion.NoClip)
    elif body := slot.enabled(Body):
        context = context._replace(
            owner=slot.id, motion=body.effective_motion, character_shape=None
        )
    return context


def context_of(scene: Scene, slot_id: str | None) -> SlotContext:
    context = ROOT
    for slot in reversed(list(scene.lineage(slot_id))):
        context = context_below(context, slot)
    return context


def traits_of(
    collider: Collider, slot: Slot, context: SlotContext, anchored: bool = False
) -> Traits:
    return Traits(
        collider.type,
        collider.profile,
        collider.group,
        collider.character_collider,
        context.motion,
        type(collider.shape) is Mesh and not is_built_as_hull(collider, context),
        collider.id == context.character_shape,
        len(slot.components) > 1
        and collider.type in SOLID_TYPES
        and slot.enabled(BodyPart) is not None,
        anchored,
        _absence(collider, context),
    )


def is_built_as_hull(collider: Collider, context: SlotContext) -> bool:
    """Whether a Mesh, Stairs or a cut shape on this collider must be convex."""
    return (
        collider.type in TRIGGER_TYPES
        or collider.type in HAPTIC_TYPES
        or collider.type is ColliderType.CharacterController
        or context.motion is Motion.dynamic
    )


def subject_of(
    scene: Scene, collider_id: str, anchored_users: frozenset[str] = frozenset()
) -> Subject:
    slot, collider = scene.locate(collider_id)[0], scene.collider(collider_id)
    context = context_of(scene, slot.id)
    traits = traits_of(collider, slot, context, context.user in anchored_users)
    label = collider.name or (slot.label if len(slot.colliders) == 1 else collider.id)
    owner = context.owner or slot.id
    joined = frozenset(each for _, each in joints_that_part(scene, owner))
    return Subject(collider.id, label, owner, traits, joined)


def joints_that_part(scene: Scene, owner: str) -> Iterator[tuple[int, str]]:
    """The index of each joint on an owner that keeps it from meeting another, with that other."""
    for index, joint in enumerate(scene.slot(owner).components):
        if (
            type(joint) is Joint
            and joint.enabled
            and not joint.collide
            and joint.other in scene.slots
        ):
            own, far = context_of(scene, owner), context_of(scene, joint.other)
            if far.active and Motion.dynamic in (own.motion, far.motion):
                yield index, far.owner or str(joint.other)


def _absence(collider: Collider, context: SlotContext) -> Absence | None:
    if not collider.enabled:
        return Absence.DISABLED
    if not context.active:
        return Absence.INACTIVE
    if collider.type is ColliderType.NoCollision:
        return Absence.NO_COLLISION
    if context.no_clip:
        return Absence.NO_CLIP
    if collider.type is ColliderType.CharacterController and collider.id != context.character_shape:
        return Absence.SPARE_SHAPE
    return None
