"""Rough bounds of a scene's colliders, which pick the few whose true shapes are then built."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import cache, partial

import numpy as np

from tangency.checks.scene_index import IndexedCollider, SceneIndex
from tangency.explaining.excerpt import excerpt
from tangency.formats.mesh_library import MeshLibrary
from tangency.geometry.transforms import Floats, Vector, as_vector, floats, turned
from tangency.kernel.box_tree import tree_of
from tangency.rules.filter_classes import FilterClasses, is_solid
from tangency.scene.errors import SceneError
from tangency.scene.placement import world_matrices
from tangency.scene.shapes import Box, Capsule, ConvexHull, Mesh, Ramp, Shape, Sphere, Stairs
from tangency.world.query_world import QueryWorld


class Layout:
    """The bounds of every collider that could block, in a tree."""

    def __init__(self, scene_index: SceneIndex) -> None:
        self.scene_index = scene_index
        self.classes = FilterClasses(scene_index.scene.settings, solving=True)
        solids = {traits: each for traits, each in scene_index.classes.items() if is_solid(traits)}
        self.members = [member for members in solids.values() for member in members]
        numbers = np.fromiter(map(self.classes.number, solids), np.int64)
        self.numbers = np.repeat(numbers, [len(members) for members in solids.values()])
        self._rows = {slot_id: row for row, slot_id in enumerate(scene_index.scene.slots)}
        self._matrices = world_matrices(scene_index.scene)
        self.centres, axes = self.boxes(self.members)
        self.halves = np.abs(axes).sum(axis=2)
        self.tree = tree_of(self.centres - self.halves, self.centres + self.halves)

    def matrix(self, slot_id: str | None) -> Floats:
        return np.eye(4) if slot_id is None else floats(self._matrices[self._rows[slot_id]])

    def boxes(self, members: Sequence[IndexedCollider]) -> tuple[Floats, Floats]:
        """Each one's own box in the world: its centre, and its half axes as columns."""
        matrices = self._matrices[[self._rows[each.slot.id] for each in members]]
        bounds = cache(partial(local_bounds, self.scene_index.meshes))
        local = floats([bounds(each.collider.shape) for each in members]).reshape(-1, 2, 3)
        offsets = floats([each.collider.offset for each in members]).reshape(-1, 3)
        linear = matrices[:, :3, :3]
        return matrices[:, :3, 3] + turned(linear, local[:, 0] + offsets), linear * local[:, 1:]

    def built(self, members: Iterable[IndexedCollider]) -> closing[QueryWorld]:
        slot_ids = dict.fromkeys(each.slot.id for each in members)
        return closing(QueryWorld(excerpt(self.scene_index.scene, slot_ids)))


def local_bounds(meshes: MeshLibrary, shape: Shape) -> tuple[Vector, Vector]:
    """The centre and the half extents. Both are zero for a mesh that cannot be read."""
    if isinstance(shape, Mesh | ConvexHull):
        try:
            low, high = meshes.mesh(shape.mesh).bounds
        except SceneError:
            low = high = np.zeros(3)
        return as_vector((low + high) / 2), as_vector((high - low) / 2)
    if isinstance(shape, Box):
        return (0, 0, 0), (shape.size[0] / 2, shape.size[1] / 2, shape.size[2] / 2)
    if isinstance(shape, Ramp | Stairs):
        return (0, shape.rise / 2, 0), (shape.width / 2, shape.rise / 2, shape.run / 2)
    half_height = shape.radius if isinstance(shape, Sphere) else shape.height / 2
    if isinstance(shape, Capsule):
        half_height = max(half_height, shape.radius)
    return (0, 0, 0), (shape.radius, half_height, shape.radius)
