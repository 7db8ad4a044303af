"""Models' own art in an export, read from the file's JSON and bytes, and on the way back."""

import io
import json
import random

import numpy as np
import pytest
from PIL import Image

from tangency import Cutout, Mesh, SceneError, Visual
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.saving import write_any
from tests.mutation import mutated
from tests.runtime.formats.building import cube_obj, data_uri
from tests.runtime.formats.editing import Export, matrix_of
from tests.scenes import box, scene, slot, thing

POINTS = np.array([(0, 0, 0), (1, 0, 0), (0, 2, 0)], "<f4")
NORMALS = np.array([(0, 0, 1), (0.6, 0, 0.8), (0, 0.6, 0.8)], "<f4")
UVS = np.array([(0, 1), (0.5, 1), (0, 0.25)], "<f4")
TURN = (0, 0.6, 0, 0.8)
BARK = {
    "name": "Bark",
    "pbrMetallicRoughness": {
        "baseColorFactor": [1, 0.5, 0.25, 1],
        "baseColorTexture": {"index": 0},
        "metallicFactor": 0.25,
        "roughnessFactor": 0.75,
    },
    "alphaMode": "MASK",
    "alphaCutoff": 0.3,
    "doubleSided": True,
}
LIMBS = [
    {"mesh": 0, "children": [1, 2]},
    {"mesh": 1, "translation": [3, 0, 0], "rotation": TURN},
    {"mesh": 1, "translation": [-3, 0, 0], "scale": [-1, 1, 1]},
]
dialects = pytest.mark.parametrize("dialect", ["khr", "godot"])


def picture(color, kind="PNG"):
    Image.new("RGB", (2, 2), color).save(data := io.BytesIO(), kind)
    return data.getvalue()


def write_model(path, *materials, nodes=({"mesh": 0},), **fields):
    """A triangle for each material, as both of its meshes. Texture 0 is red, and 1 is blue."""
    arrays = POINTS, NORMALS, UVS
    attributes = {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}
    primitives = [{"attributes": attributes, "material": i} for i in range(len(materials))]
    (path.parent / "red.png").write_bytes(picture("red"))
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": x.nbytes, "uri": data_uri(x.tobytes())} for x in arrays],
        "bufferViews": [{"buffer": i, "byteLength": x.nbytes} for i, x in enumerate(arrays)],
        "accessors": [
            {"bufferView": i, "componentType": 5126, "count": 3, "type": f"VEC{x.shape[1]}"}
            for i, x in enumerate(arrays)
        ],
        "images": [{"uri": "red.png"}, {"uri": data_uri(picture("blue"))}],
        "samplers": [{"magFilter": 9728, "wrapS": 33071}],
        "textures": [{"source": 0, "sampler": 0}, {"source": 1}],
        "materials": materials,
        "meshes": [{"name": name, "primitives": primitives} for name in ("Trunk", "Limb")],
        "nodes": nodes,
        "scenes": [{"nodes": [0]}],
    }
    path.write_text(json.dumps(document | fields))


def showing(source, count=1, **fields):
    return [slot(f"tree{i}", (9 * i, 0, 0), Visual(mesh=source, **fields)) for i in range(count)]


def primitives_of(export, name):
    return export.json["meshes"][export.node(name)["mesh"]]["primitives"]


def image_of(export, use):
    image = export.json["images"][export.json["textures"][use["index"]]["source"]]
    return export.view(image["bufferView"])


def corners_of(export, primitive, attribute):
    return export.read(primitive["attributes"][attribute])[export.read(primitive["indices"])[:, 0]]


