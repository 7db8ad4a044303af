"""Volumes, centres of mass and inertia of solids of even density."""

from collections.abc import Sequence
from functools import lru_cache
from math import pi
from typing import NamedTuple

import numpy as np

from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import Floats, floats
from tangency.kernel import shapes
from tangency.kernel.shapes import BakedShape


class MassProperties(NamedTuple):
    """`spread` is the covariance of the volume about its `centre`."""

    volume: float
    centre: Floats
    spread: Floats

    def placed(self, position: Floats, axes: Floats) -> "MassProperties":
        return MassProperties(
            self.volume, position + axes @ self.centre, axes @ self.spread @ axes.T
        )

    def inertia(self, mass: float, about: Floats) -> Floats:
        arm = self.centre - about
        spread = self.spread + np.outer(arm, arm)
        return floats(mass * (np.trace(spread) * np.eye(3) - spread))


@lru_cache(maxsize=256)
def mass_properties(shape: BakedShape) -> MassProperties:
    if shape.mesh is not None:
        return _of_closed_mesh(shape.mesh)
    x, y, z = shape.half_extents
    if shape.kind == shapes.BOX:
        return _centred(8 * x * y * z, x * x / 3, y * y / 3, z * z / 3)
    if shape.kind == shapes.CYLINDER:
        return _centred(2 * pi * x * x * y, x * x / 4, y * y / 3, x * x / 4)
    r = shape.convex_radius
    tube, ball = 2 * pi * r * r * y, 4 / 3 * pi * r**3
    across = (tube * r * r / 4 + ball * r * r / 5) / (tube + ball)
    along = (tube * y * y / 3 + ball * (r * r / 5 + y * y + 3 / 4 * y * r)) / (tube + ball)
    return _centred(tube + ball, across, along, across)


def combined(parts: Sequence[MassProperties]) -> MassProperties:
    if len(parts) == 1:
        return parts[0]
    volumes = floats([part.volume for part in parts])
    shares = volumes / volumes.sum()
    centres = floats([part.centre for part in parts])
    arms = centres - shares @ centres
    spreads = floats([part.spread for part in parts]) + arms[:, :, None] * arms[:, None, :]
    return MassProperties(
        float(volumes.sum()), shares @ centres, np.einsum("n,nij->ij", shares, spreads)
    )


def _centred(volume: float, *spread: float) -> MassProperties:
    return MassProperties(volume, np.zeros(3), np.diag(spread))


def _of_closed_mesh(mesh: TriangleMesh) -> MassProperties:
    """Sums the tetrahedra from the origin to each triangle."""
    volumes = np.linalg.det(mesh.corners) / 6
    shares = volumes / volumes.sum()
    sums = mesh.corners.sum(axis=1)
    centre = shares @ sums / 4
    moments = np.einsum("n,nki,nkj->ij", shares, mesh.corners, mesh.corners)
    moments += np.einsum("n,ni,nj->ij", shares, sums, sums)
    return MassProperties(float(volumes.sum()), centre, moments / 20 - np.outer(centre, centre))
