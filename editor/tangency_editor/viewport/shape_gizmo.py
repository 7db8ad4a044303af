"""Handles for the size of a collider or a cutout, and for a collider's offset. No widgets."""

from functools import partial

import numpy as np

from tangency.formats.shape_meshes import middle_of
from tangency.geometry.transforms import (
    Floats,
    compose,
    floats,
    lengths,
    normalised,
    transform_points,
)
from tangency.scene.components import Collider, Cutout
from tangency.scene.edits import Edit, SetField
from tangency.scene.fields import ZERO
from tangency.scene.shapes import Box, Capsule, Cone, Cylinder, Ramp, Sphere, Stairs
from tangency.scene.slot import Slot
from tangency_editor.render.palette import SELECTION_COLOR
from tangency_editor.viewport.handle_shapes import Dot
from tangency_editor.viewport.handles import (
    DragInput,
    DragResult,
    Handle,
    arrows,
    format_numbers,
    grid_travel,
    rounded,
    snapped,
)

LEAST_SIZE = 0.01
"""Metres. A drag stops here, since a shape's sizes must be above zero."""


class ShapeGizmo:
    """For the component at `index` among a slot's. `world` is the slot's matrix."""

    def __init__(self, slot: Slot, index: int, world: Floats) -> None:
        component = slot.components[index]
        assert isinstance(component, Collider | Cutout)
        self._slot, self._index, self._shape = slot, index, component.shape
        self._is_cutout = isinstance(component, Cutout)
        self._offset = floats(component.offset if isinstance(component, Collider) else ZERO)
        self._world = world
        self._scale = lengths(world[:3, :3].T)

    def handles(self) -> list[Handle]:
        if self._is_cutout:
            return self.size_handles()
        centre, linear = transform_points(self._world, self._offset), self._world[:3, :3]
        moving = arrows("Offset collider", "Offset", centre, linear, lambda: self._shift)
        return moving + self.size_handles()

    def size_handles(self) -> list[Handle]:
        return [
            self._dot(axis, side, *dimension)
            for axis in range(3)
            if (dimension := self._dimension(axis))
            for side in (1, -1)
        ]

    def _dimension(self, axis: int) -> tuple[str, float] | None:
        """The field that sizes the shape along an axis, and the half extent that it gives."""
        match self._shape:
            case Box(size=size):
                return "size", size[axis] / 2
            case Ramp() | Stairs():
                field = ("width", "rise", "run")[axis]
                return field, getattr(self._shape, field) / 2
            case Capsule(height=height, radius=radius) if axis == 1:
                return "height", max(height / 2, radius)
            case Cylinder(height=height) | Cone(height=height) if axis == 1:
                return "height", height / 2
            case Sphere() | Capsule() | Cylinder() | Cone():
                return "radius", self._shape.radius
        return None

    def _dot(self, axis: int, side: int, field: str, half_extent: float) -> Handle:
        outward = np.eye(3)[axis] * side
        place = self._offset + middle_of(self._shape) + outward * half_extent
        if isinstance(self._shape, Cone) and field == "radius":
            place[1] -= self._shape.height / 2
        elif isinstance(self._shape, Ramp | Stairs):  # The middle of these sides is in mid-air.
            place[2] -= self._shape.run / 2 if outward[1] > 0 else 0
            place[1] -= self._shape.rise / 2 if outward[2] > 0 else 0
        shape = Dot(transform_points(self._world, place), normalised(self._world[:3, :3] @ outward))
        on_drag = partial(self._resize, shape, outward, field, half_extent)
        name = f"{field} {'+' if side > 0 else '-'}{'XYZ'[axis]}"
        label = "Resize cutout" if self._is_cutout else "Resize collider"
        return Handle(label, name, shape, SELECTION_COLOR, lambda: on_drag)

    def _resize(
        self, dot: Dot, outward: Floats, field: str, half_extent: float, drag_input: DragInput
    ) -> DragResult:
        """Moves one face and leaves the opposite one where it is, unless `both_sides`."""
        axis = int(np.argmax(abs(outward)))
        growth = _travel(dot, drag_input) / self._scale[axis]
        if field == "radius":
            radius = rounded(max(half_extent + growth, LEAST_SIZE))[0]
            return DragResult(
                [self._set(("shape", field), radius)], f"Radius {format_numbers(radius)} m"
            )
        least = 2 * self._shape.radius if isinstance(self._shape, Capsule) else LEAST_SIZE
        extent = rounded(
            max(2 * half_extent + growth * (2 if drag_input.both_sides else 1), least)
        )[0]
        half_growth = extent / 2 - half_extent
        shift = outward * (0 if drag_input.both_sides else half_growth)
        if field == "rise":  # The shape's origin is on its base, not in its middle.
            shift[1] -= half_growth
        path = ("shape", field, axis) if field == "size" else ("shape", field)
        edits = [self._set(path, extent), self._moved(shift)]
        return DragResult(edits, f"{field.capitalize()} {format_numbers(extent)} m")

    def _moved(self, shift: Floats) -> Edit:
        """A cutout has no offset, so its slot moves."""
        if not self._is_cutout:
            return self._set(("offset",), rounded(self._offset + shift))
        slot = self._slot
        local = compose(slot.position, slot.rotation, slot.scale)
        return SetField(slot.id, ("position",), rounded(transform_points(local, shift)))

    def _shift(self, drag_input: DragInput) -> DragResult:
        metres = np.linalg.solve(self._world[:3, :3], drag_input.delta) * self._scale
        offset = rounded(self._offset + snapped(metres, drag_input.steps.metres) / self._scale)
        return DragResult([self._set(("offset",), offset)], f"Offset {format_numbers(offset)} m")

    def _set(self, path: tuple[str | int, ...], value: object) -> Edit:
        return SetField(self._slot.id, ("components", self._index, *path), value)


def _travel(dot: Dot, drag_input: DragInput) -> float:
    """How far a face moves outward: to the vertex or the parallel surface pointed at, if any."""
    target, surface = drag_input.vertex, drag_input.surface
    if target is None and surface and surface.is_across(dot.axis):
        target = surface.point
    if target is not None:
        return float((target - dot.origin) @ dot.axis)
    dragged = float(drag_input.delta @ dot.axis)
    return grid_travel(dot.origin, dot.axis, dragged, drag_input.steps.metres)
