from itertools import combinations

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tangency.scene.edits import SetField
from tangency.scene.graphs import Graph, Node
from tangency_editor.graph.layout import comment_rect, node_rect
from tangency_editor.operations.slot_drag import slots_mime
from tests.editor import gui
from tests.editor.graph.driver import CTRL, LEFT, PLAIN


@pytest.fixture
def chain(driver):
    """On Contact Start, wired to Increment."""
    driver.add("contact start", 40, 60)
    driver.add_from("on_contact_start.next", "incr")
    return driver


def drop(driver, slot_id, point):
    mime, copy = slots_mime([slot_id]), Qt.DropAction.CopyAction
    for event in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(
            driver.canvas.viewport(), event(QPointF(point), copy, mime, LEFT, PLAIN)
        )


def test_a_graph_is_built_with_mouse_and_keys_and_undone_a_gesture_at_a_time(driver, document):
    states = [document.scene.copy()]
    for gesture in (
        lambda: driver.add("contact start", 40, 60),
        lambda: driver.add("increment", 500, 60),
        lambda: driver.wire("on_contact_start.next", "increment.run"),
        lambda: driver.set_input("increment.variable", "score"),
        lambda: driver.set_input("increment.amount", "5"),
        lambda: driver.set_input("on_contact_start.response", "Overlap"),
        lambda: driver.drag(driver.title("increment"), driver.title("increment") + QPoint(60, 40)),
    ):
        gesture()
        states.append(document.scene.copy())

    graph = document.scene.settings.graphs["Gate"]
    assert graph.wires == (("on_contact_start.next", "increment.run"),)
    assert [node.inputs for node in graph.nodes] == [
        {"response": "Overlap"},
        {"variable": "score", "amount": 5},
    ]
    assert document.scene.slot("gate").components[-1].graph == "Gate"
    assert document.scene.settings.variables == {"score": 0}

    for earlier in states[-2::-1]:
        document.undo()
        assert document.scene == earlier
    assert not driver.graph_scene.nodes
    for later in states[1:]:
        document.redo()
        assert document.scene == later
    assert len(driver.graph_scene.wires) == 1


def test_a_dropped_wire_offers_only_nodes_that_fit_and_wires_the_choice(chain):
    start = chain.output("on_contact_start.point")
    chain.drag(start, start + QPoint(80, 200))
    offered = {option.type.name for option in chain.node_picker.shown}
    assert {"SplitVector", "SetPosition", "Log"} <= offered
    assert not offered & {"If", "Add", "DestroySlot", "Restart"}
    chain.choose("set pos")
    assert ("on_contact_start.point", "set_position.position") in chain.graph.wires


@pytest.mark.parametrize(
    ("search", "found"),
    [("if", "If"), ("print", "Log"), ("collision enter", "OnContactStart"), ("move", "Move")],
)
def test_search_goes_by_title_and_then_by_help(driver, search, found):
    assert driver.node(driver.add(search, 50, 50)).type == found


def test_a_wrong_wire_is_refused_with_the_reason(chain, document):
    before = document.scene.copy()
    chain.wire("on_contact_start.point", "increment.amount")
    assert chain.canvas.message.text() == "This input takes a number, not a vector"
    assert chain.canvas.message.isVisible()
    chain.drag(chain.output("on_contact_start.next"), chain.output("increment.next"))
    assert "Both are outputs" in chain.canvas.message.text()
    assert document.scene == before


def test_a_loop_of_values_is_refused(driver):
    driver.add("add", 100, 100)
    driver.add_from("add.result", "subtract")
    driver.wire("subtract.result", "add.b")
    assert "loop of values" in driver.canvas.message.text()
    assert len(driver.graph.wires) == 1


def test_a_data_wire_is_replaced_picked_up_and_dropped(chain):
    chain.add("random number", 100, 400)
    chain.wire("on_contact_start.impulse", "increment.amount")
    chain.wire("random_number.result", "increment.amount")
    assert chain.graph.wires[1:] == (("random_number.result", "increment.amount"),)
    chain.drag(chain.input("increment.amount"), QPoint(900, 500))
    assert len(chain.graph.wires) == 1


