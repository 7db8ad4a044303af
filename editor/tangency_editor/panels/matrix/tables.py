"""Groups, the tables of filters between them, and the events that each filter sends."""

from collections.abc import Iterator

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QScrollArea, QSizePolicy, QWidget

from tangency.rules.rulebook import MODE_RESPONSES
from tangency.scene.choices import FilterMode, Response
from tangency.scene.components import DEFAULT_GROUP
from tangency.scene.edits import Edit, SetField
from tangency.scene.fields import fields_of
from tangency.scene.settings import CollisionTable, Filter
from tangency_editor.document.document import Document
from tangency_editor.document.history import Target
from tangency_editor.fields.binding import Binding
from tangency_editor.fields.factory import editor_for
from tangency_editor.fields.field_editor import FieldRow
from tangency_editor.operations.renaming import (
    declared_groups,
    groups_in_use,
    rename_group,
    rename_table,
)
from tangency_editor.panels.matrix.grid import Cell, Grid
from tangency_editor.panels.matrix.name_buttons import NameButtons, NamedItems
from tangency_editor.widgets.inputs import ChoiceBox
from tangency_editor.widgets.labels import styled_label
from tangency_editor.widgets.layouts import column, row, scroll_area
from tangency_editor.widgets.plain_text import counted, tooltip

_MODES = [(None, "No filter", ""), *((mode, mode.value, mode.help) for mode in FilterMode)]


class TablesPage(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._table: str | None = None
        self._indices: dict[frozenset[str], int] = {}
        self._in_use: set[str] = set()
        self.groups: list[str] = []
        self.grid = Grid(self._cell)
        self.grid.selectionModel().currentChanged.connect(self._show_filter)
        self.table_box = ChoiceBox()
        self.table_box.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.table_box.setFixedWidth(140)
        self.table_box.setPlaceholderText("No tables")
        self.table_box.chosen.connect(self._go_to_table)
        self.active = QCheckBox("Active")
        self.active.setToolTip(tooltip("Only the active table has any effect."))
        self.active.clicked.connect(self._activate)
        self.table_buttons = NameButtons(document, self._named_tables())
        self.group_buttons = NameButtons(document, self._named_groups())
        self.status = styled_label()
        table_tools = self.table_box, self.active, self.table_buttons
        tools = row(*table_tools, None, self.group_buttons, spacing=8)
        row(column(tools, self.grid, self.status), self._make_side(), on=self, margin=4)

    def find_groups(self) -> None:
        self._in_use = groups_in_use(self._document.scene)

    def refresh(self) -> None:
        settings = self._document.scene.settings
        tables, active = settings.collision_tables, settings.physics.collision_table
        if self._table not in tables:
            self._table = active or min(tables, default=None)
        options = [
            (name, f"{name} (active)" if name == active else name, "") for name in sorted(tables)
        ]
        self.table_box.show_options(options, self._table)
        self.active.setEnabled(bool(tables))
        self.active.setChecked(active is not None and active == self._table)
        self.status.setText(_status(self._table, active))
        self._indices = {
            frozenset((each.group_a, each.group_b)): index
            for index, each in enumerate(self._filters)
        }
        self.groups = sorted(declared_groups(settings) | self._in_use)
        self.grid.show_names(self.groups, self.groups)
        self.table_buttons.refresh()
        self._show_filter()

    @property
    def _filters(self) -> tuple[Filter, ...]:
        tables = self._document.scene.settings.collision_tables
        return tables.get(self._table or "", CollisionTable()).filters

    def _make_side(self) -> QScrollArea:
        self.pair = styled_label(role="heading")
        self.mode = ChoiceBox()
        self.mode.chosen.connect(self._set_mode)
        blocks = Binding(self._document, self._current_filter).child(fields_of(Filter)["blocks"])
        self.blocks = FieldRow(editor_for(blocks))
        content = QWidget()
        column(self.pair, self.mode, self.blocks, None, on=content, margin=4, spacing=6)
        side = scroll_area(content)
        side.setFixedWidth(270)
        return side

    def _named_tables(self) -> NamedItems:
        return NamedItems(
            "table",
            "main",
            taken=lambda: self._document.scene.settings.collision_tables,
            current=lambda: self._table,
            create=self._new_table,
            rename=rename_table,
            go_to=self._go_to_table,
        )

    def _named_groups(self) -> NamedItems:
        def create(name: str) -> list[Edit]:
            return [SetField(None, ("groups",), (*self._document.scene.settings.groups, name))]

        def current() -> str | None:
            name = self.groups[self.grid.current[0]] if self.grid.current else None
            return None if name == DEFAULT_GROUP else name

        return NamedItems(
            "group",
            "Group",
            taken=lambda: self.groups,
            current=current,
            create=create,
            rename=rename_group,
            go_to=lambda name: self.grid.go_to(self.groups.index(name), 0),
        )

    def _new_table(self, name: str) -> list[Edit]:
        edits: list[Edit] = [SetField(None, ("collision_tables", name), CollisionTable())]
        if not self._document.scene.settings.collision_tables:
            edits.append(SetField(None, ("physics", "collision_table"), name))
        return edits

    def _go_to_table(self, name: str) -> None:
        self._table = name
        self.refresh()

    def _activate(self) -> None:
        name = self._table if self.active.isChecked() else None
        edit = SetField(None, ("physics", "collision_table"), name)
        self._document.attempt("Set the active table", edit)

    def _index_at(self, row: int, column: int) -> int | None:
        return self._indices.get(frozenset((self.groups[row], self.groups[column])))

    def _current_index(self) -> int | None:
        return self._index_at(*self.grid.current) if self.grid.current else None

    def _current_filter(self) -> Iterator[Target]:
        if (index := self._current_index()) is not None:
            yield None, ("collision_tables", str(self._table), "filters", index)

    def _cell(self, row: int, column: int) -> Cell:
        if (index := self._index_at(row, column)) is None:
            return Cell("no filter", Response.Block, FilterMode.Resolve.help, faint=True)
        found = self._filters[index]
        response, count = MODE_RESPONSES[found.mode], len(found.blocks)
        help = f"{found.mode}: {found.mode.help} It has {counted(count, 'block')}."
        return Cell(f"{response} ⚡{count}" if count else response.value, response, help)

    def _show_filter(self) -> None:
        self.group_buttons.refresh()
        index, current = self._current_index(), self.grid.current
        found = None if index is None else self._filters[index]
        names = (found.group_a, found.group_b) if found else [self.groups[i] for i in current or ()]
        self.pair.setText("A: {}    B: {}".format(*names) if names else "Click a pair of groups.")
        self.mode.setVisible(bool(current))
        self.mode.show_options(_MODES, found and found.mode)
        self.blocks.setVisible(bool(found))
        self.blocks.refresh()

    def _set_mode(self, mode: FilterMode | None) -> None:
        assert self.grid.current
        filters, index = list(self._filters), self._current_index()
        if index is not None:
            filters[index : index + 1] = [replace(filters[index], mode=mode)] if mode else []
        elif mode:
            group_a, group_b = (self.groups[each] for each in self.grid.current)
            filters.append(Filter(group_a, group_b, mode))
        else:
            return
        first_table = [] if self._table else self._new_table("main")
        edit = SetField(
            None, ("collision_tables", self._table or "main", "filters"), tuple(filters)
        )
        self._document.attempt("Set filter", *first_table, edit)


def _status(shown: str | None, active: str | None) -> str:
    if active is None:
        return "No table is active, so groups have no effect."
    if shown == active:
        return f'"{active}" is the active table.'
    return f'This table has no effect: "{active}" is the active one.'
