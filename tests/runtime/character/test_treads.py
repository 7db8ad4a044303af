"""A ledge is a step only if it has a tread."""

import pytest

from tests.runtime.character.building import SHAPES, hero, meshed, slope, solid, track, world_at
from tests.scenes import floor


def courses(make, tread, rise):
    """A wall from x = 1, each of whose courses is set back by `tread`."""
    places = [(2 + tread * i, rise * (i + 0.5), 0) for i in range(6)]
    return [make(f"course{i}", at, (2, rise, 12)) for i, at in enumerate(places)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("make", "tread", "rise", "rate", "wish"),
    [
        (solid, 0.02, 0.3, 60, (1, 0, 0)),
        (meshed, 0.02, 0.3, 30, (0.8, 0, 0.6)),
        (solid, 0.04, 0.15, 120, (1, 0, 0)),
        (meshed, 0.08, 0.38, 60, (1, 0, 0)),
    ],
)
def test_a_wall_of_thin_lips_cannot_be_walked_up(make, tread, rise, rate, wish, shape):
    w = world_at(rate, floor(), *courses(make, tread, rise), hero(shape=shape))
    assert track(w, rate // 2, wish)[:, 1].max() < 0.01


@pytest.mark.parametrize("wall", [courses(solid, 0.03, 0.3), [slope(60)]], ids=["lips", "slope"])
def test_jumping_at_a_steep_face_gains_no_height(wall):
    w = world_at(60, floor(), *wall, hero((-0.5, 0, 0), jump_speed=3))
    highest = 0
    for _ in range(10):
        w.character("hero").jump()
        highest = max(highest, track(w, 10, (1, 0, 0))[:, 1].max())
    assert highest == pytest.approx(3**2 / 2 / 9.81, abs=0.01)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("make", "rate"), [(solid, 30), (meshed, 60), (solid, 240)])
def test_steep_stairs_with_treads_are_climbed(make, rate, shape):
    w = world_at(rate, floor(), *courses(make, 0.2, 0.25), hero((0.5, 0, 0), shape))
    assert track(w, 2 * rate // 3, (1, 0, 0))[:, 1].max() == pytest.approx(1.5, abs=0.01)
