import pytest

from tangency.scene.edits import AddSlots, RemoveSlots, SetField
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency.world.world import World
from tangency_editor.document.document import Document


@pytest.fixture
def playing():
    document = Document(Scene([Slot("a"), Slot("b")]))
    document.begin_play()
    with World(document.authored, watch=True) as world:
        yield document, world


def test_an_edit_shows_at_once_and_outlasts_frames_that_predate_it(playing):
    document, world = playing
    edits = AddSlots((Slot("c"),)), SetField("a", ("name",), "Mine")
    document.apply("Edit", *edits)
    world.slot("b").destroy()
    world.step()
    document.show_frame(world.frame(), edits_seen=0)
    assert [slot.label for slot in document.scene.slots.values()] == ["Mine", "c"]
    world.apply(*edits)
    document.show_frame(world.frame(), edits_seen=2)
    assert document.scene == world.scene
    assert document.end_play().edits == edits
    assert document.scene == Scene([Slot("a"), Slot("b")])
    assert not document.modified


def test_an_edit_that_the_simulation_refused_is_taken_back(playing):
    document, world = playing
    document.apply("Edit", RemoveSlots(("a",)))
    document.show_frame(world.frame(), edits_seen=1)
    assert list(document.scene.slots) == ["a", "b"]


def test_undoing_an_edit_to_a_destroyed_slot_says_why_not(playing):
    document, world = playing
    notices, edit = [], SetField("a", ("name",), "Mine")
    document.notice.connect(notices.append)
    document.selection.set(["a"])
    document.apply("Rename", edit)
    world.apply(edit)
    world.slot("a").destroy()
    world.step()
    document.show_frame(world.frame(), edits_seen=1)
    assert not document.selection
    document.undo()
    assert "Rename cannot be taken back" in notices[0]
