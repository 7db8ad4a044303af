"""Where a moved selection lands: on the grid, on a vertex or against a surface. No widgets."""

from collections.abc import Sequence

import numpy as np

from tangency.geometry.transforms import Floats, floats, lengths
from tangency_editor.render.render_scene import RenderScene
from tangency_editor.viewport.extents import bounds_of, vertices_of
from tangency_editor.viewport.handles import DragInput, grid_travel, snapped

_LEAST_SLOPE = 0.3
"""A surface stops a move only if a free axis leads into it at least this steeply."""


class MoveSnapping:
    """For one drag of `roots`, which may move along the rows of `free_axes`."""

    def __init__(self, render_scene: RenderScene, roots: Sequence[str], free_axes: Floats) -> None:
        self._free_axes = free_axes
        self._origin = render_scene.world_matrix(roots[-1])[:3, 3]
        self._bounds = bounds_of(render_scene, roots)
        self._vertices = vertices_of(render_scene, roots)

    def shift(self, drag_input: DragInput) -> Floats:
        free, step, surface = self._free_axes, drag_input.steps.metres, drag_input.surface
        if (vertex := drag_input.vertex) is not None:
            nearest = self._vertices[np.argmin(lengths(self._vertices - vertex))]
            return floats(free @ (vertex - nearest) @ free)
        if surface is None or abs(slopes := free @ surface.normal).max() < _LEAST_SLOPE:
            return self._on_grid(drag_input.delta, step)
        to_mouse = surface.point - self._bounds.mean(axis=0)
        shift = self._on_grid(to_mouse if len(free) == 3 else drag_input.delta, step)
        depth = ((surface.point - self._vertices - shift) @ surface.normal).max()
        steepest = np.argmax(abs(slopes))
        return floats(shift + free[steepest] * depth / slopes[steepest])

    def _on_grid(self, delta: Floats, step: float) -> Floats:
        shift = np.zeros(3)
        for axis in self._free_axes:
            # What has a side on the grid stays on it: a wall, or a box 1.5 m wide.
            sides = self._bounds[
                abs(snapped(self._bounds @ axis, step) - self._bounds @ axis) < 1e-6
            ]
            anchor = sides[0] if len(sides) else self._origin
            shift += axis * grid_travel(anchor, axis, float(delta @ axis), step)
        return shift
