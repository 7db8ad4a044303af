"""Concave colliders made into convex parts."""

import math
import subprocess

import pytest
from msgspec.structs import replace

import tangency
from tangency import Collider, ConvexHull, Cutout, InlineMesh, Mesh, Stairs, Visual
from tangency.behaviour.split_colliders import follow_split
from tangency.checks.parts_fix import parts_edits
from tangency.cli.main import main
from tangency.formats.convex_parts import find_parts, hulls_of
from tangency.formats.mesh_library import MeshLibrary
from tangency.geometry.mesh import triangle_mesh
from tangency.scene.errors import SceneError
from tests.buckets import bucket_mesh, write_obj
from tests.runtime.behaviour.building import at_start, keeping, node, runs
from tests.scenes import ball, body, box, collider, cube_mesh, floor, scene, slot, thing

BUCKET = bucket_mesh()
HALVES = [
    ConvexHull(InlineMesh(tuple((x / 2 + dx, y, z) for x, y, z in cube_mesh().vertices)))
    for dx in (-0.25, 0.25)
]


def height_below(level, x, z):
    return tangency.World(level).raycast((x, 5, z), (0, -1, 0)).point[1]


def parts_fix(level, code):
    (problem,) = tangency.check(level)
    assert problem.code == code
    return next(each for each in problem.fixes if "parts" in each.label)


def halved(level):
    return parts_edits(level, {"a.shape": HALVES}, MeshLibrary(level.folder))


def test_the_fix_makes_a_dynamic_bucket_that_holds_a_ball_and_comes_to_rest():
    def made():
        bucket = thing("bucket", (0, 0.02, 0), Mesh(BUCKET), body(mass=3))
        return scene(floor(), bucket, ball(position=(0.1, 1.5, 0), radius=0.1))

    level = made()
    assert height_below(level, -0.2, 0) == pytest.approx(0.82)
    undo = level.apply(*parts_fix(level, "mesh-as-hull").edits)
    assert tangency.check(level) == [] and 1 < len(level.slot("bucket").colliders) <= 16
    assert level.slot("bucket").enabled(Visual).mesh == BUCKET
    world = tangency.World(level)
    world.step(180)
    bucket, held = world.slot("bucket"), world.slot("ball")
    assert bucket.position == pytest.approx((0, 0, 0), abs=0.02)
    assert math.hypot(*bucket.velocity) < 0.01
    assert held.position[1] == pytest.approx(0.05 + 0.1, abs=0.04)
    for _ in range(120):
        bucket.velocity = 1, 0, 0
        world.step()
    assert held.position[0] > 1 and math.dist(held.position, bucket.position) < 0.45
    level.apply(*undo)
    assert level == made()


def test_stairs_get_a_box_for_each_step():
    level = scene(thing("a", (0, 0, 0), Stairs(2, 1, 2, 0.25), body()))
    parts_fix(level, "built-as-hull").apply(level)
    assert tangency.check(level) == [] and len(level.slot("a").colliders) == 4
    treads = [height_below(level, 0, z) for z in (0.75, 0.25, -0.25, -0.75)]
    assert treads == pytest.approx([0.25, 0.5, 0.75, 1])


def test_a_cut_box_becomes_a_tray():
    hollow = slot("hollow", (0, 0.2, 0), Cutout(shape=box(1.6, 1, 1.6)), parent="a")
    level = scene(thing("a", (0, 0.5, 0), box(2, 1, 2), body()), hollow)
    parts_fix(level, "built-as-hull").apply(level)
    assert tangency.check(level) == [] and level.slot("a").enabled(Visual).shape == box(2, 1, 2)
    assert height_below(level, 0.1, 0.1) == pytest.approx(0.2, abs=0.05)
    assert height_below(level, 0.9, 0.1) == pytest.approx(1, abs=0.05)


