"""Moves the dynamic bodies through one step."""

import math
from typing import Final, final

from tangency.kernel.cast import is_hit
from tangency.kernel.vectors import (
    Pose,
    Vec,
    add,
    compose,
    is_zero,
    length,
    relative,
    scale,
    sub,
    times,
    turn_between,
    turned,
    zero,
)
from tangency.physics.bullet.bounces import hold_back_gravity, take_out_push
from tangency.physics.bullet.client import Client
from tangency.physics.bullet.locks import hold_locks
from tangency.physics.bullet.materials import set_materials
from tangency.physics.bullet.sinking import SLOP, lift
from tangency.physics.bullet.solver import Solver
from tangency.physics.bullet.turntables import keep_riders_round
from tangency.physics.collision import impacts
from tangency.physics.collision.pair_cache import PairCache, is_seen_by_solver, measure
from tangency.physics.collision.tunnelling import Stop, too_deep
from tangency.physics.contact_settings import START_GAP
from tangency.physics.dynamics import toi_advance
from tangency.physics.dynamics.jointed import Jointed
from tangency.physics.dynamics.presolve import PreSolving, use_materials
from tangency.physics.dynamics.sleep import Sleep
from tangency.physics.state.articulation import Articulation
from tangency.physics.state.objects import Body, Pair
from tangency.physics.state.physics_scene import PhysicsScene

_SLEEP_CHECK_STEPS: Final = 8
_MOST_TURN: Final = math.pi / 4.0
"""Bullet turns a body no farther than this in a step."""
_MOST_LIFTS: Final = 4


