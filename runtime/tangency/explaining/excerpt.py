"""A few slots of a scene, so that a question about them costs the same in a scene of any size."""

from collections.abc import Iterable

from tangency.rules.traits import context_of
from tangency.scene.cutouts import with_cutouts
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot


def excerpt(scene: Scene, slot_ids: Iterable[str]) -> Scene:
    """An independent scene of these slots, their cutouts and the slots above them."""
    wanted = with_cutouts(scene, slot_ids)
    slots = {slot.id: slot for each in wanted for slot in scene.lineage(each)}
    part = Scene(folder=scene.folder)
    part.settings = scene.settings
    part.insert(list(slots.values()))
    return part


def owner_of(scene: Scene, slot_id: str) -> str:
    return context_of(scene, slot_id).owner or slot_id


def chain_of(scene: Scene, collider_id: str) -> list[Slot]:
    """A collider's slot, and each one above it up to its owner."""
    lineage = list(scene.lineage(scene.collider_slots[collider_id]))
    owner = owner_of(scene, lineage[0].id)
    return lineage[: [slot.id for slot in lineage].index(owner) + 1]
