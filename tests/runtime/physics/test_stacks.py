"""Walls stand and piles sleep, whatever else is in the level."""

import random

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tangency import Mesh, Physics
from tests.benchmarks.levels import rock
from tests.scenes import body, box, floor, grid_mesh, sphere, thing, upright, world


def wall(width):
    places = [
        (1.01 * i + 0.25 * (row % 2), 0.25 + row / 2, 0) for row in range(10) for i in range(width)
    ]
    return [thing(f"b{n}", at, box(1, 0.5, 0.5), body(mass=5)) for n, at in enumerate(places)]


def pyramid(rows, shape):
    places = [
        (1.02 * (i + row / 2) - 10, row + 0.5, 0) for row in range(rows) for i in range(rows - row)
    ]
    return [thing(f"b{n}", at, shape, body(mass=10)) for n, at in enumerate(places)]


def drift(stack, *others, rate=60):
    """How far each body has moved by the time that all must be asleep."""
    ids = [each.id for each in stack]
    w = world(*others, *stack, physics=Physics(step_rate=rate))
    start = w.positions(ids)
    w.step(15 * rate)
    assert [each for each in ids if any(w.slot(each).velocity)] == []
    return w.positions(ids) - start


TILES = thing("floor", shape=Mesh(grid_mesh(40, 1.3)))
STACKS = {
    "long wall": (wall(20), floor(size=80), 60, 0.05),
    "wall built from the top": (wall(8)[::-1], floor(), 60, 0.05),
    "wall on a mesh": (wall(8), TILES, 60, 0.05),
    "wall at 120 Hz": (wall(8), floor(), 120, 0.05),
    "pyramid": (pyramid(20, box()), floor(), 60, 0.08),
    "pyramid at 30 Hz": (pyramid(6, box()), floor(), 30, 0.05),
    "pyramid of barrels": (pyramid(5, upright("Cylinder")), floor(), 60, 0.05),
}


@pytest.mark.parametrize("name", STACKS)
def test_a_stack_stands_and_sleeps(name):
    stack, ground, rate, within = STACKS[name]
    assert np.linalg.norm(drift(stack, ground, rate=rate), axis=1).max() < within


def test_what_is_far_away_changes_nothing_in_a_wall():
    spinning = body(gravity_scale=0, angular_velocity=(0, 5, 0), angular_damping=0)
    far = [thing(f"far{i}", (2 * i, 20, 50), sphere(), spinning) for i in range(20)]
    assert drift(wall(12), floor(), *far) == pytest.approx(drift(wall(12), floor()), abs=1e-9)


def dropped_in_a_bin(count, row, shapes, seed):
    rng, reach = random.Random(seed), 0.55 * row + 0.8
    turns = Rotation.random(count, rng=seed).as_quat().tolist()
    for s in (1, -1):
        yield thing(f"x{s}", (s * reach, 5, 0), box(1, 10, 2 * reach))
        yield thing(f"z{s}", (0, 5, s * reach), box(2 * reach, 10, 1))
    for i in range(count):
        x, z = (1.1 * (n % row - (row - 1) / 2) + rng.uniform(-0.03, 0.03) for n in (i, i // row))
        at = x, 0.7 + 1.1 * (i // row**2), z
        yield thing(f"b{i}", at, shapes[i % len(shapes)], body(mass=10), rotation=turns[i])


PILES = {
    "crates": (200, 6, [box(0.6)], 1),
    "other crates": (100, 4, [box(0.6), box(0.7, 0.3, 0.5)], 2),
    "mixed props": (100, 5, [box(0.6), upright("Cylinder", 0.8, 0.3), rock(1), rock(2)], 3),
}


@pytest.mark.parametrize("name", PILES)
def test_a_pile_goes_to_sleep(name):
    w = world(floor(), *dropped_in_a_bin(*PILES[name]))
    w.step(900)
    assert [i for i in range(PILES[name][0]) if any(w.slot(f"b{i}").velocity)] == []
