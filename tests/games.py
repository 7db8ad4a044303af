"""A game of two scenes, saved as files."""

import tangency
from tangency import Mesh, Physics
from tests.runtime.behaviour.building import at_start, ball, empty, node, runs, scene_of
from tests.runtime.formats.building import cube_obj
from tests.scenes import thing

COIN = node("Increment", variable="coins")


def saved(path, main, *slots, **settings):
    """A slot that is named after the file runs the graph."""
    path.parent.mkdir(exist_ok=True)
    host = empty(path.name.partition(".")[0], *([runs()] if main else []))
    tangency.save(scene_of(main, host, *slots, folder=path.parent, **settings), path)
    return path


def two_levels(folder, **inputs):
    """Each adds a coin when it starts. The second, in a folder, has a ball over a model."""
    (folder / "levels").mkdir(exist_ok=True)
    (folder / "levels/cube.obj").write_text(cube_obj())
    saved(
        folder / "levels/two.scene.json",
        at_start(COIN),
        thing("block", shape=Mesh("cube.obj")),
        ball("ball", position=(0, 2, 0)),
        physics=Physics(),
        variables={"coins": 100, "lives": 3},
    )
    load = node("LoadScene", **{"scene": "levels/two.scene.json"} | inputs)
    return saved(folder / "one.scene.json", at_start(COIN, load), variables={"coins": 5})
