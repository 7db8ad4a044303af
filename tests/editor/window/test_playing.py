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
from tests.editor import gui
from tests.editor.gui import answering, button, click, press, wait_for


def test_real_keys_walk_the_user_into_a_trigger(ui):
    ui.add("Floor")
    ui.add("Trigger", at=(0, 1, -3))
    player = ui.scene.slot(ui.add("Player", at=(0, 0, 0)))
    assert (player.tags, player.colliders[0].profile) == (("player",), "Engine.Pawn")
    press("F5")
    ui.until(lambda frame: frame.user and frame.step > 5)
    assert not any("Trigger" in row for row in ui.logged())
    QTest.keyPress(gui.keyboard(), Qt.Key.Key_W)
    wait_for(lambda: any(row.startswith("Start") and "Trigger" in row for row in ui.logged()))
    QTest.keyRelease(gui.keyboard(), Qt.Key.Key_W)
    assert ui.position("player")[2] < -1.5
    press("Space")
    ui.until(lambda _: ui.position("player")[1] > 0.2)
    press("F8")
    assert ui.position("player") == (0, 0, 0)


@pytest.mark.parametrize("who", ["player", "visitor"])
def test_play_from_here_moves_the_user_or_adds_one_and_its_haptics_are_plotted(ui, who):
    mist = Collider(shape=Box((200, 200, 200)), type=ColliderType.HapticTrigger)
    buzz = HapticVolume(sensation=Sensation.Vibration, intensity=0.7)
    ui.document.apply("Mist", AddSlots((Slot("mist", components=(mist, buzz)),)))
    click(ui.field("Physics", "ground").box)
    if who == "player":
        ui.add("Player")
    before = scene_text(ui.scene)
    (x, _, z), yaw, _ = ui.workspace.viewport.camera_pose()
    press("Ctrl+9", "Shift+F5")
    user = ui.until(lambda frame: frame.step > 2).user
    assert (user.eye[0], user.eye[2]) == pytest.approx((x, z), abs=0.2)
    assert (user.slot, user.yaw) == (who, pytest.approx(yaw, abs=0.01))
    curves = wait_for(lambda: ui.workspace.haptics.curves)
    assert len(curves) == 3
    for each in curves.values():
        wait_for(lambda each=each: each["Vibration"].yData[-1] == pytest.approx(0.7))
        assert not each["Pain"].yData.any()
    press("F8")
    assert scene_text(ui.scene) == before
    assert not ui.window.play_commands.keep_play_changes.changes.isVisible()


def test_stop_offers_the_edits_and_the_poses_each_as_one_step(ui):
    ui.add("Floor")
    ui.add("Ball")
    tools, steps = ui.workspace.tools, len(ui.document.history.done)
    ui.menu("Play", "Speed", "Speed 4x")
    click(button(tools, "Simulate"))
    ui.until(lambda frame: frame.step > 70)
    wait_for(lambda: ui.field("Slot", "position").boxes[1].text().startswith("0.2"))
    ui.set("Collider", "friction", 0.9)
    ui.set("Body", "mass", 5)
    press("F8")
    assert ui.scene.slot("ball").components[1].mass == 1
    click(button(tools, "Keep Changes"))
    collider, body = ui.scene.slot("ball").components
    assert (collider.friction, body.mass, ui.position("ball")[1]) == (0.9, 5, 3)
    click(button(tools, "Keep Poses"))
    assert ui.position("ball")[1] == pytest.approx(0.25, abs=0.02)
    assert len(ui.document.history.done) == steps + 2


def test_a_breakpoint_pauses_on_its_step_and_a_fault_leads_to_its_node(ui):
    nodes = Node("timer", "OnTimer", {"seconds": 0.5}), Node("bad", "Jump")
    graph = Graph(nodes=nodes, wires=(("timer.next", "bad.run"),))
    slots = [Slot("a", components=(Behaviour(graph="g"),))]
    ui.document.open(Scene(slots, Settings(graphs={"g": graph})))
    ui.select("a")
    click(button(ui.workspace.inspector, "Edit Graph"))
    ui.graph.click(ui.graph.title("bad"))
    press("F9", "Ctrl+1")
    ui.menu("Play", "Speed", "Speed 4x")
    press("F6")
    wait_for(lambda: ui.session.paused)
    assert ui.document.frame.step == 30
    assert ui.workspace.graph.isVisible()
    press("F10", "Ctrl+1")
    ui.until(lambda frame: frame.step == 31)
    table = ui.workspace.log.table
    assert ui.logged() == ["Error a"]
    gui.double_click(table.viewport(), table.visualRect(table.model().index(0, 1)).center())
    assert ui.workspace.graph.isVisible()


def test_scripts_run_only_once_the_project_is_trusted(ui, tmp_path):
    project, mark = tmp_path / "project", tmp_path / "ran"
    project.mkdir()
    code = f"open({str(mark)!r}, 'w')\nclass It:\n def on_step(self, api):\n  import os; os.abort()"
    (project / "it.py").write_text(code)
    slots = [Slot("a", components=(Script(path="it.py", class_name="It"),))]
    tangency.save(Scene(slots, folder=project), project / "a.scene.json")
    ui.open(project / "a.scene.json")
    with answering(lambda _: press("Return")) as said:
        press("F5")
    assert "it.py" in said[0]
    assert not (ui.document.playing or mark.exists() or is_trusted(project))

    with answering("Trust and Play", "OK") as said:
        press("F5")
    assert mark.exists()
    assert "crashed" in said[1]
    assert list(ui.scene.slots) == ["a"]
    assert is_trusted(project)
    assert {each.name for each in project.iterdir()} == {"it.py", "a.scene.json"}
    ui.menu("Play", "Trust This Project")
    assert not is_trusted(project)


def test_a_frame_on_its_way_may_name_slots_that_were_just_deleted(ui):
    ui.window.file_commands.open(PROJECTS / "haptics_room" / "haptics_room.scene.json")
    press("F5")
    stale = ui.until(lambda frame: frame.step > 1)
    ui.document.apply("Delete", RemoveSlots(tuple(ui.scene.children(None))))
    for panel in range(1, 9):
        press(f"Ctrl+{panel}")
        ui.document.show_frame(stale)
    assert ui.until(lambda frame: not frame.haptics).user is None
    assert not ui.scene.slots


def test_the_camera_stays_where_a_user_can_be_put(ui):
    ui.workspace.viewport.presenter.set_camera(Camera(target=(1e9, 0, 0), yaw=90, distance=50))
    press("Shift+F5")
    assert ui.until(lambda frame: frame.step).user.eye[0] == pytest.approx(9e8, abs=60)


def test_keep_changes_leaves_an_opened_door_shut(ui):
    door = Slot("door", components=(Mover(((0, 3, 0),), "OpenClose"), Behaviour(graph="g")))
    nodes = (
        Node("start", "OnStart"),
        Node("set", "SetField", {"component": "Mover", "field": "open"}),
    )
    graph = Graph(nodes=nodes, wires=(("start.next", "set.run"),))
    ui.document.open(Scene([door], Settings(graphs={"g": graph})))
    ui.select("door")
    press("F6")
    wait_for(lambda: ui.scene.slot("door").components[0].open)
    ui.add_component("Visual")
    press("F8")
    click(button(ui.workspace.tools, "Keep Changes"))
    mover, _, visual = ui.scene.slot("door").components
    assert (mover.open, visual) == (False, Visual())
