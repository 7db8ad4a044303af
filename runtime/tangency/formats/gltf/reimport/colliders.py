"""Takes up changes to a slot's colliders, from its physics or else from its nodes and meshes."""

from typing import NamedTuple

from msgspec.structs import replace

from tangency.formats.gltf.mesh_fit import is_invertible
from tangency.formats.gltf.mesh_references import MeshReferences
from tangency.formats.gltf.meshes_out import file_of, shape_of
from tangency.formats.gltf.physics_in import ImportedCollider
from tangency.formats.gltf.physics_out import is_written_as_trigger
from tangency.formats.gltf.poses_out import pose_in_slot
from tangency.formats.gltf.reimport.materials import merged_material, with_friction_squared
from tangency.formats.gltf.reimport.matrices import (
    Matrix,
    product,
    same_matrix,
    same_position,
)
from tangency.formats.gltf.reimport.meshes import MeshComparer
from tangency.formats.gltf.reimport.nodes import ExportedNode
from tangency.formats.gltf.reimport.poses import baked_matrix, displacement, node_to_slot
from tangency.formats.gltf.reimport.report import ChangeReport, describe
from tangency.formats.gltf.reimport.shapes import (
    PlacedShape,
    is_convex,
    is_fitted_to,
    largest_side,
    same_kind,
    same_shape,
)
from tangency.scene.choices import SOLID_TYPES, ColliderType
from tangency.scene.components import Collider
from tangency.scene.errors import SceneError
from tangency.scene.fields import ZERO
from tangency.scene.shapes import ConvexHull, Mesh, Primitive, Shape

_COLLAPSE_RATIO = 20
"""A shape that is this many times smaller than it was, in every direction, is taken for damage."""
_SOLID_FIELDS = (
    *("type", "character_collider"),
    *("friction", "friction_combine", "restitution", "restitution_combine"),
)


class MergedCollider(NamedTuple):
    collider: Collider
    read: ImportedCollider | None = None
    """What the file's physics says of it, if anything."""
    is_reshaped: bool = False


