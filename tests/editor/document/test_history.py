import pytest

from tangency.scene.components import Visual
from tangency.scene.edits import AddSlots, RemoveSlots, SetField
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency_editor.document.document import Document


@pytest.fixture
def document():
    return Document(Scene([Slot("a"), Slot("b", parent="a"), Slot("c")]))


def move(x):
    return SetField("a", ("position",), (x, 0, 0))


def labels(document):
    return [step.label for step in document.history.done]


def test_a_drag_of_200_events_is_one_small_step(document):
    drag = document.gesture("Move")
    for x in range(1, 201):
        drag.update([move(x)])
    assert document.modified
    drag.end()
    assert labels(document) == ["Move"]
    assert len(document.history.done[0].inverses) == 1
    document.undo()
    assert document.scene.slot("a").position == (0, 0, 0)
    assert not document.modified
    document.redo()
    assert document.scene.slot("a").position == (200, 0, 0)


def test_undo_in_mid_drag_cancels_the_drag(document):
    document.apply("First", move(1))
    drag = document.gesture("Move")
    drag.update([move(2)])
    document.undo()
    assert not drag.update([move(3)])
    drag.end()
    assert document.scene.slot("a").position == (1, 0, 0)
    assert labels(document) == ["First"]


def test_a_drag_that_is_never_ended_does_not_swallow_the_next_edit(document):
    document.gesture("Move").update([move(2)])
    document.apply("Delete", RemoveSlots(("c",)))
    assert labels(document) == ["Move", "Delete"]


def test_repeats_merge_and_a_round_trip_disappears(document):
    for x in (1, 2):
        document.apply("Nudge", move(x), merge_key="x")
    assert labels(document) == ["Nudge"]
    document.apply("Nudge", move(0), merge_key="x")
    assert labels(document) == []
    assert not document.modified


def test_a_no_op_keeps_redo_but_a_change_of_type_is_a_change(document):
    document.apply("One", SetField(None, ("variables", "n"), 1))
    document.apply("True", SetField(None, ("variables", "n"), True))
    document.undo()
    document.apply("Nothing", move(0))
    document.redo()
    assert document.scene.settings.variables["n"] is True


def test_an_inner_transaction_rolls_back_alone(document):
    with document.transaction("Outer"):
        document.apply("", move(1))
        with pytest.raises(SceneError), document.transaction("Inner"):
            document.apply("", move(2))
            document.apply("", RemoveSlots(("nobody",)))
        assert document.scene.slot("a").position == (1, 0, 0)
    assert labels(document) == ["Outer"]


def test_deleting_names_the_children_and_undo_selects_again(document):
    heard = []
    document.edited.connect(heard.extend)
    document.selection.set(["b", "c"])
    document.apply("Delete", RemoveSlots(("a",)))
    assert heard == [RemoveSlots(("a", "b"))]
    assert document.selection.ids == ("c",)
    document.undo()
    assert document.selection.ids == ("b", "c")


def test_nothing_merges_into_a_saved_step(document, tmp_path):
    document.apply("Nudge", move(1), merge_key="x")
    document.save(tmp_path / "a.scene.json")
    document.apply("Nudge", move(2), merge_key="x")
    assert document.modified
    document.undo()
    assert not document.modified


def test_paths_stay_true_when_undoing_past_a_save_as(tmp_path):
    document = Document(Scene(folder=tmp_path))
    document.apply("Add", AddSlots((Slot("m", components=(Visual(mesh="m.obj"),)),)))
    document.apply("Delete", RemoveSlots(("m",)))
    (tmp_path / "deeper").mkdir()
    document.save(tmp_path / "deeper" / "a.scene.json")
    document.undo()
    assert document.scene.slot("m").components[0].mesh == "../m.obj"
