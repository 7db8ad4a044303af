"""Whatever the explainer says of a random pair, the running world does."""

import random

import tangency
from tangency.scene.choices import ColliderType, FilterMode, Response
from tests.scenes import UNIT_SHAPES, body, collider, listen, scene, slot

TYPES = [*ColliderType, *["Static", "Active", "Trigger"] * 4]
PROFILES = ["Engine.Pawn"] * 5 + [
    "Engine.OverlapAll",
    "Engine.IgnoreAll",
    "G.A",
    "G.B",
    "G.Unknown",
]
LOCKED = {"lock_position": [True] * 3, "lock_rotation": [True] * 3}


def random_side(dice, name, x):
    role = dice.choice(["plain"] * 3 + ["dynamic"] * 2 + ["kinematic", "character", "part"])
    own = collider(
        UNIT_SHAPES[dice.choice(list(UNIT_SHAPES))],
        id=name,
        type="CharacterController" if role == "character" else dice.choice(TYPES),
        profile=dice.choice(PROFILES),
        group=dice.choice("XY"),
        character_collider=dice.random() < 0.5,
        enabled=dice.random() < 0.95,
    )
    locomotion = dice.choice(["Fly"] * 5 + ["NoClip"])
    user = [{"kind": "CharacterController"}, {"kind": "User", "locomotion": locomotion}]
    above = {"dynamic": [body(**LOCKED)], "kinematic": [body("kinematic")], "part": user}
    here = {"character": user, "part": [{"kind": "BodyPart"}]}.get(role, [])
    listens = {"kind": "Behaviour", "graph": name}
    tags = ["t"] * (dice.random() < 0.5)
    return [
        slot(f"{name}_root", (x, 0, 0), *above.get(role, []), active=dice.random() < 0.95),
        slot(f"{name}_slot", (0, 0, 0), own, listens, *here, parent=f"{name}_root", tags=tags),
    ]


def random_listener(dice):
    inputs = {
        "other_tag": dice.choice(["", "", "t"]),
        "response": dice.choice(["Any", "Any", "Block", "Overlap"]),
    }
    nodes = [
        {"id": "on", "type": "OnContactStart", "inputs": inputs},
        {"id": "add", "type": "Increment", "inputs": {"variable": "heard"}},
    ]
    return {"nodes": nodes, "wires": [["on.next", "add.run"]]}


def random_pair(seed):
    dice = random.Random(seed)
    profiles = {
        name: {
            "default_response": dice.choice([*Response, "Block"]),
            "responses": {dice.choice(["G.A", "G.B", "Engine.Pawn"]): dice.choice([*Response])},
        }
        for name in ("G.A", "G.B")
    }
    filters = [{"group_a": "X", "group_b": "Y", "mode": dice.choice([*FilterMode])}]
    return scene(
        *random_side(dice, "a", 0),
        *random_side(dice, "b", dice.choice([0.55] * 4 + [3])),
        physics={"gravity": [0, 0, 0], "collision_table": dice.choice(["t", None])},
        profiles=profiles,
        collision_tables={"t": {"filters": filters}},
        graphs={name: random_listener(dice) for name in "ab"},
        variables={"heard": 0},
    )


def test_the_verdict_the_receivers_and_the_listeners_are_those_of_the_world():
    outcomes = set()
    for seed in range(160):
        with tangency.World(random_pair(seed)) as w:
            why = w.explain("a", "b")
            events = listen(w, phases=["Start"])
            w.step()
            touching = why.gap is not None and why.gap <= 0.001
            expected = {(each, why.response) for each in why.receivers if touching}
            assert {(event.collider, event.response) for event in events} == expected, (seed, why)
            hearing = sum(x.stage == "Listeners" and x.mark == "passes" for x in why.lines)
            assert w.variables["heard"] == hearing * touching, (seed, why)
            outcomes.add((why.response, touching))
    assert len(outcomes) >= 5


def test_following_the_fixes_never_goes_back_and_nearly_always_leads_to_a_contact():
    ignored = mended = 0
    for seed in range(50):
        with tangency.World(random_pair(seed)) as w:
            why = w.explain("a", "b")
            if why.response != "Ignore":
                continue
            ignored += 1
            for _ in range(8):
                if why.response != "Ignore" or not why.fixes:
                    break
                w.apply(*why.fixes[0].edits)
                before, why = why, w.explain("a", "b")
                assert why.deciding.text != before.deciding.text, seed
            mended += why.response != "Ignore"
    assert mended > 0.75 * ignored > 15


def test_a_listener_that_the_checks_say_can_never_fire_does_not():
    fired = deaf = 0
    for seed in range(60):
        level = random_pair(seed)
        listed = {
            each.slot for each in tangency.check(level) if each.code == "listener-never-fires"
        }
        with tangency.World(level, watch=True) as w:
            w.step()
            ran = {run.slot for run in w.frame().activity.runs}
        assert not ran & listed, seed
        fired, deaf = fired + len(ran), deaf + len(listed)
    assert min(fired, deaf) > 5
