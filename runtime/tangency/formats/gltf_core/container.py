"""Opens a .gltf or .glb file: its document and its buffers."""

import base64
import struct
from collections import Counter
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from tangency.formats.gltf_core.compression import (
    MESHOPT,
    DracoMesh,
    MeshoptView,
    decode_draco,
    decode_meshopt,
    meshopt_of,
)
from tangency.formats.gltf_core.schema import Buffer, BufferView, Document, entry, typed
from tangency.formats.images import ImageFiles
from tangency.formats.limits import MAX_DECODED_BYTES, dependency_path
from tangency.formats.notes import Notes
from tangency.formats.render_mesh import EncodedImage
from tangency.scene.errors import SceneError
from tangency.scene.file_io import read_bytes
from tangency.scene.limits import MAX_SLOTS, check_limit
from tangency.scene.paths import folder_for
from tangency.scene.text_files import decode_text, parse_json

_HEADER = struct.Struct("<4sII")
_CHUNK_HEADER = struct.Struct("<I4s")


class GltfFile:
    """Owns a file's document. A buffer or an image is read when it is first asked for."""

    def __init__(self, path: Path) -> None:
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
        self._images: dict[int, EncodedImage | SceneError] = {}
        self._decoded_views: dict[int, memoryview] = {}
        self._draco_meshes: dict[int, DracoMesh] = {}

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

    def image(self, index: int, images: ImageFiles) -> EncodedImage:
        """One of `images`, still encoded. Raises a SceneError that names it."""
        if index not in self._images:
            try:
                self._images[index] = self._read_image(index, images)
            except SceneError as error:
                self._images[index] = error
        if isinstance(found := self._images[index], SceneError):
            raise SceneError(*found.args)
        return found

    def view(self, index: int) -> memoryview:
        """The bytes of a buffer view, decoded if they are compressed."""
        view, place = (
            entry(self.document.buffer_views, index, "bufferViews"),
            f"bufferViews[{index}]",
        )
        if not view.extensions.keys() & MESHOPT:
            return self._bytes(view, place)
        if index not in self._decoded_views:
            try:
                packed = meshopt_of(view)
                size = (
                    sum(map(len, self._decoded_views.values())) + packed.count * packed.byte_stride
                )
                check_limit(size, MAX_DECODED_BYTES, "bytes of decoded meshopt data")
                self._decoded_views[index] = decode_meshopt(self._bytes(packed, ""), packed)
            except SceneError as error:
                raise error.under(place) from None
        return self._decoded_views[index]

    def draco(self, view: int) -> DracoMesh:
        """The mesh that a buffer view holds."""
        if view not in self._draco_meshes:
            data = self.view(view)
            try:
                self._draco_meshes[view] = decode_draco(data)
            except SceneError as error:
                raise error.under(f"bufferViews[{view}]") from None
        return self._draco_meshes[view]

    def _read_image(self, index: int, images: ImageFiles) -> EncodedImage:
        image = entry(self.document.images, index, "images")
        if image.buffer_view is None and image.uri and not _is_data(image.uri):
            return images.read(self._folder, unquote(image.uri))
        name, view = image.name or f"image {index}", image.buffer_view
        try:
            data = self._read_uri(image.uri or "data:") if view is None else self.view(view)
        except SceneError as error:
            raise SceneError(error.cause, file=name) from None
        return images.shared(EncodedImage(bytes(data), name))

    def _bytes(self, view: BufferView | MeshoptView, place: str) -> memoryview:
        buffer = entry(self.document.buffers, view.buffer, "buffers")
        if buffer.uri not in self._buffers:
            try:
                self._buffers[buffer.uri] = self._load(buffer)
            except SceneError as error:
                raise SceneError(str(error), f"buffers[{view.buffer}]") from None
        data, end = self._buffers[buffer.uri], view.byte_offset + view.byte_length
        if end > len(data):
            cause = f"the data is cut short: it needs {end:,} bytes, and there are {len(data):,}"
            raise SceneError(cause, place)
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
    return typed(plain, Document)