def test_a_wire_dropped_on_a_node_takes_the_port_that_fits(chain):
    chain.drag(chain.output("on_contact_start.other_slot"), chain.title("increment"))
    assert chain.graph.wires[-1] == ("on_contact_start.other_slot", "increment.slot")


@pytest.mark.parametrize(
    ("search", "port", "typed", "stored"),
    [
        ("set position", "set_position.position", "1 2.5, -3", (1, 2.5, -3)),
        ("set position", "set_position.slot", "ball", "ball"),
        ("set position", "set_position.slot", "GATE", "gate"),
        ("set position", "set_position.slot", "Gate (gate)", "gate"),
        ("set color", "set_color.color", "red", (1, 0, 0)),
        ("set variable", "set_variable.value", "true", True),
        ("set variable", "set_variable.value", '"7"', "7"),
        ("log", "log.text", "<b>7</b>", "<b>7</b>"),
    ],
)
def test_inline_values_are_typed_in_place(driver, search, port, typed, stored):
    node = driver.add(search, 100, 100)
    driver.set_input(port, typed)
    assert driver.node(node).inputs == {port.partition(".")[2]: stored}


def test_a_bad_inline_value_is_refused_and_stays_to_be_mended(chain):
    editor = chain.canvas.inline.editor
    chain.set_input("increment.amount", "lots")
    assert chain.canvas.message.text() == 'Expected a number, but found "lots"'
    assert editor.isVisible()
    QTest.keyClick(editor, Qt.Key.Key_Escape)
    assert (editor.isVisible(), chain.node("increment").inputs) == (False, {})


def test_tab_goes_to_the_next_input_and_a_click_flips_a_checkbox(driver):
    driver.add("raycast", 100, 100)
    driver.click(driver.field("raycast.origin"))
    QTest.keyClicks(driver.canvas.inline.editor, "0 5 0\t1 0 0\t7\r")
    driver.click(driver.field("raycast.skip_self"))
    assert driver.node("raycast").inputs == {
        "origin": (0, 5, 0),
        "direction": (1, 0, 0),
        "max_distance": 7,
        "skip_self": False,
    }


def test_box_selection_is_copied_pasted_and_deleted_with_its_wires(chain):
    chain.drag(QPoint(900, 400), QPoint(10, 10))
    chain.key(Qt.Key.Key_C, CTRL)
    chain.key(Qt.Key.Key_V, CTRL)
    assert chain.graph.wires[1] == ("on_contact_start2.next", "increment2.run")
    assert chain.graph_scene.selection().nodes == ["on_contact_start2", "increment2"]
    chain.key(Qt.Key.Key_Delete)
    assert [node.id for node in chain.graph.nodes] == ["on_contact_start", "increment"]
    assert len(chain.graph.wires) == 1


def test_the_canvas_takes_its_keys_from_the_window(chain):
    stolen = []
    action = QAction(chain.panel, shortcut="Delete", triggered=stolen.append)
    chain.panel.addAction(action)
    chain.click((chain.output("on_contact_start.next") + chain.input("increment.run")) / 2)
    chain.key(Qt.Key.Key_Delete)
    assert (stolen, chain.graph.wires, len(chain.graph.nodes)) == ([], (), 2)


def test_escape_or_undo_in_mid_drag_leaves_nothing_behind(chain, document):
    start, before = chain.title("increment"), chain.graph
    chain.hold(start, start + QPoint(200, 200))
    assert chain.title("increment") == start + QPoint(200, 200)
    chain.key(Qt.Key.Key_Escape)
    chain.release(start + QPoint(200, 200))
    assert (chain.graph, chain.title("increment")) == (before, start)

    chain.hold(chain.output("increment.next"), QPoint(900, 500))
    document.undo()
    chain.release(QPoint(900, 500))
    assert len(chain.graph_scene.items()) == 1


def test_a_comment_frames_the_selection_carries_it_and_is_resized(chain):
    chain.key(Qt.Key.Key_A, CTRL)
    chain.key(Qt.Key.Key_C)
    chain.type_into(chain.canvas.inline.editor, "Scoring")
    frame, node = comment_rect(chain.graph.comments[0]), node_rect(chain.node("increment"))
    assert (chain.graph.comments[0].text, frame.contains(node)) == ("Scoring", True)

    title = chain.at(frame.topLeft() + QPointF(100, 12))
    chain.drag(title, title + QPoint(40, 60))
    assert node_rect(chain.node("increment")) == node.translated(40, 60)
    corner = chain.at(frame.bottomRight() + QPointF(40 - 6, 60 - 6))
    chain.drag(corner, corner + QPoint(100, 0))
    assert chain.graph.comments[0].size[0] == pytest.approx(frame.width() + 100, abs=5)


