"""Moving a project's files mends what refers to them, or changes nothing."""

import random
import shutil

import pytest

from tangency import Scene, SceneError, Script, Slot, Visual, load, save
from tangency.testing.scene_test import load_test
from tangency_editor.operations import file_changes
from tangency_editor.operations.moving_assets import Move, move_asset
from tangency_editor.operations.project import list_project


def move(root, old, new):
    return move_asset(list_project(root), Move(root / old, root / new))


def files(root):
    return {x.relative_to(root): x.is_file() and x.read_bytes() for x in root.rglob("*")}


def meshes(file):
    scene = load(file)
    return {
        slot.id: (scene.folder / each.mesh).resolve()
        for slot in scene.slots.values()
        for each in slot.components
        if isinstance(each, Visual)
    }


@pytest.mark.parametrize("seed", range(4))
def test_any_moves_keep_every_link_and_moving_back_gives_the_same_bytes(game, seed):
    rng, before, made = random.Random(seed), files(game), []
    at = {x.name.partition(".")[0]: x for x in game.rglob("*.*") if x.parent.name != "tests"}
    at["test"] = game / "tests/one.test.json"
    for count in range(8):
        assets = list_project(game).assets
        old = rng.choice(sorted(assets))
        folders = [x for x in (game, *sorted(assets)) if x.is_dir() and not x.is_relative_to(old)]
        new = rng.choice(folders) / f"é {count}{''.join(old.suffixes)}"
        assert not move(game, old, new).unreadable
        made.append((new, old))
        at = {k: new / v.relative_to(old) if v.is_relative_to(old) else v for k, v in at.items()}
        assert meshes(at["one"]) == {"rock": at["rock"], "coin/body": at["gem"]}
        assert meshes(at["two"]) == {"room/prize/body": at["rock"]}
        template = load(at["two"]).settings.graphs["spawner"].nodes[0].inputs["template"]
        assert (at["two"].parent / template).resolve() == at["coin"]
        test = load_test(at["test"])
        assert test.scene.resolve() == at["one"]
        assert (at["one"].parent / test.setup[0].value).resolve() == at["gem"]
    for each in reversed(made):
        move(game, *each)
    assert files(game) == before


def test_only_the_files_that_name_it_are_written(game):
    mended = move(game, "models/gem.obj", "models/ruby.obj").mended
    assert mended == [game / "prefabs/coin.scene.json", game / "tests/one.test.json"]


@pytest.mark.parametrize("failing", range(3))
def test_a_failure_part_way_puts_everything_back(game, monkeypatch, failing):
    before, write, calls = files(game), file_changes.write_atomically, []

    def unreliable(file, data):
        calls.append(file)
        if len(calls) == failing + 1:
            raise SceneError("the disk is full")
        write(file, data)

    monkeypatch.setattr(file_changes, "write_atomically", unreliable)
    with pytest.raises(SceneError, match="disk is full"):
        move(game, "models", "spare/art/models")
    assert files(game) == before


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("models/rock.obj", "models/gem.obj", "already a gem.obj"),
        ("models", "models/inner", "into itself"),
        ("models/none.obj", "none.obj", "no longer"),
        ("models/rock.obj", "rock.obj", "comments would be lost"),
        ("scripted.scene.json", "spare/scripted.scene.json", "no longer run logic.py"),
    ],
)
def test_a_move_that_would_lose_something_is_refused(game, old, new, cause):
    (game / "two.scene.json").write_text("// Mine\n" + (game / "two.scene.json").read_text())
    scripted = Scene([Slot("a", components=(Script(path="logic.py"),))], folder=game)
    save(scripted, game / "scripted.scene.json")
    before = files(game)
    with pytest.raises(SceneError, match=cause):
        move(game, old, new)
    assert files(game) == before


def test_an_unreadable_scene_that_names_the_file_is_reported(game):
    (game / "broken.scene.json").write_text('{"mesh": "models/rock.obj"')
    (game / "other.scene.json").write_text("{")
    assert move(game, "models/rock.obj", "rock.obj").unreadable == [game / "broken.scene.json"]


def test_a_model_takes_its_material_along_or_a_copy_if_it_is_shared(game):
    rock, material = game / "models/rock.obj", game / "models/paint/stone.mtl"
    material.parent.mkdir()
    material.write_text("newmtl stone\nKd 1 0 0\n")
    rock.write_text("mtllib paint/stone.mtl\nusemtl stone\n" + rock.read_text())
    shutil.copy(rock, game / "models/gem.obj")
    with pytest.raises(SceneError, match="needs stone"):
        move(game, "models/paint", "paint")
    move(game, "models/rock.obj", "spare/rock.obj")
    assert (game / "spare/paint/stone.mtl").read_bytes() == material.read_bytes()
    move(game, "models/gem.obj", "gem.obj")
    assert (game / "paint/stone.mtl").is_file() and not material.exists()
