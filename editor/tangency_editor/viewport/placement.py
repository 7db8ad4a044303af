"""Where a new thing goes: on a surface, on the grid, and clear of solids. No widgets."""

from collections.abc import Iterator

import numpy as np

from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import Floats, Ints, floats, lengths, normalised
from tangency.scene.choices import SOLID_TYPES
from tangency_editor.render.camera import Ray
from tangency_editor.render.palette import Palette, RenderPass
from tangency_editor.render.picking import (
    drawn,
    nearest_opaque,
    opaque,
    ray_mesh_hit,
    rows_in_column,
)
from tangency_editor.render.render_scene import RenderScene
from tangency_editor.viewport.surfaces import UP, Surface

_SKIN = 0.01
"""Metres. Things that overlap by less than this only touch."""
_RINGS = 10
"""The search for a free place goes this many strides each way."""
_UNEVENNESS = 0.3
"""Metres. A surface may stray this far from its plane, and still be the same surface."""


def floor_at(palette: Palette, surface: Surface) -> Surface:
    """The surface itself, or if that is a wall, the floor at its foot."""
    if surface.is_floor or surface.row is None:
        return surface
    start = surface.point + surface.normal * _SKIN
    if pick := nearest_opaque(palette, Ray(start, -UP)):
        return Surface(pick.point, pick.normal, pick.row)
    return Surface(start * (1, 0, 1), UP) if start[1] > 0 else surface


def free_position(palette: Palette, thing: Palette, surface: Surface, step: float) -> Floats:
    """Where the origin of the scene in `thing` should go, as near the surface's point as may be."""
    table = thing.render_scene.table
    rows = drawn(thing, np.arange(table.count))
    if not len(rows):
        return surface.on_grid(step).point
    # A zone may sink into the floor or a wall, so long as what can be seen of the thing does not.
    rows = seen if len(seen := opaque(thing, rows)) else rows
    corners = table.corners(rows)
    low, high = table.bounds(rows)
    strides = np.ceil(np.maximum(np.delete(high - low, surface.axis) / 8, 0.25) / step) * step
    reach = strides.max() * _RINGS * 2 + abs(corners).max()
    obstacles = _Obstacles(palette, surface.point - reach, surface.point + reach)

    def is_clear(position: Floats) -> bool:
        return not obstacles.overlap(position + (low + high) / 2, (high - low) / 2 - _SKIN)

    elsewhere = []
    for spot in _spots_around(surface.on_grid(step), strides):
        if is_clear(position := _resting(spot, corners)):
            found = None if _is_walled_off(palette, surface, spot) else _surface_at(palette, spot)
            if found and is_clear(settled := _resting(found, corners)):
                return settled
            elsewhere.append(position)
    # The surface is too small to have a grid point, or it is full.
    if is_clear(exact := _resting(surface, corners)):
        return exact
    return elsewhere[0] if elsewhere else _resting(surface.on_grid(step), corners)


def _spots_around(surface: Surface, strides: Floats) -> Iterator[Surface]:
    """Points of the surface's plane, a stride apart and nearest first."""
    counts = np.mgrid[-_RINGS : _RINGS + 1, -_RINGS : _RINGS + 1].reshape(2, -1).T[::-1]
    offsets = counts * strides
    for offset in offsets[np.argsort(lengths(offsets), kind="stable")]:
        shift = np.insert(offset, surface.axis, 0.0)
        shift[surface.axis] = -(shift @ surface.normal) / surface.normal[surface.axis]
        yield Surface(surface.point + shift, surface.normal, surface.row)


def _is_walled_off(palette: Palette, start: Surface, end: Surface) -> bool:
    if not (run := end.point - start.point).any():
        return False
    wall = nearest_opaque(palette, Ray(start.point + start.normal * _UNEVENNESS, normalised(run)))
    return wall is not None and wall.distance < float(lengths(run))


def _surface_at(palette: Palette, spot: Surface) -> Surface | None:
    """What really lies at a point of a surface's plane. The grid goes on for ever."""
    if spot.row is None:
        return spot
    outward = np.eye(3)[spot.axis] * np.sign(spot.normal[spot.axis])
    pick = nearest_opaque(palette, Ray(spot.point + outward * _UNEVENNESS, -outward))
    if pick and pick.distance <= 2 * _UNEVENNESS and pick.normal @ outward > 0.5:
        return Surface(pick.point, pick.normal, pick.row)
    return None


def _resting(surface: Surface, corners: Floats) -> Floats:
    """The origin goes on the surface, or as far out from it as keeps the corners in front."""
    position = surface.point.copy()
    if surface.row is not None:
        depth = max(float((corners @ -surface.normal).max()), 0)
        position[surface.axis] += depth / surface.normal[surface.axis]
    return floats(position.round(6) + 0.0)


class _Obstacles:
    """The solid colliders in a region, hidden or not, and all else that is drawn opaque."""

    def __init__(self, palette: Palette, low: Floats, high: Floats) -> None:
        self._render_scene = render_scene = palette.render_scene
        rows = rows_in_column(render_scene.table, low, high)
        solid = _solid_materials(render_scene) | (palette.passes == RenderPass.OPAQUE)
        self._rows: Ints = rows[solid[render_scene.table.materials[rows]]]
        self._centres, self._halves = render_scene.table.boxes(self._rows)
        self._meshes: dict[int, TriangleMesh] = {}

    def overlap(self, centre: Floats, half: Floats) -> bool:
        """Whether any of them reaches into a box along the world's axes."""
        near = (abs(self._centres - centre) < self._halves + half).all(axis=1)
        for row in self._rows[near].tolist():
            if row not in self._meshes:
                self._meshes[row] = self._render_scene.mesh(row)
            mesh = self._meshes[row]
            if _crosses_box(mesh.corners - centre, np.maximum(half, 0)) or _encloses(mesh, centre):
                return True
        return False


def _solid_materials(render_scene: RenderScene) -> np.ndarray:
    traits = (key.traits for key in render_scene.material_keys)
    return np.array([bool(it and it.type in SOLID_TYPES and not it.absence) for it in traits])


def _crosses_box(triangles: Floats, half: Floats) -> bool:
    """The separating axis test, of each triangle against a box at the origin."""
    near = (triangles.min(axis=1) <= half) & (triangles.max(axis=1) >= -half)
    triangles = triangles[near.all(axis=1)]
    edges = np.roll(triangles, 1, axis=1) - triangles
    across = np.cross(edges[:, :, None], np.eye(3)).reshape(-1, 9, 3)
    axes = np.concatenate([np.cross(edges[:, :1], edges[:, 1:2]), across], axis=1)
    spans, radii = axes @ triangles.transpose(0, 2, 1), abs(axes) @ half
    apart = (spans.min(axis=2) > radii) | (spans.max(axis=2) < -radii)
    return not apart.any(axis=1).all()


def _encloses(mesh: TriangleMesh, point: Floats) -> bool:
    """It looks both ways, since a mesh may be open."""
    hits = ((ray_mesh_hit(mesh, Ray(point, way)), way) for way in (UP, -UP))
    return all(hit and hit[1] @ way > 0 for hit, way in hits)
