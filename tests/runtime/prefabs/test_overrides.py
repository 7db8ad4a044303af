"""Overrides are saved as differences, and outlive changes to the prefab."""

import pytest

import tangency
from tangency import (
    AddComponent,
    AddSlots,
    Body,
    Collider,
    MoveComponent,
    RemoveComponent,
    RemoveSlots,
    SetField,
    Slot,
    Sphere,
)
from tangency.scene.edits import read_field
from tests.prefabs import COLOR, GOLD, RED, coin, link, rewrite, room, saved, trigger, write

N = ("components", "Behaviour", "variables", "n")


@pytest.fixture
def level(tmp_path):
    coin(tmp_path)
    return write(tmp_path / "level.scene.json", link("c"), link("other"))


def edited(level, *edits):
    scene = tangency.load(level)
    scene.apply(*edits)
    tangency.save(scene, level)
    assert tangency.load(level) == scene
    return scene


def change_coin(level, change):
    rewrite(level.with_name("coin.scene.json"), lambda document: change(document["slots"]))
    return tangency.load(level)


@pytest.mark.parametrize(
    "edit, override",
    [
        (SetField("c/body", COLOR, RED), {"path": list(COLOR), "value": [1, 0, 0]}),
        (SetField("c/body", COLOR, None), {"path": list(COLOR)}),
        (SetField("c/body", ("position", 1), 2), {"path": ["position"], "value": [0, 2, 0]}),
        (
            SetField("c/body", ("components", 0, "shape", "size"), (2, 1, 1)),
            {
                "path": ["components", "Collider", "shape", "size"],
                "value": [2, 1, 1],
                "collider": "body.zone",
            },
        ),
        (RemoveComponent("c/body", "Visual"), {"path": list(COLOR[:2]), "action": "Remove"}),
        (
            AddComponent("c/body", Body(mass=2)),
            {"path": ["components", "Body"], "action": "Add", "value": {"kind": "Body", "mass": 2}},
        ),
        (
            MoveComponent("c/body", "Collider"),
            {
                "path": ["components"],
                "action": "Order",
                "value": ["Visual", "Behaviour", "Collider"],
            },
        ),
        (RemoveSlots(["c/body"]), {"action": "Remove"}),
    ],
)
def test_one_edit_is_one_override(level, edit, override):
    slots = saved(edited(level, edit), level)["slots"]
    assert slots == [link("c", overrides=[{"slot": "body", **override}]), link("other")]


@pytest.mark.parametrize("value", [1, 1.0, True, "1", None, (1.0, 2.0)])
def test_a_variable_keeps_its_type(level, value):
    change_coin(level, lambda slots: slots[0]["components"][2].update(variables={"n": 1}))
    edited(level, SetField("c/body", N, value))
    assert repr(read_field(tangency.load(level), "c/body", N)) == repr(value)


def test_what_is_not_overridden_follows_the_prefab(level):
    edited(level, SetField("c/body", COLOR, RED), AddSlots([Slot("lamp", parent="c/glint")]))
    scene = change_coin(level, lambda slots: slots[0].update(scale=[2, 2, 2]))
    assert scene.slot("c/body").scale == (2, 2, 2) and scene.slot("lamp").parent == "c/glint"
    assert [read_field(scene, f"{x}/body", COLOR) for x in ("c", "other")] == [RED, GOLD]


def test_overrides_survive_renaming_and_reordering(level):
    friction = SetField("c/body", ("components", "Collider", "friction"), 2)
    edited(level, SetField("c/body", COLOR, RED), friction, SetField("c/glint", ("active",), False))

    def shuffle(slots):
        slots[0]["components"] = [trigger("body.first"), *slots[0]["components"][::-1]]
        slots[0]["name"], slots[1]["name"] = "Disc", "Spark"
        slots.reverse()

    scene = change_coin(level, shuffle)
    assert read_field(scene, "c/body", COLOR) == RED and not scene.slot("c/glint").active
    assert [scene.collider(f"c/body.{x}").friction for x in ("first", "zone")] == [0.5, 2]
    assert scene.slot("c/glint").name == "Spark" and not scene.slot("c").overrides


