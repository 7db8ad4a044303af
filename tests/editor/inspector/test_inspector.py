import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from tangency.scene.components import (
    Behaviour,
    Body,
    CharacterController,
    Collider,
    Mover,
    Surface,
    Visual,
)
from tangency.scene.edits import SetField
from tangency.scene.fields import fields_of, kind_of
from tangency.scene.graphs import Graph, Node
from tangency.scene.scene import Scene
from tangency.scene.settings import Profile
from tangency.scene.shapes import Box, Capsule, Cylinder, InlineMesh, Mesh, Sphere
from tangency.scene.slot import Slot
from tangency_editor.document.document import Document
from tangency_editor.inspector.panel import Inspector
from tangency_editor.operations.components import COMPONENT_KINDS
from tangency_editor.widgets.number_text import format_number, parse_number
from tests.editor import gui
from tests.editor.gui import answering, choose, click, enter, field, mouse_held, press, row, settle

BOX = Collider(id="a.box", shape=Box((2, 4, 1)), type="Active", friction=0.9, offset=(1, 0, 0))


@pytest.fixture
def document():
    document = Document(
        Scene([Slot("a", position=(1, 2, 3)), Slot("b", "Pad", position=(5, 2, 0))])
    )
    document.apply("", SetField("a", ("components",), (BOX,)))
    document.apply("", SetField("b", ("components",), (Body(), Collider(friction=0.1))))
    document.open(document.scene)
    document.selection.set(["a"])
    return document


@pytest.fixture
def inspector(document, show):
    return show(Inspector(document), 340, 900)


def give(document, *components):
    document.apply("Give", SetField("a", ("components",), components))
    settle()


def held(document, index=0):
    return document.scene.slot("a").components[index]


def texts(widget):
    return " ".join(each.text() for each in widget.findChildren(QLabel) if each.isVisible())


def test_every_field_of_every_component_has_a_row_with_its_help(document, inspector):
    give(document, *(kind() for kind in COMPONENT_KINDS))
    for kind in COMPONENT_KINDS:
        for name, declared in fields_of(kind).items():
            if name == "key":  # The editor manages it.
                continue
            if name == "rope_end":  # Only a Rope shows it.
                continue
            found = row(inspector, kind_of(kind), name)
            assert declared.help[:12].replace("'", "&#x27;") in found.toolTip()
            label = found.label
            assert label.heightForWidth(label.width()) <= label.height(), f"{name} is clipped"
    assert inspector.scroller.widget().width() <= inspector.scroller.viewport().width()


def test_typing_a_sum_sets_one_axis(document, inspector):
    enter(field(inspector, "Slot", "position").boxes[1], "2 * (1,5 + 1)")
    assert document.scene.slot("a").position == (1, 5, 3)
    assert len(document.history.done) == 1


@pytest.mark.parametrize("text, cause", [("-1", "more than 0"), ("nan", "not a number")])
def test_a_bad_number_is_refused_with_the_reason(document, inspector, text, cause):
    notices = []
    document.notice.connect(notices.append)
    box = field(inspector, "Collider", "size").boxes[0]
    enter(box, text)
    assert cause in notices[0]
    assert box.text() == "2"
    assert not document.modified


def test_passing_through_a_field_does_not_round_it(document, inspector):
    document.apply("Move", SetField("a", ("position",), (0.123456, 0, 0)))
    click(field(inspector, "Slot", "position").boxes[0])
    press("Tab", "Return")
    assert document.scene.slot("a").position == (0.123456, 0, 0)


def test_tab_goes_in_reading_order(document, inspector):
    choose(field(inspector, "Collider", "shape").box, "Capsule")
    for text in ("7", "2", "1", "2", "3"):
        press("Tab")
        gui.write(text)
    press("Return")
    assert (held(document).shape, held(document).offset) == (Capsule(7, 2), (1, 2, 3))


def test_scrubbing_is_one_step_and_stops_at_the_range(document, inspector):
    with mouse_held(field(inspector, "Collider", "friction").boxes[0]) as move:
        for _ in range(5):
            move(-10)
        assert held(document).friction == pytest.approx(0.4)
        move(-100)
    assert held(document).friction == 0
    assert len(document.history.done) == 1


