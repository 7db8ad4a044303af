import pytest

import tangency
from tangency_editor.document.document import Document
from tangency_editor.locations import PROJECTS
from tangency_editor.operations.save_as import save_with_scripts
from tangency_editor.preferences.trust import is_trusted, set_trusted

EXAMPLE = PROJECTS / "coin_script" / "coin_script.scene.json"


@pytest.fixture
def document():
    return Document(tangency.load(EXAMPLE), EXAMPLE)


@pytest.mark.parametrize("name_is_taken", [False, True])
def test_a_copy_saved_elsewhere_still_runs_its_scripts(document, tmp_path, name_is_taken):
    if name_is_taken:
        (tmp_path / "coin.py").write_text("mine = 1")
    set_trusted(tmp_path, True)
    save_with_scripts(document, tmp_path / "copy.scene.json")
    saved = tangency.load(tmp_path / "copy.scene.json")
    assert saved == document.authored
    assert not (document.modified or is_trusted(tmp_path))
    with tangency.World(saved, allow_scripts=True) as world:
        world.step(2)
        assert not world.faults
    if name_is_taken:
        assert (tmp_path / "coin.py").read_text() == "mine = 1"


def test_a_failed_save_leaves_the_scene_pointing_at_its_own_scripts(document, tmp_path):
    (tmp_path / "copy.scene.json").mkdir()
    with pytest.raises(tangency.SceneError):
        save_with_scripts(document, tmp_path / "copy.scene.json")
    assert document.authored == tangency.load(EXAMPLE)
    assert not document.modified
