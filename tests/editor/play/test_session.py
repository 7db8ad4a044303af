import os
import subprocess
import sys
import time
from itertools import pairwise

import pytest
from PySide6.QtCore import QProcess

import tangency
from tangency.scene.components import Body, Collider
from tangency.scene.edits import SetField
from tangency.scene.scene import Scene
from tangency.scene.settings import Physics, Settings
from tangency.scene.slot import Slot
from tangency_editor.play import session as session_module
from tangency_editor.play.pacing import Pacer
from tangency_editor.play.session import PlaySession
from tests.editor.gui import settle, wait_for
from tests.editor.play.scenes import scripted

FLICKER = "api.slot.position = (0, 9 * (api.world.step_count % 2), 0)"


@pytest.fixture
def session(document):
    session = PlaySession(document)
    yield session
    session.stop()


def at_step(document, step):
    return wait_for(lambda: document.frame and document.frame.step >= step and document.frame)


def heard(signal):
    values = []
    signal.connect(values.append)
    return values


def test_step_is_one_step_and_an_edit_acts_on_the_next(document, session):
    settings = Settings(Physics(gravity=(0, 0, 0), step_rate=10))
    document.open(Scene([Slot("ball", components=(Body(), Collider()))], settings))
    session.start(paused=True)
    session.step()
    assert at_step(document, 1).step == 1
    document.apply("Push", SetField("ball", ("components", 0, "velocity"), (5, 0, 0)))
    session.step()
    assert at_step(document, 2).step == 2
    assert document.world_matrix("ball")[:3, 3] == pytest.approx((0.5, 0, 0))
    session.stop()
    assert document.world_matrix("ball")[0, 3] == 0


def test_a_busy_editor_holds_play_back_and_misses_no_event(document, session, tmp_path):
    document.open(scripted(tmp_path, FLICKER))
    frames = heard(document.frame_shown)
    document.frame_shown.connect(lambda _: time.sleep(0.5))
    session.set_speed(4)
    session.start(allow_scripts=True)
    wait_for(lambda: session.lagging_speed)
    session.stop()
    steps = [frame.step for frame in frames]
    assert max(b - a for a, b in pairwise(steps)) <= 0.25 * 4 * 60 + 1
    expected = []
    with tangency.World(document.scene, allow_scripts=True) as world:
        world.on_contact(expected.append)
        world.step(steps[-1])
    assert len(expected) >= 2 * (steps[-1] - 1)
    assert [event for frame in frames for event in frame.events] == expected


def test_the_pacer_keeps_time_and_reports_the_speed_that_it_reaches():
    pacer = Pacer(now=0, speed=0.5)
    for _ in range(20):
        pacer.stepped(0.1, now=pacer.due + 0.01)
    assert (pacer.due, pacer.lagging_speed) == (pytest.approx(4), None)
    for step in range(1, 9):
        pacer.stepped(0.1, now=4 + step * 0.5)
    assert pacer.lagging_speed == pytest.approx(0.2)


def test_a_crash_is_reported_and_the_scene_is_kept(document, session, tmp_path):
    document.open(scripted(tmp_path, "print('last words'); api.state['x'] = api; os._exit(7)"))
    failures, printed = heard(session.failed), heard(session.printed)
    session.start(allow_scripts=True)
    wait_for(lambda: failures)
    assert "status 7" in failures[0]
    assert printed == ["last words"]
    assert not document.playing
    assert list(document.scene.slots) == ["it", "zone"]


def test_a_hang_is_reported_and_stop_ends_it(document, session, tmp_path, monkeypatch):
    body = "api.state['odd'] = api\n  while api.world.step_count > 9: pass"
    document.open(scripted(tmp_path, body))
    session.start(allow_scripts=True, paused=True)
    session.step()
    assert isinstance(at_step(document, 1).variables["odd"], str)
    monkeypatch.setattr(session_module, "HANG_MILLISECONDS", 300)
    session.set_paused(False)
    wait_for(lambda: session.stalled)
    process = session.process
    session.stop()
    assert process.state() is QProcess.ProcessState.NotRunning
    assert not (session.stalled or document.playing)


def test_scripts_do_not_run_unless_allowed(document, session, tmp_path):
    document.open(scripted(tmp_path, "pass"))
    failures = heard(session.failed)
    session.start()
    assert "it.py" in wait_for(lambda: failures)[0]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_play_and_stop_leave_no_process_or_handle(qapp, session):
    def handles():
        session.start()
        session.stop()
        settle()
        return len(os.listdir("/proc/self/fd"))  # noqa: PTH208

    first = handles()
    assert max(handles() for _ in range(30)) <= first


EDITOR = """
import sys, tangency
from PySide6.QtCore import QCoreApplication
from tangency_editor.document.document import Document
from tangency_editor.play.session import PlaySession
application = QCoreApplication([])
session = PlaySession(Document(tangency.load(sys.argv[1])))
session.printed.connect(lambda line: print(line, flush=True))
session.start(allow_scripts=True)
application.exec()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_stuck_simulation_dies_with_the_editor(tmp_path):
    file = tmp_path / "stuck.scene.json"
    tangency.save(scripted(tmp_path, "print(os.getpid()); sum(range(10**11))"), file)
    with subprocess.Popen([sys.executable, "-c", EDITOR, file], stdout=subprocess.PIPE) as editor:
        status = tmp_path / f"/proc/{int(editor.stdout.readline())}/status"
        editor.kill()

    def is_dead():
        try:
            return "zombie" in status.read_text()
        except OSError:
            return True

    assert wait_for(is_dead, 20)
