"""Saving and opening `*.recording`: a ZIP of JSON, MessagePack and models. None is code."""

import atexit
import json
import posixpath
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from tangency.formats.bundle import model_copies
from tangency.formats.zip_files import member, members, open_zip, write_zip
from tangency.recording.inputs import inputs_from_plain, inputs_to_plain
from tangency.recording.packing import Packer, encoded
from tangency.recording.recording import Recording
from tangency.recording.tracks import Track, Tracks
from tangency.recording.written_edits import edit_to_plain, edits_from_plain
from tangency.scene.conform import conform
from tangency.scene.edits import Edit
from tangency.scene.errors import SceneError
from tangency.scene.fields import Record
from tangency.scene.file_io import write_into
from tangency.scene.paths import (
    folder_of,
    is_remote,
    relative_path,
    resolve_path,
    stays_inside,
)
from tangency.scene.rebasing import rewrite_paths
from tangency.scene.scene import Scene
from tangency.scene.scene_file import expanded_to_plain, load, scene_from_plain
from tangency.scene.scene_format import check_envelope
from tangency.scene.text_files import decode_text, parse_json

FORMAT = "tangency.recording"
VERSION = 1
SUFFIX = ".recording"
_HEADER, _SCENE, _BASE, _STEPS = "recording.json", "scene.json", "base.json", "steps.msgpack"
_MODELS = "models/"


class _Header(Record, frozen=True):
    format: str
    version: int
    first_step: int = 0
    opens_at: int | None = None
    note: str = ""
    source: str | None = None
    setup: Any = None
    input: Any = None
    about: tuple[str, ...] = ()
    models: dict[str, str] = msgspec.field(default_factory=dict)
    """Each mesh's reference as it is in the archive, by that in the scene."""
    meshes: tuple[str, ...] = ()
    """Release 0.1.0 kept each of these as meshes/N.obj, and had no `models`."""


class _Steps(msgspec.Struct):
    names: list[str]
    tracks: list[Track]
    frames: list[bytes]
    edits: dict[int, bytes]


def save_recording(recording: Recording, path: str | PathLike[str]) -> None:
    """The file holds all that is needed to watch it, models included, but no scripts."""
    file, scene = Path(path), expanded_to_plain(recording.scene)
    base = expanded_to_plain(recording.base) if recording.first_step else None
    edits = [msgspec.msgpack.decode(each) for each in recording.edits.values() if b"mesh" in each]
    models, moved = model_copies(
        recording.scene.folder, dict.fromkeys(_mesh_paths([scene, base, edits]))
    )
    source = relative_path(folder_of(file), recording.source) if recording.source else None
    header = _Header(
        *(FORMAT, VERSION, recording.first_step, recording.opens_at, recording.note, source),
        list(map(edit_to_plain, recording.setup)),
        inputs_to_plain(recording.inputs),
        recording.about,
        {old: _MODELS + new for old, new in moved.items()},
    )
    steps = _Steps(recording.packer.names, recording.tracks.all, recording.steps, recording.edits)
    documents = {_HEADER: msgspec.structs.asdict(header), _SCENE: scene, _BASE: base}
    files = {name: json.dumps(each).encode() for name, each in documents.items() if each}
    files[_STEPS] = encoded(steps)
    write_zip(files | {_MODELS + name: data for name, data in models.items()}, file, level=1)


def open_recording(path: str | PathLike[str], *, likely_source: Path | None = None) -> Recording:
    """Its `source` is the scene file that it names, or else that one, if it is what was played."""
    with open_zip(Path(path), "recording") as archive:
        return _read(archive, folder_of(Path(path)), likely_source)


