"""Real OpenGL, with no window."""

import math
from dataclasses import replace

import numpy as np
import pytest
from OpenGL import GL

from tangency.physics.hit import Hit
from tangency.scene.components import Body, Visual
from tangency.scene.edits import AddSlots, RemoveSlots, SetField
from tangency.scene.settings import Physics, Settings
from tangency.scene.shapes import Box, Capsule, Cone, ConvexHull, Cylinder, InlineMesh, Mesh, Sphere
from tangency.scene.slot import Slot
from tangency.simulation.step_log import QueryTrace
from tangency_editor.render import gpu_scene
from tangency_editor.render.camera import Camera, View
from tangency_editor.render.environment import SUN
from tangency_editor.render.frame_drawing import (
    CONTACT_COLORS,
    HIT_COLOR,
    draw_contacts,
    draw_queries,
)
from tangency_editor.render.instance_table import InstanceFlag
from tangency_editor.render.palette import SELECTION_COLOR, Overlay, Palette, ViewMode
from tangency_editor.render.renderer import Renderer
from tests.editor.render.builders import (
    ACTIVE,
    NOTCH,
    TRIGGER,
    collider_slot,
    coloured,
    edit,
    frame_of,
    palette_of,
)
from tests.editor.render.offscreen import FRONT, PIXELS_A_METRE, SIZE, SLANTED, at


@pytest.mark.parametrize(
    ("shape", "scale", "area"),
    [
        (Box((3, 2, 1)), (1, 1, 1), 6),
        (Sphere(1.5), (1, 1, 1), math.pi * 1.5**2),
        (Sphere(1), (2, -1, 1), math.pi * 2),
        (Capsule(4, 1), (1, 1, 1), 2 * 2 + math.pi),
        (Capsule(2, 0.5), (-3, 2, 1), (1 + math.pi / 4) * 6),
        (Capsule(1, 1.5), (1, 1, 1), math.pi * 1.5**2),
        (Cylinder(3, 1), (1, 1, 1), 6),
        (Cone(4, 2), (1, 1, 1), 8),
        (ConvexHull(NOTCH), (2, 2, 1), 2 * 4),
        (Mesh(NOTCH), (2, 2, 1), 1 * 4),
    ],
)
def test_each_shape_covers_its_own_area(offscreen, shape, scale, area):
    shown = offscreen.draw(
        palette_of(collider_slot("a", shape=shape, scale=scale), mode=ViewMode.GAME)
    )
    differs = (shown != offscreen.draw(palette_of(mode=ViewMode.GAME))).any(axis=-1)
    assert differs.sum() / PIXELS_A_METRE**2 == pytest.approx(area, rel=0.02)


def test_a_cone_points_up_and_an_offset_follows_scale(offscreen):
    covered = offscreen.covered(
        collider_slot("a", shape=Cone(1, 0.5), collider={"offset": (0.5, 0, 0)}, scale=(2, 2, 2))
    )
    assert at(covered, (1.8, -0.9)) and at(covered, (1, 0.8))
    assert not at(covered, (1.8, 0.9)) and not at(covered, (-0.3, -0.9))


@pytest.mark.parametrize(
    ("components", "collider", "is_hull"),
    [
        ((), {}, False),
        ((Body(),), {}, True),
        ((), {"type": TRIGGER}, True),
        ((Body(mass=0),), {}, False),
    ],
)
def test_a_mesh_is_drawn_as_a_hull_when_it_is_built_as_one(
    offscreen, components, collider, is_hull
):
    covered = offscreen.covered(
        collider_slot("a", (0, 0, 0), Mesh(NOTCH), *components, collider=collider)
    )
    assert at(covered, (0.1, -0.3))
    assert at(covered, (0.1, 0.6)) == is_hull


def test_mirroring_flips_a_mesh(offscreen):
    covered = offscreen.covered(collider_slot("a", shape=Mesh(NOTCH), scale=(1, -1, 1)))
    assert at(covered, (0.05, 0.6)) and not at(covered, (0.05, -0.6))


