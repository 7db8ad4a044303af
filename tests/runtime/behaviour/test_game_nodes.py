"""Load Scene, Show Message and Look At."""

import math
from functools import partial
from pathlib import Path

import pytest

import tangency
from tangency import SceneError, Script, UserInput
from tangency.behaviour.problems import behaviour_problems
from tangency.player.view import yaw_facing
from tangency.recording.playhead import Playhead
from tangency.recording.recording import record
from tangency.recording.recording_file import open_recording, save_recording
from tangency.testing.running import run_test
from tangency.testing.scene_test import Loads, SceneTest, Variable, save_test
from tangency.testing.suggestions import suggestions
from tests.games import COIN, saved, two_levels
from tests.runtime.behaviour.building import (
    at_start,
    ball,
    box,
    empty,
    graph,
    logged,
    node,
    runs,
    scene_of,
)
from tests.runtime.formats.building import cube_obj


@pytest.fixture
def game(tmp_path):
    return partial(two_levels, tmp_path)


@pytest.mark.parametrize(("keep", "coins"), [(True, 7), (False, 101)])
def test_a_loaded_scene_runs_with_its_own_models_and_settings(game, keep, coins):
    with tangency.World(tangency.load(game(keep_variables=keep))) as world:
        heard = []
        world.on_event("SceneLoaded", heard.append)
        world.step(120)
        assert set(world.scene.slots) == {"two", "block", "ball"}
        assert world.variables == {"coins": coins, "lives": 3}
        assert world.slot("ball").position[1] == pytest.approx(0.75, abs=0.01)
        assert [each.value for each in heard] == [world.loaded_scene] == ["levels/two.scene.json"]
        world.variables["coins"] = 50
        world.restart()
        world.step(2)
        assert world.variables["coins"] == coins and "two" in world.scene.slots
        assert world.faults == []


def test_a_path_starts_at_the_scene_that_is_running(game):
    with tangency.World(tangency.load(game())) as world:
        world.step(2)
        world.load_scene("../one.scene.json")
        world.step(1)
        assert (world.loaded_scene, set(world.scene.slots)) == ("one.scene.json", {"one"})
        world.step(2)
        assert world.variables["coins"] == 9 and world.loaded_scene == "levels/two.scene.json"


def test_a_missing_scene_is_a_problem_and_then_a_fault_and_play_goes_on(tmp_path):
    main = at_start(COIN, node("LoadScene", scene="three.scene.json"))
    scene = tangency.load(saved(tmp_path / "one.scene.json", main, variables={"coins": 5}))
    (problem,) = behaviour_problems(scene)
    assert problem.code == "missing-scene" and "three.scene.json" in problem.message
    with tangency.World(scene) as world:
        world.step(3)
        (fault,) = world.faults
        assert "three.scene.json: there is no such file" in fault.message
        assert set(world.scene.slots) == {"one"} and world.variables == {"coins": 6}


def test_a_scene_that_cannot_run_leaves_the_present_one_running(game, tmp_path):
    file = game()
    (tmp_path / "levels/cube.obj").unlink()
    with tangency.World(tangency.load(file)) as world:
        world.step(1)
        assert "cube.obj" in world.faults[0].message
        assert (world.loaded_scene, set(world.scene.slots)) == ("", {"one"})


@pytest.mark.parametrize("trusted", [False, True])
def test_the_scripts_of_a_loaded_scene_need_trust(tmp_path, trusted):
    mark = tmp_path / "ran"
    file = saved(tmp_path / "next/two.scene.json", None, empty("a", Script("a.py")))
    (file.parent / "a.py").write_text(f"open({str(mark)!r}, 'w').close()\nclass A: pass")
    with tangency.World(scene_of(None, empty("b"), folder=tmp_path), allow_scripts=trusted) as w:
        if trusted:
            w.load_scene("next/two.scene.json")
        else:
            with pytest.raises(SceneError, match=r"a\.py"):
                w.load_scene("next/two.scene.json")
        w.step(2)
    assert mark.exists() == trusted


