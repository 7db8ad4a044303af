"""One pass over a scene, which gathers what all of the checks need."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from tangency.formats.mesh_library import MeshLibrary
from tangency.rules.rulebook import Rulebook
from tangency.rules.traits import (
    ROOT,
    SlotContext,
    Subject,
    Traits,
    context_below,
    subject_of,
    traits_of,
)
from tangency.scene.components import Collider
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot


class IndexedCollider(NamedTuple):
    """A collider, where it stands in the tree."""

    collider: Collider
    slot: Slot
    setting: SlotContext

    @property
    def owner(self) -> str:
        return self.setting.owner or self.slot.id


class SceneIndex:
    """`classes` groups the colliders by their traits, so that most checks need look at few.

    `with_other_components` are the slots that have any component other than a collider.
    """

    def __init__(self, scene: Scene, meshes: MeshLibrary) -> None:
        self.scene = scene
        self.meshes = meshes
        self.rules = Rulebook(scene.settings)
        self.settings: dict[str | None, SlotContext] = {None: ROOT}
        self.classes: dict[Traits, list[IndexedCollider]] = defaultdict(list)
        self.with_other_components: list[Slot] = []
        slots, pending = scene.slots, list(scene.children(None))
        for slot_id in pending:
            slot = slots[slot_id]
            setting, colliders = self.settings[slot.parent], slot.colliders
            if has_others := len(colliders) < len(slot.components):
                self.with_other_components.append(slot)
            if has_others or not slot.active:
                setting = context_below(setting, slot)
            self.settings[slot_id] = setting
            for each in colliders:
                self.classes[traits_of(each, slot, setting)].append(
                    IndexedCollider(each, slot, setting)
                )
            pending += scene.children(slot_id)

    @cached_property
    def members(self) -> list[IndexedCollider]:
        return [member for members in self.classes.values() for member in members]

    def subject(self, member: IndexedCollider) -> Subject:
        return subject_of(self.scene, member.collider.id)
