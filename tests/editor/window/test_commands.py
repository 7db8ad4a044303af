from collections import Counter

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog, QTreeWidget

from tangency.scene.edits import AddSlots
from tangency.scene.slot import Slot
from tangency_editor.window.commands import all_commands
from tangency_editor.window.main_window import MainWindow
from tests.editor import gui
from tests.editor.gui import CTRL, click, press, wait_for, write


def names(ui):
    return [slot.name for slot in ui.scene.slots.values()]


def test_what_cannot_be_copied_is_not_cut(ui):
    slots = Slot("far", position=(1e9, 0, 0)), Slot("beyond", parent="far", position=(5, 0, 0))
    ui.document.apply("Add", AddSlots(slots))
    ui.document.selection.set(["beyond"])
    press("Ctrl+X")
    assert "must be at most" in ui.notice
    assert "beyond" in ui.scene.slots


def test_the_edit_keys(ui):
    ui.add("Box")
    ui.select("box")
    press("Ctrl+D", "F2")
    write("Lid")
    press("Return")
    ui.select("box", CTRL)
    press("Ctrl+H", "Ctrl+L")
    assert set(ui.document.hidden) == set(ui.document.locked) == {"box", "box2"}
    press("Ctrl+X")
    assert names(ui) == []
    press("Ctrl+Z")
    assert names(ui) == ["Box", "Lid"]
    with gui.answering("Don't Save"):
        press("Ctrl+N")
    press("Ctrl+V", "Ctrl+V")
    assert sorted(names(ui)) == ["Box", "Box 3", "Lid", "Lid 4"]
    press("Ctrl+A", "Del")
    assert names(ui) == []
    press("Ctrl+Z", "Ctrl+Z", "Ctrl+Y")
    assert len(names(ui)) == 4


def test_keys_typed_in_a_field_stay_there_but_undo_does_not(ui):
    ui.add("Box")
    gui.enter(ui.field("Slot", "name").box, "fewer")
    click(ui.field("Slot", "name").box)
    press("Home", "Del", "Escape")
    click(ui.field("Slot", "name").box)
    assert names(ui) == ["fewer"]
    press("Ctrl+Z")
    assert names(ui) == ["Box"]


def test_the_outliner_has_a_context_menu(ui):
    ui.add("Box")
    tree = ui.workspace.outliner.tree
    click(tree.viewport(), QPoint(60, 10), button=gui.RIGHT)
    gui.choose_in_menu("Duplicate")
    assert names(ui) == ["Box", "Box 2"]


def test_the_palette_runs_a_command_and_the_list_shows_its_keys(ui):
    press("Ctrl+P")
    write("bounce")
    press("Return")
    assert [each for each, _ in ui.scene.instances()] == ["bounce_pad"]
    press("F1")
    tree = ui.window.findChild(QDialog).findChild(QTreeWidget)
    (item,) = tree.findItems("Stop", Qt.MatchFlag.MatchRecursive)
    assert item.text(1) == "F8"
    commands = all_commands(ui.window.menuBar())
    keys = Counter(key.toString() for _, action in commands for key in action.shortcuts())
    assert keys.most_common(1)[0][1] == 1


def test_no_tab_is_clipped_however_narrow_the_panel(ui):
    tabs, bar = ui.workspace.tabs, ui.workspace.tabs.tabBar()

    def titles():
        gui.settle()
        assert bar.tabRect(bar.count() - 1).right() < tabs.cornerWidget().x()
        return [bar.tabText(index) for index in range(bar.count()) if bar.tabText(index)]

    for panel, title in ((ui.workspace.problems, "Problems"), (ui.workspace.playtest, "Playtest")):
        tabs.retitle(panel, f"{title} (99)", tabs.tabIcon(0))
    assert len(titles()) == bar.count()
    ui.window.resize(1100, 740)
    wait_for(lambda: tabs.width() < 850)
    assert titles() == ["Events"]
    click(bar, bar.tabRect(bar.count() - 2).center())
    assert titles() == ["Plots"]
    click(gui.button(tabs, "Haptics"))
    assert ui.workspace.haptics.isVisible() and not ui.workspace.plots.isVisible()


def test_every_panel_fits_a_small_screen_and_the_layout_is_remembered(ui, show):
    ui.add("Player")
    for tab in range(len(ui.workspace.panels)):
        press(f"Ctrl+{(tab + 1) % 10}")
        least = ui.window.minimumSizeHint()
        assert least.width() <= 1280 and least.height() <= 680
    ui.menu("View", "Outliner")
    press("Shift+F12", "Ctrl+Z")
    height = ui.workspace.tabs.height()
    assert height > 370
    press("Ctrl+Q")

    again = show(MainWindow(), 1366, 740)
    again.file_commands.new()
    gui.settle()
    assert not again.workspace.outliner.isVisible()
    assert again.workspace.assets.isVisible()
    assert again.workspace.tabs.height() == pytest.approx(height, abs=10)
    again.workspace.reset_layout()
    assert again.workspace.outliner.isVisible()
