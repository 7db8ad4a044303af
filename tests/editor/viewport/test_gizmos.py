"""Handles dragged from pixel to pixel, with no widget."""

import numpy as np
import pytest

from tangency.geometry.transforms import from_euler, rotate
from tangency.scene.components import Mover
from tangency.scene.settings import Physics, Settings
from tangency.scene.shapes import (
    Box,
    Capsule,
    Cone,
    ConvexHull,
    Cylinder,
    Mesh,
    Ramp,
    Sphere,
    Stairs,
)
from tangency.scene.slot import Slot
from tangency_editor.render.camera import Camera, View
from tangency_editor.viewport.drop_to_floor import drop_distance
from tangency_editor.viewport.handles import NO_SNAP, DragInput, SnapSteps, handle_at
from tangency_editor.viewport.shape_gizmo import ShapeGizmo
from tangency_editor.viewport.transform_gizmo import TransformGizmo
from tangency_editor.viewport.waypoint_gizmo import waypoint_handles
from tests.editor.render.builders import NOTCH, TRIGGER, collider_slot, edit, palette_of

VIEW = View(Camera((0, 0, 0), 30, -30, 10), 800, 600)
SNAP = SnapSteps(0.5, 15, 0.1)
QUARTER_ABOUT_Y = tuple(from_euler((0, 90, 0)).tolist())


def drag(palette, handles, name, start, end, steps=NO_SNAP, both_sides=False, view=VIEW):
    """Drags a handle between the pixels of two points in the world."""
    handle = next(each for each in handles if each.name == name)
    delta = handle.shape.drag_delta(view, *map(tuple, view.project([start, end])))
    edit(palette, *handle.begin()(DragInput(delta, steps, both_sides)).edits)


def place(palette, slot_id):
    return palette.render_scene.world_matrix(slot_id)[:3, 3]


@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize(
    ("name", "start", "end", "expected"),
    [
        ("X", (1, 0, 0), (3.25, 0, 0), (2.25, 0, 0)),
        ("Y", (0, 1, 0), (0, -1, 0), (0, -2, 0)),
        ("Z", (0, 0, 1), (0, 0, 2), (0, 0, 1)),
        ("XZ", (0.5, 0, 0.5), (2.5, 0, -0.5), (2, 0, -1)),
        ("XY", (0.5, 0.5, 0), (1.5, 2.5, 0), (1, 2, 0)),
    ],
)
def test_a_move_keeps_the_handle_under_the_mouse(name, start, end, expected, orthographic):
    palette, view = (
        palette_of(collider_slot("a")),
        View(Camera((0, 0, 0), 30, -30, 10, orthographic), 800, 600),
    )
    drag(
        palette,
        TransformGizmo(palette.render_scene, ["a"], False).move_handles(view),
        name,
        start,
        end,
        view=view,
    )
    assert palette.render_scene.scene.slot("a").position == expected


@pytest.mark.parametrize(
    ("x", "width", "expected"),
    [(0.1, 1, 1.5), (3.25, 1, 4.5), (0.1, 0.2, 1.6), (0.75, 1.5, 2.25)],
)
def test_a_move_puts_the_origin_on_the_grid_unless_a_side_is_on_it(x, width, expected):
    palette = palette_of(collider_slot("a", (x, 0.3, 0), Box((width, 1, 1))))
    drag(
        palette,
        TransformGizmo(palette.render_scene, ["a"], False).move_handles(VIEW),
        "X",
        (1, 0.3, 0),
        (2.4, 0.3, 0),
        SNAP,
    )
    assert palette.render_scene.scene.slot("a").position == (expected, 0.3, 0)


def test_local_axes_turn_with_the_slot():
    palette = palette_of(collider_slot("a", rotation=QUARTER_ABOUT_Y))
    drag(
        palette,
        TransformGizmo(palette.render_scene, ["a"], True).move_handles(VIEW),
        "X",
        (0, 0, -1),
        (0, 0, -3),
    )
    assert place(palette, "a") == pytest.approx((0, 0, -2))


def test_a_child_of_a_turned_and_mirrored_parent_moves_along_the_world_axis():
    palette = palette_of(
        Slot("p", rotation=QUARTER_ABOUT_Y, scale=(2, 3, -4)), collider_slot("a", parent="p")
    )
    drag(
        palette,
        TransformGizmo(palette.render_scene, ["a"], False).move_handles(VIEW),
        "X",
        (1, 0, 0),
        (3, 0, 0),
    )
    assert place(palette, "a") == pytest.approx((2, 0, 0))


def test_several_slots_turn_about_their_middle():
    palette = palette_of(
        collider_slot("a", (1, 0, 0), scale=(-1, 2, 3)), collider_slot("b", (-1, 0, 0))
    )
    handles = TransformGizmo(palette.render_scene, ["a", "b"], False).rotate_handles()
    drag(palette, handles, "Y", (0, 0, 1), (1, 0, 0.1), SNAP)
    a = palette.render_scene.scene.slot("a")
    assert (a.position, place(palette, "b").tolist()) == ((0, 0, -1), [0, 0, 1])
    assert a.rotation == pytest.approx(QUARTER_ABOUT_Y) and a.scale == (-1, 2, 3)


