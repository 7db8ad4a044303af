"""Builds a glTF document with its one buffer, and packs it as .gltf or .glb."""

import base64
import json
import struct
from collections.abc import Hashable
from importlib.metadata import version
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tangency.formats.colors import srgb_to_linear
from tangency.formats.mesh_ops import submesh
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import floats
from tangency.scene.errors import SceneError
from tangency.scene.limits import MAX_FILE_BYTES

Json = dict[str, Any]
_ARRAY_BUFFER, _ELEMENT_ARRAY_BUFFER = 34962, 34963
_UNSIGNED_INT, _FLOAT = 5125, 5126
_GLB_OVERHEAD = 32
"""Bytes of headers and padding, at most."""
_MAX_MATERIALS = 64
"""A mesh that changes colour more often than this gets vertex colours."""


class UniqueList:
    """A list of JSON objects in which equal ones share an index."""

    def __init__(self) -> None:
        self.items: list[Json] = []
        self._indices: dict[Hashable, int] = {}

    def index(self, item: Json) -> int:
        index = self._indices.setdefault(repr(item), len(self.items))
        if index == len(self.items):
            self.items.append(item)
        return index


class GltfWriter:
    """Owns the file's meshes, materials and accessors, and the buffer behind them."""

    def __init__(self) -> None:
        self.meshes: list[Json] = []
        self._materials = UniqueList()
        self._accessors: list[Json] = []
        self._views: list[Json] = []
        self._buffer = bytearray()

    def add_mesh(self, mesh: TriangleMesh, color: tuple[float, ...] | None, **fields: Any) -> int:
        """`color` replaces the mesh's own. The triangles keep their order."""
        if color or mesh.colors is None:
            primitives = [self._primitive(mesh, slice(None), color)]
        else:
            changes = np.flatnonzero(np.diff(mesh.colors, axis=0).any(axis=1)) + 1
            runs = pairwise([0, *changes, len(mesh.colors)])
            if len(changes) < _MAX_MATERIALS:
                primitives = [self._primitive(mesh, slice(a, b), mesh.colors[a]) for a, b in runs]
            else:
                colors = np.repeat(srgb_to_linear(mesh.colors), 3, axis=0).clip(0, 1)
                arrays = {"POSITION": mesh.corners.reshape(-1, 3), "COLOR_0": colors}
                attributes = {name: self._vectors(array) for name, array in arrays.items()}
                primitives = [{"attributes": attributes, "material": self._material((1, 1, 1))}]
        self.meshes.append({**fields, "primitives": primitives})
        return len(self.meshes) - 1

    def packed(self, contents: Json, *, as_glb: bool) -> bytes:
        buffer: Json = {"byteLength": len(self._buffer)}
        if not as_glb:
            encoded = base64.b64encode(self._buffer).decode()
            buffer["uri"] = f"data:application/octet-stream;base64,{encoded}"
        lists = {
            "meshes": self.meshes,
            "materials": self._materials.items,
            "accessors": self._accessors,
            "bufferViews": self._views,
            "buffers": [buffer] if self._buffer else [],
        }
        asset = {"version": "2.0", "generator": f"Tangency {version('tangency')}"}
        document = {"asset": asset, "scene": 0, **without_empties(contents | lists)}
        data = json.dumps(document, separators=(",", ":"), allow_nan=False).encode()
        size = len(data) + len(self._buffer) if as_glb else len(data)
        if size + _GLB_OVERHEAD > MAX_FILE_BYTES:
            raise SceneError(f"the file would be over the limit of {MAX_FILE_BYTES // 2**20} MiB")
        if not as_glb:
            return data
        chunks = {b"JSON": data + b" " * (-len(data) % 4), b"BIN\0": bytes(self._buffer)}
        body = b"".join(struct.pack("<I4s", len(c), kind) + c for kind, c in chunks.items() if c)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body

    def _primitive(self, mesh: TriangleMesh, run: slice, color: Any) -> Json:
        part = submesh(mesh, run)
        corners = part.triangles.ravel().astype("<u4")
        indices = self._accessor(corners, _ELEMENT_ARRAY_BUFFER, _UNSIGNED_INT, type="SCALAR")
        material = {} if color is None else {"material": self._material(color)}
        attributes = {"POSITION": self._vectors(part.vertices)}
        return {"attributes": attributes, "indices": indices, **material}

    def _material(self, color: Any) -> int:
        alpha = float(color[3]) if len(color) > 3 else 1.0
        factor = [*srgb_to_linear(floats(color[:3])).round(6).tolist(), alpha]
        material: Json = {"pbrMetallicRoughness": {"baseColorFactor": factor, "metallicFactor": 0}}
        return self._materials.index(material | ({"alphaMode": "BLEND"} if alpha < 1 else {}))

    def _vectors(self, values: NDArray[Any]) -> int:
        array = values.astype("<f4")
        least, most = array.min(axis=0).tolist(), array.max(axis=0).tolist()
        return self._accessor(array, _ARRAY_BUFFER, _FLOAT, type="VEC3", min=least, max=most)

    def _accessor(self, array: NDArray[Any], target: int, component: int, **fields: Any) -> int:
        view = {"buffer": 0, "byteOffset": len(self._buffer), "byteLength": array.nbytes}
        self._views.append(view | {"target": target})
        self._buffer += array.tobytes()
        described = {"bufferView": len(self._views) - 1, "componentType": component}
        self._accessors.append({**described, "count": len(array), **fields})
        return len(self._accessors) - 1


def without_empties(fields: Json) -> Json:
    """glTF allows no empty list, and no null."""
    return {key: value for key, value in fields.items() if value not in (None, [], {})}
