"""The Edit menu."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from tangency.scene.edits import RemoveSlots
from tangency_editor.document.document import Document
from tangency_editor.document.selection import SlotSet
from tangency_editor.operations.clipboard import clipboard_fragment, copy_to_clipboard
from tangency_editor.operations.fragments import duplicate, fragment_of, insert_fragment
from tangency_editor.panels.outliner import Outliner
from tangency_editor.panels.parts_dialog import make_parts_of_selection
from tangency_editor.widgets.plain_text import counted, menu_text
from tangency_editor.window.commands import command, finish_typing

# On macOS, Qt's Ctrl is Command, Command+H hides the application, and most keyboards have no Del.
_HIDE_KEYS = "Ctrl+Shift+H Ctrl+H"
_DELETE_KEYS = "Del Backspace"
_PARTS_HELP = "Turns a concave collider into convex ones, which stay hollow on a dynamic Body."


class EditCommands(QObject):
    def __init__(
        self, menu: QMenu, document: Document, outliner: Outliner, submenus: Sequence[QMenu]
    ) -> None:
        super().__init__(menu)
        self._document = document
        self.undo = command(menu, "Undo", document.undo, "Ctrl+Z", "undo")
        self.redo = command(menu, "Redo", document.redo, "Ctrl+Shift+Z Ctrl+Y", "redo")
        menu.addSeparator()
        cut = command(menu, "Cu&t", self._cut, "Ctrl+X", "content-cut")
        copy = command(menu, "&Copy", self._copy, "Ctrl+C", "content-copy")
        paste = command(menu, "&Paste", self._paste, "Ctrl+V", "content-paste")
        others = [
            command(menu, "D&uplicate", self._duplicate, "Ctrl+D", "content-duplicate"),
            command(menu, "&Rename", outliner.rename, "F2", "pencil-outline"),
            command(
                menu, "&Delete", partial(self._remove, "Delete"), _DELETE_KEYS, "delete-outline"
            ),
            menu.addSeparator(),
            command(
                menu, "&Hide or Show", partial(self._flip, document.hidden), _HIDE_KEYS, "eye-off"
            ),
            command(
                menu, "&Lock or Unlock", partial(self._flip, document.locked), "Ctrl+L", "lock"
            ),
            command(
                menu, "Make Conve&x Parts…", self._make_parts, "", "shape-outline", _PARTS_HELP
            ),
        ]
        more = [each.menuAction() for each in submenus]
        menu.addActions(more)
        menu.addSeparator()
        command(menu, "Select &All", outliner.select_all, "Ctrl+A")
        command(menu, "Select &None", document.selection.clear, "Ctrl+Shift+A")
        command(menu, "&Find a Slot", outliner.begin_search, "Ctrl+F", "magnify")
        self._for_selection = [cut, copy, *others]
        self.for_slots = [cut, copy, paste, *others, *more]
        document.state_changed.connect(self._refresh)
        document.selection.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        history = self._document.history
        for action, verb, steps in (
            (self.undo, "Undo", history.done),
            (self.redo, "Redo", history.undone),
        ):
            action.setText(menu_text(f"{verb} {steps[-1].label}") if steps else verb)
            action.setEnabled(bool(steps))
        for action in self._for_selection:
            action.setEnabled(bool(self._document.selection))

    def _roots(self) -> list[str]:
        finish_typing()
        return self._document.selection.roots(self._document.scene)

    def _label(self, verb: str) -> str:
        return f"{verb} {counted(len(self._document.selection), 'slot')}"

    def _copy(self) -> bool:
        with self._document.reporting("Copy"):  # A child's place in the world can be out of range.
            copy_to_clipboard(fragment_of(self._document, self._roots()))
            self._document.notice.emit(self._label("Copied"))
            return True
        return False

    def _cut(self) -> None:
        if self._copy():
            self._remove("Cut")

    def _paste(self) -> None:
        document = self._document
        with document.reporting("Paste"):
            insert_fragment(document, "Paste", clipboard_fragment(document.scene.folder))

    def _duplicate(self) -> None:
        with self._document.reporting("Duplicate"):
            duplicate(self._document, self._label("Duplicate"), self._roots())

    def _make_parts(self) -> None:
        finish_typing()
        make_parts_of_selection(self._document)

    def _remove(self, verb: str) -> None:
        self._document.attempt(self._label(verb), RemoveSlots(tuple(self._roots())))

    def _flip(self, marked: SlotSet) -> None:
        selection = self._document.selection
        (marked.remove if all(each in marked for each in selection) else marked.add)(selection)
