"""The project's folders, beside the tiles."""

from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from tangency_editor.operations.project import Asset, AssetKind, Project
from tangency_editor.panels.assets.grid import start_drag
from tangency_editor.widgets import style
from tangency_editor.widgets.plain_text import tooltip


class FolderTree(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.rows: dict[Path, QTreeWidgetItem] = {}
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setIndentation(14)
        self.setDragEnabled(True)

    @property
    def current(self) -> Path | None:
        return self._folder_of(self.currentItem())

    def folder_at(self, point: QPoint) -> Path | None:
        return self._folder_of(self.itemAt(point))

    def show_project(self, project: Project | None) -> None:
        """Keeps the current folder while it exists, and otherwise goes to the root."""
        folders = sorted(project.paths(AssetKind.FOLDER), key=_order) if project else []
        if list(self.rows) == ([project.root, *folders] if project else []):
            return
        current, opened = self.current, [x for x, row in self.rows.items() if row.isExpanded()]
        self.blockSignals(True)
        self.rows = {}
        self.clear()
        if project:
            for folder in (project.root, *folders):
                row = QTreeWidgetItem(self.rows.get(folder.parent) or self, [folder.name or "/"])
                row.setIcon(0, style.row_icon("folder", style.MUTED))
                row.setToolTip(0, tooltip(str(folder)))
                row.setExpanded(folder == project.root or folder in opened)
                self.rows[folder] = row
            self.setCurrentItem(self.rows.get(current or project.root) or self.rows[project.root])
        self.blockSignals(False)

    def startDrag(self, actions: Qt.DropAction) -> None:
        if (folder := self.current) and folder.parent in self.rows:
            start_drag(self, Asset(folder, AssetKind.FOLDER))

    def _folder_of(self, item: QTreeWidgetItem | None) -> Path | None:
        return next((folder for folder, row in self.rows.items() if row is item), None)


def _order(folder: Path) -> list[tuple[str, str]]:
    return [(part.casefold(), part) for part in folder.parts]
