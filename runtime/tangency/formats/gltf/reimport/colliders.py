"""Takes up changes to a slot's colliders, from its physics or else from its nodes and meshes."""

from typing import NamedTuple

from msgspec.structs import replace

from tangency.formats.gltf.mesh_fit import is_invertible
from tangency.formats.gltf.mesh_references import References
from tangency.formats.gltf.meshes_out import file_of, shape_of
from tangency.formats.gltf.physics_in import ReadCollider
from tangency.formats.gltf.physics_out import is_written_as_trigger
from tangency.formats.gltf.reimport.materials import merged_material, squared
from tangency.formats.gltf.reimport.matrices import (
    Matrix,
    product,
    same_matrix,
    same_position,
)
from tangency.formats.gltf.reimport.meshes import MeshComparer
from tangency.formats.gltf.reimport.nodes import ExportedNode
from tangency.formats.gltf.reimport.poses import baked_matrix, displacement, node_to_slot
from tangency.formats.gltf.reimport.report import Report, describe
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

_COLLAPSE = 20
"""A shape that is this many times smaller than it was, in every direction, is taken for damage."""
_OF_A_SOLID = (
    *("type", "character_collider"),
    *("friction", "friction_combine", "restitution", "restitution_combine"),
)


class Merged(NamedTuple):
    collider: Collider
    read: ReadCollider | None = None
    """What the file's physics says of it, if anything."""
    is_reshaped: bool = False


