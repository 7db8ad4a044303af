import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tangency import CollisionTable, Filter, FilterBlock, Mesh, Mover, Physics
from tests.runtime.character.building import RATES, SHAPES, hero, slope, solid, surface, track
from tests.scenes import (
    box,
    floor,
    grid_mesh,
    heights,
    listen,
    phases,
    slot,
    thing,
    world,
)


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("shape", SHAPES)
def test_idle_on_a_slope_does_not_creep_or_shake(shape, rate):
    w = world(slope(30), hero((0, 0.5, 0), shape), physics=Physics(step_rate=rate))
    w.step(rate)
    assert np.ptp(track(w, rate), axis=0).max() < 1e-6
    assert w.character("hero").on_ground


@pytest.mark.parametrize("degrees", [20, 60, 90, 150])
def test_pressed_into_a_corner_it_does_not_shake(degrees):
    turns = [Rotation.from_euler("y", sign * degrees / 2, degrees=True) for sign in (1, -1)]
    walls = [
        solid(
            f"wall{i}",
            (turn.apply((0, 0, 0.5 * sign)) + (4, 1, 0)).tolist(),
            (20, 4, 1),
            rotation=turn.as_quat().tolist(),
        )
        for i, (turn, sign) in enumerate(zip(turns, (1, -1), strict=True))
    ]
    w = world(floor(), *walls, hero())
    track(w, 90, (1, 0, 0.1))
    places = track(w, 60)
    assert np.ptp(places, axis=0).max() < 1e-5
    assert places[-1] == pytest.approx(
        (4 - 0.4 / math.sin(math.radians(degrees / 2)), 0, 0), abs=0.02
    )
    assert w.character("hero").on_wall


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(
    "mover",
    [
        {"waypoints": [[0, 3, 0]], "speed": 4},
        {"spin": [0, 120, 0]},
        {"waypoints": [[2, -2, 1]], "speed": 3, "spin": [0, -50, 0]},
    ],
)
def test_idle_on_a_lift_or_a_turntable_stays_at_one_spot(mover, rate):
    w = world(
        solid("deck", (0, -0.25, 0), (6, 0.5, 6), Mover(**mover)),
        hero((2, 0.001, 0)),
        physics=Physics(step_rate=rate),
    )
    deck, spots = w.slot("deck"), []
    w.step(rate // 2)
    for _ in range(2 * rate):
        w.step()
        assert w.character("hero").on_ground
        spots.append(
            Rotation.from_quat(deck.rotation)
            .inv()
            .apply(np.subtract(w.slot("hero").position, deck.position))
        )
    assert np.ptp(spots, axis=0).max() < 0.002


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("height", "climbs"), [(0.3, True), (0.5, False)])
def test_steps(height, climbs, shape, rate):
    w = world(
        floor(),
        solid("step", (7, height / 2, 0), (10, height, 9)),
        hero(shape=shape),
        physics=Physics(step_rate=rate),
    )
    w.step(rate // 10)
    places = track(w, rate, (1, 0, 0))
    assert places[-1] == pytest.approx(
        (4, height, 0) if climbs else (1.6, 0, 0), abs=0.12 if climbs else 0.01
    )
    assert places[:, 1].max() < height * climbs + 0.01
    assert np.diff(places[:, 0]).max() * rate <= 4.001


@pytest.mark.parametrize(("speed", "aslant"), [(0.3, 0), (1, 0), (1, 0.6)])
def test_stairs_are_walked_up_and_down_on_the_ground(aslant, speed):
    stairs = [solid(f"step{i}", (3 + 0.3 * i, 0.1 + 0.2 * i, 0), (4, 0.2, 30)) for i in range(5)]
    w = world(floor(), *stairs, hero())
    w.step(5)
    for way, height in ((1, 1), (-1, 0)):
        w.character("hero").move((way * speed * 0.8, 0, aslant * speed))
        for _ in range(int(60 / speed)):
            w.step()
            assert w.character("hero").on_ground
        assert w.slot("hero").position[1] == pytest.approx(height, abs=0.01)


def test_a_ramp_under_a_low_ceiling_stops_it_and_it_can_walk_back():
    w = world(slope(20), solid("ceiling", (0, 3.5, 0), (40, 1, 20)), hero((0, 0.1, 0)))
    places = track(w, 120, (1, 0, 0))
    assert places[-1, 1] == pytest.approx(3 - 1.8, abs=0.01)
    assert np.ptp(places[-30:], axis=0).max() < 1e-5
    assert track(w, 60, (-1, 0, 0))[-1, 0] == pytest.approx(
        places[-1, 0] - 4 * math.cos(math.radians(20)), abs=0.02
    )


@pytest.mark.parametrize("rate", RATES)
def test_starting_inside_a_wall_it_is_eased_out(rate):
    w = world(
        floor(), solid("wall", (1.1, 2, 0), (2, 4, 9)), hero(), physics=Physics(step_rate=rate)
    )
    places = track(w, rate)
    assert places[-1] == pytest.approx((-0.3, 0, 0), abs=0.01)
    assert np.abs(np.diff(places[:, 0])).max() * rate < 2


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("shape", [box(9, 0.02, 9), Mesh(grid_mesh(6, 1.1))])
def test_falling_at_eighty_metres_a_second_it_lands(shape, rate):
    w = world(
        thing("sheet", shape=shape, character_collider=True),
        hero((0, 20, 0)),
        physics=Physics(step_rate=rate),
    )
    events = listen(w, collider="sheet")
    w.slot("hero").velocity = (0, -80, 0)
    w.step(rate // 2)
    assert (w.slot("hero").position[1], w.character("hero").on_ground, phases(events)) == (
        pytest.approx(0, abs=0.02),
        True,
        ["Start"],
    )


@pytest.mark.parametrize(("rate", "drops"), [(30, 10), (60, 10), (240, 2)])
def test_drops_on_a_bounce_pad_each_come_back_to_three_metres(rate, drops):
    w = world(
        solid("pad", (0, -0.5, 0), (4, 1, 4), surface(launch="Bounce")),
        hero((0, 3, 0)),
        physics=Physics(step_rate=rate),
    )
    y = np.array(heights(w, "hero", int((1.6 * drops + 0.5) * rate)))
    peaks = y[1:-1][(y[1:-1] > y[:-2]) & (y[1:-1] >= y[2:])]
    assert peaks == pytest.approx([3] * drops, rel=0.01)


@pytest.mark.parametrize("raised", [0, 0.05, 0.2])
def test_walking_onto_a_pad_launches_straight_up_at_its_speed(raised):
    pad = solid("pad", (3, raised - 0.5, 0), (2, 1, 2), surface(launch="Bounce", launch_speed=10))
    w = world(solid("path", (0, -0.5, 0), (4, 1, 2)), pad, hero())
    places = track(w, 100, (1, 0, 0))
    assert places[:, 1].max() == pytest.approx(100 / 2 / 9.81, abs=0.01 + raised)
    assert places[-1, 0] > 6


def stuck_to_a_wall():
    w = world(floor(), solid("wall", (2, 5, 0), (1, 10, 9), surface(launch="Stop")), hero())
    w.step(5)
    w.character("hero").jump()
    track(w, 40, (1, 0, 0))
    return w, w.character("hero")


def test_it_hangs_on_a_stop_wall():
    w, character = stuck_to_a_wall()
    places = np.concatenate([track(w, 60, (1, 0, 0.5)), track(w, 60, (0, 0, 0))])
    assert np.ptp(places, axis=0).max() == 0
    assert (places[0, 1] > 0.8, character.velocity, character.on_wall) == (True, (0, 0, 0), True)


@pytest.mark.parametrize("how", ["jump", "turn", "fresh move", "override"])
def test_new_input_frees_it_from_a_stop_wall(how):
    w, character = stuck_to_a_wall()
    if how == "fresh move":
        track(w, 1, (0, 0, 0))
    {
        "jump": character.jump,
        "turn": lambda: character.move((0, 0, 1)),
        "fresh move": lambda: character.move((1, 0, 0)),
        "override": lambda: character.set_launch_response("wall", 0),
    }[how]()
    assert track(w, 100)[-1, 1] == pytest.approx(0, abs=0.01)


def test_an_override_wins_over_a_surface_and_can_be_removed():
    w = world(slot("pads", (0, 0, 0), surface(launch="Bounce")), floor(parent="pads"), hero())
    character = w.character("hero")

    def bounces():
        w.slot("hero").position = (0, 2, 0)
        return max(heights(w, "hero", 70)[50:]) > 1

    assert bounces()
    character.set_launch_response("pads", -7)
    character.set_launch_response("nobody", "Stop")
    assert not bounces()
    character.clear_launch_response("pads")
    character.clear_launch_response("pads")
    assert bounces()
    character.set_launch_response("floor", 99)
    assert w.slot("hero").component("CharacterController").launch_responses["floor"] == "Bounce"


def test_it_can_walk_and_jump_from_the_first_step():
    w = world(floor(), hero())
    w.character("hero").jump()
    assert track(w, 30, (1, 0, 0))[-1] == pytest.approx((2, 3 - 9.81 / 8, 0), abs=0.005)


def test_it_slides_along_a_wall():
    w = world(floor(), solid("wall", (1.5, 2, 0), (1, 4, 30)), hero())
    w.step(5)
    assert track(w, 60, (0.6, 0, 0.8))[-1] == pytest.approx((0.6, 0, 3.2), abs=0.01)
    assert w.character("hero").velocity == pytest.approx((0, 0, 3.2), abs=1e-6)


@pytest.mark.parametrize("rate", RATES)
def test_a_jump_is_as_high_as_its_speed_gives(rate):
    w = world(hero(), physics=Physics(ground=True, step_rate=rate))
    w.step(3)
    w.character("hero").jump()
    assert max(heights(w, "hero", rate)) == pytest.approx(36 / 2 / 9.81, abs=0.01)


def test_it_keeps_to_the_floor_going_downhill():
    w = world(slope(40), hero((0, 0.2, 0), speed=9))
    w.step(20)
    w.character("hero").move((-1, 0, 0))
    for _ in range(60):
        w.step()
        assert w.character("hero").on_ground
    assert w.slot("hero").position[0] == pytest.approx(-9 * math.cos(math.radians(40)), abs=0.05)


@pytest.mark.parametrize("push", [0, 1])
def test_it_slides_down_a_steep_slope_whatever_it_tries(push):
    w = world(slope(55), hero((0, 0.4, 0)))
    assert track(w, 90, (push, 0, 0))[-1, 1] < -2
    assert not w.character("hero").on_ground


def test_it_cannot_walk_up_a_steep_slope_from_the_floor():
    w = world(floor(), slope(55), hero((-2, 0, 0)))
    assert track(w, 90, (1, 0, 0))[:, 1].max() < 0.01


def test_slope_responses_of_a_surface_and_of_a_character():
    w = world(slope(55, surface(max_slope=60)), hero((0, 0.4, 0)))
    w.step(30)
    assert np.ptp(track(w, 30), axis=0).max() < 1e-6
    w.character("hero").set_slope_response("slope", max_slope=20)
    assert track(w, 60)[-1, 1] < -1


def test_on_ice_it_keeps_sliding():
    w = world(solid("ice", (0, -0.5, 0), (90, 1, 9), surface(friction=0)), hero())
    w.step(5)
    w.slot("hero").velocity = (3, 0, 0)
    assert track(w, 60)[-1, 0] == pytest.approx(3, abs=0.01)


@pytest.mark.parametrize("direction", [(1, 0, 0), (0.6, 0, 0.8)])
@pytest.mark.parametrize("kind", ["mesh", "boxes"])
def test_seams_do_not_slow_or_turn_it(kind, direction):
    tiles = [solid(f"t{x}{z}", (x, -0.5, z), (1, 1, 1)) for x in range(6) for z in range(6)]
    mesh = [thing("mesh", shape=Mesh(grid_mesh(30, 0.35)), character_collider=True)]
    w = world(*(mesh if kind == "mesh" else tiles), hero())
    w.step(5)
    assert track(w, 60, direction)[-1] == pytest.approx(np.multiply(direction, 4), abs=0.01)


def test_it_falls_out_and_is_put_back_at_its_start():
    w = world(hero((1, 2, 3)), physics=Physics(kill_y=-3))
    events = []
    w.on_event("FellOut", events.append)
    while not events:
        w.step()
    assert (w.slot("hero").position, w.character("hero").velocity) == ((1, 2, 3), (0, 0, 0))


def test_presolve_makes_a_one_way_platform_for_it():
    filters = [Filter("Hero", "Ledge", blocks=[FilterBlock("PreSolve")])]
    w = world(
        floor(),
        solid("ledge", (0, 2.4, 0), (4, 0.2, 4), group="Ledge"),
        hero(group="Hero", jump_speed=8),
        collision_tables={"t": CollisionTable(filters)},
        physics=Physics(collision_table="t"),
    )
    w.on_event(
        "GroupCollisionPreSolve",
        lambda event: setattr(event, "skip", w.slot("hero").position[1] < 2.49),
        slot="hero",
    )
    w.step(5)
    w.character("hero").jump()
    assert track(w, 120)[-1, 1] == pytest.approx(2.5, abs=0.01)


def test_walking_keeps_one_contact_with_the_floor():
    w = world(floor(), hero())
    events = listen(w, collider="hero")
    track(w, 60, (1, 0, 0))
    w.character("hero").jump()
    track(w, 100)
    assert phases(events) == ["Start", "End", "Start"]
    assert events[0].normal == pytest.approx((0, 1, 0), abs=1e-6)
