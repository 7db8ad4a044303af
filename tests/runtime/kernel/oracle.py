"""Random shapes, and their gaps worked out by scipy from corner points alone."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls
from scipy.spatial import ConvexHull, QhullError
from scipy.spatial.transform import Rotation

from tangency.kernel import shapes

CONVEX = ("sphere", "capsule", "box", "cylinder", "hull")
SIDES = 48
"""A cylinder stands in the oracle as a prism with this many sides."""
_CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)


@dataclass
class Sample:
    """`parts` are convex sets of points, grown by `radius`. The true shape is within `error`."""

    shape: shapes.BakedShape
    parts: list
    radius: float = 0.0
    error: float = 0.0

    def placed(self, pose):
        return [Rotation.from_quat(pose[1]).apply(part) + pose[0] for part in self.parts]


def sample(kind, random, least=0.1):
    x, y, z = random.uniform(least, 1.0, 3).tolist()
    if kind == "sphere":
        return Sample(shapes.sphere(x), [np.zeros((1, 3))], x)
    if kind == "capsule":
        return Sample(shapes.capsule(2 * (x + y), x), [np.array([(0, y, 0), (0, -y, 0)])], x)
    if kind == "box":
        return Sample(shapes.box(2 * x, 2 * y, 2 * z), [_CORNERS * (x, y, z)])
    if kind == "cylinder":
        angles = np.arange(SIDES) * 2 * np.pi / SIDES
        rims = [(x * np.cos(at), end, x * np.sin(at)) for at in angles for end in (-y, y)]
        error = x * (1 - np.cos(np.pi / SIDES))
        return Sample(shapes.cylinder(2 * y, x), [np.array(rims)], error=error)
    if kind == "hull":
        return hull_of(random.uniform(-1, 1, (random.integers(4, 14), 3)) * (x, y, z))
    return mesh_of(random.uniform(-1.5, 1.5, (8, 3)), [random.permutation(8)[:3] for _ in range(5)])


def hull_of(points):
    hull = ConvexHull(points)
    faces, corners = hull.simplices.copy(), points[hull.simplices]
    windings = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    inward = (windings * hull.equations[:, :3]).sum(axis=1) < 0
    faces[inward] = faces[inward, ::-1]
    shape = shapes.hull(points, faces)
    return Sample(shape, [points[hull.vertices] - shape.centre])


def mesh_of(points, faces):
    points, faces = np.array(points, float), np.array(faces)
    shape = shapes.triangle_mesh(points, faces)
    return Sample(shape, list(points[faces] - shape.centre))


def vector(array):
    return tuple(float(value) for value in array)


def pose(random, spread=1.2, aligned=False):
    """Aligned poses have parallel faces and edges, and shared coordinates."""
    if not aligned:
        return vector(random.uniform(-spread, spread, 3)), vector(
            Rotation.random(rng=random).as_quat()
        )
    turn = Rotation.from_euler("xyz", random.integers(0, 4, 3) * 90, degrees=True)
    return vector(random.integers(-1, 2, 3) * spread * random.integers(0, 2)), vector(
        turn.as_quat()
    )


def gap(a, pose_a, b, pose_b):
    cores = min(_core_gap(p, q) for p in a.placed(pose_a) for q in b.placed(pose_b))
    return cores - a.radius - b.radius


def gap_to_point(a, pose_a, point):
    return min(_core_gap(part, np.array([point])) for part in a.placed(pose_a)) - a.radius


def gap_along(a, pose_a, b, pose_b, normal):
    """How far apart two convex shapes are along one direction. None gives more than the gap."""
    (p,), (q,) = a.placed(pose_a), b.placed(pose_b)
    return (p @ normal).min() - (q @ normal).max() - a.radius - b.radius


def _core_gap(p, q):
    """The signed distance from the origin to the hull of all differences."""
    points = (p[:, None] - q[None]).reshape(-1, 3)
    # Lawson and Hanson's least distance problem: the nearest point, from one non-negative fit.
    weights = nnls(np.vstack([points.T, np.ones(len(points))]), np.array([0, 0, 0, 1.0]))[0]
    apart = np.linalg.norm(weights @ points) / weights.sum()
    if apart > 1e-9:
        return apart
    try:
        return ConvexHull(points).equations[:, 3].max()
    except QhullError:  # Flat, so any move parts them.
        return 0.0
