"""An export that another program has changed."""

from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

import tangency
from tangency import AddSlots, Body, Box, ConvexHull, Mesh, Profile, Sphere, Visual
from tangency.scene.placement import world_matrix
from tests.runtime.formats.building import KHR, cube_obj, shape
from tests.runtime.formats.editing import Export
from tests.scenes import ball, body, box, collider, floor, scene, slot, sphere, thing, upright

dialects = pytest.mark.parametrize("dialect", ["khr", "godot"])
TURN, QUARTER = [0, 0.6, 0, 0.8], [0, 0.5**0.5, 0, 0.5**0.5]
NO_PHYSICS = "The file has lost its physics extensions, so the extras were used"
DAMAGE = "Looks like damage, and was not taken up: "
EVERYTHING = "translation", "rotation", "scale"
OLD_EXPORTS = Path(__file__).parent / "exported_by_0.1.0"


def ground():
    return thing("floor", (0, -0.5, 0), scale=[10, 1, 10])


def zone(*components, **fields):
    return thing("zone", (0, 3, 0), box(5), *components, type="Trigger", **fields)


def height_at(level, x, z=0):
    """The height of the highest solid there, or None."""
    with tangency.World(level) as world:
        hit = world.raycast((x, 50, z), (0, -1, 0), 100)
    return hit and round(hit.point[1], 3)


def raise_a_corner(corners):
    corners[(corners > 0).all(axis=2), 1] += 1
    return corners


# Applied transforms


@dialects
@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("parts", [("scale",), ("rotation", "scale"), EVERYTHING], ids=str)
def test_applying_every_transform_in_plain_blender_changes_nothing(
    parts, shuffled, dialect, tmp_path
):
    (tmp_path / "rock.obj").write_text(cube_obj((1, 2, 3)))
    pose = {"rotation": TURN, "scale": [2, 2, 2]}
    level = scene(
        ground(),
        thing("pill", (1, 2, 3), upright("Capsule", 2), body(center_of_mass=[0, 1, 0]), **pose),
        thing("arm", (1, 0, 0), parent="pill", offset=[0, 1, 0], rotation=[0.6, 0, 0, 0.8]),
        zone(parent="pill"),
        slot("group", (4, 0, 0), **pose),
        thing("rock", (0, 1, 0), box(2), Visual(mesh="rock.obj"), parent="group"),
    )
    export = Export(level, tmp_path, dialect).by_blender()
    export.apply_to_all(*parts, shuffled=shuffled)
    back, lines = export.reimported()
    assert back == level
    assert [line.partition(":")[0] for line in lines] == [
        NO_PHYSICS,
        "Transforms were applied to these",
    ]


@pytest.mark.parametrize("size", [[1, 1, 1], [10, 1, 10]], ids=["stale", "refitted"])
def test_a_floor_is_as_large_after_apply_scale_with_its_physics(size, tmp_path):
    level = scene(ground())
    export = Export(level, tmp_path).by_blender(with_physics=True)
    export.apply("floor", "scale")
    export.set_shape("floor", shape("box", size=size))
    assert export.reimported() == (level, ["Transforms were applied to these: floor"])


@dialects
def test_a_turn_that_was_applied_to_a_round_mesh_is_not_lost(dialect, tmp_path):
    level = scene(ball(rotation=QUARTER))
    export = Export(level, tmp_path, dialect).by_blender()
    export.apply_to_all("rotation")
    assert export.reimported()[0] == level


def test_a_change_that_was_then_applied_is_taken_up(tmp_path):
    export = Export(scene(ground(), thing("post", (0.4, 1, 0), parent="floor")), tmp_path)
    export.by_blender().node("floor").update(scale=[30, 2, 10], rotation=TURN)
    export.apply("floor", "rotation", "scale")
    back, lines = export.reimported()
    assert (back.slot("floor").scale, back.slot("post").position) == ((30, 2, 10), (0.4, 1, 0))
    assert back.slot("floor").rotation == pytest.approx(TURN)
    assert lines[2:] == [
        "Changed rotation: floor ([0 0 0 1] to [0 0.6 0 0.8])",
        "Changed scale: floor ([10 1 10] to [30 2 10])",
    ]


