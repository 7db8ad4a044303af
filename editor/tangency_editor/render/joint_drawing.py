"""Drawings of joints: anchors, axes and limits for the editor, and ropes for every view."""

from collections.abc import Collection, Iterable
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from tangency.geometry.transforms import (
    Floats,
    floats,
    from_rotation_vector,
    lengths,
    normalised,
    rotate,
    transform_points,
    turned,
)
from tangency.scene.choices import JointType
from tangency.scene.components import Joint
from tangency.scene.joint_fields import enabled_joints, rope_length, world_axis
from tangency.scene.placement import world_matrices_of
from tangency_editor.render.camera import View, perpendicular_axes
from tangency_editor.render.debug_draw import DebugDraw, circle
from tangency_editor.render.palette import rgb
from tangency_editor.render.render_scene import RenderScene

JOINT_COLOR = rgb(0x3FE0B0)
ROPE_COLOR = rgb(0xA9824F)
_MOST_SLOTS, _MOST_ROPES, _MOST_LIMITS = 300, 300, 12
"""These bound the cost of a paint. The selection's joints come first."""
_ROPE_METRES = 0.035
_AXIS_PIXELS, _BOLD_AXIS_PIXELS = 12, 42
_LEAST_ARM = 0.4
"""Metres. Limits are drawn at least this far from the anchor."""


class PlacedJoint(NamedTuple):
    """`matrix` is its slot's, and `rest` is what that would be at angle and travel 0."""

    slot: str
    component: int
    joint: Joint
    matrix: Floats
    rest: Floats

    @property
    def anchor(self) -> Floats:
        """On its own body."""
        return transform_points(self.matrix, self.joint.anchor)

    @property
    def far_end(self) -> Floats:
        """Where the other body holds it."""
        joint = self.joint
        end = joint.rope_end if joint.type is JointType.Rope else None
        return transform_points(self.rest, end or joint.anchor)

    @property
    def axis(self) -> Floats:
        return world_axis(self.joint, self.rest)


def placed_joints(
    render_scene: RenderScene, slot_ids: Iterable[str], only: JointType | None = None
) -> list[PlacedJoint]:
    """The joints on these slots that hold something, as they are posed now."""
    scene = render_scene.scene
    found = [
        (slot_id, index, joint)
        for slot_id in slot_ids
        for index, joint in enabled_joints(scene.slots[slot_id])
        if only in (None, joint.type) and scene.is_active(slot_id)
        if not joint.other or (joint.other in scene.slots and scene.is_active(joint.other))
    ]
    if not found:
        return []
    own = [slot_id for slot_id, _, _ in found]
    rests = world_matrices_of(scene, own)
    others = {row: joint.other for row, (_, _, joint) in enumerate(found) if joint.other}
    if rows := list(others):
        authored = world_matrices_of(scene, list(others.values()))
        moves = render_scene.world_matrices(others.values()) @ np.linalg.inv(authored)
        rests[rows] = moves @ rests[rows]
    poses = zip(found, floats(render_scene.world_matrices(own)), rests, strict=True)
    return [PlacedJoint(*each, matrix, rest) for each, matrix, rest in poses]


def draw_ropes(render_scene: RenderScene, view: View) -> DebugDraw:
    """A slack rope hangs as a parabola of about its length."""
    debug_draw = DebugDraw(occluded_opacity=0)
    down = normalised(render_scene.scene.settings.physics.gravity)
    shares = np.linspace(0, 1, 17)[:, None]
    slot_ids = _shown(render_scene, islice(render_scene.ropes, _MOST_ROPES))
    for each in placed_joints(render_scene, slot_ids, JointType.Rope):
        start, end = each.anchor, each.far_end
        span = float(lengths(end - start))
        slack = max(rope_length(each.joint, each.matrix) - span, 0)
        sag = np.sqrt(3 * span * slack / 8 + slack * slack / 4)
        points = start + shares * (end - start) + 4 * shares * (1 - shares) * sag * down
        metres = view.pixel_size(view.camera.eye + view.camera.forward * view.depth(points).max())
        debug_draw.path(points, ROPE_COLOR, min(max(_ROPE_METRES / metres, 1.5), 9))
    return debug_draw


def draw_joints(render_scene: RenderScene, view: View, selected: Collection[str]) -> DebugDraw:
    """A dot and an axis for each. Those at or below the selection are bold, with their limits."""
    debug_draw = DebugDraw(occluded_opacity=0.6)
    if not render_scene.joints:
        return debug_draw
    below = render_scene.subtrees(islice(selected, _MOST_SLOTS))
    chosen = dict.fromkeys(filter(render_scene.joints.__contains__, below))
    slot_ids = islice(dict.fromkeys(chain(chosen, render_scene.joints)), _MOST_SLOTS)
    placed = placed_joints(render_scene, _shown(render_scene, slot_ids))
    bold = [each for each in placed if each.slot in chosen][:_MOST_LIMITS]
    _draw_marks(debug_draw, view, placed[len(bold) :])
    for each in bold:
        _draw_in_full(debug_draw, render_scene, view, each)
    return debug_draw


