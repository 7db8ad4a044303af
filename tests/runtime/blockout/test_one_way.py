"""One-way colliders. The platform's top is at y = 1.2."""

import numpy as np
import pytest

from tangency import Mesh, Mover, Ramp, SetField, Stairs
from tests.runtime.blockout.building import cutout, turn
from tests.runtime.character.building import GRAVITY, SHAPES_AND_RATES, hero, solid, track, world_at
from tests.scenes import (
    ball,
    body,
    box,
    floor,
    grid_mesh,
    heights,
    listen,
    phases,
    sphere,
    thing,
    upright,
    world,
)

TOP = 1.2
BODIES = {"ball": sphere(0.25), "crate": box(0.5), "drum": upright("Cylinder", 0.5, 0.25)}


def platform(*components, **fields):
    return solid("platform", (0, TOP - 0.1, 0), (4, 0.2, 4), *components, one_way=True, **fields)


PLATFORMS = {
    "box": [platform()],
    "cut": [platform(), cutout("hole", (1.5, 0, 1.5), box(0.5), parent="platform")],
    "sheet": [
        thing("platform", (0, TOP, 0), Mesh(grid_mesh(3, 2)), one_way=True, character_collider=True)
    ],
}


def thrown(kind, position, velocity, **fields):
    return thing("it", position, BODIES[kind], body(velocity=velocity, **fields))


