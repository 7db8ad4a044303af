"""The main job, from an empty scene to the same events on the command line."""

import json

import pytest
from PySide6.QtGui import QColor

from tangency.scene.choices import Response
from tangency.scene.scene_file import scene_text
from tangency_editor.launch import main
from tangency_editor.render.frame_drawing import CONTACT_COLORS
from tests.editor.gui import answering, button, click, press, settle, typing
from tests.samples import sample


def build(ui):
    for name in ("Floor", "Ball", "Box"):
        ui.add(name)
    click(ui.field("Collider", "Trigger").box)
    click(button(ui.workspace.inspector, "On Contact Start"))
    ui.graph.add_from("on_contact_start.next", "increment")
    ui.menu("Play", "Speed", "Speed 4x")


def touching(frame, a, b):
    pairs = zip(frame.touches.first, frame.touches.second, strict=True)
    return {f"{a}.collider", f"{b}.collider"} in map(set, pairs)


def is_drawn_near(ui, point, color):
    settle()
    viewport = ui.workspace.viewport
    x, y = map(int, viewport.presenter.view.project(point))
    picture, wanted = viewport.canvas.grabFramebuffer(), QColor.fromRgbF(*color[:3]).getRgb()
    around = (picture.pixelColor(x + i, y + j) for i in range(-3, 4) for j in range(-3, 4))
    return any(each.getRgb() == pytest.approx(wanted, abs=12) for each in around)


def test_a_ball_falls_through_a_trigger_then_lands_on_it_unticked(ui, tmp_path, capsys):
    build(ui)
    authored = scene_text(ui.scene)
    x, _, z = ui.position("ball")
    assert not is_drawn_near(ui, (x, 0, z), CONTACT_COLORS[Response.Block])

    press("F5")
    frame = ui.until(lambda frame: frame.step > 90 and touching(frame, "ball", "floor"))
    assert ui.position("ball")[1] == pytest.approx(0.25, abs=0.02)
    assert frame.variables == {"count": 1}
    assert ui.workspace.log.variables.topLevelItem(0).text(1) == "1"
    assert [sorted(row.split()) for row in ui.logged()] == [
        ["Ball", "Box", "Start", "↔"],
        ["Ball", "Floor", "Start", "↔"],
    ]
    assert is_drawn_near(ui, (x, 0, z), CONTACT_COLORS[Response.Block])
    press("F8")
    assert scene_text(ui.scene) == authored
    first_play = list(ui.frames)

    press("F7")
    ui.until(lambda frame: frame.step == 0)
    click(ui.field("Collider", "Trigger").box)
    press("F7")
    ui.until(lambda frame: frame.step > 90)
    assert ui.position("ball")[1] == pytest.approx(1.25, abs=0.02)
    press("F8")
    assert scene_text(ui.scene) == authored

    ui.save_as(tmp_path / "first")
    capsys.readouterr()
    file, steps = str(tmp_path / "first.scene.json"), str(first_play[-1].step)
    assert main(["run", file, "--steps", steps, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    keys = ("step", "phase", "collider", "other", "response", "impulse")
    in_editor = [[getattr(e, key) for key in keys] for frame in first_play for e in frame.events]
    assert [[event[key] for key in keys] for event in printed["events"]] == in_editor
    assert printed["variables"] == {"count": 1}


def test_balls_roll_off_a_house_and_a_ray_hits_its_roof(ui):
    with answering(typing(sample("props/house.glb"))):
        ui.add("Mesh")
    house = ui.document.meshes.mesh(ui.scene.slot("house").colliders[0].shape.mesh)
    ridge = house.bounds[1][1]
    ui.add("Floor", at=(0, -0.1, 0))
    balls = [ui.add("Ball", at=(x, 2, 0.1)) for x in (-0.3, 0.3)]
    press("Ctrl+2", "Shift+F12")
    ui.graph.add("on step", 60, 40)
    ui.graph.add_from("on_step.next", "raycast")
    ui.graph.set_input("raycast.origin", "-0.2, 50, 0")
    ui.graph.set_input("raycast.direction", "0, -1, 0")
    ui.menu("Play", "Speed", "Speed 4x")

    press("F6")
    frame = ui.until(lambda _: all(ui.position(ball)[1] < 0.3 for ball in balls))
    starts = [e for each in ui.frames for e in each.events if e.phase == "Start"]
    for ball in balls:
        first = next(event for event in starts if event.slot == ball)
        assert first.other_slot == "house"
        assert first.point[1] > ridge / 2
    hit = frame.queries[-1].hit
    assert hit.slot == "house"
    assert ridge / 2 < hit.point[1] <= ridge
