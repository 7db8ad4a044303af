import pytest

from tests import scenes
from tests.runtime.behaviour.building import (
    at_start,
    ball,
    box,
    empty,
    graph,
    keeping,
    logged,
    node,
    runs,
)

HALF = 0.5**0.5
LEFT_TURN = (0, HALF, 0, HALF)
SPHERE_INERTIA = 0.4 * 2 * 0.25**2


@pytest.mark.parametrize(
    ("action", "name", "expected"),
    [
        (node("SetPosition", position=[1, 2, 3]), "position", (1, 2, 3)),
        (node("SetRotation", rotation=[0, 90, 0]), "rotation", LEFT_TURN),
        (node("SetScale", scale=[2, 2, 2]), "scale", (2, 2, 2)),
        (node("SetColor", color="#ff0000"), "color", (1, 0, 0)),
        (node("SetActive", active=False), "active", False),
        (node("SetParent", parent="post"), "parent", "post"),
        (node("SetParent", parent="post"), "position", (0, 1, 0)),
        (node("SetTag", tag="hot"), "tags", ("old", "hot")),
        (node("SetTag", tag="old", on=False), "tags", ()),
        (node("Teleport", destination="post", offset=[0, 2, 0]), "position", (9, 2, 0)),
        (node("SetVelocity", velocity=[6, 0, 0]), "position", (0.1, 1, 0)),
        (node("SetAngularVelocity", angular_velocity=[0, 2, 0]), "angular_velocity", (0, 2, 0)),
        (node("ApplyImpulse", impulse=[4, 0, 0]), "velocity", (2, 0, 0)),
        (
            node("ApplyImpulseAt", impulse=[0.1, 0, 0], point=[0, 1.25, 0]),
            "angular_velocity",
            (0, 0, -0.1 * 0.25 / SPHERE_INERTIA),
        ),
        (node("ApplyForce", force=[120, 0, 0]), "velocity", (1, 0, 0)),
        (node("ApplyTorque", torque=[0, 3, 0]), "angular_velocity", (0, 0.05 / SPHERE_INERTIA, 0)),
    ],
)
def test_an_action_changes_its_own_slot(play, action, name, expected):
    host = ball("host", runs(), position=[0, 1, 0], tags=["old"])
    world = play(at_start(action), host, empty("post", position=[9, 0, 0]))
    assert getattr(world.slot("host"), name) == pytest.approx(expected, abs=1e-3)


def test_set_variable_writes_the_instances_own_before_the_scenes(play):
    main = at_start(*(node("SetVariable", variable=name, value=7) for name in ("own", "new")))
    world = play(main, empty("host", runs(variables={"own": 0})), variables={"own": 1})
    assert world.variables == {"own": 1, "new": 7}
    assert world.behaviours.variables("host", "main") == {"own": 7}


def test_move_and_turn_travel_and_push(play):
    nodes = {"go": node("Move", position=[0.05, 0, 0]), "spin": node("Turn", rotation=[1.5, 0, 0])}
    main = graph("tick go spin", tick=node("OnStep"), **nodes)
    world = play(main, box("host", runs()), ball("puck", position=[1, 0, 0]), steps=60)
    assert world.slot("host").position == pytest.approx((3, 0, 0), abs=1e-6)
    assert world.slot("host").rotation == pytest.approx((HALF, 0, 0, HALF), abs=1e-6)
    assert world.slot("puck").position[0] > 3.7


def test_a_tween_eases_to_its_end_and_then_is_done(play):
    nodes = {
        "slide": node("Tween", position=[4, 0, 0], easing="In"),
        "spin": node("TweenRotation", rotation=[0, 90, 0], seconds=0.5),
    }
    main = graph("go slide spin", "slide.done say", go=node("OnStart"), say=node("Log"), **nodes)
    world = play(main, steps=30)
    assert world.slot("host").position == pytest.approx((1, 0, 0))
    assert world.slot("host").rotation == pytest.approx(LEFT_TURN)
    world.step(40)
    assert world.slot("host").position == pytest.approx((4, 0, 0))
    assert [line.step for line in world.logs] == [60]


def test_a_later_tween_takes_over(play):
    nodes = {
        "out": node("Tween", position=[4, 0, 0]),
        "wait": node("Delay", seconds=0.2),
        "back": node("Tween", position=[0, 1, 0], seconds=0.2),
    }
    main = graph("go out wait back", "out.done say", go=node("OnStart"), say=node("Log"), **nodes)
    world = play(main, steps=90)
    assert (world.slot("host").position, logged(world)) == (pytest.approx((0, 1, 0)), [])


def test_set_field_reaches_any_field_and_refuses_bad_values(play):
    main = at_start(
        node("SetField", field="is_trigger"),
        node("SetField", field="shape.size.1", value=3),
        node("SetField", component="Behaviour", field="variables.mood", value="glad"),
        node("SetField", field="friction", value=-1),
    )
    world = play(main, box("host", runs()), faulty=True)
    collider = world.scene.collider("host.shape")
    assert (collider.type, collider.shape.size, collider.friction) == ("Trigger", (1, 3, 1), 0.5)
    assert world.behaviours.variables("host", "main") == {"mood": "glad"}
    assert [(fault.node, "at least 0" in fault.message) for fault in world.faults] == [("n4", True)]


