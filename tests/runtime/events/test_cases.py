"""Faults that users have met in other engines. Each is tried with other shapes and rates too."""

import math

import pytest
from msgspec.structs import replace

from tangency import Mesh, Physics
from tests.scenes import (
    UNIT_SHAPES,
    ball,
    body,
    box,
    collider,
    floor,
    grid_mesh,
    heights,
    listen,
    phases,
    slot,
    sphere,
    thing,
    world,
)

RATES = [30, 60, 240]
TRIGGERS = ["Trigger", "StaticTrigger", "StaticTriggerAuto"]
NO_GRAVITY = Physics(gravity=[0, 0, 0])


def is_asleep(running, slot_id):
    return not running._simulation.physics._state.slots[slot_id].body.awake


@pytest.mark.parametrize("switched", ["crate", "zone"])
@pytest.mark.parametrize("shape", UNIT_SHAPES)
def test_disabling_and_enabling_in_a_trigger_gives_one_end_and_one_start(shape, switched):
    w = world(
        floor(),
        thing("zone", (0, 1, 0), box(4), type="Trigger"),
        thing("crate", (0, 0.5, 0), UNIT_SHAPES[shape], body()),
    )
    events = listen(w, collider="zone")
    w.step(10)
    w.collider(switched).enabled = False
    w.step(3)
    w.collider(switched).enabled = True
    w.step(10)
    assert [(e.phase, e.step, e.reason) for e in events] == [
        ("Start", 1, None),
        ("End", 11, "disabled"),
        ("Start", 14, None),
    ]


@pytest.mark.parametrize(("gone", "stays"), [("ball", "floor"), ("floor", "ball")])
def test_the_survivor_gets_one_end_that_names_what_was_destroyed(gone, stays):
    w = world(floor(), ball(position=(0, 0.25, 0)))
    w.step(10)
    events = listen(w)
    w.slot(gone).destroy()
    w.step(10)
    assert [(e.phase, e.collider, e.other, e.other_slot, e.reason, e.step) for e in events] == [
        ("End", stays, gone, gone, "destroyed", 11)
    ]


@pytest.mark.parametrize("travels", [False, True])
def test_static_moved_in_and_out_of_active_a_hundred_times(travels):
    w = world(thing("probe", type="Active"), thing("block", (5, 0, 0)))
    events = listen(w, collider="probe", phases=("Start", "Stay", "End"))
    for _ in range(100):
        for x in (0.5, 5):
            if travels:
                w.slot("block").move_to((x, 0, 0))
            else:
                w.slot("block").position = (x, 0, 0)
            w.step(2)
    assert phases(events) == ["Start", "Stay", "End"] * 100


@pytest.mark.parametrize("kind", TRIGGERS)
def test_sleeping_box_stays_in_trigger(kind):
    w = world(
        floor(),
        thing("zone", (0, 0.5, 0), box(3, 1, 3), type=kind),
        thing("crate", (0, 3, 0), box(), body()),
    )
    events = listen(w, collider="zone", phases=("Start", "Stay", "End"))
    w.step(300)
    assert is_asleep(w, "crate")
    assert phases(events) == ["Start"] + ["Stay"] * (300 - events[0].step)
    w.slot("crate").velocity = (0, 8, 0)
    w.step(30)
    assert phases(events).count("End") == 1
    assert events[-1].reason == "separated"


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("shape", UNIT_SHAPES)
def test_fast_body_crosses_a_thin_trigger(shape, rate):
    w = world(
        thing("gate", (10, 0, 0), box(0.05, 4, 4), type="Trigger"),
        thing("shot", (0.1, 0, 0), UNIT_SHAPES[shape], body(velocity=[200, 0, 0]), scale=[0.2] * 3),
        physics=Physics(gravity=[0, 0, 0], step_rate=rate),
    )
    events = listen(w, collider="gate")
    w.step(rate // 5)
    assert phases(events) == ["Start", "End"]
    assert events[1].step == events[0].step + 1
    assert events[0].point[0] == pytest.approx(9.975, abs=0.05)
    assert w.slot("shot").velocity == pytest.approx((200, 0, 0))


def wall_of(kind):
    if kind == "Box":
        return thing("wall", (10, 0, 0), box(0.05, 60, 60))
    quarter = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]
    rough = grid_mesh(12, 5, lambda x, z: 0.02 * math.sin(x * z) * (kind == "Rough"))
    return thing("wall", (10, 0.4, 0.3), Mesh(rough), rotation=quarter)


