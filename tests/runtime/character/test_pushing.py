import numpy as np
import pytest

from tangency import Mover
from tests.runtime.character.building import SHAPES, hero, solid, track
from tests.scenes import (
    ball,
    body,
    box,
    floor,
    heights,
    listen,
    phases,
    thing,
    world,
)


@pytest.mark.parametrize(("mass", "moves"), [(20, True), (500, False)])
def test_it_pushes_with_at_most_its_push_force(mass, moves):
    w = world(
        floor(),
        thing("crate", (1.5, 0.5, 0), box(), body(mass=mass), character_collider=True),
        hero(),
    )
    track(w, 120, (1, 0, 0))
    assert (
        (w.slot("crate").position[0] > 6)
        if moves
        else (w.slot("crate").position[0] == pytest.approx(1.5, abs=0.05))
    )


def test_a_body_bounces_off_it():
    w = world(
        floor(),
        hero(),
        ball(
            position=(-3, 1, 0),
            velocity=(8, 0, 0),
            gravity_scale=0,
            restitution=1,
            character_collider=True,
        ),
    )
    w.step(40)
    assert (w.slot("ball").velocity[0], w.slot("hero").position[0]) == pytest.approx(
        (-8, 0), abs=0.05
    )


def test_it_stands_on_a_dynamic_body():
    w = world(
        floor(),
        thing("crate", (0, 0.5, 0), box(2, 1, 2), body(mass=30), character_collider=True),
        hero((0, 1.5, 0)),
    )
    w.step(200)
    assert w.positions(["hero", "crate"]) == pytest.approx(
        np.array([(0, 1, 0), (0, 0.5, 0)]), abs=0.01
    )


@pytest.mark.parametrize(("stops", "x"), [(True, 1.2), (False, 4)])
def test_characters_stop_each_other_if_either_says_so(stops, x):
    w = world(floor(), hero(), hero((2, 0, 0), id="other", stops=stops))
    w.step(5)
    assert track(w, 60, (1, 0, 0))[-1, 0] == pytest.approx(x, abs=0.01)


@pytest.mark.parametrize(
    ("fields", "heard"),
    [
        ({"character_collider": False}, []),
        ({"character_collider": False, "type": "Active"}, ["Overlap"] * 2),
        ({"type": "Trigger"}, ["Overlap"] * 2),
        ({"profile": "Engine.OverlapAll"}, ["Overlap"] * 2),
        ({"profile": "Engine.IgnoreAll"}, []),
    ],
)
def test_what_does_not_block_it_lets_it_through(fields, heard):
    w = world(
        floor(),
        thing("wall", (2, 1, 0), box(0.2, 4, 4), **{"character_collider": True, **fields}),
        hero(),
    )
    events = listen(w, collider="wall")
    w.step(5)
    assert track(w, 60, (1, 0, 0))[-1, 0] == pytest.approx(4)
    assert [event.response for event in events if event.other == "hero"] == heard


@pytest.mark.parametrize("speed", [2, 60])
def test_a_travelling_wall_pushes_it(speed):
    w = world(
        floor(),
        solid(
            "ram",
            (-2, 1, 0),
            (0.1, 2, 4),
            Mover(waypoints=[[5, 0, 0]], speed=speed, mode="Once"),
        ),
        hero(),
    )
    assert track(w, 180)[-1] == pytest.approx((3.45, 0, 0), abs=0.02)


@pytest.mark.parametrize("press", [((0, 3, 0), (0, -2, 0)), ((-3, 1, 0), (2.6, 0, 0))])
def test_squeezed_with_no_way_out_it_stays_put_and_is_crushed_once(press):
    mover = Mover(waypoints=[press[1]], speed=2, mode="Once")
    w = world(
        floor(),
        solid("wall", (0.91, 1, 0), (1, 2, 4)),
        solid("press", press[0], (0.8, 0.8, 0.8), mover),
        hero(),
    )
    events = []
    w.on_event("Crushed", events.append, slot="hero")
    assert track(w, 120)[-1] == pytest.approx((0, 0, 0), abs=0.03)
    assert len(events) == 1


def crate(position=(2, 0.5, 0), **fields):
    return thing("other", position, box(), body(mass=10), character_collider=True, **fields)


@pytest.mark.parametrize(
    ("other", "speed"),
    [
        (crate(), 1),
        (crate(), 4),
        (crate(friction=0.05), 4),
        (hero((1, 0, 0), id="other", stops=True, speed=3), 6),
    ],
)
def test_following_what_gives_way_is_one_contact_at_its_pace(other, speed):
    w = world(floor(size=80), other, hero(speed=speed))
    events = listen(w, collider="other")
    if speed == 6:
        w.character("other").move((1, 0, 0))
    path = track(w, 180, (1, 0, 0))
    assert phases(event for event in events if event.other == "hero") == ["Start"]
    pace = path[-1, 0] - path[-61, 0]
    assert pace == pytest.approx(3 if speed == 6 else speed, abs=0.1)
    assert w.character("hero").velocity == pytest.approx((pace, 0, 0), abs=0.05)
    track(w, 60, (-1, 0, 0))
    assert phases(event for event in events if event.other == "hero") == ["Start", "End"]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_crate_pushed_a_little_off_centre_goes_straight(shape):
    w = world(floor(), crate((2, 0.5, 0.2)), hero(shape=shape))
    track(w, 180, (1, 0, 0))
    assert w.slot("other").rotation == pytest.approx((0, 0, 0, 1), abs=0.01)
    assert w.slot("other").position[0] > 10
    assert w.slot("other").position[2] == pytest.approx(0.2, abs=0.05)


def test_it_swings_a_hinged_door_open():
    hinge = body(
        lock_position=[True] * 3, lock_rotation=[True, False, True], center_of_mass=[0, 0, 0]
    )
    w = world(
        floor(), solid("door", (0, 1.1, 0), (2, 2, 0.1), hinge, offset=[1, 0, 0]), hero((1.5, 0, 2))
    )
    assert track(w, 90, (0, 0, -1))[-1, 2] < -3
    assert w.slot("door").angular_velocity[1] > 1


def test_a_light_ball_overhead_is_knocked_up_and_hardly_shortens_a_jump():
    balloon = ball(position=(0, 2.5, 0), gravity_scale=0, character_collider=True)
    w = world(floor(), hero(jump_speed=6), balloon)
    w.step(5)
    w.character("hero").jump()
    assert max(heights(w, "hero", 45)) == pytest.approx(6**2 / 2 / 9.81, abs=0.15)
    assert w.slot("ball").velocity[1] > 4
