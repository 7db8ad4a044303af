"""The awake bodies' motion through one step: straight on, or by way of an impact."""

import numpy as np

from tangency.geometry.transforms import (
    Floats,
    angles_between,
    blend,
    conjugate,
    dots,
    floats,
    from_rotation_vector,
    lengths,
    multiply,
    rotate,
)
from tangency.physics.bullet.solver import Solver
from tangency.physics.collision.impacts import SLOWEST_BOUNCE, Impact
from tangency.physics.collision.time_of_impact import Knot
from tangency.physics.collision.toi_plan import ToiPlan
from tangency.physics.collision.tunnelling import Stop
from tangency.physics.dynamics.prediction import MotionPrediction
from tangency.physics.state.columns import NONE, joined, rows_of
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.physics.state.transforms import Pose


class ToiAdvance:
    """Poses here are those of the centres of mass, in the order of `rows`."""

    def __init__(
        self, stage: PhysicsScene, solver: Solver, prediction: MotionPrediction, plan: ToiPlan
    ) -> None:
        self.rows = prediction.bodies
        self.start = self.via = stage.bodies.pose(self.rows)
        self.times = np.zeros(len(self.rows))
        self.vias: dict[int, Knot] = {}
        self._stage = stage
        self._solver = solver
        self._prediction = prediction
        self._plan = plan
        self._early = rows_of(sorted(row for row in plan.bodies if stage.bodies.awake[row]))
        self._index = np.searchsorted(self.rows, self._early)
        self._leads = self._pulls = np.zeros((0, 3))

    def advance_to_impacts(self, bounces: list[Impact]) -> Pose:
        """Moves bodies up to their impacts, and returns the poses that the solver starts from."""
        bodies, rows, index, dt = self._stage.bodies, self._early, self._index, self._solver.dt
        if not len(rows):
            return self.start
        self.times[index] = [self._plan.bodies[row] for row in rows.tolist()]
        times = self.times[index, None]
        self._leads = floats([self._plan.leads.get(row, np.zeros(3)) for row in rows.tolist()])
        centres, axes = self.via = self.start[0].copy(), self.start[1].copy()
        centres[index] += self._prediction.shift_of(rows) * times
        axes[index] = multiply(from_rotation_vector(bodies.spin[rows] * times * dt), axes[index])
        # A stored velocity is that of half a step ago. A bounce must reflect that of the impact.
        self._pulls = self._pulls_into(bounces)
        bodies.velocity[rows] += self._pulls * (times + 0.5)
        ahead = centres.copy()
        ahead[index] += self._leads
        self._solver.hand_over(rows, (ahead[index], axes[index]))
        return ahead, axes

    def keep_the_rest(self, end: Pose) -> None:
        """Cuts the motion after an impact, in `end`, to the part of the step that was left."""
        bodies, rows, index = self._stage.bodies, self._early, self._index
        if not len(rows):
            return
        times, (centres, axes) = (
            np.minimum(self.times[index], 1),
            (part[index] for part in self.via),
        )
        end[0][index] = centres + (end[0][index] - self._leads - centres) * (1 - times[:, None])
        end[1][index] = blend(axes, end[1][index], 1 - times)
        self._solver.read_velocities(rows)
        bodies.velocity[rows] += self._pulls * (0.5 - self.times[index, None])
        self.times[index] = times
        self._solver.hand_over(rows, (end[0][index], end[1][index]))
        self._note_vias(end)

    def stop_early(self, stops: dict[int, Stop]) -> None:
        """Takes bodies back along their paths, to the given shares of the step."""
        bodies, rows = self._stage.bodies, rows_of(sorted(stops))
        centres, axes = bodies.pose(rows)
        for i, (row, index) in enumerate(
            zip(rows.tolist(), np.searchsorted(self.rows, rows), strict=True)
        ):
            time, via_time = stops[row].time, self.times[index]
            origin, goal = (self.via[0][index], self.via[1][index]), (centres[i], axes[i])
            share = (time - via_time) / max(1 - via_time, 1e-9)
            if time < via_time:
                origin, goal, share = (
                    (self.start[0][index], self.start[1][index]),
                    (origin[0].copy(), origin[1].copy()),
                    time / via_time,
                )
                for collider in bodies.colliders[row].tolist():
                    self.vias.pop(collider, None)
                self.via[0][index], self.via[1][index], self.times[index] = *origin, 0
            centres[i], axes[i] = (
                origin[0] + (goal[0] - origin[0]) * share,
                blend(origin[1], goal[1], share),
            )
        self._solver.read_velocities(rows)
        times, walls, sweeps = map(floats, zip(*(stops[row] for row in rows.tolist()), strict=True))
        centres += walls * (sweeps * (1 - times))[:, None]
        lag = sweeps / self._solver.dt - dots(bodies.velocity[rows], walls)
        bodies.velocity[rows] += walls * np.maximum(lag, 0)[:, None]
        self._solver.hand_over(rows, (centres, axes))
        self._stage.travel(bodies.slot[rows], *bodies.slot_pose(rows, centres, axes))

    def _pulls_into(self, bounces: list[Impact]) -> Floats:
        """For each body, one step's gravity along the normal of its bounce off a solid."""
        bodies, solver = self._stage.bodies, self._solver
        pulls = np.zeros((len(self._early), 3))
        for impact in bounces:
            first, second = self._stage.colliders.body[[impact.a, impact.b]]
            row = max(first, second)
            if min(first, second) == NONE and self._plan.bodies.get(row) == impact.touch.time:
                normal = floats(impact.touch.normal)
                pull = normal @ solver.gravity * bodies.gravity_scale[row] * solver.dt
                if abs(normal @ bodies.velocity[row]) > SLOWEST_BOUNCE + 1.5 * abs(pull):
                    pulls[np.searchsorted(self._early, row)] = (
                        normal * pull * bodies.free_position[row]
                    )
        return pulls

    def _note_vias(self, end: Pose) -> None:
        colliders = self._stage.colliders
        rows = joined(self._stage.bodies.colliders[self._early])
        index = np.searchsorted(self.rows, colliders.body[rows])
        times, start, via = self.times[index], self.start[0][index], self.via[0][index]
        turns = multiply(self.via[1][index], conjugate(self.start[1][index]))
        arms = colliders.start_position[rows] - start
        positions, rotations = (
            via + rotate(turns, arms),
            multiply(turns, colliders.start_rotation[rows]),
        )
        knots = zip(times.tolist(), positions.tolist(), rotations.tolist(), strict=True)
        self.vias = dict(zip(rows.tolist(), knots, strict=True))
        straight = start + (end[0][index] - start) * times[:, None]
        turned = angles_between(self.via[1][index], self.start[1][index])
        colliders.detour[rows] = lengths(via - straight) + 2 * turned * (
            lengths(arms) + colliders.reach[rows]
        )
