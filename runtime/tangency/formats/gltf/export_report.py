"""What other programs will not see of an exported scene."""

from collections.abc import Iterator

from tangency.formats.notes import Notes
from tangency.scene.choices import HAPTIC_TYPES, ColliderType, JointType, Motion
from tangency.scene.components import (
    Body,
    CharacterController,
    Collider,
    Component,
    Cutout,
    Joint,
    Visual,
)
from tangency.scene.fields import kind_of
from tangency.scene.settings import Physics, Settings
from tangency.scene.slot import Slot

_DEFAULT_BODY = Body()


def note_settings(settings: Settings, for_godot: bool, notes: Notes) -> None:
    physics = settings.physics
    changed = (n for n in physics.__struct_fields__ if getattr(physics, n) != getattr(Physics(), n))
    notes.add_each("Physics settings", changed)
    notes.add_each("Graphs", settings.graphs)
    notes.add_each("Variables", settings.variables)
    if for_godot:
        notes.add("Godot does not read friction, restitution or collision filters")
    notes.add_each("Profiles become yes-or-no collision filters", settings.profiles)
    notes.add_each("Collision tables and their events", settings.collision_tables)


def note_slot(slot: Slot, is_active: bool, for_godot: bool, notes: Notes) -> None:
    if not is_active:
        notes.add("Inactive slots are empty nodes", slot.label)
        return
    if slot.colliders:
        notes.add("Types and flags: a collider is only a solid or a trigger")
    if slot.tags:
        notes.add("Tags", slot.label)
    if for_godot and slot.enabled(Joint):
        notes.add("Godot reads joints only with OMI's add-on", slot.label)
    for component in slot.components:
        for topic in _losses(component):
            notes.add(topic, slot.label)


def note_owner(
    slot: Slot, is_below_motion: bool, is_scaled: bool, for_godot: bool, notes: Notes
) -> None:
    """What the dialect makes of the slot's Body."""
    body = slot.enabled(Body)
    if body is None or slot.enabled(CharacterController):
        return
    motion = body.effective_motion
    if not for_godot:
        if motion is Motion.static and is_below_motion:
            notes.add("Static bodies become part of the moving body above them", slot.label)
    elif motion is Motion.kinematic and any(body.velocity + body.angular_velocity):
        notes.add("Godot does not read the velocity of a kinematic body", slot.label)
    elif motion is Motion.dynamic:
        inertia, is_turned = body.inertia, any(body.inertia_rotation[:3])
        topics = {
            "Godot does not read gravity scale": body.gravity_scale != 1,
            "Godot resets the scale of a dynamic body": is_scaled,
            "Godot does not read the rotation of inertia": inertia is not None and is_turned,
            "Infinite inertia": inertia is not None and not all(inertia),
        }
        for topic in filter(topics.get, topics):
            notes.add(topic, slot.label)


def _joint_losses(joint: Joint) -> Iterator[str]:
    if joint.break_force is not None:
        yield "Joints do not break"
    if joint.type is JointType.Rope and (joint.stiffness or joint.damping):
        yield "Ropes have no springs"


def _losses(component: Component) -> Iterator[str]:
    if not component.enabled:
        yield "Disabled components"
    elif isinstance(component, Collider):
        if component.type in HAPTIC_TYPES or component.type is ColliderType.NoCollision:
            yield "Haptic and NoCollision colliders"
        elif component.one_way:
            yield "One-way colliders block from every side"
    elif isinstance(component, Cutout):
        yield "Cutouts are baked into their parents' meshes"
    elif isinstance(component, Body):
        unwritten = ("lock_position", "lock_rotation", "linear_damping", "angular_damping")
        if any(getattr(component, name) != getattr(_DEFAULT_BODY, name) for name in unwritten):
            yield "Locked axes and damping"
    elif isinstance(component, Joint):
        yield from _joint_losses(component)
    elif isinstance(component, CharacterController):
        yield "Characters become kinematic bodies"
    elif not isinstance(component, Visual):
        yield f"{kind_of(component)} components"
