"""Makes the open scene's instances follow their files."""

from PySide6.QtCore import QObject

from tangency.scene.errors import SceneError
from tangency_editor.document.document import Document
from tangency_editor.window.file_poll import Changed, FilePoll


def watch_prefabs(parent: QObject, document: Document) -> FilePoll:
    def reload(changed: Changed) -> bool:
        names = ", ".join(sorted(path.name for path in changed))
        try:
            document.reload_prefabs()
        except SceneError as error:
            document.notice.emit(f"{names} was not reloaded: {error}")
            return False
        document.notice.emit(f"Reloaded {names}")
        return True

    return FilePoll(parent, document, lambda: document.authored.prefabs.changed_files(), reload)
