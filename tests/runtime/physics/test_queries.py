import itertools
import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import tangency
from tangency import InlineMesh, Mesh, Physics, Profile
from tests.samples import sample
from tests.scenes import UNIT_SHAPES, ball, body, floor, slot, sphere, thing, world

DOWN = (0, -1, 0)
HALF_WIDTHS = {"Capsule": 0.3, "Cone": 0.25}


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 2, 2), (-2, 3, 1), (1, -2, 1)])
@pytest.mark.parametrize("shape", UNIT_SHAPES)
def test_rays_sweeps_and_overlaps_meet_the_transformed_shape(shape, scale):
    turn = Rotation.from_euler("xyz", (20, 50, -70), degrees=True)
    w = world(
        slot("rig", (1, 2, 3), rotation=turn.as_quat().tolist(), scale=scale),
        thing("it", (0.5, 0, 0), UNIT_SHAPES[shape], parent="rig", offset=[0, 0.25, 0]),
    )
    centre = turn.apply(np.multiply((0.5, 0.25, 0), scale)) + (1, 2, 3)
    for axis, half in ((0, HALF_WIDTHS.get(shape, 0.5)), (1, 0.5)):
        out, size = turn.apply(np.eye(3)[axis]), half * abs(scale[axis])
        hit = w.raycast(centre + 9 * out, -5 * out, 100)
        assert (hit.distance, *hit.point) == pytest.approx(
            (9 - size, *(centre + size * out)), abs=1e-6
        )
        if shape != "Cone" or axis == 1:
            assert w.sweep_sphere(centre + 9 * out, 0.5, -out).distance == pytest.approx(
                8.5 - size, abs=0.005
            )
            assert [
                w.overlap_sphere(centre + (size + 1) * out, radius) for radius in (0.99, 1.01)
            ] == [[], ["it"]]


@pytest.mark.parametrize(
    ("a", "b"),
    [pair for pair in itertools.product(UNIT_SHAPES, repeat=2) if pair != ("Mesh", "Mesh")],
)
def test_every_pair_of_shapes_touches_with_the_right_normal(a, b):
    w = world(
        thing("top", (0, 0.98, 0), UNIT_SHAPES[a], body("kinematic")),
        thing("under", shape=UNIT_SHAPES[b]),
    )
    w.step()
    (event,) = w.contacts(collider="top")
    assert event.normal[1] > 0.4
    assert event.point[1] == pytest.approx(0.49, abs=0.03)
    w.slot("top").position = (0, 1.025, 0)
    w.step()
    assert w.contacts() == []


def test_a_mirrored_cone_points_down():
    w = world(thing("cone", shape=UNIT_SHAPES["Cone"], scale=[1, -1, 1]))
    hit = w.raycast((0.3, 5, 0), DOWN)
    assert (hit.point[1], *hit.normal) == pytest.approx((0.5, 0, 1, 0))


def test_a_sheared_box_is_the_sheared_shape():
    w = world(
        slot("rig", scale=[2, 1, 1]),
        thing("it", parent="rig", rotation=[0, 0, math.sin(math.pi / 8), math.cos(math.pi / 8)]),
    )
    assert w.raycast((9, 0, 0), (-1, 0, 0)).point[0] == pytest.approx(math.sqrt(2))


def layers():
    return world(
        thing("nothing", (0, 14, 0), type="NoCollision"),
        thing("haptic", (0, 12, 0), type="HapticTrigger"),
        thing("glass", (0, 10, 0), ignore_raycasts=True),
        thing("trigger", (0, 8, 0), type="Trigger"),
        thing("soft", (0, 6, 0), profile="Engine.OverlapAll"),
        thing("shy", (0, 4, 0), profile="Game.Shy"),
        slot("cart", (0, 2, 0), body("kinematic")),
        thing("solid", parent="cart"),
        profiles={"Game.Shy": Profile(responses={"Engine.Pawn": "Ignore"})},
        physics=Physics(ground=True),
    )


@pytest.mark.parametrize(
    ("filters", "first"),
    [
        ({}, ("shy", "shy")),
        ({"include_overlaps": True}, ("trigger", "trigger")),
        ({"include_overlaps": True, "exclude": ["trigger"]}, ("soft", "soft")),
        ({"profile": "Engine.Pawn"}, ("solid", "cart")),
        ({"profile": "Engine.Pawn", "exclude": ["cart"]}, (None, None)),
        ({"include_overlaps": True, "include_blocks": False, "exclude": ["trigger", "soft"]}, None),
    ],
)
def test_a_filtered_collider_never_hides_what_is_behind_it(filters, first):
    w = layers()
    hit = w.raycast((0, 20, 0), DOWN, 100, **filters)
    assert (hit and (hit.collider, hit.slot)) == first
    assert w.raycast_many([(0, 20, 0)], [DOWN], 100, **filters) == [hit]


def test_only_rays_skip_ignore_raycasts():
    w = layers()
    assert w.sweep_sphere((0, 20, 0), 0.2, DOWN).collider == "glass"
    assert w.overlap_sphere((0, 8, 0), 20, include_overlaps=True) == [
        "glass",
        "trigger",
        "soft",
        "shy",
        "solid",
    ]


