import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tangency.geometry.flat_faces import slabs_of, soles_of
from tangency.geometry.mesh import convex_hull, triangle_mesh
from tangency.geometry.primitives import box_mesh, cone_mesh
from tests.scenes import grid_mesh


def is_over(slabs, points):
    return np.any(
        [(np.abs((points - s.centre) @ s.axes) <= s.half + 1e-6).all(axis=1) for s in slabs], axis=0
    )


@pytest.mark.parametrize("seed", range(10))
def test_slabs_cover_exactly_the_cells_of_a_floor_with_holes(seed):
    rng = np.random.default_rng(seed)
    turn = Rotation.random(rng=rng).as_matrix()
    grid = grid_mesh(8, 0.7)
    whole = triangle_mesh(grid.vertices, grid.triangles).transformed(turn, (3, -2, 5))
    kept = np.repeat(rng.random(64) > 0.12, 2)
    slabs, rest = slabs_of(triangle_mesh(whole.vertices, whole.triangles[kept]))
    assert len(rest) == 0
    assert is_over(slabs, whole.corners.mean(axis=1)).tolist() == kept.tolist()


def test_a_face_with_a_slanted_outline_keeps_its_triangles():
    mesh = grid_mesh(4, 1)
    slabs, rest = slabs_of(triangle_mesh(mesh.vertices, mesh.triangles[1:]))
    assert (slabs, len(rest)) == ([], 31)


@pytest.mark.parametrize(
    "hull",
    [
        box_mesh((1, 2, 3)),
        cone_mesh(1, 1),
        convex_hull(np.random.default_rng(1).normal(size=(7, 3))),
    ],
)
def test_soles_stay_inside_their_hull(hull):
    soles = soles_of(hull)
    corners = np.concatenate(
        [sole.centre + box_mesh(2 * sole.half).vertices @ sole.axes.T for sole in soles]
    )
    heights = corners @ hull.normals.T - (hull.normals * hull.corners[:, 0]).sum(axis=1)
    assert heights.max() == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    ("hull", "count"),
    [(box_mesh((1, 2, 3)), 1), (convex_hull(np.vstack([np.eye(3), -np.eye(3)])), 4)],
)
def test_opposite_faces_share_a_sole(hull, count):
    assert len(soles_of(hull)) == count
