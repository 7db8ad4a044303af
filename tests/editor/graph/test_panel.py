import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tangency.scene.edits import SetField
from tangency_editor.graph.value_text import from_text, to_text
from tangency_editor.operations.graph_attachments import graphs_of
from tests.editor.graph.driver import LEFT, PLAIN
from tests.editor.gui import choose, press, wait_for, write


def double_click_cell(variables, group, name, column):
    cell = variables.visualRect(variables.indexFromItem(variables.row(group, name), column))
    QTest.mouseClick(variables.viewport(), LEFT, PLAIN, cell.center())
    QTest.mouseDClick(variables.viewport(), LEFT, PLAIN, cell.center())


def test_one_click_gives_a_collider_its_contact_node_once(driver, document):
    before = document.scene.copy()
    for _ in range(2):
        driver.panel.add_contact_handler("ball.shape")
    (node,) = document.scene.settings.graphs["Ball"].nodes
    assert (node.type, node.inputs) == ("OnContactStart", {"collider": ".shape"})
    assert graphs_of(document.scene.slot("ball")) == ["Ball"]
    assert driver.graph_scene.selection().nodes == [node.id]
    assert driver.canvas.viewport().rect().contains(driver.output(f"{node.id}.next"))
    document.undo()
    assert document.scene == before


def test_graphs_are_made_attached_renamed_and_deleted_with_their_uses(driver, document):
    bar = driver.panel.bar
    driver.press_tool(bar.new)
    document.selection.set(["ball"])
    choose(bar.graphs, "Gate")
    driver.press_tool(bar.attach)
    assert bar.status.text() == "Runs on 2 slots"

    driver.press_tool(bar.rename)
    driver.type_into(bar.editor, "Pickup")
    assert [graphs_of(slot) for slot in document.scene.slots.values()] == [["Pickup"]] * 2
    assert (list(document.scene.settings.graphs), bar.graphs.currentText()) == (
        ["Pickup"],
        "Pickup",
    )
    document.undo()
    assert bar.graphs.currentText() == "Gate"

    driver.press_tool(bar.attach)
    assert graphs_of(document.scene.slot("ball")) == []
    driver.press_tool(bar.delete)
    assert (document.scene.settings.graphs, graphs_of(document.scene.slot("gate"))) == ({}, [])


def test_the_panel_follows_the_selection_and_the_list(driver, document):
    for collider in ("gate.zone", "ball.shape"):
        driver.panel.add_contact_handler(collider)
    document.selection.set(["ball", "gate"])
    assert driver.panel.open_graph.name == "Gate"
    driver.panel.bar.graphs.setFocus()
    QTest.keyClick(driver.panel.bar.graphs, Qt.Key.Key_Up)
    assert driver.node("on_contact_start").inputs == {"collider": ".shape"}


def test_a_slot_with_no_graph_shows_none_and_gets_its_own(driver, document):
    driver.panel.add_contact_handler("gate.zone")
    gates = document.scene.settings.graphs["Gate"]
    document.selection.set(["ball"])
    document.apply("Rename", SetField("ball", ("name",), "Orb"))
    assert not driver.graph_scene.nodes
    assert driver.panel.bar.status.text().startswith("Orb has no graph")
    driver.add("On Step", 100, 100)
    assert graphs_of(document.scene.slot("ball")) == ["Orb"]
    assert document.scene.settings.graphs["Gate"] == gates
    document.undo()
    assert driver.panel.open_graph.name is None
    document.redo()
    assert driver.panel.open_graph.name == "Orb"
    document.apply("Swap", SetField("ball", ("components", "Behaviour", "graph"), "Gate"))
    assert driver.panel.open_graph.name == "Gate"


def test_a_nodes_menu_narrows_as_one_types_and_lists_the_slots_components(driver):
    def offered():
        driver.click(driver.field(f"{node}.component"))
        return [each.text for each in QApplication.activePopupWidget().shown]

    node = driver.add("Set Field", 100, 100)
    assert offered() == ["Collider", "Behaviour"]
    press("Escape")
    driver.set_input(f"{node}.slot", "ball")
    assert offered() == ["Collider", "Body"]
    write("bo")
    press("Return")
    assert driver.node(node).inputs == {"slot": "ball", "component": "Body"}


def test_a_nodes_number_takes_a_relative_change(driver):
    node = driver.add("Delay", 100, 100)
    for text in ("3", "*=2"):
        driver.set_input(f"{node}.seconds", text)
    assert driver.node(node).inputs == {"seconds": 6}