SHOTS = {
    **{name: [collider(shape)] for name, shape in UNIT_SHAPES.items()},
    "TwoBoxes": [collider(offset=[0, y, 0]) for y in (-0.6, 0.6)],
}


@pytest.mark.parametrize(("rate", "speed"), [(30, 200), (60, 200), (60, 20), (240, 200)])
@pytest.mark.parametrize("wall", ["Box", "Flat", "Rough"])
@pytest.mark.parametrize("shot", SHOTS)
def test_fast_body_stays_on_its_side_of_a_thin_wall(shot, wall, rate, speed):
    w = world(
        wall_of(wall),
        slot("shot", (0.1, 0, 0), body(velocity=[speed, 0, 0]), *SHOTS[shot], scale=[0.2] * 3),
        physics=Physics(gravity=[0, 0, 0], step_rate=rate),
    )
    events = listen(w, collider="wall")
    for _ in range(int(10 / speed * rate) + 6):
        w.step()
        assert w.slot("shot").position[0] < 10
    assert events[0].phase == "Start"


def test_a_body_set_flying_by_another_does_not_tunnel():
    w = world(
        thing("wall", (3, 0, 0), box(0.05, 9, 9)),
        thing("heavy", (0, 0, 0), sphere(0.1), body(mass=0.5, velocity=[200, 0, 0]), restitution=1),
        ball("light", (1, 0, 0), 0.1),
        physics=NO_GRAVITY,
    )
    for _ in range(10):
        w.step()
        assert max(w.positions(["heavy", "light"])[:, 0]) < 3


def test_a_trigger_before_a_wall_is_heard_when_a_ball_bounces_back_within_the_step():
    w = world(
        thing("wall", (2, 0, 0), box(0.05, 4, 4)),
        thing("gate", (1, 0, 0), box(0.05, 4, 4), type="Trigger"),
        ball(position=(0.6, 0, 0), radius=0.1, velocity=(200, 0, 0), restitution=1),
        physics=NO_GRAVITY,
    )
    events = listen(w, collider="ball")
    w.step(3)
    assert w.slot("ball").velocity[0] == pytest.approx(-200, rel=0.01)
    assert sorted((e.other, e.phase, e.step) for e in events) == [
        ("gate", "End", 2),
        ("gate", "Start", 1),
        ("wall", "End", 2),
        ("wall", "Start", 1),
    ]


@pytest.mark.parametrize("speed", [2, 100])
@pytest.mark.parametrize("motion", ["dynamic", "kinematic"])
def test_chair_of_five_colliders_is_one_object(motion, speed):
    legs = [
        collider(box(0.1, 0.5, 0.1), offset=[x, -0.3, z]) for x in (-0.2, 0.2) for z in (-0.2, 0.2)
    ]
    w = world(
        thing("gate", (2, 0, 0), box(0.2, 4, 4), type="Trigger"),
        slot(
            "chair",
            (0, 0, 0),
            body(motion, velocity=[speed, 0, 0]),
            collider(box(0.5, 0.1, 0.5)),
            *legs,
        ),
        physics=NO_GRAVITY,
    )
    objects, colliders = listen(w, objects=True, slot="gate"), listen(w, collider="gate")
    w.step(120)
    assert [(e.phase, e.other_slot) for e in objects] == [("Start", "chair"), ("End", "chair")]
    assert sorted(phases(colliders)) == ["End"] * 5 + ["Start"] * 5
    assert set(objects[0].other_colliders) == {
        e.other for e in colliders if e.step == objects[0].step and e.phase == "Start"
    }


def test_plate_still_lists_the_crate_that_stays():
    crates = [thing(name, (x, 0.5, 0), box(), body()) for name, x in (("left", -1), ("right", 1))]
    w = world(floor(), thing("plate", (0, 0.05, 0), box(4, 0.1, 4), type="Trigger"), *crates)
    w.step(120)
    assert [e.other for e in w.contacts(slot="plate")] == ["left", "right"]
    w.slot("left").position = (9, 0.5, 0)
    w.step()
    assert [e.other for e in w.contacts(collider="plate")] == ["right"]


def test_only_the_touched_one_of_three_child_triggers_fires():
    zones = [thing(f"zone{x}", (2 * x, 0, 0), type="Trigger", parent="rig") for x in range(3)]
    w = world(
        slot("rig", (0, 0, 0), body("kinematic")), *zones, thing("hand", (2, 0.5, 0), type="Active")
    )
    events = listen(w, slot="rig")
    w.step(5)
    assert [(e.collider, e.slot) for e in events] == [("zone1", "rig")]


