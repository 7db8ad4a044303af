"""The move, rotate and scale gizmos. No widgets."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from tangency.geometry.transforms import (
    Floats,
    decompose,
    floats,
    from_rotation_vector,
    normalised,
    rotation_matrices,
    transform_points,
)
from tangency.scene.edits import Edit, SetField
from tangency_editor.render.camera import View
from tangency_editor.render.palette import AXIS_COLORS, SUBJECT_COLOR, Rgb
from tangency_editor.render.render_scene import RenderScene
from tangency_editor.viewport.handle_shapes import Arrow, Centre, Ring, Square, Tip
from tangency_editor.viewport.handles import (
    DragFunction,
    DragInput,
    DragResult,
    Handle,
    format_numbers,
    rounded,
    snapped,
)
from tangency_editor.viewport.move_snapping import MoveSnapping

LEAST_FACTOR = 0.01
"""One drag scales by no less than this, so that it cannot flatten or mirror a slot."""


class TransformGizmo:
    """Its pivot is the mean position of `roots`, none of which may be below another.

    With `local`, its axes are those of the last root.
    """

    def __init__(self, render_scene: RenderScene, roots: Sequence[str], local: bool) -> None:
        self._render_scene = render_scene
        self._roots = roots
        self._worlds = render_scene.world_matrices(roots)
        self.pivot = floats(self._worlds[:, :3, 3].mean(axis=0))
        self.axes = np.eye(3)
        if local:
            signs = render_scene.scene.slot(roots[-1]).scale
            self.axes = rotation_matrices(decompose(self._worlds[-1], signs)[1]).T

    def move_handles(self, view: View) -> list[Handle]:
        handles = [self._centre("Move", view, partial(self._begin_move, self.axes))]
        for index, (letter, axis, color) in enumerate(self._each_axis()):
            others = np.delete(self.axes, index, axis=0)
            plane = "XYZ".replace(letter, "")
            slide, pull = (partial(self._begin_move, free) for free in (others, axis[None]))
            handles += [
                Handle("Move", plane, Square(self.pivot, axis, others), color, slide),
                Handle("Move", letter, Arrow(self.pivot, axis), color, pull),
            ]
        return handles

    def rotate_handles(self) -> list[Handle]:
        return [
            Handle(
                "Rotate", letter, Ring(self.pivot, axis), color, partial(self._begin_rotate, axis)
            )
            for letter, axis, color in self._each_axis()
        ]

    def scale_handles(self, view: View) -> list[Handle]:
        size = Arrow(self.pivot, self.axes[0]).size(view)
        up_and_right = normalised(view.camera.axes[0] + view.camera.axes[1])
        handles = [
            self._centre("Scale", view, partial(self._begin_scale, up_and_right / size, np.ones(3)))
        ]
        for which, (letter, axis, color) in zip(np.eye(3), self._each_axis(), strict=True):
            begin = partial(self._begin_scale, axis / size, which)
            handles.append(Handle("Scale", letter, Arrow(self.pivot, axis, Tip.CUBE), color, begin))
        return handles

    def moved(self, shift: Floats) -> list[Edit]:
        return self._placed(self._worlds[:, :3, 3] + shift, self._into_parents())

    def _each_axis(self) -> list[tuple[str, Floats, Rgb]]:
        return list(zip("XYZ", self.axes, AXIS_COLORS, strict=True))

    def _centre(self, label: str, view: View, begin: Callable[[], DragFunction]) -> Handle:
        return Handle(label, "All", Centre(self.pivot, view.camera.axes[2]), SUBJECT_COLOR, begin)

    def _into_parents(self) -> Floats:
        parents = (self._render_scene.scene.slot(each).parent for each in self._roots)
        return floats(np.linalg.inv([self._render_scene.world_matrix(each) for each in parents]))

    def _placed(self, places: Floats, into_parents: Floats) -> list[Edit]:
        return [
            SetField(slot_id, ("position",), rounded(transform_points(into, place)))
            for slot_id, into, place in zip(self._roots, into_parents, places, strict=True)
        ]

    def _begin_move(self, free_axes: Floats) -> DragFunction:
        into_parents = self._into_parents()
        snapping = MoveSnapping(self._render_scene, self._roots, free_axes)

        def on_drag(drag_input: DragInput) -> DragResult:
            shift = snapping.shift(drag_input)
            edits = self._placed(self._worlds[:, :3, 3] + shift, into_parents)
            return DragResult(edits, f"Move {format_numbers(self.axes @ shift)} m")

        return on_drag

    def _begin_rotate(self, axis: Floats) -> DragFunction:
        into_parents = self._into_parents()
        scales = [self._render_scene.scene.slot(each).scale for each in self._roots]

        def on_drag(drag_input: DragInput) -> DragResult:
            degrees = snapped(np.degrees(drag_input.delta @ axis), drag_input.steps.degrees)
            turn = rotation_matrices(from_rotation_vector(axis * np.radians(degrees)))
            turned = into_parents.copy()
            turned[:, :3, :3] = into_parents[:, :3, :3] @ turn @ self._worlds[:, :3, :3]
            edits = self._about_pivot(turn, into_parents)
            for slot_id, local, scale in zip(self._roots, turned, scales, strict=True):
                edits.append(SetField(slot_id, ("rotation",), rounded(decompose(local, scale)[1])))
            return DragResult(edits, f"Rotate {format_numbers(degrees)}°")

        return on_drag

    def _begin_scale(self, gain: Floats, which: Floats) -> DragFunction:
        into_parents = self._into_parents()
        scales = [self._render_scene.scene.slot(each).scale for each in self._roots]

        def on_drag(drag_input: DragInput) -> DragResult:
            growth = float(snapped(drag_input.delta @ gain, drag_input.steps.factor))
            factors = 1 + which * max(growth, max(drag_input.steps.factor, LEAST_FACTOR) - 1)
            edits = self._about_pivot(self.axes.T * factors @ self.axes, into_parents)
            for slot_id, scale in zip(self._roots, scales, strict=True):
                edits.append(SetField(slot_id, ("scale",), rounded(factors * scale)))
            return DragResult(edits, f"Scale by {format_numbers(factors)}")

        return on_drag

    def _about_pivot(self, linear: Floats, into_parents: Floats) -> list[Edit]:
        if len(self._roots) == 1:
            return []
        places = self.pivot + (self._worlds[:, :3, 3] - self.pivot) @ linear.T
        return self._placed(places, into_parents)