def test_the_ground_is_hit_with_no_slot():
    w = layers()
    for hit in (w.raycast((500, 3, 0), DOWN), w.sweep_sphere((500, 4, 0), 1, DOWN)):
        assert (hit.slot, hit.collider) == (None, None)
        assert (hit.distance, *hit.normal) == pytest.approx((3, 0, 1, 0), abs=0.001)


def test_a_query_sees_a_change_at_once_and_stops_at_its_distance():
    w = world(thing("it"))
    w.slot("it").position = (50, 0, 0)
    assert [bool(w.raycast((50, 5, 0), DOWN, limit)) for limit in (4.4, 4.5)] == [False, True]
    w.slot("it").destroy()
    assert w.raycast((50, 5, 0), DOWN) is None


def test_many_rays_agree_with_arithmetic():
    rng = np.random.default_rng(3)
    centres, radii = rng.uniform(-20, 20, (700, 3)), rng.uniform(0.2, 1.5, 700)
    w = world(*(thing(f"s{i}", centres[i].tolist(), sphere(radii[i])) for i in range(700)))
    origins, ways = rng.uniform(-20, 20, (3000, 3)), Rotation.random(3000, rng).apply((1, 0, 0))
    along = np.einsum("rsi,ri->rs", centres - origins[:, None], ways)
    room = radii**2 - (((centres - origins[:, None]) ** 2).sum(axis=2) - along**2)
    times = along - np.sqrt(np.abs(room))
    nearest = np.where((room >= 0) & (times >= 0) & (times <= 25), times, np.inf).min(axis=1)
    assert w.raycast_many(origins, ways, 25).distances == pytest.approx(nearest)


@pytest.mark.parametrize(
    "call",
    [
        lambda w: w.raycast((0, 0, 0), (0, 0, 0)),
        lambda w: w.raycast((math.nan, 0, 0), DOWN),
        lambda w: w.raycast((0, 0), DOWN),
        lambda w: w.raycast((0, 0, 0), DOWN, -1),
        lambda w: w.raycast_many([(0, 0, 0)] * 3, [DOWN] * 2),
        lambda w: w.sweep_sphere((0, 0, 0), math.nan, DOWN),
        lambda w: w.overlap_sphere((0, 0, 0), -1),
        lambda w: setattr(w.slot("ball"), "position", (0, math.inf, 0)),
        lambda w: setattr(w.slot("ball"), "rotation", (0, 0, 0, 0)),
        lambda w: setattr(w.slot("ball"), "scale", (1, 0, 1)),
        lambda w: setattr(w.slot("ball"), "parent", "ball"),
        lambda w: setattr(w.slot("floor"), "velocity", (1, 0, 0)),
        lambda w: w.slot("ball").apply_impulse("up"),
        lambda w: setattr(w.collider("ball"), "shape", tangency.Box(size=(1, -1, 1))),
        lambda w: setattr(w.collider("ball"), "shape", tangency.Mesh("missing.obj")),
        lambda w: setattr(
            w.collider("ball"),
            "shape",
            tangency.ConvexHull(InlineMesh([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]])),
        ),
        lambda w: setattr(w.collider("ball"), "type", 11),
        lambda w: setattr(w.collider("ball"), "frition", 1),
        lambda w: w.collider("bal"),
        lambda w: w.positions(["nobody"]),
        lambda w: w.on_contact(print, collider="nobody"),
        lambda w: w.on_contact(print, phases=["Begin"]),
        lambda w: w.character("ball"),
        lambda w: w.step(-1),
    ],
)
def test_a_bad_value_is_refused_and_changes_nothing(call):
    w = world(floor(), ball())
    before = w.scene.copy()
    with pytest.raises(tangency.SceneError):
        call(w)
    w.step(60)
    assert w.scene == before
    assert w.slot("ball").position == pytest.approx((0, 0.25, 0), abs=0.002)


def test_balls_roll_off_the_roof_of_a_house():
    house = thing("house", shape=Mesh(str(sample("props/house.glb"))))
    probe = world(house)
    tops = probe.raycast_many(
        [(x, 50, z) for x in np.linspace(-9, 9, 181) for z in np.linspace(-9, 9, 181)], DOWN
    )
    sloped = np.flatnonzero(
        tops.hit & (tops.normals[:, 1] < 0.95) & (tops.points[:, 1] > 0.7 * tops.points[:, 1].max())
    )
    spots = tops.points[sloped[[len(sloped) // 3, 2 * len(sloped) // 3]]]
    w = world(
        house, *(ball(f"b{i}", (spot + (0, 0.5, 0)).tolist(), 0.05) for i, spot in enumerate(spots))
    )
    touched = []
    w.on_contact(touched.append, collider="house")
    w.step(240)
    assert {event.other for event in touched} == {"b0", "b1"}
    assert (w.positions(["b0", "b1"])[:, 1] < 0.5 * spots[:, 1]).all()
