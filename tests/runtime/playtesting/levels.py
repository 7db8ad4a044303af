"""Parts of small levels. The user is 1.8 m tall and 0.7 m wide, runs at 4 m/s, and jumps 1.83 m."""

from itertools import pairwise
from math import cos, radians, sin

from msgspec.structs import replace

import tangency
from tangency import Behaviour, Graph, Node, Objective, Physics, Slot
from tests.scenes import box, scene, sphere, thing

TOO_HIGH = 2.6
"""For a jump to land on."""
TURNS = 0, 17, 45


def solid(id, x, y, z, *components, **fields):
    """Each of x, y and z is a range."""
    centre, size = [sum(each) / 2 for each in (x, y, z)], [b - a for a, b in (x, y, z)]
    return thing(id, centre, box(*size), *components, **{"character_collider": True, **fields})


def zone(id, x, y, z, *components):
    return solid(id, x, y, z, *components, type="Trigger", character_collider=False)


def pickup(id, position, *components, role="Optional"):
    components = components or [Objective(role=role)]
    return thing(id, position, sphere(0.3), *components, type="Trigger")


def walls(x, z, top=6, bottom=-6, name="wall"):
    y = bottom, top
    return [
        solid(f"{name}_w", (x[0] - 0.5, x[0]), y, (z[0] - 0.5, z[1] + 0.5)),
        solid(f"{name}_e", (x[1], x[1] + 0.5), y, (z[0] - 0.5, z[1] + 0.5)),
        solid(f"{name}_n", x, y, (z[0] - 0.5, z[0])),
        solid(f"{name}_s", x, y, (z[1], z[1] + 0.5)),
    ]


def room(x=(-2, 8), z=(-2, 2), top=6):
    return [solid("floor", x, (-1, 0), z), *walls(x, z, top)]


def floor_round(hole_x, hole_z, x=(-2, 8), z=(-2, 2), depth=1):
    y = -depth, 0
    parts = [
        ((x[0], hole_x[0]), z),
        ((hole_x[1], x[1]), z),
        (hole_x, (z[0], hole_z[0])),
        (hole_x, (hole_z[1], z[1])),
    ]
    kept = [(a, b) for a, b in parts if a[1] > a[0] and b[1] > b[0]]
    return [solid(f"floor{n}", a, y, b) for n, (a, b) in enumerate(kept)]


def chain(*steps, wires=(), values=()):
    """Each step is a type and its inputs. They are named n0, n1 and so on, and run in turn."""
    nodes = [Node(f"n{n}", kind, inputs) for n, (kind, inputs) in enumerate(steps)]
    flow = [
        (f"{a.id}.{'then' if a.type == 'If' else 'next'}", f"{b.id}.run")
        for a, b in pairwise(nodes)
    ]
    return Graph(nodes=(*nodes, *values), wires=(*flow, *wires))


TOUCH = "OnContactStart", {"other_tag": "player"}


def opening(door):
    return "SetField", {"slot": door, "component": "Mover", "field": "open", "value": True}


def runs(graph):
    return Behaviour(graph=graph)


def level(*slots, turn=0, **settings):
    """Turned about the vertical, with the user at the origin."""
    half = radians(turn) / 2
    root = Slot("level", rotation=(0, sin(half), 0, cos(half)))
    below = [replace(each, parent=each.parent or "level") for each in slots]
    user = tangency.player_slots("player", (0, 0, 0))
    return scene(root, *below, *user, physics=Physics(kill_y=-20), **settings)


def unturned(point, turn):
    x, y, z = point
    c, s = cos(radians(turn)), sin(radians(turn))
    return x * c - z * s, y, x * s + z * c


def codes(report):
    assert report.complete
    return [(each.code, each.slot) for each in report.findings]
