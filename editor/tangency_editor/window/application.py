"""Starts Qt, and runs the editor or the player in it."""

import os
import signal
import sys
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMessageLogContext, Qt, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QSurfaceFormat
from PySide6.QtWidgets import QApplication

from tangency.formats.unbundling import is_zip
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency_editor.viewport.canvas import surface_format
from tangency_editor.widgets import style
from tangency_editor.widgets.theme import apply_theme
from tangency_editor.window.main_window import MainWindow
from tangency_editor.window.player_window import PlayerWindow
from tangency_editor.window.trust_prompt import scripts_allowed
from tangency_editor.window.uncaught_errors import UncaughtErrorReporter


def run_editor(file: Path | None) -> int:
    application = _start_qt()
    window = MainWindow()
    window.show()
    sys.excepthook = UncaughtErrorReporter(window)
    QTimer.singleShot(0, window, lambda: window.file_commands.begin(file))
    return application.exec()


def run_player(scene: Scene, file: Path, allow_scripts: bool) -> int:
    application = _start_qt()
    allowed = allow_scripts or scripts_allowed(None, scene, bundle=file if is_zip(file) else None)
    if allowed is None:
        raise SceneError("it has scripts, and the project was not trusted", file=str(file))
    window = PlayerWindow(scene, file, allowed)
    window.show()
    sys.excepthook = UncaughtErrorReporter(window)
    return application.exec()


def _start_qt() -> QApplication:
    # Python's own handler would wait for Qt's loop to end. Autosave has the work already.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Without this, floating a dock would throw the viewport's buffers away.
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    QSurfaceFormat.setDefaultFormat(surface_format())
    qInstallMessageHandler(partial(_explain_failure_to_start, []))
    application = QApplication(["tangency"])
    qInstallMessageHandler(None)
    application.setWindowIcon(style.icon("set-center", style.ACCENT))
    apply_theme(application)
    return application


def _explain_failure_to_start(
    earlier: list[str], kind: QtMsgType, _: QMessageLogContext, text: str
) -> None:
    """Prints the real cause and exits, before Qt aborts with a message that blames its plugins."""
    if kind is not QtMsgType.QtFatalMsg:
        earlier.append(text)
        return
    cause = earlier[0] if earlier else text
    advice = "See tangency --help for the commands that need no display."
    print(f"tangency: cannot open a window: {cause}\n{advice}", file=sys.stderr, flush=True)
    os._exit(2)
