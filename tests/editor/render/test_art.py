"""Models' own art, seen in pixels. The square of `tests.art` is 4 m wide and faces the camera."""

import numpy as np
import pytest
from OpenGL import GL
from PIL import Image

from tangency.scene.components import Cutout, Visual
from tangency.scene.edits import RemoveSlots, SetField
from tangency.scene.scene import Scene
from tangency.scene.shapes import Box, Sphere
from tangency.scene.slot import Slot
from tangency_editor.panels.assets.thumbnail_process import thumbnail
from tangency_editor.render.batches import blended_rows, sort_far_to_near
from tangency_editor.render.camera import Camera, View
from tangency_editor.render.environment import SUN
from tangency_editor.render.picking import picks_along
from tangency_editor.render.snapshot import render_to_png
from tests.art import (
    BLUE,
    GLTF_UVS,
    GREEN,
    RED,
    YELLOW,
    colored,
    textured,
    write_gltf,
    write_image,
    write_obj,
)
from tests.editor.render.builders import collider_slot, coloured, edit, palette_of
from tests.editor.render.offscreen import FRONT, SIZE, at
from tests.runtime.blockout.building import turn
from tests.runtime.formats.building import CORNERS, TRIANGLES

UNLIT = {"extensions": {"KHR_materials_unlit": {}}}
QUARTERS = (-1, 1), (1, 1), (-1, -1), (1, -1)
CLEAR = (0, 0, 0, 0)


def model(id, mesh, position=(0, 0, 0), **visual):
    return Slot(id, position=position, components=(Visual(mesh=mesh, **visual),))


def hue(pixel):
    """The full colour that a lit pixel is a shade of."""
    return tuple(255 * int(each > max(pixel.max() / 2, 70)) for each in pixel)


def quarters(pixels):
    return [hue(at(pixels, each)) for each in QUARTERS]


@pytest.fixture
def draw(offscreen, tmp_path):
    def draw(*slots, view=FRONT):
        return offscreen.draw(palette_of(*slots, folder=tmp_path, grid=False), view)

    write_image(tmp_path / "paint.png")
    return draw


@pytest.fixture(params=["gltf", "obj"])
def square(request, tmp_path):
    if request.param == "obj":
        return write_obj(tmp_path / "a.obj")
    return write_gltf(tmp_path / "a.gltf", textured())


def glass(tmp_path, name, *color):
    return write_gltf(tmp_path / f"{name}.gltf", colored(*color, alphaMode="BLEND", **UNLIT))


def test_a_texture_is_the_right_way_up(draw, square):
    assert quarters(draw(model("a", square))) == [RED, GREEN, BLUE, YELLOW]


def test_pictures_and_thumbnails_show_textures(draw, square, tmp_path):
    render_to_png(Scene([model("a", square)], folder=tmp_path), tmp_path / "a.png", size=(90, 60))
    (tmp_path / "b.png").write_bytes(thumbnail(tmp_path / square)[0])
    for name in ("a.png", "b.png"):
        hues = np.apply_along_axis(hue, 2, np.array(Image.open(tmp_path / name))[::2, ::2])
        red, green, blue = (
            np.argwhere((hues == each).all(axis=2)).mean(axis=0) for each in (RED, GREEN, BLUE)
        )
        assert red[0] < blue[0] and red[1] < green[1]


def test_a_visuals_colour_takes_the_textures_place(draw, square):
    assert quarters(draw(model("a", square, color=(0, 1, 0)))) == [GREEN] * 4


def test_a_missing_texture_leaves_the_model_plain(draw, square, tmp_path):
    (tmp_path / "paint.png").unlink()
    assert quarters(draw(model("a", square))) == [(255, 255, 255)] * 4


def test_factor_texture_and_vertex_colours_multiply(draw, tmp_path):
    write_image(tmp_path / "paint.png", [[(255, 255, 128)]])
    material = textured(**UNLIT)
    material["pbrMetallicRoughness"]["baseColorFactor"] = 0.5, 1, 1, 1
    mesh = write_gltf(tmp_path / "a.gltf", material, COLOR_0=[(1, 0.216, 1)] * 4)
    # In sRGB, linear 0.5 is 188 and 0.216 is 128.
    assert at(draw(model("a", mesh)), (0, 0)) == pytest.approx((188, 128, 128), abs=1)


def test_a_fine_pattern_blurs_to_its_mean(draw, tmp_path):
    stripes = [[(255 * (x % 2),) * 3 for x in range(64)]] * 2
    write_image(tmp_path / "paint.png", stripes, texels=1)
    mesh = write_gltf(tmp_path / "a.gltf", textured(**UNLIT), TEXCOORD_0=GLTF_UVS * 11.3)
    assert abs(draw(model("a", mesh))[40:160, 40:160] - 128).max() <= 2


@pytest.mark.parametrize(
    ("wrap", "right"), [(10497, (RED, GREEN)), (33648, (GREEN, RED)), (33071, (GREEN, GREEN))]
)
def test_a_texture_wraps_as_its_sampler_says(draw, tmp_path, wrap, right):
    options = {"sampler": {"wrapS": wrap}, "TEXCOORD_0": GLTF_UVS * (2, 1)}
    pixels = draw(model("a", write_gltf(tmp_path / "a.gltf", textured(), **options)))
    assert tuple(hue(at(pixels, (x, 1))) for x in (0.5, 1.5)) == right


