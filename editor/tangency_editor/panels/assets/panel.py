"""The Assets panel. It lists and asks; the window opens, places and moves."""

from collections import Counter
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QWidget

from tangency.scene.errors import SceneError
from tangency.scene.file_io import make_folder
from tangency.scene.paths import real_path
from tangency.scene.scene_format import SUFFIX
from tangency_editor.document.document import Document
from tangency_editor.locations import is_installed
from tangency_editor.operations.asset_drag import AssetTarget
from tangency_editor.operations.project import (
    MOST_ENTRIES,
    OWN_FOLDERS,
    Asset,
    AssetKind,
    is_general_folder,
)
from tangency_editor.panels.assets.folder_tree import FolderTree
from tangency_editor.panels.assets.grid import AssetGrid
from tangency_editor.panels.assets.project_watch import ProjectWatch
from tangency_editor.widgets.buttons import icon_button
from tangency_editor.widgets.dialogs import ask_name
from tangency_editor.widgets.labels import styled_label
from tangency_editor.widgets.layouts import column, row
from tangency_editor.widgets.menus import context_menu
from tangency_editor.widgets.plain_text import counted
from tangency_editor.widgets.search import filter_box, has_words, search_words

_LISTED = (AssetKind.SCENE, AssetKind.PREFAB, AssetKind.MODEL)
_NO_PROJECT = "Save the scene, and its folder's scenes, prefabs and models will be listed here."
_NOT_IN_NAMES = '/\\:*?"<>|#'
"""A # would start a mesh's name in a path, and Windows forbids the rest."""
_Key = Qt.Key


