import csv
import io
import json
import random
import tracemalloc
import zipfile

import numpy as np
import pytest

import tangency
from tangency import Mesh, RemoveSlots, SceneError, SetField, UserInput
from tangency.recording.csv_export import as_csv
from tangency.recording.inputs import InputRecord, add_input
from tangency.recording.playhead import Playhead
from tangency.recording.recording import Recording, record
from tangency.recording.recording_file import open_recording, save_recording
from tangency.recording.series import Series
from tests.samples import ROOT
from tests.scenes import ball, box, document, floor, scene, thing


def example(name):
    return tangency.load(ROOT / "projects" / name / f"{name}.scene.json")


def random_inputs(seed, steps):
    rng = random.Random(seed)
    return [
        InputRecord(
            step,
            UserInput(
                move=(rng.uniform(-0.3, 0.3), 0, 1),
                yaw=rng.uniform(-15, 15),
                jump=rng.random() < 0.3,
                keys=tuple(key for key in ("Space", "Left", "Right") if rng.random() < 0.5),
            ),
        )
        for step in sorted(rng.choices(range(1, steps), k=30))
    ]


def drop(**fields):
    """At 2 m/s the ball's surface meets the zone's after 1.25 m, and leaves it after 2.75 m."""
    falling = ball(position=(0, 2, 0), velocity=(0, -2, 0), gravity_scale=0)
    return scene(falling, thing("zone", (0, 0, 0), box(1), type="Trigger", **fields))


@pytest.mark.parametrize("name", ["pinball", "obstacle_course"])
def test_a_saved_recording_replays_to_the_same_events_and_poses(name, tmp_path):
    slower = InputRecord(50, edits=(SetField(None, ("physics", "gravity"), (0, -7.5, 0)),))
    played = record(example(name), 120, [*random_inputs(3, 120), slower])
    save_recording(played, tmp_path / "a.recording")
    opened, events = open_recording(tmp_path / "a.recording"), 0
    for again in opened.replay():
        for kept in (played.frame(again.step), opened.frame(again.step)):
            assert (kept.events, kept.variables) == (again.events, again.variables)
            assert kept.moved == again.moved
            assert np.array_equal(kept.matrices, again.matrices)
            assert kept.touches.first == again.touches.first
            assert [run.start for run in kept.activity.runs] == [
                run.start for run in again.activity.runs
            ]
        events += len(again.events)
    assert (again.step, events > 3) == (120, True)
    without_input = record(example(name), 120)
    assert not np.array_equal(without_input.frame(120).matrices, again.matrices)


def test_a_pair_has_one_bar_from_its_start_to_its_end():
    (track,) = record(drop(), 120).tracks.all
    (bar,) = track.bars
    assert (track.names, bar.detail, bar.reason) == (("ball", "zone"), "Overlap", "separated")
    assert (bar.start, bar.end) == (38, 83)


def test_a_bar_ends_even_when_both_sides_are_destroyed():
    gone = InputRecord(50, edits=(RemoveSlots(("ball", "zone")),))
    (bar,) = record(drop(), 60, [gone]).tracks.all[0].bars
    assert bar.end in (50, 51)
    assert bar.reason == "destroyed"


def test_the_playhead_has_the_scene_of_its_step_either_way():
    inputs = [
        InputRecord(10, edits=(SetField("zone", ("components", 0, "shape"), tangency.Sphere(2)),)),
        InputRecord(20, edits=(RemoveSlots(("ball",)),)),
    ]
    playhead = Playhead(record(drop(), 30, inputs))
    for step in (25, 9, 20, 10, 19, 0, 30):
        playhead.go_to(step)
        assert ("ball" in playhead.scene.slots) == (step < 20)
        assert (playhead.scene.collider("zone").shape == tangency.Sphere(2)) == (step >= 10)


