import itertools
import math

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.spatial.transform import Rotation, Slerp

from tangency.kernel import shapes
from tangency.kernel.cast import is_hit, shape_cast, time_of_impact
from tangency.kernel.rays import raycast
from tangency.kernel.vectors import FAR
from tangency.scene.fields import NO_ROTATION, ZERO
from tests.runtime.kernel import oracle
from tests.runtime.kernel.test_distance import ORIGIN, seeded

ALL = (*oracle.CONVEX, "mesh")
PAIRS = [pair for pair in itertools.product(oracle.CONVEX, ALL) if pair != ("cylinder",) * 2]


def least_gap(a, start, motion, b, pose_b, until):
    """Along a straight line, the gap to each convex part has one minimum."""

    def least(part):
        one = oracle.Sample(b.shape, [part], b.radius)
        at = lambda time: oracle.gap(a, (start[0] + time * motion, start[1]), one, pose_b)  # noqa: E731
        return minimize_scalar(at, bounds=(0, until), options={"xatol": 1e-3}).fun

    return min(map(least, b.parts))


def approach(random, aligned):
    """A start clear of any sample, and a motion that passes near the origin."""
    way = np.eye(3)[random.integers(3)] if aligned else Rotation.random(rng=random).apply((1, 0, 0))
    aim = np.array(oracle.pose(random, 1.0, aligned)[0])
    return (oracle.vector(aim - 8 * way), oracle.pose(random, aligned=aligned)[1]), 16 * way


@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_a_cast_stops_at_the_first_touch(first, second):
    random = seeded("cast", first, second)
    for round_ in range(4):
        a, b = oracle.sample(first, random), oracle.sample(second, random)
        (start, motion), at_b = approach(random, round_ % 2), oracle.pose(random, 0.2, round_ % 2)
        hit = shape_cast(a.shape, start, oracle.vector(motion), b.shape, at_b)
        near = 2e-4 + 2 * (a.error + b.error)
        assert least_gap(a, start, motion, b, at_b, min(hit[0], 1)) > -near
        if is_hit(hit):
            stopped = start[0] + hit[0] * motion, start[1]
            assert abs(oracle.gap(a, stopped, b, at_b)) < near
            assert abs(oracle.gap_to_point(b, at_b, hit[3])) < near
            assert np.dot(hit[2], motion) < 0


@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_a_turning_sweep_stops_at_the_first_touch(first, second):
    random = seeded("sweep", first, second)
    for _ in range(3):
        a, b = oracle.sample(first, random, 0.3), oracle.sample(second, random, 0.3)
        start, motion = approach(random, False)
        sweep_a = start, (oracle.vector(start[0] + motion), turned(start[1], random))
        at_b = oracle.pose(random, 0.2)
        sweep_b = at_b, (oracle.pose(random, 0.2)[0], turned(at_b[1], random))
        hit = time_of_impact(a.shape, sweep_a, b.shape, sweep_b, 0.0, False)
        for time in np.linspace(0.3, min(hit[0], 0.7), 8):
            assert oracle.gap(a, during(sweep_a, time), b, during(sweep_b, time)) > -0.05
        if is_hit(hit):
            gap = oracle.gap(a, during(sweep_a, hit[0]), b, during(sweep_b, hit[0]))
            assert gap == pytest.approx(hit[1], abs=2e-3 + 2 * (a.error + b.error))
            assert hit[1] < 2e-4


def turned(rotation, random):
    by = Rotation.from_rotvec(random.uniform(-0.2, 0.2, 3))
    return oracle.vector((by * Rotation.from_quat(rotation)).as_quat())


def during(sweep, time):
    (start, first), (end, last) = sweep
    turn = Slerp([0, 1], Rotation.from_quat([first, last]))(time)
    return np.add(start, time * np.subtract(end, start)), turn.as_quat()