def _read(archive: zipfile.ZipFile, folder: Path, likely_source: Path | None) -> Recording:
    def document(name: str) -> Any:
        return parse_json(decode_text(member(archive, name)).text)

    check_envelope(plain := document(_HEADER), FORMAT, VERSION)
    header = conform(plain, _Header)
    setup = edits_from_plain(header.setup or [], "setup")
    scene = scene_from_plain(document(_SCENE), folder)
    named = header.source and not is_remote(header.source) and resolve_path(folder, header.source)
    source, has_same_paths = _source_among((named or None, likely_source), setup, scene)
    scene.folder = folder = source.parent if source else scene.folder
    files = {} if has_same_paths else _unpacked_models(archive, header)
    relink = partial(_with_mesh_paths, files=files)
    if files:
        scene = scene_from_plain(relink(document(_SCENE)), folder)
    recording = Recording(scene, source, setup if source else ())
    recording.inputs, recording.note = inputs_from_plain(relink(header.input or [])), header.note
    recording.about = header.about
    if header.first_step < 0:
        raise SceneError("must be at least 0", "first_step")
    if header.first_step:
        recording.first_step = header.first_step
        recording.base = scene_from_plain(relink(document(_BASE)), scene.folder)
    _read_steps(recording, msgspec.msgpack.decode(member(archive, _STEPS), type=_Steps), relink)
    if header.opens_at is not None:
        recording.opens_at = min(max(header.opens_at, recording.first_step), recording.last_step)
    return recording


def _read_steps(recording: Recording, steps: _Steps, relink: Callable[[Any], Any]) -> None:
    """Each is read once now, so that damage shows at once and not in the middle of a scrub."""
    recording.packer, recording.tracks = Packer(steps.names), Tracks(steps.tracks)
    if not steps.frames:
        raise SceneError("it has no steps")
    for step, data in enumerate(steps.frames, recording.first_step):
        edits = steps.edits.get(step)
        recording.add_packed(data, edits and encoded(relink(msgspec.msgpack.decode(edits))))
        if recording.frame(step).step != step:
            raise SceneError("the steps are out of order", f"step {step}")


def _source_among(
    files: Iterable[Path | None], setup: tuple[Edit, ...], played: Scene
) -> tuple[Path | None, bool]:
    """The first that was played, and whether its paths are the same: a bundle may change them."""
    for file in filter(None, files):
        with suppress(SceneError):
            scene = load(file)
            scene.apply(*setup)
            if (is_same := scene == played) or _without_folders(scene) == _without_folders(played):
                return file.resolve(), is_same
    return None, False


def _without_folders(scene: Scene) -> Scene:
    rewrite_paths(bare := scene.copy(), posixpath.basename)
    return bare


def _unpacked_models(archive: zipfile.ZipFile, header: _Header) -> dict[str, str]:
    """Writes the models to a temporary folder, and gives each reference as it is there."""
    moved = {old: f"meshes/{number}.obj" for number, old in enumerate(header.meshes)}
    moved |= {old: new for old, new in header.models.items() if stays_inside(new.partition("#")[0])}
    if not moved:
        return {}
    folder = Path(tempfile.mkdtemp(prefix="tangency-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    write_into(folder, members(archive, "meshes/") | members(archive, _MODELS))
    return {old: f"{folder.as_posix()}/{new}" for old, new in moved.items()}


def _mesh_paths(plain: Any) -> Iterator[str]:
    """Each "mesh" path in some JSON."""
    for key, item in plain.items() if isinstance(plain, dict) else enumerate(plain):
        if isinstance(item, dict | list):
            yield from _mesh_paths(item)
        elif key == "mesh" and isinstance(item, str):
            yield item


def _with_mesh_paths(plain: Any, files: dict[str, str]) -> Any:
    """JSON with each "mesh" path replaced as `files` says."""
    if isinstance(plain, list) and files:
        return [_with_mesh_paths(each, files) for each in plain]
    if not (isinstance(plain, dict) and files):
        return plain
    return {
        key: files.get(item, item)
        if key == "mesh" and isinstance(item, str)
        else _with_mesh_paths(item, files)
        for key, item in plain.items()
    }
