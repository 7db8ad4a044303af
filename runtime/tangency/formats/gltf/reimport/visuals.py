"""Keeps a slot looking as its nodes do in the file."""

from msgspec.structs import replace

from tangency.formats.gltf.covered_colliders import CLEAR
from tangency.formats.gltf.meshes_out import file_of, shape_of
from tangency.formats.gltf.reimport.colliders import MergedCollider
from tangency.formats.gltf.reimport.matrices import product
from tangency.formats.gltf.reimport.nodes import ExportedNode
from tangency.formats.gltf.reimport.poses import displacement, node_to_slot, placed_visual
from tangency.formats.gltf.reimport.report import ChangeReport
from tangency.scene.components import Collider, Component, Visual
from tangency.scene.shapes import Mesh, Primitive


class VisualMerger:
    """For one slot. Give it each component, then call `finish`."""

    def __init__(self, slot: ExportedNode, report: ChangeReport) -> None:
        self._slot, self._report = slot, report
        self._nodes = [each for each in (slot, *slot.parts) if each.mesh]
        self.detached: list[ExportedNode] = []
        """The nodes whose meshes no component can draw. Each needs a slot of its own."""
        self._has_lost_a_mesh = self._draws_a_collider = False

    def merged(self, own: Visual, index: int) -> Visual | None:
        if index not in self._slot.record.drawn:
            return own
        if not (nodes := self._showing(index)):
            return None
        node = nodes[0]
        self._detach(nodes[1:])
        if node.draws_original and displacement(node) is None:
            return own
        matrix = node_to_slot(node)
        if node.draws_original:
            matrix = product(matrix, node.applied)
        if (placed := placed_visual(own, matrix)) is None:
            self._has_lost_a_mesh = True
            self._detach([node])
            return None
        if node.slot_node and node.has_moved:
            for field in ("offset", "rotation", "scale"):
                if (old := getattr(own, field)) != (new := getattr(placed, field)):
                    self._report.changed(f"Visual {field}", self._slot.label, old, new)
        if node.draws_original:
            return placed
        if node.has_edited_mesh:
            self._report.note("Changed meshes", node.label)
        elif source := file_of(shape_of(own)):
            self._report.replaced_file(source)
        return replace(placed, mesh=node.mesh, shape=None)

    def check_collider(self, index: int, merged: list[MergedCollider]) -> None:
        """A slot with no Visual is drawn as its solids, which may now differ from its meshes."""
        if index not in self._slot.record.drawn:
            return
        is_solid = any(not each.collider.is_trigger for each in merged)
        is_reshaped = any(each.is_reshaped for each in merged)
        for count, node in enumerate(self._showing(index)):
            is_mesh_only_part = node.slot_node is not None and node.collider is None
            has_changed = node.has_edited_mesh or (is_mesh_only_part and node.has_moved)
            if not is_solid:
                self._has_lost_a_mesh = True
                self.detached.append(node)
            elif (has_changed and not is_reshaped) or (is_mesh_only_part and count):
                self._has_lost_a_mesh = True
                self._detach([node])
            else:
                self._draws_a_collider = True

    def finish(self, components: list[Component]) -> list[Component]:
        """The Visuals to add to the slot's merged components."""
        slot = self._slot
        if slot.has_record:
            self._detach([n for n in self._nodes if n.record.shows is None and not n.is_refitted])
        visuals = [each for each in components if isinstance(each, Visual) and each.enabled]
        if self._draws_a_collider or any(map(shape_of, visuals)):
            return []
        if slot in self.detached and CLEAR not in visuals and (visual := _as_visual(slot)):
            self.detached.remove(slot)
            return [visual]
        has_solid = any(isinstance(each, Collider) and not each.is_trigger for each in components)
        return [CLEAR] if self._has_lost_a_mesh and has_solid and not visuals else []

    def _showing(self, index: int) -> list[ExportedNode]:
        nodes = [each for each in self._nodes if each.record.shows == index]
        if not nodes:
            self._has_lost_a_mesh = True
            self._report.note("Removed meshes", self._slot.label)
        return nodes

    def _detach(self, nodes: list[ExportedNode]) -> None:
        self.detached += nodes
        for node in nodes:
            is_new = node.record.shows is None
            self._report.note("Added meshes" if is_new else "Changed meshes", node.label)


def _as_visual(slot: ExportedNode) -> Visual | None:
    if slot.draws_original and slot.record.shows is not None:
        shape = shape_of(slot.authored.components[slot.record.shows])
        if isinstance(shape, Primitive):
            return Visual(shape=shape)
        if isinstance(shape, Mesh):
            return Visual(mesh=shape.mesh)
    return Visual(mesh=slot.mesh) if node_to_slot(slot) is None else None
