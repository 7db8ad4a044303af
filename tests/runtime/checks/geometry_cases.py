"""Faults of shape and place. Each makes the faulty scene given True, else the near miss."""

from math import sin

from tangency import (
    Behaviour,
    ConvexHull,
    Graph,
    InlineMesh,
    Mesh,
    Mover,
    Node,
    Physics,
    Script,
    Visual,
    player_slots,
)
from tangency.geometry.transforms import as_quaternion, from_euler
from tests.scenes import (
    ball,
    body,
    box,
    collider,
    cube_mesh,
    floor,
    grid_mesh,
    scene,
    slot,
    sphere,
    thing,
    upright,
)

GROUND = Physics(ground=True)
TILTED = as_quaternion(from_euler((0, 0, 45)))
SOLID = {"character_collider": True}
SHEET = Mesh(grid_mesh(4, 10))


def plate(y=-0.3, *components, shape=None, x=0, **fields):
    """It is 20 cm thick, so its top is at y + 0.1."""
    shape = shape or box(1, 0.2, 1)
    return thing("plate", (x, y, 0), shape, *components, type="Trigger", **fields)


def level(*slots, start=(5, 0, 0), **settings):
    return scene(*player_slots("player", start), *slots, **settings)


def slab(*components, id="floor", place=(0, -0.5, 0), size=(40, 1, 40), **fields):
    return thing(id, place, box(*size), *components, **SOLID | fields)


def halves(gap):
    """A floor in two parts, which meet at x = 0."""
    sides = {"west": -1, "east": 1}
    return [
        slab(id=id, place=(way * (10 + gap / 2), -0.5, 0), size=(20, 1, 20))
        for id, way in sides.items()
    ]


def on_contact(node, tag="", wires=(), **inputs):
    nodes = [Node("on", "OnContactStart", {"other_tag": tag}), Node("do", node, inputs)]
    return {"graphs": {"g": Graph(nodes=nodes, wires=[["on.next", "do.run"], *wires])}}


def model(x, y, z, base=None):
    """A mesh with these bounds, centred unless the height of its base is given."""
    cube, lift = cube_mesh(), 0 if base is None else base + y / 2
    return InlineMesh([(a * x, b * y + lift, c * z) for a, b, c in cube.vertices], cube.triangles)


def drawn(visual, shape, *others, **fields):
    seen = Visual(mesh=visual) if isinstance(visual, InlineMesh) else Visual(shape=visual)
    return scene(thing("a", (0, 0, 0), shape, seen, **fields), *others)


