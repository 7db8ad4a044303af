import pytest

from tangency.scene.choices import ColliderType
from tangency.scene.components import Collider
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency.world.world import World
from tangency_editor.panels import log_model
from tangency_editor.panels.event_log import EventLog
from tests.editor.gui import click, settle, write


@pytest.fixture
def log(document, show):
    """A hand has touched a coin, which was then destroyed."""
    coin = Slot("coin", "Coin", components=(Collider(type=ColliderType.Trigger),))
    hand = Slot("hand", "Hand", components=(Collider(type=ColliderType.Active, name="Palm"),))
    document.open(Scene([coin, hand]))
    log = show(EventLog(document), 800, 250)
    document.begin_play()
    with World(document.authored, watch=True) as world:
        world.step()
        world.slot("coin").destroy()
        world.step()
        document.show_frame(world.frame())
    return log


def test_each_contact_has_one_row_that_names_even_what_is_gone(log):
    rows = map(log.model.row, log.model.shown)
    assert [(row.step, row.event, sorted(row.who.split()), row.detail) for row in rows] == [
        ("1", "Start", ["Coin", "Palm", "↔"], "Overlap"),
        ("2", "End", ["Coin", "Palm", "↔"], "Overlap, destroyed"),
    ]


def test_rows_are_filtered_and_a_click_selects(document, log):
    click(log.filter)
    write("palm END")
    assert [entry.step for entry in log.model.shown] == [2]
    click(log.table.viewport(), log.table.visualRect(log.model.index(0, 2)).center())
    assert document.selection.ids == ("hand",)


def test_it_follows_the_newest_row_and_says_when_old_ones_have_gone(log, monkeypatch):
    monkeypatch.setattr(log_model, "MOST_ROWS", 80)
    for number in range(99):
        log.add_line(f"line {number}")
    settle()
    assert log.summary.text() == "101 events, the last 80 kept"
    last = log.table.visualRect(log.model.index(79, 0))
    assert log.table.viewport().rect().contains(last.center())
