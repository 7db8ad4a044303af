"""Takes up what another program has changed of an export's joints."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from tangency.formats.gltf.joint_fit import JointFitter
from tangency.formats.gltf.joint_schema import JointDescription
from tangency.formats.gltf.joints_in import ImportedJoint
from tangency.formats.gltf.joints_out import description
from tangency.formats.gltf.reimport.report import ChangeReport
from tangency.formats.gltf_core.schema import typed
from tangency.geometry.transforms import as_vector, normalised
from tangency.scene.component_keys import keyed_components
from tangency.scene.components import Joint
from tangency.scene.edits import AddComponent, RemoveComponent, SetField
from tangency.scene.joint_fields import USED_FIELDS
from tangency.scene.placement import world_matrix
from tangency.scene.scene import Scene


def merge_joints(
    scene: Scene,
    found: Sequence[ImportedJoint],
    written: Mapping[str, Iterable[str]],
    report: ChangeReport,
) -> None:
    """`written` has, by slot, the keys of the joints that the export wrote."""
    missing = {(slot_id, key): None for slot_id, keys in written.items() for key in keys}
    for slot_id, joint, key in found:
        slot = scene.slots[slot_id]
        authored = keyed_components(slot).get(key or "")
        if key and isinstance(authored, Joint):
            missing.pop((slot_id, key), None)
            expected = _as_read(scene, slot_id, authored)
            for name in ("type", *USED_FIELDS[joint.type]):
                old, new = getattr(authored, name), getattr(joint, name)
                is_kept = _same(getattr(expected, name), new) and expected.type is joint.type
                if name != "break_force" and not is_kept and not _same(old, new):
                    report.changed(f"joint {name}", slot.label, old, new)
                    scene.apply(SetField(slot_id, ("components", key, name), new))
        else:
            report.note("Added joints", slot.label)
            scene.apply(AddComponent(slot_id, joint))
    for slot_id, key in missing:
        slot = scene.slots[slot_id]
        if not found:
            report.refused("the file has lost all of its joints", slot.label)
        elif isinstance(keyed_components(slot).get(key), Joint):
            report.note("Removed joints", slot.label)
            scene.apply(RemoveComponent(slot_id, key))


def _as_read(scene: Scene, slot_id: str, joint: Joint) -> Joint:
    """What an import makes of the joint, if nothing has changed it."""
    written = typed(description(joint, world_matrix(scene, slot_id)), JointDescription)
    fitted = JointFitter(written, np.eye(4), lambda _: None, lambda *_: 1.0).fit()
    if fitted is None:
        return joint
    return replace(
        Joint(fitted.type, joint.other or None, joint.anchor, **fitted.fields),
        axis=as_vector(normalised(joint.axis)),
        collide=joint.collide,
        rope_end=joint.rope_end or joint.anchor,
    )


def _same(old: object, new: object) -> bool:
    if isinstance(old, float | tuple) and isinstance(new, float | tuple):
        return np.allclose(old, new, rtol=1e-4, atol=1e-3)
    return old == new
