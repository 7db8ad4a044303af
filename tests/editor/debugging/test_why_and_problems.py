import pytest
from PySide6.QtCore import Qt

from tangency_editor.panels import problems
from tangency_editor.render.palette import Overlay
from tests.editor.debugging.levels import ball_through_a_zone, still_ball_in_a_zone
from tests.editor.hands import button, click, double_click, press, wait_for
from tests.scenes import box, scene, thing

CTRL = Qt.KeyboardModifier.ControlModifier


def told(why, words):
    return wait_for(lambda: words in why.summary.text() and why.explanation)


def test_the_deciding_line_has_a_fix_that_is_one_undo_step(designer):
    designer.document.open(still_ball_in_a_zone())
    why, presenter = designer.workspace.why, designer.workspace.viewport.presenter
    press("Ctrl+5")
    designer.select("ball")
    wait_for(lambda: presenter.style.overlay is Overlay.RESPONSE)
    designer.select("zone", CTRL)
    told(why, "Ignore: <b>Ball and Zone")
    assert presenter.style.overlay is Overlay.SCENE
    (deciding,) = (line.text for line in why.explanation_view.lines if line.deciding)
    assert "Types that do not meet" in deciding.text()
    assert deciding.textFormat() == why.summary.textFormat() == Qt.TextFormat.PlainText
    click(wait_for(lambda: deciding.isVisible() and button(why, "Make <b>Ball Active")))
    told(why, "touch, and it is heard")
    assert designer.scene.collider("ball").type == "Active"
    press("Ctrl+Z")
    told(why, "Ignore")


def test_in_play_and_in_a_recording_the_gap_is_that_of_the_step_on_show(designer):
    designer.document.open(ball_through_a_zone(profile="Engine.IgnoreAll"))
    why = designer.workspace.why
    designer.document.selection.set(["ball", "zone"])
    press("Ctrl+5", "F6")
    designer.until(lambda frame: frame.step > 90)
    wait_for(lambda: why.explanation.gap > 0 and designer.position("ball")[1] < -1)
    press("F8")
    designer.workspace.recording_player.go_to(30)
    wait_for(lambda: why.explanation.gap == pytest.approx(0.25, abs=1e-3))
    click(button(why, "Give Zone the profile Engine.WorldStatic"))
    assert not designer.document.playing
    assert designer.document.authored.collider("zone").profile == "Engine.WorldStatic"


def test_the_probe_says_why_it_missed_the_selected_slot(designer):
    designer.document.open(scene(thing("wall", (0, 0, 0), box(4), ignore_raycasts=True)))
    viewport, why = designer.workspace.viewport, designer.workspace.why
    press("Ctrl+5")
    designer.select("wall")
    next(each for each in viewport.commands.tools.items() if each[0].name == "PROBE")[1].trigger()
    click(viewport.canvas)
    assert "IgnoreRaycasts on" in told(why, "The ray misses wall").deciding.text
    click(
        wait_for(
            lambda: (
                why.explanation_view.lines[0].isVisible()
                and button(why, "Turn IgnoreRaycasts off for wall")
            )
        )
    )
    told(why, "The ray hits wall")


@pytest.mark.parametrize("large", [False, True])
def test_a_problem_selects_its_culprit_and_goes_once_it_is_fixed(designer, monkeypatch, large):
    monkeypatch.setattr(problems, "LARGE_SCENE", 0 if large else 100)
    designer.document.open(still_ball_in_a_zone())
    panel, tabs = designer.workspace.problems, designer.workspace.tabs
    press("Ctrl+6")
    item = wait_for(lambda: panel.rows.topLevelItem(0))
    assert (item.text(1), tabs.tabText(5)) == ("listener-never-fires", "Problems (1)")
    where = panel.rows.visualItemRect(item).center()
    click(panel.rows.viewport(), where)
    assert designer.document.selection.ids == ("zone",)
    click(button(panel, "Make <b>Ball Active"))
    wait_for(lambda: panel.summary.text() == "No problems.")
    press("Ctrl+Z")
    wait_for(lambda: panel.summary.text() == "1 warning")
    double_click(panel.rows.viewport(), where)
    assert designer.workspace.graph.isVisible()