def test_normals_are_smooth(draw, tmp_path):
    normals = [(0, -1, 0.2), (0, -1, 0.2), (0, 1, 0.2), (0, 1, 0.2)]
    mesh = write_gltf(tmp_path / "a.gltf", colored(0.4, 0.4, 0.4, 1), NORMAL=normals)
    for color in (None, (0.6, 0.6, 0.6)):
        pixels = draw(model("a", mesh, color=color))
        rising = [at(pixels, (0, y))[0] for y in (-1.5, -0.3, 0.05, 0.3)]
        assert (np.diff(rising) > 4).all()


@pytest.mark.parametrize("kind", ["gltf", "obj"])
def test_an_emissive_surface_glows_with_no_light(draw, tmp_path, kind):
    glow = colored(0, 0, 0, 1, emissiveFactor=(1, 1, 1), emissiveTexture={"index": 0})
    mesh = write_gltf(tmp_path / "a.gltf", glow)
    if kind == "obj":
        mesh = write_obj(tmp_path / "a.obj", "Kd 0 0 0\nmap_Ke paint.png")
    pixels = draw(model("a", mesh))
    shown = [at(pixels, each) for each in QUARTERS]
    assert np.allclose(shown, [RED, GREEN, BLUE, YELLOW], atol=2)


@pytest.mark.parametrize(
    ("mode", "top_left"),
    [("OPAQUE", RED), ("MASK", BLUE), ("BLEND", (0.4 * 255, 0, 0.6 * 255))],
)
def test_alpha_is_ignored_cut_out_or_blended(draw, tmp_path, mode, top_left):
    write_image(tmp_path / "paint.png", [[(*RED, 102), (*GREEN, 255)]])
    front = write_gltf(tmp_path / "a.gltf", textured(alphaMode=mode, **UNLIT))
    back = write_gltf(tmp_path / "b.gltf", colored(0, 0, 1, 1, **UNLIT))
    pixels = draw(model("a", front), model("b", back, (0, 0, -1)))
    assert at(pixels, (-1, 1)) == pytest.approx(top_left, abs=2)
    assert at(pixels, (1, 1)) == pytest.approx(GREEN, abs=2)


def test_the_colour_of_clear_texels_leaves_no_fringe(draw, tmp_path):
    write_image(tmp_path / "paint.png", [[(*RED, 0), (*GREEN, 255)]], texels=1)
    pixels = draw(model("a", write_gltf(tmp_path / "a.gltf", textured(alphaMode="MASK", **UNLIT))))
    assert at(pixels, (0.1, 0)) == pytest.approx(GREEN, abs=2)


def test_a_cut_out_casts_the_shadow_of_what_is_left(draw, tmp_path):
    write_image(tmp_path / "paint.png", [[CLEAR, (*GREEN, 255)]])
    mesh = write_gltf(tmp_path / "a.gltf", textured(alphaMode="MASK"))
    floor = collider_slot("floor", (0, -0.5, 0), Box((20, 1, 20)))
    leaf = model("a", mesh, tuple(SUN * 6), rotation=turn(x=-90))
    view = View(Camera((0, 0, 0), 0, -20, 8), SIZE, SIZE)
    darkened = draw(floor, view=view) - draw(floor, leaf, view=view)
    assert at(darkened, (1, 0, 0), view).min() > 15 and not at(darkened, (-1, 0, 0), view).any()


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_blended_models_are_drawn_from_far_to_near(offscreen, tmp_path, order):
    red, blue = glass(tmp_path, "red", 1, 0, 0, 0.5), glass(tmp_path, "blue", 0, 0, 1, 0.5)
    panes = model("a", red, (0, 0, 1)), model("b", blue), model("c", red, (0, 0, -1))
    wall = model("wall", write_gltf(tmp_path / "w.gltf", colored(0, 0, 0, 1, **UNLIT)), (0, 0, -2))
    palette = palette_of(wall, *(panes[each] for each in order), folder=tmp_path, grid=False)

    def shown():
        return at(offscreen.draw(palette), (1, 1)) / 255

    assert shown() == pytest.approx((1 / 2 + 1 / 8, 0, 1 / 4), abs=0.01)
    edit(palette, SetField("b", ("position",), (0, 0, 1.5)))
    assert shown() == pytest.approx((1 / 4 + 1 / 8, 0, 1 / 2), abs=0.01)
    edit(palette, RemoveSlots(("a",)))
    assert shown() == pytest.approx((1 / 4, 0, 1 / 2), abs=0.01)


def test_one_models_blended_primitives_are_sorted_too(draw, tmp_path):
    panes = (colored(*each, 0.5, alphaMode="BLEND", **UNLIT) for each in ((1, 0, 0), (0, 0, 1)))
    wall = colored(0, 0, 0, 1, **UNLIT)
    mesh = write_gltf(tmp_path / "a.gltf", *panes, wall, depths=(1, 0, -1))
    assert at(draw(model("a", mesh)), (1, 1)) / 255 == pytest.approx((0.5, 0, 0.25), abs=0.01)


