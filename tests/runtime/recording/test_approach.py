from math import hypot

import pytest

from tangency import Behaviour, Graph, Node
from tangency.recording.approach import ClosestApproach
from tangency.recording.recording import record
from tests.scenes import ball, body, box, scene, slot, sphere, thing

ZONE = thing("zone", type="Trigger")


def passing(height, speed=2, **fields):
    """At 2 m/s from x = -2, its centre is over the zone's near edge on step 45."""
    return ball("ball", (-2, height, 0), 0.25, (speed, 0, 0), gravity_scale=0, **fields)


def closest(*slots, steps=120, **settings):
    search = ClosestApproach(record(scene(*slots, **settings), steps), "ball", "zone")
    while not search.catch_up(7):
        pass
    search.close()
    return search.closest


def test_a_miss_gives_the_first_step_of_the_least_gap():
    assert closest(ZONE, passing(1)) == (45, pytest.approx(0.25, abs=1e-4), False)


@pytest.mark.parametrize(("speed", "step"), [(2, 38), (300, 1)])
def test_a_contact_gives_its_first_step_even_if_it_is_over_within_it(speed, step):
    assert closest(ZONE, passing(0, speed)) == (step, 0, True)


def test_shapes_that_ignore_each_other_meet_with_no_contact():
    step, gap, is_contact = closest(ZONE, passing(0, profile="Engine.IgnoreAll"))
    assert (step, gap < 0, is_contact) == (38, True, False)


def test_a_collider_is_followed_round_its_turning_parent():
    hub = slot("hub", (4, 0, 0), body("kinematic", angular_velocity=(0, 3.14159265, 0)))
    arm = thing("ball", (1, 0, 0), sphere(0.125), parent="hub", offset=(0.5, 0, 0), scale=(2, 2, 2))
    step, gap, _ = closest(thing("zone", shape=sphere(), type="Trigger"), hub, arm, steps=100)
    assert (step, gap) == (60, pytest.approx(4 - 2 - 0.25 - 0.5, abs=1e-4))


@pytest.mark.parametrize(
    ("node", "inputs", "gap"),
    [
        ("SetScale", {"scale": (1, 1.2, 1)}, 0.15),
        ("DestroySlot", {}, hypot(1 + 1 / 30, 0.5) - 0.25),
    ],
)
def test_edits_in_play_are_followed(node, inputs, gap):
    """The edit is made in step 15. A step earlier, the ball is 1 m and one step short."""
    nodes = [Node("on", "OnTimer", {"seconds": 0.25, "repeat": False}), Node("do", node, inputs)]
    graphs = {"g": Graph(nodes=nodes, wires=[["on.next", "do.run"]])}
    zone = thing("zone", (0, 0, 0), box(), Behaviour("g"), type="Trigger")
    found = closest(zone, passing(1), graphs=graphs).gap
    assert found == pytest.approx(gap, abs=1e-4)


def test_a_collider_that_was_never_there_gives_nothing():
    assert closest(ZONE) is None
