"""Changes to several files that are made together, or not at all."""

from collections.abc import Callable
from pathlib import Path
from types import TracebackType
from typing import Self

from tangency.scene.errors import SceneError
from tangency.scene.file_io import make_folder, read_bytes, write_atomically


class FileChanges:
    """A context manager. An exception inside takes back every change, and is raised again."""

    def __init__(self) -> None:
        self._undo: list[tuple[Path, Callable[[], object]]] = []

    def move(self, old: Path, new: Path) -> None:
        self._make_parents(new)
        try:
            old.rename(new)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise SceneError(f"cannot be moved: {cause}", file=str(old)) from None
        self._undo.append((new, lambda: new.rename(old)))

    def write(self, file: Path, data: bytes) -> None:
        self._make_parents(file)
        held = read_bytes(file) if file.exists() else None
        write_atomically(file, data)
        self._undo.append(
            (file, file.unlink if held is None else lambda: write_atomically(file, held))
        )

    def _make_parents(self, file: Path) -> None:
        for folder in reversed([each for each in file.parents if not each.exists()]):
            make_folder(folder)
            self._undo.append((folder, folder.rmdir))

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if error is None:
            return
        stuck = []
        for path, undo in reversed(self._undo):
            try:
                undo()
            except (OSError, SceneError):
                stuck.append(str(path))
        if stuck:
            raise SceneError(f"{error}. These could not be put back: {', '.join(stuck)}") from error
