"""A component keeps its key while others come, go and move."""

import json
import random

import pytest

import tangency
from tangency import (
    AddComponent,
    Body,
    Collider,
    MoveComponent,
    RemoveComponent,
    Scene,
    SceneError,
    SetField,
    Slot,
    Visual,
)
from tangency.recording.written_edits import edit_to_plain, edits_from_plain
from tangency.scene.component_keys import keyed_components
from tangency.scene.edits import apply_edit, apply_edits
from tangency.scene.scene_file import scene_from_plain, scene_text

RED, GREEN = Visual(color=(1, 0, 0)), Visual(color=(0, 1, 0))


@pytest.fixture
def level():
    return Scene([Slot("a", components=(RED, Body(), GREEN))])


def keys(scene):
    return list(keyed_components(scene.slot("a")))


def test_a_file_holds_a_key_only_where_the_order_does_not_imply_it(level):
    assert keys(level) == ["Visual", "Body", "Visual2"]
    apply_edits(level, [AddComponent("a", Collider(), "Visual"), MoveComponent("a", "Body")])
    assert keys(level) == ["Collider", "Visual", "Visual2", "Body"]
    assert '"key"' not in scene_text(level)
    apply_edit(level, RemoveComponent("a", "Visual"))
    assert '{"kind": "Visual", "color": [0, 1, 0], "key": "Visual2"}' in scene_text(level)


def test_an_index_and_a_key_name_the_same_component(level):
    apply_edit(level, SetField("a", ("components", 2, "enabled"), False))
    apply_edit(level, SetField("a", ("components", "Visual2", "color"), (0, 0, 1)))
    assert level.slot("a").components[2] == Visual(color=(0, 0, 1), enabled=False)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (RemoveComponent("a", "Visaul"), 'no component "Visaul". Did you mean "Visual"'),
        (AddComponent("a", Body()), "only one Body"),
        (AddComponent("a", Visual(key="Visual")), 'two components have the key "Visual"'),
        (AddComponent("a", Visual(color=7)), "expected a list"),
        (MoveComponent("a", "Body", "Body"), "ahead of itself"),
        (SetField("a", ("components", "Body", "key"), "b"), "key cannot change"),
    ],
)
def test_a_bad_edit_is_refused_and_changes_nothing(level, edit, cause):
    before = level.copy()
    with pytest.raises(SceneError, match=cause):
        apply_edit(level, edit)
    assert level == before


@pytest.mark.parametrize("seed", range(10))
def test_keys_survive_any_edits_and_a_save_and_undo_gives_the_same_bytes(level, seed):
    rng, first, inverses = random.Random(seed), scene_text(level), []
    expected = {key: each.update_order for key, each in keyed_components(level.slot("a")).items()}
    for mark in range(1, 30):
        key = rng.choice([*expected, None])
        before = rng.choice([*(each for each in expected if each != key), None])
        if key is None or rng.random() < 0.3:
            edit = AddComponent("a", rng.choice([Visual, Collider])(update_order=mark), before)
        else:
            edit = rng.choice([RemoveComponent("a", key), MoveComponent("a", key, before)])
        (written,) = edits_from_plain(json.loads(json.dumps([edit_to_plain(edit)])), "")
        inverses.append(apply_edit(level, written))
        if isinstance(edit, AddComponent):
            expected[inverses[-1].key] = mark
        elif isinstance(edit, RemoveComponent):
            del expected[key]
        saved = scene_from_plain(json.loads(scene_text(level)), level.folder)
        assert {k: c.update_order for k, c in keyed_components(saved.slot("a")).items()} == expected
    apply_edits(level, reversed(inverses))
    assert scene_text(level) == first


def test_a_running_world_follows_each_kind():
    with tangency.World(Scene([Slot("a", components=(Collider(),))])) as world:
        world.apply(AddComponent("a", Body(), "Collider"), MoveComponent("a", "Body"))
        world.step(10)
        fallen = world.slot("a").position[1]
        world.apply(RemoveComponent("a", "Body"))
        world.step(10)
        assert world.slot("a").position[1] == fallen == pytest.approx(-9.81 * 55 / 3600)
