"""Where slots are in the world, and edits that put them somewhere."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from tangency.geometry.transforms import Floats, Ints, compose, decompose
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
    return _world_matrices(list(scene.slots.values()))


def world_matrices_of(scene: Scene, slot_ids: Sequence[str]) -> Floats:
    """As `world_matrix` for each, at far less cost for many."""
    needed = {slot.id: slot for each in slot_ids for slot in scene.lineage(each)}
    rows = {slot_id: row for row, slot_id in enumerate(needed)}
    return _world_matrices(list(needed.values()))[[rows[each] for each in slot_ids]]


def _world_matrices(slots: Sequence[Slot]) -> Floats:
    rows: dict[str | None, int] = {slot.id: row for row, slot in enumerate(slots)}
    matrices = local_matrices(slots)
    apply_parents(matrices, np.array([rows.get(slot.parent, -1) for slot in slots], np.int64))
    return matrices


def local_matrices(slots: Sequence[Slot]) -> Floats:
    """Each slot's 4x4 matrix within its parent."""
    poses = chain.from_iterable((*slot.position, *slot.rotation, *slot.scale) for slot in slots)
    parts = np.fromiter(poses, np.float64, len(slots) * 10).reshape(-1, 10)
    return compose(parts[:, :3], parts[:, 3:7], parts[:, 7:])


def apply_parents(matrices: Floats, parent_rows: Ints) -> None:
    """Turns local matrices into world ones in place. A parent row of -1 marks a world matrix."""
    done = parent_rows < 0
    while len(level := np.flatnonzero(~done & done[parent_rows])):
        matrices[level] = matrices[parent_rows[level]] @ matrices[level]
        done[level] = True


def parents_first(scene: Scene, slot_ids: Iterable[str]) -> list[str]:
    """Those of the slots that the scene has, by rising depth."""
    existing = (each for each in slot_ids if each in scene.slots)
    return sorted(existing, key=lambda each: sum(1 for _ in scene.lineage(each)))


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
