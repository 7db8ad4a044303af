"""Stairs and ramps."""

import numpy as np
import pytest

from tangency import Ramp, Stairs
from tangency.formats.shape_meshes import primitive_mesh
from tangency.geometry.booleans import is_closed
from tests.runtime.blockout.building import cutout, volume
from tests.runtime.character.building import SHAPES, hero, solid
from tests.scenes import ball, body, box, floor, listen, thing, world


@pytest.mark.parametrize(
    ("stairs", "steps"),
    [
        (Stairs(), 5),
        (Stairs(1, 0.6, 1), 3),
        (Stairs(3, 2.5, 4, 0.3), 9),
        (Stairs(1, 0.1, 1), 1),
        (Stairs(1, 1e9, 1, 1e-300), 256),
    ],
)
def test_stairs_have_the_fewest_equal_steps_that_are_low_enough(stairs, steps):
    mesh, whole = primitive_mesh(stairs), stairs.width * stairs.rise * stairs.run
    assert stairs.steps == steps and is_closed(mesh)
    assert volume(mesh) == pytest.approx(whole * (steps + 1) / steps / 2)


def test_rays_find_each_tread_and_the_slope():
    w = world(thing("stairs", shape=Stairs(2, 1, 2)), thing("ramp", (5, 0, 0), Ramp(2, 1, 2)))
    for step, z in enumerate((0.8, 0.4, 0, -0.4, -0.8), 1):
        assert w.raycast((0.99, 3, z), (0, -1, 0)).point[1] == pytest.approx(0.2 * step)
        assert w.raycast((5.99, 3, z), (0, -1, 0)).point[1] == pytest.approx(0.5 - z / 2)
    assert w.raycast((1.01, 3, 0), (0, -1, 0)) is None


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("slope", [Ramp(2, 2, 4), Stairs(2, 2, 4), Stairs(2, 2, 2)], ids=str)
@pytest.mark.parametrize("way", [-1, 1], ids=["up", "down"])
def test_a_character_walks_up_and_down_at_pace_and_never_leaves_the_ground(shape, slope, way):
    landing = solid("landing", (0, 1, -slope.run / 2 - 5), (2, 2, 10))
    start = (0, 0, 4) if way < 0 else (0, 2, -4)
    flight = thing("slope", shape=slope, character_collider=True)
    w = world(floor(), flight, landing, hero(start, shape))
    w.character("hero").move((0, 0, way))
    w.step(15)
    path = []
    for _ in range(120):
        w.step()
        path.append(w.slot("hero").position)
        assert w.character("hero").on_ground
    moves = np.diff(path, axis=0)
    assert path[-1][1] == pytest.approx(2 - start[1], abs=0.005)
    # It is never slower than on the steepest slope that it can walk, which is of 45 degrees.
    assert (moves[:, 2] * way).min() > 0.7 * 4 / 60 and abs(moves[:, 0]).max() < 1e-6
    assert (moves[:, 1] * -way).min() > -1e-3 and abs(moves[:, 1]).max() < 0.205


def test_a_ball_rolls_down_a_ramp_and_a_crate_rests_on_a_step():
    crate = thing("crate", (5, 0.8, 0), box(0.3), body())
    w = world(
        floor(), thing("ramp", shape=Ramp()), thing("stairs", (5, 0, 0), Stairs()), ball(), crate
    )
    w.step(120)
    assert w.slot("ball").position[2] > 2
    assert w.slot("crate").position == pytest.approx((5, 0.6 + 0.15, 0), abs=0.005)


def test_a_ramp_weighs_a_third_of_the_way_along_and_up():
    w = world(thing("ramp", (0, 0, 0), Ramp(2, 3, 6), body(gravity_scale=0)))
    w.slot("ramp").apply_impulse((1, 0, 0), (0, 1, -1))
    assert w.slot("ramp").angular_velocity == pytest.approx((0, 0, 0), abs=1e-9)


def test_stairs_are_solid_and_can_be_cut():
    tunnel = cutout("tunnel", (0, 0.25, -0.6), box(2, 0.5, 0.5), parent="stairs")
    probe = thing("probe", (0, 0.1, 0), box(0.1), type="Active")
    w = world(thing("stairs", shape=Stairs()), tunnel, probe)
    events = listen(w, slot="probe")
    w.step()
    assert [each.other for each in events] == ["stairs"]
    assert w.raycast((3, 0.25, -0.6), (-1, 0, 0)) is None
    assert w.raycast((3, 0.6, -0.6), (-1, 0, 0)).distance == pytest.approx(2)
