"""Opens a .gltf or .glb file: its document and its buffers."""

import base64
import struct
from collections import Counter
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from tangency.formats.gltf_core.images import Pixels, decode_image
from tangency.formats.gltf_core.schema import Buffer, Document, Property, entry, typed
from tangency.formats.images import ImageFiles
from tangency.formats.limits import dependency_path
from tangency.formats.notes import Notes
from tangency.formats.render_mesh import EncodedImage
from tangency.scene.errors import SceneError
from tangency.scene.file_io import read_bytes
from tangency.scene.limits import MAX_SLOTS, check_limit
from tangency.scene.paths import folder_for
from tangency.scene.text_files import decode_text, parse_json

COMPRESSIONS = {
    "KHR_draco_mesh_compression": "Draco",
    "EXT_meshopt_compression": "meshopt",
    "KHR_meshopt_compression": "meshopt",
}
_HEADER = struct.Struct("<4sII")
_CHUNK_HEADER = struct.Struct("<I4s")


class GltfFile:
    """Owns a file's document. A buffer or an image is read when it is first asked for."""

    def __init__(self, path: Path, *, textured: bool = True) -> None:
        data = read_bytes(path)
        text, self._embedded = _split_glb(data) if data.startswith(b"glTF") else (data, None)
        decoded, warning = decode_text(text)
        self.notes = Notes()
        if warning:
            self.notes.add(f"{path.name}: {warning}")
        self.document = _document(parse_json(decoded))
        uris = [b.uri for b in self.document.buffers] + [i.uri for i in self.document.images]
        self._external_uris = [unquote(uri) for uri in uris if uri and not _is_data(uri)]
        self._folder = folder_for(path, self._external_uris)
        self._buffers: dict[str | None, memoryview] = {}
        self._textured = textured
        self._images: dict[int, Pixels | None] = {}

    @cached_property
    def named_meshes(self) -> dict[str, int]:
        """The meshes whose names no other has."""
        uses = Counter(mesh.name for mesh in self.document.meshes)
        return {m.name: i for i, m in enumerate(self.document.meshes) if uses[m.name] == 1}

    @cached_property
    def dependencies(self) -> list[Path]:
        """The other files that it names."""
        found = []
        for name in self._external_uris:
            with suppress(SceneError):
                found.append(dependency_path(self._folder, name))
        return found

    def pixels(self, index: int) -> Pixels | None:
        """One of `images`, or None if it is missing or damaged."""
        if self._textured and index not in self._images:
            image = entry(self.document.images, index, "images")
            self._images[index] = None
            with suppress(SceneError):
                view = image.buffer_view
                data = self._read_uri(image.uri or "") if view is None else self.view(view)
                self._images[index] = decode_image(bytes(data))
        return self._images.get(index)

    def image(self, index: int, images: ImageFiles) -> EncodedImage:
        """One of `images`, still encoded. Raises a SceneError that names it."""
        image = entry(self.document.images, index, "images")
        if image.buffer_view is None and image.uri and not _is_data(image.uri):
            return images.read(self._folder, unquote(image.uri))
        name, view = image.name or f"image {index}", image.buffer_view
        try:
            data = self._read_uri(image.uri or "data:") if view is None else self.view(view)
        except SceneError as error:
            raise SceneError(error.cause, file=name) from None
        return images.shared(EncodedImage(bytes(data), name))

    def unusable_images(self) -> list[str]:
        """The names of the images that were needed, but are missing or damaged."""
        images = {i: self.document.images[i] for i, p in self._images.items() if p is None}
        return [
            image.uri if image.uri and not _is_data(image.uri) else image.name or f"image {index}"
            for index, image in images.items()
        ]

    def view(self, index: int) -> memoryview:
        """The bytes of a buffer view."""
        view = entry(self.document.buffer_views, index, "bufferViews")
        buffer = entry(self.document.buffers, view.buffer, "buffers")
        if buffer.uri not in self._buffers:
            try:
                self._buffers[buffer.uri] = self._load(buffer)
            except SceneError as error:
                raise SceneError(str(error), f"buffers[{view.buffer}]") from None
        data, end = self._buffers[buffer.uri], view.byte_offset + view.byte_length
        if end > len(data):
            cause = f"the data is cut short: it needs {end:,} bytes, and there are {len(data):,}"
            raise SceneError(cause, f"bufferViews[{index}]")
        return data[view.byte_offset : end]

    def _load(self, buffer: Buffer) -> memoryview:
        if buffer.uri is None:
            if self._embedded is None:
                raise SceneError("it has no uri, and the file has no binary chunk")
            return self._embedded
        return self._read_uri(buffer.uri)

    def _read_uri(self, uri: str) -> memoryview:
        if not _is_data(uri):
            return memoryview(read_bytes(dependency_path(self._folder, unquote(uri))))
        try:
            return memoryview(base64.b64decode(unquote(uri.partition(";base64,")[2])))
        except ValueError:
            raise SceneError("its data URI is not valid base64") from None


def _is_data(uri: str) -> bool:
    return uri[:5].lower() == "data:"


def _split_glb(data: bytes) -> tuple[bytes, memoryview | None]:
    if len(data) < _HEADER.size + _CHUNK_HEADER.size:
        raise SceneError("the file is cut short in its header")
    _, version, length = _HEADER.unpack_from(data)
    if version != 2:
        raise SceneError(f"GLB version {version} is not supported: only 2 is")
    if length > len(data):
        raise SceneError(f"the file is cut short: it claims {length:,} bytes and has {len(data):,}")
    chunks: dict[bytes, memoryview] = {}
    offset = _HEADER.size
    while offset + _CHUNK_HEADER.size <= length and b"BIN\0" not in chunks:
        size, kind = _CHUNK_HEADER.unpack_from(data, offset)
        start = offset + _CHUNK_HEADER.size
        if start + size > length:
            raise SceneError("a chunk runs past the end of the file", f"byte {offset}")
        if kind in chunks:
            break
        chunks[kind], offset = memoryview(data)[start : start + size], start + size
    if b"JSON" not in chunks:
        raise SceneError("the file has no JSON chunk")
    return bytes(chunks[b"JSON"]).rstrip(b"\0"), chunks.get(b"BIN\0")


def _document(plain: Any) -> Document:
    asset = plain.get("asset") if isinstance(plain, dict) else None
    if not isinstance(asset, dict):
        raise SceneError('this is not glTF: it has no "asset"')
    version = str(asset.get("version", "2.0"))
    if version.partition(".")[0] != "2":
        raise SceneError(f"glTF version {version[:20]} is not supported: only 2 is")
    nodes = plain.get("nodes")
    check_limit(len(nodes) if isinstance(nodes, list) else 0, MAX_SLOTS, "nodes")
    document = typed(plain, Document)
    for name in COMPRESSIONS.keys() & _needed_extensions(document):
        raise SceneError(
            f"{COMPRESSIONS[name]} compression ({name}) is not supported: export without it"
        )
    return document


def _needed_extensions(document: Document) -> set[str]:
    """Those that it requires, and those that stand in for data that it lacks."""
    lacking: list[Property] = [each for each in document.buffers if each.uri is None]
    empty = {i for i, accessor in enumerate(document.accessors) if accessor.buffer_view is None}
    for mesh in document.meshes:
        lacking += [each for each in mesh.primitives if each.attributes.get("POSITION") in empty]
    return {*document.extensions_required, *(name for each in lacking for name in each.extensions)}
