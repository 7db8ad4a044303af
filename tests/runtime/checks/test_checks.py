"""For each check, a scene that trips it and a near miss that does not."""

import json

import pytest
from msgspec.structs import replace

import tangency
from tangency import (
    Behaviour,
    BodyPart,
    CharacterController,
    CollisionTable,
    Filter,
    FilterBlock,
    Graph,
    Mesh,
    Mover,
    Node,
    Physics,
    Profile,
    Script,
    User,
    player_slots,
)
from tangency.cli.main import main
from tests.runtime.checks import behaviour_cases, blockout_cases, geometry_cases, joint_cases
from tests.samples import ROOT
from tests.scenes import (
    ball,
    body,
    box,
    collider,
    cube_mesh,
    document,
    floor,
    grid_mesh,
    scene,
    slot,
    sphere,
    thing,
    upright,
)

RUNS = Behaviour("g")
CHARACTER = CharacterController()
MESH = Mesh(cube_mesh())
SHAPE = {"type": "CharacterController"}
GROUND = Physics(ground=True)


def player(position=(0, 0, 0), hand_tags=()):
    slots = player_slots("player", position)
    return [*slots[:-1], replace(slots[-1], tags=hand_tags)]


def listening(*more, **inputs):
    nodes = [Node("on", "OnContactStart", inputs), Node("log", "Log")]
    return {"g": Graph(nodes=[*nodes, *more], wires=[["on.next", "log.run"]])}


def zone(**fields):
    return thing("zone", (0, 9, 0), box(), RUNS, **{"type": "Trigger", **fields})


def tables(*groups, active="t", names="t"):
    filters = [Filter(each, "Default") for each in groups]
    held = {name: CollisionTable(filters) for name in names}
    return {"collision_tables": held, "physics": Physics(collision_table=active)}


def profiles_answering(back):
    ignoring = {"G.A": Profile(responses={"G.B": "Ignore"})}
    return {"profiles": ignoring | {"G.B": Profile(responses={"G.A": back})}}


def only_node(kind, **inputs):
    return {"graphs": {"g": Graph(nodes=[Node("n", kind, inputs)])}}


def scripted(path, class_name=""):
    return slot("scripted", (0, 0, 0), Script(path, class_name=class_name))


def waiting_for(*nodes, blocks=()):
    listed = [Node(kind, kind, inputs) for kind, inputs in nodes]
    wires = [[f"{kind}.next", "log.run"] for kind, _ in nodes]
    filters = [Filter("Default", "Default", blocks=list(blocks))]
    return scene(
        slot("host", (0, 0, 0), RUNS),
        graphs={"g": Graph(nodes=[*listed, Node("log", "Log")], wires=wires)},
        collision_tables={"t": CollisionTable(filters)},
        physics=Physics(collision_table="t"),
    )


