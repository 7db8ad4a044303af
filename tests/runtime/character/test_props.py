"""Loose props underfoot, a character's weight, and bodies that shove it."""

import numpy as np
import pytest

from tangency import ConvexHull
from tests.runtime.character.building import (
    GRAVITY,
    SHAPES_AND_RATES,
    heard,
    hero,
    meshed,
    solid,
    track,
    world_at,
)
from tests.scenes import body, box, cube_mesh, floor, listen, sphere, thing, upright

LITTER = {
    "cans": upright("Cylinder", 0.12, 0.035),
    "balls": sphere(0.06),
    "blocks": box(0.12),
    "rocks": ConvexHull(cube_mesh(0.12)),
}


def prop(id, position, shape, mass, **fields):
    return thing(id, position, shape, body(mass=mass, **fields), character_collider=True)


@pytest.mark.parametrize(
    ("litter", "shape", "rate", "speed", "ground"),
    [
        ("cans", "capsule", 60, 4, solid),
        ("cans", "capsule", 30, 8, meshed),
        ("cans", "cylinder", 60, 4, solid),
        ("balls", "capsule", 240, 4, solid),
        ("balls", "box", 60, 2, meshed),
        ("blocks", "capsule", 60, 2, solid),
        ("rocks", "capsule", 120, 8, meshed),
    ],
)
def test_litter_neither_throws_nor_stops_a_walker(litter, shape, rate, speed, ground):
    things = [prop(f"p{i}", (1 + 0.35 * i, 0.06, 0), LITTER[litter], 0.3) for i in range(4)]
    walker = hero(shape=shape, speed=speed)
    w = world_at(rate, ground("floor", (0, -0.5, 0), (40, 1, 40)), walker, *things)
    places = track(w, 4 * rate // speed, (1, 0, 0))
    assert places[:, 1].max() < 0.2
    assert np.linalg.norm(np.diff(places[:, ::2], axis=0), axis=1).max() * rate < 1.1 * speed
    assert 2 < places[-1, 0] < 4.1, "it covers at least half of the four metres"


@pytest.mark.parametrize(("shape", "rate"), SHAPES_AND_RATES[:3])
@pytest.mark.parametrize(("side", "mass"), [(0.2, 1), (1.2, 1), (1.2, 40)])
def test_a_prop_that_is_kicked_from_under_it_does_not_take_it_along(side, mass, shape, rate):
    w = world_at(
        rate,
        floor(),
        prop("prop", (0, 0.1, 0), box(side, 0.2, side), mass),
        hero((0, 0.2, 0), shape),
    )
    w.step(rate // 5)
    w.slot("prop").velocity = (20, 0, 0)
    places = track(w, rate // 2)
    assert places[:, 1].max() < 0.3
    assert abs(places[-1, 0]) < 0.5


@pytest.mark.parametrize(("shape", "rate"), SHAPES_AND_RATES[:2])
@pytest.mark.parametrize(
    ("underfoot", "mass", "ground"),
    [(sphere(0.4), 2, solid), (upright("Cylinder", 0.8, 0.35), 8, solid), (box(0.8), 2, meshed)],
    ids=["ball", "barrel", "crate"],
)
def test_it_stands_on_a_light_prop_and_walks_off_at_its_own_pace(
    underfoot, mass, ground, shape, rate
):
    slots = ground("floor", (0, -0.5, 0), (40, 1, 40)), prop("prop", (0, 0.4, 0), underfoot, mass)
    w = world_at(rate, *slots, hero((0.1, 0.8, 0.05), shape))
    assert np.ptp(track(w, rate // 3), axis=0).max() < 0.02
    assert track(w, rate, (0.4, 0, 0))[-1] == pytest.approx((1.7, 0, 0.05), abs=0.3)


@pytest.mark.parametrize("side", [0.2, 1])
def test_a_prop_on_a_deck_leaves_it_the_speed_of_the_deck(side):
    deck = solid("deck", (0, -0.5, 0), (30, 1, 8), body("kinematic", velocity=(3, 0, 0)))
    underfoot = prop("prop", (2, 0.05, 0), box(side, 0.1, side), 5, velocity=(3, 0, 0))
    w = world_at(60, deck, underfoot, hero((0.4, 0, 0), "box", jump_speed=2))
    w.step(2)
    w.character("hero").move((1, 0, 0))
    w.step(2)
    w.character("hero").jump()
    track(w, 20)
    track(w, 20, (0, 0, 0))
    before = w.slot("hero").position
    assert before[1] == pytest.approx(0.1, abs=0.01)
    assert track(w, 20)[-1] - before == pytest.approx((1, 0, 0), abs=0.02)


@pytest.mark.parametrize(("shape", "rate"), SHAPES_AND_RATES[:3])
def test_a_heavy_raft_carries_it(shape, rate):
    raft = prop("raft", (0, -0.25, 0), box(4, 0.5, 4), 400, lock_position=(False, True, False))
    w = world_at(rate, raft, hero(shape=shape))
    w.step(3)
    w.slot("raft").velocity = (3, 0, 0)
    assert track(w, rate // 2)[-1, 0] == pytest.approx(w.slot("raft").position[0], abs=0.02)
    assert w.slot("raft").position[0] == pytest.approx(1.5, abs=0.1)


@pytest.mark.parametrize(("shape", "rate"), SHAPES_AND_RATES)
@pytest.mark.parametrize("mass", [0.5, 5])
def test_it_steps_over_a_light_plank_that_a_kerb_holds(mass, shape, rate):
    kerb = solid("kerb", (6, 0.1, 0), (9, 0.2, 6))
    plank = prop("plank", (1.2, 0.075, 0), box(0.6, 0.15, 3), mass)
    w = world_at(rate, floor(), kerb, plank, hero(shape=shape))
    x, y, _ = track(w, rate, (1, 0, 0))[-1]
    assert (3 < x < 4.01, y) == (True, pytest.approx(0.2, abs=0.01))


@pytest.mark.parametrize(("shape", "rate"), SHAPES_AND_RATES)
@pytest.mark.parametrize(("mass", "crate_mass"), [(70, 30), (120, 5), (20, 200)])
def test_its_weight_presses_steadily_through_a_crate(mass, crate_mass, shape, rate):
    crate = prop("crate", (0, 0.25, 0), box(2, 0.5, 2), crate_mass)
    w = world_at(rate, floor(), crate, hero((0, 0.5, 0), shape, mass=mass))
    w.step(rate // 4)
    events = listen(w, collider="floor", phases=["Stay"])
    places = track(w, rate // 5)
    impulses = [event.impulse for event in events if event.other == "crate"]
    wanted = (mass + crate_mass) * GRAVITY / rate
    assert impulses == pytest.approx([wanted] * (rate // 5), rel=0.03)
    assert np.ptp(places, axis=0).max() < 0.001


def test_the_weight_of_a_rider_presses_through_its_carrier():
    crate = prop("crate", (0, 0.25, 0), box(2, 0.5, 2), 30)
    horse = hero((0, 0.5, 0), "box", id="horse", stops=True, mass=100)
    w = world_at(60, floor(), crate, hero((0, 2.305, 0)), horse)
    w.step(15)
    events = listen(w, collider="floor", phases=["Stay"])
    w.step()
    assert [event.impulse for event in events] == pytest.approx([200 * GRAVITY / 60], rel=0.03)


def seesaw(mass=10):
    hinge = {"lock_position": (True, True, True), "lock_rotation": (True, True, False)}
    return prop("plank", (0, 0.6, 0), box(6, 0.1, 1), mass, **hinge)


@pytest.mark.parametrize(("shape", "rate"), SHAPES_AND_RATES)
def test_it_weighs_a_seesaw_down_and_keeps_it_there(shape, rate):
    w = world_at(rate, floor(), seesaw(), hero((2.5, 0.66, 0), shape))
    w.step(rate)
    places = track(w, rate // 4)
    # The plank's end is on the floor, so its top is 0.65 - 0.55 * 2.5 / 3 high at 2.5 m.
    assert places[-1, 1] == pytest.approx(0.19, abs=0.09)
    assert np.ptp(places, axis=0).max() < 0.005


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("mass", "arm", "sinks"), [(40, 2, 1), (100, 2, -1), (100, 1, 1)])
def test_a_seesaw_tips_toward_the_greater_moment(mass, arm, sinks, order):
    pair = hero((2, 0.652, 0)), hero((-arm, 0.652, 0), id="other", mass=mass)
    w = world_at(60, floor(), seesaw(), *pair, order=order)
    drop = 0.652 - track(w, 60)[-1, 1]
    assert drop == pytest.approx(sinks * 0.55 * 2 / 3, abs=0.05)


@pytest.mark.parametrize("rate", [30, 60, 240])
@pytest.mark.parametrize("raft_mass", [30, 280])
def test_a_weightless_raft_sinks_as_the_two_masses_give(raft_mass, rate):
    raft = prop("raft", (0, -0.25, 0), box(4, 0.5, 4), raft_mass, gravity_scale=0)
    w = world_at(rate, raft, hero())
    w.step(rate // 5)
    before = w.slot("raft").velocity[1]
    w.step(rate // 5)
    wanted = -GRAVITY * 70 / (70 + raft_mass)
    assert (w.slot("raft").velocity[1] - before) * 5 == pytest.approx(wanted, rel=0.05)
    assert w.character("hero").on_ground


def test_it_wakes_the_seesaw_that_it_steps_onto_and_off():
    w = world_at(
        60, floor(), seesaw(), hero((2.5, 0.66, 0)), prop("load", (-2, 0.9, 0), box(0.5), 20)
    )
    w.step(180)
    assert w.slot("load").position[1] > 1.1
    w.slot("hero").position = (2.5, 0, 3)
    w.step(90)
    assert w.slot("load").position[1] < 0.7


def gliding(shape, mass, speed):
    return prop("ram", (-1.5, 1, 0), shape, mass, velocity=(speed, 0, 0), gravity_scale=0)


@pytest.mark.parametrize(("shape", "rate"), SHAPES_AND_RATES)
@pytest.mark.parametrize(("ram", "speed"), [(box(), 3), (sphere(), 12)], ids=["box", "ball"])
def test_a_much_heavier_body_shoves_it(ram, speed, shape, rate):
    w = world_at(rate, floor(), gliding(ram, 2000, speed), hero(shape=shape))
    crushed = heard(w, "Crushed")
    x = track(w, rate // 2)[-1, 0]
    common = speed * 2000 / 2070
    assert x == pytest.approx(common * (0.5 - 0.6 / speed), rel=0.1)
    assert w.slot("ram").velocity[0] == pytest.approx(common, rel=0.07)
    assert x - w.slot("ram").position[0] > 0.88
    assert not crushed


@pytest.mark.parametrize(("shape", "rate"), SHAPES_AND_RATES)
@pytest.mark.parametrize(("mass", "speed"), [(2, 20), (70, 3)])
def test_a_light_body_does_not_shove_it(mass, speed, shape, rate):
    w = world_at(rate, floor(), gliding(box(), mass, speed), hero(shape=shape))
    assert np.abs(track(w, rate // 3)[:, 0]).max() < 0.005
    assert w.slot("ram").position[0] < -0.85


@pytest.mark.parametrize("rate", [30, 120])
def test_a_heavy_body_does_not_shove_it_through_a_wall(rate):
    wall = meshed("wall", (1, 1, 0), (0.1, 2, 6))
    w = world_at(rate, floor(), wall, gliding(box(), 2000, 6), hero())
    assert track(w, rate)[:, 0].max() == pytest.approx(0.55, abs=0.015)
    assert w.slot("ram").position[0] < -0.3
