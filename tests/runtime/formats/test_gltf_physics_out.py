"""Another program gets the same physics from an export, or the report says what differs."""

from itertools import combinations

import numpy as np
import pytest

import tangency
from tangency.formats.opening import read_any
from tangency.formats.saving import write_any
from tangency.rules.materials import pair_friction, pair_restitution
from tests.runtime.formats.building import reimported_without_extras, shape
from tests.runtime.formats.editing import Export, matrix_of
from tests.scenes import UNIT_SHAPES, ball, body, box, floor, scene, slot, sphere, thing

dialects = pytest.mark.parametrize("dialect", ["khr", "godot"])
TURN = [0, 0, 0.6, 0.8]


def report(level, folder, dialect="khr"):
    return write_any(level, folder / "a.gltf", dialect).lines()


@dialects
def test_a_crate_slides_as_far_on_ice_elsewhere(dialect, tmp_path):
    level = scene(
        floor(size=100, friction=0), thing("crate", (0, 0.5, 0), box(), body(velocity=[4, 0, 0]))
    )
    materials = Export(level, tmp_path, dialect).listed("physicsMaterials")
    assert [(m["dynamicFriction"], m["frictionCombine"]) for m in materials] == [
        (0, "multiply"),
        (pytest.approx(0.5**0.5), "multiply"),
    ]
    with tangency.World(reimported_without_extras(level, tmp_path, dialect)) as world:
        world.step(60)
        assert world.slot("node1").position[0] == pytest.approx(4, abs=0.02)


@pytest.mark.parametrize(
    "materials",
    [
        [{"friction": 0.1}, {"friction": 0.9, "restitution": 0.5}, {"friction": 4}],
        [{"friction": 0.2, "friction_combine": "Average"}, {"friction": 0.8}],
        [{"friction": 0.2, "friction_combine": "Multiply"}, {"friction": 0.8}],
        [{"friction": 0.2, "friction_combine": "Average"}, {}, {}],
        [{"friction": 0.05, "friction_combine": "Minimum"}, {"friction": 0.3}, {}],
        [{"restitution": 0.5, "restitution_combine": "Multiply"}, {"restitution": 0.8}],
    ],
    ids=str,
)
def test_every_pair_has_the_same_material_elsewhere_and_the_scene_comes_back(materials, tmp_path):
    level = scene(*(ball(f"ball{i}", **each) for i, each in enumerate(materials)))
    assert not [line for line in report(level, tmp_path) if "differs" in line]
    assert read_any(tmp_path / "a.gltf").scene == level
    ours, theirs = (
        [
            (pair_friction(*pair), pair_restitution(*pair))
            for pair in combinations((s.colliders[0] for s in each.slots.values()), 2)
        ]
        for each in (level, reimported_without_extras(level, tmp_path, "khr"))
    )
    assert np.allclose(theirs, ours)


def test_a_pair_that_can_meet_and_cannot_be_matched_is_named(tmp_path):
    def differing(**of_mat):
        level = scene(
            floor(friction=0.04),
            thing("wall", friction=0.09),
            thing("mat", friction=0.2, friction_combine="Average", **of_mat),
            ball(friction=0.64),
        )
        return [line for line in report(level, tmp_path) if "differs" in line]

    # (0.2 + √0.64) / 2 there, and (0.2 + 0.64) / 2 here. The mat meets nothing else that moves.
    assert differing() == [
        "Friction differs where combine modes are mixed: mat with ball (0.5 for 0.42)"
    ]
    assert not differing(profile="Engine.IgnoreAll")


@pytest.mark.parametrize(
    ("of_body", "fields", "expected"),
    [
        ({}, {"offset": [0, 1, 0]}, [0, 1, 0]),
        ({}, {"offset": [0, 1, 0], "scale": [1, 3, 1], "rotation": TURN}, [0, 3, 0]),
        ({}, {"shape": UNIT_SHAPES["Cone"]}, [0, -0.25, 0]),
        ({}, {"offset": [0, 1, 0], "type": "Trigger"}, None),
        ({"center_of_mass": [1, 1, 0]}, {"scale": [2, 3, 1]}, [2, 3, 0]),
    ],
)
def test_godot_is_told_the_centre_of_mass_in_metres(of_body, fields, expected, tmp_path):
    level = scene(thing("a", (5, 5, 5), fields.pop("shape", None), body(**of_body), **fields))
    export = Export(level, tmp_path, "godot")
    assert export.physics("a")["motion"].get("centerOfMass") == expected
    assert export.reimported() == (level, [])


