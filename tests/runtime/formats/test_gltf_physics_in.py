"""What another program's file means where its defaults differ from a scene's."""

import json
from math import cos, pi, radians, sin

import pytest

import tangency
from tangency import Body, SceneError
from tangency.formats.opening import read_any
from tangency.rules.materials import pair_friction, pair_restitution
from tests.runtime.formats.building import KHR, OMI, gltf, physics, shape, with_shapes


@pytest.fixture
def read(tmp_path):
    def read(*nodes, **fields):
        (tmp_path / "a.gltf").write_text(json.dumps(gltf(*nodes, **fields)))
        return read_any(tmp_path / "a.gltf")

    return read


def solid(index=0, **fields):
    return {"geometry": {"shape": index}, **fields}


def about_z(degrees):
    return [0, 0, sin(radians(degrees) / 2), cos(radians(degrees) / 2)]


@pytest.mark.parametrize(
    ("family", "first", "second", "expected"),
    [
        (KHR, "average", "minimum", 0.5),
        (KHR, "maximum", "minimum", 0.2),
        (KHR, "multiply", "maximum", 0.8),
        (KHR, "MULTIPLY", None, 0.16),
        (OMI, None, None, 0.5),
        (OMI, "maximum", None, 0.5),
        (OMI, "maximum", "maximum", 0.8),
    ],
)
def test_combine_modes_follow_each_familys_rule(read, family, first, second, expected):
    materials = [
        {"dynamicFriction": value, "restitution": value}
        | ({"frictionCombine": mode, "restitutionCombine": mode} if mode else {})
        for value, mode in ((0.2, first), (0.8, second))
    ]
    nodes = [physics(family, collider=solid(physicsMaterial=each)) for each in (0, 1)]
    imported = read(*nodes, **with_shapes(shape("box"), family=family, physicsMaterials=materials))
    pair = [slot.colliders[0] for slot in imported.scene.slots.values()]
    assert (pair_friction(*pair), pair_restitution(*pair)) == pytest.approx((expected, expected))
    assert not imported.notes.lines()


def test_a_rough_block_stays_on_a_smooth_slope_if_the_larger_friction_counts(read):
    """The slope needs tan 30° = 0.58. The geometric mean would be 0.32."""
    materials = [{"dynamicFriction": 0.1}, {"dynamicFriction": 1, "frictionCombine": "maximum"}]
    start = [-0.6 * sin(pi / 6), 0.6 * cos(pi / 6), 0]
    scene = read(
        physics(collider=solid(0, physicsMaterial=0), node={"rotation": about_z(30)}),
        physics(
            motion={"mass": 1},
            collider=solid(1, physicsMaterial=1),
            node={"rotation": about_z(30), "translation": start},
        ),
        **with_shapes(
            shape("box", size=[20, 1, 20]),
            shape("box", size=[1, 0.2, 1]),
            physicsMaterials=materials,
        ),
    ).scene
    with tangency.World(scene) as world:
        world.step(60)
        assert world.slot("node1").position == pytest.approx(start, abs=0.02)


def test_a_pair_that_khr_leaves_to_the_engine_is_reported_and_a_bad_mode_refused(read):
    nodes = [physics(collider=solid(physicsMaterial=each)) for each in (0, 1)]
    materials = [{"dynamicFriction": 0.1}, {"restitution": 1}]
    assert read(*nodes, **with_shapes(shape("box"), physicsMaterials=materials)).notes.lines() == [
        "Frictions with no combine mode use the geometric mean",
        "Restitutions with no combine mode use the larger",
    ]
    materials[1]["frictionCombine"] = "minimun"
    with pytest.raises(SceneError, match=r"nodes\[1\], physicsMaterials\[1\], frictionCombine"):
        read(*nodes, **with_shapes(shape("box"), physicsMaterials=materials))


def test_an_omi_body_has_its_mass_at_its_origin_so_a_leaning_post_rights_itself(read):
    post = {"translation": [0, 0.1, 0], "rotation": about_z(20), "children": [2]}
    scene = read(
        physics(OMI, collider={"shape": 0}, node={"translation": [0, -0.5, 0]}),
        physics(OMI, motion={"type": "dynamic"}, node=post),
        physics(OMI, collider={"shape": 1}, node={"translation": [0, 1, 0]}),
        **with_shapes(shape("box", size=[20, 1, 20]), shape("box", size=[0.4, 2, 0.4]), family=OMI),
    ).scene
    with tangency.World(scene) as world:
        world.step(180)
        assert world.slot("node2").position[1] == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(("family", "expected"), [(KHR, (1, 2, 0)), (OMI, (0.5, 0.5, 0))])
