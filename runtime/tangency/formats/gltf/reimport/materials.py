"""Takes up changes to a collider's physics material."""

from math import sqrt

from msgspec.structs import replace

from tangency.formats.gltf.materials_in import MAX_FRICTION
from tangency.formats.gltf.physics_in import ImportedCollider
from tangency.formats.gltf.reimport.matrices import rounded, same_numbers
from tangency.formats.gltf.reimport.nodes import ExportedNode
from tangency.formats.gltf.reimport.report import ChangeReport
from tangency.scene.choices import Combine
from tangency.scene.components import Collider


def with_friction_squared(imported: Collider) -> Collider:
    """Undoes the export's square root, which holds while the combine mode is Multiply."""
    if imported.friction_combine is not Combine.Multiply:
        return imported
    (friction,) = rounded([min(imported.friction**2, MAX_FRICTION)])
    return replace(imported, friction=friction, friction_combine=None)


def merged_material(
    own: Collider, read: ImportedCollider, node: ExportedNode, report: ChangeReport
) -> Collider:
    """For a collider that was written as a solid, and still is one."""
    record, imported = node.record, read.collider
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
        if (given := getattr(imported, field)) not in (mode, None):
            changes[field] = given
        elif given is None and mode not in (None, Combine.Average):  # Blender leaves Average out.
            report.refused("a combine mode is gone", node.label)

    friction = sqrt(own.friction) if record.friction_is_root else own.friction
    if "friction_combine" in changes or not same_numbers(imported.friction, friction):
        friction = (
            with_friction_squared(imported).friction
            if record.friction_is_root
            else imported.friction
        )
        (changes["friction"],) = rounded([friction])
    (changes["restitution"],) = rounded([imported.restitution])

    for field, value in changes.items():
        old = getattr(own, field)
        if not (same_numbers(old, value) if isinstance(old, float) else old is value):
            report.changed(field.replace("_", " "), node.label, old, value)
            own = replace(own, **{field: value})
    return own
