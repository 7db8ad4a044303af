"""A game of two levels, as a tester plays it and as its designer then opens it."""

import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

import tangency
from tangency import Script, User, Visual, player_slots
from tangency.formats.opening import opened
from tangency.formats.saving import write_any
from tangency_editor.preferences.trust import is_trusted, set_trusted
from tangency_editor.window.player_window import PlayerWindow
from tests.editor.gui import answering, click, press, typing, wait_for
from tests.editor.viewport.driver import Key, ViewportDriver
from tests.games import saved, two_levels
from tests.runtime.behaviour.building import at_start, empty, graph, node, runs
from tests.scenes import box, floor, thing


def hero(**fields):
    me, *parts = player_slots("hero")
    user = User(view="ThirdPerson", **fields)
    return replace(me, components=[user if type(x) is User else x for x in me.components]), *parts


@pytest.fixture
def bundle(tmp_path):
    """A trigger ahead leads to the second level, which shows a message."""
    ground = replace(floor(), components=(*floor().components, Visual(color=(0, 1, 0))))
    rules = {"show_triggers": False, "allow_flying": False}
    done = node("ShowMessage", title="<b>{coins} coin", text="Well done", offer="Both")
    saved(tmp_path / "game/two.scene.json", at_start(done), ground, *hero(**rules))
    onward = graph(
        "touch count load",
        touch=node("OnContactStart", other_tag="player"),
        count=node("Increment", variable="coins"),
        load=node("LoadScene", scene="two.scene.json"),
    )
    door = thing("door", (0, 1, -2), box(30, 9, 1), runs("onward"), type="Trigger")
    slots, settings = (ground, door, *hero(**rules)), {"variables": {"coins": 0}}
    one = saved(
        tmp_path / "game/one.scene.json", None, *slots, graphs={"onward": onward}, **settings
    )
    write_any(tangency.load(one), tmp_path / "one.zip")
    return tmp_path / "one.zip"


def test_a_tester_plays_a_zip_and_the_designer_opens_the_recording(bundle, show, request):
    with opened(bundle) as imported:
        window = show(PlayerWindow(imported.scene, bundle), 480, 320)
        view = ViewportDriver(window.viewport)
        screen, frame = view.panel.hud.message, lambda: view.document.frame
        view.until(lambda: view.panel.control.user)
        view.tap(Key.Key_G)
        view.tap(Key.Key_M)
        red, green, blue = view.color_at((3, 0, -5))
        assert green > 100 and max(red, blue) < 40, "the trigger does not tint the floor behind it"
        view.hold(Key.Key_W)
        view.until(screen.card.isVisible)
        view.release_key(Key.Key_W)
        assert (screen.title.text(), frame().user.locomotion) == ("<b>1 coin", "Walk")
        assert view.panel.canvas.rect().contains(screen.card.geometry())
        assert QWidget.mouseGrabber() is None
        click(screen.buttons["Continue"])
        view.until(screen.card.isHidden)
        assert QWidget.mouseGrabber() is view.panel.canvas
        with answering(typing(bundle.parent / "bug")):
            press("F9")
        window.close()

    ui = request.getfixturevalue("ui")
    ui.open(bundle.parent / "game/one.scene.json")
    ui.open(bundle.parent / "bug.recording")
    shown = ui.until(lambda frame: frame.step)
    assert (shown.loaded_scene, shown.variables) == ("two.scene.json", {"coins": 1})
    assert ui.document.reviewing and "two" in ui.scene.slots


def test_the_editor_opens_a_zip_plays_both_levels_and_stops_in_the_first(ui, bundle):
    ui.open(bundle)
    wait_for(lambda: "door" in ui.scene.slots)
    assert ui.document.path == bundle.parent / "one/one.scene.json"
    press("F5")
    view = ViewportDriver(ui.workspace.viewport)
    view.until(lambda: view.panel.control.user)
    view.hold(Key.Key_W)
    view.until(view.panel.hud.message.card.isVisible)
    view.release_key(Key.Key_W)
    tree = ui.workspace.outliner.tree
    wait_for(lambda: "two" in tree.rows and "door" not in tree.rows)
    view.tap(Key.Key_Return)
    ui.until(lambda frame: frame.message is None)
    press("F8")
    assert ui.scene == tangency.load(ui.document.path)
    assert not ui.window.play_commands.keep_play_changes.changes.isVisible()


def test_a_zip_does_not_inherit_the_trust_of_a_folder_that_had_its_name(ui, tmp_path):
    file = saved(tmp_path / "source/a.scene.json", None, empty("b", Script("b.py")))
    (file.parent / "b.py").write_text("class B: pass")
    write_any(tangency.load(file), tmp_path / "game.zip")
    set_trusted(tmp_path / "game", True)
    ui.open(tmp_path / "game.zip")
    wait_for(lambda: "b" in ui.scene.slots)
    with answering("Cancel") as said:
        press("F5")
    assert "b.py" in said[0] and not is_trusted(ui.scene.folder) and not ui.document.playing


def test_problems_follow_the_files_of_models_and_levels(ui, tmp_path):
    def missing():
        return {each.code for each in problems.problems if each.code.startswith("missing")}

    problems, level = ui.workspace.problems, tmp_path / "levels/two.scene.json"
    problems.poll.setInterval(20)
    ui.window.import_export_commands.mesh_watch.timer.setInterval(20)
    scene = tangency.load(two_levels(tmp_path))
    scene.apply(tangency.AddSlots((thing("block", shape=tangency.Mesh("cube.obj")),)))
    level.rename(tmp_path / "away")
    ui.document.open(scene)
    wait_for(lambda: missing() == {"missing-mesh", "missing-scene"})
    (tmp_path / "away").rename(level)
    wait_for(lambda: missing() == {"missing-mesh"})
    (tmp_path / "cube.obj").write_bytes(level.with_name("cube.obj").read_bytes())
    wait_for(lambda: not missing())
