import base64
import json
import random
import struct
import tracemalloc

import numpy as np
import pytest

from tangency import SceneError
from tangency.formats.mesh_files import MESH_SUFFIXES, read_mesh
from tests.mutation import damaged
from tests.samples import sample

SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], "<f4")
CORNERS = np.array([0, 1, 2, 0, 2, 3], "<u2")
L_SHAPE = "v 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\n"


def area_vectors(mesh):
    a, b, c = mesh.corners.transpose(1, 0, 2)
    return np.cross(b - a, c - a) / 2


def area(mesh):
    return np.linalg.norm(area_vectors(mesh), axis=1).sum()


def volume(mesh):
    return np.linalg.det(mesh.corners).sum() / 6


def square_document(**changes):
    data = base64.b64encode(SQUARE.tobytes() + CORNERS.tobytes()).decode()
    return {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": 60, "uri": f"data:application/octet-stream;base64,{data}"}],
        "bufferViews": [
            {"buffer": 0, "byteLength": 48},
            {"buffer": 0, "byteOffset": 48, "byteLength": 12},
        ],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR"},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0.2140, 0, 1]}}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    } | changes


def square_glb():
    text = json.dumps(square_document(buffers=[{"byteLength": 60}])).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", 60, b"BIN\0") + SQUARE.tobytes() + CORNERS.tobytes()
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def square_stl(count=2):
    facets = (bytes(12) + each.tobytes() + bytes(2) for each in SQUARE[CORNERS].reshape(2, 3, 3))
    return b"solid but binary".ljust(80) + struct.pack("<I", count) + b"".join(facets)


TEXT_STL = (
    "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 1 0\n"
    "endloop\nendfacet\nendsolid a\n"
)


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        content = json.dumps(content) if isinstance(content, dict) else content
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_mesh(tmp_path / name)

    return read


def test_glb_gives_triangles(read):
    mesh = read("square.GLB", square_glb())
    assert area_vectors(mesh).sum(axis=0) == pytest.approx([0, 0, 1])


def test_node_transforms_nest_and_a_mirror_still_faces_outward(read):
    sheared = [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1]
    nodes = [{"matrix": sheared, "children": [1]}, {"mesh": 0, "scale": [-2, 1, 1]}]
    mesh = read("a.gltf", square_document(nodes=nodes))
    assert mesh.vertices.tolist() == [[10, 0, 0], [8, 0, 0], [9, 1, 0], [11, 1, 0]]
    assert area_vectors(mesh).sum(axis=0) == pytest.approx([0, 0, 2])


def test_a_chain_of_nodes_may_be_thousands_deep(read):
    nodes = [{"children": [i + 1], "translation": [0, 1, 0]} for i in range(2000)] + [{"mesh": 0}]
    assert read("a.gltf", square_document(nodes=nodes)).bounds[0][1] == 2000


def test_a_buffer_path_is_unescaped(read, tmp_path):
    (tmp_path / "é b.bin").write_bytes(SQUARE.tobytes() + CORNERS.tobytes())
    buffers = [{"byteLength": 60, "uri": "%C3%A9%20b.bin"}]
    assert area(read("a.gltf", square_document(buffers=buffers))) == 1


def accessors(**changes):
    first, second = square_document()["accessors"]
    return {"accessors": [first | changes, second]}


def buffer_at(uri):
    return {"buffers": [{"byteLength": 60, "uri": uri}]}


BIG_STRIP = {"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"nodes": [{"mesh": 0, "children": [0]}]}, r"nodes\[0\]: it is in a cycle"),
        ({"nodes": [{"children": [0]}], "scenes": []}, "form a cycle"),
        ({"nodes": [{"mesh": 7}]}, r"meshes\[7\] is out of range"),
        ({"nodes": [{"mesh": "x"}]}, r"nodes\[0\].mesh: Expected"),
        ({"nodes": [{"mesh": 0, "scale": [1e300, 1, 1]}]}, "from the origin"),
        ({"asset": {"version": "1.0"}}, "version 1.0 is not supported"),
        (accessors(count=3), "index 3 is out of range"),
        (accessors(count=50_000_000), "claims 50,000,000 elements"),
        (accessors(count=50_000_000, bufferView=None), "no data are over the limit"),
        (buffer_at("https://example.invalid/a.bin"), "no URL is ever fetched"),
        (buffer_at("%5C%5Cexample.invalid/a.bin"), "no URL is ever fetched"),
        (buffer_at("gone.bin"), "gone.bin: there is no such file"),
        (
            accessors(count=900_000)
            | {"meshes": [BIG_STRIP], "nodes": [{"mesh": 0}] * 50, "scenes": []},
            "45,000,000 triangles are over the limit",
        ),
    ],
)
def test_bad_gltf_is_refused_with_its_cause_and_no_large_allocation(read, changes, message):
    tracemalloc.start()
    try:
        with pytest.raises(SceneError, match=f"a.gltf.*{message}"):
            read("a.gltf", square_document(**changes))
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("face", ["f 1 2 3 4 5 6", "f -6/1 -5//2 -4/1/1 \\\n -3 -2 -1 # end"])
def test_a_concave_obj_face_keeps_its_area_and_its_side(read, face):
    mesh = read("l.obj", L_SHAPE + face)
    assert area(mesh) == pytest.approx(3)
    assert (mesh.normals == [0, 0, 1]).all()


