"""Single joints, against arithmetic."""

import math
from itertools import pairwise

import pytest
from pytest import approx

from tangency import Cylinder, Joint, Physics
from tests.joints import DOOR_INERTIA, G, X, Y, Z, door, free, pendulum
from tests.scenes import ball, box, sphere, thing, world

WEIGHTLESS = Physics(gravity=(0, 0, 0))


def watch(running, steps, read):
    found = []
    for _ in range(steps):
        running.step()
        found.append(read())
    return found


def period_of(values):
    """Seconds between the first and the last time that they rise through zero, for each swing."""
    rises = [n + a / (a - b) for n, (a, b) in enumerate(pairwise(values)) if a < 0 <= b]
    return (rises[-1] - rises[0]) / (len(rises) - 1) / 60


def joint_of(running, slot="door"):
    return running.slot(slot).component("Joint")


@pytest.mark.parametrize("type", ["Hinge", "Ball", "Rope"])
@pytest.mark.parametrize("length, degrees", [(1, 10), (3, 40)])
def test_a_pendulum_has_its_period_and_gains_no_energy(type, length, degrees):
    with world(pendulum(length, degrees, type)) as running:
        path = watch(running, 900, lambda: running.slot("bob").position)
    swing = math.radians(degrees)
    period = 2 * math.pi * math.sqrt(length / G) * (1 + swing**2 / 16)
    assert period_of([x for x, _, _ in path]) == approx(period, rel=0.02)
    assert [math.hypot(*each) for each in path] == approx([length] * 900, abs=1e-3)
    widest = length * math.sin(swing)
    assert max(x for x, _, _ in path) <= widest * 1.002
    assert max(x for x, _, _ in path[-250:]) > widest * (0.75 if type == "Ball" else 0.98)


@pytest.mark.parametrize("type", ["Hinge", "Ball"])
def test_a_turned_rod_swings_as_a_physical_pendulum(type):
    tilt, pivot = (0, 0, math.sin(0.05), math.cos(0.05)), Joint(type, anchor=(0, 1, 0), axis=Z)
    with world(thing("rod", (0, 0, 0), Cylinder(2, 0.02), free(), pivot, rotation=tilt)) as running:
        sways = watch(running, 500, lambda: running.slot("rod").position[0] + math.sin(0.1))
    assert period_of(sways) == approx(2 * math.pi * math.sqrt(4 / 3 / G), rel=0.005)


@pytest.mark.parametrize("spin", [2, 10, 30, -30])
def test_a_hinge_stops_at_its_limits(spin):
    with world(door(spin=spin, limits=(-20, 70))) as running:
        turns = watch(running, 90, lambda: running.slot("door").rotation)
        angles = [math.degrees(2 * math.atan2(y, w)) for _, y, _, w in turns]
        assert min(angles) >= -20.01 and max(angles) <= 70.01
        assert angles[-1] == approx(70 if spin > 0 else -20, abs=2)
        assert joint_of(running).angle == approx(angles[-1])


def test_a_limit_holds_up_a_heavy_crate():
    hinge = Joint(anchor=(-1, 0, 0), axis=Z, limits=(0, 90))
    shelf = thing("shelf", (1, 0, 0), box(2, 0.1, 1), free(2), hinge)
    with world(shelf, thing("crate", (1.5, 1.3, 0), box(0.5), free(100))) as running:
        running.step(120)
        assert running.slot("crate").position == approx((1.5, 0.3, 0), abs=0.02)


def test_a_slider_falls_along_its_axis_to_its_limit():
    rail = Joint("Slider", axis=(1, -1, 0), limits=(0, 2))
    with world(thing("car", (0, 0, 0), box(), free(), rail)) as running:
        running.step(30)
        assert joint_of(running, "car").speed == approx(G / math.sqrt(2) / 2)
        running.step(60)
        assert joint_of(running, "car").travel == approx(2, abs=1e-3)
        assert running.slot("car").position == approx((2**0.5, -(2**0.5), 0), abs=1e-3)


def test_a_ball_joint_stays_in_its_cone():
    neck = Joint("Ball", anchor=(0, -1, 0), limits=(0, 30))
    with world(thing("head", (0, 1, 0), sphere(0.2), free(velocity=(6, 0, 3)), neck)) as running:
        heights = watch(running, 240, lambda: running.slot("head").position[1])
        assert math.degrees(math.acos(min(heights))) == approx(30, abs=0.1)
        assert joint_of(running, "head").angle == approx(30, abs=2)


@pytest.mark.parametrize("type", ["Hinge", "Ball"])
def test_a_motor_speeds_up_by_its_force_to_its_speed(type):
    wheel = thing(
        "wheel", (0, 0, 0), sphere(1), free(5), Joint(type, motor_speed=90, motor_force=1)
    )
    with world(wheel) as running:
        running.step(60)
        assert running.slot("wheel").angular_velocity[1] == approx(1 / (0.4 * 5), rel=0.01)
        running.step(180)
        assert running.slot("wheel").angular_velocity == approx((0, math.pi / 2, 0), abs=1e-3)


def test_a_slow_motor_never_sleeps_and_counts_whole_turns():
    with world(door(motor_speed=0.1, motor_force=100)) as running:
        running.step(600)
        assert joint_of(running).angle == approx(1, rel=0.01)
        joint_of(running).motor_speed, joint_of(running).motor_force = 360, 1e5
        running.step(120)
        assert joint_of(running).angle == approx(721, abs=0.1)


