"""Each folder here holds what one release offered and saved. Its files are never edited."""

import shutil
from pathlib import Path

import pytest

import tangency
from tangency.recording.recording_file import open_recording
from tangency.testing.running import run_test
from tests.released.surface import surface

pytestmark = pytest.mark.parametrize(
    "release",
    sorted(file.parent for file in Path(__file__).parent.glob("*/surface.txt")),
    ids=lambda folder: folder.name,
)


def test_nothing_that_it_offered_is_gone_or_changed(release):
    offered = (release / "surface.txt").read_text(encoding="utf-8").splitlines()
    assert sorted(set(offered) - set(surface())) == []


def test_its_scene_opens_and_passes_its_scene_test(release):
    assert tangency.check(release / "level.scene.json") == []
    assert not run_test(release / "level.test.json").failures


@pytest.mark.parametrize("is_alone", [False, True])
def test_its_recording_opens_whole(release, is_alone, tmp_path):
    """A ball falls at 2 m/s from y = 2, and meets the zone after 1.25 m and leaves after 2.75 m."""
    file = release / "level.recording"
    opened = open_recording(shutil.copy(file, tmp_path) if is_alone else file)
    assert {each.code for each in tangency.check(opened.scene)} <= {"missing-scene"}
    frames = [opened.frame(step) for step in range(1, 91)]
    events = [(e.step, e.phase) for frame in frames for e in frame.events if e.slot == "zone"]
    assert events == [(38, "Start"), (83, "End")]
    assert [frames[step - 1].variables["count"] for step in (37, 38)] == [0, 1]
    assert frames[59].matrices[frames[59].moved.index("ball")][1, 3] == pytest.approx(0, abs=1e-6)
    assert sum(1 for _ in opened.replay()) == 91
