import shutil

import numpy as np
import pytest

import tangency
from tangency.scene.components import Body
from tangency.scene.edits import AddSlots, SetField
from tangency.scene.slot import Slot
from tangency_editor.document.autosave import Autosave, recovery_files
from tangency_editor.locations import example_scenes


@pytest.fixture
def autosave(document):
    autosave = Autosave(document)
    document.apply("Add", AddSlots((Slot("a", components=(Body(persistent=False),)),)))
    yield autosave
    autosave.close()


def after_a_crash(autosave, user_home, cut=0):
    """Leaves a copy of the journal that no running editor has locked."""
    autosave.flush()
    (journal,) = user_home.glob("autosave/*.journal")
    data = journal.read_bytes()
    journal.with_stem("dead").write_bytes(data[: len(data) - cut])
    (recovery,) = recovery_files()
    return recovery.recover()


def test_a_drag_in_progress_and_what_is_not_persistent_are_kept(document, autosave, user_home):
    document.gesture("Move").update([SetField("a", ("position",), np.array([1.0, 2, 3]))])
    assert after_a_crash(autosave, user_home) == document.scene


def test_a_last_line_that_was_cut_short_costs_only_that_edit(document, autosave, user_home):
    document.apply("Name", SetField("a", ("name",), "Kept"))
    document.apply("Name", SetField("a", ("name",), "Lost"))
    assert after_a_crash(autosave, user_home, cut=5).slot("a").name == "Kept"


@pytest.mark.parametrize("example", example_scenes(), ids=lambda path: path.parent.name)
def test_the_snapshot_holds_all_of_a_scene(document, autosave, user_home, example):
    scene = tangency.load(example)
    scene.insert([Slot("odd", name="two\nlines, \udcff")])
    document.open(scene, example, modified=True)
    assert after_a_crash(autosave, user_home) == scene


def test_edits_in_play_are_not_the_users_work(document, autosave, user_home):
    document.begin_play()
    document.apply("Name", SetField("a", ("name",), "Live"))
    assert after_a_crash(autosave, user_home) == document.authored


def test_saving_deletes_the_journal(document, autosave, user_home, tmp_path):
    document.save(tmp_path / "a.scene.json")
    autosave.flush()
    assert not list(user_home.glob("autosave/*"))


def test_a_failure_is_reported_and_it_starts_afresh(qtbot, document, autosave, user_home):
    autosave.flush()
    (journal,) = user_home.glob("autosave/*.journal")
    journal.unlink()
    journal.mkdir()
    with qtbot.waitSignal(autosave.failed):
        document.apply("Name", SetField("a", ("name",), "Missed"))
    assert not autosave.flush()
    shutil.rmtree(journal)
    document.apply("Move", SetField("a", ("position",), (1, 0, 0)))
    assert after_a_crash(autosave, user_home) == document.scene
