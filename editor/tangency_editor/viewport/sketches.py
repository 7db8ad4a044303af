"""Shapes that are being dragged out: a rectangle on a surface, and then a height. No widgets."""

from abc import ABC, abstractmethod

import numpy as np

from tangency.geometry.transforms import Floats, floats, rotate
from tangency.scene.scene import Scene
from tangency.scene.shapes import Ramp, Stairs
from tangency_editor.document.document import Document
from tangency_editor.operations import blockout
from tangency_editor.operations.blockout import RoomOptions, Volume
from tangency_editor.operations.fragments import insert_fragment
from tangency_editor.viewport.handles import snapped
from tangency_editor.viewport.surfaces import Surface

ROOM_HEIGHT = 3.0
_THINNEST = 0.1
"""Metres. A side that is dragged to nothing gets this, or one step of the grid if that is more."""


class Sketch(ABC):
    """Starts at the surface's point. `spans` are signed, and lie along the surface's axes."""

    name: str
    has_height = True
    first_height = 0.0
    """The height before the mouse has added to it."""

    def __init__(self, surface: Surface) -> None:
        self.surface, self.axes = surface, surface.axes
        self.spans = np.zeros(3)
        self._outward = float(np.sign(surface.normal[surface.axis]))

    @property
    def volume(self) -> Volume:
        start = self.axes @ self.surface.point
        return Volume(self.axes, *np.sort([start, start + self.spans], axis=0))

    def stretch_to(self, point: Floats, step: float, least: float) -> None:
        """Sets the far corner of the rectangle. No side is shorter than `least`."""
        dragged = self.axes @ (point - self.surface.point)
        sizes = np.maximum(abs(snapped(dragged, step)), self._least_side(max(least, _THINNEST)))
        self.spans = np.copysign(sizes, dragged)
        self.raise_to(self.first_height, least)

    def raise_to(self, height: float, least: float) -> None:
        height = height if height > 1e-6 else max(least, _THINNEST)
        self.spans[self.surface.axis] = height * self._outward

    def turn(self) -> None:  # noqa: B027 (most shapes are the same every way round)
        """Turns the shape by a quarter within its rectangle."""

    def dimensions(self) -> dict[int, str]:
        """What to call the size along each axis that is worth showing."""
        return dict.fromkeys(range(3), "")

    def hint(self) -> str:
        return ""

    @abstractmethod
    def preview(self) -> Scene:
        """Slots whose colliders show what will be made."""

    def add_to(self, document: Document) -> None:
        """One undo step. Raises SceneError."""
        insert_fragment(document, f"Add {self.name}", self.preview())

    def _least_side(self, least: float) -> float:
        return least


class BoxSketch(Sketch):
    name = "Box"

    def raise_to(self, height: float, least: float) -> None:
        """A box may also go into the surface, as a floor does."""
        super().raise_to(abs(height), least)
        if height < -1e-6:
            self.spans[self.surface.axis] *= -1

    def preview(self) -> Scene:
        return blockout.box(self.volume)


class RoomSketch(Sketch):
    name = "Room"
    first_height = ROOM_HEIGHT

    def __init__(self, surface: Surface, options: RoomOptions) -> None:
        super().__init__(surface)
        self._options = options

    def preview(self) -> Scene:
        return blockout.room(self.volume, self._options)

    def _least_side(self, least: float) -> float:
        """Enough for two walls, and some space between them."""
        return float(np.floor(2 * self._options.thickness / least + 1 + 1e-9) * least)


class SlopeSketch(Sketch):
    """It climbs the way of the drag, along the longer side."""

    def __init__(self, surface: Surface, kind: type[Ramp | Stairs]) -> None:
        super().__init__(surface)
        self.name, self._kind = kind.__name__, kind
        self._turns = 0

    def turn(self) -> None:
        self._turns += 1

    def dimensions(self) -> dict[int, str]:
        along = int(np.argmax(abs(self._uphill())))
        return {2 - along: "Width", 1: "Rise", along: "Run"}

    def hint(self) -> str:
        size = self.volume.size
        degrees = np.degrees(np.arctan2(size[1], abs(self._uphill()) @ size))
        return f"It climbs at {degrees:.0f}°. R turns it."

    def preview(self) -> Scene:
        return blockout.slope(self._kind, self.volume, self._uphill())

    def _uphill(self) -> Floats:
        along = 0 if abs(self.spans[0]) > abs(self.spans[2]) else 2
        half_angle = np.pi / 4 * self._turns
        turn = floats((0, np.sin(half_angle), 0, np.cos(half_angle)))
        return rotate(turn, np.eye(3)[along] * np.sign(self.spans[along])).round() + 0.0
