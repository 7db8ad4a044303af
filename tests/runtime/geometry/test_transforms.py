"""Against scipy's rotations."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tangency.geometry import transforms
from tangency.geometry.box_tree import BoxTree
from tangency.geometry.planes import solve_planes


@pytest.mark.parametrize("count", [3, 200])
def test_products_and_matrices(count):
    a, b = (Rotation.random(count, rng=seed) for seed in (1, 2))
    product = transforms.multiply(a.as_quat(), b.as_quat())
    assert transforms.rotation_matrices(product) == pytest.approx((a * b).as_matrix())
    assert transforms.angles_between(a.as_quat(), -b.as_quat()) == pytest.approx(
        (a * b.inv()).magnitude()
    )
    assert transforms.to_rotation_vector(a.as_quat()) == pytest.approx(a.as_rotvec())


@pytest.mark.parametrize("angles", [(10, 120, -30), (-80, -5, 170), (90, 40, 0)])
def test_euler_angles_are_yaw_then_pitch_then_roll(angles):
    x, y, z = angles
    rotation = transforms.from_euler(angles)
    assert transforms.rotation_matrices(rotation) == pytest.approx(
        Rotation.from_euler("YXZ", (y, x, z), degrees=True).as_matrix(), abs=1e-12
    )
    assert transforms.to_euler(rotation) == pytest.approx(angles, abs=1e-5)


def test_a_mirrored_matrix_comes_apart_and_goes_together():
    matrix = transforms.compose((1, 2, 3), Rotation.random(rng=3).as_quat(), (2, -3, 4))
    assert transforms.compose(*transforms.decompose(matrix)) == pytest.approx(matrix)
    assert transforms.decompose(matrix, (1, -1, 1))[2] == pytest.approx((2, -3, 4))


@pytest.mark.parametrize("count", [0, 1, 9, 3000])
def test_a_box_tree_finds_what_testing_every_pair_does(count):
    rng = np.random.default_rng(count)
    low, asked = rng.integers(0, 40, (count, 3)) / 1.0, rng.integers(0, 40, (2500, 3)) / 1.0
    overlap = (np.abs(asked[:, None] - low) <= 2).all(axis=2)
    found = BoxTree(low, low + 2).overlapping(asked, asked + 2)
    assert sorted(zip(*found, strict=True)) == list(zip(*overlap.nonzero(), strict=True))


def test_planes_leave_the_nearest_move_or_none():
    x, y, _ = np.eye(3)
    assert solve_planes(np.array([-1.0, -2, 3]), [(x, 0), (y, 0.5)]) == pytest.approx((0, 0.5, 3))
    assert solve_planes(np.zeros(3), [(x, 0.1), (-x, 0.1)]) is None
