"""One pass over a scene, which gathers what all of the checks need."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from tangency.behaviour.parse_cache import ParseCache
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
    """A collider, with its slot and what that inherits."""

    collider: Collider
    slot: Slot
    context: SlotContext

    @property
    def owner(self) -> str:
        return self.context.owner or self.slot.id


class SceneIndex:
    """Owns what the checks share: meshes, rules, parsed behaviour, and the colliders.

    `classes` groups the colliders by their traits, so that most checks need look at few. `contexts`
    is by slot. `with_other_components` are the slots with any component other than a collider.
    """

    def __init__(self, scene: Scene, meshes: MeshLibrary) -> None:
        self.scene = scene
        self.meshes = meshes
        self.parsed = ParseCache(scene)
        self.rules = Rulebook(scene.settings)
        self.contexts: dict[str | None, SlotContext] = {None: ROOT}
        self.classes: dict[Traits, list[IndexedCollider]] = defaultdict(list)
        self.with_other_components: list[Slot] = []
        slots, pending = scene.slots, list(scene.children(None))
        for slot_id in pending:
            slot = slots[slot_id]
            context, colliders = self.contexts[slot.parent], slot.colliders
            if has_others := len(colliders) < len(slot.components):
                self.with_other_components.append(slot)
            if has_others or not slot.active:
                context = context_below(context, slot)
            self.contexts[slot_id] = context
            for each in colliders:
                self.classes[traits_of(each, slot, context)].append(
                    IndexedCollider(each, slot, context)
                )
            pending += scene.children(slot_id)

    @cached_property
    def members(self) -> list[IndexedCollider]:
        return [member for members in self.classes.values() for member in members]

    def subject(self, member: IndexedCollider) -> Subject:
        return subject_of(self.scene, member.collider.id)
