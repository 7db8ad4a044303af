"""The editor's window. It only puts the parts together."""

from functools import partial
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, QPoint, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QToolButton

from tangency.formats.mesh_files import MESH_SUFFIXES
from tangency.formats.unbundling import ZIP_SUFFIX
from tangency.recording import recording_file
from tangency_editor.document.document import Document
from tangency_editor.preferences.storage import preferences
from tangency_editor.widgets import style
from tangency_editor.widgets.component_icons import PREFAB_ICON
from tangency_editor.widgets.dialogs import show_message
from tangency_editor.widgets.menus import context_menu
from tangency_editor.window.add_commands import AddCommands
from tangency_editor.window.asset_commands import AssetCommands
from tangency_editor.window.commands import command, show_palette, show_shortcuts
from tangency_editor.window.edit_commands import EditCommands
from tangency_editor.window.file_commands import FileCommands
from tangency_editor.window.import_export_commands import ImportExportCommands
from tangency_editor.window.play_commands import PlayCommands
from tangency_editor.window.playtest_commands import PlaytestCommands
from tangency_editor.window.prefab_commands import PrefabCommands
from tangency_editor.window.recording_commands import RecordingCommands
from tangency_editor.window.start_page import StartPage
from tangency_editor.window.workspace import Workspace

_NOTICE_MILLISECONDS = 8000
_OPENED = (".json", recording_file.SUFFIX, ZIP_SUFFIX)
_MENU_TITLES = {
    "File": "&File",
    "Edit": "&Edit",
    "Add": "&Add",
    "View": "&View",
    "Play": "&Play",
    "Help": "&Help",
}


