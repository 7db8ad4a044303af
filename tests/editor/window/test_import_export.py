import json
from functools import partial
from zipfile import ZipFile

import numpy as np
import pytest
from PySide6.QtWidgets import QComboBox, QLabel, QTextEdit

import tangency
from tangency.formats.saving import write_any
from tangency.scene.fields import Role
from tangency.scene.references import names_used
from tangency_editor.locations import PROJECTS
from tangency_editor.preferences.trust import is_trusted, set_trusted
from tests.art import GREEN, RED, textured, write_gltf, write_image
from tests.editor.gui import answering, button, choose, click, press, typing, wait_for
from tests.editor.render.builders import pixels_of
from tests.runtime.formats.building import (
    OMI,
    cube_obj,
    gltf,
    json_of,
    physics,
    shape,
    with_shapes,
)


def level_file(path, meets="ball"):
    """A floor, and a ball on a hinge whose name looks like markup."""
    solid = {"geometry": {"shape": 0}, "collisionFilter": 0}
    ball = {"name": "<b>Ball</b>", "translation": [0, 3, 0], "mesh": 0}
    nodes = physics(collider=solid), physics(motion={}, collider=solid, joint={}, node=ball)
    filters = [{"collisionSystems": ["ball"], "collideWithSystems": [meets]}]
    path.write_text(json.dumps(gltf(*nodes, **with_shapes(shape("box"), collisionFilters=filters))))
    return path


def choosing(seen, finish="Import", **choices):
    """An answer that sets a dialog's lists, notes the text on show, and presses a button."""

    def answer(dialog):
        for name, text in choices.items():
            choose(dialog.findChild(QComboBox, name.replace("_", " ")), text)
        seen.extend(each.text() for each in dialog.findChildren(QLabel) if each.isVisible())
        seen.append(dialog.findChild(QTextEdit).toPlainText())
        click(button(dialog, finish))

    return answer


def import_file(path, *answers, **choices):
    seen = []
    with answering(typing(path), choosing(seen, **choices), *answers):
        press("Ctrl+I")
    return "\n".join(seen)


def test_a_level_is_imported_as_a_new_scene_and_plays(ui, tmp_path):
    ui.add("Box")
    seen = import_file(level_file(tmp_path / "a.gltf"), "Don't Save", Import="As a new scene")
    assert "2 slots, with 2 colliders" in seen and "Unit" not in seen
    assert "to connect to were left out: <b>Ball</b>" in seen
    assert (list(ui.scene.slots), ui.document.modified) == (["node0", "node1"], True)
    press("F5")
    ui.until(lambda _: abs(ui.position("node1")[1] - 1) < 0.01)


def test_levels_go_under_a_slot_with_their_own_filters_in_one_undo_step(ui, tmp_path):
    cart = ui.add("Box", at=(5, 0, 0))
    before = ui.scene.copy()
    import_file(level_file(tmp_path / "a.gltf"))
    assert ui.scene.subtree(cart) == [cart, "a", "node0", "node1"]
    assert ui.position("node1") == (5, 3, 0)
    import_file(level_file(tmp_path / "b.gltf", meets="nothing"), Import="Into this scene")
    scene = ui.scene
    assert (scene.slot("b").parent, ui.document.selection.primary) == (None, "b")
    with tangency.World(scene) as world:
        assert world.explain("node0", "node1").response == "Block"
        assert world.explain(*scene.children("b")).response == "Ignore"
    press("Ctrl+Z", "Ctrl+Z")
    assert ui.scene == before


def test_a_plain_model_takes_its_options_and_reloads_when_it_changes(ui, tmp_path):
    file = tmp_path / "post.obj"
    file.write_text(cube_obj((20, 40, 200)))
    seen = import_file(
        file, Colliders="Fitted box", Unit="Centimetres", Up_axis="Z, as in most CAD"
    )
    assert "0.2 m wide, 2 m tall, 0.4 m deep" in seen
    assert ui.scene.slot("post").colliders[0].shape == tangency.Box((20, 40, 200))

    ui.window.import_export_commands.mesh_watch.timer.setInterval(20)
    presenter = ui.workspace.viewport.presenter
    file.unlink()
    wait_for(lambda: presenter.render_scene.unreadable_meshes())
    file.write_text(cube_obj((7, 7, 7)))
    wait_for(lambda: not presenter.render_scene.unreadable_meshes())
    assert np.ptp(ui.document.meshes.mesh("post.obj").vertices) == 7
    assert ui.notice == "Reloaded post.obj"


