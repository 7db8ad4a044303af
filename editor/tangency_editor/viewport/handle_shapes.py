"""The shapes of gizmo handles: how each is drawn, hit-tested and dragged. No widgets."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from tangency.geometry.primitives import box_mesh
from tangency.geometry.transforms import Floats, dots, floats, lengths, normalised
from tangency_editor.render.camera import Pixel, View, perpendicular_axes
from tangency_editor.render.debug_draw import DebugDraw, circle
from tangency_editor.render.palette import Rgb

GIZMO_PIXELS = 90
"""A gizmo's radius on the screen."""
GRAB_PIXELS = 9.0
"""A handle can be grabbed from this far away."""


@dataclass(frozen=True, eq=False)
class HandleShape(ABC):
    origin: Floats
    axis: Floats

    def size(self, view: View) -> float:
        """The gizmo's radius in metres, which keeps it the same size on the screen."""
        return view.pixel_size(self.origin) * GIZMO_PIXELS

    def facing(self, view: View) -> float:
        """1 when the axis points at the camera, 0 when it lies across the view."""
        return abs(float(self.axis @ _toward_camera(view, self.origin)))

    def is_usable(self, view: View) -> bool:
        return bool(view.depth(self.origin) > view.near)

    @abstractmethod
    def pixel_distance(self, view: View, pixel: Pixel) -> float: ...

    @abstractmethod
    def draw(self, debug_draw: DebugDraw, view: View, color: Rgb) -> None: ...

    @abstractmethod
    def drag_delta(self, view: View, start: Pixel, pixel: Pixel) -> Floats | None:
        """A drag as a translation or rotation vector in the world, or None if it is undefined."""


class Tip(Enum):
    CONE = auto()
    CUBE = auto()


@dataclass(frozen=True, eq=False)
class Dot(HandleShape):
    """Slides along its axis."""

    def is_usable(self, view: View) -> bool:
        return super().is_usable(view) and self.facing(view) < 0.985

    def pixel_distance(self, view: View, pixel: Pixel) -> float:
        # A dot is small, so it wins over the arrows and rings that pass through it.
        away = _pixels_from_path(view, floats([self.origin] * 2), pixel)
        return away - GRAB_PIXELS if away <= GRAB_PIXELS else away

    def draw(self, debug_draw: DebugDraw, view: View, color: Rgb) -> None:
        debug_draw.dots(self.origin, color, 10)

    def drag_delta(self, view: View, start: Pixel, pixel: Pixel) -> Floats | None:
        toward = _toward_camera(view, self.origin)
        normal = normalised(toward - self.axis * (toward @ self.axis))
        shift = _shift_in_plane(view, self.origin, normal, start, pixel)
        return None if shift is None else floats(self.axis * (shift @ self.axis))


@dataclass(frozen=True, eq=False)
class Arrow(Dot):
    tip: Tip = Tip.CONE
    length: float = 1.0

    def at(self, view: View, *fractions: float) -> Floats:
        """Points along the arrow, by fractions of its length."""
        return floats(self.origin + np.outer(fractions, self.axis) * self.size(view) * self.length)

    def pixel_distance(self, view: View, pixel: Pixel) -> float:
        return _pixels_from_path(view, self.at(view, 0.18, 1.05), pixel)

    def draw(self, debug_draw: DebugDraw, view: View, color: Rgb) -> None:
        root, neck, point = self.at(view, 0.18, 0.85, 1.05)
        size = self.size(view)
        debug_draw.lines(root, neck, color, 2.5)
        if self.tip is Tip.CONE:
            rim = circle(neck, self.axis, size * 0.055, 12)
            debug_draw.fan(point, rim, color)
            debug_draw.fan(neck, rim, color)
            debug_draw.lines(np.tile(point, (len(rim), 1)), rim, color, 1)
        else:
            frame = floats([*perpendicular_axes(self.axis), self.axis]) * size * 0.11
            debug_draw.triangles(
                neck + (box_mesh((1, 1, 1)).corners + floats((0, 0, 0.5))) @ frame, color
            )


