import sys

import pytest

import tangency
from tangency import CollisionTable, Cone, Cylinder, Filter, FilterBlock, Physics
from tangency.physics.bullet.client import load_bullet
from tests.scenes import (
    ball,
    body,
    box,
    collider,
    floor,
    heights,
    listen,
    phases,
    scene,
    slot,
    sphere,
    thing,
    world,
)

NO_GRAVITY = Physics(gravity=[0, 0, 0])
ALL = ("Start", "Stay", "End")


def test_an_event_tells_the_point_the_normal_and_the_impulse():
    w = world(
        floor(),
        thing("ball", (1, 1, 2), sphere(0.25), body(mass=2, velocity=[0, -3, 0], gravity_scale=0)),
    )
    events = listen(w)
    w.step(30)
    by_receiver = {event.collider: event for event in events}
    assert by_receiver["ball"].normal == pytest.approx((0, 1, 0))
    assert by_receiver["floor"].normal == pytest.approx((0, -1, 0))
    assert by_receiver["ball"].point == pytest.approx((1, 0, 2), abs=0.002)
    assert [event.impulse for event in events] == pytest.approx([2 * 3] * 2, rel=0.02)


def test_a_second_impact_within_one_step_still_tells_its_impulse():
    walls = [thing(name, (x, 0, 0), box(0.1, 4, 4)) for name, x in (("left", -1), ("right", 1))]
    w = world(
        *walls, ball(position=(0.5, 0, 0), velocity=(150, 0, 0), restitution=1), physics=NO_GRAVITY
    )
    events = listen(w, collider="ball")
    w.step()
    assert {e.other: e.impulse for e in events} == pytest.approx(
        {"left": 300, "right": 300}, rel=0.01
    )


def test_stay_carries_the_weight_and_end_the_last_point():
    w = world(
        floor(size=4),
        thing("ball", (0, 0.25, 0), sphere(0.25), body(mass=3, velocity=[1, 0, 0]), friction=0),
    )
    events = listen(w, collider="ball", phases=ALL)
    w.step(60)
    assert events[-1].impulse == pytest.approx(3 * 9.81 / 60, rel=0.01)
    w.slot("ball").position = (0, 9, 0)
    w.step()
    end = events[-1]
    assert (end.phase, end.impulse, end.reason) == ("End", 0, "separated")
    assert (*end.point, *end.normal) == pytest.approx((1, 0, 0, 0, 1, 0), abs=0.02)


@pytest.mark.parametrize(("gap", "starts"), [(0.0009, True), (0.0015, False), (-0.7, True)])
@pytest.mark.parametrize("shape", [box(), sphere(), Cylinder(), Cone()])
def test_touching_starts_at_one_millimetre(shape, gap, starts):
    w = world(
        thing("zone", (0, -2, 0), box(4), type="Trigger"),
        thing("probe", (0, 0.5 + gap, 0), shape, type="Active"),
    )
    events = listen(w, collider="zone")
    w.step(3)
    assert [(e.phase, e.step) for e in events] == [("Start", 1)] * starts


def test_a_contact_outlasts_a_small_gap_but_not_two_centimetres():
    w = world(thing("zone", type="Trigger"), thing("probe", (1, 0, 0), type="Active"))
    events = listen(w, collider="zone")
    for x in (1, 1.004, 1, 1.005, 1.0201):
        w.slot("probe").move_to((x, 0, 0))
        w.step()
    assert [(e.phase, e.step) for e in events] == [("Start", 1), ("End", 5)]


def test_exact_shapes_decide_not_bounds():
    w = world(
        thing("zone", shape=sphere(1), type="Trigger"),
        thing("probe", (0.95, 0.95, 0), box(0.2), type="Active"),
    )
    w.step()
    assert w.contacts() == []


def test_a_teleport_is_not_swept():
    w = world(
        thing("gate", type="Trigger"),
        ball(position=(-5, 0, 0), velocity=(0, 0, 1)),
        physics=NO_GRAVITY,
    )
    events = listen(w)
    w.step()
    w.slot("ball").position = (5, 0, 0)
    w.step(2)
    assert events == []
    assert w.slot("ball").velocity == pytest.approx((0, 0, 1))


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("shape", tangency.Box(size=(0.5, 0.5, 0.5))),
        ("type", "Active"),
        ("profile", "Engine.Pawn"),
        ("group", "Other"),
        ("friction", 1),
        ("name", "Ball"),
    ],
)
def test_a_change_that_keeps_the_response_sends_nothing(field, value):
    w = world(floor(), ball(position=(0, 0.25, 0)))
    w.step(5)
    events = listen(w)
    w.on_object_contact(events.append)
    setattr(w.collider("ball"), field, value)
    w.step(30)
    assert events == []


@pytest.mark.parametrize("objects", [False, True])
def test_a_change_of_response_ends_and_starts_again(objects):
    w = world(floor(), ball(position=(0, 0.25, 0)))
    events = listen(w, objects, slot="ball")
    w.step(5)
    w.collider("floor").type = "Trigger"
    w.step()
    assert [(e.phase, e.response, e.reason, e.step) for e in events[1:]] == [
        ("End", "Block", "changed", 6),
        ("Start", "Overlap", None, 6),
    ]