def test_a_centre_of_mass_is_in_the_nodes_units_for_khr_and_in_metres_for_omi(
    read, family, expected
):
    node = {"scale": [2, 4, 1], "rotation": about_z(40)}
    scene = read(physics(family, motion={"centerOfMass": [1, 2, 0]}, node=node)).scene
    assert scene.slot("node0").enabled(Body).center_of_mass == pytest.approx(expected)


@pytest.mark.parametrize(
    ("geometry", "given", "volume"),
    [
        ({"shape": 0}, shape("box", size=[1, 2, 3]), 6),
        ({"shape": 0}, shape("sphere", radius=0.5), pi / 6),
        (
            {"shape": 0},
            shape("capsule", height=2, radiusTop=1, radiusBottom=1),
            2 * pi + 4 * pi / 3,
        ),
        ({"shape": 0}, shape("cylinder", height=2, radiusTop=1, radiusBottom=1), 2 * pi),
        ({"shape": 0}, shape("cylinder", height=3, radiusTop=0, radiusBottom=1), pi),
        ({"mesh": 0}, shape("box"), 1),
    ],
)
def test_a_khr_body_with_no_mass_weighs_what_its_volume_of_water_does(
    read, geometry, given, volume
):
    node = physics(motion={}, collider={"geometry": geometry}, node={"scale": [-2, 1, 3]})
    imported = read(node, **with_shapes(given))
    mass = imported.scene.slot("node0").enabled(Body).mass
    assert mass == pytest.approx(1000 * 6 * volume, rel=1e-5)
    assert imported.notes.lines() == ["Bodies with no mass weigh 1000 kg/m³: node0"]


@pytest.mark.parametrize(("family", "expected"), [(KHR, 1000 * (1 + 8)), (OMI, 1)])
def test_only_a_bodys_own_solids_count_towards_its_mass(read, family, expected):
    scene = read(
        physics(family, motion={}, collider=solid(), node={"children": [1, 2, 3]}),
        physics(family, collider=solid(), node={"scale": [2, 2, 2]}),
        physics(family, trigger=solid()),
        physics(family, motion={"mass": 5}, collider=solid()),
        **with_shapes(shape("box"), family=family),
    ).scene
    assert [scene.slot(each).enabled(Body).mass for each in ("node0", "node3")] == [expected, 5]


def test_a_filter_with_no_systems_is_on_every_list_and_keeps_its_own(read):
    filters = [
        {"notCollideWithSystems": ["ghost"]},
        {"collisionSystems": ["ball"], "collideWithSystems": ["world"]},
        {"collisionSystems": ["ghost"]},
    ]
    nodes = [physics(motion={"mass": 1}, collider=solid(collisionFilter=i)) for i in range(3)]
    imported = read(*nodes, **with_shapes(shape("box"), collisionFilters=filters))
    with tangency.World(imported.scene) as world:
        responses = [world.explain("node0", each).response for each in ("node1", "node2")]
    assert responses == ["Block", "Ignore"]
    assert "no collisionSystems" in imported.notes.lines()[0]


@pytest.mark.parametrize(
    ("plane", "scale", "size"),
    [
        ({}, [0.001] * 3, (2000, 1, 2000)),
        ({}, [500, 40, 2], (2000, 1, 2000)),
        ({"sizeX": 4}, [0.5, 3, 0.01], (2, 1, 2000)),
        ({"sizeX": 4, "sizeZ": 2}, [10, 100, 10], (40, 0.05, 20)),
    ],
)
def test_scale_changes_only_the_finite_sides_of_a_plane(read, plane, scale, size):
    nodes = {"scale": scale, "children": [1]}, physics(collider=solid())
    x, y, z = size
    with tangency.World(read(*nodes, **with_shapes(shape("plane", **plane))).scene) as world:
        corner = world.raycast((0.49 * x, 9, 0.49 * z), (0, -1, 0), 20)
        underside = world.raycast((0, -9, 0), (0, 1, 0), 20)
        assert (corner.point[1], underside.point[1]) == pytest.approx((0, -y), abs=1e-3)
        assert world.raycast((0.51 * x, 9, 0), (0, -1, 0), 20) is None


def test_a_plane_that_a_negative_scale_flips_is_reported(read):
    node = physics(collider=solid(), node={"scale": [1, -1, 1]})
    assert "negative scale" in read(node, **with_shapes(shape("plane"))).notes.lines()[-1]
