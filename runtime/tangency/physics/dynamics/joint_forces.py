"""The forces of the joints that Bullet lacks: ropes, and a Ball's cone, spring and motor."""

import math
from typing import Final, final

from tangency.kernel.vectors import (
    Vec,
    add,
    add_scaled,
    cross,
    diagonal,
    dot,
    from_rotation_vector,
    is_zero,
    length,
    multiply,
    neg,
    rotate,
    scale,
    solve,
    sub,
    to_local,
    to_world,
    turn_between,
    unit,
    unrotate,
    zero,
)
from tangency.physics.bullet.proxies import finite_inertia
from tangency.physics.bullet.solver import Solver
from tangency.physics.state.objects import Body, Joint

_MOST_ITERATIONS: Final = 100
_SETTLED: Final = 1e-6
"""Metres. Ropes are solved once no iteration moves an end by this."""
_EASE_BACK: Final = 0.3
"""The share of a rope's stretch that a step undoes. More would make it spring back."""
_FASTEST_EASE: Final = 4.0
"""Metres a second, as after a teleport."""
_MOST_SWING: Final = 0.5
"""The sine of the widest swing in a step that a pull allows for. Past that the rope stretches."""


@final
class _Motion:
    """Where a body is heading in this step, with the ropes' pulls so far."""

    def __init__(self, body: Body, solver: Solver) -> None:
        velocity, spin = solver.proxies.velocity(body)
        force = add_scaled(body.force, solver.gravity, body.mass * body.gravity_scale)
        self.body = body
        self.velocity = add(velocity, body.velocity_from(scale(force, solver.dt)))
        self.spin = add(spin, body.spin_from(scale(body.torque, solver.dt)))


@final
class _End:
    def __init__(self, point: Vec, motion: _Motion | None, carried: Vec) -> None:
        self.point = point
        self.motion = motion
        self.carried = carried
        """How far it goes in the step, if it is not on a dynamic body."""

    def next_point(self, dt: float) -> Vec:
        motion = self.motion
        if motion is None:
            return add(self.point, self.carried)
        arm = sub(self.point, motion.body.pose()[0])
        return add_scaled(self.point, add(motion.velocity, cross(motion.spin, arm)), dt)

    def give(self, way: Vec) -> float:
        return 0.0 if self.motion is None else self.motion.body.inverse_mass_at(self.point, way)

    def pull(self, force: Vec, dt: float) -> None:
        motion = self.motion
        if motion is not None:
            body = motion.body
            torque = cross(sub(self.point, body.pose()[0]), force)
            body.force, body.torque = add(body.force, force), add(body.torque, torque)
            motion.velocity = add(motion.velocity, body.velocity_from(scale(force, dt)))
            motion.spin = add(motion.spin, body.spin_from(scale(torque, dt)))


@final
class _Rope:
    def __init__(self, joint: Joint, own: _End, far: _End, dt: float) -> None:
        self.joint, self.own, self.far = joint, own, far
        span = sub(own.point, far.point)
        self.span = length(span)
        # A pull along the present line keeps energy, but cannot hold an end that whips round.
        coming = unit(sub(own.next_point(dt), far.next_point(dt)))
        is_steady = self.span > 1e-9 and length(sub(coming, unit(span))) < _MOST_SWING / 2.0
        self.way = unit(span) if is_steady else coming
        self.give = own.give(self.way) + far.give(self.way)
        limit = max(joint.high, 0.0)
        eased = min(max(self.span - limit, 0.0) * _EASE_BACK, _FASTEST_EASE * dt)
        self.longest = max(self.span - eased, limit)
        self.tension = 0.0

    def tighten(self, force: float, dt: float) -> None:
        self.own.pull(scale(self.way, -force), dt)
        self.far.pull(scale(self.way, force), dt)


def pull_ropes(joints: list[Joint], solver: Solver) -> None:
    """Finds the tensions with which each rope ends the step within its length."""
    dt, motions = solver.dt, dict[Body, _Motion]()
    ropes: list[_Rope] = []
    for joint in joints:
        rope = _Rope(
            joint, _end(joint, True, motions, solver), _end(joint, False, motions, solver), dt
        )
        if rope.give > 0.0 and not is_zero(rope.way):
            ropes.append(rope)
    springs = [_stretch(rope, dt) for rope in ropes]
    for rope in ropes:
        rope.tension = rope.joint.tension
        rope.tighten(rope.tension, dt)
    for _ in range(_MOST_ITERATIONS):
        if max([_relax(rope, dt) for rope in ropes], default=0.0) < _SETTLED:
            break
    for rope, spring in zip(ropes, springs, strict=True):
        rope.joint.tension, rope.joint.force = rope.tension, rope.tension + spring


