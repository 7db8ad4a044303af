"""The rules, checked by what running worlds do. The oracle here is written from the rules alone."""

import itertools
import json
import random
from enum import Enum

import pytest
from msgspec.structs import replace

import tangency
from tangency import CharacterController, CollisionTable, Filter, Mesh, Physics, Profile, SetField
from tangency.rules.rulebook import Rulebook
from tests.scenes import (
    ball,
    body,
    box,
    collider,
    cube_mesh,
    floor,
    listen,
    scene,
    slot,
    thing,
    world,
)

TYPES = [str(each) for each in tangency.ColliderType]
TRIGGERS, HAPTIC_TRIGGERS, SOLIDS = TYPES[2:5], TYPES[7:10], ["Static", "Active"]
RESPONSES = ["Ignore", "Overlap", "Block"]
NO_GRAVITY = Physics(gravity=[0, 0, 0])


def expected(a, b):
    """The response for two of (Type, a Body's motion or "character", CharacterCollider)."""
    sides = [(a, b), (b, a)]
    if any(
        x[0] == "NoCollision" or (x[0] == "CharacterController" and x[1] != "character")
        for x in (a, b)
    ):
        return "Ignore"
    if any(x[0] in [*HAPTIC_TRIGGERS, "HapticSampler"] for x in (a, b)):
        return (
            "Overlap"
            if any(x[0] in HAPTIC_TRIGGERS and y[0] == "HapticSampler" for x, y in sides)
            else "Ignore"
        )
    if a[0] in TRIGGERS and b[0] in TRIGGERS:
        return "Ignore"
    walks = [x[0] == "CharacterController" for x in (a, b)]
    stops = any(x[0] == "CharacterController" and y[0] not in TRIGGERS and y[2] for x, y in sides)
    meets = stops or any(
        x[1] == "dynamic" or (x[1] == "kinematic" and x[0] in SOLIDS) for x in (a, b)
    )
    meets |= any(x[0] == "Active" and y[0] != "Active" for x, y in sides)
    meets |= any(x[0] == "CharacterController" and y[0] in TRIGGERS for x, y in sides)
    if not meets:
        return "Ignore"
    return (
        "Overlap" if a[0] in TRIGGERS or b[0] in TRIGGERS or (any(walks) and not stops) else "Block"
    )


def subject(name, position, traits):
    kind, carrier, stops = traits
    extra = {None: [], "character": [CharacterController()]}.get(carrier, [body(carrier)])
    return thing(name, position, box(), *extra, type=kind, character_collider=stops)


CARRIERS = [None, "static", "kinematic", "dynamic"]
SUBJECTS = [(kind, carrier, False) for kind in TYPES for carrier in CARRIERS]
SUBJECTS += [
    (kind, carrier, True)
    for kind in ["Static", "Active", "Trigger"]
    for carrier in (None, "dynamic")
]
SUBJECTS += [("CharacterController", "character", stops) for stops in (False, True)]


