"""The Profiles page: each profile's response to each other one, and the pair's result."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QCheckBox, QFileDialog, QWidget

from tangency.rules.rulebook import Rulebook
from tangency.scene.choices import Response
from tangency.scene.edits import ABSENT, Edit, SetField
from tangency.scene.errors import SceneError
from tangency.scene.profile_file import read_profiles
from tangency.scene.settings import BUILT_IN_PROFILES, Profile
from tangency_editor.document.document import Document
from tangency_editor.operations.renaming import rename_profile
from tangency_editor.panels.matrix.grid import Cell, Grid
from tangency_editor.panels.matrix.name_buttons import NameButtons, NamedItems
from tangency_editor.widgets.buttons import text_button
from tangency_editor.widgets.dialogs import show_message
from tangency_editor.widgets.labels import styled_label
from tangency_editor.widgets.layouts import column, row
from tangency_editor.widgets.menus import context_menu
from tangency_editor.widgets.plain_text import counted, tooltip

_NEXT = {
    Response.Block: Response.Overlap,
    Response.Overlap: Response.Ignore,
    Response.Ignore: Response.Block,
}
_FILES = "Profile files (*.json)"
_HINT = (
    "A cell's text is what its row says to its column. Its colour is the result. Click to change."
)


class ProfilesPage(QWidget):
    """Column 0 is each profile's default response."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._rules = Rulebook(document.scene.settings)
        self.names: list[str] = []
        self.grid = Grid(self._cell)
        self.grid.pressed_cell.connect(self._cycle)
        self.grid.selectionModel().currentChanged.connect(self._describe)
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.grid.customContextMenuRequested.connect(self._show_cell_menu)
        named = NamedItems(
            "profile",
            "Game.Profile",
            taken=lambda: self.names,
            current=self._own_current,
            create=lambda name: [SetField(None, ("profiles", name), Profile())],
            rename=rename_profile,
            go_to=lambda name: self.grid.go_to(self.names.index(name), 0),
        )
        self.buttons = NameButtons(document, named)
        self.both_sides = QCheckBox("Change both sides")
        self.both_sides.setChecked(True)
        self.both_sides.setToolTip(tooltip("Off: a click changes only what the row says."))
        self.import_button = text_button("import", "Import", "Read a profile file", self._import)
        self.export_button = text_button("export", "Export", "Write a profile file", self._export)
        self.caption = styled_label()
        files = self.import_button, self.export_button
        tools = row(self.buttons, self.both_sides, None, *files, spacing=8)
        column(tools, self.grid, self.caption, on=self, margin=4)

    def refresh(self) -> None:
        settings = self._document.scene.settings
        self._rules = Rulebook(settings)
        self.names = [*sorted(settings.profiles), *BUILT_IN_PROFILES]
        self.grid.show_names(self.names, ["By default", *self.names])
        self.export_button.setEnabled(bool(settings.profiles))
        self._describe()

    def _own_current(self) -> str | None:
        name = self.names[self.grid.current[0]] if self.grid.current else None
        return None if name in BUILT_IN_PROFILES else name

    def _describe(self) -> None:
        self.buttons.refresh()
        self.caption.setText(self._cell(*self.grid.current).help if self.grid.current else _HINT)

    def _cell(self, row: int, column: int) -> Cell:
        rules, name = self._rules, self.names[row]
        built_in = name in BUILT_IN_PROFILES
        if column == 0:
            default = rules.profiles[name].default_response
            help = f"{name} says {default} to every profile that has no cell of its own set."
            return Cell(default.value, default, help, faint=built_in)
        other = self.names[column - 1]
        says, back = rules.says(name, other), rules.says(other, name)
        result = rules.between(name, other)
        help = f"{name} says {says}, and {other} says {back}: {result}."
        both_own = not built_in and other not in BUILT_IN_PROFILES
        marked = both_own and says is not back
        text = says.value if says is result else f"{says} → {result}"
        if marked:
            help += " They disagree."
        return Cell(text, result, help, built_in, marked)

    def _sides(self, row: int, column: int) -> list[tuple[str, str]]:
        """The (profile, other profile) of each response that a click on a cell changes."""
        pair = self.names[row], self.names[column - 1]
        sides = [pair, pair[::-1]] if self.both_sides.isChecked() else [pair]
        return [side for side in sides if side[0] not in BUILT_IN_PROFILES]

    def _cycle(self, row: int, column: int) -> None:
        sides = self._sides(row, column) if column else []
        now = self._rules.says(*sides[0]) if sides else self._cell(row, column).response
        self._set(row, column, _NEXT[now])

    def _set(self, row: int, column: int, response: Response) -> None:
        name, edits = self.names[row], list[Edit]()
        if column:
            for speaker, hearer in self._sides(row, column):
                is_default = response is self._rules.profiles[speaker].default_response
                path = ("profiles", speaker, "responses", hearer)
                edits.append(SetField(None, path, ABSENT if is_default else response))
        elif name not in BUILT_IN_PROFILES:
            edits.append(SetField(None, ("profiles", name, "default_response"), response))
        if edits:
            self._document.attempt("Set response", *edits)
        else:
            self._document.notice.emit("The built-in profiles are read-only. Create one to change.")

    def _show_cell_menu(self, point: QPoint) -> None:
        index = self.grid.indexAt(point)
        if index.isValid():
            menu = context_menu(self)
            for response in Response:
                menu.addAction(response, partial(self._set, index.row(), index.column(), response))
            menu.popup(self.grid.viewport().mapToGlobal(point))

    def _import(self) -> None:
        folder = str(self._document.scene.folder)
        if not (file := QFileDialog.getOpenFileName(self, "Import profiles", folder, _FILES)[0]):
            return
        try:
            profiles, warning = read_profiles(Path(file))
            merged = self._document.scene.settings.profiles | profiles
            self._document.apply("Import profiles", SetField(None, ("profiles",), merged))
        except SceneError as error:
            show_message(self, "The profiles were not imported", str(error))
        else:
            self._document.notice.emit(f"Imported {counted(len(profiles), 'profile')}.")
            if warning:
                show_message(self, "Check the profiles' names", f"{warning}.")

    def _export(self) -> None:
        suggestion = str(self._document.scene.folder / "collisionProfiles.json")
        if file := QFileDialog.getSaveFileName(self, "Export profiles", suggestion, _FILES)[0]:
            try:
                self._document.scene.save_profiles(file)
            except SceneError as error:
                show_message(self, "The profiles were not exported", str(error))
