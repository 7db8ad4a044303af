"""The glTF meshes that stand for a scene's shapes and visuals."""

from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from tangency.formats.colors import srgb_to_linear
from tangency.formats.cut_meshes import cut_art, cut_mesh, cut_placed, solid_mesh
from tangency.formats.gltf import extras
from tangency.formats.gltf.art_losses import ArtLosses
from tangency.formats.gltf.export_report import ExportReport
from tangency.formats.gltf.mesh_fit import short_signature
from tangency.formats.gltf.model_materials import ModelMaterials
from tangency.formats.gltf.model_pieces import Piece, pieces_of
from tangency.formats.gltf.poses_out import Baked
from tangency.formats.gltf.shape_normals import with_normals
from tangency.formats.gltf_core.json_lists import Json
from tangency.formats.gltf_core.writer import GltfWriter
from tangency.formats.mesh_files import split_reference
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.render_mesh import AlphaMode, RenderMaterial, RenderMesh, RenderPrimitive
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import floats
from tangency.scene.components import Collider, Component, Visual
from tangency.scene.cutouts import Cuts, can_be_cut
from tangency.scene.errors import SceneError
from tangency.scene.fields import kind_of
from tangency.scene.names import unique_name
from tangency.scene.shapes import ConvexHull, Mesh, Shape
from tangency.scene.slot import Slot
from tangency.scene.visuals import PlacedShape, placed_shape

Color = tuple[float, ...] | None
Cut = TriangleMesh | RenderMesh | None


class PiecedModel(NamedTuple):
    record: Json
    """The fields of its `extras.MeshRecord`."""
    pieces: list[tuple[Piece, int]]
    """Each with the index of its mesh."""


