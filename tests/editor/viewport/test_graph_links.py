"""The lines from a slot to those that its graph acts on."""

from tangency.scene.components import Behaviour
from tangency.scene.edits import RemoveSlots, SetField
from tangency.scene.graphs import Graph, Node
from tangency.scene.scene import Scene
from tangency.scene.settings import Settings
from tangency_editor.viewport.graph_links import LINK_COLOR
from tests.editor.render.builders import TRIGGER, collider_slot, coloured

PLATE = collider_slot("plate", (-2, 0, 0), None, Behaviour("g"), collider={"type": TRIGGER})
DOOR = collider_slot("door", (2, 0, 0))
PLATE_WITH_DOOR = Scene(
    [PLATE, DOOR],
    Settings(graphs={"g": Graph(nodes=(Node("go", "DestroySlot", {"slot": "door"}),))}),
)


def test_a_line_joins_a_trigger_to_its_door_and_follows_edits(open_on):
    view = open_on(PLATE, DOOR, settings=PLATE_WITH_DOOR.settings)
    view.document.selection.set(["door"])

    def line_passes(point):
        x, y = view.pixel(point).astype(int)
        return coloured(view.picture()[y - 2 : y + 3, x - 2 : x + 3], LINK_COLOR, 30).any()

    assert line_passes((-0.5, 0, 0))
    view.document.apply("Move", SetField("door", ("position",), (-2, 3, 0)))
    assert line_passes((-2, 1.2, 0)) and not line_passes((-0.5, 0, 0))
    view.panel.commands.links.trigger()
    assert not line_passes((-2, 1.2, 0))
    view.document.apply("Delete", RemoveSlots(("door",)))
    assert view.panel.links.links == []


def test_variables_that_hold_slots_count_and_plain_text_does_not(open_on):
    nodes = (
        Node("touch", "OnContactStart", {"collider": "zone.c"}),
        Node("which", "GetVariable", {"variable": "target"}),
        Node("go", "DestroySlot", {"slot": "stale"}),
        Node("say", "ShowText", {"text": "stale"}),
    )
    graph = Graph({"target": "door", "word": "stale"}, nodes, (("which.value", "go.slot"),))
    other = collider_slot("other", (0, 2, 0), None, Behaviour("g", {"target": "gate"}))
    rest = map(collider_slot, ("gate", "stale", "zone"))
    view = open_on(PLATE, DOOR, other, *rest, settings=Settings(graphs={"g": graph}))
    assert set(view.panel.links.links) == {
        *(("plate", "door"), ("other", "gate")),
        *(("zone", "plate"), ("zone", "other")),
    }
