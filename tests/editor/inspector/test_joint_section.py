import pytest

from tangency import Body, Joint, Scene, Slot
from tangency_editor.document.document import Document
from tangency_editor.fields.field_editor import FieldRow
from tangency_editor.inspector.panel import Inspector
from tests.editor.gui import choose, click, enter, field, settle

HINGE = Joint(limits=(-90, 90), motor_speed=30, break_force=50)
ROPE = Joint("Rope", rope_end=(3, 4, 0))


@pytest.fixture
def document():
    document = Document(
        Scene([Slot("a", components=(Body(), HINGE)), Slot("b", components=(ROPE,))])
    )
    document.selection.set(["a"])
    return document


@pytest.fixture
def inspector(document, show):
    return show(Inspector(document), 340, 900)


def shown(inspector):
    settle()
    rows = inspector.sections[-1].findChildren(FieldRow)
    return {each.objectName(): each.editor.binding.field.unit for each in rows if each.isVisible()}


def test_a_change_of_type_changes_the_units_and_drops_numbers_in_the_old_ones(document, inspector):
    assert (shown(inspector)["limits"], shown(inspector)["motor_force"]) == ("°", "N m")
    choose(field(inspector, "Joint", "type").box, "Slider")
    assert (shown(inspector)["limits"], shown(inspector)["motor_force"]) == ("m", "N")
    assert document.scene.slot("a").enabled(Joint) == Joint("Slider", break_force=50)
    document.undo()
    assert document.scene.slot("a").enabled(Joint) == HINGE
    choose(field(inspector, "Joint", "type").box, "Fixed")
    assert [*shown(inspector)] == ["type", "other", "anchor", "break_force", "collide"]


def test_a_ropes_length_starts_as_authored(document, inspector):
    document.selection.set(["b"])
    click(field(inspector, "Joint", "Length").tick)
    assert document.scene.slot("b").enabled(Joint).limits == (0, 5)
    enter(field(inspector, "Joint", "Length").inner.boxes[0], "6")
    assert document.scene.slot("b").enabled(Joint).limits == (0, 6)


def test_joints_of_two_types_show_what_they_share(document, inspector):
    document.selection.set(["a", "b"])
    assert [*shown(inspector)] == ["type", "other", "anchor", "break_force", "collide"]
