"""Lines, dots and flat triangles drawn over the scene: gizmos, contacts, rays and paths."""

import numpy as np
from numpy.typing import ArrayLike

from tangency.geometry.transforms import Floats, floats
from tangency_editor.render.camera import perpendicular_axes
from tangency_editor.render.palette import Rgb

_RIM = (0.05, 0.05, 0.07)


class DebugDraw:
    """Collects primitives for one frame. Later lines cover earlier ones.

    Points are in the world, and widths in logical pixels. `occluded_opacity` applies where
    something opaque is in front.
    """

    def __init__(self, occluded_opacity: float = 1.0) -> None:
        self.occluded_opacity = occluded_opacity
        self.line_rows: list[Floats] = []
        self.triangle_rows: list[Floats] = []

    def lines(
        self, starts: ArrayLike, ends: ArrayLike, color: Rgb, width: float = 2, opacity: float = 1
    ) -> None:
        first = floats(starts).reshape(-1, 3)
        rows = np.empty((len(first), 11))
        rows[:, :3], rows[:, 3:6] = first, floats(ends).reshape(-1, 3)
        rows[:, 6:] = *color, opacity, width
        self.line_rows.append(rows)

    def path(self, points: ArrayLike, color: Rgb, width: float = 2, opacity: float = 1) -> None:
        self.lines(floats(points)[:-1], floats(points)[1:], color, width, opacity)

    def outlined_path(self, points: ArrayLike, color: Rgb, width: float = 2) -> None:
        """A path with a dark rim, which shows against any colour."""
        self.path(points, _RIM, width + 2, 0.7)
        self.path(points, color, width)

    def dots(self, points: ArrayLike, color: Rgb, width: float = 8) -> None:
        """Discs with a dark rim, which show against any colour."""
        self.lines(points, points, _RIM, width + 3, 0.8)
        self.lines(points, points, color, width)

    def fan(self, hub: ArrayLike, rim: Floats, color: Rgb, opacity: float = 1) -> None:
        """The triangles between a point and each step along a path."""
        hubs = np.broadcast_to(floats(hub), rim[1:].shape)
        self.triangles(np.stack([hubs, rim[:-1], rim[1:]], axis=1), color, opacity)

    def triangles(self, corners: Floats, color: Rgb, opacity: float = 1) -> None:
        rows = np.empty((len(corners) * 3, 7))
        rows[:, :3], rows[:, 3:] = corners.reshape(-1, 3), (*color, opacity)
        self.triangle_rows.append(rows)


def circle(centre: ArrayLike, normal: ArrayLike, radius: float, segments: int = 48) -> Floats:
    """A closed path."""
    angles = np.linspace(0, 2 * np.pi, segments + 1)
    first, second = perpendicular_axes(normal)
    ring = np.outer(np.cos(angles), first) + np.outer(np.sin(angles), second)
    return floats(floats(centre) + radius * ring)
