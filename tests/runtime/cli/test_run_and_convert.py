import json
import subprocess
import sys

import pytest

import tangency
from tangency import Behaviour, Graph, Mesh, Node, Physics, Profile, Script
from tangency.cli.main import main
from tangency.compiled import IS_COMPILED, SLOW_NOTICE
from tests.runtime.formats.building import OMI, cube_obj, gltf, json_of, physics
from tests.scenes import ball, document, floor, grid_mesh, slot, sphere, thing

PICKUP = Graph(
    nodes=[
        Node("touch", "OnContactStart", {"other_tag": "player"}),
        Node("count", "Increment", {"variable": "score"}),
        Node("gone", "DestroySlot"),
    ],
    wires=[["touch.next", "count.run"], ["count.next", "gone.run"]],
)
RUNS_PICKUP = Behaviour("pickup")
COIN_LEVEL = document(
    thing("coin", (0, 1, 0), sphere(0.3), RUNS_PICKUP, type="Trigger", profile="Game.Pickup"),
    ball(position=(0, 4, 0), type="Active", profile="Engine.Pawn", tags=["player"]),
    physics=Physics(ground=True),
    variables={"score": 0},
    profiles={
        "Game.Pickup": Profile(default_response="Ignore", responses={"Engine.Pawn": "Overlap"})
    },
    graphs={"pickup": PICKUP},
)
SCRIPTED = document(floor(), ball(), slot("a", (0, 0, 0), Script("a.py")))
SLOW_LINE = "" if IS_COMPILED else f"tangency: {SLOW_NOTICE}\n"


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Runs a command in a folder that holds some files, and gives its status and output."""
    monkeypatch.chdir(tmp_path)
    for name, content in (("coin", COIN_LEVEL), ("scripted", SCRIPTED)):
        (tmp_path / f"{name}.scene.json").write_text(json.dumps(content))
    (tmp_path / "a.py").write_text("print('loaded')\nclass A: pass")
    (tmp_path / "cube.obj").write_text(cube_obj())

    def run(line):
        status, (out, err) = main(line.split()), capfd.readouterr()
        return status, out, err.replace(SLOW_LINE, "")

    return run


def assert_coin_collected(output):
    report = json.loads(output)
    assert list(report) == ["steps", "events", "variables", "slots"]
    assert (report["steps"], report["variables"]) == (120, {"score": 1})
    assert list(report["slots"]) == ["ball"]
    assert report["slots"]["ball"]["position"] == pytest.approx([0, 0.25, 0], abs=0.002)
    heard = [(each["phase"], each["reason"]) for each in report["events"] if each["slot"] == "ball"]
    assert heard == [("Start", None), ("End", "destroyed")]


def test_a_fresh_process_prints_one_object_and_nothing_else(cli):
    program = "import sys; from tangency.cli.main import main; sys.exit(main())"
    arguments = ["run", "coin.scene.json", "--steps", "120", "--json"]
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True)
    assert (done.returncode, done.stderr) == (0, SLOW_LINE.encode())
    assert_coin_collected(done.stdout)


def test_run_tells_the_events_in_words(cli):
    status, out, _ = cli("run coin.scene.json --steps 120")
    assert status == 0
    assert "Start  ball with coin (Overlap)" in out
    assert out.endswith("120 steps (2.00 s), 3 events\nscore = 1\n")


@pytest.mark.parametrize("terminal", [True, False])
def test_only_a_terminal_sees_meshes_being_prepared(cli, tmp_path, monkeypatch, terminal):
    meshes = [thing(f"m{cells}", shape=Mesh(grid_mesh(cells, 1))) for cells in (2, 4)]
    (tmp_path / "meshes.scene.json").write_text(json.dumps(document(*meshes)))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    line = "Preparing meshes: 20%"
    status, _, err = cli("run meshes.scene.json --steps 1")
    assert (status, err) == (0, f"{line}\r{' ' * len(line)}\r" * terminal)


def test_with_no_physics_nothing_falls(cli):
    report = json.loads(cli("run coin.scene.json --steps 60 --json --no-physics")[1])
    assert report["slots"]["ball"]["position"] == [0, 4, 0]


@pytest.mark.parametrize("file", ["scripted.scene.json", "s.glb"])
def test_scripts_run_only_when_allowed_and_print_outside_the_json(cli, file):
    assert cli("convert scripted.scene.json s.glb")[0] == 0
    status, out, err = cli(f"run {file} --steps 1 --json")
    assert (status, out, "loaded" in err, "allow" in err) == (2, "", False, True)
    status, out, err = cli(f"run {file} --steps 1 --json --allow-scripts")
    assert (status, json.loads(out)["steps"], err) == (0, 1, "loaded\n")


def test_a_behaviour_that_raises_gives_status_1_and_still_a_report(cli, tmp_path):
    (tmp_path / "a.py").write_text("class A:\n  def __init__(self):\n    1 / 0")
    status, out, err = cli("run scripted.scene.json --steps 3 --json --allow-scripts")
    assert (status, json.loads(out)["steps"]) == (1, 3)
    assert "a.py, line 3: ZeroDivisionError" in err and "Traceback" not in err


@pytest.mark.parametrize("out", ["c.glb", "c.GLTF --dialect godot"])
def test_an_export_runs_and_converts_back_to_the_same_scene(cli, tmp_path, out):
    status, report, _ = cli(f"convert coin.scene.json {out}")
    assert (status, "is lost" in report, "  Graphs: pickup\n" in report) == (0, True, True)
    file = out.split()[0]
    assert (OMI in json_of(tmp_path / file)["extensionsUsed"]) == ("godot" in out)
    assert_coin_collected(cli(f"run {file} --steps 120 --json")[1])
    assert cli(f"convert {file} back.scene.json") == (0, "Wrote back.scene.json: 2 slots.\n", "")
    assert tangency.load("back.scene.json") == tangency.load("coin.scene.json")


def test_a_plain_model_runs_and_converts_with_the_chosen_options(cli):
    assert list(json.loads(cli("run cube.obj --steps 0 --json")[1])["slots"]) == ["cube"]
    assert cli("convert cube.obj c.scene.json --colliders box --unit cm")[0] == 0
    cube = tangency.load("c.scene.json").slot("cube")
    assert (cube.colliders[0].shape, cube.scale) == (tangency.Box(), (0.01, 0.01, 0.01))
    assert "apply only to a model with no physics" in cli("convert c.scene.json d.glb --up z")[2]


@pytest.mark.parametrize("line", ["run a.gltf --json", "convert a.gltf a.scene.json"])
def test_what_is_not_supported_is_named_on_standard_error(cli, tmp_path, line):
    (tmp_path / "a.gltf").write_text(json.dumps(gltf(physics(joint={}, node={"name": "Hinge"}))))
    status, _, err = cli(line)
    note = "Joints that lack a node in the scene to connect to were left out"
    assert (status, err) == (0, f"tangency: a.gltf: {note}: Hinge\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run", "required: FILE"),
        ("run gone.scene.json --json", "gone.scene.json: there is no such file"),
        ("run gone.glb", "gone.glb: there is no such file"),
        ("run .", "not a file"),
        ("run a.py", ".py files cannot be read"),
        ("run bad.scene.json --json", 'bad.scene.json: slot "a", slots[0].components[0].shape'),
        ("run meshless.scene.json", "gone.obj: there is no such file"),
        ("run coin.scene.json --steps -1", "0 or more"),
        ("convert coin.scene.json", "required: OUT"),
        ("convert coin.scene.json a.obj", "a.obj: .obj files cannot be written"),
        ("convert coin.scene.json a.glb --dialect unity", "invalid choice"),
        ("convert coin.scene.json no/a.glb", "a.glb: cannot be saved"),
        ("convert coin.scene.json no/folder", "cannot be saved"),
        ("convert bad.scene.json a.glb", "must be more than 0"),
    ],
)
def test_bad_input_gives_status_2_a_message_and_no_file(cli, tmp_path, line, message):
    shapes = {"bad": sphere(-1), "meshless": Mesh("gone.obj")}
    for name, shape in shapes.items():
        (tmp_path / f"{name}.scene.json").write_text(json.dumps(document(thing("a", shape=shape))))
    before = sorted(tmp_path.iterdir())
    status, out, err = cli(line)
    assert (status, out, sorted(tmp_path.iterdir())) == (2, "", before)
    assert message in err and "Traceback" not in err
