"""Reloads the scene's meshes when another program changes one of their files."""

from functools import partial

from PySide6.QtWidgets import QWidget

from tangency_editor.document.document import Document
from tangency_editor.widgets.progress import run_with_progress
from tangency_editor.window.file_commands import read_meshes
from tangency_editor.window.file_poll import Changed, FilePoll


def watch_meshes(window: QWidget, document: Document) -> FilePoll:
    def reload(changed: Changed) -> bool:
        names = ", ".join(sorted(path.name for path in changed))
        work = partial(read_meshes, document.scene.copy())
        if meshes := run_with_progress(window, f"Reloading {names}", work):
            document.meshes = meshes
            document.replaced.emit()
            document.notice.emit(f"Reloaded {names}")
        return meshes is not None

    return FilePoll(window, document, lambda: document.meshes.changed_files(), reload)
