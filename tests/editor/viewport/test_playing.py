"""The viewport during play, fed with frames that the tests make up."""

import math

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from tangency.behaviour.activity import Activity
from tangency.physics.hit import Hit
from tangency.player.user_input import SpringArm, UserInput, UserView
from tangency.scene.choices import Locomotion, Part
from tangency.scene.components import Body, BodyPart, Visual
from tangency.scene.edits import RemoveSlots
from tangency.scene.shapes import Box, Sphere
from tangency.simulation.step_log import QueryTrace
from tangency_editor.render.frame_drawing import CONTACT_COLORS, HIT_COLOR, LASER_COLOR
from tangency_editor.viewport.tools import Tool
from tangency_editor.widgets import style
from tests.editor.render.builders import ACTIVE, collider_slot, coloured, frame_of
from tests.editor.viewport.driver import Key

EYE = (0, 1.6, 0)
TOUCH = ("wall.c", "hero.c", True, (-1, 1.6, -4), (0, 0, 1))
LEVEL = (
    collider_slot("hero", (0, 1, 0), Box((1, 2, 1)), Visual(color=(1, 0, 0))),
    collider_slot(
        "hand",
        (0.8, 0.3, -2),
        Sphere(0.2),
        BodyPart(part=Part.RightHand),
        Visual(color=(1, 0, 0)),
        parent="hero",
    ),
    collider_slot("wall", (0, 2, -5), Box((30, 4, 2)), Visual(color=(0, 1, 0))),
)


def user_frame(locomotion=Locomotion.Walk, yaw=0.0, arm_length=4.5, **fields):
    hit = Hit((0, 1.6, -4), (0, 0, 1), 4.0, "wall.c", "wall")
    arm = SpringArm(EYE, -15.0, arm_length)
    user = UserView("hero", EYE, yaw, 0.0, locomotion, None, hit.point, hit, arm=arm)
    return frame_of(user=user, **fields)


@pytest.fixture
def play(open_on):
    def play(frame, *more, control=True):
        view = open_on(*LEVEL, *more)
        view.inputs = []
        view.panel.user_input.connect(view.inputs.append)
        view.document.begin_play()
        view.panel.take_control(control)
        view.document.show_frame(frame)
        view.settle()
        return view

    return play


def border_color(view):
    view.settle()
    return view.panel.border.grab().toImage().pixelColor(1, 100)


def test_frames_move_things_and_stop_puts_them_back(open_on):
    view = open_on(collider_slot("a", collider={"type": ACTIVE}), collider_slot("coin", (-3, 0, 0)))
    authored = view.picture()
    view.document.begin_play()
    touch = ("a.c", "coin.c", True, (1, 2, 0), (0, 1, 0))
    view.document.show_frame(frame_of({"a": (3, 0, 0)}, [touch], edits=(RemoveSlots(("coin",)),)))
    assert view.color_at((3.2, 0.5, 0.2))[2] > 200
    assert view.color_at((0.2, 0.5, 0.2))[2] < 120 > view.color_at((-3.2, 0.5, 0.2))[2]
    assert coloured(view.color_at((1, 2, 0)), CONTACT_COLORS["Block"])
    view.click((3, 0, 0))
    assert view.selected == ("a",)
    assert view.panel.toolbox.handles()[0].shape.origin.tolist() == [3, 0, 0]
    view.document.selection.clear()
    view.document.end_play()
    assert (view.picture() == authored).all()


def test_play_and_pause_are_unmistakable(play):
    view = play(frame_of())
    badge = view.panel.hud.badge
    assert (border_color(view), badge.text()) == (QColor(style.GOOD), "PLAYING")
    view.panel.set_paused(True)
    assert (border_color(view), badge.text()) == (QColor(style.WARNING), "PAUSED")
    view.document.end_play()
    assert (border_color(view), badge.isVisible()) == (QColor(style.DEEP), False)


def test_keys_become_input_and_not_shortcuts(play):
    view = play(user_frame())
    for key in (Key.Key_W, Key.Key_A, Key.Key_Space, Key.Key_E):
        view.hold(key)
    keys = ("A", "E", "Space", "W")
    assert view.inputs[-1] == UserInput(move=(-1, 1, 1), jump=True, reach=True, keys=keys)
    for key in (Key.Key_W, Key.Key_A, Key.Key_Space, Key.Key_E):
        view.release_key(key)
    assert view.inputs[-1] == UserInput()
    assert view.panel.toolbox.tool is Tool.MOVE


@pytest.mark.parametrize(("control", "tool"), [(True, Tool.MOVE), (False, Tool.SCALE)])
def test_keys_reach_a_scene_with_no_user(play, control, tool):
    view = play(frame_of(), control=control)
    for key in (Key.Key_R, Key.Key_Left, Key.Key_Tab, Key.Key_F3):
        view.tap(key)
    pressed = [each.keys for each in view.inputs if each.keys]
    assert pressed == [("R",), ("Left",), ("Tab",)] and view.inputs[-1].keys == ()
    assert view.panel.toolbox.tool is tool and QWidget.mouseGrabber() is None


def test_losing_focus_lets_go_of_keys_and_mouse(play):
    view = play(user_frame())
    view.hold(Key.Key_W)
    view.panel.canvas.clearFocus()
    assert view.inputs[-1] == UserInput() and QWidget.mouseGrabber() is None
    view.release_key(Key.Key_W)


