"""Cutouts in physics: what is left of a wall, and what gets through it."""

import dataclasses
import random
from itertools import pairwise, product
from math import pi, sin

import numpy as np
import pytest

from tangency import (
    AddComponent,
    AddSlots,
    ConvexHull,
    Cutout,
    Cylinder,
    InlineMesh,
    Mesh,
    Mover,
    RemoveComponent,
    RemoveSlots,
    SetField,
    World,
)
from tangency.formats.cut_art import art_left
from tangency.formats.cut_meshes import cut_mesh
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.render_mesh import RenderMaterial, RenderMesh, RenderPrimitive
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.primitives import box_mesh
from tangency.geometry.transforms import normalised, transform_points
from tangency.scene.cutouts import cuts_of
from tangency.scene.placement import world_matrix
from tests.runtime.blockout.building import (
    DOOR_VOLUME,
    WALL_VOLUME,
    cutout,
    door,
    is_open,
    turn,
    volume,
    wall,
)
from tests.runtime.character.building import SHAPES, hero, meshed, track
from tests.scenes import (
    ball,
    body,
    box,
    cube_mesh,
    floor,
    listen,
    phases,
    scene,
    slot,
    sphere,
    thing,
    world,
)


def left_of(*slots):
    made = scene(*slots)
    own = made.collider("wall")
    return cut_mesh(own.shape, own.offset, cuts_of(made, "wall"), MeshLibrary(made.folder))


@pytest.mark.parametrize(
    ("cutouts", "taken"),
    [
        ([door()], DOOR_VOLUME),
        ([door(), door(x=2, id="second")], 2 * DOOR_VOLUME),
        ([door(), door(x=0.6, id="overlapping")], 1.5 * DOOR_VOLUME),
        ([door(scale=(-2, 1, 1))], 2 * DOOR_VOLUME),
        ([cutout("niche", (0, 0, 0.2), box(1, 1, 0.2))], 0.1),
        ([cutout("diamond", (0, 0, 0), box(), rotation=turn(z=45))], 0.4),
        ([cutout("hull", (0, 0, 0), ConvexHull(cube_mesh()))], 0.4),
        ([cutout("mesh", (0, 0, 0), Mesh(cube_mesh()))], 0.4),
        ([cutout("port", (0, 0, 0), Cylinder(), rotation=turn(x=90))], 0.4 * 4 * sin(pi / 16)),
        ([cutout("all", (0, 0, 0), box(9))], WALL_VOLUME),
    ],
)
def test_the_volume_that_is_taken_out(cutouts, taken):
    assert volume(left_of(wall(), *cutouts)) == pytest.approx(WALL_VOLUME - taken, abs=1e-9)


@pytest.mark.parametrize(
    "idle",
    [
        door(x=3.6),
        door(active=False),
        slot("door", (0, 0, 0), Cutout(enabled=False), parent="wall"),
        cutout(
            "open", (0, 0, 0), Mesh(InlineMesh(cube_mesh().vertices, cube_mesh().triangles[1:]))
        ),
        cutout("unreadable", (0, 0, 0), Mesh("missing.obj")),
    ],
)
def test_a_cutout_that_takes_nothing_leaves_the_shape_as_it_is(idle):
    assert left_of(wall(), idle) is None


@pytest.mark.parametrize("seed", range(30))
def test_boxes_on_a_grid_leave_exactly_the_other_cells_and_no_film(seed):
    """Each is turned by right angles and is off by a rounding error, as a gizmo leaves it."""
    rng, cells, cutouts = random.Random(seed), np.ones((6, 4, 2), bool), []
    cell = np.array([1, 0.75, 0.2])
    for count in range(rng.randint(1, 4)):
        low, high = np.array([sorted(rng.sample(range(n + 1), 2)) for n in cells.shape]).T
        cells[tuple(map(slice, low, high))] = False
        x, y, z = (high - low) * cell
        centre = (low + high - cells.shape) / 2 * cell + [rng.uniform(-2e-5, 2e-5) for _ in "xyz"]
        shape, rotation = rng.choice([(box(x, y, z), turn(y=180)), (box(z, y, x), turn(y=90))])
        cutouts.append(cutout(f"c{count}", centre.tolist(), shape, rotation=rotation))
    left = left_of(wall(), *cutouts)
    padded = np.pad(cells, 1).astype(int)
    area = sum(abs(np.diff(padded, axis=i)).sum() * cell.prod() / cell[i] for i in range(3))
    a, b, c = left.corners.transpose(1, 0, 2)
    assert volume(left) == pytest.approx(cells.sum() * cell.prod(), abs=1e-3)
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 == pytest.approx(area, abs=5e-3)


