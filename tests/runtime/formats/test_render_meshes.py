"""Models as they are drawn: their primitives, materials and images, and the notes on those."""

import io
import json
from zipfile import ZipFile

import numpy as np
import pytest
from PIL import Image

import tangency
from tangency import Slot, Visual
from tangency.formats.images import decode_image
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.opening import read_any
from tangency.formats.render_mesh import AlphaMode, Wrap
from tangency.formats.saving import write_any
from tangency.scene.scene import Scene
from tests.art import (
    GLTF_UVS,
    RED,
    SQUARE,
    YELLOW,
    squares_gltf,
    textured,
    write_gltf,
    write_image,
    write_obj,
)
from tests.runtime.formats.building import data_uri

UNUSABLE = "Textures that are missing or cannot be used"
ROOF = "v 0 0 0\nv 0 0 1\nv 1 1 1\nv 1 1 0\nv 2 0 1\nv 2 0 0\n"


@pytest.fixture
def art(tmp_path):
    write_image(tmp_path / "paint.png")
    return lambda name: MeshLibrary(tmp_path).render_mesh(name).primitives


@pytest.fixture(params=["gltf", "obj"])
def model(request, tmp_path):
    if request.param == "obj":
        return write_obj(tmp_path / "a.obj", "map_Kd my paint.png")
    return write_gltf(tmp_path / "a.gltf", textured(), image="my%20paint.png")


def showing(model, folder):
    return Scene([Slot("a", components=(Visual(mesh=model),))], folder=folder)


def test_both_formats_give_uvs_from_the_top_left(art, model, tmp_path):
    write_image(tmp_path / "my paint.png")
    [square] = art(model)
    assert np.allclose(square.uvs, square.vertices[:, :2] * (0.25, -0.25) + 0.5)
    pixels = decode_image(square.material.base_texture.image, 8)
    assert pixels.shape == (8, 8, 4)
    assert (tuple(pixels[0, 0, :3]), tuple(pixels[-1, -1, :3])) == (RED, YELLOW)


def huge_png():
    packed = io.BytesIO()
    Image.new("1", (8193, 8192)).save(packed, "PNG")
    return packed.getvalue()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (None, "no such file"),
        (lambda data: data[:-30], "damaged"),
        (lambda _: b"not a picture", "damaged"),
        (lambda _: huge_png(), "over the limit of 67,108,864 pixels"),
    ],
)
def test_an_unusable_texture_is_a_note(art, model, tmp_path, spoil, cause):
    if spoil:
        (tmp_path / "my paint.png").write_bytes(spoil((tmp_path / "paint.png").read_bytes()))
    assert art(model)[0].material.base_texture is None
    [note] = read_any(tmp_path / model).notes.lines()
    assert note.startswith(f"{UNUSABLE}: my paint.png (") and cause in note
    [problem] = tangency.check(showing(model, tmp_path))
    assert (problem.code, problem.severity) == ("mesh-note", "info") and note in problem.message


def test_a_texture_that_comes_or_changes_is_seen(model, tmp_path):
    for texels in (1, 50):
        meshes = MeshLibrary(tmp_path)
        meshes.render_mesh(model)
        assert not meshes.changed_files()
        write_image(tmp_path / "my paint.png", texels=texels)
        assert list(meshes.changed_files()) == [tmp_path / "my paint.png"]


@pytest.mark.parametrize("image", ["../shared/paint.png", "maps/paint.JPG", "paint.tga"])
@pytest.mark.parametrize("kind", ["gltf", "obj"])
def test_a_bundle_includes_every_texture(tmp_path, kind, image):
    models = tmp_path / "elsewhere" / "models"
    for folder in (models, (models / image).parent, tmp_path / "level"):
        folder.mkdir(parents=True, exist_ok=True)
    write_image(models / image)
    write_image(models / "glow.webp", [[RED]])
    if kind == "obj":
        write_obj(models / "a.obj", f"map_Kd {image}\nmap_Ke glow.webp")
    else:
        document = squares_gltf(textured(emissiveTexture={"index": 1}), image=image)
        document["textures"].append({"extensions": {"EXT_texture_webp": {"source": 1}}})
        document["images"].append({"uri": "glow.webp"})
        (models / "a.gltf").write_text(json.dumps(document))
    write_any(showing(f"../elsewhere/models/a.{kind}", tmp_path / "level"), tmp_path / "a.zip")
    with ZipFile(tmp_path / "a.zip") as bundle:
        bundle.extractall(tmp_path / "deep" / "down")
    [file] = (tmp_path / "deep").rglob("*.scene.json")
    found = read_any(file)
    images = found.meshes.render_mesh(found.scene.slot("a").components[0].mesh).images
    assert [x.data for x in images] == [(models / x).read_bytes() for x in (image, "glow.webp")]


def test_a_bundle_includes_textures_that_are_not_drawn(tmp_path):
    write_image(tmp_path / "bumps.tif")
    write_any(showing(write_obj(tmp_path / "a.obj", "bump bumps.tif"), tmp_path), tmp_path / "out")
    assert (tmp_path / "out" / "bumps.tif").read_bytes() == (tmp_path / "bumps.tif").read_bytes()


