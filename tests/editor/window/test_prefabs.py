"""Prefabs, through the real window."""

import json

import pytest
from PySide6.QtWidgets import QToolButton, QWidget

import tangency
from tangency.scene.edits import read_field
from tests.editor import gui
from tests.editor.gui import answering, button, click, enter, press, typing, wait_for
from tests.editor.viewport.driver import ViewportDriver
from tests.prefabs import COLOR, GOLD, RED, coin, link, write


@pytest.fixture
def level(ui, tmp_path):
    """Two coins, in a saved scene."""
    coin(tmp_path / "prefabs")
    coins = (link(id, "prefabs/coin", position=[x, 0.5, 0]) for id, x in (("a", -2), ("b", 2)))
    file = write(tmp_path / "level.scene.json", *coins)
    ui.open(file)
    return file


def reveal(ui, slot_id):
    ui.document.selection.set([slot_id])
    gui.settle()


def colors(scene):
    return [read_field(scene, each, COLOR) for each in scene.slots if each.endswith("/body")]


def paint_red(ui):
    enter(ui.field("Visual", "color").findChild(gui.QLineEdit), "#ff0000")


def line_button(ui, text, name):
    line = wait_for(lambda: ui.workspace.inspector.prefab_section.findChild(QWidget, text))
    return next(x for x in line.findChildren(QToolButton) if x.accessibleName().startswith(name))


def test_changing_one_prefab_restyles_twenty_coins_in_two_scenes(ui, tmp_path):
    coin(tmp_path / "prefabs")
    coins = [link(f"c{n}", "prefabs/coin", position=[2 * n, 1, 0]) for n in range(10)]
    first, second = (write(tmp_path / f"{name}.scene.json", *coins) for name in ("one", "two"))
    ui.open(first)
    reveal(ui, "c3/body")
    paint_red(ui)
    assert colors(ui.scene).count(RED) == 1
    click(line_button(ui, "Visual Color", "Apply"))
    assert colors(ui.scene) + colors(tangency.load(second)) == [RED] * 20
    press("Ctrl+S")
    assert json.loads(first.read_text())["slots"] == coins
    press("Ctrl+Z")
    assert colors(ui.scene).count(RED) == 1 and colors(tangency.load(second)) == [GOLD] * 10


def test_an_override_is_marked_and_can_be_reverted(ui, level):
    reveal(ui, "a/body")
    row = gui.row(ui.workspace.inspector, "Visual", "color")
    assert not row.label.property("role") and not row.button.isVisible()
    paint_red(ui)
    assert row.label.property("role") == "override"
    click(row.button)
    assert colors(ui.scene) == [GOLD, GOLD] and not row.label.property("role")
    reveal(ui, "a/glint")
    ui.workspace.viewport.setFocus()
    press("Del")
    reveal(ui, "a")
    click(line_button(ui, "Removed Glint", "Revert"))
    assert ui.scene == tangency.load(level)


def test_an_open_scene_follows_the_file_and_older_steps_still_undo(ui, level):
    reveal(ui, "a")
    ui.workspace.viewport.setFocus()
    press("Del")
    coin(level.parent / "prefabs", RED)
    wait_for(lambda: colors(ui.scene) == [RED])
    press("Ctrl+Z")
    assert colors(ui.scene) == [RED, RED] and not ui.document.modified


def test_a_click_selects_the_instance_and_then_the_member(ui, level):
    viewport = ViewportDriver(ui.workspace.viewport)
    viewport.click((2.3, 0.3, 0.3))
    assert ui.document.selection.ids == ("b",)
    viewport.click((2.3, 0.3, 0.3))
    assert ui.document.selection.ids == ("b/body",)
    viewport.click((-2, 0.5, 0))
    assert ui.document.selection.ids == ("a",)