def test_the_mouse_looks_until_escape_frees_it(play):
    view = play(user_frame(yaw=90.0))
    assert QWidget.mouseGrabber() is view.panel.canvas
    assert view.camera.eye == pytest.approx(EYE) and view.camera.yaw == 90
    view.move((320, 200))
    start = view.inputs[-1] if view.inputs else UserInput(yaw=90.0)
    view.move((360, 180))
    assert (view.inputs[-1].yaw - start.yaw, view.inputs[-1].pitch - start.pitch) == pytest.approx(
        (-6, 3)
    )
    view.tap(Key.Key_Escape)
    assert view.camera.yaw == view.inputs[-1].yaw and QWidget.mouseGrabber() is None
    sent = len(view.inputs)
    view.move((300, 200))
    view.click((300, 200))
    assert len(view.inputs) == sent, "the click that takes the mouse back presses nothing"
    view.click((300, 200))
    assert [each.press for each in view.inputs[sent:]] == [True, False] and view.selected == ()
    view.document.end_play()
    view.settle()
    assert QWidget.mouseGrabber() is None and view.camera.distance == 10


def test_m_asks_for_the_next_locomotion_and_the_keys_are_shown(play):
    view = play(user_frame(Locomotion.Fly))
    view.tap(Key.Key_M)
    assert [each.locomotion for each in view.inputs] == [Locomotion.NoClip, None]
    view.hold(Key.Key_Shift)
    assert view.inputs[-1].move == (0, -1, 0)
    view.release_key(Key.Key_Shift)
    keys = view.panel.hud.keys
    assert all(word in keys.text() for word in ("WASD", "Space", "Fly", "Esc"))
    assert view.panel.canvas.rect().contains(keys.geometry()) and keys.isVisible()


def test_first_person_shows_the_hand_and_third_person_the_body(play):
    view = play(user_frame())
    assert view.color_at((-1, 1, -4)).argmax() == 1 and view.color_at((0.8, 1.3, -2)).argmax() == 0
    view.tap(Key.Key_V)
    assert view.camera.eye[2] > 4 and view.color_at((0, 1, 0.5)).argmax() == 0


def test_a_head_with_no_visual_is_not_drawn_in_third_person(play):
    head = collider_slot("head", (2, 0.6, -2), Sphere(0.4), BodyPart(Part.Head), parent="hero")
    view = play(user_frame(), head)
    view.tap(Key.Key_V)
    red, green, blue = view.color_at((2, 1.6, -2))
    assert green > 100 and max(red, blue) < 40, "the green wall shows where the head is"


def test_the_keys_are_listed_at_first_and_whenever_the_mouse_is_free(play):
    view = play(user_frame())
    for time, is_listed in ((5.0, True), (7.0, False)):
        view.document.show_frame(user_frame(time=time))
        view.settle()
        assert view.panel.hud.keys.isVisible() == is_listed
    view.tap(Key.Key_Escape)
    view.settle()
    assert view.panel.hud.keys.isVisible()


def test_the_third_person_camera_comes_in_at_once_and_backs_out_gently(play):
    view = play(user_frame())
    view.tap(Key.Key_V)
    for time, clear, distance in ((1.0, 1.0, 1.0), (1.25, 4.5, 2.5), (2.0, 4.5, 4.5)):
        view.document.show_frame(user_frame(arm_length=clear, time=time))
        view.settle()
        assert math.dist(view.camera.eye, EYE) == pytest.approx(distance)


def test_a_game_shows_the_laser_but_no_contacts_until_asked(play):
    view = play(user_frame(touches=[TOUCH]))
    assert coloured(view.color_at((0, 1.6, -4)), LASER_COLOR)
    assert not coloured(view.picture(), CONTACT_COLORS["Block"]).any()
    assert not view.panel.hud.legend.isVisible()
    view.tap(Key.Key_G)
    assert coloured(view.color_at(TOUCH[3]), CONTACT_COLORS["Block"])
    assert view.panel.hud.legend.isVisible()


def test_simulate_keeps_the_editors_camera_until_control_is_taken(play):
    view = play(user_frame(), control=False)
    view.tap(Key.Key_S)
    assert view.camera.distance == 10 and all(each.move == (0, 0, 0) for each in view.inputs)
    view.click_on(view.panel.tool_strip.widgetForAction(view.panel.commands.control))
    assert view.camera.eye == pytest.approx(EYE)


def test_screen_text_is_shown_as_plain_text_inside_the_picture(play):
    view = play(frame_of(activity=Activity(screen_text=("<h1>Score 3", "and a long line " * 9))))
    label = view.panel.hud.screen_text
    assert label.isVisible() and label.text().startswith("<h1>Score 3\n")
    assert label.textFormat() == Qt.TextFormat.PlainText
    assert view.panel.canvas.rect().contains(label.geometry())
    view.document.end_play()
    view.settle()
    assert not label.isVisible()


def test_a_ray_that_is_cast_once_stays_long_enough_to_be_seen(play):
    hit = Hit((3, 1, 0), (0, 1, 0), 2.0, "wall.c", "wall")
    view = play(frame_of(queries=(QueryTrace((3, 3, 0), (3, 0, 0), 0.0, hit),)))
    for time, seen in ((0.02, True), (1.0, True), (2.0, False)):
        view.document.show_frame(frame_of(time=time))
        assert coloured(view.color_at(hit.point), HIT_COLOR) == seen


def test_a_body_parented_to_the_user_shows_in_first_person(play):
    def blue(id, x, *more):
        looks = Visual(color=(0, 0, 1))
        return collider_slot(id, (x, 0.6, -2), Sphere(0.2), looks, *more, parent="hero")

    view = play(user_frame(), blue("lamp", -0.5, Body(motion="kinematic")), blue("hat", 0.4))
    lamp, hat = view.color_at((-0.5, 1.6, -2)), view.color_at((0.4, 1.6, -2))
    assert lamp[2] > lamp[1] and hat[1] > hat[2]
