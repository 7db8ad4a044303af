"""Conversions between slots' pose fields and their current, possibly simulated, matrices."""

import numpy as np
from msgspec.structs import replace

from tangency.geometry.transforms import Floats, Quaternion, Vector, decompose
from tangency.scene.edits import Edit, SetField
from tangency.scene.placement import local_pose_edits, world_matrix
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency_editor.document.document import Document


def local_pose(document: Document, slot_id: str) -> tuple[Vector, Quaternion, Vector]:
    """A slot's current position, rotation and scale within its parent."""
    slot = document.scene.slot(slot_id)
    return decompose(document.matrix_within(slot_id, slot.parent), slot.scale)


def world_pose_edits(scene: Scene, slot_id: str, matrix: Floats) -> list[Edit]:
    """The edits that give a slot a simulated position and rotation, to a micrometre."""
    slot = scene.slot(slot_id)
    edits = local_pose_edits(slot, np.linalg.inv(world_matrix(scene, slot.parent)) @ matrix)
    return [
        SetField(slot_id, edit.path, tuple(round(each, 6) + 0.0 for each in edit.value))
        for edit in edits
        if isinstance(edit, SetField)
        and edit.path != ("scale",)
        and not np.allclose(edit.value, getattr(slot, str(edit.path[0])), rtol=1e-6, atol=1e-6)
    ]


def posed(slot: Slot, local: Floats) -> Slot:
    """The slot with this matrix within its parent."""
    edits = (edit for edit in local_pose_edits(slot, local) if isinstance(edit, SetField))
    return replace(slot, **{str(edit.path[0]): edit.value for edit in edits})
