"""Short runs of what `tests/benchmarks/steadiness.py` does at full size."""

import sys

import pytest

from tangency_editor.locations import PROJECTS
from tangency_editor.play import session
from tests.editor.gui import press, wait_for
from tests.editor.monkey import Monkey
from tests.editor.play.scenes import scripted, two_meshes
from tests.editor.resource_usage import play_and_stop, resource_usage


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_play_and_stop_leave_nothing_behind(ui, monkeypatch):
    # On a busy machine the banner about a slow simulation would come, and keep its button.
    monkeypatch.setattr(session, "HANG_MILLISECONDS", 600_000)
    ui.open(PROJECTS / "haptics_room" / "haptics_room.scene.json")
    play_and_stop(ui)
    before = resource_usage(ui.window)
    for _ in range(2):
        play_and_stop(ui)
    after = resource_usage(ui.window)
    assert before.gl_objects > 0
    for name in ("processes", "file_handles", "gl_objects", "qt_objects"):
        assert getattr(after, name) <= getattr(before, name), name


def test_a_monkey_raises_nothing_and_its_scene_reopens(ui, tmp_path):
    monkey = Monkey(ui, tmp_path, "first_steps", seed=1)
    monkey.run(60)
    assert not monkey.faults
    assert monkey.edits > 0
    assert monkey.reopens_unchanged()


def test_a_scene_too_heavy_for_real_time_says_so(ui, tmp_path):
    ui.document.open(scripted(tmp_path, "time.sleep(0.1)"))
    ui.session.start(allow_scripts=True)
    wait_for(lambda: "Too heavy" in ui.window.play_commands.status.text())
    assert ui.session.lagging_speed < 0.2
    press("F8")
    assert not ui.window.play_commands.status.text()


def test_play_shows_how_far_the_meshes_are_prepared(ui):
    bar, shown = ui.window.play_commands.preparing, []
    ui.session.state_changed.connect(lambda: bar.isVisible() and shown.append(bar.text()))
    ui.document.open(two_meshes())
    press("F6")
    ui.until(lambda frame: frame.step)
    assert shown == ["Preparing meshes: 20%"]
    assert not bar.isVisible()


def test_only_the_first_play_says_that_it_is_uncompiled(ui, monkeypatch):
    monkeypatch.setenv("TANGENCY_COMPILED", "0")
    banner, said = ui.workspace.play_banner, []
    for _ in range(2):
        press("F6")
        ui.until(lambda frame: frame.step)
        said.append(banner.isVisible() and "not compiled" in banner.label.text())
        press("F8")
    assert said == [True, False]
