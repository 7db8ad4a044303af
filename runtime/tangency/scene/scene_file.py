"""Loading and saving `*.scene.json`."""

from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from tangency.scene.component_keys import keyed_components, with_components
from tangency.scene.conform import conform
from tangency.scene.errors import SceneError, as_scene_error, suggestion
from tangency.scene.fields import fields_of
from tangency.scene.file_io import write_atomically
from tangency.scene.gc_pause import gc_paused
from tangency.scene.layout import lay_out, to_plain
from tangency.scene.limits import MAX_SLOTS, check_limit
from tangency.scene.paths import folder_for, folder_of
from tangency.scene.rebasing import FILE_ROLES, rebased
from tangency.scene.references import slot_references
from tangency.scene.scene import Scene
from tangency.scene.settings import Settings
from tangency.scene.slot import Slot
from tangency.scene.text_files import read_json, warn_of_comments
from tangency.scene.validation import conform_slots

FORMAT = "tangency.scene"
VERSION = 1
SUFFIX = ".scene.json"

_ENVELOPE = ("$schema", "format", "version", "slots")
_MULTILINE_KEYS = {
    *("variables", "profiles", "collision_tables", "filters"),
    *("graphs", "nodes", "wires", "comments", "slots", "components"),
}


def load(path: str | PathLike[str]) -> Scene:
    """Reads a scene, or raises a SceneError that names the file, the place and the cause."""
    file = Path(path)
    try:
        with gc_paused():
            plain, warning = read_json(file)
            scene = scene_from_plain(plain, folder_of(file))
    except (SceneError, MemoryError) as error:
        raise as_scene_error(error).in_file(file) from None
    named = (each.name.partition("#")[0] for _, each in slot_references(scene, *FILE_ROLES))
    scene.folder, scene.warnings = folder_for(file, named), (warning,) if warning else ()
    return scene


def save(scene: Scene, path: str | PathLike[str]) -> None:
    """Writes the persistent part of a scene. If that fails, the old file is left whole."""
    warn_of_comments(Path(path))
    write_scene(scene, Path(path))


def write_scene(scene: Scene, file: Path) -> None:
    """As `save`, for callers that have told the user of any comments themselves."""
    write_atomically(file, scene_bytes(rebased(scene, folder_of(file))))


def scene_bytes(scene: Scene) -> bytes:
    return scene_text(scene).encode(errors="backslashreplace")


def scene_text(scene: Scene, *, keep_transient: bool = False) -> str:
    with gc_paused():
        return lay_out(scene_to_plain(scene, keep_transient=keep_transient), _MULTILINE_KEYS)


def scene_to_plain(scene: Scene, *, keep_transient: bool = False) -> dict[str, Any]:
    slots = [slot if keep_transient else persistent_part(slot) for slot in scene.slots.values()]
    envelope: dict[str, Any] = {"$schema": scene.schema} if scene.schema else {}
    envelope |= {"format": FORMAT, "version": VERSION}
    return {**envelope, **to_plain(scene.settings), "slots": to_plain(slots)}


def scene_from_plain(document: Any, folder: Path) -> Scene:
    check_envelope(document, FORMAT, VERSION)
    given = {key: value for key, value in document.items() if key not in _ENVELOPE}
    for key in sorted(given.keys() - fields_of(Settings).keys()):
        hint = suggestion(key, [*_ENVELOPE, *fields_of(Settings)])
        raise SceneError(f'a scene has no field "{key}"{hint}')
    slots = document.get("slots", [])
    if not isinstance(slots, list):
        raise SceneError("expected a list of slots", "slots")
    check_limit(len(slots), MAX_SLOTS, "slots", "slots")
    scene = Scene(settings=conform(given, Settings), folder=folder)
    scene.insert(_read_slots(slots))
    if isinstance(schema := document.get("$schema"), str):
        scene.schema = schema
    return scene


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


def _read_slots(plain: list[Any]) -> list[Slot]:
    """One call converts a well-formed list. Any other is gone through slot by slot."""
    try:
        return msgspec.convert(plain, list[Slot])
    except (msgspec.ValidationError, UnicodeError):
        return conform_slots(plain)


def persistent_part(slot: Slot) -> Slot:
    """The slot without the components that a save leaves out."""
    if all(each.persistent for each in slot.components):
        return slot
    keyed = keyed_components(slot)
    return with_components(slot, {key: each for key, each in keyed.items() if each.persistent})