def test_a_model_keeps_its_art():
    cube, paints = box_mesh((2, 2, 2)), (RenderMaterial("a"), RenderMaterial("b"))
    whole = RenderPrimitive(cube.vertices, cube.triangles, cube.vertices, cube.vertices[:, :2] * 3)
    is_front = cube.normals[:, 2] > 0.5
    halves = (whole.only(np.flatnonzero(each)) for each in (is_front, ~is_front))
    art = RenderMesh(tuple(map(lambda x, m: dataclasses.replace(x, material=m), halves, paints)))
    left = art_left(art, [box_mesh((1, 1, 3))])
    assert volume(left.joined) == pytest.approx(8 - 2)
    assert tuple(each.material for each in left.primitives) == paints
    for each in left.primitives:
        flat = TriangleMesh(each.vertices, each.triangles)
        is_outer = (abs(flat.corners.mean(axis=1)) > 0.999).any(axis=1)
        outer = each.triangles[is_outer]
        assert np.allclose(each.uvs[outer], each.vertices[outer][..., :2] * 3)
        assert np.allclose(each.normals[outer], normalised(each.vertices[outer]))
        assert np.allclose(each.normals[each.triangles[~is_outer]], flat.normals[~is_outer, None])
    assert art_left(art, [box_mesh((1, 1, 1)).transformed(np.eye(3), (5, 0, 0))]) is None


@pytest.mark.parametrize(
    "pose",
    [
        {},
        {"position": (40, 7, -3), "rotation": turn(20, 50, 10)},
        {"scale": (2, 0.5, 3), "rotation": turn(y=30)},
        {"scale": (-1, 1, 1)},
        {"scale": (1.5, -1, -2), "rotation": turn(z=70)},
    ],
)
@pytest.mark.parametrize("in_play", [False, True])
def test_the_hole_follows_the_wall(pose, in_play):
    window = cutout("window", (2, 0.25, 0), box(1, 0.5, 1), rotation=turn(z=30))
    posed = scene(wall(offset=(0.5, 0, 0), **pose), window)
    w = world(wall(offset=(0.5, 0, 0)), window) if in_play else World(posed)
    if in_play:
        w.apply(*(SetField("wall", (field,), value) for field, value in pose.items()))
    matrix = world_matrix(posed, "window")
    for x, y in product((-0.51, -0.49, 0.49, 0.51), (-0.26, -0.24, 0.24, 0.26)):
        start, end = transform_points(matrix, [(x, y, 1), (x, y, -1)])
        hit = w.raycast(start, end - start)
        assert (hit is None) == (abs(x) < 0.5 and abs(y) < 0.25)
        assert hit is None or hit.distance == pytest.approx(0.4 * np.linalg.norm(end - start))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("sunk", [0, 0.5])
def test_a_character_walks_through_a_doorway_without_a_bump_and_is_stopped_beside_it(shape, sunk):
    built = (
        wall(position=(0, 1.5 - sunk, 0)),
        cutout("door", (0, sunk - 0.4, 0), box(1.2, 2.2, 0.4)),
    )
    w = world(floor(), *built, hero((0, 0, 3), shape, step_height=0))
    events = listen(w, slot="wall")
    track(w, 30, (0, 0, -1))
    path = track(w, 45)
    assert np.allclose(np.diff(path, axis=0), (0, 0, -4 / 60), atol=2e-4)
    assert path[-1, 2] < -1 and (sunk or not events)

    w = world(floor(), *built, hero((2, 0, 3), shape))
    events = listen(w, slot="wall", phases=["Start"])
    assert track(w, 75, (0, 0, -1))[-1, 2] == pytest.approx(0.2 + 0.4, abs=0.005)
    assert [(each.collider, each.response) for each in events] == [("wall", "Block")]


