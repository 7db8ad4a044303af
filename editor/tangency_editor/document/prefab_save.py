"""A write to a prefab's file, kept so that it can be undone."""

from dataclasses import dataclass
from pathlib import Path

from tangency.scene.errors import SceneError
from tangency.scene.file_io import read_bytes, write_atomically
from tangency.scene.prefabs.library import PrefabLibrary


@dataclass
class PrefabSave:
    """What the file holds and what it held, where None is no file. `prefabs` were read then."""

    file: Path
    holds: bytes | None
    held: bytes | None
    prefabs: PrefabLibrary

    def swap(self) -> None:
        """Brings back what it held. Raises SceneError if it has been changed since."""
        if contents_of(self.file) != self.holds:
            raise SceneError("it has been changed since", file=self.file.name)
        if self.held is not None:
            write_atomically(self.file, self.held)
        else:
            try:
                self.file.unlink()
            except OSError as error:
                raise SceneError(
                    f"cannot be deleted: {error.strerror}", file=str(self.file)
                ) from None
        self.holds, self.held = self.held, self.holds


def contents_of(file: Path) -> bytes | None:
    return read_bytes(file) if file.exists() else None
