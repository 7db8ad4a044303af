"""What a character does on a moving deck is what it does on still ground."""

import math
import random

import numpy as np
import pytest

from tangency.kernel.vectors import rotate, to_local
from tests.runtime.character.building import (
    GRAVITY,
    SHAPES_AND_RATES,
    heard,
    hero,
    meshed,
    solid,
    world_at,
)
from tests.scenes import body, floor, slot

STILL = (0, 0, 0)
MOTIONS = {
    "still": (STILL, 0),
    "ahead": ((8, 0, 0), 0),
    "astern and across": ((-5, 0, 3), 0),
    "rising": ((1, 3, 0), 0),
    "sinking": ((0, -3, 1), 0),
    "turning": (STILL, 0.6),
    "turning on its way": ((3, 0, 0), -0.4),
}
"""A velocity, and a spin about the vertical."""
SETUPS = [
    ("still", "capsule", 60, solid, 1),
    ("ahead", "capsule", 60, solid, -1),
    ("ahead", "box", 30, meshed, 1),
    ("astern and across", "capsule", 120, solid, 1),
    ("rising", "box", 30, solid, -1),
    ("sinking", "capsule", 30, meshed, -1),
    ("turning", "capsule", 60, meshed, 1),
    ("turning on its way", "cylinder", 30, solid, -1),
]


class Deck:
    """A world on a kinematic deck. Places and directions are in the deck's own axes."""

    def __init__(self, motion, shape, rate, make, order):
        self.velocity, self.spin = MOTIONS[motion]
        self.shape, self.rate, self.make, self.order = shape, rate, make, order

    def start(self, *slots, fixtures=(), seconds=0.2):
        """Each fixture is an id, a position and a size. The deck takes `seconds` to speed up."""
        parts = [("boards", (0, -0.5, 0), (30, 1, 30)), *fixtures]
        deck = [slot("deck", STILL, body("kinematic"))]
        deck += [self.make(*part, parent="deck") for part in parts]
        self.w = w = world_at(
            self.rate, *(*deck, *slots) if self.order > 0 else (*slots[::-1], *deck)
        )
        self.crushed = heard(w, "Crushed")
        w.step(2)
        steps = round(seconds * self.rate) + (self.velocity[1] < 0) * self.rate // 2
        for share in np.linspace(0, 1, steps + 1)[1:]:
            w.slot("deck").velocity = share * np.array(self.velocity)
            w.slot("deck").angular_velocity = (0, share * self.spin, 0)
            w.step()

    def place(self, slot_id="hero"):
        deck = self.w.slot("deck")
        return np.array(to_local((deck.position, deck.rotation), self.w.slot(slot_id).position))

    def run(self, seconds, **wishes):
        """The hero's place after each step."""
        places = []
        for _ in range(round(seconds * self.rate)):
            for name, wish in wishes.items():
                self.w.character(name).move(rotate(self.w.slot("deck").rotation, wish))
            self.w.step()
            places.append(self.place())
        assert not self.crushed
        return np.array(places)


def _name(setup):
    return "-".join(getattr(each, "__name__", str(each)) for each in setup)


@pytest.fixture(params=SETUPS, ids=_name)
def deck(request):
    return Deck(*request.param)


@pytest.fixture(params=[each for each in SETUPS if not MOTIONS[each[0]][1]], ids=_name)
def straight_deck(request):
    return Deck(*request.param)


def test_it_walks_at_its_speed_and_climbs_a_step(deck):
    deck.start(hero(shape=deck.shape), fixtures=[("step", (3, 0.15, 0), (4, 0.3, 6))])
    assert deck.run(0.1, hero=(0, 0, 1))[-1] == pytest.approx((0, 0, 0.4), abs=0.01)
    assert deck.run(0.6, hero=(1, 0, 0))[-1] == pytest.approx((2.4, 0.3, 0.4), abs=0.12)


