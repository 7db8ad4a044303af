"""The fix that turns colliders into convex parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tangency.behaviour.split_colliders import follow_split
from tangency.explaining.explanation import Fix
from tangency.formats.convex_parts import Parts, collider_edits, find_parts
from tangency.formats.mesh_library import MeshLibrary
from tangency.scene.edits import Edit
from tangency.scene.scene import Scene


def parts_edits(scene: Scene, parts: Parts, meshes: MeshLibrary) -> list[Edit]:
    split = {each for each in parts if len(parts[each]) > 1}
    return collider_edits(scene, parts, meshes) + follow_split(scene, split).edits


def parts_fix(scene: Scene, collider_ids: Sequence[str], meshes: MeshLibrary) -> Fix:
    return Fix("Make convex parts", DeferredParts(tuple(collider_ids), scene, meshes))


@dataclass(frozen=True)
class DeferredParts(Sequence[Edit]):
    """Edits that take seconds to work out, so that waits until they are first read."""

    colliders: tuple[str, ...]
    scene: Scene = field(compare=False, repr=False)
    meshes: MeshLibrary = field(compare=False, repr=False)

    @cached_property
    def _edits(self) -> list[Edit]:
        parts = find_parts(self.scene, self.colliders, self.meshes)
        return parts_edits(self.scene, parts, self.meshes)

    def __len__(self) -> int:
        return len(self._edits)

    def __getitem__(self, index: Any) -> Any:
        return self._edits[index]

    def __iter__(self) -> Iterator[Edit]:
        return iter(self._edits)
