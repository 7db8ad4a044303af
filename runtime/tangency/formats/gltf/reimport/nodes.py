"""Finds the nodes that an export wrote: those of slots, and those of their parts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tangency.formats.gltf import extras
from tangency.formats.gltf.extras import NodeRecord
from tangency.formats.gltf.physics_in import ImportedPhysics
from tangency.formats.gltf.poses_out import Pose, pose_in_slot
from tangency.formats.gltf.reimport.matrices import Matrix
from tangency.formats.gltf.reimport.meshes import MeshComparison
from tangency.formats.gltf_core.nodes import PlacedNode
from tangency.formats.gltf_core.schema import entry, typed
from tangency.scene.components import Collider
from tangency.scene.conform import conform_quickly
from tangency.scene.errors import SceneError
from tangency.scene.slot import Slot
from tangency.scene.validation import validate_slot


@dataclass(eq=False, slots=True)
class ExportedNode:
    """A slot's node, or a part: a node that only places one of a slot's colliders or meshes."""

    placed: PlacedNode
    physics: ImportedPhysics | None
    authored: Slot
    """The slot as its extras give it, with no pose. A part has its slot's."""
    record: NodeRecord
    has_record: bool
    """Without one, `record` holds only what could be inferred."""
    collider: int | None
    """The index of the component that its physics stands for."""
    slot_node: "ExportedNode | None" = None
    """For a part, the node of its slot."""
    parts: list["ExportedNode"] = field(default_factory=list)
    keeps_physics: bool = False
    """A program dropped its physics, so what is missing was not deleted by the user."""
    is_refitted: bool = False
    """Its shape was damaged by a refit. A new mesh on it served only for that, and is ignored."""

    # These are set by `poses.PoseTracker`.
    mesh: str | None = None
    comparison: MeshComparison | None = None
    """Its mesh against the component `record.shows`, if it has both."""
    applied: Matrix = None
    """From the space that its contents were written in to the node's space now."""
    frame: Matrix = None
    """From its slot's space to the node's: `applied`, where that can be undone."""
    has_moved: bool = False
    """Whether it moved within its parent, not counting a transform that was applied."""

    @property
    def label(self) -> str:
        return self.placed.node.name or self.authored.label

    @property
    def pose_in_slot(self) -> Pose:
        """Where a part was."""
        index = self.record.shows if self.collider is None else self.collider
        if self.slot_node is None or index is None:
            return Pose()
        return pose_in_slot(self.authored.components[index])

    @property
    def draws_original(self) -> bool:
        """Whether the scene's own shape, under `applied`, is what its mesh shows."""
        found = self.comparison
        return bool(found and found.has_original) and not self.has_edited_mesh

    @property
    def has_edited_mesh(self) -> bool:
        found = self.comparison
        return found is not None and (found.is_edited or found.matrix is not self.applied)


def exported_nodes(
    nodes: Sequence[PlacedNode], physics: Mapping[int, ImportedPhysics | None]
) -> dict[int, ExportedNode]:
    """By number, parents first. A part whose slot has gone, or that is a body now, is left out."""
    found: dict[int, ExportedNode] = {}
    holders: dict[tuple[int | None, str], ExportedNode] = {}
    owners: dict[int | None, int | None] = {None: None}
    for placed in nodes:
        number = placed.number
        owners[number] = owners[placed.parent]
        if "id" in extras.own_extras(placed.node):
            node = found[number] = _node(placed, physics[number], None)
            # In Godot's dialect a part is below its body, which may be above its slot.
            for holder in (number, owners[number], None):
                holders.setdefault((holder, node.authored.id), node)
            if node.record.has_motion:
                owners[number] = number
    for placed in nodes:
        slot_id = extras.own_extras(placed.node).get(extras.PART_OF)
        is_body = getattr(physics[placed.number], "body", None) is not None
        if placed.number in found or is_body or not isinstance(slot_id, str):
            continue
        if slot_node := holders.get((placed.parent, slot_id), holders.get((None, slot_id))):
            found[placed.number] = _node(placed, physics[placed.number], slot_node)
            slot_node.parts.append(found[placed.number])
    return {each.number: found[each.number] for each in nodes if each.number in found}


def _node(
    placed: PlacedNode, physics: ImportedPhysics | None, slot_node: ExportedNode | None
) -> ExportedNode:
    own = extras.own_extras(placed.node)
    try:
        authored = slot_node.authored if slot_node else _authored_slot(own)
        record = typed(own.get(extras.EXPORTED, {}), NodeRecord, f"extras.{extras.EXPORTED}")
        for index in (*record.colliders, *record.drawn, record.shows):
            if index is not None:
                entry(authored.components, index, "components")
    except SceneError as error:
        raise error.under(f"nodes[{placed.number}]") from None
    named = (
        index
        for index, each in enumerate(authored.components)
        if isinstance(each, Collider) and each.id == own.get(extras.COLLIDER)
    )
    has_record = extras.EXPORTED in own
    return ExportedNode(placed, physics, authored, record, has_record, next(named, None), slot_node)


def _authored_slot(own: Mapping[str, object]) -> Slot:
    markers = extras.COLLIDER, extras.ORDER, extras.EXPORTED
    slot = conform_quickly({k: v for k, v in own.items() if k not in markers}, Slot, "extras")
    validate_slot(slot)
    return slot
