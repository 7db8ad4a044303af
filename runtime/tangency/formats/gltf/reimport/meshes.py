"""Compares the file's meshes with those that the export wrote."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from tangency.formats.gltf.extras import MeshRecord, own_extras
from tangency.formats.gltf.mesh_fit import (
    IDENTITY,
    fit_mesh,
    fit_signature,
    has_signature,
    signature,
)
from tangency.formats.gltf.mesh_references import MeshReferences
from tangency.formats.gltf.meshes_out import exported_mesh, file_of
from tangency.formats.gltf.poses_out import Baked
from tangency.formats.gltf.reimport.matrices import Matrix, or_identity, unless_identity
from tangency.formats.gltf_core.meshes import has_surface
from tangency.formats.gltf_core.nodes import PlacedNode
from tangency.formats.gltf_core.schema import Document, typed
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import floats
from tangency.scene.errors import SceneError
from tangency.scene.shapes import Mesh, Shape


class MeshComparison(NamedTuple):
    """Unless it `is_edited`, the file's mesh is the exported one under `matrix`."""

    is_edited: bool = False
    matrix: Matrix = None
    has_original: bool = False
    """The scene's own shape or file still gives the exported mesh."""


class StoredMesh(NamedTuple):
    """One of the file's meshes, or a model in pieces."""

    path: str
    record: MeshRecord


class MeshComparer:
    """Compares each mesh with the scene's own shape or file, and with its recorded signature.

    Release 0.1.0 recorded no signatures, so in its exports either the mesh or its source file may
    have changed. The mesh is taken to have changed only if Blender could have applied a transform.
    """

    def __init__(
        self,
        document: Document,
        references: MeshReferences,
        pieced: Mapping[int, StoredMesh],
        has_records: bool,
        is_from_blender: bool,
    ) -> None:
        self._has_records, self._is_from_blender = has_records, is_from_blender
        self._references, self._library = references, references.meshes
        self._document, self._pieced = document, pieced
        self._records = [
            typed(own_extras(mesh), MeshRecord, f"meshes[{index}].extras")
            for index, mesh in enumerate(document.meshes)
        ]
        self._unmoved: dict[tuple[str, Shape, Baked], MeshComparison] = {}

    def stored(self, index: int) -> StoredMesh:
        return StoredMesh(self._references.mesh(index), self._records[index])

    def shown_by(self, placed: PlacedNode) -> StoredMesh | None:
        if placed.number in self._pieced:
            return self._pieced[placed.number]
        index = placed.node.mesh
        return (
            self.stored(index) if index is not None and has_surface(self._document, index) else None
        )

    def compare(
        self, stored: StoredMesh, shape: Shape, baked: Baked, guess: Matrix
    ) -> MeshComparison:
        """`guess` is the matrix that the mesh has taken, if its node's change was applied to it."""
        if found := self._unmoved.get((stored.path, shape, baked)):
            return found
        found = self._compare(stored, shape, baked, guess)
        if found.matrix is None and not found.is_edited:
            self._unmoved[stored.path, shape, baked] = found
        return found

    @cached_property
    def copies(self) -> dict[str, str]:
        """For each exported mesh file that is gone or differs, the copy that stands in for it."""
        intact: dict[str, list[str]] = {}
        stored = [self.stored(i) for i, each in enumerate(self._records) if each.source is not None]
        stored += {each.path: each for each in self._pieced.values() if each.record.source}.values()
        for copy, record in sorted(stored, key=lambda each: each.record.is_bare):
            if record.source is not None:
                mesh = self._library.mesh(copy)
                if record.outline is None or has_signature(mesh, floats(record.outline)):
                    intact.setdefault(record.source, []).append(copy)
        return {
            source: copies[0]
            for source, copies in intact.items()
            if not any(self._is_copy(each, source) for each in copies)
        }

    def _is_copy(self, copy: str, source: str) -> bool:
        original = self._original(Mesh(source), None)
        if original is None:
            return False
        if self._is_from_blender and not self._has_records:
            return fit_mesh(self._library.mesh(copy), original, IDENTITY) is not None
        return has_signature(self._library.mesh(copy), signature(original))

    def _original(self, shape: Shape, baked: Baked) -> TriangleMesh | None:
        with suppress(SceneError):
            return exported_mesh(shape, baked, self._library)
        return None

    def _compare(
        self, stored: StoredMesh, shape: Shape, baked: Baked, guess: Matrix
    ) -> MeshComparison:
        mesh, record = self._library.mesh(stored.path), stored.record
        original = self._original(shape, baked)
        if record.is_cut and record.outline:
            matrix = fit_signature(mesh, floats(record.outline), or_identity(guess))
            return MeshComparison(matrix is None, unless_identity(matrix), original is not None)
        source = file_of(shape)
        if source and record.made_from == source and record.outline:
            recorded = floats(record.outline)
            if original is None or not has_signature(original, recorded):
                matrix = fit_signature(mesh, recorded, or_identity(guess))
                return MeshComparison(matrix is None, unless_identity(matrix))
        matrix = None if original is None else fit_mesh(mesh, original, or_identity(guess))
        if source and not self._has_records:
            is_applied = matrix is not None and self._is_from_blender
            if not is_applied and matrix is not IDENTITY:
                return MeshComparison()
        return MeshComparison(matrix is None, unless_identity(matrix), original is not None)
