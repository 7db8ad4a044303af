"""Tells a node that was moved from one whose transform was applied, and undoes the latter.

Applying a transform moves it from a node into its mesh and its children. The extras still describe
the old space, so the slot is given that space back.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import replace

from tangency.formats.gltf.extras import own_extras
from tangency.formats.gltf.mesh_fit import is_invertible
from tangency.formats.gltf.meshes_out import shape_of
from tangency.formats.gltf.poses_out import Pose, pose_in_slot, unit_rotation
from tangency.formats.gltf.reimport.matrices import (
    Matrix,
    inverse,
    or_identity,
    product,
    rounded,
    same_linear,
    same_matrix,
    same_numbers,
    same_position,
    unless_identity,
)
from tangency.formats.gltf.reimport.meshes import MeshComparer, MeshComparison
from tangency.formats.gltf.reimport.nodes import ExportedNode
from tangency.formats.gltf.reimport.report import ChangeReport
from tangency.formats.gltf_core.nodes import PlacedNode, local_matrix
from tangency.formats.gltf_core.schema import Document, Node
from tangency.geometry.transforms import Floats, affine, compose, decompose, floats, lengths
from tangency.scene.components import Visual
from tangency.scene.errors import SceneError
from tangency.scene.fields import ONE, ZERO, Quat
from tangency.scene.validation import SMALLEST_SCALE

_Pose = tuple[Any, Any, Any]
"""Translation, rotation and scale."""


class PoseTracker:
    """Sets `mesh`, `comparison`, `applied`, `frame` and `has_moved` on each exported node."""

    def __init__(
        self,
        document: Document,
        nodes: Mapping[int, ExportedNode],
        meshes: MeshComparer,
        report: ChangeReport,
    ) -> None:
        self._document, self._nodes = document, nodes
        self._meshes, self._report = meshes, report

    def track(self, node: ExportedNode) -> None:
        """Parents must come before their children."""
        placed, written = node.placed, self._written_pose(node)
        if not np.abs(placed.world_matrix).max() < 1e60:
            raise SceneError("its transform is not a number, or is too large")
        parent = self._parent(placed)
        above = parent.applied if parent else None
        # If the change of pose was applied, and not a move, its contents took this matrix.
        guess = None
        if written and (above is not None or written != _pose_of(placed.node)):
            now = _in_old_parent_space(above, placed)
            if not same_matrix(now, compose(*written)):
                guess = product(inverse(now), compose(*written))

        stored = self._meshes.shown_by(placed)
        node.mesh = stored.path if stored else None
        node.comparison = found = self._compare(node, guess)
        has_new_pose = written is None or guess is not None
        if found and not found.is_edited:
            # With the same pose and its own physics, a transformed mesh changes only the drawing.
            if has_new_pose or not node.physics:
                node.applied = found.matrix
        elif written and has_new_pose:
            node.applied = self._infer_applied(node, _in_old_parent_space(above, placed), written)
        if node.slot_node is None and (node.mesh is None or node.draws_original):
            node.frame = node.applied

        if node.applied is not None and has_new_pose:
            self._note_applied(node, above)
        if written is None:
            node.has_moved = node.has_record
        elif has_new_pose or node.applied is not None:
            self._note_move(
                node, _in_old_parent_space(above, placed) @ or_identity(node.applied), written
            )

    def in_slot_space(self, placed: PlacedNode) -> Node:
        """Any node, with the pose that its slot has within its parent's slot."""
        node, parent = self._nodes.get(placed.number), self._parent(placed)
        above, frame = parent.frame if parent else None, node.frame if node else None
        written = self._written_pose(node) if node else None
        if above is None and frame is None and written in (None, _pose_of(placed.node)):
            return placed.node
        return node_at(
            _in_old_parent_space(above, placed) @ or_identity(frame), written, placed.node
        )

    def _parent(self, placed: PlacedNode) -> ExportedNode | None:
        return None if placed.parent is None else self._nodes.get(placed.parent)

    def _written_pose(self, node: ExportedNode) -> _Pose | None:
        """None if it is not known, or was within another parent."""
        pose = node.record.pose
        if pose is None or has_new_parent(node, self._document):
            return None
        return pose[:3], pose[3:7], pose[7:]

    def _compare(self, node: ExportedNode, guess: Matrix) -> MeshComparison | None:
        shows = node.record.shows
        if shows is None or (stored := self._meshes.shown_by(node.placed)) is None:
            return None
        shape = shape_of(node.authored.components[shows])
        return self._meshes.compare(stored, shape, None, guess) if shape else None

    def _infer_applied(self, node: ExportedNode, now: Floats, written: _Pose) -> Matrix:
        """With no mesh to tell, what was reset to the identity is taken to have been applied."""
        if not is_invertible(now) or not all(map(self._is_changed, self._drawn_below(node))):
            return None
        signs = written[2]
        if np.linalg.det(now) * np.prod(signs) < 0:  # Blender applies a mirror to any of the axes.
            signs = np.diagonal(compose(ZERO, written[1], ONE).T @ now)[:3]
        given, pose = local_matrix(node.placed.node), list(decompose(now, signs))
        position, rotation, scale = decompose(given, written[2])
        is_in_place = any(position) and same_matrix(given, compose(*written))
        if is_in_place and not same_position(pose[0], written[0]):
            return None  # Its parent's mesh was edited. Applying would have moved it too.
        seen = compose(*pose)
        # An empty visibly jumps when its position or rotation is applied, so alone that is a move.
        if same_position(position, ZERO) and self._any_mesh_took_a_transform:
            pose[0] = written[0]
        is_unturned = same_linear(given, np.diag(lengths(given[:3, :3].T)))
        if _same_rotation(rotation, written[1]) or (
            is_unturned and self._any_mesh_took_a_transform
        ):
            pose[1] = written[1]
        if same_numbers(tuple(map(abs, scale)), ONE):
            pose[2] = written[2]
        applied = or_identity(inverse(now)) @ compose(*pose)
        return None if same_matrix(compose(*pose), seen) or not is_invertible(applied) else applied

    def _drawn_below(self, node: ExportedNode) -> Iterator[ExportedNode]:
        """The nearest nodes with meshes, which a transform applied to this one would change."""
        waiting = list(node.placed.node.children)
        while waiting:
            if (child := self._nodes.get(waiting.pop())) is None:
                continue
            if self._compare(child, None):
                yield child
            elif not self._has_new_pose(child):
                waiting += child.placed.node.children

    def _is_changed(self, node: ExportedNode) -> bool:
        found = self._compare(node, None)
        return self._has_new_pose(node) or bool(
            found and (found.is_edited or found.matrix is not None)
        )

    def _has_new_pose(self, node: ExportedNode) -> bool:
        written = self._written_pose(node)
        return not written or not same_matrix(local_matrix(node.placed.node), compose(*written))

    @cached_property
    def _any_mesh_took_a_transform(self) -> bool:
        compared = ((each, self._compare(each, None)) for each in self._nodes.values())
        return any(
            found.matrix is not None or (found.is_edited and self._has_new_pose(each))
            for each, found in compared
            if found
        )

    def _note_applied(self, node: ExportedNode, above: Matrix) -> None:
        is_group = node.placed.node.children and not node.authored.colliders
        is_confirmed = any(self._drawn_below(node)) or (
            is_group and self._any_mesh_took_a_transform
        )
        if node.mesh or above is not None or is_confirmed:
            self._report.note("Transforms were applied to these", (node.slot_node or node).label)
        else:
            self._report.refused("the transform of a node with no mesh was reset", node.label)

    def _note_move(self, node: ExportedNode, now: Floats, written: _Pose) -> None:
        """A part's move is listed as what it does to its collider."""
        node.has_moved = not same_matrix(now, compose(*written))
        if node.slot_node or not node.has_moved or not is_invertible(now):
            return
        pose = _nearest_pose(now, written)
        for field, old, new in zip(("position", "rotation", "scale"), written, pose, strict=True):
            if old != new:
                self._report.changed(field, node.label, old, new)