def test_translucent_colours_are_sorted_among_blended_models(draw, tmp_path):
    pane = model("pane", glass(tmp_path, "blue", 0, 0, 1, 0.9))
    for z, nearest in ((1, 0), (-1, 2)):
        ball = Slot(
            "ball", "", None, (0, 0, z), components=(Visual(None, Sphere(), (1, 0, 0, 0.9)),)
        )
        assert at(draw(ball, pane), (0, 0)).argmax() == nearest


@pytest.mark.parametrize(("scale", "is_seen"), [((1, 1, -1), False), ((-1, 1, 1), True)])
def test_one_sided_glass_shows_only_its_front(draw, tmp_path, scale, is_seen):
    pixels = draw(model("a", glass(tmp_path, "red", 1, 0, 0, 0.9), scale=scale))
    assert (hue(at(pixels, (1, 1))) == RED) == is_seen


def test_a_crowd_of_mixed_glass_keeps_few_batches_and_its_nearest_in_order(tmp_path):
    kinds = glass(tmp_path, "red", 1, 0, 0, 0.5), glass(tmp_path, "blue", 0, 0, 1, 0.5)
    panes = (model(f"p{i}", kinds[i % 2], (0, 0, -i / 100)) for i in range(2000))
    palette = palette_of(*panes, folder=tmp_path)
    rows, batches, _ = sort_far_to_near(palette, FRONT.matrix, SIZE, blended_rows(palette))
    assert len(batches) < 250 and sum(each.length for each in batches) == len(set(rows)) == 2000
    nearest = palette.render_scene.table.slot_ids[rows[::-1][:150]]
    assert list(nearest) == [f"p{i}" for i in range(150)]


def test_copies_of_a_model_share_draw_calls_and_models_share_a_texture(draw, tmp_path, monkeypatch):
    write_image(tmp_path / "paint.png", texels=7)
    kinds = [write_gltf(tmp_path / f"{name}.gltf", textured(), textured()) for name in "ab"]
    counts, uploads = [], []
    monkeypatch.setattr(GL, "glDrawElementsInstanced", lambda *a: counts.append(a[-1]))
    monkeypatch.setattr(GL, "glGenerateMipmap", uploads.append)
    draw(model("white", write_gltf(tmp_path / "c.gltf", UNLIT)))
    counts.clear()
    uploads.clear()
    draw(*(model(f"s{i}", kinds[i % 2]) for i in range(300)))
    assert counts == [150] * 4, "two models, each seen by the sun and the camera"
    assert len(uploads) == 1


def test_a_visuals_own_transform_moves_what_is_drawn_and_picked(offscreen, draw, square, tmp_path):
    """Scaled to 2 m by 1 m, turned to stand 1 m by 2 m, and moved; then all that is mirrored."""
    visual = Visual(mesh=square, offset=(1, 0.5, 0), rotation=turn(z=90), scale=(0.5, 0.25, 1))
    slot = Slot("a", scale=(-1, 1, 1), components=(visual,))
    palette = palette_of(slot, folder=tmp_path, grid=False)
    pixels = offscreen.draw(palette)
    places = (-0.75, 0), (-0.75, 1), (-1.25, 0), (-1.25, 1)
    assert [hue(at(pixels, each)) for each in places] == [RED, GREEN, BLUE, YELLOW]
    assert (pixels != draw()).any(axis=2).sum() == pytest.approx(40 * 80, rel=0.03)
    for point, count in (((-1.4, 1.4), 1), ((-1.6, 1.4), 0), ((0, 0), 0)):
        ray = FRONT.ray(tuple(FRONT.project((*point, 0))))
        assert len(list(picks_along(palette, ray))) == count


@pytest.mark.parametrize("is_model", [True, False])
def test_a_cutout_cuts_a_moved_visual_where_it_is(draw, tmp_path, is_model):
    write_obj(tmp_path / "a.obj")
    points = "".join(f"v {x} {y} {z}\nvt {x + 0.5} {y + 0.5}\n" for x, y, z in CORNERS)
    faces = "".join(f"f {a}/{a} {b}/{b} {c}/{c}\n" for a, b, c in TRIANGLES + 1)
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\nusemtl paint\n{points}{faces}")
    mesh = "a.obj" if is_model else None
    wall = model(
        "wall", mesh, shape=Box(), offset=(0.3, 0, 0), rotation=turn(z=180), scale=(4, 4, 1)
    )
    hole = Slot("hole", "", "wall", (1.5, 1.5, 0), components=(Cutout(shape=Box((0.4, 0.4, 3))),))
    pixels, whole = draw(wall, hole), draw(wall)
    assert (at(pixels, (1.5, 1.5)) == at(draw(), (1.5, 1.5))).all()
    assert coloured(pixels - whole, (0, 0, 0), 30).mean() > 1 - 2 * (0.4 / 5) ** 2
    assert not is_model or quarters(pixels) == [YELLOW, BLUE, GREEN, RED]
