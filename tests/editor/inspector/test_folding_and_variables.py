"""Folded rows, relative numbers, and a Behaviour's variables."""

import pytest

from tangency.scene.components import Behaviour, Collider, Visual
from tangency.scene.edits import AddSlots, SetField
from tangency.scene.graphs import Graph, Node
from tangency.scene.scene import Scene
from tangency.scene.settings import Settings
from tangency.scene.slot import Slot
from tangency_editor.fields.field_editor import FieldRow
from tangency_editor.inspector.panel import Inspector
from tests.editor import gui
from tests.editor.gui import click, enter, field, mouse_held, press, row, settle

OPENS = Graph(
    {"door": None, "delay": 1.5, "once": False, "word": "hi"},
    (Node("get", "GetVariable", {"variable": "door"}), Node("open", "SetActive")),
    (("get.value", "open.slot"),),
)


def level():
    plates = [
        Slot(
            name,
            position=(x, 0, 0),
            components=(Collider(id=f"{name}.zone"), Behaviour(graph="opens")),
        )
        for name, x in (("a", 1), ("b", 5))
    ]
    return Scene([*plates, Slot("gate", "Iron Gate")], Settings(graphs={"opens": OPENS}))


@pytest.fixture
def inspector(document, show):
    document.open(level())
    document.selection.set(["a"])
    return show(Inspector(document), 340, 900)


def shown(inspector, index=1):
    settle()
    rows = inspector.sections[index].findChildren(FieldRow)
    return {each.objectName() for each in rows if each.isVisible()}


def own(document, slot="a"):
    return document.scene.slot(slot).components[1].variables


def test_rarely_used_fields_are_folded_until_asked_for(inspector):
    kept = {
        "shape",
        "offset",
        "Trigger",
        "type",
        "character_collider",
        "ignore_raycasts",
        "profile",
    }
    rare = {"friction", "restitution_combine", "update_order", "persistent", "id"}
    assert kept <= shown(inspector) and not rare & shown(inspector)
    click(inspector.sections[1].more)
    assert kept | rare <= shown(inspector)
    click(inspector.sections[1].more)
    assert not rare & shown(inspector)


def test_a_folded_field_shows_while_it_is_set_and_never_goes_from_under_the_mouse(
    document, inspector
):
    document.apply("", SetField("b", ("components", 0, "friction"), 0.6))
    document.apply("", SetField("b", ("components", 0, "id"), "sensor"))
    document.selection.set(["b", "a"])
    assert {"friction", "id"} <= shown(inspector)
    with mouse_held(field(inspector, "Collider", "friction").boxes[0]) as move:
        move(-10)
    click(row(inspector, "Collider", "friction").button)
    assert "friction" in shown(inspector)
    document.selection.set(["a"])
    assert not {"friction", "id"} & shown(inspector)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("+=2", [3, 7]),
        ("-= 0,1", [0.9, 4.9]),
        ("*=1+1", [2, 10]),
        ("/=4 m", [0.25, 1.25]),
        ("/=0", [1, 5]),
        ("*=3e8", [1, 5]),  # Too large for one of them.
    ],
)
def test_a_relative_number_changes_each_selected_slot(document, inspector, text, expected):
    document.selection.set(["a", "b"])
    enter(field(inspector, "Slot", "position").boxes[0], text)
    assert [document.scene.slot(each).position for each in "ab"] == [(x, 0, 0) for x in expected]
    assert len(document.history.done) == (expected != [1, 5])


def test_each_slot_sets_its_own_value_of_its_graphs_variables(document, inspector):
    assert field(inspector, "Behaviour", "delay").boxes[0].text() == "1.5"
    enter(field(inspector, "Behaviour", "delay").boxes[0], "3")
    click(field(inspector, "Behaviour", "once").box)
    enter(field(inspector, "Behaviour", "word").box, "bye")
    assert (own(document), own(document, "b")) == ({"delay": 3, "once": True, "word": "bye"}, {})
    document.selection.set(["a", "b"])
    enter(field(inspector, "Behaviour", "delay").boxes[0], "*=3")
    assert (own(document)["delay"], own(document, "b")) == (9, {"delay": 4.5})
    click(row(inspector, "Behaviour", "delay").button)
    assert (own(document), own(document, "b")) == ({"once": True, "word": "bye"}, {})
    document.apply("", SetField(None, ("graphs", "opens", "variables", "delay"), 7))
    assert field(inspector, "Behaviour", "delay").boxes[0].text() == "7"


def test_a_variable_that_the_graph_lacks_can_be_changed_and_removed(document, inspector):
    document.apply("", SetField("a", ("components", 1, "variables", "lives"), 3))
    enter(field(inspector, "Behaviour", "lives").box, "+=2")
    assert own(document) == {"lives": 5}
    click(row(inspector, "Behaviour", "lives").button)
    assert own(document) == {}


def test_a_variable_that_names_a_slot_is_picked_or_dragged_from_the_outliner(ui):
    ui.document.open(level())
    ui.document.apply("", AddSlots([Slot("hatch")]))
    ui.select("a")
    click(ui.field("Behaviour", "door").button)
    gui.write("iron")
    press("Return")
    assert own(ui.document) == {"door": "gate"}
    assert ui.field("Behaviour", "door").button.text() == "Iron Gate"

    tree = ui.workspace.outliner.tree
    start = tree.visualItemRect(tree.rows["hatch"]).center()
    gui.drag_and_drop(tree.viewport(), start, lambda: (ui.field("Behaviour", "door").button, None))
    assert (own(ui.document), own(ui.document, "b")) == ({"door": "hatch"}, {})


def test_a_visual_offers_a_transform_once_it_draws_something(document, show):
    document.open(Scene([Slot("a", components=(Visual(color=(1, 0, 0)),))]))
    document.selection.set(["a"])
    inspector = show(Inspector(document), 340, 900)
    transform = [row(inspector, "Visual", each) for each in ("offset", "rotation", "scale")]
    assert not any(each.isEnabled() for each in transform)
    gui.choose(field(inspector, "Visual", "shape").box, "Box")
    settle()
    assert all(each.isEnabled() for each in transform)
    assert row(inspector, "Visual", "rotation").label.text() == "Rotation (°)"
