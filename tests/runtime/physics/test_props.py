"""Ordinary props rest, slide and bounce alike, whatever their shape and whatever the floor."""

import itertools
import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tangency import ConvexHull, InlineMesh, Mesh, Physics
from tests.scenes import ball, body, box, grid_mesh, heights, thing, upright, world

GRAVITY = 9.81
CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
RIM = [(30 * math.cos(k * math.pi / 3), 0, 30 * math.sin(k * math.pi / 3)) for k in range(6)]
FAN = InlineMesh(((0, 0, 0), *RIM), tuple((0, (k + 1) % 6 + 1, k + 1) for k in range(6)))
# Each floor, and how far its top is above its middle.
FLOORS = {
    "box": (box(60, 1, 60), 0.5),
    "fan": (Mesh(FAN), 0),
    "grid": (Mesh(grid_mesh(30, 2)), 0),
    "fine grid": (Mesh(grid_mesh(100, 0.3)), 0),
}


def hull(points):
    return ConvexHull(InlineMesh(tuple(map(tuple, points.tolist()))))


def ground(name, turn=None):
    """Its top passes through the origin."""
    (shape, top), turn = FLOORS[name], turn or Rotation.identity()
    return thing(
        "floor", turn.apply((0, -top, 0)).tolist(), shape, rotation=turn.as_quat().tolist()
    )


def disc(height, radius):
    angles = np.linspace(0, math.tau, 720)
    rim = [
        (radius * math.cos(a), y * height, radius * math.sin(a))
        for a in angles
        for y in (-0.5, 0.5)
    ]
    return upright("Cylinder", height, radius), np.array(rim)


SMALL_PROPS = [
    *((box(*size), CORNERS * size) for size in [(0.05,) * 3, (0.2, 0.03, 0.15), (0.1,) * 3]),
    (hull(CORNERS * (0.08, 0.05, 0.12)), CORNERS * (0.08, 0.05, 0.12)),
    disc(0.02, 0.08),
]


@pytest.mark.parametrize("rate", [30, 60, 120])
@pytest.mark.parametrize("floor", FLOORS)
def test_small_props_come_to_rest_on_the_floor(floor, rate):
    kinds, turns = SMALL_PROPS * 4, Rotation.random(20, rng=1).as_quat().tolist()
    props = [
        thing(str(i), (i - 9.3, 1, 3.3), shape, body(), rotation=turns[i])
        for i, (shape, _) in enumerate(kinds)
    ]
    w = world(ground(floor), *props, physics=Physics(step_rate=rate))
    w.step(15 * rate)
    for i, (shape, points) in enumerate(kinds):
        prop = w.slot(str(i))
        bottom = Rotation.from_quat(prop.rotation).apply(points)[:, 1].min() + prop.position[1]
        is_on_its_rim = abs(prop.position[1] - 0.08) < 0.003  # A disc may roll on and on.
        assert bottom == pytest.approx(0, abs=0.003), shape
        assert is_on_its_rim or not any(prop.velocity), shape


@pytest.mark.parametrize("rate", [30, 60, 144])
@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize(("radius", "drop"), [(0.2, 2), (0.05, 0.5), (1, 6)])
def test_a_perfectly_bouncy_ball_keeps_its_height(floor, rate, radius, drop):
    dropped = ball("ball", (1.7, drop + radius, 1.3), radius, restitution=1)
    w = world(ground(floor), dropped, physics=Physics(step_rate=rate))
    late = heights(w, "ball", 15 * rate)[-3 * rate :]
    assert max(late) - radius == pytest.approx(drop, rel=0.04)


SLIDERS = {
    "box": box(1, 0.5, 1),
    "hull": hull(CORNERS * (1, 0.5, 1)),
    "cylinder": upright("Cylinder", 0.5, 0.5),
}


@pytest.mark.parametrize("rate", [30, 60, 120])
@pytest.mark.parametrize("floor", ["box", "fan", "grid"])
@pytest.mark.parametrize("shape", SLIDERS)
@pytest.mark.parametrize(("degrees", "speed"), [(30, 0), (15, 3), (0, 8)])
def test_a_flat_face_slides_by_coulombs_law(shape, floor, rate, degrees, speed):
    slope, turn = math.radians(degrees), Rotation.from_euler("z", degrees, degrees=True)
    start, downhill = turn.apply((4.3, 0.2505, 0.7)), turn.apply((-1, 0, 0))
    moving = body(velocity=(speed * downhill).tolist())
    slider = thing("it", start.tolist(), SLIDERS[shape], moving, rotation=turn.as_quat().tolist())
    w = world(ground(floor, turn), slider, physics=Physics(step_rate=rate))
    w.step(3 * rate)
    gain = GRAVITY * (math.sin(slope) - 0.5 * math.cos(slope))
    seconds = 3 if gain > 0 else min(3, speed / -gain)
    reach = speed * seconds + gain * seconds**2 / 2
    assert w.slot("it").position == pytest.approx(start + reach * downhill, abs=0.05 * reach)
