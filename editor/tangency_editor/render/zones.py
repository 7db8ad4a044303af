"""Level-sized triggers, such as kill zones, which must not get in the way of editing."""

import numpy as np

from tangency.scene.choices import HAPTIC_TRIGGER_TYPES, TRIGGER_TYPES
from tangency_editor.render.render_scene import RenderScene

LEVEL_SIZED = 10.0
"""Metres. A trigger is level-sized if it is at least this wide along both X and Z."""
_ZONE_TYPES = TRIGGER_TYPES | HAPTIC_TRIGGER_TYPES


def level_sized_zones(render_scene: RenderScene) -> set[str]:
    """The slots that have a level-sized trigger, and no collider of another kind."""
    table, slots = render_scene.table, render_scene.scene.slots
    traits = (key.traits for key in render_scene.material_keys)
    is_zone = np.array([bool(each and each.type in _ZONE_TYPES) for each in traits])
    rows = np.flatnonzero(table.spheres[: table.count, 3] >= LEVEL_SIZED / 2)
    rows = rows[is_zone[table.materials[rows]]]
    wide = (table.boxes(rows)[1][:, ::2] >= LEVEL_SIZED / 2).all(axis=1)
    return {
        slot_id
        for slot_id in table.slot_ids[rows[wide]]
        if all(each.type in _ZONE_TYPES for each in slots[slot_id].colliders)
    }
