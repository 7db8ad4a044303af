"""Scenes for the tests of play."""

from tangency.scene.choices import ColliderType
from tangency.scene.components import Collider, Script
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot


def scripted(folder, body):
    """A slot that runs `body` each step, inside a trigger."""
    (folder / "it.py").write_text(
        f"import os, time\nclass It:\n def on_step(self, api):\n  {body}\n"
    )
    runner = Collider(type=ColliderType.Active), Script(path="it.py", class_name="It")
    zone = Collider(id="zone", type=ColliderType.Trigger)
    return Scene([Slot("it", components=runner), Slot("zone", components=(zone,))], folder=folder)
