"""Draco, meshopt, quantised attributes and GPU instancing."""

import json

import DracoPy
import meshopt
import numpy as np
import pytest

from tangency import SceneError, Visual
from tangency.formats.mesh_files import read_mesh
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.opening import read_any
from tangency.scene.placement import world_matrix
from tests.art import add_accessor
from tests.runtime.formats.building import CORNERS, TRIANGLES, data_uri, gltf
from tests.samples import sample

DRACO, MESHOPT = "KHR_draco_mesh_compression", "EXT_meshopt_compression"
INSTANCING = "EXT_mesh_gpu_instancing"
UVS = CORNERS[:, :2].astype(float) + 0.5


@pytest.fixture
def written(tmp_path):
    def written(document):
        (tmp_path / "a.gltf").write_text(json.dumps(document))
        return tmp_path / "a.gltf"

    return written


def buffer(data):
    return {"byteLength": len(data), "uri": data_uri(data)}


def draco_cube(spoil=bytes, corners=36):
    data = DracoPy.encode(CORNERS, TRIANGLES.astype(np.uint32), tex_coord=UVS, quantization_bits=16)
    numbers = {x["num_components"]: x["unique_id"] for x in DracoPy.decode(data).attributes}
    packed = {"bufferView": 0, "attributes": {"POSITION": numbers[3], "TEXCOORD_0": numbers[2]}}
    attributes, data = {"POSITION": 0, "TEXCOORD_0": 2}, spoil(data)
    kinds = (5126, 8, "VEC3"), (5123, corners, "SCALAR"), (5126, 8, "VEC2")
    primitive = {"attributes": attributes, "indices": 1, "extensions": {DRACO: packed}}
    return gltf(
        {"mesh": 0},
        extensionsRequired=[DRACO],
        buffers=[buffer(data)],
        bufferViews=[{"buffer": 0, "byteLength": len(data)}],
        accessors=[{"componentType": a, "count": b, "type": c} for a, b, c in kinds],
        meshes=[{"primitives": [primitive]}],
    )


def meshopt_cube(spoil=bytes, name=MESHOPT, **changes):
    """As gltfpack writes it: whole numbers that the node scales, and UVs from 0 to 65535."""
    points = np.column_stack([CORNERS * 200, np.zeros(8)]).astype("<i2")
    arrays = (
        (points, "ATTRIBUTES", 8),
        (TRIANGLES.ravel(), "TRIANGLES", 2),
        ((UVS * 65535).astype("<u2"), "ATTRIBUTES", 4),
    )
    document = gltf({"mesh": 0, "scale": [0.005] * 3}, bufferViews=[])
    document["extensionsRequired"] = [name, "KHR_mesh_quantization"]
    document["buffers"] = [{"byteLength": 99, "extensions": {name: {"fallback": True}}}]
    for number, (values, mode, stride) in enumerate(arrays, 1):
        data = spoil(meshopt.encode_gltf_buffer(values, mode))
        packed = {"buffer": number, "byteLength": len(data), "byteStride": stride, "mode": mode}
        packed |= {"count": len(values), **changes}
        view = {"buffer": 0, "byteLength": values.nbytes, "byteStride": stride}
        document["buffers"].append(buffer(data))
        document["bufferViews"].append(view | {"extensions": {name: packed}})
    document["accessors"][0]["componentType"] = 5122
    uvs = {"bufferView": 2, "componentType": 5123, "count": 8, "type": "VEC2", "normalized": True}
    document["accessors"].append(uvs)
    document["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_0"] = 2
    return document


def instanced(**attributes):
    document = gltf({"mesh": 0, "name": "Rock", "translation": [0, 10, 0]})
    used = {name: add_accessor(document, each) for name, each in attributes.items()}
    document["nodes"][0]["extensions"] = {INSTANCING: {"attributes": used}}
    return document | {"extensionsRequired": [INSTANCING], "extensionsUsed": [INSTANCING]}


def volume(mesh):
    return np.linalg.det(mesh.corners).sum() / 6


@pytest.mark.parametrize(
    "make", [draco_cube, meshopt_cube, lambda: meshopt_cube(name="KHR_meshopt_compression")]
)
def test_a_compressed_cube_has_its_volume_and_its_uvs(written, make):
    path = written(make())
    assert read_any(path).notes.lines() == []
    assert volume(read_mesh(path)) == pytest.approx(1, abs=1e-3)
    [cube] = MeshLibrary(path.parent).render_mesh(path.name).primitives
    assert np.allclose(cube.uvs, cube.vertices[:, :2] + 0.5, atol=2e-3)


@pytest.mark.parametrize(
    ("make", "error"),
    [
        (lambda: draco_cube(lambda x: x[:30]), r"bufferViews\[0\]: its Draco data is damaged"),
        (lambda: draco_cube(lambda _: b""), "its Draco data is damaged"),
        (lambda: draco_cube(corners=3), "does not match its accessors"),
        (lambda: meshopt_cube(lambda x: x[:9]), r"bufferViews\[0\]: its meshopt data is damaged"),
        (lambda: meshopt_cube(byteStride=3), "meshopt data is damaged"),
        (lambda: meshopt_cube(count=2**31), "bytes of decoded meshopt data"),
        (lambda: meshopt_cube(mode="LINES"), "mode"),
        (lambda: instanced(TRANSLATION=[(0, 0, 0)] * 2, SCALE=[(1, 1, 1)]), "SCALE needs a finite"),
        (lambda: instanced(TRANSLATION=[(0, np.nan, 0)]), r"nodes\[0\].*TRANSLATION needs"),
    ],
)
def test_damage_is_named(written, make, error):
    for read in (read_any, read_mesh):
        with pytest.raises(SceneError, match=f"a.gltf.*{error}"):
            read(written(make()))


def test_other_programs_compressed_files_have_the_shape_of_the_plain_one():
    plain = read_mesh(sample("gltf/gltfpack13_quantized.glb"))
    assert volume(read_mesh(sample("gltf/gltfpack13_meshopt.glb"))) == pytest.approx(volume(plain))
    path = sample("gltf/blender45_draco.glb")
    [cube] = MeshLibrary(path.parent).render_mesh(f"{path.name}#mesh=Cube").primitives
    assert np.allclose(abs(cube.vertices), 1, atol=1e-3)
    assert np.allclose((cube.normals * cube.vertices).sum(axis=1), 1, atol=1e-2)


def test_each_instance_is_a_slot_that_shares_the_mesh(written):
    half = 0.5**0.5
    turns, scales = [(0, 0, 0, 1), (0, 0, half, half)], [(1, 1, 1), (4, 1, 1)]
    path = written(instanced(TRANSLATION=[(-3, 0, 0), (5, 0, 0)], ROTATION=turns, SCALE=scales))
    model = read_any(path)
    rock, first, second = model.scene.slots.values()
    assert model.notes.lines() == [] and not rock.components
    assert first.components == second.components == (Visual(mesh="a.gltf#mesh=Cube"),)
    assert world_matrix(model.scene, second.id) @ (0.5, 0, 0, 1) == pytest.approx((5, 12, 0, 1))
    for whole in (read_mesh(path), model.meshes.render_mesh("a.gltf").joined):
        assert volume(whole) == pytest.approx(5)
        assert np.allclose(whole.bounds, [(-3.5, 8, -0.5), (5.5, 12, 0.5)])


def test_instances_are_counted_before_they_are_read(written):
    document = instanced(TRANSLATION=[(0, 0, 0)])
    document["accessors"][-1]["count"] = 2**31
    for read in (read_any, read_mesh):
        with pytest.raises(SceneError, match="instances of meshes"):
            read(written(document))
