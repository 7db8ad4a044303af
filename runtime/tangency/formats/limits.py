"""How much a model file may hold, and which other files it may name."""

import re
from pathlib import Path

from tangency.scene.errors import SceneError
from tangency.scene.paths import resolve_path

MAX_TRIANGLES = 20_000_000
MAX_VERTICES = 3 * MAX_TRIANGLES
MAX_POLYGON_CORNERS = 20_000
MAX_DECODED_BYTES = 2**30
MAX_FILTERS = 1_000
MAX_IMAGE_PIXELS = 8192 * 8192
MAX_IMAGE_BYTES = 128 * 2**20

_NOT_RELATIVE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|[/\\]")


def dependency_path(folder: Path, reference: str) -> Path:
    """A file that a model in `folder` names. URLs and network shares are never opened."""
    if _NOT_RELATIVE.match(reference):
        raise SceneError(f'"{reference[:80]}" is not a relative path; no URL is ever fetched')
    return resolve_path(folder, reference)
