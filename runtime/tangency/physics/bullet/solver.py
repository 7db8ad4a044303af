"""One step of Bullet: what is handed over before it, and what is read back."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from tangency.geometry.transforms import (
    Bools,
    Floats,
    Ints,
    blend,
    conjugate,
    floats,
    from_rotation_vector,
    multiply,
    to_rotation_vector,
)
from tangency.physics.bullet.client import Client
from tangency.physics.bullet.proxies import BulletProxies
from tangency.physics.bullet.read_back import read_ball_centres, read_motions, read_poses
from tangency.physics.collision.impacts import SLOWEST_BOUNCE
from tangency.physics.collision.pair_cache import PairCache, pair_key
from tangency.physics.collision.toi_plan import ToiPlan
from tangency.physics.state.bodies import bullet_turn
from tangency.physics.state.columns import NONE, put
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.physics.state.transforms import Pose

PUSH_OUT, PUSHES_OUT_WITHIN = 0.15, 0.04
"""The share of an overlap that a step undoes by adding speed. Deeper ones are just moved apart."""
_CROWD = 128
_SPARE_FIXED = 256
_FEW_PAIRS = 24


class _Effort(NamedTuple):
    """The solver stops once no contact's speed changes by more than `settled`, in m/s."""

    iterations: int
    settled: float


# A tall stack needs many iterations to settle, but a great pile cannot afford them.
_EFFORT, _EFFORT_IN_A_CROWD = _Effort(50, 3.2e-4), _Effort(16, 3e-3)


