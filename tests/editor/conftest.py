"""Editor tests use a real X server, and never touch the user's own preferences."""

import sys

import pytest
from PySide6.QtCore import QCoreApplication, Qt

from tangency.scene.scene import Scene
from tangency_editor.document.document import Document
from tangency_editor.widgets.theme import apply_theme

QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)


@pytest.fixture(scope="session", autouse=True)
def themed_application(qapp):
    # The offscreen platform has no OpenGL, so a test of drawing would pass without drawing.
    assert qapp.platformName() == "xcb" or sys.platform != "linux", "these tests need Xvfb"
    apply_theme(qapp)


@pytest.fixture(autouse=True)
def user_home(tmp_path, monkeypatch):
    monkeypatch.setenv("TANGENCY_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def document():
    return Document()


@pytest.fixture
def show(qtbot):
    """Shows a widget as the active window, so that it gets keys, and closes it after the test."""

    def show(widget, width=1000, height=700, before_close=None):
        qtbot.addWidget(widget, before_close_func=before_close)
        widget.resize(width, height)
        with qtbot.waitExposed(widget, timeout=30_000):
            widget.show()
        widget.activateWindow()
        qtbot.waitUntil(widget.isActiveWindow, timeout=30_000)
        return widget

    return show


@pytest.fixture
def ui(show):
    """A WindowDriver for the whole window, on a small screen, with a new scene."""
    from tangency_editor.window.main_window import MainWindow
    from tests.editor.window_driver import WindowDriver

    def forget_changes(window):
        window.play_commands.session.stop()
        window.document.open(Scene())

    window = MainWindow()
    window.setWindowState(Qt.WindowState.WindowNoState)
    window.workspace.viewport.commands.shadows.trigger()  # Off: they are slow in software.
    show(window, 1366, 740, before_close=forget_changes).file_commands.new()
    return WindowDriver(window)
