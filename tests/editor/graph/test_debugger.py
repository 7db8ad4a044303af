import pytest
from PySide6.QtCore import QPoint, Qt

import tangency
from tangency_editor.graph.wire_item import FLASH
from tangency_editor.operations.graph_attachments import attach_edits

IMPULSE = ("on_contact_start.next", "log.run")
DATA = ("on_contact_start.other_slot", "log.text")


@pytest.fixture
def play(driver, document):
    """Builds a graph that logs who enters, and plays it as the play process would."""
    driver.add("contact start", 40, 60)
    driver.add_from("on_contact_start.next", "log", across=160)
    driver.wire(*DATA)
    with tangency.World(document.scene, watch=True) as world:
        sent = []
        driver.panel.debug_changed.connect(world.behaviours.debug)
        document.edited_live.connect(lambda edits: (world.apply(*edits), sent.extend(edits)))

        def play(steps):
            if not document.playing:
                document.begin_play()
            for _ in range(steps):
                world.step()
                document.show_frame(world.frame(), len(sent))
                if document.frame.activity.paused_at:
                    break
            return world

        yield play


def color_on(driver, wire):
    point = driver.at(driver.graph_scene.wires[wire].path.pointAtPercent(0.2))
    return driver.canvas.viewport().grab().toImage().pixelColor(point).name()


def test_wires_flash_and_show_their_last_value(driver, document, play, qtbot):
    play(5)
    assert driver.graph_scene.wires[DATA].label.text == ""
    while not driver.graph_scene.wires[IMPULSE].glow and document.frame.step < 60:
        play(1)
    assert color_on(driver, IMPULSE) == FLASH
    assert driver.graph_scene.wires[DATA].label.text == "ball"
    at_input = driver.canvas.mapToScene(driver.input("log.text"))
    assert driver.canvas.help_at(at_input) == "text: text\nLast value: ball"
    qtbot.waitUntil(lambda: not driver.graph_scene.wires[IMPULSE].glow, timeout=30_000)
    assert color_on(driver, IMPULSE) != FLASH
    assert driver.graph_scene.wires[IMPULSE].label.text == "1\N{MULTIPLICATION SIGN}"
    document.end_play()
    assert driver.graph_scene.wires[DATA].label.text == ""


def test_values_are_those_of_the_selected_instance(driver, document, play):
    play(1)
    document.apply("Attach", *attach_edits(document.scene, "Gate", ["ball"]))
    play(30)
    assert driver.graph_scene.wires[DATA].label.text == "ball"
    document.selection.set(["ball"])
    assert driver.graph_scene.wires[DATA].label.text == "gate"
    assert driver.panel.bar.instances.currentText() == "Ball"


def test_a_breakpoint_pauses_and_shows_the_inputs(driver, play):
    item = driver.graph_scene.nodes["log"]
    driver.click(driver.at(item.mapToScene(item.geometry.breakpoint_at)))
    # The ball falls 0.25 m to the trigger, which takes 0.226 s.
    assert play(60).step_count == pytest.approx(14, abs=1)
    assert item.state.note == "Paused here, on Gate\ntext = ball"
    assert driver.panel.bar.status.text() == "Paused at a breakpoint"
    driver.key(Qt.Key.Key_F9)
    play(1)
    assert (item.state.note, item.state.breakpoint) == ("", False)


def test_a_fault_is_pinned_until_an_edit_in_play_mends_it(driver, document, play):
    play(1)
    authored = document.authored.copy()
    driver.add("on step", 40, 400)
    driver.add_from("on_step.next", "increment", across=300)
    driver.add("divide", 150, 520)
    driver.set_input("divide.b", "0")
    driver.wire("divide.result", "increment.amount")
    play(2)
    assert driver.graph_scene.nodes["divide"].state.note == "On Gate, step 2: cannot divide by zero"
    driver.drag(driver.title("divide"), driver.title("divide") + QPoint(0, 20))
    assert driver.graph_scene.nodes["divide"].state.note

    driver.set_input("divide.b", "4")
    play(2)
    variables = driver.panel.variables
    assert driver.graph_scene.nodes["divide"].state.note == ""
    assert variables.row(variables.shared, "count").text(1) == "0.5"
    document.end_play()
    assert (document.scene, len(driver.graph_scene.nodes)) == (authored, 2)