def test_parts_keep_the_settings_and_the_slot_keeps_its_look():
    old = Collider(
        "a.shape", "Pot", Mesh(cube_mesh()), (0, 2, 0), "Active", True, True, "Engine.BlockAll"
    )
    old = replace(old, friction=0.9, restitution=0.3, one_way=True)
    level = scene(slot("a", (0, 0, 0), old, collider(box(3), id="a.shape_2")))
    level.apply(*halved(level))
    first, _, second = level.slot("a").colliders
    assert first == replace(old, shape=HALVES[0])
    assert second == replace(old, shape=HALVES[1], id="a.shape_22")
    moved, plain = (each for each in level.slot("a").components if type(each) is Visual)
    assert moved == Visual(mesh=cube_mesh(), offset=(0, 2, 0)) and plain.shape == box(3)


def test_a_graph_that_listened_to_the_collider_hears_every_part():
    hears = keeping(node("OnContactStart", collider=".shape"), "other_slot")
    host = slot("a", (0, 0.5, 0), collider(Mesh(cube_mesh()), id="a.shape"), runs())
    level = scene(host, ball(position=(0.4, 1.3, 0), radius=0.1), graphs={"main": hears})
    assert follow_split(level, ["a.shape"]).warnings == []
    level.apply(*halved(level))
    world = tangency.World(level)
    world.step(30)
    assert world.variables == {"other_slot": "ball"}


@pytest.mark.parametrize(
    "graph",
    [
        keeping(node("OnContactStart", collider="a.shape"), "other_slot"),
        at_start(node("SetField", component="Collider", field="enabled", value=False)),
    ],
)
def test_a_graph_that_cannot_follow_is_left_alone_and_named(graph):
    shapes = collider(Mesh(cube_mesh()), id="a.shape"), collider(type="Trigger")
    level = scene(slot("a", (0, 0, 0), *shapes, runs()), graphs={"main": graph})
    edits, (warning,) = follow_split(level, ["a.shape"])
    assert edits == [] and '"main"' in warning


def test_flat_and_convex_meshes_need_one_part_and_primitives_none():
    flat = Mesh(InlineMesh(((0, 0, 0), (1, 0, 0), (0, 0, 1)), ((0, 2, 1),)))
    level = scene(thing("flat", shape=flat), thing("cube", shape=Mesh(cube_mesh())), thing("box"))
    parts = find_parts(level, ["flat", "cube", "box"], MeshLibrary(level.folder))
    assert {name: len(each) for name, each in parts.items()} == {"flat": 1, "cube": 1}


@pytest.mark.parametrize("crashes", [False, True])
def test_a_cancel_ends_the_process_and_a_crash_is_an_error(monkeypatch, crashes):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[0]
    )

    def report(done, total):
        assert (done, total) == (0, 1)
        if not crashes:
            raise KeyboardInterrupt
        started[0].kill()

    with pytest.raises(SceneError if crashes else KeyboardInterrupt):
        hulls_of([triangle_mesh(BUCKET.vertices, BUCKET.triangles)], 16, report)
    assert started[0].returncode not in (None, 0)


def test_convert_makes_parts_within_a_budget_in_any_unit(tmp_path, capsys):
    in_mm = replace(BUCKET, vertices=[[1000 * each for each in v] for v in BUCKET.vertices])
    command = ["convert", str(write_obj(tmp_path / "b.obj", in_mm)), str(tmp_path / "b.scene.json")]
    assert main([*command, "--colliders", "parts", "--parts", "10", "--unit", "mm"]) == 0
    level = tangency.load(tmp_path / "b.scene.json")
    assert len(level.collider_slots) == 10 and level.slot("b").enabled(Visual).mesh == "b.obj"
    assert height_below(level, 0.05, 0.05) < 0.15 and tangency.check(level) == []
    assert main(["convert", command[2], str(tmp_path / "b.glb")]) == 0
    assert main([*command, "--colliders", "parts", "--parts", "0"]) == 2
    assert main([*command, "--parts", "4"]) == 2
    assert "from 1 to 128" in capsys.readouterr().err