class ColliderMerger:
    """Decides for each collider between the authored one and the file's, and reports changes."""

    def __init__(
        self,
        references: MeshReferences,
        meshes: MeshComparer,
        report: ChangeReport,
        *,
        is_from_blender: bool,
        frictions_are_roots: bool,
    ) -> None:
        self._references, self._library, self._meshes = references, references.meshes, meshes
        self._report, self._is_from_blender, self._frictions_are_roots = (
            report,
            is_from_blender,
            frictions_are_roots,
        )

    def new(self, imported: Collider) -> Collider:
        """A collider that the export did not write, which may share a material that it did."""
        return with_friction_squared(imported) if self._frictions_are_roots else imported

    def merged(self, own: Collider, index: int, slot: ExportedNode) -> list[MergedCollider]:
        """What has become of one component: nothing if it was deleted, or more if it was copied."""
        if index not in slot.record.colliders:
            return [self._from_meshes(own, index, slot)]
        found = []
        for node in (slot, *slot.parts):
            if node.collider != index:
                continue
            if read := imported_collider_of(node):
                found.append(self._from_physics(own, read, node))
            elif node.keeps_physics:
                found.append(self._from_meshes(own, index, node))
        if not found:
            self._report.note("Removed colliders", own.name or slot.label)
        elif len(found) > 1:
            self._report.note("Added colliders", slot.label)
        return found[:1] + [
            m._replace(collider=replace(m.collider, id="", key="")) for m in found[1:]
        ]

    def added(self, slot: ExportedNode) -> list[MergedCollider]:
        found = []
        for node in (slot, *slot.parts):
            for read in node.physics.colliders if node.physics else ():
                if read is not imported_collider_of(node):
                    shape, offset = self._transformed(
                        _placed(read.collider), node_to_slot(node), node
                    )
                    collider = replace(self.new(read.collider), shape=shape, offset=offset)
                    found.append(MergedCollider(collider, read))
                    self._report.note("Added colliders", node.label)
        return found

    def _from_meshes(self, own: Collider, index: int, node: ExportedNode) -> MergedCollider:
        """With no physics to go by, a collider follows the mesh that shows it."""
        slot = node.slot_node or node
        shown = next((n for n in (node, slot, *slot.parts) if _shows(n, own, index)), None)
        if shown is None or shown.mesh is None:
            return self._moved_with_node(own, node)
        if shown.draws_original:
            return self._moved_with_node(
                own, shown if shown.slot_node and shown.has_moved else node
            )
        if isinstance(own.shape, Primitive):
            kind = ConvexHull if is_convex(self._library.mesh(shown.mesh)) else Mesh
        else:
            kind = type(own.shape)
        return self._with_mesh(own, kind(shown.mesh), None, shown.has_edited_mesh, shown)

    def _from_physics(
        self, own: Collider, read: ImportedCollider, node: ExportedNode
    ) -> MergedCollider:
        imported, damage = read.collider, ""
        if not isinstance(imported.shape, Primitive):
            merged = self._from_mesh_geometry(own, imported.shape, node)
        elif node.record.convex_hull is None and same_shape(imported.shape, own.shape):
            merged = self._moved_with_node(own, node)
        else:
            new = self._transformed(_placed(imported), node_to_slot(node), node)
            if not new.matches(self._transformed(_placed(own), displacement(node), node)):
                damage = self._damage(own, imported.shape, new, node)
            if damage:
                node.is_refitted = True
                self._report.refused(damage, f"{node.label} ({describe(imported.shape)})")
            merged = self._moved_with_node(own, node) if damage else self._reshaped(own, new, node)
        collider = merged.collider
        if imported.is_trigger != is_written_as_trigger(own, node.authored):
            collider = self._with_new_type(collider, imported, node)
        elif not imported.is_trigger:
            collider = merged_material(collider, read, node, self._report)
        return MergedCollider(collider, read, merged.is_reshaped)

    def _from_mesh_geometry(
        self, own: Collider, imported: Mesh | ConvexHull, node: ExportedNode
    ) -> MergedCollider:
        record, index = node.record, self._references.index_of(imported.mesh)
        if node.slot_node and record.pose is None:  # Release 0.1.0 may have baked anything into it.
            return self._moved_with_node(own, node)
        if index is None or record.convex_hull is not isinstance(imported, ConvexHull):
            return self._with_mesh(own, imported, None, True, node)
        found = self._meshes.compare(
            self._meshes.stored(index), own.shape, record.baked, node.applied
        )
        if not found.is_edited:
            if found.matrix is None and (found.has_original or record.baked):
                return self._moved_with_node(own, node)
            if found.has_original:
                matrix = product(node_to_slot(node), found.matrix, baked_matrix(node))
                new = self._transformed(PlacedShape(own.shape, ZERO), matrix, node)
                return self._reshaped(own, new, node)
        # A Mesh on a dynamic body is written as a hull, and is still a Mesh.
        shape = Mesh(imported.mesh) if isinstance(own.shape, Mesh) else imported
        if found.matrix is None and not found.is_edited:
            if isinstance(own.shape, Mesh):  # It may be drawn, and its file's copy has the art.
                shape = Mesh(self._meshes.copies.get(file_of(own.shape) or "", imported.mesh))
            return self._with_mesh(own, shape, node.applied, False, node)
        is_edited = found.is_edited or not same_matrix(found.matrix, node.applied)
        return self._with_mesh(own, shape, None, is_edited, node)

    def _damage(
        self, own: Collider, imported: Primitive, new: PlacedShape, node: ExportedNode
    ) -> str:
        """Why a new shape looks like damage by another program, or "" if it looks intended."""
        if node.has_edited_mesh and not own.is_trigger:
            return ""
        fitted = node.mesh and is_fitted_to(imported, self._library.mesh(node.mesh))
        if fitted and same_kind(imported, own.shape):
            return "a shape was refitted to its mesh"
        old, now = own.shape, new.shape if isinstance(new.shape, Primitive) else imported
        if isinstance(old, Primitive) and largest_side(now) * _COLLAPSE_RATIO < largest_side(old):
            return "a shape shrank to almost nothing"
        return ""

    def _with_new_type(self, own: Collider, imported: Collider, node: ExportedNode) -> Collider:
        if not own.is_trigger and not (imported.is_trigger and own.type in SOLID_TYPES):
            self._report.refused("a part of a character changed its Type", node.label)
            return own
        if own.is_trigger and node.mesh and (self._is_from_blender or node.is_refitted):
            self._report.refused("a trigger with a mesh became solid", node.label)
            return own
        self._report.changed("type", node.label, own.type, imported.type)
        if imported.is_trigger:
            return replace(own, type=ColliderType.Trigger)
        imported = self.new(imported)
        return replace(own, **{field: getattr(imported, field) for field in _SOLID_FIELDS})

    def _moved_with_node(self, own: Collider, node: ExportedNode) -> MergedCollider:
        """The authored shape, moved as its node was."""
        if (matrix := displacement(node)) is None and displacement(node.slot_node or node) is None:
            return MergedCollider(own)
        return self._reshaped(own, self._transformed(_placed(own), matrix, node), node)

    def _reshaped(self, own: Collider, new: PlacedShape, node: ExportedNode) -> MergedCollider:
        """Takes `new`, and reports what differs beyond the move of the slot's own node."""
        shape, offset = old = self._transformed(
            _placed(own), displacement(node.slot_node or node), node
        )
        if not same_shape(new.shape, old.shape):
            shape = new.shape
            self._report.changed("shape", node.label, old.shape, shape)
        if not same_position(new.offset, old.offset):
            offset = new.offset
            self._report.changed("offset", node.label, old.offset, offset)
        is_reshaped = PlacedShape(shape, offset) != old
        return MergedCollider(replace(own, shape=shape, offset=offset), None, is_reshaped)

    def _with_mesh(
        self, own: Collider, mesh: Shape, in_node: Matrix, is_edited: bool, node: ExportedNode
    ) -> MergedCollider:
        """Takes one of the file's meshes: an edited one, or the copy of a file that has gone."""
        matrix = product(node_to_slot(node), in_node)
        shape, offset = self._transformed(PlacedShape(mesh, ZERO), matrix, node)
        is_reshaped = is_edited or (node.slot_node is not None and node.has_moved)
        if is_reshaped:
            self._report.changed("shape", node.label, own.shape, shape)
        if source := None if is_edited else file_of(own.shape):
            self._report.replaced_file(source)
        return MergedCollider(replace(own, shape=shape, offset=offset), None, is_reshaped)

    def _transformed(self, placed: PlacedShape, matrix: Matrix, node: ExportedNode) -> PlacedShape:
        if matrix is not None and not is_invertible(matrix):
            self._report.refused("a collider was flattened", node.label)
            return placed
        try:
            return placed.transformed(matrix, self._library)
        except SceneError:
            self._report.note("Not resized, because the mesh file cannot be read", node.label)
            return placed


def imported_collider_of(node: ExportedNode) -> ImportedCollider | None:
    """The collider or trigger on the node that stands for the one that was written there."""
    if node.collider is None or not node.physics or not node.physics.colliders:
        return None
    own = node.authored.components[node.collider]
    was_trigger = isinstance(own, Collider) and is_written_as_trigger(own, node.authored)
    return max(node.physics.colliders, key=lambda each: each.collider.is_trigger == was_trigger)


def _placed(collider: Collider) -> PlacedShape:
    return PlacedShape(collider.shape, collider.offset)


def _shows(node: ExportedNode, own: Collider, index: int) -> bool:
    """Whether the node's mesh draws the collider, or a Visual of the same shape or file."""
    shows = node.record.shows
    if shows is None or shows == index:
        return shows == index
    shown = node.authored.components[shows]
    if isinstance(shown, Collider) or pose_in_slot(shown) != pose_in_slot(own):
        return False
    return shape_of(shown) == (Mesh(own.shape.mesh) if type(own.shape) is ConvexHull else own.shape)
