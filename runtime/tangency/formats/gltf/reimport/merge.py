"""Rebuilds an export's slots from three things: the extras, what was written, and the file now."""

import re
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from tangency.formats.gltf.mesh_references import MeshReferences
from tangency.formats.gltf.physics_in import ImportedCollider, ImportedPhysics
from tangency.formats.gltf.reimport.bodies import merged_body
from tangency.formats.gltf.reimport.colliders import ColliderMerger, imported_collider_of
from tangency.formats.gltf.reimport.legacy_records import infer_records
from tangency.formats.gltf.reimport.matrices import or_identity, same_numbers
from tangency.formats.gltf.reimport.meshes import MeshComparer, StoredMesh
from tangency.formats.gltf.reimport.nodes import ExportedNode, exported_nodes
from tangency.formats.gltf.reimport.poses import PoseTracker, has_new_parent, node_at, node_to_slot
from tangency.formats.gltf.reimport.report import ChangeReport
from tangency.formats.gltf.reimport.visuals import VisualMerger
from tangency.formats.gltf_core.nodes import PlacedNode
from tangency.formats.gltf_core.schema import Document, Node
from tangency.geometry.transforms import as_quaternion, normalised
from tangency.scene.components import Body, Collider, Component, Visual
from tangency.scene.errors import SceneError
from tangency.scene.fields import NO_ROTATION
from tangency.scene.slot import Slot

_NUMBERED = re.compile(r"\.[0-9]{3,}$")
"""Blender's suffix for a name that is taken."""


class SlotContents(NamedTuple):
    components: list[Component]
    read: dict[int, ImportedCollider]
    """What the file's physics says of the colliders, by their index."""
    meshes: list[tuple[int, Node, Visual]]
    """Those that need slots below this one: each with its node's number and its pose."""


class Reimport:
    """Owns the exported nodes of one file, and the mergers that compare them with their records.

    `models` has the path of each model that is in pieces, by the node that holds them.
    `unreadable` is the numbers of the exported nodes whose physics has an error.
    """

    def __init__(
        self,
        document: Document,
        placed: Sequence[PlacedNode],
        models: Mapping[int, str],
        physics: Mapping[int, ImportedPhysics | None],
        unreadable: Container[int],
        references: MeshReferences,
        report: ChangeReport,
    ) -> None:
        self.nodes = exported_nodes(placed, physics)
        self.is_from_blender = "blender" in str(document.asset.generator).lower()
        has_records = any(each.has_record for each in self.nodes.values())
        pieced = {
            number: StoredMesh(models[number], node.record.model)
            for number, node in self.nodes.items()
            if number in models and node.record.model
        }
        self.meshes = MeshComparer(document, references, pieced, has_records, self.is_from_blender)
        self.poses = PoseTracker(document, self.nodes, self.meshes, report)
        self._document, self._report = document, report
        self.colliders = ColliderMerger(
            references,
            self.meshes,
            report,
            is_from_blender=self.is_from_blender,
            frictions_are_roots=any(each.record.friction_is_root for each in self.nodes.values()),
        )
        infer_records(self.nodes)
        self._find_lost_physics(unreadable)
        for number, node in self.nodes.items():
            try:
                self.poses.track(node)
            except SceneError as error:
                raise error.under(f"nodes[{number}]") from None

    def restored(self, node: ExportedNode, of_node: Slot, is_copy: bool) -> Slot:
        """The authored slot, with the name and the pose of `of_node`."""
        slot, name = node.authored, node.authored.name
        if is_copy:
            self._report.note("Copied slots", node.label)
        elif node.has_record and has_new_parent(node, self._document):
            self._report.note("Changed parent", node.label)
        if of_node.name not in (slot.label, ""):
            if is_copy:
                name = of_node.name
            elif _NUMBERED.sub("", of_node.name) != _NUMBERED.sub("", slot.label):
                self._report.changed("name", slot.id, slot.label, name := of_node.name)
        # The extras hold a rotation only if it had to be normalised for the node.
        rotation = of_node.rotation
        if slot.rotation != NO_ROTATION and same_numbers(
            rotation, as_quaternion(normalised(slot.rotation))
        ):
            rotation = slot.rotation
        return replace(
            slot,
            name=name,
            position=of_node.position,
            rotation=rotation,
            scale=of_node.scale,
            active=slot.active and of_node.active,
        )

    def contents(self, node: ExportedNode, is_copy: bool) -> SlotContents:
        components: list[Component] = []
        read: dict[int, ImportedCollider] = {}
        visuals = VisualMerger(node, self._report)

        def add(component: Component | None, given: ImportedCollider | None = None) -> None:
            if given:
                read[len(components)] = given
            if component:
                components.append(component)

        for index, own in enumerate(node.authored.components):
            if isinstance(own, Collider):
                merged = self.colliders.merged(own, index, node)
                visuals.check_collider(index, merged)
                for each in merged:
                    add(replace(each.collider, id="") if is_copy else each.collider, each.read)
            elif isinstance(own, Body):
                add(merged_body(own, node, self.is_from_blender, self._report))
            else:
                add(visuals.merged(own, index) if isinstance(own, Visual) else own)
        if node.authored.index_of(Body) is None:
            add(merged_body(None, node, self.is_from_blender, self._report))
        for each in self.colliders.added(node):
            add(each.collider, each.read)
        components += visuals.finish(components)
        meshes = [
            (each.placed.number, node_at(or_identity(node_to_slot(each))), Visual(mesh=each.mesh))
            for each in visuals.detached
        ]
        return SlotContents(components, read, meshes)

    def _find_lost_physics(self, unreadable: Container[int]) -> None:
        """A program that knows no physics drops all of it, which deletes nothing."""
        had = [n for n in self.nodes.values() if n.record.has_motion or n.collider is not None]
        # Under a quarter may still have physics, since the user may have added some since.
        was_dropped = sum(each.physics is not None for each in had) * 4 < len(had)
        if was_dropped:
            self._report.note("The file has lost its physics extensions, so the extras were used")
        for node in had:
            lacks_motion = node.record.has_motion and not (node.physics and node.physics.body)
            if not lacks_motion and (node.collider is None or imported_collider_of(node)):
                continue
            if node.placed.number in unreadable or (was_dropped and node.physics is None):
                node.keeps_physics = True
            elif self.is_from_blender and node.placed.node.mesh is None:
                node.keeps_physics = True
                self._report.refused("a node with no mesh lost its physics", node.label)
