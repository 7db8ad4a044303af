"""Picking bodies up, in real Bullet. The user stands at the origin and looks along -Z."""

import math
import random

import pytest
from msgspec.structs import replace

import tangency
from tangency import Grabbable, Joint, RemoveSlots, SetField, Surface, UserInput
from tangency.scene.presets import player_slots
from tests.scenes import body, box, floor, listen, phases, scene, slot, sphere, thing

EYE, GRAVITY, FORCE = 1.65, 9.81, 500
JUMP_HEIGHT = 6**2 / (2 * GRAVITY)


def crate(id="crate", position=(0, 0.25, -2), shape=None, *more, mass=5, **fields):
    parts = body(mass=mass), Grabbable(), *more
    return thing(id, position, shape or box(0.5), *parts, character_collider=True, **fields)


def wall(position, *size):
    return thing("wall", position, box(*size), character_collider=True)


class Hands:
    def __init__(self, *slots, at=(0, 0, 0), **settings):
        self.world = tangency.World(scene(*player_slots(position=at), floor(), *slots, **settings))
        self.user, self.input, self.events = self.world.character("player"), UserInput(yaw=0), []
        for name in ("Grabbed", "Released"):
            self.world.on_event(name, self.events.append)
        self.run(10)

    def run(self, steps, watch="crate", **controls):
        """The watched slot's position after each step. The controls stay as they are set."""
        self.input = replace(self.input, **controls)
        self.world.set_input(self.input)
        path = []
        for _ in range(steps):
            self.world.step()
            path.append(self.at(watch) if self.world.has_slot(watch) else None)
        assert not self.world.faults
        return path

    def tap(self, control):
        self.run(1, **{control: True})
        self.run(0, **{control: False})

    def grab(self, slot_id="crate"):
        x, y, z = (a - b for a, b in zip(self.at(slot_id), self.at("player_head"), strict=True))
        yaw, pitch = math.atan2(-x, -z), math.atan2(y, math.hypot(x, z))
        self.run(0, yaw=math.degrees(yaw), pitch=math.degrees(pitch))
        self.tap("grab")
        return self.user.carrying

    def at(self, slot_id="crate"):
        return tuple(self.world.slot(slot_id).position)

    @property
    def heard(self):
        return [each.value or each.name for each in self.events]


def holding(*slots, **settings):
    hands = Hands(*slots, **settings)
    assert hands.grab() == "crate"
    hands.run(60, pitch=0)
    return hands


def spread(path):
    return max(math.dist(each, path[-1]) for each in path)


@pytest.mark.parametrize("rate", [30, 60, 240])
@pytest.mark.parametrize("mass", [0.05, 5, 40])
def test_a_body_comes_to_the_laser_without_overshoot_and_is_still(mass, rate):
    hands = Hands(crate(mass=mass), physics=tangency.Physics(step_rate=rate))
    assert hands.grab() == "crate"
    path = hands.run(2 * rate, pitch=0)
    assert max(y for _, y, _ in path) < EYE + 0.02
    assert path[-1][:2] == pytest.approx((0, EYE), abs=0.01)
    assert spread(hands.run(rate)) < 1e-3


def test_it_keeps_its_place_in_view_while_walking_and_turns_with_the_user():
    hands = holding(crate())
    ahead = hands.at()[2]
    hands.run(60, move=(0, 0, 1))
    assert hands.at("player")[2] < -3.5
    assert hands.at()[2] - hands.at("player")[2] == pytest.approx(ahead, abs=0.02)
    hands.run(30, move=(0, 0, 0))
    x, _, z = hands.at("player")
    path = hands.run(90, yaw=180)
    assert min(math.hypot(each[0] - x, each[2] - z) for each in path) > 0.9
    assert path[-1] == pytest.approx((x, EYE, z - ahead), abs=0.01)
    assert abs(hands.world.slot("crate").rotation[1]) == pytest.approx(1, abs=1e-4)


def test_a_drop_falls_and_a_throw_flies_as_far_as_its_mass_allows():
    hands = holding(crate())
    hands.tap("grab")
    assert hands.run(90)[-1][1] == pytest.approx(0.25, abs=0.01)
    assert hands.heard == ["Grabbed", "dropped"]
    assert {(each.slot, each.other_slot) for each in hands.events} == {("crate", "player")}
    for mass, speed in ((5, 8), (25, FORCE * 0.2 / 25)):
        hands = holding(crate(mass=mass))
        hands.tap("throw")
        assert hands.world.slot("crate").velocity[2] == pytest.approx(-speed, rel=0.02)
        assert hands.heard == ["Grabbed", "thrown"]