def test_a_slot_that_is_being_dragged_in_does_not_switch_the_graph(driver, document, qtbot):
    for collider in ("ball.shape", "gate.zone"):
        driver.panel.add_contact_handler(collider)
    window, spot = driver.panel.windowHandle(), driver.panel.bar.status.geometry().center()
    QTest.mousePress(window, LEFT, PLAIN, spot)
    document.selection.set(["ball"])
    assert driver.panel.open_graph.name == "Gate"
    QTest.mouseRelease(window, LEFT, PLAIN, spot)
    qtbot.waitUntil(lambda: driver.panel.open_graph.name == "Ball", timeout=30_000)


def test_variables_are_added_set_renamed_with_their_uses_and_deleted(driver, document):
    variables = driver.panel.variables
    driver.press_tool(driver.panel.bar.new)
    QTest.mouseClick(variables.add_buttons[True], LEFT)
    driver.type_into(variables.editor, "hits")
    double_click_cell(variables, variables.own, "hits", 1)
    driver.type_into(variables.editor, "1, 2, 3")
    assert driver.graph.variables == {"hits": (1, 2, 3)}

    driver.add("get hits", 100, 100)
    document.apply("Own value", SetField("gate", ("components", 1, "variables", "hits"), 9))
    double_click_cell(variables, variables.own, "hits", 0)
    driver.type_into(variables.editor, "lives")
    assert driver.node("get_variable").inputs == {"variable": "lives"}
    assert document.scene.slot("gate").components[1].variables == {"lives": 9}
    assert document.scene.settings.variables == {}

    QTest.keyClick(variables, Qt.Key.Key_Delete)
    assert driver.graph.variables == {}


def test_the_panel_fits_a_small_dock(driver):
    least = driver.panel.minimumSizeHint()
    assert (least.width() <= 400, least.height() <= 150) == (True, True)


NUMBERS = st.integers(-(10**9), 10**9) | st.integers(-(10**6), 10**6).map(lambda n: n / 1000)


@settings(derandomize=True, deadline=None)
@given(st.none() | st.booleans() | NUMBERS | st.text() | st.lists(NUMBERS, min_size=1).map(tuple))
def test_a_value_reads_back_from_its_text(value):
    assert from_text(to_text(value)) == value


@pytest.mark.parametrize("text", ["nan", "inf", "1e999", "__import__('os')"])
def test_what_is_no_finite_number_stays_text(text):
    assert from_text(text) == text


def test_what_is_in_the_middle_stays_there_when_the_panel_shrinks(driver):
    driver.panel.add_contact_handler("ball.shape")
    driver.canvas.pan_by(QPointF(30, 30))
    before = driver.canvas.visible_rect
    driver.panel.resize(1400, 250)
    wait_for(lambda: driver.canvas.visible_rect.height() < before.height() - 400)
    assert driver.canvas.visible_rect.center().y() == pytest.approx(before.center().y(), abs=3)


@pytest.mark.parametrize("wired_first", [True, False])
@pytest.mark.parametrize(
    ("node", "port", "declared"),
    [("If", "condition", False), ("Set Position", "position", (0, 0, 0)), ("Delay", "seconds", 0)],
)
def test_a_new_variable_is_declared_as_its_port_needs(
    driver, document, node, port, declared, wired_first
):
    get, user = driver.add("Get Variable", 100, 300), driver.add(node, 600, 300)
    steps = [
        lambda: driver.set_input(f"{get}.variable", "fresh"),
        lambda: driver.wire(f"{get}.value", f"{user}.{port}"),
    ]
    for step in steps[::-1] if wired_first else steps:
        before = repr(document.scene.settings.variables)
        step()
    found = document.scene.settings.variables["fresh"]
    assert (found, type(found)) == (declared, type(declared))
    document.undo()
    assert repr(document.scene.settings.variables) == before


@pytest.mark.parametrize(("declared", "is_counted"), [(5, False), (0, True)])
def test_a_variable_that_is_meant_as_a_number_stays_one(driver, document, declared, is_counted):
    document.apply("Declare", SetField(None, ("variables", "count"), declared))
    get, user = driver.add("Get Variable", 100, 300), driver.add("If", 600, 300)
    if is_counted:
        driver.add("Increment", 600, 100)
    driver.wire(f"{get}.value", f"{user}.condition")
    assert driver.graph.wires == ((f"{get}.value", f"{user}.condition"),)
    assert repr(document.scene.settings.variables["count"]) == repr(declared)
