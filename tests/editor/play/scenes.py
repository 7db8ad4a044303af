"""Scenes for the tests of play."""

from tangency.scene.choices import ColliderType
from tangency.scene.components import Collider, Script
from tangency.scene.scene import Scene
from tangency.scene.shapes import Mesh
from tangency.scene.slot import Slot
from tests.scenes import grid_mesh, scene, thing


def two_meshes():
    """The first has a fifth of the triangles."""
    return scene(*(thing(f"m{cells}", shape=Mesh(grid_mesh(cells, 1))) for cells in (2, 4)))


def scripted(folder, body):
    """A slot that runs `body` each step, inside a trigger."""
    (folder / "it.py").write_text(
        f"import os, time\nclass It:\n def on_step(self, api):\n  {body}\n"
    )
    runner = Collider(type=ColliderType.Active), Script(path="it.py", class_name="It")
    zone = Collider(id="zone", type=ColliderType.Trigger)
    return Scene([Slot("it", components=runner), Slot("zone", components=(zone,))], folder=folder)
