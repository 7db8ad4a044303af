"""One pass over a scene, which gathers what all of the checks need."""

import ast
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from tangency.behaviour.parse_cache import ParseCache
from tangency.checks.variable_uses import VariableUses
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
from tangency.scene.components import Behaviour, Collider, Script
from tangency.scene.errors import SceneError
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

    @cached_property
    def hosts(self) -> dict[str, list[tuple[str, Behaviour]]]:
        """For each graph that runs, the slots that run it, in scene order."""
        hosts: dict[str, list[tuple[str, Behaviour]]] = {}
        graphs = self.scene.settings.graphs
        for slot in self.with_other_components if graphs else ():
            for each in slot.components:
                if type(each) is Behaviour and each.enabled and each.graph in graphs:
                    hosts.setdefault(each.graph, []).append((slot.id, each))
        return hosts

    @cached_property
    def scripts(self) -> list[tuple[str, Script]]:
        return [
            (slot.id, each)
            for slot in self.with_other_components
            for each in slot.components
            if type(each) is Script and each.enabled and each.path
        ]

    @cached_property
    def script_words(self) -> set[str]:
        """Every text and attribute name in the scripts. A script may change what it names."""
        words: set[str] = set()
        for script in {each.path: each for _, each in self.scripts}.values():
            with suppress(SceneError):
                for each in ast.walk(self.parsed.module(script)):
                    if isinstance(each, ast.Attribute):
                        words.add(each.attr)
                    elif isinstance(each, ast.Constant) and isinstance(each.value, str):
                        words.add(each.value)
        return words

    @cached_property
    def variable_uses(self) -> VariableUses:
        return VariableUses(map(self.parsed.wiring, self.scene.settings.graphs), self.script_words)

    def subject(self, member: IndexedCollider) -> Subject:
        return subject_of(self.scene, member.collider.id)