RUNS = Behaviour("g")
CASES = {
    # A contact starts within 1 mm, so a trigger that is flush with the floor still fires.
    "buried-trigger: flush": lambda bad: level(floor(), plate(-0.105 if bad else -0.1)),
    "buried-trigger: across a seam": lambda bad: level(*halves(0 if bad else 0.8), plate()),
    "buried-trigger: under a hole": lambda bad: scene(
        *halves(0 if bad else 0.12), plate(x=0.2), ball(position=(3, 1, 0), radius=0.05)
    ),
    # Turned by 45°, its corner is (0.5 + 0.1) / √2 = 0.424 above its centre.
    "buried-trigger: rotated": lambda bad: level(
        floor(), plate(-0.45 if bad else -0.41, rotation=TILTED)
    ),
    "buried-trigger: a rotated ball": lambda bad: level(
        floor(), plate(-0.42 if bad else -0.4, shape=sphere(0.4), rotation=TILTED)
    ),
    "buried-trigger: in a ramp": lambda bad: level(
        slab(place=(0, 9, 0), size=(9, 2, 9), rotation=TILTED),
        plate(9 if bad else 11, shape=box(0.5)),
        physics=GROUND,
    ),
    "buried-trigger: out at the side": lambda bad: level(floor(), plate(x=19.4 if bad else 19.6)),
    "buried-trigger: under the Ground": lambda bad: level(
        plate(-0.3 if bad else -0.05), physics=GROUND
    ),
    "buried-trigger: from a template": lambda bad: scene(
        plate(-0.3 if bad else -0.05), ball(position=(0, 1, 0), active=False), physics=GROUND
    ),
    "buried-trigger: under a mesh": lambda bad: level(
        thing("floor", shape=SHEET, **SOLID), plate(-0.3 if bad else -0.05)
    ),
    "buried-trigger: under a hill": lambda bad: level(
        thing("land", shape=Mesh(grid_mesh(20, 2, lambda x, z: 3 * sin(x / 4))), **SOLID),
        plate(2.5 if bad else 3, x=6),
        start=(-6, -2.9, 0),
    ),
    "buried-trigger: in a closed mesh": lambda bad: level(
        thing("rock", (0, 2, 0), Mesh(cube_mesh(4)), **SOLID),
        plate(2),
        start=(5 if bad else 1.2, 0.1, 0),
        physics=GROUND,
    ),
    "buried-trigger: not downstairs": lambda bad: level(
        thing("upstairs", shape=SHEET, **SOLID),
        slab(place=(0, -1 if bad else -2.4, 0)),
        plate(),
    ),
    "buried-trigger: not under a ceiling": lambda bad: level(
        slab(size=(40, 0.1, 40), place=(0, -0.05, 0)),
        slab(id="ledge", size=(2, 1, 2), place=(5, -3.5, 0)),
        plate(),
        start=(5, 0 if bad else -3, 0),
    ),
    "buried-trigger: not a net below an island": lambda bad: level(
        floor(size=12), plate(-1.5, shape=box(4 if bad else 11, 0.2, 4))
    ),
    "buried-trigger: a floor that lets the player through": lambda bad: level(
        slab(place=(0, 2, 0), size=(4, 1, 4), character_collider=bad),
        plate(2),
        ball(position=(9, 9, 0)),
        physics=GROUND,
    ),
    "buried-trigger: a floor that lets a ball through": lambda bad: level(
        floor(), plate(), ball(profile="Engine.BlockAll" if bad else "Engine.OverlapAll")
    ),
    "buried-trigger: only the player counts": lambda bad: scene(
        floor(),
        plate(-0.3, RUNS),
        ball("player", tags=["player"]),
        ball("ghost", (3, 2, 0), profile="Engine.OverlapAll"),
        **on_contact("Log", "player" if bad else ""),
    ),
    "buried-trigger: a floor with a Mover": lambda bad: level(
        slab(*[Mover([(0, -2, 0)])] * (not bad)), plate()
    ),
    "buried-trigger: a trigger with a Mover": lambda bad: level(
        floor(), plate(-0.3, *[Mover([(0, 2, 0)])] * (not bad))
    ),
    "buried-trigger: a floor that a graph destroys": lambda bad: level(
        floor(), plate(-0.3, RUNS), **on_contact("DestroySlot", slot="" if bad else "floor")
    ),
    "buried-trigger: a floor that a shot destroys": lambda bad: level(
        floor(tags=["rock" if bad else "glass"]),
        plate(),
        thing("shot", (0, 5, 0), sphere(), body(), RUNS),
        thing("pane", (9, 5, 0), tags=["glass"]),
        **on_contact("DestroySlot", "glass", [["on.other_slot", "do.slot"]]),
    ),
    "buried-trigger: a floor that a script names": lambda bad: level(
        floor(), plate(), slot("s", (0, 0, 0), Script("there.py" if bad else "naming.py"))
    ),
    "buried-trigger: a piston that reaches it": lambda bad: level(
        floor(),
        plate(),
        thing("piston", (0, 3, 0), box(), body("kinematic"), Mover([(0, -2 if bad else -3, 0)])),
    ),
    "buried-trigger: a door that it opens": lambda bad: level(
        floor(),
        plate(-0.3, RUNS),
        thing("door", (4 if bad else 0, 3, 0), box(), body("kinematic")),
        **on_contact("Tween", slot="door", position=(0, -3, 0), relative=True),
    ),
    "buried-trigger: on the floor's own slot": lambda bad: level(
        slot(
            "floor",
            (0, -0.5, 0),
            collider(box(40, 1, 40), **SOLID),
            collider(box(0.5), type="Trigger", offset=(0, 0 if bad else 0.5, 0)),
        )
    ),
    "buried-trigger: below a turned and scaled parent": lambda bad: level(
        floor(),
        slot("top", rotation=TILTED, scale=(0.5, 0.5, 0.5)),
        plate(-1 if bad else 0, parent="top"),
    ),
    "collider-misfit: the Visual grew": lambda bad: drawn(box(3 if bad else 1.1, 1, 1), box()),
    "collider-misfit: the Visual shrank": lambda bad: drawn(sphere(0.2 if bad else 0.49), sphere()),
    "collider-misfit: moved": lambda bad: drawn(box(), box(), offset=(0.5 if bad else 0.05, 0, 0)),
    "collider-misfit: scaled up": lambda bad: drawn(
        box(0.1), box(0.12), scale=(100, 100, 100) if bad else (1, 1, 1)
    ),
    "collider-misfit: a box round a barrel": lambda bad: drawn(
        upright("Cylinder", 3 if bad else 1), box()
    ),
    "collider-misfit: a ball round a disc": lambda bad: drawn(
        upright("Cylinder", 0.1, 0.2 if bad else 0.5), sphere()
    ),
    "collider-misfit: a thick floor": lambda bad: drawn(
        box(9, 0.1, 9), box(9, 2.1, 9), offset=(0, 0 if bad else -1, 0)
    ),
    "collider-misfit: a roomy trigger": lambda bad: drawn(
        upright("Cylinder", 0.1, 2 if bad else 0.1), sphere(0.8), type="Trigger"
    ),
    "collider-misfit: a Visual that hides": lambda bad: drawn(box(0.3 if bad else 0.01), box(4)),
    "collider-misfit: a capsule round a figure": lambda bad: drawn(
        model(*((0.4, 0.45, 0.1) if bad else (1.6, 1.8, 0.3)), base=0),
        upright("Capsule", 1.8, 0.3),
        offset=(0, 0.9, 0),
    ),
    "collider-misfit: a rescaled model, not a tree": lambda bad: drawn(
        model(4, 6, 4, base=0),
        box(*((2, 3, 2) if bad else (0.4, 3, 0.4))),
        offset=(0, 1.5, 0),
    ),
    "collider-misfit: a taller model, not a table top": lambda bad: drawn(
        model(2, 1, 1, base=0), box(2, 0.2, 1), offset=(0, 0.1 if bad else 0.9, 0)
    ),
    "collider-misfit: the hull of another model": lambda bad: drawn(
        model(1, 1, 1), ConvexHull(cube_mesh(2 if bad else 1.02))
    ),
    "collider-misfit: children make up the rest": lambda bad: drawn(
        box(3, 1, 1), box(), *[thing("wing", (1, 0, 0), parent="a")] * (not bad)
    ),
    "collider-misfit: in parts": lambda bad: scene(
        slot(
            "a",
            (0, 0, 0),
            Visual(shape=box(4 if bad else 2, 1, 1)),
            *(collider(offset=(x, 0, 0)) for x in (-0.5, 0.5)),
        )
    ),
}
WITHOUT_FIX = {"collider-misfit: in parts"}
