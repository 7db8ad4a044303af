import random

import numpy as np
import pytest
from msgspec.structs import replace

import tangency
from tangency import User, UserInput, player_slots
from tangency.kernel.vectors import rotate
from tangency.player.view import looking, yaw_facing
from tests.runtime.character.building import meshed, solid
from tests.scenes import box, floor, scene, thing


def playing(*slots, **fields):
    me, *parts = player_slots("me")
    user = User(**{"view": "ThirdPerson"} | fields)
    me = replace(me, components=tuple(user if type(x) is User else x for x in me.components))
    world = tangency.World(scene(floor(), me, *parts, *slots), watch=True)
    world.step(3)
    return world


def hold(world, steps, **controls):
    world.set_input(UserInput(**controls))
    world.step(steps)
    return world.frame().user


def camera(user):
    back = rotate(looking(user.yaw, user.arm.pitch), (0.0, 0.0, 1.0))
    return np.add(user.arm.pivot, np.multiply(back, user.arm.length))


def facing(world):
    return yaw_facing(world.slot("me").rotation)


def test_the_user_turns_to_its_movement_and_the_view_stays():
    world = playing(turn_speed=180)
    assert hold(world, 15, move=(-1, 0, 0)).yaw == 0 and facing(world) == pytest.approx(45)
    assert hold(world, 45, move=(-1, 0, 0)).yaw == 0 and facing(world) == pytest.approx(90)
    assert world.slot("me").position == pytest.approx((-4, 0, 0), abs=0.01)
    assert hold(world, 30, yaw=-60).yaw == -60 and facing(world) == pytest.approx(90)
    hold(world, 60, yaw=-60, reach=True)
    assert facing(world) == pytest.approx(-60)


def test_the_camera_is_where_the_user_says():
    world = playing(camera_distance=6, camera_height=1, camera_pitch=-30)
    assert camera(hold(world, 1)) == pytest.approx((0, 4, 6 * 0.75**0.5), abs=0.01)
    assert camera(hold(world, 1, yaw=90, pitch=30)) == pytest.approx((6, 1, 0), abs=0.01)


def test_a_wall_stops_the_camera_and_a_trigger_does_not():
    mist = thing("mist", (0, 2, 1), box(9, 9, 0.5), type="Trigger")
    world = playing(solid("wall", (0, 2, 2.5), (9, 9, 1)), mist, camera_pitch=0)
    assert camera(hold(world, 1)) == pytest.approx((0, 1.6, 1.8), abs=0.01)


@pytest.mark.parametrize("make", [solid, meshed])
def test_the_camera_never_leaves_a_low_room(make):
    """The room is 3 m by 3 m and 2 m high, and the camera would be higher than that."""
    sides = [(2, 0, 1, 5), (-2, 0, 1, 5), (0, 2, 5, 1), (0, -2, 5, 1)]
    walls = [make(f"wall{x}{z}", (x, 1, z), (dx, 4, dz)) for x, z, dx, dz in sides]
    world = playing(*walls, make("roof", (0, 2.5, 0), (5, 1, 5)), camera_height=2.5)
    chance = random.Random(4)
    for _ in range(150):
        aim = {"yaw": chance.uniform(-180, 180), "pitch": chance.uniform(-89, 89)}
        x, y, z = camera(hold(world, 6, move=(0, 0, 1), jump=chance.random() < 0.3, **aim))
        assert max(abs(x), abs(z)) < 1.31 and 0.19 < y < 1.81


@pytest.mark.parametrize(("allowed", "locomotion"), [(True, "Fly"), (False, "Walk")])
def test_the_designer_says_whether_the_controls_may_fly(allowed, locomotion):
    assert hold(playing(allow_flying=allowed), 1, locomotion="Fly").locomotion == locomotion
