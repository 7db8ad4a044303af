"""Frustum culling and levels of detail: sorts the visible instances into one batch a draw call."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tangency.formats.render_mesh import AlphaMode
from tangency.geometry.transforms import Floats, Ints, floats, lengths
from tangency_editor.render.instance_table import NO_ROWS
from tangency_editor.render.models import BOX, FINEST_LOD, PRIMITIVE_COUNT
from tangency_editor.render.palette import Palette, RenderPass

POINT_LOD = -1
"""The level of detail of an instance of about one pixel, which is drawn as a point."""
_LOD_RADII = (1.2, 5, 14, 45)
"""The least radius in pixels of a bounding sphere, for each level of detail from 0."""
_FIRST_EDGED_LOD = 2
"""Smaller instances get no edges, which would cover their faces."""
_MOST_SORTED_BATCHES = 200
"""Blended surfaces beyond this many of the nearest batches are sorted only among their like."""
WHOLE = -1
"""In place of the number of one of a model's surfaces."""


class Batch(NamedTuple):
    """One instanced draw call: `length` rows from `start`."""

    render_pass: RenderPass
    edged: bool
    model: int
    lod: int
    start: int
    length: int
    surface: int = WHOLE


class Batches(NamedTuple):
    """Each batch is a range of `rows`. They are valid as of the table's `revision`."""

    rows: NDArray[np.uint32]
    batches: list[Batch]
    revision: int


def sort_into_batches(
    palette: Palette, matrix: Floats, height: int, among: Ints | None = None
) -> Batches:
    """Batches the instances that `matrix` shows in a view `height` pixels high.

    `among` limits it to some rows.
    """
    rows, keys = _visible(palette, matrix, height, among)
    counts = np.bincount(keys)
    # Numpy sorts 16-bit keys by radix, several times faster.
    order = np.argsort(keys.astype(np.uint16) if len(counts) <= 65536 else keys, kind="stable")
    batches, start = [], 0
    for key in np.flatnonzero(counts).tolist():
        batches.append(_batch(key, start, int(counts[key])))
        start += batches[-1].length
    return Batches(rows[order].astype(np.uint32), batches, palette.render_scene.table.revision)


def blended_rows(palette: Palette, among: Ints | None = None) -> Ints:
    """The instances that have a translucent colour, or a model with blended surfaces."""
    table, models = palette.render_scene.table, palette.render_scene.models
    if not models.blended and RenderPass.BLENDED not in palette.passes:
        return NO_ROWS
    rows = np.arange(table.count) if among is None else among
    passes = palette.passes[table.materials[rows]]
    has_glass = np.isin(table.models[rows], list(models.blended)) & (passes == RenderPass.OPAQUE)
    return rows.compress(has_glass | (passes == RenderPass.BLENDED))


def sort_far_to_near(palette: Palette, matrix: Floats, height: int, among: Ints) -> Batches:
    """Batches the blended surfaces of some `blended_rows`. Only neighbours in depth share one."""
    table = palette.render_scene.table
    rows, keys = _visible(palette, matrix, height, among) if len(among) else (NO_ROWS, NO_ROWS)
    if not len(rows):
        return Batches(rows.astype(np.uint32), [], table.revision)
    kinds, members, centres = [], [], []
    for key in np.unique(keys).tolist():
        own = rows[keys == key]
        for surface, points in _blended_centres(palette, _batch(key, 0, 0), own):
            kinds.append((key, surface))
            members.append(own)
            centres.append(points)
    order = np.argsort(np.concatenate(centres) @ -matrix[2, :3], kind="stable")
    kind_of = np.repeat(np.arange(len(kinds)), [len(each) for each in members])
    if len(starts := _run_starts(kind_of[order])) > _MOST_SORTED_BATCHES:
        far = order[: starts[-_MOST_SORTED_BATCHES]]
        far[:] = far[np.argsort(kind_of[far], kind="stable")]
        starts = _run_starts(kind_of[order])
    batches = []
    for start, stop in pairwise([*starts.tolist(), len(order)]):
        key, surface = kinds[kind_of[order[start]]]
        batches.append(_batch(key, start, stop - start, surface))
    return Batches(np.concatenate(members)[order].astype(np.uint32), batches, table.revision)


def _blended_centres(palette: Palette, kind: Batch, rows: Ints) -> Iterator[tuple[int, Floats]]:
    """Each blended surface's number, and its place in the world for each row."""
    table = palette.render_scene.table
    if kind.render_pass is RenderPass.BLENDED:
        yield WHOLE, floats(table.spheres[rows, :3])
        return
    matrices = table.records["matrix"][rows]
    for number, surface in enumerate(palette.render_scene.models.model(kind.model).surfaces):
        if surface.shading.alpha_mode is AlphaMode.BLEND:
            yield number, matrices @ (*surface.centre, 1.0)


def _run_starts(values: Ints) -> Ints:
    return np.flatnonzero(np.diff(values, prepend=-1))


def _visible(
    palette: Palette, matrix: Floats, height: int, among: Ints | None
) -> tuple[Ints, Ints]:
    """The rows in view, and for each a key that is the same for those that can share a batch."""
    table = palette.render_scene.table
    chosen = slice(table.count) if among is None else among
    spheres = table.spheres[chosen]
    planes = matrix[3] + np.concatenate([matrix[:2], -matrix[:2]])
    planes /= lengths(planes[:, :3])[:, None]
    # With 1 in place of each plane's offset, one product gives distance plus radius.
    distances = np.column_stack([planes[:, :3], np.ones(4)]).astype(np.float32) @ spheres.T
    inside = (distances >= -planes[:, 3:].astype(np.float32)).all(axis=0)
    seen = (palette.passes != RenderPass.SKIPPED)[table.materials[chosen]]
    kept = np.flatnonzero(inside & seen & ~table.hidden[chosen])
    rows = kept if among is None else among[kept]

    depths = (spheres @ np.append(matrix[3, :3], 0).astype(np.float32) + float(matrix[3, 3]))[kept]
    radii = spheres[:, 3][kept] * float(np.linalg.norm(matrix[1, :3]) * height / 2)
    levels = np.zeros(len(rows), np.uint8)
    for least in _LOD_RADII:
        levels += radii >= depths * least
    kinds = (palette.passes * 2 + palette.edged)[table.materials[rows]]
    # The bits of a key, from the top: model, level (3), render pass (2) and edged (1).
    return rows, (table.models[rows] * 8 + levels) * 8 + kinds


def _batch(key: int, start: int, length: int, surface: int = WHOLE) -> Batch:
    model, lod, render_pass = key >> 6, (key >> 3 & 7) - 1, RenderPass(key >> 1 & 3)
    edged = bool(key & 1) and (lod >= _FIRST_EDGED_LOD or render_pass is RenderPass.WIREFRAME)
    if lod != POINT_LOD and (model == BOX or model >= PRIMITIVE_COUNT):
        lod = FINEST_LOD
    return Batch(render_pass, edged, model, lod, start, length, surface)
