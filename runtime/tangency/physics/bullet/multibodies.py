"""Articulations in Bullet, where each tree is a multibody whose links are exact joints.

Bullet carries a chain's joint speeds from step to step with terms that explode when it whips. So a
tree starts each step at rest, and gets its bodies' momentum as forces. Bullet then keeps what the
joints allow, which can never be more energy. A lone hinge or slider has no such terms, and keeps
its speed.
"""

from typing import Any, Final, final

from tangency.kernel.vectors import (
    Pose,
    Quat,
    Vec,
    add_scaled,
    compose,
    dot,
    identity,
    inverse,
    is_zero,
    length,
    multiply,
    padded,
    relative,
    rotate,
    scale,
    sub,
    times,
    turn_between,
    unrotate,
    zero,
)
from tangency.physics.bullet import drives
from tangency.physics.bullet.client import Client
from tangency.physics.bullet.proxies import BulletProxies, bullet_mass, bullet_pose, finite_inertia
from tangency.physics.state.articulation import Articulation, Link, Tree
from tangency.physics.state.mass import rounded
from tangency.physics.state.objects import BALL, FIXED, HINGE, NONE, SLIDER, Body, Collider, Joint

_MOUNT_MASS: Final = 1e10
_LEAST_WELD_FORCE: Final = 2e4
_WELD_FORCE: Final = 300.0
"""Newtons for each kilogram in a loop. A straight bridge would need no end of it, so must give."""
_INERTIA_KEPT: Final = 0.9
"""The share of a link's added inertia that lasts into the next step."""


