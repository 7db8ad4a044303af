"""Moves slots, with their colliders and children, and notes what has moved."""

from typing import Final, final

from tangency.kernel import shapes
from tangency.kernel.vectors import (
    Pose,
    Vec,
    compose,
    identity,
    is_zero,
    length,
    same_rotation,
    sub,
    to_world,
    turn_between,
)
from tangency.physics.state.contact_points import describe_contacts
from tangency.physics.state.objects import Body, Collider, Transform
from tangency.physics.state.transforms import hold, subtree

_NO_MOVE: Final = 1e-9


@final
class Poses:
    """With `exact` off, each collider's shape is the axis-aligned box round it."""

    def __init__(self, exact: bool) -> None:
        self.moving: list[Collider] = []
        """Those that move in this step."""
        self.jumped: dict[Collider, None] = {}
        self.jumped_bodies: dict[Body, None] = {}
        """What was teleported since the last step."""
        self.misplaced: dict[Collider, None] = {}
        """Those that the broad phase has yet to catch up with."""
        self.to_promote: dict[str, None] = {}
        self.newly_moved: list[Transform] = []
        """The slots that have moved for the first time."""
        self.strained: dict[Transform, None] = {}
        """The dynamic bodies some of whose solid colliders have moved without them."""
        self.to_recut: dict[Transform, None] = {}
        """The slots whose cutouts have moved within them, or changed."""
        self._exact = exact

    def place(self, collider: Collider) -> None:
        """Gives a collider its slot's pose, with no sweep."""
        self._follow(collider)
        collider.settle()
        self.misplaced[collider] = None

    def teleport(self, root: Transform, pose: Pose) -> list[Transform]:
        """Returns the slots that jumped."""
        slots = subtree(root)
        for slot in slots:
            if slot.free:
                hold(slot)
        root.pose = pose
        hold(root)
        for slot in slots:
            if slot is not root and slot.parent is not None:
                slot.pose = compose(slot.parent.pose, slot.held)
        self.jump(slots)
        self.note_cutout(root)
        return slots

    def note_cutout(self, slot: Transform) -> None:
        if slot.is_cutout and slot.parent is not None:
            self.to_recut[slot.parent] = None

    def jump(self, slots: list[Transform]) -> None:
        """Takes the colliders of a subtree to its present poses, with no sweep."""
        for slot in slots:
            self._note_moved(slot)
            if slot.body is not None:
                self.jumped_bodies[slot.body] = None
            for collider in slot.colliders:
                describe_contacts(collider)
                self._follow(collider)
                self._note_effects(collider, slots[0])
                collider.settle()
                self.jumped[collider] = self.misplaced[collider] = None

    def travel(self, root: Transform, pose: Pose, pivot: Vec) -> None:
        """Moves a slot within this step. `pivot` is the point that it turns about, at the end."""
        turns = not same_rotation(root.pose[1], pose[1])
        root.pose = pose
        if not root.free:
            hold(root)
        self.note_cutout(root)
        self._travel_colliders(root, root, pivot, turns)
        if root.children:
            level = [child for child in root.children if not child.free]
            for slot in level:
                assert slot.parent is not None
                slot.pose = compose(slot.parent.pose, slot.held)
                self._travel_colliders(slot, root, pivot, turns)
                level += [child for child in slot.children if not child.free]

    def expect(self, collider: Collider, end: Pose, pivot: Vec) -> None:
        """Predicts a collider's motion, and leaves it where it is."""
        if not collider.moving:
            self.moving.append(collider)
        collider.set_end(end, pivot)

    def end_step(self) -> None:
        for collider in self.moving:
            collider.settle()
        self.moving = []

    def _travel_colliders(self, slot: Transform, root: Transform, pivot: Vec, turns: bool) -> None:
        self._note_moved(slot)
        for collider in slot.colliders:
            self._follow(collider)
            self._note_effects(collider, root)
            # If this move has no turn, an earlier one of a parent may have had.
            own_pivot = pivot if turns else to_world(collider.pose, collider.pivot)
            self.expect(collider, collider.pose, own_pivot)

    def _follow(self, collider: Collider) -> None:
        pose = collider.slot.pose
        if not is_zero(collider.offset):
            pose = to_world(pose, collider.offset), pose[1]
        if not self._exact:
            x, y, z = shapes.half_bounds(collider.true_shape, pose[1])
            collider.shape, pose = shapes.box(2.0 * x, 2.0 * y, 2.0 * z), (pose[0], identity())
        collider.pose = pose
        collider.version += 1

    def _note_moved(self, slot: Transform) -> None:
        if not slot.has_moved:
            slot.has_moved = True
            self.newly_moved.append(slot)

    def _note_effects(self, collider: Collider, root: Transform) -> None:
        if collider.promotable:
            turn = turn_between(collider.start[1], collider.pose[1])
            if length(sub(collider.pose[0], collider.start[0])) + length(turn) > _NO_MOVE:
                self.to_promote[collider.id] = None
        body = collider.body
        if body is not None and body.slot is not root and collider.is_solid:
            above = collider.slot
            while above is not root and above is not body.slot and above.parent is not None:
                above = above.parent
            if above is root:
                self.strained[body.slot] = None
