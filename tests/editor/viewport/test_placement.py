"""Where new things land. Bullet judges whether they are clear."""

import random

import numpy as np
import pytest

from tangency.geometry.transforms import floats, from_euler
from tangency.scene.scene import Scene
from tangency.scene.shapes import Box, Cylinder, Ramp, Sphere
from tangency.world.query_world import QueryWorld
from tangency_editor.render.camera import Ray
from tangency_editor.render.picking import nearest_opaque
from tangency_editor.viewport.placement import floor_at, free_position
from tangency_editor.viewport.surfaces import Surface
from tests.editor.render.builders import TRIGGER, collider_slot, palette_of

FLOOR = collider_slot("floor", (0, 0, 0), Box((20, 0.4, 20)))
WALL = collider_slot("wall", (0, 1.7, 0), Box((6, 3, 0.2)))
CRATE = collider_slot("new", (0, 0.5, 0))
DOWN, AHEAD = (0, -1, 0), (0, 0, -1)


def placed(thing, others, start, heading, to_floor=False):
    palette = palette_of(*others)
    pick = nearest_opaque(palette, Ray(floats(start), floats(heading)))
    surface = Surface(pick.point, pick.normal, pick.row)
    surface = floor_at(palette, surface) if to_floor else surface
    return tuple(free_position(palette, palette_of(thing), surface, 0.5))


@pytest.mark.parametrize(
    ("thing", "others", "start", "heading", "expected"),
    [
        (CRATE, [FLOOR], (1.3, 9, -0.9), DOWN, (1.5, 0.2, -1)),
        (collider_slot("centred"), [FLOOR], (0, 9, 0), DOWN, (0, 0.7, 0)),
        (collider_slot("high", (0, 3, 0)), [FLOOR], (0, 9, 0), DOWN, (0, 0.2, 0)),
        (CRATE, [FLOOR, WALL], (1, 9, 0.3), DOWN, (1, 0.2, 1)),
        (CRATE, [FLOOR, WALL], (1.1, 1.4, 5), AHEAD, (1, 1.5, 0.6)),
        (CRATE, [collider_slot("ramp", shape=Ramp(4, 2, 8))], (0, 9, 0.1), DOWN, (0, 1.125, 0)),
        (
            CRATE,
            [collider_slot("post", (0.2, 0, 0.2), Box((0.2, 2, 0.2)))],
            (0.2, 9, 0.2),
            DOWN,
            (0.2, 1, 0.2),
        ),
        (
            CRATE,
            [FLOOR, collider_slot("zone", collider={"type": TRIGGER})],
            (0, 9, 0),
            DOWN,
            (0, 0.2, 0),
        ),
    ],
    ids=["grid", "lifted", "kept high", "by a wall", "on a wall", "slope", "post", "in a trigger"],
)
def test_a_thing_rests_on_the_surface(thing, others, start, heading, expected):
    assert placed(thing, others, start, heading) == pytest.approx(expected)


def test_the_foot_of_a_wall_is_on_the_side_that_is_seen():
    assert placed(CRATE, [FLOOR, WALL], (1, 2, -5), (0, 0, 1), to_floor=True) == (1, 0.2, -1)


@pytest.mark.parametrize("seed", range(6))
def test_among_clutter_a_thing_lands_on_the_grid_and_in_nothing(seed):
    rng = random.Random(seed)
    clutter = [
        collider_slot(
            f"c{index}",
            (rng.uniform(-2, 2), rng.uniform(0, 1), rng.uniform(-2, 2)),
            rng.choice((Box((3, 3, 0.3)), Box((2.5, 3, 2.5)), Sphere(0.7), Cylinder(2, 0.4))),
            rotation=tuple(from_euler((0, rng.uniform(0, 90), 0)).tolist()),
        )
        for index in range(6)
    ]
    surface = Surface(floats((0.1, 0.2, 0.1)), floats((0, 1, 0)), 0)
    position = free_position(palette_of(FLOOR, *clutter), palette_of(CRATE), surface, 0.5)
    assert position[1] == 0.2 and not np.any(position[::2] % 0.5)
    world = QueryWorld(Scene([*clutter, collider_slot("new", tuple(position + (0, 0.5, 0)))]))
    assert all(each.gap > -0.02 for each in world.touching(["new"]))
    world.close()
