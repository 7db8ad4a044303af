"""The two pages of the collision matrix, kept in step with the document while they show."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget

from tangency.scene.edits import Edit, FieldEdit
from tangency_editor.document.document import Document
from tangency_editor.panels.matrix.profiles import ProfilesPage
from tangency_editor.panels.matrix.tables import TablesPage


class CollisionMatrix(QTabWidget):
    def __init__(self, document: Document) -> None:
        super().__init__(tabPosition=QTabWidget.TabPosition.West)
        self.profiles = ProfilesPage(document)
        self.tables = TablesPage(document)
        self.addTab(self.profiles, "Profiles")
        self.addTab(self.tables, "Tables")
        document.edited.connect(self._follow)
        document.replaced.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _follow(self, edits: list[Edit]) -> None:
        fields = [edit for edit in edits if isinstance(edit, FieldEdit)]
        regrouped = any(edit.slot and edit.path[-1] in ("group", "components") for edit in fields)
        if regrouped or any(edit.slot is None for edit in fields):
            self._refresh(find_groups=regrouped)

    def _refresh(self, *, find_groups: bool = True) -> None:
        if self.isVisible():
            if find_groups:
                self.tables.find_groups()
            self.profiles.refresh()
            self.tables.refresh()