FLOORS = {
    "box": lambda: (shapes.box(20.0, 2.0, 20.0), ((0.0, -1.0, 0.0), NO_ROTATION)),
    "mesh": lambda: (
        oracle.mesh_of(
            [(x, 0, z) for x in (-10, 0, 10) for z in (-10, 10)],
            [(0, 1, 2), (1, 3, 2), (2, 3, 4), (3, 5, 4)],
        ).shape,
        ORIGIN,
    ),
}


@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize(
    "shape",
    [
        shapes.sphere(0.5),
        shapes.capsule(1.0, 0.2),
        shapes.box(1.0, 1.0, 1.0),
        shapes.cylinder(1.0, 0.3),
    ],
)
def test_from_touching_only_heading_in_is_a_hit(shape, floor):
    resting = (-3.0, 0.5, 0.0), NO_ROTATION
    for motion in ((6.0, 0.0, 0.0), (0.0, 1.0, 0.0), (6.0, 0.01, 1.0)):
        assert not is_hit(shape_cast(shape, resting, motion, *FLOORS[floor]()))
    time, _, normal, _ = shape_cast(shape, resting, (1.0, -0.1, 0.0), *FLOORS[floor]())
    assert (time, normal) == (0, pytest.approx((0, 1, 0)))


@pytest.mark.parametrize("kind", ALL)
def test_a_ray_hits_the_first_surface(kind):
    random = seeded("ray", kind)
    point = oracle.Sample(None, [np.zeros((1, 3))])
    hits = 0
    for round_ in range(24):
        b, at_b = oracle.sample(kind, random, 0.6), oracle.pose(random, 0.1, round_ % 2)
        way = approach(random, round_ % 2)[1] / 16
        origin = random.uniform(-0.5, 0.5, 3) - 8 * way
        reach, normal = raycast(b.shape, at_b, oracle.vector(origin), oracle.vector(way), 16.0)
        near = 1e-6 + 2 * b.error
        assert least_gap(point, (origin, NO_ROTATION), way, b, at_b, min(reach, 16)) > -near
        if reach < FAR:
            hits += 1
            hit = origin + reach * way
            assert abs(oracle.gap_to_point(b, at_b, hit)) < near
            assert np.dot(normal, way) < 0
            if kind != "mesh":
                outside = oracle.gap_to_point(b, at_b, hit + 0.5 * np.array(normal))
                assert outside == pytest.approx(0.5, abs=near)
            short = raycast(b.shape, at_b, oracle.vector(origin), oracle.vector(way), reach - 0.01)
            assert short[0] == FAR
    assert hits >= 4


@pytest.mark.parametrize("kind", oracle.CONVEX)
def test_a_ray_from_inside_misses(kind):
    b = oracle.sample(kind, seeded(kind))
    middle = oracle.vector(b.parts[0].mean(axis=0))
    assert raycast(b.shape, ORIGIN, middle, (0.0, 1.0, 0.0), 9.0)[0] == FAR


def test_no_ray_slips_between_triangles():
    mesh, _ = FLOORS["mesh"]()
    for x, z in ((0.0, 0.0), (0.0, 10.0), (-5.0, 0.0), (5.0, 0.0), (10.0, -10.0)):
        assert raycast(mesh, ORIGIN, (x, 2.0, z), (0.0, -1.0, 0.0), 9.0) == (2, (0, 1, 0))


def test_a_swinging_bar_meets_what_neither_end_pose_touches():
    bar, ball = shapes.box(4.0, 0.1, 0.1), shapes.sphere(0.1)
    at = lambda degrees: (ZERO, oracle.vector(Rotation.from_euler("y", degrees, True).as_quat()))  # noqa: E731
    still = (1.5, 0.0, 0.0), NO_ROTATION
    time = time_of_impact(bar, (at(-20), at(20)), ball, (still, still), 0.0, False)[0]
    assert 40 * time - 20 == pytest.approx(-math.degrees(math.asin(0.15 / 1.5)), abs=1.7)
