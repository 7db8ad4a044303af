"""Saving and opening `*.recording`: a ZIP of JSON, MessagePack and OBJ. None of it is code."""

import atexit
import io
import json
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from tangency.formats.mesh_library import MeshLibrary
from tangency.geometry.mesh import TriangleMesh
from tangency.recording.inputs import inputs_from_plain, inputs_to_plain
from tangency.recording.packing import Packer, encoded
from tangency.recording.recording import Recording
from tangency.recording.tracks import Track, Tracks
from tangency.recording.written_edits import edit_to_plain, edits_from_plain
from tangency.scene.conform import conform
from tangency.scene.edits import Edit
from tangency.scene.errors import SceneError
from tangency.scene.fields import Record, Role
from tangency.scene.file_io import read_bytes, write_atomically
from tangency.scene.limits import MAX_FILE_BYTES
from tangency.scene.paths import (
    folder_of,
    is_remote,
    relative_path,
    resolve_path,
)
from tangency.scene.references import names_used
from tangency.scene.scene import Scene
from tangency.scene.scene_file import expanded_to_plain, load, scene_from_plain
from tangency.scene.scene_format import check_envelope
from tangency.scene.spawned_prefabs import with_spawned
from tangency.scene.text_files import decode_text, parse_json

FORMAT = "tangency.recording"
VERSION = 1
SUFFIX = ".recording"
_HEADER, _SCENE, _BASE, _STEPS = "recording.json", "scene.json", "base.json", "steps.msgpack"
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError)


class _Header(Record, frozen=True):
    format: str
    version: int
    first_step: int = 0
    opens_at: int | None = None
    note: str = ""
    source: str | None = None
    meshes: tuple[str, ...] = ()
    setup: Any = None
    input: Any = None
    about: tuple[str, ...] = ()


class _Steps(msgspec.Struct):
    names: list[str]
    tracks: list[Track]
    frames: list[bytes]
    edits: dict[int, bytes]


def save_recording(recording: Recording, path: str | PathLike[str]) -> None:
    """The file holds all that is needed to watch it, meshes included, but no scripts."""
    file, meshes = Path(path), _meshes_of(recording.scene)
    source = relative_path(folder_of(file), recording.source) if recording.source else None
    header = _Header(
        *(FORMAT, VERSION, recording.first_step, recording.opens_at, recording.note, source),
        tuple(meshes),
        list(map(edit_to_plain, recording.setup)),
        inputs_to_plain(recording.inputs),
        recording.about,
    )
    steps = _Steps(recording.packer.names, recording.tracks.all, recording.steps, recording.edits)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_HEADER, json.dumps(msgspec.structs.asdict(header)))
        for name, scene in ((_SCENE, recording.scene), (_BASE, recording.base)):
            if name == _SCENE or recording.first_step:
                archive.writestr(name, json.dumps(expanded_to_plain(scene)))
        archive.writestr(_STEPS, encoded(steps))
        for number, mesh in enumerate(meshes.values()):
            archive.writestr(f"meshes/{number}.obj", _as_obj(mesh))
    write_atomically(file, data.getvalue())


def open_recording(path: str | PathLike[str]) -> Recording:
    """Its `source` is set if that scene file is there, and is still what was played."""
    file = Path(path)
    try:
        with zipfile.ZipFile(io.BytesIO(read_bytes(file))) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_FILE_BYTES:
                raise SceneError(f"it unpacks to over {MAX_FILE_BYTES // 2**20} MiB")
            return _read(archive, folder_of(file))
    except SceneError as error:
        raise error.in_file(file) from None
    except (*_ZIP_ERRORS, ValueError, LookupError) as error:
        cause = f"it is not a recording, or it is damaged ({str(error)[:120]})"
        raise SceneError(cause, file=str(file)) from None


def _read(archive: zipfile.ZipFile, folder: Path) -> Recording:
    def document(name: str) -> Any:
        return parse_json(decode_text(_member(archive, name)).text)

    check_envelope(plain := document(_HEADER), FORMAT, VERSION)
    header = conform(plain, _Header)
    setup = edits_from_plain(header.setup or [], "setup")
    scene = scene_from_plain(document(_SCENE), folder)
    source = None
    if header.source and not is_remote(header.source):
        source = resolve_path(folder, header.source)
    files: dict[str, str] = {}
    if source and _is_what_was_played(source, setup, scene):
        scene.folder = (source := source.resolve()).parent
    else:
        source, files = None, _unpacked_meshes(archive, header.meshes)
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
    _read_steps(recording, msgspec.msgpack.decode(_member(archive, _STEPS), type=_Steps), relink)
    if header.opens_at is not None:
        recording.opens_at = min(max(header.opens_at, recording.first_step), recording.last_step)
    return recording


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more is unpacked than the archive declares."""
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size)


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


def _is_what_was_played(source: Path, setup: tuple[Edit, ...], played: Scene) -> bool:
    with suppress(SceneError):
        scene = load(source)
        scene.apply(*setup)
        return scene == played
    return False


def _meshes_of(scene: Scene) -> dict[str, TriangleMesh]:
    library, found = MeshLibrary(scene.folder), {}
    for reference in names_used(with_spawned(scene), Role.MESH):
        with suppress(SceneError):  # It was missing in the play too.
            found[reference] = library.mesh(reference)
    return found


def _as_obj(mesh: TriangleMesh) -> str:
    vertices = (f"v {x!r} {y!r} {z!r}\n" for x, y, z in mesh.vertices.tolist())
    faces = (f"f {a} {b} {c}\n" for a, b, c in (mesh.triangles + 1).tolist())
    return "".join([*vertices, *faces])


def _unpacked_meshes(archive: zipfile.ZipFile, references: tuple[str, ...]) -> dict[str, str]:
    """Writes the meshes to a temporary folder, under names of our own."""
    folder = Path(tempfile.mkdtemp(prefix="tangency-")) if references else Path()
    if references:
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    files = {}
    for number, reference in enumerate(references):
        (file := folder / f"{number}.obj").write_bytes(_member(archive, f"meshes/{number}.obj"))
        files[reference] = file.as_posix()
    return files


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
