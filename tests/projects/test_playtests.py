import pytest

import tangency
from tests.samples import ROOT


def example(name):
    return tangency.load(ROOT / "projects" / name / f"{name}.scene.json")


def found(report):
    return sorted((each.code, each.slot, each.status) for each in report.findings)


@pytest.mark.parametrize(
    ("name", "targets"), [("obstacle_course", 13), ("coin_script", 7), ("haptics_room", 1)]
)
def test_an_example_with_a_user_is_clean(name, targets):
    report = tangency.playtest(example(name), 300, allow_scripts=True)
    assert found(report) == []
    assert [each.status for each in report.targets.values()] == ["proved"] * targets


@pytest.mark.parametrize(("level", "targets"), [("sky_islands", 20), ("summit", 20)])
def test_both_levels_of_sky_islands_are_clean(level, targets):
    report = tangency.playtest(ROOT / f"projects/sky_islands/{level}.scene.json", 300)
    assert found(report) == []
    assert [each.status for each in report.targets.values()] == ["proved"] * targets


def test_the_five_bugs_of_key_and_door():
    report = tangency.playtest(example("key_and_door"), 300)
    fall, floor, skip, trap, coins = found(report)
    assert fall[::2] == ("fall-out", "proved")
    assert floor == ("false-floor", "plank", "proved")
    assert skip == ("objective-skipped", "key", "proved")
    assert trap == ("soft-lock", "well", "predicted")
    assert coins[::2] == ("target-not-reached", "not-found")
    missed = [name for name, each in report.targets.items() if each.status != "proved"]
    assert missed == ["coin_3.zone", "coin_4.zone"]
