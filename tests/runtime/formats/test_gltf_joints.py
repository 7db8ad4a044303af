"""Joints into and out of glTF. The files are written as the extensions' drafts describe them."""

import json
from math import pi, radians

import numpy as np
import pytest
from msgspec.structs import asdict, replace

from tangency import Joint, SceneError
from tangency.formats.opening import read_any
from tangency.formats.saving import write_any
from tangency.geometry.transforms import from_euler, normalised
from tests.runtime.formats.building import (
    KHR,
    OMI,
    gltf,
    json_of,
    physics,
    reimported_without_extras,
    shape,
    with_shapes,
)
from tests.scenes import body, box, scene, thing

ALL = [0, 1, 2]
QUARTER_ABOUT_Y = from_euler((0, 90, 0)).tolist()


def limit(kind, axes, low=0, high=0, **more):
    return {f"{kind}Axes": axes, "min": low, "max": high, **more}


def drive(kind="angular", axis=1, **fields):
    return {"type": kind, "mode": "force", "axis": axis, **fields}


PINNED = limit("linear", ALL)
HINGED = [PINNED, limit("angular", [0, 2])]
SLIDING = [limit("linear", [1, 2]), limit("angular", ALL)]


@pytest.fixture
def read(tmp_path):
    def read(document):
        (tmp_path / "a.gltf").write_text(json.dumps(document))
        imported = read_any(tmp_path / "a.gltf")
        notes = [each for each in imported.notes.lines() if not each.startswith("Bodies")]
        return imported.scene, notes

    return read


def jointed(limits, drives=(), on_body=False, pivot=None, **joint):
    """A wall, node 0, and a 2 kg cube, node 2, whose joint's nodes are 1 m to its -X side."""
    solid = {"geometry": {"shape": 0}}
    ends = [{"name": "J"}, {"name": "J", "translation": [-1, 0, 0], **(pivot or {})}]
    given = {"connectedNode": 1 if on_body else 3, "joint": 0, **joint}
    ends[on_body] = physics(joint=given, node=ends[on_body])
    motion = {"mass": 2}
    return gltf(
        physics(collider=solid, node={"children": [1]}),
        ends[0],
        physics(motion=motion, collider=solid, node={"children": [3], "translation": [1, 0, 0]}),
        ends[1],
        **with_shapes(shape("box"), physicsJoints=[{"limits": limits, "drives": list(drives)}]),
    )


def joint(kind="Hinge", **fields):
    return Joint(kind, "node0", (-1, 0, 0), **fields)


@pytest.mark.parametrize(
    ("document", "expected", "said"),
    [
        (jointed([PINNED, limit("angular", ALL)]), joint("Fixed"), None),
        (jointed(HINGED, enableCollision=True), joint(collide=True), None),
        (jointed([*HINGED, limit("angular", [1], -pi, pi)]), joint(), None),
        (jointed([*HINGED, limit("angular", [1], 0, pi / 2)]), joint(limits=(0, 90)), None),
        (
            jointed([*HINGED, limit("angular", [1], 0, pi / 2)], on_body=True),
            joint(axis=(0, -1, 0), limits=(0, 90)),
            None,
        ),
        (
            jointed(
                [*HINGED, limit("angular", [1], 0, pi / 2)], pivot={"rotation": QUARTER_ABOUT_Y}
            ),
            joint(limits=(-90, 0)),
            None,
        ),
        (
            jointed([*SLIDING, limit("linear", [0], 0, 3)], pivot={"translation": [0, 0, 0]}),
            Joint("Slider", "node0", axis=(1, 0, 0), limits=(-1, 2)),
            None,
        ),
        (
            jointed([PINNED, limit("angular", [0, 1], 0, pi / 6)]),
            joint("Ball", axis=(0, 0, 1), limits=(0, 30)),
            None,
        ),
        (
            jointed([limit("linear", ALL, 0, 3)], pivot={"translation": [0, 0, 0]}),
            Joint("Rope", "node0", rope_end=(-1, 0, 0), limits=(0, 3)),
            None,
        ),
        (
            jointed(HINGED, [drive(velocityTarget=pi, damping=100, maxForce=5)]),
            joint(motor_speed=180, motor_force=5),
            None,
        ),
        (
            jointed(HINGED, [drive(positionTarget=pi / 4, stiffness=8, damping=2)]),
            joint(stiffness=8, damping=2, target=45),
            None,
        ),
        (
            jointed(HINGED, [drive(mode="acceleration", stiffness=3)]),
            joint(stiffness=3 * 2 * 7 / 6),
            "became drives by force",
        ),
        (
            jointed(HINGED, [drive(velocityTarget=pi / 2, damping=2 / pi)]),
            joint(motor_speed=90, motor_force=1),
            "became motors",
        ),
        (jointed(HINGED, [drive("linear", stiffness=1)]), joint(), "Drives on axes"),
        (
            jointed([limit("linear", ALL, stiffness=5)]),
            joint("Ball", axis=(1, 0, 0)),
            "became hard",
        ),
        (jointed([PINNED, limit("angular", [2])]), joint("Ball", axis=(0, 0, 1)), "twist freely"),
        (jointed(SLIDING[:1]), joint("Slider", axis=(1, 0, 0)), "became Sliders"),
        (
            jointed([limit("linear", ALL, 1, 2)]),
            joint("Rope", rope_end=(-1, 0, 0), limits=(0, 2)),
            "least distance",
        ),
        (jointed([limit("linear", [1])]), None, "in a plane"),
        (
            jointed(HINGED, pivot={"translation": [0, 0, 0]}),
            Joint("Hinge", "node0"),
            "not aligned",
        ),
    ],
)
def test_a_khr_joint_becomes_the_nearest_joint_and_any_difference_is_named(
    read, document, expected, said
):
    level, notes = read(document)
    assert level.slot("node2").enabled(Joint) == expected
    assert [said in each and each.endswith(": J") for each in notes] == ([True] if said else [])


