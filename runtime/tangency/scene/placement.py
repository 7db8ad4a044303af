"""Where slots are in the world, and edits that put them somewhere."""

import numpy as np

from tangency.geometry.transforms import Floats, compose, decompose, floats
from tangency.scene.edits import Edit, SetField
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot


def world_matrix(scene: Scene, slot_id: str | None) -> Floats:
    """The 4x4 matrix from a slot's space to the world's. None is the world."""
    matrix = np.eye(4)
    for slot in scene.lineage(slot_id):
        matrix = compose(slot.position, slot.rotation, slot.scale) @ matrix
    return matrix


def world_matrices(scene: Scene) -> Floats:
    """Every slot's world matrix, in scene order."""
    slots = list(scene.slots.values())
    matrices = compose(
        floats([slot.position for slot in slots]).reshape(-1, 3),
        floats([slot.rotation for slot in slots]).reshape(-1, 4),
        floats([slot.scale for slot in slots]).reshape(-1, 3),
    )
    rows = {slot.id: row for row, slot in enumerate(slots)}
    level = scene.children(None)
    while pairs := [(child, parent) for parent in level for child in scene.children(parent)]:
        level = [child for child, _ in pairs]
        children, parents = np.array([(rows[child], rows[parent]) for child, parent in pairs]).T
        matrices[children] = matrices[parents] @ matrices[children]
    return matrices


def local_pose_edits(slot: Slot, local: Floats) -> list[Edit]:
    """The edits that give a slot this matrix within its parent, leaving alone what is unchanged."""
    parts = zip(("position", "rotation", "scale"), decompose(local, slot.scale), strict=True)
    return [
        SetField(slot.id, (name,), tuple(round(each, 12) + 0.0 for each in value))
        for name, value in parts
        if not np.allclose(value, getattr(slot, name), rtol=0, atol=1e-10)
    ]


def reparent_edits(scene: Scene, slot_id: str, parent: str | None) -> list[Edit]:
    """The edits that move a slot below `parent` and keep its world pose."""
    local = np.linalg.inv(world_matrix(scene, parent)) @ world_matrix(scene, slot_id)
    return [SetField(slot_id, ("parent",), parent), *local_pose_edits(scene.slot(slot_id), local)]
