"""Other programs take a collider with no motion to be immovable, even if it is animated."""

from tangency.formats.gltf.mass import slot_contexts
from tangency.formats.gltf.mover_keyframes import tracks_of
from tangency.rules.traits import SlotContext, traits_of
from tangency.scene.choices import HAPTIC_TYPES, Motion
from tangency.scene.components import CharacterController, Collider
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot


def exported_contexts(scene: Scene) -> tuple[list[tuple[Slot, SlotContext]], set[str]]:
    """Each slot with its context in the file, and the slots that are kinematic bodies only there.

    Those are the static bodies that Movers carry, and the Movers that carry colliders with no body.
    """
    found: dict[str | None, SlotContext] = {}
    carried: set[str | None] = set()
    driven: set[str] = set()
    contexts = []
    for slot, context in slot_contexts(scene):
        has_mover = any(tracks_of(slot))
        if has_mover or slot.parent in carried:
            carried.add(slot.id)
        if context.owner == slot.id:
            is_static = context.motion is Motion.static and not slot.enabled(CharacterController)
            owner = slot.id if is_static and slot.id in carried else None
        elif has_mover and context.motion is not Motion.dynamic:
            owner = slot.id
        else:
            owner = found[slot.parent].owner if slot.parent in found else None
        if owner is not None:
            context = context._replace(owner=owner, motion=Motion.kinematic)
            found[slot.id] = context
            if any(is_written(each, slot, context) for each in slot.colliders):
                driven.add(owner)
        contexts.append((slot, context))
    return contexts, driven


def is_written(collider: Collider, slot: Slot, context: SlotContext) -> bool:
    return not traits_of(collider, slot, context).absence and collider.type not in HAPTIC_TYPES
