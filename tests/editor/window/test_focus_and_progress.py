"""Search boxes leave the window its keys, and slow writes show that they are under way."""

from threading import Event

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QProgressDialog

from tangency_editor.window import file_commands, import_export_commands
from tests.editor import gui
from tests.editor.gui import answering, click, press, typing


def test_undo_in_a_search_box_is_the_scenes(ui):
    box = ui.add("Box")
    for search in (ui.workspace.outliner.search, ui.workspace.log.filter):
        click(search)
        gui.write("bo")
        press("Backspace", "Backspace", "Ctrl+Z")
        assert (search.text(), list(ui.scene.slots)) == ("", [])
        press("Ctrl+Z")  # With nothing left to undo, the text still does not come back.
        assert search.text() == ""
        press("Ctrl+Shift+Z")
        assert list(ui.scene.slots) == [box]


def test_enter_and_escape_leave_the_search_box(ui):
    ui.add("Box")
    sphere = ui.add("Sphere")
    press("Ctrl+F")
    gui.write("box")
    press("Return", "Delete")
    assert list(ui.scene.slots) == [sphere]
    press("Ctrl+F", "Escape")
    assert (ui.workspace.outliner.search.text(), QApplication.focusWidget()) == ("", None)


def test_opening_a_bottom_tab_never_puts_the_focus_in_a_box(ui):
    tabs = ui.workspace.tabs
    for index, key in enumerate("123456780"):
        for by_key in (True, False):
            ui.workspace.show_panel(ui.workspace.graph)
            click(ui.graph.canvas.viewport())
            if by_key:
                press(f"Ctrl+{key}")
            else:
                click(tabs.tabBar(), tabs.tabBar().tabRect(index).center())
            assert tabs.currentIndex() == index
            assert not isinstance(QApplication.focusWidget(), QLineEdit | QAbstractSpinBox)


@pytest.mark.parametrize("verb", ["Saving", "Exporting"])
def test_a_slow_write_shows_progress_that_cannot_be_dismissed(ui, tmp_path, monkeypatch, verb):
    saving = verb == "Saving"
    module, name = (
        (file_commands, "write_scene") if saving else (import_export_commands, "write_any")
    )
    write, seen, said = getattr(module, name), Event(), []

    def slow(*arguments, **options):
        assert seen.wait(30)
        return write(*arguments, **options)

    def look():
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QProgressDialog) and not said:
            said.append(dialog.labelText())
            press("Escape")
            said.append(dialog.isVisible())
            seen.set()

    monkeypatch.setattr(module, name, slow)
    timer = QTimer(timeout=look)
    timer.start(10)
    file = tmp_path / ("a.scene.json" if saving else "a.zip")
    with answering(typing(file)):
        press("Ctrl+Shift+S") if saving else ui.menu("File", "Export", "Project as a Zip")
    timer.stop()
    assert (said, file.is_file()) == ([f"{verb} {file.name}", True], True)
