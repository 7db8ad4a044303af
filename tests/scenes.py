"""Small scenes for tests, written as a scene file would give them."""

import json
from pathlib import Path

import tangency
from tangency.scene.scene_file import scene_from_plain


def box(x=1, y=None, z=None):
    return {"kind": "Box", "size": [x, x if y is None else y, x if z is None else z]}


def sphere(radius=0.5):
    return {"kind": "Sphere", "radius": radius}


def upright(kind, height=1, radius=0.5):
    return {"kind": kind, "height": height, "radius": radius}


def cube_mesh(side=1):
    half = side / 2
    corners = [[x, y, z] for x in (-half, half) for y in (-half, half) for z in (-half, half)]
    faces = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
    return {
        "vertices": corners,
        "triangles": [t for a, b, c, d in faces for t in ([a, b, c], [a, c, d])],
    }


def grid_mesh(cells, cell, height=lambda x, z: 0):
    """A square of triangles, centred on the origin."""
    places = [(i - cells / 2) * cell for i in range(cells + 1)]
    corners = [i * (cells + 1) + j for i in range(cells) for j in range(cells)]
    return {
        "vertices": [[x, height(x, z), z] for x in places for z in places],
        "triangles": [
            t
            for a in corners
            for t in ([a, a + 1, a + cells + 1], [a + 1, a + cells + 2, a + cells + 1])
        ],
    }


UNIT_SHAPES = {
    "Box": box(),
    "Sphere": sphere(),
    "Capsule": upright("Capsule", 1, 0.3),
    "Cylinder": upright("Cylinder"),
    "Cone": upright("Cone"),
    "ConvexHull": {"kind": "ConvexHull", "mesh": cube_mesh()},
    "Mesh": {"kind": "Mesh", "mesh": cube_mesh()},
}
"""Each is 1 m tall, and centred on its slot."""


def collider(shape=None, **fields):
    return {"kind": "Collider", "shape": shape or box(), **fields}


def slot(id, position=(0, 0, 0), *components, **fields):
    return {"id": id, "position": list(position), "components": list(components), **fields}


def thing(id, position=(0, 0, 0), shape=None, *components, **fields):
    """A slot with one collider of the same id. The fields go to whichever of the two has them."""
    of_slot = {
        name: fields.pop(name)
        for name in ("parent", "rotation", "scale", "tags", "active")
        if name in fields
    }
    return slot(id, position, collider(shape, id=id, **fields), *components, **of_slot)


def body(motion="dynamic", **fields):
    return {"kind": "Body", "motion": motion, **fields}


def ball(id="ball", position=(0, 2, 0), radius=0.25, velocity=(0, 0, 0), gravity_scale=1, **fields):
    moving = body(velocity=list(velocity), gravity_scale=gravity_scale)
    return thing(id, position, sphere(radius), moving, **fields)


def floor(id="floor", size=40, **fields):
    return thing(id, (0, -0.5, 0), box(size, 1, size), **{"character_collider": True, **fields})


def document(*slots, physics=None, **settings):
    return {
        "format": "tangency.scene",
        "version": 1,
        "physics": physics or {},
        **settings,
        "slots": list(slots),
    }


def scene(*slots, **settings):
    return scene_from_plain(json.loads(json.dumps(document(*slots, **settings))), Path.cwd())


def world(*slots, **settings):
    return tangency.World(scene(*slots, **settings))


def listen(running, objects=False, **filters):
    events = []
    (running.on_object_contact if objects else running.on_contact)(events.append, **filters)
    return events


def phases(events):
    return [event.phase for event in events]


def heights(running, slot_id, steps):
    found = []
    for _ in range(steps):
        running.step()
        found.append(running.slot(slot_id).position[1])
    return found
