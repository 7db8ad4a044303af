"""A gizmo handle: a shape to grab, and the edits that dragging it makes. No widgets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tangency.geometry.transforms import Floats, floats, normalised
from tangency.scene.edits import Edit
from tangency_editor.render.camera import Pixel, View
from tangency_editor.render.palette import AXIS_COLORS, Rgb
from tangency_editor.viewport.handle_shapes import GRAB_PIXELS, Arrow, HandleShape
from tangency_editor.viewport.surfaces import Surface


class SnapSteps(NamedTuple):
    """What a drag is rounded to. Even an unsnapped one is, to keep the file's numbers short."""

    metres: float = 0.0001
    degrees: float = 0.01
    factor: float = 0.001


NO_SNAP = SnapSteps()


class DragInput(NamedTuple):
    """A drag so far. `delta` is from `HandleShape.drag_delta`, and Shift sets `both_sides`.

    `vertex` and `surface` are what the mouse points at, if the drag snaps to those.
    """

    delta: Floats
    steps: SnapSteps = NO_SNAP
    both_sides: bool = False
    vertex: Floats | None = None
    surface: Surface | None = None


class DragResult(NamedTuple):
    """The edits set absolute values, so each result replaces the one before."""

    edits: list[Edit]
    readout: str


DragFunction = Callable[[DragInput], DragResult]


@dataclass(frozen=True)
class Handle:
    """`label` names the undo step. `begin` captures the starting state as a drag starts."""

    label: str
    name: str
    shape: HandleShape
    color: Rgb
    begin: Callable[[], DragFunction]


def handle_at(handles: Sequence[Handle], view: View, pixel: Pixel) -> Handle | None:
    near = [
        (handle.shape.pixel_distance(view, pixel), index) for index, handle in enumerate(handles)
    ]
    away, index = min(near, default=(np.inf, 0))
    return handles[index] if away <= GRAB_PIXELS else None


def arrows(
    label: str, name: str, origin: Floats, linear: Floats, begin: Callable[[], DragFunction]
) -> list[Handle]:
    """Three short arrows along the columns of a matrix."""
    return [
        Handle(label, f"{name} {letter}", Arrow(origin, axis, length=0.7), color, begin)
        for letter, axis, color in zip("XYZ", normalised(linear.T), AXIS_COLORS, strict=True)
    ]


def snapped(values: ArrayLike, step: float) -> Floats:
    return floats(np.round(floats(values) / step) * step)


def grid_travel(start: Floats, axis: Floats, travel: float, step: float) -> float:
    """A point's travel along an axis, rounded so that it ends on the world grid.

    A slanted axis does not follow the grid, so along one it travels by whole steps.
    """
    origin = float(start @ axis) if abs(axis).max() > 1 - 1e-9 else 0.0
    return float(snapped(origin + travel, step)) - origin


def rounded(values: ArrayLike) -> tuple[float, ...]:
    """Rounds to 9 decimals, and turns -0 into 0."""
    return tuple((np.round(floats(values), 9) + 0.0).reshape(-1).tolist())


def format_numbers(values: ArrayLike) -> str:
    return ", ".join(f"{round(each, 3) + 0.0:g}" for each in rounded(values))