class ColliderMerger:
    """`has_roots` says whether the export wrote frictions as square roots."""

    def __init__(
        self,
        references: References,
        meshes: MeshComparer,
        report: Report,
        *,
        is_from_blender: bool,
        has_roots: bool,
    ) -> None:
        self._references, self._library, self._meshes = references, references.meshes, meshes
        self._report, self._is_from_blender, self._has_roots = report, is_from_blender, has_roots

    def new(self, theirs: Collider) -> Collider:
        """A collider that the export did not write, which may share a material that it did."""
        return squared(theirs) if self._has_roots else theirs

    def merged(self, own: Collider, index: int, slot: ExportedNode) -> list[Merged]:
        """What has become of one component: nothing if it was deleted, or more if it was copied."""
        if index not in slot.record.colliders:
            return [self._from_meshes(own, index, slot)]
        found = []
        for node in (slot, *slot.parts):
            if node.collider != index:
                continue
            if read := volume_of(node):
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

    def added(self, slot: ExportedNode) -> list[Merged]:
        found = []
        for node in (slot, *slot.parts):
            for read in node.physics.colliders if node.physics else ():
                if read is not volume_of(node):
                    shape, offset = self._under(_placed(read.collider), node_to_slot(node), node)
                    collider = replace(self.new(read.collider), shape=shape, offset=offset)
                    found.append(Merged(collider, read))
                    self._report.note("Added colliders", node.label)
        return found

    def _from_meshes(self, own: Collider, index: int, node: ExportedNode) -> Merged:
        """With no physics to go by, a collider follows the mesh that shows it."""
        slot = node.whole or node
        shown = next((n for n in (node, slot, *slot.parts) if _shows(n, own, index)), None)
        if shown is None or shown.mesh is None:
            return self._following(own, node)
        if shown.draws_original:
            return self._following(own, shown if shown.whole and shown.has_moved else node)
        if isinstance(own.shape, Primitive):
            kind = ConvexHull if is_convex(self._library.mesh(shown.mesh)) else Mesh
        else:
            kind = type(own.shape)
        return self._with_mesh(own, kind(shown.mesh), None, shown.has_edited_mesh, shown)

    def _from_physics(self, own: Collider, read: ReadCollider, node: ExportedNode) -> Merged:
        theirs, damage = read.collider, ""
        if not isinstance(theirs.shape, Primitive):
            merged = self._from_mesh_geometry(own, theirs.shape, node)
        elif node.record.convex_hull is None and same_shape(theirs.shape, own.shape):
            merged = self._following(own, node)
        else:
            new = self._under(_placed(theirs), node_to_slot(node), node)
            if not new.matches(self._under(_placed(own), displacement(node), node)):
                damage = self._damage(own, theirs.shape, new, node)
            if damage:
                node.is_refitted = True
                self._report.refused(damage, f"{node.label} ({describe(theirs.shape)})")
            merged = self._following(own, node) if damage else self._reshaped(own, new, node)
        collider = merged.collider
        if theirs.is_trigger != is_written_as_trigger(own, node.authored):
            collider = self._with_new_type(collider, theirs, node)
        elif not theirs.is_trigger:
            collider = merged_material(collider, read, node, self._report)
        return Merged(collider, read, merged.is_reshaped)

    def _from_mesh_geometry(
        self, own: Collider, theirs: Mesh | ConvexHull, node: ExportedNode
    ) -> Merged:
        record, index = node.record, self._references.index_of(theirs.mesh)
        if node.whole and record.pose is None:  # Release 0.1.0 may have baked anything into it.
            return self._following(own, node)
        if index is None or record.convex_hull is not isinstance(theirs, ConvexHull):
            return self._with_mesh(own, theirs, None, True, node)
        found = self._meshes.compare(index, own.shape, record.baked, node.applied)
        if not found.is_edited:
            if found.matrix is None and (found.has_original or record.baked):
                return self._following(own, node)
            if found.has_original:
                matrix = product(node_to_slot(node), found.matrix, baked_matrix(node))
                new = self._under(PlacedShape(own.shape, ZERO), matrix, node)
                return self._reshaped(own, new, node)
        # A Mesh on a dynamic body is written as a hull, and is still a Mesh.
        shape = Mesh(theirs.mesh) if isinstance(own.shape, Mesh) else theirs
        if found.matrix is None and not found.is_edited:
            return self._with_mesh(own, shape, node.applied, False, node)
        is_edited = found.is_edited or not same_matrix(found.matrix, node.applied)
        return self._with_mesh(own, shape, None, is_edited, node)

    def _damage(
        self, own: Collider, theirs: Primitive, new: PlacedShape, node: ExportedNode
    ) -> str:
        if node.has_edited_mesh and not own.is_trigger:
            return ""
        fitted = node.mesh and is_fitted_to(theirs, self._library.mesh(node.mesh))
        if fitted and same_kind(theirs, own.shape):
            return "a shape was refitted to its mesh"
        old, now = own.shape, new.shape if isinstance(new.shape, Primitive) else theirs
        if isinstance(old, Primitive) and largest_side(now) * _COLLAPSE < largest_side(old):
            return "a shape shrank to almost nothing"
        return ""

    def _with_new_type(self, own: Collider, theirs: Collider, node: ExportedNode) -> Collider:
        if not own.is_trigger and not (theirs.is_trigger and own.type in SOLID_TYPES):
            self._report.refused("a part of a character changed its Type", node.label)
            return own
        if own.is_trigger and node.mesh and (self._is_from_blender or node.is_refitted):
            self._report.refused("a trigger with a mesh became solid", node.label)
            return own
        self._report.changed("type", node.label, own.type, theirs.type)
        if theirs.is_trigger:
            return replace(own, type=ColliderType.Trigger)
        theirs = self.new(theirs)
        return replace(own, **{field: getattr(theirs, field) for field in _OF_A_SOLID})

    def _following(self, own: Collider, node: ExportedNode) -> Merged:
        """The authored shape, where the node has taken it."""
        if (matrix := displacement(node)) is None and displacement(node.whole or node) is None:
            return Merged(own)
        return self._reshaped(own, self._under(_placed(own), matrix, node), node)

    def _reshaped(self, own: Collider, new: PlacedShape, node: ExportedNode) -> Merged:
        """Lists how `new` differs from the collider, once that has followed its slot's node."""
        shape, offset = old = self._under(_placed(own), displacement(node.whole or node), node)
        if not same_shape(new.shape, old.shape):
            shape = new.shape
            self._report.changed("shape", node.label, old.shape, shape)
        if not same_position(new.offset, old.offset):
            offset = new.offset
            self._report.changed("offset", node.label, old.offset, offset)
        is_reshaped = PlacedShape(shape, offset) != old
        return Merged(replace(own, shape=shape, offset=offset), None, is_reshaped)

    def _with_mesh(
        self, own: Collider, mesh: Shape, in_node: Matrix, is_edited: bool, node: ExportedNode
    ) -> Merged:
        """Takes one of the file's meshes: an edited one, or the copy of a file that has gone."""
        matrix = product(node_to_slot(node), in_node)
        shape, offset = self._under(PlacedShape(mesh, ZERO), matrix, node)
        is_reshaped = is_edited or (node.whole is not None and node.has_moved)
        if is_reshaped:
            self._report.changed("shape", node.label, own.shape, shape)
        if source := None if is_edited else file_of(own.shape):
            self._report.replaced_file(source)
        return Merged(replace(own, shape=shape, offset=offset), None, is_reshaped)

    def _under(self, placed: PlacedShape, matrix: Matrix, node: ExportedNode) -> PlacedShape:
        if matrix is not None and not is_invertible(matrix):
            self._report.refused("a collider was flattened", node.label)
            return placed
        try:
            return placed.under(matrix, self._library)
        except SceneError:
            self._report.note("Not resized, because the mesh file cannot be read", node.label)
            return placed


def volume_of(node: ExportedNode) -> ReadCollider | None:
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
    if isinstance(shown, Collider) or own.offset != ZERO:
        return False
    return shape_of(shown) == (Mesh(own.shape.mesh) if type(own.shape) is ConvexHull else own.shape)