class MainWindow(QMainWindow):
    """Owns the document, the workspace, the start page and the commands of each menu."""

    def __init__(self) -> None:
        super().__init__()
        self.document = document = Document()
        self.workspace = workspace = Workspace(document)
        self.start_page = StartPage()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start_page)
        self._pages.addWidget(workspace)
        self.setCentralWidget(self._pages)
        self.setAcceptDrops(True)

        self.menus = {key: self.menuBar().addMenu(title) for key, title in _MENU_TITLES.items()}
        self.file_commands = FileCommands(self, document, workspace.file_banner)
        self._save = self.file_commands.fill(self.menus["File"])
        self.import_export_commands = ImportExportCommands(
            self, document, self.file_commands, workspace.isVisible
        )
        self.import_export_commands.fill(self.menus["File"])
        self.add_commands = AddCommands(self.menus["Add"], document, workspace.viewport)
        self.prefab_commands = PrefabCommands(workspace, self.file_commands, self.add_commands)
        place, help = self.prefab_commands.choose_and_place, "An instance of another scene file."
        command(self.menus["Add"], "Prefab…", place, "", PREFAB_ICON, help)
        submenus = workspace.viewport.commands.arrange_menu, self.prefab_commands.menu
        self.edit_commands = EditCommands(
            self.menus["Edit"], document, workspace.outliner, submenus
        )
        self.asset_commands = AssetCommands(workspace, self.file_commands, self.add_commands)
        self.play_commands = PlayCommands(self.menus["Play"], workspace)
        self.recording_commands = RecordingCommands(
            self.menus["Play"], workspace, self.file_commands
        )
        self.playtest_commands = PlaytestCommands(
            self.menus["Play"], workspace, self.play_commands, self.recording_commands
        )
        self._fill_other_menus()
        self._fill_tools()

        self.start_page.new_button.clicked.connect(self.file_commands.new)
        self.start_page.open_button.clicked.connect(self.file_commands.choose_and_open)
        self.start_page.file_chosen.connect(self.file_commands.open)
        workspace.outliner.tree.customContextMenuRequested.connect(self._show_slot_menu)
        document.opened.connect(partial(self._show_page, to_workspace=True))
        document.state_changed.connect(self._show_title)
        document.notice.connect(self._show_notice)
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().addPermanentWidget(self.play_commands.preparing)
        self._show_page(to_workspace=False)
        self._restore_geometry()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.file_commands.may_close():
            event.ignore()
            return
        self.prefab_commands.end_edit()
        self.play_commands.session.stop()
        self.workspace.playtest_session.clear()
        self.file_commands.autosave.close()
        self.workspace.remember_layout()
        preferences().setValue("layout/window", self.saveGeometry())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_dropped_files(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        viewport = self.workspace.viewport
        at = viewport.mapFrom(self, event.position().toPoint())
        inside = viewport.isVisible() and viewport.rect().contains(at)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        # Deferred, so that the file manager is not kept waiting by a dialog or a load.
        take = partial(self._take_files, _dropped_files(event.mimeData()), at if inside else None)
        QTimer.singleShot(0, self, take)

    def _take_files(self, files: list[Path], at: QPoint | None) -> None:
        scenes = [file for file in files if file.suffix.lower() in _OPENED]
        if scenes:
            self.file_commands.open(scenes[0])
            return
        if self.start_page.isVisible():
            self.file_commands.new()
        for file in files:
            self.import_export_commands.take_dropped(
                file, partial(self.add_commands.add_mesh, file, at)
            )

    def _fill_other_menus(self) -> None:
        file, view, help = (self.menus[name] for name in ("File", "View", "Help"))
        workspace = self.workspace
        file.addSeparator()
        command(file, "&Close Scene", self._close_scene, "Ctrl+W", help="Back to the start page.")
        command(file, "&Quit", self.close, "Ctrl+Q")
        view.addActions(workspace.viewport.actions_for_menu())
        view.addSeparator()
        for index, (panel, title, icon) in enumerate(workspace.panels):
            show = partial(workspace.show_panel, panel)
            command(view, title, show, f"Ctrl+{(index + 1) % 10}").setIcon(icon)
        command(view, "Larger or Smaller Bottom Panel", workspace.toggle_bottom_size, "Shift+F12")
        view.addSeparator()
        view.addActions([dock.toggleViewAction() for dock in workspace.docks])
        command(view, "Reset Layout", workspace.reset_layout)
        command(
            help, "Command &Palette…", partial(show_palette, self), "Ctrl+P Ctrl+Shift+P", "magnify"
        )
        command(help, "&Shortcuts", partial(show_shortcuts, self), "F1", "keyboard-outline")
        command(help, "&About", self._about)

    def _fill_tools(self) -> None:
        tools = self.workspace.tools
        add = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup, autoRaise=True)
        add.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        add.setIcon(style.icon("plus", style.ACCENT))
        add.setText("Add")
        add.setMenu(self.menus["Add"])
        tools.addWidget(add)
        tools.addSeparator()
        tools.addActions([self._save, self.edit_commands.undo, self.edit_commands.redo])
        tools.addSeparator()
        self.play_commands.fill(tools, self.playtest_commands.run)

    def _show_slot_menu(self, point: QPoint) -> None:
        menu = context_menu(self)
        menu.addAction(self.menus["Add"].menuAction())  # addMenu would delete it with this one.
        menu.addSeparator()
        menu.addActions(self.edit_commands.for_slots)
        menu.popup(self.workspace.outliner.tree.viewport().mapToGlobal(point))

    def _show_page(self, *, to_workspace: bool) -> None:
        self._pages.setCurrentWidget(self.workspace if to_workspace else self.start_page)
        for name in ("Edit", "Add", "View", "Play"):
            self.menus[name].menuAction().setEnabled(to_workspace)
        if to_workspace:
            self.workspace.viewport.setFocus()
        self._show_title()

    def _close_scene(self) -> None:
        if self.file_commands.new():
            self._show_page(to_workspace=False)

    def _show_title(self) -> None:
        if self._pages.currentWidget() is self.start_page:
            self.setWindowTitle("Tangency")
        else:
            unsaved = "*" if self.document.modified else ""
            self.setWindowTitle(f"{self.document.title}{unsaved} - Tangency")

    def _show_notice(self, text: str) -> None:
        self.statusBar().showMessage(text, _NOTICE_MILLISECONDS)

    def _restore_geometry(self) -> None:
        stored = preferences().value("layout/window")
        if not (isinstance(stored, QByteArray) and self.restoreGeometry(stored)):
            self.resize(self.screen().availableSize() * 0.9)
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def _about(self) -> None:
        text = f"Tangency {version('tangency')}\nA world editor for collision-driven gameplay."
        show_message(self, "About Tangency", text)


def _dropped_files(mime: QMimeData) -> list[Path]:
    files = (Path(url.toLocalFile()) for url in mime.urls() if url.isLocalFile())
    return [file for file in files if file.suffix.lower() in (*_OPENED, *MESH_SUFFIXES)]
