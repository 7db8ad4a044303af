"""Loading and saving `*.scene.json`."""

from os import PathLike
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from tangency.scene.contents import Contents, contents_from_plain
from tangency.scene.errors import SceneError, as_scene_error
from tangency.scene.file_io import write_atomically
from tangency.scene.gc_pause import gc_paused
from tangency.scene.layout import lay_out, to_plain
from tangency.scene.paths import folder_of, real_path
from tangency.scene.prefabs.collapsing import collapsed
from tangency.scene.rebasing import rebased
from tangency.scene.scene import Scene
from tangency.scene.scene_format import FORMAT, VERSION
from tangency.scene.text_files import read_json, warn_of_comments

_MULTILINE_KEYS = {
    *("variables", "profiles", "collision_tables", "filters"),
    *("graphs", "nodes", "wires", "comments", "slots", "components", "overrides"),
}


def load(path: str | PathLike[str]) -> Scene:
    """Reads a scene, or raises a SceneError that names the file, the place and the cause."""
    file = Path(path)
    try:
        with gc_paused():
            plain, warning = read_json(file)
            contents = contents_from_plain(plain)
            scene = _scene_of(plain, contents, contents.folder_for(file), real_path(file))
    except (SceneError, MemoryError) as error:
        raise as_scene_error(error).in_file(file) from None
    scene.warnings = (warning,) if warning else ()
    return scene


def save(scene: Scene, path: str | PathLike[str]) -> None:
    """Writes the persistent part of a scene. If that fails, the old file is left whole."""
    warn_of_comments(Path(path))
    write_scene(scene, Path(path))


def write_scene(scene: Scene, file: Path) -> None:
    """As `save`, for callers that have told the user of any comments themselves."""
    try:
        scene.prefabs.check(scene.folder, scene.slots.values(), real_path(file))
    except SceneError as error:
        raise error.in_file(file) from None
    write_atomically(file, scene_bytes(rebased(scene, folder_of(file))))


def scene_bytes(scene: Scene) -> bytes:
    return scene_text(scene).encode(errors="backslashreplace")


def scene_text(scene: Scene, *, keep_transient: bool = False) -> str:
    with gc_paused():
        return lay_out(scene_to_plain(scene, keep_transient=keep_transient), _MULTILINE_KEYS)


def scene_to_plain(scene: Scene, *, keep_transient: bool = False) -> dict[str, Any]:
    """As a scene file has it, with a link and overrides for each instance."""
    settings, slots = collapsed(scene, keep_transient=keep_transient)
    return _to_plain(scene, Contents(replace(settings, from_prefabs=()), slots))


def expanded_to_plain(scene: Scene) -> dict[str, Any]:
    """With every slot and component, so that it stays the same when a prefab changes."""
    return _to_plain(scene, Contents(scene.settings, list(scene.slots.values())))


def scene_from_plain(document: Any, folder: Path) -> Scene:
    return _scene_of(document, contents_from_plain(document), folder)


def _to_plain(scene: Scene, contents: Contents) -> dict[str, Any]:
    envelope: dict[str, Any] = {"$schema": scene.schema} if scene.schema else {}
    envelope |= {"format": FORMAT, "version": VERSION}
    return {**envelope, **to_plain(contents.settings), "slots": to_plain(contents.slots)}


def _scene_of(document: Any, contents: Contents, folder: Path, file: Path | None = None) -> Scene:
    scene = Scene(folder=folder)
    scene.file = file
    scene.fill(contents)
    if isinstance(schema := document.get("$schema"), str):
        scene.schema = schema
    return scene
