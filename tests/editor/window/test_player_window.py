"""`tangency play`, with a real simulation process."""

import pytest
from PySide6.QtWidgets import QWidget

from tangency.scene.components import Body, Grabbable, Script
from tangency.scene.presets import player_slots
from tangency.scene.scene import Scene
from tangency.scene.shapes import Box
from tangency_editor.window.player_window import PlayerWindow
from tests.editor.play.scenes import two_meshes
from tests.editor.render.builders import TRIGGER, collider_slot
from tests.editor.viewport.driver import Key, ViewportDriver


@pytest.fixture
def play(show):
    def play(*slots):
        window = show(PlayerWindow(Scene(slots)), 480, 320)
        return window, ViewportDriver(window.viewport)

    return play


def test_the_user_walks_into_a_trigger_presses_the_laser_and_restarts(play):
    window, view = play(
        *player_slots("hero", (0, 0, 0)),
        collider_slot(
            "floor", (0, -0.5, 0), Box((20, 1, 20)), collider={"character_collider": True}
        ),
        collider_slot("wall", (0, 2, -4), Box((20, 4, 1)), collider={"character_collider": True}),
        collider_slot("zone", (0, 1, -3), Box((4, 2, 2)), collider={"type": TRIGGER}),
    )
    contacts, named = [], []
    view.document.frame_shown.connect(lambda frame: contacts.extend(frame.events))
    view.document.frame_shown.connect(lambda frame: named.extend(frame.named_events))
    view.until(lambda: view.panel.control.user)
    assert window.windowTitle().endswith("Tangency") and not view.panel.tool_strip.isVisible()
    view.hold(Key.Key_W)
    view.until(
        lambda: any((e.phase, e.slot, e.other_slot) == ("Start", "zone", "hero") for e in contacts)
    )
    view.release_key(Key.Key_W)
    view.settle()
    assert view.camera.eye[2] < -1.4
    view.panel.control.capture(True)
    view.click((200, 150))
    view.until(lambda: any((each.name, each.slot) == ("LaserPressed", "wall") for each in named))
    view.tap(Key.Key_M)
    view.until(lambda: view.document.frame.user.locomotion == "Fly")

    view.tap(Key.Key_F7)
    assert window.session.paused and QWidget.mouseGrabber() is None
    view.tap(Key.Key_F5)
    view.until(lambda: view.document.frame)
    assert (
        view.document.frame.user.eye[2] == pytest.approx(0, abs=0.3) and not window.session.paused
    )
    window.close()
    assert window.session.process is None


def test_a_scene_that_cannot_run_says_why(play):
    window, view = play(
        collider_slot("a", (0, 0, 0), None, Script(path="coin.py", class_name="Coin"))
    )
    view.until(window.message.isVisible)
    assert "script" in window.message.text().lower() and not view.document.playing


def test_it_shows_how_far_the_meshes_are_prepared(play):
    window, view = play(*two_meshes().slots.values())
    view.until(lambda: view.document.frame)
    shown = []
    window.session.state_changed.connect(lambda: shown.append(window.message.text()))
    view.tap(Key.Key_F5)
    view.until(lambda: view.document.frame)
    assert "Preparing meshes: 20%" in shown
    assert not window.message.isVisible()


def test_the_user_picks_up_drops_and_throws_with_keys_and_a_hint(play):
    crate = collider_slot("crate", (0, 1.6, -2), Box((1, 1, 1)), Body(gravity_scale=0), Grabbable())
    floor = collider_slot(
        "floor", (0, -0.5, 0), Box((9, 1, 9)), collider={"character_collider": True}
    )
    _, view = play(*player_slots("hero"), floor, crate)
    named, hint = [], view.panel.hud.hint
    view.document.frame_shown.connect(lambda frame: named.extend(frame.named_events))

    def wait_for_hint(words):
        view.until(lambda: hint.isVisible() and hint.text().split() == words.split())

    for _ in range(2):
        wait_for_hint("[F] pick up crate")
        view.tap(Key.Key_F)
        wait_for_hint("[F] drop [Click] throw")
        if not any(each.name == "Released" for each in named):
            view.tap(Key.Key_F)
    view.panel.control.capture(True)
    view.click((200, 150))
    view.until(hint.isHidden)
    heard = [each.value or each.name for each in named if not each.name.startswith("Key")]
    assert heard == ["Grabbed", "dropped", "Grabbed", "thrown"]
