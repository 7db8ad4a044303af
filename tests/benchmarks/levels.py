"""Scenes of what real levels hold: props, terrain, characters and pickups.

To profile one, call what `stepper(pile())` gives `WARM_UP` times, and then `STEPS` times more.
"""

import math
import random
from functools import cache

import tangency
from tangency import CharacterController, ConvexHull, InlineMesh, Mesh, Mover
from tests.scenes import body, box, floor, grid_mesh, scene, thing, upright

WARM_UP, STEPS = 45, 120
"""By the end of the warm-up the props have begun to land, and none sleeps yet."""
PROP_MASS = 10
HEIGHT, RADIUS = 1.8, 0.3
"""A character's capsule."""


def on_unit_sphere(rng, dimensions):
    point = [rng.gauss(0, 1) for _ in range(dimensions)]
    return tuple(x / math.hypot(*point) for x in point)


@cache
def rock(seed):
    rng = random.Random(seed)
    corners = [on_unit_sphere(rng, 3) for _ in range(16)]
    return ConvexHull(InlineMesh(tuple((0.4 * x, 0.4 * y, 0.4 * z) for x, y, z in corners)))


def props(count, row, spacing, height):
    """Crates, barrels and ten kinds of rock, turned at random, in layers of `row` by `row`."""
    rng = random.Random(1)
    for i in range(count):
        layer, cell = divmod(i, row * row)
        z, x = ((index - (row - 1) / 2) * spacing for index in divmod(cell, row))
        at = x + rng.uniform(-0.03, 0.03), height + layer * spacing, z + rng.uniform(-0.03, 0.03)
        shape = (box(0.6), upright("Cylinder", 0.8, 0.3), rock(i % 10))[i % 3]
        yield thing(f"prop{i}", at, shape, body(mass=PROP_MASS), rotation=on_unit_sphere(rng, 4))


def terrain(cells=224):
    """Hills, by default of 100,352 triangles and 112 m across."""
    hills = grid_mesh(cells, 0.5, lambda x, z: math.sin(x / 4) * math.cos(z / 5))
    return thing("terrain", shape=Mesh(hills), character_collider=True)


def walker(index, at, **fields):
    capsule, controller = upright("Capsule", HEIGHT, RADIUS), CharacterController()
    return thing(f"walker{index}", at, capsule, controller, type="CharacterController", **fields)


def square(count):
    """The side of the least square grid that holds `count`."""
    return math.ceil(math.sqrt(count))


def pile(count=500):
    """Five layers of props fall into a bin."""
    row = square(count / 5)
    reach = 0.55 * row + 0.8
    walls = [
        *(thing(f"wall_x{s}", (s * reach, 5, 0), box(1, 10, 2 * reach)) for s in (1, -1)),
        *(thing(f"wall_z{s}", (0, 5, s * reach), box(2 * reach, 10, 1)) for s in (1, -1)),
    ]
    return scene(floor(size=400), *walls, *props(count, row, spacing=1.1, height=0.7))


def scatter(count=200):
    """Props fall on the terrain, apart from each other, and tumble down it."""
    return scene(terrain(), *props(count, square(count), spacing=2.5, height=2.5))


def crowd(count=50):
    """Characters that block each other walk in circles on the terrain."""
    row = square(count)
    places = [(3 * (i % row - row / 2), 2, 3 * (i // row - row / 2)) for i in range(count)]
    walkers = [walker(i, at, character_collider=True) for i, at in enumerate(places)]
    return scene(terrain(), *walkers)


def coins(count=1000):
    """One character walks among spinning triggers."""
    row, disc, spin = square(count), upright("Cylinder", 0.1, 0.3), Mover(spin=(0, 0, 90))
    places = [(2 * (i % row), 1, 2 * (i // row)) for i in range(count)]
    discs = [thing(f"coin{i}", at, disc, spin, type="Trigger") for i, at in enumerate(places)]
    return scene(floor(size=400), walker(0, (1, HEIGHT / 2 + 0.002, 1)), *discs)


def component(slot, kind):
    return next((each for each in slot.components if isinstance(each, kind)), None)


def heading(step):
    """Where every character walks."""
    return math.cos(step / 30), 0, math.sin(step / 30)


def stepper(level):
    """A function that steers the characters and runs one step of a new world."""
    world = tangency.World(level)
    slots = level.slots.values()
    walkers = [world.character(slot.id) for slot in slots if component(slot, CharacterController)]

    def step():
        way = heading(world.step_count)
        for each in walkers:
            each.move(way)
        world.step()

    return step