def test_past_its_budget_it_lets_the_oldest_steps_go_and_keeps_their_edits(tmp_path):
    level = scene(
        floor(), *(ball(f"b{i}", (i % 10, 0.5, i // 10), restitution=0.9) for i in range(40))
    )
    recording = Recording(level, budget=200_000)
    with tangency.World(level, watch=True) as w:
        frames = [w.frame()]
        w.slot("b0").destroy()
        for _ in range(200):
            w.step()
            frames.append(w.frame())
    tracemalloc.start()
    for frame in frames:
        recording.add(frame)
        assert recording.size <= 200_000
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert 150_000 < held < 260_000
    assert 100 < recording.first_step < recording.last_step == 200
    with pytest.raises(SceneError, match="step 5 is not in the recording"):
        recording.frame(5)
    save_recording(recording, tmp_path / "a.recording")
    opened = open_recording(tmp_path / "a.recording")
    assert "b0" in opened.scene.slots and "b0" not in Playhead(opened).scene.slots
    assert opened.first_step == recording.first_step


def test_the_plotted_numbers_are_those_of_physics():
    level = scene(floor(), ball(position=(0, 5.25, 0)), variables={"n": 2, "word": "x"})
    series = Series(record(level, 120), "ball", ["ball"])
    assert not series.catch_up(50)
    assert series.catch_up(500)
    assert series.speed[30] == pytest.approx(9.81 * 0.5, rel=0.02)
    assert series.impulse[30] == 0
    assert series.impulse[80] == pytest.approx(9.81 / 60, rel=0.02)
    assert series.variables == {"n": [2.0] * 121}
    assert {len(each) for each in series.milliseconds.values()} == {121}


def test_a_name_in_the_csv_is_never_a_formula():
    recording = record(drop(name='=HYPERLINK("x"),\n1'), 90)
    text = as_csv(recording, recording.tracks.all).decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(text))
    assert (row["b"], row["start_step"], row["end_step"]) == ('\'=HYPERLINK("x"),\n1', "38", "83")


def test_turns_of_the_view_within_a_step_merge_but_a_tap_does_not():
    inputs = []
    for held in (UserInput(yaw=1), UserInput(yaw=2), UserInput(yaw=2, jump=True), UserInput(yaw=2)):
        add_input(inputs, InputRecord(5, held))
    assert [(given.input.yaw, given.input.jump) for given in inputs] == [
        (2, False),
        (2, True),
        (2, False),
    ]


def test_values_that_no_file_format_holds_do_not_stop_the_recording():
    recording = Recording(drop())
    with tangency.World(drop(), watch=True) as w:
        w.variables.update(huge=10**30, broken="\ud800", thing=object)
        recording.add(w.frame())
    assert recording.frame(0).variables == {"huge": 1e30, "broken": "?", "thing": str(object)}


def test_it_brings_its_meshes_and_finds_its_scene_file_only_if_that_is_unchanged(tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "m.obj").write_text("v -5 0 -5\nv 5 0 -5\nv 0 0 5\nf 1 3 2\n")
    file = project / "a.scene.json"
    ramp = thing("ramp", (0, 0, 0), Mesh("m.obj"))
    file.write_text(json.dumps(document(ramp, ball())))
    played = record(tangency.load(file), 60)
    played.source = file
    save_recording(played, tmp_path / "a.recording")
    assert open_recording(tmp_path / "a.recording").source == file.resolve()
    file.write_text(json.dumps(document(ball())))
    (project / "m.obj").unlink()
    opened = open_recording(tmp_path / "a.recording")
    assert opened.source is None
    assert [frame.events for frame in opened.replay()] == [
        played.frame(i).events for i in range(61)
    ]
    assert played.tracks.all


def test_a_damaged_or_newer_file_is_refused_with_its_name(tmp_path):
    file, rng = tmp_path / "a.recording", random.Random(1)
    save_recording(
        record(drop(), 45, [InputRecord(3, edits=(SetField("zone", ("name",), "Z"),))]), file
    )
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}

    def rewrite(name, data):
        with zipfile.ZipFile(file, "w") as archive:
            for each, content in (members | {name: data}).items():
                archive.writestr(each, content)

    rewrite("recording.json", members["recording.json"].replace(b'"version": 1', b'"version": 2'))
    with pytest.raises(SceneError, match="version 2 is newer"):
        open_recording(file)
    refused = 0
    for _ in range(60):
        name = rng.choice(list(members))
        data = bytearray(members[name])
        for _ in range(4):
            data[rng.randrange(len(data))] = rng.randrange(256)
        rewrite(name, bytes(data))
        try:
            open_recording(file)
        except SceneError as error:
            refused += "a.recording" in str(error)
    assert refused > 40
    file.write_bytes(b"not a zip")
    with pytest.raises(SceneError, match="not a recording"):
        open_recording(file)
