"""What other programs will not see of an exported scene."""

from collections.abc import Iterator

from tangency.formats.notes import Notes
from tangency.scene.choices import HAPTIC_TYPES, ColliderType
from tangency.scene.components import (
    Body,
    CharacterController,
    Collider,
    Component,
    Visual,
)
from tangency.scene.fields import kind_of
from tangency.scene.settings import Physics, Settings
from tangency.scene.slot import Slot

_USUAL = Body()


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
    for component in slot.components:
        for topic in _unseen(component, for_godot):
            notes.add(topic, slot.label)


def _unseen(component: Component, for_godot: bool) -> Iterator[str]:
    if not component.enabled:
        yield "Disabled components"
    elif isinstance(component, Collider):
        if component.type in HAPTIC_TYPES or component.type is ColliderType.NoCollision:
            yield "Haptic and NoCollision colliders"
    elif isinstance(component, Body):
        unsaid = ("lock_position", "lock_rotation", "linear_damping", "angular_damping")
        if any(getattr(component, name) != getattr(_USUAL, name) for name in unsaid):
            yield "Locked axes and damping"
        if for_godot and component.inertia and not all(component.inertia):
            yield "Infinite inertia"
    elif isinstance(component, CharacterController):
        yield "Characters become kinematic bodies"
    elif not isinstance(component, Visual):
        yield f"{kind_of(component)} components"
