import numpy as np
import pytest
from PySide6.QtWidgets import QDoubleSpinBox

from tangency.geometry.transforms import from_euler, to_euler
from tangency.scene.components import Body, Collider, Mover, Visual
from tangency.scene.edits import RemoveSlots
from tangency.scene.shapes import Box, Capsule, Sphere
from tangency.scene.slot import Slot
from tangency_editor.render.palette import SELECTION_COLOR, Overlay
from tangency_editor.viewport.tools import Tool
from tangency_editor.viewport.waypoint_gizmo import PATH_COLOR
from tests.editor.render.builders import ACTIVE, TRIGGER, collider_slot, coloured
from tests.editor.viewport.driver import Button, Key, Modifier

ROW = (
    collider_slot("a", (-3, 0, 0)),
    collider_slot("b"),
    collider_slot("c", (3, 0, 0), collider={"type": TRIGGER}),
)
SKY = (300, 15)


def selecting(open_on, slot, *others):
    view = open_on(slot, *others)
    view.document.selection.set([slot.id])
    return view


def drag_by(view, handle, shift, **options):
    """Drags a handle as far on the screen as `shift` is in the world."""
    shape = next(each.shape for each in view.panel.toolbox.handles() if each.name == handle)
    start = shape.at(view.panel.presenter.view, 0.9)[0] if hasattr(shape, "tip") else shape.origin
    view.drag(start, start + shift, **options)


def test_a_click_selects_and_outlines_and_the_sky_clears(open_on):
    view = open_on(*ROW)
    view.click((3, 0, 0))
    assert view.selected == ("c",)
    columns = np.nonzero(coloured(view.picture(), SELECTION_COLOR, 4))[1]
    assert columns.min() < view.pixel((3, 0, 0))[0] < columns.max() < columns.min() + 100
    view.click(SKY)
    assert view.selected == ()


def test_shift_click_toggles_and_escape_clears(open_on):
    view = open_on(*ROW)
    view.click((-3, 0, 0))
    view.click((3, 0, 0), Modifier.ShiftModifier)
    assert view.selected == ("a", "c")
    view.click((-3, 0, 0), Modifier.ControlModifier)
    assert view.selected == ("c",)
    view.tap(Key.Key_Escape)
    assert view.selected == ()


def test_clicking_again_reaches_what_is_inside_a_trigger(open_on):
    view = open_on(
        collider_slot("zone", shape=Box((3, 3, 3)), collider={"type": TRIGGER}),
        collider_slot("coin"),
    )
    seen = []
    for _ in range(3):
        view.click((0, 0, 0))
        seen += view.selected
    assert seen == ["zone", "coin", "zone"]
    assert not view.document.history.done


def test_a_volume_around_the_camera_does_not_take_clicks_from_what_is_beyond_it(open_on):
    view = open_on(
        collider_slot("fog", (3, 5, 8), Sphere(3), collider={"type": TRIGGER}), collider_slot("a")
    )
    view.click((0, 0, 0))
    assert view.selected == ("a",)


def test_a_box_selects_several_but_nothing_hidden_or_locked(open_on):
    view = open_on(*ROW, collider_slot("child", (0, 1, 0), parent="a"))
    view.drag((100, 60), (370, 300))
    assert set(view.selected) == {"a", "child", "b"}
    view.drag((600, 330), (400, 150), modifiers=Modifier.ShiftModifier)
    assert len(view.selected) == 4
    view.document.locked.set(["a"])
    view.document.hidden.set(["b"])
    view.drag((100, 60), (600, 330))
    assert view.selected == ("c",)
    for place in ((-3, 1, 0), (0, 0, 0)):
        view.click(place)
        assert view.selected == ()


def test_a_move_is_one_undo_step(open_on):
    view = selecting(open_on, collider_slot("a", collider={"type": ACTIVE}))
    drag_by(view, "X", (2, 0, 0))
    assert view.document.scene.slot("a").position == pytest.approx((2, 0, 0), abs=0.05)
    assert [step.label for step in view.document.history.done] == ["Move"]
    assert view.color_at((1.7, -0.3, 0.5))[2] > 140
    view.document.undo()
    assert view.document.scene.slot("a").position == (0, 0, 0)
    assert view.color_at((1.7, -0.3, 0.5))[2] < 140


def test_a_move_snaps_to_the_grid_and_ctrl_inverts_the_snap_button(open_on):
    view = selecting(open_on, collider_slot("a"))
    drag_by(view, "Y", (0, 1.1, 0))
    assert view.document.scene.slot("a").position == (0, 1, 0)
    view.panel.tool_strip.findChild(QDoubleSpinBox, "metres").setValue(4)
    view.tap(Key.Key_BracketLeft)
    drag_by(view, "X", (1.6, 0, 0))
    assert view.document.scene.slot("a").position == (2, 1, 0)
    drag_by(view, "X", (-0.7, 0, 0), modifiers=Modifier.ControlModifier)
    assert view.document.scene.slot("a").position[0] == pytest.approx(1.3, abs=0.05)
    view.tap(Key.Key_Y)
    drag_by(view, "X", (-0.7, 0, 0), modifiers=Modifier.ControlModifier)
    assert view.document.scene.slot("a").position == (0, 1, 0)


