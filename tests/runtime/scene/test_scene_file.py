import codecs
import difflib
import errno
import json
import os
import random
from enum import Enum

import pytest
from msgspec.structs import replace

import tangency
from tangency import (
    Behaviour,
    CollisionTable,
    ConvexHull,
    Filter,
    FilterBlock,
    Graph,
    Mesh,
    Node,
    Physics,
    Profile,
    SceneError,
    SetField,
)
from tangency.scene.component_keys import persistent_part
from tangency.scene.edits import apply_edit
from tangency.scene.scene_file import scene_text
from tests.mutation import damaged, mutated
from tests.random_scenes import random_scene
from tests.scenes import ball, collider, cube_mesh, document, floor, scene, slot, sphere, thing

LEVEL = document(
    floor(),
    ball(type="Active", profile="Game.Ball", tags=["мяч"]),
    slot("coin", (0, 1, 0), Behaviour("pickup"), name="Pièce // 1,]"),
    thing("rock", (3, 0, 0), ConvexHull(cube_mesh()), parent="floor"),
    physics=Physics(collision_table="main"),
    variables={"score": 0},
    profiles={"Game.Ball": Profile(responses={"Engine.Pawn": "Overlap"})},
    collision_tables={"main": CollisionTable([Filter("A", "B", blocks=[FilterBlock("Start")])])},
    graphs={
        "pickup": Graph(
            nodes=[Node("a", "OnContactStart"), Node("b", "DestroySlot")],
            wires=[["a.next", "b.run"]],
        )
    },
)
TEXT = json.dumps(LEVEL, indent=1, ensure_ascii=False)
TABLE = {
    "profiles": {"Game.Hand": {"defaultResponse": "Ignore", "responses": {"Game.Key": "Overlap"}}}
}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "уровень 1.scene.json"


@pytest.fixture
def load(file):
    def load(content):
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return tangency.load(file)

    return load


def test_defaults_are_left_out_and_each_record_has_a_line(file):
    tangency.save(scene(ball(position=(0, 2.5, 0), friction=0.5), slot("empty")), file)
    assert file.read_text().splitlines() == [
        "{",
        '  "format": "tangency.scene",',
        '  "version": 1,',
        '  "slots": [',
        '    {"id": "ball", "position": [0, 2.5, 0], "components": [',
        '      {"kind": "Collider", "id": "ball", "shape": {"kind": "Sphere", "radius": 0.25}},',
        '      {"kind": "Body"}',
        "    ]},",
        '    {"id": "empty"}',
        "  ]",
        "}",
    ]


@pytest.mark.parametrize(
    "edit",
    [
        SetField("ball", ("name",), "Ball"),
        SetField("ball", ("components", 1, "mass"), 3),
        SetField("floor", ("components", 0, "shape", "size", 1), 2),
        SetField("coin", ("parent",), "ball"),
        SetField(None, ("physics", "ground"), True),
        SetField(None, ("variables", "score"), 5),
        SetField(None, ("profiles", "Game.Ball", "default_response"), "Ignore"),
        SetField(None, ("collision_tables", "main", "filters", 0, "mode"), "SkipDetection"),
        SetField(None, ("graphs", "pickup", "nodes", 0, "inputs", "other_tag"), "player"),
    ],
    ids=lambda edit: str(edit.path[-1]),
)
def test_one_field_changes_one_line(load, edit):
    level = load(LEVEL)
    before = scene_text(level).splitlines()
    apply_edit(level, edit)
    marks = [line[0] for line in difflib.ndiff(before, scene_text(level).splitlines())]
    assert (marks.count("-"), marks.count("+")) == (1, 1)


@pytest.mark.parametrize("seed", range(40))
def test_any_scene_comes_back_less_what_is_not_persistent(seed, file):
    original = random_scene(random.Random(seed), file.parent)
    tangency.save(original, file)
    saved, loaded = file.read_bytes(), tangency.load(file)
    assert loaded.settings == original.settings
    assert list(loaded.slots.values()) == [persistent_part(s) for s in original.slots.values()]
    tangency.save(loaded, file)
    assert file.read_bytes() == saved


def test_a_component_that_is_not_persistent_stays_open_but_is_not_saved(file):
    level = scene(slot("a", (0, 0, 0), collider(id="kept"), collider(id="no", persistent=False)))
    tangency.save(level, file)
    assert list(tangency.load(file).collider_slots) == ["kept"]
    assert list(level.collider_slots) == ["kept", "no"]


def test_a_variable_keeps_its_type(file):
    tangency.save(scene(variables={"a": 1, "b": 1.0, "c": True, "d": "1", "e": 2**70}), file)
    assert list(map(repr, tangency.load(file).settings.variables.values())) == [
        *("1", "1.0", "True", "'1'", str(2**70))
    ]


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + TEXT.encode(),
        TEXT.encode("utf-16"),
        TEXT.encode("utf-16-be"),
        TEXT.replace("\n", "\r\n"),
        f"// A level\n/* of\nmine */{TEXT} // the end",
        TEXT.replace("\n }", ",\n }").replace("\n ]", ", // more to come\n ]"),
        TEXT.replace('"Active"', '"ACTIVE"').replace('"Sphere"', '"sphere"'),
        TEXT.replace('"Active"', '" \uff21ctive "').replace('"Sphere"', '"Sphere "'),
        TEXT.replace('"Active"', "5"),
    ],
    ids=["bom", "utf16", "utf16be", "crlf", "comments", "commas", "case", "width", "number"],
)
def test_a_file_reads_as_people_save_and_type_it(load, content):
    assert load(content) == load(TEXT)
    assert load(content).slot("coin").name == "Pièce // 1,]"