def measure_rope(joint: Joint, dt: float) -> None:
    span = length(sub(joint.frame_on(True)[0], joint.frame_on(False)[0]))
    travel = span - length(sub(joint.rope_end, joint.anchor))
    joint.position, joint.rate = travel, (travel - joint.position) / dt


def drive_ball(joint: Joint, dt: float) -> None:
    """Its cone, spring, damping and motor, as torques no stronger than a step can follow."""
    record, own, far = joint.record, joint.own, joint.far
    frame, axis = joint.frame_on(False), rotate(joint.slot.pose[1], joint.axis)
    rest = multiply(frame[1], from_rotation_vector(scale(joint.axis, record.target * joint.unit)))
    strain = turn_between(rest, joint.slot.pose[1])
    spin = sub(zero() if own is None else own.spin, zero() if far is None else far.spin)
    torque = zero()
    if record.limits is not None:
        outward = unit(cross(rotate(frame[1], joint.axis), axis))
        excess = dot(spin, outward) - (max(joint.high, 0.0) - joint.position) / dt
        torque = scale(outward, -max(excess, 0.0) * _inertia(joint, outward) / dt)
    if record.stiffness > 0.0:
        stiffness = min(record.stiffness, _inertia(joint, unit(strain)) / (dt * dt))
        torque = add_scaled(torque, strain, -stiffness)
    if record.damping > 0.0:
        torque = add_scaled(torque, spin, -min(record.damping, _inertia(joint, unit(spin)) / dt))
    if record.motor_force > 0.0:
        wanted = (record.motor_speed * joint.unit - dot(spin, axis)) * _inertia(joint, axis) / dt
        torque = add_scaled(torque, axis, min(max(wanted, -record.motor_force), record.motor_force))
    if own is not None:
        own.torque = add(own.torque, torque)
    if far is not None:
        far.torque = add(far.torque, neg(torque))


def _inertia(joint: Joint, about: Vec) -> float:
    """The least that the two sides can have. A mounted body turns about the anchor."""
    bodies = joint.bodies()
    if len(bodies) == 1:
        body, (centre, axes) = bodies[0], bodies[0].pose()
        arm, own = unrotate(axes, sub(centre, joint.frame_on(True)[0])), unrotate(axes, about)
        x, y, z = diagonal(
            add_scaled(finite_inertia(body), (1.0, 1.0, 1.0), body.mass * dot(arm, arm))
        )
        moment = scale(arm, -body.mass)
        tensor = (
            add_scaled(x, moment, arm[0]),
            add_scaled(y, moment, arm[1]),
            add_scaled(z, moment, arm[2]),
        )
        give = dot(own, solve(tensor, own))
    else:
        give = sum([dot(about, body.spin_from(about)) for body in bodies], 0.0)
    return 1.0 / give if give > 0.0 else 0.0


def _end(joint: Joint, is_own: bool, motions: dict[Body, _Motion], solver: Solver) -> _End:
    body, point = joint.own if is_own else joint.far, joint.frame_on(is_own)[0]
    if body is None:
        before = to_world(joint.support_at(0.0), to_local(joint.support_at(1.0), point))
        return _End(before, None, sub(point, before))
    if body not in motions:
        motions[body] = _Motion(body, solver)
    return _End(point, motions[body], zero())


def _stretch(rope: _Rope, dt: float) -> float:
    """Applies the force of a rope that has a spring, which pulls once it is past its target."""
    joint, most = rope.joint, 1.0 / (rope.give * dt)
    record, stretch = joint.record, joint.position - joint.record.target
    force = min(record.stiffness, most / dt) * stretch + min(record.damping, most) * joint.rate
    force = max(force, 0.0) if stretch > 0.0 else 0.0
    rope.tighten(force, dt)
    return force


def _relax(rope: _Rope, dt: float) -> float:
    """Returns how far it has moved the ends."""
    reach = rope.give * dt * dt
    span, longest = sub(rope.own.next_point(dt), rope.far.next_point(dt)), rope.longest
    along = dot(span, rope.way)
    aside = min(dot(span, span) - along * along, (_MOST_SWING * longest) ** 2)
    change = max((along - math.sqrt(max(longest * longest - aside, 0.0))) / reach, -rope.tension)
    rope.tension += change
    rope.tighten(change, dt)
    return abs(change) * reach