@pytest.mark.parametrize("shape", [Box(), Sphere(), Cone(), ConvexHull(InlineMesh(NOTCH.vertices))])
def test_a_mirrored_solid_is_lit_as_a_plain_one(offscreen, shape):
    plain, mirrored = (
        offscreen.draw(palette_of(collider_slot("a", shape=shape, scale=(x, 3, 3))), SLANTED)
        for x in (3, -3)
    )
    assert (abs(plain - mirrored).max(axis=-1) > 20).mean() < 0.01


def test_a_visual_has_its_own_form_and_colour(offscreen):
    ball = Visual(shape=Sphere(1), color=(0, 1, 0))
    pixels = offscreen.draw(
        palette_of(collider_slot("a", (0, 0, 0), Box((3, 3, 3)), ball), grid=False)
    )
    red, green, blue = at(pixels, (0.3, 0.3))
    assert green > 120 and red < 50 and blue < 50
    assert (at(pixels, (1.2, 1.2)) == at(pixels, (2.2, 2.2))).all(), "the collider is only a frame"


def test_a_mesh_shows_its_own_colours_until_a_visual_gives_one(offscreen, tmp_path):
    corners = [
        "-2 -1 0 1 0 0",
        "0 -1 0 1 0 0",
        "-1 1 0 1 0 0",
        "0 -1 0 0 0 1",
        "2 -1 0 0 0 1",
        "1 1 0 0 0 1",
    ]
    (tmp_path / "two.obj").write_text(
        "".join(f"v {each}\n" for each in corners) + "f 1 2 3\nf 4 5 6\n"
    )
    palette = palette_of(Slot("a", components=(Visual(mesh="two.obj"),)), folder=tmp_path)
    pixels = offscreen.draw(palette)
    assert [at(pixels, (x, -0.3)).argmax() for x in (-1, 1)] == [0, 2]
    edit(palette, SetField("a", ("components", 0, "color"), (0, 1, 0)))
    pixels = offscreen.draw(palette)
    assert [at(pixels, (x, -0.3)).argmax() for x in (-1, 1)] == [1, 1]


def test_a_missing_mesh_is_a_stand_in_and_the_rest_is_drawn(offscreen, tmp_path):
    slots = collider_slot("a", (-1, 0, 0), Mesh("gone.glb")), collider_slot("b", (1, 0, 0))
    covered = offscreen.covered(*slots, folder=tmp_path)
    assert at(covered, (-1, 0.2)) and at(covered, (1, 0.2))
    palette = palette_of(*slots, folder=tmp_path)
    assert "gone.glb" in palette.render_scene.unreadable_meshes()[0]
    edit(palette, RemoveSlots(("a",)))
    assert palette.render_scene.unreadable_meshes() == []


def test_a_trigger_is_translucent_and_lights_up_while_occupied(offscreen):
    zone = collider_slot("zone", shape=Box((3, 3, 3)), collider={"type": TRIGGER})
    palette = palette_of(zone, collider_slot("ball", collider={"type": ACTIVE}), grid=False)
    empty = offscreen.draw(palette)
    assert at(empty, (0.2, 0.2))[2] > at(empty, (1, 1))[2] + 60, "the blue box shows through"
    palette.render_scene.show(frame_of(touches=[("ball.c", "zone.c", False, (0, 0, 0), (0, 1, 0))]))
    assert at(offscreen.draw(palette), (1, 1))[0] > at(empty, (1, 1))[0] + 40
    palette.render_scene.show(frame_of())
    assert (offscreen.draw(palette) == empty).all()


@pytest.mark.parametrize("floor", ["box", "ground", "grid"])
def test_a_shadow_falls_below_what_floats(offscreen, floor):
    below = [collider_slot("floor", (0, -0.5, 0), Box((9, 1, 9)))] if floor == "box" else []
    settings = Settings(Physics(ground=floor == "ground"))
    palette = palette_of(*below, collider_slot("a", (0, 2, 0)), settings=settings)
    unshadowed = Palette(palette.render_scene, replace(palette.style, shadows=False))
    shaded, plain = offscreen.draw(palette, SLANTED), offscreen.draw(unshadowed, SLANTED)
    spot = np.array((0, 2, 0)) - SUN * 2 / SUN[1]
    assert at(shaded, spot, SLANTED).sum() < at(plain, spot, SLANTED).sum() * 0.85
    assert (at(shaded, (2, 0, 1), SLANTED) == at(plain, (2, 0, 1), SLANTED)).all()


