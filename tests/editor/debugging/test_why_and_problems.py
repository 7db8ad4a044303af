import pytest
from PySide6.QtCore import Qt

from tangency.scene.scene import Scene
from tangency_editor.panels import problems
from tangency_editor.render.palette import Overlay
from tangency_editor.viewport.tools import Tool
from tests.editor.debugging.scenes import (
    ball_over_a_sunk_zone,
    ball_through_a_zone,
    box,
    key_and_plate,
    still_ball_in_a_zone,
)
from tests.editor.gui import button, click, double_click, press, wait_for

CTRL = Qt.KeyboardModifier.ControlModifier
RAISE = "Raise Zone by 1.25 m"


def explanation_with(why, words):
    return wait_for(lambda: words in why.summary.text() and why.explanation)


def test_the_deciding_line_has_a_fix_that_is_one_undo_step(ui):
    ui.document.open(still_ball_in_a_zone())
    why, presenter = ui.workspace.why, ui.workspace.viewport.presenter
    press("Ctrl+5")
    ui.select("ball")
    wait_for(lambda: presenter.style.overlay is Overlay.RESPONSE)
    ui.select("zone", CTRL)
    explanation_with(why, "Ignore: <b>Ball and Zone")
    assert presenter.style.overlay is Overlay.SCENE
    (deciding,) = (line.text for line in why.explanation_view.lines if line.deciding)
    assert "Types that do not meet" in deciding.text()
    assert deciding.textFormat() == why.summary.textFormat() == Qt.TextFormat.PlainText
    click(wait_for(lambda: deciding.isVisible() and button(why, "Make <b>Ball Active")))
    explanation_with(why, "touch, and it is heard")
    assert ui.scene.collider("ball").type == "Active"
    press("Ctrl+Z")
    explanation_with(why, "Ignore")


def test_in_play_and_in_a_recording_the_gap_is_that_of_the_step_on_show(ui):
    ui.document.open(ball_through_a_zone(profile="Engine.IgnoreAll"))
    why = ui.workspace.why
    ui.document.selection.set(["ball", "zone"])
    press("Ctrl+5", "F6")
    ui.until(lambda frame: frame.step > 90)
    wait_for(lambda: why.explanation.gap > 0 and ui.position("ball")[1] < -1)
    press("F8")
    ui.workspace.recording_player.go_to(30)
    wait_for(lambda: why.explanation.gap == pytest.approx(0.25, abs=1e-3))
    click(button(why, "Give Zone the profile Engine.WorldStatic"))
    assert not ui.document.playing
    assert ui.document.authored.collider("zone").profile == "Engine.WorldStatic"


def test_a_sunk_trigger_shows_its_gap_its_closest_approach_and_how_to_raise_it(ui):
    ui.document.open(ball_over_a_sunk_zone())
    why = ui.workspace.why
    ui.document.selection.set(["ball", "zone"])
    press("Ctrl+5", "F6")
    ui.until(lambda frame: frame.step > 70)
    press("F8")
    wait_for(lambda: not ui.document.playing)

    def line(stage):
        return next((each for each in why.explanation.lines if each.stage == stage), None)

    wait_for(lambda: line("Problem") and line("Closest") and "last play" in line("Closest").text)
    assert line("Closest").text == "In the last play they came no closer than 30.0 cm, at step 45."
    assert why.explanation.deciding.stage == "Gap"
    assert not any("solid" in fix.label for each in why.explanation.lines for fix in each.fixes)
    click(
        wait_for(
            lambda: why.explanation_view.lines[0].isVisible() and button(why, "Go to That Step")
        )
    )
    assert (ui.document.reviewing, ui.document.frame.step) == (True, 45)
    wait_for(lambda: why.explanation.gap == pytest.approx(0.3, abs=1e-3))
    click(button(why, RAISE))
    assert ui.document.authored.slot("zone").position == pytest.approx((0, 1.25, 0))


def problems_in(why):
    return [each.text for each in why.explanation.lines if each.stage == "Problem"]


def test_a_problem_that_is_mended_in_play_leaves_the_explanation(ui):
    ui.document.open(ball_over_a_sunk_zone())
    why = ui.workspace.why
    ui.document.selection.set(["ball", "zone"])
    press("Ctrl+5", "F6")
    ui.until(lambda frame: frame.step > 5)
    wait_for(lambda: why.explanation and problems_in(why))
    # The rows are made again when the closest approach is known.
    wait_for(lambda: any("In this play" in line.text for line in why.explanation.lines))
    click(wait_for(lambda: why.explanation_view.lines[0].isVisible() and button(why, RAISE)))
    wait_for(lambda: not problems_in(why))
    assert ui.scene.slot("zone").position == pytest.approx((0, 1.25, 0))
    assert ui.document.authored.slot("zone").position == (0, 0, 0)


def test_a_pair_is_told_only_the_problems_in_what_its_listeners_run(ui):
    ui.document.open(key_and_plate())
    why = ui.workspace.why
    press("Ctrl+5")
    wait_for(lambda: len(ui.workspace.problems.problems) == 4)
    for slot, expected in {
        "plate": ['"has_key" is read but never set', "its mode PingPong ignores"],
        "key": ['"haskey" is set but never read'],
        "coin": ["runs nothing"],
        "lift": ["its speed is 0"],
    }.items():
        ui.document.selection.set(["ball", slot])
        explanation_with(why, slot)
        assert all(words in text for words, text in zip(expected, problems_in(why), strict=True))


def test_the_probe_says_why_it_missed_the_selected_slot(ui):
    ui.document.open(Scene([box("wall", (0, 0, 0), (4, 4, 4), ignore_raycasts=True)]))
    viewport, why = ui.workspace.viewport, ui.workspace.why
    press("Ctrl+5")
    ui.select("wall")
    viewport.commands.tools[Tool.PROBE].trigger()
    click(viewport.canvas)
    assert "IgnoreRaycasts on" in explanation_with(why, "The ray misses wall").deciding.text
    click(
        wait_for(
            lambda: (
                why.explanation_view.lines[0].isVisible()
                and button(why, "Turn IgnoreRaycasts off for wall")
            )
        )
    )
    explanation_with(why, "The ray hits wall")


@pytest.mark.parametrize("large", [False, True])
def test_a_problem_selects_its_culprit_and_goes_once_it_is_fixed(ui, monkeypatch, large):
    monkeypatch.setattr(problems, "LARGE_SCENE", 0 if large else 100)
    ui.document.open(still_ball_in_a_zone())
    panel, tabs = ui.workspace.problems, ui.workspace.tabs
    press("Ctrl+6")
    item = wait_for(lambda: panel.rows.topLevelItem(0))
    assert (item.text(1), tabs.tabText(5)) == ("listener-never-fires", "Problems (1)")
    where = panel.rows.visualItemRect(item).center()
    click(panel.rows.viewport(), where)
    assert ui.document.selection.ids == ("zone",)
    click(button(panel, "Make <b>Ball Active"))
    wait_for(lambda: panel.summary.text() == "No problems.")
    press("Ctrl+Z")
    wait_for(lambda: panel.summary.text() == "1 warning")
    double_click(panel.rows.viewport(), where)
    assert ui.workspace.graph.isVisible()
