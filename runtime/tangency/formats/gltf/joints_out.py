"""Joints in the words of KHR physics, which OMI's joints share.

Each is a pair of nodes whose X axis is the joint's: one on each of the two bodies.
"""

from collections.abc import Iterator
from math import radians

import numpy as np

from tangency.formats.gltf.poses_out import Pose
from tangency.formats.gltf_core.json_lists import Json, without_empties
from tangency.formats.gltf_core.nodes import rigid_frame
from tangency.geometry.transforms import (
    Floats,
    affine,
    as_quaternion,
    as_vector,
    floats,
    from_matrix,
    lengths,
    transform_points,
)
from tangency.scene.choices import JointType
from tangency.scene.components import Joint
from tangency.scene.joint_fields import TURNING, rope_length, world_axis

_FULL_FORCE_AT = 0.001
"""A drive's force grows with its error in speed. A motor's is full at this many m/s or rad/s."""
_ALL, _ACROSS = [0, 1, 2], [1, 2]


def description(joint: Joint, matrix: Floats) -> Json:
    """An entry of `physicsJoints`. `matrix` is the slot's."""
    limits, drives = list(_limits(joint, matrix)), list(_drives(joint))
    return without_empties({"limits": limits, "drives": drives})


def end_poses(joint: Joint, matrix: Floats, other: Floats) -> tuple[Pose, Pose]:
    """Of the node below the joint's slot, and of the one below the other slot."""
    axis = world_axis(joint, matrix)
    axes = floats([axis, np.eye(3)[np.argmin(abs(axis))]])
    axes[1] -= axis * (axis @ axes[1])
    end = joint.rope_end if joint.type is JointType.Rope else None
    own, far = transform_points(matrix, [joint.anchor, end or joint.anchor])
    return _pose_below(matrix, own, axes), _pose_below(other, far, axes)


def _pose_below(parent: Floats, point: Floats, axes: Floats) -> Pose:
    """Its scale undoes the parent's, so that the limits are in metres and turn the right way."""
    inverse = floats(np.linalg.inv(parent))
    wanted = affine(inverse[:3, :3] @ floats([*axes, np.cross(*axes)]).T, (0, 0, 0))
    turn = rigid_frame(wanted)[:3, :3]
    scale = (1, 1, np.sign(np.linalg.det(parent))) / lengths((parent[:3, :3] @ turn).T)
    return Pose(
        as_vector(transform_points(inverse, point).round(12) + 0.0),
        as_quaternion(from_matrix(turn).round(12) + 0.0),
        as_vector(scale.round(12)),
    )


def _limits(joint: Joint, matrix: Floats) -> Iterator[Json]:
    def limit(kind: str, axes: list[int], low: float = 0, high: float = 0) -> Json:
        return {f"{kind}Axes": axes, "min": low, "max": high}

    kind, limits = joint.type, joint.limits
    if kind is JointType.Rope:
        yield limit("linear", _ALL, 0, rope_length(joint, matrix))
        return
    yield limit("linear", _ACROSS if kind is JointType.Slider else _ALL)
    if kind is not JointType.Ball:
        yield limit("angular", _ACROSS if kind is JointType.Hinge else _ALL)
    if limits and kind is JointType.Slider:
        yield limit("linear", [0], *sorted(limits))
    elif limits and kind is JointType.Hinge:
        yield limit("angular", [0], *map(radians, sorted(limits)))
    elif limits and kind is JointType.Ball:
        yield limit("angular", _ACROSS, 0, radians(max(*limits, 0)))


def _drives(joint: Joint) -> Iterator[Json]:
    if joint.type in (JointType.Fixed, JointType.Rope):
        return
    turns = joint.type in TURNING
    unit = radians(1) if turns else 1
    drive = {"type": "angular" if turns else "linear", "mode": "force", "axis": 0}
    if joint.stiffness or joint.damping:
        spring = drive | {"stiffness": joint.stiffness, "damping": joint.damping}
        for axis in _ALL if joint.type is JointType.Ball else [0]:
            target = 0 if axis else joint.target * unit
            yield spring | {"axis": axis, "positionTarget": target, "velocityTarget": 0}
    if force := joint.motor_force:
        speed = joint.motor_speed * unit
        yield drive | {
            "velocityTarget": speed,
            "damping": force / _FULL_FORCE_AT,
            "maxForce": force,
        }
