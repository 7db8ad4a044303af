"""Slots on the system clipboard, as the text of a scene file."""

import os
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.scene.scene_file import scene_from_plain, scene_text
from tangency.scene.scene_format import FORMAT
from tangency.scene.text_files import parse_json

_FOLDER = "application/x-tangency-folder"


def copy_to_clipboard(fragment: Scene) -> None:
    mime = QMimeData()
    mime.setText(scene_text(fragment, keep_transient=True))
    mime.setData(_FOLDER, os.fsencode(fragment.folder))
    QGuiApplication.clipboard().setMimeData(mime)


def clipboard_fragment(folder: Path) -> Scene:
    """Raises SceneError if there is none. Paths in text from another program start at `folder`."""
    mime = QGuiApplication.clipboard().mimeData()
    if mime is None or FORMAT not in mime.text():
        raise SceneError("the clipboard holds no slots")
    if mime.hasFormat(_FOLDER):
        folder = Path(os.fsdecode(bytes(mime.data(_FOLDER).data())))
    return scene_from_plain(parse_json(mime.text()), folder)
