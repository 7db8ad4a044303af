"""Why?, Problems, playtests, recordings and exports understand cutouts, slopes and one-way."""

import json

import pytest

import tangency
from tangency import Mesh, Mover, Ramp, SetField, Stairs, Visual, World, player_slots
from tangency.formats.saving import write_any
from tangency.recording.approach import ClosestApproach
from tangency.recording.recording import record
from tests.runtime.blockout.building import cutout, door, is_open, turn, wall
from tests.runtime.formats.building import cube_obj
from tests.runtime.formats.editing import Export
from tests.runtime.playtesting.levels import (
    TOO_HIGH,
    TOUCH,
    chain,
    level,
    pickup,
    room,
    runs,
    solid,
    zone,
)
from tests.scenes import ball, box, document, floor, scene, thing, world

Z = -1, 1


def said(explanation, topic):
    return " ".join(line.text for line in explanation.lines if line.stage == topic)


def test_why_measures_to_the_side_of_the_hole_and_names_the_cutout():
    w = world(wall(), door(), ball("ball", (0.1, 1, 0)))
    why = w.explain("ball", "wall")
    assert why.gap == pytest.approx(0.25) and "door" in said(why, "Cutouts")
    ray = w.explain_ray("wall", (0, 2, 2), (0, 0, -1))
    assert "misses" in ray.summary and "opening" in ray.deciding.text
    assert "starts inside" in w.explain_ray("wall", (2, 1, 0), (0, 0, 1)).deciding.text


def test_why_tells_of_a_collider_that_is_cut_away():
    why = world(wall(), cutout("all", (0, 0, 0), box(9)), ball()).explain("ball", "wall")
    assert why.response == "Ignore" and "cut away" in why.deciding.text


@pytest.mark.parametrize(("height", "passes"), [(-1, True), (0.6, True), (0.75, False), (9, False)])
def test_why_says_on_which_side_of_a_one_way_collider_a_body_is(height, passes):
    level = scene(thing("deck", one_way=True), ball("ball", (0, height, 0)))
    why = World(level).explain("ball", "deck")
    assert ("pass through" in why.summary) == passes and said(why, "One-way")
    if passes:
        why.deciding.fixes[0].apply(level)
        assert not said(World(level).explain("ball", "deck"), "One-way")


def test_a_user_over_a_hole_has_no_floor():
    hole = cutout("hole", (0, 0, 0), box(2), parent="floor")
    problems = tangency.check(scene(floor(), hole, *player_slots()))
    assert [each.code for each in problems] == ["user-without-floor"]


def test_a_recording_measures_to_a_hole_that_moves():
    sliding = door(Mover(((0.2, 0, 0),), "Once", speed=1))
    run = record(scene(wall(), sliding, ball("ball", (0, 1, 0), gravity_scale=0)), 30)
    search = ClosestApproach(run, "ball", "wall")
    while not search.catch_up(30):
        pass
    search.close()
    assert search.closest.gap == pytest.approx(0.6 - 0.2 - 0.25, abs=1e-3)


def outcome(*slots, **settings):
    report = tangency.playtest(level(*slots, **settings))
    assert report.complete
    return report.targets["end"].status, [each.code for each in report.findings]


MISSED = "not-found", ["target-not-reached"]
PARTITION = solid("wall", (1, 1.4), (0, 6), Z)
END = pickup("end", (2.5, 1, 0), role="Finish")
ROOM = room((-2, 3), Z)


@pytest.mark.parametrize(("width", "expected"), [(1.2, ("proved", [])), (0.5, MISSED)])
def test_a_playtest_walks_through_a_doorway_that_is_wide_enough(width, expected):
    doorway = cutout("door", (0, -1.9, 0.3), box(0.4, 2.2, width))
    assert outcome(*ROOM, PARTITION, doorway, END) == expected


def test_a_playtest_finds_a_doorway_that_a_plate_opens():
    doorway = cutout("door", (0, -1.9, 0), box(0.4, 2.2, 1.2), active=False)
    window = cutout("window", (0, 2, 0), box(0.4))
    plate = zone("plate", (-2, -1), (0, 0.2), Z, runs("plate"))
    graphs = {"plate": chain(TOUCH, ("SetActive", {"slot": "door", "active": True}))}
    assert outcome(*ROOM, PARTITION, doorway, window, plate, END, graphs=graphs) == ("proved", [])