@pytest.mark.parametrize(
    "edit, change, words",
    [
        (SetField("c/glint", ("active",), False), lambda slots: slots.pop(), 'no slot "glint"'),
        (
            SetField("c/body", COLOR, RED),
            lambda slots: slots[0]["components"].pop(1),
            "Visual.color",
        ),
        (
            SetField("c/body", ("components", 0, "shape", "size"), (2, 1, 1)),
            lambda slots: slots[0]["components"][0].update(shape={"kind": "Sphere"}),
            'Sphere has no field "size"',
        ),
        (
            AddComponent("c/glint", Body()),
            lambda slots: slots[1].update(components=[{"kind": "Body"}]),
            "only one Body",
        ),
    ],
)
def test_an_override_that_no_longer_fits_is_kept_and_listed(level, edit, change, words):
    before, text = edited(level, edit), level.read_text()
    scene = change_coin(level, change)
    (problem,) = (each for each in tangency.check(scene) if each.code == "stale-override")
    assert problem.slot == "c" and words in problem.message
    tangency.save(scene, level)
    assert level.read_text() == text
    scene.apply(*problem.fixes[0].edits)
    assert saved(scene, level.with_name("fixed.scene.json"))["slots"][0] == link("c")
    coin(level.parent)
    assert tangency.load(level) == before


def test_children_of_a_member_that_is_gone_are_kept_and_listed(level):
    edited(level, AddSlots([Slot("lamp", parent="c/glint")]))
    text = level.read_text()
    scene = change_coin(level, lambda slots: slots.pop())
    (problem,) = (each for each in tangency.check(scene) if each.code == "stale-override")
    tangency.save(scene, level)
    assert level.read_text() == text
    scene.apply(*problem.fixes[0].edits)
    assert scene.children("c") == ["c/body", "lamp"]


def test_an_added_collider_is_kept_beside_one_that_the_prefab_gains(level):
    edited(level, AddComponent("c/glint", Collider(shape=Sphere(3))))
    scene = change_coin(level, lambda slots: slots[1].update(components=[{"kind": "Collider"}]))
    assert [each.shape for each in scene.slot("c/glint").colliders] == [tangency.Box(), Sphere(3)]


def test_a_new_parent_that_has_become_a_cycle_does_not_stop_the_scene_opening(level):
    change_coin(level, lambda slots: slots[1].pop("parent"))
    edited(level, SetField("c/body", ("parent",), "c/glint"))
    scene = change_coin(level, lambda slots: slots[1].update(parent="body"))
    assert scene.subtree("c") == ["c", "c/body", "c/glint"]
    assert [each.value for each in scene.slot("c").overrides] == ["c/glint"]


def test_a_removed_member_takes_the_children_that_it_gains(level):
    edited(level, RemoveSlots(["c/glint"]))
    scene = change_coin(level, lambda slots: slots.append({"id": "new", "parent": "glint"}))
    assert scene.subtree("c") == ["c", "c/body"] and "other/new" in scene.slots


def test_an_override_reaches_into_a_nested_instance(level):
    room(level.parent)
    write(level, link("r", "room"))
    scene = edited(level, SetField("r/b/body", COLOR, GOLD), RemoveSlots(["r/a"]))
    assert [each["slot"] for each in saved(scene, level)["slots"][0]["overrides"]] == [
        "a",
        "b/body",
    ]


@pytest.mark.parametrize(
    "override",
    [
        {"path": ["id"], "value": "x"},
        {"path": ["prefab"], "value": "level.scene.json"},
        {"path": ["scale"], "value": [0, 0, 0]},
        {"path": ["position"], "action": "Remove"},
        {"path": ["components"], "action": "Order", "value": 3},
        {"path": ["components"], "action": "Add"},
        {"path": ["parent"], "value": "nowhere"},
        {},
    ],
)
def test_a_senseless_override_is_listed(level, override):
    scene = tangency.load(write(level, link("c", overrides=[{"slot": "body", **override}])))
    assert "stale-override" in [each.code for each in tangency.check(scene)]
    assert scene.subtree("c") == ["c", "c/body", "c/glint"]


def test_an_override_that_could_not_be_saved_is_refused(level):
    write(level, link("c", overrides=[{"slot": "gone", "path": ["name"], "value": float("nan")}]))
    with pytest.raises(tangency.SceneError, match=r'slot "c", overrides\[0\].value'):
        tangency.load(level)
