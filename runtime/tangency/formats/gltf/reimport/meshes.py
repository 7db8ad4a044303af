"""Compares the file's meshes with those that the export wrote."""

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
from tangency.formats.gltf.meshes_out import Baked, exported_mesh, file_of
from tangency.formats.gltf.reimport.matrices import Matrix, or_identity, unless_identity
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


class MeshComparer:
    """Compares each mesh with the scene's own shape or file, and with its recorded signature.

    Release 0.1.0 recorded no signatures, so in its exports either the mesh or its source file may
    have changed. The mesh is taken to have changed only if Blender could have applied a transform.
    """

    def __init__(
        self,
        document: Document,
        references: MeshReferences,
        has_records: bool,
        is_from_blender: bool,
    ) -> None:
        self._has_records, self._is_from_blender = has_records, is_from_blender
        self._references, self._library = references, references.meshes
        self._records = [
            typed(own_extras(mesh), MeshRecord, f"meshes[{index}].extras")
            for index, mesh in enumerate(document.meshes)
        ]
        self._unmoved: dict[tuple[int, Shape, Baked], MeshComparison] = {}

    def compare(self, index: int, shape: Shape, baked: Baked, guess: Matrix) -> MeshComparison:
        """`guess` is the matrix that the mesh has taken, if its node's change was applied to it."""
        if found := self._unmoved.get((index, shape, baked)):
            return found
        found = self._compare(index, shape, baked, guess)
        if found.matrix is None and not found.is_edited:
            self._unmoved[index, shape, baked] = found
        return found

    @cached_property
    def copies(self) -> dict[str, str]:
        """For each exported mesh file that is gone or differs, the copy that stands in for it."""
        intact: dict[str, list[str]] = {}
        for index, record in sorted(enumerate(self._records), key=lambda each: each[1].is_bare):
            if record.source is not None:
                copy = self._references.mesh(index)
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

    def _compare(self, index: int, shape: Shape, baked: Baked, guess: Matrix) -> MeshComparison:
        mesh = self._library.mesh(self._references.mesh(index))
        original, record = self._original(shape, baked), self._records[index]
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
