"""Characters and scenery for tests."""

import numpy as np
from scipy.spatial.transform import Rotation

from tangency import CharacterController, InlineMesh, Mesh, Physics, Surface
from tests.scenes import box, cube_mesh, thing, upright, world

RATES = [30, 60, 240]
SHAPES = {
    "capsule": upright("Capsule", 1.8, 0.4),
    "cylinder": upright("Cylinder", 1.8, 0.4),
    "box": box(0.8, 1.8, 0.8),
}
SHAPES_AND_RATES = [("capsule", 60), ("cylinder", 30), ("box", 120), ("capsule", 240)]
"""Each shape and each rate at least once."""
GRAVITY = 9.81


def hero(feet=(0, 0, 0), shape="capsule", id="hero", stops=False, group="Default", **fields):
    """A character. With `stops`, it blocks other characters."""
    controller = CharacterController(**fields)
    return thing(
        id,
        feet,
        SHAPES[shape],
        controller,
        type="CharacterController",
        offset=[0, 0.9, 0],
        character_collider=stops,
        group=group,
    )


def solid(id, position, size, *components, **fields):
    return thing(id, position, box(*size), *components, character_collider=True, **fields)


def meshed(id, position, size, *components, **fields):
    """The same as `solid`, made of triangles."""
    cube = cube_mesh()
    corners = tuple(map(tuple, np.multiply(cube.vertices, size).tolist()))
    shape = Mesh(InlineMesh(corners, cube.triangles))
    return thing(id, position, shape, *components, character_collider=True, **fields)


def world_at(rate, *slots, order=1):
    """With an `order` of -1, the slots are listed backward."""
    return world(*slots[::order], physics=Physics(step_rate=rate))


def heard(w, name):
    events = []
    w.on_event(name, events.append)
    return events


def slope(degrees, *components):
    """Rises along X through the origin."""
    turn = Rotation.from_euler("z", degrees, degrees=True)
    return solid(
        "slope",
        turn.apply((0, -0.5, 0)).tolist(),
        (60, 1, 20),
        *components,
        rotation=turn.as_quat().tolist(),
    )


def surface(**fields):
    return Surface(**fields)


def track(w, steps, move=None):
    """The hero's position after each step."""
    if move is not None:
        w.character("hero").move(move)
    places = []
    for _ in range(steps):
        w.step()
        places.append(w.slot("hero").position)
    return np.array(places)
