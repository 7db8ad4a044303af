"""Counts the resources that the editor's process holds. Some are read from Linux's /proc."""

import gc
import os
from pathlib import Path
from typing import NamedTuple

from OpenGL import GL
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication

from tests.editor.gui import press, settle, wait_for

_GL_KINDS = "Buffer", "Texture", "VertexArray", "Framebuffer", "Renderbuffer", "Program"


class ResourceUsage(NamedTuple):
    processes: int
    threads: int
    file_handles: int
    gl_objects: int
    qt_objects: int
    python_objects: int
    resident_bytes: int


def resource_usage(window):
    settle()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    own = Path("/proc/self")
    return ResourceUsage(
        len(children_of(os.getpid())),
        len(list((own / "task").iterdir())),
        len(list((own / "fd").iterdir())),
        _gl_objects(window.workspace.viewport.canvas),
        len(window.findChildren(QObject)) + len(QApplication.allWidgets()),
        len(gc.get_objects()),
        int((own / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE"),
    )


def children_of(parent):
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            if f"\nPPid:\t{parent}\n" in status.read_text():
                found.append(int(status.parent.name))
        except OSError:  # It has ended since it was listed.
            continue
    return found


def _gl_objects(canvas):
    """Asks the driver about every name up to well past the next free one."""
    canvas.makeCurrent()
    fresh = int(GL.glGenBuffers(1))
    GL.glDeleteBuffers(1, [fresh])
    names = range(1, fresh + 2000)
    return sum(bool(getattr(GL, f"glIs{kind}")(name)) for kind in _GL_KINDS for name in names)


def play_and_stop(ui):
    """One cycle, long enough for frames with events to be drawn."""
    canvas = ui.workspace.viewport.canvas
    press("F5")
    ui.until(lambda frame: frame.step >= 5)
    drawn = canvas.frames_drawn
    wait_for(lambda: canvas.frames_drawn > drawn)
    press("F8")
    ui.frames.clear()
    assert not ui.document.playing
