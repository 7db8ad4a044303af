"""The overlap preview and the ray probe, with real physics and no Play."""

import pytest
from PySide6.QtCore import QPoint

from tangency.scene.components import Body
from tangency.scene.edits import RemoveSlots, SetField
from tangency.scene.presets import player_slots
from tangency.scene.settings import Profile
from tangency.scene.shapes import Box, Mesh, Sphere
from tangency_editor.render.frame_drawing import CONTACT_COLORS, HIT_COLOR
from tangency_editor.viewport.tools import Tool
from tests.editor.gui import choose
from tests.editor.render.builders import TRIGGER, collider_slot, coloured
from tests.editor.viewport.driver import Button, Key

FLOOR = collider_slot("floor", (0, -0.5, 0), Box((12, 1, 12)), name="Floor")
ZONE = collider_slot("zone", (3, 1.5, 0), Box((2, 2, 2)), collider={"type": TRIGGER}, name="Zone")


def report(view):
    view.settle()
    label = view.panel.hud.report
    return label.text() if label.isVisible() else ""


def test_what_the_selection_touches_follows_a_drag(open_on):
    view = open_on(collider_slot("ball", (0, 1.5, 0), Sphere(), Body(), name="Ball"), FLOOR, ZONE)
    view.click((0, 1.5, 0))
    assert report(view) == ""
    unlit = view.color_at((3.7, 2.2, 1))
    view.drag((1, 1.5, 0), (3, 1.5, 0), release=False)
    assert report(view).startswith("Overlap: Ball and Zone. Zone is a Trigger")
    assert view.color_at((3.7, 2.2, 1)).sum() > unlit.sum() + 30
    view.tap(Key.Key_Escape)
    view.release((3, 1.5, 0))
    view.tap(Key.Key_PageDown)
    view.tap(Key.Key_Q)
    assert report(view) == "Block: Ball and Floor"
    assert coloured(view.color_at((0, 0, 0)), CONTACT_COLORS["Block"])
    view.panel.commands.touches.trigger()
    assert report(view) == ""


def test_a_pair_that_would_ignore_each_other_says_why(open_on):
    view = open_on(collider_slot("crate", (3, 1.5, 0), name="Crate"), ZONE)
    view.panel.commands.unmet.trigger()
    view.document.selection.set(["crate"])
    assert report(view).startswith("Ignore: Crate and Zone.") and "do not meet" in report(view)
    view.document.apply("Type", SetField("crate", ("components", 0, "type"), "Active"))
    assert report(view).startswith("Overlap: Crate and Zone.")
    view.document.apply("Delete", RemoveSlots(("zone",)))
    assert report(view) == ""
    view.document.undo()
    assert report(view).startswith("Overlap: Crate and Zone.")


def test_pairs_that_never_meet_are_left_out_unless_a_character_would_pass_through(open_on):
    coin = collider_slot("coin", (3, 0.4, 0), collider={"type": TRIGGER})
    view = open_on(FLOOR, ZONE, coin, collider_slot("wall", (3, 0.5, 1)), *player_slots())
    view.document.selection.set(["coin", "wall"])
    assert report(view) == ""
    view.panel.commands.unmet.trigger()
    assert report(view).startswith("Ignore: ") and report(view).endswith(" more")
    view.panel.commands.unmet.trigger()
    view.document.selection.set(["player"])
    assert "CharacterCollider is off" in report(view) and "\n" not in report(view)


def test_a_missing_mesh_is_named_and_editing_goes_on(open_on):
    view = open_on(
        collider_slot("lost", (-3, 0.5, 0), Mesh("gone.glb")),
        collider_slot("a", (0, 0.5, 0)),
        FLOOR,
    )
    view.panel.commands.unmet.trigger()
    view.click((0, 0.5, 0))
    assert view.selected == ("a",) and "gone.glb" in view.panel.hud.warning.text()
    view.document.apply("Delete", RemoveSlots(("lost",)))
    assert report(view).startswith("Ignore: a and Floor") and not view.panel.hud.warning.isVisible()


def test_the_probe_obeys_the_query_filter(open_on):
    view = open_on(FLOOR, ZONE)
    bar = view.panel.hud.probe_bar
    view.tap(Key.Key_P)
    view.click((3, 1.5, 1))
    hit = view.panel.overlap_preview.trace.hit
    assert report(view).startswith("The ray hits Floor") and view.selected == ()
    assert hit.point[1] == pytest.approx(0, abs=1e-3) and hit.normal == pytest.approx(
        (0, 1, 0), abs=1e-3
    )
    view.click_on(bar.overlaps, QPoint(8, bar.overlaps.height() // 2))
    assert report(view).startswith("The ray hits Zone")
    view.drag((320, 200), (200, 200), Button.MiddleButton)
    assert coloured(view.color_at(view.panel.overlap_preview.trace.hit.point), HIT_COLOR)
    view.document.apply("Move", SetField("zone", ("position",), (-3, 1.5, 0)))
    assert report(view).startswith("The ray hits Floor")
    choose(bar.profile, "Engine.IgnoreAll")
    assert report(view) == "The ray hits nothing."
    view.panel.commands.tools[Tool.MOVE].trigger()
    assert report(view) == "" and not bar.isVisible()


def test_the_preview_follows_changes_to_slots_far_and_near(open_on):
    view = open_on(
        collider_slot("a"),
        collider_slot("far", (50, 0, 0)),
        collider_slot("cart", (0, 9, 0), None, Body()),
    )
    view.panel.commands.unmet.trigger()
    view.document.selection.set(["a"])
    for change, expected in (
        (SetField("far", ("position",), (1, 0, 0)), "Ignore: a and far"),
        (SetField("far", ("components", 0, "type"), "Active"), "Block: a and far"),
        (SetField("far", ("parent",), "cart"), ""),
        (SetField("cart", ("position",), (-1, 1, 0)), "Block: a and"),
        (SetField(None, ("profiles", "Game.Ghost"), Profile("Ignore")), "Block: a and"),
        (SetField("a", ("components", 0, "profile"), "Game.Ghost"), "Ignore: a and"),
        (RemoveSlots(("cart",)), ""),
    ):
        view.document.apply("Change", change)
        assert report(view).startswith(expected) and bool(report(view)) == bool(expected), change
