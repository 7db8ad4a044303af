"""Cut walls, cutouts, slopes and one-way arrows, as they are drawn and picked."""

import numpy as np
import pytest

from tangency import AddSlots, Mover, Ramp, SetField, Stairs, Visual, World
from tangency_editor.render.camera import Ray
from tangency_editor.render.one_way_arrows import draw_one_way_arrows
from tangency_editor.render.palette import ViewMode
from tangency_editor.render.picking import nearest_opaque, picks_along
from tangency_editor.viewport.nearby_world import NearbyWorld
from tests.editor.render.builders import edit, palette_of
from tests.runtime.blockout.building import (
    DOOR_VOLUME,
    WALL_VOLUME,
    door,
    is_open,
    turn,
    volume,
    wall,
)
from tests.scenes import box, scene, thing


def ray_at(x):
    return Ray(np.array([x, 1.0, 5]), np.array([0, 0, -1.0]))


def picked(palette, x):
    return [each.slot for each in picks_along(palette, ray_at(x))]


def volumes(palette, slot_id):
    return [volume(palette.render_scene.mesh(row)) for row in palette.render_scene.rows([slot_id])]


def test_the_collider_and_the_visual_are_both_drawn_cut():
    palette = palette_of(wall(Visual(shape=box(6, 3, 0.2)), scale=(-2, 1, 1)), door())
    left = WALL_VOLUME - DOOR_VOLUME
    assert volumes(palette, "wall") == pytest.approx([2 * left, left])


def test_a_click_in_the_hole_picks_the_cutout_which_the_game_does_not_show():
    palette = palette_of(wall(), door())
    assert (picked(palette, 0), picked(palette, 2)) == (["door"], ["wall"])
    assert nearest_opaque(palette, ray_at(0)) is None
    assert picked(palette_of(wall(), door(), mode=ViewMode.GAME), 0) == []


def test_dragging_a_cutout_reuses_models_and_leaves_other_walls_alone():
    other = wall(id="other", position=(9, 1.5, 0)), door(id="hatch", parent="other", x=1)
    palette = palette_of(wall(), door(), *other)
    for x in np.linspace(0, 2, 150).tolist():
        edit(palette, SetField("door", ("position", 0), x))
    assert palette.render_scene.table.models.max() < 40
    assert [picked(palette, x) for x in (0, 2, 9, 10)] == [["wall"], ["door"], ["other"], ["hatch"]]


def test_a_hole_follows_its_cutout_in_play_and_back_again():
    slots = wall(Mover(((0, 0, -50),), speed=9)), door(Mover(((2, 0, 0),), "Once", speed=4))
    palette = palette_of(*slots)
    render_scene, w = palette.render_scene, World(palette.render_scene.scene, watch=True)
    first = w.frame()
    w.step(31)
    render_scene.show(w.frame())
    assert (picked(palette, 0), picked(palette, 2)) == (["wall"], ["door"])
    model = render_scene.table.models[render_scene.first_row("wall")]
    for _ in range(40):
        w.step(5)
        render_scene.show(w.frame())
        assert render_scene.table.models[render_scene.first_row("wall")] == model
    render_scene.show(first)
    assert (picked(palette, 0), picked(palette, 2)) == (["door"], ["wall"])


def test_slopes_are_drawn_to_size():
    palette = palette_of(thing("stairs", shape=Stairs(3, 1, 4)), thing("ramp", shape=Ramp(3, 1, 4)))
    assert volumes(palette, "stairs") + volumes(palette, "ramp") == pytest.approx([7.2, 6])


def test_an_arrow_leaves_the_solid_side_of_a_one_way_collider():
    palette = palette_of(
        thing("gate", (1, 2, 3), box(4, 0.2, 4), one_way=True, rotation=turn(z=-90))
    )
    shaft = draw_one_way_arrows(palette.render_scene).line_rows[0][0]
    assert shaft[:6] == pytest.approx((1.1, 2, 3, 1.6, 2, 3))
    edit(palette, SetField("gate", ("components", 0, "one_way"), False))
    assert not draw_one_way_arrows(palette.render_scene).line_rows


def test_the_editors_queries_see_cutouts_that_are_added_and_moved():
    level, nearby = scene(wall()), NearbyWorld()
    for change, expected in [
        (SetField("wall", ("name",), "Wall"), [False, False]),
        (AddSlots((door(),)), [True, False]),
        (SetField("door", ("position", 0), 2), [False, True]),
    ]:
        level.apply(change)
        nearby.follow([change])
        assert [is_open(nearby.world_with(level, ["wall"]), x) for x in (0, 2)] == expected
    nearby.release()
