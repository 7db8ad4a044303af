import math
import os
import sys

import pytest
from PySide6.QtCore import QPoint, Qt

from tangency.scene.scene import Scene
from tangency.scene.scene_file import save
from tangency.testing.scene_test import load_test
from tangency_editor.render.picking import nearest_opaque
from tangency_editor.render.playtest_drawing import GAP_COLOR
from tests.editor.gui import answering, button, click, press, typing, wait_for
from tests.editor.playtest.levels import COIN, GEM, PIT, SHORTFALL, teal, violet, yard
from tests.editor.render.builders import coloured
from tests.editor.viewport.driver import ViewportDriver
from tests.runtime.playtesting.levels import level, solid

FOUND_ANYWHERE = Qt.MatchFlag.MatchContains | Qt.MatchFlag.MatchRecursive


class PlaytestDriver:
    def __init__(self, ui):
        self.ui, self.panel = ui, ui.workspace.playtest
        self.session, self.view = (
            ui.workspace.playtest_session,
            ViewportDriver(ui.workspace.viewport),
        )

    def start(self):
        click(button(self.ui.workspace.tools, "Playtest"))

    def report(self):
        wait_for(lambda: not self.session.searching)
        assert not self.session.failure
        return self.session.report

    def choose(self, words):
        rows = self.panel.rows
        (item,) = rows.findItems(words, FOUND_ANYWHERE)
        rows.scrollToItem(item)
        click(rows.viewport(), rows.visualItemRect(item).center())

    def labels(self):
        self.view.settle()
        return [each.text() for each in self.view.panel.hud.labels.captions if each.isVisible()]


@pytest.fixture
def playtest(ui):
    return PlaytestDriver(ui)


@pytest.fixture
def tested(ui, playtest, tmp_path):
    save(yard(), file := tmp_path / "yard.scene.json")
    ui.window.file_commands.open(file)
    playtest.start()
    playtest.report()
    return playtest


def test_a_click_on_a_finding_shows_it_and_a_miss_has_its_shortfall(ui, tested):
    view, tabs = tested.view, ui.workspace.tabs
    view.panel.commands.unmet.trigger()
    assert tested.panel.summary.text() == "2 findings. 1 of 2 targets proved."
    assert tabs.tabText(tabs.currentIndex()) == "Playtest (2)"

    tested.choose("No way was found to gem")
    assert view.selected == ("gem",)
    assert not tested.panel.details.watch.isVisible()
    (short,) = (each for each in tested.labels() if each.endswith(" m short"))
    assert float(short.split()[0]) == pytest.approx(SHORTFALL, abs=0.1)
    assert coloured(view.picture(), GAP_COLOR).sum() > 20
    assert violet(view.picture()).any(), "the pit's paint shows through the level"

    tested.choose("back to the start")
    assert not any("short" in each for each in tested.labels())
    assert math.dist(view.camera.target, PIT) < 2.5
    presenter = view.panel.presenter
    seen = nearest_opaque(presenter.palette, presenter.view.ray(view.pixel(PIT)))
    assert seen.slot == "pit", "the camera looks over the walls"
    assert not view.panel.hud.report.isVisible()
    press("Ctrl+1")
    wait_for(lambda: "Ignore: " in view.panel.hud.report.text())

    press("Ctrl+4")
    click(tested.panel.clear)
    assert not (teal(view.picture()).any() or tested.labels())


def test_the_route_to_a_painted_spot_is_watched_and_kept(ui, tested, tmp_path):
    spot, details = (-1.25, 0, 1.25), tested.panel.details
    click(tested.view.panel.canvas, QPoint(5, 5))
    press("7")
    tested.view.click(spot)
    wait_for(details.watch.isVisible)
    assert tested.view.panel.playtest_overlay.route[-1] == pytest.approx(spot, abs=0.3)
    steps = tested.panel.rows.current.witness.steps

    with answering(typing(file := tmp_path / "corner.test.json")):
        click(details.keep)
    assert "It passes" in ui.notice
    kept = load_test(file)
    assert (kept.steps, kept.scene.name) == (steps, "yard.scene.json")

    click(details.watch)
    wait_for(lambda: ui.session.paused and ui.document.frame and ui.document.frame.step)
    assert ui.document.frame.step == steps
    assert ui.position("player") == pytest.approx(spot, abs=0.3)
    assert ui.workspace.timeline.view.hasFocus()
    press("F8", "Ctrl+4")
    assert not tested.panel.stale.isVisible()


def test_an_edit_makes_it_stale_until_undone_or_run_again(ui, tested):
    panel, first = tested.panel, tested.session.report
    tested.choose("No way was found to gem")
    ui.set("Slot", "position", GEM[0], COIN[1], GEM[2])
    assert panel.stale.isVisible()
    wait_for(lambda: "stale" in tested.view.panel.hud.report.text())
    press("Ctrl+Z")
    assert not panel.stale.isVisible()
    click(panel.rerun)
    press("Ctrl+Shift+Z")
    wait_for(lambda: tested.session.report is not first)
    assert [each.code for each in tested.report().findings] == ["soft-lock"]
    assert panel.summary.text() == "1 finding. 2 of 2 targets proved."
    assert not panel.stale.isVisible()


def test_it_paints_as_it_goes_and_cancel_ends_its_process_and_keeps_the_paint(ui, playtest):
    ui.document.open(level(solid("plain", (-2000, 2000), (-1, 0), (-2000, 2000))))
    ui.select("player")
    press("F", "Esc")
    playtest.start()
    wait_for(lambda: teal(playtest.view.picture()).sum() > 500)
    assert playtest.panel.progress.isVisible() and "Exploring" in playtest.panel.summary.text()
    process = playtest.session.process.processId()
    click(playtest.panel.cancel)
    assert "Cancelled" in playtest.panel.summary.text() and playtest.panel.run.isVisible()
    assert teal(playtest.view.picture()).sum() > 500
    if sys.platform != "win32":
        with pytest.raises(ProcessLookupError):
            os.kill(process, 0)


def test_it_says_why_it_stopped(ui, playtest):
    hint = playtest.panel.hint
    ui.document.open(Scene())
    press("Ctrl+F5")
    wait_for(lambda: "needs a user" in hint.text())
    ui.document.open(yard())
    playtest.start()
    playtest.session.process.kill()
    wait_for(lambda: "its process ended" in hint.text())
    assert hint.isVisible() and playtest.panel.run.isVisible()
