"""Keep Changes takes what the user did in play, and nothing that the game did."""

import pytest

from tangency.scene.components import Collider, Mover, Visual
from tangency.scene.edits import AddComponent, RemoveSlots, SetField, apply_edits
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency.world.world import World
from tangency_editor.document.document import Document
from tangency_editor.operations.hierarchy import move_slots

MOVER = Mover(waypoints=((0, 3, 0),), mode="OpenClose", speed=100)
DOOR = Slot("door", position=(1, 0, 0), tags=("shut",), components=(Collider(), MOVER))


@pytest.fixture
def document():
    """In play, the door has opened, been painted and grown, and changed its tags."""
    document = Document(Scene([DOOR, Slot("frame", position=(5, 0, 0))]))
    document.begin_play()
    with World(document.authored, watch=True) as world:
        door = world.slot("door")
        door.component("Mover").open = True
        door.color, door.scale, door.tags = (1, 0, 0), (2, 2, 2), ("open",)
        world.step(10)
        document.show_frame(world.frame())
    return document


def kept(document):
    edits, left_out = document.end_play()
    scene = document.authored.copy()
    apply_edits(scene, edits)
    return scene.slot("door"), left_out


def test_an_added_component_comes_alone_with_the_later_edits_to_it(document):
    document.apply("Add", AddComponent("door", Visual()))
    document.apply("Paint", SetField("door", ("components", 3, "color"), (0, 0, 1)))
    document.apply("Paint the game's", SetField("door", ("components", 2, "color"), (0, 1, 0)))
    door, left_out = kept(document)
    assert (door.components[1].open, len(door.components), left_out) == (False, 3, 1)
    assert door.components[2].color == (0, 0, 1)


def test_only_the_parts_of_a_value_that_were_changed_are_kept(document):
    values = {"position": (4, 3, 0), "scale": (2, 5, 2), "tags": ("open", "heavy")}
    document.apply("Set", *(SetField("door", (name,), to) for name, to in values.items()))
    door, _ = kept(document)
    assert (door.position, door.scale, door.tags) == ((4, 0, 0), (1, 5, 1), ("shut", "heavy"))


@pytest.mark.parametrize(
    "edit", [RemoveSlots(("door",)), SetField("door", ("components", 1, "open"), False)]
)
def test_what_was_undone_leaves_nothing_to_keep(document, edit):
    document.apply("Edit", edit)
    document.undo()
    assert document.end_play().edits == ()


def test_a_new_parent_keeps_the_authored_pose(document):
    move_slots(document, ["door"], "frame")
    door, _ = kept(document)
    assert (door.parent, door.position, door.scale) == ("frame", (-4, 0, 0), (1, 1, 1))
