"""The part that joints have in a step."""

from typing import Final, final

from tangency.kernel.vectors import cross, dot, length, neg, rotate, sub, turn_between
from tangency.physics.bullet.solver import Solver
from tangency.physics.dynamics.joint_forces import drive_ball, measure_rope, pull_ropes
from tangency.physics.dynamics.sleep import Sleep
from tangency.physics.state.articulation import Articulation, Link
from tangency.physics.state.objects import BALL, ROPE, SLIDER, Body, Joint
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.physics.state.transforms import depth

_IN_PLACE: Final = 1e-9
_AT_LIMIT: Final = 1e-3
"""Metres or radians."""
_STALLED: Final = 0.1
"""A motor that runs at less than this share of its speed lets its bodies sleep."""


@final
class Jointed:
    """Owns the articulations, and knows which of them and of the joints are awake."""

    def __init__(self, state: PhysicsScene, solver: Solver, sleep: Sleep) -> None:
        self.of: dict[Body, Articulation] = {}
        self.awake: list[Articulation] = []
        self.broken: list[Joint] = []
        self._state = state
        self._solver = solver
        self._sleep = sleep
        self._joints: list[Joint] = []
        self._mounts: list[Joint] = []
        """Those that hold a body to a slot, which may move."""

    def absorb_edits(self) -> None:
        """Lays out anew the articulations that have changed, and closes their joints."""
        state, joints = self._state, self._state.joints
        for joint in joints.tuned:
            self._wake(joint)
        for joint in joints.disturbed:
            joint.follow_support()
            joint.follow_support()
            for body in joint.bodies() if joint.is_live else []:
                state.changed_bodies[body] = None
        if joints.disturbed:
            self._mounts = [x for x in joints.every() if x.is_live and x.support() is not None]
        jumped = [body for body in state.poses.jumped_bodies if body.joints]
        bodies = jumped + [body for body in state.changed_bodies if body.joints or body.group]
        for body in list(bodies):
            bodies += self._dissolve(body)
        for body in bodies:
            state.changed_bodies[body] = None
            if not body.group and any(joint.kind != ROPE for joint in body.joints):
                self._assemble(body, jumped)

    def follow_mounts(self) -> None:
        for joint in self._mounts:
            if joint.is_live and joint.follow_support():
                self._wake(joint)
                group = None if joint.kind == ROPE else self.of[joint.bodies()[0]]
                for tree in group.trees if group is not None else []:
                    if group is not None and tree.mount is joint and not tree.is_driven:
                        self._solver.multibodies.remove(group)
                        tree.is_driven = True

    def put_to_sleep(self, body: Body) -> None:
        if body.group:
            self._solver.multibodies.remove(self.of[body])
        for joint in body.joints:
            joint.rate = body.borne_mass = body.borne_inertia = 0.0

    def begin(self) -> None:
        """Hands over what is awake, and adds the forces that Bullet lacks."""
        self.awake, self._joints = [], []
        if not self._state.joints.by_slot:
            return
        for body in self._sleep.awake:
            if body.group and body.group[0] is body:
                self.awake.append(self.of[body])
                self._solver.multibodies.add(self.awake[-1])
            for joint in body.joints:
                if joint.own is body or joint.own is None:
                    self._joints.append(joint)
        for joint in self._joints:
            if joint.kind == BALL:
                drive_ball(joint, self._solver.dt)
        ropes = [joint for joint in self._joints if joint.kind == ROPE]
        if ropes:
            pull_ropes(ropes, self._solver)

    def load(self) -> None:
        """One that is about to hit something is moved up to the impact as a whole."""
        solver = self._solver
        for group in self.awake:
            time = group.bodies[0].toi
            if time > 0.0:
                for body in group.bodies:
                    body.end = body.solved_from
                group.close(group.bodies, time)
                for body in group.bodies:
                    body.via = body.solved_from = body.end
            for tree in group.trees:
                if tree.mount is not None:
                    _brace(tree.links[0], tree.mount, self._state.step_count)
            solver.multibodies.load(group, solver.gravity, solver.dt)

    def end(self) -> None:
        for joint in self._joints:
            record = joint.record
            if joint.kind == ROPE:
                measure_rope(joint, self._solver.dt)
            elif _is_running(joint):
                self._wake(joint)
            if record.break_force is not None and joint.force > record.break_force:
                self.broken.append(joint)
        self._joints = []

    def _wake(self, joint: Joint) -> None:
        if joint.is_live:
            self._sleep.wake(joint.own)
            self._sleep.wake(joint.far)

    def _dissolve(self, body: Body) -> list[Body]:
        """Returns the bodies that it was joined with."""
        bodies = body.group
        if bodies:
            self._solver.multibodies.remove(self.of[body])
        for each in bodies:
            each.group = []
            del self.of[each]
        return bodies

    def _assemble(self, first: Body, jumped: list[Body]) -> None:
        """The rest follow a body that was teleported, and it goes as near as its mounts allow."""
        group = Articulation(first)
        for body in group.bodies:
            self.of[body], self._state.changed_bodies[body] = group, None
            body.group, body.end = group.bodies, body.pose()
        for joint in [joint for body in group.bodies for joint in body.joints]:
            if joint.kind not in (BALL, ROPE):
                joint.set_position(joint.position)
        group.close([] if group.ghosts else jumped, 1.0)
        for body in sorted(group.bodies, key=_depth):
            now = body.pose()
            if (
                length(sub(now[0], body.end[0])) + length(turn_between(now[1], body.end[1]))
                > _IN_PLACE
            ):
                self._state.teleport(body.slot, body.slot_pose_at(body.end))


def _brace(link: Link, joint: Joint, step: int) -> None:
    """A body at its limit bears the mass of what presses it there.

    A light one, squeezed between its limit and a heavy load, would take the solver too long.
    """
    body, at_high = link.body, joint.position > joint.high - _AT_LIMIT
    if (
        body is None
        or joint.kind == BALL
        or not (at_high or joint.position < joint.low + _AT_LIMIT)
    ):
        return
    anchor, axes = link.frame()
    axis, loads = rotate(axes, link.axis if at_high else neg(link.axis)), dict[Body, None]()
    for part in body.parts:
        for pair in part.pairs:
            other = pair.other(part).body
            if other is not None and pair.solved and (pair.touching or pair.struck_at == step):
                way = axis if joint.kind == SLIDER else cross(axis, sub(other.pose()[0], anchor))
                if dot(way, pair.normal_toward(part, pair.normal)) < 0.0:
                    return
                loads[other] = None
    for load in loads:
        body.bear(load.mass, load.pose()[0])


def _is_running(joint: Joint) -> bool:
    speed = abs(joint.record.motor_speed) * joint.unit
    return joint.record.motor_force > 0.0 and abs(joint.rate) > _STALLED * speed > 0.0


def _depth(body: Body) -> int:
    return depth(body.slot)
