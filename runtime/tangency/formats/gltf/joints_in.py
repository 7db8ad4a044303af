"""A file's joints, as Joints on the slots that its nodes became."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from tangency.formats.gltf import extras
from tangency.formats.gltf.joint_fit import JointFitter
from tangency.formats.gltf.joint_schema import JointDescription, JointResources, Limit, NodeJoint
from tangency.formats.gltf.mass import body_volumes
from tangency.formats.gltf.physics_schema import OMI_JOINT, SHAPES_OF_BODIES
from tangency.formats.gltf_core.nodes import PlacedNode, rigid_frame
from tangency.formats.gltf_core.schema import Document, entry, typed
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.notes import Notes
from tangency.geometry.transforms import Floats, floats, transform_points
from tangency.rules.traits import context_of
from tangency.scene.choices import Motion
from tangency.scene.components import Body, Joint
from tangency.scene.conform import conform_quickly
from tangency.scene.errors import SceneError
from tangency.scene.joint_fields import USED_FIELDS, local_axis
from tangency.scene.placement import world_matrix
from tangency.scene.scene import Scene


class ImportedJoint(NamedTuple):
    """`key` names the component that it was exported from, if it was."""

    slot: str
    joint: Joint
    key: str | None


class _End(NamedTuple):
    """One side of a joint: the slot that it holds, or None for the world, and its frame."""

    slot: str | None
    frame: Floats


class JointReader:
    """Reads the joints once the scene has its slots and masses. `ids` has each node's slot."""

    def __init__(
        self,
        document: Document,
        nodes: Sequence[PlacedNode],
        ids: Mapping[int | None, str | None],
        scene: Scene,
        meshes: MeshLibrary,
        notes: Notes,
    ) -> None:
        self._document, self._ids, self._scene, self._notes = document, ids, scene, notes
        self._nodes = {each.number: each for each in nodes}
        self._resources = cache(
            lambda name: typed(document.extensions.get(name, {}), JointResources, name)
        )
        self._volumes = cache(lambda: body_volumes(scene, scene.slots, meshes))

    def read(self) -> Iterator[ImportedJoint]:
        for placed in self._nodes.values():
            extensions = placed.node.extensions
            plain = {
                name: extensions[name].get("joint")
                for name in SHAPES_OF_BODIES
                if isinstance(extensions.get(name), dict)
            } | {OMI_JOINT: extensions.get(OMI_JOINT)}
            for family in (name for name, each in plain.items() if each is not None):
                try:
                    found = self._joint(placed, typed(plain[family], NodeJoint, "joint"), family)
                except SceneError as error:
                    raise error.under(f"nodes[{placed.number}]") from None
                if found:
                    yield found

    def _joint(self, placed: PlacedNode, given: NodeJoint, family: str) -> ImportedJoint | None:
        note = partial(self._notes.add, name=placed.node.name or f"node{placed.number}")
        ends = self._ends(placed, given)
        if ends is None:
            note("Joints that lack a node in the scene to connect to were left out")
            return None
        other, own = ends
        offset, sign = np.linalg.inv(other.frame) @ own.frame, 1
        key = extras.joint_key(self._nodes[given.connected_node or placed.number].node)
        if key is None and not self._is_dynamic(own.slot) and self._is_dynamic(other.slot):
            other, own, sign = own, other, -1
        if own.slot is None or own.slot == other.slot:
            note("Joints that hold no two bodies were left out")
            return None
        inertia = partial(self._inertia, own.slot, own.frame)
        fitted = JointFitter(self._description(given, family), offset, note, inertia).fit()
        if fitted is None:
            return None
        matrix = world_matrix(self._scene, own.slot)
        inverse = floats(np.linalg.inv(matrix))
        places: dict[str, Any] = {
            "anchor": transform_points(inverse, own.frame[:3, 3]),
            "axis": local_axis(fitted.type, matrix, own.frame[:3, fitted.axis] * sign),
            "rope_end": transform_points(inverse, other.frame[:3, 3]),
        }
        used = {
            x: to for x, to in (places | fitted.fields).items() if x in USED_FIELDS[fitted.type]
        }
        # Files hold 32-bit numbers, so the last digits of 90° are noise.
        fields: dict[str, Any] = {name: _rounded(value) for name, value in used.items()}
        joint = Joint(fitted.type, other.slot, collide=given.enable_collision, **fields)
        return ImportedJoint(own.slot, conform_quickly(joint, Joint, "joint"), key)

    def _ends(self, placed: PlacedNode, given: NodeJoint) -> tuple[_End, _End] | None:
        """The joint node's, and then the connected node's."""
        is_old = given.connected_node is None
        numbers = (given.node_a, given.node_b) if is_old else (placed.number, given.connected_node)
        for number in numbers:
            if number is not None:
                entry(self._document.nodes, number, "nodes")
        nodes = [self._nodes[each] for each in numbers if each is not None and each in self._nodes]
        if len(nodes) < 2:
            return None
        frames = [rigid_frame((placed if is_old else each).world_matrix) for each in nodes]
        if not np.isfinite(frames).all():
            raise SceneError("each number of a joint's pose must be finite")
        return _End(self._held(nodes[0]), frames[0]), _End(self._held(nodes[1]), frames[1])

    def _held(self, placed: PlacedNode) -> str | None:
        """The body above a node or, since a wall needs no body, the nearest with a collider."""
        if placed.number not in self._ids:  # An export put it directly below the slot.
            return self._ids.get(placed.parent)
        slot_id = self._ids[placed.number]
        solids = (each.id for each in self._scene.lineage(slot_id) if each.colliders)
        return context_of(self._scene, slot_id).owner or next(solids, None)

    def _is_dynamic(self, slot_id: str | None) -> bool:
        return context_of(self._scene, slot_id).motion is Motion.dynamic

    def _description(self, given: NodeJoint, family: str) -> JointDescription:
        resources = self._resources(family)
        if given.joint is not None:
            return entry(resources.physics_joints, given.joint, "physicsJoints")
        if given.joint_limits is not None:
            return entry(resources.physics_joint_limits, given.joint_limits, "physicsJointLimits")
        old = (entry(resources.constraints, each, "constraints") for each in given.constraints)
        return JointDescription(limits=tuple(limit for each in old for limit in _by_axis(each)))

    def _inertia(self, slot_id: str, frame: Floats, kind: str, axis: int) -> float:
        """The mass, or its moment about an axis as if the body were a cube."""
        mass = (self._scene.slots[slot_id].enabled(Body) or Body()).mass
        if kind == "linear":
            return mass
        volume, centroid = self._volumes().get(slot_id, (1.0, frame[:3, 3]))
        arm = np.cross(centroid - frame[:3, 3], frame[:3, axis])
        return float(mass * (volume ** (2 / 3) / 6 + arm @ arm))


def _by_axis(old: Limit) -> Iterator[Limit]:
    bounds = Limit(min=old.lower_limit, max=old.upper_limit, stiffness=old.stiffness)
    yield from (replace(bounds, linear_axes=frozenset([each])) for each in old.linear_axes)
    yield from (replace(bounds, angular_axes=frozenset([each])) for each in old.angular_axes)


def _rounded(value: Any) -> Any:
    if np.ndim(value):
        return tuple(map(_rounded, value))
    return float(f"{round(float(value), 6):.6g}") + 0.0