@pytest.mark.parametrize("kind", [Ramp, Stairs])
def test_a_playtest_climbs(kind):
    flight = thing(
        "flight", (2.5, 0, 0), kind(2, 2.6, 3), rotation=turn(y=-90), character_collider=True
    )
    ledge, end = solid("ledge", (4, 5), (0, 2.6), Z), pickup("end", (4.5, 5, 0), role="Finish")
    assert outcome(*room((-1, 5), Z, 9), flight, ledge, end) == ("proved", [])


@pytest.mark.parametrize(("one_way", "expected"), [(True, ("proved", [])), (False, MISSED)])
def test_a_playtest_jumps_up_through_one_way_floors(one_way, expected):
    first = solid("first", (0.5, 2), (1.3, 1.5), Z, one_way=True)
    second = solid("second", (-1, 2), (TOO_HIGH + 0.2, TOO_HIGH + 0.4), Z, one_way=one_way)
    end = pickup("end", (0, TOO_HIGH + 3.4, 0), role="Finish")
    assert outcome(*room((-1, 2), Z, 9), first, second, end) == expected


def blockout():
    return scene(
        wall(Visual(color=(1, 0, 0)), offset=(0.5, 0, 0)),
        door(),
        thing("stairs", (10, 0, 0), Stairs(), one_way=True),
        thing("ramp", (20, 0, 0), Ramp(), Visual(shape=Stairs())),
        thing("gone", (30, 0, 0)),
        cutout("all", (0, 0, 0), box(2), parent="gone"),
    )


@pytest.mark.parametrize("dialect", ["khr", "godot"])
def test_other_programs_get_the_holes_and_the_steps(dialect, tmp_path):
    export = Export(blockout(), tmp_path, dialect)
    for each in (*export.json["nodes"], *export.json["scenes"]):
        each.pop("extras", None)
    w = World(export.reimported()[0])
    assert [is_open(w, x) for x in (-2.6, -0.61, -0.59, 0.59, 0.61)] == [1, 0, 1, 1, 0]
    tops = [w.raycast((x, 5, 0.9), (0, -1, 0)) for x in (10, 20)]
    assert [each.point[1] for each in tops] == pytest.approx([0.2, 0.05], abs=1e-5)
    assert is_open(w, 30, 0)


@pytest.mark.parametrize("dialect", ["khr", "godot"])
@pytest.mark.parametrize("by_blender", [False, True])
def test_an_export_comes_back_editable(dialect, by_blender, tmp_path):
    export = Export(blockout(), tmp_path, dialect)
    back, lines = (export.by_blender() if by_blender else export).reimported()
    assert back == blockout() and len(lines) == by_blender


def test_a_cut_wall_that_was_remodelled_comes_back_as_a_mesh(tmp_path):
    export = Export(scene(wall(), door()), tmp_path).by_blender()
    export.edit_mesh(
        "wall",
        lambda corners: corners + (corners[..., :2] > (2.9, 1.4)).all(-1)[..., None] * (1, 0, 0),
    )
    w = World(export.reimported()[0])
    assert is_open(w, 0) and not is_open(w, 3.5, 2.9)


def test_a_bundle_takes_the_mesh_of_a_cutout(tmp_path):
    (tmp_path / "arch.obj").write_text(cube_obj((1, 1, 1)))
    level = tangency.Scene(
        [wall(), cutout("arch", (0, -0.5, 0), Mesh("arch.obj"))], folder=tmp_path
    )
    write_any(level, tmp_path / "out")
    (tmp_path / "arch.obj").unlink()
    w = World(tangency.load(next((tmp_path / "out").glob("*.scene.json"))))
    assert is_open(w, 0) and not is_open(w, 1)


def test_each_instance_of_a_prefab_has_its_own_cutouts(tmp_path):
    tangency.save(scene(wall(), door()), tmp_path / "wall.scene.json")
    placed = [{"id": f"w{x}", "position": [x, 0, 0], "prefab": "wall.scene.json"} for x in (0, 10)]
    (tmp_path / "level.scene.json").write_text(json.dumps(document(*placed)))
    w = World(tangency.load(tmp_path / "level.scene.json"))
    w.apply(SetField("w10/door", ("position", 0), 2))
    assert [is_open(w, x) for x in (0, 2, 10, 12)] == [True, False, False, True]