def test_a_model_goes_out_once_with_its_own_primitives_materials_and_images(tmp_path):
    glow = {"name": "Glow", "emissiveFactor": [0, 1, 0], "emissiveTexture": {"index": 1}}
    write_model(tmp_path / "tree.gltf", BARK, glow)
    write_model(tmp_path / "bush.gltf", BARK)
    export = Export(
        scene(*showing("tree.gltf", 20), thing("bush", shape=Mesh("bush.gltf"))), tmp_path
    )
    assert export.report == []
    assert len({export.node(f"tree{i}")["mesh"] for i in range(20)}) == 1
    assert [len(export.json[each]) for each in ("materials", "images")] == [2, 2]
    primitives = primitives_of(export, "tree0")
    for primitive in primitives:
        for name, given in (("POSITION", POINTS), ("NORMAL", NORMALS), ("TEXCOORD_0", UVS)):
            assert corners_of(export, primitive, name) == pytest.approx(given)
    bark, lit = (export.json["materials"][each["material"]] for each in primitives)
    assert bark == BARK
    assert image_of(export, bark["pbrMetallicRoughness"]["baseColorTexture"]) == picture("red")
    assert (lit["emissiveFactor"], image_of(export, lit["emissiveTexture"])) == (
        [0, 1, 0],
        picture("blue"),
    )
    sampler = export.json["samplers"][export.json["textures"][0]["sampler"]]
    assert (sampler["magFilter"], sampler["wrapS"], sampler["wrapT"]) == (9728, 33071, 10497)


def test_an_obj_goes_out_with_its_uvs_from_the_top_and_its_bitmap_as_png(tmp_path):
    (tmp_path / "bark.bmp").write_bytes(picture("red", "BMP"))
    (tmp_path / "tree.mtl").write_text("newmtl Bark\nKd 1 1 1\nmap_Kd bark.bmp\n")
    (tmp_path / "tree.obj").write_text(
        "mtllib tree.mtl\nusemtl Bark\nv 0 0 0\nv 1 0 0\nv 0 2 0\nvt 0 0\nvt 0.5 0\nvt 0 0.75\n"
        "vn 0 0 1\nvn 0.6 0 0.8\nvn 0 0.6 0.8\nf 1/1/1 2/2/2 3/3/3\n"
    )
    export = Export(scene(*showing("tree.obj")), tmp_path)
    (primitive,) = primitives_of(export, "tree0")
    assert corners_of(export, primitive, "TEXCOORD_0") == pytest.approx(UVS)
    assert corners_of(export, primitive, "NORMAL") == pytest.approx(NORMALS)
    (material,) = export.json["materials"]
    data = image_of(export, material["pbrMetallicRoughness"]["baseColorTexture"])
    image = Image.open(io.BytesIO(data))
    assert (material["name"], image.format) == ("Bark", "PNG")
    assert image.getpixel((0, 0)) == (255, 0, 0, 255)


def test_maps_and_extensions_that_are_not_drawn_here_are_passed_on(tmp_path):
    blue = {"index": 1}
    rich = BARK | {
        "normalTexture": blue | {"scale": 2},
        "occlusionTexture": blue | {"strength": 0.5},
        "pbrMetallicRoughness": BARK["pbrMetallicRoughness"] | {"metallicRoughnessTexture": blue},
        "emissiveFactor": [1, 0.5, 0],
        "extensions": {
            "KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatTexture": blue},
            "KHR_materials_emissive_strength": {"emissiveStrength": 4},
        },
    }
    twin = rich | {"normalTexture": {"index": 0}}
    write_model(tmp_path / "tree.gltf", rich, twin)
    export = Export(scene(*showing("tree.gltf")), tmp_path)
    assert export.report == []
    assert set(rich["extensions"]) <= set(export.json["extensionsUsed"])
    written = [export.json["materials"][p["material"]] for p in primitives_of(export, "tree0")]
    images = [image_of(export, each["normalTexture"]) for each in written]
    assert images == [picture("blue"), picture("red")]
    # An export numbers its textures afresh.
    blue["index"] = written[0]["normalTexture"]["index"]
    rich["normalTexture"]["index"] = rich["occlusionTexture"]["index"] = blue["index"]
    rich["pbrMetallicRoughness"]["baseColorTexture"] = written[1]["normalTexture"]
    assert written[0] == rich


