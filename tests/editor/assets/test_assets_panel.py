"""The Assets panel in the whole window."""

from functools import partial

import pytest
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from tangency import AddSlots, Box, Collider, SetField, Slot, load, save
from tangency_editor.panels.assets.thumbnail_process import thumbnail
from tangency_editor.panels.assets.thumbnails import Thumbnails
from tests.editor import gui
from tests.editor.gui import answering, click, drag_and_drop, press, typing, wait_for

TILE = "mtllib rock.mtl\nusemtl paint\nv -1 0 1\nv 1 0 1\nv 0 0 -2\nvt 0 0\nf 1/1 2/1 3/1\n"


class Assets:
    def __init__(self, ui, root):
        self.panel, self.root = ui.workspace.assets, root
        self.grid = self.panel.grid

    @property
    def titles(self):
        return [each.title for each in self.grid.assets]

    def tile(self, name):
        gui.settle()
        return self.grid.viewport(), wait_for(lambda: self.grid.tile_of(self.root / name)).center()

    def folder(self, name):
        tree = self.panel.folders
        row = wait_for(lambda: tree.rows.get(self.root / name))
        return tree.viewport(), tree.visualItemRect(row).center()


@pytest.fixture
def assets(ui, game, monkeypatch, request):
    if "thumbnails" not in request.node.name:
        monkeypatch.setattr(Thumbnails, "picture", lambda *_: None)
    ui.window.file_commands.open(game / "one.scene.json")
    press("Ctrl+0")
    assets = Assets(ui, game)
    wait_for(lambda: assets.titles)
    return assets


def test_it_lists_searches_and_follows_the_disk(ui, assets, game):
    assert assets.titles == ["one", "two", "coin", "room", "gem.obj", "rock.obj"]
    assert all(ui.workspace.tabs.tabText(i) for i in range(ui.workspace.tabs.count()))
    click(*assets.folder("models"))
    (game / "models/gem.obj").rename(game / "models/jewel.obj")
    wait_for(lambda: assets.titles == ["jewel.obj", "rock.obj"])
    gui.enter(assets.panel.search, "prefab ro")
    assert assets.titles == ["room"]
    press("Ctrl+N")
    assert assets.titles == [] and "Save the scene" in assets.grid.hint


def test_one_click_switches_scenes_and_a_prefab_keeps_them_in_sight(ui, assets, game):
    click(*assets.tile("two.scene.json"))
    wait_for(lambda: ui.document.title == "two")
    click(*assets.tile("prefabs/coin.scene.json"))
    assert ui.document.title == "two"
    gui.double_click(*assets.tile("prefabs/coin.scene.json"))
    wait_for(lambda: ui.document.title == "coin")
    ui.document.apply("Add", AddSlots([Slot("extra")]))
    with answering("Save"):
        click(*assets.tile("one.scene.json"))
    wait_for(lambda: "coin/extra" in ui.scene.slots)


def test_thumbnails_show_the_file_are_kept_and_follow_a_change(ui, assets, game):
    def middle(name):
        asset = assets.panel.watch.project.assets[game / name]
        image = wait_for(lambda: thumbnails.picture(asset), 120).toImage()
        return image.pixelColor(image.rect().center())

    def paint(color):
        Image.new("RGB", (2, 2), color).save(game / "models/rock.png")

    thumbnails, coin = assets.grid.thumbnails, game / "prefabs/coin.scene.json"
    red = middle("prefabs/room.scene.json")
    assert red.red() > 2 * red.green()
    listed = assets.panel.watch.project
    (game / "models/bad.obj").write_text("nothing")
    coin.write_text(coin.read_text().replace("[1, 0, 0]", "[0, 1, 0]"))
    wait_for(lambda: assets.panel.watch.project is not listed and "bad.obj" in assets.titles)
    green = middle("prefabs/room.scene.json")
    assert green.green() > 2 * green.red()
    assert [each.title for each in wait_for(lambda: thumbnails.problems)] == ["bad.obj"]
    paint("red")
    (game / "models/rock.mtl").write_text("newmtl paint\nmap_Kd rock.png\n")
    (game / "models/tile.obj").write_text(TILE)
    wait_for(lambda: "tile.obj" in assets.titles)
    assert (red := middle("models/tile.obj")).red() > 2 * red.blue()
    paint("blue")
    wait_for(lambda: (blue := middle("models/tile.obj")).blue() > 2 * blue.red())
    press("Ctrl+1")
    assert thumbnails.process is None
    thumbnails = Thumbnails(assets.panel)
    assert (middle("prefabs/room.scene.json"), thumbnails.process) == (green, None)


def test_a_kill_zone_does_not_shrink_a_levels_picture(game):
    level = load(file := game / "one.scene.json")
    plain, _ = thumbnail(file)
    zone = Collider(shape=Box((200, 4, 200)), type="Trigger")
    level.apply(AddSlots([Slot("zone", position=(0, -9, 0), components=(zone,))]))
    save(level, file)
    assert thumbnail(file)[0] == plain