def test_stl_is_read_as_binary_or_text_and_its_vertices_are_shared(read):
    binary = read("a.stl", square_stl())
    assert (area(binary), len(binary.vertices)) == (1, 4)
    assert area(read("b.stl", TEXT_STL.upper().replace("\n", "\r\n").encode("utf-16"))) == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.obj", L_SHAPE + "f 1 2 9", "line 7: vertex 9 is out of range"),
        ("a.obj", L_SHAPE + "f 0 1 2", "line 7: a vertex number is out of range"),
        ("a.obj", L_SHAPE + "f 1 2 " + "9" * 30, "line 7: a vertex number is out of range"),
        ("a.obj", "v 1 2\n", "line 1: a vertex needs three numbers"),
        ("a.obj", "v nan 0 0\n" + L_SHAPE + "f 1 2 3", "not a number"),
        ("a.obj", "", "no triangles"),
        ("a.stl", square_stl(count=4_000_000_000 >> 8), "claims 15,625,000 triangles and holds 2"),
        ("a.stl", TEXT_STL[:-11], "cut short"),
        ("a.glb", square_glb()[:-9], "cut short"),
        ("a.fbx", "", "must end in one of"),
    ],
    ids=range(10),
)
def test_bad_files_are_refused_with_their_cause(read, name, content, message):
    with pytest.raises(SceneError, match=f"{name}.*{message}"):
        read(name, content)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "whole"),
    [
        ("a.glb", square_glb()),
        ("a.gltf", json.dumps(square_document()).encode()),
        ("a.obj", (L_SHAPE + "f 1 2 3 4 5 6\nf -1 -2 -3\n").encode()),
        ("a.stl", square_stl()),
        ("b.stl", TEXT_STL.encode()),
    ],
    ids=range(5),
)
def test_a_damaged_file_gives_a_sound_mesh_or_a_clear_error(read, name, whole):
    rng, refused = random.Random(1), 0
    for _ in range(250):
        try:
            mesh = read(name, damaged(whole, rng))
        except SceneError:
            refused += 1
        else:
            assert np.isfinite(mesh.corners).all()
    assert 0 < refused < 250


@pytest.mark.parametrize(
    ("name", "measure", "expected"),
    [
        ("gltf/BoxInterleaved.glb", volume, 1),
        ("gltf/Mesh_PrimitiveMode_04.gltf", area, 1),
        ("gltf/Mesh_PrimitiveMode_05.gltf", area, 1),
        ("gltf/Mesh_PrimitiveMode_13.gltf", area, 1),
        ("gltf/SimpleSparseAccessor.gltf", lambda mesh: mesh.bounds[1][1], 4),
        ("meshes/concave_polygon.obj", area, 0.245),
        ("meshes/cube-vertex-w-component.obj", volume, 8),
        ("meshes/cube_with_vertexcolors.obj", volume, 1),
        ("meshes/multiple_spaces.obj", area, 3 * 3**0.5 / 2),
        ("meshes/triangle_with_two_solids.stl", area, 2.5),
    ],
)
def test_samples_have_their_known_size(name, measure, expected):
    assert measure(read_mesh(sample(name))) == pytest.approx(expected, abs=1e-3)


def test_every_sample_opens_facing_outward():
    paths = [path for path in sample("").rglob("*") if path.suffix in MESH_SUFFIXES]
    assert paths
    for path in paths:
        if path.suffix != ".gltf" or "meshes" in json.loads(path.read_bytes()):
            mesh = read_mesh(path)
            closed = path.name.startswith(("blender45", "gltfpack13"))
            assert (volume(mesh) if closed else area(mesh)) > 0, path
