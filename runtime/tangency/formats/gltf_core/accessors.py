"""Reads accessors as arrays: interleaved, sparse and quantised ones too."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tangency.formats.gltf_core.container import GltfFile
from tangency.formats.gltf_core.schema import Accessor, entry
from tangency.geometry.transforms import Floats, Ints, floats
from tangency.scene.errors import SceneError
from tangency.scene.limits import check_limit

MAX_IMPLIED_ZEROS = 10_000
"""An accessor with no data stands for zeros, so the file's size does not bound its count."""

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}


def read_floats(file: GltfFile, index: int, *types: str) -> Floats:
    """(count, width) numbers from an accessor of one of the `types`, such as "VEC3"."""
    return as_floats(_read(file, index, types), file.document.accessors[index])


def as_floats(values: NDArray[Any], accessor: Accessor) -> Floats:
    if accessor.normalized and values.dtype.kind != "f":
        return floats(np.maximum(values / np.iinfo(values.dtype).max, -1.0))
    return floats(values)


def read_indices(file: GltfFile, index: int, below: int) -> Ints:
    try:
        return _as_indices(_read(file, index, ("SCALAR",)), below)
    except SceneError as error:
        raise SceneError(error.cause, error.place or f"accessors[{index}]") from None


def _as_indices(values: NDArray[Any], below: int) -> Ints:
    if values.dtype.kind != "u":
        raise SceneError("indices must be unsigned whole numbers")
    if len(values) and values.max() >= below:
        raise SceneError(f"index {values.max()} is out of range: there are {below}")
    return values.ravel().astype(np.int64)


def _read(file: GltfFile, index: int, types: tuple[str, ...]) -> NDArray[Any]:
    accessor = entry(file.document.accessors, index, "accessors")
    try:
        if accessor.type not in types:
            raise SceneError(f"its type must be {' or '.join(types)}, but is {accessor.type[:20]}")
        return _values(file, accessor)
    except SceneError as error:
        raise error.under(f"accessors[{index}]") from None


def _values(file: GltfFile, accessor: Accessor) -> NDArray[Any]:
    width, sparse = _WIDTHS[accessor.type], accessor.sparse
    component = _component(accessor.component_type)
    shape = (accessor.count, width)
    if accessor.buffer_view is None:
        zeros = accessor.count - (sparse.count if sparse else 0)
        check_limit(zeros, MAX_IMPLIED_ZEROS, "elements with no data")
        values: NDArray[Any] = np.broadcast_to(np.zeros((), component), shape)
    else:
        values = _array(file, accessor.buffer_view, accessor.byte_offset, shape, component)
    if sparse is None:
        return values
    at, new = sparse.indices, sparse.values
    index_type = _component(at.component_type)
    indices = _array(file, at.buffer_view, at.byte_offset, (sparse.count, 1), index_type)
    changed = _array(file, new.buffer_view, new.byte_offset, (sparse.count, width), component)
    values = values.copy()
    values[_as_indices(indices, accessor.count)] = changed
    return values


def _component(code: int) -> np.dtype[Any]:
    if code not in _COMPONENTS:
        raise SceneError(f"{code} is not a component type")
    return np.dtype(_COMPONENTS[code])


def _array(
    file: GltfFile, view: int, offset: int, shape: tuple[int, int], component: np.dtype[Any]
) -> NDArray[Any]:
    data, (count, width) = file.view(view), shape
    size = width * component.itemsize
    stride = file.document.buffer_views[view].byte_stride or size
    if stride < size:
        raise SceneError(f"a stride of {stride} bytes is less than one element")
    if not count:
        return np.zeros(shape, component)
    if offset + stride * (count - 1) + size > len(data):
        raise SceneError(f"it claims {count:,} elements, which run past bufferViews[{view}]")
    return np.ndarray(shape, component, data, offset, (stride, component.itemsize))