@pytest.mark.parametrize("name", ["prefabs/room.scene.json", "models/gem.obj"])
def test_a_drag_places_it_on_the_surface_under_the_mouse(ui, assets, name):
    viewport, count = ui.workspace.viewport, len(ui.scene.children(None))
    x, y = viewport.presenter.view.project((2, 1, 3)).round().astype(int).tolist()
    drag_and_drop(*assets.tile(name), lambda: (viewport.canvas, QPoint(x, y)))
    wait_for(lambda: len(ui.scene.children(None)) > count)
    placed = ui.scene.slot(ui.document.selection.primary)
    assert placed.position == pytest.approx((2, 1, 3), abs=0.01)
    assert name in (placed.prefab or placed.components[0].mesh)
    assert len(ui.document.history.done) == 1


def test_a_scene_cannot_be_placed_in_itself(ui, assets):
    with answering("OK") as said:
        drag_and_drop(*assets.tile("one.scene.json"), lambda: (ui.workspace.viewport.canvas, None))
    assert "cycle" in said[0] and not ui.document.modified


def test_a_field_takes_only_its_kind_of_asset(ui, assets):
    ui.select("rock")
    for name in ("prefabs/room.scene.json", "models/gem.obj"):
        assert not ui.document.modified
        drag_and_drop(*assets.tile(name), lambda: (ui.field("Visual", "mesh").box, None))
    assert ui.scene.slot("rock").components[0].mesh == "models/gem.obj"
    ui.select("coin")
    room = assets.tile("prefabs/room.scene.json")
    drag_and_drop(*room, lambda: (ui.field("Prefab", "File").box, None))
    assert list(ui.scene.children("coin")) == ["coin/prize"]


def test_a_prefab_is_carried_over_the_graph_tab_to_a_spawn_node_and_a_level_to_load_scene(
    ui, assets
):
    def through_the_tab(aim):
        bar = ui.workspace.tabs.tabBar()
        at = bar.mapTo(ui.window, bar.tabRect(1).center())
        for nudge in (0, 1):
            gui.QTest.mouseMove(gui.window_of(bar), at + QPoint(nudge, 0))
        wait_for(ui.graph.canvas.isVisible)
        gui.settle()
        return ui.graph.canvas.viewport(), aim()

    ui.select("rock")
    for name, aim in (("coin", lambda: QPoint(80, 30)), ("room", lambda: ui.graph.title("spawn"))):
        ui.workspace.show_panel(assets.panel)
        path = f"prefabs/{name}.scene.json"
        drag_and_drop(*assets.tile(path), lambda aim=aim: through_the_tab(aim))
        assert [each.inputs for each in ui.graph.graph.nodes] == [{"template": path}]
    load_scene = ui.graph.add("load scene", 450, 20)
    ui.workspace.show_panel(assets.panel)
    aim = partial(ui.graph.title, load_scene)
    drag_and_drop(*assets.tile("two.scene.json"), partial(through_the_tab, aim))
    assert ui.graph.node(load_scene).inputs == {"scene": "two.scene.json"}
    ui.graph.set_input(f"{load_scene}.scene", "one")
    assert ui.graph.node(load_scene).inputs == {"scene": "one.scene.json"}


def test_renaming_mends_the_open_scene_and_keeps_its_unsaved_changes(ui, assets, game):
    ui.document.apply("Add", AddSlots([Slot("second", prefab="prefabs/coin.scene.json")]))
    ui.document.apply("Move", SetField("second/body", ("position",), (0, 2, 0)))
    click(*assets.tile("prefabs/coin.scene.json"))
    with answering(typing("token")):
        press("F2")
    wait_for(lambda: "token" in assets.titles)
    assert {ui.scene.slot(x).prefab for x in ("coin", "second")} == {"prefabs/token.scene.json"}
    assert ui.document.modified and ui.scene.slot("second/body").position == (0, 2, 0)
    saved = load(game / "one.scene.json")
    assert "coin/body" in saved.slots and "second" not in saved.slots
    press("Ctrl+Z")
    assert ui.scene.slot("second/body").position == (0, 0, 0)
    press("Ctrl+Z", "Ctrl+S")  # It would ask first, if it took the mended file for another's work.
    assert not ui.document.modified and "coin.scene" not in (game / "one.scene.json").read_text()


def test_undo_never_brings_back_the_old_path(ui, assets, game):
    ui.document.apply("Swap", SetField("rock", ("components", 0, "mesh"), "models/gem.obj"))
    ui.document.apply("Move", SetField("rock", ("position",), (0, 0, 0)))
    drag_and_drop(*assets.folder("models"), lambda: assets.folder("spare"))
    wait_for(lambda: (game / "spare/models").is_dir() and "Moved" in ui.notice)
    press("Ctrl+Z", "Ctrl+Z")
    rock = ui.scene.slot("rock")
    assert (rock.position, rock.components[0].mesh) == ((-6, 1, -6), "spare/models/gem.obj")
    assert ui.document.modified


def test_the_open_scene_is_dragged_into_a_new_folder(ui, assets, game):
    with answering(typing("levels")):
        click(assets.panel.new_folder)
    assets.folder("levels")
    drag_and_drop(*assets.tile("one.scene.json"), lambda: assets.folder("levels"))
    wait_for(lambda: ui.document.path == game / "levels/one.scene.json")
    assert ui.scene == load(ui.document.path) and not ui.document.modified
    assert ui.scene.slot("rock").components[0].mesh == "../models/rock.obj"
    assets.tile("levels/one.scene.json")
    assert "two" in assets.titles and not QApplication.activeModalWidget()
