"""Arrows on one-way colliders, which point the way that things pass through."""

from itertools import islice

import numpy as np

from tangency.geometry.transforms import normalised
from tangency.scene.choices import SOLID_TYPES
from tangency_editor.render.debug_draw import DebugDraw
from tangency_editor.render.palette import rgb
from tangency_editor.render.render_scene import RenderScene

ARROW_COLOR = rgb(0xFFE066)
_MOST_SLOTS = 500
_LENGTH, _BARB = 0.5, 0.14
"""Metres."""


def draw_one_way_arrows(render_scene: RenderScene) -> DebugDraw:
    """Each rises from the middle of its collider's +Y side."""
    debug_draw, table = DebugDraw(occluded_opacity=0.25), render_scene.table
    slots = (render_scene.scene.slots.get(x) for x in islice(render_scene.one_way, _MOST_SLOTS))
    rows = np.array(
        [
            render_scene.first_row(slot.id) + index
            for slot in slots
            if slot is not None
            for index, each in enumerate(slot.colliders)
            if each.one_way and each.enabled and each.type in SOLID_TYPES
        ],
        np.int64,
    )
    if not len(rows := rows[~table.hidden[rows]]):
        return debug_draw
    x, up, z = normalised(table.worlds[rows, :3, :3].transpose(2, 0, 1))
    corners = table.corners(rows).reshape(-1, 2, 2, 2, 3)
    feet = corners[:, :, 1].mean(axis=(1, 2))
    tips = feet + up * _LENGTH
    barbs = [tips + (side - up) * _BARB for side in (x, -x, z, -z)]
    debug_draw.lines(np.concatenate([feet, *barbs]), np.tile(tips, (5, 1)), ARROW_COLOR, 2)
    return debug_draw
