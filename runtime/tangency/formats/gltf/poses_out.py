"""Places colliders' nodes for programs that cannot shear or unevenly scale a shape."""

from typing import NamedTuple, cast

import numpy as np

from tangency.geometry.transforms import (
    Floats,
    affine,
    as_quaternion,
    as_vector,
    compose,
    decompose,
    lengths,
    normalised,
    transform_points,
)
from tangency.scene.components import Component, Visual
from tangency.scene.errors import SceneError
from tangency.scene.fields import NO_ROTATION, ONE, ZERO, Quat, Vec3
from tangency.scene.placement import world_matrices
from tangency.scene.scene import Scene
from tangency.scene.shapes import Capsule, Cone, Cylinder, Shape, Sphere
from tangency.scene.validation import place_of

Baked = tuple[float, ...] | None
"""A 3x3 matrix to apply to a mesh, row by row."""
_TOLERANCE = 1e-4
"""Shear and uneven scale below this share of the size are ignored."""


class Pose(NamedTuple):
    translation: Vec3 = ZERO
    rotation: Quat = NO_ROTATION
    scale: Vec3 = ONE


def unit_rotation(rotation: Quat) -> Quat:
    """A node's must have length 1. One that has is left exactly as it is."""
    if abs(sum(each * each for each in rotation) - 1) > 1e-12 or max(map(abs, rotation)) > 1:
        return as_quaternion(normalised(rotation).clip(-1, 1))
    return rotation


def pose_in_slot(component: Component) -> Pose:
    """Of a collider's shape, or of a Visual's model."""
    if isinstance(component, Visual):
        return Pose(component.offset, unit_rotation(component.rotation), component.scale)
    return Pose(getattr(component, "offset", ZERO))


class ColliderPlacer:
    """Owns every slot's world matrix, and knows which are sheared."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        matrices = world_matrices(scene)
        self._matrices = dict(zip(scene.slots, matrices, strict=True))
        axes = matrices[:, :3, :3].transpose(0, 2, 1)
        scales = lengths(axes)
        axes = axes / scales[..., None]
        sheared = np.abs(axes @ axes.transpose(0, 2, 1) - np.eye(3)).max(axis=(1, 2)) > _TOLERANCE
        self._scales: dict[str, list[float]] = dict(zip(scene.slots, scales.tolist(), strict=True))
        self._sheared = {slot_id for slot_id, yes in zip(scene.slots, sheared, strict=True) if yes}

    def world_matrix(self, slot_id: str) -> Floats:
        if not all(1e-30 < each < 1e30 for each in self._scales[slot_id]):
            raise SceneError("its scale in the world is too small or too large", place_of(slot_id))
        matrix: Floats = self._matrices[slot_id]
        return matrix

    def is_scaled(self, slot_id: str) -> bool:
        return any(abs(each - 1) > _TOLERANCE for each in self._scales[slot_id])

    def distorts(self, slot_id: str, shape: Shape) -> bool:
        """Whether the slot's scale makes a round shape one that no implicit shape can be."""
        x, y, z = self._scales[slot_id]
        if isinstance(shape, Sphere | Capsule):
            return max(x, y, z) > min(x, y, z) * (1 + _TOLERANCE)
        # KHR takes the absolute value of a scale, which would stand a flipped cone upright again.
        if isinstance(shape, Cone) and any(min(s.scale) < 0 for s in self._scene.lineage(slot_id)):
            return True
        return isinstance(shape, Cylinder | Cone) and max(x, z) > min(x, z) * (1 + _TOLERANCE)

    def below(self, holder: str, slot_id: str, offset: Vec3) -> tuple[Pose, Baked]:
        """A collider's pose under the slot `holder`, and what must be baked into its mesh."""
        if holder == slot_id and slot_id not in self._sheared:
            return Pose(offset), None
        above = self.world_matrix(holder)
        within = np.linalg.pinv(above) @ self.world_matrix(slot_id)
        position = transform_points(within, offset)
        if slot_id not in self._sheared:
            pose = rounded_pose(affine(within[:3, :3], position))
            if np.allclose(compose(*pose)[:3, :3], within[:3, :3], atol=1e-6):
                return pose, None
        # Physics engines drop shear, so the node undoes the holder's stretch and the mesh has it.
        _, stretch, turn = np.linalg.svd(above[:3, :3])
        pose = rounded_pose(affine(turn.T * np.linalg.det(turn), position))
        pose = pose._replace(scale=as_vector(np.sign(np.linalg.det(above)) / stretch))
        baked = np.linalg.pinv(compose(*pose)[:3, :3]) @ within[:3, :3]
        return pose, tuple(baked.ravel().tolist())


def rounded_pose(matrix: Floats) -> Pose:
    """Any shear is dropped."""
    parts = [tuple(round(each, 12) + 0.0 for each in part) for part in decompose(matrix)]
    return Pose(*cast(tuple[Vec3, Quat, Vec3], parts))
