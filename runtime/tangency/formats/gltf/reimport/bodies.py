"""Takes up changes to a slot's motion."""

from typing import Any

import numpy as np
from msgspec.structs import replace

from tangency.formats.gltf.physics_in import ImportedPhysics
from tangency.formats.gltf.reimport.matrices import (
    inverse,
    or_identity,
    product,
    rounded,
    same_linear,
    same_numbers,
    same_position,
    transformed_point,
)
from tangency.formats.gltf.reimport.nodes import ExportedNode
from tangency.formats.gltf.reimport.poses import displacement
from tangency.formats.gltf.reimport.report import ChangeReport
from tangency.formats.gltf_core.nodes import world_rotation
from tangency.geometry.transforms import (
    as_vector,
    compose,
    conjugate,
    decompose,
    multiply,
    rotate,
)
from tangency.scene.choices import Motion
from tangency.scene.components import Body, CharacterController
from tangency.scene.fields import ONE, ZERO, Vec3

_IMPORTED_FIELDS = (
    *("motion", "mass", "velocity", "angular_velocity", "gravity_scale"),
    *("center_of_mass", "inertia", "inertia_rotation"),
)


def merged_body(
    own: Body | None, node: ExportedNode, is_from_blender: bool, report: ChangeReport
) -> Body | None:
    """The slot's Body, if it is to have one."""
    reading = node.physics or ImportedPhysics()
    imported = reading.body
    is_gone = imported is None and node.record.has_motion and not node.keeps_physics
    if node.authored.enabled(CharacterController):
        if is_gone or (imported and imported.motion is not Motion.kinematic):
            report.refused("a character is no longer kinematic", node.label)
        return own
    if node.record.is_driven and (imported is None or _is_at_rest(imported)):
        return own
    if is_gone:
        report.note("Removed motions", node.label)
        return None
    if own and own.center_of_mass is not None:
        own = replace(own, center_of_mass=transformed_point(displacement(node), own.center_of_mass))
    if imported is None:
        return own
    imported = _in_slot_space(imported, node)
    if own is None or not own.enabled:
        report.note("Added motions", node.label)
        given = {field: getattr(imported, field) for field in _IMPORTED_FIELDS}
        return replace(own or Body(), enabled=True, **given)
    for field, value in _differences(own, imported, reading, node).items():
        old, name = getattr(own, field), field.replace("_", " ")
        if is_from_blender and _has_swapped_axes(field, old, value, node):
            report.refused("the axes of a vector were swapped", f"{node.label} ({name})")
        else:
            report.changed(name, node.label, old, value)
            own = replace(own, **{field: value})
    return own


def _is_at_rest(body: Body) -> bool:
    """Whether it is as an export writes it for a Mover."""
    return body.motion is Motion.kinematic and not any(body.velocity + body.angular_velocity)


def _in_slot_space(body: Body, node: ExportedNode) -> Body:
    if node.frame is None:
        return body
    if body.center_of_mass is not None:
        body = replace(
            body, center_of_mass=transformed_point(inverse(node.frame), body.center_of_mass)
        )
    if body.inertia is not None:
        turn = multiply(conjugate(decompose(node.frame)[1]), body.inertia_rotation)
        body = replace(body, inertia_rotation=rounded(turn))
    return body


def _differences(
    own: Body, imported: Body, reading: ImportedPhysics, node: ExportedNode
) -> dict[str, Any]:
    """The fields that were changed. One that still has its written value was not."""
    assert reading.body and reading.motion
    fields = ["gravity_scale"] if reading.needs_mass else ["mass", "gravity_scale"]
    fields += [
        field
        for field in ("velocity", "angular_velocity")
        if not _is_in_old_axes(getattr(own, field), getattr(imported, field), node)
    ]
    changed = [f for f in fields if not same_numbers(getattr(imported, f), getattr(own, f))]
    if imported.effective_motion is not own.effective_motion and imported.motion is not own.motion:
        changed.append("motion")

    usual = ZERO if reading.is_omi else None
    written, given = node.record.center_of_mass or usual, reading.motion.center_of_mass or usual
    if not _same_point(given, written) and not _same_point(
        imported.center_of_mass, own.center_of_mass
    ):
        changed.append("center_of_mass")

    inertia = None if reading.is_omi and not all(own.inertia or ()) else own.inertia
    if not same_numbers(imported.inertia, inertia):
        changed.append("inertia")
    if imported.inertia is not None:
        axes = (compose(ZERO, each.inertia_rotation, ONE) for each in (own, imported, reading.body))
        authored, *candidates = axes
        if not any(same_linear(each, authored) for each in candidates):
            changed.append("inertia_rotation")
    return {field: getattr(imported, field) for field in changed}


def _same_point(a: Vec3 | None, b: Vec3 | None) -> bool:
    return a == b or (a is not None and b is not None and same_position(a, b))


def _is_in_old_axes(own: Vec3, imported: Vec3, node: ExportedNode) -> bool:
    """Whether a velocity is in the axes that the node had before its transform was applied."""
    if node.applied is None:
        return False
    world = node.placed.world_matrix
    now, before = world_rotation(world), world_rotation(or_identity(product(world, node.applied)))
    return same_numbers(as_vector(rotate(multiply(before, conjugate(now)), imported)), own, 1e-4)


def _has_swapped_axes(field: str, old: Any, new: Any, node: ExportedNode) -> bool:
    """Blender's add-on reads vectors as if Z were up, and writes them with Y up."""
    if not (isinstance(old, tuple) and isinstance(new, tuple) and len(old) == 3):
        return False
    if field.endswith("velocity"):
        back = conjugate(world_rotation(node.placed.world_matrix, node.placed.node.scale))
        old, new = map(as_vector, rotate(back, np.array([old, new])))
    x, y, z = old
    return same_numbers(new, (x, z, y if field == "inertia" else -y), 1e-4)
