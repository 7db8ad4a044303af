import json
import random
import shutil
from zipfile import ZipFile

import numpy as np
import pytest

import tangency
from tangency import (
    Behaviour,
    Body,
    Box,
    Capsule,
    CharacterController,
    CollisionTable,
    ConvexHull,
    Filter,
    Graph,
    Mesh,
    Mover,
    Physics,
    Profile,
    SceneError,
    Script,
    Sphere,
    User,
    Visual,
)
from tangency.formats.colors import srgb_to_linear
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.opening import opened, read_any
from tangency.formats.saving import write_any
from tangency.rules.materials import pair_friction
from tangency.scene.component_keys import persistent_part
from tests.games import saved
from tests.mutation import mutated
from tests.random_scenes import random_scene
from tests.runtime.behaviour.building import at_start, node
from tests.runtime.formats.building import (
    KHR,
    OMI,
    cube_obj,
    gltf,
    json_of,
    reimported_without_extras,
)
from tests.samples import ROOT
from tests.scenes import (
    UNIT_SHAPES,
    ball,
    body,
    box,
    collider,
    floor,
    listen,
    scene,
    slot,
    thing,
    upright,
)

EXAMPLES = sorted(ROOT.glob("projects/*/*.scene.json"))
TURN = [0, 0.6, 0, 0.8]
dialects = pytest.mark.parametrize("dialect", ["khr", "godot"])


def play_through(level, steps=150):
    with tangency.World(level, allow_scripts=True) as world:
        events = listen(world)
        world.set_input(tangency.UserInput(move=(0, 0, -1), keys=("Up",)))
        world.step(steps)
        assert not world.faults
        return events, dict(world.variables), world.positions(list(world.scene.slots)).tolist()


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.parent.name)
def test_an_example_survives_with_the_same_events(example, tmp_path):
    expected = play_through(tangency.load(example))
    assert expected[0]
    for name, dialect in (("a.glb", "khr"), ("b.gltf", "godot")):
        write_any(tangency.load(example), tmp_path / name, dialect)
        with opened(tmp_path / name) as back:
            assert not back.notes.lines()
            assert play_through(back.scene) == expected


@dialects
@pytest.mark.parametrize("seed", range(15))
def test_any_scene_comes_back_with_nothing_lost(seed, dialect, tmp_path):
    original = random_scene(random.Random(seed), tmp_path)
    write_any(original, tmp_path / "a.glb", dialect)
    imported = read_any(tmp_path / "a.glb")
    back = imported.scene
    assert not imported.notes.lines()
    assert back.settings == original.settings
    assert list(back.slots.values()) == [persistent_part(s) for s in original.slots.values()]


@dialects
def test_other_programs_see_every_shape_where_it_is(dialect, tmp_path):
    pieces = [
        thing(
            name, (3 * i, 0, 0), shape, parent="cart", offset=[0, 0.5, 0], rotation=[0.1, 0, 0, 1]
        )
        for i, (name, shape) in enumerate(UNIT_SHAPES.items())
    ]
    level = scene(
        slot("body", (0, 1, 0), body("kinematic"), rotation=TURN),
        slot("cart", (0, 1, 0), parent="body", scale=[1, 2, -1]),
        *pieces,
        *(thing(f"{n}2", (3 * i, 9, 9), s) for i, (n, s) in enumerate(UNIT_SHAPES.items())),
    )
    with (
        tangency.World(level) as ours,
        tangency.World(reimported_without_extras(level, tmp_path, dialect)) as theirs,
    ):
        for x, _, z in ours.positions(
            [each for each in level.slots if each in level.collider_slots]
        ):
            ray = (x + 0.05, 20, z), (0, -1, 0), 40
            assert theirs.raycast(*ray).distance == pytest.approx(
                ours.raycast(*ray).distance, abs=1e-4
            )


@dialects
def test_other_programs_see_bodies_materials_triggers_and_filters(dialect, tmp_path):
    thrown = body(mass=3, velocity=[1, 2, 0], gravity_scale=0.5, center_of_mass=[0, 0.1, 0])
    level = scene(
        floor(friction=0.9, restitution=0.25),
        thing("box", (0, 3, 0), box(), thrown, rotation=TURN),
        ball("spirit", (5, 1, 0), profile="Game.Spirit"),
        ball("mist", (9, 1, 0), group="Mist"),
        thing("zone", (5, -2, 0), type="Trigger"),
        thing("unseen", active=False),
        physics=Physics(collision_table="main"),
        profiles={"Game.Spirit": Profile(default_response="Overlap")},
        collision_tables={
            "main": CollisionTable([Filter("Mist", "Default", mode="SkipDetection")])
        },
    )
    theirs = reimported_without_extras(level, tmp_path, dialect)
    ground, _, spirit, mist, zone = (c for s in theirs.slots.values() for c in s.colliders)
    assert pair_friction(ground, spirit) == pytest.approx((0.9 * 0.5) ** 0.5)
    assert (ground.restitution, zone.type) == (0.25, "Trigger")
    assert theirs.slot("node1").enabled(Body).velocity == pytest.approx((1, 2, 0))
    with tangency.World(level) as ours, tangency.World(theirs) as world:
        pairs = (spirit, ground), (spirit, zone), (mist, ground), (mist, zone)
        responses = [world.explain(a.id, b.id).response for a, b in pairs]
        assert responses == ["Ignore", "Overlap", "Ignore", "Ignore"]
        ours.step(120), world.step(120)
        assert world.slot("node1").position == pytest.approx(ours.slot("box").position, abs=1e-3)


