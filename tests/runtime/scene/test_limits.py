import json

import pytest

import tangency
from tangency import AddSlots, SceneError, SetField, Slot
from tangency.scene import file_io, limits, scene_file
from tangency.scene.edits import apply_edit
from tests.scenes import ball, document, listen, scene, slot, thing


def chain(depth):
    """Each slot is 1 mm above its parent. Children come first, which is the harder order."""
    slots = [slot(f"s{i}", (0, 0.001, 0), parent=f"s{i - 1}") for i in range(depth, 1, -1)]
    return [*slots, slot("s1", (0, 0.001, 0))]


def test_the_limits_are_well_above_real_use():
    assert limits.MAX_SLOTS >= 1_000_000
    assert limits.MAX_DEPTH >= 1_000


def test_a_scene_a_thousand_deep_saves_loads_and_runs(tmp_path):
    file = tmp_path / "deep.scene.json"
    tangency.save(scene(thing("shelf", parent="s1000"), *chain(1000), ball()), file)
    with tangency.World(tangency.load(file)) as world:
        events = listen(world, collider="shelf")
        world.step(60)
        assert world.slot("ball").position[1] == pytest.approx(1 + 0.5 + 0.25, abs=0.005)
        world.slot("s1").position = (5, 0.001, 0)
        assert world.slot("shelf").position == pytest.approx((5, 1, 0))
        world.slot("s1").destroy()
        world.step()
        assert (events[0].other, list(world.scene.slots)) == ("ball", ["ball"])


def test_nesting_past_the_limit_is_refused_in_a_file_and_in_an_edit():
    deepest = limits.MAX_DEPTH
    with pytest.raises(SceneError, match=f'"s{deepest + 1}", parent: 10,001 levels.*limit'):
        scene(*chain(deepest + 1))
    level = scene(*reversed(chain(deepest)), slot("top"))
    for edit in (AddSlots((Slot("a", parent=f"s{deepest}"),)), SetField("s1", ("parent",), "top")):
        with pytest.raises(SceneError, match="levels of nesting are over the limit"):
            apply_edit(level, edit)
    apply_edit(level, SetField("s2", ("parent",), "top"))


def test_too_many_slots_are_refused_before_they_are_read(tmp_path):
    too_many = document() | {"slots": [None] * (limits.MAX_SLOTS + 1)}
    with pytest.raises(SceneError, match="2,000,001 slots are over the limit of 2,000,000"):
        scene_file.scene_from_plain(too_many, tmp_path)


def test_too_large_a_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(file_io, "MAX_FILE_BYTES", 2**20)
    (tmp_path / "a.json").write_text(json.dumps(document()) + " " * 2**20)
    with pytest.raises(SceneError, match="over the limit of 1 MiB"):
        tangency.load(tmp_path / "a.json")