@pytest.mark.parametrize(
    ("content", "place", "cause"),
    [
        ("", "line 1, column 1", "empty"),
        ('{\n "format" "x"}', "line 2, column 10", "not valid JSON"),
        ("```json\n{}", "line 1, column 1", "at '```json'"),
        (document(physics={"remarks": ""}), "physics", "It has: gravity, step_rate"),
        ("[" * 100_000, "", "nested too deeply"),
        ("[]", "format", "tangency.scene"),
        (document() | {"version": 2, "lights": []}, "version", "version 2 is newer"),
        (document(slot=[]), "", 'no field "slot". Did you mean "slots"?'),
        (document({"name": "a"}), "slots[0]", '"id" is missing'),
        (document({"id": "a", "postion": []}), 'slot "a", slots[0]', 'mean "position"?'),
        (document(thing("a", type="Triger")), "components[0].type", 'mean "Trigger"?'),
        (document(thing("a", shape={"kind": "Shpere"})), "shape.kind", 'mean "Sphere"?'),
        (document(thing("a", shape=sphere(-1))), "shape.radius", "more than 0, but is -1"),
        (document(slot("a", (0, float("nan"), 0))), "position[1]", "finite"),
        (document(slot("a", (0, 1))), "position", "expected 3 values, but found 2"),
        (document(slot("a", scale=[1, 0, 1])), 'slot "a", scale', "zero"),
        (document(slot("a"), slot("a")), 'slot "a"', "duplicate id"),
        (document(thing("a"), slot("b", (0, 0, 0), collider(id="a"))), '"b"', "duplicate id"),
        (document(slot("cart"), slot("a", parent="crat")), "parent", 'mean "cart"?'),
        (document(slot("a", parent="a")), 'slot "a", parent', "cycle"),
        (document(slot("a", parent="b"), slot("b", parent="a")), "parent", "cycle"),
        (document(physics={"collision_table": "x"}), "physics.collision_table", "no table"),
        (TEXT.replace('"name"', '"name": "", "name"'), 'id "coin"', '"name" is given twice'),
        (TEXT.replace("b.run", "c.run"), "graphs.pickup.wires[0]", '"c.run" is not'),
        (
            document(thing("a", shape=Mesh(replace(cube_mesh(), vertices=())))),
            "mesh.triangles[0]",
            "out of range",
        ),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_an_error_names_the_file_the_place_and_the_cause(load, file, content, place, cause):
    with pytest.raises(SceneError) as raised:
        load(content)
    assert raised.value.file == str(file)
    assert place in raised.value.place
    assert cause in raised.value.cause


def test_a_damaged_scene_loads_whole_or_gives_a_clear_error(load):
    rng, refused = random.Random(8), 0
    for turn in range(600):
        try:
            loaded = load(mutated(LEVEL, rng) if turn % 3 else damaged(TEXT.encode(), rng))
        except SceneError as error:
            assert error.file and error.cause
            refused += 1
        else:
            assert load(scene_text(loaded).encode(errors="backslashreplace")) == loaded
    assert 300 < refused < 600


def test_a_failed_save_leaves_the_old_file_and_nothing_else(load, file, monkeypatch):
    def disk_full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    level = load(TEXT)
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(SceneError, match="cannot be saved: No space"):
        tangency.save(level, file)
    assert (file.read_bytes(), list(file.parent.iterdir())) == (TEXT.encode(), [file])


@pytest.mark.parametrize("name", ["no/folder.scene.json", ".", "a\0b"])
def test_a_path_that_cannot_be_used_is_a_clear_error(tmp_path, name):
    with pytest.raises(SceneError, match="cannot be saved"):
        tangency.save(scene(), tmp_path / name)
    with pytest.raises(SceneError, match="file"):
        tangency.load(tmp_path / name)


def test_missing_meshes_are_kept_and_paths_follow_the_scene(load, tmp_path):
    paths = ["art\\rock.obj", "level.glb#Floor", "https://example.invalid/a.glb"]
    level = load(document(*(thing(p, shape=Mesh(p)) for p in paths)))
    (tmp_path / "copy").mkdir()
    tangency.save(level, tmp_path / "copy" / "b.scene.json")
    copy = tangency.load(tmp_path / "copy" / "b.scene.json")
    moved = [copy.collider(each).shape.mesh for each in paths]
    assert moved == ["../art/rock.obj", "../level.glb#Floor", paths[2]]
    assert [level.collider(each).shape.mesh for each in paths] == paths


def test_profiles_come_from_an_enum_and_a_table_and_go_back_to_one(file):
    level, game = scene(thing("a")), Enum("Game", "Hand Key")
    level.register_profiles("Game", game)
    file.write_text(f"// Ours\n{json.dumps(TABLE)}".replace("Ignore", "ignore"), "utf-16")
    level.load_profiles(file)
    apply_edit(level, SetField("a", ("components", 0, "profile"), game.Hand))
    assert level.collider("a").profile == "Game.Hand"
    with pytest.warns(UserWarning, match="drops the comments"):
        level.save_profiles(file)
    key = {"Game.Key": {"defaultResponse": "Block", "responses": {}}}
    assert json.loads(file.read_text()) == {"profiles": TABLE["profiles"] | key}


def test_a_damaged_profile_table_loads_or_changes_nothing(file):
    rng, refused = random.Random(8), 0
    for turn in range(300):
        text = json.dumps(mutated(TABLE, rng) if turn % 2 else TABLE).encode()
        file.write_bytes(text if turn % 2 else damaged(text, rng))
        level = scene()
        try:
            level.load_profiles(file)
        except SceneError as error:
            assert (error.file, level) == (str(file), scene())
            refused += 1
        else:
            level.save_profiles(file)
            again = scene()
            again.load_profiles(file)
            assert again == level
    assert 100 < refused < 300