def test_arranging_puts_nodes_left_to_right_without_overlap(driver, document):
    types = {"b": "If", "a": "OnStep", "c": "Log", "d": "Log", "v": "Compare", "z": "OnStart"}
    wires = [("a.next", "b.run"), ("b.then", "c.run"), ("b.else", "d.run")]
    wires += [("v.result", "b.condition")]
    nodes = tuple(Node(name, kind, position=(0, 0)) for name, kind in types.items())
    graph = Graph(nodes=nodes, wires=(*wires, ("d.next", "b.run")))
    document.apply("Add", SetField(None, ("graphs", "heap"), graph))
    driver.panel.open_graph.show("heap")
    driver.key(Qt.Key.Key_L)
    rects = {node.id: node_rect(node) for node in driver.graph.nodes}
    assert not any(a.intersects(b) for a, b in combinations(rects.values(), 2))
    assert all(rects[start[0]].right() < rects[end[0]].left() for start, end in wires)
    assert rects["c"].top() < rects["d"].top()
    document.undo()
    assert driver.graph == graph


def test_the_view_pans_and_zooms_about_the_mouse(chain):
    start = chain.title("increment")
    chain.drag(QPoint(700, 500), QPoint(760, 470), Qt.MouseButton.MiddleButton)
    at = chain.title("increment")
    assert at == start + QPoint(60, -30)
    no_button, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
    wheel = QWheelEvent(at, at, QPoint(), QPoint(0, 360), no_button, PLAIN, phase, False)
    QApplication.sendEvent(chain.canvas.viewport(), wheel)
    assert chain.canvas.zoom == pytest.approx(1.15**3)
    assert (chain.title("increment") - at).manhattanLength() <= 3


def test_a_dragged_slot_becomes_a_reference_or_fills_an_input(chain):
    drop(chain, "ball", QPoint(300, 500))
    drop(chain, "ball", chain.field("increment.slot"))
    drop(chain, "gate", chain.field("on_contact_start.collider"))
    assert [(node.type, node.inputs) for node in chain.graph.nodes] == [
        ("OnContactStart", {"collider": ".zone"}),
        ("Increment", {"slot": "ball"}),
        ("SlotReference", {"slot": "ball"}),
    ]
    assert chain.graph_scene.nodes["slot_reference"].state.fields["slot"][0] == "Ball"


def test_a_broken_graph_is_shown_with_its_errors_and_kept_whole(driver, document):
    nodes = (Node("a", "OnStrat"), Node("b", "DestroySlot", {"slot": "bal"}))
    graph = Graph(nodes=nodes, wires=(("a.next", "b.run"),))
    document.apply("Add", SetField(None, ("graphs", "old"), graph))
    driver.panel.open_graph.show("old")
    assert 'Did you mean "OnStart"?' in driver.graph_scene.nodes["a"].state.note
    assert 'Did you mean "ball"?' in driver.graph_scene.nodes["b"].state.note
    assert driver.panel.bar.status.text() == "2 nodes with an error"
    driver.set_input("b.slot", "ball")
    assert not driver.graph_scene.nodes["b"].state.note
    assert (driver.graph.wires, driver.node("a").type) == (graph.wires, "OnStrat")


def test_a_node_that_goes_as_the_view_scrolls_leaves_nothing_on_the_screen(driver):
    def on_screen():
        gui.settle()
        return driver.panel.screen().grabWindow(driver.panel.winId()).toImage()

    driver.add("on step", 300, 200)
    driver.add("on start", 300, 40)
    driver.click(driver.title("on_step"))
    on_screen()
    driver.key(Qt.Key.Key_Delete)
    driver.canvas.pan_by(QPointF(0, -100))
    left = on_screen()
    driver.canvas.viewport().update()
    assert left == on_screen()