def test_a_new_node_below_an_applied_one_stays_where_it_was_put(tmp_path):
    export = Export(scene(ground()), tmp_path).by_blender()
    export.apply("floor", "scale")
    export.node("floor")["children"] = [1]
    export.json["nodes"].append({"name": "Lamp", "translation": [4, 1, 0]})
    back, lines = export.reimported()
    assert np.allclose(world_matrix(back, "node1")[:3], np.c_[np.eye(3), (4, 0.5, 0)])
    assert "Added slots: Lamp" in lines


def test_a_trigger_with_no_mesh_keeps_a_scale_that_was_reset_and_takes_any_other(tmp_path):
    level = scene(zone(scale=[3, 3, 3]), ground())
    export = Export(level, tmp_path)
    export.apply("zone", "scale")
    assert export.reimported() == (
        level,
        [DAMAGE + "the transform of a node with no mesh was reset: zone"],
    )
    export.node("zone").update(scale=[2, 2, 2], translation=[0, 0, 0])
    back = export.reimported()[0].slot("zone")
    assert (back.scale, back.position) == ((2, 2, 2), (0, 0, 0))


@dialects
def test_a_scale_that_was_cleared_and_not_applied_is_taken_up(dialect, tmp_path):
    level = scene(slot("group", scale=[3, 3, 3]), thing("crate", parent="group"))
    export = Export(level, tmp_path, dialect).by_blender()
    del export.node("group")["scale"]
    back, lines = export.reimported()
    assert (height_at(back, 0), lines[1:]) == (0.5, ["Changed scale: group ([3 3 3] to [1 1 1])"])


@pytest.mark.parametrize("edit", [None, raise_a_corner], ids=["file gone", "mesh edited"])
def test_colliders_take_an_applied_scale_when_the_mesh_has_to_keep_it(edit, tmp_path):
    (tmp_path / "rock.obj").write_text(cube_obj())
    parts = Visual(mesh="rock.obj"), collider(Mesh("rock.obj"), id="skin")
    heavy = body(center_of_mass=[0, 0.1, 0])
    level = scene(
        thing("rock", (0, 0, 0), box(2), *parts, heavy, scale=[3, 3, 3], offset=[1, 0, 0])
    )
    export = Export(level, tmp_path).by_blender()
    export.apply("rock", "scale")
    if edit:
        export.edit_mesh("rock", edit)
    else:
        (tmp_path / "rock.obj").unlink()
    back = export.reimported()[0]
    rock = back.slot("rock")
    assert (rock.scale, rock.enabled(Body).center_of_mass) == ((1, 1, 1), (0, 0.3, 0))
    assert (rock.colliders[0].shape, rock.colliders[0].offset) == (Box((6, 6, 6)), (3, 0, 0))
    assert rock.colliders[1].shape == Mesh(rock.enabled(Visual).mesh)
    assert (
        rock.enabled(Visual).mesh.startswith("a.gltf#") and height_at(back, -1.499, -1.499) == 1.5
    )


# Meshes and parts


def test_with_no_physics_a_collider_becomes_the_edited_mesh_that_showed_it(tmp_path):
    export = Export(scene(thing("ramp"), thing("tray", (5, 0, 0))), tmp_path).by_blender()
    export.edit_mesh("ramp", raise_a_corner)
    export.edit_mesh("tray", lambda corners: corners[(corners[..., 1] < 0).any(axis=1)])
    back, lines = export.reimported()
    assert [type(back.collider(each).shape) for each in ("ramp", "tray")] == [ConvexHull, Mesh]
    assert (height_at(back, 0.499, 0.499), height_at(back, 5)) == (
        pytest.approx(1.5, abs=0.01),
        -0.5,
    )
    assert lines[1:] == [
        "Changed shape: ramp (Box [1 1 1] to ConvexHull), tray (Box [1 1 1] to Mesh)"
    ]


