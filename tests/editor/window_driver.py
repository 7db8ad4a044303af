"""Drives the whole main window through its menus, keys and fields."""

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from tests.editor import gui
from tests.editor.graph.driver import GraphDriver
from tests.editor.gui import answering, click, enter, press, typing, wait_for


class WindowDriver:
    def __init__(self, window):
        self.window = window
        self.document = window.document
        self.workspace = window.workspace
        self.session = window.play_commands.session
        self.graph = GraphDriver(window.workspace.graph)
        self.frames = []
        self.document.frame_shown.connect(self.frames.append)

    @property
    def scene(self):
        return self.document.scene

    @property
    def notice(self):
        return self.window.statusBar().currentMessage()

    def menu(self, title, *texts):
        bar = self.window.menuBar()
        click(bar, bar.actionGeometry(self.window.menus[title].menuAction()).center())
        gui.choose_in_menu(*texts)

    def add(self, *texts, at=None):
        self.menu("Add", *texts)
        if at:
            self.set("Slot", "position", *at)
        return self.document.selection.primary

    def select(self, slot_id, modifiers=gui.NONE):
        tree = self.workspace.outliner.tree
        item = wait_for(lambda: tree.rows.get(slot_id))
        click(tree.viewport(), tree.visualItemRect(item).center(), modifiers)

    def field(self, section, name):
        return gui.field(self.workspace.inspector, section, name)

    def set(self, section, name, *numbers):
        for box, number in zip(self.field(section, name).boxes, numbers, strict=True):
            if box.text() != str(number):
                enter(box, str(number))

    def add_component(self, kind):
        click(self.workspace.inspector.add_button)
        gui.choose_in_menu(kind)

    def open(self, path, *answers):
        with answering(typing(path), *answers) as said:
            press("Ctrl+O")
        return said

    def save_as(self, path, *answers):
        with answering(typing(path), *answers) as said:
            press("Ctrl+Shift+S")
        return said

    def drop_file(self, file, point):
        mime = QMimeData()
        mime.setUrls([QUrl.fromLocalFile(str(file))])
        rest = Qt.DropAction.CopyAction, mime, gui.LEFT, gui.NONE
        window = gui.window_of(self.window)
        QApplication.sendEvent(window, QDragEnterEvent(QPointF(point), *rest))
        QApplication.sendEvent(window, QDropEvent(QPointF(point), *rest))

    def until(self, condition):
        """Waits for a frame of which the condition holds."""
        wait_for(lambda: self.document.frame and condition(self.document.frame))
        return self.document.frame

    def position(self, slot_id):
        return tuple(self.document.world_matrix(slot_id)[:3, 3])

    def logged(self):
        model = self.workspace.log.model
        return [" ".join(model.row(entry)[1:3]) for entry in model.shown]