def test_a_move_snaps_to_the_vertex_under_the_mouse(open_on):
    view = selecting(open_on, collider_slot("a", (-2, 0, 0)), collider_slot("b", (2.13, 0.21, 0)))
    corner = view.pixel((1.63, 0.71, 0.5)) + (4, -3)
    view.tap(Key.Key_V)
    view.drag((-2, 0, 0), corner)
    assert view.document.scene.slot("a").position == (1.13, 0.21, 0)
    view.document.undo()
    view.drag((-1, 0, 0), corner)  # By the X arrow.
    assert view.document.scene.slot("a").position == (1.13, 0, 0)


def test_a_move_snaps_to_the_surface_under_the_mouse(open_on):
    table = collider_slot("table", (2, 0.13, 0), Box((3, 2, 3)))
    view = selecting(open_on, collider_slot("a", (-3, 0, 0), Box((1, 0.6, 1))), table)
    view.tap(Key.Key_U)
    view.drag((-3, 0, 0), (2.4, 1.13, 0.6))
    assert view.document.scene.slot("a").position == (2.5, 1.43, 0.5)
    view.drag((2.5, 1.43, 0.5), (1.1, 0.1, 1.5))
    assert view.document.scene.slot("a").position == (1, 0, 2)


@pytest.mark.parametrize("way", ["escape", "right button"])
def test_a_drag_can_be_cancelled(open_on, way):
    view = selecting(open_on, collider_slot("a"))
    drag_by(view, "X", (2, 0, 0), release=False)
    assert view.panel.hud.report.text().endswith("Move 2, 0, 0 m")
    if way == "escape":
        view.tap(Key.Key_Escape)
    else:
        view.drag((400, 200), (400, 200), Button.RightButton)
    view.move((500, 200))
    view.release((500, 200))
    assert view.document.scene.slot("a").position == (0, 0, 0)
    assert not view.document.history.done and view.selected == ("a",)


def test_a_slot_that_goes_in_mid_drag_does_no_harm(open_on):
    view = selecting(open_on, collider_slot("a"))
    drag_by(view, "X", (1, 0, 0), release=False)
    view.document.apply("Delete", RemoveSlots(("a",)))
    view.move((500, 200))
    view.release((500, 200))
    assert not view.document.scene.slots


def test_t_switches_to_local_axes(open_on):
    view = selecting(open_on, collider_slot("a", rotation=tuple(from_euler((0, 0, 90)).tolist())))
    view.tap(Key.Key_T)
    drag_by(view, "X", (0, 2, 0))
    assert view.document.scene.slot("a").position == (0, 2, 0)


def test_a_parent_and_its_child_move_once_and_a_locked_slot_stays(open_on):
    view = open_on(
        collider_slot("a"),
        collider_slot("child", (0, 1, 0), parent="a"),
        collider_slot("fixed", (0, 0, -2)),
    )
    view.document.locked.set(["fixed"])
    view.document.selection.set(["a", "child", "fixed"])
    drag_by(view, "X", (1, 0, 0))
    positions = [slot.position for slot in view.document.scene.slots.values()]
    assert positions == [(1, 0, 0), (0, 1, 0), (0, 0, -2)]


def test_rotate_and_scale(open_on):
    view = selecting(open_on, collider_slot("a"))
    view.tap(Key.Key_E)
    size = view.panel.toolbox.handles()[0].shape.size(view.panel.presenter.view)
    view.drag(
        np.array((0.5, 0, 0.866)) * size,
        np.array((0.866, 0, -0.5)) * size,
    )
    assert to_euler(view.document.scene.slot("a").rotation) == pytest.approx((0, 90, 0))
    view.tap(Key.Key_R)
    drag_by(view, "Y", (0, size / 2, 0))
    assert view.document.scene.slot("a").scale == (1, 1.5, 1)
    assert [step.label for step in view.document.history.done] == ["Rotate", "Scale"]


@pytest.mark.parametrize(
    ("shape", "handle", "shift", "reshaped", "offset"),
    [
        (Box(), "size +X", (1, 0, 0), Box((2, 1, 1)), (0.5, 0, 0)),
        (Sphere(), "radius -X", (-1, 0, 0), Sphere(1.5), (0, 0, 0)),
        (Capsule(), "height -Y", (0, -1, 0), Capsule(3), (0, -0.5, 0)),
        (Box(), "Offset X", (1, 0, 0), Box(), (1, 0, 0)),
    ],
)
def test_the_shape_tool(open_on, shape, handle, shift, reshaped, offset):
    view = selecting(open_on, collider_slot("a", shape=shape))
    view.tap(Key.Key_C)
    drag_by(view, handle, shift)
    collider = view.document.scene.collider("a.c")
    assert (collider.shape, collider.offset) == (reshaped, offset)
    assert len(view.document.history.done) == 1


