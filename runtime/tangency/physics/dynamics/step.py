"""Moves the dynamic bodies through one step."""

from collections.abc import Callable

import numpy as np

from tangency.geometry.transforms import Bools, Floats, Ints, dots, small_turns
from tangency.physics.bullet.bounces import hold_back_gravity, less_push_out
from tangency.physics.bullet.client import Client
from tangency.physics.bullet.materials import contact_settings, set_materials
from tangency.physics.bullet.solver import Solver
from tangency.physics.bullet.turntables import keep_riders_round
from tangency.physics.collision.broad_phase import BroadPhase
from tangency.physics.collision.impacts import Impact, ImpactFinder
from tangency.physics.collision.narrow_phase import NarrowPhase
from tangency.physics.collision.pair_cache import PairCache, RelativeMotion, pair_key
from tangency.physics.collision.time_of_impact import Knot, ShapeHit
from tangency.physics.collision.toi_plan import ToiPlan, plan_toi
from tangency.physics.collision.tunnelling import Stop, too_deep
from tangency.physics.contacts import START_GAP, ContactSettings
from tangency.physics.dynamics.prediction import MotionPrediction
from tangency.physics.dynamics.sleep import Sleep
from tangency.physics.dynamics.toi_advance import ToiAdvance
from tangency.physics.state.columns import NONE, put, rows_of
from tangency.physics.state.physics_scene import PhysicsScene

_SLEEP_CHECK_STEPS = 8
_NO_SPIN = 1e-5

AskPreSolve = Callable[[int, int, ShapeHit], ContactSettings]
Contacts = dict[int, tuple[Impact, ContactSettings]]
"""By pair key."""


