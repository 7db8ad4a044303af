"""Handles for a collider's size, radius, height and offset. No widgets."""

from functools import partial

import numpy as np

from tangency.geometry.transforms import Floats, floats, lengths, normalised, transform_points
from tangency.scene.components import Collider
from tangency.scene.edits import Edit, SetField
from tangency.scene.shapes import Box, Capsule, Cone, Cylinder, Sphere
from tangency.scene.slot import Slot
from tangency_editor.render.palette import SELECTION_COLOR
from tangency_editor.viewport.handle_shapes import Dot
from tangency_editor.viewport.handles import (
    DragInput,
    DragResult,
    Handle,
    arrows,
    format_numbers,
    rounded,
    snapped,
)

LEAST_SIZE = 0.01
"""Metres. A drag stops here, since a shape's sizes must be above zero."""


class ColliderGizmo:
    """For the collider at `index` among a slot's components. `world` is the slot's matrix."""

    def __init__(self, slot: Slot, index: int, world: Floats) -> None:
        collider = slot.components[index]
        assert isinstance(collider, Collider)
        self._slot_id, self._index = slot.id, index
        self._shape, self._offset = collider.shape, floats(collider.offset)
        self._world = world
        self._scale = lengths(world[:3, :3].T)

    def handles(self) -> list[Handle]:
        centre = transform_points(self._world, self._offset)
        handles = arrows(
            "Offset collider", "Offset", centre, self._world[:3, :3], lambda: self._shift
        )
        for axis in range(3):
            if dimension := self._dimension(axis):
                handles += [self._dot(axis, side, *dimension) for side in (1, -1)]
        return handles

    def _dimension(self, axis: int) -> tuple[str, float] | None:
        """The field that sizes the shape along an axis, and the half extent that it gives."""
        match self._shape:
            case Box(size=size):
                return "size", size[axis] / 2
            case Capsule(height=height, radius=radius) if axis == 1:
                return "height", max(height / 2, radius)
            case Cylinder(height=height) | Cone(height=height) if axis == 1:
                return "height", height / 2
            case Sphere() | Capsule() | Cylinder() | Cone():
                return "radius", self._shape.radius
        return None

    def _dot(self, axis: int, side: int, field: str, half_extent: float) -> Handle:
        outward = np.eye(3)[axis] * side
        place = self._offset + outward * half_extent
        if isinstance(self._shape, Cone) and field == "radius":
            place[1] -= self._shape.height / 2
        shape = Dot(transform_points(self._world, place), normalised(self._world[:3, :3] @ outward))
        on_drag = partial(self._resize, shape, outward, field, half_extent)
        name = f"{field} {'+' if side > 0 else '-'}{'XYZ'[axis]}"
        return Handle("Resize collider", name, shape, SELECTION_COLOR, lambda: on_drag)

    def _resize(
        self, shape: Dot, outward: Floats, field: str, half_extent: float, drag_input: DragInput
    ) -> DragResult:
        """Moves one face and leaves the opposite one where it is, unless `both_sides`."""
        axis = int(np.argmax(abs(outward)))
        growth = (
            float(snapped(drag_input.delta @ shape.axis, drag_input.steps.metres))
            / self._scale[axis]
        )
        if field == "radius":
            radius = rounded(max(half_extent + growth, LEAST_SIZE))[0]
            return DragResult(
                [self._set(("shape", field), radius)], f"Radius {format_numbers(radius)} m"
            )
        least = 2 * self._shape.radius if isinstance(self._shape, Capsule) else LEAST_SIZE
        extent = rounded(
            max(2 * half_extent + growth * (2 if drag_input.both_sides else 1), least)
        )[0]
        offset = self._offset + outward * (0 if drag_input.both_sides else extent / 2 - half_extent)
        path = ("shape", field, axis) if field == "size" else ("shape", field)
        edits = [self._set(path, extent), self._set(("offset",), rounded(offset))]
        return DragResult(edits, f"{field.capitalize()} {format_numbers(extent)} m")

    def _shift(self, drag_input: DragInput) -> DragResult:
        metres = np.linalg.solve(self._world[:3, :3], drag_input.delta) * self._scale
        offset = rounded(self._offset + snapped(metres, drag_input.steps.metres) / self._scale)
        return DragResult([self._set(("offset",), offset)], f"Offset {format_numbers(offset)} m")

    def _set(self, path: tuple[str | int, ...], value: object) -> Edit:
        return SetField(self._slot_id, ("components", self._index, *path), value)
