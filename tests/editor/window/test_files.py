import errno
import os
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import QPointF, QTimer

import tangency
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency_editor.document.autosave import recovery_files
from tangency_editor.locations import example_scenes
from tangency_editor.window import file_commands
from tangency_editor.window.uncaught_errors import UncaughtErrorReporter
from tests.editor import gui
from tests.editor.gui import answering, button, click, press, typing, wait_for


@pytest.fixture
def saved(ui, tmp_path):
    ui.add("Box")
    ui.save_as(tmp_path / "level")
    return tmp_path / "level.scene.json"


def slots_in(file):
    return list(tangency.load(file).slots)


def test_unsaved_changes_are_asked_about(ui, saved):
    assert ui.window.windowTitle() == "level - Tangency"
    ui.add("Cone")
    assert ui.window.windowTitle() == "level* - Tangency"
    with answering("Cancel"):
        press("Ctrl+Q")
    assert ui.window.isVisible()
    with answering("Save"):
        press("Ctrl+W")
    assert slots_in(saved) == ["box", "cone"]
    press("F5")
    assert (ui.window.windowTitle(), ui.document.playing) == ("Tangency", False)
    click(button(ui.window.start_page, "level"))
    wait_for(lambda: ui.scene.slots)
    ui.add("Ball")
    with answering("Don't Save"):
        press("Ctrl+N")
    assert (list(ui.scene.slots), slots_in(saved)) == ([], ["box", "cone"])


def test_save_takes_in_a_half_typed_value_and_says_what_it_leaves_out(ui, saved):
    click(ui.field("Collider", "persistent").box)
    click(ui.field("Slot", "position").boxes[0])
    gui.write("7")
    with answering("Save") as said:
        press("Ctrl+S")
    assert "Collider on Box" in said[0]
    box = tangency.load(saved).slot("box")
    assert (box.position[0], box.components) == (7, ())
    assert ui.scene.slot("box").colliders


def test_a_failed_save_says_why_and_loses_nothing(ui, saved, monkeypatch):
    def disk_full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    ui.add("Cone")
    ui.window.file_commands.autosave.flush()
    with monkeypatch.context() as patch, answering("Save", "OK") as said:
        patch.setattr(os, "fsync", disk_full)
        press("Ctrl+N")
    assert "No space left" in said[1]
    assert (slots_in(saved), list(ui.scene.slots)) == (["box"], ["box", "cone"])
    assert ui.document.modified


def test_a_malformed_scene_is_explained_and_the_open_one_stays(ui, saved):
    broken = saved.with_name("broken.scene.json")
    broken.write_text(saved.read_text().replace('"Collider"', '"Colider"'))
    (message,) = ui.open(broken, "OK")
    assert all(part in message for part in (str(broken), 'slot "box"', 'Did you mean "Collider"'))
    assert ui.document.path == saved


def test_a_file_changed_on_disk_is_noticed_and_not_overwritten_unasked(ui, saved):
    tangency.save(Scene([Slot("theirs")]), saved)
    with answering("Cancel"):
        press("Ctrl+S")
    banner = ui.workspace.file_banner
    wait_for(banner.isVisible)
    gui.settle()
    click(button(banner, "Reload"))
    assert wait_for(lambda: "theirs" in ui.scene.slots)


def test_scenes_and_meshes_can_be_dropped_on_the_window(ui, saved, tmp_path):
    mesh = tmp_path / "tent.obj"
    mesh.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    viewport = ui.workspace.viewport
    press("Ctrl+N")
    ui.drop_file(saved, ui.window.rect().center())
    wait_for(lambda: ui.document.path == saved)
    gui.settle()
    x, y = viewport.presenter.view.project((1, 0, 0.5))
    ui.drop_file(mesh, viewport.canvas.mapTo(ui.window, QPointF(x, y).toPoint()))
    tent = wait_for(lambda: ui.scene.slots.get("tent"))
    assert (tent.position, tent.colliders[0].shape.mesh) == ((1, 0, 0.5), "tent.obj")


