"""Whatever the explainer says of a random pair, the running world does."""

import random

import tangency
from tangency import (
    Behaviour,
    BodyPart,
    CharacterController,
    ColliderType,
    CollisionTable,
    Filter,
    FilterMode,
    Graph,
    Node,
    Physics,
    Profile,
    Response,
    User,
)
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


def random_side(rng, name, x):
    role = rng.choice(["plain"] * 3 + ["dynamic"] * 2 + ["kinematic", "character", "part"])
    own = collider(
        UNIT_SHAPES[rng.choice(list(UNIT_SHAPES))],
        id=name,
        type="CharacterController" if role == "character" else rng.choice(TYPES),
        profile=rng.choice(PROFILES),
        group=rng.choice("XY"),
        character_collider=rng.random() < 0.5,
        enabled=rng.random() < 0.95,
    )
    locomotion = rng.choice(["Fly"] * 5 + ["NoClip"])
    user = [CharacterController(), User(locomotion=locomotion)]
    above = {"dynamic": [body(**LOCKED)], "kinematic": [body("kinematic")], "part": user}
    here = {"character": user, "part": [BodyPart()]}.get(role, [])
    listens = Behaviour(name)
    tags = ["t"] * (rng.random() < 0.5)
    return [
        slot(f"{name}_root", (x, 0, 0), *above.get(role, []), active=rng.random() < 0.95),
        slot(f"{name}_slot", (0, 0, 0), own, listens, *here, parent=f"{name}_root", tags=tags),
    ]


def random_listener(rng):
    inputs = {
        "other_tag": rng.choice(["", "", "t"]),
        "response": rng.choice(["Any", "Any", "Block", "Overlap"]),
    }
    nodes = [
        Node("on", "OnContactStart", inputs),
        Node("add", "Increment", {"variable": "heard"}),
    ]
    return Graph(nodes=nodes, wires=[["on.next", "add.run"]])


def random_pair(seed):
    rng = random.Random(seed)
    profiles = {
        name: Profile(
            default_response=rng.choice([*Response, "Block"]),
            responses={rng.choice(["G.A", "G.B", "Engine.Pawn"]): rng.choice([*Response])},
        )
        for name in ("G.A", "G.B")
    }
    filters = [Filter("X", "Y", mode=rng.choice([*FilterMode]))]
    return scene(
        *random_side(rng, "a", 0),
        *random_side(rng, "b", rng.choice([0.55] * 4 + [3])),
        physics=Physics(gravity=[0, 0, 0], collision_table=rng.choice(["t", None])),
        profiles=profiles,
        collision_tables={"t": CollisionTable(filters)},
        graphs={name: random_listener(rng) for name in "ab"},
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
