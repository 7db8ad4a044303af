"""The outliner: search, and what the mouse does to the tree of slots."""

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QDrag, QDragMoveEvent, QDropEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QStyledItemDelegate, QTreeWidget, QWidget

from tangency.scene.edits import SetField
from tangency_editor.document.document import Document
from tangency_editor.operations.hierarchy import move_slots
from tangency_editor.operations.slot_drag import SLOT_IDS, dragged_slots, slots_mime
from tangency_editor.panels import slot_search
from tangency_editor.panels.slot_tree import EYE, LOCK, NAME, MoreItem, SlotItem, SlotTree
from tangency_editor.widgets import style
from tangency_editor.widgets.labels import styled_label
from tangency_editor.widgets.layouts import column, row
from tangency_editor.widgets.plain_text import counted, tooltip
from tangency_editor.widgets.search import filter_box

_Place = QTreeWidget.DropIndicatorPosition


class Outliner(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.tree = OutlinerTree(document)
        self.search = filter_box(prompt="Search")
        self.search.setToolTip(tooltip(slot_search.HELP))
        self.search.addAction(
            style.icon("magnify", style.MUTED), QLineEdit.ActionPosition.LeadingPosition
        )
        self.search.textChanged.connect(self._find)
        self.search.returnPressed.connect(self._select_matches)
        self.count = styled_label(wrap=False)
        column(row(self.search, margin=4), self.tree, row(self.count, margin=4), on=self, spacing=0)
        self.setMinimumWidth(170)
        document.edited.connect(self._show_count)
        document.replaced.connect(self._show_count)
        document.opened.connect(self.search.clear)
        self._show_count()

    def select_all(self) -> None:
        """Selects every slot, or during a search every match."""
        self.tree.rebuild()
        matches = self.tree.matches
        self._document.selection.set(self._document.scene.slots if matches is None else matches)

    def begin_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def rename(self) -> None:
        self.tree.show_selection()
        if item := self.tree.rows.get(self._document.selection.primary or ""):
            self.tree.editItem(item, NAME)

    def _find(self, query: str) -> None:
        self.tree.set_query(query)
        self._show_count()

    def _select_matches(self) -> None:
        if self.tree.matches is not None:
            self.select_all()

    def _show_count(self) -> None:
        total, matches = len(self._document.scene.slots), self.tree.matches
        text = counted(total, "slot") if total else "Empty. Use the Add menu."
        self.count.setText(text if matches is None else f"{len(matches):,} of {total:,} match")


class OutlinerTree(SlotTree):
    activated_slot = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.setDragDropMode(QTreeWidget.DragDropMode.DragDrop)
        self.setExpandsOnDoubleClick(False)
        self.setAutoExpandDelay(600)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setItemDelegate(_RenameDelegate(self))
        self.itemSelectionChanged.connect(self._select)
        self.itemDoubleClicked.connect(self.activated_slot)
        self._selected_before_press: tuple[str, ...] = ()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        item, column = self.itemAt(point), self.columnAt(point.x())
        self._selected_before_press = self.document.selection.ids
        if isinstance(item, MoreItem):
            self.show_more(item.parent_id)
        elif isinstance(item, SlotItem) and column in (LOCK, EYE):
            (self.document.locked if column == LOCK else self.document.hidden).toggle(item.slot_id)
        else:
            super().mousePressEvent(event)
            if item is None and not event.modifiers():
                self.document.selection.clear()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.columnAt(int(event.position().x())) == NAME:
            super().mouseDoubleClickEvent(event)
        else:
            self.mousePressEvent(event)

    def mimeTypes(self) -> list[str]:
        return [SLOT_IDS]

    def startDrag(self, actions: Qt.DropAction) -> None:
        scene, selection = self.document.scene, self.document.selection
        drag = QDrag(self)
        drag.setMimeData(slots_mime(selection))
        drag.setPixmap(style.icon("cube-outline").pixmap(20))
        # Pressing a row selected it. The field or graph that it is meant for must show again.
        selection.set(each for each in self._selected_before_press if each in scene.slots)
        drag.exec(Qt.DropAction.CopyAction)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        super().dragMoveEvent(event)
        dragged, (parent, _) = set(dragged_slots(event.mimeData())), self._drop_place(event)
        is_own = event.source() is self and self.matches is None
        into_itself = any(slot.id in dragged for slot in self.document.scene.lineage(parent))
        event.setAccepted(is_own and not into_itself)

    def dropEvent(self, event: QDropEvent) -> None:
        document, (parent, before) = self.document, self._drop_place(event)
        self.stopAutoScroll()
        self.setState(QTreeWidget.State.NoState)
        event.accept()
        dragged = dragged_slots(event.mimeData())
        document.selection.set(each for each in dragged if each in document.scene.slots)
        with document.reporting("Move in the outliner"):
            move_slots(document, document.selection.roots(document.scene), parent, before)
        self.rebuild()
        self.show_selection()

    def _drop_place(self, event: QDropEvent) -> tuple[str | None, str | None]:
        """The parent to go below, and the child of it to go ahead of."""
        item, scene = self.itemAt(event.position().toPoint()), self.document.scene
        if not isinstance(item, SlotItem) or item.slot_id not in scene.slots:
            return None, None
        if self.dropIndicatorPosition() == _Place.OnItem:
            return item.slot_id, None
        parent = scene.slot(item.slot_id).parent
        siblings = scene.children(parent)
        index = siblings.index(item.slot_id) + (self.dropIndicatorPosition() == _Place.BelowItem)
        return parent, siblings[index] if index < len(siblings) else None

    def _select(self) -> None:
        if self.syncing:
            return
        selection, current = self.document.selection, self.currentItem()
        items = sorted(self.selectedItems(), key=lambda item: item is current)
        marked = [item.slot_id for item in items if isinstance(item, SlotItem)]
        adding = QApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier
        unlisted = [each for each in selection if each not in self.rows] if adding else []
        self.syncing = True
        selection.set(each for each in [*unlisted, *marked] if each in self.document.scene.slots)
        self.syncing = False


class _RenameDelegate(QStyledItemDelegate):
    def __init__(self, tree: SlotTree) -> None:
        super().__init__(tree)
        self._tree = tree

    def setModelData(
        self, editor: QWidget, model: QAbstractItemModel, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        item = self._tree.itemFromIndex(index)
        assert isinstance(item, SlotItem) and isinstance(editor, QLineEdit)
        if editor.isModified():
            edit = SetField(item.slot_id, ("name",), editor.text().strip())
            self._tree.document.attempt("Rename", edit)
