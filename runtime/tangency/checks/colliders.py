"""Checks of single colliders and of the bodies and characters that own them."""

from collections.abc import Iterator

from tangency.checks.parts_fix import parts_fix
from tangency.checks.problem import Problem, Severity
from tangency.checks.scene_index import SceneIndex
from tangency.explaining.explanation import Fix, setting_collider
from tangency.explaining.fixes import as_hull, component_fix, type_fix
from tangency.rules.traits import is_built_as_hull
from tangency.scene.choices import HAPTIC_TYPES, SOLID_TYPES, TRIGGER_TYPES, ColliderType, Motion
from tangency.scene.component_keys import key_of
from tangency.scene.components import Body, CharacterController, Collider, Mover, User
from tangency.scene.edits import RemoveComponent, SetField
from tangency.scene.fields import kind_of
from tangency.scene.presets import player_slots
from tangency.scene.shapes import Mesh

_MOVABLE_TYPES = {
    ColliderType.StaticTrigger: ColliderType.Trigger,
    ColliderType.HapticStaticTrigger: ColliderType.HapticTrigger,
}


def bodies_without_solids(scene_index: SceneIndex) -> Iterator[Problem]:
    solid = {
        member.owner
        for traits, members in scene_index.classes.items()
        if traits.motion is Motion.dynamic and traits.type in SOLID_TYPES
        for member in members
        if member.collider.enabled
    }
    for slot in scene_index.with_other_components:
        if scene_index.contexts[slot.id].motion is not Motion.dynamic or not slot.enabled(Body):
            continue
        if slot.id not in solid:
            fixes = [component_fix(slot, "Add a Box collider", Collider(character_collider=True))]
            for each in slot.colliders[:1]:
                to = each.type if each.type in SOLID_TYPES else ColliderType.Static
                label = "Make its collider solid" if each.enabled else "Enable its collider"
                fixes.insert(
                    0, setting_collider(scene_index.scene, each.id, label, type=to, enabled=True)
                )
            text = f"{slot.label} is a dynamic Body with no solid collider: nothing can stop it."
            yield Problem("body-without-solid", Severity.warning, text, slot.id, tuple(fixes))


def meshes_built_as_hulls(scene_index: SceneIndex) -> Iterator[Problem]:
    for member in scene_index.members:
        collider, slot, context = member
        if type(collider.shape) is Mesh and is_built_as_hull(collider, context):
            subject = scene_index.subject(member)
            on_body = collider.type in SOLID_TYPES
            why = "it is on a dynamic Body" if on_body else f"its Type is {collider.type}"
            text = (
                f"The Mesh of {subject.label} is built as a hull, with no hollows, because {why}."
            )
            fixes = tuple(as_hull(scene_index.scene, subject))
            parts = parts_fix(scene_index.scene, [collider.id], scene_index.meshes)
            if on_body:
                fixes = (parts, *fixes)
            elif collider.is_trigger:
                fixes = (*fixes, parts)
            yield Problem("mesh-as-hull", Severity.warning, text, slot.id, fixes)


def moving_static_triggers(scene_index: SceneIndex) -> Iterator[Problem]:
    scene = scene_index.scene
    for traits, members in scene_index.classes.items():
        if traits.type not in _MOVABLE_TYPES:
            continue
        for member in members:
            movers = (
                slot
                for slot in scene.lineage(member.slot.id)
                if slot.enabled(Mover)
                or slot.enabled(CharacterController)
                or ((body := slot.enabled(Body)) and body.effective_motion is not Motion.static)
            )
            if mover := next(movers, None):
                subject = scene_index.subject(member)
                text = f"{subject.label} is a {traits.type}, but it moves with {mover.label}."
                fix = type_fix(scene, subject, _MOVABLE_TYPES[traits.type])
                yield Problem(
                    "static-trigger-moves", Severity.warning, text, member.slot.id, (fix,)
                )


def unused_character_shapes(scene_index: SceneIndex) -> Iterator[Problem]:
    for traits, members in scene_index.classes.items():
        if traits.type is not ColliderType.CharacterController or traits.is_character:
            continue
        for member in filter(lambda each: each.collider.enabled, members):
            subject, slot = scene_index.subject(member), member.slot
            fixes = [type_fix(scene_index.scene, subject, ColliderType.Trigger)]
            if member.context.character_shape:
                code, why = "second-character-collider", "its character already has a shape"
                key = key_of(*scene_index.scene.locate(member.collider.id))
                fixes.insert(0, Fix("Remove it", (RemoveComponent(slot.id, key),)))
            else:
                code, why = "stray-character-collider", "its slot has no CharacterController"
                if slot.index_of(CharacterController) is None:
                    fixes.insert(
                        0, component_fix(slot, "Add a CharacterController", CharacterController())
                    )
            text = f"{subject.label} has the Type CharacterController, and does nothing: {why}."
            yield Problem(code, Severity.warning, text, slot.id, tuple(fixes))


def incomplete_characters(scene_index: SceneIndex) -> Iterator[Problem]:
    for slot in scene_index.with_other_components:
        if slot.enabled(CharacterController):
            if scene_index.contexts[slot.id].character_shape is None:
                usual = player_slots()[0].colliders[0]
                capsule = Collider(
                    shape=usual.shape, offset=usual.offset, type=usual.type, profile=usual.profile
                )
                text = f"{slot.label} is a character with no collider of Type CharacterController."
                fixes = (component_fix(slot, "Add a capsule", capsule),)
                yield Problem("character-without-shape", Severity.warning, text, slot.id, fixes)
        elif slot.enabled(User) and slot.index_of(CharacterController) is None:
            text = f"{slot.label} has a User but no CharacterController, so it cannot be played."
            fixes = (component_fix(slot, "Add a CharacterController", CharacterController()),)
            yield Problem("user-without-character", Severity.warning, text, slot.id, fixes)


def flags_without_effect(scene_index: SceneIndex) -> Iterator[Problem]:
    for traits, members in scene_index.classes.items():
        rays_miss = traits.type in HAPTIC_TYPES or traits.type is ColliderType.NoCollision
        never_blocks = rays_miss or traits.type in TRIGGER_TYPES or traits.is_body_part
        flags = []
        if never_blocks and traits.character_collider:
            flags.append(("character_collider", "CharacterCollider"))
        if rays_miss:
            flags.append(("ignore_raycasts", "IgnoreRaycasts"))
        if never_blocks or traits.type is ColliderType.CharacterController:
            flags.append(("one_way", "OneWay"))
        what = "a body part" if traits.is_body_part else f"the Type {traits.type}"
        for field, name in flags:
            for member in members:
                if getattr(member.collider, field):
                    subject = scene_index.subject(member)
                    text = f"{name} is on for {subject.label}, but has no effect on {what}."
                    fix = setting_collider(
                        scene_index.scene, subject.id, f"Turn {name} off", **{field: False}
                    )
                    yield Problem(
                        "flag-without-effect", Severity.info, text, member.slot.id, (fix,)
                    )


def transient_components(scene_index: SceneIndex) -> Iterator[Problem]:
    for slot in scene_index.scene.slots.values():
        for index, component in enumerate(slot.components):
            if not component.persistent:
                kind = kind_of(component)
                text = f"{slot.label} has a {kind} that is not persistent: Save leaves it out."
                edit = SetField(slot.id, ("components", key_of(slot, index), "persistent"), True)
                fixes = (Fix("Make it persistent", (edit,)),)
                yield Problem("not-persistent", Severity.warning, text, slot.id, fixes)