def test_a_refused_or_cancelled_import_changes_nothing(ui, tmp_path):
    (tmp_path / "a.gltf").write_text(json.dumps(gltf(extensionsUsed=["MSFT_rigid_bodies"])))
    with answering(typing(tmp_path / "a.gltf"), "OK") as said:
        press("Ctrl+I")
    assert "MSFT_rigid_bodies is not supported" in said[0]
    import_file(level_file(tmp_path / "a.gltf"), finish="Cancel")
    assert not ui.scene.slots and not ui.document.modified


def test_a_level_with_nothing_to_choose_or_report_opens_at_once(ui, tmp_path):
    (tmp_path / "a.gltf").write_text(json.dumps(gltf(physics(motion={}, node={"name": "Crate"}))))
    ui.open(tmp_path / "a.gltf")
    import_file(tmp_path / "a.gltf")
    assert [slot.name for slot in ui.scene.slots.values()] == ["Crate", "Crate"]


@pytest.mark.parametrize("way", ["open", "drop"])
def test_opening_or_dropping_a_level_keeps_its_physics(ui, tmp_path, way):
    file = level_file(tmp_path / "a.gltf")
    if way == "open":
        ui.open(file, "Import")
    else:
        with answering("Import"):
            ui.drop_file(file, ui.window.rect().center())
    assert len(ui.scene.collider_slots) == 2


def test_imported_scripts_are_not_trusted_with_the_folder_that_takes_them(ui, tmp_path):
    write_any(
        tangency.load(PROJECTS / "coin_script" / "coin_script.scene.json"), tmp_path / "c.glb"
    )
    set_trusted(tmp_path, True)
    assert "coin.py" in import_file(tmp_path / "c.glb")
    assert names_used(ui.scene, Role.SCRIPT) == ["c_scripts/coin.py"]
    assert (tmp_path / "c_scripts" / "coin.py").is_file() and not is_trusted(tmp_path)


def test_each_export_writes_its_file_and_gltf_reports(ui, tmp_path):
    ui.save_as(tmp_path / "level")
    ui.add("Kits", "Coin")
    seen = []
    with answering(typing(tmp_path / "out"), choosing(seen, "OK")):
        ui.menu("File", "Export", "glTF for Godot 4")
    assert OMI in json_of(tmp_path / "out.glb")["extensionsUsed"]
    assert "lost or different" in seen[0] and "Graphs: " in seen[-1]
    with answering(typing(tmp_path / "out"), "Cancel") as said:
        ui.menu("File", "Export", "glTF with KHR Physics")
    assert said == ["out.glb already exists."]
    for name, command in (("out", "Project as a Zip"), ("out 1.2", "Project as a Folder")):
        with answering(typing(tmp_path / name)):
            ui.menu("File", "Export", command)
    assert tangency.load(tmp_path / "out 1.2" / "out 1.2.scene.json") == ui.scene
    with ZipFile(tmp_path / "out.zip") as archive:
        assert archive.namelist() == ["prefabs/coin.scene.json", "out.scene.json"]


def test_the_viewport_shows_a_texture_when_it_comes_and_when_it_changes(ui, tmp_path):
    mesh = write_gltf(tmp_path / "a.gltf", textured(extensions={"KHR_materials_unlit": {}}))
    sign = tangency.Slot("sign", components=(tangency.Visual(mesh=mesh),))
    ui.document.open(tangency.Scene([sign], folder=tmp_path))
    ui.window.import_export_commands.mesh_watch.timer.setInterval(20)
    canvas = ui.workspace.viewport.canvas

    def shows(color):
        return (pixels_of(canvas.grabFramebuffer()) == color).all(axis=2).mean() > 0.02

    wait_for(lambda: shows((255, 255, 255)))
    for texels, color in ((1, RED), (40, GREEN)):
        write_image(tmp_path / "paint.png", [[color]], texels)
        wait_for(partial(shows, color))
    assert ui.notice == "Reloaded paint.png"