def test_what_a_dialect_does_to_a_body_is_reported(tmp_path):
    level = scene(
        ball("balloon", gravity_scale=-0.2),
        ball("big", scale=[2, 2, 2]),
        thing("top", (0, 0, 0), box(), body(inertia=[1, 2, 3], inertia_rotation=TURN)),
        thing("belt", (0, 0, 0), box(), body("kinematic", velocity=[1, 0, 0])),
        thing("rider", (0, 1, 0), box(), body("static"), parent="belt"),
    )
    assert [line for line in report(level, tmp_path, "godot") if line.startswith("Godot")] == [
        "Godot does not read friction or restitution: balloon, big, top",
        "Godot does not read gravity scale: balloon",
        "Godot resets the scale of a dynamic body: big",
        "Godot does not read the rotation of inertia: top",
        "Godot does not read the velocity of a kinematic body: belt",
    ]
    assert report(level, tmp_path) == [
        "Static bodies become part of the moving body above them: rider"
    ]


@dialects
@pytest.mark.parametrize(
    ("kind", "scale", "is_implicit"),
    [
        ("Sphere", [2, 1, 2], False),
        ("Capsule", [1, 2, 1], False),
        ("Cylinder", [2, 1, 1], False),
        ("Cone", [1, 1, 2], False),
        ("Cone", [1, -1, 1], False),
        ("Sphere", [2, -2, 2], True),
        ("Cylinder", [2, 1, 2], True),
        ("Box", [1, 2, 3], True),
    ],
    ids=str,
)
def test_a_round_shape_that_its_parent_stretches_is_a_hull(
    kind, scale, is_implicit, dialect, tmp_path
):
    level = scene(slot("parent", scale=scale), thing("a", shape=UNIT_SHAPES[kind], parent="parent"))
    export = Export(level, tmp_path, dialect)
    assert export.reimported() == (level, [])
    theirs = reimported_without_extras(level, tmp_path, dialect)
    (seen,) = map(theirs.collider, theirs.collider_slots)
    assert type(seen.shape).__name__ == (kind if is_implicit else "ConvexHull")


def test_a_squashed_ball_rests_on_its_short_radius_elsewhere(tmp_path):
    level = scene(floor(), thing("pebble", (0, 0.6, 0), sphere(), body(), scale=[2, 1, 2]))
    assert Export(level, tmp_path).listed("shapes") == [shape("box", size=[40, 1, 40])]
    with tangency.World(reimported_without_extras(level, tmp_path, "khr")) as world:
        world.step(60)
        assert world.slot("node1").position[1] == pytest.approx(0.5, abs=0.01)


@dialects
@pytest.mark.parametrize("kind", ["Box", "Sphere", "Mesh"])
def test_a_sheared_shape_is_baked_into_a_node_with_no_shear(kind, dialect, tmp_path):
    level = scene(
        slot("parent", scale=[3, 1, 1]),
        thing("a", (1, 0, 0), UNIT_SHAPES[kind], parent="parent", rotation=TURN, offset=[0, 0, 2]),
    )
    export = Export(level, tmp_path, dialect)
    world = np.linalg.multi_dot([matrix_of(export.node(n)) for n in ("parent", "a", "a collider")])
    assert np.allclose(world[:3, :3].T @ world[:3, :3], np.eye(3))
    assert export.reimported() == (level, [])
    ray = (3.4, 9, 2.1), (0, -1, 0), 20
    with (
        tangency.World(level) as ours,
        tangency.World(reimported_without_extras(level, tmp_path, dialect)) as theirs,
    ):
        assert theirs.raycast(*ray).distance == pytest.approx(ours.raycast(*ray).distance, abs=1e-4)