@pytest.mark.parametrize("objects", [False, True])
@pytest.mark.parametrize("coin_first", [False, True])
@pytest.mark.parametrize("counter", ["coin", "balls"])
@pytest.mark.parametrize("how", ["destroy", "disable", "deactivate"])
def test_coin_is_collected_once_though_two_bodies_touch_it(how, counter, coin_first, objects):
    things = [
        ball("a", (-0.4, 0, 0)),
        ball("b", (0.4, 0, 0)),
        thing("coin", shape=sphere(), type="Trigger"),
    ]
    w = world(*(things[::-1] if coin_first else things), physics=NO_GRAVITY)
    counted = []

    def collect(event):
        if how == "destroy":
            w.slot("coin").destroy()
        elif how == "disable":
            w.collider("coin").enabled = False
        else:
            w.slot("coin").active = False

    subscribe = w.on_object_contact if objects else w.on_contact
    subscribe(collect, slot="coin", phases=["Start"])
    for name in ["coin"] if counter == "coin" else ["a", "b"]:
        subscribe(counted.append, slot=name)
    w.step(5)
    assert not w.faults
    owed_an_end = counter == "balls" or how != "destroy"
    assert [(e.phase, e.step) for e in counted] == [("Start", 1), ("End", 2)][: 1 + owed_an_end]


def test_sleeping_ball_falls_when_its_profile_ignores_the_box():
    w = world(thing("box", (0, -0.5, 0)), ball(position=(0, 0.25, 0)))
    w.step(200)
    assert is_asleep(w, "ball")
    events = listen(w, collider="ball")
    w.collider("ball").profile = "Engine.IgnoreAll"
    w.step(60)
    assert [(e.phase, e.reason) for e in events] == [("End", "changed")]
    assert w.slot("ball").position[1] < -4


@pytest.mark.parametrize("how", ["destroy", "teleport", "travel", "shrink", "retype", "deactivate"])
def test_sleeping_stack_falls_when_its_floor_goes(how):
    w = world(floor(size=4), *(thing(f"box{i}", (0, 0.5 + i, 0), box(), body()) for i in range(2)))
    w.step(200)
    assert is_asleep(w, "box0") and is_asleep(w, "box1")
    under = w.slot("floor")
    {
        "destroy": under.destroy,
        "teleport": lambda: setattr(under, "position", (50, 0, 0)),
        "travel": lambda: under.move_to((0, -30, 0)),
        "shrink": lambda: setattr(w.collider("floor"), "offset", (9, 0, 0)),
        "retype": lambda: setattr(w.collider("floor"), "is_trigger", True),
        "deactivate": lambda: setattr(under, "active", False),
    }[how]()
    w.step(60)
    assert w.positions(["box0", "box1"])[:, 1] == pytest.approx([0.5 - 4.99, 1.5 - 4.99], abs=0.1)


@pytest.mark.parametrize("crowd", [0, 40])
def test_spawned_body_lands_though_the_last_one_had_a_pair_rule(crowd):
    # Forty more kinds of collider use up Bullet's mask bits, so that pair rules are needed.
    others = [thing(f"other{i}", (100 + 3 * i, 0, 0), group=f"g{i}") for i in range(crowd)]
    w = world(
        *others,
        floor(),
        ball("ghost", (0, 0.3, 0), profile="Engine.OverlapAll"),
        ball("spare", (0, 1, 0), active=False),
        ball("spare ghost", (0, 1, 0), active=False, profile="Engine.IgnoreAll"),
    )
    w.step(20)
    assert w.slot("ghost").position[1] < 0
    w.slot("ghost").destroy()
    for template, lands in [("spare", True), ("spare ghost", False), ("spare", True)]:
        new = w.spawn(template)
        w.step(60)
        assert (new.position[1] == pytest.approx(0.25, abs=0.005)) == lands
        new.destroy()


