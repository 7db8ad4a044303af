"""Builds a glTF document with its one buffer, and packs it as .gltf or .glb."""

import base64
import json
import struct
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tangency.formats.gltf_core.json_lists import Json, UniqueList, without_empties
from tangency.formats.gltf_core.material_writer import MaterialWriter
from tangency.formats.notes import Notes
from tangency.formats.render_mesh import RenderMesh, RenderPrimitive
from tangency.geometry.transforms import Floats, lengths
from tangency.scene.errors import SceneError
from tangency.scene.limits import MAX_FILE_BYTES

_ARRAY_BUFFER, _ELEMENT_ARRAY_BUFFER = 34962, 34963
_UNSIGNED_INT, _FLOAT = 5125, 5126
_GLB_OVERHEAD = 32
"""Bytes of headers and padding, at most."""


class Channel(NamedTuple):
    """Keyframes of a node's "translation" or "rotation", with straight lines between them."""

    node: int
    path: str
    times: Floats
    values: Floats


class GltfWriter:
    """Owns the file's meshes and animations, and the buffer. Equal data is stored once."""

    def __init__(self, notes: Notes) -> None:
        self._meshes: list[Json] = []
        self._animations: list[Json] = []
        self._materials = MaterialWriter(self._view, notes)
        self._accessors = UniqueList()
        self._views: list[Json] = []
        self._view_indices: dict[tuple[bytes, int | None, int], int] = {}
        self._chunks: list[bytes] = []
        self._size = 0

    def add_mesh(self, mesh: RenderMesh, **fields: Any) -> int:
        """The primitives and their triangles keep their order."""
        primitives = [self._primitive(each) for each in mesh.primitives if len(each.triangles)]
        self._meshes.append({**fields, "primitives": primitives})
        return len(self._meshes) - 1

    def add_animation(self, name: str, channels: Iterable[Channel]) -> None:
        samplers, targets = UniqueList(), []
        for node, path, times, values in channels:
            # Times must rise, even as 32-bit numbers.
            times, kept = np.unique(times.astype("<f4"), return_index=True)
            sampler = {
                "input": self._floats(times[:, None], None, with_bounds=True),
                "output": self._floats(values[kept], None),
                "interpolation": "LINEAR",
            }
            targets.append(
                {"sampler": samplers.index(sampler), "target": {"node": node, "path": path}}
            )
        self._animations.append({"name": name, "channels": targets, "samplers": samplers.items})

    def packed(self, contents: Json, *, as_glb: bool) -> bytes:
        binary = b"".join(self._chunks)
        buffer: Json = {"byteLength": len(binary)}
        if not as_glb:
            encoded = base64.b64encode(binary).decode()
            buffer["uri"] = f"data:application/octet-stream;base64,{encoded}"
        lists = {
            "extensionsUsed": sorted({*contents["extensionsUsed"], *self._materials.extensions}),
            "animations": self._animations,
            "meshes": self._meshes,
            **self._materials.lists(),
            "accessors": self._accessors.items,
            "bufferViews": self._views,
            "buffers": [buffer] if binary else [],
        }
        asset = {"version": "2.0", "generator": f"Tangency {version('tangency')}"}
        document = {"asset": asset, "scene": 0, **without_empties(contents | lists)}
        data = json.dumps(document, separators=(",", ":"), allow_nan=False).encode()
        _check_size(len(data) + len(binary) if as_glb else len(data))
        if not as_glb:
            return data
        chunks = {b"JSON": data + b" " * (-len(data) % 4), b"BIN\0": binary}
        body = b"".join(struct.pack("<I4s", len(c), kind) + c for kind, c in chunks.items() if c)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body

    def _primitive(self, primitive: RenderPrimitive) -> Json:
        attributes = {"POSITION": self._floats(primitive.vertices, with_bounds=True)}
        if primitive.normals is not None:
            attributes["NORMAL"] = self._floats(_unit_normals(primitive.normals))
        if primitive.uvs is not None:
            attributes["TEXCOORD_0"] = self._floats(primitive.uvs)
        if primitive.colors is not None:
            colors = primitive.colors.clip(0, 1)
            is_opaque = (colors[:, 3] == 1).all()
            attributes["COLOR_0"] = self._floats(colors[:, :3] if is_opaque else colors)
        corners = primitive.triangles.astype("<u4").reshape(-1, 1)
        indices = self._accessor(corners, _ELEMENT_ARRAY_BUFFER, _UNSIGNED_INT)
        written: Json = {"attributes": attributes, "indices": indices}
        if primitive.material is not None:
            written["material"] = self._materials.index(
                primitive.material, textured=primitive.uvs is not None
            )
        return written

    def _floats(
        self, rows: NDArray[Any], target: int | None = _ARRAY_BUFFER, *, with_bounds: bool = False
    ) -> int:
        array = np.nan_to_num(rows.astype("<f4"))
        if not with_bounds:
            return self._accessor(array, target, _FLOAT)
        least, most = array.min(axis=0).tolist(), array.max(axis=0).tolist()
        return self._accessor(array, target, _FLOAT, min=least, max=most)

    def _accessor(
        self, rows: NDArray[Any], target: int | None, component: int, **fields: Any
    ) -> int:
        count, width = rows.shape
        view = self._view(rows.tobytes(), target, width)
        kind = "SCALAR" if width == 1 else f"VEC{width}"
        described = {"bufferView": view, "componentType": component, "count": count, "type": kind}
        return self._accessors.index(described | fields)

    def _view(self, data: bytes, target: int | None = None, width: int = 0) -> int:
        index = self._view_indices.setdefault((data, target, width), len(self._views))
        if index == len(self._views):
            view: Json = {"buffer": 0, "byteOffset": self._size, "byteLength": len(data)}
            if target == _ARRAY_BUFFER:  # Needed if two attributes turn out to be equal.
                view["byteStride"] = 4 * width
            self._views.append(without_empties(view | {"target": target}))
            padding = bytes(-len(data) % 4)
            self._chunks += data, padding
            self._size += len(data) + len(padding)
            _check_size(self._size)
        return index


def _unit_normals(normals: Floats) -> Floats:
    """glTF allows no other length. One with no direction points up."""
    sizes = lengths(normals)[:, None]
    return np.where((sizes > 0) & np.isfinite(sizes), normals / sizes, (0.0, 1.0, 0.0))


def _check_size(size: int) -> None:
    if size + _GLB_OVERHEAD > MAX_FILE_BYTES:
        raise SceneError(f"the file would be over the limit of {MAX_FILE_BYTES // 2**20} MiB")
