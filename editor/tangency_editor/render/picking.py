"""Ray picking, box selection and framing. They work on what is drawn, whatever its Type."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from heapq import heappop, heappush
from itertools import product
from typing import NamedTuple

import numpy as np

from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.primitives import box_mesh
from tangency.geometry.transforms import Floats, Ints, dots, normalised
from tangency_editor.render.camera import Camera, Pixel, Ray, View, perpendicular_axes
from tangency_editor.render.instance_table import InstanceTable
from tangency_editor.render.palette import Palette, RenderPass
from tangency_editor.render.zones import level_sized_zones

_SLACK = 0.01
"""Metres added to bounds, which have only single precision."""
_MOST_FRAMED_EXACTLY = 2000
"""With more instances than this, one box round them all is framed, which is cheaper."""
_LEAST_OVERVIEW = 4.0
"""Metres. A scene of one small thing is shown with room to build in."""
_LEAST_SURROUNDINGS = 11.0
"""Metres. From nearer than this, a place in a level is hard to recognise."""
_STEEPER = -55.0, -80.0
"""Degrees of pitch, to see over a wall and into a pit."""
_SIGHT_LINES = 5
_OFF_THE_FLOOR = 0.0, 0.3, 0.0
_SIGHT_SLACK = 0.5
"""Metres. A place that is this near behind a surface is part of what is seen there."""


class PickHit(NamedTuple):
    distance: float
    row: int
    slot: str
    render_pass: RenderPass
    point: Floats
    normal: Floats
    from_inside: bool


def picks_along(palette: Palette, ray: Ray) -> Iterator[PickHit]:
    """The instances that a ray crosses, nearest first. Triangles are tested only when needed."""
    palette.catch_up()
    table = palette.render_scene.table
    rows, entries = rows_along(table, ray)
    shown = np.isin(rows, drawn(palette, rows))
    rows, entries = rows[shown], entries[shown]
    found: list[PickHit] = []
    for row, entry in zip(rows.tolist(), entries.tolist(), strict=True):
        while found and found[0].distance <= entry:
            yield heappop(found)
        if crossing := ray_mesh_hit(palette.render_scene.mesh(row), ray):
            distance, normal = crossing
            render_pass = RenderPass(palette.passes[table.materials[row]])
            inside = bool(normal @ ray.direction > 0)
            point, facing = ray.at(distance), -normal if inside else normal
            heappush(
                found,
                PickHit(distance, row, table.slot_ids[row], render_pass, point, facing, inside),
            )
    yield from sorted(found)


def nearest_opaque(
    palette: Palette, ray: Ray, skip: Callable[[str], bool] = lambda _: False
) -> PickHit | None:
    picks = picks_along(palette, ray)
    return next(
        (each for each in picks if each.render_pass is RenderPass.OPAQUE and not skip(each.slot)),
        None,
    )


def slots_within(palette: Palette, view: View, corner: Pixel, opposite: Pixel) -> list[str]:
    """The slots with an instance whose centre is in the rectangle, even behind others."""
    table = palette.render_scene.table
    rows = _without_zones(palette, drawn(palette, np.arange(table.count)))
    pixels = view.project(table.spheres[rows, :3])
    inside = (pixels >= np.minimum(corner, opposite)) & (pixels <= np.maximum(corner, opposite))
    return list(dict.fromkeys(table.slot_ids[rows[inside.all(axis=1)]].tolist()))


def drawn(palette: Palette, rows: Ints) -> Ints:
    """Those of the rows that are neither hidden nor skipped by their material."""
    palette.catch_up()
    table = palette.render_scene.table
    return rows.compress(
        (palette.passes[table.materials[rows]] != RenderPass.SKIPPED) & ~table.hidden[rows]
    )


def _without_zones(palette: Palette, rows: Ints) -> Ints:
    zones = palette.render_scene.rows(level_sized_zones(palette.render_scene))
    return rows[~np.isin(rows, zones)]


def opaque(palette: Palette, rows: Ints) -> Ints:
    return rows.compress(
        palette.passes[palette.render_scene.table.materials[rows]] == RenderPass.OPAQUE
    )


def rows_in_column(table: InstanceTable, low: Floats, high: Floats) -> Ints:
    """The instances, drawn or not, that may be in a box, above it or below it."""
    spheres = table.spheres[: table.count]
    (x, _, z), (half_x, _, half_z) = ((low + high) / 2).tolist(), ((high - low) / 2).tolist()
    rows = np.flatnonzero(abs(spheres[:, 0] - x) <= spheres[:, 3] + (half_x + _SLACK))
    rows = rows[abs(spheres[rows, 2] - z) <= spheres[rows, 3] + (half_z + _SLACK)]
    return np.compress(table.materials[rows] > 0, rows)


def rows_near(table: InstanceTable, rows: Ints) -> Ints:
    """The instances, drawn or not, whose bounds touch those of any of `rows`."""
    near = rows_in_column(table, *table.bounds(rows))
    centres, half_sizes = table.boxes(near)
    touching = np.zeros(len(near), np.bool_)
    for centre, own_half_size in zip(*table.boxes(rows), strict=True):
        touching |= (abs(centres - centre) <= half_sizes + own_half_size + _SLACK).all(axis=1)
    return near.compress(touching)


def rows_along(table: InstanceTable, ray: Ray) -> tuple[Ints, Floats]:
    """The instances whose bounds the ray crosses, and its entry distances, nearest first."""
    spheres = table.spheres[: table.count]
    # A slab through the ray is one product for all rows, and leaves few for the exact test.
    side, _ = perpendicular_axes(ray.direction)
    aside = spheres @ np.append(side, 0).astype(np.float32) - float(ray.origin @ side)
    rows = np.flatnonzero(abs(aside) <= spheres[:, 3] + _SLACK)
    rows = rows[table.materials[rows] > 0]
    centres, half_sizes = table.boxes(rows)
    steps = 1 / np.where(abs(ray.direction) < 1e-12, 1e-12, ray.direction)
    middles, spans = (centres - ray.origin) * steps, (half_sizes + 1e-6) * abs(steps)
    entries, exits = (middles - spans).max(axis=1), (middles + spans).min(axis=1)
    crossed = np.flatnonzero((entries <= exits) & (exits > 0))
    crossed = crossed[np.argsort(entries[crossed])]
    return rows[crossed], entries[crossed]


def ray_mesh_hit(mesh: TriangleMesh, ray: Ray) -> tuple[float, Floats] | None:
    """The distance to the nearest triangle that a ray hits from either side, and its normal."""
    first, second, third = mesh.corners.transpose(1, 0, 2)
    one, other, offset = second - first, third - first, ray.origin - first
    normals, swept = np.cross(one, other), np.cross(offset, ray.direction)
    slopes = normals @ ray.direction
    with np.errstate(divide="ignore", invalid="ignore"):
        u, v = -dots(other, swept) / slopes, dots(one, swept) / slopes
        distances = -dots(offset, normals) / slopes
        hits = np.flatnonzero((u >= -1e-9) & (v >= -1e-9) & (u + v <= 1 + 1e-9) & (distances > 0))
    if not len(hits):
        return None
    nearest = hits[np.argmin(distances[hits])]
    return float(distances[nearest]), normalised(normals[nearest])


def framing_points(view: View, points: Floats) -> Camera:
    """The view's camera, moved to show some places with room for a person to stand at each."""
    spaced = points[:: len(points) // _MOST_FRAMED_EXACTLY + 1]
    extremes = points[[*points.argmin(axis=0), *points.argmax(axis=0)]]
    room = box_mesh((3, 3, 3)).vertices + (0, 0.8, 0)
    corners = (np.vstack([spaced, extremes])[:, None] + room).reshape(-1, 3)
    camera = view.camera.framing(corners, view.aspect, 1.1, centred=False)
    return camera.zoomed(max(_LEAST_SURROUNDINGS / camera.distance, 1))


def framing_in_sight(palette: Palette, view: View, points: Floats) -> Camera:
    """Frames some places, and turns or looks down if walls would hide more of them than need be."""
    samples = points[np.linspace(0, len(points) - 1, _SIGHT_LINES).astype(int)] + _OFF_THE_FLOOR
    camera = view.camera
    pitches = camera.pitch, *(each for each in _STEEPER if each < camera.pitch)
    best, fewest = camera, len(samples) + 1
    for pitch, turn in product(pitches, (0, 90, -90, 180)):
        turned = replace(view, camera=camera.orbited(turn, pitch - camera.pitch))
        framed = replace(view, camera=framing_points(turned, points))
        if (
            hidden := sum(is_hidden(palette, framed, each, _SIGHT_SLACK) for each in samples)
        ) < fewest:
            best, fewest = framed.camera, hidden
        if not fewest:
            break
    return best


def is_hidden(
    palette: Palette,
    view: View,
    point: Floats,
    slack: float,
    skip: Callable[[str], bool] = lambda _: False,
) -> bool:
    """Whether something opaque is more than `slack` metres in front of a point."""
    x, y = view.project(point).tolist()
    ray = view.ray((x, y))
    wall = nearest_opaque(palette, ray, skip)
    distance = float((point - ray.origin) @ ray.direction)
    return wall is not None and wall.distance < distance - slack


def framing(palette: Palette, view: View, rows: Ints | None = None) -> Camera:
    """The view's camera, moved to show some instances, or else all that is drawn."""
    table, whole = palette.render_scene.table, rows is None
    if rows is None:
        rows = drawn(palette, np.arange(table.count))
    if len(level := _without_zones(palette, rows)):
        rows = level
    if whole and len(level := opaque(palette, rows)):
        # Nor is a trigger that is far larger than a small level what anyone wants to see.
        size = np.linalg.norm(np.subtract(*table.bounds(level)))
        rows = rows[table.spheres[rows, 3] <= max(size * 0.6, 3)]
    if not len(rows):
        return view.camera
    corners = (
        table.bounds_corners(rows) if len(rows) > _MOST_FRAMED_EXACTLY else table.corners(rows)
    )
    if not np.ptp(corners, axis=0).any():  # An empty slot has no size.
        corners = corners[0] + box_mesh((1, 1, 1)).vertices
    camera = view.camera.framing(corners, view.aspect, 1.2 if whole else 2.5, not whole)
    return camera.zoomed(max(_LEAST_OVERVIEW / camera.distance, 1)) if whole else camera
