import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import tangency
from tangency import ConvexHull, Mesh, Mover, Physics, SetField
from tangency.physics.bullet.client import load_bullet
from tests.scenes import (
    UNIT_SHAPES,
    ball,
    body,
    box,
    collider,
    cube_mesh,
    floor,
    grid_mesh,
    heights,
    listen,
    scene,
    slot,
    sphere,
    thing,
    upright,
    world,
)

NO_GRAVITY = Physics(gravity=[0, 0, 0])


def turn(axis, degrees):
    return Rotation.from_euler(axis, degrees, degrees=True).as_quat().tolist()


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 2, 2), (-1, 1, 1), (1.5, 0.5, 2), (1, 1, -3)])
@pytest.mark.parametrize("shape", UNIT_SHAPES)
def test_a_body_rests_at_the_height_that_its_shape_implies(shape, scale):
    upright_body = body(lock_rotation=[True] * 3)
    w = world(
        floor(),
        thing("it", (0, 2, 0), UNIT_SHAPES[shape], upright_body, scale=scale, offset=[0.3, 0.1, 0]),
    )
    w.step(90)
    assert w.slot("it").position == pytest.approx((0, 0.4 * scale[1], 0), abs=0.005)


@pytest.mark.parametrize(
    ("shapes", "about_x", "about_y"),
    [
        ([collider(box(1, 2, 3))], 13 / 12, 10 / 12),
        ([collider(sphere(2))], 8 / 5, 8 / 5),
        ([collider(upright("Cylinder", 2, 1))], 7 / 12, 1 / 2),
        ([collider(upright("Cone", 2, 1))], 3 / 20 + 3 * 4 / 80, 3 / 10),
        (
            [collider(upright("Capsule", 4, 1))],
            0.6 * 7 / 12 + 0.4 * (2 / 5 + 1 + 3 / 4),
            0.6 / 2 + 0.4 * 2 / 5,
        ),
        ([collider(ConvexHull(cube_mesh(2)))], 8 / 12, 8 / 12),
        ([collider(offset=[0, y, 0]) for y in (-1, 1)], 1 / 6 + 1, 1 / 6),
        ([collider(), collider(box(9), type="Trigger", offset=[4, 0, 0])], 1 / 6, 1 / 6),
        ([collider(box(9), type="Trigger")], 2 / 5, 2 / 5),
    ],
)
def test_inertia_is_that_of_the_solid_shapes(shapes, about_x, about_y):
    for axis, inertia in ((0, about_x), (1, about_y)):
        w = world(
            slot("it", (0, 0, 0), body(mass=3, angular_damping=0), *shapes), physics=NO_GRAVITY
        )
        w.slot("it").apply_torque(np.eye(3)[axis] * 60)
        w.step(2)
        assert w.slot("it").angular_velocity == pytest.approx(
            np.eye(3)[axis] / (3 * inertia), rel=0.02, abs=1e-6
        )


def test_a_body_turns_about_its_centre_of_mass():
    parts = collider(), collider(box(1, 3, 1), offset=[4, 0, 0])
    w = world(
        slot("it", (0, 0, 0), body(angular_velocity=[0, math.pi, 0], angular_damping=0), *parts),
        physics=NO_GRAVITY,
    )
    w.step(60)
    assert w.slot("it").position == pytest.approx((6, 0, 0), abs=0.05)


def test_given_centre_of_mass_and_inertia_win():
    given = body(mass=2, center_of_mass=[1, 0, 0], inertia=[1, 4, 0])
    w = world(thing("it", (0, 0, 0), box(), given), physics=NO_GRAVITY)
    w.slot("it").apply_impulse((0, 1, 2), point=(0, 0, 0))
    assert (*w.slot("it").velocity, *w.slot("it").angular_velocity) == pytest.approx(
        (0, 0.5, 1, 0, 0.5, 0)
    )


def test_a_body_of_only_triggers_falls_through_everything():
    w = world(floor(), ball(type="Trigger"), physics=Physics(ground=True))
    w.step(60)
    assert w.slot("ball").position[1] == pytest.approx(2 - 4.99, abs=0.01)


def test_a_dynamic_body_of_mass_zero_is_static():
    w = world(thing("it", (0, 2, 0), box(), body(mass=0)), ball(position=(0, 3, 0)))
    w.step(60)
    assert w.positions(["it", "ball"])[:, 1] == pytest.approx([2, 2.75], abs=0.005)