def test_filters_apply_before_pairs_are_merged():
    w = world(
        thing("probe", shape=box(3), type="Active"),
        slot("cart", (0, 0, 0), body("static"), tags=["vehicle"]),
        thing("hull", parent="cart"),
        thing("aura", parent="cart", type="Trigger", tags=["glow"]),
    )
    heard = {
        key: listen(w, True, slot="probe", **dict([key]))
        for key in [
            ("response", "Block"),
            ("response", "Overlap"),
            ("other_tag", "glow"),
            ("other_tag", "vehicle"),
            ("other_tag", "no"),
        ]
    }
    w.step()
    w.collider("aura").enabled = False
    w.step()
    aura = [("Start", ("aura",)), ("End", ("aura",))]
    assert [[(e.phase, e.other_colliders) for e in events] for events in heard.values()] == [
        [("Start", ("hull",))],
        aura,
        aura,
        [("Start", ("hull", "aura"))],
        [],
    ]


def test_a_listener_that_heard_start_hears_end_though_the_tag_has_gone():
    w = world(thing("zone", type="Trigger"), thing("probe", type="Active", tags=["key"]))
    events = listen(w, collider="zone", other_tag="key")
    w.step()
    w.slot("probe").tags = []
    w.slot("probe").position = (9, 0, 0)
    w.step()
    assert phases(events) == ["Start", "End"]


def test_a_new_owner_ends_one_object_contact_and_starts_another():
    w = world(
        thing("zone", type="Trigger"),
        thing("probe", type="Active"),
        slot("cart", (5, 0, 0), body("static")),
    )
    objects, colliders = listen(w, True, slot="zone"), listen(w, collider="zone")
    w.step()
    w.slot("probe").parent = "cart"
    w.step(2)
    assert [(e.phase, e.other_slot) for e in objects] == [
        ("Start", "probe"),
        ("End", "probe"),
        ("Start", "cart"),
    ]
    assert phases(colliders) == ["Start"]


def test_object_stay_comes_once_a_step():
    w = world(
        thing("zone", shape=box(4), type="Trigger"),
        slot("rig", (0, 0, 0), body("kinematic"), collider(), collider()),
    )
    events = listen(w, True, slot="zone", phases=ALL)
    w.step(3)
    assert phases(events) == ["Start", "Stay", "Stay"]


def test_events_go_by_update_order_then_scene_order():
    zones = [
        thing(name, type="Trigger", update_order=order)
        for name, order in (("c", 0), ("a", 5), ("d", -1), ("b", 0))
    ]
    w = world(thing("probe", type="Active"), *zones)
    heard = []
    for name in "abcd":
        w.on_contact(heard.append, collider=name)
    w.step()
    assert [event.collider for event in heard] == ["d", "c", "b", "a"]


def test_a_handler_that_raises_is_reported_and_the_others_run():
    w = world(thing("zone", type="Trigger"), thing("probe", type="Active"))
    w.on_contact(lambda event: 1 / 0, collider="zone")
    events = listen(w)
    w.step()
    assert len(events) == 2
    assert [(fault.slot, fault.message) for fault in w.faults] == [
        ("zone", "ZeroDivisionError: division by zero")
    ]


def test_a_cancelled_listener_hears_no_more():
    w = world(thing("zone", type="Trigger"), thing("probe", type="Active"))
    events = []
    listener = w.on_contact(lambda event: (events.append(event), listener.cancel()), phases=ALL)
    w.step(3)
    assert len(events) == 1


def table_world(*blocks, slots=None, mode="Resolve", groups=("Ghost", "Default")):
    filters = [Filter(groups[0], groups[1], mode=mode, blocks=list(blocks))]
    slots = slots or [floor(), ball(position=(0, 0.3, 0), group="Ghost")]
    return world(
        *slots,
        collision_tables={"main": CollisionTable(filters)},
        physics=Physics(collision_table="main"),
    )


@pytest.mark.parametrize(
    "to", [(a, b, space) for a in (False, True) for b in (False, True) for space in (False, True)]
)
def test_blocks_send_to_a_b_and_the_space(to):
    sends = dict(zip(("send_to_a", "send_to_b", "send_to_space"), to, strict=True))
    w = table_world(
        FilterBlock("Start", **sends),
        FilterBlock("Persisted", **sends),
        FilterBlock("End", event_override="Left", **sends),
        mode="SkipResolution",
    )
    contacts, heard = listen(w, collider="ball", phases=ALL), {"ball": [], "floor": [], None: []}
    names = {"Start": "GroupCollisionStarted", "Stay": "GroupCollisionPersisted", "End": "Left"}
    for receiver, events in heard.items():
        for name in [*names.values(), "GroupCollisionEnded"]:
            w.on_event(name, events.append, slot=receiver)
    w.step(60)
    assert set(phases(contacts)) == set(ALL)
    for wanted, events in zip(to, heard.values(), strict=True):
        assert [(e.name, e.step) for e in events] == [
            (names[e.phase], e.step) for e in contacts
        ] * wanted


