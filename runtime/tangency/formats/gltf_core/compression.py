"""Draco and meshopt, each decoded by its own library. Most files need neither."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tangency.formats.gltf_core.schema import Count, Property, typed
from tangency.formats.limits import MAX_TRIANGLES, MAX_VERTICES
from tangency.geometry.transforms import Ints
from tangency.scene.errors import SceneError
from tangency.scene.limits import check_limit

DRACO = "KHR_draco_mesh_compression"
MESHOPT = "EXT_meshopt_compression", "KHR_meshopt_compression"


class MeshoptView(Property):
    buffer: Count
    byte_length: Count
    byte_stride: Count
    count: Count
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    byte_offset: Count = 0
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class DracoPrimitive(Property):
    buffer_view: Count
    attributes: dict[str, Count]


class DracoMesh(NamedTuple):
    """`attributes` are by the numbers that a DracoPrimitive gives."""

    triangles: Ints
    attributes: dict[int, NDArray[Any]]


def meshopt_of(view: Property) -> MeshoptView:
    """For a buffer view that has one of the extensions."""
    name = next(each for each in MESHOPT if each in view.extensions)
    return typed(view.extensions[name], MeshoptView, name)


def decode_meshopt(data: memoryview, view: MeshoptView) -> memoryview:
    import meshopt

    try:
        rows = meshopt.decode_gltf_buffer(
            data, view.count, view.byte_stride, view.mode, view.filter
        )
    except (ValueError, RuntimeError, TypeError) as error:
        raise SceneError(f"its meshopt data is damaged: {error}") from None
    return memoryview(rows.tobytes())


def decode_draco(data: memoryview) -> DracoMesh:
    import DracoPy

    try:
        mesh = DracoPy.decode(bytes(data))
    except (DracoPy.FileTypeException, TypeError, ValueError, RuntimeError):
        raise SceneError("its Draco data is damaged") from None
    if not isinstance(mesh, DracoPy.DracoMesh):
        raise SceneError("its Draco data holds no triangles")
    check_limit(len(mesh.faces), MAX_TRIANGLES, "triangles")
    attributes = {x["unique_id"]: x["data"] for x in mesh.attributes if x["data"] is not None}
    check_limit(max(map(len, attributes.values()), default=0), MAX_VERTICES, "vertices")
    return DracoMesh(np.asarray(mesh.faces, np.int64).reshape(-1, 3), attributes)