@final
class Dynamics:
    """Owns the solver and sleep, and what is done to the bodies before and after Bullet's step."""

    def __init__(
        self, state: PhysicsScene, pairs: PairCache, presolving: PreSolving, client: Client
    ) -> None:
        self.solver = Solver(state, client)
        self.sleep = Sleep()
        self.jointed = Jointed(state, self.solver, self.sleep)
        self._state = state
        self._pairs = pairs
        self._presolving = presolving

    def set_velocity(self, body: Body, velocity: Vec, spin: Vec) -> None:
        body.velocity = times(velocity, body.free_position)
        body.spin = times(spin, body.free_rotation)
        self.solver.proxies.write_velocity(body, body.velocity, body.spin)
        if not (is_zero(body.velocity) and is_zero(body.spin)):
            self.sleep.wake(body)

    def start_over(self) -> None:
        """Wakes everything and hands it over afresh, after a change to the settings."""
        self.solver.remove_all()
        self.solver.configure()
        for body in self._state.dynamic_bodies:
            self.sleep.wake(body)

    def absorb_changes(self) -> None:
        """Takes changed colliders and bodies out of Bullet, to be handed over afresh."""
        state, proxies = self._state, self.solver.proxies
        for body in state.changed_bodies:
            proxies.remove_body(body)
            body.awake = False
            body.velocity = times(body.velocity, body.free_position)
            body.spin = times(body.spin, body.free_rotation)
        self.sleep.forget_sleepers()
        for collider in state.changed | state.poses.jumped:
            proxies.remove_solid(collider)
        self.solver.prepare_meshes(list(state.changed), None)
        for body in state.changed_bodies | state.poses.jumped_bodies:
            proxies.read_velocity(body)
            proxies.place(body, body.pose())
            self.sleep.wake(body)

    def step(self) -> None:
        solver, sleep = self.solver, self.sleep
        if self._state.step_count % _SLEEP_CHECK_STEPS == 0:
            self._put_to_sleep()
        solver.renew_if_over_budget()
        if not self._state.dynamic_bodies:
            return
        self.jointed.follow_mounts()
        pairs = self._predict(0)
        predicted = len(sleep.awake)
        asked = self._presolving.ask_all(self._pairs)
        for pair in asked:
            if pair.skip:
                sleep.wake(pair.a.body)
                sleep.wake(pair.b.body)
        if len(sleep.awake) > predicted:
            pairs = self._predict(predicted)
        if sleep.awake:
            self.jointed.begin()
            solver.add_proxies(sleep.awake, pairs)
            self._solve(pairs, self._find_impacts(pairs, asked))
            self._correct()
            self.jointed.end()

    def _put_to_sleep(self) -> None:
        for body in self.sleep.drowsy(_SLEEP_CHECK_STEPS * self.solver.dt):
            self.solver.proxies.remove_body(body)
            self.jointed.put_to_sleep(body)
            body.velocity = body.spin = body.force = body.torque = zero()
            body.awake = False
        self.sleep.forget_sleepers()

    def _predict(self, done: int) -> list[Pair]:
        """Finds the pairs that the expected motion brings near, and wakes what it reaches."""
        while True:
            for body in self.sleep.awake[done:]:
                body.start, body.is_falling = body.pose(), not _is_held(body)
                body.toi, body.is_corrected, body.is_exact = -1.0, False, False
                self._expect(body)
            done, pairs = len(self.sleep.awake), self._pairs.for_solver()
            self.sleep.wake_struck(pairs)
            if len(self.sleep.awake) == done:
                return pairs

    def _expect(self, body: Body) -> None:
        centre = add(body.start[0], toi_advance.predicted_displacement(body, self.solver))
        turn = scale(body.spin, self.solver.dt)
        if length(turn) > _MOST_TURN:
            turn = scale(turn, _MOST_TURN / length(turn))
        end = centre, turned(body.start[1], turn)
        for collider in body.colliders:
            self._state.poses.expect(
                collider, compose(end, relative(body.start, collider.start)), centre
            )

    def _find_impacts(self, pairs: list[Pair], asked: list[Pair]) -> list[Pair]:
        """Returns the pairs that have a friction or a restitution of their own in this step."""
        step, dt = self._state.step_count, self.solver.dt
        coming: list[Pair] = []
        met: list[Pair] = []
        special = asked.copy()
        for pair in pairs:
            if not pair.solved or pair.skip:
                continue
            if impacts.may_bounce(pair, dt):
                pair.hit, pair.struck_at = impacts.hit_at_start(pair), step
                self._give_materials(pair, special)
            elif _has_own_friction(pair) and self._give_materials(pair, special):
                pair.hit, pair.restitution = impacts.hit_at_start(pair), 0.0
            if impacts.may_collide(pair):
                coming.append(pair)
                self._sharpen(pair.a.body)
                self._sharpen(pair.b.body)
        for pair in coming:
            hit = impacts.next_impact(pair)
            if is_hit(hit):
                pair.hit = hit
                met.append(pair)
        for pair in sorted(met, key=_time):
            if impacts.schedule(pair):
                pair.struck_at = step
                if not self._give_materials(pair, special) and pair.asked_at != step:
                    use_materials(pair)
        return special

    def _give_materials(self, pair: Pair, special: list[Pair]) -> bool:
        step = self._state.step_count
        if step in (pair.asked_at, pair.special_at):
            return False
        pair.special_at = step
        use_materials(pair)
        special.append(pair)
        return True

    def _sharpen(self, body: Body | None) -> None:
        """Predicts from the exact velocity, in place of the estimate."""
        if body is not None and body.awake and not body.is_exact:
            self.solver.proxies.read_velocity(body)
            body.is_exact = True
            self._expect(body)

    def _solve(self, pairs: list[Pair], special: list[Pair]) -> None:
        solver, awake = self.solver, self.sleep.awake
        bounces = [pair for pair in special if pair.restitution > 0.0]
        for pair in bounces:
            take_out_push(solver, pair)
            toi_advance.note_pull(pair, solver)
        set_materials(solver.proxies, special)
        for body in awake:
            body.solved_from, body.start_velocity = body.start, body.velocity
            if body.toi > 0.0:
                toi_advance.advance_to_impact(body, solver)
        hold_back_gravity(solver, bounces)
        solver.pads.place(pairs, self._state.step_count, solver.gravity, solver.dt)
        driven = solver.drive_solids()
        groups = self.jointed.awake
        free = [body for body in awake if not body.group] if groups else awake
        for body in free:
            solver.apply_forces(body, body.solved_from[0])
        self.jointed.load()
        solver.step(free)
        for group in groups:
            solver.multibodies.unload(group, solver.dt)
        for solid in driven:
            keep_riders_round(solid)
        for body in free:
            if body.locked:
                hold_locks(solver, body, self._state.step_count)
        for body in free:
            self._finish(body)
        for group in groups:
            self._finish_group(group)

    def _finish_group(self, group: Articulation) -> None:
        is_corrected = False
        for body in group.bodies:
            is_corrected = is_corrected or body.is_corrected or body.toi > 0.0
            if body.toi > 0.0:
                toi_advance.keep_the_rest(body, self.solver.dt)
            body.force, body.torque = zero(), zero()
            body.borne_mass = body.borne_inertia = 0.0
        if is_corrected:
            group.close(group.bodies, 1.0)
        for body in group.bodies:
            self._travel(body, body.end)

    def _stop_group(self, group: Articulation, stops: dict[Body, Stop]) -> None:
        """All of its bodies stop when the first of them must."""
        time = min([stops[body].time for body in group.bodies if body in stops])
        for body in group.bodies:
            stop = stops.get(body)
            if stop is None or stop.time > time:
                stop = Stop(time, zero(), 0.0)
            body.end = toi_advance.stopped_early(body, stop, self.solver.dt)
        group.close(group.bodies, 1.0)
        for body in group.bodies:
            self._travel(body, body.end)

    def _finish(self, body: Body) -> None:
        """Takes the solver's result, and moves the body's slot there."""
        solver = self.solver
        if body.toi > 0.0 or body.locked or body.is_corrected:
            solver.proxies.read_velocity(body)
            if body.toi > 0.0:
                toi_advance.keep_the_rest(body, solver.dt)
            self._move(body, body.end)
        else:
            # Exact velocities would cost as much to read as the poses did.
            body.velocity = scale(sub(body.end[0], body.start[0]), 1.0 / solver.dt)
            body.solved_velocity = body.velocity
            body.spin = scale(turn_between(body.start[1], body.end[1]), 1.0 / solver.dt)
            self._travel(body, body.end)
        if not (is_zero(body.force) and is_zero(body.torque)):
            body.force, body.torque, body.is_corrected = zero(), zero(), True

    def _correct(self) -> None:
        """Takes back the bodies that went too deep, and lifts out those that sank."""
        pairs = self._pairs.for_solver()
        # A body that a kinematic solid took along may then be too deep in something else.
        for carrying in (True, False):
            stops = too_deep(pairs, self._state.step_count, carrying)
            for body, stop in stops.items():
                if not body.group:
                    self.solver.proxies.read_velocity(body)
                    self._move(body, toi_advance.stopped_early(body, stop, self.solver.dt))
            for group in {self.jointed.of[body]: None for body in stops if body.group}:
                self._stop_group(group, stops)
            if stops:
                pairs = self._pairs.for_solver()
            if not any(stop.sweep > 0.0 for stop in stops.values()):
                break
        for pair in pairs:
            if pair.may_sink and not pair.skip and pair.end_gap() < -SLOP:
                self._lift(pair)

    def _lift(self, pair: Pair) -> None:
        part = pair.b if pair.a.body is None else pair.a
        body = part.body
        measure(pair)
        if body is None or not body.awake or pair.gap >= -SLOP - pair.slack():
            return
        self.solver.proxies.read_velocity(body)
        for _ in range(_MOST_LIFTS):
            self._travel(body, lift(pair, part, body, self.solver.dt))
            measure(pair)
            if pair.gap >= min(pair.lower, -SLOP):
                break
        self._move(body, body.pose())

    def _move(self, body: Body, pose: Pose) -> None:
        """Moves a body in Bullet too. Its velocity must be exact."""
        body.is_corrected = True
        self.solver.proxies.place(body, pose)
        self._travel(body, pose)

    def _travel(self, body: Body, pose: Pose) -> None:
        self._state.poses.travel(body.slot, body.slot_pose_at(pose), pose[0])


def _time(pair: Pair) -> float:
    return pair.hit[0]


def _has_own_friction(pair: Pair) -> bool:
    """Whether it is a lasting contact whose friction may not be the geometric mean."""
    is_chosen = pair.a.chooses_friction or pair.b.chooses_friction
    return is_chosen and (pair.touching or pair.gap <= START_GAP)


def _is_held(body: Body) -> bool:
    if body.group:
        return True
    for part in body.parts:
        for pair in part.pairs:
            if pair.solved and is_seen_by_solver(pair):
                return True
    return False
