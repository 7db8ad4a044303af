import csv
import json

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QTreeWidgetItemIterator

import tangency
from tangency.recording.inputs import InputRecord
from tangency.recording.recording import record
from tangency.scene.edits import RemoveSlots, SetField
from tangency.testing.running import run_test
from tests.editor import hands
from tests.editor.debugging.levels import SETTINGS, ball_through_a_zone, zone
from tests.editor.hands import answering, button, click, enter, press, typing, wait_for
from tests.scenes import box, floor, scene, thing


@pytest.fixture
def recorded(designer):
    """A finished play of 120 steps, in which the zone is destroyed before step 60."""
    level = ball_through_a_zone(thing("mark", (0, -1.2, 0), box(0.2), type="Trigger"))
    designer.document.open(level)
    gone = InputRecord(60, edits=(RemoveSlots(("zone",)),))
    designer.workspace.reel.load(record(level, 120, [gone]))
    press("Ctrl+7")
    wait_for(lambda: designer.workspace.timeline.view.tracks)
    return designer


def details(designer):
    items = QTreeWidgetItemIterator(designer.workspace.timeline.details)
    return [each.value().text(0) for each in items]


def test_a_click_on_a_bar_goes_to_its_start_and_lists_what_it_ran(recorded):
    view = recorded.workspace.timeline.view
    click(view.viewport(), view.point_of(view.tracks[0], 50).toPoint())
    assert (recorded.document.frame.step, recorded.document.selection.ids) == (38, ("ball", "zone"))
    assert recorded.position("ball")[1] == pytest.approx(2 - 38 / 30, abs=1e-4)
    assert recorded.document.frame.touches.first
    wait_for(lambda: "Increment  n: 0 → 1" in details(recorded))
    assert details(recorded)[1] == 'On Contact Start  in "count" on Zone'
    press("Left")
    assert (recorded.document.frame.step, recorded.document.frame.touches.first) == (37, [])
    press("Ctrl+Right", "Ctrl+Right")
    assert recorded.document.frame.step == 60


def test_scrubbing_brings_back_what_was_destroyed_and_refuses_edits(recorded):
    view, document = recorded.workspace.timeline.view, recorded.document
    for step in (100, 20):
        click(view.viewport(), QPoint(round(view.axis.x(step)), 8))
        assert (document.frame.step, "zone" in document.scene.slots) == (step, step < 60)
    assert not document.attempt("Rename", SetField("ball", ("name",), "x"))
    assert "recorded step" in recorded.notice
    click(
        wait_for(
            lambda: (leave := button(recorded.workspace.timeline, "Leave")).isEnabled() and leave
        )
    )
    assert (document.playing, document.modified, recorded.position("ball")) == (
        False,
        False,
        (0, 2, 0),
    )


def test_the_plots_share_the_cursor(recorded):
    plots = recorded.workspace.plots
    recorded.select("ball")
    press("Ctrl+8")
    wait_for(lambda: plots.series and len(plots.series.speed) == 121)
    assert plots.plots[0].curves["ball"].yData[50] == pytest.approx(2, abs=1e-3)
    click(plots.plots[2].widget.viewport())
    step = recorded.document.frame.step
    assert 38 < step < 70
    wait_for(lambda: [plot.cursor.value() for plot in plots.plots] == [step] * 4)
    assert "n&nbsp;1" in plots.plots[2].caption.text()


def test_the_filtered_rows_are_exported_and_a_saved_recording_opens_at_its_step(recorded, tmp_path):
    timeline = recorded.workspace.timeline
    enter(timeline.filter, "mark")
    wait_for(lambda: len(timeline.view.tracks) == 1)
    enter(timeline.transport.step, "45")
    for command in ("Export Timeline", "Save Recording"):
        with answering(typing(tmp_path / "out")):
            recorded.menu("Play", command)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert [(row["a"], row["b"]) for row in csv.DictReader(file)] == [("ball", "mark")]
    recorded.window.files.new()
    assert recorded.workspace.reel.recording is None
    with answering(typing(tmp_path / "out.recording")):
        recorded.menu("Play", "Open Recording")
    assert (recorded.document.frame.step, recorded.document.frame.variables) == (45, {"n": 1})
    (tmp_path / "bad.recording").write_text("nothing")
    with answering(typing(tmp_path / "bad.recording"), "OK") as said:
        recorded.menu("Play", "Open Recording")
    assert "not a recording" in said[0]
    assert recorded.document.frame.step == 45