# Each makes the faulty scene when given True, and the near miss when given False.
CASES = {
    "listener-never-fires: types": lambda bad: scene(
        zone(), thing("rock", type="Static" if bad else "Active"), graphs=listening()
    ),
    "listener-never-fires: tag": lambda bad: scene(
        zone(), ball(tags=["plyer" if bad else "player"]), graphs=listening(other_tag="player")
    ),
    "listener-never-fires: tag given in play": lambda bad: scene(
        zone(),
        ball(),
        graphs=listening(
            Node("t", "SetTag", {"tag": "cold" if bad else "hot"}),
            other_tag="hot",
        ),
    ),
    "listener-never-fires: tag given by a script": lambda bad: scene(
        zone(),
        ball(),
        scripted("there.py" if bad else "tagging.py"),
        graphs=listening(other_tag="hot"),
    ),
    "listener-never-fires: misspelt event": lambda bad: waiting_for(
        ("OnEvent", {"name": "Gaol" if bad else "Goal"}), ("Broadcast", {"name": "Goal"})
    ),
    "listener-never-fires: no block": lambda bad: waiting_for(
        ("OnGroupCollision", {"phase": "End" if bad else "Start"}), blocks=[FilterBlock("Start")]
    ),
    "listener-never-fires: no PreSolve block": lambda bad: waiting_for(
        ("OnPreSolve", {}), blocks=[FilterBlock("Start" if bad else "PreSolve")]
    ),
    "bad-script: syntax": lambda bad: scene(scripted("broken.py" if bad else "there.py")),
    "bad-script: class": lambda bad: scene(scripted("there.py", "Thnig" if bad else "Thing")),
    "starts-inside: a mesh floor": lambda bad: scene(
        thing("floor", shape=Mesh(grid_mesh(1, 20))),
        thing("post", (0, 0.2 if bad else 0.9, 0), upright("Capsule", 1.8, 0.3), body()),
    ),
    "listener-never-fires: response": lambda bad: scene(
        zone(), ball(), graphs=listening(response="Block" if bad else "Overlap")
    ),
    "listener-never-fires: profile": lambda bad: scene(
        zone(profile="Engine.IgnoreAll" if bad else "Engine.OverlapAll"), ball(), graphs=listening()
    ),
    "listener-never-fires: no collider": lambda bad: scene(
        slot("top", (0, 9, 0), RUNS, *[body("kinematic")] * (not bad)),
        thing("part", parent="top"),
        ball(),
        graphs=listening(),
    ),
    "listener-never-fires: only a template": lambda bad: scene(
        zone(),
        ball(active=False),
        graphs=listening(*[Node("s", "Spawn", {"template": "ball"})] * (not bad)),
    ),
    "hand-only-trigger: tag": lambda bad: scene(
        zone(type="Trigger" if bad else "Active"),
        *player(hand_tags=["hand"]),
        graphs=listening(other_tag="hand"),
        physics=GROUND,
    ),
    "hand-only-trigger: profile": lambda bad: scene(
        thing("button", (0, 9, 0), type="Trigger", profile="G.Button"),
        *player(),
        thing("glove", (0, 0, 0), sphere(), BodyPart(), parent="player", profile="G.Hand"),
        profiles={
            "G.Hand": {},
            "G.Button": Profile(
                default_response="Ignore" if bad else "Overlap", responses={"G.Hand": "Overlap"}
            ),
        },
        physics=GROUND,
    ),
    "user-without-floor: flag": lambda bad: scene(*player(), floor(character_collider=not bad)),
    "user-without-floor: beside": lambda bad: scene(
        *player((20.5 if bad else 20.1, 3, 0)), floor()
    ),
    "user-without-floor: ground": lambda bad: scene(*player(), physics=Physics(ground=not bad)),
    "user-without-floor: profile": lambda bad: scene(
        *player(), floor(profile="Engine.OverlapAll" if bad else "Engine.BlockAll")
    ),
    "body-without-solid: trigger": lambda bad: scene(ball(type="Trigger" if bad else "Active")),
    "body-without-solid: nested": lambda bad: scene(
        slot("top", (0, 0, 0), body()),
        thing("part", (0, 0, 0), box(), *[body()] * bad, parent="top"),
    ),
    "starts-inside: floor": lambda bad: scene(floor(), ball(position=(0, 0.1 if bad else 0.25, 0))),
    "starts-inside: only their bounds": lambda bad: scene(
        ball("a", (0, 0, 0), 0.5), ball("b", (0.6, 0.6, 0 if bad else 0.6), 0.5)
    ),
    "starts-inside: they overlap by design": lambda bad: scene(
        ball("a", (0, 0, 0)),
        ball("b", (0.1, 0, 0), profile="Engine.Pawn" if bad else "Engine.OverlapAll"),
    ),
    "unknown-profile: collider": lambda bad: scene(
        thing("a", profile="Engine.Pwan" if bad else "Engine.Pawn")
    ),
    "unknown-profile: response": lambda bad: scene(
        profiles={"G.A": Profile(responses={"Engine.Pwan" if bad else "Engine.Pawn": "Overlap"})}
    ),
    "unknown-group: collider": lambda bad: scene(
        thing("a", group="Ghost"), thing("b", group="Gohst" if bad else "Ghost"), **tables("Ghost")
    ),
    "unknown-group: filter": lambda bad: scene(groups=["Ghost"] * (not bad), **tables("Ghost")),
    "asymmetric-ignore": lambda bad: scene(**profiles_answering("Overlap" if bad else "Ignore")),
    "inactive-table": lambda bad: scene(**tables(active=None if bad else "t")),
    "mesh-as-hull: body": lambda bad: scene(
        thing("a", (0, 0, 0), MESH, body("dynamic" if bad else "kinematic"))
    ),
    "mesh-as-hull: trigger": lambda bad: scene(
        thing("a", (0, 0, 0), MESH, type="Trigger" if bad else "Static")
    ),
    "static-trigger-moves: body": lambda bad: scene(
        ball(), thing("z", parent="ball", type="StaticTrigger" if bad else "StaticTriggerAuto")
    ),
    "static-trigger-moves: mover": lambda bad: scene(
        thing("z", (0, 0, 0), box(), Mover(enabled=bad, spin=(0, 9, 0)), type="StaticTrigger")
    ),
    "second-character-collider": lambda bad: scene(
        slot("a", (0, 0, 0), CHARACTER, collider(**SHAPE), collider(**SHAPE, enabled=bad))
    ),
    "stray-character-collider": lambda bad: scene(
        thing("a", (0, 0, 0), box(), *[CHARACTER] * (not bad), **SHAPE)
    ),
    "character-without-shape": lambda bad: scene(
        thing("a", (0, 0, 0), box(), CHARACTER, **({} if bad else SHAPE))
    ),
    "user-without-character": lambda bad: scene(slot("a", (0, 0, 0), User(enabled=bad))),
    "flag-without-effect: character": lambda bad: scene(
        thing("a", type="Trigger" if bad else "Active", character_collider=True)
    ),
    "flag-without-effect: rays": lambda bad: scene(
        thing("a", type="HapticTrigger" if bad else "Trigger", ignore_raycasts=True)
    ),
    "not-persistent": lambda bad: scene(thing("a", persistent=not bad)),
    "broken-reference": lambda bad: scene(
        thing(
            "a",
            (0, 0, 0),
            box(),
            CharacterController(launch_responses={"b" if bad else "a": 2}),
            **SHAPE,
        )
    ),
    "missing-mesh": lambda bad: scene(
        thing("a", (0, 0, 0), Mesh("absent.obj" if bad else "there.obj"))
    ),
    "missing-script": lambda bad: scene(
        slot("a", (0, 0, 0), Script("absent.py" if bad else "there.py"))
    ),
    "unknown-graph": lambda bad: scene(
        slot("a", (0, 0, 0), RUNS), graphs={"h" if bad else "g": Graph()}
    ),
    "unknown-node": lambda bad: scene(**only_node("Lgo" if bad else "Log")),
    "missing-slot": lambda bad: scene(
        slot("a"), **only_node("DestroySlot", slot="b" if bad else "a")
    ),
}
CASES |= behaviour_cases.CASES | geometry_cases.CASES | blockout_cases.CASES | joint_cases.CASES
WITHOUT_FIX = {"missing-mesh", "missing-script", "unknown-graph", "unknown-node", "missing-slot"}
WITHOUT_FIX |= behaviour_cases.WITHOUT_FIX | geometry_cases.WITHOUT_FIX
WITHOUT_FIX |= blockout_cases.WITHOUT_FIX.keys()
WITHOUT_FIX |= {"bad-script: syntax", "bad-script: class"}
WITHOUT_FIX |= {
    f"listener-never-fires: {why}" for why in ("misspelt event", "no block", "no PreSolve block")
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "there.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n")
    (tmp_path / "there.py").write_text(
        "raise SystemExit('a check must not run this')\nclass Thing: ..."
    )
    (tmp_path / "broken.py").write_text("class Thing\n")
    (tmp_path / "tagging.py").write_text(
        "class Thing:\n  def on_start(_, api): api.slot.tags = ['hot']"
    )
    (tmp_path / "naming.py").write_text(
        "class Thing:\n  def on_start(_, api):\n"
        "    api.state['has_key'] = True\n    api.world.slot('floor').destroy()\n"
        "    api.slot.component('Mover').speed = 2"
    )
    monkeypatch.chdir(tmp_path)