@pytest.mark.parametrize("physics", [True, False])
def test_every_pair_of_types_with_and_without_a_body(physics):
    pairs = list(itertools.combinations_with_replacement(SUBJECTS, 2))
    slots = []
    for i, (a, b) in enumerate(pairs):
        x, z = 6 * (i % 40), 6 * (i // 40)
        slots += [subject(f"a{i}", (x, 0, z), a), subject(f"b{i}", (x + 0.9, 0, z), b)]
    with tangency.World(scene(*slots, physics=NO_GRAVITY), physics) as w:
        events = listen(w, phases=["Start"])
        w.step()
        heard = {event.collider: event.response for event in events}
        w.step(9)
        for i, (a, b) in enumerate(pairs):
            response = expected(a, b)
            found = (
                heard.get(f"a{i}", "Ignore"),
                heard.get(f"b{i}", "Ignore"),
                w.explain(f"a{i}", f"b{i}").response,
            )
            assert found == (response,) * 3, (a, b)
            apart = w.slot(f"b{i}").position[0] - w.slot(f"a{i}").position[0] > 0.95
            movable = physics and {a[1], b[1]} & {"dynamic", "character"}
            assert apart == bool(response == "Block" and movable), (a, b)


MESH = Mesh(cube_mesh())


@pytest.mark.parametrize(
    ("mesh", "other", "hearers"),
    [
        (thing("mesh", shape=MESH), thing("other", type="Active"), set()),
        (thing("mesh", shape=MESH), thing("other", (0, 0, 0), box(), body()), {"mesh", "other"}),
        (
            thing("mesh", shape=MESH),
            thing("other", (0, 0, 0), box(), body("kinematic")),
            {"mesh", "other"},
        ),
        (thing("mesh", shape=MESH, type="Active"), thing("other"), {"other"}),
        (thing("mesh", shape=MESH, type="Active"), thing("other", type="Trigger"), {"other"}),
        (thing("mesh", shape=MESH, type="Active"), thing("other", type="Active"), set()),
        (
            thing("mesh", shape=MESH, type="Active"),
            thing("other", (0, 0, 0), MESH, body("kinematic")),
            set(),
        ),
        (thing("mesh", shape=MESH), thing("other", (0, 0, 0), MESH, body()), {"mesh", "other"}),
        (
            thing("mesh", shape=MESH, type="Trigger"),
            thing("other", shape=MESH, type="Active"),
            {"mesh"},
        ),
    ],
)
def test_mesh_rules(mesh, other, hearers):
    w = world(mesh, replace(other, position=(0.7, 0.2, 0.1)), physics=NO_GRAVITY)
    events = listen(w, phases=["Start"])
    w.step()
    assert {event.collider for event in events} == hearers


def test_a_mesh_is_hollow_but_a_mesh_trigger_is_not():
    inside = ball(position=(0, 0, 0), radius=0.1, gravity_scale=0)
    for kind, count in (("Static", 0), ("Trigger", 1)):
        w = world(thing("mesh", shape=MESH, type=kind), inside)
        w.step()
        assert len(w.contacts(slot="ball")) == count


def drop_and_judge(w, names):
    events = listen(w, phases=["Start"])
    w.step(40)
    heard = {event.collider: event.response for event in events}
    for name in names:
        assert (w.slot(name).position[1] > 0.2) == (heard.get(name) == "Block"), name
    return [heard.get(name, "Ignore") for name in names]


MODES = {"SkipDetection": "Ignore", "SkipResolution": "Overlap", "Resolve": "Block", None: "Block"}


@pytest.mark.parametrize(
    ("says", "answers", "mode"), list(itertools.product(RESPONSES, RESPONSES, MODES))
)
def test_the_weakest_of_both_profiles_and_the_table_wins(says, answers, mode):
    w = world(
        floor(profile="Game.Floor", group="Floors"),
        ball(position=(0, 0.5, 0), profile="Game.Ball"),
        profiles={
            "Game.Ball": Profile(default_response=says),
            "Game.Floor": Profile(default_response="Ignore", responses={"Game.Ball": answers}),
        },
        collision_tables={
            "main": CollisionTable([Filter("Floors", "Default", mode=mode)] * bool(mode))
        },
        physics=Physics(collision_table="main"),
    )
    assert drop_and_judge(w, ["ball"]) == [min(says, answers, MODES[mode], key=RESPONSES.index)]


def test_built_in_and_unknown_profiles():
    wanted = dict.fromkeys(
        [
            "Engine.BlockAll",
            "Engine.WorldStatic",
            "Engine.WorldDynamic",
            "Engine.Pawn",
            "No.Such",
            "",
        ],
        "Block",
    )
    wanted |= {"Engine.OverlapAll": "Overlap", "Engine.IgnoreAll": "Ignore"}
    w = world(floor(), *(ball(f"b{i}", (i, 0.5, 0), profile=name) for i, name in enumerate(wanted)))
    assert drop_and_judge(w, [f"b{i}" for i in range(len(wanted))]) == list(wanted.values())


def test_an_unknown_profile_is_answered_as_world_static():
    w = world(
        floor(profile="No.Such"),
        ball(position=(0, 0.5, 0), profile="Game.Ball"),
        profiles={"Game.Ball": Profile(responses={"Engine.WorldStatic": "Overlap"})},
    )
    assert drop_and_judge(w, ["ball"]) == ["Overlap"]


def test_two_hundred_profiles_and_groups_are_exact():
    rng, count = random.Random(5), 200
    says = [
        [rng.choice([*RESPONSES, "Block", "Block"]) for _ in range(count)] for _ in range(count)
    ]
    partner = rng.sample(range(count), count)
    modes = {
        frozenset((i, partner[i])): rng.choice([*list(MODES)[:3], "Resolve"]) for i in range(count)
    }
    slots = []
    for i, j in enumerate(partner):
        slots += [thing(f"floor{i}", (3 * i, -0.5, 0), profile=f"P.{j}", group=f"G{j}")]
        slots += [ball(f"ball{i}", (3 * i, 0.5, 0), profile=f"P.{i}", group=f"G{i}")]
    filters = [Filter(f"G{min(pair)}", f"G{max(pair)}", mode=mode) for pair, mode in modes.items()]
    w = world(
        *slots,
        profiles={
            f"P.{i}": Profile(responses={f"P.{j}": says[i][j] for j in range(count)})
            for i in range(count)
        },
        collision_tables={"main": CollisionTable(filters)},
        physics=Physics(collision_table="main"),
    )
    wanted = [
        min(says[i][j], says[j][i], MODES[modes[frozenset((i, j))]], key=RESPONSES.index)
        for i, j in enumerate(partner)
    ]
    assert set(wanted) == set(RESPONSES)
    assert drop_and_judge(w, [f"ball{i}" for i in range(count)]) == wanted


def test_each_collider_of_a_body_has_its_own_profile():
    legs = [
        collider(id="ghost", offset=[0, -1, 0], profile="Engine.OverlapAll"),
        collider(id="solid"),
        collider(box(3), id="aura", type="Trigger"),
    ]
    w = world(floor(), slot("rig", (0, 2, 0), body(), *legs))
    w.step(90)
    assert w.slot("rig").position[1] == pytest.approx(0.5, abs=0.01)
    assert {e.collider: e.response for e in w.contacts(slot="rig")} == {
        "ghost": "Overlap",
        "solid": "Block",
        "aura": "Overlap",
    }


def test_colliders_of_one_owner_never_meet_but_nested_bodies_do():
    w = world(
        thing("cart", (0, 0, 0), box(), body("kinematic")),
        thing("bumper", parent="cart", type="Active"),
        thing("rider", (0, 0, 0), box(), body("kinematic"), parent="cart"),
    )
    w.step()
    assert {(e.collider, e.other) for e in w.contacts(slot="cart")} == {
        ("cart", "rider"),
        ("bumper", "rider"),
    }


def test_an_inactive_table_does_nothing_until_it_is_made_active():
    table = CollisionTable([Filter("Default", "Default", mode="SkipResolution")])
    w = world(floor(), ball(position=(0, 0.25, 0)), collision_tables={"soft": table})
    w.step(200)
    events = listen(w, collider="ball")
    w.apply(SetField(None, ("physics", "collision_table"), "soft"))
    w.step(60)
    assert [(e.phase, e.response, e.reason) for e in events] == [
        ("End", "Block", "changed"),
        ("Start", "Overlap", None),
        ("End", "Overlap", "separated"),
    ]


@pytest.mark.parametrize(
    ("kind", "becomes"),
    [
        ("StaticTriggerAuto", "Trigger"),
        ("HapticStaticTriggerAuto", "HapticTrigger"),
        ("StaticTrigger",) * 2,
    ],
)
@pytest.mark.parametrize("travels", [False, True])
def test_auto_types_switch_when_they_first_move(kind, becomes, travels):
    other = "HapticSampler" if "Haptic" in kind else "Active"
    authored = scene(
        slot("rig"),
        thing("zone", type=kind, parent="rig"),
        thing("near", type=other),
        thing("far", (1.5, 0, 0), type=other),
    )
    w = tangency.World(authored)
    events = listen(w, collider="zone")
    w.step(5)
    assert w.collider("zone").type == kind
    w.slot("rig").move_to((0.75, 0, 0)) if travels else setattr(
        w.slot("rig"), "position", (0.75, 0, 0)
    )
    w.step(5)
    assert w.collider("zone").type == becomes
    assert authored.collider("zone").type == kind
    assert [(e.phase, e.other) for e in events] == [("Start", "near"), ("Start", "far")]


class Game(Enum):
    Hand = 1
    Button = 2


def test_profiles_from_an_enum_and_a_response_table(tmp_path):
    table = {
        "profiles": {
            "Game.Hand": {"defaultResponse": "Ignore", "responses": {"Game.Button": "Overlap"}}
        }
    }
    (tmp_path / "in.json").write_text(json.dumps(table))
    level = scene(thing("hand", type="Active"), thing("button"))
    level.register_profiles("Game", Game)
    level.load_profiles(tmp_path / "in.json")
    w = tangency.World(level)
    w.collider("hand").profile = Game.Hand
    assert w.explain("hand", "button").response == "Ignore"
    w.collider("button").profile = "Game.Button"
    w.step()
    assert [e.response for e in w.contacts(slot="hand")] == ["Overlap"]
    assert (
        w.raycast((0, 9, 0), (0, -1, 0), profile=Game.Hand, include_overlaps=True).collider
        == "button"
    )
    level.save_profiles(tmp_path / "out.json")
    table["profiles"]["Game.Button"] = {"defaultResponse": "Block", "responses": {}}
    assert json.loads((tmp_path / "out.json").read_text()) == table


def test_asymmetric_ignore_and_pure_sensors():
    profiles = {
        "A.Shy": Profile(default_response="Ignore"),
        "A.Keen": {},
        "A.Soft": Profile(default_response="Overlap", responses={"A.Shy": "Ignore"}),
    }
    level = scene(
        thing("soft", profile="A.Soft"), thing("keen", profile="A.Keen"), profiles=profiles
    )
    rules = Rulebook(level.settings)
    assert rules.asymmetric_pairs() == [("A.Shy", "A.Keen")]
    assert [rules.is_pure_sensor([level.collider(name)]) for name in ("soft", "keen")] == [
        True,
        False,
    ]


def test_the_trigger_switch_is_a_view_of_type():
    w = world(
        thing("a", type="Active"),
        thing("b", type="StaticTrigger"),
        thing("c", type="HapticSampler"),
    )
    a, b = w.collider("a"), w.collider("b")
    a.is_trigger = True
    assert (a.type, a.is_trigger, b.is_trigger) == ("Trigger", True, True)
    a.is_trigger = b.is_trigger = False
    assert (a.type, b.type) == ("Active", "Static")
    with pytest.raises(tangency.SceneError, match="no Trigger switch"):
        w.collider("c").is_trigger = True