def test_too_many_solid_colliders_are_refused_by_name():
    with pytest.raises(tangency.SceneError, match=r'slot "it".*127 solid colliders, but has 128'):
        world(slot("it", (0, 0, 0), body(), *(collider(offset=[i, 0, 0]) for i in range(128))))


@pytest.mark.parametrize("parts", [1, 2])
def test_gravity_scale_damping_and_force(parts):
    def speed(**fields):
        w = world(slot("it", (0, 0, 0), body(mass=2, **fields), *[collider()] * parts))
        for _ in range(60):
            w.slot("it").apply_force((0, 0, 4))
            w.step()
        return w.slot("it").velocity

    assert speed(gravity_scale=-0.5) == pytest.approx((0, 4.905, 2))
    assert speed(velocity=[8, 0, 0], linear_damping=0.75)[0] == pytest.approx(2)


def test_friction_is_the_geometric_mean():
    w = world(
        floor(friction=0.9),
        thing("it", (0, 0.1, 0), box(1, 0.2, 1), body(velocity=[5, 0, 0]), friction=0.1),
    )
    w.step(60)
    assert w.slot("it").velocity[0] == pytest.approx(5 - 0.3 * 9.81, abs=0.05)


def test_two_bodies_bounce_with_the_larger_restitution():
    w = world(
        ball("a", (0, 0, 0), velocity=(4, 0, 0), restitution=0.5),
        ball("b", (1, 0, 0), restitution=0.1),
        physics=NO_GRAVITY,
    )
    w.step(30)
    assert [w.slot(name).velocity[0] for name in "ab"] == pytest.approx([1, 3], abs=0.01)


def test_a_bouncy_ball_comes_to_rest():
    w = world(floor(), ball(position=(0, 1, 0), restitution=0.7))
    w.step(300)
    assert heights(w, "ball", 30) == pytest.approx([0.25] * 30, abs=0.001)


def test_locked_axes_hold():
    locks = body(
        velocity=[1, 1, 1],
        angular_velocity=[1, 2, 3],
        lock_position=[False, True, True],
        lock_rotation=[True, False, True],
        angular_damping=0,
    )
    w = world(
        thing("it", (0, 3, 0), box(4, 0.5, 4), locks, friction=0),
        thing("load", (1, 4, 1), box(0.5), body()),
    )
    w.step(60)
    assert w.slot("it").position == pytest.approx((1, 3, 0), abs=0.01)
    assert Rotation.from_quat(w.slot("it").rotation).as_rotvec() == pytest.approx(
        (0, 2, 0), abs=0.02
    )
    assert w.slot("load").position[1] == pytest.approx(3.5, abs=0.03)


@pytest.mark.parametrize("drop", [0, 2])
@pytest.mark.parametrize("masses", [[1], [10], [100], [20, 20]])
def test_a_light_body_locked_in_height_bears_any_load(masses, drop):
    locks = body(mass=1, lock_position=[False, True, False], lock_rotation=[True] * 3)
    loads = [
        thing(f"load{i}", (0, 0.5 + i / 2 + drop, 0), box(0.5), body(mass=mass))
        for i, mass in enumerate(masses)
    ]
    w = world(thing("raft", (0, 0, 0), box(4, 0.5, 4), locks), *loads)
    seen = heights(w, "load0", 180)
    assert min(seen) > 0.47
    assert seen[-1] == pytest.approx(0.5, abs=0.003)


@pytest.mark.parametrize("shape", ["Box", "Sphere", "Capsule"])
def test_a_body_rests_on_a_mesh_and_not_a_margin_above_it(shape):
    resting = thing("it", (0.3, 0.6, 0.2), UNIT_SHAPES[shape], body(lock_rotation=[True] * 3))
    w = world(thing("land", shape=Mesh(grid_mesh(4, 2))), resting)
    assert -0.002 < heights(w, "it", 120)[-1] - 0.5 < 0.0002


def test_a_body_below_kill_y_falls_out_and_is_destroyed():
    w = world(ball(), physics=Physics(kill_y=-3))
    events = []
    w.on_event("FellOut", events.append, slot="ball")
    w.step(120)
    assert [(e.slot, e.step) for e in events] == [("ball", 61)]
    assert not w.has_slot("ball")


def travelling(how):
    """A platform that goes along X at 1 m/s, and what to call before each step."""
    extra = {
        "velocity": [body("kinematic", velocity=[1, 0, 0])],
        "mover": [Mover(waypoints=[[50, 0, 0]])],
        "kinematic move_to": [body("kinematic")],
        "move_to": [],
    }[how]
    return (
        extra,
        lambda w: (
            "move_to" in how
            and w.slot("deck").move_to(np.add(w.slot("deck").position, (1 / 60, 0, 0)))
        ),
    )


