"""Files reached through symbolic links, and files that belong to someone."""

import json
import os
import zipfile

import pytest

import tangency
from tangency import Mesh, Scene
from tangency.cli.main import main
from tangency.scene import file_io
from tangency.testing.running import run_test
from tangency.testing.scene_test import SceneTest, Variable, save_test
from tests.scenes import document, thing

pytestmark = pytest.mark.skipif(os.name == "nt", reason="links and owners need privileges there")
ROCK = "mtllib rock.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 3 2\n"


@pytest.fixture
def level(tmp_path):
    """`link` is one level below tmp_path, and its target is three."""
    for folder in ("project", "art", "deep/er/out"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "deep/er/out")
    (tmp_path / "art/rock.obj").write_text(ROCK)
    (tmp_path / "art/rock.mtl").write_text("newmtl red\nKd 1 0 0\n")
    rock = thing("rock", shape=Mesh("../art/rock.obj"))
    (tmp_path / "project/a.scene.json").write_text(json.dumps(document(rock, variables={"n": 1})))
    return tmp_path / "project/a.scene.json"


def test_a_scene_saved_through_a_linked_folder_opens_by_either_name(level, tmp_path):
    tangency.save(tangency.load(level), tmp_path / "link/b.scene.json")
    for folder in ("link", "deep/er/out"):
        assert tangency.check(tmp_path / folder / "b.scene.json") == []
    tangency.save(tangency.load(tmp_path / "link/b.scene.json"), tmp_path / "project/c.scene.json")
    assert tangency.load(tmp_path / "project/c.scene.json") == tangency.load(level)


def test_an_export_through_a_linked_folder_finds_its_mesh_on_the_way_back(level, tmp_path):
    back = tmp_path / "project/back.scene.json"
    assert main(["convert", str(level), str(tmp_path / "link/a.glb")]) == 0
    assert main(["convert", str(tmp_path / "link/a.glb"), str(back)]) == 0
    assert tangency.load(back).collider("rock").shape.mesh == "../art/rock.obj"


def test_a_linked_scene_keeps_its_meshes_and_stays_a_link(level, tmp_path):
    (alias := tmp_path / "deep/alias.scene.json").symlink_to(level)
    assert tangency.check(alias) == []
    tangency.save(tangency.load(alias), alias)
    assert alias.is_symlink()
    assert tangency.load(level).collider("rock").shape.mesh == "../art/rock.obj"


def test_paths_that_lead_somewhere_only_from_the_link_start_there(level, tmp_path):
    level.rename(stored := tmp_path / "deep/er/out/stored")
    level.symlink_to(stored)
    assert tangency.check(level) == []


def test_a_linked_folder_of_art_stays_in_the_path(level, tmp_path):
    (tmp_path / "project/art").symlink_to(tmp_path / "art")
    level.write_text(level.read_text().replace("../art", "art"))
    tangency.save(tangency.load(level), tmp_path / "b.scene.json")
    moved = tangency.load(tmp_path / "b.scene.json")
    assert moved.collider("rock").shape.mesh == "project/art/rock.obj"


def test_a_linked_model_finds_its_materials_and_is_bundled_with_them(level, tmp_path):
    (tmp_path / "project/alias.obj").symlink_to(tmp_path / "art/rock.obj")
    level.write_text(level.read_text().replace("../art/rock", "alias"))
    assert tangency.check(level) == []
    assert main(["convert", str(level), str(tmp_path / "link/all.zip")]) == 0
    zipfile.ZipFile(tmp_path / "link/all.zip").extractall(tmp_path / "unzipped")
    assert tangency.check(tmp_path / "unzipped/all.scene.json") == []


def test_a_scene_test_saved_through_a_linked_folder_finds_its_scene(level, tmp_path):
    save_test(SceneTest(level, 1, (Variable("n", 1),)), tmp_path / "link/a.test.json")
    (tmp_path / "alias.test.json").symlink_to(tmp_path / "link/a.test.json")
    assert run_test(tmp_path / "link/a.test.json").passed
    assert run_test(tmp_path / "alias.test.json").passed


def test_a_folder_may_be_given_as_text(level, monkeypatch):
    monkeypatch.chdir(level.parent)
    tangency.save(Scene(tangency.load(level).slots.values(), folder="."), "../b.scene.json")
    assert tangency.check("../b.scene.json") == []


@pytest.mark.skipif(os.name == "nt" or os.geteuid(), reason="only root can give a file away")
@pytest.mark.parametrize("may_give_away", [True, False])
def test_a_save_keeps_the_owner_the_group_and_the_mode(level, monkeypatch, may_give_away):
    def refuse(*_):
        raise PermissionError

    os.chown(level, 1234, 5678)
    level.chmod(0o660)
    if not may_give_away:
        monkeypatch.setattr(file_io.os, "chown", refuse)
    tangency.save(Scene(), level)
    found = level.stat()
    assert (found.st_uid, found.st_gid, found.st_mode & 0o777) == (1234, 5678, 0o660)
    assert (tangency.load(level), list(level.parent.iterdir())) == (Scene(), [level])
