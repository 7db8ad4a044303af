"""Encodings, comments and `$schema`: nothing is misread or dropped without a warning."""

import json

import pytest

import tangency
from tangency.cli.main import main
from tangency.testing.running import run_test
from tests.scenes import document, slot

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


def text_with(*names):
    slots = (slot(f"s{number}", name=name) for number, name in enumerate(names))
    return json.dumps(document(*slots), indent=1, ensure_ascii=False)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "a.scene.json"


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize(
    "name", ["Door", "Tür", "€5", "Дверь", "名前", "🎲", "ÀÉÎ", "a+AGE-b ~{x~}"]
)
def test_unicode_is_read_rightly_with_no_warning(file, encoding, name):
    file.write_bytes(text_with(name).encode(encoding))
    assert tangency.load(file).slot("s0").name == name
    assert tangency.check(file) == []


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_one_accent_at_the_end_of_a_large_file_is_read_rightly(file, encoding):
    file.write_bytes(text_with(*["Door"] * 4000, "Tür").encode(encoding))
    assert tangency.load(file).slot("s4000").name == "Tür"


@pytest.mark.parametrize(
    ("data", "as_read"),
    [
        (text_with("Café “Tür”").encode("cp1252"), "Café “Tür”"),
        (text_with("Дверь").encode("cp1251"), "Äâåðü"),
        (text_with("Tür", "x@").encode().replace(b"@", b"\xff"), "TÃ¼r"),
    ],
    ids=["cp1252", "cp1251", "stray byte"],
)
def test_anything_else_gets_a_warning_that_shows_a_name_as_it_was_read(file, data, as_read, capsys):
    file.write_bytes(data)
    (problem,) = tangency.check(file)
    assert (problem.code, problem.severity) == ("not-unicode", "warning")
    assert "Windows-1252" in problem.message
    assert f'"{as_read}"' in problem.message
    assert main(["run", str(file), "--steps", "1"]) == 0
    assert as_read in capsys.readouterr().err


def test_a_scene_test_and_a_profile_file_warn_too(file, tmp_path):
    file.write_text(json.dumps(document(variables={"Tür": 1})))
    test = {"format": "tangency.test", "version": 1, "scene": file.name, "steps": 1}
    test["expect"] = [{"kind": "Variable", "name": "Tür", "equals": 1}]
    (tmp_path / "a.test.json").write_text(json.dumps(test, ensure_ascii=False), "cp1252")
    outcome = run_test(tmp_path / "a.test.json")
    assert outcome.passed
    assert "Windows-1252" in outcome.notices[0]
    (tmp_path / "profiles.json").write_text('{"profiles": {"Game.Tür": {}}}', "cp1252")
    (scene := tangency.load(file)).load_profiles(tmp_path / "profiles.json")
    assert "Game.Tür" in tangency.check(scene)[0].message


@pytest.mark.parametrize(
    ("schema", "from_below"),
    [("https://example.com/s.json",) * 2, ("scene.schema.json", "../scene.schema.json")],
)
def test_a_save_keeps_the_schema(file, tmp_path, schema, from_below):
    file.write_text(json.dumps({"$schema": schema} | document()))
    (tmp_path / "below").mkdir()
    for target, expected in ((file, schema), (tmp_path / "below/a.scene.json", from_below)):
        tangency.save(tangency.load(file), target)
        assert json.loads(target.read_text())["$schema"] == expected


@pytest.mark.parametrize("comment", ["// Ours\n", "/* Ours */"])
def test_comments_never_go_without_a_word(file, tmp_path, capsys, comment):
    file.write_text(comment + text_with("Door"))
    assert main(["convert", str(file), str(tmp_path / "b.scene.json")]) == 0
    assert "comments" in capsys.readouterr().err
    with pytest.warns(UserWarning, match="drops the comments"):
        tangency.save(tangency.load(file), file)


@pytest.mark.filterwarnings("error")
def test_slashes_in_a_name_and_a_trailing_comma_are_no_comments(file):
    file.write_text(text_with("http://a /* b */").replace("\n}", ",\n}"))
    tangency.save(tangency.load(file), file)
    assert tangency.load(file).slot("s0").name == "http://a /* b */"


@pytest.mark.parametrize("name", ["a.scene.json", "alias.scene.json"])
def test_convert_does_not_overwrite_its_input(file, tmp_path, capsys, name):
    file.write_text(written := "// Ours\n" + text_with("Door"))
    (tmp_path / "alias.scene.json").hardlink_to(file)
    assert main(["convert", str(file), str(tmp_path / name)]) == 2
    assert "another name" in capsys.readouterr().err
    assert file.read_text() == written