def test_escape_cancels_a_scrub(document, inspector):
    with mouse_held(field(inspector, "Slot", "position").boxes[0]) as move:
        move(30)
        assert document.scene.slot("a").position[0] == pytest.approx(1.3)
        press("Escape")
        move(10)
    assert document.scene.slot("a").position == (1, 2, 3)
    assert not document.history.done


def test_arrow_keys_nudge_a_whole_number_as_one_step(document, inspector):
    click(field(inspector, "Collider", "update_order").boxes[0])
    press("Up", "Up", "Up", "Down")
    assert held(document).update_order == 2
    assert len(document.history.done) == 1


def test_rotation_is_in_degrees_and_keeps_the_angles_typed(document, inspector):
    boxes = field(inspector, "Slot", "rotation").boxes
    enter(boxes[0], "120")
    assert document.scene.slot("a").rotation == pytest.approx((3**0.5 / 2, 0, 0, 0.5))
    assert [box.text() for box in boxes] == ["120", "0", "0"]


def test_reset_shows_only_on_a_changed_field(document, inspector):
    assert not row(inspector, "Collider", "restitution").button.isVisible()
    click(row(inspector, "Collider", "friction").button)
    assert held(document).friction == 0.5


def test_many_slots_show_mixed_values_and_change_together(document, inspector):
    document.selection.set(["a", "b"])
    boxes = field(inspector, "Slot", "position").boxes
    assert [box.text() or box.placeholderText() for box in boxes] == ["mixed", "2", "mixed"]
    assert [each.objectName() for each in inspector.sections] == ["Slot", "Collider"]
    enter(boxes[2], "7")
    enter(field(inspector, "Collider", "friction").boxes[0], "0.3")
    a, b = document.scene.slots.values()
    assert (a.position, b.position) == ((1, 2, 7), (5, 2, 7))
    assert a.colliders[0].friction == b.colliders[0].friction == 0.3
    assert len(document.history.done) == 2


def test_half_typed_text_never_lands_on_the_next_selection(document, inspector):
    click(field(inspector, "Slot", "position").boxes[0])
    gui.write("99")
    document.selection.set(["b"])
    press("Return")
    assert not document.modified


def test_trigger_is_a_view_of_type_and_brings_the_solid_type_back(document, inspector):
    tick = field(inspector, "Collider", "Trigger").box
    click(tick)
    assert held(document).type == "Trigger"
    choose(field(inspector, "Collider", "type").box, "StaticTriggerAuto")
    assert tick.isChecked()
    assert "becomes a Trigger when it moves" in texts(inspector)
    click(tick)
    assert held(document).type == "Active"
    choose(field(inspector, "Collider", "type").box, "HapticSampler")
    assert not tick.isEnabled()


def test_a_trigger_that_was_never_solid_unticks_to_static(document, inspector):
    give(document, Collider(type="Trigger"))
    document.selection.set(["a", "b"])
    tick = field(inspector, "Collider", "Trigger").box
    assert tick.checkState() == Qt.CheckState.PartiallyChecked
    click(tick)
    click(tick)
    assert [slot.colliders[0].type for slot in document.scene.slots.values()] == ["Static"] * 2


def test_switching_shape_keeps_size_and_settings(document, inspector):
    before, kinds = held(document), field(inspector, "Collider", "shape").box
    choose(kinds, "Capsule")
    assert held(document) == replace(before, shape=Capsule(height=4, radius=1))
    choose(kinds, "Mesh")
    assert isinstance(held(document).shape, Mesh)
    choose(kinds, "Cylinder")
    assert held(document) == replace(before, shape=Cylinder(height=4, radius=1))


def test_fit_to_mesh_sizes_and_centres_the_shape(document, inspector):
    model = InlineMesh(((0, 0, 0), (2, 0, 0), (0, 6, 0), (0, 0, 1)), ((0, 1, 2), (0, 2, 3)))
    give(document, Collider(), Collider(shape=Sphere()), Visual(mesh=model))
    click(inspector.sections[1].fit_button)
    click(inspector.sections[2].fit_button)
    assert (held(document).shape, held(document).offset) == (Box((2, 6, 1)), (1, 3, 0.5))
    assert held(document, 1).shape == Sphere(3)