def codes(checked):
    return [problem.code for problem in tangency.check(checked)]


@pytest.mark.parametrize("case", CASES)
def test_the_fault_is_found_and_the_near_miss_is_not(case):
    code = case.partition(":")[0]
    assert codes(CASES[case](True)) == [code]
    assert codes(CASES[case](False)) == []


@pytest.mark.parametrize("case", [each for each in CASES if each not in WITHOUT_FIX])
def test_every_fix_mends_its_problem_and_can_be_undone(case):
    faulty = CASES[case](True)
    (problem,) = tangency.check(faulty)
    assert problem.fixes
    for fix in problem.fixes:
        undo = faulty.apply(*fix.edits)
        assert problem.code not in codes(faulty), fix.label
        faulty.apply(*undo)
        assert faulty == CASES[case](True)


def test_a_mistake_that_is_everywhere_is_listed_only_so_often():
    problems = tangency.check(scene(*(thing(f"a{i}", profile="G.No") for i in range(600))))
    assert len(problems) == 501
    assert "more like these" in problems[-1].message


def test_every_code_is_documented():
    page = (ROOT / "docs" / "debugging.md").read_text(encoding="utf-8")
    assert [case for case in CASES if f"`{case.partition(':')[0]}`" not in page] == []


def test_the_command_fails_only_for_errors(tmp_path, capsys):
    file = tmp_path / "a.scene.json"
    file.write_text(json.dumps(document(thing("a", profile="Engine.Pwan"))))
    assert main(["check", str(file), "--json"]) == 0
    (listed,) = json.loads(capsys.readouterr().out)
    assert (listed["code"], listed["severity"], listed["slot"]) == (
        "unknown-profile",
        "warning",
        "a",
    )
    assert listed["fixes"][0] == "Use Engine.Pawn"
    assert main(["check", str(file), "--strict"]) == 1
    file.write_text(json.dumps(document(slot("a", (0, 0, 0), RUNS))))
    assert (main(["check", str(file)]), codes(file)) == (1, ["unknown-graph"])
    assert "1 error" in capsys.readouterr().out
    assert main(["check", "absent.scene.json"]) == 2


@pytest.mark.parametrize("place", [(0, 0.2, 0), (5, 0, 0)])
def test_a_body_sunk_in_a_mesh_floor_is_lifted_onto_it(place):
    post = thing("post", place, upright("Capsule", 1.8, 0.3), body())
    level = scene(thing("floor", shape=Mesh(grid_mesh(1, 20))), post)
    tangency.check(level)[0].fixes[0].apply(level)
    assert level.slot("post").position == pytest.approx((place[0], 0.9, 0), abs=0.002)