def test_a_floor_at_zero_hides_the_grid(offscreen):
    floor = collider_slot("floor", (0, -0.5, 0), Box((6, 1, 6)))
    with_grid, without = (
        offscreen.draw(palette_of(floor, grid=on), SLANTED) for on in (True, False)
    )
    assert (with_grid[80:120, 70:130] == without[80:120, 70:130]).all()
    assert (with_grid != without).any()


def test_the_selection_is_outlined_even_behind_something(offscreen):
    palette = palette_of(
        collider_slot("a", shape=Box((2, 2, 2))), collider_slot("wall", (0, 0, 3), Box((4, 4, 1)))
    )
    outline = coloured(
        offscreen.draw(palette, selected=palette.render_scene.rows(["a"])), SELECTION_COLOR
    )
    rows, columns = np.nonzero(outline)
    assert 57 <= rows.min() <= 59 and 140 <= columns.max() <= 142
    assert not outline[62:138, 62:138].any()


def test_contacts_and_rays_are_drawn_where_they_are(offscreen):
    frame = frame_of(touches=[("a.c", "b.c", True, (1, -1, 0), (0, 1, 0))])
    hit = Hit((-1, 1, 0), (-1, 0, 0), 1.0, "a.c", "a")
    ray = QueryTrace((-1, -2, 0), (-1, 9, 0), 0.0, hit)
    pixels = offscreen.draw(
        palette_of(), debug_draws=[draw_contacts(FRONT, frame), draw_queries(FRONT, (ray,))]
    )
    contact, trace = coloured(pixels, CONTACT_COLORS["Block"]), coloured(pixels, HIT_COLOR)
    assert at(contact, (1, -1)) and at(contact, (1, -0.5)) and not at(contact, (1, -1.5))
    assert at(trace, (-1, -0.5)) and at(trace, (-1.5, 1)) and not at(trace, (-1, 2))


def test_a_swept_sphere_is_drawn_where_it_stops(offscreen):
    sweep = QueryTrace((0, 2, 0), (0, -9, 0), 1.0, Hit((0, -2, 0), (0, 1, 0), 3.0, "a.c", "a"))
    pixels = offscreen.draw(palette_of(grid=False), debug_draws=[draw_queries(FRONT, (sweep,))])
    rows, columns = np.nonzero(coloured(pixels, HIT_COLOR, 80))
    assert (columns.min(), columns.max()) == pytest.approx((60, 140), abs=2)
    assert rows[columns < 62].mean() == pytest.approx(140, abs=2)


@pytest.mark.parametrize(("pitch", "upright"), [(0, 1), (-90, 2), (90, 2)])
def test_an_orthographic_view_has_a_grid_that_faces_it(offscreen, pitch, upright):
    pixels = offscreen.draw(palette_of(), View(replace(FRONT.camera, pitch=pitch), SIZE, SIZE))
    assert pixels[100, 30].argmax() == 0 and pixels[30, 100].argmax() == upright


def test_a_line_that_starts_behind_the_camera_is_drawn(offscreen):
    view = View(Camera((0, 0, 0), 0, 0, 5), SIZE, SIZE)
    ray = QueryTrace((1, 1, 50), (1, 1, -9), 0.0, Hit((1, 1, 0), (0, 0, 1), 50.0, "a.c", "a"))
    trace = coloured(
        offscreen.draw(palette_of(), view, debug_draws=[draw_queries(view, (ray,))]), HIT_COLOR, 60
    )
    assert trace[:60, 140:].any() and not trace[110:].any()


def test_a_game_shows_no_inactive_slots_and_no_frames(offscreen):
    dressed = collider_slot("a", (0, 0, 0), Box((3, 3, 3)), Visual(shape=Sphere()))
    bare = Slot("a", components=dressed.components[1:])
    shown = offscreen.draw(
        palette_of(dressed, collider_slot("b", (2, 2, 0), active=False), mode=ViewMode.GAME)
    )
    assert (shown == offscreen.draw(palette_of(bare, mode=ViewMode.GAME))).all()