def test_a_spawned_copy_runs_its_graph_on_its_own_parts(play):
    touch = node("OnContactStart", collider="coin.shape")
    pickup = graph("touch gone", touch=touch, gone=node("DestroySlot", slot="coin"))
    main = at_start(
        node("Spawn", template="coin", position=[0, 0, 0]),
        node("Spawn", template="coin", position=[0, 5, 0], at_template=True),
    )
    coin = box("coin", runs("pickup"), type="Trigger", active=False, position=[7, 0, 0], tags=["c"])
    world = play(main, ball("host", runs()), coin, graphs={"pickup": pickup}, steps=3)
    (left,) = world.find(tag="c")
    assert (world.slot(left).position, world.slot("coin").active) == ((7, 5, 0), False)


def test_destroying_is_harmless_twice_and_no_slot_is_not_oneself(play):
    nodes = {"ray": node("Raycast"), "hit": node("DestroySlot"), "go": node("OnStart")}
    nodes |= dict.fromkeys("ab", node("DestroySlot", slot="prey"))
    main = graph("go a b ray hit", "ray.slot hit.slot", **nodes)
    world = play(main, empty("host", runs()), empty("prey"), faulty=True)
    assert (world.has_slot("prey"), world.has_slot("host")) == (False, True)
    assert [(fault.node, fault.message) for fault in world.faults] == [
        ("hit", "it was given no slot")
    ]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (
            node("Raycast", origin=[0, 9, 0]),
            {"hit": True, "slot": "floor", "point": (0, 0.5, 0), "normal": (0, 1, 0)},
        ),
        (node("Raycast", origin=[0, 9, 0], skip_self=False), {"slot": "host", "distance": 2.5}),
        (node("Raycast", origin=[0, 9, 0], include_overlaps=True), {"collider": "mist.shape"}),
        (node("Raycast", origin=[0, 9, 0], max_distance=5), {"hit": False, "distance": 5}),
        (node("Raycast", origin=[0, 9, 0], profile="Engine.IgnoreAll"), {"hit": False}),
        (node("SweepSphere", origin=[0, 9, 0], radius=1), {"slot": "floor", "distance": 7.5}),
        (node("OverlapSphere", radius=7), {"slots": ("floor",), "count": 1}),
    ],
)
def test_queries_find_what_their_filter_lets_through(play, query, expected):
    slots = [
        box("host", runs(), position=[0, 6, 0]),
        box("mist", type="Trigger", position=[0, 3, 0]),
    ]
    world = play(keeping(query, *expected, after=node("OnStart")), *slots, box("floor"))
    for name, value in expected.items():
        assert world.variables[name] == pytest.approx(value, abs=5e-3)


def test_screen_text_is_replaced_by_line_and_goes_in_time(play):
    main = at_start(
        node("ShowText", text="brief", line=2, seconds=0.5),
        node("ShowText", text="old"),
        node("ShowText", text="new"),
        node("ShowText", text="gone", line=3),
        node("ShowText", line=3),
    )
    world = play(main, watch=True)
    assert world.frame().activity.screen_text == ("new", "brief")
    world.step(30)
    assert world.frame().activity.screen_text == ("new",)


def test_show_text_and_log_fill_in_variables_and_leave_other_braces(play):
    text = "{score} of {a} {} {{score}"
    main = at_start(
        node("SetVariable", variable="score", value=2.5),
        node("ShowText", text=text),
        node("Log", text=text),
    )
    world = play(main, watch=True)
    assert [*world.frame().activity.screen_text, *logged(world)] == ["2.5 of {a} {} {2.5"] * 2


def test_restart_brings_back_the_scene_and_starts_its_graphs_again(play):
    nodes = {"go": node("OnStart"), "add": node("Increment"), "hear": node("OnEvent", name="again")}
    main = graph(
        "go add gone",
        "hear reset",
        gone=node("DestroySlot", slot="prey"),
        reset=node("Restart"),
        **nodes,
    )
    world = play(main, empty("host", runs()), empty("prey"), variables={"count": 10})
    world.send_event("again")
    world.step()
    assert (world.variables["count"], world.has_slot("prey")) == (10, True)
    world.step()
    assert (world.variables["count"], world.has_slot("prey")) == (11, False)


def test_restart_ends_every_contact_and_starts_it_afresh(play):
    main = graph("hear reset", hear=node("OnEvent", name="again"), reset=node("Restart"))
    zone = scenes.thing("zone", (0, 2, 0), type="Trigger")
    world = play(main, empty("host", runs()), zone, scenes.ball(gravity_scale=0), steps=0)
    events = scenes.listen(world, collider="zone")
    world.step(3)
    world.send_event("again")
    world.step(3)
    assert [each for each in scenes.phases(events) if each != "Stay"] == ["Start", "End", "Start"]
