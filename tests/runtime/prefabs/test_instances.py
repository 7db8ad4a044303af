"""What an instance brings to a scene, and what the scene's file keeps of it."""

import pytest

import tangency
from tangency import AddSlots, RemoveSlots, Scene, SceneError, SetField, Slot, World
from tangency.scene.edits import read_field
from tangency.scene.rebasing import with_files_moved
from tangency.scene.scene_file import scene_text
from tests.prefabs import (
    COLOR,
    GOLD,
    RED,
    ball,
    coin,
    gate,
    graph,
    link,
    rewrite,
    room,
    runs,
    saved,
    trigger,
    write,
)


@pytest.fixture
def level(tmp_path):
    return tmp_path / "level.scene.json"


def test_members_are_prefixed_children_and_are_not_saved(tmp_path, level):
    room(tmp_path)
    slots = [link("coin3", position=[4, 1, 0]), link("room", "room")]
    scene = tangency.load(write(level, *slots))
    assert list(scene.slots)[:6] == [
        "coin3",
        "coin3/body",
        "coin3/glint",
        "room",
        "room/a",
        "room/a/body",
    ]
    assert scene.slot("coin3/body").parent == "coin3"
    assert scene.slot("room/b/glint").parent == "room/b/body"
    assert scene.collider_slots["room/b/body.zone"] == "room/b/body"
    assert [read_field(scene, f"room/{x}/body", COLOR) for x in "ab"] == [GOLD, RED]
    assert scene.settings.graphs.keys() == {"coin: take", "room/gate/open"}
    assert "Game.Coin" in scene.settings.profiles
    assert saved(scene, level) == {"format": "tangency.scene", "version": 1, "slots": slots}
    assert tangency.load(level) == scene
    assert not [each for each in tangency.check(scene) if each.severity == "error"]


@pytest.mark.parametrize("own, score", [({}, 2), ({"score": 10}, 12), ({"score": 0}, 2)])
def test_instances_share_the_scenes_variable(tmp_path, level, own, score):
    coin(tmp_path)
    scene = tangency.load(
        write(level, link("a"), link("b"), ball("ball", [0, 0, 0]), variables=own)
    )
    with World(scene) as world:
        world.step(2)
        assert world.variables["score"] == score
    assert saved(scene, level).get("variables", {}) == own


def test_references_stay_inside_their_instance(tmp_path, level):
    gate(tmp_path)
    gates = link("near", "gate"), link("far", "gate", position=[9, 0, 0])
    write(level, *gates, {"id": "door"}, ball("ball", [9, 0, 0]))
    with World(tangency.load(level)) as world:
        world.step(2)
        assert [world.slot(x).active for x in ("near/door", "far/door", "door")] == [
            True,
            False,
            True,
        ]


def test_each_instance_can_be_given_a_slot_from_outside(tmp_path, level):
    opens = graph(
        ("OnContactStart", {}), ("SetActive", {"active": False}), variables={"door": "own"}
    )
    opens["nodes"].append({"id": "get", "type": "GetVariable", "inputs": {"variable": "door"}})
    opens["wires"].append(["get.value", "n1.slot"])
    plate = {"id": "plate", "components": [trigger("zone"), runs("open")]}
    write(tmp_path / "plate.scene.json", plate, {"id": "own"}, graphs={"open": opens})
    given = {
        "slot": "plate",
        "path": ["components", "Behaviour", "variables", "door"],
        "value": "vault",
    }
    plates = link("a", "plate"), link("b", "plate", overrides=[given])
    write(level, *plates, {"id": "vault"}, ball("ball", [0, 0, 0]))
    with World(tangency.load(level)) as world:
        world.step(2)
        assert [world.slot(x).active for x in ("a/own", "b/own", "vault")] == [False, True, False]


def test_paths_start_at_the_prefab_wherever_the_scene_is_saved(tmp_path, level):
    rock = {"id": "rock", "components": [{"kind": "Visual", "mesh": "../art/rock.glb#mesh=1"}]}
    write(tmp_path / "prefabs/rock.scene.json", rock)
    scene = tangency.load(write(level, link("r", "prefabs/rock")))
    assert scene.slot("r/rock").components[0].mesh == "art/rock.glb#mesh=1"
    (tmp_path / "deep").mkdir()
    assert saved(scene, tmp_path / "deep/l.scene.json")["slots"] == [link("r", "../prefabs/rock")]


