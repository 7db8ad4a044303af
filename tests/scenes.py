"""Short ways to build small scenes from the public records."""

import json

import tangency
from tangency import (
    Body,
    Box,
    Collider,
    ConvexHull,
    InlineMesh,
    Mesh,
    Physics,
    Scene,
    Settings,
    Slot,
    Sphere,
)
from tangency.scene.layout import to_plain


def box(x=1, y=None, z=None):
    return Box((x, x if y is None else y, x if z is None else z))


def sphere(radius=0.5):
    return Sphere(radius)


def upright(kind, height=1, radius=0.5):
    """`kind` is "Capsule", "Cylinder" or "Cone"."""
    return getattr(tangency, kind)(height, radius)


def cube_mesh(side=1):
    ends = (-side / 2, side / 2)
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    return InlineMesh(
        tuple((x, y, z) for x in ends for y in ends for z in ends),
        tuple(t for a, b, c, d in faces for t in ((a, b, c), (a, c, d))),
    )


def grid_mesh(cells, cell, height=lambda x, z: 0):
    """A square of triangles, centred on the origin."""
    row = cells + 1
    ticks = [(i - cells / 2) * cell for i in range(row)]
    corners = [i * row + j for i in range(cells) for j in range(cells)]
    return InlineMesh(
        tuple((x, height(x, z), z) for x in ticks for z in ticks),
        tuple(t for a in corners for t in ((a, a + 1, a + row), (a + 1, a + row + 1, a + row))),
    )


UNIT_SHAPES = {
    "Box": box(),
    "Sphere": sphere(),
    "Capsule": upright("Capsule", 1, 0.3),
    "Cylinder": upright("Cylinder"),
    "Cone": upright("Cone"),
    "ConvexHull": ConvexHull(cube_mesh()),
    "Mesh": Mesh(cube_mesh()),
}
"""Each is 1 m tall, and centred on its slot."""


def collider(shape=None, **fields):
    return Collider(shape=shape or box(), **fields)


def slot(id, position=(0, 0, 0), *components, **fields):
    return Slot(id, position=tuple(position), components=components, **fields)


def thing(id, position=(0, 0, 0), shape=None, *components, **fields):
    """A slot with one collider of the same id. A field that both have goes to the collider."""
    of_slot = {
        name: fields.pop(name)
        for name in ("parent", "rotation", "scale", "tags", "active")
        if name in fields
    }
    return slot(id, position, collider(shape, id=id, **fields), *components, **of_slot)


def body(motion="dynamic", **fields):
    return Body(motion=motion, **fields)


def ball(id="ball", position=(0, 2, 0), radius=0.25, velocity=(0, 0, 0), gravity_scale=1, **fields):
    moving = body(velocity=tuple(velocity), gravity_scale=gravity_scale)
    return thing(id, position, sphere(radius), moving, **fields)


def floor(id="floor", size=40, **fields):
    return thing(id, (0, -0.5, 0), box(size, 1, size), **{"character_collider": True, **fields})


def document(*slots, physics=None, **settings):
    """The JSON of a scene file. Nothing is checked, and dictionaries may stand for records."""
    envelope = {"format": "tangency.scene", "version": 1}
    contents = {"physics": physics or {}, **settings, "slots": slots}
    return json.loads(json.dumps(envelope | contents, default=to_plain))


def scene(*slots, physics=None, **settings):
    return Scene(slots, Settings(physics or Physics(), **settings))


def world(*slots, **settings):
    return tangency.World(scene(*slots, **settings))


def listen(running, objects=False, **filters):
    """A list that collects the contact events, or with `objects` the object events."""
    events = []
    (running.on_object_contact if objects else running.on_contact)(events.append, **filters)
    return events


def phases(events):
    return [event.phase for event in events]


def heights(running, slot_id, steps):
    """The slot's height after each step."""
    found = []
    for _ in range(steps):
        running.step()
        found.append(running.slot(slot_id).position[1])
    return found
