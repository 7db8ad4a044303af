import json
import random

import numpy as np
import pytest

import tangency
from tangency import (
    Body,
    Box,
    Capsule,
    Cone,
    ConvexHull,
    Cylinder,
    Mesh,
    SceneError,
    Sphere,
    Visual,
)
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.opening import read_any
from tangency.formats.plain_models import ModelOptions, with_model_options
from tangency.scene.placement import world_matrix
from tests.mutation import mutated
from tests.runtime.formats.building import (
    KHR,
    OMI,
    cube_obj,
    gltf,
    physics,
    shape,
    with_shapes,
)
from tests.scenes import listen

FIRST = {"geometry": {"shape": 0}}
QUARTER_ABOUT_Y = [0, 0.5**0.5, 0, 0.5**0.5]


@pytest.fixture
def read(tmp_path):
    def read(document):
        (tmp_path / "a.gltf").write_text(json.dumps(document))
        return read_any(tmp_path / "a.gltf")

    return read


def only_collider(imported):
    (collider_id,) = imported.scene.collider_slots
    return imported.scene.collider(collider_id)


@pytest.mark.parametrize(
    ("family", "given", "expected"),
    [
        (KHR, {"type": "box"}, Box((1, 1, 1))),
        (KHR, shape("sphere"), Sphere(0.5)),
        (KHR, {"type": "Sphere ", "sphere": {"radius": 2}}, Sphere(2)),
        (KHR, shape("capsule"), Capsule(1, 0.25)),
        (KHR, shape("cylinder"), Cylinder(0.5, 0.25)),
        (KHR, shape("capsule", height=2, radiusTop=0.5, radiusBottom=0.5), Capsule(3, 0.5)),
        (KHR, shape("cylinder", height=2, radiusTop=0, radiusBottom=1), Cone(2, 1)),
        (OMI, shape("capsule"), Capsule(2, 0.5)),
        (OMI, shape("cylinder"), Cylinder(2, 0.5)),
        (OMI, shape("capsule", height=3, radiusTop=1, radiusBottom=1), Capsule(5, 1)),
        (OMI, shape("capsule", height=3, radius=1), Capsule(3, 1)),
        (OMI, shape("convex", mesh=0), ConvexHull("a.gltf#mesh=Cube")),
        (OMI, shape("trimesh", mesh=0), Mesh("a.gltf#mesh=Cube")),
    ],
    ids=str,
)
def test_each_familys_shapes(read, family, given, expected):
    node = physics(family, collider=FIRST if family == KHR else {"shape": 0}, node={"name": "Né"})
    imported = read(gltf(node, **with_shapes(given, family=family)))
    collider = only_collider(imported)
    assert (collider.shape, collider.type, collider.character_collider) == (
        expected,
        "Static",
        True,
    )
    assert (imported.scene.slot("node0").name, imported.is_plain) == ("Né", False)


@pytest.mark.parametrize(
    ("given", "x", "top"),
    [
        (shape("capsule", height=2, radiusTop=0.5, radiusBottom=1), 0, 1.5),
        (shape("cylinder", height=2, radiusTop=1, radiusBottom=0), 0.9, 1),
        (shape("plane"), 500, 0),
    ],
)
def test_shapes_that_we_lack_keep_their_surface(read, given, x, top):
    with tangency.World(read(gltf(physics(collider=FIRST), **with_shapes(given))).scene) as world:
        assert world.raycast((x, 9, 0), (0, -1, 0), 20).point[1] == pytest.approx(top, abs=1e-3)


@pytest.mark.parametrize(
    ("geometry", "top"), [({"mesh": 0}, 0.5), ({"node": 1}, 0.5), ({"node": 2}, 3.5)]
)
def test_geometry_comes_from_a_mesh_or_from_a_node_and_its_children(read, geometry, top):
    holder = physics(collider={"geometry": geometry | {"convexHull": True}})
    others = {"mesh": 0}, {"mesh": 0, "children": [3]}, {"mesh": 0, "translation": [0, 3, 0]}
    imported = read(gltf(holder, *others, scenes=[{"nodes": [0]}]))
    assert list(imported.scene.slots) == ["node0"]
    with tangency.World(imported.scene) as world:
        assert world.raycast((0, 9, 0), (0, -1, 0), 20).point[1] == pytest.approx(top)


