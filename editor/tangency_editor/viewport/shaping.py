"""Handles for a collider's size, radius, height and offset. No widgets."""

from functools import partial

import numpy as np

from tangency.geometry.transforms import Floats, floats, lengths, normalised, transform_points
from tangency.scene.components import Collider
from tangency.scene.edits import Edit, SetField
from tangency.scene.shapes import Box, Capsule, Cone, Cylinder, Sphere
from tangency.scene.slot import Slot
from tangency_editor.render.palette import SELECTION_COLOR
from tangency_editor.viewport.grips import Slider
from tangency_editor.viewport.handles import Handle, Outcome, Pull, arrows, snapped, spelled, tidy

LEAST_SIZE = 0.01


class Shaper:
    """For the collider at `index` among a slot's components. `world` is the slot's matrix."""

    def __init__(self, slot: Slot, index: int, world: Floats) -> None:
        collider = slot.components[index]
        assert isinstance(collider, Collider)
        self._slot_id, self._index = slot.id, index
        self._shape, self._offset = collider.shape, floats(collider.offset)
        self._world = world
        self._stretch = lengths(world[:3, :3].T)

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
        """The field that says how far the shape reaches along an axis, and that reach."""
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

    def _dot(self, axis: int, side: int, field: str, reach: float) -> Handle:
        outward = np.eye(3)[axis] * side
        place = self._offset + outward * reach
        if isinstance(self._shape, Cone) and field == "radius":
            place[1] -= self._shape.height / 2
        grip = Slider(
            transform_points(self._world, place), normalised(self._world[:3, :3] @ outward)
        )
        effect = partial(self._resize, grip, outward, field, reach)
        name = f"{field} {'+' if side > 0 else '-'}{'XYZ'[axis]}"
        return Handle("Resize collider", name, grip, SELECTION_COLOR, lambda: effect)

    def _resize(
        self, grip: Slider, outward: Floats, field: str, reach: float, pull: Pull
    ) -> Outcome:
        """A face moves and leaves the opposite one where it is, unless both sides are pulled."""
        axis = int(np.argmax(abs(outward)))
        growth = float(snapped(pull.reading @ grip.axis, pull.steps.metres)) / self._stretch[axis]
        if field == "radius":
            radius = tidy(max(reach + growth, LEAST_SIZE))[0]
            return Outcome([self._set(("shape", field), radius)], f"Radius {spelled(radius)} m")
        least = 2 * self._shape.radius if isinstance(self._shape, Capsule) else LEAST_SIZE
        extent = tidy(max(2 * reach + growth * (2 if pull.both_sides else 1), least))[0]
        offset = self._offset + outward * (0 if pull.both_sides else extent / 2 - reach)
        path = ("shape", field, axis) if field == "size" else ("shape", field)
        edits = [self._set(path, extent), self._set(("offset",), tidy(offset))]
        return Outcome(edits, f"{field.capitalize()} {spelled(extent)} m")

    def _shift(self, pull: Pull) -> Outcome:
        metres = np.linalg.solve(self._world[:3, :3], pull.reading) * self._stretch
        offset = tidy(self._offset + snapped(metres, pull.steps.metres) / self._stretch)
        return Outcome([self._set(("offset",), offset)], f"Offset {spelled(offset)} m")

    def _set(self, path: tuple[str | int, ...], value: object) -> Edit:
        return SetField(self._slot_id, ("components", self._index, *path), value)