@final
class Multibodies:
    """Owns the trees and welds of the articulations that are awake."""

    def __init__(self, proxies: BulletProxies, client: Client) -> None:
        self._proxies = proxies
        self._client = client
        self._parts: dict[Articulation, list[Collider]] = {}

    def remove_all(self) -> None:
        for each in list(self._parts):
            self.remove(each)

    def remove(self, group: Articulation) -> None:
        if group in self._parts:
            while group.welds:
                self._client.call("removeConstraint", group.welds.pop())
            self._proxies.remove([tree.handle for tree in group.trees], self._parts.pop(group))
            for tree in group.trees:
                tree.handle = NONE

    def add(self, group: Articulation) -> None:
        if group in self._parts:
            return
        self._parts[group] = [part for body in group.bodies for part in body.parts]
        for body in group.bodies:
            body.end = body.pose()
        group.close([], 0.0)
        for tree in group.trees:
            self._create(tree)
        force = max(_WELD_FORCE * sum([body.mass for body in group.bodies]), _LEAST_WELD_FORCE)
        for tree, ghost in group.ghosts:
            assert ghost.body is not None
            far_tree, far = group.link_of[ghost.body]
            sides, kind = (
                (tree.handle, ghost.index, far_tree.handle, far.index),
                self._client.api.JOINT_FIXED,
            )
            group.welds.append(
                self._client.call("createConstraint", *sides, kind, zero(), zero(), zero())
            )
            self._client.call("changeConstraint", group.welds[-1], maxForce=force)

    def load(self, group: Articulation, gravity: Vec, dt: float) -> None:
        """Gives Bullet the joints as they stand, and all that drives the bodies in this step."""
        is_simple = group.is_simple()
        for tree in group.trees:
            if group.is_moved or not is_simple:
                self._place(tree, is_simple, gravity, dt)
            if tree.base.body is not None:
                self._push(tree, tree.base, False, gravity, dt)
            for link in tree.links:
                drives.drive(self._client, tree, link, is_simple, dt)
                self._push(tree, link, is_simple, gravity, dt)
        group.is_moved = False

    def unload(self, group: Articulation, dt: float) -> None:
        """Gives each body the `end` and the velocity that Bullet's step has come to."""
        client = self._client
        if group.is_simple():
            tree = group.trees[0]
            link = tree.links[0]
            joint, state = link.joint, client.api.getJointState(tree.handle, link.index, client.id)
            assert joint is not None
            position: float = state[0]
            joint.set_position(position)
            group.is_moved, joint.rate = joint.position != position, state[1]
            if joint.record.break_force is not None:
                joint.force = _force_in(state[2])
            link.rates = scale(link.axis, joint.rate)
            link.follow_joint(joint)
            link.follow_rates(joint)
            _give_to_body(link)
            return
        for tree in group.trees:
            self._read(tree, dt)
        if len(group.bodies) > 1:
            for tree in group.trees:
                _steady(tree, dt)

    def _create(self, tree: Tree) -> None:
        client, base = self._client, tree.base
        rows: list[tuple[Any, ...]] = []
        holders: list[tuple[Collider, int]] = []
        base.index = -1
        base_shape = self._add_shapes(base, rows, holders)
        kinds = {
            HINGE: client.api.JOINT_REVOLUTE,
            SLIDER: client.api.JOINT_PRISMATIC,
            BALL: client.api.JOINT_SPHERICAL,
            FIXED: client.api.JOINT_FIXED,
        }
        for link in tree.links:
            assert link.joint is not None
            parent, link.index = link.parent, len(rows)
            rows.append(())
            shape, place = (
                self._add_shapes(link, rows, holders),
                compose(parent.offset, link.in_parent),
            )
            joint = parent.index + 1, kinds[link.joint.kind], link.axis
            rows[link.index] = (1.0, shape, -1, place[0], place[1], *link.offset, *joint)
        names = (
            *("Masses", "CollisionShapeIndices", "VisualShapeIndices", "Positions", "Orientations"),
            *("InertialFramePositions", "InertialFrameOrientations"),
            *("ParentIndices", "JointTypes", "JointAxis"),
        )
        more: dict[str, Any] = {
            f"link{name}": [row[i] for row in rows] for i, name in enumerate(names)
        }
        owners = {part.body for part, _index in holders}
        if len(owners) > 1:
            api = client.api
            more["flags"] = api.URDF_USE_SELF_COLLISION | api.URDF_USE_SELF_COLLISION_INCLUDE_PARENT
        mass = 1.0 if base.body is not None or tree.is_driven else 0.0
        tree.handle = self._proxies.create(mass, base_shape, base.pose, more)
        client.call(
            "changeDynamics",
            tree.handle,
            -1,
            linearDamping=0,
            angularDamping=0,
            maxJointVelocity=1e9,
        )
        if tree.is_driven:
            huge = _MOUNT_MASS, _MOUNT_MASS, _MOUNT_MASS
            client.call(
                "changeDynamics", tree.handle, -1, mass=_MOUNT_MASS, localInertiaDiagonal=huge
            )
        for link in [base, *tree.links]:
            link.record, link.taut_inertia, link.mass = None, 0.0, 0.0
            link.has_limits = link.has_sensor = False
            link.velocity = link.spin = link.rates = zero()
        for part, index in holders:
            self._proxies.register(part, [(tree.handle, index)], 0.0)
        for body in owners if len(owners) > 1 else ():
            if body is not None:
                self._proxies.keep_parts_apart(body)

    def _add_shapes(
        self, link: Link, rows: list[tuple[Any, ...]], holders: list[tuple[Collider, int]]
    ) -> int:
        """The link's own shape. A body with several has none, but a fixed link for each."""
        body, client = link.body, self._client
        if body is None or link.is_ghost:
            return -1
        for part in body.parts:
            within = relative(body.pose(), bullet_pose(part, part.pose))
            place = rounded(compose(link.offset, within))
            if len(body.parts) == 1:
                holders.append((part, link.index))
                return client.placed_shape(part.shape, place)
            holders.append((part, len(rows)))
            shape, fixed = client.shapes(part.shape)[0], client.api.JOINT_FIXED
            rows.append(
                (0.0, shape, -1, *place, zero(), identity(), link.index + 1, fixed, (0, 0, 1))
            )
        return -1

    def _set_mass(self, tree: Tree, link: Link, body: Body) -> None:
        mass, least = (bullet_mass(body) + body.borne_mass) * link.share, link.taut_inertia
        x, y, z = scale(padded(finite_inertia(body), body.borne_inertia), link.share)
        inertia = max(x, least), max(y, least), max(z, least)
        if mass != link.mass or not is_zero(sub(inertia, link.inertia)):
            link.mass, link.inertia = mass, inertia
            self._client.call(
                "changeDynamics", tree.handle, link.index, mass=mass, localInertiaDiagonal=inertia
            )

    def _place(self, tree: Tree, is_simple: bool, gravity: Vec, dt: float) -> None:
        client, base, mount = self._client, tree.base, tree.mount
        if mount is None or tree.is_driven:
            self._proxies.reset(tree.handle, base.pose, zero(), zero())
        if mount is not None and tree.is_driven:
            start, end = mount.support_at(0.0), mount.support_at(1.0)
            speeding = sub(scale(sub(end[0], start[0]), 1.0 / (dt * dt)), gravity)
            turning = scale(turn_between(start[1], end[1]), _MOUNT_MASS / (dt * dt))
            self._apply(tree, base, scale(speeding, _MOUNT_MASS), turning)
        indices: list[int] = []
        positions: list[Any] = []
        rates: list[Any] = []
        for link in tree.links:
            joint = link.joint
            if joint is not None and joint.kind != FIXED:
                indices.append(link.index)
                positions.append(
                    _ball_turn(link, joint) if joint.kind == BALL else (joint.position,)
                )
                rate = dot(link.rates, link.axis) if is_simple else 0.0
                rates.append(zero() if joint.kind == BALL else (rate,))
        if indices:
            client.call("resetJointStatesMultiDof", tree.handle, indices, positions, rates)

    def _push(self, tree: Tree, link: Link, is_simple: bool, gravity: Vec, dt: float) -> None:
        """Applies its forces, with the momentum that it has and that Bullet does not know of."""
        body = link.body
        assert body is not None
        self._set_mass(tree, link, body)
        velocity, spin = sub(body.velocity, link.velocity), sub(body.spin, link.spin)
        mass, inertia = body.mass, finite_inertia(body)
        if not is_simple:
            mass, inertia = body.mass + body.borne_mass, scale(link.inertia, 1.0 / link.share)
            velocity = scale(body.velocity, (1.0 - body.record.linear_damping) ** dt)
            spin = scale(body.spin, (1.0 - body.record.angular_damping) ** dt)
        excess = bullet_mass(body) + body.borne_mass - body.mass * body.gravity_scale
        force = add_scaled(add_scaled(body.force, velocity, mass / dt), gravity, -excess)
        torque, axes = body.torque, link.pose[1]
        if not is_zero(spin):
            torque = add_scaled(
                torque, rotate(axes, times(unrotate(axes, spin), inertia)), 1.0 / dt
            )
        self._apply(tree, link, scale(force, link.share), scale(torque, link.share))

    def _apply(self, tree: Tree, link: Link, force: Vec, torque: Vec) -> None:
        client = self._client
        if not is_zero(force):
            frame = client.api.WORLD_FRAME
            client.api.applyExternalForce(
                tree.handle, link.index, force, link.pose[0], frame, client.id
            )
        if not is_zero(torque):
            frame = client.api.WORLD_FRAME
            client.api.applyExternalTorque(tree.handle, link.index, torque, frame, client.id)

    def _read(self, tree: Tree, dt: float) -> None:
        """Velocities are those at the poses that the step began from, as Bullet solved them."""
        client, base, mount = self._client, tree.base, tree.mount
        if mount is None:
            base.velocity, base.spin = client.api.getBaseVelocity(tree.handle, client.id)
            end: Pose = client.api.getBasePositionAndOrientation(tree.handle, client.id)
        else:
            start, end = mount.support_at(0.0), mount.support_at(1.0)
            base.velocity = scale(sub(end[0], start[0]), 1.0 / dt)
            base.spin = scale(turn_between(start[1], end[1]), 1.0 / dt)
        indices = [link.index for link in tree.links]
        states = client.call("getJointStatesMultiDof", tree.handle, indices) if indices else ()
        for link, state in zip(tree.links, states, strict=True):
            joint = link.joint
            assert joint is not None
            joint.force = _force_in(state[2])
            if joint.kind == BALL:
                axes = link.offset[1]
                link.rates = rotate(multiply(link.ball_turn(joint), axes), state[1])
                link.set_ball_turn(joint, multiply(axes, multiply(state[0], inverse(axes))))
                joint.rate = length(link.rates)
            elif joint.kind != FIXED:
                joint.set_position(state[0][0])
                joint.rate = state[1][0]
                link.rates = scale(link.axis, joint.rate)
            link.follow_rates(joint)
        base.pose = end
        _give_to_body(base)
        for link in tree.links:
            assert link.joint is not None
            link.follow_joint(link.joint)
            _give_to_body(link)


def _steady(tree: Tree, dt: float) -> None:
    """Under tension a light link would flip to and fro faster than a step can follow."""
    for link in [tree.base, *tree.links]:
        turning = 0.0 if link.joint is None else link.joint.force * length(link.offset[0])
        for child in link.children:
            if child.joint is not None:
                turning += child.joint.force * length(child.in_parent[0])
        link.taut_inertia = max(turning * dt * dt, link.taut_inertia * _INERTIA_KEPT)


def _ball_turn(link: Link, joint: Joint) -> Quat:
    """Bullet has it in the body's principal axes."""
    axes = link.offset[1]
    return multiply(inverse(axes), multiply(link.ball_turn(joint), axes))


def _force_in(reaction: Any) -> float:
    return length((reaction[0], reaction[1], reaction[2]))


def _give_to_body(link: Link) -> None:
    body = link.body
    if body is not None and not link.is_ghost:
        body.end, body.velocity, body.spin = link.pose, link.velocity, link.spin