def test_an_overlay_shows_colliders_in_place_of_visuals(offscreen):
    slot = collider_slot(
        "a", (0, 0, 0), None, Visual(shape=Sphere(2), color=(1, 0, 0)), collider={"type": ACTIVE}
    )
    pixels = offscreen.draw(palette_of(slot, overlay=Overlay.TYPE, grid=False))
    assert at(pixels, (0.2, 0.2)).argmax() == 2
    assert (at(pixels, (1.2, 0.2)) == at(pixels, (2.3, 2.3))).all()


def test_a_picture_kept_up_by_edits_is_the_same_as_a_fresh_one(offscreen):
    palette = palette_of(
        *(collider_slot(f"s{i}", (i - 2, 0.5, -i)) for i in range(5)),
        collider_slot("far", (90, 0, 0)),
    )
    offscreen.draw(palette, SLANTED)
    for each in (
        SetField("s0", ("position",), (0, 2, 2)),
        SetField("far", ("position",), (2, 0.5, 2)),
        SetField("s1", ("components", 0, "shape"), Sphere()),
        SetField("s2", ("components", 0, "type"), TRIGGER),
        RemoveSlots(("s3",)),
        AddSlots(tuple(collider_slot(f"n{i}", (-2, i * 0.1, 2), Cone()) for i in range(100))),
        SetField("s4", ("parent",), "s0"),
        SetField("s0", ("active",), False),
    ):
        edit(palette, each)
        kept_up = offscreen.draw(palette, SLANTED)
    assert (
        kept_up == offscreen.draw(palette_of(*palette.render_scene.scene.slots.values()), SLANTED)
    ).all()


def test_an_edit_sorts_and_uploads_only_its_own_instances(offscreen, monkeypatch):
    palette = palette_of(*(collider_slot(f"s{i}", (i % 40, 0, i // 40)) for i in range(1600)))
    before = offscreen.draw(palette, SLANTED)
    sorted_rows, uploaded = [], []
    sort, upload = gpu_scene.sort_into_batches, GL.glBufferSubData
    monkeypatch.setattr(
        gpu_scene, "sort_into_batches", lambda *a: sorted_rows.append(len(a[3])) or sort(*a)
    )
    monkeypatch.setattr(GL, "glBufferSubData", lambda *a: uploaded.append(a[2]) or upload(*a))
    edit(palette, SetField("s0", ("position",), (-2, 1, 0)))
    assert (offscreen.draw(palette, SLANTED) != before).any()
    assert sorted_rows == [1, 1], "once for the camera and once for the light"
    assert uploaded == [palette.render_scene.table.records.itemsize]


def test_a_hidden_slot_comes_back(offscreen):
    palette = palette_of(collider_slot("a"))
    shown = offscreen.draw(palette)
    palette.render_scene.set_flagged(InstanceFlag.HIDDEN, ["a"])
    hidden = offscreen.draw(palette)
    palette.render_scene.set_flagged(InstanceFlag.HIDDEN, [])
    assert (offscreen.draw(palette) == shown).all()
    assert (hidden == offscreen.draw(palette_of())).all()


def test_a_far_instance_is_still_a_point(offscreen):
    assert 1 <= offscreen.covered(collider_slot("a", (1, 1, 0), Sphere(0.005))).sum() <= 4


def live_objects():
    kinds = GL.glIsBuffer, GL.glIsTexture, GL.glIsVertexArray, GL.glIsFramebuffer, GL.glIsProgram
    return [sum(bool(is_live(name)) for name in range(1, 600)) for is_live in kinds]


def test_gl_objects_are_freed(offscreen):
    def use(renderer):
        palette = palette_of(
            collider_slot("a", shape=Mesh(NOTCH)), collider_slot("b", shape=Sphere())
        )
        renderer.draw(palette, SLANTED, palette.render_scene.rows(["a"]))
        return live_objects()

    before = offscreen.run(live_objects)
    renderer = offscreen.run(Renderer)
    counts = [offscreen.run(use, renderer) for _ in range(3)]
    offscreen.run(renderer.close)
    assert counts[0] == counts[2] != before
    assert offscreen.run(live_objects) == before
