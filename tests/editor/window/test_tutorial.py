"""docs/tutorial.md, step by step. With TANGENCY_PICTURES set to a folder, it takes its pictures."""

import os
from pathlib import Path

from PySide6.QtWidgets import QLineEdit

import tangency
from tangency_editor.render.camera import Camera
from tests.editor.gui import button, click, enter, press, settle, wait_for
from tests.editor.viewport.driver import Key, ViewportDriver


def picture(ui, name):
    if folder := os.environ.get("TANGENCY_PICTURES"):
        settle()
        ui.window.grab().save(str(Path(folder) / f"{name}.png"))


def playtest(ui):
    session, before = ui.workspace.playtest_session, ui.workspace.playtest_session.report
    click(button(ui.workspace.tools, "Playtest"))
    report = wait_for(lambda: session.report is not before and session.report, 120)
    return [each.code for each in report.findings]


def build(ui, view):
    ui.add("Floor")
    ui.add("Player", at=(0, 0, 6))
    view.panel.presenter.set_camera(Camera((0, 0.5, -0.5), 20, -48, 15))
    view.click((8, 0, 0))
    press("Shift+B")
    view.drag((-4, 0, -6), (4, 0, 0))
    view.click((4, 0, 0))
    press("X")
    view.drag((-1, 2.5, 0), (1, 0.2, 0))
    view.drag((2, 1, 0), (3, 2, 0))
    ui.add("Kits", "Plate with Door", at=(0, 0, 1))

    ui.add("Kits", "Coin", at=(-2, 0, -3))
    press("Shift+D")
    enter(view.panel.hud.array_bar.count, "3")
    press("W")
    for _ in range(2):
        view.click((-2, 1, -3))
    enter(ui.field("Visual", "color").findChild(QLineEdit), "#40e0ff")
    click(button(ui.workspace.inspector, "Apply All"))

    ui.add("Trigger", at=(0, 1, -4.5))
    click(button(ui.workspace.inspector, "On Contact Start"))
    ui.graph.add_from("on_contact_start.next", "show text")
    ui.graph.set_input("show_text.text", "You took {score} of 3")


def test_the_tutorial_can_be_followed(ui, tmp_path):
    view = ViewportDriver(ui.workspace.viewport)
    ui.save_as(tmp_path / "room")
    build(ui, view)
    picture(ui, "tutorial")
    coins = [slot for id, slot in ui.scene.slots.items() if id.endswith("/coin")]
    assert [each.enabled(tangency.Visual).color for each in coins] == [(0.251, 0.8784, 1)] * 3

    ui.menu("Play", "Speed", "Speed 4x")
    press("F5")
    ui.until(lambda frame: frame.user)
    view.hold(Key.Key_W)
    ui.until(lambda frame: "You took 1 of 3" in frame.activity.screen_text or frame.step > 1500)
    view.release_key(Key.Key_W)
    assert ui.document.frame.step <= 1500
    press("Escape", "F8", "Ctrl+S")
    assert tangency.check(tmp_path / "room.scene.json") == []

    assert playtest(ui) == ["fall-out", "soft-lock"]
    picture(ui, "tutorial-playtest")
    ui.add("Kits", "Kill Zone", at=(0, -3, 0))
    ui.set("Slot", "scale", 12, 1, 12)
    ui.document.selection.set(["plate_with_door/plate"])
    ui.select("plate_with_door/plate")
    press("Ctrl+D")
    ui.set("Slot", "position", 0, 0.1, -2.5)
    assert playtest(ui) == []
