"""What a Joint's fields mean for each type, and where they put it in the world."""

from collections.abc import Iterator

import numpy as np

from tangency.geometry.transforms import Floats, floats, normalised
from tangency.scene.choices import JointType
from tangency.scene.components import Joint
from tangency.scene.slot import Slot

TURNING = frozenset({JointType.Hinge, JointType.Ball})
"""The types that are measured in degrees. The others are measured in metres."""
_SPRING, _LAST = ("stiffness", "damping", "target"), ("break_force", "collide")
_MOVING = ("other", "anchor", "axis", "limits", "motor_speed", "motor_force", *_SPRING, *_LAST)
USED_FIELDS: dict[JointType, tuple[str, ...]] = {
    JointType.Hinge: _MOVING,
    JointType.Slider: _MOVING,
    JointType.Ball: _MOVING,
    JointType.Fixed: ("other", "anchor", *_LAST),
    JointType.Rope: ("other", "anchor", "rope_end", "limits", *_SPRING, *_LAST),
}


def enabled_joints(slot: Slot) -> Iterator[tuple[int, Joint]]:
    """Each with its index among the slot's components."""
    for index, each in enumerate(slot.components):
        if type(each) is Joint and each.enabled:
            yield index, each


def world_axis(joint: Joint, matrix: Floats) -> Floats:
    """The unit axis along which travel grows, or about which the angle does, right-handed."""
    return normalised(matrix[:3, :3] @ joint.axis) * _handedness(joint.type, matrix)


def local_axis(kind: JointType, matrix: Floats, axis: Floats) -> Floats:
    """The inverse of `world_axis`."""
    return normalised(np.linalg.solve(matrix[:3, :3], axis)) * _handedness(kind, matrix)


def rope_span(joint: Joint, matrix: Floats) -> float:
    """The metres between a Rope's ends, in the authored pose."""
    span = floats(joint.rope_end or joint.anchor) - joint.anchor
    return float(np.linalg.norm(matrix[:3, :3] @ span))


def rope_length(joint: Joint, matrix: Floats) -> float:
    return max(joint.limits) if joint.limits else rope_span(joint, matrix)


def _handedness(kind: JointType, matrix: Floats) -> int:
    """A mirrored slot turns the mirrored way."""
    return -1 if kind in TURNING and np.linalg.det(matrix[:3, :3]) < 0 else 1