def test_a_mesh_that_was_edited_apart_from_its_physics_is_only_a_new_look(tmp_path):
    level = scene(thing("crate"), thing("coin", (0, 0, 0), box(), Visual(shape=sphere())))
    export = Export(level, tmp_path)
    export.edit_mesh("crate", lambda corners: corners * 2)
    export.edit_mesh("coin", raise_a_corner)
    back, lines = export.reimported()
    for name in ("crate", "coin"):
        assert (back.collider(name), back.slot(name).scale) == (level.collider(name), (1, 1, 1))
        assert back.slot(name).enabled(Visual).mesh == f"a.gltf#mesh={name} edited"
    assert lines == ["Changed meshes: crate, coin"]


def test_a_collision_mesh_that_was_edited_or_replaced_is_used_in_place_of_its_file(tmp_path):
    (tmp_path / "rock.obj").write_text(cube_obj())
    rock = Mesh("rock.obj")
    level = scene(*(thing(n, (3 * i, 0, 0), rock) for i, n in enumerate("abc")), ball())
    export = Export(level, tmp_path)
    export.edit_mesh("a", raise_a_corner)
    export.node("b")["mesh"] = export.node("ball")["mesh"]
    for name in "ab":
        export.physics(name)["collider"]["geometry"]["mesh"] = export.node(name)["mesh"]
    back, lines = export.reimported()
    meshes = [back.collider(each).shape.mesh for each in "abc"]
    assert meshes == ["a.gltf#mesh=a edited", "a.gltf#mesh=Sphere", "rock.obj"]
    assert lines == ["Changed shape: a, b"]


def test_a_deleted_mesh_leaves_a_clear_collider_and_an_added_one_is_shown(tmp_path):
    export = Export(scene(thing("wall"), slot("marker")), tmp_path)
    export.node("marker")["mesh"] = export.node("wall").pop("mesh")
    back, lines = export.reimported()
    assert back.slot("wall").enabled(Visual).color[3] == 0 and height_at(back, 0) == 0.5
    assert back.slot("marker").components == (Visual(mesh="a.gltf#mesh=Box"),)
    assert lines == ["Removed meshes: wall", "Added meshes: marker"]


def chair():
    parts = (collider(name=name, id=name, offset=[x, 0, 0]) for name, x in (("a", 2), ("b", 4)))
    return scene(slot("chair", (0, 0, 0), *parts, body()))


@dialects
@pytest.mark.parametrize("with_physics", [False, True])
def test_a_part_that_was_moved_resized_copied_or_deleted(with_physics, dialect, tmp_path):
    export = Export(chair(), tmp_path, dialect)
    if not with_physics:
        export.by_blender()
    export.duplicate("chair a", translation=[-2, 0, 0])
    export.node("chair a").update(translation=[2, 1, 0], rotation=QUARTER, scale=[1, 2, 3])
    export.delete("chair b")
    back, lines = export.reimported()
    moved, copied = back.slot("chair").colliders
    assert (moved.id, moved.shape, moved.offset) == ("a", Box((3, 2, 1)), (2, 1, 0))
    assert (copied.shape, copied.offset) == (Box(), (-2, 0, 0))
    assert {"Removed colliders: b", "Added colliders: chair"} < set(lines)


def test_a_part_that_was_given_a_motion_becomes_a_body_of_its_own(tmp_path):
    export = Export(chair(), tmp_path)
    export.physics("chair a")["motion"] = {"mass": 3}
    back = export.reimported()[0]
    (loose,) = map(back.slot, back.children("chair"))
    assert (len(back.slot("chair").colliders), loose.enabled(Body).mass) == (1, 3)


def test_a_part_that_was_turned_off_its_axes_becomes_a_hull(tmp_path):
    export = Export(chair(), tmp_path)
    export.node("chair a")["rotation"] = [0, 0, np.sin(np.pi / 8), np.cos(np.pi / 8)]
    assert height_at(export.reimported()[0], 2) == round(0.5**0.5, 3)


def test_in_godots_dialect_a_collider_follows_its_mesh_only_if_the_physics_is_gone(tmp_path):
    export = Export(scene(thing("crate")), tmp_path, "godot")
    export.node("crate mesh")["translation"] = [0, 2, 0]
    back = export.reimported()[0]
    (shown,) = map(back.slot, back.children("crate"))
    assert (height_at(back, 0), shown.position) == (0.5, (0, 2, 0))
    assert height_at(export.by_blender().reimported()[0], 0) == 2.5


