"""Each kit does its job in a running world, for the player that the Add menu makes."""

from contextlib import contextmanager

import pytest

from tangency.player.user_input import UserInput
from tangency.world.world import World
from tangency_editor.document.document import Document
from tangency_editor.operations.fragments import insert_fragment
from tangency_editor.operations.templates import TEMPLATES

BY_NAME = {each.name: each for group in TEMPLATES.values() for each in group}


@contextmanager
def level(*placed):
    """A floor with a player at the origin, and templates at distances ahead of it."""
    document = Document()
    for name, ahead in (("Floor", 0), ("Player", 0), *placed):
        insert_fragment(document, "Add", BY_NAME[name].make(), (0, 0, -ahead))
    with World(document.scene) as world:
        yield world
        assert not world.faults


def walk(world, seconds):
    """Gives the player's position after each step."""
    world.set_input(UserInput(move=(0, 0, 1)))
    return wait(world, seconds)


def wait(world, seconds, slot="player"):
    positions = []
    for _ in range(round(seconds * 60)):
        world.step()
        positions.append(world.slot(slot).position)
    return positions


def test_each_coin_scores_once():
    with level(("Coin", 2), ("Coin", 3)) as world:
        walk(world, 1.2)
        assert world.variables["score"] == 2
        assert not world.has_slot("coin2/coin")


def test_each_plate_opens_its_own_door_which_closes_again():
    with level(("Plate with Door", 8), ("Plate with Door", 3)) as world:
        assert walk(world, 1.5)[-1][2] < -4.5
        assert world.slot("plate_with_door/door").position[1] == 1.25
        world.set_input(UserInput())
        assert wait(world, 3, "plate_with_door2/door")[-1][1] == pytest.approx(1.25)


def test_the_laser_presses_the_button():
    with level(("Button", 1)) as world:
        presses = []
        world.on_event("ButtonPressed", presses.append)
        world.set_input(UserInput(pitch=-25))
        world.step(3)
        world.set_input(UserInput(pitch=-25, press=True))
        world.step(3)
        assert len(presses) == 1


@pytest.mark.parametrize("placed, back_to", [([("Checkpoint", 2)], -2), ([], 0)])
def test_a_kill_zone_sends_the_player_to_the_checkpoint_or_the_start(placed, back_to):
    with level(("Kill Zone", 6), *placed) as world:
        depths = [z for _, _, z in walk(world, 1.3)]
        assert min(depths) > -4.2
        assert max(depths[45:]) == pytest.approx(back_to, abs=0.1)


def test_the_bounce_pad_throws_the_player_up():
    with level(("Bounce Pad", 0)) as world:
        world.slot("player").position = (0, 0.5, 0)
        assert max(y for _, y, _ in wait(world, 1.5)) == pytest.approx(0.2 + 81 / 19.62, abs=0.2)


def test_the_lift_carries_the_player():
    with level(("Lift", 0)) as world:
        world.slot("player").position = (0, 0.25, 0)
        assert max(y for _, y, _ in wait(world, 4)) == pytest.approx(3.2, abs=0.05)


@pytest.mark.parametrize("name", ["Stairs", "Ramp"])
def test_the_player_climbs(name):
    with level((name, 3)) as world:
        assert max(y for _, y, _ in walk(world, 2)) == pytest.approx(2, abs=0.1)


def test_the_swinging_door_lets_the_player_through_both_ways_and_closes():
    with level(("Swinging Door", 2)) as world:
        hinge = world.slot("swinging_door/door").component("Joint")
        for forward, end in ((1, -4), (-1, 0)):
            world.set_input(UserInput(move=(0, 0, forward)))
            angles = [(world.step(), hinge.angle)[1] * forward for _ in range(100)]
            assert (world.slot("player").position[2] - end) * forward < 0
            assert 60 < max(angles) < 102
            world.set_input(UserInput())
            wait(world, 5)
            assert hinge.angle == pytest.approx(0, abs=3)


def test_the_seesaw_tips_under_the_player_and_then_tips_back():
    with level(("Seesaw", 3.5)) as world:
        hinge = world.slot("seesaw/plank").component("Joint")
        assert max(y for _, y, _ in walk(world, 1.3)) > 0.6
        world.set_input(UserInput())
        wait(world, 2)
        assert hinge.angle == pytest.approx(hinge.limits[0], abs=2)
        assert walk(world, 1)[-1][2] < -6.5
        world.set_input(UserInput())
        wait(world, 4)
        assert hinge.angle == pytest.approx(0, abs=2)


def test_the_pendulum_keeps_swinging_and_shoves_a_player_in_its_way():
    with level(("Pendulum", 5)) as world:
        reach = [x for x, _, _ in wait(world, 15, "pendulum/ball")[-240:]]
        assert min(max(reach), -min(reach)) > 0.85 * 3 * 0.5**0.5
    with level(("Pendulum", 0)) as world:
        assert wait(world, 2)[-1][0] < -0.2


def test_the_rope_bridge_carries_the_player_across_above_the_floor():
    with level(("Rope Bridge", 5.6)) as world:
        path = walk(world, 3.5)
        heights = [y for _, y, z in path if -8.6 < z < -2.6]
        assert 0.3 < min(heights) < 0.65
        assert path[-1][2] < -10.7
