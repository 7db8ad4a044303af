"""Ordered sets of slot ids: the selection, and what is hidden or locked."""

from collections.abc import Iterable, Iterator

from PySide6.QtCore import QObject, Signal

from tangency.scene.scene import Scene


class SlotSet(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._ids: dict[str, None] = {}

    def __contains__(self, slot_id: object) -> bool:
        return slot_id in self._ids

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __len__(self) -> int:
        return len(self._ids)

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(self._ids)

    @property
    def primary(self) -> str | None:
        """The slot that was added last."""
        return next(reversed(self._ids), None)

    def set(self, slot_ids: Iterable[str]) -> None:
        ids = dict.fromkeys(slot_ids)
        if list(ids) != list(self._ids):
            self._ids = ids
            self.changed.emit()

    def add(self, slot_ids: Iterable[str]) -> None:
        self.set([*self._ids, *slot_ids])

    def remove(self, slot_ids: Iterable[str]) -> None:
        gone = frozenset(slot_ids)
        self.set(each for each in self._ids if each not in gone)

    def toggle(self, slot_id: str) -> None:
        (self.remove if slot_id in self else self.add)([slot_id])

    def clear(self) -> None:
        self.set(())

    def roots(self, scene: Scene) -> list[str]:
        """The members that have no other member above them."""
        return [each for each in self._ids if not self.covers(scene, scene.slot(each).parent)]

    def covers(self, scene: Scene, slot_id: str | None) -> bool:
        """Whether the slot, or one above it, is a member."""
        return bool(self._ids) and any(slot.id in self._ids for slot in scene.lineage(slot_id))

    def prune(self, scene: Scene) -> bool:
        """Silently drops the slots that `scene` lacks, and returns whether there were any."""
        count = len(self._ids)
        self._ids = {each: None for each in self._ids if each in scene.slots}
        return len(self._ids) < count
