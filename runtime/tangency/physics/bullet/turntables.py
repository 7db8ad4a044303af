"""Keeping what rides on a turntable from creeping outward.

Friction gives a rider the velocity of the point under it, and a step along that tangent ends a
little outside the circle.
"""

import numpy as np

from tangency.geometry.transforms import Floats, Ints, cross, dots, lengths, small_turns
from tangency.physics.bullet.solver import Solver
from tangency.physics.collision.pair_cache import PairCache
from tangency.physics.state.columns import NONE
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.physics.state.transforms import Pose

_ALONG_THE_AXIS = 0.9


def keep_riders_round(
    stage: PhysicsScene,
    pairs: PairCache,
    solver: Solver,
    kinematic_colliders: Ints,
    rows: Ints,
    start: Floats,
    end: Pose,
) -> None:
    """Bends the step of each of `rows` that rides on a turning solid, in `end` and in Bullet."""
    colliders = stage.colliders
    if not len(kinematic_colliders := kinematic_colliders[~colliders.walks[kinematic_colliders]]):
        return
    turns = small_turns(
        colliders.start_rotation[kinematic_colliders], colliders.rotation[kinematic_colliders]
    )
    turning = lengths(turns) > 1e-6
    for carrier, turn in zip(kinematic_colliders[turning].tolist(), turns[turning], strict=True):
        riders = _riders(stage, pairs, carrier, turn / lengths(turn))
        if not len(riders) or not len(index := np.flatnonzero(np.isin(rows, riders))):
            continue
        tangents = cross(turn, start[index] - colliders.start_position[carrier])
        carried = colliders.shift[carrier] + tangents
        # One that slips is bent only as far as it goes along.
        share = dots(end[0][index] - start[index], carried) / (dots(carried, carried) + 1e-30)
        end[0][index] += cross(turn, tangents) * np.clip(share, 0, 1)[:, None] / 2
        solver.read_velocities(rows[index])
        solver.hand_over(rows[index], (end[0][index], end[1][index]))


def _riders(stage: PhysicsScene, pairs: PairCache, carrier: int, axis: Floats) -> Ints:
    """The bodies that lie on a carrier, and all that lie on those."""
    lying = pairs.touching & pairs.solved & (np.abs(pairs.normal @ axis) > _ALONG_THE_AXIS)
    a, b = pairs.a[lying], pairs.b[lying]
    first, second = stage.colliders.body[a], stage.colliders.body[b]
    riders, reached = a[:0], (a == carrier) | (b == carrier)
    while len(more := np.setdiff1d([first[reached], second[reached]], [NONE])) > len(riders):
        riders = more
        reached |= np.isin(first, riders) | np.isin(second, riders)
    return riders