class AssetsPanel(QSplitter):
    """Shows all that is at or below the chosen folder: scenes, then prefabs, then models."""

    open_wanted = Signal(Path)
    place_wanted = Signal(Path)
    move_wanted = Signal(Path, Path)

    def __init__(self, document: Document) -> None:
        super().__init__(childrenCollapsible=False)
        self._document = document
        self.watch = ProjectWatch(document, self)
        self.folders, self.grid = FolderTree(), AssetGrid()
        self.search = filter_box(200, "Search")
        self.summary = styled_label(wrap=False)
        self.summary.setMinimumWidth(1)
        self.new_folder = icon_button("folder-plus-outline", "New folder", self._new_folder)
        self._awaited: Path | None = None
        tiles = QWidget()
        tools = row(self.search, self.summary, None, self.new_folder, margin=4, spacing=8)
        column(tools, self.grid, on=tiles, spacing=0)
        self.addWidget(self.folders)
        self.addWidget(tiles)
        self.setStretchFactor(1, 1)
        self.setSizes([170, 800])

        self.watch.changed.connect(self._refresh)
        self.search.textChanged.connect(self._show_tiles)
        self.folders.currentItemChanged.connect(self._show_tiles)
        self.grid.itemClicked.connect(self._open_level)
        self.grid.itemDoubleClicked.connect(self._use)
        AssetTarget(self.folders.viewport(), self._may_drop, self._drop)
        for view, show in ((self.folders, self._folder_menu), (self.grid, self._tile_menu)):
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            view.customContextMenuRequested.connect(show)
            view.installEventFilter(self)
        self._refresh()

    def reveal(self, path: Path) -> None:
        """Selects a file that has just been made or moved, once it is listed."""
        self._awaited = path
        self.watch.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.watch.refresh()
        self.watch.timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self.watch.timer.stop()
        self.grid.thumbnails.stop()

    def eventFilter(self, view: QObject, event: QEvent) -> bool:
        """Claims F2 and Delete, which would otherwise act on the selected slots."""
        keys = (_Key.Key_F2, _Key.Key_Delete, _Key.Key_Backspace, _Key.Key_Return, _Key.Key_Enter)
        if not isinstance(event, QKeyEvent) or event.key() not in keys:
            return False
        if event.type() == QEvent.Type.KeyPress:
            tile = self.grid.current if view is self.grid else None
            path = self.folders.current if view is self.folders else tile and tile.path
            if path and event.key() == _Key.Key_F2:
                QTimer.singleShot(0, self, partial(self._rename, path))
            elif tile and event.key() in keys[-2:]:
                self._open_level()
                self._use()
        event.accept()
        return True

    def _refresh(self) -> None:
        project, path = self.watch.project, self._document.path
        self.folders.show_project(project)
        self.folders.setVisible(project is not None)
        self.search.setEnabled(project is not None)
        self.new_folder.setEnabled(bool(project and not is_installed(project.root)))
        self.grid.open_file = path and real_path(path)
        self._show_tiles()
        if project and self._awaited and self._awaited in project.assets:
            if folder := self.folders.rows.get(self._awaited):
                self.folders.scrollToItem(folder)
            self.grid.select(self._awaited)
            self._awaited = None

    def _show_tiles(self) -> None:
        project, folder, words = (
            self.watch.project,
            self.folders.current,
            search_words(self.search.text()),
        )
        if project is None or folder is None:
            self.grid.hint = _NO_PROJECT
            self.grid.show_assets([])
            self.summary.clear()
            return
        shown = [
            each
            for each in project.assets.values()
            if each.kind in _LISTED
            and (words or each.path.is_relative_to(folder))
            and has_words(_searched(each, project.root), words)
        ]
        shown.sort(key=lambda x: (_LISTED.index(x.kind), x.title.casefold(), x.path))
        self.grid.root = project.root
        self.grid.hint = "Nothing matches." if words else "No scenes, prefabs or models here."
        self.grid.show_assets(shown)
        counts = Counter(each.kind for each in shown)
        text = ", ".join(counted(count, kind.lower()) for kind, count in counts.items())
        if not project.complete:
            text += f" among the first {MOST_ENTRIES:,} files"
        elif is_general_folder(project.root):
            text += ". In this folder, only prefabs/ and models/ are looked into"
        self.summary.setText(text.lstrip(". "))

    def _open_level(self) -> None:
        if (asset := self.grid.current) and asset.kind is AssetKind.SCENE:
            self._open(asset)

    def _use(self) -> None:
        if (asset := self.grid.current) and asset.kind is AssetKind.PREFAB:
            self._open(asset)
        elif asset and asset.kind is AssetKind.MODEL:
            QTimer.singleShot(0, self, partial(self.place_wanted.emit, asset.path))

    def _open(self, asset: Asset) -> None:
        # Deferred, so that the click is over before any dialog opens.
        if asset.path != self.grid.open_file:
            QTimer.singleShot(0, self, partial(self.open_wanted.emit, asset.path))

    def _may_drop(self, path: Path, at: QPoint) -> bool:
        folder = self.folders.folder_at(at)
        return bool(folder and folder != path.parent and not folder.is_relative_to(path))

    def _drop(self, path: Path, at: QPoint) -> None:
        if folder := self.folders.folder_at(at):
            self.move_wanted.emit(path, folder / path.name)

    def _tile_menu(self, at: QPoint) -> None:
        if not (asset := self.grid.asset_at(at)):
            return
        menu, is_open = context_menu(self), asset.path == self.grid.open_file
        if asset.kind is not AssetKind.MODEL:
            menu.addAction("Open", partial(self._open, asset)).setEnabled(not is_open)
        place = menu.addAction("Place in the Scene", partial(self.place_wanted.emit, asset.path))
        place.setEnabled(not is_open)
        menu.addAction("Rename…", partial(self._rename, asset.path))
        menu.popup(self.grid.viewport().mapToGlobal(at))

    def _folder_menu(self, at: QPoint) -> None:
        if folder := self.folders.folder_at(at):
            menu = context_menu(self)
            menu.addAction("New Folder…", self._new_folder).setEnabled(self.new_folder.isEnabled())
            rename = menu.addAction("Rename…", partial(self._rename, folder))
            rename.setEnabled(folder.parent in self.folders.rows)
            menu.popup(self.folders.viewport().mapToGlobal(at))

    def _rename(self, path: Path) -> None:
        if not (self.watch.project and (asset := self.watch.project.assets.get(path))):
            return
        suffix = {AssetKind.FOLDER: "", AssetKind.MODEL: path.suffix}.get(asset.kind, SUFFIX)
        with self._document.reporting("Rename"):
            stem = path.name.removesuffix(suffix)
            if new := self._ask_path(f"Rename {path.name}", path.parent, stem, suffix):
                self.move_wanted.emit(path, new)

    def _new_folder(self) -> None:
        with self._document.reporting("New folder"):
            parent = self.folders.current
            if parent and (folder := self._ask_path("New folder", parent, "", "")):
                make_folder(folder)
                self.reveal(folder)

    def _ask_path(self, title: str, folder: Path, suggestion: str, suffix: str) -> Path | None:
        """Raises SceneError for a name that could not be listed or referred to."""
        known = self.watch.project.assets if self.watch.project else {}
        beside = [x.name for x in known if x.parent == folder and x.name.endswith(suffix)]
        name = ask_name(self, title, suggestion, {each.removesuffix(suffix) for each in beside})
        if name is None:
            return None
        if name.startswith(".") or any(x in _NOT_IN_NAMES or not x.isprintable() for x in name):
            raise SceneError(f"a name cannot start with a dot, or have any of {_NOT_IN_NAMES}")
        if not suffix and name not in OWN_FOLDERS and is_general_folder(folder):
            raise SceneError("it would not be listed here: give the project a folder of its own")
        return folder / (name.removesuffix(suffix) + suffix)


def _searched(asset: Asset, root: Path) -> str:
    return f"{asset.kind} {asset.path.relative_to(root).as_posix().removesuffix(SUFFIX)}"
