import pytest

import tangency
from tangency.behaviour.problems import behaviour_problems
from tangency.player.user_input import UserInput
from tests.samples import ROOT

SECOND = 120


def example(name):
    return tangency.load(ROOT / "projects" / name / f"{name}.scene.json")


@pytest.fixture
def pinball():
    with tangency.World(example("pinball"), watch=True) as world:
        world.step()
        yield world
        assert world.faults == []


def the_ball(world):
    (ball,) = world.find(tag="ball")
    return world.slot(ball)


def put_ball(world, slot_id, across=0.0):
    x, y, z = world.slot(slot_id).position
    the_ball(world).position = (x + across, y, z)
    the_ball(world).velocity = (0, 0, 0)


def press(world, key, steps=1):
    world.set_input(UserInput(keys=(key,)))
    world.step(steps)
    world.set_input(UserInput())


@pytest.mark.parametrize("name", ["pinball", "coin_script"])
def test_an_example_has_no_problems(name):
    assert behaviour_problems(example(name)) == []


def test_space_sends_the_ball_up_the_lane_to_the_rebound(pinball):
    struck = []
    pinball.on_object_contact(struck.append, slot="rebound")
    pinball.step(SECOND)
    press(pinball, "Space", 2 * SECOND)
    assert struck


def test_the_gate_keeps_the_ball_from_falling_back_down_the_lane(pinball):
    x, y, z = pinball.slot("gate").position
    the_ball(pinball).position = (x - 0.25, y + 0.25, z - 0.45)
    struck = []
    pinball.on_object_contact(struck.append, slot="plunger")
    pinball.step(3 * SECOND)
    assert struck == []


def test_a_bumper_kicks_scores_and_shows_it(pinball):
    put_ball(pinball, "bumper3", across=0.7)
    pinball.step(2)
    assert the_ball(pinball).velocity[0] > 4
    assert pinball.frame().activity.screen_text[0] == "Score 100    Balls 3"


def test_a_flipper_rises_on_its_key_and_sends_the_ball_back(pinball):
    x, y, z = pinball.slot("left_bat").position
    the_ball(pinball).position = (x - 0.15, y + 0.2, z - 0.45)
    right = pinball.slot("right_bat").position
    press(pinball, "Left", SECOND // 4)
    assert the_ball(pinball).position[1] > y + 0.8
    assert pinball.slot("left_flipper").component("Joint").angle == pytest.approx(54, abs=2)
    assert pinball.slot("right_bat").position == pytest.approx(right, abs=1e-3)
    pinball.step(SECOND // 4)
    assert pinball.slot("left_bat").position == pytest.approx((x, y, z), abs=1e-3)


def test_a_drained_ball_comes_back_until_the_game_is_over_and_r_starts_again(pinball):
    for left in (2, 1, 0):
        put_ball(pinball, "drain")
        pinball.step(SECOND)
        assert (pinball.variables["balls"], len(pinball.find(tag="ball"))) == (left, min(left, 1))
    assert "Game over" in pinball.frame().activity.screen_text[1]
    press(pinball, "R", 2)
    assert (pinball.variables["balls"], len(pinball.find(tag="ball"))) == (3, 1)


def test_walking_ahead_collects_the_scripted_coins_on_the_way():
    with tangency.World(example("coin_script"), allow_scripts=True, watch=True) as world:
        world.set_input(UserInput(move=(0, 0, 1)))
        world.step(190)
        assert world.frame().activity.screen_text == ("3 collected, 3 to go",)
        assert world.faults == []
