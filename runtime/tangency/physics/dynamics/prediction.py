"""Where the awake bodies are heading in this step, before the solver has had its say."""

import numpy as np

from tangency.geometry.transforms import Floats, Ints, cross, lengths
from tangency.physics.bullet.solver import Solver
from tangency.physics.collision.pair_cache import PairCache
from tangency.physics.state.columns import NONE, joined, put, rows_of
from tangency.physics.state.physics_scene import PhysicsScene

_MOST_TURN = np.pi / 4
"""Bullet turns a body no farther than this in a step."""


class MotionPrediction:
    def __init__(self, stage: PhysicsScene, pairs: PairCache, solver: Solver) -> None:
        self.bodies = rows_of(())
        self.colliders = rows_of(())
        self._stage = stage
        self._pairs = pairs
        self._solver = solver
        self._falling = np.zeros(0, np.bool_)
        self._outdated = False

    def outdate(self) -> None:
        """Notes that some body's colliders have changed."""
        self._outdated = True

    def is_current(self) -> bool:
        awake = self._stage.bodies.awake.nonzero()[0]
        return not self._outdated and np.array_equal(awake, self.bodies)

    def make(self) -> None:
        """Sets the motion of every awake body's colliders to what is expected of it."""
        bodies, pairs, owners = self._stage.bodies, self._pairs, self._stage.colliders.body
        if not self.is_current():
            self.bodies, self._outdated = np.flatnonzero(bodies.awake), False
            self.colliders = joined(bodies.colliders[self.bodies])
        if len(self.bodies):
            held = pairs.solved & pairs.seen_by_solver(slice(None))
            # One spare place at the end takes the sides that are on no dynamic body.
            self._falling = np.ones(len(bodies.awake) + 1, np.bool_)
            self._falling[owners[pairs.a[held]]] = self._falling[owners[pairs.b[held]]] = False
            self._expect(self.colliders)

    def sharpen(self, colliders: Ints) -> None:
        """Uses exact velocities, in place of estimates, for the bodies of these colliders."""
        bodies, rows = self._stage.bodies, np.unique(self._stage.colliders.body[colliders])
        rows = rows[(rows != NONE) & bodies.awake[rows]]
        self._solver.read_velocities(rows)
        self._expect(joined(bodies.colliders[rows]))

    def shift_of(self, rows: Ints) -> Floats:
        bodies, dt = self._stage.bodies, self._solver.dt
        shift = bodies.velocity.take(rows, axis=0) * dt
        if len(index := np.flatnonzero(self._falling[rows])):
            scale = bodies.gravity_scale[rows[index], None] * bodies.free_position[rows[index]]
            shift[index] += self._solver.gravity * scale * (dt * dt)
        return shift

    def _expect(self, rows: Ints) -> None:
        bodies, colliders, dt = self._stage.bodies, self._stage.colliders, self._solver.dt
        owners = colliders.body[rows]
        shift, colliders.moving[rows] = self.shift_of(owners), True
        if not bodies.is_ball[owners].all():
            turn = bodies.spin.take(owners, axis=0) * dt
            colliders.angular_bound[rows] = (
                np.minimum(lengths(turn), _MOST_TURN) * colliders.reach[rows]
            )
            if bodies.sprawling[owners].any():
                shift += cross(turn, colliders.position[rows] - bodies.pose(owners)[0])
        put(colliders.shift, rows, shift)
