import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import tangency
from tangency.scene.choices import ColliderType, Sensation
from tangency.scene.components import Behaviour, Collider, HapticVolume, Mover, Script, Visual
from tangency.scene.edits import AddSlots, RemoveSlots
from tangency.scene.graphs import Graph, Node
from tangency.scene.scene import Scene
from tangency.scene.scene_file import scene_text
from tangency.scene.settings import Settings
from tangency.scene.shapes import Box
from tangency.scene.slot import Slot
from tangency_editor.locations import PROJECTS
from tangency_editor.preferences.trust import is_trusted
from tangency_editor.render.camera import Camera
from tests.editor import hands
from tests.editor.hands import answering, button, click, press, wait_for


def test_real_keys_walk_the_user_into_a_trigger(designer):
    designer.add("Floor")
    designer.add("Trigger", at=(0, 1, -3))
    player = designer.scene.slot(designer.add("Player", at=(0, 0, 0)))
    assert (player.tags, player.colliders[0].profile) == (("player",), "Engine.Pawn")
    press("F5")
    designer.until(lambda frame: frame.user and frame.step > 5)
    assert not any("Trigger" in row for row in designer.logged())
    QTest.keyPress(hands.keyboard(), Qt.Key.Key_W)
    wait_for(lambda: any(row.startswith("Start") and "Trigger" in row for row in designer.logged()))
    QTest.keyRelease(hands.keyboard(), Qt.Key.Key_W)
    assert designer.position("player")[2] < -1.5
    press("Space")
    designer.until(lambda _: designer.position("player")[1] > 0.2)
    press("F8")
    assert designer.position("player") == (0, 0, 0)


def test_play_from_here_adds_a_user_for_that_play_and_its_haptics_are_plotted(designer):
    mist = Collider(shape=Box((200, 200, 200)), type=ColliderType.HapticTrigger)
    buzz = HapticVolume(sensation=Sensation.Vibration, intensity=0.7)
    designer.document.apply("Mist", AddSlots((Slot("mist", components=(mist, buzz)),)))
    click(designer.field("Physics", "ground").box)
    designer.add("Player")
    before = scene_text(designer.scene)
    (x, _, z), yaw, _ = designer.workspace.viewport.camera_pose()
    press("Ctrl+4", "Shift+F5")
    user = designer.until(lambda frame: frame.step > 2).user
    assert (user.eye[0], user.eye[2]) == pytest.approx((x, z), abs=0.2)
    assert (user.slot, user.yaw) == ("visitor", pytest.approx(yaw, abs=0.01))
    curves = wait_for(lambda: designer.workspace.haptics.curves)
    assert len(curves) == 3
    for each in curves.values():
        wait_for(lambda each=each: each["Vibration"].yData[-1] == pytest.approx(0.7))
        assert not each["Pain"].yData.any()
    press("F8")
    assert scene_text(designer.scene) == before
    assert not designer.window.play_commands.keep_play_changes.changes.isVisible()


def test_stop_offers_the_edits_and_the_poses_each_as_one_step(designer):
    designer.add("Floor")
    designer.add("Ball")
    tools, steps = designer.workspace.tools, len(designer.document.history.done)
    designer.menu("Play", "Speed", "Speed 4x")
    click(button(tools, "Simulate"))
    designer.until(lambda frame: frame.step > 70)
    wait_for(lambda: designer.field("Slot", "position").boxes[1].text().startswith("0.2"))
    designer.set("Collider", "friction", 0.9)
    designer.set("Body", "mass", 5)
    press("F8")
    assert designer.scene.slot("ball").components[1].mass == 1
    click(button(tools, "Keep Changes"))
    collider, body = designer.scene.slot("ball").components
    assert (collider.friction, body.mass, designer.position("ball")[1]) == (0.9, 5, 3)
    click(button(tools, "Keep Poses"))
    assert designer.position("ball")[1] == pytest.approx(0.25, abs=0.02)
    assert len(designer.document.history.done) == steps + 2