def test_what_came_with_an_instance_goes_with_the_last_unless_it_is_used(tmp_path):
    room(tmp_path)
    scene = Scene(folder=tmp_path)
    added = [Slot(id, prefab=f"{id[:4]}.scene.json") for id in ("coin1", "coin2", "gate")]
    scene.apply(AddSlots(added))
    full = scene.copy()
    undo = scene.apply(RemoveSlots(["coin1", "gate"]))
    assert scene.settings.graphs.keys() == {"coin: take"}
    undo = scene.apply(RemoveSlots(["coin2"])) + undo
    assert scene == Scene()
    scene.apply(*undo)
    assert scene == full and scene_text(scene) == scene_text(full)

    scene.apply(AddSlots([Slot("own", components=(tangency.Behaviour("coin: take"),))]))
    scene.apply(RemoveSlots(["coin1", "coin2"]))
    document = saved(scene, tmp_path / "level.scene.json")
    assert (list(document["graphs"]), document["variables"]) == (["coin: take"], {"score": 0})


def test_an_instance_can_be_added_at_a_place_and_to_a_running_world(tmp_path):
    coin(tmp_path)
    scene = Scene([Slot("a"), ball("ball", [0, 0, 0])], folder=tmp_path)
    new = AddSlots([Slot("c", prefab="coin.scene.json"), Slot("d")], (1, 3))
    with World(scene) as world:
        world.apply(new)
        world.step(2)
        assert world.variables["score"] == 1 and not world.faults
    scene.apply(new)
    assert list(scene.slots) == ["a", "c", "c/body", "c/glint", "ball", "d"]


def test_another_prefab_keeps_the_overrides_and_none_unpacks(tmp_path, level):
    room(tmp_path)
    write(tmp_path / "gem.scene.json", {"id": "body", "components": [{"kind": "Visual"}]})
    scene = tangency.load(write(level, link("c"), link("room", "room")))
    scene.apply(SetField("c/body", COLOR, RED))
    before = scene_text(scene)
    undo = scene.apply(SetField("c", ("prefab",), "gem.scene.json"))
    assert scene.subtree("c") == ["c", "c/body"] and read_field(scene, "c/body", COLOR) == RED
    with pytest.raises(SceneError, match='part of the instance "room"'):
        scene.apply(SetField("room/a", ("prefab",), ""))
    undo = scene.apply(SetField("room", ("prefab",), "")) + undo
    links = {each["id"]: each.get("prefab") for each in saved(scene, level)["slots"]}
    assert links == {"c": "gem.scene.json", "room": None, "room/gate": "gate.scene.json"} | {
        f"room/{each}": "coin.scene.json" for each in "ab"
    }
    scene.apply(*undo)
    assert scene_text(scene) == before


def test_an_unpacked_instance_needs_no_file(tmp_path, level):
    file = coin(tmp_path)
    scene = tangency.load(write(level, link("a"), link("b"), ball("ball", [0, 0, 0])))
    scene.apply(SetField("a", ("prefab",), ""), SetField("b", ("prefab",), ""))
    assert list(saved(scene, level)["graphs"]) == ["take"]
    file.unlink()
    with World(tangency.load(level)) as world:
        world.step(2)
        assert world.variables["score"] == 2 and not world.faults


@pytest.mark.parametrize(
    "text, cause", [(None, "there is no such file"), ("{", "line 1, column 1: not valid JSON")]
)
def test_a_prefab_that_cannot_be_read_is_a_stand_in_that_saves_whole(tmp_path, level, text, cause):
    if text:
        (tmp_path / "coin.scene.json").write_text(text)
    red = {"slot": "body", "path": list(COLOR), "value": [1, 0, 0]}
    slots = [link("c", overrides=[red]), {"id": "lamp", "parent": "c/body"}]
    scene = tangency.load(write(level, *slots))
    (problem,) = tangency.check(scene)
    assert (problem.code, problem.slot) == ("missing-prefab", "c")
    assert f"coin.scene.json: {cause}" in problem.message
    with World(scene) as world:
        assert [cause in each.message for each in world.faults] == [True]
    assert saved(scene, level)["slots"] == slots
    coin(tmp_path)
    found = tangency.load(level)
    assert read_field(found, "c/body", COLOR) == RED and "lamp" in found.children("c/body")


