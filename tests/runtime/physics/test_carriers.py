"""Solids that travel: bats, rams and turntables."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tangency import Mover
from tests.scenes import ball, body, box, thing, upright, world


def spinning(degrees):
    return Mover(spin=[0, degrees, 0])


@pytest.mark.parametrize(("length", "degrees", "radius"), [(3, 360, 0.1), (1, 1080, 0.05)])
def test_a_bar_that_swings_about_its_end_strikes_a_ball(length, degrees, radius):
    reach = 0.8 * length
    for angle in np.radians(range(50, 62)):
        w = world(
            thing(
                "bar", (0, 0, 0), box(length, 1, 0.1), spinning(degrees), offset=[length / 2, 0, 0]
            ),
            ball(
                "ball",
                (reach * math.cos(angle), 0, -reach * math.sin(angle)),
                radius,
                gravity_scale=0,
            ),
        )
        w.step(round(100 / degrees * 60))
        assert math.hypot(*w.slot("ball").velocity) > 0.9 * reach * math.radians(degrees)


@pytest.mark.parametrize("shape", [box(0.3), upright("Cone", 0.3, 0.15)])
@pytest.mark.parametrize("speed", [15, 30])
def test_a_fast_thin_wall_keeps_a_body_in_front_of_it(shape, speed):
    for seed in range(10):
        turn = Rotation.random(rng=np.random.default_rng(seed)).as_quat().tolist()
        ram = body("kinematic", velocity=[speed, 0, 0])
        w = world(
            thing("wall", (-1 - 0.037 * seed, 0, 0), box(0.05, 60, 60), ram),
            thing("it", (0, 0, 0), shape, body(gravity_scale=0), rotation=turn),
        )
        w.step(30)
        assert w.slot("it").position[0] > w.slot("wall").position[0]


@pytest.mark.parametrize("speed", [10, 30])
def test_a_ram_does_not_drive_a_body_through_a_wall_in_one_blow(speed):
    stroke = Mover(waypoints=[[2.4, 0, 0]], speed=speed, mode="Once")
    for seed in range(10):
        turn = Rotation.random(rng=np.random.default_rng(seed)).as_quat().tolist()
        w = world(
            thing("ram", (-2, 0, 0), box(0.05, 60, 60), stroke),
            thing("wall", (1, 0, 0), box(0.05, 60, 60)),
            thing("it", (0.03 * seed, 0, 0), box(0.3), body(gravity_scale=0), rotation=turn),
        )
        w.step(40)
        assert 0.4 < w.slot("it").position[0] < 1


@pytest.mark.parametrize("ids", ["a", "ab"])
def test_a_stack_on_a_turntable_keeps_its_radius(ids):
    w = world(
        thing("table", (0, -0.5, 0), upright("Cylinder", 1, 4), spinning(45)),
        *(thing(id, (2, 0.25 + i / 2, 0), box(1, 0.5, 1), body()) for i, id in enumerate(ids)),
    )
    w.step(60)
    radii = np.linalg.norm(w.positions(list(ids))[:, ::2], axis=1)
    w.step(900)
    assert np.linalg.norm(w.positions(list(ids))[:, ::2], axis=1) == pytest.approx(radii, abs=0.02)


def test_a_turntable_leaves_a_frictionless_puck_where_it_is():
    w = world(
        thing("table", (0, -0.5, 0), box(9, 1, 9), spinning(90)),
        thing("puck", (2, 0.1, 0), box(0.4, 0.2, 0.4), body(), friction=0),
    )
    w.step(300)
    assert w.slot("puck").position == pytest.approx((2, 0.1, 0), abs=0.005)
