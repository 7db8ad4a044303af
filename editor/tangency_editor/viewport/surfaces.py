"""What the mouse points at: a surface or a vertex. No widgets."""

from collections.abc import Container
from dataclasses import dataclass, replace

import numpy as np

from tangency.geometry.transforms import Floats, floats, lengths, normalised
from tangency_editor.render.camera import Pixel, View
from tangency_editor.render.palette import Palette
from tangency_editor.render.picking import drawn, is_hidden, nearest_opaque
from tangency_editor.viewport.extents import taking_room

UP = floats((0, 1, 0))
VERTEX_PIXELS = 12
"""A vertex is found from this far away."""
_MOST_INSTANCES, _MOST_VERTICES = 40, 8
"""The instances searched for vertices, and the vertices tested for being in sight."""


@dataclass(frozen=True, eq=False)
class Surface:
    """A point on a face of the instance `row`, or with none, on the grid."""

    point: Floats
    normal: Floats
    row: int | None = None

    @property
    def is_floor(self) -> bool:
        return bool(self.normal[1] > 0.5)

    @property
    def axis(self) -> int:
        """The axis that is nearest to the normal. In `axes`, that one lies along it."""
        return int(np.argmax(abs(self.normal)))

    @property
    def axes(self) -> Floats:
        """Rows: the world's axes, turned to fit the face. Those of a wall stay upright."""
        outward = self.normal * np.sign(self.normal[self.axis])
        if np.allclose(outward, np.eye(3)[self.axis], atol=1e-6):
            return np.eye(3)
        if self.axis == 1:
            x = normalised(np.cross(outward, (0, 0, 1)))
            return floats([x, outward, np.cross(x, outward)])
        y = normalised(UP - outward * outward[1])
        level = np.cross(outward, y)
        return floats([outward, y, level] if self.axis == 0 else [-level, y, outward])

    def is_across(self, direction: Floats) -> bool:
        """Whether a unit vector is at right angles to the face."""
        return bool(abs(self.normal @ direction) > 0.999)

    def on_grid(self, step: float) -> "Surface":
        """Moved within its plane, to where two of its coordinates are on the world grid."""
        point = np.round(self.point / step) * step
        point[self.axis] += (self.point - point) @ self.normal / self.normal[self.axis]
        return replace(self, point=point.round(9) + 0.0)


def surface_under(
    palette: Palette, view: View, pixel: Pixel, skip: Container[str] = ()
) -> Surface | None:
    """The nearest opaque face, or else the grid. A level, orthographic view has an upright one."""
    ray, camera = view.ray(pixel), view.camera
    if pick := nearest_opaque(palette, ray, skip.__contains__):
        return Surface(pick.point, pick.normal, pick.row)
    grid = Surface(np.zeros(3), UP)
    if camera.orthographic and abs(camera.forward[1]) < 0.01:
        axis = int(np.argmax(abs(camera.forward)))
        grid = Surface(grid.point, np.eye(3)[axis] * -np.sign(camera.forward[axis]))
    point = ray.intersect_plane(grid.point, grid.normal)
    return None if point is None else replace(grid, point=point)


def vertex_near(
    palette: Palette, view: View, pixel: Pixel, skip: Container[str] = ()
) -> Floats | None:
    """The vertex in sight that is nearest to a pixel, if any is within VERTEX_PIXELS."""
    table, ray = palette.render_scene.table, view.ray(pixel)
    offsets = table.spheres[: table.count, :3] - ray.origin
    radii, along = table.spheres[: table.count, 3], offsets @ ray.direction
    aside = lengths(offsets - np.outer(along, ray.direction))
    farthest = view.camera.distance if view.camera.orthographic else along + radii
    slack = farthest * 2 * view.camera.tan_half_fov / view.height * VERTEX_PIXELS
    rows = drawn(palette, np.flatnonzero((aside <= radii + slack) & (along > -radii)))
    rows = taking_room(palette.render_scene, rows)
    rows = rows[np.argsort((along - radii)[rows])]
    near = [row for row in rows.tolist() if table.slot_ids[row] not in skip][:_MOST_INSTANCES]
    if not near:
        return None
    vertices = np.concatenate([palette.render_scene.mesh(row).vertices for row in near])
    away = lengths(view.project(vertices) - pixel)
    close = np.flatnonzero(away <= VERTEX_PIXELS)
    # Of those at one pixel, as in a side view, the front one comes first.
    order = np.lexsort((view.depth(vertices[close]), away[close].round(3)))
    for vertex in vertices[close[order][:_MOST_VERTICES]]:
        if not is_hidden(palette, view, vertex, view.pixel_size(vertex), skip.__contains__):
            return floats(vertex)
    return None
