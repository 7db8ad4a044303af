"""A bounce gives back the share of its speed that the restitution says, and never more."""

import pytest

from tests.scenes import ball, body, box, collider, floor, heights, slot, sphere, thing, world


def dumbbell(restitution):
    ends = (collider(sphere(), offset=[x, 0, 0], restitution=restitution) for x in (-1, 1))
    return slot("it", (0, 2.5, 0), body(), *ends)


def test_a_compound_bounces_as_high_as_one_shape():
    rise = max(heights(world(floor(), dumbbell(0.8)), "it", 90)[45:]) - 0.5
    assert rise == pytest.approx(2 * 0.8**2, rel=0.01)


def test_a_bouncy_compound_comes_to_rest():
    """The bounces of restitution 0.9 from 2 m add up to 12 s."""
    assert max(heights(world(floor(), dumbbell(0.9)), "it", 900)[-60:]) < 0.501


@pytest.mark.parametrize(("apart", "speed"), [(1, 50), (0.3, 5)])
def test_a_ball_between_close_walls_keeps_its_speed(apart, speed):
    w = world(
        *(thing(f"wall{x}", (x * apart / 2, 0, 0), box(0.05, 9, 9)) for x in (-1, 1)),
        ball("it", (0, 0, 0), 0.1, (speed, 0, 0), gravity_scale=0, restitution=1),
    )
    w.step(300)
    assert abs(w.slot("it").velocity[0]) == pytest.approx(speed, rel=0.02)


def test_a_perfectly_bouncy_box_does_not_climb():
    w = world(floor(), thing("it", (0, 0.6, 0), box(), body(), restitution=1))
    assert max(heights(w, "it", 600)) < 0.61
