"""The outliner's rows. They are made only for expanded branches, and a page at a time."""

from collections.abc import Sequence

from PySide6.QtCore import QItemSelectionModel, Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from tangency.scene.edits import Edit, FieldEdit
from tangency.scene.slot import Slot
from tangency_editor.document.document import Document
from tangency_editor.panels.slot_search import matching_slots
from tangency_editor.widgets import style
from tangency_editor.widgets.component_icons import COMPONENT_ICONS, PREFAB_ICON
from tangency_editor.widgets.plain_text import tooltip

PAGE = 200
"""Rows in a branch before "Show more", so that a huge scene rebuilds quickly."""
NAME, LOCK, EYE = range(3)
_SHOWN_FIELDS = ("name", "active", "tags", "components")
_PLAY_REBUILD_MILLISECONDS = 250


class SlotItem(QTreeWidgetItem):
    def __init__(self, slot_id: str) -> None:
        super().__init__()
        self.slot_id = slot_id
        self.setFlags(self.flags() | Qt.ItemFlag.ItemIsEditable)


class MoreItem(QTreeWidgetItem):
    """Stands for the children of `parent_id` that have no row yet."""

    def __init__(self, parent_id: str | None, count: int) -> None:
        super().__init__([f"Show more ({count:,} left)"])
        self.parent_id = parent_id
        self.setFlags(Qt.ItemFlag.ItemIsEnabled)
        self.setForeground(NAME, QColor(style.ACCENT))