@pytest.mark.parametrize(
    "refused",
    [
        crate(position=(0, 0.25, -4)),
        thing("crate", (0, 0.25, -2), box(0.5), body()),
        thing("crate", (0, 0.25, -2), box(0.5), body(), Grabbable(enabled=False)),
        thing("crate", (0, 0.25, -2), box(0.5), body("kinematic"), Grabbable()),
    ],
)
def test_only_a_near_dynamic_grabbable_is_picked_up(refused):
    hands = Hands(refused)
    assert hands.grab() is None and hands.heard == []


def test_a_grabbable_on_a_part_makes_a_handle():
    case = thing("case", (0, 0.25, -2), box(0.5), body())
    hands = Hands(case, thing("handle", (0.5, 0, 0), box(0.2), Grabbable(), parent="case"))
    assert hands.grab("case") is None
    assert hands.grab("handle") == "case"


def test_a_heavy_body_drags_and_a_very_heavy_one_is_left_behind():
    hands = holding(crate(mass=90))
    assert max(y for _, y, _ in hands.run(120, move=(0, 0, -0.25))) < 0.27
    assert hands.at()[2] > -0.5 and hands.user.carrying
    hands = holding(crate(mass=400))
    hands.run(90, move=(0, 0, -1))
    assert hands.at() == pytest.approx((0, 0.25, -2), abs=0.02)
    assert hands.heard == ["Grabbed", "lost"]


def test_it_sets_off_a_trigger_and_pushes_a_loose_body():
    zone = thing("zone", (0, EYE, -4), box(0.2), type="Trigger")
    loose = thing("loose", (0, EYE, -5), sphere(0.2), body(gravity_scale=0))
    hands = holding(crate(), zone, loose)
    events = listen(hands.world, collider="zone")
    hands.run(110, move=(0, 0, 0.5))
    assert phases(each for each in events if each.other == "crate") == ["Start", "End"]
    assert hands.at("loose")[2] < -5.5


@pytest.mark.parametrize(
    "held",
    [
        crate(),
        crate(mass=45),
        crate(shape=box(1.6, 0.05, 0.2), mass=2),
        crate(shape=sphere(0.05), mass=0.05, restitution=0.9),
    ],
)
def test_it_rests_against_a_thin_wall_and_is_never_pushed_through(held):
    hands = Hands(held, wall((0, 3, -3), 30, 6, 0.02))
    hands.run(40)
    assert hands.grab() == "crate"
    path = hands.run(150, pitch=0, move=(0, 0, 1)) + hands.run(150, move=(0, 0, 0))
    assert spread(hands.run(30)) < 0.002
    chance = random.Random(1)
    for _ in range(20):
        aim = {"yaw": chance.uniform(-80, 80), "pitch": chance.uniform(-60, 60)}
        path += hands.run(10, move=(0, 0, 1), **aim)
    assert min(z for _, _, z in path) > -3 and hands.user.carrying


def test_it_slides_along_a_wall():
    hands = holding(crate(), wall((0, 3, -3), 30, 6, 0.2))
    hands.run(22, move=(0, 0, 1))
    hands.run(60, move=(0.5, 0, 0))
    assert hands.at() == pytest.approx((hands.at("player")[0], EYE, -2.65), abs=0.03)


def test_looking_down_puts_it_ahead_of_the_feet_and_lifts_nobody():
    hands = holding(crate())
    assert spread([(0, 0, 0), *hands.run(120, "player", pitch=-89)]) < 0.01
    assert hands.at()[1] == pytest.approx(0.25, abs=0.02) and hands.at()[2] < -0.6
    assert spread(hands.run(30)) < 0.002 and hands.user.carrying


def test_what_the_user_stands_on_cannot_be_picked_up_even_through_a_stack():
    raft = crate(position=(0, 0.1, -1), shape=box(4, 0.2, 4))
    assert Hands(raft, at=(0, 0.2, 0)).grab() is None
    board = thing("board", (0, 0.25, 0), box(1, 0.1, 1), body(), character_collider=True)
    assert Hands(raft, board, at=(0, 0.3, 0)).grab() is None
    assert Hands(raft, board, at=(0, 0, 1.5)).grab("board") is None
    assert Hands(raft, at=(0, 0, 1.5)).grab() == "crate"


def test_a_body_on_the_raft_that_the_user_stands_on_is_carried_but_does_not_push_it():
    afloat = body(mass=100, lock_position=(False, True, False), lock_rotation=(True,) * 3)
    raft = thing("raft", (0, 1, 0), box(6, 0.2, 6), afloat, character_collider=True)
    mast = thing("mast", (0, 2, -1.5), box(3, 4, 0.2), parent="raft")
    hands = holding(crate(position=(0, 1.35, -1)), raft, mast, at=(0, 1.1, 0))
    hands.run(180)
    assert hands.user.carrying and hands.at()[1] > 2.7
    assert abs(hands.world.slot("raft").velocity[2]) < 0.05


