"""The limits, motor and spring of a joint that is a link of a multibody."""

import math
from typing import Final

from tangency.kernel.vectors import cross, dot, length, times, unrotate
from tangency.physics.bullet.client import Client
from tangency.physics.bullet.proxies import finite_inertia
from tangency.physics.state.articulation import Link, Tree
from tangency.physics.state.objects import BALL, FIXED, HINGE, Body, Joint

_NO_LIMIT: Final = 1e12
_INSIDE: Final = 2e-4
"""Metres or radians. Bullet holds a limit only once it is passed, so gets one this far inside."""


def drive(client: Client, tree: Tree, link: Link, is_simple: bool, dt: float) -> None:
    joint = link.joint
    assert joint is not None
    record = joint.record
    if link.record is not record:
        link.record = record
        _configure(client, tree, link, joint, is_simple)
    if joint.kind not in (BALL, FIXED) and (record.stiffness > 0.0 or record.damping > 0.0):
        _spring(client, tree, link, joint, dt)


def _configure(client: Client, tree: Tree, link: Link, joint: Joint, is_simple: bool) -> None:
    api, record, at = client.api, joint.record, (tree.handle, link.index)
    if not link.has_sensor and (record.break_force is not None or not is_simple):
        link.has_sensor = True
        client.call("enableJointForceTorqueSensor", *at, True)
    if joint.kind == BALL:
        client.call(
            "setJointMotorControlMultiDof", *at, api.POSITION_CONTROL, (0, 0, 0, 1), force=(0, 0, 0)
        )
    if joint.kind in (BALL, FIXED):
        return
    _set_motor(client, tree, link, record.motor_speed * joint.unit, record.motor_force)
    inside = min(_INSIDE, (joint.high - joint.low) / 2.0)
    low, high = max(joint.low + inside, -_NO_LIMIT), min(joint.high - inside, _NO_LIMIT)
    if record.limits is not None or link.has_limits:
        link.has_limits = True
        limits = {"jointLowerLimit": low, "jointUpperLimit": max(high, low)}
        client.call("changeDynamics", *at, **limits, jointLimitForce=_NO_LIMIT)
    body = link.body
    assert body is not None
    own, arm = _inertia_of(link, joint, body), _arm_of(link, joint)
    link.least_inertia = own + body.mass * link.share * arm * arm
    parent = link.parent.body
    if parent is not None:
        far = min(finite_inertia(parent)) if joint.kind == HINGE else parent.mass
        link.least_inertia = 1.0 / (1.0 / own + 1.0 / (far * link.parent.share))
    if is_simple:
        linear, angular = _rate(body.record.linear_damping), _rate(body.record.angular_damping)
        drag = own * (angular if joint.kind == HINGE else linear) + body.mass * arm * arm * linear
        client.call("changeDynamics", *at, jointDamping=drag)


def _spring(client: Client, tree: Tree, link: Link, joint: Joint, dt: float) -> None:
    record, most = joint.record, link.least_inertia / dt
    stiffness, damping = record.stiffness, record.damping
    stretch = joint.position - record.target * joint.unit
    if (stiffness * dt > most or damping > most) and record.motor_force == 0.0:
        # As a plain force it would overshoot by more at each step. A motor stops at the target.
        drag = damping + stiffness * dt
        force = abs(stiffness * stretch) + abs(drag * joint.rate)
        _set_motor(client, tree, link, -stiffness * stretch / drag, force)
    else:
        force = -min(stiffness, most / dt) * stretch - min(damping, most) * joint.rate
        mode = client.api.TORQUE_CONTROL
        client.api.setJointMotorControl2(
            tree.handle, link.index, mode, 0.0, 0.0, force, physicsClientId=client.id
        )


def _set_motor(client: Client, tree: Tree, link: Link, speed: float, force: float) -> None:
    mode = client.api.VELOCITY_CONTROL
    client.call("setJointMotorControl2", tree.handle, link.index, mode, 0.0, speed, force)


def _inertia_of(link: Link, joint: Joint, body: Body) -> float:
    """What resists the joint's motion, with the body's centre held still if it turns."""
    if joint.kind != HINGE:
        return body.mass * link.share
    axis = unrotate(link.offset[1], link.axis)
    return dot(axis, times(axis, finite_inertia(body))) * link.share


def _arm_of(link: Link, joint: Joint) -> float:
    return length(cross(link.offset[0], link.axis)) if joint.kind == HINGE else 0.0


def _rate(lost_in_a_second: float) -> float:
    """Of decay, a second. It is kept low enough for a step to follow."""
    return -math.log(max(1.0 - lost_in_a_second, 1e-9))