def test_a_recording_crosses_a_load_on_a_machine_that_has_neither_scene(game, tmp_path_factory):
    file, sent = game(), tmp_path_factory.mktemp("sent") / "play.recording"
    played = record(tangency.load(file), 30)
    assert Loads("levels/two.scene.json") in [each.expectation for each in suggestions(played, 30)]
    save_recording(played, sent)
    (file.parent / "levels/cube.obj").unlink()
    playhead = Playhead(open_recording(sent))
    for step, slots in (
        (30, {"two", "block", "ball"}),
        (0, {"one"}),
        (5, {"two", "block", "ball"}),
    ):
        playhead.go_to(step)
        assert set(playhead.scene.slots) == slots
    assert Path(playhead.scene.collider("block").shape.mesh).read_text() == cube_obj()


@pytest.mark.parametrize(("name", "passes"), [("levels/two", True), ("two", False)])
def test_a_scene_test_expects_a_load(game, tmp_path, name, passes):
    expected = Loads(f"{name}.scene.json"), Variable("coins", 7)
    save_test(SceneTest(game(), 5, expected), tmp_path / "a.test.json")
    failures = run_test(tmp_path / "a.test.json").failures
    assert [each.happened for each in failures] == (
        [] if passes else ["play loaded levels/two.scene.json"]
    )


def message_world(play, **inputs):
    """The ball moves 1 m a step."""
    shown = graph(
        "start show",
        "show now",
        "show.continued later",
        start=node("OnStart"),
        show=node("ShowMessage", title="{coins} coins", text="Well done", **inputs),
        now=node("Log", text="shown"),
        later=node("Log", text="continued"),
    )
    mover = ball("ball", runs(), velocity=(60, 0, 0))
    return play(shown, mover, steps=5, variables={"coins": 4})


@pytest.mark.parametrize(("pause", "x"), [(True, 1), (False, 5)])
def test_a_message_waits_for_continue(play, pause, x):
    world = message_world(play, pause=pause)
    assert (world.message.title, world.message.text) == ("4 coins", "Well done")
    assert world.slot("ball").position[0] == pytest.approx(x) and logged(world) == ["shown"]
    world.set_input(UserInput(answer="Restart"))
    world.step()
    assert world.message, "that answer is not offered"
    world.set_input(UserInput(answer="Continue"))
    world.set_input(UserInput())
    world.step()
    assert world.message is None and logged(world) == ["shown", "continued"]
    assert world.slot("ball").position[0] == pytest.approx(2 if pause else 7)


def test_a_message_restarts_the_scene(play):
    world = message_world(play, offer="Both")
    world.variables["coins"] = 9
    world.set_input(UserInput(answer="Restart"))
    world.step()
    assert world.message is None and world.variables == {"coins": 4}
    assert world.slot("ball").position == (0, 0, 0) and logged(world) == ["shown"]


def test_a_key_that_is_tapped_during_a_pause_is_not_heard_afterwards(play):
    world, keys = message_world(play), []
    world.on_event("KeyPressed", keys.append)
    for held in (UserInput(keys=("Space",)), UserInput(answer="Continue")):
        world.set_input(held)
        world.step()
    assert world.message is None and keys == []


@pytest.mark.parametrize(
    ("inputs", "front"),
    [
        ({"position": [4, 9, 0]}, (1, 0, 0)),
        ({"position": [1, 4, 4], "upright": False}, (0, 0.5**0.5, 0.5**0.5)),
        ({"position": [1, 9, 0]}, (0, 0, -1)),
    ],
)
def test_look_at_turns_the_front_toward_a_place(play, inputs, front):
    guard = box("guard", runs(), position=(1, 0, 0))
    nose = empty("nose", parent="guard", position=(0, 0, -1))
    world = play(at_start(node("LookAt", **inputs)), guard, nose, steps=2)
    assert math.dist(world.slot("nose").position, (1 + front[0], *front[1:])) < 1e-6


def test_look_at_turns_no_faster_than_its_speed(play):
    look = node("LookAt", position=[-5, 0, 0], speed=60)
    world = play(graph("tick look", tick=node("OnStep"), look=look), box("a", runs()), steps=30)
    assert yaw_facing(world.slot("a").rotation) == pytest.approx(30)
    world.step(100)
    assert yaw_facing(world.slot("a").rotation) == pytest.approx(90)
