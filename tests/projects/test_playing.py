"""The examples, played through the controls as a player would."""

import math

import numpy as np
import pytest

import tangency
from tangency import UserInput
from tests.samples import ROOT
from tests.scenes import listen


@pytest.fixture
def play():
    worlds = []

    def play(name):
        worlds.append(
            tangency.World(tangency.load(ROOT / "projects" / name / f"{name}.scene.json"))
        )
        return worlds[-1]

    yield play
    assert worlds[0].faults == []


def aim(w, at):
    x, y, z = np.subtract(at, w.slot("player_head").position)
    return {
        "yaw": math.degrees(math.atan2(-x, -z)),
        "pitch": math.degrees(math.atan2(y, math.hypot(x, z))),
    }


def walk_to(w, x, z, jump=False):
    for step in range(400):
        here = w.slot("player").position
        if math.hypot(x - here[0], z - here[2]) < 0.2:
            w.set_input(UserInput())
            return
        w.set_input(
            UserInput(move=(0, 0, 1), yaw=aim(w, (x, 0, z))["yaw"], jump=jump and step == 0)
        )
        w.step()
    pytest.fail(f"stuck at {here} on the way to {x}, {z}")


def wait_for(w, condition):
    for _ in range(900):
        if condition():
            return
        w.step()
    pytest.fail("waited in vain")


def test_the_obstacle_course_can_be_finished_with_every_coin(play):
    w = play("obstacle_course")
    walk_to(w, 0, -17.5)
    wait_for(w, lambda: w.slot("lift").position[1] < 2.7)
    walk_to(w, 0, -19.5)
    wait_for(w, lambda: w.slot("player").position[1] > 5.7)
    for x, z in [(0, -24), (2, -27.5), (0, -31), (0, -39), (0, -42.2)]:
        walk_to(w, x, z)
    wait_for(w, lambda: w.character("player").on_ground)
    walk_to(w, 0, -40)
    walk_to(w, 0, -42.2)
    walk_to(w, 0, -44.7, jump=True)
    w.set_input(UserInput(move=(0, 0, 1), yaw=0))
    w.step(30)
    assert w.character("player").velocity == (0, 0, 0)
    walk_to(w, 0, -47.5, jump=True)
    for x, z in [(0, -48.5), (1.5, -53), (0, -58)]:
        walk_to(w, x, z)
    assert (w.variables["finished"], w.variables["falls"], w.variables["coins"]) == (True, 0, 8)


def test_a_fall_leads_back_to_the_last_checkpoint(play):
    w = play("obstacle_course")
    walk_to(w, 0, -17)
    w.set_input(UserInput(move=(1, 0, 0), yaw=0))
    wait_for(w, lambda: w.variables["falls"] == 1)
    assert w.slot("player").position == pytest.approx(w.slot("checkpoint_1").position)


def click(w, slot_id):
    w.set_input(UserInput(press=True, **aim(w, w.slot(slot_id).position)))
    w.step()
    w.set_input(UserInput())
    w.step(60)


def test_the_room_has_a_door_a_fan_and_a_seat(play):
    w = play("haptics_room")
    click(w, "cushion")
    assert w.haptics("player_head")["Vibration"] == 0.7
    w.set_input(UserInput(keys=("Space",)))
    w.step()
    walk_to(w, -2.5, 1)
    assert w.haptics("player_head")["Force"] == 0.6
    click(w, "fan_button")
    assert w.haptics("player_head")["Force"] == 0
    walk_to(w, 1, -3.8)
    w.set_input(UserInput(reach=True, **aim(w, w.slot("door_button").position)))
    w.step(60)
    walk_to(w, 3, -4)
    walk_to(w, 3, -6.4)
    assert w.haptics("player_right_hand")["Pain"] == 0.9


def test_air_hockey_scores_through_its_table_and_only_a_hand_presses_the_button(play):
    w = play("air_hockey")
    pressed = listen(w, slot="serve_button", phases=["Start"])
    w.slot("rival_mallet").active = False
    w.set_input(UserInput(keys=("Up",)))
    wait_for(w, lambda: w.variables["you"] == 1)
    assert w.variables["hits"] >= 1
    assert w.slot("your_mallet").position[2] == pytest.approx(0.37, abs=0.03)
    w.slot("puck").position = (-1.8, 0.07, 3.6)
    w.step()
    w.set_input(UserInput(keys=("Down", "Left")))
    wait_for(w, lambda: pressed)
    assert [event.other_slot for event in pressed] == ["your_mallet"]


def test_first_steps_counts_each_ball_once(play):
    w = play("first_steps")
    w.step(6 * 60)
    assert w.variables["count"] == 3


def test_the_puzzles_seesaw_drops_the_player_without_its_counterweight(play):
    w = play("physics_puzzle")
    walk_to(w, 0, -10.8)
    assert w.slot("player").position[1] > 1
    w.set_input(UserInput(move=(0, 0, 1), jump=True))
    w.step(150)
    assert w.slot("player").position[1] < 0.8


def test_a_crate_that_falls_off_the_puzzle_comes_back(play):
    w = play("physics_puzzle")
    home = w.slot("crate").position
    w.slot("crate").position = (9, 0, -20)
    w.step(150)
    assert w.slot("crate").position == pytest.approx(home, abs=0.05)


def test_the_slime_of_sky_islands_gives_chase_catches_and_returns_to_its_route():
    """Its route is a line along Z, at x = -13.8."""
    with tangency.World(tangency.load(ROOT / "projects/sky_islands/summit.scene.json")) as w:
        hero, slime = w.slot("player/hero"), w.slot("guard/slime")
        w.step(5)
        hero.position = (-9.5, 0.6, -16.5)
        wait_for(w, lambda: hero.position[2] > 0)
        assert slime.position[0] > -11.5
        assert hero.position == pytest.approx((0, 0, 1), abs=0.11)
        w.step(240)
        assert slime.position[0] == pytest.approx(-13.8, abs=1e-3) and w.faults == []