def test_a_child_of_a_mirrored_parent_turns_the_way_of_the_mouse():
    palette = palette_of(Slot("p", scale=(-1, 1, 1)), collider_slot("a", parent="p"))
    drag(
        palette,
        TransformGizmo(palette.render_scene, ["a"], False).rotate_handles(),
        "Y",
        (0, 0, 1),
        (1, 0, 0),
    )
    assert palette.render_scene.world_matrix("a")[:3, 2] == pytest.approx((1, 0, 0), abs=1e-6)


def test_a_ring_seen_edge_on_rolls_like_a_wheel():
    palette, view = (
        palette_of(collider_slot("a")),
        View(Camera((0, 0, 0), 0, 0, 10, True), 800, 600),
    )
    handles = TransformGizmo(palette.render_scene, ["a"], False).rotate_handles()
    quarter_turn = handles[1].shape.size(view) * np.pi / 2
    drag(palette, handles, "Y", (0, 0, 0), (quarter_turn, 0, 0), view=view)
    assert rotate(palette.render_scene.scene.slot("a").rotation, (0, 0, 1)) == pytest.approx(
        (1, 0, 0), abs=1e-6
    )


@pytest.mark.parametrize(("pulled", "scale_x"), [(1, -4), (-0.5, -1), (-3, -0.02)])
def test_scaling_keeps_the_sign_and_never_reaches_zero(pulled, scale_x):
    palette = palette_of(collider_slot("a", scale=(-2, 1, 1)))
    handles = TransformGizmo(palette.render_scene, ["a"], True).scale_handles(VIEW)
    size = handles[1].shape.size(VIEW)
    drag(palette, handles, "X", (size, 0, 0), (size * (1 + pulled), 0, 0))
    assert palette.render_scene.scene.slot("a").scale == (scale_x, 1, 1)


def test_the_centre_scales_all_axes_and_spreads_several_slots():
    palette = palette_of(collider_slot("a", (1, 0, 0)), collider_slot("b", (-1, 0, 0)))
    handles = TransformGizmo(palette.render_scene, ["a", "b"], True).scale_handles(VIEW)
    up_and_right = VIEW.camera.axes[:2].sum(axis=0) / np.sqrt(2) * handles[0].shape.size(VIEW)
    drag(palette, handles, "All", (0, 0, 0), up_and_right)
    b = palette.render_scene.scene.slot("b")
    assert (b.scale, b.position) == ((2, 2, 2), (-2, 0, 0))


def test_each_part_of_the_move_gizmo_is_found_under_its_own_pixel():
    handles = TransformGizmo(
        palette_of(collider_slot("a")).render_scene, ["a"], False
    ).move_handles(VIEW)
    size = handles[0].shape.size(VIEW)
    spots = {
        "All": (0, 0, 0),
        "X": (0.8, 0, 0),
        "Y": (0, 0.8, 0),
        "Z": (0, 0, 0.8),
        "XZ": (0.37, 0, 0.37),
    }
    for name, spot in spots.items():
        assert handle_at(handles, VIEW, tuple(VIEW.project(np.array(spot) * size))).name == name
    assert handle_at(handles, VIEW, (20, 20)) is None


def test_an_arrow_that_points_at_the_camera_is_not_offered():
    view = View(Camera((0, 0, 0), 0, 0, 10, True), 800, 600)
    handles = TransformGizmo(
        palette_of(collider_slot("a")).render_scene, ["a"], False
    ).move_handles(view)
    assert {each.name for each in handles if each.shape.is_usable(view)} == {"All", "X", "Y", "XY"}


@pytest.mark.parametrize(
    ("shape", "name", "start", "end", "both_sides", "reshaped", "offset"),
    [
        (Box(), "size +X", (1, 0, 0), (3, 0, 0), False, Box((2, 1, 1)), (0.5, 0, 0)),
        (Box(), "size -Y", (0, -1, 0), (0, -2, 0), False, Box((1, 1.5, 1)), (0, -0.25, 0)),
        (Box(), "size +Z", (0, 0, 1), (0, 0, 2), True, Box((1, 1, 2)), (0, 0, 0)),
        (Box(), "size +X", (1, 0, 0), (-4, 0, 0), False, Box((0.01, 1, 1)), (-0.495, 0, 0)),
        (Sphere(), "radius -X", (-1, 0, 0), (-3, 0, 0), False, Sphere(1.5), (0, 0, 0)),
        (Capsule(), "height +Y", (0, 2, 0), (0, 3, 0), False, Capsule(2.5), (0, 0.25, 0)),
        (Capsule(), "height +Y", (0, 2, 0), (0, -2, 0), True, Capsule(1), (0, 0, 0)),
        (Cylinder(), "radius +Z", (0, 0, 1), (0, 0, 2), False, Cylinder(1, 1), (0, 0, 0)),
        (Cone(), "radius +X", (1, -1, 0), (2, -1, 0), False, Cone(1, 1), (0, 0, 0)),
        (Ramp(), "rise +Y", (0, 2, -2), (0, 4, -2), False, Ramp(2, 2, 2), (0, 0, 0)),
        (Ramp(), "rise -Y", (0, 0, 0), (0, -2, 0), False, Ramp(2, 2, 2), (0, -1, 0)),
        (Stairs(), "run +Z", (0, 0, 2), (0, 0, 4), False, Stairs(2, 1, 3), (0, 0, 0.5)),
        (Stairs(), "width -X", (-2, 1, 0), (-3, 1, 0), True, Stairs(3, 1, 2), (0, 0, 0)),
        (Mesh(NOTCH), "Offset Y", (0, 1, 0), (0, 2, 0), False, Mesh(NOTCH), (0, 0.5, 0)),
    ],
)
def test_a_colliders_handles_on_a_slot_of_scale_two(
    shape, name, start, end, both_sides, reshaped, offset
):
    palette = palette_of(collider_slot("a", shape=shape, scale=(2, 2, 2)))
    render_scene = palette.render_scene
    handles = ShapeGizmo(render_scene.scene.slot("a"), 0, render_scene.world_matrix("a")).handles()
    drag(palette, handles, name, start, end, both_sides=both_sides)
    collider = render_scene.scene.collider("a.c")
    assert (collider.shape, collider.offset) == (reshaped, offset)


