import json

import pytest
from msgspec.structs import replace

import tangency
from tangency import (
    Behaviour,
    CharacterController,
    CollisionTable,
    Filter,
    Graph,
    Joint,
    Mesh,
    Node,
    Physics,
    Profile,
    Script,
)
from tangency.cli.main import main
from tests.scenes import (
    ball,
    body,
    box,
    collider,
    cube_mesh,
    document,
    floor,
    listen,
    scene,
    slot,
    sphere,
    thing,
    world,
)

CHARACTER = CharacterController()


def zone(*components, **fields):
    return thing("zone", (0, 0, 0), box(2), *components, **{"type": "Trigger", **fields})


def counting(**inputs):
    nodes = [
        Node("touch", "OnContactStart", inputs),
        Node("add", "Increment", {"variable": "n"}),
    ]
    graph = Graph(nodes=nodes, wires=[["touch.next", "add.run"]])
    return {"graphs": {"count": graph}, "variables": {"n": 0}}


COUNTS = Behaviour("count")


def test_a_static_ball_in_a_trigger_is_mended_by_making_it_active():
    still = replace(thing("ball", (0, 0, 0), sphere(0.25)), name="Ball")
    with world(zone(COUNTS), still, **counting()) as w:
        w.step(3)
        why = w.explain("ball", "zone")
        assert (why.response, why.deciding.stage, why.receivers) == ("Ignore", "Meet", ())
        assert why.gap == pytest.approx(-1.25)
        assert why.fixes[0].label == "Make Ball Active"
        assert w.variables["n"] == 0
        w.apply(*why.fixes[0].edits)
        w.step()
        assert w.variables["n"] == 1
        assert w.explain("ball", "zone").summary.endswith("touch, and it is heard.")


TABLE = {"t": CollisionTable([Filter("A", "Default", mode="SkipDetection")])}
IGNORING = {"Game.Deaf": Profile(default_response="Ignore")}


@pytest.mark.parametrize(
    ("fields", "settings", "stage", "label"),
    [
        ({"enabled": False}, {}, "Present", "Enable zone"),
        ({"active": False}, {}, "Present", "Activate zone"),
        ({"type": "NoCollision"}, {}, "Present", "Make zone Static"),
        ({"type": "HapticTrigger"}, {}, "Meet", "Make ball a HapticSampler"),
        (
            {"profile": "Engine.IgnoreAll"},
            {},
            "Profiles",
            "Give zone the profile Engine.WorldStatic",
        ),
        (
            {"profile": "Game.Deaf"},
            {"profiles": IGNORING},
            "Profiles",
            "Make Game.Deaf say Overlap to Engine.WorldStatic",
        ),
        (
            {"group": "A"},
            {"collision_tables": TABLE, "physics": Physics(collision_table="t")},
            "Table",
            "Set A with Default to SkipResolution",
        ),
    ],
)
def test_each_stage_can_decide_and_its_fix_brings_the_event(fields, settings, stage, label):
    with world(zone(**fields), ball(position=(0, 0, 0), gravity_scale=0), **settings) as w:
        events = listen(w, collider="ball")
        w.step()
        why = w.explain("ball", "zone")
        assert (why.response, why.deciding.stage, why.fixes[0].label) == ("Ignore", stage, label)
        assert not events
        w.apply(*why.fixes[0].edits)
        w.step()
        assert [event.phase for event in events] == ["Start"]


@pytest.mark.parametrize(
    ("inputs", "words", "label"),
    [
        ({"other_tag": "player"}, 'wants the tag "player"', 'Tag ball "player"'),
        ({"response": "Block"}, "wants Block, and this is Overlap", "Listen for any response"),
    ],
)
def test_a_listeners_filter_decides_when_the_contact_is_there(inputs, words, label):
    slots = zone(COUNTS), ball(position=(0, 5, 0))
    with world(*slots, **counting(**inputs)) as w:
        why = w.explain("zone", "ball")
        assert (why.response, why.deciding.stage) == ("Overlap", "Listeners")
        assert words in why.deciding.text
        assert [fix.label for fix in why.fixes] == [label]
        w.apply(*why.fixes[0].edits)
        w.step(90)
        assert w.variables["n"] == 1


def test_the_gap_decides_while_a_listener_waits_for_a_pair_that_may_meet():
    with world(zone(COUNTS), ball(position=(0, 2, 0)), **counting()) as w:
        why = w.explain("ball", "zone")
        assert (why.deciding.stage, why.gap) == ("Gap", pytest.approx(0.75))
        assert "solid" not in str(why)
    with world(zone(), ball(position=(0, 2, 0))) as w:
        why = w.explain("ball", "zone")
        assert (why.deciding.stage, why.fixes[0].label) == ("Types", "Make zone solid (Static)")