def test_a_breakpoint_pauses_on_its_step_and_a_fault_leads_to_its_node(designer):
    nodes = Node("timer", "OnTimer", {"seconds": 0.5}), Node("bad", "Jump")
    graph = Graph(nodes=nodes, wires=(("timer.next", "bad.run"),))
    slots = [Slot("a", components=(Behaviour(graph="g"),))]
    designer.document.open(Scene(slots, Settings(graphs={"g": graph})))
    designer.select("a")
    click(button(designer.workspace.inspector, "Edit Graph"))
    designer.graph.click(designer.graph.title("bad"))
    press("F9", "Ctrl+1")
    designer.menu("Play", "Speed", "Speed 4x")
    press("F6")
    wait_for(lambda: designer.session.paused)
    assert designer.document.frame.step == 30
    assert designer.workspace.graph.isVisible()
    press("F10", "Ctrl+1")
    designer.until(lambda frame: frame.step == 31)
    table = designer.workspace.log.table
    assert designer.logged() == ["Error a"]
    hands.double_click(table.viewport(), table.visualRect(table.model().index(0, 1)).center())
    assert designer.workspace.graph.isVisible()


def test_scripts_run_only_once_the_project_is_trusted(designer, tmp_path):
    project, mark = tmp_path / "project", tmp_path / "ran"
    project.mkdir()
    code = f"open({str(mark)!r}, 'w')\nclass It:\n def on_step(self, api):\n  import os; os.abort()"
    (project / "it.py").write_text(code)
    slots = [Slot("a", components=(Script(path="it.py", class_name="It"),))]
    tangency.save(Scene(slots, folder=project), project / "a.scene.json")
    designer.open(project / "a.scene.json")
    with answering(lambda _: press("Return")) as said:
        press("F5")
    assert "it.py" in said[0]
    assert not (designer.document.playing or mark.exists() or is_trusted(project))

    with answering("Trust and Play", "OK") as said:
        press("F5")
    assert mark.exists()
    assert "crashed" in said[1]
    assert list(designer.scene.slots) == ["a"]
    assert is_trusted(project)
    assert {each.name for each in project.iterdir()} == {"it.py", "a.scene.json"}
    designer.menu("Play", "Trust This Project")
    assert not is_trusted(project)


def test_a_frame_on_its_way_may_name_slots_that_were_just_deleted(designer):
    designer.window.file_commands.open(PROJECTS / "haptics_room" / "haptics_room.scene.json")
    press("F5")
    stale = designer.until(lambda frame: frame.step > 1)
    designer.document.apply("Delete", RemoveSlots(tuple(designer.scene.children(None))))
    for panel in range(1, 9):
        press(f"Ctrl+{panel}")
        designer.document.show_frame(stale)
    assert designer.until(lambda frame: not frame.haptics).user is None
    assert not designer.scene.slots


def test_the_camera_stays_where_a_user_can_be_put(designer):
    designer.workspace.viewport.presenter.set_camera(
        Camera(target=(1e9, 0, 0), yaw=90, distance=50)
    )
    press("Shift+F5")
    assert designer.until(lambda frame: frame.step).user.eye[0] == pytest.approx(9e8, abs=60)


def test_keep_changes_leaves_an_opened_door_shut(designer):
    door = Slot("door", components=(Mover(((0, 3, 0),), "OpenClose"), Behaviour(graph="g")))
    nodes = (
        Node("start", "OnStart"),
        Node("set", "SetField", {"component": "Mover", "field": "open"}),
    )
    graph = Graph(nodes=nodes, wires=(("start.next", "set.run"),))
    designer.document.open(Scene([door], Settings(graphs={"g": graph})))
    designer.select("door")
    press("F6")
    wait_for(lambda: designer.scene.slot("door").components[0].open)
    designer.add_component("Visual")
    press("F8")
    click(button(designer.workspace.tools, "Keep Changes"))
    mover, _, visual = designer.scene.slot("door").components
    assert (mover.open, visual) == (False, Visual())
