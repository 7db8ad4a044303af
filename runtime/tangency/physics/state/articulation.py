"""Bodies that joints hold together, laid out as trees whose poses follow from the joints'.

A joint that would close a loop leads to a ghost: a share of the far body, which is welded to it.
"""

import math
from typing import Final, final

from tangency.kernel.vectors import (
    Pose,
    Quat,
    add,
    compose,
    cross,
    dot,
    from_rotation_vector,
    identity,
    inverse,
    length,
    multiply,
    neg,
    relative,
    rotate,
    scale,
    sub,
    turned,
    unit,
    unit_quat,
    zero,
)
from tangency.physics.state.objects import BALL, HINGE, NONE, ROPE, SLIDER, Body, Joint

_MOST_SIZE: Final = 120
"""Bullet reports at most 128 links of a multibody, and as many numbers for its joints."""


@final
class Link:
    """A body in a tree, or at its base the slot or the world that holds it.

    Its joint's frame is at `in_parent` on the parent, and the body is at `offset` from that frame
    once the joint has moved it.
    """

    def __init__(self, body: Body | None) -> None:
        self.body = body
        self.is_ghost = False
        self.share = 1.0
        self.parent: Link = self
        self.children: list[Link] = []
        self.joint: Joint | None = None
        self.is_reversed = False
        """Whether the joint's own slot is on the parent's side."""
        self.in_parent: Pose = (zero(), identity())
        self.offset: Pose = (zero(), identity())
        self.axis = zero()
        self.pose: Pose = (zero(), identity())
        self.velocity = zero()
        self.spin = zero()
        self.rates = zero()
        """Its spin or its velocity on the parent, in the joint's frame there."""

        self.index = NONE
        """The rest is what Bullet has been told."""
        self.record: object = None
        self.has_limits = False
        self.has_sensor = False
        self.least_inertia = 0.0
        self.taut_inertia = 0.0
        self.mass = 0.0
        self.inertia = zero()

    def frame(self) -> Pose:
        return compose(self.parent.pose, self.in_parent)

    def ball_turn(self, joint: Joint) -> Quat:
        return inverse(joint.turn) if self.is_reversed else joint.turn

    def set_ball_turn(self, joint: Joint, turn: Quat) -> None:
        """Keeps it within its cone."""
        axis = joint.axis
        tilted = rotate(turn, axis)
        across = cross(axis, tilted)
        tilt = math.atan2(length(across), dot(axis, tilted))
        if tilt > joint.high:
            widest = max(joint.high, 0.0)
            turn, tilt = turned(turn, scale(unit(across), widest - tilt)), widest
        joint.turn, joint.position = inverse(turn) if self.is_reversed else turn, tilt

    def follow_joint(self, joint: Joint) -> None:
        """Takes the pose that its parent's and its joint's give it."""
        motion: Pose = (zero(), identity())
        if joint.kind == HINGE:
            motion = zero(), from_rotation_vector(scale(self.axis, joint.position))
        elif joint.kind == SLIDER:
            motion = scale(self.axis, joint.position), identity()
        elif joint.kind == BALL:
            motion = zero(), self.ball_turn(joint)
        position, rotation = compose(self.frame(), compose(motion, self.offset))
        self.pose = position, unit_quat(rotation)

    def follow_rates(self, joint: Joint) -> None:
        parent, frame = self.parent, self.frame()
        own, centre = rotate(frame[1], self.rates), self.pose[0]
        carried = add(parent.velocity, cross(parent.spin, sub(centre, parent.pose[0])))
        if joint.kind == SLIDER:
            self.velocity, self.spin = add(carried, own), parent.spin
        else:
            self.velocity = add(carried, cross(own, sub(centre, frame[0])))
            self.spin = add(parent.spin, own)

    def fit_joint(self, joint: Joint, body: Body) -> None:
        """Moves the joint to where it brings the body's mass nearest to `body.end`."""
        wanted, turn = relative(self.frame(), body.end)
        arm, axis = self.offset[0], self.axis
        turn = multiply(turn, inverse(self.offset[1]))
        spread = body.radius * body.radius / 4.0
        if joint.kind == SLIDER:
            joint.set_position(dot(sub(wanted, arm), axis))
        elif joint.kind == HINGE:
            twist = 2.0 * math.atan2(dot((turn[0], turn[1], turn[2]), axis), turn[3])
            sine = dot(axis, cross(arm, wanted)) + spread * math.sin(twist)
            cosine = (
                dot(arm, wanted) - dot(arm, axis) * dot(wanted, axis) + spread * math.cos(twist)
            )
            change = math.atan2(sine, cosine) - joint.position
            joint.set_position(joint.position + math.remainder(change, 2.0 * math.pi))
        elif joint.kind == BALL:
            arm = rotate(turn, arm)
            across, weight = cross(arm, wanted), dot(arm, arm) / (dot(arm, arm) + spread)
            swing = math.atan2(length(across), dot(arm, wanted)) * weight
            self.set_ball_turn(joint, turned(turn, scale(unit(across), swing)))


