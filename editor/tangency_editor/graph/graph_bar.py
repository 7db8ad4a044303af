"""The strip above the canvas: which graph is open, where it is attached, and the canvas's tools."""

from collections.abc import Callable
from itertools import islice

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QSizePolicy, QToolBar

from tangency.scene.edits import ABSENT, SetField
from tangency.scene.errors import SceneError
from tangency_editor.graph.canvas import GraphCanvas
from tangency_editor.operations.graph_attachments import attach_edits, detach_edits, rename_edits
from tangency_editor.widgets import style
from tangency_editor.widgets.item_views import set_items
from tangency_editor.widgets.labels import plain_label
from tangency_editor.widgets.line_editor import LineEditor
from tangency_editor.widgets.plain_text import counted

_INSTANCES_LISTED = 200


class GraphBar(QToolBar):
    def __init__(self, canvas: GraphCanvas) -> None:
        super().__init__()
        self._open_graph = canvas.open_graph
        self._document = canvas.open_graph.document
        self._graph_scene = canvas.graph_scene
        self._debugger = canvas.graph_scene.debugger
        self.setIconSize(QSize(18, 18))
        self.graphs = self._combo("The graph to edit", "No graph")
        self.graphs.textActivated.connect(self._open_graph.show)
        self.new = self._tool("New graph, on the selected slots", "file-plus-outline", self._new)
        self.rename = self._tool("Rename graph", "pencil-outline", self._ask_name)
        self.delete = self._tool("Delete graph", "delete-outline", self._delete)
        self.attach = self._tool("Attach to the selected slots", "link-variant", self._attach)
        self.attach.setCheckable(True)
        self.addSeparator()
        commands = canvas.commands
        self.addActions([commands.add, commands.comment, commands.arrange, commands.frame])
        self.addAction(commands.breakpoint)
        self.status = plain_label()
        self.status.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.status.setMinimumWidth(1)
        self.status.setIndent(8)
        self.addWidget(self.status)
        self.addWidget(plain_label("Instance "))
        self.instances = self._combo("The instance whose impulses and values play shows", "No slot")
        self.instances.activated.connect(self._choose_instance)
        self.editor = LineEditor(self, canvas)
        self.editor.refused.connect(canvas.refuse)
        self._debugger.changed.connect(self._refresh)
        self._document.selection.changed.connect(self._follow_selection)
        self._refresh()

    def _combo(self, tip: str, placeholder: str) -> QComboBox:
        combo = QComboBox()
        combo.setToolTip(tip)
        combo.setPlaceholderText(placeholder)
        combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        combo.setMinimumWidth(140)
        combo.setMaximumWidth(200)
        self.addWidget(combo)
        return combo

    def _tool(self, text: str, icon_name: str, run: Callable[[], None]) -> QAction:
        action = self.addAction(style.icon(icon_name), text)
        action.triggered.connect(lambda: run())
        return action

    def _refresh(self) -> None:
        open_graph, slot_id = self._open_graph, self._debugger.slot
        names = sorted(self._document.scene.settings.graphs, key=str.casefold)
        _fill(self.graphs, {name: name for name in names}, open_graph.name)
        listed = [*islice(open_graph.users, _INSTANCES_LISTED), *([slot_id] if slot_id else [])]
        _fill(
            self.instances, {each: self._graph_scene.slot_label(each) for each in listed}, slot_id
        )
        for action in (self.rename, self.delete):
            action.setEnabled(open_graph.name is not None)
        self._follow_selection()

    def _follow_selection(self) -> None:
        self._refresh_status()
        selected = self._document.selection.primary
        attached = selected in self._open_graph.users
        self.attach.setEnabled(self._open_graph.name is not None and selected is not None)
        self.attach.setChecked(attached)
        self.attach.setText(f"{'Detach from' if attached else 'Attach to'} the selected slots")

    def _refresh_status(self) -> None:
        open_graph = self._open_graph
        wrong = {p.node for p in open_graph.problems if p.severity == "error"} | {
            *self._debugger.faults
        }
        text, color = f"Runs on {counted(len(open_graph.users), 'slot')}", style.MUTED
        if self._debugger.paused_node:
            text, color = "Paused at a breakpoint", style.WARNING
        elif wrong:
            text, color = f"{counted(len(wrong), 'node')} with an error", style.ERROR
        elif not open_graph.users:
            text, color = "Not attached: select a slot and press the link button", style.WARNING
        if open_graph.name is None:
            selected, color = self._document.selection.primary, style.MUTED
            label = self._graph_scene.slot_label(selected) if selected else ""
            text = label and f"{label} has no graph. Add a node to give it one"
        self.status.setText(text)
        if self.status.styleSheet() != f"color: {color}":
            self.status.setStyleSheet(f"color: {color}")

    def _choose_instance(self, index: int) -> None:
        self._debugger.follow(self.instances.itemData(index))

    def _new(self) -> None:
        self._open_graph.create(self._document.selection.ids)

    def _ask_name(self) -> None:
        self.editor.edit(self.graphs.geometry(), self._open_graph.name or "", self._rename)

    def _rename(self, new: str) -> None:
        old, new, scene = self._open_graph.name or "", new.strip(), self._document.scene
        if not new or new in scene.settings.graphs:
            raise SceneError(f'there is a graph "{new}" already' if new else "it needs a name")
        self._document.apply("Rename graph", *rename_edits(scene, old, new, self._open_graph.users))
        self._debugger.carry_breakpoints(old, new)

    def _delete(self) -> None:
        name = self._open_graph.name or ""
        detached = detach_edits(self._document.scene, name, self._open_graph.users)
        self._document.attempt("Delete graph", *detached, SetField(None, ("graphs", name), ABSENT))

    def _attach(self) -> None:
        name, selection = self._open_graph.name or "", self._document.selection
        if selection.primary in self._open_graph.users:
            label, edits = "Detach graph", detach_edits(self._document.scene, name, selection)
        else:
            label, edits = "Attach graph", attach_edits(self._document.scene, name, selection)
        self._document.attempt(label, *edits)


def _fill(combo: QComboBox, labels: dict[str, str], current: str | None) -> None:
    set_items(combo, [(label, key) for key, label in labels.items()])
    combo.setCurrentIndex(list(labels).index(current) if current in labels else -1)
    combo.setEnabled(bool(labels))
