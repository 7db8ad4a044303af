"""The rule by which a pair's friction and restitution are made from its two colliders'."""

import pytest

from tests.scenes import ball, body, box, floor, heights, thing, world

GRAVITY = 9.81


@pytest.mark.parametrize(
    ("of_crate", "of_floor", "friction"),
    [
        (None, None, 0.4),
        ("Average", None, 0.5),
        (None, "Minimum", 0.2),
        ("Maximum", None, 0.8),
        ("Multiply", "Multiply", 0.16),
        ("Multiply", "Maximum", 0.8),
        ("Minimum", "Average", 0.5),
    ],
)
def test_a_crate_slides_as_far_as_the_pairs_friction_lets_it(of_crate, of_floor, friction):
    moving = body(velocity=[6, 0, 0])
    crate = thing(
        "crate", (0, 0.1, 0), box(1, 0.2, 1), moving, friction=0.8, friction_combine=of_crate
    )
    with world(floor(friction=0.2, friction_combine=of_floor), crate) as running:
        running.step(300)
        slid = running.slot("crate").position[0]
    assert slid == pytest.approx(6**2 / (2 * friction * GRAVITY), rel=0.04)


def test_the_larger_friction_holds_even_on_a_floor_with_none():
    moving = body(velocity=[4, 0, 0])
    crate = thing("crate", (0, 0.1, 0), box(1, 0.2, 1), moving, friction_combine="Maximum")
    with world(floor(friction=0), crate) as running:
        running.step(120)
        assert running.slot("crate").position[0] == pytest.approx(16 / GRAVITY, rel=0.04)


@pytest.mark.parametrize(
    ("mode", "restitution"),
    [(None, 0.9), ("Average", 0.7), ("Minimum", 0.5), ("Multiply", 0.45)],
)
def test_a_ball_bounces_by_the_pairs_restitution(mode, restitution):
    dropped = ball(position=(0, 2.25, 0), restitution=0.9, restitution_combine=mode)
    with world(floor(restitution=0.5), dropped) as running:
        peak = max(heights(running, "ball", 100)[42:]) - 0.25
    assert peak == pytest.approx(2 * restitution**2, rel=0.05)