def test_a_collider_is_clear_where_a_mesh_on_another_node_shows_it(read):
    solid = physics(collider=FIRST)
    nodes = [
        *(physics(collider=FIRST, node={"children": [1]}), {"mesh": 0}),
        *(physics(motion={}, node={"children": [3, 4]}), solid, {"mesh": 0}),
        *({"children": [6, 7]}, solid, {"mesh": 0}),
    ]
    slots = read(gltf(*nodes, **with_shapes(shape("box")))).scene.slots
    clear = [id for id, slot in slots.items() if Visual(color=(1, 1, 1, 0)) in slot.components]
    assert clear == ["node0", "node3"]


def test_older_revisions_are_read(read):
    shapes = {"KHR_collision_shapes": {"shapes": [shape("sphere", radius=2)]}}
    node = physics("KHR_rigid_bodies", motion={"mass": 3}, collider={"shape": 0})
    imported = read(gltf(node, extensions=shapes))
    assert only_collider(imported).shape == Sphere(2)
    assert imported.scene.slot("node0").enabled(Body).mass == 3

    listed = {"OMI_collider": {"colliders": [{"type": "box", "extents": [1, 2, 3]}]}}
    for kind, motion, type in (("rigid", "dynamic", "Active"), ("trigger", None, "Trigger")):
        body = physics(OMI, type=kind, node={"children": [1]})
        imported = read(gltf(body, physics("OMI_collider", collider=0), extensions=listed))
        assert (only_collider(imported).shape, only_collider(imported).type) == (
            Box((2, 4, 6)),
            type,
        )
        assert getattr(imported.scene.slot("node0").enabled(Body), "motion", None) == motion


def test_a_bodys_properties_are_honoured(read):
    motion = {
        "mass": 2,
        "gravityFactor": 0,
        "linearVelocity": [1, 0, 0],
        "centerOfMass": [0, 0.25, 0],
        "inertiaDiagonal": [0, 4, 0],
    }
    material = {"staticFriction": 0.8, "dynamicFriction": 0.8, "restitution": 0.3}
    collider = FIRST | {"physicsMaterial": 0}
    node = physics(motion=motion, collider=collider, node={"rotation": QUARTER_ABOUT_Y})
    imported = read(gltf(node, **with_shapes(shape("box"), physicsMaterials=[material])))
    assert (only_collider(imported).friction, only_collider(imported).restitution) == (0.8, 0.3)
    with tangency.World(imported.scene) as world:
        world.step(60)
        box = world.slot("node0")
        assert box.position == pytest.approx((0, 0, -1), abs=1e-4)
        box.apply_impulse((2, 0, 0), point=(0, 5, 0))
        assert box.angular_velocity == pytest.approx((0, 2 * 1 / 4, 0), abs=1e-4)
    assert imported.scene.slot("node0").enabled(Body).center_of_mass == (0, 0.25, 0)


@pytest.mark.parametrize(
    ("family", "motion", "expected"),
    [
        (KHR, {"isKinematic": True}, Body(motion="kinematic")),
        (KHR, {"mass": 0}, Body(motion="kinematic", mass=0)),
        (OMI, {"type": "static"}, Body(motion="static")),
        (OMI, {"type": "dynamic", "inertiaDiagonal": [0, 0, 0]}, Body(center_of_mass=(0, 0, 0))),
    ],
)
def test_each_familys_motions(read, family, motion, expected):
    assert read(gltf(physics(family, motion=motion))).scene.slot("node0").components == (expected,)


