"""Takes up changes to a collider's physics material."""

from math import sqrt

from msgspec.structs import replace

from tangency.formats.gltf.materials_in import MOST_FRICTION
from tangency.formats.gltf.physics_in import ReadCollider
from tangency.formats.gltf.reimport.matrices import rounded, same_numbers
from tangency.formats.gltf.reimport.nodes import ExportedNode
from tangency.formats.gltf.reimport.report import Report
from tangency.scene.choices import Combine
from tangency.scene.components import Collider


def squared(theirs: Collider) -> Collider:
    """Among frictions that were written as roots, one that multiplies is a root too."""
    if theirs.friction_combine is not Combine.Multiply:
        return theirs
    (friction,) = rounded([min(theirs.friction**2, MOST_FRICTION)])
    return replace(theirs, friction=friction, friction_combine=None)


def merged_material(
    own: Collider, read: ReadCollider, node: ExportedNode, report: Report
) -> Collider:
    """For a collider that was written as a solid, and still is one."""
    record, theirs = node.record, read.collider
    if not read.has_material:
        report.refused("the physics material is gone", node.label)
        return own
    written = {
        "friction_combine": record.friction_combine,
        "restitution_combine": record.restitution_combine,
    }
    if node.physics and node.physics.is_omi:
        written["friction_combine"] = record.friction_combine or Combine.Average
    changes: dict[str, object] = {}
    for field, mode in written.items():
        if (given := getattr(theirs, field)) not in (mode, None):
            changes[field] = given
        elif given is None and mode not in (None, Combine.Average):  # Blender leaves Average out.
            report.refused("a combine mode is gone", node.label)

    friction = sqrt(own.friction) if record.friction_is_root else own.friction
    if "friction_combine" in changes or not same_numbers(theirs.friction, friction):
        friction = squared(theirs).friction if record.friction_is_root else theirs.friction
        (changes["friction"],) = rounded([friction])
    (changes["restitution"],) = rounded([theirs.restitution])

    for field, value in changes.items():
        old = getattr(own, field)
        if not (same_numbers(old, value) if isinstance(old, float) else old is value):
            report.changed(field.replace("_", " "), node.label, old, value)
            own = replace(own, **{field: value})
    return own