@pytest.mark.parametrize("seed", range(3))
def test_no_jumping_grabbing_and_dropping_gains_height(seed):
    """A jump from the top of both boards is the highest that is fair."""
    more = [Surface(launch="Stop")] if seed == 2 else []
    boards = [
        crate(name, (0, 0.05 + 0.1 * at, -1.5), box(1.5, 0.1, 1.5), *more)
        for at, name in enumerate(("crate", "other"))
    ]
    hands, chance, highest = Hands(*boards), random.Random(seed), 0
    for _ in range(100):
        hands.grab(chance.choice(("crate", "other")))
        hands.tap("jump")
        move = 0, 0, chance.choice((0, 0.3, 1))
        path = hands.run(chance.randint(1, 12), "player", pitch=chance.uniform(-89, 0), move=move)
        highest = max(highest, *(y for _, y, _ in path))
    assert hands.heard.count("Grabbed") >= 2
    assert highest < JUMP_HEIGHT + 0.5


def test_a_body_that_is_let_go_in_the_air_gives_no_second_jump():
    hands = holding(crate())
    hands.tap("jump")
    hands.run(38)
    x, y, z = hands.at("player")
    hands.world.slot("crate").position = x, y - 0.27, z
    hands.world.slot("crate").velocity = 0, 0, 0
    rises = []
    for _ in range(15):
        hands.tap("jump")
        rises.append(hands.user.velocity[1])
    assert hands.heard == ["Grabbed", "lost"] and max(rises) < 1  # A jump is 6 m/s.
    assert hands.grab() is None


def _teleport(world):
    world.slot("player").position = 0.5, 0, 0


@pytest.mark.parametrize(
    "change",
    [
        _teleport,
        lambda world: world.restart(),
        lambda world: world.apply(RemoveSlots(("crate",))),
        lambda world: world.apply(RemoveSlots(("player",))),
        lambda world: world.apply(SetField("crate", ("active",), False)),
        lambda world: world.apply(SetField("player", ("active",), False)),
        lambda world: world.apply(SetField("crate", ("components", 1, "motion"), "kinematic")),
        lambda world: world.apply(SetField("crate", ("components", 2, "enabled"), False)),
    ],
)
def test_it_is_lost_once_when_either_side_changes(change):
    hands = holding(crate())
    change(hands.world)
    hands.run(3)
    assert hands.heard == ["Grabbed", "lost"]


def test_a_grabbable_with_no_dynamic_body_is_a_problem():
    def codes(*slots):
        return [each.code for each in tangency.check(scene(*slots))]

    assert codes(slot("a", (0, 0, 0), Grabbable())) == ["grabbable-not-dynamic"]
    assert "grabbable-not-dynamic" not in codes(crate(), floor())


@pytest.mark.parametrize("mass", [2, 40])
def test_a_held_door_swings_on_its_hinge_and_is_still(mass):
    hinge = Joint(anchor=(-0.5, 0, 0))
    hands = Hands(crate("crate", (0, 1.05, -1.5), box(1, 2, 0.06), hinge, mass=mass))
    assert hands.grab() == "crate"
    hands.run(22, move=(-0.34, 0, 0.34))
    hands.run(90, move=(0, 0, 0))
    # Its middle is on a circle of 0.5 m round the hinge, as near as it can be to where it is held.
    x, _, z = hands.at("player")
    angle = math.atan2(-z, x + 0.5)
    wanted = -0.5 + 0.5 * math.cos(angle), 1.05, -1.5 - 0.5 * math.sin(angle)
    assert angle > 1 and hands.at() == pytest.approx(wanted, abs=0.05)
    assert spread(hands.run(30)) < 0.002 and hands.user.carrying


def test_a_held_drawer_slides_to_its_stop():
    rail = Joint(type="Slider", axis=(0, 0, 1), limits=(0, 0.4))
    hands = Hands(crate("crate", (0, 1, -1.5), box(0.5), rail))
    assert hands.grab() == "crate"
    hands.run(45, move=(0, 0, -0.25))
    hands.run(30, move=(0, 0, 0))
    assert hands.at() == pytest.approx((0, 1, -1.1), abs=0.02) and spread(hands.run(30)) < 0.002


def test_what_is_joined_to_the_users_footing_cannot_be_picked_up():
    board = thing("board", (0, 0.1, 0), box(1, 0.2, 1), body(mass=9), character_collider=True)
    handle = crate("crate", (0, 0.25, -1.5), None, Joint(type="Fixed", other="board"))
    assert Hands(board, handle, at=(0, 0.2, 0)).grab() is None
    assert Hands(board, handle, at=(1.2, 0, 0)).grab() == "crate"