def test_filters_become_profiles_on_which_both_sides_must_agree(read):
    filters = [
        {"collisionSystems": ["world", "wall"]},
        {"collisionSystems": ["ghost"], "notCollideWithSystems": ["wall"]},
        {"collisionSystems": ["ball"], "collideWithSystems": ["world", "ball"]},
    ]
    nodes = [physics(motion={}, collider=FIRST | {"collisionFilter": i}) for i in range(3)]
    nodes.append(physics(collider=FIRST))
    nodes.append(physics(trigger={"nodes": [5], "collisionFilter": 1}, node={"children": [5]}))
    nodes.append(physics(trigger=FIRST))
    scene = read(gltf(*nodes, **with_shapes(shape("box"), collisionFilters=filters))).scene
    wall, ghost, ball, plain, zone = (c.id for s in scene.slots.values() for c in s.colliders)
    with tangency.World(scene) as world:
        pairs = [
            (wall, ghost),
            (wall, ball),
            (ghost, ball),
            (ball, plain),
            (zone, wall),
            (zone, ghost),
        ]
        responses = [world.explain(*pair).response for pair in pairs]
    assert responses == ["Ignore", "Block", "Ignore", "Block", "Ignore", "Overlap"]


def test_a_trigger_reports_what_falls_through_it(read):
    falling = physics(motion={}, collider=FIRST, node={"translation": [0, 2, 0]})
    scene = read(gltf(physics(trigger=FIRST), falling, **with_shapes(shape("sphere")))).scene
    with tangency.World(scene) as world:
        events = listen(world, slot="node0")
        world.step(90)
    assert [(e.phase, e.response) for e in events] == [("Start", "Overlap"), ("End", "Overlap")]


@pytest.mark.parametrize("seed", range(8))
def test_any_matrix_is_kept_shear_and_mirror_included(read, seed):
    matrix = np.eye(4)
    matrix[:3] = np.random.default_rng(seed).uniform(-2, 2, (3, 4)) if seed else -2 * matrix[:3]
    child = {"mesh": 0, "translation": [0, 1, 0]}
    scene = read(gltf({"matrix": matrix.T.ravel().tolist(), "children": [1]}, child)).scene
    assert np.allclose(world_matrix(scene, "node0"), matrix)
    assert np.allclose(world_matrix(scene, "node1")[:, 3], matrix @ (0, 1, 0, 1))
    assert len(scene.slots) == (3 if seed else 2)


