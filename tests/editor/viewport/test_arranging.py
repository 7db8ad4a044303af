"""Group, align, distribute, mirror and array, through their menu and keys."""

import numpy as np
import pytest

from tangency.geometry.transforms import from_euler
from tangency.scene.components import Mover
from tangency.scene.scene_file import scene_text
from tangency.scene.shapes import Box, Ramp
from tangency.scene.slot import Slot
from tangency_editor.operations.arrays import along_line, make_array
from tangency_editor.viewport.tools import Tool
from tests.editor import gui
from tests.editor.render.builders import collider_slot
from tests.editor.viewport.driver import Key, Modifier
from tests.editor.viewport.test_graph_links import PLATE_WITH_DOOR

ROW = (
    collider_slot("a", (0, 0.5, 0)),
    collider_slot("c", (9, 2, 0), Box((3, 4, 1))),
    collider_slot("b", (2, 3, 0), Box((2, 1, 1))),
)


def with_all_selected(open_on, *slots):
    view = open_on(*slots)
    view.document.selection.set(view.document.scene.children(None))
    return view


def arrange(view, *texts):
    menu = view.panel.commands.arrange_menu
    menu.popup(view.panel.mapToGlobal(view.panel.rect().center()))
    gui.choose_in_menu(*texts)


def places(view, slot_ids=None):
    matrices = map(view.document.world_matrix, slot_ids or view.selected)
    return [tuple(each[:3, 3].round(6) + 0.0) for each in matrices]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (("Align", "Align Y minimum"), [(0, 0.5, 0), (9, 2, 0), (2, 0.5, 0)]),
        (("Align", "Align Y maximum"), [(0, 3.5, 0), (9, 2, 0), (2, 3.5, 0)]),
        (("Align", "Align X centre"), [(5, 0.5, 0), (5, 2, 0), (5, 3, 0)]),
        (("Distribute", "Distribute along X"), [(0, 0.5, 0), (9, 2, 0), (4, 3, 0)]),
        (("Mirror", "Mirror along X"), [(10, 0.5, 0), (1, 2, 0), (8, 3, 0)]),
    ],
)
def test_slots_are_arranged_by_their_bounds(open_on, texts, expected):
    view = with_all_selected(open_on, *ROW)
    arrange(view, *texts)
    assert places(view) == expected and len(view.document.history.done) == 1


def test_too_few_slots_are_refused_with_the_reason(open_on):
    view, notices = with_all_selected(open_on, *ROW[:2]), []
    view.document.notice.connect(notices.append)
    arrange(view, "Distribute", "Distribute along X")
    assert notices == ["Distribute along X: select at least 3 slots that are not locked"]


def test_a_mirror_reflects_shapes_and_paths_and_twice_changes_nothing(open_on):
    turn = tuple(from_euler((0, 30, 0)).tolist())
    lift = collider_slot("lift", (1, 0, 0), Ramp(), Mover(waypoints=((1, 2, 3),)), rotation=turn)
    view = with_all_selected(open_on, lift)
    render_scene = view.panel.presenter.render_scene
    before = render_scene.mesh(0).vertices
    arrange(view, "Mirror", "Mirror along Z")
    middle = (before.min(axis=0) + before.max(axis=0)) * (0, 0, 1)
    assert render_scene.mesh(0).vertices == pytest.approx(before * (1, 1, -1) + middle)
    assert view.document.scene.slot("lift").components[1].waypoints == ((1, 2, -3),)
    arrange(view, "Mirror", "Mirror along Z")
    again = view.document.scene.slot("lift")
    assert again.scale == (1, 1, 1) and again.rotation == pytest.approx(turn)


def test_grouping_and_ungrouping_keep_every_pose(open_on):
    view = open_on(
        Slot("p", position=(1, 0, 0), rotation=(0, 1, 0, 0)),
        collider_slot("a", (-1, 1.5, 0), parent="p"),
        collider_slot("b", (-4.2, 2, 0), parent="p"),
    )
    view.document.selection.set(["a", "b"])
    view.tap(Key.Key_G, Modifier.ControlModifier)
    scene = view.document.scene
    assert view.selected == ("group",) and scene.slot("group").parent == "p"
    assert places(view, ["group", *scene.children("group")]) == [
        (3.5, 1, 0),
        (2, 1.5, 0),
        (5.2, 2, 0),
    ]
    view.tap(Key.Key_G, Modifier.ControlModifier | Modifier.ShiftModifier)
    assert list(scene.children("p")) == ["a", "b"] and places(view) == [(2, 1.5, 0), (5.2, 2, 0)]
    assert len(view.document.history.done) == 2


def test_an_array_is_previewed_as_it_is_typed_and_made_in_one_step(open_on):
    view = with_all_selected(open_on, collider_slot("a", (-2, 0, 2)))
    authored, bar = scene_text(view.document.scene), view.panel.hud.array_bar
    view.tap(Key.Key_D, Modifier.ShiftModifier)
    ghost = view.color_at((4.2, 0.2, 2))
    gui.click(bar.count)
    gui.press("Ctrl+A")
    gui.write("3")
    assert view.color_at((4.2, 0.2, 2))[2] < ghost[2] - 25
    assert scene_text(view.document.scene) == authored
    gui.press("Return")
    assert places(view) == [(-2, 0, 2), (0, 0, 2), (2, 0, 2)]
    assert view.panel.toolbox.tool is Tool.MOVE and not bar.isVisible()
    view.document.undo()
    assert scene_text(view.document.scene) == authored


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("Grid", [(x, 0, z) for z in (0, 2, 4) for x in (0, 2, 4)]),
        ("Circle", [(0, 0, 0), (3, 0, -3), (0, 0, -6), (-3, 0, -3)]),
    ],
)
def test_an_array_in_a_grid_or_a_circle(open_on, pattern, expected):
    view = with_all_selected(open_on, collider_slot("a"))
    bar = view.panel.hud.array_bar
    arrange(view, "Array")
    bar.count.setValue(4)
    gui.choose(bar.pattern, pattern)
    gui.click(bar.create_button)
    assert places(view) == expected
    if pattern == "Circle":  # Each still faces the centre.
        assert view.document.world_matrix("a2")[:3, 2] == pytest.approx((1, 0, 0))


def test_each_copy_in_an_array_is_wired_to_its_own_parts(open_on):
    view = open_on(*PLATE_WITH_DOOR.slots.values(), settings=PLATE_WITH_DOOR.settings)
    make_array(view.document, ["plate", "door"], along_line(4, (0, 0, 3)))
    links = view.panel.links.links
    assert len(links) == 4
    for link in links:
        assert np.subtract(*places(view, link)).tolist() == [-4, 0, 0]
