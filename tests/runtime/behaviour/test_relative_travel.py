"""Travel by an offset adds to whatever else moves the slot."""

import pytest
from scipy.spatial.transform import Rotation

from tangency import Body, Mover
from tests.runtime.behaviour.building import at_start, empty, graph, node, runs


def yaw(world, slot_id):
    return Rotation.from_quat(world.slot(slot_id).rotation).as_rotvec(degrees=True)


def test_moves_and_turns_in_one_step_add_up(play):
    nodes = {
        "east": node("Move", position=[0.1, 0, 0]),
        "south": node("Move", position=[0, 0, 0.1]),
        "left": node("Turn", rotation=[0, 1, 0]),
        "more": node("Turn", rotation=[0, 2, 0]),
    }
    world = play(graph("tick east south left more", tick=node("OnStep"), **nodes), steps=10)
    assert world.slot("host").position == pytest.approx((1, 0, 1))
    assert yaw(world, "host") == pytest.approx((0, 30, 0))


@pytest.mark.parametrize(
    "main",
    [
        graph("tick up", tick=node("OnStep"), up=node("Move", position=[0, 1 / 60, 0])),
        at_start(node("Tween", position=[0, 1, 0], relative=True)),
    ],
)
def test_a_door_that_rises_on_a_lift_goes_along_with_it(play, main):
    lift = empty("lift", Body(motion="kinematic", velocity=[1, 0, 0]))
    world = play(main, lift, empty("door", runs(), parent="lift"), steps=60)
    assert world.slot("door").position == pytest.approx((1, 1, 0))


def test_a_door_that_swings_on_a_turntable_turns_with_it(play):
    table = empty("table", Mover(spin=[0, 20, 0]))
    swing = at_start(node("TweenRotation", rotation=[0, 90, 0], relative=True))
    world = play(swing, table, empty("door", runs(), parent="table"), steps=60)
    assert yaw(world, "door") == pytest.approx((0, 110, 0))


def test_a_destination_or_a_teleport_replaces_the_offsets_before_it(play):
    world = play(None, empty("host"))
    host = world.slot("host")
    host.move_by((1, 0, 0))
    host.move_to((0, 5, 0))
    host.move_by((0, 0, 2))
    world.step()
    assert host.position == (0, 5, 2)
    host.move_by((1, 0, 0))
    host.position = (7, 0, 0)
    world.step()
    assert host.position == (7, 0, 0)
