"""Keeps the joints in step with a scene: which there are, and what each one joins."""

import math
from typing import final

from tangency.kernel.vectors import (
    Pose,
    Vec,
    compose,
    cross,
    dot,
    identity,
    length,
    neg,
    relative,
    sub,
    transform,
    unit,
    zero,
)
from tangency.physics.state.objects import BALL, FIXED, HINGE, ROPE, SLIDER, Body, Joint, Transform
from tangency.physics.state.transforms import subtree
from tangency.scene import components
from tangency.scene.choices import JointType
from tangency.scene.component_keys import keyed_components
from tangency.scene.slot import Slot

_KINDS = {
    JointType.Hinge: HINGE,
    JointType.Slider: SLIDER,
    JointType.Ball: BALL,
    JointType.Fixed: FIXED,
    JointType.Rope: ROPE,
}


@final
class Joints:
    """Owns every enabled joint. One is live once it has both sides, and one of them is dynamic."""

    def __init__(self, slots: dict[str, Transform]) -> None:
        self.by_slot: dict[str, dict[str, Joint]] = {}
        """By the keys of their components."""
        self.disturbed: dict[Joint, None] = {}
        """Those that have had a side teleported since the last step."""
        self.tuned: dict[Joint, None] = {}
        """Those whose fields have been edited since the last step."""
        self._slots = slots
        self._untied: list[Joint] = []
        self._gone: list[Joint] = []
        self._at: dict[Transform, list[Joint]] = {}

    def every(self) -> list[Joint]:
        return [joint for joints in self.by_slot.values() for joint in joints.values()]

    def follow(self, record: Slot) -> None:
        """Catches up with a slot's components."""
        before = self.by_slot.pop(record.id, {})
        for key, each in keyed_components(record).items():
            if isinstance(each, components.Joint) and each.enabled:
                joint = before.get(key)
                if joint is None or (joint.record.type, joint.record.other) != (
                    each.type,
                    each.other,
                ):
                    joint = Joint(self._slots[record.id], key, each, _KINDS[each.type])
                    self._untied.append(joint)
                else:
                    del before[key]
                if joint.record != each:
                    joint.record, self.tuned[joint] = each, None
                self.by_slot.setdefault(record.id, {})[key] = joint
        self._drop(list(before.values()))

    def forget(self, slot_ids: list[str]) -> None:
        """For slots that are about to be removed."""
        for slot_id in slot_ids if self.by_slot else []:
            self._drop(list(self.by_slot.pop(slot_id, {}).values()))
            for joint in list(self._at.get(self._slots[slot_id], [])):
                self._untie(joint)
                self._untied.append(joint)

    def tie(self) -> None:
        """Each joint that now has both its slots takes their present poses for its rest."""
        waiting, self._untied = self._untied, []
        for joint in waiting:
            name = joint.record.other
            if name is not None and name not in self._slots:
                self._untied.append(joint)
                continue
            joint.other, joint.is_tied = None if name is None else self._slots[name], True
            joint.rest = relative(joint.other_pose(), joint.slot.pose)
            joint.position, joint.turn = 0.0, identity()
            self.disturbed[joint] = None
            for side in _slots_of(joint):
                self._at.setdefault(side, []).append(joint)

    def before_teleport(self, root: Transform, is_authored: bool) -> dict[Joint, Pose]:
        """The joints that are to come along, each with how far it is from its rest.

        One to the world goes with a slot above its own. An authored pose takes every joint along.
        """
        carried: dict[Joint, Pose] = {}
        for slot in subtree(root) if self._at else []:
            for joint in self._at.get(slot, []):
                self.disturbed[joint] = None
                if is_authored or (joint.other is None and slot is not root):
                    carried[joint] = relative(
                        joint.slot.pose, compose(joint.other_pose(), joint.rest)
                    )
        return carried

    def after_teleport(self, carried: dict[Joint, Pose]) -> None:
        for joint, offset in carried.items():
            joint.rest = relative(joint.other_pose(), compose(joint.slot.pose, offset))

    def refresh(self) -> dict[Transform, None]:
        """Catches up with edits, and returns the owners that are now joined in another way."""
        owners: dict[Transform, None] = {}
        gone, self._gone = self._gone, []
        for joint in gone + self.every():
            if self._is_rewired(joint):
                _disconnect(joint, owners)
                if self._can_live(joint):
                    self._connect(joint, owners)
            if joint.is_live:
                _read_limits(joint)
        return owners

    def _drop(self, joints: list[Joint]) -> None:
        for joint in joints:
            self._untie(joint)
            self._gone.append(joint)
            if joint in self._untied:
                self._untied.remove(joint)

    def _untie(self, joint: Joint) -> None:
        for side in _slots_of(joint) if joint.is_tied else []:
            self._at[side].remove(joint)
            if not self._at[side]:
                del self._at[side]
        joint.is_tied = False

    def _owner(self, slot: Transform | None) -> Transform | None:
        return (
            slot if slot is None or slot.context.owner is None else self._slots[slot.context.owner]
        )

    def _can_live(self, joint: Joint) -> bool:
        slot, other = joint.slot, joint.other
        if not (joint.is_tied and slot.context.active and (other is None or other.context.active)):
            return False
        far = self._owner(other)
        is_sound = self._owner(slot) is slot and far is not slot
        return is_sound and (_dynamic(slot) is not None or _dynamic(far) is not None)

    def _is_rewired(self, joint: Joint) -> bool:
        if not (joint.is_live and self._can_live(joint)):
            return joint.is_live or self._can_live(joint)
        far = self._owner(joint.other)
        if far is not joint.far_owner or joint.record.collide != joint.collides:
            return True
        if _dynamic(joint.slot) is not joint.own or _dynamic(far) is not joint.far:
            return True
        return _geometry(joint) != (joint.anchor, joint.axis, joint.rope_end)

    def _connect(self, joint: Joint, owners: dict[Transform, None]) -> None:
        slot, far = joint.slot, self._owner(joint.other)
        joint.is_live, joint.far_owner, joint.collides = True, far, joint.record.collide
        joint.own, joint.far = _dynamic(slot), _dynamic(far)
        joint.anchor, joint.axis, joint.rope_end = _geometry(joint)
        joint.force = 0.0
        self.disturbed[joint] = owners[slot] = None
        for body in joint.bodies():
            body.joints.append(joint)
        if far is not None:
            owners[far] = None
            if not joint.collides:
                slot.joined = [*(slot.joined or []), far]


