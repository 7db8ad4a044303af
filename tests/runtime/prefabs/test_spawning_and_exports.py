"""Prefabs in play, in recordings, in playtests and in exports."""

import shutil
import zipfile

import pytest

import tangency
from tangency import SetField, World
from tangency.formats.opening import read_any
from tangency.formats.saving import write_any
from tangency.recording.recording import Recording
from tangency.recording.recording_file import open_recording, save_recording
from tangency.scene.edits import read_field
from tests.prefabs import COLOR, GOLD, RED, ball, coin, gate, graph, link, room, runs, saved, write

TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


@pytest.fixture
def level(tmp_path):
    return tmp_path / "game/level.scene.json"


def spawner(path, **inputs):
    spawns = graph(("OnStart", {}), ("Spawn", {"template": path, **inputs}))
    return {"id": "spawner", "components": [runs("spawn")]}, {"spawn": spawns}


def test_a_spawned_prefab_with_one_root_is_that_slot(level):
    write(
        level.with_name("shot.scene.json"),
        ball("ball", [0, 1, 0]),
        {"id": "tail", "parent": "ball"},
    )
    with World(tangency.load(write(level))) as world:
        shot = world.spawn("shot.scene.json", (5, 0, 0), (0, 0, 1, 0))
        assert shot.id == "shot#1/ball" and shot.position == pytest.approx((5, -1, 0))
        shot.velocity = (6, 0, 0)
        world.step(60)
        assert world.slot("shot#1/tail").position == pytest.approx((11, -1, 0), abs=1e-3)
        shot.destroy()
        assert not world.scene.slots
        with pytest.raises(tangency.SceneError, match=r"gone.scene.json: there is no such file"):
            world.spawn("gone.scene.json")


def test_each_spawned_gate_opens_its_own_door(level):
    gate(level.parent)
    with World(tangency.load(write(level, ball("ball", [9, 0, 0])))) as world:
        near, far = (world.spawn("gate.scene.json", (x, 0, 0)).id for x in (0, 9))
        world.step(2)
        assert [world.slot(f"{each}/door").active for each in (near, far)] == [True, False]
        assert len(world.scene.settings.graphs) == 1 and not world.faults


def test_a_graph_spawns_a_prefab_by_a_path_from_its_own_file(level):
    coin(level.parent / "prefabs")
    slot, graphs = spawner("coin.scene.json", position=[4, 0, 0])
    write(level.parent / "prefabs/mint.scene.json", slot, graphs=graphs)
    scene = tangency.load(write(level, link("mint", "prefabs/mint"), ball("ball", [4, 0, 0])))
    assert not [each for each in tangency.check(scene) if each.severity == "error"]
    with World(scene) as world:
        world.step(3)
        assert world.variables["score"] == 1
        world.restart()
        world.step(4)
        assert world.variables["score"] == 1 and not world.faults


def test_a_spawn_of_a_missing_prefab_is_a_problem(level):
    slot, graphs = spawner("gone.scene.json")
    assert [each.code for each in tangency.check(write(level, slot, graphs=graphs))] == [
        "missing-prefab"
    ]


def test_saving_elsewhere_rewrites_what_a_graph_spawns(level, tmp_path):
    slot, graphs = spawner("coin.scene.json")
    document = saved(tangency.load(write(level, slot, graphs=graphs)), tmp_path / "up.scene.json")
    assert document["graphs"]["spawn"]["nodes"][1]["inputs"]["template"] == "game/coin.scene.json"


def test_a_recording_keeps_the_members_as_they_were_played(level, tmp_path):
    coin(level.parent)
    scene = tangency.load(write(level, link("c"), ball("ball", [0, 0, 0])))
    recording, file = Recording(scene, level), tmp_path / "play.recording"
    with World(scene, watch=True) as world:
        for _ in range(3):
            recording.add(world.frame())
            world.step()
    save_recording(recording, file)
    assert open_recording(file).source == level
    coin(level.parent, RED)
    opened = open_recording(file)
    assert opened.source is None and read_field(opened.scene, "c/body", COLOR) == GOLD


def test_why_and_a_playtest_see_members(level):
    coin(level.parent)
    floor = {
        "kind": "Collider",
        "shape": {"kind": "Box", "size": [4, 1, 4]},
        "character_collider": True,
    }
    coins = link("low", position=[1.5, 1, 0]), link("high", position=[0, 9, 0])
    scene = tangency.load(
        write(level, {"id": "floor", "position": [0, -0.5, 0], "components": [floor]}, *coins)
    )
    scene.apply(tangency.AddSlots(tangency.player_slots("player", (0, 0, 0))))
    with World(scene) as world:
        assert world.explain("player", "low/body").response == "Overlap"
    targets = tangency.playtest(scene).targets
    assert [targets[f"{x}/body.zone"].status for x in ("low", "high")] == ["proved", "not-found"]


@pytest.mark.parametrize("name", ["out.zip", "out.glb"])
def test_an_export_runs_without_the_prefabs(level, tmp_path, name):
    room(tmp_path / "shared")
    scene = tangency.load(write(level, link("r", "../shared/room"), ball("ball", [3, 0, 0])))
    scene.apply(SetField("r/a/body", COLOR, RED))
    write_any(scene, file := tmp_path / name)
    shutil.rmtree(tmp_path / "shared")
    if name == "out.zip":
        zipfile.ZipFile(file).extractall(tmp_path / "far/away")
        file = tmp_path / "far/away/out.scene.json"
    copy = read_any(file).scene
    assert list(copy.slots) == list(scene.slots) and read_field(copy, "r/a/body", COLOR) == RED
    with World(copy) as world:
        world.step(2)
        assert world.variables["score"] == 1 and not world.faults


def test_a_bundle_keeps_its_links_and_holds_what_is_spawned(level, tmp_path):
    (tmp_path / "rock.obj").write_text(TETRAHEDRON)
    hull = {"kind": "Collider", "shape": {"kind": "ConvexHull", "mesh": "../../rock.obj"}}
    write(level.parent / "prefabs/rock.scene.json", {"id": "rock", "components": [hull]})
    write(level.parent / "prefabs/pile.scene.json", link("r", "rock"))
    slot, graphs = spawner("prefabs/pile.scene.json")
    coin(level.parent)
    write_any(tangency.load(write(level, slot, link("c"), graphs=graphs)), tmp_path / "out")
    shutil.rmtree(level.parent)
    (tmp_path / "rock.obj").unlink()
    copy = tangency.load(tmp_path / "out/out.scene.json")
    assert saved(copy, tmp_path / "out/again.scene.json")["slots"][1] == link("c")
    with World(copy) as world:
        world.step()
        assert world.has_slot("pile#1/r/rock") and not world.faults