class Solver:
    def __init__(self, stage: PhysicsScene, pairs: PairCache, client: Client) -> None:
        self.proxies = BulletProxies(stage, client)
        self.gravity = np.zeros(3)
        self.dt = 0.0
        self._stage = stage
        self._pairs = pairs
        self._client = client
        self._admitted_for = (-1, -1)
        self._riders: set[int] = set()
        self._unmasked: list[tuple[int, int]] = []
        self._effort = _EFFORT
        self.configure()

    def configure(self) -> None:
        physics = self._stage.scene.settings.physics
        self.gravity, self.dt = floats(physics.gravity), 1 / physics.step_rate
        self._client.call("setGravity", *physics.gravity)
        self._client.call(
            "setPhysicsEngineParameter",
            fixedTimeStep=self.dt,
            numSolverIterations=self._effort.iterations,
            solverResidualThreshold=self._effort.settled**2,
            warmStartingFactor=0.8,
            contactERP=PUSH_OUT,
            useSplitImpulse=1,
            restitutionVelocityThreshold=SLOWEST_BOUNCE,
            deterministicOverlappingPairs=1,
            # Each island stops iterating as soon as it is solved.
            minimumSolverIslandSize=1,
            collisionFilterMode=0,
            enableFileCaching=0,
        )

    def renew_if_over_budget(self) -> None:
        if self._client.is_over_budget(len(self._stage.colliders.rows)):
            self.proxies.remove_all()
            self.proxies.forget_rules()
            self._client.reset()
            self.configure()

    def add_proxies(self, awake: Ints) -> None:
        """Gives Bullet the awake bodies and the solids that they are near."""
        proxies, pairs, colliders = self.proxies, self._pairs, self._stage.colliders
        if len(absent := awake[self._stage.bodies.handle[awake] == NONE]):
            proxies.add_bodies(absent)
        proxies.remove_fixed(
            {row for row in proxies.kinematic_colliders if not colliders.moving[row]}
        )
        proxies.remove_fixed(self._riders)
        self._riders = set()
        if (pairs.version, proxies.version) == self._admitted_for:
            return
        busy = colliders.in_bullet & (colliders.body != NONE)
        rows = np.flatnonzero(pairs.solved & (busy[pairs.a] | busy[pairs.b]))
        sides = np.concatenate([pairs.a[rows], pairs.b[rows]])
        needed = np.unique(sides[colliders.body[sides] == NONE])
        if len(proxies.fixed) > 2 * len(needed) + _SPARE_FIXED:
            proxies.remove_fixed(proxies.fixed - set(needed.tolist()))
        for row in needed[~colliders.in_bullet[needed]].tolist():
            proxies.add_fixed(row, carrier=bool(colliders.moving[row]))
        unmasked = ~pairs.solved & pairs.needs_rule(pairs.a, pairs.b)
        self._unmasked = list(
            zip(pairs.a[unmasked].tolist(), pairs.b[unmasked].tolist(), strict=True)
        )
        self._admitted_for = (pairs.version, proxies.version)

    def note_riders(self, rows: Ints) -> None:
        """Notes solids that a dynamic body took along, which Bullet has at their old poses."""
        self._riders = set(rows.tolist())

    def forbid(self, skipped: list[tuple[int, int]]) -> None:
        self.proxies.forbid(self._unmasked + skipped)

    def drive_carriers(self, rows: Ints, plan: ToiPlan) -> None:
        """Gives each travelling solid its pose for the solver, and the velocity of its travel."""
        proxies, colliders = self.proxies, self._stage.colliders
        if not len(rows):
            return
        start, end = colliders.start_rotation[rows], colliders.rotation[rows]
        # A character has made its move already, and pushes by its own rules.
        walks = colliders.walks[rows]
        times = floats(
            [
                plan.kinematic_colliders.get(row, walk)
                for row, walk in zip(rows.tolist(), walks, strict=True)
            ]
        )
        positions = colliders.start_position[rows] + colliders.shift[rows] * times[:, None]
        fixes = floats([bullet_turn(kind) for kind in colliders.kind[rows]])
        rotations = multiply(blend(start, end, times), fixes)
        rate = ~walks[:, None] / self.dt
        velocities = colliders.shift[rows] * rate - self.gravity * self.dt
        spins = to_rotation_vector(multiply(end, conjugate(start))) * rate
        for row, *state in zip(rows.tolist(), positions, rotations, velocities, spins, strict=True):
            if row not in proxies.kinematic_colliders:
                proxies.remove_fixed({row})
                proxies.add_fixed(row, carrier=True)
            for handle, _ in proxies.links[row]:
                proxies.place(handle, *state)

    def push(self, rows: Ints, centres: Floats, forces: dict[int, Floats]) -> None:
        """Adds what Bullet lacks: scaled gravity, locked axes, forces and a compound's damping."""
        bodies, client = self._stage.bodies, self._client
        unusual = bodies.unusual[rows]
        if forces:
            unusual |= np.isin(rows, list(forces))
        elif not unusual.any():
            return
        for row, centre in zip(rows[unusual].tolist(), centres[unusual], strict=True):
            record, handle = bodies.record[row], int(bodies.handle[row])
            force, torque = forces.get(row, np.zeros((2, 3)))
            weight = self.gravity * record.mass
            force = (force + weight * record.gravity_scale) * bodies.free_position[row] - weight
            frame = client.api.WORLD_FRAME
            client.call("applyExternalForce", handle, -1, force.tolist(), centre.tolist(), frame)
            compound = len(bodies.parts[row]) > 1
            if compound or torque.any():
                damping = floats([[record.linear_damping], [record.angular_damping]]) * compound
                motion = self.proxies.velocity(handle) * (1 - damping) ** self.dt
                if torque.any():
                    motion += bodies.response(row, np.zeros(3), torque * self.dt)
                self.proxies.set_velocity(handle, *motion)

    def step(self, rows: Ints, start: Pose, turning: Bools) -> Pose:
        """Runs Bullet, and returns these bodies' centres and axes. Only balls may not turn."""
        client, handles = self._client, self._stage.bodies.handle[rows]
        effort = _EFFORT_IN_A_CROWD if len(rows) > _CROWD else _EFFORT
        if effort != self._effort:
            self._effort = effort
            self.configure()
        client.api.stepSimulation(client.id)
        if turning.all():
            return read_poses(client, handles)
        centres, axes = np.empty_like(start[0]), start[1].copy()
        put(centres, (~turning).nonzero()[0], read_ball_centres(client, handles[~turning]))
        if turning.any():
            centres[turning], axes[turning] = read_poses(client, handles[turning])
        return centres, axes

    def hold_locks(self, rows: Ints, before: Pose, after: Pose) -> None:
        """Takes back, in `after`, the motion along locked axes."""
        bodies = self._stage.bodies
        for index in np.flatnonzero(bodies.locked[rows]).tolist():
            row = rows[index]
            free = floats([bodies.free_position[row], bodies.free_rotation[row]])
            turn = to_rotation_vector(multiply(after[1][index], conjugate(before[1][index])))
            after[0][index] = np.where(free[0], after[0][index], before[0][index])
            after[1][index] = multiply(from_rotation_vector(turn * free[1]), before[1][index])
            handle = int(bodies.handle[row])
            motion = self.proxies.velocity(handle) * free
            self.proxies.place(handle, after[0][index], after[1][index], *motion)

    def impulses(self, keys: list[int]) -> list[float]:
        """The impulse that the last step put between each of these pairs of colliders."""
        proxies = self.proxies
        if len(keys) > _FEW_PAIRS:
            points = self._client.call("getContactPoints")
        else:
            links = proxies.links
            handles = {
                (min(one[0], other[0]), max(one[0], other[0]))
                for key in keys
                for one in links.get(key >> 32, ())
                for other in links.get(key & 0xFFFFFFFF, ())
            }
            points = [
                point
                for pair in sorted(handles)
                for point in self._client.call("getContactPoints", *pair)
            ]
        forces: dict[int, float] = defaultdict(float)
        collider_of = proxies.collider_of
        for point in points:
            if point[9]:
                key = pair_key(collider_of[point[1], point[3]], collider_of[point[2], point[4]])
                forces[key] += point[9]
        return [forces.get(key, 0.0) * self.dt for key in keys]

    def hand_over(self, rows: Ints, pose: Pose) -> None:
        """Gives these poses, and the table's velocities, to the bodies that Bullet holds."""
        bodies = self._stage.bodies
        for row, centre, axes in zip(rows.tolist(), *pose, strict=True):
            if (handle := int(bodies.handle[row])) != NONE:
                self.proxies.place(handle, centre, axes, bodies.velocity[row], bodies.spin[row])

    def read_velocities(self, rows: Ints) -> None:
        """Replaces these bodies' estimated velocities with the exact ones."""
        bodies = self._stage.bodies
        rows = rows[bodies.handle[rows] != NONE]
        bodies.velocity[rows], bodies.spin[rows] = read_motions(self._client, bodies.handle[rows])
