"""Each of these gives a clear error, or simply works."""

import subprocess
import sys

import pytest

import tangency
from tangency import Scene, Script, SetField, Slot, player_slots
from tangency.cli.main import main
from tangency.physics.bullet.client import load_bullet
from tangency.scene import scene_file
from tests.scenes import ball, floor, scene, world

FILLING_MEMORY = """
import resource, tangency
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**28,) * 2)
try:
    worlds = [tangency.World(tangency.Scene()) for _ in range(100)]
except tangency.SceneError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_worlds_that_fill_the_memory_are_refused_and_nothing_aborts():
    done = subprocess.run([sys.executable, "-c", FILLING_MEMORY], capture_output=True, text=True)
    assert (done.returncode, "no room for another world" in done.stdout) == (0, True)


def test_running_out_of_clients_is_an_error_and_not_a_world_without_physics(monkeypatch):
    monkeypatch.setattr(load_bullet(), "connect", lambda mode: -1)
    with pytest.raises(tangency.SceneError, match="close the worlds that are done"):
        tangency.World(Scene())


def test_a_file_too_large_for_the_memory_is_named(monkeypatch, capsys):
    def exhaust(path):
        raise MemoryError

    monkeypatch.setattr(scene_file, "read_json", exhaust)
    assert main(["check", "big.scene.json"]) == 2
    assert "big.scene.json: there is not enough memory" in capsys.readouterr().err


USES = {
    "velocity": lambda it: it.slot("ball").velocity,
    "impulse": lambda it: it.slot("ball").apply_impulse((1, 0, 0)),
    "teleport": lambda it: setattr(it.slot("ball"), "position", (0, 3, 0)),
    "ray": lambda it: it.raycast((0, 5, 0), (0, -1, 0)),
    "sweep": lambda it: it.sweep_sphere((0, 5, 0), 0.5, (0, -1, 0)),
    "overlap": lambda it: it.overlap_sphere((0, 0, 0), 1),
    "contacts": lambda it: it.contacts(),
    "explain": lambda it: it.explain("ball", "floor"),
    "settings": lambda it: it.apply(SetField(None, ("physics", "step_rate"), 30)),
    "step": lambda it: it.step(),
}


@pytest.mark.parametrize("use", USES)
def test_a_closed_world_answers_or_says_that_it_is_closed(use):
    with world(floor(), ball(position=(0, 0.25, 0))) as running:
        running.step(5)
    assert running.slot("ball").position == pytest.approx((0, 0.25, 0), abs=0.01)
    try:
        USES[use](running)
    except tangency.SceneError as error:
        assert str(error) == "the world is closed"


def test_input_may_be_a_dictionary():
    level = scene(floor(), *player_slots())
    with tangency.World(level) as running:
        running.set_input({"move": [0, 0, 1], "locomotion": "fly"})
        running.step(60)
        assert running.character("player").locomotion == "Fly"
        assert running.slot("player").position[2] == pytest.approx(-4, abs=0.1)
        with pytest.raises(tangency.SceneError, match='Did you mean "move"'):
            running.set_input({"mvoe": [0, 0, 1]})


def test_a_scripts_dt_follows_the_step_rate(tmp_path):
    code = "class It:\n def on_step(self, api, dt):\n  api.state['dt'] = dt"
    (tmp_path / "it.py").write_text(code)
    level = Scene([Slot("a", components=(Script("it.py"),))], folder=tmp_path)
    with tangency.World(level, allow_scripts=True) as running:
        running.step()
        running.apply(SetField(None, ("physics", "step_rate"), 200))
        running.step()
        assert running.variables["dt"] == 1 / 200
