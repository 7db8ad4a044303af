"""Frustum culling and levels of detail: sorts the visible instances into one batch a draw call."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tangency.geometry.transforms import Floats, Ints, lengths
from tangency_editor.render.models import BOX, FINEST_LOD, PRIMITIVE_COUNT
from tangency_editor.render.palette import Palette, RenderPass

POINT_LOD = -1
"""The level of detail of an instance of about one pixel, which is drawn as a point."""
_LOD_RADII = (1.2, 5, 14, 45)
"""The least radius in pixels of a bounding sphere, for each level of detail from 0."""
_FIRST_EDGED_LOD = 2
"""Smaller instances get no edges, which would cover their faces."""


class Batch(NamedTuple):
    """One instanced draw call: `length` rows from `start`."""

    render_pass: RenderPass
    edged: bool
    model: int
    lod: int
    start: int
    length: int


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
    keys = (table.models[rows] * 8 + levels) * 8 + kinds
    counts = np.bincount(keys)
    # Numpy sorts 16-bit keys by radix, several times faster.
    order = np.argsort(keys.astype(np.uint16) if len(counts) <= 65536 else keys, kind="stable")
    batches, start = [], 0
    for key in np.flatnonzero(counts).tolist():
        batches.append(_batch(key, start, int(counts[key])))
        start += batches[-1].length
    return Batches(rows[order].astype(np.uint32), batches, table.revision)


def _batch(key: int, start: int, length: int) -> Batch:
    model, lod, render_pass = key >> 6, (key >> 3 & 7) - 1, RenderPass(key >> 1 & 3)
    edged = bool(key & 1) and (lod >= _FIRST_EDGED_LOD or render_pass is RenderPass.WIREFRAME)
    if lod != POINT_LOD and (model == BOX or model >= PRIMITIVE_COUNT):
        lod = FINEST_LOD
    return Batch(render_pass, edged, model, lod, start, length)
