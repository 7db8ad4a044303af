import itertools

import numpy as np
import pytest

from tangency.kernel import shapes
from tangency.kernel.distance import distance
from tangency.scene.fields import NO_ROTATION, ZERO
from tests.runtime.kernel import oracle

PAIRS = list(itertools.product(oracle.CONVEX, repeat=2))
ORIGIN = ZERO, NO_ROTATION
ROUNDS = 6


def seeded(*words):
    return np.random.default_rng(list(" ".join(map(str, words)).encode()))


def measured(a, pose_a, b, pose_b, reach=100.0, deep=True):
    gap, normal, point = distance(a.shape, pose_a, b.shape, pose_b, reach, deep, ZERO)
    return gap, np.array(normal), np.array(point)


@pytest.mark.parametrize("aligned", [False, True])
@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_gap_normal_and_point_agree_with_the_oracle(first, second, aligned):
    random = seeded(first, second, aligned)
    for _ in range(ROUNDS):
        a, b = oracle.sample(first, random), oracle.sample(second, random)
        at_a, at_b = oracle.pose(random, aligned=aligned), oracle.pose(random, 0.3, aligned)
        gap, normal, point = measured(a, at_a, b, at_b)
        near = 1e-5 + 2 * (a.error + b.error)
        assert gap == pytest.approx(oracle.gap(a, at_a, b, at_b), abs=near)
        assert np.linalg.norm(normal) == pytest.approx(1)
        assert oracle.gap_along(a, at_a, b, at_b, normal) == pytest.approx(gap, abs=near)
        assert abs(oracle.gap_to_point(b, at_b, point)) < 10 * near
        assert abs(oracle.gap_to_point(a, at_a, point + gap * normal)) < 10 * near


@pytest.mark.parametrize("aligned", [False, True])
@pytest.mark.parametrize("first", oracle.CONVEX)
def test_the_gap_to_a_mesh_is_that_to_its_nearest_triangle(first, aligned):
    random = seeded(first, aligned)
    for _ in range(ROUNDS):
        a, b = oracle.sample(first, random), oracle.sample("mesh", random)
        at_a, at_b = oracle.pose(random, 2.0, aligned), oracle.pose(random, 0.3, aligned)
        expected, near = oracle.gap(a, at_a, b, at_b), 1e-5 + 2 * a.error
        for gap in (measured(a, at_a, b, at_b)[0], measured(b, at_b, a, at_a)[0]):
            if first == "capsule" and expected <= -a.radius:
                assert gap <= expected + near  # A pierced capsule leaves by the face.
            elif gap < 0:
                assert expected - 0.005 - near <= gap <= expected + near  # As does a shallow dip.
            else:
                assert gap == pytest.approx(expected, abs=near)


@pytest.mark.parametrize("wanted", [0.0, 1e-10, -1e-10, 1e-6, -1e-6, 1e-3, -1e-3])
@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_shapes_that_just_touch(first, second, wanted):
    """Moving along the normal changes the gap by just that much."""
    random = seeded(first, second, wanted)
    for round_ in range(ROUNDS):
        a, b = oracle.sample(first, random), oracle.sample(second, random)
        turn, at_b = (
            oracle.pose(random, aligned=round_ % 2)[1],
            oracle.pose(random, 0.1, round_ % 2),
        )
        at_a = (0.05 * (round_ % 3), 4.0, 0.0), turn
        gap, normal, _ = measured(a, at_a, b, at_b)
        at_a = oracle.vector(at_a[0] + (wanted - gap) * normal), turn
        gap, normal, _ = measured(a, at_a, b, at_b)
        assert gap == pytest.approx(wanted, abs=2e-5 + 2 * max(-wanted, 0))
        assert oracle.gap_along(a, at_a, b, at_b, normal) > gap - 1e-4


@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_needles_and_sheets(first, second):
    random = seeded("thin", first, second)
    for _ in range(ROUNDS):
        a, b = (oracle.sample(kind, Thin(random)) for kind in (first, second))
        at_a, at_b = oracle.pose(random, 0.3), oracle.pose(random, 0.1)
        near = 1e-5 + 2 * (a.error + b.error)
        assert measured(a, at_a, b, at_b)[0] == pytest.approx(
            oracle.gap(a, at_a, b, at_b), abs=near
        )


class Thin:
    """Draws sizes from a millimetre to 30 m."""

    def __init__(self, random):
        self.random, self.integers = random, random.integers

    def uniform(self, low, high, size):
        if low < 0:
            return self.random.uniform(low, high, size)
        return self.random.choice([0.001, 0.5, 30.0], size)


@pytest.mark.parametrize("first", oracle.CONVEX)
@pytest.mark.parametrize("faces", [[(0, 1, 2)], [(0, 0, 2)], [(1, 1, 1)]])
def test_a_triangle_with_no_area_is_its_segment_or_point(first, faces):
    random = seeded(first, faces)
    b = oracle.mesh_of([(-1, 0, 0), (0.25, 0, 0), (1, 0, 0)], faces)
    for _ in range(ROUNDS):
        a, at_a = oracle.sample(first, random), oracle.pose(random)
        expected = oracle.gap(a, at_a, b, ORIGIN)
        assert measured(a, at_a, b, ORIGIN)[0] == pytest.approx(expected, abs=1e-5 + 2 * a.error)


@pytest.mark.parametrize(("first", "second"), [*PAIRS, ("box", "mesh"), ("capsule", "mesh")])
def test_a_quick_answer_is_on_the_right_side(first, second):
    random = seeded("quick", first, second)
    for _ in range(3 * ROUNDS):
        a, b = oracle.sample(first, random), oracle.sample(second, random)
        at_a, at_b = oracle.pose(random, 2.0), oracle.pose(random, 0.3)
        exact, quick = measured(a, at_a, b, at_b)[0], measured(a, at_a, b, at_b, 0.2, False)[0]
        if exact > 0.2:
            assert 0.2 < quick <= exact + 1e-6
        elif exact < 0:
            assert exact - 1e-6 <= quick <= 0
        else:
            assert quick == pytest.approx(exact, abs=1e-6)


def test_far_from_the_origin_the_gap_is_the_same():
    a, b = shapes.cylinder(1.0, 0.5), shapes.box(1.0, 1.0, 1.0)
    turn = oracle.pose(seeded("far"))[1]
    near = distance(a, ((0.3, 1.2, 0.1), turn), b, ORIGIN, 9.0, True, ZERO)
    far = distance(
        a, ((1e5 + 0.3, 1.2, 0.1), turn), b, ((1e5, 0.0, 0.0), NO_ROTATION), 9.0, True, ZERO
    )
    assert far[0] == pytest.approx(near[0], abs=1e-6)