def test_scrubbing_pauses_a_play_which_then_goes_on_with_no_event_lost_or_doubled(designer):
    designer.document.open(ball_through_a_zone())
    reel = designer.workspace.reel
    press("F6")
    designer.until(lambda frame: frame.step > 20)
    reel.go_to(5)
    assert designer.session.paused
    reel.go_to(reel.recording.last_step)
    press("F5")
    assert not designer.document.reviewing
    designer.until(lambda frame: frame.step > 90)
    reel.go_to(38)
    press("F8")
    assert not designer.document.playing
    assert [row.split()[0] for row in designer.logged()] == ["Start", "End"]
    assert [(bar.start, bar.end) for bar in reel.recording.tracks.all[0].bars] == [(38, 83)]


def test_a_walk_is_saved_as_a_test_whose_failure_opens_in_the_editor(designer, tmp_path):
    wide = replace(zone(), position=[0, 1, -3], scale=[9, 2, 1])
    designer.document.open(scene(floor(), wide, **SETTINGS))
    designer.add("Player", at=(0, 0, 0))
    press("F5")
    designer.until(lambda frame: frame.user and frame.step > 5)
    QTest.keyPress(hands.keyboard(), Qt.Key.Key_W)
    designer.until(lambda frame: frame.variables["n"] == 1)
    QTest.keyRelease(hands.keyboard(), Qt.Key.Key_W)
    press("F8")
    kept = designer.workspace.reel.recording
    for again in kept.replay():
        assert again.events == kept.frame(again.step).events
    level, file = tmp_path / "level.scene.json", tmp_path / "walk.test.json"
    with answering("Save", "Save", typing(level), typing(tmp_path / "walk")):
        designer.menu("Play", "Save as Test")
    assert designer.notice.endswith("It passes.")
    written = json.loads(file.read_text())
    assert [each["kind"] for each in written["expect"]] == ["Variable", "Touches"]
    assert any(each.get("move") == [0, 0, 1] for each in written["input"])

    level.write_text(level.read_text().replace('"Trigger"', '"NoCollision"'))
    outcome = run_test(file)
    designer.window.files.new()
    designer.window.files.open(tmp_path / "walk.failed.recording")
    assert designer.document.path == level.resolve()
    assert designer.document.authored == tangency.load(level)
    assert designer.document.frame.step == outcome.failures[0].step
    assert set(designer.document.selection) == {"player", "zone"}
    wait_for(lambda: "Expected: " in designer.workspace.timeline.message.text())


def test_a_test_keeps_the_visitor_of_play_from_here_and_the_edits_made_in_play(designer, tmp_path):
    level = tmp_path / "level.scene.json"
    tangency.save(scene(zone(scale=[99, 99, 99], active=False), **SETTINGS), level)
    designer.open(level)
    press("Shift+F5")
    designer.until(lambda frame: frame.step > 3)
    designer.session.set_paused(True)
    designer.document.apply("Move", SetField("visitor", ("position",), (0, 0, 0)))
    designer.document.apply("Activate", SetField("zone", ("active",), True))
    designer.session.step()
    designer.until(lambda frame: frame.variables["n"] == 1)
    with answering("Save", typing(tmp_path / "here")):
        designer.menu("Play", "Save as Test")
    assert designer.notice.endswith("It passes.")
    written = json.loads((tmp_path / "here.test.json").read_text())
    assert written["setup"][0]["add"][0]["id"] == "visitor"
    assert {"slot": "zone", "set": ["active"], "to": True} in written["input"][-1]["edits"]