def test_a_copied_godot_body_takes_its_own_parts(tmp_path):
    level = scene(slot("cart", (0, 0, 0), body()), thing("wheel", (1, 0, 0), parent="cart"))
    export = Export(level, tmp_path, "godot")
    export.duplicate("cart", translation=[0, 0, 5])
    export.node("wheel collider.001")["translation"] = [1, 2, 0]
    back = export.reimported()[0]
    assert (len(back.collider_slots), height_at(back, 1), height_at(back, 1, 5)) == (2, 0.5, 2.5)


def test_changes_to_the_tree_are_listed(tmp_path):
    level = scene(thing("a"), thing("b"), thing("c"), thing("d"))
    export = Export(level, tmp_path)
    export.delete("a"), export.delete("b")
    export.node("c").update(children=[1], name="Crate", translation=[1, 0, 0])
    export.node("d")["name"] = "d.001"
    back, lines = export.reimported()
    assert (back.slot("b").parent, back.slot("d")) == ("c", level.slot("d"))
    assert lines == [
        "Changed position: Crate ([0 0 0] to [1 0 0])",
        "Changed name: c (c to Crate)",
        "Changed parent: b",
        "Removed slots: a",
    ]


# Bodies and colliders


@dialects
def test_a_motion_that_was_removed_or_added(dialect, tmp_path):
    export = Export(scene(ball(), ground()), tmp_path, dialect)
    motion = export.physics("ball").pop("motion") | {"mass": 4}
    export.node("floor").setdefault("extensions", {}).setdefault(export.family, {})["motion"] = (
        motion
    )
    back, lines = export.reimported()
    assert (back.slot("ball").enabled(Body), back.slot("floor").enabled(Body).mass) == (None, 4)
    assert lines == ["Removed motions: ball", "Added motions: floor"]


@pytest.mark.parametrize(
    ("dialect", "given", "expected"),
    [
        ("khr", {"centerOfMass": [0, 1, 0]}, {"center_of_mass": (0, 1, 0)}),
        ("godot", {"centerOfMass": [0, 1, 0]}, {"center_of_mass": (0, 0.5, 0)}),
        ("godot", {"centerOfMass": None}, {"center_of_mass": (0, 0, 0)}),
        ("khr", {"inertiaDiagonal": None}, {"inertia": None}),
        ("godot", {"inertiaDiagonal": [4, 5, 6]}, {"inertia": (4, 5, 6)}),
        ("khr", {"inertiaOrientation": TURN}, {"inertia_rotation": tuple(TURN)}),
        ("khr", {"isKinematic": True}, {"motion": "kinematic"}),
        ("godot", {"type": "static"}, {"motion": "static"}),
        ("khr", {"linearVelocity": [0, 0, 2]}, {"velocity": (0, 0, 2)}),
        ("khr", {"mass": None}, {"mass": 8000}),
    ],
    ids=str,
)
def test_each_change_to_a_motion_is_taken_up_and_listed(dialect, given, expected, tmp_path):
    own = body(inertia=[1, 2, 3], linear_damping=0.3)
    level = scene(thing("a", (0, 0, 0), box(), own, scale=[2, 2, 2], offset=[1, 0, 0]))
    export = Export(level, tmp_path, dialect)
    motion = export.physics("a")["motion"] | given
    export.physics("a")["motion"] = {k: value for k, value in motion.items() if value is not None}
    back, lines = export.reimported()
    assert back.slot("a").enabled(Body) == replace(level.slot("a").enabled(Body), **expected)
    assert len(lines) == 1


def test_a_deleted_collider_is_gone_and_its_mesh_still_shows(tmp_path):
    export = Export(scene(ground(), ball(), zone()), tmp_path)
    del export.node("floor")["extensions"], export.physics("zone")["trigger"]
    back, lines = export.reimported()
    assert list(back.collider_slots) == ["ball"]
    assert back.slot("floor").components == (Visual(shape=Box()),)
    assert lines == ["Removed colliders: floor, zone"]


