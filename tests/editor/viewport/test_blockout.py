"""Boxes, rooms, stairs, ramps and cutouts, dragged out with the mouse."""

import numpy as np
import pytest

from tangency.geometry.transforms import from_euler, rotate
from tangency.scene.components import Cutout
from tangency.scene.shapes import Box, Ramp, Stairs
from tangency_editor.viewport.extents import bounds_of
from tests.editor import gui
from tests.editor.render.builders import collider_slot
from tests.editor.viewport.driver import Button, Key, Modifier

FLOOR = collider_slot("floor", (0, -0.5, 0), Box((12, 1, 12)))
WALL = collider_slot("wall", (0, 1.5, 0), Box((6, 3, 0.2)))


def bounds(view, slot_id):
    return bounds_of(view.panel.presenter.render_scene, [slot_id]).round(6).tolist()


def steps(view):
    return [step.label for step in view.document.history.done]


def sizes_shown(view):
    view.settle()
    return [each.text() for each in view.panel.hud.labels.captions if each.isVisible()]


def test_a_box_is_dragged_out_on_the_grid_with_its_sizes_shown(open_on):
    view = open_on()
    view.tap(Key.Key_B)
    empty = view.color_at((0, 1, 0))
    view.drag((-1.1, 0, -0.9), (1.9, 0, 0.6))
    view.move((1.9, 2.1, 0.6))
    assert sizes_shown(view) == ["3 m", "2 m", "1.5 m"]
    assert view.color_at((0, 1, 0))[2] > empty[2] + 25 and not view.document.scene.slots
    view.click((1.9, 2.1, 0.6))
    assert bounds(view, "box") == [[-1, 0, -1], [2, 2, 0.5]]
    assert view.document.scene.slot("box").colliders[0].character_collider
    assert (steps(view), view.selected, sizes_shown(view)) == (["Add Box"], ("box",), [])
    view.drag((0.5, 2, -0.25), (0.5, 1.1, -0.25))  # The dot on its top.
    assert bounds(view, "box") == [[-1, 0, -1], [2, 1, 0.5]]


def test_a_box_stands_out_from_a_wall_or_sinks_below_the_grid(open_on):
    view = open_on(WALL)
    view.tap(Key.Key_B)
    view.draw_out((-2, 1, 0.1), (-1, 1.5, 0.1), (0, 0, 1.4))
    assert bounds(view, "box") == [[-2, 1, 0.1], [-1, 1.5, 1.5]]
    view.draw_out((1, 0, 1), (3, 0, 3), (0, -1, 0))
    assert bounds(view, "box2") == [[1, -1, 1], [3, 0, 3]]


def test_a_box_on_a_turned_wall_lies_flat_against_it(open_on):
    turn = tuple(from_euler((0, 30, 0)).tolist())
    view = open_on(collider_slot("wall", (0, 1.5, 0), Box((6, 3, 0.2)), rotation=turn))
    view.tap(Key.Key_B)
    view.drag(rotate(turn, (0, 1, 0.1)), rotate(turn, (2, 2, 0.1)))
    view.tap(Key.Key_Return)
    box = view.document.scene.slot("box")
    assert box.rotation == pytest.approx(turn) and box.colliders[0].shape == Box((2, 1, 0.5))
    assert box.position @ rotate(turn, (0, 0, 1)) == pytest.approx(0.35, abs=1e-5)


def test_from_the_top_up_the_screen_is_taller(open_on):
    view = open_on()
    view.tap(Key.Key_7)
    view.tap(Key.Key_B)
    view.draw_out((-2, 0, -1), (1, 0, 1), (0, 0, -2.5))
    assert bounds(view, "box") == [[-2, 0, -1], [1, 2.5, 1]]


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("way", ["escape", "right button"])
def test_a_sketch_can_be_cancelled_at_either_stage(open_on, way, released):
    view = open_on()
    view.tap(Key.Key_B)
    view.drag((-1, 0, -1), (2, 0, 1), release=released)
    assert sizes_shown(view)
    view.tap(Key.Key_Escape) if way == "escape" else view.drag(*[(9, 9)] * 2, Button.RightButton)
    view.release((2, 0, 1))
    view.click((2, 1, 1))
    assert not (view.document.scene.slots or steps(view) or sizes_shown(view))


def test_a_room_has_a_floor_four_walls_and_a_ceiling_if_asked(open_on):
    view = open_on()
    view.tap(Key.Key_B, Modifier.ShiftModifier)
    gui.click(view.panel.hud.room_bar.ceiling)
    view.draw_out((-3, 0, -2), (2, 0, 2), (0, 1, 0))
    children = view.document.scene.children("room")
    assert {view.document.scene.slot(each).name: bounds(view, each) for each in children} == {
        "Floor": [[-3, -0.25, -2], [2, 0, 2]],
        "North Wall": [[-3, 0, -2], [2, 4, -1.75]],
        "South Wall": [[-3, 0, 1.75], [2, 4, 2]],
        "West Wall": [[-3, 0, -1.75], [-2.75, 4, 1.75]],
        "East Wall": [[1.75, 0, -1.75], [2, 4, 1.75]],
        "Ceiling": [[-3, 4, -2], [2, 4.25, 2]],
    }
    assert steps(view) == ["Add Room"]


