"""Which cutouts act on a slot, and on which of its shapes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tangency.scene.choices import SOLID_TYPES, ColliderType
from tangency.scene.components import Collider, Cutout
from tangency.scene.fields import Quat, Vec3
from tangency.scene.shapes import Shape
from tangency.scene.slot import Slot
from tangency.scene.tree import SceneTree

_CUT_TYPES = SOLID_TYPES | {ColliderType.NoCollision}
"""NoCollision is among them because it is drawn as a solid."""


class Cut(NamedTuple):
    """A cutout's shape, with its pose within the slot that it cuts."""

    shape: Shape
    position: Vec3
    rotation: Quat
    scale: Vec3


Cuts = tuple[Cut, ...]


def cutout_of(slot: Slot) -> Cutout | None:
    """The slot's Cutout, if that is at work."""
    return slot.enabled(Cutout) if slot.active else None


def cutouts_below(scene: SceneTree, slot_id: str) -> Iterator[tuple[Slot, Cutout]]:
    """Those that cut a slot."""
    for child in scene.children(slot_id):
        slot = scene.slots[child]
        if cutout := cutout_of(slot):
            yield slot, cutout


def with_cutouts(scene: SceneTree, slot_ids: Iterable[str]) -> list[str]:
    """The slots, and the cutouts without which their shapes would be wrong."""
    given = list(dict.fromkeys(slot_ids))
    return given + [slot.id for each in given for slot, _ in cutouts_below(scene, each)]


def authored_cut(slot: Slot, cutout: Cutout) -> Cut:
    return Cut(cutout.shape, slot.position, slot.rotation, slot.scale)


def cuts_of(scene: SceneTree, slot_id: str) -> Cuts:
    """As authored."""
    return tuple(authored_cut(*each) for each in cutouts_below(scene, slot_id))


def can_be_cut(collider: Collider) -> bool:
    return collider.type in _CUT_TYPES
