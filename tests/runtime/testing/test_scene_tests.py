import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import tangency
from tangency import (
    AddSlots,
    Behaviour,
    Graph,
    Node,
    RemoveSlots,
    Script,
    SetField,
    UserInput,
    player_slots,
)
from tangency.cli.main import main
from tangency.recording.inputs import InputRecord
from tangency.recording.recording import record
from tangency.recording.recording_file import open_recording
from tangency.testing.running import run_test
from tangency.testing.scene_test import SceneTest, Variable, load_test, save_test
from tangency.testing.suggestions import suggestions
from tests.scenes import ball, box, document, slot, thing

COUNT = Graph(
    nodes=[
        Node("on", "OnContactStart"),
        Node("add", "Increment", {"variable": "n"}),
    ],
    wires=[["on.next", "add.run"]],
)


def touches(a="ball", b="zone", **more):
    return {"kind": "Touches", "a": a, "b": b, **more}


@pytest.fixture
def write(tmp_path):
    """The ball enters the zone on step 38, leaves on 83, and passes 2.25 m from the pit."""

    def write(*expect, name="a", steps=60, zone=None, extra=(), **fields):
        counts = Behaviour("count")
        level = document(
            ball(position=(0, 2, 0), velocity=(0, -2, 0), gravity_scale=0),
            thing("zone", (0, 0, 0), box(1), counts, type="Trigger", **(zone or {})),
            thing("pit", (3, 0, 0), box(1), type="Trigger"),
            *extra,
            graphs={"count": COUNT},
            variables={"n": 0},
        )
        (tmp_path / f"{name}.scene.json").write_text(json.dumps(level))
        head = {"format": "tangency.test", "version": 1, "scene": f"{name}.scene.json"}
        file = tmp_path / f"{name}.test.json"
        file.write_text(json.dumps(head | {"steps": steps, "expect": expect} | fields))
        return file

    return write


def test_each_kind_of_expectation_can_pass(write):
    file = write(
        touches(between=[38, 38]),
        {"kind": "NeverTouches", "a": "pit", "b": "ball"},
        {"kind": "Variable", "name": "n", "equals": 1},
        {"kind": "Inside", "slot": "ball", "trigger": "zone"},
    )
    assert str(outcome := run_test(file)) == ""
    assert outcome.passed


@pytest.mark.parametrize(
    ("expected", "happened", "step"),
    [
        (touches(between=[1, 37]), "they started touching at step 38", 37),
        (touches(b="pit"), "they never did; the closest they came in those steps was 2.25 m", 45),
        (
            {"kind": "NeverTouches", "a": "ball", "b": "zone"},
            "they started touching at step 38",
            38,
        ),
        ({"kind": "NeverTouches", "a": "ball", "b": "zoen"}, 'collider "zoen". Did you mean', 100),
        (
            {"kind": "Variable", "name": "n", "equals": 3},
            "ended at 1, last changing at step 38",
            38,
        ),
        ({"kind": "Variable", "name": "n", "equals": True}, "it ended at 1", 38),
        ({"kind": "Variable", "name": "m", "equals": None}, 'there is no variable "m"', 100),
        ({"kind": "Inside", "slot": "ball", "trigger": "zone"}, "having entered at step 38", 100),
    ],
)
def test_each_kind_can_fail_and_leaves_a_recording_at_its_step(write, expected, happened, step):
    outcome = run_test(write(expected, steps=100))
    (failure,) = outcome.failures
    assert happened in failure.happened
    assert open_recording(outcome.recording).opens_at == failure.step == pytest.approx(step, abs=1)


def test_a_failure_gives_the_explainers_reasons_and_a_pass_clears_its_recording(write, tmp_path):
    text = str(run_test(write(touches(), zone={"profile": "Engine.IgnoreAll"})))
    assert "Expected: ball starts touching zone" in text
    assert "though their shapes overlapped at step 38" in text
    assert "> Profiles  The profile of zone, Engine.IgnoreAll, says Ignore" in text
    assert "Python handler" not in text
    assert (tmp_path / "a.failed.recording").exists()
    assert run_test(write(touches())).passed
    assert not (tmp_path / "a.failed.recording").exists()


def test_a_node_that_raises_fails_the_test(write):
    jump = {"set": ["graphs", "count", "nodes", 1], "to": {"id": "add", "type": "Jump"}}
    (failure,) = run_test(write(touches(), setup=[jump])).failures
    assert (failure.step, 'node "add"' in failure.happened) == (38, True)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"expect": []}, "must expect something"),
        ({"expect": [touches(between=[70, 80])]}, "expect[0].between: no step from 70 to 80"),
        ({"expect": [{"kind": "Tuoches"}]}, 'Did you mean "Touches"'),
        ({"input": [{"step": 0}]}, "input[0].step: the first step is 1"),
        ({"input": [{"step": 1, "jmup": True}]}, 'Did you mean "jump"'),
        ({"input": [{"step": 4, "edits": [{"remove": ["no"]}]}]}, "the input of step 4"),
        ({"version": 2}, "newer"),
        ({"scene": "absent.scene.json"}, "no such file"),
    ],
)
def test_a_faulty_file_is_an_error_that_names_the_place(write, fields, words):
    assert words in run_test(write(touches(), **fields)).error


