"""Handles for a joint's anchor, axis and limits, and for a rope's far end. No widgets."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from tangency.geometry.transforms import (
    Floats,
    floats,
    from_rotation_vector,
    lengths,
    normalised,
    rotate,
    transform_points,
)
from tangency.scene.choices import JointType
from tangency.scene.edits import SetField
from tangency.scene.fields import Vec3
from tangency.scene.joint_fields import USED_FIELDS, local_axis, rope_length, rope_span
from tangency_editor.render.camera import Pixel, View, perpendicular_axes
from tangency_editor.render.debug_draw import DebugDraw
from tangency_editor.render.joint_drawing import (
    JOINT_COLOR,
    PlacedJoint,
    arm_of,
    cone_arm,
    placed_joints,
    swung,
)
from tangency_editor.render.palette import SELECTION_COLOR, Rgb
from tangency_editor.render.render_scene import RenderScene
from tangency_editor.viewport.handle_shapes import Dot, HandleShape, Ring
from tangency_editor.viewport.handles import (
    DragFunction,
    DragInput,
    DragResult,
    Handle,
    arrows,
    format_numbers,
    rounded,
    snapped,
)


@dataclass(frozen=True, eq=False)
class Lever(Ring):
    """A dot at the end of `arm`, which swings about the axis."""

    arm: Floats

    def size(self, view: View) -> float:
        return float(lengths(self.arm))

    def pixel_distance(self, view: View, pixel: Pixel) -> float:
        return Dot(self.origin + self.arm, self.axis).pixel_distance(view, pixel)

    def draw(self, debug_draw: DebugDraw, view: View, color: Rgb) -> None:
        debug_draw.dots(self.origin + self.arm, color, 10)


def joint_handles(render_scene: RenderScene, slot_id: str) -> list[Handle]:
    placed = placed_joints(render_scene, [slot_id])
    gizmos = (JointGizmo(render_scene, each, number) for number, each in enumerate(placed, 1))
    return [handle for each in gizmos for handle in each.handles()]


class JointGizmo:
    """`number` tells its handles from those of the slot's other joints."""

    def __init__(self, render_scene: RenderScene, placed: PlacedJoint, number: int) -> None:
        self._render_scene, self._placed, self._joint = render_scene, placed, placed.joint
        self._name = f"Joint {number}"

    def handles(self) -> list[Handle]:
        placed, joint = self._placed, self._joint
        handles = self._arrows("anchor", joint.anchor, placed.matrix)
        if joint.type is JointType.Rope:
            handles += self._arrows("rope_end", joint.rope_end or joint.anchor, placed.rest)
        if "axis" in USED_FIELDS[joint.type]:
            for number, normal in enumerate(perpendicular_axes(placed.axis), 1):
                ring, tilt = Ring(placed.far_end, normal), partial(self._tilt, normal)
                handles.append(self._handle("Turn axis", f"axis {number}", ring, tilt, JOINT_COLOR))
        return handles + self._limit_handles()

    def _limit_handles(self) -> list[Handle]:
        placed, kind, limits = self._placed, self._joint.type, self._joint.limits
        end, axis = placed.far_end, placed.axis
        shapes: dict[int, HandleShape] = {}
        if kind is JointType.Rope:
            limits = (0.0, rope_length(self._joint, placed.matrix))
            if rope_span(self._joint, placed.matrix) > 1e-6:
                along = normalised(placed.anchor - end)
                shapes[1] = Dot(end + along * limits[1], along)
        elif limits is None:
            return []
        elif kind is JointType.Hinge:
            arms = swung(arm_of(self._render_scene, placed), axis, floats(limits))
            shapes = {side: Lever(end, axis, arm) for side, arm in enumerate(arms)}
        elif kind is JointType.Slider:
            shapes = {side: Dot(end + axis * each, axis) for side, each in enumerate(limits)}
        elif kind is JointType.Ball:
            normal = perpendicular_axes(axis)[0]
            edge = swung(cone_arm(self._render_scene, placed), normal, floats(limits[1:]))[0]
            shapes[1] = Lever(end, normal, edge)
        return [
            self._handle(
                "Set limit", ("low", "high")[side], shape, partial(self._limit, limits, side, shape)
            )
            for side, shape in shapes.items()
        ]

    def _handle(
        self,
        label: str,
        name: str,
        shape: HandleShape,
        on_drag: DragFunction,
        color: Rgb = SELECTION_COLOR,
    ) -> Handle:
        return Handle(label, f"{self._name} {name}", shape, color, lambda: on_drag)

    def _arrows(self, field: str, start: Vec3, matrix: Floats) -> list[Handle]:
        title, origin = field.replace("_", " "), transform_points(matrix, start)
        linear, scale = matrix[:3, :3], lengths(matrix[:3, :3].T)

        def on_drag(drag_input: DragInput) -> DragResult:
            if drag_input.vertex is None:
                metres = np.linalg.solve(linear, drag_input.delta) * scale
                shift = snapped(metres, drag_input.steps.metres) / scale
            else:  # Along the arrow, until it is level with the vertex.
                along = normalised(drag_input.delta)
                shift = floats(np.linalg.solve(linear, along)) * (
                    (drag_input.vertex - origin) @ along
                )
            place = rounded((start + shift).round(6))
            return self._result(field, place, f"{title.capitalize()} {format_numbers(place)} m")

        return arrows(f"Move {title}", f"{self._name} {title}", origin, linear, lambda: on_drag)

    def _tilt(self, normal: Floats, drag_input: DragInput) -> DragResult:
        degrees = snapped(np.degrees(drag_input.delta @ normal), drag_input.steps.degrees)
        tilted = rotate(from_rotation_vector(normal * np.radians(degrees)), self._placed.axis)
        axis = rounded(local_axis(self._joint.type, self._placed.rest, tilted).round(6))
        return self._result("axis", axis, f"Axis {format_numbers(axis)}")

    def _limit(
        self, limits: tuple[float, float], side: int, shape: HandleShape, drag_input: DragInput
    ) -> DragResult:
        """The limits keep the authored pose between them. Shift makes them symmetric."""
        kind, change = self._joint.type, float(drag_input.delta @ shape.axis)
        if isinstance(shape, Lever):
            value, unit = snapped(limits[side] + np.degrees(change), drag_input.steps.degrees), "°"
        else:
            value, unit = snapped(limits[side] + change, drag_input.steps.metres), " m"
        least = rope_span(self._joint, self._placed.matrix) if kind is JointType.Rope else 0
        most = 180 if kind is JointType.Ball else np.inf
        new = list(limits)
        new[side] = float(np.clip(value, least, most) if side else np.minimum(value, 0))
        if kind in (JointType.Ball, JointType.Rope):
            text = f"{'Cone' if kind is JointType.Ball else 'Length'} {format_numbers(new[1])}"
        else:
            if drag_input.both_sides:
                new[1 - side] = -new[side]
            text = f"Limits {format_numbers(new[0])} to {format_numbers(new[1])}"
        return self._result("limits", rounded(new), text + unit)

    def _result(self, field: str, value: object, readout: str) -> DragResult:
        path = "components", self._placed.component, field
        return DragResult([SetField(self._placed.slot, path, value)], readout)
