"""Edits that change a shape's kind, or fit it to the slot's Visuals."""

from typing import Any

import numpy as np

from tangency.formats.shape_meshes import (
    INLINE_SEGMENTS,
    inline,
    mesh_collider_for,
    mesh_in_slot,
    mesh_of,
    middle_of,
    sized,
)
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import Floats, as_vector
from tangency.scene.components import Collider, Cutout, Visual
from tangency.scene.edits import SetField
from tangency.scene.errors import SceneError
from tangency.scene.shapes import Box, ConvexHull, InlineMesh, Mesh, Shape
from tangency.scene.slot import Slot
from tangency.scene.visuals import PlacedShape, drawn_shapes
from tangency_editor.document.document import Document


def switch_shape_edits(document: Document, slot_id: str, index: int, kind: type) -> list[SetField]:
    """Gives a collider, a cutout or a visual another kind of shape, of the same size and place."""
    slot = document.scene.slot(slot_id)
    component = slot.components[index]
    assert isinstance(component, Collider | Cutout | Visual)
    old, path = component.shape, ("components", index)
    if type(old) is kind:
        return []
    if kind is type(None):
        return [SetField(slot_id, (*path, "shape"), None)]
    if isinstance(component, Visual):
        like = old or next((each.shape for each in slot.colliders), Box())
        size = np.ptp(_mesh_of(document, like).bounds, axis=0)
        return [SetField(slot_id, (*path, "shape"), sized(kind, size))]
    assert old is not None
    if isinstance(component, Cutout):
        mesh = _mesh_of(document, old)
        is_model = kind in (Mesh, ConvexHull)
        shape = kind(inline(mesh)) if is_model else sized(kind, np.ptp(mesh.bounds, axis=0))
        return [SetField(slot_id, (*path, "shape"), shape)]
    if kind not in (Mesh, ConvexHull):
        return _enclose(slot, index, kind, _mesh_of(document, old).vertices + component.offset)
    if isinstance(old, Mesh | ConvexHull):
        has_no_faces = isinstance(old.mesh, InlineMesh) and not old.mesh.triangles
        source = inline(_mesh_of(document, old).hull) if has_no_faces else old.mesh
        return _place(slot, index, kind(source), component.offset)
    if model := _model_of(slot):
        return _place(slot, index, *mesh_collider_for(model, kind, document.meshes))
    return _place(slot, index, kind(inline(_mesh_of(document, old))), component.offset)


def fit_edits(document: Document, slot: Slot, index: int) -> list[SetField]:
    """The edits of a collider's shape and offset that size and centre it on its slot's visuals."""
    collider = slot.components[index]
    assert isinstance(collider, Collider)
    kind: Any = type(collider.shape)
    if not (drawn := drawn_shapes(slot)):
        raise SceneError(f"{slot.label} has no Visual with a mesh or a shape to fit")
    meshes = [mesh_in_slot(each, document.meshes, INLINE_SEGMENTS) for each in drawn]
    if kind in (Mesh, ConvexHull):
        fitted = mesh_collider_for(_model_of(slot) or drawn[0], kind, document.meshes)
        return _place(slot, index, *fitted)
    return _enclose(slot, index, kind, np.concatenate([mesh.bounds for mesh in meshes]))


def _model_of(slot: Slot) -> PlacedShape | None:
    return next((each for each in drawn_shapes(slot) if isinstance(each.shape, Mesh)), None)


def _enclose(slot: Slot, index: int, kind: type, points: Floats) -> list[SetField]:
    low, high = points.min(axis=0), points.max(axis=0)
    shape = sized(kind, high - low)
    offset = as_vector(((low + high) / 2 - middle_of(shape)).round(6) + 0.0)
    return _place(slot, index, shape, offset)


def _place(slot: Slot, index: int, shape: Shape, offset: tuple[float, ...]) -> list[SetField]:
    return [
        SetField(slot.id, ("components", index, "shape"), shape),
        SetField(slot.id, ("components", index, "offset"), offset),
    ]


def _mesh_of(document: Document, shape: Shape) -> TriangleMesh:
    return mesh_of(shape, document.meshes, INLINE_SEGMENTS)
