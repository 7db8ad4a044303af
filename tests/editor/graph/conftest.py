import pytest

from tangency.scene.choices import ColliderType
from tangency.scene.components import Body, Collider
from tangency.scene.scene import Scene
from tangency.scene.shapes import Sphere
from tangency.scene.slot import Slot
from tangency_editor.graph.panel import GraphPanel
from tests.editor.graph.driver import GraphDriver


@pytest.fixture
def driver(document, show):
    """A panel on a ball that falls through a selected trigger."""
    zone = Collider(id="gate.zone", type=ColliderType.Trigger)
    ball = (Body(), Collider(id="ball.shape", shape=Sphere(0.25)))
    slots = [
        Slot("gate", name="Gate", components=(zone,)),
        Slot("ball", name="Ball", position=(0, 1, 0), tags=("player",), components=ball),
    ]
    document.open(Scene(slots))
    document.selection.set(["gate"])
    return GraphDriver(show(GraphPanel(document), 1400, 700))