@dialects
def test_a_solid_becomes_a_trigger_and_a_trigger_a_solid(dialect, tmp_path):
    export = Export(scene(thing("wall", (9, 0, 0)), zone()), tmp_path, dialect)
    names = ("wall", "zone") if dialect == "khr" else ("wall collider", "zone trigger")
    wall, trigger = map(export.physics, names)
    wall["trigger"], trigger["collider"] = wall.pop("collider"), trigger.pop("trigger")
    back, lines = export.reimported()
    assert (height_at(back, 9), height_at(back, 0)) == (None, 5.5)
    assert lines == ["Changed type: {} (Static to Trigger), {} (Trigger to Static)".format(*names)]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"dynamicFriction": 0.9}, {"friction": 0.81}),
        ({"frictionCombine": "minimum"}, {"friction": 0.5, "friction_combine": "Minimum"}),
        ({"restitution": 0.5}, {"restitution": 0.5}),
        ({"restitutionCombine": "average"}, {"restitution_combine": "Average"}),
    ],
    ids=str,
)
def test_a_changed_material_means_here_what_it_does_in_the_file(given, expected, tmp_path):
    level = scene(ball(friction=0.25))
    export = Export(level, tmp_path)
    (material,) = export.listed("physicsMaterials")
    material |= given
    del material["staticFriction"]
    back, lines = export.reimported()
    assert back.collider("ball") == replace(level.collider("ball"), **expected)
    assert len(lines) == len(expected)


def test_a_new_collider_that_shares_a_material_has_the_same_friction(tmp_path):
    export = Export(scene(floor(friction=0.25)), tmp_path)
    export.json["nodes"].append({"name": "new", "extensions": export.node("floor")["extensions"]})
    export.json["scenes"][0]["nodes"].append(1)
    back, lines = export.reimported()
    (new,) = back.slot("node1").colliders
    assert (new.friction, new.friction_combine, new.profile) == (0.25, None, "Engine.WorldStatic")
    assert not back.settings.profiles and lines[0] == "Added slots: new"


def scene_with_a_ghost():
    ghost = {"Game.Ghost": Profile(responses={"Engine.WorldStatic": "Ignore"})}
    others = ball(profile="Engine.WorldDynamic"), ball("ghost", profile="Game.Ghost")
    return scene(floor(), *others, profiles=ghost)


def responses(level):
    with tangency.World(level) as world:
        pairs = ("floor", "ball"), ("floor", "ghost"), ("ball", "ghost")
        return [world.explain(*pair).response for pair in pairs]


def test_a_collider_that_was_given_anothers_filter_takes_its_profile(tmp_path):
    export = Export(scene_with_a_ghost(), tmp_path)
    export.physics("ball")["collider"]["collisionFilter"] = 2
    back, lines = export.reimported()
    assert responses(back) == ["Ignore", "Ignore", "Block"]
    assert lines == ["Changed profile: ball (Engine.WorldDynamic to Game.Ghost)"]


def test_edited_filters_change_those_pairs_and_no_others(tmp_path):
    export = Export(scene_with_a_ghost(), tmp_path)
    of_floor, _, of_ghost = export.listed("collisionFilters")
    del of_floor["notCollideWithSystems"]
    of_ghost["notCollideWithSystems"] = ["Engine.WorldDynamic"]
    back, lines = export.reimported()
    assert responses(back) == ["Block", "Block", "Ignore"]
    assert lines == [
        "Changed filters, to meet: floor with ghost",
        "Changed filters, to pass: ball with ghost",
    ]


# Damage


def test_an_untouched_pass_through_blenders_add_on_is_flagged_and_changes_nothing(tmp_path):
    level = scene_with_a_ghost()
    added = scene(
        zone(Visual(shape=box(0.01))),
        thing("gate", type="Trigger"),
        thing("statue", (0, 0, 0), box(2), Visual(shape=box(1.5)), body(velocity=[1, 2, 3])),
    )
    level.apply(AddSlots(added.slots.values()))
    export = Export(level, tmp_path).by_blender(with_physics=True)
    export.set_shape("zone", shape("box", size=[0.01] * 3))
    export.physics("zone")["collider"] = export.physics("zone").pop("trigger")
    del export.node("gate")["extensions"]
    export.set_shape("statue", shape("box", size=[1.5] * 3))
    export.physics("statue")["motion"]["linearVelocity"] = [1, 3, -2]
    for each in export.listed("collisionFilters"):
        each.clear()
        each.update(collisionSystems=["System_0"], collideWithSystems=["System_0"])
    back, lines = export.reimported()
    assert back == level
    assert lines == [
        DAMAGE + "a node with no mesh lost its physics: gate",
        DAMAGE + "a shape was refitted to its mesh: zone (Box [0.01 0.01 0.01]), "
        "statue (Box [1.5 1.5 1.5])",
        DAMAGE + "a trigger with a mesh became solid: zone",
        DAMAGE + "the axes of a vector were swapped: statue (velocity)",
        DAMAGE + "filters no longer keep these apart: floor and 1 like it with ghost, "
        "ghost with zone",
    ]


