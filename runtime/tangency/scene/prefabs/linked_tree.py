"""A tree of slots that knows where its prefabs are, and which slots come from them."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from tangency.scene.contents import Contents
from tangency.scene.errors import SceneError
from tangency.scene.override import Override
from tangency.scene.paths import real_path
from tangency.scene.prefabs.expanding import expanded
from tangency.scene.prefabs.library import PrefabLibrary
from tangency.scene.prefabs.overrides import overrides_between
from tangency.scene.prefabs.prefab import Prefab, inner_id
from tangency.scene.slot import Slot
from tangency.scene.tree import SceneTree


class Member(NamedTuple):
    """A slot that comes from a prefab. `inner` is its id there."""

    instance: str
    inner: str
    prefab: Prefab

    @property
    def base(self) -> Slot:
        """The slot as it is with no overrides."""
        return self.prefab.member(self.instance, self.inner)

    def overrides(self, slot: Slot) -> list[Override]:
        return overrides_between(self.instance, self.base, slot)


class LinkedTree(SceneTree):
    """`folder` is where its relative paths start, and `file` is its own, which it may not hold."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        super().__init__()
        self.folder = folder
        self.file: Path | None = None
        self.prefabs = PrefabLibrary()

    @property
    def folder(self) -> Path:
        return self._folder

    @folder.setter
    def folder(self, folder: str | PathLike[str]) -> None:
        self._folder = real_path(folder)

    def fill(self, contents: Contents) -> None:
        """Gives an empty tree its settings and slots."""
        settings, slots = self.expand(contents)
        self.set_settings(settings)
        self.insert(slots)

    def expand(self, contents: Contents) -> Contents:
        """Slots that are to be added, with the members of their instances. Raises SceneError."""
        links = [
            slot for slot in contents.slots if slot.prefab and (self.file or not slot.expanded)
        ]
        others = len(self._slots) + len(contents.slots) - len(links)
        self.prefabs.check(self.folder, links, self.file, others)
        return expanded(contents, self.find_prefab, self._slots)

    def find_prefab(self, reference: str) -> Prefab | None:
        """None if it cannot be read."""
        return self.prefabs.find(self.folder, reference)

    def why_missing(self, reference: str) -> SceneError | None:
        """What keeps a prefab from being read, if anything."""
        try:
            self.find_prefab(reference)
            error = self.prefabs.file(self.folder, reference).error
        except SceneError as refusal:
            error = refusal
        return error and SceneError(error.cause, error.place, reference)

    def prefab_of(self, slot: Slot) -> Prefab | None:
        return self.find_prefab(slot.prefab) if slot.prefab and slot.expanded else None

    def member(self, slot_id: str) -> Member | None:
        """What a slot is in its outermost instance, or None if it is the scene's own."""
        if "/" not in slot_id:
            return None
        for above in reversed(list(self.lineage(self.slot(slot_id).parent))):
            inner = inner_id(above.id, slot_id) if above.prefab else None
            if inner and (prefab := self.prefab_of(above)) and inner in prefab.slots:
                return Member(above.id, inner, prefab)
        return None

    def instances(self, among: Iterable[Slot] | None = None) -> Iterator[tuple[str, Prefab]]:
        """The scene's own instances whose prefabs can be read, in scene order."""
        for slot in self._slots.values() if among is None else among:
            if slot.prefab and not self.member(slot.id) and (prefab := self.prefab_of(slot)):
                yield slot.id, prefab
