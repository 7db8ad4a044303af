"""The paths of Movers: drawn for all of them, and with handles for the selected one."""

from collections.abc import Collection
from functools import partial
from itertools import islice

import numpy as np

from tangency.geometry.transforms import Floats, floats, transform_points
from tangency.scene.choices import MoverMode
from tangency.scene.components import Mover
from tangency.scene.edits import SetField
from tangency.scene.slot import Slot
from tangency_editor.render.debug_draw import DebugDraw
from tangency_editor.render.palette import rgb
from tangency_editor.render.render_scene import RenderScene
from tangency_editor.viewport.handles import (
    DragFunction,
    DragInput,
    DragResult,
    Handle,
    arrows,
    format_numbers,
    rounded,
    snapped,
)

PATH_COLOR = rgb(0xFF8AD8)
_MOST_PATHS = 100


def draw_mover_paths(render_scene: RenderScene, selected: Collection[str]) -> DebugDraw:
    debug_draw = DebugDraw(occluded_opacity=0.35)
    chosen = render_scene.movers.intersection(selected)
    for slot_id in {*islice(chosen, _MOST_PATHS), *islice(render_scene.movers, _MOST_PATHS)}:
        slot = render_scene.scene.slots[slot_id]
        if (mover := slot.enabled(Mover)) and mover.waypoints:
            points, bold = _path(render_scene, slot, mover), slot_id in chosen
            line = np.concatenate([points, points[:1]]) if mover.mode is MoverMode.Loop else points
            debug_draw.path(line, PATH_COLOR, 2.5 if bold else 1.5, 1 if bold else 0.7)
            debug_draw.dots(points[1:], PATH_COLOR, 9 if bold else 6)
    return debug_draw


def waypoint_handles(render_scene: RenderScene, slot: Slot) -> list[Handle]:
    mover = slot.enabled(Mover)
    if mover is None:
        return []
    linear = render_scene.world_matrix(slot.parent)[:3, :3]

    def begin(index: int) -> DragFunction:
        def on_drag(drag_input: DragInput) -> DragResult:
            start, shift = mover.waypoints[index], np.linalg.solve(linear, drag_input.delta)
            end = snapped(start + shift, drag_input.steps.metres)
            place = rounded(np.where(abs(shift) > 1e-9, end, start))
            path = ("components", slot.components.index(mover), "waypoints", index)
            return DragResult(
                [SetField(slot.id, path, place)], f"Waypoint at {format_numbers(place)} m"
            )

        return on_drag

    return [
        handle
        for index, point in enumerate(_path(render_scene, slot, mover)[1:])
        for handle in arrows(
            "Move waypoint", f"Waypoint {index + 1}", point, linear, partial(begin, index)
        )
    ]


def _path(render_scene: RenderScene, slot: Slot, mover: Mover) -> Floats:
    """The start and then each waypoint, in the world."""
    offsets = floats([(0, 0, 0), *mover.waypoints])
    return transform_points(render_scene.world_matrix(slot.parent), offsets + slot.position)
