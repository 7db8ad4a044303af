"""A search's trials in the dungeon. Release 0.1.0 runs this too, so it uses only that API."""

import json
import math
import random
import shutil
from pathlib import Path

import numpy as np

import tangency

LEG = 20
"""The steps for which a heading is held."""
LEGS = 3


def write_scene(level, folder):
    """Puts the level and a character in a scene file."""
    shutil.copy(level, folder)
    mesh = {"kind": "Mesh", "mesh": Path(level).name}
    capsule = {"kind": "Capsule", "height": 1.8, "radius": 0.35}
    parts = {
        "level": [{"kind": "Collider", "shape": mesh, "character_collider": True}],
        "hero": [
            {"kind": "Collider", "shape": capsule, "type": "CharacterController"},
            {"kind": "CharacterController"},
        ],
    }
    slots = [{"id": name, "components": components} for name, components in parts.items()]
    path = Path(folder, "dungeon.scene.json")
    path.write_text(json.dumps({"format": "tangency.scene", "version": 1, "slots": slots}))
    return str(path)


def trials(level, count):
    """Seeded. Each is a place on a floor, and legs of a heading and whether to jump."""
    lines = [line.split() for line in Path(level).read_text().splitlines()]
    vertices = np.array([line[1:] for line in lines if line[:1] == ["v"]], float)
    corners = vertices[np.array([line[1:] for line in lines if line[:1] == ["f"]], int) - 1]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    floor_areas = np.where(normals[:, 1] > 0.8 * np.linalg.norm(normals, axis=1), normals[:, 1], 0)
    places, chance = (corners.mean(axis=1) + (0, 1, 0)).tolist(), random.Random(1)

    def leg():
        angle = chance.uniform(0, math.tau)
        return (math.cos(angle), 0.0, math.sin(angle)), chance.random() < 1 / 6

    return [
        (tuple(place), [leg() for _ in range(LEGS)])
        for place in chance.choices(places, floor_areas.tolist(), k=count)
    ]


def world_trial(scene_file, level, count):
    """A function that runs the next trial in a World."""
    world, coming = tangency.World(tangency.load(scene_file)), iter(trials(level, int(count)))

    def run():
        world.slot("hero").position, legs = next(coming)
        for heading, jumps in legs:
            world.character("hero").move(heading)
            if jumps:
                world.character("hero").jump()
            world.step(LEG)

    return run
