"""What marks a scene file, and the envelope that all of Tangency's files have."""

from typing import Any

from tangency.scene.conform import conform
from tangency.scene.errors import SceneError

FORMAT = "tangency.scene"
VERSION = 1
SUFFIX = ".scene.json"


def check_envelope(document: Any, format: str, version: int) -> None:
    """Refuses a document of another format, or of a version newer than `version`."""
    if not isinstance(document, dict) or document.get("format") != format:
        raise SceneError(f'not this kind of file: "format" must be "{format}"', "format")
    if "version" not in document:
        raise SceneError(f'"version" is missing: it is {version}', "version")
    found = conform(document["version"], int, "version")
    if found > version:
        cause = f"version {found} is newer than this Tangency reads ({version}): upgrade to open it"
        raise SceneError(cause, "version")
    if found < 1:
        raise SceneError(f"there is no version {found}", "version")
