"""Joints in the physics extensions. One set of types reads both families, in all revisions."""

from math import inf
from typing import Annotated, Literal

from msgspec import Meta

from tangency.formats.gltf_core.schema import Count, Property
from tangency.scene.fields import AnyFinite

Axis = Annotated[int, Meta(ge=0, le=2)]
_NotNegative = Annotated[float, Meta(ge=0)]


class NodeJoint(Property):
    """It joins its own node to `connected_node`, or in OMI's first form `node_a` to `node_b`."""

    connected_node: Count | None = None
    joint: Count | None = None
    joint_limits: Count | None = None
    enable_collision: bool = False
    constraints: tuple[Count, ...] = ()
    node_a: Count | None = None
    node_b: Count | None = None


class Limit(Property):
    """Over several axes it bounds a distance or a cone. OMI's first form bounds each alone."""

    linear_axes: frozenset[Axis] = frozenset()
    angular_axes: frozenset[Axis] = frozenset()
    min: AnyFinite | None = None
    max: AnyFinite | None = None
    lower_limit: AnyFinite = 0.0
    upper_limit: AnyFinite = 0.0
    stiffness: float = inf


class Drive(Property):
    type: Literal["linear", "angular"]
    axis: Axis
    mode: Literal["force", "acceleration"] = "force"
    max_force: _NotNegative = inf
    position_target: AnyFinite = 0.0
    velocity_target: AnyFinite = 0.0
    stiffness: _NotNegative = 0.0
    damping: _NotNegative = 0.0


class JointDescription(Property):
    limits: tuple[Limit, ...] = ()
    drives: tuple[Drive, ...] = ()


class JointResources(Property):
    """What any of the extensions lists at the root."""

    physics_joints: tuple[JointDescription, ...] = ()
    physics_joint_limits: tuple[JointDescription, ...] = ()
    constraints: tuple[Limit, ...] = ()