def test_a_resized_face_lands_on_the_world_grid():
    palette = palette_of(slot := collider_slot("a", (0.2, 0, 0)))
    handles = ShapeGizmo(slot, 0, palette.render_scene.world_matrix("a")).handles()
    drag(palette, handles, "size +X", (0.7, 0, 0), (1.9, 0, 0), SNAP)
    assert palette.render_scene.scene.collider("a.c").shape == Box((2.3, 1, 1))


def test_a_waypoint_is_dragged_in_the_parents_axes():
    release_key = collider_slot(
        "a", (0, 1, 0), None, Mover(waypoints=((0, 1, 0), (1, 0, 0))), parent="p"
    )
    palette = palette_of(Slot("p", rotation=QUARTER_ABOUT_Y), release_key)
    drag(
        palette,
        waypoint_handles(palette.render_scene, release_key),
        "Waypoint 2 X",
        (0, 1, -2),
        (0, 1, -4),
    )
    assert palette.render_scene.scene.slot("a").components[1].waypoints == ((0, 1, 0), (3, 0, 0))


FLOOR = collider_slot("floor", (0, 0.5, 0), Box((20, 1, 20)))
TILTED = tuple(from_euler((0, 0, 45)).tolist())


@pytest.mark.parametrize(
    ("falling", "others", "fall"),
    [
        (collider_slot("a", (0, 5, 0)), [FLOOR], 3.5),
        (collider_slot("a", (0, 1.2, 0)), [FLOOR], -0.3),
        (collider_slot("a", (0, 5, 0), Capsule()), [FLOOR, collider_slot("roof", (0, 9, 0))], 3),
        (collider_slot("a", (0, 5, 0), rotation=TILTED), [FLOOR], 4 - np.sqrt(0.5)),
        (collider_slot("a", (0, 5, 0), ConvexHull(NOTCH)), [FLOOR], 3),
        (
            collider_slot("a", (0, 5, 0)),
            [FLOOR, collider_slot("z", (0, 3, 0), collider={"type": TRIGGER})],
            3.5,
        ),
        (collider_slot("a", (0, 5, 0), collider={"type": TRIGGER}), [FLOOR], 3.5),
        (
            collider_slot("a", (0, 5, 0)),
            [FLOOR, collider_slot("wall", (1, 3, 0), Box((1, 9, 9)))],
            3.5,
        ),
        (
            collider_slot("a", (0, 5, 0), Box((4, 1, 4))),
            [collider_slot("spike", (1, 1, 0.3), Cone(2, 0.2))],
            2.5,
        ),
        (
            collider_slot("a", (1, 5, 0), Box((9, 1, 0.1))),
            [collider_slot("beam", (0, 1, 1), Box((0.1, 1, 9)))],
            3,
        ),
        (
            collider_slot("a", (0, 5, 0), Sphere(1)),
            [collider_slot("ramp", shape=Box((20, 2, 20)), rotation=TILTED)],
            5 - 2 * np.sqrt(2),
        ),
        (collider_slot("a", (30, 5, 0)), [FLOOR], 4.5),
        (Slot("a", position=(0, 5, 0)), [FLOOR], 4),
    ],
)
def test_a_drop_ends_where_the_shapes_first_meet(falling, others, fall):
    palette = palette_of(falling, *others)
    assert drop_distance(palette, "a", palette.render_scene.rows(["a"])) == pytest.approx(
        fall, abs=1e-6
    )


def test_the_ground_stops_a_drop_short_of_a_cellar():
    palette = palette_of(
        collider_slot("a", (0, 5, 0)),
        collider_slot("cellar", (0, -5, 0)),
        settings=Settings(Physics(ground=True)),
    )
    assert drop_distance(palette, "a", palette.render_scene.rows(["a"])) == 4.5
