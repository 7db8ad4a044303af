"""Compares the file's meshes with those that the export wrote."""

from contextlib import suppress
from typing import NamedTuple

from tangency.formats.gltf.extras import MeshRecord, ours
from tangency.formats.gltf.mesh_fit import IDENTITY, fit_mesh, fit_outline, has_outline, outline
from tangency.formats.gltf.mesh_references import References
from tangency.formats.gltf.meshes_out import Baked, exported_mesh, file_of
from tangency.formats.gltf.reimport.matrices import Matrix, full, unless_identity
from tangency.formats.gltf_core.schema import Document, typed
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import floats
from tangency.scene.errors import SceneError
from tangency.scene.shapes import Mesh, Shape


class Comparison(NamedTuple):
    """Unless it `is_edited`, the file's mesh is the exported one under `matrix`."""

    is_edited: bool = False
    matrix: Matrix = None
    has_original: bool = False
    """The scene's own shape or file still gives the exported mesh."""


class MeshComparer:
    """Release 0.1.0 recorded no outlines, so in its exports a mesh that differs from its file
    may be either's change. It is taken for the mesh's only if Blender could have applied it.
    """

    def __init__(
        self, document: Document, references: References, has_records: bool, is_from_blender: bool
    ) -> None:
        self._has_records, self._is_from_blender = has_records, is_from_blender
        self._references, self._library = references, references.meshes
        self._records = [
            typed(ours(mesh), MeshRecord, f"meshes[{index}].extras")
            for index, mesh in enumerate(document.meshes)
        ]
        self._unmoved: dict[tuple[int, Shape, Baked], Comparison] = {}

    def compare(self, index: int, shape: Shape, baked: Baked, guess: Matrix) -> Comparison:
        """`guess` is the matrix that the mesh has taken, if its node's change was applied to it."""
        if found := self._unmoved.get((index, shape, baked)):
            return found
        found = self._compare(index, shape, baked, guess)
        if found.matrix is None and not found.is_edited:
            self._unmoved[index, shape, baked] = found
        return found

    def copies(self) -> dict[str, str]:
        """For each exported mesh file that is gone or differs, the copy that stands in for it."""
        intact: dict[str, list[str]] = {}
        for index, record in enumerate(self._records):
            if record.source is not None:
                copy = self._references.mesh(index)
                mesh = self._library.mesh(copy)
                if record.outline is None or has_outline(mesh, floats(record.outline)):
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
        return has_outline(self._library.mesh(copy), outline(original))

    def _original(self, shape: Shape, baked: Baked) -> TriangleMesh | None:
        with suppress(SceneError):
            return exported_mesh(shape, baked, self._library)
        return None

    def _compare(self, index: int, shape: Shape, baked: Baked, guess: Matrix) -> Comparison:
        mesh = self._library.mesh(self._references.mesh(index))
        original, record = self._original(shape, baked), self._records[index]
        source = file_of(shape)
        if source and record.made_from == source and record.outline:
            recorded = floats(record.outline)
            if original is None or not has_outline(original, recorded):
                matrix = fit_outline(mesh, recorded, full(guess))
                return Comparison(matrix is None, unless_identity(matrix))
        matrix = None if original is None else fit_mesh(mesh, original, full(guess))
        if source and not self._has_records:
            is_applied = matrix is not None and self._is_from_blender
            if not is_applied and matrix is not IDENTITY:
                return Comparison()
        return Comparison(matrix is None, unless_identity(matrix), original is not None)