@pytest.mark.parametrize(("side", "flag"), [(0.01, "shrank"), (0, "cannot be read"), (1, "")])
def test_a_trigger_may_shrink_but_not_to_nothing(side, flag, tmp_path):
    export = Export(scene(zone(), ground()), tmp_path)
    export.set_shape("zone", shape("box", size=[side] * 3))
    back, (line,) = export.reimported()
    assert back.collider("zone").shape == Box((5, 5, 5) if flag else (1, 1, 1))
    assert line.startswith(DAMAGE if flag else "Changed shape") and flag in line


def test_a_placeholder_that_a_trigger_was_refitted_to_is_left_out(tmp_path):
    level = scene(zone(), thing("speck", shape=box(0.01)))
    export = Export(level, tmp_path)
    export.node("zone")["mesh"] = export.node("speck")["mesh"]
    export.set_shape("zone", shape("box", size=[0.01] * 3))
    flag = DAMAGE + "a shape was refitted to its mesh: zone (Box [0.01 0.01 0.01])"
    assert export.reimported() == (level, [flag])


def test_a_shape_that_was_refitted_to_an_edited_mesh_or_is_of_a_new_kind_is_taken_up(tmp_path):
    export = Export(scene(thing("a"), thing("b")), tmp_path).by_blender(with_physics=True)
    export.edit_mesh("a", lambda corners: corners * (4, 1, 1))
    export.set_shape("a", shape("box", size=[4, 1, 1]))
    export.set_shape("b", shape("sphere", radius=0.75**0.5))
    back = export.reimported()[0]
    assert [back.collider(each).shape for each in "ab"] == [Box((4, 1, 1)), Sphere(0.75**0.5)]


def test_physics_given_to_one_node_after_all_was_lost_deletes_nothing(tmp_path):
    level = scene(*(thing(name) for name in "abcde"))
    export = Export(level, tmp_path)
    for name in "bcde":
        del export.node(name)["extensions"][KHR]
    assert export.reimported() == (level, [NO_PHYSICS])


# Files from release 0.1.0


@dialects
def test_an_export_from_the_first_release_comes_back_whole(dialect, tmp_path):
    level = tangency.load(OLD_EXPORTS / "level.scene.json")
    export = Export(OLD_EXPORTS / f"{dialect}.gltf", tmp_path, dialect)
    assert export.reimported() == (level, [])
    assert export.by_blender().reimported() == (level, [NO_PHYSICS])


def test_changes_to_an_export_from_the_first_release_are_taken_up(tmp_path):
    export = Export(OLD_EXPORTS / "khr.gltf", tmp_path)
    export.apply("floor", "scale")
    del export.physics("cart")["motion"]
    export.listed("physicsMaterials")[0].update(dynamicFriction=0.25, staticFriction=0.25)
    back = export.reimported()[0]
    assert (height_at(back, -4.9, -4.9), back.collider("floor").friction) == (0, 0.25)
    assert back.slot("cart").enabled(Body) is None


def test_with_no_records_a_mesh_file_shows_what_blender_applied(tmp_path):
    (tmp_path / "rock.obj").write_text(cube_obj())
    level = scene(thing("rock", (0, 0, 0), box(2), Visual(mesh="rock.obj"), scale=[3, 3, 3]))
    export = Export(level, tmp_path).by_blender()
    del export.node("rock")["extras"]["tangency"]["exported"]
    export.json["meshes"][0]["extras"] = {"tangency": {"source": "rock.obj"}}
    export.apply("rock", "scale")
    assert export.reimported()[0] == level