def test_each_dialect_has_its_own_words(tmp_path):
    level = scene(
        thing("pill", (0, 0, 0), upright("Capsule", 3, 0.5), body()),
        slot("arm", (1, 0, 0), parent="pill"),
        thing("tip", (0, 2, 0), upright("Cone", 2, 1), parent="arm"),
    )
    write_any(level, tmp_path / "a.glb")
    khr = json_of(tmp_path / "a.glb")
    assert khr["extensionsUsed"] == ["KHR_implicit_shapes", KHR] and "extensionsRequired" not in khr
    assert khr["extensions"]["KHR_implicit_shapes"]["shapes"] == [
        {"type": "capsule", "capsule": {"height": 2, "radiusTop": 0.5, "radiusBottom": 0.5}},
        {"type": "cylinder", "cylinder": {"height": 2, "radiusTop": 0, "radiusBottom": 1}},
    ]
    write_any(level, tmp_path / "a.glb", "godot")
    godot = json_of(tmp_path / "a.glb")
    capsule, cone = godot["extensions"]["OMI_physics_shape"]["shapes"]
    assert (capsule["capsule"], cone["type"]) == ({"height": 3, "radius": 0.5}, "convex")
    pill = godot["nodes"][0]
    # The capsule and the cone both hold 2π/3, and the cone's centroid is at (1, 1.5, 0).
    motion = {"type": "dynamic", "mass": 1, "centerOfMass": [0.5, 0.75, 0]}
    assert pill["extensions"][OMI] == {"motion": motion}
    below = [godot["nodes"][each] for each in pill["children"]]
    shapes = [each for each in below if "collider" in each.get("extensions", {}).get(OMI, {})]
    assert [each.get("translation") for each in shapes] == [None, [1, 2, 0]]


def test_the_report_puts_the_gravest_losses_first_and_then_the_widest(tmp_path):
    level = scene(
        slot("lift", (0, 0, 0), collider(persistent=False), name="Lift", tags=["slow"]),
        thing("door", (0, 0, 0), box(), body(linear_damping=0.5), Behaviour("opener")),
        thing("ledge", one_way=True),
        thing("shelf", one_way=True),
        thing("rock", shape=Mesh("gone.obj")),
        graphs={"opener": Graph()},
    )
    level.folder = tmp_path
    assert write_any(level, tmp_path / "a.glb").lines() == [
        "Left out, because Persistent is off: Collider on Lift",
        "Meshes that cannot be read are left out: gone.obj",
        "One-way colliders block from every side: ledge, shelf",
        "Graphs: opener",
        "Locked axes and damping: door",
        "Tags: Lift",
    ]
    assert read_any(tmp_path / "a.glb").scene.slot("rock") == level.slot("rock")


@dialects
def test_the_report_has_nothing_that_does_not_apply(dialect, tmp_path):
    unused = {
        "graphs": {"pickup": Graph()},
        "profiles": {"Game.Ghost": Profile(default_response="Ignore")},
        "collision_tables": {"spare": CollisionTable()},
    }
    slots = floor(), thing("curtain"), thing("lift", (0, 0, 0), box(), Mover([(0, 1, 0)]))
    assert write_any(scene(*slots, **unused), tmp_path / "a.glb", dialect).lines() == []
    walker = slot("walker", (0, 0, 0), CharacterController())
    assert write_any(scene(*slots, walker), tmp_path / "a.glb", dialect).lines() == [
        "Solids that let characters through will stop them: curtain, lift",
        "Characters become kinematic bodies: walker",
    ]


def test_a_scene_that_a_graph_loads_is_reported_and_still_loads_after_an_import(tmp_path):
    saved(tmp_path / "game/two.scene.json", at_start(node("Increment", variable="n")))
    going = at_start(node("LoadScene", scene="two.scene.json"))
    level = tangency.load(saved(tmp_path / "game/one.scene.json", going, variables={"n": 4}))
    report = write_any(level, tmp_path / "a.glb").lines()
    assert "Scenes that graphs load stay in their own files: two.scene.json" in report
    with opened(tmp_path / "a.glb") as back, tangency.World(back.scene) as world:
        world.step(3)
        assert world.variables["n"] == 5


