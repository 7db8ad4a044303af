import math

import pytest

from tangency.player.user_input import UserInput
from tangency.scene.edits import SetField
from tangency.scene.presets import player_slots
from tangency.scene.shapes import Box
from tangency.world.world import World
from tangency_editor.viewport.jump_arcs import Jump
from tangency_editor.viewport.jump_tool import JUMP_COLORS
from tests.editor.render.builders import collider_slot, coloured
from tests.editor.viewport.driver import Key

SOLID = {"character_collider": True}
FLOOR = collider_slot("floor", (0, -0.5, 0), Box((10, 1, 10)), collider=SOLID)
PLAYER = player_slots("hero", (-4, 0, -2))


@pytest.fixture
def jumping(open_on):
    def jumping(*slots):
        view = open_on(FLOOR, *slots)
        view.tap(Key.Key_J)
        return view, view.panel.jump_tool

    return jumping


def point_at(view, place):
    view.move((1, 1))  # Qt drops a move to where the last test left the mouse.
    view.move(place)
    view.settle()


def test_a_running_jump_is_the_one_that_the_user_makes_in_play(jumping):
    view, tool = jumping(*PLAYER)
    view.drag((-3, 0, 0), (2, 0, 0))
    arc = tool.arcs[Jump.RUNNING]
    with World(view.document.scene) as world:
        world.set_input(UserInput(move=(0, 0, 1), yaw=-90))
        world.step(10)
        world.set_input(UserInput(move=(0, 0, 1), yaw=-90, jump=True))
        feet = [world.slot("hero").position]
        while len(feet) < 3 or feet[-1][1] > 0.01:
            world.step()
            feet.append(world.slot("hero").position)
    assert arc.length == pytest.approx(math.dist(feet[0], feet[-1]), abs=0.07)
    assert arc.height == pytest.approx(max(each[1] for each in feet), abs=0.01)
    assert arc.end == pytest.approx((-3 + arc.length, 0, 0), abs=0.1)
    assert tool.arcs[Jump.UP].length < 0.01 < tool.arcs[Jump.STANDING].length < arc.length
    shown = [each.text() for each in view.panel.hud.labels.captions if each.isVisible()]
    assert {f"Running {arc.length:.2f} m", f"{arc.height:.2f} m high"} < set(shown)
    assert coloured(view.picture(), JUMP_COLORS[Jump.RUNNING]).sum() > 100
    assert not view.selected


def test_the_arcs_follow_the_mouse_until_pinned_and_then_follow_edits(jumping):
    ledge = collider_slot("ledge", (2, 0.5, 0), Box((4, 1, 2)), collider=SOLID)
    view, tool = jumping(ledge, *PLAYER)
    point_at(view, (-1, 0, 3))
    assert tool.arcs[Jump.UP].points[0] == pytest.approx((-1, 0, 3), abs=0.05)
    view.drag((-3, 0, 0), (-1, 0, 0))
    point_at(view, (-1, 0, 3))
    assert "1.00 m up" in view.panel.hud.report.text()
    view.document.apply("Weaken", SetField("hero", ("components", 0, "jump_speed"), 2.0))
    view.settle()
    assert tool.arcs[Jump.RUNNING].end[0] < 0
    view.tap(Key.Key_Escape)
    view.drag((4.5, 0, 3), (4.9, 0, 3))
    assert "no landing" in view.panel.hud.report.text()
    view.tap(Key.Key_W)
    assert not any(each.isVisible() for each in view.panel.hud.labels.captions)


@pytest.mark.parametrize(("slots", "why"), [((), "no user"), (PLAYER, "cannot stand here")])
def test_with_no_jump_to_show_it_says_why(jumping, slots, why):
    view, tool = jumping(collider_slot("ghost", (0, 3, 0), Box((2, 0.2, 2))), *slots)
    point_at(view, (0, 3.1, 0))
    assert not tool.arcs
    assert why in view.panel.hud.report.text()