def has_new_parent(node: ExportedNode, document: Document) -> bool:
    number = node.placed.parent
    if number is None:
        return node.record.parent is not None
    return bool(own_extras(document.nodes[number]).get("id", "") != node.record.parent)


def node_at(matrix: Floats, written: _Pose | None = None, like: Node | None = None) -> Node:
    """A node with this transform, which keeps the exact numbers of the parts that are unchanged."""
    node = like or Node()
    if is_invertible(matrix):
        pose = _nearest_pose(matrix, written or Pose())
        if same_linear(compose(*pose), matrix):
            return replace(node, matrix=None, translation=pose[0], rotation=pose[1], scale=pose[2])
    return replace(node, matrix=tuple(matrix.T.ravel().tolist()))


def placed_visual(visual: Visual, matrix: Matrix) -> Visual | None:
    """The Visual with this matrix from its model to its slot. None if that shears or flattens."""
    node = node_at(or_identity(matrix), pose_in_slot(visual))
    if node.matrix is not None or min(map(abs, node.scale)) < SMALLEST_SCALE:
        return None
    is_turned = node.rotation != unit_rotation(visual.rotation)
    rotation = node.rotation if is_turned else visual.rotation
    return replace(visual, offset=node.translation, rotation=rotation, scale=node.scale)