def test_of_equal_groups_a_is_the_earlier_in_scene_order():
    w = table_world(
        FilterBlock("Start", send_to_b=False),
        slots=[ball(position=(0, 0.25, 0)), floor()],
        groups=("Default", "Default"),
    )
    events = []
    for name in ("ball", "floor"):
        w.on_event("GroupCollisionStarted", events.append, slot=name)
    w.step()
    assert [(e.slot, e.other_slot) for e in events] == [("ball", "floor")]


def presolved(handler, *slots):
    w = table_world(FilterBlock("PreSolve"), slots=list(slots))
    w.on_event("GroupCollisionPreSolve", handler, slot="ball")
    return w


def test_presolve_sets_restitution_on_the_first_step_of_a_contact():
    w = presolved(
        lambda event: setattr(event, "restitution", 0.8),
        floor(),
        ball(position=(0, 2.25, 0), group="Ghost"),
    )
    assert max(heights(w, "ball", 90)[45:]) - 0.25 == pytest.approx(1.28, rel=0.03)


@pytest.mark.parametrize(("friction", "of_floor"), [(0, 0.5), (0.2, 0.5), (0.4, 0)])
def test_presolve_sets_friction(friction, of_floor):
    sliding = thing("ball", (0, 0.1, 0), box(1, 0.2, 1), body(velocity=[5, 0, 0]), group="Ghost")
    w = presolved(
        lambda event: setattr(event, "friction", friction), floor(friction=of_floor), sliding
    )
    w.step(60)
    assert w.slot("ball").velocity[0] == pytest.approx(5 - friction * 9.81, abs=0.1)


def test_presolve_makes_a_one_way_platform():
    def one_way(event):
        event.skip = w.slot("ball").velocity[1] > 0.1 or event.normal[1] < 0.5

    w = presolved(
        one_way,
        thing("ledge", (0, 2, 0), box(4, 0.2, 4)),
        ball(position=(0, 0, 0), velocity=(0, 9, 0), group="Ghost"),
    )
    assert max(heights(w, "ball", 200)) == pytest.approx(9**2 / 2 / 9.81, abs=0.1)
    assert w.slot("ball").position[1] == pytest.approx(2.35, abs=0.005)


def test_what_a_presolve_handler_changes_waits_until_the_step_is_over():
    seen = []

    def destroy(event):
        w.slot("floor").destroy()
        seen.append(w.has_slot("floor"))

    w = presolved(destroy, floor(), ball(position=(0, 0.25, 0), group="Ghost"))
    w.step()
    assert (seen, w.has_slot("floor"), w.faults) == ([True], False, [])
    assert w.slot("ball").position[1] == pytest.approx(0.25, abs=0.001)


def test_physics_off_gives_events_from_bounds_and_solves_nothing():
    level = scene(
        floor(), ball(position=(0, 5, 0)), thing("zone", (3, 5, 0), sphere(1), type="Trigger")
    )
    w = tangency.World(level, physics=False)
    events = listen(w, collider="zone")
    w.step(30)
    assert w.slot("ball").position == (0, 5, 0)
    w.slot("ball").position = (4.2, 6.2, 0)
    w.step()
    w.slot("ball").move_to((9, 6.2, 0))
    w.step()
    w.slot("ball").move_to((-9, 5, 0))
    w.step(2)
    assert [(e.phase, e.step) for e in events] == [
        ("Start", 31),
        ("End", 32),
        ("Start", 33),
        ("End", 34),
    ]
    assert w.raycast((0, 9, 0), (0, -1, 0)) is None
    assert w.sweep_sphere((0, 9, 0), 1, (0, -1, 0)) is None
    assert w.overlap_sphere((0, 0, 0), 5) == []


def test_physics_is_off_with_a_notice_when_pybullet_will_not_load(monkeypatch):
    load_bullet.cache_clear()
    monkeypatch.setitem(sys.modules, "pybullet", None)
    w = world(thing("zone", type="Trigger"), thing("probe", type="Active"))
    w.step()
    assert "pybullet" in w.notices[-1]
    assert len(w.contacts()) == 2


def test_a_contact_that_bounces_apart_ends_in_that_step():
    w = world(floor(), ball(position=(0, 0.25, 0), restitution=1))
    w.step()
    events = listen(w, collider="ball", phases=ALL)
    w.slot("ball").velocity = (0, -6, 0)
    w.step()
    assert w.slot("ball").position[1] == pytest.approx(0.25 + 6 / 60, abs=0.01)
    assert phases(events) == ["End"]


def test_a_handler_that_closes_the_world_ends_the_run_after_that_step():
    w = world(floor(), ball(position=(0, 0.25, 0)))
    w.on_contact(lambda event: w.close(), collider="floor")
    events = listen(w, collider="ball")
    w.step(60)
    assert (w.step_count, phases(events), w.faults) == (1, ["Start"], [])
    with pytest.raises(tangency.SceneError, match="closed"):
        w.step()
