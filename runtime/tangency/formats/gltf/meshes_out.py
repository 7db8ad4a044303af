"""The glTF meshes that stand for a scene's shapes and visuals."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from tangency.formats.cut_meshes import cut_mesh, solid_mesh
from tangency.formats.gltf import extras
from tangency.formats.gltf.mesh_fit import short_signature
from tangency.formats.gltf_core.writer import GltfWriter, Json
from tangency.formats.mesh_files import split_reference
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.notes import Notes
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import floats
from tangency.scene.components import Collider, Component, Visual
from tangency.scene.cutouts import Cuts, can_be_cut
from tangency.scene.errors import SceneError
from tangency.scene.fields import ZERO, kind_of
from tangency.scene.names import unique_name
from tangency.scene.shapes import ConvexHull, Mesh, Shape
from tangency.scene.slot import Slot

Color = tuple[float, ...] | None
Baked = tuple[float, ...] | None
"""A 3x3 matrix to apply to a mesh, row by row."""


class MeshExporter:
    def __init__(self, writer: GltfWriter, library: MeshLibrary, notes: Notes) -> None:
        self._writer, self._library, self._notes = writer, library, notes
        self._indices: dict[tuple[Shape, Color, Baked, TriangleMesh | None], int | None] = {}
        self._names: set[str] = set()

    def cut(self, component: Component, cuts: Cuts) -> TriangleMesh | None:
        """What its slot's cutouts leave of a collider or a Visual. None if they take nothing."""
        shape = shape_of(component)
        if shape is None or (isinstance(component, Collider) and not can_be_cut(component)):
            return None
        with suppress(SceneError):  # `index` reports a mesh that cannot be read.
            return cut_mesh(shape, getattr(component, "offset", ZERO), cuts, self._library)
        return None

    def index(
        self,
        shape: Shape,
        color: Color = None,
        baked: Baked = None,
        cut: TriangleMesh | None = None,
    ) -> int | None:
        """Where the shape, or its `cut` form, is among the file's meshes.

        It is None if the shape's file cannot be read, or if all of it is cut away.
        """
        key = shape, color, baked, cut
        if key not in self._indices:
            self._indices[key] = (
                self._add(shape, color, baked) if cut is None else self._add_cut(cut, color, baked)
            )
        return self._indices[key]

    def _add_cut(self, mesh: TriangleMesh, color: Color, baked: Baked) -> int | None:
        if not len(mesh.triangles):
            return None
        mesh = _with_matrix(mesh, baked)
        record: Json = {"is_cut": True, "outline": short_signature(mesh)}
        return self._writer.add_mesh(mesh, color, name="Cut", extras={extras.KEY: record})

    def _add(self, shape: Shape, color: Color, baked: Baked) -> int | None:
        source = file_of(shape)
        try:
            mesh = exported_mesh(shape, baked, self._library)
        except SceneError:
            self._notes.add("Meshes that cannot be read are left out", source or "")
            return None
        if source is None:
            return self._writer.add_mesh(mesh, color, name=kind_of(shape))
        file, part = split_reference(source)
        name = unique_name(part.partition("=")[2] or PurePosixPath(file).stem, self._names)
        self._names.add(name)
        record: Json = {"made_from": source, "outline": short_signature(mesh)}
        if isinstance(shape, Mesh) and color is None and baked is None:
            record["source"] = source
        return self._writer.add_mesh(mesh, color, name=name, extras={extras.KEY: record})


def exported_mesh(shape: Shape, baked: Baked, library: MeshLibrary) -> TriangleMesh:
    return _with_matrix(solid_mesh(shape, library), baked)


def _with_matrix(mesh: TriangleMesh, baked: Baked) -> TriangleMesh:
    return mesh.transformed(floats(baked).reshape(3, 3)) if baked else mesh


def file_of(shape: Shape | None) -> str | None:
    if isinstance(shape, Mesh | ConvexHull) and isinstance(shape.mesh, str):
        return shape.mesh
    return None


def shape_of(component: Component) -> Shape | None:
    """What a collider or a visual is drawn as. A Visual that only gives a colour has nothing."""
    if isinstance(component, Visual):
        return Mesh(component.mesh) if component.mesh else component.shape
    return component.shape if isinstance(component, Collider) else None


def drawn(slot: Slot, solids: Iterable[int]) -> Iterator[tuple[int, Shape, Color]]:
    """The slot's visuals, or else the colliders at the indices `solids`, each with its index."""
    visuals = {i: c for i, c in enumerate(slot.components) if isinstance(c, Visual) and c.enabled}
    tint = next(
        (each.color for each in visuals.values() if each.color and not shape_of(each)), None
    )
    colors = {index: each.color or tint for index, each in visuals.items() if shape_of(each)}
    if not colors and (tint is None or tint[3:] != (0,)):
        colors = dict.fromkeys(solids, tint)
    for index, color in colors.items():
        if shape := shape_of(slot.components[index]):
            yield index, shape, color
