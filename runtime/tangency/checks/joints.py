"""Checks of joints, and of the bodies that they hold."""

from collections.abc import Iterator

from tangency.checks.problem import Problem, Severity
from tangency.checks.scene_index import SceneIndex
from tangency.explaining.explanation import Fix, length_in_words, setting_component
from tangency.explaining.fixes import component_fix
from tangency.scene.choices import JointType, Motion
from tangency.scene.component_keys import key_of
from tangency.scene.components import NO_AXES, Body, CharacterController, Joint
from tangency.scene.edits import RemoveComponent
from tangency.scene.joint_fields import enabled_joints, rope_span
from tangency.scene.placement import world_matrix
from tangency.scene.slot import Slot

_SLACK = 0.001
"""Metres by which a rope may be too short, since lengths are typed rounded."""


def broken_joints(scene_index: SceneIndex) -> Iterator[Problem]:
    """Joints that hold nothing, and limits that leave out the authored pose."""
    contexts = scene_index.contexts
    for slot, index, joint in _joints(scene_index):
        name = f"The {joint.type} of {slot.label}"
        remove = Fix("Remove the joint", (RemoveComponent(slot.id, key_of(slot, index)),))
        to_world = setting_component(slot, index, "Join it to the world", other=None)
        own, other = contexts[slot.id], contexts.get(joint.other or None)
        if other is None:
            text = f'{name} is joined to "{joint.other}", which is no slot, so it does nothing.'
            yield Problem("broken-reference", Severity.warning, text, slot.id, (to_world, remove))
        elif (other.owner or joint.other) == (own.owner or slot.id):
            text = f"{name} is joined to its own body, so it does nothing."
            yield Problem("broken-reference", Severity.warning, text, slot.id, (to_world, remove))
        elif own.owner not in (None, slot.id):
            owner = scene_index.scene.slot(own.owner or "").label
            text = f"{name} does nothing, because it is on a part of {owner}, and not on its Body."
            fixes = (*_making_dynamic(slot), remove)
            yield Problem("joint-without-body", Severity.warning, text, slot.id, fixes, own.owner)
        elif Motion.dynamic not in (own.motion, other.motion):
            text = f"{name} does nothing, because it holds no dynamic Body."
            fixes = (*_making_dynamic(slot), remove)
            yield Problem("joint-without-body", Severity.warning, text, slot.id, fixes, joint.other)
        elif excluded := _excluded_pose(scene_index, slot, joint):
            why, limits = excluded
            fix = setting_component(slot, index, "Widen the limits", limits=limits)
            text = f"{name} {why}, so it will jump when play starts."
            yield Problem("joint-outside-limits", Severity.warning, text, slot.id, (fix,))


def ignored_locks(scene_index: SceneIndex) -> Iterator[Problem]:
    contexts = scene_index.contexts
    held = dict.fromkeys(
        contexts[each].owner
        for slot, _, joint in _joints(scene_index)
        if joint.type is not JointType.Rope and (joint.other or None) in contexts
        for each in (slot.id, joint.other or None)
        if contexts[each].motion is Motion.dynamic
    )
    for slot in (scene_index.scene.slots[each] for each in held if each):
        body = slot.enabled(Body)
        if body and any(body.lock_position) and not all(body.lock_position):
            index = slot.components.index(body)
            fix = setting_component(slot, index, "Clear Lock Position", lock_position=NO_AXES)
            text = f"Lock Position does nothing on {slot.label}, because a joint holds it."
            yield Problem("joint-ignores-lock", Severity.warning, text, slot.id, (fix,))


def _joints(scene_index: SceneIndex) -> Iterator[tuple[Slot, int, Joint]]:
    for slot in scene_index.with_other_components:
        for index, joint in enabled_joints(slot):
            yield slot, index, joint


def _making_dynamic(slot: Slot) -> Iterator[Fix]:
    if slot.enabled(CharacterController):
        return
    if (index := slot.index_of(Body)) is None:
        yield component_fix(slot, f"Give {slot.label} a dynamic Body", Body())
    else:
        mass = getattr(slot.components[index], "mass", 0) or Body().mass
        label = f"Make {slot.label} dynamic"
        yield setting_component(slot, index, label, motion=Motion.dynamic, mass=mass, enabled=True)


def _excluded_pose(
    scene_index: SceneIndex, slot: Slot, joint: Joint
) -> tuple[str, tuple[float, float]] | None:
    """What is wrong with the limits, and the nearest ones that are right."""
    if joint.limits is None or joint.type is JointType.Fixed:
        return None
    low, high = sorted(joint.limits)
    if joint.type is JointType.Rope:
        span = rope_span(joint, world_matrix(scene_index.scene, slot.id))
        why = f"is {high:g} m long, but its ends are {length_in_words(span)} apart"
        return (why, (0.0, round(span, 6))) if high < span - _SLACK else None
    if joint.type is JointType.Ball:
        return (f"has a cone of {high:g}°", (0.0, -high)) if high < 0 else None
    unit = "°" if joint.type is JointType.Hinge else " m"
    why = f"is at 0 as it stands, outside its limits of {low:g} to {high:g}{unit}"
    return None if low <= 0 <= high else (why, (min(low, 0.0), max(high, 0.0)))
