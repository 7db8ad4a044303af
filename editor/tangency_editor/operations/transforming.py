"""Edits that move, turn or mirror a slot in the world."""

import numpy as np
from msgspec.structs import replace

from tangency.geometry.transforms import Floats, as_vector, floats
from tangency.scene.components import Mover
from tangency.scene.edits import Edit, SetField
from tangency.scene.placement import local_pose_edits
from tangency_editor.document.document import Document


def transform_edits(document: Document, slot_id: str, matrix: Floats) -> list[Edit]:
    """Applies a 4x4 matrix in the world to a slot, and to the path of any Mover on it."""
    slot = document.scene.slot(slot_id)
    parent = document.world_matrix(slot.parent)
    change = np.linalg.inv(parent) @ matrix @ parent
    before = document.matrix_within(slot_id, slot.parent)
    after, edits = change @ before, []
    if np.linalg.det(matrix) < 0:
        # Of the slot's axes, flipping the one nearest the mirror's normal turns it the least.
        axes = before[:3, :3] / np.linalg.norm(before[:3, :3], axis=0)
        flipped = np.argmin(np.diag(axes.T @ change[:3, :3] @ axes))
        scale = as_vector(np.where(np.arange(3) == flipped, -1, 1) * floats(slot.scale))
        slot = replace(slot, scale=scale)
        edits.append(SetField(slot_id, ("scale",), scale))
    for index, component in enumerate(slot.components):
        if isinstance(component, Mover) and component.waypoints:
            turned = (floats(component.waypoints) @ change[:3, :3].T).round(9) + 0.0
            if (waypoints := tuple(map(as_vector, turned))) != component.waypoints:
                edits.append(SetField(slot_id, ("components", index, "waypoints"), waypoints))
    return [*edits, *local_pose_edits(slot, after)]
