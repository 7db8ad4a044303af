"""Chains, loops, and jointed bodies among everything else that a world does."""

import math
import random

import numpy as np
import pytest
from msgspec.structs import replace
from pytest import approx

import tangency
from tangency import AddSlots, Joint, Mover, RemoveSlots, SetField, Slot, UserInput
from tangency.geometry.transforms import rotate
from tests.joints import G, X, Z, bridge, chain, door, free, pendulum
from tests.runtime.physics.test_joints import WEIGHTLESS, joint_of, watch
from tests.scenes import (
    ball,
    body,
    box,
    collider,
    floor,
    listen,
    phases,
    slot,
    sphere,
    thing,
    world,
)


def end_of(running, slot_id, offset):
    handle = running.slot(slot_id)
    return np.add(handle.position, rotate(handle.rotation, offset))


def awake(running):
    return {each.slot.id for each in running._physics._dynamics.sleep.awake}


@pytest.mark.parametrize(
    "type, count, link, last_mass",
    [
        ("Ball", 20, 0.25, 1),
        ("Hinge", 20, 0.25, 1),
        ("Ball", 20, 0.1, 100),
        ("Ball", 45, 0.25, 1),
    ],
)
def test_a_chain_dropped_from_level_neither_explodes_nor_stretches(type, count, link, last_mass):
    links = chain(count, type, link, last_mass)
    ids, masses = [each.id for each in links], np.array([1] * (count - 1) + [last_mass])
    with world(*links) as running:
        lowest = 0
        for _ in range(300):
            running.step()
            ends = [end_of(running, id, (x * link / 2, 0, 0)) for id in ids for x in (-1, 1)]
            assert sum(map(math.dist, [(0, 10, 0), *ends[1::2]], ends[::2])) < 0.02 * count * link
            speeds = np.array([np.dot(v := running.slot(id).velocity, v) for id in ids])
            energy = masses @ (G * (running.positions(ids)[:, 1] - 10) + speeds / 2)
            assert energy < 0.02 * masses.sum() * G * count * link
            lowest = min(lowest, ends[-1][1] - 10)
        assert lowest < -0.9 * count * link


def test_a_string_of_beads_on_ropes_keeps_its_length():
    ropes = (Joint("Rope", f"b{n - 1}" if n else None, rope_end=(-0.25, 0, 0)) for n in range(20))
    beads = [
        thing(f"b{n}", (n / 4 + 0.25, 0, 0), sphere(0.05), free(), x) for n, x in enumerate(ropes)
    ]
    with world(*beads) as running:
        for _ in range(200):
            running.step()
            places = [(0, 0, 0), *running.positions(each.id for each in beads)]
            assert sum(map(math.dist, places, places[1:])) < 5 * 1.02


def test_a_four_bar_linkage_stays_closed_as_it_turns():
    bar, pin = box(0.1, 1, 0.1), {"axis": Z, "anchor": (0, -0.5, 0)}
    crank = thing("crank", (0, 0.5, 0), bar, free(), Joint(**pin, motor_speed=30, motor_force=200))
    rocker = thing("rocker", (2, 0.5, 0), bar, free(), Joint(**pin))
    pins = (
        Joint(other="crank", anchor=(-1, 0, 0), axis=Z),
        Joint(other="rocker", anchor=(1, 0, 0), axis=Z),
    )
    with world(crank, rocker, thing("rod", (1, 1, 0), box(2, 0.1, 0.1), free(), *pins)) as running:
        running.step(120)
        assert joint_of(running, "rocker").angle == approx(60, abs=0.5)
        assert running.slot("rod").position == approx((1 - 3**0.5 / 2, 0.5, 0), abs=0.01)


def test_a_loop_that_nothing_holds_falls_as_one():
    corners = [(0, 0), (1, 0), (1, 1), (0, 1)]
    ring = [
        thing(f"b{n}", (x, 5, z), box(0.4), free(), Joint("Ball", f"b{(n + 1) % 4}", (0, 0.3, 0)))
        for n, (x, z) in enumerate(corners)
    ]
    with world(*ring) as running:
        running.step(30)
        assert running.positions(each.id for each in ring)[:, 1] == approx(
            5 - G * 465 / 3600, abs=1e-3
        )


@pytest.mark.parametrize("sag, mass", [(0, 5), (0.25, 5), (0.25, 1), (0.15, 20)])
def test_a_bridge_of_fifteen_planks_carries_the_player(sag, mass):
    planks, far = bridge(15, sag, mass)
    banks = [
        thing(f"bank{z}", (0, -0.5, z), box(4, 1, 4), character_collider=True)
        for z in (2.1, far - 2.1)
    ]
    with world(*planks, *banks, *tangency.player_slots("player", (0, 0, 2))) as running:
        running.step(60)
        running.set_input(UserInput(move=(0, 0, 0.7)))
        path = watch(running, 260, lambda: running.slot("player").position)
        assert path[-1][2] < far - 0.5 and path[-1][1] == approx(0, abs=0.02)
        assert -0.3 - 3.75 * sag < min(y for _, y, _ in path) < -0.02 - 1.5 * sag