def test_a_slow_open_can_be_cancelled(ui, saved, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(file_commands, "load", lambda path: release.wait(60) and Scene())
    ui.open(saved, "Cancel")
    release.set()
    assert list(ui.scene.slots) == ["box"]


def test_an_example_opens_from_the_start_page_and_saves_as_a_copy(ui, tmp_path):
    example = example_scenes()[0]
    original = example.read_bytes()
    press("Ctrl+W")
    click(button(ui.window.start_page, example.parent.name.replace("_", " ").title()))
    wait_for(lambda: ui.document.path == example)
    ui.add("Cone")
    with answering(typing(tmp_path / "mine")):
        press("Ctrl+S")
    assert "cone" in slots_in(tmp_path / "mine.scene.json")
    assert example.read_bytes() == original


def test_an_unexpected_exception_is_shown_once_and_the_scene_survives(ui, monkeypatch):
    def fail():
        with ui.document.transaction("Half done"):
            ui.add("Cone")
            raise KeyError("<b>oops")

    ui.add("Box")
    monkeypatch.setattr(sys, "excepthook", UncaughtErrorReporter(ui.window))
    with answering("OK") as said:
        QTimer.singleShot(0, fail)
    assert "KeyError: '<b>oops'" in said[0]
    assert list(ui.scene.slots) == ["box"]


IN_MID_DRAG = """
import sys, time
from pathlib import Path
from PySide6.QtWidgets import QApplication
from tangency_editor.window.main_window import MainWindow
from tests.editor import gui
from tests.editor.window_driver import WindowDriver
application = QApplication([])
window = MainWindow()
window.show()
window.file_commands.begin(Path(sys.argv[1]))
gui.wait_for(lambda: window.windowHandle().isExposed())
ui = WindowDriver(window)
ui.add("Cone")
with gui.mouse_held(ui.field("Collider", "height").boxes[0]) as move:
    move(50)
    window.file_commands.autosave.flush()
    print("dragging", flush=True)
    time.sleep(100)
"""


def test_an_editor_killed_in_mid_edit_has_its_work_recovered(ui, saved, pytestconfig):
    command, root = [sys.executable, "-c", IN_MID_DRAG, saved], pytestconfig.rootpath
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as editor:
        try:
            assert editor.stdout.readline() == "dragging\n"
            assert not list(recovery_files())
        finally:
            editor.kill()
    saved.touch()
    with answering("Recover") as said:
        ui.window.file_commands.begin(None)
    assert str(saved) in said[0]
    assert ui.scene.slot("cone").colliders[0].shape.height == 1.5
    assert ui.window.windowTitle() == "level* - Tangency"
    assert not list(recovery_files())
    with answering("Cancel") as said:
        press("Ctrl+S")
    assert "Another program has changed" in said[0]
    assert slots_in(saved) == ["box"]


def test_a_file_that_is_not_unicode_says_so_and_its_comments_are_asked_about(ui, tmp_path):
    text = '// Ours\n{"format": "tangency.scene", "version": 1, "slots": [{"id": "Tür"}]}'
    (file := tmp_path / "hand.scene.json").write_text(text, "cp1252")
    ui.open(file)
    assert 'Windows-1252: line 2 has "Tür"' in ui.workspace.file_banner.label.text()
    with answering("Cancel") as said:
        press("Ctrl+S")
    assert ("comments" in said[0], file.read_text("cp1252")) == (True, text)
    with answering("Save"):
        press("Ctrl+S")
    assert '"Tür"' in file.read_text("utf-8")
    assert tangency.check(ui.scene) == []


def test_hide_and_delete_have_keys_that_a_mac_can_give(ui):
    box = ui.add("Box")
    press("Ctrl+Shift+H")
    assert box in ui.document.hidden
    press("Backspace")
    assert not ui.scene.slots