def test_a_url_is_never_opened(level):
    (problem,) = tangency.check(tangency.load(write(level, link("c", "https://localhost/coin"))))
    assert "never opened" in problem.message


def test_cycles_are_refused_on_loading_editing_and_saving(tmp_path, level):
    with pytest.raises(SceneError, match=r'level.scene.json: slot "me", prefab: .*cycle'):
        tangency.load(write(level, link("me", "level")))
    write(tmp_path / "a.scene.json", link("b", "b"))
    write(tmp_path / "b.scene.json", link("a", "a"))
    with pytest.raises(SceneError, match=r"cycle: a.scene.json holds b.scene.json holds a.scene"):
        tangency.load(write(level, link("a", "a")))

    write(tmp_path / "a.scene.json", link("l", "level"))
    scene = tangency.load(write(level, {"id": "floor"}))
    with pytest.raises(SceneError, match="cycle"):
        scene.apply(AddSlots([Slot("a", prefab="a.scene.json")]))
    assert list(scene.slots) == ["floor"]
    before = level.read_bytes()
    with pytest.raises(SceneError, match="cycle"):
        tangency.save(Scene([Slot("a", prefab="a.scene.json")], folder=tmp_path), level)
    assert level.read_bytes() == before


@pytest.mark.parametrize("levels, each", [(12, 10), (150, 1)])
def test_an_expansion_past_a_limit_is_refused_before_it_is_made(
    tmp_path, monkeypatch, levels, each
):
    monkeypatch.setattr("tangency.scene.prefabs.library.expanded", None)
    write(tmp_path / "p0.scene.json", {"id": "leaf"})
    for n in range(1, levels):
        top = write(
            tmp_path / f"p{n}.scene.json", *(link(f"c{i}", f"p{n - 1}") for i in range(each))
        )
    with pytest.raises(SceneError, match="limit"):
        tangency.load(top)


def test_instances_that_pass_the_limit_together_are_refused(tmp_path, level):
    write(tmp_path / "big.scene.json", *({"id": str(n)} for n in range(2000)))
    with pytest.raises(SceneError, match=r'slot "999", prefab: .* over the limit'):
        tangency.load(write(level, *(link(str(n), "big") for n in range(1001))))


def test_a_prefabs_scripts_need_trust_even_if_it_is_only_spawned(tmp_path, level):
    code = "from pathlib import Path\nPath(__file__).with_name('ran').touch()\nclass A: pass\n"
    script = {"kind": "Script", "path": "a.py", "class_name": "A"}
    write(tmp_path / "prefabs/p.scene.json", {"id": "s", "components": [script]})
    (tmp_path / "prefabs/a.py").write_text(code)
    spawns = graph(("OnStart", {}), ("Spawn", {"template": "prefabs/p.scene.json"}))
    for slot in (link("p", "prefabs/p"), {"id": "s", "components": [runs("g")]}):
        scene = tangency.load(
            write(level, slot, graphs={"g": spawns} if "components" in slot else {})
        )
        with pytest.raises(SceneError, match=r"prefabs/a.py.*trust"):
            World(scene)
        assert not (tmp_path / "prefabs/ran").exists()
    with World(scene, allow_scripts=True) as world:
        world.step(2)
    assert (tmp_path / "prefabs/ran").exists()


def test_a_scene_follows_a_prefab_that_is_renamed(tmp_path, level):
    file, new = coin(tmp_path), tmp_path / "things/ring.scene.json"
    scene = tangency.load(write(level, link("c")))
    scene.apply(SetField(None, ("graphs", "coin: take", "variables", "n"), 1))
    new.parent.mkdir()
    file.rename(new)
    document = saved(with_files_moved(scene, {file: new}), level)
    assert document["slots"] == [link("c", "things/ring")]
    assert tangency.load(level).settings.graphs["ring: take"].variables == {"n": 1}


def test_two_prefabs_of_one_name_keep_their_own_graphs(tmp_path, level):
    coin(tmp_path / "gold")
    rewrite(coin(tmp_path / "fake"), lambda it: it["graphs"].update(take={}))
    write(level, link("a", "fake/coin"), link("b", "gold/coin"), ball("ball", [0, 0, 0]))
    with World(tangency.load(level)) as world:
        world.step(2)
        assert (world.has_slot("a/body"), world.has_slot("b/body")) == (True, False)
