"""A bundle's zip is opened directly, whoever made it."""

import json
import zipfile

import pytest

from tangency import Mesh, Script
from tangency.cli.main import main
from tangency.formats import zip_files
from tangency.formats.opening import opened
from tangency.formats.unbundling import unpack_beside
from tangency.recording.recording import record
from tangency.recording.recording_file import open_recording, save_recording
from tangency.scene.errors import SceneError
from tests.games import saved, two_levels
from tests.runtime.behaviour.building import at_start, empty, node
from tests.runtime.formats.building import cube_obj
from tests.scenes import document, slot, thing

LEVEL = json.dumps(document(slot("a")))


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


@pytest.fixture
def run(capfd):
    def run(*words):
        capfd.readouterr()
        return main([str(each) for each in words]), *capfd.readouterr()

    return run


def test_a_bundle_holds_the_scenes_that_it_loads_and_runs_from_its_zip(
    run, tmp_path, tmp_path_factory
):
    first, bundle = two_levels(tmp_path), tmp_path_factory.mktemp("sent") / "game.zip"
    assert run("convert", first, bundle)[0] == 0
    names = {"game.scene.json", "levels/two.scene.json", "levels/cube.obj"}
    assert set(zipfile.ZipFile(bundle).namelist()) == names
    status, out, _ = run("run", bundle.rename(bundle.with_name("copy (1).zip")), "--json")
    assert status == 0 and json.loads(out)["variables"] == {"coins": 7, "lives": 3}


def test_scenes_that_load_each_other_from_other_folders_still_do_in_a_bundle(run, tmp_path):
    def going_to(path):
        return at_start(node("Increment", variable="n"), node("LoadScene", scene=path))

    saved(tmp_path / "b/two.scene.json", going_to("../a/one.scene.json"))
    first = saved(
        tmp_path / "a/one.scene.json", going_to("../b/two.scene.json"), variables={"n": 0}
    )
    run("convert", first, tmp_path / "game.zip")
    status, out, _ = run("run", tmp_path / "game.zip", "--steps", 5, "--json")
    assert (status, json.loads(out)["variables"]) == (0, {"n": 5})
    assert zipfile.ZipFile(tmp_path / "game.zip").comment.endswith(b"one.scene.json")


def test_a_testers_recording_is_tied_to_a_level_whose_model_the_bundle_moved(run, tmp_path):
    (tmp_path / "cube.obj").write_text(cube_obj())
    block, sent = thing("block", shape=Mesh("../cube.obj")), tmp_path / "bug.recording"
    level = saved(tmp_path / "levels/one.scene.json", None, block)
    run("convert", level, tmp_path / "game.zip")
    with opened(tmp_path / "game.zip") as game:
        save_recording(record(game.scene, 2), sent)
    recording = open_recording(sent, likely_source=level)
    assert recording.source == level.resolve()
    model = recording.scene.folder / recording.scene.slot("block").colliders[0].shape.mesh
    assert model.read_text() == cube_obj()
    saved(level, None, block, empty("added"))
    assert open_recording(sent, likely_source=level).source is None


def test_a_folder_that_was_zipped_by_hand_runs(run, tmp_path):
    files = {"My Game/": "", "My Game/a.scene.json": LEVEL, "__MACOSX/My Game/._a.scene.json": "x"}
    assert run("run", zipped(tmp_path / "My Game.zip", files))[0] == 0


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"readme.txt": ""}, "holds no .scene.json file"),
        ({"a.scene.json": LEVEL, "b.scene.json": LEVEL}, "one of a.scene.json, b.scene.json"),
        ({"a.scene.json": "{"}, "game.zip/a.scene.json"),
        *(
            ({"a.scene.json": LEVEL, name: ""}, "leads outside")
            for name in ("../out", "a/../../out", "..\\out", "/tmp/out", "C:/out")
        ),
    ],
)
def test_a_zip_that_cannot_be_run_says_why(run, tmp_path, files, cause):
    status, _, error = run("run", zipped(tmp_path / "game.zip", files))
    assert status != 0 and "game.zip" in error and cause in error


def test_nothing_is_unpacked_from_a_zip_that_is_too_large_or_leads_outside(tmp_path, monkeypatch):
    monkeypatch.setattr(zip_files, "MAX_FILE_BYTES", 2**20)
    (folder := tmp_path / "inbox").mkdir()
    for extra, cause in (({"big": "0" * 2**20}, "limit of 1 MiB"), ({"../x": ""}, "outside")):
        with pytest.raises(SceneError, match=cause):
            unpack_beside(zipped(folder / "game.zip", {"a.scene.json": LEVEL} | extra))
        assert sorted(each.name for each in tmp_path.rglob("*")) == ["game.zip", "inbox"]


def test_unpacking_again_never_overwrites_what_was_edited(tmp_path):
    bundle = zipped(tmp_path / "game.zip", {"a.scene.json": LEVEL})
    first = unpack_beside(bundle)
    assert unpack_beside(bundle).scene == first.scene == tmp_path / "game/a.scene.json"
    first.scene.write_text("edited")
    assert unpack_beside(bundle).scene == tmp_path / "game 2/a.scene.json"
    assert first.scene.read_text() == "edited"


def test_the_scripts_of_a_zip_run_only_when_allowed(run, tmp_path):
    (tmp_path / "a.py").write_text("print('ran')\nclass A: pass")
    run(
        "convert",
        saved(tmp_path / "a.scene.json", None, empty("b", Script("a.py"))),
        tmp_path / "a.zip",
    )
    status, out, error = run("run", tmp_path / "a.zip")
    assert status != 0 and "ran" not in out and "a.py" in error
    assert "ran" in run("run", tmp_path / "a.zip", "--allow-scripts")[1]
