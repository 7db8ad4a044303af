"""New, Rename and Delete buttons for one kind of named thing."""

from collections.abc import Callable, Container
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from tangency.scene.edits import Edit
from tangency.scene.names import unique_name
from tangency.scene.scene import Scene
from tangency_editor.document.document import Document
from tangency_editor.widgets.buttons import icon_button, text_button
from tangency_editor.widgets.dialogs import ask_name
from tangency_editor.widgets.layouts import row


@dataclass
class NamedItems:
    """How to list, create and rename profiles, groups or tables.

    `current` gives the one to rename or delete, or None if it is built in.
    """

    noun: str
    suggestion: str
    taken: Callable[[], Container[str]]
    current: Callable[[], str | None]
    create: Callable[[str], list[Edit]]
    rename: Callable[[Scene, str, str | None], list[Edit]]
    go_to: Callable[[str], None]


class NameButtons(QWidget):
    def __init__(self, document: Document, named: NamedItems) -> None:
        super().__init__()
        self._document, self._named = document, named
        noun = named.noun
        self.new = text_button("plus", noun.title(), f"Create a {noun}", self._create)
        self.rename = icon_button("pencil-outline", f"Rename the {noun}", self._rename)
        self.delete = icon_button("delete-outline", f"Delete the {noun}", self._delete)
        row(self.new, self.rename, self.delete, on=self)

    def refresh(self) -> None:
        for button in (self.rename, self.delete):
            button.setEnabled(self._named.current() is not None)

    def _create(self) -> None:
        named, taken = self._named, self._named.taken()
        label = f"New {named.noun}"
        name = ask_name(self, label, unique_name(named.suggestion, taken), taken)
        if name and self._document.attempt(label, *named.create(name)):
            named.go_to(name)

    def _rename(self) -> None:
        named, old = self._named, str(self._named.current())
        label = f"Rename {named.noun}"
        name = ask_name(self, label, old, named.taken())
        if name and self._document.attempt(label, *named.rename(self._document.scene, old, name)):
            named.go_to(name)

    def _delete(self) -> None:
        edits = self._named.rename(self._document.scene, str(self._named.current()), None)
        self._document.attempt(f"Delete {self._named.noun}", *edits)