@final
class Tree:
    """One multibody of Bullet's. Its base is a body, or else the support of the `mount` joint."""

    def __init__(self, base: Link, mount: Joint | None) -> None:
        self.base = base
        self.mount = mount
        self.links: list[Link] = []
        """All but the base, in Bullet's order: each is followed by those below it."""
        self.size = 0
        self.handle = NONE
        self.is_driven = False
        """Whether what it is mounted on has moved."""


@final
class Articulation:
    def __init__(self, first: Body) -> None:
        """If nothing holds the bodies, `first` is the one that the rest hang from."""
        self.bodies = _connected(first)
        self.trees: list[Tree] = []
        self.ghosts: list[tuple[Tree, Link]] = []
        self.link_of: dict[Body, tuple[Tree, Link]] = {}
        self.welds: list[int] = []
        self.is_moved = True
        """Whether its joints have been moved since Bullet was last told of them."""
        self._lay_out()
        shares = dict.fromkeys(self.bodies, 1.0)
        for _tree, link in self.ghosts:
            assert link.body is not None
            shares[link.body] += 1.0
        for _tree, link in self.ghosts + list(self.link_of.values()):
            assert link.body is not None
            link.share = 1.0 / shares[link.body]
        for tree in self.trees:
            waiting = tree.base.children[::-1]
            while waiting:
                tree.links.append(waiting.pop())
                waiting += tree.links[-1].children[::-1]

    def is_simple(self) -> bool:
        """Whether it is one hinge or slider on something still."""
        tree = self.trees[0]
        mount = tree.mount
        if mount is None or len(self.trees) > 1 or len(tree.links) > 1 or tree.is_driven:
            return False
        return mount.kind in (HINGE, SLIDER)

    def close(self, fitted: list[Body], time: float) -> None:
        """Changes each body's `end` to one that the joints allow.

        The joints that lead to the `fitted` bodies move to suit them, and the rest stay. `time` is
        the share of the step, for mounts that move.
        """
        self.is_moved, is_every = True, fitted is self.bodies
        for tree in self.trees:
            if tree.mount is not None:
                tree.base.pose = tree.mount.support_at(time)
            elif tree.base.body is not None:
                tree.base.pose = tree.base.body.end
            for link in tree.links:
                joint, body = link.joint, link.body
                if joint is not None and body is not None and not link.is_ghost:
                    if is_every or body in fitted:
                        link.fit_joint(joint, body)
                    link.follow_joint(joint)
                    body.end = link.pose
        for _tree, link in self.ghosts:
            if link.joint is not None and link.body is not None:
                link.fit_joint(link.joint, link.body)
                link.follow_joint(link.joint)

    def _lay_out(self) -> None:
        """Breadth first from all of its mounts, so that a bridge is two short chains."""
        taken: dict[Joint, None] = {}
        waiting: list[Body] = []
        for body in self.bodies:
            for joint in body.joints:
                if joint.kind != ROPE and (joint.own is None or joint.far is None):
                    self.trees.append(Tree(Link(None), joint))
                    self._grow(self.trees[-1], self.trees[-1].base, joint, waiting)
                    taken[joint] = None
        self._spread(waiting, taken)
        for body in self.bodies:
            if body not in self.link_of:
                self.trees.append(Tree(Link(body), None))
                self.trees[-1].size = _size_of(body)
                self.link_of[body] = self.trees[-1], self.trees[-1].base
                self._spread([body], taken)

    def _spread(self, waiting: list[Body], taken: dict[Joint, None]) -> None:
        """A full tree leaves a joint to the body at its other end."""
        for body in waiting:
            tree, link = self.link_of[body]
            for joint in body.joints:
                if joint.kind != ROPE and joint not in taken and tree.size < _MOST_SIZE:
                    taken[joint] = None
                    self._grow(tree, link, joint, waiting)

    def _grow(self, tree: Tree, parent: Link, joint: Joint, waiting: list[Body]) -> None:
        is_reversed = joint.own is parent.body
        body = joint.far if is_reversed else joint.own
        assert body is not None
        link = Link(body)
        link.parent, link.joint, link.is_reversed = parent, joint, is_reversed
        link.axis = neg(joint.axis) if is_reversed else joint.axis
        parent.children.append(link)
        near, far = joint.frame_on(not is_reversed), joint.frame_on(is_reversed)
        holder = joint.support_at(1.0) if parent.body is None else parent.body.pose()
        link.in_parent, link.offset = relative(holder, far), relative(near, body.pose())
        tree.size += 4 if joint.kind == BALL else 1
        is_full = parent.body is not None and tree.size + _size_of(body) >= _MOST_SIZE
        if body in self.link_of or is_full:
            link.is_ghost = True
            self.ghosts.append((tree, link))
        else:
            tree.size += _size_of(body)
            self.link_of[body] = tree, link
            waiting.append(body)


def _size_of(body: Body) -> int:
    return len(body.parts) if len(body.parts) > 1 else 0


def _connected(first: Body) -> list[Body]:
    found = {first: None}
    bodies = [first]
    for body in bodies:
        for joint in body.joints:
            for each in joint.bodies() if joint.kind != ROPE else []:
                if each not in found:
                    found[each] = None
                    bodies.append(each)
    return bodies
