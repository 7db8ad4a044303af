"""Small glTF documents, written by hand as another program would."""

import base64
import json
import struct

import numpy as np

from tangency.formats.opening import read_any
from tangency.formats.saving import write_any
from tests.scenes import cube_mesh

KHR, OMI = "KHR_physics_rigid_bodies", "OMI_physics_body"
CORNERS = np.array(cube_mesh().vertices, "<f4")
TRIANGLES = np.array(cube_mesh().triangles, "<u2")


def data_uri(data):
    return f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"


def gltf(*nodes, **fields):
    """Its one mesh is a cube of side 1."""
    children = {child for node in nodes for child in node.get("children", ())}
    return {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": 168, "uri": data_uri(CORNERS.tobytes() + TRIANGLES.tobytes())}],
        "bufferViews": [
            {"buffer": 0, "byteLength": 96},
            {"buffer": 0, "byteOffset": 96, "byteLength": 72},
        ],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5123, "count": 36, "type": "SCALAR"},
        ],
        "meshes": [{"name": "Cube", "primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "nodes": list(nodes),
        "scenes": [{"nodes": [each for each in range(len(nodes)) if each not in children]}],
    } | fields


def physics(family=KHR, *, node=None, **fields):
    return {**(node or {}), "extensions": {family: fields}}


def shape(kind, **dimensions):
    return {"type": kind, kind: dimensions}


def with_shapes(*shapes, family=KHR, **resources):
    holder = "OMI_physics_shape" if family == OMI else "KHR_implicit_shapes"
    return {"extensions": {holder: {"shapes": list(shapes)}, family: resources}}


def cube_obj(size=(1, 1, 1), offset=(0, 0, 0)):
    points = "".join(f"v {x} {y} {z}\n" for x, y, z in CORNERS * size + offset)
    return points + "".join(f"f {a} {b} {c}\n" for a, b, c in TRIANGLES + 1)


def json_of(path):
    data = path.read_bytes()
    is_glb = data.startswith(b"glTF")
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]] if is_glb else data)


def reimported_without_extras(level, folder, dialect):
    """The exported scene, read again from the standard parts alone."""
    write_any(level, folder / "a.gltf", dialect)
    document = json_of(folder / "a.gltf")
    for holder in (*document["scenes"], *document["nodes"], *document.get("meshes", ())):
        holder.pop("extras", None)
    (folder / "a.gltf").write_text(json.dumps(document))
    return read_any(folder / "a.gltf").scene