def test_all_forty_colliders_of_a_body_collide():
    teeth = [
        collider(box(0.4), id=f"tooth{i}", offset=[i % 8 - 3.5, 0, i // 8 - 2]) for i in range(40)
    ]
    drops = [ball(f"drop{i}", (i % 8 - 3.5, 1.5, i // 8 - 2), 0.1) for i in range(40)]
    w = world(floor(), slot("comb", (0, 0.3, 0), body(mass=200), *teeth), *drops)
    w.step(90)
    assert {e.other for e in w.contacts(slot="floor")} == {f"tooth{i}" for i in range(40)}
    assert w.positions(f"drop{i}" for i in range(40))[:, 1] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("bouncy", ["ball", "floor"])
@pytest.mark.parametrize("shape", ["Sphere", "Capsule", "Box"])
def test_restitution_of_point_eight_rises_to_1_28(shape, bouncy, rate):
    w = world(
        floor(restitution=0.8 * (bouncy == "floor")),
        thing(
            "ball", (0, 2.5, 0), UNIT_SHAPES[shape], body(), restitution=0.8 * (bouncy == "ball")
        ),
        physics=Physics(step_rate=rate),
    )
    assert max(heights(w, "ball", int(1.5 * rate))[int(0.7 * rate) :]) - 0.5 == pytest.approx(
        2 * 0.8**2, rel=0.05
    )


@pytest.mark.parametrize("support", ["floor", "ground", "mesh"])
def test_ten_stacked_boxes_stand_for_a_minute(support):
    under = {
        "floor": [floor()],
        "ground": [],
        "mesh": [thing("floor", shape=Mesh(grid_mesh(8, 1.3)))],
    }
    boxes = [thing(f"box{i}", (0, 0.5 + i, 0), box(), body()) for i in range(10)]
    w = world(*under[support], *boxes, physics=Physics(ground=support == "ground"))
    events = listen(w)
    w.step(3600)
    assert w.slot("box9").position == pytest.approx((0, 9.5, 0), abs=0.05)
    assert set(phases(events)) == {"Start"}


def flat_floors(kind):
    if kind == "boxes":
        return [thing(f"tile{i}", (i, -0.5, 0), box(1, 1, 4)) for i in range(-1, 16)]
    mesh = grid_mesh(44, 0.7)
    if kind == "notched mesh":
        mesh = replace(mesh, triangles=mesh.triangles[7:])
    if kind == "L-shaped mesh":
        mesh = replace(mesh, triangles=mesh.triangles[8:])
    return [thing("floor", shape=Mesh(mesh))]


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("speed", [2, 5, 7])
@pytest.mark.parametrize("under", ["boxes", "mesh", "notched mesh"])
def test_ball_rolls_flat_and_straight_over_seams(under, speed, rate):
    rolling = body(velocity=[speed, 0, 0], angular_velocity=[0, 0, -10 * speed], angular_damping=0)
    w = world(
        *flat_floors(under),
        thing("ball", (0, 0.1, 0.13), sphere(0.1), rolling),
        physics=Physics(step_rate=rate),
    )
    assert heights(w, "ball", 2 * rate) == pytest.approx([0.1] * 2 * rate, abs=0.01)
    assert w.slot("ball").position == pytest.approx((2 * speed, 0.1, 0.13), rel=0.02, abs=0.02)


@pytest.mark.parametrize("under", ["floor", "ground", "mesh", "L-shaped mesh"])
@pytest.mark.parametrize("shape", ["Box", "Cylinder", "Cone", "ConvexHull"])
def test_flat_sided_bodies_slide_without_sinking_or_catching(shape, under):
    floors = flat_floors(under) if "mesh" in under else [floor()] * (under == "floor")
    sliding = thing(
        "puck",
        (0, 0.1, 0.13),
        UNIT_SHAPES[shape],
        body(velocity=[5, 0, 0]),
        scale=[0.4, 0.2, 0.4],
        friction=0,
    )
    w = world(*floors, sliding, physics=Physics(ground=under == "ground"))
    assert heights(w, "puck", 120) == pytest.approx([0.1] * 120, abs=0.01)
    assert w.slot("puck").position == pytest.approx((10, 0.1, 0.13), abs=0.1)


def test_flat_sided_bodies_that_skid_over_rough_ground_do_not_sink_through():
    def height(x, z):
        return 0.15 * math.sin(x) * math.cos(0.7 * z)

    sleds = [
        thing(
            f"sled{i}",
            (-18, 0.5, 1.6 * i - 8),
            box(0.4, 0.2, 0.4),
            body(velocity=[3 + 0.6 * i, 0, 0]),
            friction=0.02,
        )
        for i in range(10)
    ]
    w = world(
        thing("land", shape=Mesh(grid_mesh(70, 0.7, height))),
        *sleds,
        physics=Physics(step_rate=30),
    )
    w.step(90)
    assert min(y - height(x, z) for x, y, z in w.positions(f"sled{i}" for i in range(10))) > 0


@pytest.mark.parametrize("shape", [name for name in UNIT_SHAPES if name != "Mesh"])
def test_ray_that_starts_inside_a_convex_shape_hits_what_is_beyond(shape):
    w = world(thing("shell", (0, 5, 0), UNIT_SHAPES[shape]), floor())
    hit = w.raycast((0.05, 5.1, 0), (0, -1, 0), 100)
    assert (hit.collider, hit.distance) == ("floor", pytest.approx(5.1))