@dialects
def test_a_users_camera_is_reported_and_comes_back(dialect, tmp_path):
    camera = {"camera_distance": 7, "camera_height": 2, "camera_pitch": -40, "turn_speed": 90}
    user = User(view="ThirdPerson", show_triggers=False, allow_flying=False, **camera)
    report = write_any(scene(slot("hero", (0, 0, 0), user)), tmp_path / "a.glb", dialect).lines()
    assert report == ["Users, with their controls, cameras, heads and hands: hero"]
    assert read_any(tmp_path / "a.glb").scene.slot("hero").components == (user,)


def test_what_another_program_changes_is_kept(tmp_path):
    level = scene(ball(type="Active", tags=["player"]), thing("pill", shape=upright("Capsule", 3)))
    write_any(level, tmp_path / "a.gltf")
    document = json_of(tmp_path / "a.gltf")
    moved = document["nodes"][0]
    moved |= {"name": "Moved", "translation": [7, 0, 0]}
    moved["extensions"][KHR]["motion"]["mass"] = 9
    document["extensions"]["KHR_implicit_shapes"]["shapes"][0]["sphere"]["radius"] = 2
    document["nodes"] += [moved, {"extensions": {KHR: {"collider": {"geometry": {"shape": 1}}}}}]
    document["scenes"][0]["nodes"] += [2, 3]
    (tmp_path / "a.gltf").write_text(json.dumps(document))
    back = read_any(tmp_path / "a.gltf").scene
    assert list(back.slots) == ["ball", "node2", "pill", "node3"]
    for each in map(back.slot, ("ball", "node2")):
        assert (each.name, each.position, each.tags) == ("Moved", (7, 0, 0), ("player",))
        assert (each.enabled(Body).mass, each.colliders[0].shape) == (9, Sphere(2))
    assert back.slot("node3").colliders[0].shape == Capsule(3, 0.5)


@pytest.mark.filterwarnings("error")
def test_a_damaged_export_gives_a_scene_or_a_clear_error(project, tmp_path):
    write_any(project, tmp_path / "a.gltf", "godot")
    whole, rng, refused = json_of(tmp_path / "a.gltf"), random.Random(8), 0
    for _ in range(300):
        (tmp_path / "a.gltf").write_text(json.dumps(mutated(whole, rng)))
        try:
            read_any(tmp_path / "a.gltf")
        except SceneError:
            refused += 1
    assert 50 < refused < 280


