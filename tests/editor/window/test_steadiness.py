"""Short runs of what `tests/benchmarks/steadiness.py` does at full size."""

import sys

import pytest

from tangency_editor.locations import PROJECTS
from tangency_editor.play import session
from tests.editor.hands import press, wait_for
from tests.editor.holdings import holdings, play_and_stop
from tests.editor.monkey import Monkey
from tests.editor.play.test_session import scripted


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_play_and_stop_leave_nothing_behind(designer, monkeypatch):
    # On a busy machine the banner about a slow simulation would come, and keep its button.
    monkeypatch.setattr(session, "HANG_MILLISECONDS", 600_000)
    designer.open(PROJECTS / "haptics_room" / "haptics_room.scene.json")
    play_and_stop(designer)
    before = holdings(designer.window)
    for _ in range(2):
        play_and_stop(designer)
    after = holdings(designer.window)
    assert before.gl_objects > 0
    for name in ("processes", "file_handles", "gl_objects", "qt_objects"):
        assert getattr(after, name) <= getattr(before, name), name


def test_a_monkey_raises_nothing_and_its_scene_reopens(designer, tmp_path):
    monkey = Monkey(designer, tmp_path, "first_steps", seed=1)
    monkey.run(60)
    assert not monkey.faults
    assert monkey.edits > 0
    assert monkey.reopens_unchanged()


def test_a_scene_too_heavy_for_real_time_says_so(designer, tmp_path):
    designer.document.open(scripted(tmp_path, "time.sleep(0.1)"))
    designer.session.start(allow_scripts=True)
    wait_for(lambda: "Too heavy" in designer.window.play_commands.status.text())
    assert designer.session.lagging_speed < 0.2
    press("F8")
    assert not designer.window.play_commands.status.text()
