"""A node's transform, as the pose of one slot or two."""

import numpy as np
from msgspec.structs import replace

from tangency.formats.gltf_core.nodes import local_matrix
from tangency.formats.gltf_core.schema import Node
from tangency.formats.notes import Notes
from tangency.geometry.transforms import (
    as_quaternion,
    as_vector,
    compose,
    decompose,
    from_matrix,
    lengths,
)
from tangency.scene.errors import SceneError
from tangency.scene.fields import LARGEST, ONE
from tangency.scene.slot import Slot
from tangency.scene.validation import SMALLEST_SCALE

_FLAT_SCALE = 1e-4
"""What replaces a scale of zero, which a slot cannot have."""


def posed(slot: Slot, node: Node, notes: Notes) -> tuple[Slot | None, Slot]:
    """The slot with the node's pose, after the parent that it needs if the node is sheared.

    Any matrix is a rotation, a scale and a rotation, and two slots can hold those.
    """
    if node.matrix is None:
        own = replace(slot, position=node.translation, rotation=node.rotation, scale=node.scale)
        return None, _without_zero_scale(own, slot.label, notes)
    matrix = local_matrix(node)
    if not (np.abs(matrix) <= LARGEST).all():
        raise SceneError(f"each number must be finite, and at most {LARGEST:g}", "matrix")
    linear = matrix[:3, :3]
    sizes = lengths(linear.T)
    if sizes.min() >= SMALLEST_SCALE:
        position, rotation, scale = decompose(matrix)
        if (np.abs(compose(position, rotation, scale)[:3, :3] - linear) <= 1e-5 * sizes).all():
            return None, replace(slot, position=position, rotation=rotation, scale=scale)
    after, stretch, before = np.linalg.svd(linear)
    signs = np.sign(np.linalg.det([after, before]))
    above = Slot(
        slot.id,
        f"{slot.label} (shear)",
        position=as_vector(matrix[:3, 3]),
        rotation=as_quaternion(from_matrix(after * signs[0])),
        scale=as_vector(stretch * signs.prod()),
    )
    own = replace(slot, rotation=as_quaternion(from_matrix(before * signs[1])))
    return _without_zero_scale(above, slot.label, notes), own


def _without_zero_scale(slot: Slot, label: str, notes: Notes) -> Slot:
    flat = [abs(each) < SMALLEST_SCALE for each in slot.scale]
    if all(flat):
        notes.add("Nodes with a scale of zero became inactive slots", label)
        return replace(slot, scale=ONE, active=False)
    if any(flat):
        notes.add(f"A scale of zero along an axis became {_FLAT_SCALE:g}", label)
        return replace(slot, scale=as_vector(np.where(flat, _FLAT_SCALE, slot.scale)))
    return slot