@pytest.mark.parametrize("mover", [(), (body("kinematic"),), (Mover(((0, 9, 0),), speed=0.05),)])
@pytest.mark.parametrize("speed", [5, 200])
def test_bodies_go_through_the_hole_and_are_stopped_beside_it(mover, speed):
    crate = body(velocity=(0, 0, -speed), gravity_scale=0)
    w = world(
        wall(*mover),
        door(),
        ball("in", (0, 0.5, 2), 0.25, (0, 0, -speed), 0),
        ball("beside", (2, 0.5, 2), 0.25, (0, 0, -speed), 0),
        thing("crate in", (0, 1.5, 2), box(0.5), crate),
        thing("crate beside", (-2, 1.5, 2), box(0.5), crate),
    )
    w.step(45)
    assert max(w.slot(each).position[2] for each in ("in", "crate in")) < -1
    assert min(w.slot(each).position[2] for each in ("beside", "crate beside")) > 0.44


def test_a_cut_wall_is_solid_throughout():
    w = world(wall(), door(), thing("probe", (2, 1, 0), sphere(0.05), type="Active"))
    events = listen(w, slot="probe")
    w.step()
    assert [(each.phase, each.other) for each in events] == [("Start", "wall")]
    assert w.explain("probe", "wall").gap == pytest.approx(-0.25)
    assert w.overlap_sphere((-2, 1, 0), 0.05) == ["wall"]
    assert w.overlap_sphere((0, 1, 0), 0.5) == []
    assert w.raycast((-2, 1, 0), (0, 0, 1)) is None
    assert w.raycast((-2, 2, 0), (1, 0, 0)).distance == pytest.approx(2.6)


def test_a_character_that_starts_inside_a_cut_wall_is_pushed_out():
    w = world(floor(), wall(), door(), hero((2, 0.01, 0.05)))
    assert track(w, 60)[-1, 1:] == pytest.approx((0, 0.6), abs=0.005)


@pytest.mark.parametrize("speed", [3, 600])
@pytest.mark.parametrize(
    "other",
    [
        [meshed("other", (2, 1, -2), (1, 1, 1))],
        [wall(id="other", position=(0, 1.5, -2.3)), door(id="hatch", x=1, parent="other")],
    ],
)
def test_a_moving_cut_wall_keeps_its_events_with_meshes_and_other_cut_walls(other, speed):
    w = world(wall(body("kinematic", velocity=(0, 0, -speed))), door(), *other)
    near = 1.3 if len(other) == 1 else 1.9
    events = listen(w, slot="wall", phases=["Start"])
    w.step(max(int(near / speed * 60) - 1, 0))
    assert not events
    w.step(2)
    assert [each.other for each in events] == ["other"]


def test_a_mesh_goes_through_a_doorway_with_no_events():
    w = world(
        wall(body("kinematic", velocity=(0, 0, -3))), door(), meshed("m", (0, 1, -2), (1,) * 3)
    )
    events = listen(w)
    w.step(90)
    assert not events


def test_only_solid_colliders_of_the_parent_are_cut():
    below = thing("below", (0, 0, 0), box(), parent="wall")
    w = world(wall(type="Trigger"), door(), below)
    assert w.raycast((0, 0.5, 2), (0, 0, -1), include_overlaps=True).collider == "wall"
    assert w.raycast((0, 1.5, 2), (0, 0, -1)).collider == "below"


@pytest.mark.parametrize(
    ("edit", "open_at"),
    [
        (SetField("door", ("position",), (2, -0.4, 0)), [2]),
        (SetField("door", ("scale",), (4, 1, 1)), [-2, 0, 2]),
        (SetField("door", ("components", 0, "shape", "size", 0), 5), [-2, 0, 2]),
        (SetField("door", ("components", 0, "enabled"), False), []),
        (SetField("door", ("active",), False), []),
        (SetField("door", ("parent",), None), []),
        (RemoveComponent("door", "Cutout"), []),
        (RemoveSlots(("door",)), []),
        (AddSlots((door(x=-2, id="second"),)), [-2, 0]),
        (AddComponent("mark", Cutout()), [0, 2]),
        (SetField("spare", ("parent",), "wall"), [-2, 0]),
        (SetField("wall", ("position",), (2, 1.5, 0)), [-2, 2]),
    ],
)
def test_edits_in_play_act_at_once(edit, open_at):
    spare = cutout("spare", (-2, 1, 0), box(), parent=None)
    w = world(wall(), door(), slot("mark", (2, -0.5, 0), parent="wall"), spare)
    w.step()
    w.apply(edit)
    assert [x for x in (-2, 0, 2) if is_open(w, x)] == open_at