@pytest.mark.parametrize("deck", PLATFORMS)
@pytest.mark.parametrize(("shape", "rate"), SHAPES_AND_RATES)
def test_a_character_jumps_up_through_it_and_lands_on_it(shape, rate, deck):
    w = world_at(rate, floor(), *PLATFORMS[deck], hero(shape=shape))
    events = listen(w, slot="platform")
    w.step(5)
    w.character("hero").jump()
    rise = track(w, rate * 3 // 5)
    times = np.arange(1, len(rise) + 1) / rate
    assert rise[:, 1] == pytest.approx(6 * times - GRAVITY * times**2 / 2, abs=0.003)
    assert not events
    assert track(w, rate)[-1] == pytest.approx((0, TOP, 0), abs=0.003)
    assert phases(events) == ["Start"]
    assert track(w, 2 * rate, (1, 0, 0))[-1, 1] == pytest.approx(0, abs=0.003)
    assert phases(events) == ["Start", "End"]


@pytest.mark.parametrize(("shape", "rate"), SHAPES_AND_RATES)
def test_a_jump_that_falls_short_comes_back_down_with_no_pop(shape, rate):
    runs = []
    for deck in ([platform()], []):
        w = world_at(
            rate, floor(), *deck, hero(shape=shape, jump_speed=(2 * GRAVITY * 1.15) ** 0.5)
        )
        w.step(5)
        w.character("hero").jump()
        runs.append(track(w, rate * 5 // 4))
    assert np.array_equal(*runs)


def test_a_character_walks_through_its_side():
    w = world(floor(), platform(), hero((-4, 0, 0)))
    assert track(w, 120, (1, 0, 0))[-1, 0] > 3


@pytest.mark.parametrize("slope", [Ramp(2, 1, 3), Stairs(2, 1, 3)], ids=str)
def test_a_character_walks_up_a_one_way_slope_and_through_its_back(slope):
    flight = thing("slope", shape=slope, one_way=True, character_collider=True)
    up, through = (track(world(floor(), flight, hero((0, 0, z))), 90, (0, 0, -z)) for z in (3, -3))
    assert up[:, 1].max() == pytest.approx(1, abs=0.01)
    assert through[:, 1].max() < 0.25 and through[-1, 2] > 2


@pytest.mark.parametrize("deck", PLATFORMS)
@pytest.mark.parametrize("kind", BODIES)
def test_a_body_is_thrown_up_through_it_and_comes_to_rest_on_it(kind, deck):
    w = world(*PLATFORMS[deck], thrown(kind, (0, 0, 0), (0, 6, 0)))
    events = listen(w, slot="platform")
    assert heights(w, "it", 36) == heights(world(thrown(kind, (0, 0, 0), (0, 6, 0))), "it", 36)
    assert not events
    assert heights(w, "it", 120)[-1] == pytest.approx(TOP + 0.25, abs=0.005)
    assert phases(events) == ["Start"]


@pytest.mark.parametrize("kind", BODIES)
@pytest.mark.parametrize("peak", [1.0, 1.2, 1.4])
def test_a_body_that_gets_part_of_the_way_through_falls_back_untouched(kind, peak):
    it = thrown(kind, (0, 0, 0), (0, (2 * GRAVITY * peak) ** 0.5, 0))
    assert heights(world(platform(), it), "it", 70) == heights(world(it), "it", 70)


@pytest.mark.parametrize("kind", BODIES)
@pytest.mark.parametrize("speed", [10, 80, 400])
def test_nothing_tunnels_from_above_and_nothing_is_stopped_from_below(kind, speed):
    w = world(platform(), thrown(kind, (0, 6, 0), (0, -speed, 0)))
    assert min(heights(w, "it", 60)) > TOP + 0.15
    w = world(platform(), thrown(kind, (0, -3, 0), (0, speed, 0), gravity_scale=0))
    events = listen(w)
    assert heights(w, "it", 60)[-1] == pytest.approx(speed - 3) and not events


def test_a_fast_body_that_comes_in_low_from_the_side_still_lands():
    w = world(platform(), thrown("ball", (-5, TOP + 0.75, 0), (300, -30, 0)))
    events = listen(w, slot="it", phases=["Start"])
    assert min(heights(w, "it", 2)) > TOP + 0.2 and len(events) == 1


def test_a_character_does_not_tunnel_from_above():
    w = world(platform(), hero((0, 30, 0)))
    w.slot("hero").velocity = (0, -300, 0)
    assert track(w, 30)[:, 1].min() == pytest.approx(TOP, abs=0.003)


@pytest.mark.parametrize("speed", [1, 6])
def test_a_lift_comes_down_through_what_is_below_and_takes_it_back_up(speed):
    lift = platform(Mover(((0, -2, 0),), speed=speed, wait=0.5))
    w = world(floor(), lift, hero(), thrown("crate", (1.2, 0.25, 0), (0, 0, 0)))
    down = track(w, 120 // speed + 30)
    assert abs(down).max() < 0.003 and w.slot("it").position[1] == pytest.approx(0.25, abs=0.003)
    w.apply(SetField("platform", ("components", "Mover", "wait"), 9))
    w.step(120 // speed + 120)
    assert w.slot("platform").position[1] == pytest.approx(TOP - 0.1)
    assert w.slot("hero").position[1] == pytest.approx(TOP, abs=0.005)
    assert w.slot("it").position[1] == pytest.approx(TOP + 0.25, abs=0.005)


def test_riders_are_carried_sideways():
    w = world(
        platform(Mover(((9, 0, 0),))), hero((0, TOP, 0)), thrown("crate", (1, 1.45, 0), (1, 0, 0))
    )
    w.step(120)
    assert w.slot("hero").position == pytest.approx((2, TOP, 0), abs=0.05)
    assert w.slot("it").position == pytest.approx((3, TOP + 0.25, 0), abs=0.05)


@pytest.mark.parametrize(
    ("pose", "up"),
    [({"rotation": turn(z=-90)}, (1, 0, 0)), ({"scale": (1, -1, 1)}, (0, -1, 0))],
)
def test_the_direction_is_the_slots_own(pose, up):
    for side in (1, -1):
        start = np.multiply(up, side)
        it = ball("it", (start + (0, 1.1, 0)).tolist(), 0.25, (-3 * start).tolist(), 0)
        w = world(platform(**pose), it)
        w.step(60)
        height = np.dot(np.subtract(w.slot("it").position, (0, 1.1, 0)), up)
        assert height == pytest.approx(0.35 if side > 0 else 2, abs=0.01)


def test_turning_it_over_drops_what_sleeps_on_it_and_ends_the_contact():
    w = world(platform(), thrown("crate", (0, 1.45, 0), (0, 0, 0)))
    w.step(90)
    events = listen(w, slot="it")
    w.apply(SetField("platform", ("scale",), (1, -1, 1)))
    assert heights(w, "it", 40)[-1] < 0
    assert [(each.phase, each.reason) for each in events] == [("End", "separated")]


def test_the_option_can_be_changed_in_play():
    for one_way, height in ((True, 2), (False, 0.75)):
        w = world(platform(), thrown("ball", (0, 0, 0), (0, 2, 0), gravity_scale=0))
        w.collider("platform").one_way = not one_way
        w.step(20)
        w.collider("platform").one_way = one_way
        assert heights(w, "it", 40)[-1] == pytest.approx(height, abs=0.01)


def test_a_one_way_plank_rests_on_the_floor_and_holds_what_lands_on_it():
    w = world(floor(), platform(body()), thrown("ball", (0, 3, 0), (0, 0, 0)))
    w.step(120)
    assert w.slot("platform").position[1] == pytest.approx(0.1, abs=0.005)
    assert w.slot("it").position[1] == pytest.approx(0.45, abs=0.005)


def test_rays_and_overlaps_meet_it_from_every_side():
    w = world(platform(), ball("it", (0, 0, 0), 0.25, (0, 6, 0), profile="Engine.OverlapAll"))
    events = listen(w, slot="it", phases=["Start"])
    assert w.raycast((1, 0, 0), (0, 1, 0)).distance == pytest.approx(1)
    w.step(20)
    assert [each.response for each in events] == ["Overlap"]
