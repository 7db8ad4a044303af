"""Characters and scenery for tests."""

import numpy as np
from scipy.spatial.transform import Rotation

from tangency import CharacterController, Surface
from tests.scenes import (
    box,
    thing,
    upright,
)

RATES = [30, 60, 240]
SHAPES = {
    "capsule": upright("Capsule", 1.8, 0.4),
    "cylinder": upright("Cylinder", 1.8, 0.4),
    "box": box(0.8, 1.8, 0.8),
}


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
