import json

import pytest

from tangency.scene.components import Collider
from tangency.scene.edits import AddSlots, SetField
from tangency.scene.graphs import Graph, Node
from tangency.scene.scene_file import scene_text
from tangency.scene.settings import CollisionTable, Filter, FilterBlock, Profile
from tangency.scene.slot import Slot
from tangency_editor.fields.field_editor import FieldRow
from tangency_editor.panels.matrix.panel import CollisionMatrix
from tests.editor.gui import RIGHT, answering, choose, choose_in_menu, click, enter, typing


@pytest.fixture
def matrix(document, show):
    profiles = {"Game.Hand": Profile(), "Game.Puck": Profile(responses={"Game.Hand": "Overlap"})}
    ray = Graph(nodes=(Node("ray", "Raycast", {"profile": "Game.Hand"}),))
    document.apply(
        "Set up",
        SetField(None, ("profiles",), profiles),
        SetField(None, ("graphs", "ray"), ray),
        AddSlots((Slot("a", components=(Collider(id="c", profile="Game.Hand", group="Ghost"),)),)),
    )
    return show(CollisionMatrix(document), 1100, 420)


def cell(page, row, column):
    return page.grid.viewport(), page.grid.visualRect(page.grid.model().index(row, column)).center()


def said(document):
    profiles = document.scene.settings.profiles
    return profiles["Game.Hand"].says_to("Game.Puck"), profiles["Game.Puck"].says_to("Game.Hand")


@pytest.fixture
def tables(matrix):
    click(matrix.tabBar(), matrix.tabBar().tabRect(1).center())
    return matrix.tables


def test_a_cell_shows_its_side_the_result_and_a_disagreement(matrix):
    shown = matrix.profiles.grid.cell(0, 2)
    assert (shown.text, shown.response, shown.marked) == ("Block → Overlap", "Overlap", True)


def test_a_click_changes_both_sides_unless_told_not_to(document, matrix):
    page = matrix.profiles
    click(*cell(page, 0, 2))
    assert said(document) == ("Overlap", "Overlap")
    assert not page.grid.cell(0, 2).marked
    click(page.both_sides)
    click(*cell(page, 0, 2))
    assert said(document) == ("Ignore", "Overlap")
    click(*cell(page, 1, 0), button=RIGHT)
    choose_in_menu("Ignore")
    assert document.scene.settings.profiles["Game.Puck"].default_response == "Ignore"


def test_built_in_profiles_are_read_only(document, matrix):
    before = scene_text(document.scene)
    click(*cell(matrix.profiles, 2, 3))
    assert scene_text(document.scene) == before
    assert not matrix.profiles.buttons.delete.isEnabled()
    click(*cell(matrix.profiles, 2, 1))
    assert document.scene.settings.profiles["Game.Hand"].responses == {"Engine.BlockAll": "Overlap"}


def test_every_use_follows_a_profile_that_is_renamed_or_deleted(document, matrix):
    def uses():
        settings = document.scene.settings
        ray = settings.graphs["ray"].nodes[0].inputs["profile"]
        return document.scene.collider("c").profile, ray, settings.profiles["Game.Puck"].responses

    page, before = matrix.profiles, scene_text(document.scene)
    click(*cell(page, 0, 1))
    document.undo()
    with answering(typing("Game.Glove")):
        click(page.buttons.rename)
    assert uses() == ("Game.Glove", "Game.Glove", {"Game.Glove": "Overlap"})
    click(page.buttons.delete)
    assert uses() == ("Engine.WorldStatic", "Engine.WorldStatic", {})
    document.undo()
    document.undo()
    assert scene_text(document.scene) == before


def test_profiles_are_created_exported_and_imported(document, matrix, tmp_path):
    page, file = matrix.profiles, tmp_path / "profiles.json"
    with answering(typing("Game.Goal")):
        click(page.buttons.new)
    with answering(typing(file)):
        click(page.export_button)
    assert json.loads(file.read_text())["profiles"]["Game.Goal"]["defaultResponse"] == "Block"
    document.undo()
    with answering(typing(file)):
        click(page.import_button)
    assert page.names[:3] == ["Game.Goal", "Game.Hand", "Game.Puck"]
    file.write_text('{"profiles": {"X": {"defaultResponse": "Blok"}}}')
    with answering(typing(file), "OK") as messages:
        click(page.import_button)
    assert 'Did you mean "Block"' in messages[0]


def test_a_filter_and_its_block_are_made_in_a_first_table_that_is_active(document, tables):
    assert tables.groups == ["Default", "Ghost"]
    click(*cell(tables, 1, 0))
    choose(tables.mode, "SkipResolution")
    click(tables.blocks.editor.add_button)
    click(tables.findChild(FieldRow, "send_to_b").editor.box)
    enter(tables.findChild(FieldRow, "event_override").editor.box, "Haunted")
    block = FilterBlock("Start", send_to_b=False, event_override="Haunted")
    expected = CollisionTable((Filter("Ghost", "Default", "SkipResolution", (block,)),))
    assert document.scene.settings.collision_tables == {"main": expected}
    assert tables.table_box.currentText() == "main (active)"
    assert tables.grid.cell(0, 1).response == "Overlap"
    choose(tables.mode, "No filter")
    assert document.scene.settings.collision_tables["main"].filters == ()


def test_every_use_follows_groups_and_tables(document, tables):
    def settings():
        return document.scene.settings

    click(*cell(tables, 1, 1))
    choose(tables.mode, "SkipDetection")
    with answering(typing("Spirit")):
        click(tables.group_buttons.rename)
    with answering(typing("night")):
        click(tables.table_buttons.rename)
    assert document.scene.collider("c").group == "Spirit"
    assert settings().physics.collision_table == "night"
    assert settings().collision_tables["night"].filters[0].group_b == "Spirit"
    click(tables.group_buttons.delete)
    assert (document.scene.collider("c").group, tables.groups) == ("Default", ["Default"])
    assert settings().collision_tables["night"].filters == ()
    with answering(typing("day")):
        click(tables.table_buttons.new)
    assert "no effect" in tables.status.text()
    click(tables.active)
    assert settings().physics.collision_table == "day"
    click(tables.table_buttons.delete)
    assert (list(settings().collision_tables), settings().physics.collision_table) == (
        ["night"],
        None,
    )
