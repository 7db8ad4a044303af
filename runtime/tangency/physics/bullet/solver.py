"""One step of Bullet: what is handed over before it, and what is read back."""

from typing import Final, final

from tangency.kernel.vectors import (
    Pose,
    Vec,
    add,
    add_scaled,
    is_zero,
    scale,
    sub,
    times,
    turn_between,
    zero,
)
from tangency.physics.bullet.client import Client, Progress
from tangency.physics.bullet.multibodies import Multibodies
from tangency.physics.bullet.pads import Pads
from tangency.physics.bullet.proxies import BulletProxies, bullet_mass, bullet_pose
from tangency.physics.collision.impacts import SLOWEST_BOUNCE
from tangency.physics.collision.pair_cache import pair_key
from tangency.physics.state.objects import NONE, Body, Collider, Pair
from tangency.physics.state.physics_scene import PhysicsScene

PUSH_OUT: Final = 0.08
"""The share of an overlap that a step undoes by adding speed. More makes tall stacks sway."""
PUSHES_OUT_WITHIN: Final = 0.04
"""Metres. A deeper overlap is moved apart with no added speed."""
_ITERATIONS: Final = 20
_SETTLED: Final = 3.2e-4
"""Metres a second. An island is solved once no iteration changes a contact's speed by this."""
_KEEPS_POINTS_WITHIN: Final = 0.01
"""A share of a shape's radius. With more, a rolling ball's old contacts crowd out the true one."""
_RESTING_SPEED: Final = 0.2
_SPARE_SOLIDS: Final = 256
_FEW_PAIRS: Final = 24


