"""A primitive's attributes and triangles, from its accessors or from its Draco data."""

import numpy as np

from tangency.formats.gltf_core.accessors import as_floats, read_floats, read_indices
from tangency.formats.gltf_core.compression import DRACO, DracoPrimitive
from tangency.formats.gltf_core.container import GltfFile
from tangency.formats.gltf_core.schema import Document, Primitive, entry, typed
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import Floats, Ints
from tangency.scene.errors import SceneError

TRIANGLES, _STRIP, _FAN = 4, 5, 6


def read_primitive(file: GltfFile, primitive: Primitive) -> TriangleMesh:
    vertices = read_attribute(file, primitive, "POSITION", "VEC3")
    if draco := _draco_of(primitive):
        triangles = file.draco(draco.buffer_view).triangles
        # The limits were checked against what the accessors claim.
        is_too_many = len(triangles) > claimed_size(file.document, primitive)[0]
        if is_too_many or triangles.max(initial=-1) >= len(vertices):
            raise SceneError("its Draco data does not match its accessors")
        return TriangleMesh(vertices, triangles)
    if primitive.indices is None:
        corners = np.arange(len(vertices))
    else:
        corners = read_indices(file, primitive.indices, len(vertices))
    return TriangleMesh(vertices, _triangles(corners, primitive.mode))


def read_attribute(file: GltfFile, primitive: Primitive, name: str, *types: str) -> Floats:
    """One that the primitive has. `types` are those that it may be of, such as "VEC3"."""
    index, draco = primitive.attributes[name], _draco_of(primitive)
    if draco is None or name not in draco.attributes:
        return read_floats(file, index, *types)
    values = file.draco(draco.buffer_view).attributes.get(draco.attributes[name])
    if values is None or f"VEC{values.shape[-1]}" not in types:
        raise SceneError(f"its Draco data has no {name} of type {' or '.join(types)}")
    return as_floats(values, entry(file.document.accessors, index, "accessors"))


def claimed_size(document: Document, primitive: Primitive) -> tuple[int, int]:
    """Its most triangles, and its vertices, with nothing read but the counts."""
    corners = points = entry(document.accessors, primitive.attributes["POSITION"], "accessors")
    if primitive.indices is not None:
        corners = entry(document.accessors, primitive.indices, "accessors")
    return corners.count // 3 if primitive.mode == TRIANGLES else corners.count, points.count


def _draco_of(primitive: Primitive) -> DracoPrimitive | None:
    plain = primitive.extensions.get(DRACO)
    return None if plain is None else typed(plain, DracoPrimitive, DRACO)


def _triangles(corners: Ints, mode: int) -> Ints:
    if mode == TRIANGLES:
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    first = np.arange(max(len(corners) - 2, 0))
    if mode == _FAN:
        return corners[np.column_stack([first + 1, first + 2, first * 0])]
    odd = first % 2
    strip = corners[np.column_stack([first, first + 1 + odd, first + 2 - odd])]
    # Strips are joined by triangles that repeat a corner.
    return np.compress((strip != np.roll(strip, 1, axis=1)).all(axis=1), strip, axis=0)
