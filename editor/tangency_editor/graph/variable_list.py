"""The open graph's own variables and the scene's: declared while editing, live during play."""

from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QToolButton, QTreeWidget, QTreeWidgetItem

from tangency.scene.edits import ABSENT, Edit, FieldPath, SetField
from tangency.scene.errors import SceneError
from tangency.scene.names import unique_name
from tangency.world.frame import Frame
from tangency_editor.graph.graph_changes import with_variable_renamed
from tangency_editor.graph.open_graph import OpenGraph
from tangency_editor.graph.value_text import brief, from_text, to_text
from tangency_editor.operations.graph_attachments import behaviours
from tangency_editor.widgets import style
from tangency_editor.widgets.line_editor import LineEditor
from tangency_editor.widgets.menus import context_menu

_NAME, _VALUE = 0, 1
_MOST_ROWS = 500


class VariableList(QTreeWidget):
    def __init__(self, open_graph: OpenGraph) -> None:
        super().__init__()
        self._open_graph = open_graph
        self._document = open_graph.document
        self.editor = LineEditor(self, self)
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setItemsExpandable(False)
        self.setIndentation(8)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.add_buttons: dict[bool, QToolButton] = {}
        self.own = self._group(
            "Each instance", "Add a variable that each slot has its own of", True
        )
        self.shared = self._group("Scene", "Add a variable that the whole scene shares", False)
        self.expandAll()
        self.itemDoubleClicked.connect(self._edit)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._show_menu)
        open_graph.changed.connect(self._refresh)
        open_graph.document.frame_shown.connect(self._follow_frame)
        self._refresh()

    def _group(self, title: str, tip: str, is_own: bool) -> QTreeWidgetItem:
        group = QTreeWidgetItem(self, [title])
        group.setFlags(Qt.ItemFlag.ItemIsEnabled)
        for column in (_NAME, _VALUE):
            group.setBackground(column, QColor(style.RAISED))
        button = self.add_buttons[is_own] = QToolButton()
        button.setAutoRaise(True)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        button.setIcon(style.icon("plus"))
        button.setText("Variable")
        button.setToolTip(tip)
        button.clicked.connect(lambda: self._add(group))
        self.setItemWidget(group, _VALUE, button)
        return group

    def row(self, group: QTreeWidgetItem, name: str) -> QTreeWidgetItem | None:
        rows = map(group.child, range(group.childCount()))
        return next((each for each in rows if each and each.text(_NAME) == name), None)

    def _declared(self, group: QTreeWidgetItem) -> dict[str, Any]:
        scene_variables = self._document.scene.settings.variables
        return self._open_graph.graph.variables if group is self.own else scene_variables

    def _path(self, group: QTreeWidgetItem, name: str) -> FieldPath:
        holder = ("graphs", self._open_graph.name or "") if group is self.own else ()
        return (*holder, "variables", name)

    def _follow_frame(self, frame: Frame) -> None:
        if self.isVisible():
            self._refresh()

    def _refresh(self) -> None:
        frame = self._document.frame
        self.add_buttons[True].setEnabled(self._open_graph.name is not None)
        self._fill(self.own, frame.activity.variables if frame else None)
        self._fill(self.shared, frame.variables if frame else None)

    def _fill(self, group: QTreeWidgetItem, live: dict[str, Any] | None) -> None:
        values = self._declared(group) | (live or {})
        names = sorted(values, key=str)[:_MOST_ROWS]
        while group.childCount() > len(names):
            group.takeChild(group.childCount() - 1)
        for index, name in enumerate(names):
            row = group.child(index) if index < group.childCount() else QTreeWidgetItem(group)
            assert row
            row.setText(_NAME, str(name))
            row.setText(_VALUE, (to_text if live is None else brief)(values[name])[:200])
            row.setForeground(_VALUE, QColor(style.TEXT if live is None else style.GOOD))

    def _add(self, group: QTreeWidgetItem) -> None:
        name = unique_name("variable", self._declared(self.own), self._declared(self.shared))
        self._document.attempt("Add variable", SetField(None, self._path(group, name), 0))
        if row := self.row(group, name):
            self.setCurrentItem(row)
            self._edit(row, _NAME)

    def _edit(self, row: QTreeWidgetItem, column: int) -> None:
        if group := row.parent():
            name, over = row.text(_NAME), self.visualRect(self.indexFromItem(row, column))
            if column == _NAME:
                self.editor.edit(over, name, partial(self._rename, group, name))
            else:
                text = to_text(self._declared(group).get(name))
                self.editor.edit(over, text, partial(self._set, group, name))

    def _set(self, group: QTreeWidgetItem, name: str, text: str) -> None:
        self._document.apply(
            f"Set {name}", SetField(None, self._path(group, name), from_text(text))
        )

    def _rename(self, group: QTreeWidgetItem, old: str, new: str) -> None:
        new, declared = new.strip(), self._declared(group)
        if not new or new in self._declared(self.own) or new in self._declared(self.shared):
            raise SceneError(f'there is a variable "{new}" already' if new else "it needs a name")
        self._document.apply(
            "Rename variable",
            *self._following_edits(group is self.own, old, new),
            SetField(None, self._path(group, new), declared.get(old, 0)),
            SetField(None, self._path(group, old), ABSENT),
        )

    def _following_edits(self, is_own: bool, old: str, new: str) -> list[Edit]:
        scene, open_name = self._document.scene, self._open_graph.name or ""
        edits: list[Edit] = [
            SetField(None, ("graphs", name), with_variable_renamed(graph, old, new))
            for name, graph in scene.settings.graphs.items()
            if (name == open_name if is_own else old not in graph.variables)
        ]

        for slot_id, key, each in behaviours(
            scene, open_name, self._open_graph.users if is_own else ()
        ):
            if old in each.variables:
                path = ("components", key, "variables")
                edits.append(SetField(slot_id, (*path, new), each.variables[old]))
                edits.append(SetField(slot_id, (*path, old), ABSENT))
        return edits

    def _remove(self) -> None:
        row = self.currentItem()
        if row and (group := row.parent()):
            path = self._path(group, row.text(_NAME))
            self._document.attempt("Delete variable", SetField(None, path, ABSENT))

    def _show_menu(self, at: Any) -> None:
        row = self.itemAt(at)
        if row and row.parent():
            menu = context_menu(self)
            menu.addAction("Rename", partial(self._edit, row, _NAME))
            menu.addAction("Set value", partial(self._edit, row, _VALUE))
            menu.addAction("Delete", self._remove)
            menu.popup(self.viewport().mapToGlobal(at))

    def event(self, event: QEvent) -> bool:
        """Delete and F2 are the window's keys, unless they are claimed."""
        keys = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace, Qt.Key.Key_F2)
        if not (isinstance(event, QKeyEvent) and event.key() in keys and self.hasFocus()):
            return super().event(event)
        if event.type() == QEvent.Type.KeyPress and (row := self.currentItem()):
            if event.key() == Qt.Key.Key_F2:
                self._edit(row, _NAME)
            else:
                self._remove()
        event.accept()
        return True