class MeshExporter:
    """Writes each mesh once. What collides and what is drawn are separate meshes."""

    def __init__(self, writer: GltfWriter, library: MeshLibrary, report: ExportReport) -> None:
        self._writer, self._library, self._report = writer, library, report
        self._losses = ArtLosses(library, report)
        self._materials = ModelMaterials(library, report.art)
        self._pieced: dict[tuple[Shape, Color], PiecedModel | None] = {}
        self._collision: dict[tuple[Shape, Baked, TriangleMesh | None], int | None] = {}
        self._render: dict[tuple[Shape, Color, Cut], int | None] = {}
        self._names: set[str] = set()

    def cut(self, collider: Collider, cuts: Cuts) -> TriangleMesh | None:
        """What its slot's cutouts leave of it. None if they take nothing."""
        with suppress(SceneError):  # `_triangles` reports a mesh that cannot be read.
            if can_be_cut(collider):
                return cut_mesh(collider.shape, collider.offset, cuts, self._library)
        return None

    def cut_as_drawn(self, component: Component, cuts: Cuts) -> Cut:
        """The same for a collider or a Visual, with a model's art."""
        if not cuts or (placed := _placed(component)) is None:
            return None
        if isinstance(component, Collider) and not can_be_cut(component):
            return None
        with suppress(SceneError):
            cut = cut_art if isinstance(placed.shape, Mesh) else cut_placed
            return cut(placed, cuts, self._library)
        return None

    def collision(
        self, shape: Shape, baked: Baked = None, cut: TriangleMesh | None = None
    ) -> int | None:
        """Where the bare triangles of the shape, or of its `cut` form, are among the meshes.

        It is None if the shape's file cannot be read, or if all of it is cut away.
        """
        key = shape, baked, cut
        if key not in self._collision:
            self._collision[key] = None
            if mesh := self._triangles(shape, baked, cut):
                bare = RenderMesh((RenderPrimitive(mesh.vertices, mesh.triangles),))
                record = _record(shape, mesh, cut, is_copy=baked is None)
                self._collision[key] = self._add(bare, shape, cut, record, "collision")
        return self._collision[key]

    def render(self, shape: Shape, color: Color = None, cut: Cut = None) -> int | None:
        """The same for what is drawn. Meshes that differ only in colour share their data."""
        key = shape, color, cut
        if key not in self._render:
            self._render[key] = None
            left = cut.joined if isinstance(cut, RenderMesh) else cut
            if mesh := self._triangles(shape, None, left):
                record = _record(shape, mesh, left, is_copy=color is None)
                model = _colored(self._model(shape, mesh, cut), color)
                self._losses.note_materials(file_of(shape) or "", model)
                self._render[key] = self._add(model, shape, left, record)
        return self._render[key]

    def in_pieces(self, shape: Shape, color: Color) -> PiecedModel | None:
        """None unless the shape is a model of several meshes."""
        key, source = (shape, color), file_of(shape)
        if key not in self._pieced:
            self._pieced[key] = None
            whole = self._triangles(shape, None, None) if isinstance(shape, Mesh) else None
            if source and whole and (pieces := pieces_of(source, self._library)):
                self._losses.note_model(source)
                meshes = ((each, self.render(Mesh(each.source), color)) for each in pieces)
                written = [(each, mesh) for each, mesh in meshes if mesh is not None]
                record = _record(shape, whole, None, is_copy=color is None)
                self._pieced[key] = PiecedModel(record, written)
        return self._pieced[key]

    def add_copies(self, sources: Iterable[str], in_visuals: Container[str]) -> None:
        """A reimport needs each file as it is, even if no node shows that."""
        shown = {key[0] for key in (*self._render, *self._pieced)}
        for source in sources:
            shape = Mesh(source)
            if not self._pieced.get((shape, None)):
                (self.render if shape in shown or source in in_visuals else self.collision)(shape)

    def _triangles(
        self, shape: Shape, baked: Baked, cut: TriangleMesh | None
    ) -> TriangleMesh | None:
        if cut is not None:
            return _with_matrix(cut, baked) if len(cut.triangles) else None
        try:
            return exported_mesh(shape, baked, self._library)
        except SceneError:
            file = self._report.as_in_scene(file_of(shape) or "")
            self._report.missing.add("Meshes that cannot be read are left out", file)
            return None

    def _model(self, shape: Shape, mesh: TriangleMesh, cut: Cut) -> RenderMesh:
        source = file_of(shape) if isinstance(shape, Mesh) else None
        if source is None:
            return RenderMesh((with_normals(mesh, None if cut else shape),))
        model = cut if isinstance(cut, RenderMesh) else self._library.render_mesh(source)
        self._losses.note_model(source)
        return self._materials.completed(source, model)

    def _add(
        self, mesh: RenderMesh, shape: Shape, cut: TriangleMesh | None, record: Json, use: str = ""
    ) -> int:
        name, source = "Cut" if cut else str(kind_of(shape)), None if cut else file_of(shape)
        if source:
            file, part = split_reference(source)
            name = unquote(part.partition("=")[2]) or PurePosixPath(file).stem
        if use:
            name, record = f"{name} {use}", record and record | {"is_bare": True}
        if source:  # A scene that has lost the file refers to the copy by its name.
            self._names.add(name := unique_name(name, self._names))
        fields = {"extras": {extras.KEY: record}} if record else {}
        return self._writer.add_mesh(mesh, name=name, **fields)


def _record(shape: Shape, mesh: TriangleMesh, cut: TriangleMesh | None, *, is_copy: bool) -> Json:
    """The fields of its `extras.MeshRecord`."""
    if cut is not None:
        return {"is_cut": True, "outline": short_signature(mesh)}
    if (source := file_of(shape)) is None:
        return {}
    record: Json = {"made_from": source, "outline": short_signature(mesh)}
    return record | ({"source": source} if is_copy and isinstance(shape, Mesh) else {})


def _colored(mesh: RenderMesh, color: Color) -> RenderMesh:
    if color is None:
        return mesh
    red, green, blue = srgb_to_linear(floats(color[:3])).tolist()
    alpha = color[3] if len(color) > 3 else 1.0
    mode = AlphaMode.BLEND if alpha < 1 else AlphaMode.OPAQUE
    material = RenderMaterial(base_color=(red, green, blue, alpha), alpha_mode=mode)
    return RenderMesh(tuple(replace(p, material=material, colors=None) for p in mesh.primitives))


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
    placed = _placed(component)
    return placed.shape if placed else None


def _placed(component: Component) -> PlacedShape | None:
    if isinstance(component, Collider):
        return PlacedShape(component.shape, component.offset)
    return placed_shape(component) if isinstance(component, Visual) else None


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