@pytest.mark.parametrize("shape", ["Box", "Mesh"])
@pytest.mark.parametrize("how", ["velocity", "mover", "kinematic move_to", "move_to"])
def test_travel_carries_and_pushes(how, shape):
    extra, drive = travelling(how)
    w = world(
        floor(),
        thing("deck", (0, 0.5, 0), UNIT_SHAPES[shape], *extra, scale=[3, 1, 3]),
        thing("rider", (0, 1.25, 0), box(0.5), body()),
        thing("in the way", (2.5, 0.25, 0), box(0.5), body()),
    )
    for _ in range(180):
        drive(w)
        w.step()
    # Friction of 0.5 takes 0.1 m to bring the rider up to speed.
    wanted = [(3, 0.5, 0), (2.9, 1.25, 0), (4.75, 0.25, 0)]
    assert w.positions(["deck", "rider", "in the way"]) == pytest.approx(np.array(wanted), abs=0.05)
    assert w.slot("deck").velocity == pytest.approx((1, 0, 0))


def test_a_thin_paddle_that_travels_far_in_one_step_pushes_a_ball():
    w = world(
        thing("paddle", shape=box(0.05, 2, 2)),
        ball(position=(1, 0, 0), radius=0.1),
        physics=NO_GRAVITY,
    )
    w.step(100)
    w.slot("paddle").move_to((2, 0, 0))
    w.step()
    assert w.slot("ball").position[0] == pytest.approx(2.125, abs=0.01)


def test_a_teleported_platform_does_not_carry():
    w = world(floor(), thing("rider", (0, 0.5, 0), box(), body()))
    w.step(10)
    w.slot("floor").position = (2, -0.5, 0)
    w.step(10)
    assert w.slot("rider").position == pytest.approx((0, 0.5, 0), abs=0.01)


def test_a_dynamic_body_told_to_travel_goes_there_unless_blocked():
    w = world(thing("wall", (2, 0, 0), box(0.1, 4, 4)), ball(position=(0, 0, 0)))
    w.slot("ball").move_to((1, 0, 0))
    w.step()
    assert w.slot("ball").position == pytest.approx((1, 0, 0))
    w.slot("ball").move_to((5, 0, 0))
    w.step()
    assert w.slot("ball").position[0] == pytest.approx(1.7, abs=0.005)


def test_children_follow_but_a_dynamic_one_follows_only_a_teleport():
    w = world(
        slot("cart"),
        slot("flag", (1, 0, 0), parent="cart"),
        ball(position=(0, 0, 2), parent="cart"),
        physics=NO_GRAVITY,
    )
    w.slot("cart").move_to((0, 1, 0), turn("y", 90))
    w.step()
    assert w.positions(["flag", "ball"]) == pytest.approx(np.array([(0, 1, -1), (0, 0, 2)]))
    w.slot("cart").position = (5, 1, 0)
    w.step()
    assert w.positions(["flag", "ball"]) == pytest.approx(np.array([(5, 1, -1), (5, 0, 2)]))


def test_reparenting_keeps_the_world_pose_and_size():
    w = world(
        slot("cart", (3, 1, 0), rotation=turn("z", 30), scale=[-2, 2, 2]),
        thing("it", (0, 5, 0), rotation=turn("y", 40)),
    )
    w.slot("it").parent = "cart"
    assert (*w.slot("it").position, *w.slot("it").rotation) == pytest.approx(
        (0, 5, 0, *turn("y", 40))
    )
    assert w.raycast((0, 9, 0), (0, -1, 0)).distance == pytest.approx(3.5)


@pytest.mark.parametrize(
    ("mode", "places"),
    [
        ("PingPong", [1, 2, 2, 1, 0, 0, 1]),
        ("Loop", [1, 2, 1, 0, 0, 1, 2]),
        ("Once", [1, 2, 2, 2, 2, 2, 2]),
        ("OpenClose", [0] * 7),
    ],
)
def test_mover_modes(mode, places):
    w = world(
        slot("lift", (5, 0, 0), Mover(waypoints=[[0, 2, 0]], mode=mode, wait=1)),
        physics=Physics(step_rate=10),
    )
    assert heights(w, "lift", 70)[9::10] == pytest.approx(places, abs=1e-9)