@pytest.mark.parametrize("side", [1, -1])
def test_it_slides_along_a_wall(deck, side):
    deck.start(hero(shape=deck.shape), fixtures=[("wall", (side, 1, 0), (0.2, 2, 9))])
    places = deck.run(0.5, hero=(0.6 * side, 0, 0.8))
    assert places[-1] == pytest.approx((0.5 * side, 0, 1.6), abs=0.03)
    assert np.abs(places[:, 0]).max() < 0.5
    assert deck.w.character("hero").on_wall


def test_a_sideways_jump_keeps_pace_with_the_deck(straight_deck):
    deck = straight_deck
    deck.start(hero(shape=deck.shape, jump_speed=3))
    deck.run(0.1, hero=(0, 0, 0.25))
    deck.w.character("hero").jump()
    places = deck.run(0.8)
    assert places[:, 1].max() == pytest.approx(3**2 / 2 / GRAVITY, abs=0.01)
    assert places[-1] == pytest.approx((0, 0, 0.9), abs=0.01)


@pytest.mark.parametrize("side", [1, -1])
def test_a_jump_beside_a_wall_and_under_a_roof_lands_on_the_spot(straight_deck, side):
    deck, spot = straight_deck, (1.595 * side, 0, 0)
    cabin = [("wall", (2.05 * side, 1, 0), (0.1, 2, 4)), ("roof", (0, 2.15, 0), (4, 0.1, 4))]
    deck.start(hero(spot, deck.shape, jump_speed=3), fixtures=cabin)
    deck.w.character("hero").jump()
    places = deck.run(0.5)
    assert places[:, 1].max() == pytest.approx(2.1 - 1.8, abs=0.01)
    assert places[-1] == pytest.approx(spot, abs=0.01)


def romp(*setup):
    """The hero's path, as two characters run and jump at random in a cabin with a step."""
    deck, chance, path = Deck(*setup), random.Random(3), []
    sides = [(1.5, 0, 0.1, 4), (-1.5, 0, 0.1, 4), (0, 1.5, 4, 0.1), (0, -1.5, 4, 0.1)]
    cabin = [(f"wall{x}{z}", (x, 1.5, z), (dx, 3, dz)) for x, z, dx, dz in sides]
    cabin += [("roof", (0, 2.6, 0), (4, 0.1, 4)), ("step", (1, 0.15, 1), (1, 0.3, 1))]
    other = hero((-0.9, 0, 0.5), id="other", stops=True, speed=2)
    deck.start(hero(shape=deck.shape), other, fixtures=cabin)
    for _ in range(6):
        angles = {name: chance.uniform(0, math.tau) for name in ("hero", "other")}
        deck.w.character(chance.choice(list(angles))).jump()
        wishes = {name: (math.cos(angle), 0, math.sin(angle)) for name, angle in angles.items()}
        path += list(deck.run(0.4, **wishes))
    return np.array(path)


@pytest.mark.parametrize("setup", [("capsule", 60, meshed, 1), ("box", 30, solid, -1)], ids=_name)
def test_a_romp_in_a_moving_cabin_is_that_in_a_still_one(setup):
    still = romp("still", *setup)
    for motion in ("astern and across", "rising"):
        assert romp(motion, *setup) == pytest.approx(still, abs=1e-4)


@pytest.mark.parametrize(("shape", "rate"), SHAPES_AND_RATES[:3])
def test_a_jump_from_a_turntable_flies_along_the_tangent(shape, rate):
    deck = Deck("turning", shape, rate, solid, 1)
    deck.start(hero((3, 0, 0), shape, jump_speed=3))
    start = np.array(deck.w.slot("hero").position)
    deck.w.character("hero").jump()
    assert deck.run(0.5)[:, 1].max() == pytest.approx(3**2 / 2 / GRAVITY, abs=0.01)
    wanted = start + 0.5 * np.cross((0, deck.spin, 0), start)
    assert deck.w.slot("hero").position[::2] == pytest.approx(wanted[::2], abs=0.015)


