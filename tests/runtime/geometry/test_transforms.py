"""Against scipy's rotations."""

import pytest
from scipy.spatial.transform import Rotation

from tangency.geometry import transforms


@pytest.mark.parametrize("count", [3, 200])
def test_products_and_matrices(count):
    a, b = (Rotation.random(count, rng=seed) for seed in (1, 2))
    product = transforms.multiply(a.as_quat(), b.as_quat())
    assert transforms.rotation_matrices(product) == pytest.approx((a * b).as_matrix())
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
