import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from tangency.scene.components import Body, CharacterController, Collider
from tangency.scene.edits import AddSlots, RemoveSlots, SetField
from tangency.scene.placement import world_matrix
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency_editor.document.document import Document
from tangency_editor.inspector.panel import Inspector
from tangency_editor.panels.outliner import Outliner
from tangency_editor.panels.slot_tree import EYE, LOCK, NAME, PAGE
from tangency_editor.widgets.layouts import row
from tests.editor import gui
from tests.editor.gui import CTRL, SHIFT, click, drag_and_drop, press, settle, write


@pytest.fixture
def document():
    document = Document()
    slots = (
        Slot("cart", "Cart", position=(4, 0, 0), rotation=(0, 1, 0, 0), scale=(2, 2, 2)),
        Slot("wheel", "Wheel", parent="cart", tags=("round",), components=(Body(),)),
        Slot("coin", "<b>Coin", position=(0, 1, 0), components=(Collider(type="Trigger"),)),
        Slot("hero", components=(Collider(profile="Engine.Pawn"), CharacterController())),
    )
    document.apply("", AddSlots(slots))
    document.open(document.scene)
    return document


@pytest.fixture
def outliner(document, show):
    return show(Outliner(document), 260, 500)


def spot(outliner, slot_id, column=NAME):
    tree = outliner.tree
    settle()
    return tree.viewport(), tree.visualRect(tree.indexFromItem(tree.rows[slot_id], column)).center()


def listed(outliner):
    settle()
    return list(outliner.tree.rows)


def test_clicks_select_with_ctrl_and_shift_and_the_void_clears(document, outliner):
    click(*spot(outliner, "hero"))
    click(*spot(outliner, "cart"), CTRL)
    assert document.selection.ids == ("hero", "cart")
    click(*spot(outliner, "coin"))
    click(*spot(outliner, "hero"), SHIFT)
    assert document.selection.ids == ("coin", "hero")
    click(outliner.tree.viewport(), QPoint(50, 300))
    assert not document.selection


def test_selecting_elsewhere_opens_the_branch(document, outliner):
    assert "wheel" not in listed(outliner)
    document.selection.set(["wheel"])
    assert [item.slot_id for item in outliner.tree.selectedItems()] == ["wheel"]


@pytest.mark.parametrize(
    "query, found",
    [
        ("WHE", ["wheel"]),
        ("round", ["wheel"]),
        ("trigger", ["coin"]),
        ("pawn", ["hero"]),
        ("has:body", ["wheel"]),
        ("name:trigger", []),
        ("profile:engine type:static", ["hero"]),
    ],
)
def test_search(document, outliner, query, found):
    click(outliner.search)
    write(query)
    assert listed(outliner) == found
    press("Return")
    assert list(document.selection) == found


def test_rename_in_place_and_names_stay_text(document, outliner):
    assert "&lt;b&gt;Coin" in outliner.tree.rows["coin"].toolTip(NAME)
    click(*spot(outliner, "coin"))
    outliner.rename()
    write("Gem")
    press("Return")
    assert document.scene.slot("coin").name == outliner.tree.rows["coin"].text(NAME) == "Gem"
    document.undo()
    assert outliner.tree.rows["coin"].text(NAME) == "<b>Coin"


def test_hide_and_lock_leave_the_scene_and_selection_alone(document, outliner):
    click(*spot(outliner, "cart", EYE))
    click(*spot(outliner, "coin", LOCK))
    assert (document.hidden.ids, document.locked.ids) == (("cart",), ("coin",))
    click(*spot(outliner, "cart", EYE))
    assert not (document.hidden or document.selection or document.modified)


def test_dragging_onto_a_slot_reparents_and_keeps_the_world_pose(document, outliner):
    before = world_matrix(document.scene, "coin")
    drag_and_drop(*spot(outliner, "coin"), lambda: spot(outliner, "cart"))
    assert document.scene.slot("coin").parent == "cart"
    assert document.scene.slot("coin").position == pytest.approx((2, 0.5, 0))
    assert world_matrix(document.scene, "coin") == pytest.approx(before)
    assert len(document.history.done) == 1


def test_dragging_between_rows_reorders(document, outliner):
    def above_coin():
        tree = outliner.tree
        return tree.viewport(), QPoint(60, tree.visualItemRect(tree.rows["coin"]).top())

    drag_and_drop(*spot(outliner, "hero"), above_coin)
    assert listed(outliner) == ["cart", "hero", "coin"]
    document.undo()
    assert listed(outliner) == ["cart", "coin", "hero"]


def test_a_slot_cannot_be_dropped_into_itself(document, outliner):
    document.selection.set(["wheel"])
    drag_and_drop(*spot(outliner, "cart"), lambda: spot(outliner, "wheel"))
    assert not document.modified


def test_a_slot_dragged_to_the_inspector_fills_its_picker(document, show):
    both, outliner, inspector = QWidget(), Outliner(document), Inspector(document)
    row(outliner, inspector, on=both)
    show(both, 700, 950)
    document.selection.set(["hero"])

    def picker():
        return gui.field(inspector, "CharacterController", "slope_responses").add_button, None

    gui.settle()
    click(inspector.sections[-1].more)
    drag_and_drop(*spot(outliner, "coin"), picker)
    assert list(document.scene.slot("hero").components[1].slope_responses) == ["coin"]


def test_a_huge_scene_gets_a_page_of_rows_and_the_selected_one(document, outliner):
    document.open(Scene(Slot(f"s{index}") for index in range(20_000)))
    document.selection.set(["s19000"])
    assert listed(outliner) == [*(f"s{index}" for index in range(PAGE)), "s19000"]
    item = outliner.tree.rows["s0"]
    document.apply("Move", SetField("s0", ("position",), (1, 0, 0)))
    assert listed(outliner) and outliner.tree.rows["s0"] is item
    document.apply("Delete", RemoveSlots(("s19000",)))
    settle()
    outliner.tree.scrollToBottom()
    more = outliner.tree.topLevelItem(PAGE)
    click(outliner.tree.viewport(), outliner.tree.visualItemRect(more).center())
    assert len(listed(outliner)) == 2 * PAGE