def _disconnect(joint: Joint, owners: dict[Transform, None]) -> None:
    if not joint.is_live:
        return
    joint.is_live, owners[joint.slot], far = False, None, joint.far_owner
    for body in joint.bodies():
        body.joints.remove(joint)
    if far is not None:
        owners[far] = None
        if not joint.collides and joint.slot.joined is not None:
            joint.slot.joined.remove(far)


def _slots_of(joint: Joint) -> list[Transform]:
    return [joint.slot] if joint.other is None else [joint.slot, joint.other]


def _dynamic(slot: Transform | None) -> Body | None:
    body = None if slot is None else slot.body
    return body if body is not None and body.dynamic else None


def _geometry(joint: Joint) -> tuple[Vec, Vec, Vec]:
    """Its anchor, axis and rope's end within the slot's pose. A mirrored hinge turns backward."""
    record, stretch = joint.record, joint.slot.stretch
    axis, anchor = unit(transform(stretch, record.axis)), transform(stretch, record.anchor)
    if joint.kind != SLIDER and dot(cross(stretch[0], stretch[1]), stretch[2]) < 0.0:
        axis = neg(axis)
    if joint.kind != ROPE:
        return anchor, axis, zero()
    return anchor, axis, anchor if record.rope_end is None else transform(stretch, record.rope_end)


def _read_limits(joint: Joint) -> None:
    limits, joint.unit = (
        joint.record.limits,
        1.0 if joint.kind in (SLIDER, ROPE) else math.pi / 180.0,
    )
    if limits is not None:
        joint.low, joint.high = min(limits) * joint.unit, max(limits) * joint.unit
    elif joint.kind == ROPE:
        joint.high = length(sub(joint.rope_end, joint.anchor))
    else:
        joint.low, joint.high = -math.inf, math.inf
