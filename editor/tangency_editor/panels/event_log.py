"""The events of the current or last play, beside the scene's variables as they change."""

import json

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import (
    QHeaderView,
    QSplitter,
    QTableView,
    QTreeWidgetItem,
    QWidget,
)

from tangency.simulation.messages import Fault, LogLine
from tangency.world.frame import Frame
from tangency_editor.document.document import Document
from tangency_editor.panels.log_model import LogModel
from tangency_editor.widgets.buttons import icon_button
from tangency_editor.widgets.item_views import plain_list
from tangency_editor.widgets.labels import styled_label
from tangency_editor.widgets.layouts import column, row
from tangency_editor.widgets.number_text import format_number
from tangency_editor.widgets.plain_text import counted
from tangency_editor.widgets.search import filter_box

_COLUMN_WIDTHS = (56, 110, 220)


class EventLog(QSplitter):
    fault_opened = Signal(Fault)

    def __init__(self, document: Document) -> None:
        super().__init__(childrenCollapsible=False)
        self._document = document
        self.model = LogModel(document)
        self.table = self._make_table()
        self.filter = filter_box(200)
        self.filter.textChanged.connect(self.model.set_filter)
        self.summary = styled_label(wrap=False)
        clear = icon_button("notification-clear-all", "Clear the log", self.clear)
        events = QWidget()
        tools = row(self.filter, self.summary, None, clear, margin=4, spacing=8)
        column(tools, self.table, on=events, spacing=0)
        self.variables = plain_list("Variable", "Value")
        self.variables.header().setDefaultSectionSize(80)
        self.addWidget(events)
        self.addWidget(self.variables)
        self.setStretchFactor(0, 1)
        self.setSizes([600, 200])
        document.frame_shown.connect(self._show_frame)
        document.playing_changed.connect(self._follow_play)
        document.opened.connect(self.clear)
        self.clear()

    def clear(self) -> None:
        self.model.clear()
        self.variables.clear()
        self._summarise()

    def add_line(self, text: str) -> None:
        frame = self._document.frame
        self.model.add([LogLine(frame.step if frame else 0, text)])
        self._summarise()

    def _make_table(self) -> QTableView:
        table = QTableView(showGrid=False, wordWrap=False)
        table.setModel(self.model)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.verticalHeader().hide()
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        table.horizontalHeader().setStretchLastSection(True)
        table.horizontalHeader().setHighlightSections(False)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        for index, width in enumerate(_COLUMN_WIDTHS):
            table.setColumnWidth(index, width)
        table.clicked.connect(self._select)
        table.doubleClicked.connect(self._open)
        # It follows new rows, unless the user has scrolled up to read.
        self._following = True
        bar = table.verticalScrollBar()
        bar.valueChanged.connect(lambda value: setattr(self, "_following", value == bar.maximum()))
        bar.rangeChanged.connect(lambda _, last: bar.setValue(last) if self._following else None)
        return table

    def _follow_play(self, playing: bool) -> None:
        if playing:
            self.clear()

    def _show_frame(self, frame: Frame) -> None:
        if not self._document.reviewing:
            self.model.add_frame(frame)
        self._summarise()
        if self.variables.topLevelItemCount() != len(frame.variables):
            self.variables.clear()
            self.variables.addTopLevelItems([QTreeWidgetItem() for _ in frame.variables])
        for index, (name, value) in enumerate(sorted(frame.variables.items())):
            if item := self.variables.topLevelItem(index):
                item.setText(0, name)
                item.setText(1, _shown(value))

    def _summarise(self) -> None:
        model = self.model
        parts = [counted(model.total, "event")]
        if model.total > len(model.entries):
            parts.append(f"the last {len(model.entries):,} kept")
        if model.fault_count:
            parts.append(counted(model.fault_count, "error"))
        idle = not model.total and not self._document.playing
        self.summary.setText("Press Play to see events here." if idle else ", ".join(parts))

    def _open(self, index: QModelIndex) -> None:
        if isinstance(entry := self.model.shown[index.row()], Fault):
            self.fault_opened.emit(entry)

    def _select(self, index: QModelIndex) -> None:
        entry = self.model.shown[index.row()]
        slots = (getattr(entry, "other_slot", None), entry.slot)
        self._document.selection.set(s for s in slots if s and s in self._document.scene.slots)


def _shown(value: object) -> str:
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_shown, value))}]"
    if isinstance(value, float):
        return format_number(value)
    return value if isinstance(value, str) else json.dumps(value)