def arm_of(render_scene: RenderScene, placed: PlacedJoint) -> Floats:
    """From the anchor to the body's side that is farthest from the axis, across it, at rest.

    A Hinge's limits are drawn where they stop that side.
    """
    corners = render_scene.table.corners(np.array([render_scene.first_row(placed.slot)]))
    box = transform_points(placed.rest @ np.linalg.inv(placed.matrix), corners).reshape(2, 2, 2, 3)
    sides = np.concatenate([box.mean(axis=each) for each in ((1, 2), (0, 2), (0, 1))])
    axis, arms = placed.axis, sides - placed.far_end
    arms -= np.outer(arms @ axis, axis)
    # The bias settles a tie, which rounding would otherwise flip from frame to frame.
    arm = arms[np.argmax(lengths(arms) * (1 + 0.01 * np.arange(6)))]
    length = float(lengths(arm))
    direction = arm / length if length > 1e-3 else perpendicular_axes(axis)[0]
    return floats(direction * max(length, _LEAST_ARM))


def swung(arm: Floats, axis: Floats, degrees: Floats) -> Floats:
    """The arm, turned about the axis by each angle."""
    return rotate(from_rotation_vector(np.outer(np.radians(degrees), axis)), arm)


def cone_arm(render_scene: RenderScene, placed: PlacedJoint) -> Floats:
    """Along a Ball's axis at rest, on the side where its body is, and as far."""
    centre = render_scene.table.spheres[render_scene.first_row(placed.slot), :3]
    along = float((centre - placed.anchor) @ world_axis(placed.joint, placed.matrix))
    return placed.axis * max(abs(along), 2 * _LEAST_ARM) * (-1 if along < -1e-3 else 1)


def _shown(render_scene: RenderScene, slot_ids: Iterable[str]) -> list[str]:
    hidden = render_scene.table.hidden
    return [each for each in slot_ids if not hidden[render_scene.first_row(each)]]


def _draw_marks(debug_draw: DebugDraw, view: View, placed: list[PlacedJoint]) -> None:
    if not placed:
        return
    matrices = floats([each.matrix for each in placed])
    linear, joints = matrices[:, :3, :3], [each.joint for each in placed]
    anchors = matrices[:, :3, 3] + turned(linear, floats([each.anchor for each in joints]))
    axes = normalised(turned(linear, floats([each.axis for each in joints])))
    has_axis = np.array([each.type in (JointType.Hinge, JointType.Slider) for each in joints])
    starts = anchors[has_axis]
    sizes = floats([view.pixel_size(each) * _AXIS_PIXELS for each in starts])
    halves = axes[has_axis] * sizes[:, None]
    debug_draw.lines(starts - halves, starts + halves, JOINT_COLOR, 1.5)
    debug_draw.dots(anchors, JOINT_COLOR, 5)


def _draw_in_full(
    debug_draw: DebugDraw, render_scene: RenderScene, view: View, placed: PlacedJoint
) -> None:
    joint, anchor, end, axis = placed.joint, placed.anchor, placed.far_end, placed.axis
    size = view.pixel_size(end) * _BOLD_AXIS_PIXELS
    half = axis * size
    if joint.type not in (JointType.Fixed, JointType.Rope):
        debug_draw.outlined_path([end - half, end + half], JOINT_COLOR, 2.5)
        debug_draw.fan(end + half * 1.3, circle(end + half, axis, size / 9), JOINT_COLOR)
    if joint.type is JointType.Hinge:
        arm = arm_of(render_scene, placed)
        low, high = np.clip(joint.limits or (0, 360), -360, 360)
        arc = end + swung(arm, axis, np.linspace(low, high, 49))
        if joint.limits:
            debug_draw.fan(end, arc, JOINT_COLOR, 0.15)
        debug_draw.path([end, *arc, end] if joint.limits else arc, JOINT_COLOR, 1.5)
        now = transform_points(placed.matrix @ np.linalg.inv(placed.rest), end + arm)
        debug_draw.outlined_path([end, now], JOINT_COLOR, 2)
    elif joint.type is JointType.Slider and joint.limits:
        stops = end + np.outer(joint.limits, axis)
        debug_draw.path(stops, JOINT_COLOR, 1.5)
        for stop in stops:
            debug_draw.path(circle(stop, axis, view.pixel_size(stop) * 10, 16), JOINT_COLOR, 2)
    elif joint.type is JointType.Ball and joint.limits:
        tilt = floats([min(max(joint.limits[1], 0), 180)])
        edge = swung(cone_arm(render_scene, placed), perpendicular_axes(axis)[0], tilt)[0]
        rim = end + swung(edge, axis, np.linspace(0, 360, 49))
        debug_draw.fan(end, rim, JOINT_COLOR, 0.12)
        debug_draw.path(rim, JOINT_COLOR, 1.5)
        debug_draw.lines(np.tile(end, (4, 1)), rim[:-1:12], JOINT_COLOR, 1)
    elif joint.type is JointType.Rope and joint.limits:
        reach = end + normalised(anchor - end) * joint.limits[1]
        debug_draw.lines(end, reach, JOINT_COLOR, 1)
    debug_draw.dots([anchor, end], JOINT_COLOR, 9)
