"""Keeps unsaved work on disk as a journal: a snapshot of the scene, then every edit since.

Each edit is written as it is made, off the main thread. A lock file tells a running editor's
journal from one that a crash left behind.
"""

import json
import secrets
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from PySide6.QtCore import QLockFile, QObject, Signal

from tangency.recording.written_edits import edit_to_plain, edits_from_plain
from tangency.scene.edits import Edit, apply_edits
from tangency.scene.errors import SceneError
from tangency.scene.file_io import write_atomically
from tangency.scene.scene import Scene
from tangency.scene.scene_file import scene_from_plain, scene_to_plain
from tangency_editor.document.document import Document
from tangency_editor.preferences.storage import user_folder

_EDITS_BETWEEN_SNAPSHOTS = 50_000
"""After this many edits the journal is rewritten, which bounds its size and the recovery time."""


class Autosave(QObject):
    """Owns this editor's journal, its lock file and the thread that writes them.

    A journal exists only while the document has unsaved changes.
    """

    failed = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._file = user_folder() / "autosave" / f"{secrets.token_hex(8)}.journal"
        self._lock = _lock_for(self._file)
        self._writer = ThreadPoolExecutor(max_workers=1)
        self._started = False
        self._edit_count = 0
        self._broken = False
        document.edited.connect(self._append)
        document.rewritten.connect(self._request_snapshot)
        document.state_changed.connect(self._sync)

    def flush(self) -> bool:
        """Waits until all that has been done so far is written, and says whether that worked."""
        return self._writer.submit(lambda: not self._broken).result()

    def close(self) -> None:
        """Deletes the journal, at an exit that the user agreed to."""
        self._discard()
        self._document.state_changed.disconnect(self._sync)
        self._writer.shutdown()

    def _sync(self) -> None:
        """Deletes the journal of a saved document, or writes a snapshot if one is due."""
        document = self._document
        if not document.modified:
            self._discard()
        elif not self._started or self._edit_count > _EDITS_BETWEEN_SNAPSHOTS:
            self._started, self._edit_count = True, 0
            self._in_background(self._write_snapshot, document.authored.copy(), document.path)

    def _request_snapshot(self) -> None:
        self._edit_count = _EDITS_BETWEEN_SNAPSHOTS + 1

    def _append(self, edits: list[Edit]) -> None:
        if self._started and not self._document.playing:
            self._edit_count += len(edits)
            self._in_background(self._write_edits, edits)

    def _discard(self) -> None:
        if self._started:
            self._started = False
            self._in_background(self._delete)

    def _in_background(self, work: Callable[..., None], *arguments: Any) -> None:
        def guarded() -> None:
            try:
                work(*arguments)
            except (OSError, SceneError) as error:
                if not self._broken:
                    self.failed.emit(f"Autosave is not working, so save often: {error}")
                # Later edits would make no sense after a gap, so the next one starts afresh.
                self._broken = True
                self._request_snapshot()

        self._writer.submit(guarded)

    def _write_snapshot(self, scene: Scene, path: Path | None) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._lock.tryLock(0)
        origin = {"path": path and str(path), "folder": str(scene.folder)}
        plain = scene_to_plain(scene, keep_transient=True)
        slots = plain.pop("slots")
        write_atomically(self._file, _line(origin) + _line(plain) + _line(slots))
        self._broken = False

    def _write_edits(self, edits: list[Edit]) -> None:
        if not self._broken:
            with self._file.open("ab") as file:
                file.write(_line(list(map(edit_to_plain, edits))))

    def _delete(self) -> None:
        self._file.unlink(missing_ok=True)
        self._lock.unlock()


@dataclass
class RecoveryFile:
    """The journal of an editor that did not exit cleanly."""

    file: Path
    path: Path | None
    folder: Path
    time: datetime

    def recover(self) -> Scene:
        """Raises SceneError if the snapshot is damaged."""
        try:
            _, settings, slots, *batches = self.file.read_bytes().splitlines()
            snapshot = {**json.loads(settings), "slots": json.loads(slots)}
            scene = scene_from_plain(snapshot, self.folder)
        except (OSError, ValueError, TypeError) as error:
            raise SceneError(f"cannot be recovered: {error}", file=str(self.file)) from None
        with suppress(ValueError):  # The crash may have cut the last line short.
            for batch in batches:
                apply_edits(scene, _edits(json.loads(batch)))
        return scene

    def discard(self) -> None:
        self.file.unlink(missing_ok=True)


def recovery_files() -> Iterator[RecoveryFile]:
    """The journals that no running editor has locked."""
    for file in sorted((user_folder() / "autosave").glob("*.journal")):
        lock = _lock_for(file)
        if not lock.tryLock(0):
            continue
        lock.unlock()
        try:
            with file.open("rb") as lines:
                origin = json.loads(lines.readline())
            path = origin["path"] and Path(origin["path"])
            time = datetime.fromtimestamp(file.stat().st_mtime)
            recovery = RecoveryFile(file, path, Path(origin["folder"]), time)
        except (OSError, ValueError, LookupError, TypeError):
            continue
        yield recovery


def _lock_for(journal: Path) -> QLockFile:
    lock = QLockFile(str(journal.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # Stale only once its process is gone, however old it is.
    return lock


def _edits(plain: list[Any]) -> Sequence[Edit]:
    if any("type" in each for each in plain):  # As 0.1.0 wrote them.
        return msgspec.convert(plain, list[Edit])
    return edits_from_plain(plain, "edits")


def _line(plain: Any) -> bytes:
    return json.dumps(plain).encode() + b"\n"