def test_a_file_reads_back_as_it_was_written(tmp_path):
    edits = SetField("a", ("components", 0, "shape"), {"kind": "Sphere"}), RemoveSlots(("b",))
    inputs = (
        InputRecord(1, UserInput(move=(0, 0, 1), yaw=30.5)),
        InputRecord(9, UserInput()),
        InputRecord(9, edits=edits),
    )
    setup = AddSlots(tuple(player_slots())), SetField(None, ("variables", "gone"))
    test = SceneTest(tmp_path / "a.scene.json", 20, (Variable("n", 1.5),), inputs, setup)
    save_test(test, tmp_path / "a.test.json")
    assert load_test(tmp_path / "a.test.json") == test
    assert (
        '    {"step": 1, "move": [0, 0, 1], "yaw": 30.5},' in (tmp_path / "a.test.json").read_text()
    )


def test_all_that_is_suggested_for_a_play_holds(write, tmp_path):
    file = write(touches())
    played = record(tangency.load(tmp_path / "a.scene.json"), 120)
    offered = suggestions(played, 60)
    kinds = [(type(each.expectation).__name__, each.likely) for each in offered]
    assert kinds == [
        ("Variable", True),
        ("Touches", True),
        ("Inside", False),
        ("NeverTouches", False),
    ]
    save_test(SceneTest(tmp_path / "a.scene.json", 60, tuple(x.expectation for x in offered)), file)
    assert run_test(file).passed


def test_the_command_runs_a_folder_and_survives_its_scripts(write, tmp_path, capsys):
    write(touches(), name="good")
    write(touches(b="pit"), name="bad")
    (tmp_path / "die.py").write_text("import os\nprint('noise')\nos._exit(3)")
    write(touches(), name="dies", extra=[slot("s", (0, 0, 0), Script("die.py"))])
    report, kept = tmp_path / "out" / "junit.xml", tmp_path / "kept"
    options = ["--allow-scripts", "--junit", str(report), "--recordings", str(kept)]
    assert main(["test", str(tmp_path), *options]) == 1
    assert "1 passed, 2 failed" in capsys.readouterr().out
    cases = ElementTree.parse(report).findall(".//testcase")
    assert {case.get("name"): len(case) for case in cases} == {"bad": 1, "dies": 1, "good": 0}
    assert [each.name for each in kept.iterdir()] == ["bad.failed.recording"]
    assert main(["test", str(tmp_path / "dies.test.json")]) == 2
    assert "--allow-scripts" in capsys.readouterr().err
    assert main(["test", str(kept)]) == 2


def test_a_test_that_never_ends_is_stopped(write, capsys):
    assert main(["test", str(write(touches(), steps=10**7)), "--timeout", "1"]) == 1
    assert "stopped after 1 s" in capsys.readouterr().out


def test_pytest_collects_the_same_files_and_leaves_other_json_alone(write, tmp_path):
    write(touches(), name="good")
    write(touches(b="pit"), name="bad")
    write_foreign_files(tmp_path)
    printed = pytest_in(tmp_path)
    assert "1 failed, 1 passed" in printed
    assert "Expected: ball starts touching pit" in printed


def write_foreign_files(folder):
    texts = ['{"Logging": {}}', "", "{not json", '{"a": 1, "a": 2}', '{"scene": "a", "expect": 1}']
    for number, text in enumerate(texts):
        (folder / f"appsettings{number}.test.json").write_text(text)


def pytest_in(folder):
    quiet = ["-p", "no:xvfb", "-p", "no:pytest-qt", "-p", "no:hypothesispytest"]
    command = [sys.executable, "-m", "pytest", *quiet]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def test_the_plug_in_costs_an_unrelated_project_nothing(tmp_path):
    write_foreign_files(tmp_path)
    code = "import sys\ndef test_it():\n assert not {'tangency', 'numpy'} & set(sys.modules)"
    (tmp_path / "test_theirs.py").write_text(code)
    assert "= 1 passed in" in pytest_in(tmp_path)


def test_the_command_passes_over_other_tools_files_but_not_a_slip_in_ours(write, tmp_path, capsys):
    file = write(touches())
    write_foreign_files(tmp_path)
    assert main(["test", str(tmp_path)]) == 0
    file.write_text(file.read_text()[:-1], "utf-16")
    assert main(["test", str(tmp_path)]) == 2
    assert "not valid JSON" in capsys.readouterr().err


def test_a_reader_that_goes_away_changes_neither_the_status_nor_the_junit_file(write, tmp_path):
    write(touches(b="pit"))
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "tangency_editor", "test", ".", "--junit", "out.xml"]
    status = subprocess.call(command, cwd=tmp_path, stdout=writing, stderr=writing)
    os.close(writing)
    assert status == 1
    assert ElementTree.parse(tmp_path / "out.xml").find("testsuite").get("failures") == "1"


def test_near_says_how_far_off_a_slot_ended(write):
    def near(y):
        return run_test(write({"kind": "Near", "slot": "ball", "position": [0, y, 0]}))

    assert near(0.2).passed
    assert near(1.5).failures[0].happened == "it ended 1.50 m from there"


def test_receives_waits_for_a_named_event(write):
    def falls(kill_y):
        setup = [{"set": ["physics", "kill_y"], "to": kill_y}]
        return run_test(
            write({"kind": "Receives", "slot": "ball", "event": "FellOut"}, setup=setup)
        )

    assert falls(0.5).passed
    assert falls(-0.5).failures[0].happened == "it never did"
