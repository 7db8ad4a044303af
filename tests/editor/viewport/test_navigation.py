import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from tangency.scene.edits import SetField
from tangency.scene.scene import Scene
from tests.editor.render.builders import ACTIVE, collider_slot
from tests.editor.viewport.driver import LEFT, NO_MODIFIER, Button, Key, Modifier


@pytest.mark.parametrize(
    ("button", "modifiers"), [(Button.MiddleButton, NO_MODIFIER), (LEFT, Modifier.AltModifier)]
)
def test_orbit(open_on, button, modifiers):
    view = open_on(collider_slot("a"))
    view.drag((320, 200), (270, 250), button, modifiers)
    assert (view.camera.yaw, view.camera.pitch) == pytest.approx((35, -45))
    assert view.camera.target == (0, 0, 0) and view.selected == ()


def test_pan_keeps_the_scene_under_the_mouse(open_on):
    view = open_on(collider_slot("a"))
    view.drag((0, 0, 0), (400, 120), Button.MiddleButton, Modifier.ShiftModifier)
    assert view.pixel((0, 0, 0)) == pytest.approx((400, 120), abs=1)


def test_the_wheel_zooms_toward_the_mouse(open_on):
    view = open_on()
    spot = view.camera.axes[0] * 2
    before = view.pixel(spot)
    view.scroll(spot, 2)
    assert view.camera.distance == pytest.approx(10 * 0.85**2)
    assert view.pixel(spot) == pytest.approx(before, abs=1)


def test_flying_looks_around_and_moves_without_changing_the_tool(open_on):
    view = open_on()
    eye, tool = view.camera.eye, view.panel.toolbox.tool
    view.drag((320, 200), (220, 100), Button.RightButton, release=False)
    assert view.camera.eye == pytest.approx(eye)
    assert (view.camera.yaw, view.camera.pitch) == pytest.approx((50, 0))
    view.hold(Key.Key_E)
    view.until(lambda: view.camera.eye[1] > eye[1] + 0.2)
    view.release_key(Key.Key_E)
    risen = view.camera.eye
    view.hold(Key.Key_W)
    view.until(lambda: (view.camera.eye - risen) @ view.camera.forward > 0.2)
    view.release_key(Key.Key_W)
    view.release((220, 100), Button.RightButton)
    assert view.camera.eye[1] == pytest.approx(risen[1])
    assert view.panel.toolbox.tool is tool


def test_f_frames_the_selection_and_shift_f_everything(open_on):
    view = open_on(collider_slot("a"), collider_slot("far", (100, 2, 0)))
    view.document.selection.set(["far"])
    view.tap(Key.Key_F)
    assert view.camera.target == pytest.approx((100, 2, 0)) and view.camera.distance < 6
    view.tap(Key.Key_F, Modifier.ShiftModifier)
    assert all(0 < view.pixel(each)[0] < 640 for each in ((0, 0, 0), (100, 2, 0)))


def test_opening_a_scene_frames_it(open_on):
    view = open_on()
    view.document.open(Scene([collider_slot("a", (500, 0, 0), collider={"type": ACTIVE})]))
    view.settle()
    assert view.color_at((500.2, 0.2, 0.5)).argmax() == 2 and view.camera.distance < 10


def test_side_views_are_orthographic_until_the_next_orbit(open_on):
    view = open_on()
    view.tap(Key.Key_7)
    assert view.pixel((1, 5, 0)) == pytest.approx(view.pixel((1, -5, 0)))
    view.tap(Key.Key_3)
    assert view.camera.forward == pytest.approx((-1, 0, 0))
    view.drag((320, 200), (300, 220), Button.MiddleButton)
    assert not view.camera.orthographic
    view.tap(Key.Key_5)
    view.drag((320, 200), (300, 220), Button.MiddleButton)
    assert view.camera.orthographic


def test_the_axis_widget_turns_the_view(open_on):
    view = open_on(collider_slot("a"))
    view.document.selection.set(["a"])
    axes = view.panel.hud.axes
    view.click_on(axes, axes.ends()["Right"].toPoint())
    assert view.camera.orthographic and view.camera.forward == pytest.approx((-1, 0, 0))
    view.click_on(axes, axes.ends()["Right"].toPoint())
    assert view.camera.forward == pytest.approx((1, 0, 0))
    corner = np.array(axes.pos().toTuple()) + 10
    view.drag(corner, corner + np.array((20, 0)))
    assert view.camera.yaw == pytest.approx(252) and view.selected == ("a",)


def test_the_drop_point_is_on_a_surface_or_else_the_grid(open_on):
    view = open_on(collider_slot("a", (0, 0, 0), scale=(9, 2, 9)))
    assert view.panel.drop_surface().point[1] == pytest.approx(1)
    x, y = view.pixel((-6, 0, -6)).round().astype(int).tolist()
    view.document.hidden.set(["a"])
    inside = view.panel.canvas.mapTo(view.panel, QPoint(x, y))
    assert view.panel.drop_surface(inside).point == pytest.approx((-6, 0, -6), abs=0.1)


def test_an_idle_editor_draws_nothing_and_a_burst_of_edits_draws_once(open_on, qtbot):
    view = open_on(collider_slot("a"))
    canvas = view.panel.canvas
    view.click((0, 0, 0))
    view.move((50, 50))
    qtbot.wait(200)
    drawn = canvas.frames_drawn
    view.move((60, 60))
    qtbot.wait(200)
    assert canvas.frames_drawn == drawn
    for x in range(20):
        view.document.apply("Move", SetField("a", ("position",), (x / 10, 0, 0)))
    view.until(lambda: canvas.frames_drawn > drawn)
    assert canvas.frames_drawn == drawn + 1


def test_the_picture_survives_a_move_to_another_window(open_on, show):
    view = open_on(collider_slot("a", collider={"type": ACTIVE}))
    before = view.picture()
    holder = show(QWidget())
    view.panel.setParent(holder)
    view.panel.show()
    assert (view.picture() == before).all()
    view.panel.setParent(None)
