import json

import pytest

from tangency import Behaviour, Box, Collider, Graph, Node, Scene, Settings, Slot, Visual, save
from tangency.scene.edits import SetField
from tangency.scene.scene_file import load

TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 4 3\nf 1 2 4\nf 2 3 4\n"


@pytest.fixture
def game(tmp_path):
    """A project: two levels, a prefab that holds another, two models and a scene test."""
    root = (tmp_path / "game").resolve()
    for folder in ("prefabs", "models", "spare", "tests"):
        (root / folder).mkdir(parents=True)
    for name in ("rock", "gem"):
        (root / f"models/{name}.obj").write_text(TETRAHEDRON)

    def write(name, *slots, **settings):
        file = root / f"{name}.scene.json"
        save(Scene(slots, Settings(**settings), file.parent), file)

    look = Visual(mesh="../models/gem.obj", color=(1, 0, 0)), Behaviour(graph="take")
    write("prefabs/coin", Slot("body", components=look), graphs={"take": Graph()})
    write("prefabs/room", Slot("prize", prefab="coin.scene.json"))
    floor = Slot("floor", position=(0, 0.5, 0), components=(Collider(shape=Box((20, 1, 20))),))
    rock = Slot("rock", position=(-6, 1, -6), components=(Visual(mesh="models/rock.obj"),))
    write("one", floor, rock, Slot("coin", position=(6, 1, -6), prefab="prefabs/coin.scene.json"))
    spawner = Graph(nodes=(Node("make", "Spawn", {"template": "prefabs/coin.scene.json"}),))
    write("two", Slot("room", prefab="prefabs/room.scene.json"), graphs={"spawner": spawner})
    two = load(root / "two.scene.json")
    two.apply(SetField("room/prize/body", ("components", "Visual", "mesh"), "models/rock.obj"))
    save(two, root / "two.scene.json")
    test = {
        "format": "tangency.test",
        "version": 1,
        "scene": "../one.scene.json",
        "steps": 1,
        "expect": [{"kind": "Near", "slot": "rock", "position": [-6, 1, -6]}],
        "setup": [{"slot": "rock", "set": ["components", 0, "mesh"], "to": "models/gem.obj"}],
    }
    (root / "tests/one.test.json").write_text("// Kept\n" + json.dumps(test))
    return root
