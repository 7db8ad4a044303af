"""What a thumbnail was drawn from. Only reading a model tells which textures it has."""

import json
from pathlib import Path

from tangency.scene.file_io import Stamp, file_stamp, write_atomically


def sources_file(picture: Path) -> Path:
    return picture.with_suffix(".json")


def write_sources(picture: Path, sources: dict[Path, Stamp]) -> None:
    listed = [(str(path), stamp) for path, stamp in sources.items()]
    write_atomically(sources_file(picture), json.dumps(listed).encode())


def is_current(picture: Path) -> bool:
    """Whether all that it was drawn from is still as it was."""
    try:
        listed = json.loads(sources_file(picture).read_bytes())
        return all(file_stamp(Path(path)) == (stamp and tuple(stamp)) for path, stamp in listed)
    except (OSError, ValueError, TypeError):
        return False