@pytest.fixture
def project(tmp_path):
    """A scene with meshes inside and outside its folder, and a script that imports another."""
    home, outside = tmp_path / "work" / "game", tmp_path / "work" / "library"
    model = gltf({"mesh": 0})
    files = {
        home / "art" / "rock.obj": "mtllib rock.mtl\nusemtl red\n" + cube_obj((2, 2, 2)),
        home / "art" / "rock.mtl": "newmtl red\nKd 1 0 0\n",
        home / "code" / "count.py": "from tools.sums import STEP\n"
        "class Count:\n"
        "    def on_collision_enter(self, api, other):\n"
        "        print('hit', STEP)\n",
        home / "code" / "tools" / "sums.py": "from .steps import STEP\n",
        home / "code" / "tools" / "steps.py": "STEP = 7\n",
        home / "code" / "unused.py": "",
        outside / "crate.gltf": json.dumps(model | {"images": [{"uri": "../private.txt"}]}),
        tmp_path / "work" / "private.txt": "",
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    rock = Mesh("art\\rock.obj")
    level = scene(
        thing("rock", (0, 0, 0), rock, Visual(mesh=rock.mesh)),
        thing("crate", (5, 0, 0), ConvexHull("../library/crate.gltf#mesh=Cube")),
        thing("ball", (0, 2, 0), box(0.5), body(), Script("code/count.py")),
    )
    level.folder = home
    return level


def assert_whole(path, capsys):
    with opened(path) as back, tangency.World(back.scene, allow_scripts=True) as world:
        world.step(90)
        assert world.slot("ball").position[1] == pytest.approx(1.25, abs=0.005)
        assert world.raycast((5, 9, 0), (0, -1, 0), 20).point[1] == pytest.approx(0.5)
        source = back.scene.slot("rock").enabled(Visual).mesh
        (rock,) = MeshLibrary(back.scene.folder).render_mesh(source).primitives
    assert rock.material.base_color == (1, 0, 0, 1)
    assert capsys.readouterr().out == "hit 7\n"


@pytest.mark.parametrize("name", ["out.glb", "out.gltf", "out.zip", "out"])
def test_an_export_stands_alone(project, tmp_path, name, capsys):
    write_any(project, tmp_path / name)
    shutil.rmtree(tmp_path / "work")
    if name == "out.zip":
        with ZipFile(tmp_path / name) as archive:
            archive.extractall(tmp_path / "out")
            assert sorted(archive.namelist()) == [
                *("art/rock.mtl", "art/rock.obj", "code/count.py", "code/tools/steps.py"),
                *("code/tools/sums.py", "meshes/crate/crate.gltf", "out.scene.json"),
            ]
    assert_whole(tmp_path / ("out/out.scene.json" if "gl" not in name else name), capsys)


def test_an_import_uses_the_original_files_while_they_are_the_same(project, tmp_path, capsys):
    write_any(project, tmp_path / "out.glb")
    back = read_any(tmp_path / "out.glb")
    assert back.scene.collider("rock").shape.mesh == "work/game/art/rock.obj"
    (project.folder / "art" / "rock.obj").write_text(cube_obj((9, 9, 9)))
    back = read_any(tmp_path / "out.glb")
    assert back.scene.collider("rock").shape.mesh == "out.glb#mesh=rock"

    (tmp_path / "b_scripts" / "code").mkdir(parents=True)
    (tmp_path / "b_scripts" / "code" / "count.py").write_text("# mine")
    write_any(back.scene, tmp_path / "b.scene.json", scripts=back.scripts)
    assert (tmp_path / "b_scripts" / "code" / "count.py").read_text() == "# mine"
    assert_whole(tmp_path / "b.scene.json", capsys)
    with pytest.raises(SceneError, match="reads its meshes from this file"):
        write_any(back.scene, tmp_path / "out.glb")


def test_a_script_outside_the_project_is_not_carried(project, tmp_path):
    (tmp_path / "work" / "secret.py").write_text("TOKEN = 1")
    level = scene(slot("a", (0, 0, 0), Script("../secret.py")))
    level.folder = project.folder
    assert "not copied: ../secret.py" in write_any(level, tmp_path / "out").lines()[0]
    assert [each.name for each in (tmp_path / "out").iterdir()] == ["out.scene.json"]


def test_a_folder_export_replaces_nothing(project, tmp_path):
    write_any(project, tmp_path / "out")
    write_any(project, tmp_path / "out")
    with pytest.raises(SceneError, match=r'already holds a different "out\.scene\.json"'):
        write_any(scene(thing("a")), tmp_path / "out")
    assert tangency.load(tmp_path / "out" / "out.scene.json").collider("ball").shape == Box(
        (0.5,) * 3
    )


def test_colours_are_exported_for_visuals_and_for_bare_colliders(tmp_path):
    rainbow = "".join(f"v {i} {i % 2} 0 {i / 100} 0 0\n" for i in range(100))
    (tmp_path / "band.obj").write_text(
        rainbow + "".join(f"f {i} {i + 1} {i + 2}\n" for i in range(1, 99))
    )
    level = scene(
        thing("wall", (0, 0, 0), box(2), Visual(color=[0.2, 0.4, 1])),
        slot("band", (0, 0, 0), Visual(mesh="band.obj")),
        thing("zone", type="Trigger"),
    )
    level.folder = tmp_path
    theirs, meshes = reimported_without_extras(level, tmp_path, "khr"), MeshLibrary(tmp_path)
    wall, band, zone = (each.enabled(Visual) for each in theirs.slots.values())
    (wall,), (band,) = (meshes.render_mesh(each.mesh).primitives for each in (wall, band))
    # A screen's 0.2 and 0.4 are 0.0331 and 0.1329 of the light.
    assert wall.material.base_color == pytest.approx((0.0331, 0.1329, 1, 1), abs=1e-4)
    assert np.allclose(band.colors[:, 0], srgb_to_linear(band.vertices[:, 0] / 100), atol=1e-6)
    assert zone is None


def test_a_file_of_an_unusual_kind_that_a_model_names_is_reported_and_left_behind(tmp_path):
    (tmp_path / "diary.txt").write_text("private")
    buffers = [{"byteLength": 7, "uri": "diary.txt"}]
    (tmp_path / "a.gltf").write_text(json.dumps({"asset": {"version": "2.0"}, "buffers": buffers}))
    level = scene(slot("a", (0, 0, 0), Visual(mesh="a.gltf")))
    level.folder = tmp_path
    assert "not copied: diary.txt" in write_any(level, tmp_path / "out").lines()[0]
    assert {each.name for each in (tmp_path / "out").iterdir()} == {"out.scene.json", "a.gltf"}