@final
class Solver:
    """Owns the Bullet client. Its settings are constant, so no body affects a distant one."""

    def __init__(self, state: PhysicsScene, client: Client) -> None:
        self.proxies = BulletProxies(state.classes, client)
        self.pads = Pads(self.proxies)
        self.multibodies = Multibodies(self.proxies, client)
        self.gravity = zero()
        self.dt = 0.0
        self._state = state
        self._client = client
        self._driven: list[Collider] = []
        self.configure()

    def configure(self) -> None:
        physics = self._state.scene.settings.physics
        self.gravity, self.dt = physics.gravity, 1.0 / physics.step_rate
        self._client.call("setGravity", *physics.gravity)
        self._client.call(
            "setPhysicsEngineParameter",
            fixedTimeStep=self.dt,
            numSolverIterations=_ITERATIONS,
            solverResidualThreshold=_SETTLED * _SETTLED,
            warmStartingFactor=0.95,
            contactERP=PUSH_OUT,
            contactBreakingThreshold=_KEEPS_POINTS_WITHIN,
            useSplitImpulse=1,
            restitutionVelocityThreshold=SLOWEST_BOUNCE,
            deterministicOverlappingPairs=1,
            minimumSolverIslandSize=1,
            collisionFilterMode=0,
            enableFileCaching=0,
        )

    def prepare_meshes(self, colliders: list[Collider], progress: Progress | None) -> None:
        meshes = [each.shape for each in colliders if each.is_mesh() and not each.removed]
        if meshes:
            self._client.prepare(meshes, progress)

    def remove_all(self) -> None:
        self.pads.remove_all()
        self.multibodies.remove_all()
        self.proxies.remove_all()

    def renew_if_over_budget(self) -> None:
        if self._client.is_over_budget(len(self._state.colliders)):
            self.remove_all()
            self.proxies.forget_rules()
            self._client.reset()
            self.configure()
            self.prepare_meshes(list(self._state.colliders.values()), None)

    def add_proxies(self, awake: list[Body], pairs: list[Pair]) -> None:
        """Gives Bullet the awake bodies and the solids that they are near, as they are now."""
        proxies, step, needed = self.proxies, self._state.step_count, 0
        for body in awake:
            if body.handle == NONE and not body.group:
                proxies.add_body(body)
        was_driven, self._driven = self._driven, []
        forbidden: list[Pair] = []
        for pair in pairs:
            if pair.skip or pair.needs_rule:
                forbidden.append(pair)
            solid = pair.a if pair.a.body is None else pair.b
            if pair.solved and solid.body is None and solid.needed_at != step:
                near = pair.other(solid).body
                if near is not None and near.awake:
                    solid.needed_at, needed = step, needed + 1
                    self._add_solid(solid)
        is_crowded = len(proxies.solids) > 2 * needed + _SPARE_SOLIDS
        for solid in list(proxies.solids) if is_crowded else was_driven:
            if solid.needed_at != step:
                proxies.remove_solid(solid)
        proxies.forbid(forbidden)

    def _add_solid(self, solid: Collider) -> None:
        is_driven = solid.moving or solid.walks
        if solid.links is None or solid.is_driven != is_driven:
            self.proxies.remove_solid(solid)
            self.proxies.add_solid(solid, is_driven)
        if is_driven:
            self._driven.append(solid)

    def drop_moved_solids(self) -> None:
        """After a step, takes out the solids that have left where Bullet has them standing."""
        for collider in self._state.poses.moving:
            if collider.body is None and collider.links is not None and not collider.is_driven:
                self.proxies.remove_solid(collider)

    def drive_solids(self) -> list[Collider]:
        """Gives each kinematic solid its pose for the solver, and the velocity of its motion."""
        for solid in self._driven:
            pose, solid.toi = bullet_pose(solid, solid.pose_at(min(solid.toi, 1.0))), -1.0
            velocity = sub(scale(solid.displacement, 1.0 / self.dt), scale(self.gravity, self.dt))
            spin = scale(turn_between(solid.start[1], solid.end[1]), 1.0 / self.dt)
            for handle, _ in solid.links or []:
                self.proxies.reset(handle, pose, velocity, spin)
        return self._driven

    def apply_forces(self, body: Body, centre: Vec) -> None:
        """Adds what Bullet lacks: scaled gravity, locked axes, forces and a compound's damping."""
        client, is_compound = self._client, len(body.parts) > 1
        most_slip = _RESTING_SPEED * self.dt * (2.0 if body.is_anchored else 1.0)
        if _rests_in_a_stack(body, most_slip) != body.is_anchored:
            self.proxies.set_anchored(body, not body.is_anchored)
        if body.gravity_scale != 1.0 or body.locked or not is_zero(body.force):
            force = add_scaled(body.force, self.gravity, body.mass * body.gravity_scale)
            force = add(times(force, body.free_position), body.lock_force)
            weight = scale(self.gravity, bullet_mass(body))
            frame = client.api.WORLD_FRAME
            client.api.applyExternalForce(
                body.handle, -1, sub(force, weight), centre, frame, client.id
            )
        if is_compound or not is_zero(body.torque):
            velocity, spin = self.proxies.velocity(body)
            if is_compound:
                velocity = scale(velocity, (1.0 - body.record.linear_damping) ** self.dt)
                spin = scale(spin, (1.0 - body.record.angular_damping) ** self.dt)
            spin = add(spin, body.spin_from(scale(body.torque, self.dt)))
            self.proxies.write_velocity(body, velocity, spin)

    def step(self, bodies: list[Body]) -> None:
        """Runs Bullet, and gives each body the `end` that it has come to."""
        client = self._client
        client.api.stepSimulation(client.id)
        read, number = client.api.getBasePositionAndOrientation, client.id
        for body in bodies:
            pose: Pose = read(body.handle, number)
            body.end = pose

    def read_impulses(self, pairs: list[Pair]) -> None:
        """Gives each pair the impulse that the last step put between its sides."""
        client, collider_of = self._client, self.proxies.collider_of
        by_key = {pair_key(pair.a, pair.b): pair for pair in pairs}
        if len(pairs) > _FEW_PAIRS:
            points = client.call("getContactPoints")
        else:
            handles = {
                (min(a, b), max(a, b))
                for pair in pairs
                for a, _ in pair.a.links or []
                for b, _ in pair.b.links or []
            }
            points = [p for each in sorted(handles) for p in client.call("getContactPoints", *each)]
        for point in points:
            force: float = point[9]
            if force != 0.0:
                key = pair_key(collider_of[point[1], point[3]], collider_of[point[2], point[4]])
                if key in by_key:
                    by_key[key].impulse += force * self.dt


def _rests_in_a_stack(body: Body, most_slip: float) -> bool:
    """Whether it touches another body, and keeps pace with all that it touches."""
    is_stacked = False
    for part in body.parts:
        for pair in part.pairs:
            if pair.touching and pair.solved:
                other = pair.other(part)
                if part.slip_on(other) > most_slip:
                    return False
                is_stacked = is_stacked or other.body is not None
    return is_stacked