def test_the_player_pushes_a_door_open_and_its_spring_shuts_it():
    swinging = door(at=(-0.6, 0, 0), stiffness=30, damping=15, limits=(-100, 100))
    with world(floor(), swinging, *tangency.player_slots("player", (0, 0, 2))) as running:
        running.set_input(UserInput(move=(0, 0, 1)))
        assert max(watch(running, 100, lambda: joint_of(running).angle)) > 50
        assert running.slot("player").position[2] < -2
        running.step(240)
        assert joint_of(running).angle == approx(0, abs=1) and not awake(running)


@pytest.mark.parametrize("crate, angle", [(40, -15), (110, 15)])
def test_the_player_outweighs_only_a_lighter_crate_on_a_seesaw(crate, angle):
    plank = thing(
        "plank",
        (0, 1, 0),
        box(5, 0.1, 1),
        free(10),
        Joint(axis=Z, limits=(-15, 15)),
        character_collider=True,
    )
    load = thing("crate", (-2, 1.3, 0), box(0.5), free(crate))
    with world(plank, load, *tangency.player_slots("player", (2, 1.05, 0))) as running:
        running.step(240)
        assert joint_of(running, "plank").angle == approx(angle, abs=2)
        assert running.character("player").on_ground


def test_the_player_rides_a_motor_and_weighs_down_a_spring():
    joints = (
        Joint("Slider", "car", stiffness=7000, damping=1500),
        Joint("Slider", axis=X, motor_speed=1, motor_force=1e4),
    )
    deck = thing("deck", (0, -0.1, 0), box(3, 0.2, 3), free(30), joints[0], character_collider=True)
    car = thing("car", (0, -3, 0), box(), free(100), joints[1])
    with world(deck, car, *tangency.player_slots("player", (0, 0, 0))) as running:
        running.step(240)
        assert running.slot("player").position == approx((4, -100 * G / 7000, 0), abs=0.04)


@pytest.mark.parametrize("speed", [20, 200])
def test_a_fast_ball_does_not_pass_through_a_hinged_door(speed):
    shot = ball(position=(0.5, 1, 3), radius=0.05, velocity=(0, 0, -speed))
    with world(door(mass=500, limits=(-1, 1)), shot, physics=WEIGHTLESS) as running:
        events = listen(running, slot="door")
        assert min(watch(running, 30, lambda: running.slot("ball").position[2])) > 0
        assert phases(events)[0] == "Start" and events[0].impulse == approx(speed, rel=0.05)


@pytest.mark.parametrize("spin", [5, 20, 45])
def test_a_fast_door_stops_at_a_thin_post_and_sets_off_a_thin_trigger(spin):
    post = thing("post", (0, 1, -0.8), box(0.02, 2, 0.02))
    wire = thing("wire", (0.6, 1, -0.6), box(0.01), type="Trigger")
    with world(door(spin=spin), post, wire) as running:
        events = listen(running, slot="wire")
        assert 80 < max(watch(running, 40, lambda: joint_of(running).angle)) < 90
        assert phases(events)[:2] == ["Start", "End"]


@pytest.mark.parametrize("collide", [False, True])
def test_joined_bodies_meet_only_with_collide(collide):
    rail = Joint("Slider", "base", limits=(-3, 3), collide=collide)
    parts = (
        collider(box(), id="left", offset=(-0.3, 0, 0)),
        collider(box(), id="right", offset=(0.3, 0, 0)),
    )
    slots = (
        thing("base", (0, 0, 0), box(), free(), Joint("Fixed")),
        slot("top", (0, 2, 0), *parts, free(), rail),
    )
    with world(*slots) as running:
        events = listen(running, slot="top")
        running.step(90)
        assert running.slot("top").position[1] == approx(1 if collide else -1, abs=0.01)
        assert bool(events) == collide
        assert ("Joint" in str(running.explain("top", "base"))) != collide


def test_a_group_sleeps_and_wakes_as_one():
    hanging = [
        thing(
            f"b{n}",
            (0, -n, 0),
            box(0.4),
            free(),
            Joint(type, f"b{n - 1}" if n else None, (0, 0.5, 0), Z),
        )
        for n, type in enumerate(["Hinge", "Ball", "Rope", "Fixed"])
    ]
    with world(*hanging, door(at=(5, 0, 0))) as running:
        running.step(60)
        assert not awake(running)
        running.slot("b3").apply_impulse((1, 0, 0))
        running.step(30)
        assert (
            awake(running) == {"b0", "b1", "b2", "b3"} and abs(joint_of(running, "b0").angle) > 0.1
        )