def displacement(node: ExportedNode) -> Matrix:
    """How what was written on the node has moved, within its slot."""
    if node.slot_node is None:
        return None if node.frame is node.applied else node.applied
    slot = node.slot_node
    carried = displacement(slot)
    if not node.has_moved:
        return carried
    to_slot = product(
        inverse(product(slot.placed.world_matrix, slot.frame)), node.placed.world_matrix
    )
    moved = product(to_slot, inverse(_to_exported_space(node)))
    return carried if same_matrix(moved, carried) else unless_identity(moved)


def node_to_slot(node: ExportedNode) -> Matrix:
    """From the node's space now to its slot's."""
    return unless_identity(product(displacement(node), _to_exported_space(node)))


def baked_matrix(node: ExportedNode) -> Matrix:
    baked = node.record.baked
    return affine(floats(baked).reshape(3, 3), ZERO) if baked else None


def _to_exported_space(node: ExportedNode) -> Matrix:
    """From the node's space now to its slot's at the export."""
    pose = node.pose_in_slot
    written = None if pose == Pose() else compose(*pose)
    return product(written, inverse(product(node.applied, baked_matrix(node))))


def _in_old_parent_space(above: Matrix, placed: PlacedNode) -> Floats:
    """The node's transform in the space that its parent had before `above` was applied."""
    return or_identity(inverse(above)) @ local_matrix(placed.node)


def _pose_of(node: Node) -> tuple[object, ...]:
    return (node.matrix,) if node.matrix else (node.translation, node.rotation, node.scale)


def _nearest_pose(matrix: Floats, written: _Pose) -> _Pose:
    position, rotation, scale = decompose(matrix, written[2])
    is_unscaled = same_linear(np.diag(scale), np.diag(written[2]))
    return (
        written[0] if same_position(position, written[0]) else _seven_digits(position),
        written[1] if _same_rotation(rotation, written[1]) else rounded(rotation),
        written[2] if is_unscaled else _seven_digits(scale),
    )


def _same_rotation(a: Quat, b: Quat) -> bool:
    return same_linear(compose(ZERO, a, ONE), compose(ZERO, b, ONE))


def _seven_digits(values: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(float(f"{round(each, 9):.7g}") + 0.0 for each in values)