def test_listeners_are_found_wherever_they_are():
    def scored(event):
        pass

    settings = counting(collider="zone")
    with world(zone(), ball(), slot("judge", (0, 0, 0), COUNTS), **settings) as w:
        w.on_contact(scored, slot="ball", other_tag="goal")
        cancelled = w.on_contact(print)
        cancelled.cancel()
        assert [
            line.text for line in w.explain("zone", "ball").lines if line.stage == "Listeners"
        ] == [
            'On Contact Start in the graph "count" on judge hears of ball.',
            'The Python handler scored wants the tag "goal", which zone lacks.',
        ]


def test_watching_a_world_is_not_listening():
    with tangency.World(scene(zone(), ball()), watch=True) as w:
        assert w.explain("zone", "ball").reasons[-1] == "Nothing listens to either of them."


def test_the_gap_follows_the_world_and_is_measured_to_a_meshs_triangles():
    cube = thing("cube", (0, 0, 0), Mesh(cube_mesh(2)), type="Active")
    with world(cube, thing("dot", (9, 0, 0), sphere(0.5))) as w:
        why = w.explain("cube", "dot")
        assert (why.gap, why.receivers) == (pytest.approx(7.5, abs=0.005), ("dot",))
        assert "Only dot gets events." in why.reasons
        w.slot("dot").position = (1.55, 0, 0)
        assert w.explain("cube", "dot").gap == pytest.approx(0.05, abs=0.005)


def test_of_a_slots_colliders_the_one_that_touches_is_explained():
    parts = [collider(sphere(0.2), id=f"leg{i}", offset=[3 * i, 0, 0]) for i in range(3)]
    chair = slot("chair", (-6, 0, 0), body(gravity_scale=0), *parts)
    with world(zone(), chair, slot("empty")) as w:
        why = w.explain("chair", "zone")
        assert why.colliders == ("leg2", "zone")
        assert why.reasons[0].startswith("Of 3 pairs of colliders (3 Overlap)")
        assert w.explain("empty", "zone").reasons == ["empty has no collider."]
        with pytest.raises(tangency.SceneError, match='Did you mean "chair"'):
            w.explain("chiar", "zone")


def test_a_character_that_falls_through_is_told_of_character_collider():
    hero = thing("hero", (0, 1, 0), sphere(), CHARACTER, type="CharacterController")
    with world(hero, floor(character_collider=False)) as w:
        fix = w.explain("hero", "floor").fixes[0]
        assert fix.label == "Turn CharacterCollider on for floor"
        w.apply(*fix.edits)
        w.step(60)
        assert w.character("hero").on_ground


def test_the_command_prints_the_deciding_line_and_needs_no_trust(tmp_path, capsys):
    script = Script("absent.py")
    file = tmp_path / "a.scene.json"
    rock = replace(thing("rock", (5, 0, 0)), name="Rock")
    file.write_text(json.dumps(document(zone(script), rock)))
    assert main(["explain", str(file), "Rock", "zone"]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("Ignore")
    assert "> Meet" in printed and "Fix: Make Rock Active" in printed
    assert main(["explain", str(file), "rock", "zone", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["gap"] == pytest.approx(3.5, abs=0.002)
    assert main(["explain", str(file), "rock", "nothing"]) == 2
    assert "nothing" in capsys.readouterr().err


@pytest.mark.parametrize("names", [("door", "post"), ("post", "door")])
def test_the_joints_that_keep_a_pair_apart_are_named_and_the_fix_turns_collide_on(names):
    joints = Joint(other="bracket"), Joint("Rope", "post"), Joint("Rope", "wall")
    level = scene(
        thing("post", (0, 0, 0), box(), body("kinematic")),
        slot("bracket", parent="post"),
        thing("wall", (9, 0, 0)),
        thing("door", (0.9, 0, 0), box(), body(), *joints),
    )
    with tangency.World(level) as running:
        why = running.explain(*names)
    assert (why.response, "Joint" in why.deciding.text) == ("Ignore", True)
    (fix,) = why.fixes
    fix.apply(level)
    assert [each.collide for each in level.slot("door").components[2:]] == [True, True, False]
    with tangency.World(level) as running:
        assert running.explain(*names).response == "Block"
