import numpy as np
import pytest
from scipy.optimize import linprog, nnls

from tangency.kernel.planes import Plane, solve_planes
from tests.runtime.kernel.oracle import vector


@pytest.mark.parametrize("count", range(1, 8))
def test_the_answer_is_the_nearest_move_that_the_planes_allow(count):
    random = np.random.default_rng(count)
    for round_ in range(60):
        normals = (
            random.normal(size=(count, 3)) if round_ % 2 else random.integers(-1, 2, (count, 3))
        )
        normals = normals[normals.any(axis=1)]
        normals = normals / np.linalg.norm(normals, axis=1, keepdims=True)
        least, move = random.uniform(-1, 0.3, len(normals)), random.normal(size=3)
        planes = [Plane(vector(n), float(d)) for n, d in zip(normals, least, strict=True)]
        found, best = solve_planes(vector(move), planes)
        if not planes:
            continue
        assert found == linprog(np.zeros(3), -normals, -least, bounds=(None, None)).success
        if found:
            room = normals @ best - least
            assert room.min() > -1e-8
            # At the optimum, the change is a positive mix of the normals of the planes in touch.
            touching = np.vstack([normals[room < 1e-8], np.zeros(3)])
            assert nnls(touching.T, best - move)[1] < 1e-7