def test_lost_art_is_reported_by_the_scenes_own_paths(tmp_path):
    lossy = BARK | {
        "occlusionTexture": {"index": 1, "texCoord": 1},
        "extensions": {"ACME_fur": {"length": 2}},
    }
    wave = {"channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}]}
    write_model(tmp_path / "tree.gltf", lossy, animations=[wave])
    (tmp_path / "red.png").unlink()
    level = scene(*showing("tree.gltf"), slot("tagged", tags=["a"]))
    level.folder = tmp_path
    (tmp_path / "out").mkdir()
    first, *rest = write_any(level, tmp_path / "out" / "a.glb").lines()
    assert first.startswith("Textures that are missing or cannot be used: red.png")
    assert rest == [
        "Models' animations: tree.gltf",
        "Materials lose their occlusion map: tree.gltf",
        "Materials lose their ACME_fur: tree.gltf",
        "Tags: tagged",
    ]


def test_a_visuals_colour_replaces_the_materials_and_shares_the_vertices(tmp_path):
    write_model(tmp_path / "tree.gltf", BARK)
    ghost = slot("ghost", (0, 0, 0), Visual(mesh="tree.gltf", color=(1, 0, 0, 0.5)))
    export = Export(scene(*showing("tree.gltf"), ghost), tmp_path)
    (own,), (red,) = primitives_of(export, "tree0"), primitives_of(export, "ghost")
    material = export.json["materials"][red["material"]]
    assert red["attributes"] == own["attributes"] and material["alphaMode"] == "BLEND"
    assert material["pbrMetallicRoughness"]["baseColorFactor"] == [1, 0, 0, 0.5]


@dialects
def test_a_visuals_pose_goes_out_and_a_change_to_it_comes_back(dialect, tmp_path):
    write_model(tmp_path / "tree.gltf", BARK)
    level = scene(*showing("tree.gltf", offset=(0, 1, 0), rotation=TURN, scale=(1, 2, -3)))
    export = Export(level, tmp_path, dialect)
    node = export.node("tree0 mesh")
    pose = [node[each] for each in ("translation", "rotation", "scale")]
    assert pose == [[0, 1, 0], list(TURN), [1, 2, -3]]
    back, report = export.reimported()
    assert (back.slots, report) == (level.slots, [])
    node["translation"] = [0, 4, 0]
    back, report = export.reimported()
    moved = Visual(mesh="tree.gltf", offset=(0, 4, 0), rotation=TURN, scale=(1, 2, -3))
    assert back.slot("tree0").components == (moved,)
    assert [line.partition(":")[0] for line in report] == ["Changed Visual offset"]


@pytest.mark.parametrize("is_visual", [True, False])
def test_a_model_with_a_cutout_keeps_its_material(is_visual, tmp_path):
    (tmp_path / "wall.mtl").write_text("newmtl Brick\nKd 1 0 0\n")
    (tmp_path / "wall.obj").write_text("mtllib wall.mtl\nusemtl Brick\n" + cube_obj())
    shown = Visual(mesh="wall.obj", scale=(4, 1, 1))
    wall = slot("wall", (0, 0, 0), shown) if is_visual else thing("wall", shape=Mesh("wall.obj"))
    level = scene(wall, slot("gap", (5.25, 0, 0), Cutout(box(10)), parent="wall"))
    export = Export(level, tmp_path, "godot")
    (primitive,) = primitives_of(export, "wall mesh")
    assert export.json["materials"][primitive["material"]]["name"] == "Brick"
    # The cutout begins at 0.25 m, which is a quarter as far in a model that is scaled by 4.
    end = corners_of(export, primitive, "POSITION")[:, 0].max()
    assert end == pytest.approx(0.0625 if is_visual else 0.25)
    back, report = export.reimported()
    assert (back.slots, report) == (level.slots, [])


@pytest.fixture
def grove(tmp_path):
    """Three trees of three pieces each, the last of which collides."""
    write_model(tmp_path / "tree.gltf", BARK, nodes=LIMBS)
    solid = thing("solid", (0, 0, 9), Mesh("tree.gltf"))
    return scene(*showing("tree.gltf", 2, rotation=TURN), solid)


def pieces_of(export, name):
    return [export.json["nodes"][each] for each in export.node(f"{name} model")["children"]]


@dialects
def test_a_model_of_several_meshes_keeps_them_apart(grove, dialect, tmp_path):
    export = Export(grove, tmp_path, dialect)
    pieces = pieces_of(export, "tree0")
    assert [each["name"] for each in pieces] == ["Trunk", "Limb", "Limb"]
    for piece, given in zip(pieces, LIMBS, strict=True):
        assert matrix_of(piece) == pytest.approx(matrix_of(given))
    assert pieces_of(export, "tree1") == pieces_of(export, "solid") == pieces
    assert [each["name"] for each in export.json["meshes"]] == ["Trunk", "Limb", "tree collision"]
    back, report = export.reimported()
    assert (back.slots, report) == (grove.slots, [])


def test_a_model_that_shears_a_mesh_is_one_mesh_of_the_same_primitives(tmp_path):
    nodes = [LIMBS[0] | {"scale": [1, 1, 3]}, *LIMBS[1:]]
    write_model(tmp_path / "tree.gltf", BARK, nodes=nodes)
    export = Export(scene(*showing("tree.gltf")), tmp_path)
    _, limb, _ = primitives_of(export, "tree0")
    matrix = matrix_of(nodes[0]) @ matrix_of(nodes[1])
    expected = POINTS @ matrix[:3, :3].T + matrix[:3, 3]
    assert corners_of(export, limb, "POSITION") == pytest.approx(expected)


def art_of(level, source):
    return MeshLibrary(level.folder).render_mesh(source).primitives


def test_the_pieces_stand_in_for_a_model_that_has_gone(grove, tmp_path):
    export = Export(grove, tmp_path)
    for name in ("tree.gltf", "red.png"):
        (tmp_path / name).unlink()
    back, report = export.reimported()
    sources = {back.slot(each).enabled(Visual).mesh for each in ("tree0", "tree1")}
    (source,) = sources | {back.collider("solid").shape.mesh}
    images = [each.material.base_texture.image.data for each in art_of(back, source)]
    assert images == [picture("red")] * 3
    assert list(back.slots) == list(grove.slots) and len(report) == 1


def test_a_moved_piece_changes_only_its_own_tree(grove, tmp_path):
    export = Export(grove, tmp_path)
    pieces_of(export, "tree1")[0]["translation"] = [0, 5, 0]
    back, report = export.reimported()
    assert (back.slot("tree0"), report) == (grove.slot("tree0"), ["Changed meshes: tree1 model"])
    visual = back.slot("tree1").enabled(Visual)
    assert visual.rotation == TURN
    assert art_of(back, visual.mesh)[0].vertices == pytest.approx(POINTS + np.array([0, 5, 0]))


def test_a_scale_that_was_applied_to_the_pieces_is_undone(tmp_path):
    level = scene(slot("big", (1, 0, 0), Visual(mesh="tree.gltf"), scale=(2, 2, 2)))
    write_model(tmp_path / "tree.gltf", BARK, nodes=[{"mesh": 0, "children": [1]}, LIMBS[1]])
    export = Export(level, tmp_path)
    export.apply_to_all("scale")
    assert export.reimported()[0].slots == level.slots


def test_no_piece_is_lost_when_its_slot_goes_or_another_is_put_among_them(grove, tmp_path):
    export = Export(grove, tmp_path)
    export.delete("tree0")
    export.siblings("tree1").append(export.node("tree0")["children"].pop())
    export.delete("solid")
    export.node("tree1 model")["children"].append(export.number("solid"))
    back, _ = export.reimported()
    visuals = [visual for each in back.slots.values() if (visual := each.enabled(Visual))]
    assert sorted(len(art_of(back, each.mesh)) for each in visuals) == [1, 1, 1, 3]
    assert back.collider("solid").shape == Mesh("tree.gltf")


@pytest.mark.filterwarnings("error")
def test_damaged_materials_never_stop_an_export(tmp_path):
    sheen = {"sheenColorFactor": [1, 0, 0], "sheenColorTexture": {"index": 1}}
    extensions = {
        "KHR_materials_sheen": sheen,
        "KHR_materials_emissive_strength": {"emissiveStrength": 4},
    }
    rich = BARK | {"normalTexture": {"index": 0, "scale": 2}, "emissiveFactor": [1, 0, 0]}
    rng = random.Random(3)
    for _ in range(100):
        write_model(tmp_path / "tree.gltf", mutated(rich | {"extensions": extensions}, rng))
        export = Export(scene(*showing("tree.gltf")), tmp_path)
        assert "mesh" in export.node("tree0")


@pytest.mark.filterwarnings("error")
def test_damaged_pieces_give_a_scene_or_a_clear_error(grove, tmp_path):
    export, rng, refused = Export(grove, tmp_path), random.Random(3), 0
    whole = export.json
    for _ in range(100):
        export.json = whole | {"nodes": mutated(whole["nodes"], rng)}
        try:
            export.reimported()
        except SceneError:
            refused += 1
    assert 0 < refused < 100