class SlotTree(QTreeWidget):
    """Mirrors the document. While there is a query, it is a flat list of the matches."""

    def __init__(self, document: Document) -> None:
        super().__init__(columnCount=3)
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self.document = document
        self.rows: dict[str, SlotItem] = {}
        self.matches: list[str] | None = None
        self.syncing = False
        self._query = ""
        self._open: set[str] = set()
        self._limits: dict[str | None, int] = {}
        # Slots beyond the page that have a row anyway, because they were selected.
        self._pinned: list[str] = []
        self.header().setMinimumSectionSize(20)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        for column in (LOCK, EYE):
            self.setColumnWidth(column, 22)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._rebuild_when_idle)
        self.itemExpanded.connect(self._expand)
        self.itemCollapsed.connect(lambda item: self._open.discard(item.slot_id))
        document.edited.connect(self._follow)
        document.replaced.connect(self.rebuild)
        document.opened.connect(self._forget)
        document.selection.changed.connect(self._follow_selection)
        document.hidden.changed.connect(self._redraw)
        document.locked.changed.connect(self._redraw)
        document.outside_instance.changed.connect(self._redraw)
        self.rebuild()

    def set_query(self, query: str) -> None:
        self._query = query.strip()
        self._limits.pop(None, None)
        self.rebuild()
        self.show_selection()

    def show_more(self, parent_id: str | None) -> None:
        self._limits[parent_id] = self._limits.get(parent_id, PAGE) * 2
        self.rebuild()

    def rebuild(self) -> None:
        self._timer.stop()
        scene, scroll = self.document.scene, self.verticalScrollBar().value()
        self.matches = matching_slots(scene, self._query) if self._query else None
        self.syncing = True
        self.clear()
        self.rows = {}
        waiting = self._fill(self.invisibleRootItem(), None)
        for item in waiting:
            waiting += self._fill(item, item.slot_id)
            item.setExpanded(True)
        self._mark_selection()
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scroll)

    def show_selection(self) -> None:
        """Marks the selected rows, and brings the last one into view."""
        scene, primary = self.document.scene, self.document.selection.primary
        if primary is not None and self.matches is None:
            lineage = [slot.id for slot in scene.lineage(primary)]
            if primary not in self.rows or not self._open.issuperset(lineage[1:]):
                self._pinned = lineage
                self._open.update(lineage[1:])
                self.rebuild()
        if self._timer.isActive():
            self._rebuild_when_idle()
        self._mark_selection()
        if item := self.rows.get(primary or ""):
            self.scrollToItem(item)

    def _follow_selection(self) -> None:
        if not self.syncing:
            self.show_selection()

    def _mark_selection(self) -> None:
        selection = self.document.selection
        self.syncing = True
        for slot_id, item in self.rows.items():
            if item.isSelected() != (slot_id in selection):
                item.setSelected(slot_id in selection)
        if current := self.rows.get(selection.primary or ""):
            self.setCurrentItem(current, NAME, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.syncing = False

    def _fill(self, holder: QTreeWidgetItem, parent_id: str | None) -> list[SlotItem]:
        """Adds a branch's rows, and gives those that should be open."""
        scene, is_flat = self.document.scene, self.matches is not None
        children: Sequence[str] = (
            scene.children(parent_id) if self.matches is None else self.matches
        )
        shown = list(children[: self._limits.get(parent_id, PAGE)])
        if not is_flat:
            pinned = (scene.slots[each] for each in self._pinned if each in scene.slots)
            shown += [
                each.id for each in pinned if each.parent == parent_id and each.id not in shown
            ]
        items = [SlotItem(slot_id) for slot_id in shown]
        branches = [] if is_flat else [item for item in items if scene.children(item.slot_id)]
        for item in branches:
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        for item in items:
            self.rows[item.slot_id] = item
            self._draw(item)
        holder.addChildren(items)
        if len(children) > len(shown):
            holder.addChild(MoreItem(parent_id, len(children) - len(shown)))
        return [item for item in branches if item.slot_id in self._open]

    def _expand(self, item: SlotItem) -> None:
        self._open.add(item.slot_id)
        if not item.childCount():
            for branch in self._fill(item, item.slot_id):
                branch.setExpanded(True)
            self._mark_selection()

    def _draw(self, item: SlotItem) -> None:
        document, scene = self.document, self.document.scene
        slot = scene.slots.get(item.slot_id)
        if slot is None:
            return
        is_transient = not all(each.persistent for each in slot.components)
        lines = [slot.label, f"Id: {slot.id}"]
        if slot.prefab:
            lines.append(f"Prefab: {slot.prefab}")
        if slot.tags:
            lines.append(f"Tags: {', '.join(slot.tags)}")
        if is_transient:
            lines.append("It has a component that is not saved.")
        marks = document.hidden, document.outside_instance
        is_dim = not scene.is_active(slot.id) or any(x.covers(scene, slot.id) for x in marks)
        color = style.LINKED if slot.prefab or scene.member(slot.id) else style.TEXT
        color = style.ERROR if slot.prefab and not slot.expanded else color
        color = style.DISABLED if is_dim else style.WARNING if is_transient else color
        item.setText(NAME, slot.label)
        item.setToolTip(NAME, tooltip("\n".join(lines)))
        item.setForeground(NAME, QColor(color))
        item.setIcon(
            NAME, style.row_icon(_icon_of(slot), style.DISABLED if is_dim else style.ACCENT)
        )
        for column, is_on, icons, help in (
            (LOCK, slot.id in document.locked, ("lock-open-variant-outline", "lock"), "Lock"),
            (EYE, slot.id in document.hidden, ("eye-outline", "eye-off"), "Hide"),
        ):
            item.setIcon(
                column, style.row_icon(icons[is_on], style.TEXT if is_on else style.DISABLED)
            )
            item.setToolTip(column, f"{help} in the viewport")

    def _redraw(self) -> None:
        for item in self.rows.values():
            self._draw(item)

    def _follow(self, edits: list[Edit]) -> None:
        changed = [edit for edit in edits if isinstance(edit, FieldEdit)]
        shown = [edit for edit in changed if edit.slot and edit.path[0] in _SHOWN_FIELDS]
        reshaped = len(changed) < len(edits) or any(edit.path == ("parent",) for edit in changed)
        if reshaped or (self._query and shown):
            if not self._timer.isActive():
                self._timer.start(_PLAY_REBUILD_MILLISECONDS if self.document.playing else 0)
        elif any(edit.path == ("active",) for edit in shown):
            self._redraw()
        else:
            for slot_id in {edit.slot for edit in shown} & self.rows.keys():
                self._draw(self.rows[str(slot_id)])

    def _rebuild_when_idle(self) -> None:
        if self.state() == QTreeWidget.State.EditingState:
            self._timer.start(_PLAY_REBUILD_MILLISECONDS)
        else:
            self.rebuild()

    def _forget(self) -> None:
        self._open, self._limits, self._pinned = set(), {}, []
        self.rebuild()


def _icon_of(slot: Slot) -> str:
    if slot.prefab:
        return PREFAB_ICON
    if (colliders := slot.colliders) and all(each.is_trigger for each in colliders):
        return "selection"
    kinds = set(map(type, slot.components))
    return next((icon for kind, icon in COMPONENT_ICONS.items() if kind in kinds), "axis-arrow")
