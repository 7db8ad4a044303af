"""How far apart two colliders are, whatever their verdict."""

import numpy as np

from tangency.geometry.solid import ShapeKind
from tangency.physics.collision.narrow_phase import bound_gaps
from tangency.physics.state.columns import rows_of
from tangency.physics.system import PhysicsSystem

_FARTHEST = 5000.0


def gap_between(engine: PhysicsSystem, a: str, b: str) -> float | None:
    """Negative where they overlap. None for two Meshes, or for a mesh that cannot be read."""
    colliders = engine.stage.colliders
    if a not in colliders.rows or b not in colliders.rows:
        return None
    first, second = rows_of([colliders.rows[a]]), rows_of([colliders.rows[b]])
    meshes = [colliders.kind[rows[0]] == ShapeKind.MESH for rows in (first, second)]
    if all(meshes) and engine.dynamics:
        return None
    least = float(bound_gaps(colliders, first, second, at_start=False).gap[0])
    if least > _FARTHEST:
        return least
    # A mesh costs a test for each triangle within reach, so the search starts close by.
    beyond = 0.05
    while True:
        reach = max(least, 0) + beyond
        gap = float(engine.narrow.measure(first, second, np.full(1, reach)).gap[0])
        if gap < reach or not any(meshes) or beyond > _FARTHEST:
            return gap
        beyond *= 4
