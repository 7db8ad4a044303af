"""The nearest move that a set of planes allows."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from tangency.geometry.transforms import Floats, floats

Plane = tuple[Floats, float]
"""A unit normal, and how far along it a move must at least go."""
_MOST_PLANES = 8
_TOLERANCE = 1e-11


def solve_planes(move: Floats, planes: Sequence[Plane]) -> Floats | None:
    """The move nearest to `move` that satisfies every plane, or None if there is none."""
    if all(normal @ move >= least - _TOLERANCE for normal, least in planes):
        return move
    distinct: list[Plane] = []
    for normal, least in sorted(planes, key=lambda plane: plane[0] @ move - plane[1]):
        if len(distinct) < _MOST_PLANES and all(
            normal @ other < 1 - 1e-12 for other, _ in distinct
        ):
            distinct.append((normal, least))
    normals = floats([normal for normal, _ in distinct])
    short = floats([least for _, least in distinct]) - normals @ move
    # The answer rests on one, two or three planes, each of which must push and not pull.
    for count in (1, 2, 3):
        for chosen in map(list, combinations(range(len(distinct)), count)):
            gram = normals[chosen] @ normals[chosen].T
            if count == 1 or np.linalg.det(gram) > 1e-10:
                pushes = short[chosen] if count == 1 else np.linalg.solve(gram, short[chosen])
                correction = pushes @ normals[chosen]
                if pushes.min() >= 0 and (normals @ correction >= short - _TOLERANCE).all():
                    return floats(move + correction)
    return None