def test_an_embedded_image_and_a_file_with_the_same_bytes_are_one(art, tmp_path):
    embedded = data_uri((tmp_path / "paint.png").read_bytes())
    names = (
        write_gltf(tmp_path / "a.gltf", textured(), image=embedded),
        write_obj(tmp_path / "b.obj"),
    )
    meshes = MeshLibrary(tmp_path)
    [first], [second] = (meshes.render_mesh(each).images for each in names)
    assert first is second


def test_a_texture_transform_is_baked_into_the_uvs(art, tmp_path):
    moved = {"offset": [0.5, 0], "scale": [2, 3], "rotation": np.pi / 2, "texCoord": 1}
    use = {"index": 0, "extensions": {"KHR_texture_transform": moved}}
    material = {"pbrMetallicRoughness": {"baseColorTexture": use}}
    [square] = art(write_gltf(tmp_path / "a.gltf", material, TEXCOORD_1=GLTF_UVS + 1))
    u, v = (GLTF_UVS + 1).T
    assert np.allclose(square.uvs, np.column_stack([0.5 + 3 * v, -2 * u]))


def test_normals_follow_a_nodes_stretch_and_mirror(art, tmp_path):
    document = squares_gltf({}, NORMAL=[(0.6, 0, 0.8)] * 4)
    document["nodes"][0]["scale"] = -3, 1, 2
    (tmp_path / "a.gltf").write_text(json.dumps(document))
    [square] = art("a.gltf")
    assert np.allclose(square.normals, np.array([-1, 0, 2]) / 5**0.5)
    a, b, c = square.vertices[square.triangles[0]]
    assert np.cross(b - a, c - a)[2] > 0


@pytest.mark.parametrize(
    ("material", "options", "topic"),
    [
        ({"alphaCutoff": "much"}, {}, "Materials that cannot be read: materials[0]"),
        (textured(), {"NORMAL": [(0, 0, 1)]}, "Vertex attributes that cannot be read: NORMAL"),
        (textured(), {"image": "https://x.invalid/a.png"}, f"{UNUSABLE}: https://x.invalid"),
    ],
)
def test_bad_art_never_refuses_a_model(art, tmp_path, material, options, topic):
    [square] = art(write_gltf(tmp_path / "a.gltf", material, **options))
    assert np.allclose(square.vertices, SQUARE)
    [note] = read_any(tmp_path / "a.gltf").notes.lines()
    assert note.startswith(topic)


@pytest.mark.parametrize("name", ["Material_#", "Material #"])
def test_an_obj_has_a_primitive_for_each_material(art, tmp_path, name):
    paints = f"newmtl {name}25\nKd 1 0 0\nd 0.25\nnewmtl {name}26\nKd 0 0 1#blue\nKe 0 1 0\n"
    (tmp_path / "my paint.mtl").write_text(paints)
    faces = f"f 1 2 5\nusemtl {name}25 # top\nf 1 2 3\nusemtl {name}26\nf 4 3 5 6\n"
    (tmp_path / "a.obj").write_text(f"mtllib my paint.mtl # paints\n{ROOF}{faces}")
    bare, red, blue = art("a.obj")
    assert [len(each.triangles) for each in (bare, red, blue)] == [1, 1, 2] and not bare.material
    assert (red.material.base_color, red.material.alpha_mode) == ((1, 0, 0, 0.25), AlphaMode.BLEND)
    assert (blue.material.base_color, blue.material.emissive) == ((0, 0, 1, 1), (0, 1, 0))


def test_a_colour_with_decimal_commas_is_named(tmp_path):
    [note] = read_any(tmp_path / write_obj(tmp_path / "a.obj", "Kd 0,8 0,1 0,1")).notes.lines()
    assert note == "Colours and opacities that are not plain numbers: a.mtl line 2"


@pytest.mark.parametrize(("second", "ridge_normals"), [("", 1), ("s 2\n", 2), ("s off\n", 2)])
def test_a_smoothing_group_shares_its_normals(art, tmp_path, second, ridge_normals):
    (tmp_path / "a.obj").write_text(f"{ROOF}s 1\nf 1 2 3 4\n{second}f 4 3 5 6\n")
    [roof] = art("a.obj")
    normals = roof.normals[(roof.vertices == (1, 1, 1)).all(axis=1)]
    assert len(normals) == ridge_normals and (normals[:, 1] > 0.7).all()


@pytest.mark.parametrize(
    "file", ["paint.png", '"paint.png"', r"C:\Users\artist\paint.png", r".\paint.png"]
)
def test_a_maps_options_move_the_uvs(art, tmp_path, file):
    [square] = art(write_obj(tmp_path / "a.obj", f"map_Kd -s 2 3 1 -o 0.5 -clamp on {file}"))
    assert square.material.base_texture.wrap == (Wrap.CLAMP, Wrap.CLAMP)
    u, v = (square.vertices[:, :2] / 4 + 0.5).T
    assert np.allclose(square.uvs, np.column_stack([2 * u + 0.5, 1 - 3 * v]))
