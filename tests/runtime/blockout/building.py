"""A wall with a doorway, and ways to measure it."""

import numpy as np

from tangency import Cutout
from tangency.geometry.transforms import from_euler
from tests.scenes import box, slot, thing

WALL_VOLUME, DOOR_VOLUME = 6 * 3 * 0.4, 1.2 * 2.2 * 0.4


def wall(*components, id="wall", position=(0, 1.5, 0), **fields):
    """It stands on y = 0 and faces Z."""
    return thing(id, position, box(6, 3, 0.4), *components, character_collider=True, **fields)


def cutout(id, position, shape, *components, parent="wall", **fields):
    return slot(id, position, Cutout(shape=shape), *components, parent=parent, **fields)


def door(*components, x=0, id="door", **fields):
    """It is exactly as thick as the wall, and flush with its foot."""
    return cutout(id, (x, -0.4, 0), box(1.2, 2.2, 0.4), *components, **fields)


def turn(x=0, y=0, z=0):
    return tuple(from_euler((x, y, z)).tolist())


def volume(mesh):
    return np.linalg.det(mesh.corners).sum() / 6


def is_open(world, x, y=1):
    """Whether a ray along Z gets through the wall there."""
    return world.raycast((x, y, 2), (0, 0, -1), 4) is None
