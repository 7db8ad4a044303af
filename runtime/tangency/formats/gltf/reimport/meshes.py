"""Compares the file's meshes with those that the export wrote."""

from contextlib import suppress
from typing import NamedTuple

from tangency.formats.gltf.extras import MeshRecord, ours
from tangency.formats.gltf.mesh_fit import IDENTITY, fit_mesh, fit_outline, has_outline, outline
from tangency.formats.gltf.meshes_out import Baked, exported_mesh, file_of
from tangency.formats.gltf.references import References
from tangency.formats.gltf.reimport.matrices import Matrix, full, unless_identity
from tangency.formats.gltf.schema import Document, typed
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
    def __init__(self, document: Document, references: References) -> None:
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
        return original is not None and has_outline(self._library.mesh(copy), outline(original))

    def _original(self, shape: Shape, baked: Baked) -> TriangleMesh | None:
        with suppress(SceneError):
            return exported_mesh(shape, baked, self._library)
        return None

    def _compare(self, index: int, shape: Shape, baked: Baked, guess: Matrix) -> Comparison:
        mesh = self._library.mesh(self._references.mesh(index))
        original, record = self._original(shape, baked), self._records[index]
        if source := file_of(shape):
            if record.made_from != source or record.outline is None:
                if original is not None and has_outline(mesh, outline(original), IDENTITY):
                    return Comparison(has_original=True)
                # Release 0.1.0 kept no outlines, so it may be the source file that has changed.
                return Comparison(is_edited=any(each.outline for each in self._records))
            if original is not None and not has_outline(original, floats(record.outline)):
                original = None
        if original is None:
            matrix = fit_outline(mesh, floats(record.outline or ()), full(guess))
        else:
            matrix = fit_mesh(mesh, original, full(guess))
        return Comparison(matrix is None, unless_identity(matrix), original is not None)