class Dynamics:
    def __init__(
        self,
        stage: PhysicsScene,
        broad: BroadPhase,
        narrow: NarrowPhase,
        pairs: PairCache,
        client: Client,
    ) -> None:
        self.solver = Solver(stage, pairs, client)
        self.sleep = Sleep(stage, pairs)
        self.forces: dict[int, Floats] = {}
        self.impacts: list[Impact] = []
        self._stage = stage
        self._broad = broad
        self._narrow = narrow
        self._pairs = pairs
        self._finder = ImpactFinder(stage, pairs, narrow)
        self._prediction = MotionPrediction(stage, pairs, self.solver)
        self._advance: ToiAdvance | None = None
        self._skipped: set[int] = set()
        self._steps = 0

    @property
    def vias(self) -> dict[int, Knot]:
        """Where each collider was when its body met something in this step."""
        return self._advance.vias if self._advance else {}

    def velocity(self, body: int) -> Floats:
        """A body's exact velocity and spin, as two rows. Asking changes nothing."""
        bodies = self._stage.bodies
        if (handle := int(bodies.handle[body])) != NONE:
            return self.solver.proxies.velocity(handle)
        return np.array([bodies.velocity[body], bodies.spin[body]])

    def set_velocity(self, body: int, motion: Floats) -> None:
        bodies = self._stage.bodies
        motion = motion * (bodies.free_position[body], bodies.free_rotation[body])
        bodies.velocity[body], bodies.spin[body] = motion
        if (handle := int(bodies.handle[body])) != NONE:
            self.solver.proxies.set_velocity(handle, *motion)
        if motion.any():
            self.sleep.wake(rows_of([body]))

    def impulse_due(self, a: int, b: int, normal: Floats) -> float:
        """What it will take to stop two colliders that met too late in the step for the solver."""
        bodies, colliders = self._stage.bodies, self._stage.colliders
        sides = [
            (body, sign)
            for body, sign in zip(colliders.body[[a, b]], (-1, 1), strict=True)
            if body != NONE
        ]
        closing = sum(sign * float(self.velocity(body)[0] @ normal) for body, sign in sides)
        mass = 1 / sum(1 / float(bodies.record[body].mass) for body, _ in sides)
        return max(closing, 0) * mass * (1 + contact_settings(colliders, a, b).restitution)

    def start_over(self) -> None:
        """Wakes everything and hands it over afresh, after a change to the settings."""
        self.solver.proxies.remove_all()
        self.solver.configure()
        self.sleep.wake(np.flatnonzero(self._stage.bodies.dynamic))

    def absorb_changes(self) -> None:
        """Takes changed colliders and bodies out of Bullet, to be handed over afresh."""
        bodies, colliders, solver = self._stage.bodies, self._stage.colliders, self.solver
        rebuilt = rows_of(sorted(bodies.changed))
        solver.proxies.remove_bodies(rebuilt)
        solver.proxies.remove_fixed(colliders.changed | colliders.jumped)
        bodies.awake[rebuilt] = False
        bodies.velocity[rebuilt] *= bodies.free_position[rebuilt]
        bodies.spin[rebuilt] *= bodies.free_rotation[rebuilt]
        moved = rows_of(sorted(bodies.jumped - bodies.changed))
        solver.read_velocities(moved)
        solver.hand_over(moved, bodies.pose(moved))
        self._prediction.outdate()
        self.sleep.wake(np.concatenate([rebuilt, moved]))

    def step(self, presolve: AskPreSolve) -> None:
        solver = self.solver
        self.impacts, self._advance = [], None
        self._rest()
        solver.renew_if_over_budget()
        travelling = self._stage.colliders.moving.nonzero()[0]
        closing = self._anticipate(travelling)
        asked = self._ask(presolve) if self._pairs.has_presolve.any() else {}
        self._skipped = {key for key, (_, surfaces) in asked.items() if surfaces.skip}
        if asked and not self._prediction.is_current():
            closing = self._anticipate(travelling)
        if len(self._prediction.bodies):
            solver.add_proxies(self._prediction.bodies)
            plan = self._plan(closing)
            colliders = self._stage.colliders
            kinematic_colliders = travelling[
                colliders.in_bullet[travelling] & (colliders.body[travelling] == NONE)
            ]
            solver.drive_carriers(kinematic_colliders, plan)
            solver.forbid([(each.a, each.b) for each, surfaces in asked.values() if surfaces.skip])
            self._solve(plan, asked, kinematic_colliders)
        self.forces.clear()

    def clamp_tunnelling(self, closing: RelativeMotion, *, carrying: bool) -> list[Stop]:
        """Takes back the bodies that went too deep."""
        if self._advance is None:
            return []
        met = {pair_key(each.a, each.b) for each in self.impacts}
        stops = too_deep(
            self._stage,
            self._pairs,
            self._narrow,
            closing,
            self.vias,
            self._skipped,
            met,
            carrying=carrying,
        )
        if stops:
            self._advance.stop_early(stops)
        return list(stops.values())

    def _rest(self) -> None:
        self._steps += 1
        if self._steps % _SLEEP_CHECK_STEPS == 0:
            bodies, rows = (
                self._stage.bodies,
                self.sleep.drowsy(_SLEEP_CHECK_STEPS * self.solver.dt),
            )
            self.solver.proxies.remove_bodies(rows)
            bodies.awake[rows] = bodies.velocity[rows] = bodies.spin[rows] = 0

    def _anticipate(self, travelling: Ints) -> RelativeMotion:
        """Finds the pairs that the expected motion brings near, and wakes what it reaches."""
        pairs = self._pairs
        while True:
            self._prediction.make()
            self._broad.cover(np.concatenate([travelling, self._prediction.colliders]))
            pairs.refresh()
            closing = RelativeMotion(
                pairs, self._stage.colliders, np.flatnonzero(pairs.solved & pairs.in_motion())
            )
            if not self.sleep.wake_struck(closing, any_travel=len(travelling) > 0):
                return closing

    def _ask(self, presolve: AskPreSolve) -> Contacts:
        asked = {
            pair_key(each.a, each.b): (each, presolve(each.a, each.b, each.touch))
            for each in self._finder.presolve_contacts(self.solver.dt)
        }
        freed = (
            side for each, surfaces in asked.values() if surfaces.skip for side in (each.a, each.b)
        )
        self.sleep.wake(self._stage.colliders.body[rows_of(freed)])
        return asked

    def _plan(self, closing: RelativeMotion) -> ToiPlan:
        pairs, dt = self._pairs, self.solver.dt
        coming, bouncing = self._finder.suspects(closing, dt)
        if skipped := list(self._skipped):
            coming, bouncing = (
                rows[~np.isin(pairs.key[rows], skipped)] for rows in (coming, bouncing)
            )
        if not len(coming) + len(bouncing):
            return ToiPlan()
        self._prediction.sharpen(np.concatenate([pairs.a[coming], pairs.b[coming]]))
        impacts = self._finder.as_they_are(bouncing) + self._finder.sweep(coming, dt)
        return plan_toi(self._stage.colliders, impacts)

    def _solve(self, plan: ToiPlan, asked: Contacts, kinematic_colliders: Ints) -> None:
        stage, solver = self._stage, self.solver
        bodies, colliders = stage.bodies, stage.colliders
        contacts = self._with_combined_friction() | asked
        for impact in plan.impacts:
            key = pair_key(impact.a, impact.b)
            contacts[key] = (
                impact,
                asked[key][1] if key in asked else contact_settings(colliders, impact.a, impact.b),
            )
        met = [(each, less_push_out(stage, solver, each, said)) for each, said in contacts.values()]
        set_materials(colliders, solver.proxies, met)
        self.impacts = plan.impacts
        advance = self._advance = ToiAdvance(stage, solver, self._prediction, plan)
        rows = advance.rows
        bounces = [each for each, said in met if said.restitution]
        start = advance.advance_to_impacts(bounces)
        hold_back_gravity(stage, solver, bounces)
        solver.push(rows, start[0], self.forces)
        overridden = bool(self.forces or asked or colliders.chooses_friction.any())
        turning = self._may_turn(rows, any_override=overridden)
        end = solver.step(rows, start, turning)
        if len(kinematic_colliders):
            keep_riders_round(stage, self._pairs, solver, kinematic_colliders, rows, start[0], end)
        solver.hold_locks(rows, start, end)
        # Exact velocities would cost as much to read as the poses did.
        put(bodies.velocity, rows, (end[0] - start[0]) / solver.dt)
        if turning.any():
            put(bodies.spin, rows, small_turns(start[1], end[1]) / solver.dt)
        advance.keep_the_rest(end)
        moved = stage.travel(
            bodies.slot[rows], *bodies.slot_pose(rows, *end), self._prediction.colliders
        )
        if len(moved) > len(self._prediction.colliders):
            solver.note_riders(moved[colliders.body[moved] == NONE])

    def _with_combined_friction(self) -> Contacts:
        """The lasting contacts whose friction may not be the geometric mean."""
        pairs, colliders = self._pairs, self._stage.colliders
        if not colliders.chooses_friction.any():
            return {}
        chosen = colliders.chooses_friction[pairs.a] | colliders.chooses_friction[pairs.b]
        near = pairs.touching | (pairs.gap <= START_GAP)
        rows = np.flatnonzero(chosen & near & pairs.solved & pairs.in_motion())
        return {
            pair_key(each.a, each.b): (
                each,
                contact_settings(colliders, each.a, each.b)._replace(restitution=0.0),
            )
            for each in self._finder.as_they_are(rows)
        }

    def _may_turn(self, rows: Ints, *, any_override: bool) -> Bools:
        """A torque, or friction from a PreSolve handler, can turn even a ball that skids."""
        bodies = self._stage.bodies
        skids = bodies.skids[rows]
        if any_override or not skids.any():
            return np.ones(len(rows), np.bool_)
        spins = bodies.spin.take(rows, axis=0)
        return ~skids | (dots(spins, spins) > _NO_SPIN**2)