def test_a_prefab_is_made_from_a_selection_and_placed_again(ui, tmp_path):
    box = ui.add("Box", at=(3, 0.5, 0))
    ui.add("Sphere", at=(3, 1.5, 0))
    ui.select(box, gui.CTRL)
    with answering(typing(tmp_path / "level"), typing("tower")):
        ui.menu("Edit", "Prefab", "Make Prefab")
    file = tmp_path / "prefabs/tower.scene.json"
    assert [x.position for x in tangency.load(file).slots.values()] == [(0, 0.5, 0), (0, 1.5, 0)]
    assert ui.position("tower/sphere") == (3, 1.5, 0) and ui.document.selection.ids == ("tower",)
    with answering(typing(file)):
        ui.menu("Add", "Prefab")
    assert ui.scene.children("tower2") == ["tower2/box", "tower2/sphere"]
    click(button(ui.workspace.inspector, "Unpack"))
    assert [each for each, _ in ui.scene.instances()] == ["tower"]


@pytest.mark.parametrize("answer", ["Save Prefab", "Cancel"])
def test_editing_in_place_changes_the_file_but_leaves_earlier_overrides(ui, level, answer):
    reveal(ui, "a/body")
    paint_red(ui)
    click(button(ui.workspace.inspector, "Edit in Place"))
    viewport = ViewportDriver(ui.workspace.viewport)
    viewport.click((2.3, 0.3, 0.3))
    assert not ui.document.selection
    viewport.click((-2, 0.5, 0))
    ui.set("Slot", "scale", 2, 2, 2)
    ui.add("Cone", at=(-2, 3, 0))
    click(button(ui.workspace.prefab_banner, answer))
    assert colors(ui.scene) == [RED, GOLD] and not ui.document.is_locked("b")
    if answer == "Cancel":
        assert "cone" not in ui.scene.slots and ui.scene.slot("a/body").scale == (1, 1, 1)
    else:
        assert ui.position("b/cone") == (2, 3, 0) and ui.scene.slot("b/body").scale == (2, 2, 2)


def test_a_kit_is_copied_into_the_project_once(ui, tmp_path):
    ui.add("Kits", "Coin")
    ui.save_as(tmp_path / "level")
    kit = tmp_path / "prefabs/coin.scene.json"
    kit.write_text(kit.read_text().replace('"Coin"', '"Ours"'))
    wait_for(lambda: ui.scene.slot("coin/coin").name == "Ours")
    ui.add("Kits", "Coin")
    ui.add("Kits", "Lift")
    press("Ctrl+S")
    slots = json.loads((tmp_path / "level.scene.json").read_text())["slots"]
    assert [x["prefab"] for x in slots] == [
        f"prefabs/{x}.scene.json" for x in ("coin", "coin", "lift")
    ]
    assert ui.scene.slot("coin2/coin").name == "Ours" and not any("overrides" in x for x in slots)


def test_an_instance_is_pasted_with_its_overrides_and_plays(ui, level):
    reveal(ui, "a/body")
    paint_red(ui)
    ui.select("a")
    press("Ctrl+C")
    ui.add("Ball", at=(-2, 0.5, 0))
    ui.workspace.viewport.setFocus()
    press("Ctrl+V")
    assert colors(ui.scene) == [RED, GOLD, RED] and ui.scene.slot("a2").prefab
    press("F6")
    ui.until(lambda frame: frame.variables["score"] == 2)


def test_a_missing_prefab_is_drawn_as_a_stand_in_until_it_is_back(ui, level):
    file = level.parent / "prefabs/coin.scene.json"
    file.unlink()
    drawn = ui.workspace.viewport.presenter
    wait_for(lambda: "prefabs/coin.scene.json" in "".join(drawn.render_scene.unreadable_meshes()))
    ViewportDriver(ui.workspace.viewport).click((2, 1, 0))
    assert "no such file" in ui.field("Prefab", "File").problem.text()
    coin(file.parent)
    wait_for(lambda: colors(ui.scene) == [GOLD, GOLD])