def test_a_cutout_that_travels_takes_its_hole_along():
    w = world(wall(), door(Mover(((2, 0, 0),), "Once", speed=2)))
    w.step(30)
    assert [is_open(w, x) for x in (0.39, 0.41, 1.59, 1.61)] == [False, True, True, False]
    w.slot("door").position = (-2, 1.1, 0)
    assert is_open(w, -2) and not is_open(w, 1)


def test_a_trapdoor_wakes_what_sleeps_on_it_and_other_contacts_go_on():
    hole = cutout("hole", (0, 0, 0), box(1, 2, 1), parent="floor", active=False)
    w = world(floor(), hole, ball("over", (0, 0.25, 0)), thing("far", (5, 0.5, 0), box(), body()))
    w.step(90)
    over, far = listen(w, slot="over"), listen(w, slot="far", phases=["Stay", "End"])
    w.slot("hole").active = True
    w.step(60)
    assert w.slot("over").position[1] < -3 and phases(over)[-1] == "End"
    assert w.slot("far").position == pytest.approx((5, 0.5, 0), abs=0.003)
    assert phases(far) == ["Stay"] * 60


def test_a_rider_is_carried_by_a_cut_platform_that_is_never_cut_again():
    deck = thing("wall", (0, -0.25, 0), box(6, 0.5, 6), Mover(((9, 0, 0),), spin=(0, 20, 0)))
    w = world(
        deck, cutout("hole", (2, 0, 2), box()), thing("crate", (0, 0.25, 0), box(0.5), body())
    )
    shapes = []
    for _ in range(120):
        w.step()
        shapes.append(w._physics.queries.placed("wall")[0])
    assert all(a is b for a, b in pairwise(shapes))
    assert w.slot("crate").position == pytest.approx((2, 0.25, 0), abs=0.15)


def test_a_collider_that_is_wholly_cut_away_takes_no_part_until_it_is_back():
    w = world(wall(), cutout("all", (0, 0, 0), box(9)))
    assert is_open(w, 0) and w.collider("wall").enabled
    w.apply(SetField("all", ("scale",), (0.1, 1, 1)))
    assert is_open(w, 0) and not is_open(w, 2)


def test_a_dynamic_body_is_the_hull_of_what_is_left():
    half = cutout("half", (1.5, 0, 0), box(3, 3, 0.4))
    w = world(floor(), wall(body()), door(x=-1.5), half)
    w.step(30)
    assert [is_open(w, x) for x in (-1.5, -0.1, 0.1)] == [False, False, True]
    assert w.slot("wall").position == pytest.approx((0, 1.5, 0), abs=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_a_point_is_solid_if_it_is_in_the_wall_and_in_no_cutout(seed):
    rng = np.random.default_rng(seed)

    def pose():
        scale = rng.uniform(0.7, 2, 3) * rng.choice((-1, 1), 3)
        return {"rotation": turn(*rng.uniform(0, 360, 3)), "scale": tuple(scale.tolist())}

    holes = [cutout(f"c{n}", rng.uniform(-1, 1, 3).tolist(), box(), **pose()) for n in range(3)]
    level = scene(thing("wall", (3, 4, 5), box(2), **pose()), *holes)
    w, local = World(level), rng.uniform(-1.1, 1.1, (150, 3))
    points = transform_points(world_matrix(level, "wall"), local)
    depths = [1 - abs(local).max(axis=1)]
    for hole in holes:
        within = transform_points(np.linalg.inv(world_matrix(level, hole.id)), points)
        depths.append(abs(within).max(axis=1) - 0.5)
    for point, depth in zip(points, np.min(depths, axis=0), strict=True):
        assert abs(depth) < 0.005 or bool(w.overlap_sphere(point, 1e-4)) == (depth > 0)