def test_what_is_not_supported_is_listed_by_name(read):
    nodes = [
        physics(joint={"connectedNode": 1}, node={"name": "Hinge"}),
        {"name": "Eye", "camera": 0},
        {"name": "Hidden", "scale": [0, 0, 0]},
        physics(collider=FIRST, node={"name": "Hills"}),
    ]
    extra = {"animations": [{"name": "Walk"}], "extensionsUsed": [KHR, "KHR_audio"]}
    imported = read(gltf(*nodes, **with_shapes(shape("heightmap")), **extra))
    assert imported.notes.lines() == [
        'Shapes of the type "heightmap" are not supported: Hills',
        "Cameras are not supported: Eye",
        "Nodes with a scale of zero became inactive slots: Hidden",
        "Joints that hold no two bodies were left out: Hinge",
        "Animations are not supported: Walk",
        "These extensions are not supported: KHR_audio",
    ]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (gltf(extensionsUsed=["MSFT_rigid_bodies"]), "MSFT_rigid_bodies is not supported"),
        (gltf(extensionsRequired=["EXT_strange"]), "requires EXT_strange"),
        (gltf(physics(collider=FIRST)), r"nodes\[0\]: shapes\[0\] is out of range"),
        (
            gltf(physics(collider=FIRST), **with_shapes(shape("sphere", radius=-5))),
            r"nodes\[0\], shapes\[0\], radius: must be more than 0",
        ),
        (gltf(physics(motion={"mass": -1})), r"nodes\[0\], motion.mass: must be at least 0"),
        (gltf(physics(OMI, motion={"type": "floaty"})), '"floaty" is not one of'),
        (gltf(physics(collider=FIRST), **with_shapes(shape("spere"))), 'mean "sphere"'),
        (gltf({"mesh": 4}), r"meshes\[4\] is out of range"),
        (gltf({"children": [1]}, {"children": [1]}), "cycle"),
        (gltf({"mesh": 0}, buffers=[{"byteLength": 9, "uri": "https://x.invalid/a"}]), "no URL"),
        (
            gltf(scenes=[{"extras": {"tangency": {"scripts": {"../a.py": ""}}}}]),
            "not a Python file in the project",
        ),
        (
            gltf(scenes=[{"extras": {"tangency": {"format": "tangency.scene", "version": 2}}}]),
            "newer",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_place_and_cause(read, document, message):
    with pytest.raises(SceneError, match=f"a.gltf: .*{message}"):
        read(document)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("family", [KHR, OMI])
def test_a_damaged_file_gives_a_scene_or_a_clear_error(read, family):
    volume = {"shape": 0, "physicsMaterial": 0, "collisionFilter": 0}
    motion = {"type": "dynamic", "mass": 1, "linearVelocity": [1, 0, 0], "inertiaDiagonal": [1] * 3}
    resources = with_shapes(
        shape("capsule", height=1, radiusTop=0.2, radiusBottom=0.5),
        shape("convex", mesh=0),
        family=family,
        physicsMaterials=[{"dynamicFriction": 1, "restitution": 0}],
        collisionFilters=[{"collisionSystems": ["a"], "collideWithSystems": ["a"]}],
    )
    first = {"children": [1], "scale": [1, 2, 1], "rotation": [0, 0, 0, 1]}
    second = {"mesh": 0, "matrix": [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]}
    whole = gltf(
        physics(family, motion=motion, collider=volume, node=first),
        physics(family, trigger={"shape": 1}, collider={"geometry": {"node": 0}}, node=second),
        **resources,
    )
    rng, refused = random.Random(family), 0
    for _ in range(400):
        try:
            with_model_options(read(mutated(whole, rng)), ModelOptions("box"))
        except SceneError as error:
            assert error.file
            refused += 1
    assert 100 < refused < 380


@pytest.mark.parametrize(
    ("colliders", "kind"),
    [
        ("mesh", Mesh),
        ("hull", ConvexHull),
        ("box", Box),
        ("capsule", Capsule),
        ("cylinder", Cylinder),
    ],
)
def test_a_plain_model_gets_the_chosen_colliders_unit_and_up_axis(tmp_path, colliders, kind):
    (tmp_path / "post.obj").write_text(cube_obj((20, 20, 200), offset=(0, 300, 100)))
    model = with_model_options(read_any(tmp_path / "post.obj"), ModelOptions(colliders, "cm", "z"))
    assert (type(only_collider(model).shape), only_collider(model).character_collider) == (
        kind,
        True,
    )
    with tangency.World(model.scene) as world:
        assert world.raycast((0, 9, -3), (0, -1, 0), 20).point[1] == pytest.approx(2)
        assert world.raycast((9, 1, -3), (-1, 0, 0), 20).point[0] == pytest.approx(0.1)


def test_a_plain_gltf_keeps_its_tree_and_may_have_no_colliders(read):
    model = read(gltf({"translation": [0, 0, 1000], "children": [1]}, {"mesh": 0}))
    scene = with_model_options(model, ModelOptions("none", "mm", "z")).scene
    assert scene.slot("node1").components == (Visual(mesh="a.gltf#mesh=Cube"),)
    assert world_matrix(scene, "node1")[:3, 3] == pytest.approx((0, 1, 0))
    assert only_collider(with_model_options(model, ModelOptions("sphere"))).shape == Sphere(0.5)


@pytest.mark.parametrize(
    ("name", "part"), [("a/b #1%.", "a%2Fb %231%25%2E"), ("7", "0"), ("", "0"), ("岩", "岩")]
)
def test_a_mesh_is_named_in_a_way_that_survives_as_a_path(read, tmp_path, name, part):
    document = gltf({"mesh": 0})
    document["meshes"][0]["name"] = name
    source = read(document).scene.slot("node0").enabled(Visual).mesh
    assert source == f"a.gltf#mesh={part}"
    assert len(MeshLibrary(tmp_path).mesh(source).triangles) == 12


@pytest.mark.parametrize("source", ["https://x.invalid/a.glb", "//host.invalid/share/a.obj"])
def test_a_mesh_is_never_fetched(tmp_path, source):
    with pytest.raises(SceneError, match="no URL or network share"):
        MeshLibrary(tmp_path).mesh(source)