@pytest.mark.parametrize(
    ("modifier", "end", "turns", "shape", "uphill"),
    [
        (Modifier.NoModifier, (3, 0, 1), 0, Stairs(1, 1.5, 3), (1, 0, 0)),
        (Modifier.NoModifier, (3, 0, 1), 1, Stairs(3, 1.5, 1), (0, 0, -1)),
        (Modifier.ShiftModifier, (-2, 0, 3), 0, Ramp(2, 1.5, 3), (0, 0, 1)),
    ],
)
def test_stairs_and_ramps_climb_the_way_of_the_drag(open_on, modifier, end, turns, shape, uphill):
    view = open_on(FLOOR)
    view.tap(Key.Key_K, modifier)
    view.drag((0, 0, 0), end)
    view.move(np.add(end, (0, 1.5, 0)))
    for _ in range(turns):
        view.tap(Key.Key_R)
    assert {f"Run {shape.run} m", "Rise 1.5 m"} < set(sizes_shown(view))
    view.tap(Key.Key_Return)
    slot = view.document.scene.slot(view.selected[0])
    assert slot.colliders[0].shape == shape
    assert slot.position == (end[0] / 2, 0, end[2] / 2)
    assert rotate(slot.rotation, (0, 0, -1)) == pytest.approx(uphill, abs=1e-9)


def opening(view, slot_id):
    """The corners of a cutout in the world."""
    world = view.document.world_matrix(slot_id)
    half = abs(world[:3, :3]) @ view.document.scene.slot(slot_id).enabled(Cutout).shape.size / 2
    return np.round([world[:3, 3] - half, world[:3, 3] + half], 6).tolist()


@pytest.mark.parametrize(
    "wall",
    [WALL, collider_slot("wall", (0, 1.5, 0), rotation=(0, 1, 0, 1), scale=(0.2, 3, 6))],
    ids=["plain", "turned and scaled"],
)
def test_a_cutout_near_the_floor_is_a_door_and_stays_editable(open_on, wall):
    view = open_on(FLOOR, wall)
    view.tap(Key.Key_X)
    view.drag((1, 1, 0.1), (4, 2, 0.1))
    assert opening(view, "window") == [[1, 1, -0.2], [3, 2, 0.2]]
    view.drag((-2, 2, 0.1), (-1, 0.4, 0.1))
    assert opening(view, "door") == [[-2, 0, -0.2], [-1, 2, 0.2]]
    assert list(view.document.scene.children("wall")) == ["window", "door"]
    view.drag((-1, 1, 0), (-0.4, 1, 0))
    assert opening(view, "door") == [[-2, 0, -0.2], [-0.5, 2, 0.2]]
    assert steps(view) == ["Add Window", "Add Door", "Resize cutout"]
    assert bounds(view, "wall") == [[-3, 0, -0.1], [3, 3, 0.1]]
    view.tap(Key.Key_Q)
    view.click((2, 1.5, 0.1))
    assert view.selected == ("window",)


def test_a_door_reaches_a_raised_floor_and_goes_through_walls_that_are_back_to_back(open_on):
    view = open_on(
        WALL,
        collider_slot("behind", (0, 1.5, -0.25), Box((5, 3, 0.3))),
        collider_slot("crate", (0.5, 1.2, -0.6), Box((0.4, 0.4, 0.4))),
        collider_slot("stage", (0, 0.35, 1.1), Box((6, 0.7, 2))),
    )
    view.tap(Key.Key_X)
    view.drag((0.4, 1.1, 0.1), (1.5, 2.5, 0.1))
    assert {view.document.scene.slot(it).parent: opening(view, it) for it in view.selected} == {
        "wall": [[0.5, 0.7, -0.2], [1.5, 2.5, 0.2]],
        "behind": [[0.5, 0.7, -0.5], [1.5, 2.5, 0]],
    }
    assert steps(view) == ["Add Door"]


def test_the_ruler_measures_between_corners_and_changes_nothing(open_on):
    view = open_on(collider_slot("a", (0.13, 0.07, 0), Box((4, 3, 1))))
    view.tap(Key.Key_M)
    view.drag(view.pixel((-1.87, -1.43, 0.5)) + 3, view.pixel((2.13, 1.57, 0.5)) - 3)
    assert sizes_shown(view) == ["5 m"]
    assert view.panel.hud.report.text().startswith("5 m: 4 m across and 3 m up.")
    view.tap(Key.Key_Escape)
    assert not (sizes_shown(view) or steps(view) or view.selected)