def test_omis_first_form_limits_each_axis_and_later_constraints_win(read):
    constraints = [
        {"linearAxes": ALL, "angularAxes": ALL},
        {"angularAxes": [2], "lowerLimit": -pi / 4, "upperLimit": pi / 2},
    ]
    given = {"constraints": [0, 1], "nodeA": 1, "nodeB": 2}
    level, notes = read(
        gltf(
            {"translation": [0, 2, 0], "extensions": {"OMI_physics_joint": given}},
            physics(OMI, type="static"),
            physics(OMI, type="rigid", node={"translation": [0, 1, 0]}),
            extensions={"OMI_physics_joint": {"constraints": constraints}},
            extensionsUsed=[OMI, "OMI_physics_joint"],
        )
    )
    expected = Joint("Hinge", "node1", (0, 1, 0), (0, 0, 1), (-45, 90))
    assert (level.slot("node2").enabled(Joint), notes) == (expected, [])


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (jointed(HINGED, joint=4), r"nodes\[1\].*physicsJoints\[4\] is out of range"),
        (jointed(HINGED, connectedNode=9), r"nodes\[9\] is out of range"),
        (jointed([limit("linear", [3])]), r"limits\[0\].linearAxes"),
        (jointed(HINGED, [drive(stiffness=1e30)]), "stiffness"),
    ],
)
def test_a_bad_joint_is_refused_by_its_place(read, document, cause):
    with pytest.raises(SceneError, match=cause):
        read(document)


def random_level(seed):
    random = np.random.default_rng(seed)

    def vector(least=-1):
        return tuple(random.uniform(least, 2, 3).round(3).tolist())

    def pose():
        rotation = tuple(normalised(random.normal(size=4)).tolist())
        return {
            "rotation": rotation,
            "scale": tuple(np.multiply(vector(0.5), (1, 1, seed % 2 - 0.5))),
        }

    moving = {"axis": vector(), "motor_speed": -20, "motor_force": 7, "stiffness": 5, "damping": 1}
    joints = [
        Joint("Hinge", "post", vector(), limits=(-20, 110), target=15, **moving),
        Joint("Slider", None, vector(), limits=(-1, 2), target=0.5, collide=True, **moving),
        Joint("Ball", "post", vector(), limits=(0, 40), **moving),
        Joint("Fixed", "post", vector()),
        Joint("Rope", "post", vector(), limits=(0, 9), rope_end=vector()),
    ]
    door = thing("door", vector(), box(), body(), *joints, **pose())
    return scene(thing("post", vector(), **pose()), door)


@pytest.mark.parametrize("dialect", ["khr", "godot"])
@pytest.mark.parametrize("seed", range(4))
def test_joints_come_back_from_the_standard_parts_alone(tmp_path, seed, dialect):
    level = random_level(seed)
    back = reimported_without_extras(level, tmp_path, dialect)
    found = {x.type: x for x in back.slot("node1").components if isinstance(x, Joint)}
    for before in level.slot("door").components[2:]:
        after = found[before.type]
        # In Godot's dialect the post's collider is below it, so the post stands for the world.
        other = "node0" if before.other and dialect == "khr" else after.other
        expected = replace(before, other=other, axis=tuple(normalised(before.axis)))
        for name, value in asdict(expected).items():
            assert getattr(after, name) == pytest.approx(value, abs=1e-4), (before.type, name)


@pytest.mark.parametrize("dialect", ["khr", "godot"])
@pytest.mark.parametrize("seed", range(2))
def test_an_untouched_export_comes_back_the_same(tmp_path, seed, dialect):
    level = random_level(seed)
    odd = [
        Joint(other="gone"),
        Joint(enabled=False),
        Joint(limits=(0, 0), motor_speed=5, target=3, break_force=9),
        Joint("Rope", stiffness=4),
        Joint(limits=(-400, 400), axis=(0, 3, 0)),
    ]
    level = scene(*level.slots.values(), thing("odd", (0, 0, 0), box(), body(), *odd))
    notes = write_any(level, tmp_path / "a.gltf", dialect).lines()
    assert "Joints do not break: odd" in notes
    assert "Joints to slots that are missing or inactive: odd" in notes
    back = read_any(tmp_path / "a.gltf")
    assert (back.notes.lines(), back.scene) == ([], level)


def test_changes_to_an_exports_joints_are_taken_up(tmp_path, read):
    hinge = Joint(limits=(0, 90), axis=(0, 2, 0), break_force=9)
    write_any(
        scene(thing("door", (0, 0, 0), box(), body(), hinge, Joint("Fixed"))), tmp_path / "b.gltf"
    )
    document = json_of(tmp_path / "b.gltf")
    document["extensions"][KHR]["physicsJoints"][0]["limits"][2]["max"] = radians(45)
    del document["nodes"][-1]["extensions"]
    level, notes = read(document)
    assert level.slot("door").components[2:] == (replace(hinge, limits=(0, 45)),)
    assert notes == ["Changed joint limits: door ([0 90] to [0 45])", "Removed joints: door"]
    del document["nodes"][-3]["extensions"]
    level, notes = read(document)
    assert level.slot("door").components[2:] == (hinge, Joint("Fixed"))
    assert "lost all of its joints" in notes[0]