def test_a_mover_opens_closes_and_spins():
    mover = Mover(waypoints=[[0, 1, 0]], mode="OpenClose", speed=2, spin=[0, 45, 0])
    w = world(slot("door", (0, 0, 0), mover))
    for is_open in (True, False):
        w.slot("door").component("Mover").open = is_open
        w.step(60)
        assert w.slot("door").position == pytest.approx((0, int(is_open), 0))
    assert w.slot("door").rotation == pytest.approx(turn("y", 90))


def test_a_mover_that_was_paused_for_a_chase_returns_to_its_route():
    """It strays 4 m to the side from 1 m along, and then has 3 m of its route left."""
    w = world(slot("guard", (0, 0, 0), Mover(waypoints=[[4, 0, 0]], speed=2, wait=9)))
    guard = w.slot("guard")
    w.step(30)
    guard.component("Mover").enabled = False
    for _ in range(40):
        guard.move_by((0, 0, 0.1))
        w.step()
    guard.component("Mover").enabled = True
    for steps, place in ((60, (1, 0, 2)), (60, (1, 0, 0)), (120, (4, 0, 0))):
        w.step(steps)
        assert guard.position == pytest.approx(place)


def test_settings_and_body_fields_act_on_the_next_step():
    w = world(floor(), ball(position=(0, 0.25, 0)))
    w.step(200)
    w.apply(SetField(None, ("physics", "gravity"), (0, 6, 0)))
    w.step(60)
    assert w.slot("ball").velocity == pytest.approx((0, 6, 0), abs=0.01)
    w.slot("ball").component("Body").motion = "kinematic"
    w.slot("ball").component("Body").velocity = (2, 0, 0)
    before = w.slot("ball").position
    w.step(30)
    assert np.subtract(w.slot("ball").position, before) == pytest.approx((1, 0, 0))


def test_the_ground_blocks_and_sends_no_events():
    w = world(ball(position=(900, 2, -900)), physics=Physics(ground=True))
    events = listen(w)
    w.step(90)
    assert (w.slot("ball").position[1], events, w.contacts()) == (
        pytest.approx(0.25, abs=0.002),
        [],
        [],
    )


def test_a_mesh_past_bullets_limit_is_split():
    mesh = grid_mesh(160, 0.5, lambda x, z: 0.01 * math.sin(x + 2 * z))
    w = world(
        thing("land", shape=Mesh(mesh)),
        ball("first", (-39, 1, 0)),
        ball("last", (39, 1, 0)),
    )
    w.step(40)
    assert w.positions(["first", "last"])[:, 1] == pytest.approx(0.25, abs=0.02)


def test_a_mesh_is_prepared_at_load_with_progress_and_not_at_its_first_touch(monkeypatch):
    land, shares = thing("land", shape=Mesh(grid_mesh(160, 0.5))), []
    w = tangency.World(scene(land, ball(position=(0, 1, 0))), progress=shares.append)
    assert shares == [43_000 / 51_200, 1]
    made, create = [], load_bullet().createCollisionShape
    monkeypatch.setattr(
        load_bullet(), "createCollisionShape", lambda *a, **k: made.append(k) or create(*a, **k)
    )
    w.step(60)
    assert w.slot("ball").position[1] == pytest.approx(0.25, abs=0.002)
    assert made
    assert not any("vertices" in each for each in made)


def test_a_world_goes_on_when_bullet_is_rebuilt_past_its_shape_budget(monkeypatch):
    monkeypatch.setattr("tangency.physics.bullet.client._SHAPE_BUDGET", 5)
    w = world(
        floor(),
        ball(position=(0, 0.25, 0), velocity=(1, 0, 0), friction=0),
        ball("grower", (0, 1, 5)),
    )
    events = listen(w, collider="ball")
    for step in range(60):
        w.collider("grower").shape = tangency.Sphere(radius=0.2 + step / 1000)
        w.step()
    assert w.slot("ball").position == pytest.approx((1, 0.25, 0), abs=0.002)
    assert len(events) == 1


def test_a_body_finds_the_one_static_that_it_lands_on_among_many():
    tiles = [thing(f"t{i}", (2 * (i % 40), -0.5, 2 * (i // 40))) for i in range(1600)]
    w = world(*tiles, ball(position=(30, 20, 42)))
    w.step(150)
    assert [e.other for e in w.contacts(slot="ball")] == [f"t{21 * 40 + 15}"]


def test_worlds_that_are_dropped_unclosed_give_back_their_clients():
    api = load_bullet()

    def connected():
        return sum(api.isConnected(client) for client in range(1024))

    before = connected()
    for _ in range(40):
        dropped = world(floor(), ball())
        dropped.on_contact(lambda event, dropped=dropped: dropped.log("heard"))
        dropped.step()
    assert connected() - before <= 20