@pytest.mark.parametrize("type", ["Hinge", "Rope"])
def test_a_moving_mount_takes_its_body_along_and_swings_it(type):
    cart = thing("cart", (0, 0, 0), box(0.2), Mover(((100, 0, 0),), speed=0))
    with world(cart, pendulum(2, 0, type, other="cart")) as running:
        running.step(60)
        running.slot("cart").component("Mover").speed = 1
        lags = watch(running, 200, lambda: np.subtract(*running.positions(["cart", "bob"])))
        assert np.linalg.norm(lags, axis=1) == approx(2, abs=2e-3)
        assert max(each[0] for each in lags) == approx(math.sqrt(2 / G), rel=0.04)


def test_a_teleport_moves_a_loose_group_whole_and_a_mounted_body_as_far_as_it_can():
    pair = (
        thing("a", (0, 5, 0), box(), free(), Joint("Hinge", "b")),
        thing("b", (2, 5, 0), box(), free()),
    )
    with world(*pair, pendulum(1, 0), physics=WEIGHTLESS) as running:
        running.step()
        running.slot("b").position, running.slot("bob").position = (12, 5, 0), (3, 0, 0)
        running.step(10)
        assert running.positions(["a", "b", "bob"]).ravel() == approx(
            [10, 5, 0, 12, 5, 0, 1, 0, 0], abs=0.01
        )
        assert joint_of(running, "bob").angle == approx(90, abs=0.5)


def test_a_joint_goes_along_with_a_parent_an_edit_and_a_spawn():
    with world(
        Slot("gate"), replace(door(motor_speed=90, motor_force=1e5), parent="gate")
    ) as running:
        running.step(30)
        running.slot("gate").position = (10, 0, 0)
        running.step(30)
        assert running.slot("door").position == approx((10, 1.05, -0.5), abs=1e-3)
        copy = running.spawn("door", (0, 5, 0))
        running.apply(SetField("door", ("position",), (0, 9, -0.5)))
        running.step(60)
        assert running.slot("door").position == approx((9.5, 9, 0), abs=1e-3)
        assert copy.position == approx((-0.5, 5, 0.5), abs=1e-3)
        running.restart()
        running.step(61)
        assert running.slot("door").position == approx((0, 1.05, -0.5), abs=1e-3)


def test_a_spawned_chain_is_joined_to_itself():
    links = [replace(each, parent="chain") for each in chain(3, height=0)]
    with world(Slot("chain", active=False), *links) as running:
        running.spawn("chain", (0, 20, 0))
        tips = watch(running, 90, lambda: math.dist(running.slot("link2#1").position, (0, 20, 0)))
        assert max(tips) < 0.626 and running.slot("link2#1").position[1] < 19.9


def test_edits_to_a_swinging_body_do_not_disturb_it():
    with world(pendulum(1, 60)) as edited, world(pendulum(1, 60)) as left:
        left.step(120)
        for step in range(120):
            edited.collider("bob").friction = step % 2
            edited.step()
        assert joint_of(edited, "bob").angle == approx(joint_of(left, "bob").angle, abs=0.5)


def test_what_hangs_from_a_body_that_is_destroyed_falls():
    with world(*chain(3)) as running:
        running.step(10)
        running.slot("link0").destroy()
        running.step(60)
        assert running.slot("link2").position[1] < 5 and not running.faults


@pytest.mark.parametrize("seed", range(12))
def test_any_jointed_scene_survives_any_edits(seed):
    rng = random.Random(seed)
    ids = [f"b{n}" for n in range(7)]

    def point(size=1):
        return tuple(rng.uniform(-size, size) for _ in range(3))

    def made(n):
        more = rng.choice([{}, {"limits": (-1, 2)}, {"stiffness": 50}, {"break_force": 60}])
        joint = Joint(
            rng.choice(list(tangency.JointType)),
            rng.choice([None, *ids[:n]]),
            point(0.5),
            point(),
            **more,
        )
        return thing(
            ids[n], (n, 3 + rng.random(), 0), rng.choice([box(0.4), sphere(0.2)]), body(), joint
        )

    with world(floor(), *map(made, range(7))) as running:
        events = listen(running)
        for _ in range(25):
            handle = running.slot(id := rng.choice(ids))
            match rng.randrange(7):
                case 0:
                    handle.position = np.add(handle.position, (rng.random(), 1, 0))
                case 1:
                    handle.active = not handle.active
                case 2:
                    handle.component("Body").motion = rng.choice(["dynamic", "dynamic", "static"])
                case 3:
                    running.apply(RemoveSlots([id]), AddSlots([made(ids.index(id))]))
                case 4:
                    handle.component("Joint").anchor = point(0.5)
                case 5:
                    handle.scale = (rng.choice([-1, 1.5]), 1, 1)
                case 6:
                    handle.component("Joint").collide = True
            running.step(8)
            assert max(np.abs(running.slot(each).velocity).max() for each in ids) < 60
        for pair in {(each.collider, each.other) for each in events}:
            seen = [each.phase for each in events if (each.collider, each.other) == pair]
            assert seen == (["Start", "End"] * len(seen))[: len(seen)]
