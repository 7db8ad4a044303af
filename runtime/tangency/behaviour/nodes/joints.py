"""Joints. `slot` is the slot that has the Joint. Set Field changes its motor, spring and limits."""

from typing import NamedTuple

from tangency.behaviour.declaration import value
from tangency.behaviour.instance import Instance
from tangency.behaviour.kinds import SlotId


class JointOutputs(NamedTuple):
    angle: float
    travel: float
    speed: float


@value("Motion")
def joint_state(it: Instance, slot: SlotId, index: float = 0) -> JointOutputs:
    """A joint's angle in degrees or its travel in metres, from the authored pose, and its speed.

    `index` chooses among several on one slot, from 0.
    """
    joint = it.slot(slot).component("Joint", int(index))
    return JointOutputs(joint.angle, joint.travel, joint.speed)