@dataclass(frozen=True, eq=False)
class Square(HandleShape):
    """Slides in the plane across its axis. It lies between the two axes `sides`."""

    sides: Floats

    def corners(self, view: View) -> Floats:
        fractions = floats([(0.26, 0.26), (0.48, 0.26), (0.48, 0.48), (0.26, 0.48), (0.26, 0.26)])
        return floats(self.origin + fractions @ self.sides * self.size(view))

    def is_usable(self, view: View) -> bool:
        return super().is_usable(view) and self.facing(view) > 0.15

    def pixel_distance(self, view: View, pixel: Pixel) -> float:
        corners = self.corners(view)
        if (point := view.ray(pixel).intersect_plane(self.origin, self.axis)) is not None:
            fractions = self.sides @ (point - corners[0]) / lengths(corners[1] - corners[0])
            if ((fractions >= 0) & (fractions <= 1)).all():
                return 0.0
        return _pixels_from_path(view, corners, pixel) + GRAB_PIXELS / 2

    def draw(self, debug_draw: DebugDraw, view: View, color: Rgb) -> None:
        corners = self.corners(view)
        debug_draw.fan(corners[0], corners[1:4], color, 0.4)
        debug_draw.path(corners, color, 1.2)

    def drag_delta(self, view: View, start: Pixel, pixel: Pixel) -> Floats | None:
        return _shift_in_plane(view, self.origin, self.axis, start, pixel)


@dataclass(frozen=True, eq=False)
class Centre(HandleShape):
    """The gizmo's centre, which slides across the view. Its axis points at the camera."""

    def pixel_distance(self, view: View, pixel: Pixel) -> float:
        return max(_pixels_from_path(view, floats([self.origin] * 2), pixel) - 4, 0)

    def draw(self, debug_draw: DebugDraw, view: View, color: Rgb) -> None:
        debug_draw.path(circle(self.origin, self.axis, self.size(view) * 0.09, 20), color, 2)

    def drag_delta(self, view: View, start: Pixel, pixel: Pixel) -> Floats | None:
        return _shift_in_plane(view, self.origin, self.axis, start, pixel)


@dataclass(frozen=True, eq=False)
class Ring(HandleShape):
    """Turns about its axis. Only the half that is nearer the camera is offered."""

    def arc(self, view: View) -> Floats:
        if self.facing(view) > 0.9:
            return circle(self.origin, self.axis, self.size(view), 64)
        front = self._front(view)
        angles = np.linspace(-0.56, 0.56, 37)[:, None] * np.pi
        spokes = np.cos(angles) * front + np.sin(angles) * np.cross(self.axis, front)
        return floats(self.origin + spokes * self.size(view))

    def pixel_distance(self, view: View, pixel: Pixel) -> float:
        return _pixels_from_path(view, self.arc(view), pixel)

    def draw(self, debug_draw: DebugDraw, view: View, color: Rgb) -> None:
        debug_draw.path(self.arc(view), color, 3)

    def drag_delta(self, view: View, start: Pixel, pixel: Pixel) -> Floats | None:
        if self.facing(view) < 0.2:  # Seen edge on, it rolls under the mouse like a wheel.
            front = self._front(view)
            shift = _shift_in_plane(view, self.origin, front, start, pixel)
            along = None if shift is None else shift @ np.cross(self.axis, front)
            return None if along is None else floats(self.axis * along / self.size(view))
        before, after = (
            view.ray(at).intersect_plane(self.origin, self.axis) for at in (start, pixel)
        )
        if before is None or after is None:
            return None
        before, after = before - self.origin, after - self.origin
        return floats(self.axis * np.arctan2(np.cross(before, after) @ self.axis, before @ after))

    def _front(self, view: View) -> Floats:
        toward = _toward_camera(view, self.origin)
        return normalised(toward - self.axis * (toward @ self.axis))


def _toward_camera(view: View, point: Floats) -> Floats:
    camera = view.camera
    return -camera.forward if camera.orthographic else normalised(camera.eye - point)


def _shift_in_plane(
    view: View, point: Floats, normal: Floats, start: Pixel, pixel: Pixel
) -> Floats | None:
    before, after = (view.ray(at).intersect_plane(point, normal) for at in (start, pixel))
    return None if before is None or after is None else after - before


def _pixels_from_path(view: View, path: Floats, pixel: Pixel) -> float:
    points = view.project(path) - floats(pixel)
    starts, runs = points[:-1], np.diff(points, axis=0)
    fractions = np.clip(-dots(starts, runs) / np.maximum(dots(runs, runs), 1e-12), 0, 1)
    return float(np.nan_to_num(lengths(starts + runs * fractions[:, None]), nan=np.inf).min())
