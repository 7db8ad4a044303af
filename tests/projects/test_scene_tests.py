"""Every example is free of problems, and has a scene test that notices a broken trigger.

The scene tests themselves are collected from projects/ by the pytest plug-in.
"""

import pytest
from msgspec.structs import replace

import tangency
from tangency import SetField
from tangency.testing.running import run_test
from tangency.testing.scene_test import Touches, load_test, save_test
from tangency_editor.locations import example_scenes
from tests.samples import ROOT

LEVELS = sorted((ROOT / "projects").glob("*/*.scene.json"))


@pytest.mark.parametrize("file", LEVELS, ids=lambda file: file.name)
def test_it_has_no_problems(file):
    assert tangency.check(file) == []


@pytest.mark.parametrize("file", example_scenes(), ids=lambda file: file.parent.name)
def test_its_scene_test_fails_when_its_trigger_is_broken(file, tmp_path):
    test = load_test(min(file.parent.glob("*.test.json")))
    touch = next(each for each in test.expect if isinstance(each, Touches))
    slot, index = tangency.load(file).locate(touch.b)
    broken = SetField(slot.id, ("components", index, "profile"), "Engine.IgnoreAll")
    steps = touch.between[1] if touch.between else test.steps
    save_test(
        replace(
            test,
            setup=(broken,),
            expect=(touch,),
            steps=steps,
            input=[x for x in test.input if x.step <= steps],
        ),
        tmp_path / "broken.test.json",
    )
    outcome = run_test(tmp_path / "broken.test.json", allow_scripts=True)
    assert touch.b in outcome.failures[0].expected
    assert "Engine.IgnoreAll, says Ignore" in outcome.failures[0].reasons
