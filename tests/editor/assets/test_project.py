"""Which folder is the project, and what is listed in it."""

import pytest

from tangency_editor.operations import project
from tangency_editor.operations.kits import prefabs_folder
from tangency_editor.operations.project import list_project, project_root


def kinds(root):
    return {x.path.relative_to(root).as_posix(): x.kind for x in list_project(root).assets.values()}


@pytest.mark.parametrize("folder", [".", "prefabs", "prefabs/doors", "spare", "spare/old"])
def test_every_scene_of_a_project_finds_its_root(game, folder):
    assert project_root(game / folder) == game


def test_a_scene_is_a_prefab_by_its_folder_or_by_use(game):
    (game / "spare/a.scene.json").write_text('{"slots": [{"prefab": "..\\\\one.scene.json"}]}')
    (game / ".git").mkdir()
    (game / ".git/b.scene.json").touch()
    (game / "loop").symlink_to(game)
    assert {name: kind for name, kind in kinds(game).items() if kind != "Folder"} == {
        "one.scene.json": "Prefab",
        "two.scene.json": "Scene",
        "spare/a.scene.json": "Scene",
        "prefabs/coin.scene.json": "Prefab",
        "prefabs/room.scene.json": "Prefab",
        "models/rock.obj": "Model",
        "models/gem.obj": "Model",
    }


def test_a_level_that_is_loaded_is_no_prefab_and_one_that_is_spawned_is(game):
    inputs = '[{"scene": "one.scene.json"}, {"template" : "two.scene.json"}]'
    (game / "menu.scene.json").write_text(inputs)
    assert (kinds(game)["one.scene.json"], kinds(game)["two.scene.json"]) == ("Scene", "Prefab")


def test_a_home_folder_is_not_crawled_and_takes_no_project_below_it(game, monkeypatch):
    monkeypatch.setenv("HOME", str(game))
    (game / "spare/a.scene.json").touch()
    assert {name.partition("/")[0] for name in kinds(game)} == {
        *("one.scene.json", "two.scene.json", "prefabs", "models")
    }
    assert project_root(game / "spare") == game / "spare"
    assert project_root(game / "prefabs") == game


def test_a_listing_stops_at_its_limit(game, monkeypatch):
    monkeypatch.setattr(project, "MOST_ENTRIES", 7)
    listing = list_project(game)
    assert not listing.complete and len(listing.assets) <= 7


def test_a_version_changes_with_all_that_the_file_shows(game):
    before = list_project(game).assets
    with (game / "models/gem.obj").open("a") as file:
        file.write("# changed")
    changed = {x.title for x in list_project(game).assets.values() if x != before[x.path]}
    assert changed == {"gem.obj", "coin", "room", "one", "two"}


def test_a_level_in_a_subfolder_shares_the_projects_kits(game):
    assert prefabs_folder(game / "spare") == game / "prefabs"
