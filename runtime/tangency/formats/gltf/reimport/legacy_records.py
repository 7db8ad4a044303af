"""Infers what release 0.1.0 wrote on its nodes, since it kept no record."""

from collections.abc import Mapping
from itertools import chain

from tangency.formats.gltf.meshes_out import drawn
from tangency.formats.gltf.reimport.nodes import ExportedNode
from tangency.scene.choices import Motion
from tangency.scene.components import Body, CharacterController
from tangency.scene.shapes import ConvexHull, Mesh


def infer_records(nodes: Mapping[int, ExportedNode]) -> None:
    """Parents must come before their children."""
    inactive: set[int | None] = set()
    for number, node in nodes.items():
        if not node.authored.active or node.placed.parent in inactive:
            inactive.add(number)
        elif not node.has_record and node.slot_node is None:
            _infer_slot(node)


def _infer_slot(node: ExportedNode) -> None:
    slot, record = node.authored, node.record
    if body := slot.enabled(Body):
        record.has_motion = body.effective_motion is not Motion.static
        record.center_of_mass = body.center_of_mass
    record.has_motion |= slot.enabled(CharacterController) is not None
    nodes = [node, *sorted(node.parts, key=lambda each: each.placed.number)]
    record.colliders = tuple(sorted({n.collider for n in nodes if n.collider is not None}))
    solids = [i for i in record.colliders if not getattr(slot.components[i], "is_trigger", True)]
    shown = [index for index, _, _ in drawn(slot, solids)]
    with_mesh = [each for each in nodes if each.placed.node.mesh is not None]
    if len(shown) == len(with_mesh):
        record.drawn = tuple(shown)
        if node in with_mesh:  # The slot's own node got the first mesh with no offset.
            unmoved = (i for i in shown if not any(getattr(slot.components[i], "offset", ())))
            first = next(unmoved, shown[0])
            shown.sort(key=lambda index: index != first)
        for each, index in zip(with_mesh, shown, strict=True):
            each.record.shows = index
    for each in nodes:
        if each.physics and each.physics.colliders:
            shape = each.physics.colliders[0].collider.shape
            if isinstance(shape, Mesh | ConvexHull):
                each.record.convex_hull = isinstance(shape, ConvexHull)
        if each is not node and each.placed.parent == node.placed.number:
            each.record.pose, each.record.parent = tuple(chain(*each.pose_in_slot)), slot.id
