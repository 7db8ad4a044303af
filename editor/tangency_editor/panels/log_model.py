"""What happened in a play, as rows. Text is made only for the rows that are looked at."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor

from tangency.events.types import ContactEvent, NamedEvent
from tangency.scene.choices import Phase
from tangency.scene.slot import Slot
from tangency.simulation.messages import Fault, LogLine
from tangency.world.frame import Frame
from tangency_editor.document.document import Document
from tangency_editor.widgets import style
from tangency_editor.widgets.item_views import NO_PARENT, Index
from tangency_editor.widgets.plain_text import tooltip
from tangency_editor.widgets.search import has_words, search_words

MOST_ROWS = 200_000
"""Older entries are dropped, which bounds the log's memory in a long play."""
Entry = ContactEvent | NamedEvent | LogLine | Fault

_KEY_EVENTS = ("KeyPressed", "KeyReleased")  # Walking about would bury everything else in these.
_HEADINGS = ("Step", "Event", "Who", "Detail")


class Row(NamedTuple):
    step: str
    event: str
    who: str
    detail: str
    color: str


class LogModel(QAbstractTableModel):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.entries: list[Entry] = []
        self.shown: list[Entry] = []
        self.total = 0
        self.fault_count = 0
        self._words: list[str] = []

    def clear(self) -> None:
        self.entries, self.total, self.fault_count = [], 0, 0
        self._refilter()

    def set_filter(self, text: str) -> None:
        self._words = search_words(text)
        self._refilter()

    def add_frame(self, frame: Frame) -> None:
        entries: list[Entry] = [*_one_per_contact(frame.events), *frame.logs, *frame.faults]
        entries += (each for each in frame.named_events if each.name not in _KEY_EVENTS)
        self.fault_count += len(frame.faults)
        self.add(sorted(entries, key=lambda entry: entry.step))

    def add(self, entries: Sequence[Entry]) -> None:
        self.entries += entries
        self.total += len(entries)
        if len(self.entries) > MOST_ROWS * 1.25:
            del self.entries[:-MOST_ROWS]
            self._refilter()
        elif passed := self._passing(entries):
            self.beginInsertRows(NO_PARENT, len(self.shown), len(self.shown) + len(passed) - 1)
            self.shown += passed
            self.endInsertRows()

    def row(self, entry: Entry) -> Row:
        step = str(entry.step)
        match entry:
            case ContactEvent():
                who = f"{self._collider(entry.collider)}  ↔  {self._collider(entry.other)}"
                impulse = f"impulse {entry.impulse:.3g} N·s" if entry.impulse else ""
                detail = ", ".join(filter(None, (entry.response, entry.reason, impulse)))
                color = style.GOOD if entry.phase is Phase.Start else style.MUTED
                return Row(step, entry.phase.value, who, detail, color)
            case NamedEvent():
                other = f"  ←  {self._slot(entry.other_slot)}" if entry.other_slot else ""
                value = "" if entry.value is None else str(entry.value)
                return Row(step, entry.name, self._slot(entry.slot) + other, value, style.ACCENT)
            case LogLine():
                return Row(step, "Log", self._slot(entry.slot), entry.text, style.TEXT)
        place = f"{entry.graph}, {entry.node}: " if entry.node else ""
        return Row(step, "Error", self._slot(entry.slot), place + entry.message, style.ERROR)

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.shown)

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_heading = (
            orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        )
        return _HEADINGS[section] if is_heading else None

    def data(self, index: Index, role: int = 0) -> Any:
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return self.row(self.shown[index.row()])[index.column()].replace("\n", " ")
            case Qt.ItemDataRole.ToolTipRole:
                return tooltip(self.row(self.shown[index.row()])[index.column()])
            case Qt.ItemDataRole.ForegroundRole if index.column() == 1:
                return QColor(self.row(self.shown[index.row()]).color)
        return None

    def _passing(self, entries: Sequence[Entry]) -> list[Entry]:
        if not self._words:
            return list(entries)
        return [each for each in entries if has_words(" ".join(self.row(each)[1:4]), self._words)]

    def _refilter(self) -> None:
        self.beginResetModel()
        self.shown = self._passing(self.entries)
        self.endResetModel()

    def _find(self, slot_id: str) -> Slot | None:
        """A slot that has been destroyed is still in the authored scene."""
        return self._document.scene.slots.get(slot_id) or self._document.authored.slots.get(slot_id)

    def _slot(self, slot_id: str | None) -> str:
        if slot_id is None:
            return "Scene"
        return slot.label if (slot := self._find(slot_id)) else slot_id

    def _collider(self, collider_id: str) -> str:
        for scene in (self._document.scene, self._document.authored):
            if collider_id in scene.collider_slots:
                slot = scene.locate(collider_id)[0]
                usual = slot.label if len(slot.colliders) == 1 else collider_id
                return scene.collider(collider_id).name or usual
        return collider_id


def _one_per_contact(events: Iterable[ContactEvent]) -> list[ContactEvent]:
    """Both sides of a contact get an event. The log has one row for the two."""
    firsts: dict[tuple[object, ...], ContactEvent] = {}
    for event in events:
        firsts.setdefault(
            (event.step, event.phase, frozenset((event.collider, event.other))), event
        )
    return list(firsts.values())