@pytest.mark.parametrize("share", [0.97, 1.03])
def test_a_motor_stalls_at_its_force(share):
    motor = Joint("Slider", motor_speed=1, motor_force=share * 10 * G)
    with world(thing("lift", (0, 0, 0), box(), free(10), motor)) as running:
        running.step(60)
        assert running.slot("lift").velocity[1] == approx((share - 1) * G, rel=0.02)


def test_a_hinges_spring_has_its_frequency():
    with world(door(stiffness=60, target=20)) as running:
        angles = watch(running, 600, lambda: joint_of(running).angle - 20)
    assert period_of(angles) == approx(2 * math.pi * math.sqrt(DOOR_INERTIA / 60), rel=0.005)
    assert max(angles[-120:]) == approx(20, rel=0.02)


def test_a_spring_between_two_bodies_has_the_frequency_of_their_reduced_mass():
    spring = Joint("Slider", "b", axis=X, stiffness=50, target=0.2)
    pair = thing("a", (0, 0, 0), box(), free(2), spring), thing("b", (3, 0, 0), box(), free(6))
    with world(*pair, physics=WEIGHTLESS) as running:
        travels = watch(running, 400, lambda: joint_of(running, "a").travel - 0.2)
        assert period_of(travels) == approx(2 * math.pi * math.sqrt(1.5 / 50), rel=0.005)
        assert 2 * running.slot("a").position[0] + 6 * running.slot("b").position[0] == approx(18)


@pytest.mark.parametrize("type", ["Slider", "Rope"])
@pytest.mark.parametrize("stiffness, damping", [(200, 40), (3000, 100)])
def test_a_damped_spring_settles_under_its_load(type, stiffness, damping):
    spring = Joint(type, limits=(-5, 5), stiffness=stiffness, damping=damping)
    with world(thing("mass", (0, 0, 0), box(), free(2), spring)) as running:
        running.step(240)
        assert running.slot("mass").position[1] == approx(-2 * G / stiffness, rel=0.03)


@pytest.mark.parametrize("stiffness, damping", [(1e9, 0), (1e6, 1e4), (1e4, 1e3)])
def test_a_spring_too_stiff_for_the_step_still_comes_to_rest(stiffness, damping):
    with world(door(stiffness=stiffness, damping=damping, target=45)) as running:
        running.step(180)
        assert joint_of(running).angle == approx(45, abs=0.5)


@pytest.mark.parametrize("type", ["Hinge", "Slider", "Ball", "Fixed", "Rope"])
@pytest.mark.parametrize("share", [0.98, 1.02])
def test_a_joint_breaks_at_its_load_and_says_so_once(type, share):
    joint = Joint(type, "hook", anchor=(0, 1, 0), axis=X, break_force=share * 10 * G)
    with world(
        thing("load", (0, 0, 0), box(), free(10), joint), thing("hook", (0, 2, 0))
    ) as running:
        heard = []
        running.on_event("JointBroke", heard.append, slot="load")
        running.step(60)
        assert joint_of(running, "load").enabled == (share > 1)
        assert [(x.other_slot, round(x.value)) for x in heard] == [("hook", 98)] * (share < 1)
        assert running.slot("load").position[1] == approx(0 if share > 1 else -4.8, abs=0.1)


@pytest.mark.parametrize("mass, holds", [(5, True), (12, False)])
def test_what_rests_on_a_body_counts_toward_its_joints_load(mass, holds):
    shelf = thing("shelf", (0, 0, 0), box(2, 0.2, 2), free(1), Joint("Fixed", break_force=100))
    with world(shelf, thing("crate", (0, 0.6, 0), box(), free(mass))) as running:
        running.step(60)
        assert joint_of(running, "shelf").enabled == holds


def test_a_rope_is_slack_until_its_length():
    with world(thing("load", (0, 5, 0), box(), free(), Joint("Rope", limits=(0, 2)))) as running:
        heights = watch(running, 120, lambda: running.slot("load").position[1])
        assert heights[29] == approx(5 - G * 30 * 31 / 2 / 3600)
        assert min(heights) == approx(3, abs=1e-3) == max(heights[45:])
        assert joint_of(running, "load").travel == approx(2, abs=1e-3)


def test_two_fixed_bodies_move_as_one():
    pair = (
        thing("a", (0, 0, 0), box(), free(3), Joint("Fixed", "b")),
        thing("b", (0, 2, 0), box(), free()),
    )
    with world(*pair, physics=WEIGHTLESS) as running:
        running.slot("b").apply_impulse((0, 0, 2), (0, 0.5, 0))
        running.step(60)
        assert running.positions("ab").ravel() == approx([0, 0, 0.5, 0, 2, 0.5], abs=1e-6)


def test_a_ball_gives_a_door_its_angular_momentum():
    shot = ball(position=(0.8, 1, 2), radius=0.1, velocity=(0, 0, -8), restitution=1)
    with world(door(), shot, physics=WEIGHTLESS) as running:
        running.step(20)
        spin, speed = running.slot("door").angular_velocity[1], -running.slot("ball").velocity[2]
        assert DOOR_INERTIA * spin + 0.8 * speed == approx(0.8 * 8, rel=0.02)
        assert 0.8 * spin - speed == approx(8, rel=0.05)


def test_the_angle_is_the_joints_own_slots_whichever_side_is_held():
    arm = thing(
        "arm",
        (0, 0, 0),
        box(),
        free(),
        Joint("Fixed"),
        Joint("Hinge", "tip", axis=Y, motor_speed=30, motor_force=99),
    )
    with world(arm, thing("tip", (0, 2, 0), box(), free())) as running:
        running.step(60)
        assert running.slot("arm").component("Joint", 1).angle == approx(30)
        assert running.slot("tip").angular_velocity[1] == approx(-math.pi / 6)