def test_a_matching_visual_follows_a_dragged_face_and_children_stay(open_on):
    crate = collider_slot("a", (0, 0, 0), Box(), Visual(shape=Box()), scale=(2, 2, 2))
    view = open_on(crate, Slot("lid", parent="a", position=(0, 1, 0)))
    view.document.selection.set(["a"])
    view.tap(Key.Key_C)
    drag_by(view, "size +X", (2, 0, 0))
    crate, lid = view.document.scene.slots.values()
    assert [each.shape for each in crate.components] == [Box((2, 1, 1))] * 2
    assert (crate.position, crate.colliders[0].offset) == ((1, 0, 0), (0, 0, 0))
    assert (lid.position, len(view.document.history.done)) == ((-0.5, 1, 0), 1)


def test_the_shape_tool_takes_the_collider_that_was_clicked(open_on):
    view = open_on(
        collider_slot("a", (0, 0, 0), None, Collider(id="ball", shape=Sphere(), offset=(-3, 0, 0)))
    )
    view.click_on(view.panel.tool_strip.widgetForAction(view.panel.commands.tools[Tool.SHAPE]))
    view.click((-3, 0, 0))
    drag_by(view, "radius -X", (-0.5, 0, 0))
    assert [each.shape for each in view.document.scene.slot("a").colliders] == [Box(), Sphere(1)]


def test_a_movers_path_is_shown_and_its_waypoints_drag(open_on):
    view = open_on(collider_slot("lift", (0, 0, 0), None, Mover(waypoints=((-3, 2, 0),))))
    assert coloured(view.color_at((-3, 2, 0)), PATH_COLOR)
    view.click((0, 0, 0))
    view.tap(Key.Key_C)
    drag_by(view, "Waypoint 1 X", (1, 0, 0))
    assert view.document.scene.slot("lift").components[1].waypoints == ((-2, 2, 0),)


def test_page_down_drops_a_pile_on_the_floor(open_on):
    view = open_on(
        collider_slot("top", (0, 6, 0)),
        collider_slot("low", (0, 3, 0)),
        collider_slot("floor", shape=Box((6, 1, 6))),
    )
    view.document.selection.set(["top", "low"])
    view.settle()
    view.tap(Key.Key_PageDown)
    assert [slot.position[1] for slot in view.document.scene.slots.values()] == [2, 1, 0]
    assert len(view.document.history.done) == 1


def click_legend(view, name, **options):
    view.settle()
    legend = view.panel.hud.legend
    item = next(
        legend.item(i) for i in range(legend.count()) if legend.item(i).text().startswith(name)
    )
    view.click_on(legend.viewport(), legend.visualItemRect(item).center(), **options)


def test_the_legend_filters_what_is_drawn_and_picked(open_on):
    view = open_on(collider_slot("a", collider={"type": ACTIVE}), collider_slot("b", (3, 0, 0)))
    shown = view.picture()
    click_legend(view, "Active")
    assert view.color_at((0.2, 0.2, 0.5))[2] < 120
    view.click((0, 0, 0))
    assert view.selected == ()
    click_legend(view, "Active", modifiers=Modifier.ControlModifier)
    assert view.color_at((0.2, 0.2, 0.5))[2] > 140 > view.color_at((3, 0.5, 0))[2]
    click_legend(view, "Static")
    assert (view.picture() == shown).all()


@pytest.mark.parametrize(
    ("overlay", "field"), [(Overlay.PROFILE, "profile"), (Overlay.GROUP, "group")]
)
def test_overlays_colour_by_profile_and_group(open_on, overlay, field):
    view = open_on(
        collider_slot("a", (-2, 0, 0)), collider_slot("b", (2, 0, 0), collider={field: "<b>Game.X"})
    )
    assert np.ptp(view.color_at((2.2, 0.5, 0.2))) < 20
    view.panel.commands.overlays[overlay].trigger()
    assert np.ptp(view.color_at((2.2, 0.5, 0.2))) > 100 > np.ptp(view.color_at((-2.2, 0.5, 0.2)))
    assert view.panel.hud.legend.item(0).text() == "<b>Game.X (1)"


def test_the_response_overlay_follows_the_selection(open_on):
    view = open_on(
        collider_slot("ball", (-3, 0, 0), Sphere(), Body()),
        collider_slot("crate"),
        collider_slot("wall", (3, 0, 0)),
    )
    view.panel.commands.overlays[Overlay.RESPONSE].trigger()
    view.click((-3, 0, 0))
    red, _, blue = view.color_at((3.2, 0.5, 0.2))
    assert blue > red + 100, "a body is blocked by the wall"
    assert view.panel.hud.legend.item(0).text() == "Block (2)"
    view.click((0, 0, 0))
    assert view.color_at((3.2, 0.5, 0.2)).max() < 130, "two Static colliders ignore each other"
    assert view.color_at((-0.4, 0.5, 0.1)).min() > 200, "the selection is white"