def test_components_are_added_moved_and_removed(document, inspector):
    def kinds():
        return [kind_of(each) for each in document.scene.slot("a").components]

    click(inspector.add_button)
    gui.choose_in_menu("Body")
    assert kinds() == ["Collider", "Body"]
    click(inspector.sections[2].up)
    assert kinds() == ["Body", "Collider"]
    click(inspector.sections[2].remove)
    assert kinds() == ["Body"]


def test_a_slot_is_picked_for_an_override_which_can_be_removed(document, inspector):
    give(document, CharacterController())
    click(field(inspector, "CharacterController", "launch_responses").add_button)
    gui.write("pad")
    press("Return")
    choose(field(inspector, "CharacterController", "Pad").box, "Bounce")
    assert held(document).launch_responses == {"b": "Bounce"}
    click(row(inspector, "CharacterController", "Pad").button)
    assert held(document).launch_responses == {}


def test_picking_a_parent_keeps_the_world_pose(document, inspector):
    click(field(inspector, "Slot", "parent").button)
    press("Down", "Return")
    assert (document.scene.slot("a").parent, document.scene.slot("a").position) == ("b", (-4, 0, 3))


def test_lists_optional_values_and_colours(document, inspector):
    give(document, Mover(), Surface(), Visual())
    click(field(inspector, "Mover", "waypoints").add_button)
    enter(field(inspector, "Mover", "Waypoint 1").boxes[1], "3")
    click(field(inspector, "Surface", "max_slope").tick)
    enter(field(inspector, "Surface", "max_slope").inner.boxes[0], "30")
    click(field(inspector, "Visual", "color").tick)
    enter(field(inspector, "Visual", "color").inner.box, "#ff0033")
    mover, surface, visual = document.scene.slot("a").components
    assert (mover.waypoints, surface.max_slope, visual.color) == (((0, 3, 0),), 30, (1, 0, 0.2))


def test_with_nothing_selected_it_edits_the_scene(document, inspector):
    document.selection.clear()
    click(field(inspector, "Physics", "ground").box)
    with answering(gui.typing("lives")):
        click(field(inspector, "Scene Variables", "variables").add_button)
    for text, value in [("3", 3), ('"3"', "3"), ("[1, 2]", (1, 2)), ("<b>hi", "<b>hi")]:
        enter(field(inspector, "Scene Variables", "lives").box, text)
        assert document.scene.settings.variables == {"lives": value}
    assert document.scene.settings.physics.ground


def test_a_pure_sensor_and_a_component_that_is_not_saved_are_marked(document, inspector):
    document.apply("", SetField(None, ("profiles", "Game.Ghost"), Profile("Overlap")))
    assert "Pure sensor" not in texts(inspector)
    choose(field(inspector, "Collider", "profile").box, "Game.Ghost")
    click(field(inspector, "Collider", "persistent").box)
    assert "Pure sensor" in texts(inspector)
    assert "not saved" in texts(inspector)


@pytest.mark.parametrize("reference", ["a.box", ".box"])
def test_graphs_follow_a_collider_to_its_new_id(document, inspector, reference):
    give(document, BOX, Behaviour(graph="g"))
    graph = Graph(nodes=(Node("n", "OnContactStart", {"collider": reference}),))
    document.apply("", SetField(None, ("graphs", "g"), graph))
    enter(field(inspector, "Collider", "id").box, "zone")
    assert document.scene.settings.graphs["g"].nodes[0].inputs == {"collider": "zone"}


def test_a_missing_mesh_is_named_as_such(document, inspector):
    give(document, Collider(shape=Mesh("nowhere.glb")))
    assert "no such file" in texts(inspector)


@pytest.mark.parametrize("text", ["", "1/0", "9**9**9", "__import__('os')", "1e999", "(" * 500])
def test_only_arithmetic_is_a_number(text):
    assert parse_number(text) is None


def test_numbers_are_shown_short_but_never_as_a_false_zero():
    values = [100, -0.0, 0.30000004, 0.0004, -1e-12]
    assert list(map(format_number, values)) == ["100", "0", "0.3", "0.0004", "0"]