@pytest.mark.parametrize("side", [1, -1])
def test_it_pushes_a_crate_at_its_own_pace(deck, side):
    crate = solid("crate", (side, 0.4, 0), (0.8, 0.8, 0.8), body(mass=10), friction=1)
    deck.start(crate, hero(shape=deck.shape), seconds=0.2 + math.hypot(*deck.velocity) / 5)
    deck.run(0.3, hero=(0.5 * side, 0, 0))
    before = deck.place("crate")
    deck.run(0.5, hero=(0.5 * side, 0, 0))
    x, _, z = deck.place("crate") - before
    # Each step's push brings it to 2 m/s, and friction then takes a step's worth back.
    assert 0.98 - 0.5 * GRAVITY / deck.rate < side * x < 1.05
    assert abs(z) < 0.06 or deck.spin, "Only the Coriolis force may bend its path"


@pytest.mark.parametrize("side", [1, -1])
def test_another_character_stops_it_and_is_not_moved(deck, side):
    other = hero((1.5 * side, 0, 0), "box", id="other", stops=True)
    deck.start(hero(shape=deck.shape), other)
    places = deck.run(0.4, hero=(side, 0, 0))
    assert places[-1] == pytest.approx((0.7 * side, 0, 0), abs=0.03)
    assert deck.place("other") == pytest.approx((1.5 * side, 0, 0), abs=0.005)


def test_two_that_walk_at_each_other_stop_in_the_middle(deck):
    deck.start(hero((-1, 0, 0), deck.shape), hero((1, 0, 0), "box", id="other", stops=True))
    deck.run(0.5, hero=(0.5, 0, 0), other=(-0.5, 0, 0))
    assert deck.place("other")[0] - deck.place()[0] == pytest.approx(0.8, abs=0.01)
    assert deck.place() == pytest.approx((-0.4, 0, 0), abs=2 / deck.rate)


def test_a_stack_of_three_rides_as_one(deck):
    stack = [
        hero((1, 0, 0), "box", id="horse", stops=True),
        hero((1, 1.805, 0), "cylinder", id="middle", stops=True),
        hero((1, 3.61, 0), deck.shape),
    ]
    deck.start(*stack)
    assert deck.run(0.5, horse=(0.5, 0, 0))[-1] == pytest.approx((2, 3.6, 0), abs=0.02)
    assert deck.place("middle") == pytest.approx((2, 1.8, 0), abs=0.02)
    assert deck.place("horse") == pytest.approx((2, 0, 0), abs=0.02)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("shape", "rate"), SHAPES_AND_RATES[:3])
def test_two_stacked_ride_a_lift_that_starts_and_stops_at_once(shape, rate, order):
    lift = solid("lift", (0, -0.25, 0), (4, 0.5, 4), body("kinematic"))
    pair = hero(shape="box", id="horse", stops=True), hero((0, 1.805, 0), shape)
    w = world_at(rate, lift, *pair, order=order)
    crushed = heard(w, "Crushed")
    w.step(3)
    for speed, height in ((2, 0.4), (0, 0.4), (-2, 0)):
        w.slot("lift").velocity = (0, speed, 0)
        w.step(rate // 5)
        assert w.positions(["horse", "hero"])[:, 1] == pytest.approx(
            (height, height + 1.8), abs=0.01
        )
    assert not crushed


@pytest.mark.parametrize("order", [1, -1])
def test_a_rider_goes_up_and_down_with_a_character_that_jumps(order):
    pair = hero(shape="box", id="horse", stops=True, jump_speed=3), hero((0, 1.805, 0))
    w = world_at(60, floor(), *pair, order=order)
    w.step(3)
    w.character("horse").jump()
    for _ in range(45):
        w.step()
        horse, rider = w.positions(["horse", "hero"])
        assert rider - horse == pytest.approx((0, 1.8, 0), abs=0.01)
