"""Blocking out a level in the whole window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton

from tangency.scene.scene import Scene
from tangency_editor.preferences.storage import preferences
from tangency_editor.render.camera import Camera
from tangency_editor.window.main_window import MainWindow
from tests.editor.gui import press, settle, wait_for
from tests.editor.viewport.driver import Key, ViewportDriver


def test_a_room_with_a_door_and_a_window_takes_six_gestures_and_the_player_walks_in(ui):
    ui.add("Floor")
    ui.add("Player", at=(0, 0, 5))
    view = ViewportDriver(ui.workspace.viewport)
    view.panel.presenter.set_camera(Camera((0, 1, 0), 20, -25, 12))
    view.panel.setFocus()
    before = len(ui.document.history.done)

    press("Shift+B")
    view.drag((-3, 0, -3), (3, 0, 2))
    view.click((3, 0, 2))
    press("X")
    view.drag((-0.5, 2.1, 2), (0.5, 0.3, 2))
    view.drag((1.5, 1, 2), (2.5, 2, 2))

    labels = [step.label for step in ui.document.history.done[before:]]
    assert labels == ["Add Room", "Add Door", "Add Window"]
    assert list(ui.scene.children("room_south_wall")) == ["door", "window"]
    wait_for(lambda: "window" in ui.workspace.outliner.tree.rows)
    ui.menu("Play", "Speed", "Speed 4x")
    press("F5")
    ui.until(lambda frame: frame.user)
    view.hold(Key.Key_W)
    ui.until(lambda frame: ui.position("player")[2] < -2.3 or frame.step > 1500)
    view.release_key(Key.Key_W)
    # It has stopped at the far wall, whose face is at -2.75, by its radius.
    assert ui.position("player") == pytest.approx((0, 0, -2.4), abs=0.11)


def test_a_kit_that_is_added_at_a_wall_stands_clear_of_it_on_the_grid(ui):
    ui.add("Floor")
    ui.add("Wall", at=(0, 1.5, 0))
    ui.workspace.viewport.presenter.set_camera(Camera((0.2, 1.5, 0), 0, -20, 9))
    assert ui.position(ui.add("Kits", "Plate with Door")) == (0, 0, 1.5)


def test_the_tools_work_on_instances_of_a_prefab(ui):
    gate, viewport = ui.add("Kits", "Plate with Door"), ui.workspace.viewport
    view = ViewportDriver(viewport)
    viewport.presenter.set_camera(Camera((0, 1, 0), 0, -20, 8))
    viewport.setFocus()
    press("X")
    view.drag((-0.5, 1, -0.925), (0.5, 2, -0.925))
    assert ui.scene.slot("window").parent == f"{gate}/door"
    ui.select(gate)
    viewport.setFocus()
    press("Shift+D", "Return")
    gates = ui.document.selection.ids
    assert [ui.position(each) for each in gates] == [(x, 0, 0) for x in range(0, 10, 2)]
    assert set(viewport.links.links) == {(f"{each}/plate", f"{each}/door") for each in gates}
    ui.menu("Edit", "Arrange", "Group")
    assert all(ui.scene.slot(each).prefab and ui.scene.children(f"{each}/door") for each in gates)
    assert tuple(ui.scene.children("group")) == gates


def test_the_camera_and_what_is_hidden_and_locked_are_remembered_for_each_scene(ui, show, tmp_path):
    file, camera = tmp_path / "a.scene.json", Camera((1, 2, 3), 45, -10, 7)
    ui.add("Box")
    press("Ctrl+H")
    ui.add("Ball")
    ui.document.save(file)
    saved = file.read_bytes()
    press("Ctrl+L")
    ui.workspace.viewport.presenter.set_camera(camera)
    ui.document.open(ui.scene.copy(), tmp_path / "b.scene.json")
    assert not (ui.document.hidden or ui.document.locked)

    again = show(MainWindow(), 1366, 740, lambda window: window.document.open(Scene()))
    again.file_commands.open(file)
    settle()
    assert again.workspace.viewport.presenter.camera == camera
    assert (again.document.hidden.ids, again.document.locked.ids) == (("box",), ("ball",))
    assert file.read_bytes() == saved and not again.document.modified

    again.file_commands.new()
    for key in preferences().allKeys():
        if key.startswith("views/"):
            preferences().setValue(key, '{"yaw": "damaged"}')
    again.file_commands.open(file)
    assert list(again.document.scene.slots) == ["box", "ball"] and not again.document.hidden


def test_the_tool_strip_fits_a_small_screen(ui):
    strip = ui.workspace.viewport.tool_strip
    ui.workspace.viewport.commands.control.setVisible(True)  # As it is in play.
    assert strip.sizeHint().width() <= strip.width()
    more = strip.findChild(
        QToolButton, "qt_toolbar_ext_button", Qt.FindChildOption.FindDirectChildrenOnly
    )
    assert not more.isVisible()
