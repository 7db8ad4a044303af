from dataclasses import replace

from tangency.scene.components import Visual
from tangency.scene.edits import SetField
from tangency.scene.shapes import Box
from tests.editor.render.builders import TRIGGER, collider_slot

LEVEL = collider_slot("a", (-2, 0, 0)), collider_slot("b", (2, 0, 0))


def zone(width, alpha):
    shape = Box((width, 3, width))
    looks = Visual(shape=Box((width, 0.1, width)), color=(0.9, 0.2, 0.15, alpha))
    return collider_slot("zone", (0, -0.5, 0), shape, looks, collider={"type": TRIGGER})


def test_it_is_only_outlined_until_it_is_made_small(open_on):
    view = open_on(*LEVEL, zone(40, 0.7))
    seen = view.color_at((0.3, 0, 0.3))
    view.document.hidden.set(["zone"])
    assert (view.color_at((0.3, 0, 0.3)) == seen).all()
    view.document.hidden.clear()
    view.document.apply("Scale", SetField("zone", ("scale",), (0.1, 1, 0.1)))
    assert view.color_at((0.3, 0, 0.3))[0] > seen[0] + 60


def test_it_takes_no_box_selection_or_click_and_does_not_decide_the_framing(open_on):
    view = open_on(*LEVEL, zone(40, 1))
    view.drag((20, 20), (500, 330))
    assert view.selected == ("a", "b")
    view.document.selection.clear()
    view.click((2, 0.3, 0))
    assert view.selected == ("b",)
    view.panel.commands.frame_everything()
    framed = view.camera
    view.document.hidden.set(["zone"])
    view.panel.presenter.set_camera(replace(framed, distance=99))
    view.panel.commands.frame_everything()
    assert view.camera.distance == framed.distance < 10
