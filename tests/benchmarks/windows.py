"""Real windows for the benchmarks, with a user's folder of their own."""

import os
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tangency.scene.scene import Scene
from tangency_editor.widgets.theme import apply_theme
from tangency_editor.window.main_window import MainWindow
from tests.editor.gui import settle, wait_for, window_of
from tests.editor.window_driver import WindowDriver


@cache
def application():
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    started = QApplication([])
    apply_theme(started)
    return started


@contextmanager
def shown(widget, width, height):
    widget.resize(width, height)
    widget.show()
    wait_for(window_of(widget).isExposed, 120)
    widget.activateWindow()
    wait_for(widget.isActiveWindow)
    settle()
    try:
        yield widget
    finally:
        widget.close()


@contextmanager
def editor():
    """A WindowDriver for the whole window, which shows a new scene, and an empty folder."""
    application()
    with TemporaryDirectory() as folder, patch.dict(os.environ, TANGENCY_HOME=f"{folder}/home"):
        window = MainWindow()
        window.setWindowState(Qt.WindowState.WindowNoState)
        with shown(window, 1366, 740):
            window.file_commands.new()
            wait_for(lambda: window.workspace.viewport.canvas.frames_drawn)
            try:
                yield WindowDriver(window), Path(folder)
            finally:
                window.document.open(Scene())
