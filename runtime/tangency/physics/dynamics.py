"""Moves the dynamic bodies through one step."""

import numpy as np

from tangency.geometry.transforms import Bools, Floats, Ints, dots, small_turns
from tangency.physics.bounces import hold_back_gravity, less_push_out
from tangency.physics.broad_phase import BroadPhase
from tangency.physics.bullet import Client
from tangency.physics.columns import NONE, put, rows_of
from tangency.physics.flight import Flight
from tangency.physics.forecast import Forecast
from tangency.physics.guard import Stop, too_deep
from tangency.physics.head_start import HeadStarts, plan_head_starts
from tangency.physics.impacts import Impact, ImpactFinder
from tangency.physics.materials import PreSolve, Surfaces, set_materials, surfaces_of
from tangency.physics.narrow_phase import NarrowPhase
from tangency.physics.pairs import START_GAP, Closing, PairTable, pair_key
from tangency.physics.sleep import Sleep
from tangency.physics.solver import Solver
from tangency.physics.stage import Stage
from tangency.physics.sweep import Knot
from tangency.physics.turntables import keep_riders_round

_SLEEP_CHECK_STEPS = 8
_NO_SPIN = 1e-5

Contacts = dict[int, tuple[Impact, Surfaces]]
"""By pair key."""


class Dynamics:
    def __init__(
        self, stage: Stage, broad: BroadPhase, narrow: NarrowPhase, pairs: PairTable, client: Client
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
        self._forecast = Forecast(stage, pairs, self.solver)
        self._flight: Flight | None = None
        self._skipped: set[int] = set()
        self._steps = 0

    @property
    def vias(self) -> dict[int, Knot]:
        """Where each collider was when its body met something in this step."""
        return self._flight.vias if self._flight else {}

    def velocity(self, body: int) -> Floats:
        """A body's exact velocity and spin, as two rows. Asking changes nothing."""
        bodies = self._stage.bodies
        if (handle := int(bodies.handle[body])) != NONE:
            return self.solver.residents.velocity(handle)
        return np.array([bodies.velocity[body], bodies.spin[body]])

    def set_velocity(self, body: int, motion: Floats) -> None:
        bodies = self._stage.bodies
        motion = motion * (bodies.free_position[body], bodies.free_rotation[body])
        bodies.velocity[body], bodies.spin[body] = motion
        if (handle := int(bodies.handle[body])) != NONE:
            self.solver.residents.set_velocity(handle, *motion)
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
        return max(closing, 0) * mass * (1 + surfaces_of(colliders, a, b).restitution)

    def start_over(self) -> None:
        """Wakes everything and hands it over afresh, after a change to the settings."""
        self.solver.residents.evict_all()
        self.solver.configure()
        self.sleep.wake(np.flatnonzero(self._stage.bodies.dynamic))

    def absorb_changes(self) -> None:
        """Takes changed colliders and bodies out of Bullet, to be handed over afresh."""
        bodies, colliders, solver = self._stage.bodies, self._stage.colliders, self.solver
        rebuilt = rows_of(sorted(bodies.changed))
        solver.residents.evict_bodies(rebuilt)
        solver.residents.evict_fixed(colliders.changed | colliders.jumped)
        bodies.awake[rebuilt] = False
        bodies.velocity[rebuilt] *= bodies.free_position[rebuilt]
        bodies.spin[rebuilt] *= bodies.free_rotation[rebuilt]
        moved = rows_of(sorted(bodies.jumped - bodies.changed))
        solver.read_velocities(moved)
        solver.hand_over(moved, bodies.pose(moved))
        self._forecast.outdate()
        self.sleep.wake(np.concatenate([rebuilt, moved]))

    def step(self, presolve: PreSolve) -> None:
        solver = self.solver
        self.impacts, self._flight = [], None
        self._rest()
        solver.renew_if_over_budget()
        travelling = self._stage.colliders.moving.nonzero()[0]
        closing = self._anticipate(travelling)
        asked = self._ask(presolve) if self._pairs.has_presolve.any() else {}
        self._skipped = {key for key, (_, surfaces) in asked.items() if surfaces.skip}
        if asked and not self._forecast.is_current():
            closing = self._anticipate(travelling)
        if len(self._forecast.bodies):
            solver.admit(self._forecast.bodies)
            plan = self._plan(closing)
            colliders = self._stage.colliders
            carriers = travelling[
                colliders.in_bullet[travelling] & (colliders.body[travelling] == NONE)
            ]
            solver.drive_carriers(carriers, plan)
            solver.forbid([(each.a, each.b) for each, surfaces in asked.values() if surfaces.skip])
            self._solve(plan, asked, carriers)
        self.forces.clear()

    def guard(self, closing: Closing, *, carrying: bool) -> list[Stop]:
        """Takes back the bodies that went too deep."""
        if self._flight is None:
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
            self._flight.stop_early(stops)
        return list(stops.values())

    def _rest(self) -> None:
        self._steps += 1
        if self._steps % _SLEEP_CHECK_STEPS == 0:
            bodies, rows = (
                self._stage.bodies,
                self.sleep.drowsy(_SLEEP_CHECK_STEPS * self.solver.dt),
            )
            self.solver.residents.evict_bodies(rows)
            bodies.awake[rows] = bodies.velocity[rows] = bodies.spin[rows] = 0

    def _anticipate(self, travelling: Ints) -> Closing:
        """Finds the pairs that the expected motion brings near, and wakes what it reaches."""
        pairs = self._pairs
        while True:
            self._forecast.make()
            self._broad.cover(np.concatenate([travelling, self._forecast.colliders]))
            pairs.refresh()
            closing = Closing(
                pairs, self._stage.colliders, np.flatnonzero(pairs.solved & pairs.in_motion())
            )
            if not self.sleep.wake_struck(closing, any_travel=len(travelling) > 0):
                return closing

    def _ask(self, presolve: PreSolve) -> Contacts:
        asked = {
            pair_key(each.a, each.b): (each, presolve(each.a, each.b, each.touch))
            for each in self._finder.presolve_contacts(self.solver.dt)
        }
        freed = (
            side for each, surfaces in asked.values() if surfaces.skip for side in (each.a, each.b)
        )
        self.sleep.wake(self._stage.colliders.body[rows_of(freed)])
        return asked

    def _plan(self, closing: Closing) -> HeadStarts:
        pairs, dt = self._pairs, self.solver.dt
        coming, bouncing = self._finder.suspects(closing, dt)
        if skipped := list(self._skipped):
            coming, bouncing = (
                rows[~np.isin(pairs.key[rows], skipped)] for rows in (coming, bouncing)
            )
        if not len(coming) + len(bouncing):
            return HeadStarts()
        self._forecast.sharpen(np.concatenate([pairs.a[coming], pairs.b[coming]]))
        impacts = self._finder.as_they_are(bouncing) + self._finder.sweep(coming, dt)
        return plan_head_starts(self._stage.colliders, impacts)

    def _solve(self, plan: HeadStarts, asked: Contacts, carriers: Ints) -> None:
        stage, solver = self._stage, self.solver
        bodies, colliders = stage.bodies, stage.colliders
        contacts = self._with_combined_friction() | asked
        for impact in plan.impacts:
            key = pair_key(impact.a, impact.b)
            contacts[key] = (
                impact,
                asked[key][1] if key in asked else surfaces_of(colliders, impact.a, impact.b),
            )
        met = [(each, less_push_out(stage, solver, each, said)) for each, said in contacts.values()]
        set_materials(colliders, solver.residents, met)
        self.impacts = plan.impacts
        flight = self._flight = Flight(stage, solver, self._forecast, plan)
        rows = flight.rows
        bounces = [each for each, said in met if said.restitution]
        start = flight.advance_to_impacts(bounces)
        hold_back_gravity(stage, solver, bounces)
        solver.push(rows, start[0], self.forces)
        overridden = bool(self.forces or asked or colliders.chooses_friction.any())
        turning = self._may_turn(rows, any_override=overridden)
        end = solver.step(rows, start, turning)
        if len(carriers):
            keep_riders_round(stage, self._pairs, solver, carriers, rows, start[0], end)
        solver.hold_locks(rows, start, end)
        # Exact velocities would cost as much to read as the poses did.
        put(bodies.velocity, rows, (end[0] - start[0]) / solver.dt)
        if turning.any():
            put(bodies.spin, rows, small_turns(start[1], end[1]) / solver.dt)
        flight.keep_the_rest(end)
        moved = stage.travel(
            bodies.slot[rows], *bodies.slot_pose(rows, *end), self._forecast.colliders
        )
        if len(moved) > len(self._forecast.colliders):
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
                surfaces_of(colliders, each.a, each.b)._replace(restitution=0.0),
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
